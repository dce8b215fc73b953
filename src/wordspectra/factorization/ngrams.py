"""Learning what spelling says about meaning: ridge regression of vectors on character n-grams.

Each component is a regression of its own, so a few at a time are solved on each thread, by
coordinate descent on the dual (Shalev-Shwartz and Zhang 2013).
"""

import zlib

import numpy as np

from wordspectra.arrays import Array, Floats, Ints
from wordspectra.linalg.gathers import WIDTH_STEP, add_scaled, aligned_zeros, as_table
from wordspectra.linalg.intrinsics import prefetch
from wordspectra.linalg.sparse import SparseRows
from wordspectra.runtime.jit import kernel
from wordspectra.runtime.memory import return_freed_memory
from wordspectra.runtime.progress import stage
from wordspectra.runtime.threads import blocks, ordered_map
from wordspectra.vectors.spelling import Spelling, known_ngrams, ngram_keys, without_ids
from wordspectra.vectors.vocabulary import Vocabulary

TEACHING_WORDS = 200_000
_COMPONENTS = 32
_WORD_BLOCK = 8192
_LOOKAHEAD = 2
_EPOCHS = 2
_RIDGE = 2.0
_HALF_TRUSTED_COUNT = 30
# Held-out correlations at which spelling starts to count, and counts in full.
_WEAK, _STRONG = 0.04, 0.08
_HELD_OUT_SHARE = 8


def spelling_bytes(words: int, dim: int) -> tuple[int, int, int]:
    """About how much `add_spelling` needs: for its table, of some two n-grams for each teaching
    word; for the words' features; and for each thread, beyond an ordinary task."""
    ngrams = 2 * min(words, TEACHING_WORDS)
    return ngrams * dim, 300 * words, max(4 * _COMPONENTS * (ngrams + 2 * words) - 42_000_000, 0)


def add_spelling(
    matrix: Floats, vocabulary: Vocabulary, strength: float, reliance: Floats, threads: int
) -> tuple[Spelling | None, dict[str, float]]:
    """Add to each row of `matrix` what its word's spelling predicts.

    Args:
        strength: The prediction's weight, where it proves good on held-out words.
        reliance: A further weight for each word.

    Returns:
        The n-gram table, or None where spelling predicts nothing; and what was measured.
    """
    assert vocabulary.counts is not None
    dim, words = matrix.shape[1], vocabulary.words
    with stage("Spelling", dim, "components") as advance:
        taught = min(len(vocabulary), TEACHING_WORDS)
        # Shuffled by spelling, not by rank, so that a little more text changes little.
        hashes = [zlib.crc32(word.encode(errors="replace")) for word in words[:taught]]
        order = np.append(np.argsort(hashes, kind="stable"), np.arange(taught, len(words)))
        keys, features = _features(without_ids(vocabulary.at(order.tolist())), threads)
        teachers, places = order[:taught], np.empty_like(order)
        places[order] = np.arange(len(order))
        ridges = _RIDGE * (1 + _HALF_TRUSTED_COUNT / vocabulary.counts[teachers].astype(np.float32))
        some = matrix[teachers, :: -(-dim // (_COMPONENTS // 2))]
        correlation = _held_out_correlation(features, len(keys), some, ridges, threads)
        strength *= float(np.clip((correlation - _WEAK) / (_STRONG - _WEAK), 0, 1))
        measured = {"held_out_correlation": round(correlation, 4), "strength": round(strength, 4)}
        if not strength:
            return None, measured
        return_freed_memory()
        table, scales = np.empty((len(keys), dim), np.int8), np.empty(dim, np.float32)
        # A word with no n-grams stands for itself, and so keeps its weight beside the others.
        unspelt = order[np.diff(features.starts) == 0]
        matrix[unspelt] *= 1 + strength * reliance[unspelt, None]

        def blend(part: slice) -> int:
            width = part.stop - part.start
            targets = matrix[:taught, part].take(teachers, axis=0)
            learnt = _regress(features, len(keys), targets, ridges, np.arange(taught))
            del targets
            learnt *= strength
            spelt = features.times(learnt).take(places, axis=0)[:, :width]
            matrix[:, part] += np.multiply(spelt, reliance[:, None], out=spelt)
            peak = np.max([learnt.max(), -learnt.min(), np.float32(1e-30)])
            scales[part] = step = peak / 127
            learnt /= step
            table[:, part] = np.rint(learnt, out=learnt)[:, :width]
            return width

        for width in ordered_map(blend, blocks(dim, _COMPONENTS), threads):
            advance(width)
    arrays = {"keys": keys, "table": table, "scales": scales, "without_ids": np.zeros(0, np.uint8)}
    return Spelling(arrays), measured


def _features(words: list[str], threads: int | None) -> tuple[Array, SparseRows]:
    """The n-grams that teaching words share, and a row of unit length over them for each word."""
    spans = blocks(min(len(words), TEACHING_WORDS), _WORD_BLOCK)
    seen = np.concatenate(list(ordered_map(lambda s: ngram_keys(words[s])[1], spans, threads)))
    seen.sort()
    repeated = seen[1:][seen[1:] == seen[:-1]]
    keys = np.concatenate([repeated[:1], repeated[1:][repeated[1:] != repeated[:-1]]])
    if not len(keys):
        keys = np.zeros(1, np.uint32)

    def rows(span: slice) -> tuple[Ints, Ints]:
        owners, positions = known_ngrams(*ngram_keys(words[span]), keys)
        return np.bincount(owners, minlength=span.stop - span.start), positions

    parts = zip(*ordered_map(rows, blocks(len(words), _WORD_BLOCK), threads), strict=True)
    lengths, columns = map(np.concatenate, parts)
    values = np.repeat(1 / np.sqrt(lengths.clip(1), dtype=np.float32), lengths)
    return keys, SparseRows(np.append(0, np.cumsum(lengths)), columns, values)


def _held_out_correlation(
    features: SparseRows, size: int, targets: Floats, ridges: Floats, threads: int | None
) -> float:
    """How well unseen words are predicted, less twice the standard error."""
    targets = targets - targets.mean(axis=0)  # or any n-gram would predict the mean

    def fold(number: int) -> tuple[Floats, Floats]:
        is_held = np.arange(len(targets)) % _HELD_OUT_SHARE == number
        learnt = _regress(features, size, targets, ridges, np.flatnonzero(~is_held))
        predicted = features.times(learnt)[: len(targets), : targets.shape[1]]
        return predicted[is_held], targets[is_held]

    predicted, actual = map(np.vstack, zip(*ordered_map(fold, (0, 1), threads), strict=True))
    agreement = (predicted * actual).sum(axis=1, dtype=np.float64)
    scale = np.sqrt(np.square(predicted).sum(dtype="f8") * np.square(actual).sum(dtype="f8"))
    return float((agreement.sum() - 2 * np.sqrt(np.square(agreement).sum())) / (scale or 1))


def _regress(
    features: SparseRows, size: int, targets: Floats, ridges: Floats, rows: Ints
) -> Floats:
    """(size, padded width) coefficients, from some rows. Ascending ones suit the cache."""
    left = as_table(targets)
    learnt = aligned_zeros(size, left.shape[1])
    for _ in range(_EPOCHS):
        _descend(features.starts, features.columns, left, ridges, rows, learnt)
    return learnt


@kernel
def _descend(
    starts: Ints,
    columns: Ints,
    left: Floats,
    ridges: Floats,
    rows: Ints,
    learnt: Floats,
) -> None:
    """One pass. `left` is each word's target less its ridge times its dual variable."""
    change = np.zeros(learnt.shape[1], np.float32)
    for place in range(len(rows)):
        near = rows[min(place + _LOOKAHEAD, len(rows) - 1)]
        for i in range(np.uint64(starts[near]), np.uint64(starts[near + 1])):
            for k in range(0, len(change), WIDTH_STEP):
                prefetch(learnt, np.int64(columns[i]) * len(change) + k)

        word = rows[place]
        first, last = np.uint64(starts[word]), np.uint64(starts[word + 1])
        value, ridge = (
            np.float32(1 / np.sqrt(max(starts[word + 1] - starts[word], 1))),
            ridges[word],
        )
        for k in range(len(change)):
            change[k] = left[word, k]
        for i in range(first, last):
            add_scaled(change, 0, learnt, columns[i], -value)
        for k in range(len(change)):
            change[k] /= np.float32(1) + ridge
            left[word, k] -= ridge * change[k]
        for i in range(first, last):
            add_scaled(learnt, columns[i], change, 0, value)
