"""Counting a corpus a part at a time.

Consecutive shards form a segment, as many as fit in memory. Each segment gives a piece of every row
block, and the pieces are summed. The counts are whole numbers, so how the corpus was cut leaves no
trace in them.
"""

from collections.abc import Callable, Iterator
from typing import Any

from wordspectra.arrays import Ints
from wordspectra.corpus.encoded import Corpus
from wordspectra.counting.draws import ALWAYS, WHOLE_LINE
from wordspectra.counting.occurrences import NARROW, Plan, find_occurrences
from wordspectra.counting.rows import count_rows, sum_pieces
from wordspectra.counting.window import Window
from wordspectra.runtime.memory import return_freed_memory
from wordspectra.runtime.progress import advancing
from wordspectra.runtime.threads import blocks
from wordspectra.runtime.workers import Handle, Workers

ACROSS_ONE_IN = 4  # at most about this few words stand beside a conjunction
_PLACES_A_SEGMENT = _PIECES_A_SUM = 4


def occurrence_bytes(corpus: Corpus, plan: Plan, word_counts: Ints, occurrences: Ints) -> int:
    """The size of all the shards' `Occurrences`."""
    window, tokens = plan.window, sum(summary.tokens for summary in corpus.summaries)
    short_lines = corpus.word_count < 2 * WHOLE_LINE * (tokens - corpus.word_count)
    chances = plan.draw_table[: len(word_counts), 1] / ALWAYS
    dropped = 0 if short_lines else int((word_counts * (1 - chances)).sum())
    streams = tokens - (0 if window.sided else dropped)
    found = int(occurrences.sum()) - (0 if plan.every_occurrence else dropped)
    width = window.before + window.after
    size = 2 * width * found if width <= NARROW else 2 * streams + 4 * found
    size //= ACROSS_ONE_IN if window.across else 1
    return window.draws * (size + 4 * plan.row_count * len(corpus.shards))


def counted_pieces(
    workers: Workers,
    calls: list[tuple[Any, ...]],
    size: int,
    rows: list[slice],
    window: Window,
    advance: Callable[[float], None],
) -> Iterator[list[Handle]]:
    """Each segment's piece of every row block. All the calls' occurrences take `size` bytes."""
    room = max(workers.working_bytes, 1)
    # Up to a few workers share a segment: copying it among them costs less than summing pieces.
    segment_count = -(-workers.places // _PLACES_A_SEGMENT)
    if size > room * segment_count:
        segment_count = -(-size // (room * workers.places)) * workers.places
    for segment in blocks(len(calls), -(-len(calls) // segment_count)):
        half = len(calls[segment]) / len(calls) / 2
        found = workers.keep(find_occurrences, advancing(calls[segment], advance, half), hot=True)
        row_calls = [(found, block_rows, window) for block_rows in rows]
        piece = workers.keep(count_rows, advancing(row_calls, advance, half))
        del found, row_calls
        return_freed_memory()
        yield piece


def summed(workers: Workers, pieces: Iterator[list[Handle]], width: int) -> list[Handle]:
    """Add pieces a few at a time as they come, so that no call holds them all."""

    def added(some: list[list[Handle]]) -> list[Handle]:
        # Popped, so that each block is freed as soon as it has been added.
        calls = (([each.pop(0) for each in some], width) for _ in range(len(some[0])))
        return some[0] if len(some) == 1 else workers.keep(sum_pieces, calls)

    waiting: list[list[Handle]] = []
    for number, piece in enumerate(pieces, 1):
        waiting.append(piece)
        while number % _PIECES_A_SUM == 0:  # as a counter carries
            waiting[-_PIECES_A_SUM:] = [added(waiting[-_PIECES_A_SUM:])]
            number //= _PIECES_A_SUM
    return added(waiting)
