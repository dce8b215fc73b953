"""A linear classifier on word n-grams, scaled by naive Bayes ratios (Wang and Manning 2012)."""

import zlib

import numpy as np
from scipy import sparse

from wordspectra.arrays import Flags, Floats, Ints
from wordspectra.runtime.jit import kernel
from wordspectra.runtime.threads import blocks
from wordspectra.tasks.token_runs import TokenRuns

_LONGEST = 3
_MOST_WEIGHTS = 8_000_000
_MULTIPLIER = np.int64(0x2545F4914F6CDD1D)
_BLOCK_TEXTS = 1024
_COST = 0.01
_PASSES = 10


def common_ngrams(text: TokenRuns, classes: int) -> Ints:
    """The sorted keys of the n-grams that recur, or of the commonest that fit the budget."""
    hashes = _hashes(text)
    keys = [_ngrams(text, hashes, block)[1] for block in blocks(len(text), _BLOCK_TEXTS)]
    distinct, counts = np.unique(np.concatenate(keys), return_counts=True)
    distinct, counts = distinct[counts > 1], counts[counts > 1]
    return np.sort(distinct[np.argsort(-counts, kind="stable")[: _MOST_WEIGHTS // classes]])


def presence(text: TokenRuns, keys: Ints) -> sparse.csr_array:
    """Which of `keys` each text holds, shape (texts, keys + 1). The last column is all ones."""
    hashes, parts = _hashes(text), []
    for block in blocks(len(text), _BLOCK_TEXTS):
        rows, found = _ngrams(text, hashes, block)
        order = np.argsort(found)  # sorted queries stay in cache
        rows, found = rows[order], found[order]
        columns = np.searchsorted(keys, found)
        known = columns < len(keys)
        known[known] = keys[columns[known]] == found[known]
        texts = block.stop - block.start
        rows = np.concatenate([rows[known], np.arange(texts)]).astype(np.int32)
        columns = np.concatenate([columns[known], np.full(texts, len(keys))]).astype(np.int32)
        cells = np.ones(len(rows), bool), (rows, columns)
        parts.append(sparse.csr_array(cells, shape=(texts, len(keys) + 1)))
    return sparse.vstack(parts, format="csr").astype(np.float32)


def fit_weights(
    present: sparse.csr_array, classes: Ints, count: int, random: np.random.Generator
) -> Floats:
    """Shape (keys + 1, count): `present @ weights` is each class's margin against the rest."""
    totals = present.sum(axis=0)
    order = np.concatenate([random.permutation(len(classes)) for _ in range(_PASSES)])
    weights = np.empty((present.shape[1], count), np.float32)
    for label in range(count):
        members = classes == label
        inside = members.astype(np.float32) @ present
        shares = [(n + 1) / (n + 1).sum() for n in (inside, totals - inside)]
        ratios = np.log(shares[0] / shares[1])
        ratios[-1] = 1
        fitted = _fit_svm(present.indptr, present.indices, ratios, members, order)
        # Lean toward naive Bayes, which weighs every ratio alike. The last weight is the bias.
        fitted[:-1] += np.abs(fitted).mean()
        weights[:, label] = fitted * ratios
    return weights


def _hashes(text: TokenRuns) -> Ints:
    encoded = (word.encode("utf-8", "surrogatepass") for word in text.forms)
    return np.fromiter(map(zlib.crc32, encoded), np.int64)


def _ngrams(text: TokenRuns, hashes: Ints, block: slice) -> tuple[Ints, Ints]:
    """The text (counted within `block`) and the 64-bit key of every n-gram."""
    starts = text.starts[block.start : block.stop + 1]
    words = hashes[text.ids[starts[0] : starts[-1]]]
    owners = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    rows, keys, running = [owners], [words], words
    for gap in range(1, _LONGEST):
        running = running[:-1] * _MULTIPLIER + words[gap:]
        whole = owners[:-gap] == owners[gap:]
        rows.append(owners[gap:][whole])
        keys.append(running[whole])
    return np.concatenate(rows), np.concatenate(keys)


@kernel
def _fit_svm(starts: Ints, columns: Ints, scales: Floats, members: Flags, order: Ints) -> Floats:
    """Dual coordinate descent on the squared hinge loss (Hsieh et al. 2008)."""
    weights, duals = np.zeros(len(scales), np.float32), np.zeros(len(members))
    ridge = 0.5 / _COST
    for text in order:
        features = columns[starts[text] : starts[text + 1]]
        sign = 1.0 if members[text] else -1.0
        margin, curvature = 0.0, ridge
        for feature in features:
            margin += weights[feature] * scales[feature]
            curvature += scales[feature] ** 2
        step = max((1 - sign * margin - ridge * duals[text]) / curvature, -duals[text])
        if step:
            duals[text] += step
            for feature in features:
                weights[feature] += sign * step * scales[feature]
    return weights
