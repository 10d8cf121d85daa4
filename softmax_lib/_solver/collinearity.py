"""Replace each column that nearly repeats earlier ones by the part of it that is new.

A Hessian squares the features' condition number, so the signal in the difference between a start
time and an end time would otherwise be lost in round-off. This is Gram-Schmidt on just the columns
that need it, with the penalty counted as extra rows of X.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from softmax_lib._checks.arrays import Array
from softmax_lib._matrices import gram, squares
from softmax_lib._solver.coordinates import Coordinates
from softmax_lib._solver.schedule import MAX_PARAMETERS

_REPEAT = 1e-5  # a column repeats the earlier ones if its 1 - R^2 on them is below this
_ROUND_OFF = 1e-13  # a remainder this small, beside its sources, is zero
_TRACE = 1e-9  # and a source this small, beside the greatest, plays no part
_MAX_PASSES = 30  # each pass settles a further level of repetition, such as one power of a year


def untangled(where: Coordinates) -> Coordinates:
    """The same model in features that are far from dependent. Dependent ones are left out."""
    A, roots = where.features, np.sqrt(where.penalty)[:, None]
    (m, n), ones = A.shape, np.ones(A.shape[0])
    if n > MAX_PARAMETERS:
        return where
    # A value as the caller gave it is known only to the last digit of its column's offset.
    offsets = np.finfo(float).eps * np.sqrt(m) * np.abs(where.centre) / where.spread
    noise = _ROUND_OFF * np.sqrt(squares(A, axis=0)) + 2 * offsets
    B, T = A, np.eye(n)
    for _ in range(_MAX_PASSES):
        G = gram(B, ones) + (roots * T).T @ (roots * T)
        sizes = np.sqrt(G.diagonal())
        alive = np.flatnonzero(sizes > noise @ np.abs(T))
        G = G[np.ix_(alive, alive)] / np.outer(sizes[alive], sizes[alive])
        # The pivots of a Cholesky factorisation are those values of 1 - R^2.
        repeats = np.linalg.cholesky(G + _REPEAT**2 * np.eye(len(G))).diagonal() ** 2 < _REPEAT
        if not repeats.any():
            break
        kept, again = alive[~repeats], alive[repeats]
        shares = np.linalg.solve(G[np.ix_(~repeats, ~repeats)], G[np.ix_(~repeats, repeats)])
        shares[np.abs(shares) < _TRACE] = 0  # so that sparse columns stay sparse
        T[:, again] = T[:, again] / sizes[again] - T[:, kept] / sizes[kept] @ shares
        B = A @ (sparse.csr_array(T) if sparse.issparse(A) else T)
    if B is A and len(alive) in (0, n):
        return where
    dead, unit = np.setdiff1d(np.arange(n), alive), np.sqrt(m) / sizes[alive]
    parts = np.abs(T[:, dead]) * noise[:, None]
    nulls = T[:, dead] * (parts >= _TRACE * parts.max(axis=0, initial=0))
    mixing = T[:, alive] * unit
    mixing -= T[:, dead] @ _overlaps(nulls, mixing, where)
    return replace(
        where,
        features=B[:, alive] @ sparse.diags_array(unit),
        penalty=(roots * mixing).T @ (roots * mixing),
        mixing=mixing,
        dependencies={int(j): _sources(nulls[:, i], j, where) for i, j in enumerate(dead)},
    )


def _overlaps(nulls: Array, mixing: Array, where: Coordinates) -> Array:
    """How much of each null direction to remove, so that of all equal answers we get the shortest.

    Dependent columns then share their coefficient. Length is what the penalty measures, if any.
    """
    scale = np.sqrt(where.penalty) if where.penalty.any() else np.ones(len(nulls))
    if where.constant:
        scale[where.constant[0]] = 0
    W = scale[:, None] * nulls
    lengths = np.abs(W).max(axis=0) + np.finfo(float).tiny
    return np.linalg.lstsq(W / lengths, scale[:, None] * mixing)[0] / lengths[:, None]


def _sources(null: Array, j: int, where: Coordinates) -> list[int]:
    """The other columns, as the caller gave them, in a combination that comes to zero."""
    used = null != 0
    if where.constant:
        offsets, place = null * where.centre / where.spread, where.constant[0]
        used[place] = abs(null[place] - offsets.sum()) > 10 * _ROUND_OFF * np.abs(offsets).sum()
    return [i for i in np.flatnonzero(used).tolist() if i != j]
