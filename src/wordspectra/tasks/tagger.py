"""The sentence-level network, for named entities (Collobert et al. 2011)."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from wordspectra.arrays import Ints
from wordspectra.formats.sets.conll import Document, Sentence
from wordspectra.formats.sets.entity_tags import Mention, iob2_tags
from wordspectra.runtime.threads import ordered_map
from wordspectra.tasks import iobes
from wordspectra.tasks.chain import ChainLoss, viterbi
from wordspectra.tasks.characters import alphabet_of, spell
from wordspectra.tasks.context import Layout
from wordspectra.tasks.defaults import NetworkName
from wordspectra.tasks.layers import Random, pick
from wordspectra.tasks.lexicon import Lexicon
from wordspectra.tasks.lookup_table import Entries, movable_words
from wordspectra.tasks.network import Blueprint, Network, Schedule
from wordspectra.tasks.scores import Labelled, Scores
from wordspectra.tasks.sentences import sentences
from wordspectra.tasks.tag_scorer import TagScorer, Tokens, shapes_of
from wordspectra.tasks.token_runs import TokenRuns, batches, members, offsets
from wordspectra.tasks.traits import traits_of
from wordspectra.tokens import Tokenizer
from wordspectra.vectors.segmenting import CLITICS, token_spans

_TRAIT_MIN_COUNT = 3
_PASSAGE_TOKENS = 500
_FORGETTING = (3.0, 0.3)
_SCHEDULE = Schedule(
    epochs=14, batch_items=64, batch_tokens=500, rate=2e-3, word_rate=5e-3, word_damping=1e-5
)
_EXTENDED_SCHEDULE = replace(_SCHEDULE, rate=3e-3)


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
    """Tag scores, trained by the likelihood of whole sentences and decoded by Viterbi.

    The extended network sums the scores of several, which share only the word vectors.
    """

    task = "ner"
    metric = "f1"

    def __init__(self, lexicon: Lexicon, blueprint: Blueprint, random: Random) -> None:
        super().__init__(lexicon, blueprint, random)
        self.extended = blueprint.network == "extended"
        self.schedule = _EXTENDED_SCHEDULE if self.extended else _SCHEDULE
        dim = lexicon.vectors.dim
        self._scorers = [TagScorer(shape, blueprint, dim, random) for shape in shapes_of(blueprint)]
        self.scorers = nn.ModuleList(self._scorers)
        self._penalties = torch.from_numpy(iobes.penalties(len(blueprint.labels)))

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
        tokens = _plain(TokenRuns.of(s.tokens for s in flat), bool(self.blueprint.alphabet))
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
            _passages(examples) if self.extended else np.arange(len(flat) + 1),
            mentions,
            iobes.tags_of(len(tokens.ids), mentions, self.blueprint.labels),
        )

    def lengths(self, data: TaggerData) -> Ints:
        return np.diff(data.tokens.starts[data.passages])

    def add_gradients(self, data: TaggerData, batch: Ints, noise: Random) -> None:
        vectors, tokens, positions = self._inputs(data, batch, noise)
        tags, starts = data.tags[positions], tokens.layout.sentences

        def gradient_of_vectors(job: tuple[TagScorer, Random]) -> Any:
            scorer, own_noise = job
            torch.set_num_threads(1)  # the limit holds only for the thread that sets it
            own = vectors.detach().requires_grad_()
            transitions = scorer.transitions + self._penalties
            loss = ChainLoss.apply(scorer(own, tokens, own_noise), transitions, tags, starts)
            (loss / self.schedule.batch_tokens).backward()
            return own.grad

        count = len(self._scorers)
        jobs = zip(self._scorers, noise.spawn(count) if count > 1 else [noise], strict=True)
        vectors.backward(sum(ordered_map(gradient_of_vectors, jobs, min(count, self.threads))))

    def _inputs(
        self, data: TaggerData, batch: Ints, noise: Random | None
    ) -> tuple[Tensor, Tokens, Ints]:
        """The vectors of the batch's tokens, their other features, and their positions."""
        positions, starts = members(data.tokens.starts, members(data.passages, batch)[0])
        forms = data.tokens.ids[positions]
        words, word_of_token = np.unique(data.words[forms], return_inverse=True)
        vectors = pick(self.table(data.entries, words, noise, _FORGETTING), word_of_token)
        layout = Layout(starts, offsets(self.lengths(data)[batch]), word_of_token)
        distinct, form_of_token = np.unique(forms, return_inverse=True)
        spelt = distinct.tolist() if self.blueprint.alphabet else []
        spellings = spell(data.tokens.forms[form] for form in spelt)
        return vectors, Tokens(layout, data.traits[forms], spellings, form_of_token), positions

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
        transitions = sum((scorer.transitions for scorer in self._scorers), self._penalties).numpy()
        tags = np.zeros_like(data.tags)
        for batch in self.batches(data):
            vectors, tokens, positions = self._inputs(data, batch, None)
            scores = torch.stack([scorer(vectors, tokens, None) for scorer in self._scorers])
            tags[positions] = viterbi(scores.sum(0).numpy(), transitions, tokens.layout.sentences)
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
