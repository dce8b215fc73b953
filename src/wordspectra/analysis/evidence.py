"""The contexts that two words share in a corpus, and the passages that show them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Unpack

import numpy as np

from wordspectra.analysis import defaults
from wordspectra.analysis.passages import Found, Passage, evenly, find
from wordspectra.analysis.reports.findings import Evidence, SharedContext, Usage
from wordspectra.analysis.results import Sources
from wordspectra.arrays import Bytes, Ints
from wordspectra.corpus.encoded import Corpus
from wordspectra.corpus.interning import Strings, StringTable
from wordspectra.corpus.quoting import quote
from wordspectra.corpus.reading import encode
from wordspectra.corpus.repeats import without_repeats
from wordspectra.corpus.shards import Shard
from wordspectra.counting.cooccurrences import shards_with_halos
from wordspectra.counting.draws import BREAK
from wordspectra.counting.occurrences import tokens_with_halos
from wordspectra.counting.sequences import JOINER
from wordspectra.counting.window import Window
from wordspectra.errors import require_at_least
from wordspectra.options import Options, Text, takes_options
from wordspectra.runtime.threads import blocks
from wordspectra.vectors.neighbor_lists import TOP

_PRIOR_COUNT = 0.5  # so that one meeting with a rare word is weak evidence
_QUOTED_BEYOND = 7  # words that a passage shows beyond the window
_BLOCK_USES = 1 << 13


class _Neighborhood(NamedTuple):
    """The words (`Strings.packed`) in a target's windows in one shard, and their counts there."""

    data: Bytes
    bounds: Ints
    counts: Ints


class _Windows:
    """The windows of one shard, on the tokens that training counts."""

    def __init__(self, shard: Shard, before: list[Shard], after: list[Shard], width: int) -> None:
        self.words, self.width = StringTable(len(shard.counts)), width
        for each in (shard, *before, *after):
            self.words.add(each.strings)
        tokens, first, _ = tokens_with_halos(shard, before, after, self.words)
        self._tokens, self._first = np.pad(tokens, width, constant_values=BREAK), first + width

    def around(self, starts: Ints, length: int) -> Iterator[tuple[Ints, Ints, Ints]]:
        """In blocks, each context's number, its target's start, and its offset from that."""
        steps = np.arange(self.width)
        offsets = np.stack([-1 - steps, length + steps])
        for span in blocks(len(starts), _BLOCK_USES):
            contexts = self._tokens[self._first + starts[span, None, None] + offsets]
            uses, sides, steps = np.nonzero(np.logical_and.accumulate(contexts != BREAK, axis=2))
            yield contexts[uses, sides, steps], starts[span][uses], offsets[sides, steps]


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
        window: How many words count as context, on each side.

    Returns:
        The shared contexts, best first, with their counts and passages.

    Raises:
        WordspectraError: If either word does not occur.

    Example:
        >>> why(["Tea, with sugar.", "Coffee and sugar!", "It is late now."], "tea", "coffee")
        <Evidence: 'tea' and 'coffee' share 'sugar'>
    """
    require_at_least(1, top=top)
    require_at_least(0, passages=passages)
    width = Window(window, window).width
    quoted = encode(corpus, **options)
    corpus = without_repeats(quoted)
    targets, words = find(corpus, (a, b)), StringTable()
    calls = [
        (*shards, width, tuple((each.starts[number], len(each.phrase)) for each in targets))
        for number, shards in enumerate(shards_with_halos(corpus))
    ]
    # For each target and shard: the numbers of its contexts, and their counts.
    seen: list[list[tuple[Ints, Ints]]] = [[], []]
    for parts in corpus.workers.fetch(_neighborhoods, calls):
        for own, part in zip(seen, parts, strict=True):
            own.append((words.add(Strings.packed(part.data, part.bounds)), part.counts))

    counts = np.array([np.bincount(n, times, words.size) for n, times in map(np.hstack, seen)])
    totals = sum(corpus.workers.fetch(_word_counts, [(shard, words) for shard in corpus.shards]))
    expected = counts.sum(axis=1, keepdims=True) * totals / corpus.word_count
    surprise = np.log((counts + _PRIOR_COUNT) / (expected + _PRIOR_COUNT)).clip(min=0)
    scores = (np.sqrt(counts) * surprise**2).prod(axis=0)
    typed = words.find(Strings.of(word.encode() for each in targets for word in each.phrase))
    scores[typed[typed >= 0]] = 0
    best = np.argsort(-scores, kind="stable")[: min(top, np.count_nonzero(scores))]
    names = words.strings.text(best).split("\n")[:-1]

    usages = []
    for side, target in enumerate(targets):
        by_shard = {
            name: [int(times[numbers == number].sum()) for numbers, times in seen[side]]
            for name, number in zip(names, best, strict=True)
        }
        found = _passages(corpus, quoted, target, by_shard, passages, width)
        lifts = (counts[side, best] / expected[side, best]).tolist()
        times = map(sum, by_shard.values())
        usages.append(list(map(Usage, times, lifts, (found[name] for name in names), strict=True)))
    contexts = list(
        map(SharedContext, names, (scores[best] / scores.sum()).tolist(), *usages, strict=True)
    )
    a, b = (JOINER.join(target.phrase) for target in targets)
    return Evidence(a, b, targets[0].uses, targets[1].uses, width, contexts, Sources.of(quoted))


def _neighborhoods(
    shard: Shard,
    before: list[Shard],
    after: list[Shard],
    width: int,
    targets: Sequence[tuple[Ints, int]],
) -> list[_Neighborhood]:
    windows, found = _Windows(shard, before, after, width), []
    for starts, length in targets:
        counts = np.zeros(windows.words.size, np.int64)
        for contexts, _, _ in windows.around(starts, length):
            counts += np.bincount(contexts, minlength=len(counts))
        near = np.flatnonzero(counts)
        found.append(_Neighborhood(*windows.words.strings.pack(near), counts[near]))
    return found


def _word_counts(shard: Shard, words: StringTable) -> Ints:
    """How often the shard has each of `words`."""
    counts = np.zeros(words.size + 1, np.int64)
    counts[words.find(shard.strings)] = shard.counts
    return counts[:-1]


def _passages(
    corpus: Corpus,
    quoted: Corpus,
    target: Found,
    by_shard: dict[str, list[int]],
    each: int,
    width: int,
) -> dict[str, list[Passage]]:
    """For each context, some of its meetings with the target. `by_shard` counts them."""
    wanted: dict[int, list[tuple[str, int]]] = defaultdict(list)
    for name, times in by_shard.items():
        firsts = np.cumsum([0, *times])
        for meeting in evenly(firsts[-1], each).tolist():
            shard = int(np.searchsorted(firsts, meeting, side="right")) - 1
            wanted[shard].append((name, meeting - firsts[shard]))
    shards, length = list(shards_with_halos(corpus)), len(target.phrase)
    order = sorted(wanted)
    calls = [(*shards[n], width, target.starts[n], length, tuple(wanted[n])) for n in order]
    meetings = [
        (shard, *meeting)
        for shard, own in zip(order, corpus.workers.fetch(_meetings, calls), strict=True)
        for meeting in own
    ]
    places = [(shard, start, start + length) for shard, _, start, _ in meetings]
    found: dict[str, list[Passage]] = defaultdict(list)
    for (_, name, _, offset), quotation in zip(
        meetings, quote(quoted, places, width + _QUOTED_BEYOND), strict=True
    ):
        found[name].append(Passage.of(quotation, offset))
    return found


def _meetings(
    shard: Shard,
    before: list[Shard],
    after: list[Shard],
    width: int,
    starts: Ints,
    length: int,
    wanted: Sequence[tuple[str, int]],
) -> list[tuple[str, int, int]]:
    """For each (context, n), the target's start and the context's offset at their nth meeting."""
    windows = _Windows(shard, before, after, width)
    contexts, places, offsets = np.hstack(list(windows.around(starts, length)))
    names = list(dict.fromkeys(name for name, _ in wanted))
    numbers = windows.words.find(Strings.of(map(str.encode, names)))
    where = {name: np.flatnonzero(contexts == n) for name, n in zip(names, numbers, strict=True)}
    return [(name, int(places[where[name][n]]), int(offsets[where[name][n]])) for name, n in wanted]
