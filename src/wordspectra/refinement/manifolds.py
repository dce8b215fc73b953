"""Manifold learners. Each is fitted on a window of unit vectors, and then places any other."""

from collections.abc import Callable, Mapping

import numpy as np

from wordspectra.arrays import Flags, Floats
from wordspectra.errors import WordspectraError
from wordspectra.linalg.anchors import Anchors
from wordspectra.linalg.barycenters import REGULARIZER, blender
from wordspectra.runtime.threads import blocks, ordered_map

Arrays = dict[str, Floats]
Placer = Callable[[Floats], Floats]

_BLOCK_ROWS = 128
_MLLE_BLOCK_ROWS = 8
_NEGLIGIBLE = 1e-10


def fit_lle(window: Anchors, dim: int, threads: int | None) -> Arrays:
    """Locally Linear Embedding (Roweis and Saul 2000)."""
    _own_neighbors(window)
    identity = np.eye(len(window.rows))
    weights = blender(window, identity)

    def misfit(block: slice) -> Floats:
        return identity[block] - weights(window.own_neighborhoods(block))

    misfits = np.vstack(list(ordered_map(misfit, blocks(len(identity), _BLOCK_ROWS), threads)))
    return {"embedding": _flattest(misfits.T @ misfits, dim)}


def fit_mlle(window: Anchors, dim: int, threads: int | None) -> Arrays:
    """Modified LLE (Zhang and Wang 2007): several weight vectors for each row, not one.

    Those vectors span all but the leading directions of the neighbourhood, so their effect is
    written with the projection away from these, and no k x k basis is ever formed or kept.
    """
    rows, k = window.rows, window.neighbors
    near = _own_neighbors(window)
    pieces = blocks(len(rows), _MLLE_BLOCK_ROWS)

    def grams(block: slice) -> Floats:
        offsets = np.array([rows[near[i]] - rows[i] for i in range(block.start, block.stop)])
        turned = offsets.transpose(0, 2, 1)
        return offsets @ turned if k <= rows.shape[1] else turned @ offsets

    leading = np.full(len(rows), min(k, rows.shape[1]))
    if dim < leading[0]:
        spectra = ordered_map(lambda block: np.linalg.eigvalsh(grams(block)), pieces, threads)
        totals = np.vstack(list(spectra))[:, ::-1].cumsum(axis=1) + _NEGLIGIBLE
        leftovers = totals[:, -1:] / totals[:, :-1] - 1
        leading -= (leftovers < np.median(leftovers[:, dim - 1])).sum(axis=1)

    def costs(block: slice) -> list[Floats]:
        members = range(block.start, block.stop)
        return [_mlle_cost(rows[near[i]] - rows[i], min(leading[i], k - 1)) for i in members]

    cost = np.zeros((len(rows), len(rows)))
    for block, results in zip(pieces, ordered_map(costs, pieces, threads), strict=True):
        for i, local in enumerate(results, block.start):
            members = np.append(np.flatnonzero(near[i]), i)
            cost[np.ix_(members, members)] += local
    return {"embedding": _flattest(cost, dim)}


def _mlle_cost(offsets: Floats, leading: int) -> Floats:
    """One neighbourhood's term, (k + 1, k + 1): the neighbours, then the row itself."""
    k, dim = offsets.shape
    if k <= dim:
        variances, basis = np.linalg.eigh(offsets @ offsets.T)
    else:
        variances, axes = np.linalg.eigh(offsets.T @ offsets)
        basis = offsets @ axes / np.sqrt(np.maximum(variances, _NEGLIGIBLE))
    ridge = max(REGULARIZER * variances.sum(), _NEGLIGIBLE)
    weights = 1 - basis @ (basis.sum(axis=0) * variances / (variances + ridge))
    weights /= weights.sum()

    top = basis[:, basis.shape[1] - leading :]
    projection = np.eye(k) - top @ top.T
    spare = k - leading
    sums = projection.sum(axis=1)
    alpha = np.sqrt(max(sums.sum(), _NEGLIGIBLE) / spare)
    spread, shared = sums / alpha, (1 - alpha) * weights
    totals = spread + spare * shared
    cost = np.empty((k + 1, k + 1))
    cost[:k, :k] = projection + np.outer(shared, totals) + np.outer(spread, shared)
    cost[:k, k] = cost[k, :k] = -totals
    cost[k, k] = spare
    return cost


def place_linearly(window: Anchors, arrays: Mapping[str, Floats]) -> Placer:
    """Each point goes to the blend of its neighbours' new places that rebuilds it best."""
    blend = blender(window, arrays["embedding"].astype(np.float32))
    return lambda points: blend(window.neighborhoods(points))


def fit_isomap(window: Anchors, dim: int, threads: int | None) -> Arrays:
    """Isomap (Tenenbaum, de Silva and Langford 2000): scaling of distances along the graph."""
    from scipy.sparse import csgraph

    near = _own_neighbors(window, directed=False)
    steps = np.where(near | near.T, np.sqrt(window.squared_distances), np.inf)
    geodesics = csgraph.shortest_path(csgraph.csgraph_from_dense(steps, null_value=np.inf))
    kernel = -np.square(geodesics) / 2
    means = kernel.mean(axis=0)
    variances, axes = np.linalg.eigh(kernel - means - means[:, None] + means.mean())
    available = int((variances > _NEGLIGIBLE * variances[-1]).sum())
    if dim > available:
        raise WordspectraError(
            f"Isomap finds only {available} dimensions in this window: "
            f"give --dim {available}, or a greater --length"
        )
    embedding = (axes[:, -dim:] / np.sqrt(variances[-dim:]))[:, ::-1]
    return {"embedding": embedding, "geodesics": geodesics.astype(np.float32)}


def place_by_geodesics(window: Anchors, arrays: Mapping[str, Floats]) -> Placer:
    from wordspectra.linalg.few_neighbors import shortest_ways  # loads Numba

    rows, geodesics = window.rows.astype(np.float32), np.array(arrays["geodesics"], np.float32)
    means = np.square(geodesics).mean(axis=0)
    axes = (arrays["embedding"] / 2).astype(np.float32)

    def place(points: Floats) -> Floats:
        ways = shortest_ways(window.neighborhoods(points), rows, geodesics)
        return (means - np.square(ways)) @ axes

    return place


def _own_neighbors(window: Anchors, directed: bool = True) -> Flags:
    """The window's neighbour graph, (length, length), which must be in one piece."""
    length = len(window.rows)
    near = np.vstack([window.own_neighborhoods(b).near for b in blocks(length, _BLOCK_ROWS)])
    if 2 * window.neighbors >= length:  # too many for two separate groups
        return near
    from scipy.sparse import csgraph

    edges = near if directed else near | near.T
    count, group = csgraph.connected_components(edges, connection="strong")
    sources, targets = (group[ends] for ends in np.nonzero(edges))
    # Each group that no edge leaves would collapse to a point and take up a dimension.
    closed = count - len(np.unique(sources[sources != targets]))
    if closed > 1:
        raise WordspectraError(
            f"with --neighbors {window.neighbors} the window falls into {closed} groups of words "
            "that are not connected: raise --neighbors"
        )
    return near


def _flattest(cost: Floats, dim: int) -> Floats:
    """The eigenvectors of least cost, after the constant one."""
    # Lifting the constant vector to the top leaves it out even where others cost as little.
    cost += 2 * np.trace(cost) / len(cost)
    return np.linalg.eigh(cost)[1][:, :dim]
