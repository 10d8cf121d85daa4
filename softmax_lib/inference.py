"""The maximum-likelihood fit against a reference class, and how uncertain it is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from softmax_lib._checks import frames
from softmax_lib._checks.arrays import Array, listed
from softmax_lib._solver.fitting import Optimum
from softmax_lib._solver.preconditioner import MAX_PARAMETERS, reduced_hessian
from softmax_lib.separation import fit_or_refuse
from softmax_lib.tables import Table


def infer(
    X: Any,
    y: Any,
    sample_weight: ArrayLike | None = None,
    reference: Any = None,
    *,
    feature_names: Sequence[str] | None = None,
) -> "Inference":
    """Fit with an intercept and no penalty, and estimate the standard errors.

    Each row of coefficients gives the log-odds of one class against ``reference``, by default the
    first in sorted order. Weights are frequencies. The names come from a data frame's columns, or
    from ``feature_names``. There may be at most 5,000 coefficients. Separated classes raise
    :class:`SeparationError`, and dependent columns ``ValueError``.
    Derived in :ref:`sec-standard-errors`.

    >>> infer([[0], [0], [1], [1]], ["bus", "car", "bus", "car"], sample_weight=[3, 2, 1, 2])
    Log-odds against class bus
    class  term          coef      se      z      p     2.5%   97.5%
    car    intercept  -0.4055  0.9129  -0.44  0.657  -2.1947  1.3837
           x0          1.0986  1.5275   0.72  0.472  -1.8953  4.0925
    8 observations, log-likelihood -5.275, AIC 14.549, BIC 14.708
    """
    data = frames.from_table(X, y, sample_weight, intercept=True)
    n, labels = data.X.shape[1], data.classes.tolist()
    if feature_names is not None:
        if len(feature_names) != n:
            raise ValueError(f"there are {len(feature_names)} feature_names for {n} columns")
        data = replace(data, names=list(feature_names))
    if reference is not None and reference not in labels:
        raise ValueError(f"reference is {reference!r}, but the classes are {listed(labels)}")
    if (size := (len(labels) - 1) * (n + 1)) > MAX_PARAMETERS:
        raise ValueError(
            f"the model has {size:,} coefficients, whose covariance would take "
            f"{8 * size**2 / 1e9:,.1f} GB of memory, but infer is limited to {MAX_PARAMETERS:,} "
            "coefficients. Use fewer columns or classes, or SoftmaxRegression to predict"
        )
    terms = ("intercept", *(map(str, data.names) if data.names else (f"x{j}" for j in range(n))))
    fit = fit_or_refuse(data, 0, full_precision=True)
    _require_independent_columns(fit, terms)

    # The Hessian is inverted in the solver's coordinates, where that loses no digits.
    f, where = fit.objective, fit.coordinates
    base = 0 if reference is None else labels.index(reference)
    free, total = np.arange(f.K) != base, float(data.weights.sum())
    loss, residuals = f.loss(f.scores(fit.working_theta))
    P, Q = f.probabilities(residuals)
    copies = total / len(f.y)  # the solver's weights have mean 1
    working = np.linalg.inv(reduced_hessian(f, P, Q, free)) / copies
    back = where.original(np.eye(n + 1)).T
    by_class = (working.reshape(-1, n + 1) @ back.T).reshape(f.K - 1, n + 1, size)
    covariance = (back @ by_class).reshape(size, size)
    counts = np.bincount(data.y, data.weights)
    return Inference(
        coef=fit.theta[free] - fit.theta[base],
        covariance=(covariance + covariance.T) / 2,
        log_likelihood=-loss * copies,
        null_log_likelihood=float(counts @ np.log(counts / total)),
        n_observations=total,
        classes=tuple(data.classes[free].tolist()),
        reference=labels[base],
        terms=terms,
        _fit=(fit, P, free, working, tuple(labels)),
    )


def _require_independent_columns(fit: Optimum, terms: tuple[str, ...]) -> None:
    where = fit.coordinates
    faults = []
    for j in where.dependent[:5]:
        null = where.mixing[:, [j]].toarray().ravel()
        offsets = null * where.centre / where.spread
        null[0] -= offsets.sum()
        used = np.abs(null) > 1e-7 * np.abs(null[1:]).max()
        used[0] &= abs(null[0]) > 1e-12 * np.abs(offsets).sum()
        others = [terms[i] for i in np.flatnonzero(used) if i != j]
        constant = others in ([], ["intercept"])
        faults.append(
            f"{terms[j]!r} is " + ("constant" if constant else f"a combination of {listed(others)}")
        )
    if faults:
        raise ValueError(
            f"the columns of X are linearly dependent, so their coefficients cannot be told apart: "
            f"{'; '.join(faults)}. Drop {listed([terms[j] for j in where.dependent])} "
            "(infer adds the intercept itself)"
        )


@dataclass(frozen=True, repr=False, eq=False)
class Inference:
    """What :func:`infer` found. It prints as a table, in a terminal and in a notebook."""

    #: The (K - 1) x (n + 1) coefficients: a row for each of ``classes``, the intercept first.
    coef: Array
    #: Their covariance, the inverse of minus the Hessian of J, in the order of ``coef.ravel()``.
    covariance: Array
    #: J at the maximum.
    log_likelihood: float
    #: J for the model with intercepts only.
    null_log_likelihood: float
    #: The number of rows, or their total weight.
    n_observations: float
    #: The classes other than the reference, sorted.
    classes: tuple[Any, ...]
    #: The class against which the log-odds are taken.
    reference: Any
    #: The name of each column of ``coef``.
    terms: tuple[str, ...]
    _fit: tuple[Optimum, Array, Array, Array, tuple[Any, ...]]

    @property
    def se(self) -> Array:
        """The standard errors, shaped like ``coef``."""
        return np.sqrt(self.covariance.diagonal()).reshape(self.coef.shape)

    @property
    def z(self) -> Array:
        """The Wald statistics, ``coef / se``."""
        return self.coef / self.se

    @property
    def p_values(self) -> Array:
        """The two-sided p-values for each coefficient being zero."""
        return self.table()["p"]

    @property
    def odds_ratios(self) -> Array:
        """``exp(coef)``: the factor by which one unit multiplies the odds against the reference."""
        with np.errstate(over="ignore"):
            return np.exp(self.coef)

    @property
    def aic(self) -> float:
        """Akaike's criterion, -2J + 2 * (the number of coefficients). Smaller is better."""
        return -2 * self.log_likelihood + 2 * self.coef.size

    @property
    def bic(self) -> float:
        """Schwarz's criterion, -2J + ln(m) * (the number of coefficients). Smaller is better."""
        return -2 * self.log_likelihood + float(np.log(self.n_observations)) * self.coef.size

    def intervals(self, level: float = 0.95) -> tuple[Array, Array]:
        """The lower and upper Wald limits. Their exponentials bound the odds ratios."""
        *_, lower, upper = self.table(level).columns.values()
        return lower, upper

    def table(self, level: float = 0.95) -> Table:
        """The coefficients with their standard errors, tests and intervals."""
        note = (
            f"{self.n_observations:,.10g} observations, log-likelihood {self.log_likelihood:.3f}, "
            f"AIC {self.aic:.3f}, BIC {self.bic:.3f}"
        )
        title = f"Log-odds against class {self.reference}"
        return Table(
            title, self.classes, self.terms, _wald("coef", self.coef, self.se, level), note
        )

    def marginal_effects(self, level: float = 0.95) -> Table:
        """The derivative of each class's probability by each feature, averaged over the examples.

        The table's ``["effect"]`` and ``["se"]`` are K x n, with the reference class in its sorted
        place. Every feature is treated as continuous. Derived in :ref:`sec-marginal-effects`.
        """
        columns = _wald("effect", *self._marginal_effects, level)
        return Table("Average marginal effects", self._fit[4], self.terms[1:], columns)

    @cached_property
    def _marginal_effects(self) -> tuple[Array, Array]:
        """The mean of p_k (b_kj - sum_l p_l b_lj), and its standard error by the delta method."""
        fit, P, free, covariance, _ = self._fit
        f, back = fit.objective, fit.coordinates.original(np.eye(len(self.terms))).T
        share, same = P * f.weights / len(f.y), np.eye(f.K)
        sensitivity = -share @ P.T  # the mean of dp_k / dz_l
        sensitivity -= np.diag(sensitivity.sum(axis=1))
        effects = sensitivity @ fit.theta[:, 1:]
        se = np.empty_like(effects)
        for j, slopes in enumerate(fit.theta.T[1:]):
            relative = slopes[:, None] - slopes @ P
            jacobian = np.empty((f.K, len(covariance)))
            for k in range(f.K):
                by_score = share[k] * ((same[k, :, None] - P) * relative[k] - P * relative)
                jacobian[k] = (by_score @ f.X + np.outer(sensitivity[k], back[j + 1]))[free].ravel()
            se[:, j] = np.sqrt(((jacobian @ covariance) * jacobian).sum(axis=1))
        return effects, se

    def __repr__(self) -> str:
        return repr(self.table())

    def _repr_html_(self) -> str:
        return self.table()._repr_html_()


def _wald(name: str, estimate: Array, se: Array, level: float) -> dict[str, Array]:
    if not 0 < level < 1:
        raise ValueError(f"level must be between 0 and 1, such as 0.95, but it is {level!r}")
    tail = (1 - level) / 2
    z, reach = estimate / se, -ndtri(tail) * se
    limits = {
        f"{100 * tail:.10g}%": estimate - reach,
        f"{100 - 100 * tail:.10g}%": estimate + reach,
    }
    return {name: estimate, "se": se, "z": z, "p": 2 * ndtr(-np.abs(z)), **limits}
