"""The leading eigenvectors of a symmetric matrix, also of one that can only be multiplied by."""

from collections.abc import Callable

import numpy as np

from wordspectra.arrays import Floats
from wordspectra.linalg.gathers import padded_width

_TOLERANCE = 3e-4  # of the smallest eigenvalue wanted
_FLOAT32_NOISE = 2e-6  # of the largest


def top_eigenvectors(
    multiply: Callable[[Floats], Floats], size: int, wanted: int
) -> tuple[Floats, Floats]:
    """Block Lanczos with full reorthogonalisation, from a fixed start.

    Args:
        multiply: Applies a positive semi-definite (size, size) matrix to a few float32 columns.

    Returns:
        The `wanted` largest eigenvalues, descending, and their (size, wanted) eigenvectors.
    """
    width = min(max(padded_width(wanted // 4), 32), size)
    most = min(size, 8 * wanted + 32 * width)
    basis = np.empty((most, size), np.float32)  # by rows, so that unused ones take no memory
    projected = np.zeros((most, most))
    random = np.random.default_rng(0)
    block = random.standard_normal((size, width), np.float32)
    used = 0
    while True:
        new = slice(used, min(used + width, most))
        basis[new] = _orthonormal(block[:, : new.stop - used], basis[:used], random).T
        used = new.stop
        block = multiply(basis[new].T)
        overlap = basis[:used] @ block
        projected[new, :used] = overlap.T
        block -= basis[:used].T @ overlap
        if used < min(3 * wanted, most):
            continue
        values, vectors = np.linalg.eigh(projected[:used, :used])
        values, vectors = values[::-1][:wanted], vectors[:, ::-1][:, :wanted].astype(np.float32)
        residual = np.linalg.norm(block @ vectors[new], axis=0).max()
        if used == most or residual <= _TOLERANCE * values[-1] + _FLOAT32_NOISE * values[0]:
            return np.maximum(values, 0), _with_fixed_signs(basis[:used].T @ vectors)


def leading_eigenvectors(matrix: Floats, wanted: int) -> tuple[Floats, Floats]:
    """As `top_eigenvectors`, for a symmetric matrix that is small enough to decompose whole."""
    values, vectors = np.linalg.eigh(matrix)
    return values[::-1][:wanted], _with_fixed_signs(vectors[:, ::-1][:, :wanted])


def _with_fixed_signs(vectors: Floats) -> Floats:
    """Turn each column so that its largest entry is positive."""
    largest = vectors[np.abs(vectors).argmax(axis=0), np.arange(vectors.shape[1])]
    return np.where(largest < 0, -vectors, vectors)


def _orthonormal(block: Floats, basis: Floats, random: np.random.Generator) -> Floats:
    """Orthonormal columns that span `block` less the basis, filled up at random to its width."""
    while True:
        gram = block.T.astype(np.float64) @ block
        values, axes = np.linalg.eigh(gram)
        sound = values > max(1e-10 * values[-1], 1e-30)
        block = block @ (axes[:, sound] / np.sqrt(values[sound])).astype(np.float32)
        if not sound.all():  # the matrix has no more directions to give
            filler = random.standard_normal((len(block), (~sound).sum()), np.float32)
            block = np.hstack([block, filler / np.linalg.norm(filler, axis=0)])
        overlap = basis @ block
        block -= basis.T @ overlap
        if sound.all() and values[0] > 1e-4 * values[-1] and np.abs(overlap).max(initial=0) < 1e-4:
            return block
