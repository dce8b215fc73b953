"""The sentence-level network, for named entities (Collobert et al. 2011)."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import hardtanh

from wordspectra.arrays import Ints
from wordspectra.formats.sets.conll import Document, Sentence
from wordspectra.formats.sets.entity_tags import Mention, iob2_tags
from wordspectra.tasks import iobes
from wordspectra.tasks.chain import ChainLoss, viterbi
from wordspectra.tasks.defaults import NetworkName
from wordspectra.tasks.layers import (
    Affine,
    Narrowing,
    Random,
    dropout,
    parameter,
    pick,
    pick_sparsely,
    zeros,
)
from wordspectra.tasks.lexicon import Lexicon
from wordspectra.tasks.lookup_table import Entries, movable_words
from wordspectra.tasks.network import Blueprint, Network, Schedule
from wordspectra.tasks.scores import Labelled, Scores
from wordspectra.tasks.sentences import sentences
from wordspectra.tasks.token_runs import TokenRuns, batches, members, offsets
from wordspectra.tasks.traits import AFFIXES, traits_of
from wordspectra.vectors.segmenting import CLITICS, token_spans

_WINDOW = 5
_HIDDEN = 300
_MOST_DIMENSIONS = 100
_TRAIT_WIDTH = {"paper": 8, "extended": 24}
_TRAIT_MIN_COUNT = 3
_SUMMARY_WIDTH, _CONTEXT_HIDDEN = 48, 150
_PASSAGE_TOKENS = 500
_INPUT_DROPOUT, _WIDE_INPUT_DROPOUT, _HIDDEN_DROPOUT = 0.25, 0.4, 0.3
_BLANKED_VECTORS, _BLANKED_AFFIXES = 0.1, 0.5
_FORGETTING = (3.0, 0.3)
_SCHEDULE = Schedule(
    epochs=14, batch_items=64, batch_tokens=500, rate=2e-3, word_rate=5e-3, word_damping=1e-5
)


@dataclass(frozen=True)
class Entity:
    """`text` is the input's `[start:end]`, in characters."""

    text: str
    label: str
    start: int
    end: int


@dataclass(frozen=True)
class TaggerData:
    tokens: TokenRuns
    words: Ints  # for each form of `tokens`, its row in `entries`
    entries: Entries
    traits: Ints  # shape (forms, traits a token)
    passages: Ints  # offsets into the sentences: a batch takes whole passages
    mentions: list[Mention]  # with offsets into `tokens.ids`
    tags: Ints


class Tagger(Network[Document, TaggerData]):
    """A window of word vectors and capitals, hard-tanh units, and tag scores for Viterbi.

    The extended network has ReLUs. It adds traits of spelling, and a second layer that sees what
    the first made of the neighbouring tokens and of the same word elsewhere in the passage.
    """

    task = "ner"
    metric = "f1"

    def __init__(self, lexicon: Lexicon, blueprint: Blueprint, random: Random) -> None:
        super().__init__(lexicon, blueprint, random)
        self.schedule = _SCHEDULE
        self.extended = blueprint.network == "extended"
        tags, trait_width = iobes.tag_count(len(blueprint.labels)), _TRAIT_WIDTH[blueprint.network]
        self.narrowing = Narrowing(random, lexicon.vectors.dim, _MOST_DIMENSIONS)
        width = self.narrowing.width + trait_width
        self.traits = parameter(
            random, len(blueprint.traits) + 1, trait_width, spread=0.1 if self.extended else 1
        )
        self.padding = zeros(1, width)
        self.hidden = Affine(random, _WINDOW * width, _HIDDEN)
        self.output = Affine(random, _HIDDEN, tags)
        self.transitions = zeros(tags + 1, tags + 1)
        self._penalties = torch.from_numpy(iobes.penalties(len(blueprint.labels)))
        if self.extended:
            self.summary = Affine(random, _HIDDEN, _SUMMARY_WIDTH)
            self.summary_padding = zeros(1, _SUMMARY_WIDTH)
            self.context = Affine(random, (_WINDOW + 2) * _SUMMARY_WIDTH, _CONTEXT_HIDDEN)
            self.context_output = Affine(random, _CONTEXT_HIDDEN, tags)

    @classmethod
    def prepare(
        cls,
        lexicon: Lexicon,
        examples: Sequence[Document],
        network: NetworkName,
        freeze: bool,
        random: Random,
        threads: int,
    ) -> tuple[Self, TaggerData]:
        flat = [sentence for document in examples for sentence in document]
        types = sorted({kind for sentence in flat for *_, kind in sentence.mentions})
        tokens = TokenRuns.of(sentence.tokens for sentence in flat)
        trait_counts: Counter[str] = Counter()
        for form, count in zip(tokens.forms, tokens.counts().tolist(), strict=True):
            trait_counts.update(dict.fromkeys(traits_of(form, network), count))
        blueprint = Blueprint(
            network,
            types,
            movable_words(lexicon, tokens.respelt(lambda form: [lexicon.word(form)]), freeze),
            traits=[trait for trait, count in trait_counts.items() if count >= _TRAIT_MIN_COUNT],
            special_tokens=[form for form in tokens.forms if _shapes_tokenizing(form)],
        )
        tagger = cls(lexicon, blueprint, random)
        return tagger, tagger.encode(examples)

    def encode(self, examples: Sequence[Document]) -> TaggerData:
        flat = [sentence for document in examples for sentence in document]
        tokens = TokenRuns.of(sentence.tokens for sentence in flat)
        spellings = TokenRuns.of([map(self.table.lexicon.word, tokens.forms)])
        words = TokenRuns(spellings.forms, spellings.ids[tokens.ids], tokens.starts)
        rows = {trait: row for row, trait in enumerate(self.blueprint.traits, 1)}
        traits = [
            [rows.get(trait, 0) for trait in traits_of(form, self.blueprint.network)]
            for form in tokens.forms
        ]
        mentions = [
            (first + start, first + end, kind)
            for first, sentence in zip(tokens.starts[:-1].tolist(), flat, strict=True)
            for start, end, kind in sentence.mentions
        ]
        return TaggerData(
            tokens,
            spellings.ids,
            self.table.entries(words),
            np.array(traits, np.int64),
            _passages(examples) if self.extended else np.arange(len(flat) + 1),
            mentions,
            iobes.tags_of(len(tokens.ids), mentions, self.blueprint.labels),
        )

    def lengths(self, data: TaggerData) -> Ints:
        return np.diff(data.tokens.starts[data.passages])

    def loss(self, data: TaggerData, batch: Ints, noise: Random) -> Tensor:
        scores, positions, starts = self(data, batch, noise)
        transitions = self.transitions + self._penalties
        total = ChainLoss.apply(scores, transitions, data.tags[positions], starts)
        return total / self.schedule.batch_tokens

    def forward(
        self, data: TaggerData, batch: Ints, noise: Random | None
    ) -> tuple[Tensor, Ints, Ints]:
        """The tag scores of the batch's tokens, their positions, and its sentences' offsets."""
        positions, starts = members(data.tokens.starts, members(data.passages, batch)[0])
        forms = data.tokens.ids[positions]
        words, word_of_token = np.unique(data.words[forms], return_inverse=True)
        vectors = pick(self.table(data.entries, words, noise, _FORGETTING), word_of_token)
        rate = _WIDE_INPUT_DROPOUT if vectors.shape[1] > _MOST_DIMENSIONS else _INPUT_DROPOUT
        vectors = self.narrowing(dropout(vectors, rate, noise))
        trait_rows = data.traits[forms]
        if self.extended and noise is not None:
            # Else names are learnt by heart, from affixes or vectors, and context is ignored.
            vectors = vectors * torch.from_numpy(noise.random((len(forms), 1)) >= _BLANKED_VECTORS)
            affixes = trait_rows[:, -AFFIXES:]
            affixes[noise.random(affixes.shape) < _BLANKED_AFFIXES] = 0
        rows, row_of_trait = np.unique(trait_rows, return_inverse=True)
        traits = pick(pick_sparsely(self.traits, rows), row_of_trait).sum(1)
        if self.extended:
            traits = dropout(traits, _INPUT_DROPOUT, noise)
        windows = _windows(starts)
        inputs = torch.cat([torch.cat([vectors, traits], 1), self.padding])
        activation = torch.relu if self.extended else hardtanh
        hidden = activation(self.hidden(pick(inputs, windows).flatten(1)))
        hidden = dropout(hidden, _HIDDEN_DROPOUT, noise)
        scores = self.output(hidden)
        if self.extended:
            passage = np.repeat(np.arange(len(batch)), self.lengths(data)[batch])
            summary = self.summary(hidden)
            seen = [
                pick(torch.cat([summary, self.summary_padding]), windows).flatten(1),
                _group_means(summary, passage * len(words) + word_of_token),
                _group_means(summary, np.repeat(np.arange(len(starts) - 1), np.diff(starts))),
            ]
            context = torch.relu(self.context(torch.cat(seen, 1)))
            scores = scores + self.context_output(dropout(context, _HIDDEN_DROPOUT, noise))
        return scores, positions, starts

    def evaluate(self, data: TaggerData) -> tuple[Scores, list[list[str]]]:
        found = self._find(data)
        tags = iob2_tags(len(data.tags), found)
        by_sentence = [tags[start:end] for start, end in pairwise(data.tokens.starts.tolist())]
        return Scores.of(_labelled(data.mentions), _labelled(found)), by_sentence

    def apply_to(self, texts: Sequence[str]) -> list[list[Entity]]:
        special = set(self.blueprint.special_tokens)
        clitics = not special.isdisjoint(CLITICS)
        documents: list[Document] = []
        places: list[tuple[int, int, int]] = []
        for number, text in enumerate(texts):
            documents.append([])
            for spans in sentences(text, token_spans(text, clitics=clitics, abbreviations=special)):
                documents[-1].append(Sentence([text[start:end] for start, end in spans], []))
                places.extend((number, *span) for span in spans)
        entities: list[list[Entity]] = [[] for _ in texts]
        for first, after, label in self._find(self.encode(documents)):
            (number, start, _), end = places[first], places[after - 1][2]
            entities[number].append(Entity(texts[number][start:end], label, start, end))
        return entities

    @torch.no_grad()
    def _find(self, data: TaggerData) -> list[Mention]:
        transitions = (self.transitions + self._penalties).numpy()
        tags = np.zeros_like(data.tags)
        for batch in self.batches(data):
            scores, positions, starts = self(data, batch, None)
            tags[positions] = viterbi(scores.numpy(), transitions, starts)
        return iobes.mentions_in(tags, self.blueprint.labels)


def _shapes_tokenizing(form: str) -> bool:
    """Whether a training token shows how to cut raw text: a clitic, or an abbreviation."""
    return form in CLITICS or (form.endswith(".") and form[:-1].isalpha() and form[0].isupper())


def _labelled(mentions: Iterable[Mention]) -> Iterable[Labelled]:
    return (((start, end), kind) for start, end, kind in mentions)


def _passages(documents: Sequence[Document]) -> Ints:
    sizes = []
    for document in documents:
        lengths = np.array([len(sentence.tokens) for sentence in document], np.int64)
        order = np.arange(len(document))
        sizes += [len(part) for part in batches(order, lengths, len(document), _PASSAGE_TOKENS)]
    return offsets(np.array(sizes, np.int64))


def _windows(starts: Ints) -> Ints:
    """The tokens around each, shape (tokens, window). One past the last token means padding."""
    lengths, tokens = np.diff(starts), starts[-1]
    around = np.arange(tokens)[:, None] + np.arange(_WINDOW) - _WINDOW // 2
    first, end = (np.repeat(edge, lengths)[:, None] for edge in (starts[:-1], starts[1:]))
    return np.where((first <= around) & (around < end), around, tokens)


def _group_means(values: Tensor, keys: Ints) -> Tensor:
    """For each row, the mean of the rows that share its key."""
    _, groups, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    sums = torch.zeros(len(sizes), values.shape[1]).index_add(0, torch.from_numpy(groups), values)
    return pick(sums / torch.from_numpy(sizes)[:, None], groups)
