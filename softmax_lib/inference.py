"""The maximum-likelihood fit against a reference class, and how uncertain it is.

``estimate`` holds the mathematics: fit, then invert the information. ``Inference`` turns the
covariance into standard errors, and ``tables.Wald`` turns those into tests and intervals.
Derived in :ref:`sec-standard-errors`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from softmax_lib._checks.arrays import Array
from softmax_lib._checks.frames import Examples
from softmax_lib._design import requirements
from softmax_lib._design.columns import Columns, Design
from softmax_lib._design.moves import Moves
from softmax_lib._design.sampling import Sampling, Summary, checked_sample
from softmax_lib._matrices import Matrix
from softmax_lib._solver import MAX_PARAMETERS
from softmax_lib.effects import Effects, Fitted
from softmax_lib.functions import softmax
from softmax_lib.likelihood import one_hot
from softmax_lib.separation import fit_or_refuse
from softmax_lib.tables import Table, Wald


def infer(
    X: Any,
    y: Any,
    sample_weight: ArrayLike | None = None,
    reference: Any = None,
    *,
    feature_names: Sequence[str] | None = None,
    sampling_weight: ArrayLike | None = None,
    errors: str | None = None,
    clusters: ArrayLike | None = None,
) -> "Inference":
    """Fit with an intercept and no penalty, and estimate the standard errors.

    Each row of coefficients gives the log-odds of one class against ``reference``. By default that
    is the first in sorted order, or the first category of a categorical ``y``. The names come from
    ``feature_names``, or else from a data frame's columns.

    ``sample_weight`` counts how often each row was seen, in whole numbers. ``sampling_weight`` is a
    survey's weight, on any scale. ``clusters`` labels groups of rows that may be alike, such as
    households. ``errors`` is ``"model"`` or ``"robust"``. It defaults to ``"robust"`` given
    sampling weights or clusters, and otherwise to ``"model"``.

    Separated classes raise :class:`SeparationError`, and dependent columns ``ValueError``.
    Derived in :ref:`sec-standard-errors`.

    >>> infer([[0], [0], [1], [1]], ["bus", "car", "bus", "car"], sample_weight=[3, 2, 1, 2])
    Log-odds against class bus
    class  term          coef      se      z      p     2.5%   97.5%
    car    intercept  -0.4055  0.9129  -0.44  0.657  -2.1947  1.3837
           x0          1.0986  1.5275   0.72  0.472  -1.8953  4.0925
    8 observations, log-likelihood -5.275, AIC 14.549, BIC 14.708
    Frequency weights. Model-based standard errors.
    """
    data, sampling = checked_sample(X, y, errors, sample_weight, sampling_weight, clusters)
    design = Columns(data, feature_names)
    return estimate(data, sampling, reference, design, design.moves(data.X, X))


def estimate(
    data: Examples, sampling: Sampling, reference: Any, design: Design, moves: Moves
) -> "Inference":
    """The fit to checked data, and its covariance.

    ``design`` names the columns of X, and ``moves`` says how a marginal effect would change them.
    """
    labels = data.classes.tolist()
    K, base = len(labels), requirements.place_of(reference, labels)
    free = np.arange(K) != base  # the classes that have coefficients; the reference's stay at zero
    requirements.few_enough((K - 1) * len(design.terms), MAX_PARAMETERS)

    fit = fit_or_refuse(data)
    requirements.independent_columns(fit.dependencies(), design.terms, data.intercept)
    # Columns such as a year and its square are so alike that inverting would lose most digits.
    # So we use features = [1, X] @ basis, the same model in better columns, and change back below.
    features, basis, P = fit.features, fit.basis, fit.probabilities()
    requirements.enough_clusters(features, P, sampling)

    information = fit.information(base)  # minus the Hessian of J, for the free classes
    covariance = np.linalg.inv(information)
    if sampling.summary.robust:  # measure the gradient's covariance, and do not assume it
        residuals = one_hot(data.y, K) - P
        scatter = gradient_scatter(features, residuals[:, free], sampling)
        covariance = covariance @ scatter @ covariance

    # The coefficients for X are B times those for the features, so their covariance is B V B'.
    B = np.kron(np.eye(K - 1), basis)
    for_X = B @ covariance @ B.T
    counts = np.bincount(data.y, data.weights)
    fitted = Fitted(features, basis, fit.theta, P, data.weights, covariance, free)
    return Inference(
        coef=fit.theta[free] - fit.theta[base],
        covariance=(for_X + for_X.T) / 2,  # symmetric in spite of round-off
        log_likelihood=float(fit.log_likelihood()),
        null_log_likelihood=float(counts @ np.log(counts / counts.sum())),
        n_observations=sampling.summary.n_observations,
        classes=tuple(data.classes[free].tolist()),
        reference=labels[base],
        all_classes=tuple(labels),
        terms=design.terms,
        _sample=sampling.summary,
        _design=design,
        _effects=Effects(fitted, moves),
    )


def gradient_scatter(features: Matrix, residuals: Array, sampling: Sampling) -> Array:
    """The covariance of the gradient of J, judged from the data and not from the model.

    The gradient is a sum of independent parts g, one for each cluster or else for each row. At the
    maximum their mean is zero, so G of them give the estimate G / (G - 1) times the sum of g g'.
    """
    G = sampling.summary.n_clusters or sampling.summary.n_observations
    blocks = sampling.gradient_parts(features, residuals)  # each row of a block is one g
    return G / (G - 1) * np.asarray(sum(g.T @ g for g in blocks))


@dataclass(frozen=True, repr=False, eq=False)
class Inference:
    """What :func:`infer` or :func:`infer_formula` found. It prints as a table."""

    #: The coefficients: a row for each of ``classes`` and a column for each of ``terms``.
    coef: Array
    #: Their covariance, in the order of ``coef.ravel()``.
    covariance: Array
    #: J at the maximum. Sampling weights are first scaled to have the mean 1.
    log_likelihood: float
    #: J for the model with intercepts only.
    null_log_likelihood: float
    #: The number of rows that were used, each counted ``sample_weight`` times.
    n_observations: float
    #: The K - 1 classes other than the reference, in order.
    classes: tuple[Any, ...]
    #: The class against which the log-odds are taken.
    reference: Any
    #: All K classes, with the reference in its place.
    all_classes: tuple[Any, ...]
    #: The name of each column of ``coef``, the intercept first.
    terms: tuple[str, ...]
    _sample: Summary
    _design: Design
    _effects: Effects

    @property
    def se(self) -> Array:
        """The standard errors, shaped like ``coef``: the roots of the covariance's diagonal."""
        return np.sqrt(np.abs(self.covariance.diagonal())).reshape(self.coef.shape)

    @property
    def z(self) -> Array:
        """The Wald statistics, ``coef / se``."""
        return self._wald.z

    @property
    def p_values(self) -> Array:
        """The two-sided p-values for each coefficient being zero."""
        return self._wald.p_values

    @property
    def odds_ratios(self) -> Array:
        """``exp(coef)``: the factor by which one unit multiplies the odds against the reference."""
        with np.errstate(over="ignore"):
            return np.exp(self.coef)

    @property
    def aic(self) -> float:
        """Akaike's criterion, -2J + 2 * (the number of coefficients). Smaller is better."""
        self._sample.require_likelihood("AIC")
        return -2 * self.log_likelihood + 2 * self.coef.size

    @property
    def bic(self) -> float:
        """Schwarz's criterion, -2J + ln(m) * (the number of coefficients). Smaller is better."""
        self._sample.require_likelihood("BIC")
        return -2 * self.log_likelihood + float(np.log(self.n_observations)) * self.coef.size

    def intervals(self, level: float = 0.95) -> tuple[Array, Array]:
        """The lower and upper Wald limits. Their exponentials bound the odds ratios."""
        return self._wald.intervals(level)

    def predict_proba(self, new: Any) -> Array:
        """The probabilities for new rows, with a column for each of ``all_classes``.

        ``new`` has the columns of ``X``, or after a formula it is a frame with the variables.
        """
        theta = np.insert(self.coef, self.all_classes.index(self.reference), 0, axis=0)
        return softmax(self._design.scores(new, theta))

    def table(self, level: float = 0.95) -> Table:
        """The coefficients with their standard errors, tests and intervals."""
        if self._sample.has_likelihood:
            fit = f"likelihood {self.log_likelihood:.3f}, AIC {self.aic:.3f}, BIC {self.bic:.3f}"
        else:
            fit = f"pseudo-likelihood {self.log_likelihood:.3f}"
        notes = [*self._sample.notes(f", log-{fit}"), *self._design.notes]
        title = f"Log-odds against {self._design.outcome} {self.reference}"
        columns = self._wald.columns("coef", level)
        return Table(title, self.classes, self.terms, columns, "\n".join(notes))

    def marginal_effects(self, level: float = 0.95) -> Table:
        """How each feature moves each class's probability, averaged over the examples.

        A number gets a derivative. A factor, a boolean or a column of zeros and ones gets the
        change from its baseline. The table's ``["effect"]`` and ``["se"]`` have a row for each of
        ``all_classes``. Derived in :ref:`sec-marginal-effects`.
        """
        names, effects, se, notes = self._effects.averages()
        columns = Wald(effects, se, self._sample.freedom).columns("effect", level)
        note = "\n".join([*self._sample.notes(), *notes, self._design.caution])
        return Table("Average marginal effects", self.all_classes, names, columns, note)

    @property
    def _wald(self) -> Wald:
        return Wald(self.coef, self.se, self._sample.freedom)

    def __repr__(self) -> str:
        return repr(self.table())

    def _repr_html_(self) -> str:
        return self.table()._repr_html_()
