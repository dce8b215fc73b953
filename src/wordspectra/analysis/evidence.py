"""The contexts that two words share in a corpus, and the passages that show them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, Unpack

import numpy as np

from wordspectra.analysis import defaults
from wordspectra.analysis.concordance import (
    Company,
    Concordance,
    Excerpt,
    Phrase,
    open_lines,
    word_counts,
)
from wordspectra.analysis.findings import Evidence, Passage, SharedContext, Usage
from wordspectra.arrays import Floats, Ints
from wordspectra.corpus.encoded import Corpus
from wordspectra.corpus.interning import Strings, StringTable
from wordspectra.corpus.reading import encode
from wordspectra.corpus.tally import tally_words
from wordspectra.counting.sequences import JOINER
from wordspectra.counting.window import Window
from wordspectra.errors import WordspectraError, require_at_least
from wordspectra.options import Options, Text, takes_options
from wordspectra.training.phrases import phrase_words
from wordspectra.vectors.neighbor_lists import TOP, did_you_mean
from wordspectra.vectors.suggestions import UnknownWordError, suggest

_PRIOR_COUNT = 0.5  # so that one meeting with a rare word is weak evidence
_SUGGESTED_FREQUENCY = 2e-7


class _Target(NamedTuple):
    """A word or phrase, its company in each shard, and the numbers of the words in that."""

    phrase: Phrase
    parts: Sequence[Company]
    numbers: list[Ints]

    def counts(self, size: int) -> Floats:
        counts = np.concatenate([part.counts for part in self.parts])
        return np.bincount(np.concatenate(self.numbers), counts, size).astype(float)


@takes_options
def why(
    corpus: Text,
    a: str,
    b: str,
    *,
    top: int = TOP,
    passages: int = defaults.PASSAGES,
    window: int = defaults.WINDOW,
    **options: Unpack[Options],
) -> Evidence:
    """The contexts that make two words close: those near both more often than chance would have it.

    A context seen n times near a word, where chance gives e, has the weight
    sqrt(n) log((n + 0.5) / (e + 0.5))^2. Contexts rank by the product of their two weights.

    Args:
        corpus: Anything that `encode` takes. A saved or encoded corpus answers fastest.
        a, b: Words, or phrases with spaces or `_` in them.
        top: How many contexts to give.
        passages: How many to give for each context and word, spread evenly over the corpus.
        window: As for `train`.
    """
    require_at_least(1, top=top)
    require_at_least(0, passages=passages)
    width = Window(window, window).width
    corpus = encode(corpus, **options)
    concordance, workers = Concordance(width, corpus.paragraphs), corpus.workers
    words = StringTable()
    targets = _find(corpus, concordance, (a, b), words)
    counts = np.array([target.counts(words.size) for target in targets])
    totals = sum(workers.fetch(word_counts, [(shard, words) for shard in corpus.shards]))
    expected = counts.sum(axis=1, keepdims=True) * totals / corpus.word_count
    surprise = np.log((counts + _PRIOR_COUNT) / (expected + _PRIOR_COUNT)).clip(min=0)
    scores = (np.sqrt(counts) * surprise**2).prod(axis=0)
    own = words.find(Strings.of(w.encode(errors="replace") for t in targets for w in t.phrase))
    scores[own[own >= 0]] = 0
    best = np.argsort(-scores, kind="stable")[: min(top, np.count_nonzero(scores))]
    names = words.strings.text(best).split("\n")[:-1]

    usages = []
    for side, target in enumerate(targets):
        found = _passages(
            corpus, concordance, target, dict(zip(names, best, strict=True)), passages
        )
        lifts = counts[side, best] / expected[side, best]
        figures = zip(counts[side, best].tolist(), lifts.tolist(), names, strict=True)
        usages.append([Usage(int(count), lift, found[name]) for count, lift, name in figures])
    contexts = list(map(SharedContext, names, (scores[best] / scores.sum()).tolist(), *usages))
    a, b = (JOINER.join(target.phrase) for target in targets)
    count_a, count_b = (sum(part.occurrences for part in target.parts) for target in targets)
    return Evidence(a, b, count_a, count_b, window, contexts)


def _find(
    corpus: Corpus, concordance: Concordance, typed: Sequence[str], words: StringTable
) -> list[_Target]:
    """`new_york` may be one token or two. The reading that the corpus has more of is taken."""
    for text in typed:
        if not isinstance(text, str) or not corpus.tokenizer(text):
            raise WordspectraError(f"{text!r} is not a word: it must hold a letter or a digit")
    readings = [
        [p for p in (tuple(corpus.tokenizer(text)), phrase_words(text, corpus.tokenizer)) if p]
        for text in typed
    ]
    phrases = list(dict.fromkeys(phrase for each in readings for phrase in each))
    by_shard = corpus.workers.fetch(concordance.company, [(s, phrases) for s in corpus.shards])
    parts = dict(zip(phrases, zip(*by_shard, strict=True), strict=True))
    occurrences = {phrase: sum(part.occurrences for part in parts[phrase]) for phrase in phrases}
    targets = []
    for text, each in zip(typed, readings, strict=True):
        phrase = max(each, key=occurrences.__getitem__)
        if not occurrences[phrase]:
            raise _absent(text, corpus)
        numbers = [words.add(Strings.packed(part.data, part.bounds)) for part in parts[phrase]]
        targets.append(_Target(phrase, parts[phrase], numbers))
    return targets


def _absent(text: str, corpus: Corpus) -> UnknownWordError:
    common = tally_words(corpus, min_count=1 + int(corpus.word_count * _SUGGESTED_FREQUENCY))
    suggestions = suggest(text, common)
    remedy = did_you_mean(suggestions) if suggestions else "check its spelling"
    return UnknownWordError(f"{text!r} does not occur in the corpus: {remedy}")


def _passages(
    corpus: Corpus, concordance: Concordance, target: _Target, contexts: dict[str, int], each: int
) -> dict[str, list[Passage]]:
    wanted: dict[int, list[tuple[str, int]]] = defaultdict(list)
    for name, number in contexts.items():
        shards = zip(target.parts, target.numbers, strict=True)
        starts = np.cumsum([0, *(part.counts[numbers == number].sum() for part, numbers in shards)])
        size = min(each, starts[-1])
        for meeting in ((2 * i + 1) * starts[-1] // (2 * size) for i in range(size)):
            shard = int(np.searchsorted(starts, meeting, side="right")) - 1
            wanted[shard].append((name, int(meeting - starts[shard])))
    order = sorted(wanted)
    calls = [(corpus.shards[shard], target.phrase, tuple(wanted[shard])) for shard in order]
    found: dict[str, list[Passage]] = defaultdict(list)
    lines_before = _lines_before(corpus)
    for shard, excerpts in zip(
        order, corpus.workers.fetch(concordance.excerpts, calls), strict=True
    ):
        for (name, _), excerpt in zip(wanted[shard], excerpts, strict=True):
            found[name].append(_located(excerpt, corpus, shard, lines_before[shard]))
    return found


def _lines_before(corpus: Corpus) -> list[int]:
    """For each shard, how many lines of its first document lie in earlier shards."""
    before = [0]
    for shard, summary in zip(corpus.shards, corpus.summaries[:-1], strict=False):
        if summary.documents:
            before += corpus.workers.fetch(open_lines, [(shard,)])
        else:
            before.append(before[-1] + summary.lines)
    return before


def _located(excerpt: Excerpt, corpus: Corpus, shard: int, lines_before: int) -> Passage:
    document = excerpt.documents + sum(summary.documents for summary in corpus.summaries[:shard])
    for source in corpus.sources:
        if document < source.documents:
            break
        document -= source.documents
    record = document + 1 if source.documents > 1 else None
    line = 1 + excerpt.lines + (0 if excerpt.documents else lines_before)
    words, target, context, cut = excerpt[:4]
    return Passage(source.name, record, line, words, target, context, cut)
