"""A linear classifier on n-grams, scaled by naive Bayes ratios (Wang and Manning 2012)."""

import zlib

import numpy as np
from scipy import sparse

from wordspectra.arrays import Floats, Ints
from wordspectra.runtime.jit import kernel
from wordspectra.runtime.threads import blocks, ordered_map
from wordspectra.tasks.token_runs import TokenRuns

_MOST_WORDS = 3
_LETTERS = 4
_MOST_WEIGHTS = 8_000_000
_MULTIPLIER = np.int64(0x2545F4914F6CDD1D)
_BLOCK_TEXTS = 1024
_COST = 2.0
_PASSES = 6


class Ngrams:
    """The n-grams of some texts, as 64-bit keys: of words, and if asked of their `letters` too."""

    def __init__(self, text: TokenRuns, letters: bool, threads: int | None) -> None:
        self._blocks = blocks(len(text), _BLOCK_TEXTS)
        self._threads = threads
        self._parts = [(text, _hashes(text), _MOST_WORDS)]
        if letters:
            pieces = text.respelt(_letter_grams)
            self._parts.append((pieces, _hashes(pieces), 1))

    def common(self, classes: int) -> Ints:
        """The sorted keys of the n-grams that recur, or of the commonest that fit the budget."""
        found = ordered_map(self._find, self._blocks, self._threads)
        keys = np.concatenate([block_keys for _, block_keys in found])
        keys.sort()
        distinct, repeats = np.unique(keys[1:][keys[1:] == keys[:-1]], return_counts=True)
        return np.sort(distinct[np.argsort(-repeats, kind="stable")[: _MOST_WEIGHTS // classes]])

    def presence(self, keys: Ints, unit_length: bool) -> sparse.csr_array:
        """Which of `keys` each text holds, shape (texts, keys + 1). The last is in every text."""

        def rows_of(block: slice) -> sparse.csr_array:
            rows, found = self._find(block)
            order = np.argsort(found)
            rows, columns = _match(rows[order], found[order], keys, block.stop - block.start)
            shape = block.stop - block.start, len(keys) + 1
            return sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), shape=shape)

        present = sparse.vstack([*ordered_map(rows_of, self._blocks, self._threads)], format="csr")
        sizes = np.diff(present.indptr)
        present.data = np.repeat(sizes.astype(np.float32) ** (-0.5 if unit_length else 0), sizes)
        return present

    def _find(self, block: slice) -> tuple[Ints, Ints]:
        """The text (counted within `block`) and the key of every n-gram."""
        rows, keys = [], []
        for text, hashes, longest in self._parts:
            starts = text.starts[block.start : block.stop + 1]
            running = tokens = hashes[text.ids[starts[0] : starts[-1]]]
            owners = np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(starts))
            rows.append(owners)
            keys.append(tokens)
            for gap in range(1, longest):
                running = running[:-1] * _MULTIPLIER + tokens[gap:]
                whole = owners[:-gap] == owners[gap:]
                rows.append(owners[gap:][whole])
                keys.append(running[whole])
        return np.concatenate(rows), np.concatenate(keys)


def fit_weights(
    present: sparse.csr_array, classes: Ints, count: int, random: np.random.Generator
) -> Floats:
    """Shape (keys + 1, count): `present @ weights` is each class's margin against the rest."""
    inside = _class_counts(present.indptr, present.indices, classes, present.shape[1], count)
    outside = inside.sum(axis=1, keepdims=True) - inside
    ratios = np.log((inside + 1) / (inside + 1).sum(0) / (outside + 1) * (outside + 1).sum(0))
    order = np.concatenate([random.permutation(len(classes)) for _ in range(_PASSES)])
    rows = present.indptr, present.indices, present.data
    if count > 2:  # each class has fewer texts, so its ratios are trusted less
        scales = np.sqrt(np.abs(ratios))
        scales[-1] = 1
        return _fit_svm(*rows, scales, classes, order) * scales
    # One margin serves both classes. It leans toward naive Bayes, which weighs every ratio alike.
    scales = ratios[:, :1].copy()
    scales[-1] = 1
    fitted = _fit_svm(*rows, scales, classes, order)
    fitted[:-1] += np.abs(fitted).mean()
    return fitted * scales * np.array([1, -1], np.float32)


def _letter_grams(word: str) -> list[str]:
    """Each ends in a space, which no word does."""
    marked = f"<{word}>"
    return [f"{marked[i : i + _LETTERS]} " for i in range(len(marked) - _LETTERS + 1)]


def _hashes(text: TokenRuns) -> Ints:
    encoded = (word.encode("utf-8", "surrogatepass") for word in text.forms)
    return np.fromiter(map(zlib.crc32, encoded), np.int64)


@kernel
def _match(rows: Ints, found: Ints, keys: Ints, texts: int) -> tuple[Ints, Ints]:
    """The cells (text, place in `keys`) of sorted `found`, and then each text's last cell."""
    cells = np.empty((2, len(found) + texts), np.int32)
    size = column = 0
    for place in range(len(found)):
        while column < len(keys) and keys[column] < found[place]:
            column += 1
        if column < len(keys) and keys[column] == found[place]:
            cells[0, size], cells[1, size] = rows[place], column
            size += 1
    for text in range(texts):
        cells[0, size + text], cells[1, size + text] = text, len(keys)
    return cells[0, : size + texts], cells[1, : size + texts]


@kernel
def _class_counts(starts: Ints, columns: Ints, classes: Ints, features: int, count: int) -> Floats:
    counts = np.zeros((features, count), np.float32)
    for text, label in enumerate(classes):
        for feature in columns[starts[text] : starts[text + 1]]:
            counts[feature, label] += 1
    return counts


@kernel
def _fit_svm(
    starts: Ints, columns: Ints, values: Floats, scales: Floats, classes: Ints, order: Ints
) -> Floats:
    """Dual coordinate descent on the squared hinge loss (Hsieh et al. 2008).

    Column k of the result is class k against the rest, on features times column k of `scales`.
    """
    weights, count, ridge = np.empty_like(scales), scales.shape[1], 0.5 / _COST
    for label in range(count):
        scale, weight = scales[:, label].copy(), np.zeros(len(scales), np.float32)
        duals = np.zeros(len(classes))
        for text in order:
            cells = range(starts[text], starts[text + 1])
            sign = 1.0 if classes[text] == label else -1.0
            margin, curvature = 0.0, ridge
            for cell in cells:
                value = values[cell] * scale[columns[cell]]
                margin += weight[columns[cell]] * value
                curvature += value * value
            step = max((1 - sign * margin - ridge * duals[text]) / curvature, -duals[text])
            if step:
                duals[text] += step
                for cell in cells:
                    weight[columns[cell]] += sign * step * values[cell] * scale[columns[cell]]
        weights[:, label] = weight
    return weights
