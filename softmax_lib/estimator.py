"""Softmax regression as a scikit-learn classifier. Only the plumbing is scikit-learn's."""

import numbers
import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from softmax_lib._checks import frames
from softmax_lib._checks.arrays import Array, listed
from softmax_lib.functions import log_softmax, softmax
from softmax_lib.separation import fit_or_refuse


class SoftmaxRegression(ClassifierMixin, BaseEstimator):
    """Minimise ``-J + l2/2 * ||coef||^2``, with the intercepts unpenalised.

    ``l2=0`` is maximum likelihood, and raises :class:`SeparationError` if there is no maximum.
    The features need no scaling for the fit to converge, though their units do decide what the
    penalty means. This is scikit-learn's model at ``C = 1/l2``, or at ``C = 2/l2`` for two classes.
    The penalty is explained in :ref:`sec-l2`, and the solver in :ref:`sec-solver`.

    >>> years = [[2020], [2020], [2020], [2021], [2021], [2021]]
    >>> model = SoftmaxRegression(l2=0).fit(years, ["bus", "bus", "car", "bus", "car", "car"])
    >>> model.predict_proba([[2021]]).round(3)
    array([[0.333, 0.667]])
    """

    #: The coefficients, K x n. They sum to zero over the classes.
    coef_: Array
    #: The K intercepts, which also sum to zero.
    intercept_: Array
    #: The labels, sorted. This is the order of the rows of ``coef_`` and of the probabilities.
    classes_: Array
    #: The number of steps that the solver took.
    n_iter_: int

    def __init__(self, l2: float = 1.0, fit_intercept: bool = True) -> None:
        self.l2 = l2
        self.fit_intercept = fit_intercept

    def fit(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> Self:
        """Find the optimum. A row of weight w counts as w copies; an error changes nothing."""
        if not isinstance(self.l2, numbers.Real) or not 0 <= float(self.l2) < np.inf:
            raise ValueError(f"l2 must be a finite number, not negative, but it is {self.l2!r}")
        if not isinstance(self.fit_intercept, bool | np.bool_):
            raise ValueError(f"fit_intercept must be True or False, not {self.fit_intercept!r}")
        if np.shape(y if hasattr(y, "shape") else np.asarray(y, dtype=object))[1:] == (1,):
            y = column_or_1d(y, warn=True)
        data = frames.from_table(X, y, sample_weight, bool(self.fit_intercept))
        if data.X.shape[1] == 0:
            raise ValueError(
                f"X has 0 feature(s) (shape={data.X.shape}) while a minimum of 1 is required."
            )
        fit = fit_or_refuse(data, float(self.l2))
        validate_data(self, X if data.names else data.X, skip_check_array=True)
        self.classes_, self.n_iter_, self._columns = data.classes, fit.steps, data.names
        self.coef_ = np.asfortranarray(fit.theta[:, int(data.intercept) :])
        self.intercept_ = fit.theta[:, 0].copy() if data.intercept else np.zeros(len(fit.theta))
        return self

    def decision_function(self, X: Any) -> Array:
        """The m x K scores. For two classes, as scikit-learn expects, the second's log-odds."""
        Z = self._scores(X)
        return Z[:, 1] - Z[:, 0] if Z.shape[1] == 2 else Z

    def predict(self, X: Any) -> Array:
        """The most probable label for each row."""
        best = self._scores(X).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: Any) -> Array:
        """The m x K probabilities, with columns in the order of ``classes_``."""
        return softmax(self._scores(X))

    def predict_log_proba(self, X: Any) -> Array:
        """Their logarithms, which stay finite where a probability rounds to zero."""
        return log_softmax(self._scores(X))

    def score(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> float:
        """Accuracy: the weighted share of rows whose label is predicted."""
        predicted, labels = (
            self.predict(X),
            frames.label_vector(np.squeeze(y) if np.ndim(y) == 2 and len(y) > 1 else y),
        )
        if len(labels) != len(predicted):
            raise ValueError(f"X has {len(predicted)} rows, but y has {len(labels)} labels")
        if isinstance(labels[0], str) != isinstance(predicted[0], str):
            raise ValueError(
                f"y holds labels such as {labels.tolist()[0]!r}, but the classes are "
                f"{listed(self.classes_.tolist())}"
            )
        if unseen := set(labels.tolist()) - set(self.classes_.tolist()):
            warnings.warn(
                f"class {listed(sorted(unseen, key=str))} was not in the training data, so its "
                "rows count as errors. In cross-validation, a class needs at least two rows",
                stacklevel=2,
            )
        weights = frames.weight_vector(sample_weight, len(labels))
        return float(np.average(predicted == labels, weights=weights))

    def _scores(self, X: Any) -> Array:
        if not hasattr(self, "coef_"):
            check_is_fitted(self)
        names, expected = frames.column_names(X), getattr(self, "_columns", None)
        if names and expected and names != expected:
            raise ValueError(_mismatch(names, expected))
        matrix = frames.feature_matrix(X)
        if bool(names) != bool(expected) or matrix.shape[1] != self.coef_.shape[1]:
            validate_data(self, X if names else matrix, skip_check_array=True, reset=False)
        Z = frames.linear_scores(matrix, self.coef_, self.intercept_)
        if not frames.all_finite(Z):
            raise ValueError("X is so large that the scores overflow float64")
        return Z

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def _mismatch(names: list[Any], expected: list[Any]) -> str:
    """scikit-learn's wording, which its checks look for, with the columns always named."""
    message = "The feature names should match those that were passed during fit.\n"
    for heading, odd in [
        ("unseen at fit time", set(names) - set(expected)),
        ("seen at fit time, yet now missing", set(expected) - set(names)),
    ]:
        if odd:
            message += f"Feature names {heading}:\n"
            message += "".join(f"- {name}\n" for name in sorted(odd, key=str)[:12])
    if set(names) == set(expected) and len(names) == len(expected):
        given, wanted = zip(
            *[(a, b) for a, b in zip(names, expected, strict=True) if a != b], strict=True
        )
        message += "Feature names must be in the same order as they were in fit.\n"
        message += f"X has {listed(given)} where the fit had {listed(wanted)}."
    return message
