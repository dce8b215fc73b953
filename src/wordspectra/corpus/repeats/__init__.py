"""Leaving out repeated text: copies of long lines and of documents, and boilerplate in lines.

Every choice is made from hashes of the words, so the order of files and lines plays no part.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wordspectra.arrays import Flags, Ints
from wordspectra.corpus.account import log
from wordspectra.corpus.encoded import Corpus
from wordspectra.corpus.repeats.copies import Copies, find_copies
from wordspectra.corpus.repeats.lines import Lines, describe_lines, word_hashes
from wordspectra.corpus.repeats.passages import Boilerplate, find_boilerplate, mark_passages
from wordspectra.corpus.shards import LINE, Shard, summarize
from wordspectra.runtime.jit import kernel
from wordspectra.runtime.progress import stage
from wordspectra.runtime.workers import Handle


class _Changed(NamedTuple):
    lines: Ints


def without_repeats(
    corpus: Corpus, *, within: Ints | None = None, rank: Ints | None = None
) -> Corpus:
    """The corpus with LINE in place of each repeated word, so that no token moves.

    Quote from the original: the result's ids no longer match its text. Baskets, and a corpus that
    was read with `keep_repeats`, are given back as they are.

    Args:
        within: A group for each document. A line is then a copy only of one in the same group.
        rank: A number for each document. Of several copies, the one of lowest rank stays.
    """
    if corpus.keep_repeats or corpus.unordered:
        return corpus
    workers = corpus.workers
    with stage("Finding repeats", 3, "passes") as advance:
        starts_line = [True, *(summary.closed for summary in corpus.summaries)]
        lines = workers.keep(describe_lines, zip(corpus.shards, starts_line, strict=False))
        copies = find_copies(corpus, lines, within, rank)
        advance(1)

        def calls() -> Iterator[tuple[Handle, Handle, Copies]]:
            return zip(corpus.shards, lines, copies, strict=True)

        # Tokens that the user supplies may be items, whose order repeats for real.
        found = None if corpus.tokenizer.pretokenized else find_boilerplate(workers, calls)
        boilerplate = workers.share(found)
        advance(1)
        made = workers.split(_blanked, ((*call, boilerplate) for call in calls()))
    shards = [shard for shard, _ in made]
    summaries = list(workers.fetch(summarize, zip(shards)))
    account = replace(
        corpus.account,
        repeated_lines=int(sum(workers.fetch(np.sum, [(changed,) for _, changed in made]))),
        repeated_words=corpus.word_count - sum(summary.words for summary in summaries),
    )
    if account.repeated_words:
        log.info("Left out %s (--keep-repeats counts them)", account.repeats())
    return replace(corpus, shards=shards, summaries=summaries, account=account, keep_repeats=True)


def _blanked(
    shard: Shard, lines: Lines, copies: Copies, boilerplate: Boilerplate | None
) -> tuple[Shard, _Changed]:
    ids, counts = shard.ids, shard.counts.copy()
    dropped = copies.of(lines)
    starts, stops = lines.starts[dropped], (lines.starts + lines.words)[dropped]
    changed = np.count_nonzero(stops - starts)
    repeated = np.zeros(len(ids), bool)
    _mark(starts, stops, repeated)
    if boilerplate is not None:
        searched = lines.chosen(~dropped)
        changed += mark_passages(ids, word_hashes(shard), *searched, *boilerplate, repeated)
    if changed:
        places = np.flatnonzero(repeated)
        np.subtract.at(counts, ids[places], np.int32(1))
        counts[LINE] += len(places)
        ids[places] = LINE
        shard = Shard.of(ids, shard.data, counts, shard.notes)
    return shard, _Changed(np.array([changed]))


@kernel
def _mark(starts: Ints, stops: Ints, flags: Flags) -> None:
    for line in range(len(starts)):
        flags[starts[line] : stops[line]] = True
