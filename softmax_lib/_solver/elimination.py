"""Find a separating direction, or prove that there is none, with the help of a fit.

The linear programme of :ref:`sec-separation` is large. But the fitted probabilities prove that
most margins must be zero, usually all of them, and the programme deals only with what is left.
"""

import numpy as np
from scipy import sparse

from softmax_lib._checks.arrays import Array
from softmax_lib._matrices import dense, squares
from softmax_lib._solver.objective import Objective

_POSSIBLE = 1e-7  # a smaller probability is too near zero to prove anything
_FLAT = 1e-11  # a curvature this small, beside the greatest, is round-off
_SAFE_FALL = 0.5  # the share of a probability that the Newton step may take away
_ZERO = 1e-11  # a margin this small, beside the length of its row, is round-off
_BROKEN, _CLEAR = 1e-9, 1e-6  # in the programme, margins that are surely negative and positive
_BATCH = 50  # constraints added at a time, for every ten unknowns


def by_elimination(f: Objective, theta: Array) -> Array | None:
    """Find the margins that must be zero, and search the directions that keep them so.

    Positive numbers Q with (Y - Q)' X = 0 are a weighted sum of margins that is zero for every
    direction, so none of those margins can be positive unless another is negative. One Newton
    step turns the fitted P into such a Q, provided that it leaves every entry positive.
    """
    n, K, free, Z = f.X.shape[1], f.K, f.free, f.scores(theta)
    own = np.arange(K)[:, None] == f.y
    tied = own | (f.minus_J_and_slopes(Z)[1] > _POSSIBLE)
    while True:
        slopes = f.minus_J_and_slopes(np.where(tied, Z, -np.inf))[1]
        sizes, axes = np.linalg.eigh(f.hessian(slopes, free))
        flat = sizes <= _FLAT * max(sizes[-1], 1)
        step, g = np.zeros((K, n)), f.totals(slopes)[free].ravel()
        step[free] = (axes @ np.where(flat, 0, -g @ axes / np.where(flat, 1, sizes))).reshape(-1, n)
        change = f.scores(step)
        unproved = tied & (change - (f.probabilities(slopes) * change).sum(axis=0) < -_SAFE_FALL)
        unproved = ~own & tied & (unproved | (unproved & own).any(axis=0))
        if not unproved.any():
            break
        tied &= ~unproved
    if not flat.any():
        return None
    basis = np.zeros((flat.sum(), K, n))
    basis[:, free] = axes[:, flat].T.reshape(-1, K - 1, n)
    noise = _ZERO * np.sqrt(squares(f.X, axis=1))
    guess = np.tensordot(np.tensordot(basis, theta - theta[~free], 2), basis, 1)
    margins = f.margins(f.scores(guess / (np.linalg.norm(guess) or 1)))
    if (margins >= -noise).all() and (margins > noise * _CLEAR / _BROKEN).any():
        return guess  # the way in which the fit was running off
    return _by_linear_programme(f, basis, noise)


def _by_linear_programme(f: Objective, basis: Array, noise: Array) -> Array | None:
    """Maximise the sum of margins over the span of the basis, adding constraints as they bite."""
    from scipy.optimize import linprog

    lengths = np.sqrt(sum(f.margins(f.scores(axis)) ** 2 for axis in basis))
    scale = np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > noise)
    total = np.array([(f.margins(f.scores(axis)) * scale).sum() for axis in basis])
    constraints, used = np.zeros((0, len(basis))), np.zeros(scale.shape, bool)
    while True:
        result = linprog(
            -total,
            sparse.csr_array(-constraints),
            np.zeros(len(constraints)),
            bounds=(-1, 1),
            options={"primal_feasibility_tolerance": _BROKEN / 10},
        )
        if result.x is None:
            raise RuntimeError(f"the test for separation failed ({result.message}): use l2 > 0")
        direction = np.tensordot(result.x, basis, 1)
        margins = f.margins(f.scores(direction)) * scale
        broken = np.flatnonzero((margins < -_BROKEN) & ~used)
        if not len(broken):
            return direction if margins.max() > _CLEAR else None
        worst = broken[np.argsort(margins.ravel()[broken])[: _BATCH * (1 + len(basis) // 10)]]
        for k, i in zip(*np.unravel_index(worst, scale.shape), strict=True):
            row = (basis[:, f.y[i]] - basis[:, k]) @ dense(f.X[[i]])[0] * scale[k, i]
            constraints, used[k, i] = np.vstack([constraints, row]), True
