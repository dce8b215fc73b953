"""The sentence-level network, for named entities (Collobert et al. 2011)."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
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
from wordspectra.tasks.characters import CharacterFeatures, alphabet_of
from wordspectra.tasks.context import WINDOW, Layout, RecurrentContext, WindowContext
from wordspectra.tasks.defaults import NetworkName
from wordspectra.tasks.layers import (
    Affine,
    Narrowing,
    Random,
    blank_rows,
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
from wordspectra.tokens import Tokenizer
from wordspectra.vectors.segmenting import CLITICS, token_spans

_HIDDEN = 300
_MOST_DIMENSIONS = 100
_TRAIT_WIDTH = {"paper": 8, "extended": 24}
_TRAIT_MIN_COUNT = 3
_PASSAGE_TOKENS = 500
_INPUT_DROPOUT, _WIDE_INPUT_DROPOUT, _HIDDEN_DROPOUT = 0.25, 0.4, 0.3
_BLANKED_VECTORS, _BLANKED_CHARACTERS, _BLANKED_AFFIXES = 0.1, 0.2, 0.5
_FORGETTING = (3.0, 0.3)
_SCHEDULE = Schedule(
    epochs=14, batch_items=64, batch_tokens=500, rate=2e-3, word_rate=5e-3, word_damping=1e-5
)
_EXTENDED_SCHEDULE = replace(_SCHEDULE, epochs=20, rate=3e-3)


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
    spellings: tuple[Ints, Ints] | None  # of the forms, for `CharacterFeatures`
    passages: Ints  # offsets into the sentences: a batch takes whole passages
    mentions: list[Mention]  # with offsets into `tokens.ids`
    tags: Ints


class Tagger(Network[Document, TaggerData]):
    """A window of word vectors and capitals, hard-tanh units, and tag scores for Viterbi.

    The extended network has ReLUs. It adds features of spelling, and a second layer that reads
    what the first made of each token and of the same word elsewhere in the passage.
    """

    task = "ner"
    metric = "f1"

    def __init__(self, lexicon: Lexicon, blueprint: Blueprint, random: Random) -> None:
        super().__init__(lexicon, blueprint, random)
        self.extended = blueprint.network == "extended"
        self.schedule = _EXTENDED_SCHEDULE if self.extended else _SCHEDULE
        tags, trait_width = iobes.tag_count(len(blueprint.labels)), _TRAIT_WIDTH[blueprint.network]
        self.narrowing = Narrowing(random, lexicon.vectors.dim, _MOST_DIMENSIONS)
        width = self.narrowing.width + trait_width
        self.traits = parameter(
            random, len(blueprint.traits) + 1, trait_width, spread=0.1 if self.extended else 1
        )
        self.characters = (
            CharacterFeatures(random, blueprint.alphabet) if blueprint.alphabet else None
        )
        width += self.characters.width if self.characters else 0
        self.padding = zeros(1, width)
        self.hidden = Affine(random, WINDOW * width, _HIDDEN)
        self.output = Affine(random, _HIDDEN, tags)
        self.transitions = zeros(tags + 1, tags + 1)
        self._penalties = torch.from_numpy(iobes.penalties(len(blueprint.labels)))
        if self.extended:
            self.context = (WindowContext if blueprint.design == 1 else RecurrentContext)(random)
            self.summary = Affine(random, _HIDDEN, self.context.summary_width)
            self.context_output = Affine(random, self.context.width, tags)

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
        tokens = _plain(TokenRuns.of(sentence.tokens for sentence in flat), network == "extended")
        trait_counts: Counter[str] = Counter()
        for form, count in zip(tokens.forms, tokens.counts().tolist(), strict=True):
            trait_counts.update(dict.fromkeys(traits_of(form, network), count))
        blueprint = Blueprint(
            network,
            types,
            movable_words(lexicon, tokens.respelt(lambda form: [lexicon.word(form)]), freeze),
            traits=[trait for trait, count in trait_counts.items() if count >= _TRAIT_MIN_COUNT],
            special_tokens=[form for form in tokens.forms if _shapes_tokenizing(form)],
            alphabet=alphabet_of(tokens.forms) if network == "extended" else "",
        )
        tagger = cls(lexicon, blueprint, random)
        return tagger, tagger.encode(examples)

    def encode(self, examples: Sequence[Document]) -> TaggerData:
        flat = [sentence for document in examples for sentence in document]
        tokens = _plain(TokenRuns.of(s.tokens for s in flat), self.characters is not None)
        by_form = TokenRuns.of([map(self.table.lexicon.word, tokens.forms)])
        words = TokenRuns(by_form.forms, by_form.ids[tokens.ids], tokens.starts)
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
            by_form.ids,
            self.table.entries(words),
            np.array(traits, np.int64),
            self.characters.spell(tokens.forms) if self.characters else None,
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
        layout = Layout(starts, offsets(self.lengths(data)[batch]), word_of_token)
        if self.extended:
            # Else names are learnt by heart, by vector or spelling, and context is ignored.
            vectors = blank_rows(vectors, _BLANKED_VECTORS, noise)
        inputs = torch.cat([vectors, self._spelling(data, forms, noise)], 1)
        activation = torch.relu if self.extended else hardtanh
        hidden = activation(self.hidden(layout.windows(inputs, self.padding)))
        hidden = dropout(hidden, _HIDDEN_DROPOUT, noise)
        scores = self.output(hidden)
        if self.extended:
            context = self.context(self.summary(hidden), layout)
            scores = scores + self.context_output(dropout(context, _HIDDEN_DROPOUT, noise))
        return scores, positions, starts

    def _spelling(self, data: TaggerData, forms: Ints, noise: Random | None) -> Tensor:
        """The features of each token but for its vector."""
        trait_rows = data.traits[forms]
        if self.extended and noise is not None:
            affixes = trait_rows[:, -AFFIXES:]
            affixes[noise.random(affixes.shape) < _BLANKED_AFFIXES] = 0
        rows, row_of_trait = np.unique(trait_rows, return_inverse=True)
        features = pick(pick_sparsely(self.traits, rows), row_of_trait).sum(1)
        if self.characters:
            spelt = self.characters(data.spellings, forms)
            features = torch.cat([features, blank_rows(spelt, _BLANKED_CHARACTERS, noise)], 1)
        return dropout(features, _INPUT_DROPOUT, noise) if self.extended else features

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


def _plain(tokens: TokenRuns, wanted: bool) -> TokenRuns:
    """With accents and apostrophes each spelt in one way, for a network that sees characters."""
    normalize = Tokenizer(lowercase=False).normalize
    return tokens.respelt(lambda form: [normalize(form)]) if wanted else tokens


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
