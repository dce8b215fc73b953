"""One vocabulary from the word lists of many shards.

The lists are cut into parts by hash and each part is summed alone, so a long tail of distinct
tokens never has to fit in memory at once.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordspectra.arrays import Bytes, Ints
from wordspectra.corpus.encoded import Corpus
from wordspectra.corpus.interning import Strings, StringTable, parts_by_hash
from wordspectra.corpus.shards import FIRST_WORD, Shard
from wordspectra.errors import WordspectraError, require_at_least
from wordspectra.runtime.progress import stage
from wordspectra.runtime.threads import blocks
from wordspectra.vectors.vocabulary import Vocabulary

_GROUP_ENTRIES = 600_000  # words, counted once for each list that has them, that one call sums


class _Tally(NamedTuple):
    data: Bytes
    bounds: Ints
    counts: Ints


def tally_words(corpus: Corpus, *, min_count: int) -> Vocabulary:
    """The words seen `min_count` times or more: commonest first, and ties in alphabetical order."""
    require_at_least(1, min_count=min_count)
    workers = corpus.workers
    distinct = [summary.distinct for summary in corpus.summaries]
    groups = blocks(len(distinct), max(1, _GROUP_ENTRIES // max(1, *distinct)))
    part_count = max(1, -(-sum(distinct) // _GROUP_ENTRIES))
    with stage("Counting words", part_count, "parts") as advance:
        parts = workers.split(_sum_and_cut, [(corpus.shards[g], part_count) for g in groups])
        calls = [(list(same_hash), min_count) for same_hash in zip(*parts, strict=True)]
        words: list[str] = []
        counts = []
        for text, part_counts in workers.fetch(_frequent, calls):
            words += text.split("\n")[:-1]
            counts.append(part_counts)
            advance(1)
        if not words:
            other = "give --keep-repeats" if corpus.account.repeated_words else "give more text"
            raise WordspectraError(
                f"no word occurs {min_count} times: lower --min-count, or {other}"
            )
        alphabetical = np.array(sorted(range(len(words)), key=words.__getitem__))
        all_counts = np.concatenate(counts)
        order = alphabetical[np.argsort(-all_counts[alphabetical], kind="stable")]
        return Vocabulary([words[row] for row in order.tolist()], all_counts[order])


def _sum(tallies: Sequence[_Tally]) -> tuple[Strings, Ints]:
    most = sum(len(tally.counts) for tally in tallies)
    table, totals = StringTable(most // 4), np.zeros(most, np.int64)
    for data, bounds, counts in tallies:
        numbers = table.add(Strings.packed(data, bounds))
        totals[numbers] += counts
    return table.strings, totals[: table.size]


def _sum_and_cut(shards: list[Shard], part_count: int) -> list[_Tally]:
    strings, counts = _sum(
        [_Tally(s.data, s.bounds[FIRST_WORD:], s.counts[FIRST_WORD:]) for s in shards]
    )
    parts = parts_by_hash(strings.hashes(), part_count)
    return [_Tally(*strings.pack(chosen), counts[chosen]) for chosen in parts]


def _frequent(tallies: list[_Tally], min_count: int) -> tuple[str, Ints]:
    strings, counts = _sum(tallies)
    chosen = np.flatnonzero(counts >= min_count)
    return strings.text(chosen), counts[chosen]
