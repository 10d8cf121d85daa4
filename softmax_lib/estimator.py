"""Softmax regression as a scikit-learn classifier. Only the plumbing is scikit-learn's."""

import numbers
import warnings
from typing import Any, NoReturn, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from softmax_lib._checks import arrays, frames
from softmax_lib._checks.alignment import column_names, require_aligned
from softmax_lib._checks.arrays import Array, listed
from softmax_lib._checks.labels import label_vector
from softmax_lib._matrices import Matrix, row_blocks
from softmax_lib._solver import fit_penalised
from softmax_lib.functions import log_softmax, softmax
from softmax_lib.separation import fit_or_refuse

# The score of a class with no weight. The other scores sum to zero, so one of them is at least 0,
# and exp(-1000) is exactly 0. Unlike -inf, it is a number that calibration can calculate with.
_ABSENT = -1000.0


class SoftmaxRegression(ClassifierMixin, BaseEstimator):
    """Minimise ``-J + l2/2 * ||coef||^2``, with the intercepts unpenalised.

    ``l2=0`` is maximum likelihood, and raises :class:`SeparationError` if there is no maximum.
    The features need no scaling for the fit to converge, though their units do decide what the
    penalty means. This is scikit-learn's model at ``alpha = l2``, or at ``alpha = l2/2`` for two
    classes; its older releases take ``C = 1/alpha``.
    The penalty is explained in :ref:`sec-l2`, and the solver in :ref:`sec-solver`.

    >>> years = [[2020], [2020], [2020], [2021], [2021], [2021]]
    >>> model = SoftmaxRegression(l2=0).fit(years, ["bus", "bus", "car", "bus", "car", "car"])
    >>> model.predict_proba([[2021]]).round(3)
    array([[0.333, 0.667]])
    """

    #: The coefficients, K x n, which sum to zero over the classes. For two classes, as in
    #: scikit-learn, they are 1 x n and give the log-odds of the second class.
    coef_: Array
    #: One intercept for each row of ``coef_``. K of them sum to zero, leaving out any class whose
    #: rows all weigh 0. Such a class has the constant score -1000, and so the probability 0.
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
        try:
            data, classes = frames.examples_and_classes(
                X, _as_vector(y, warn=True), sample_weight, bool(self.fit_intercept)
            )
            if data.X.shape[1] == 0:
                raise ValueError("X has no columns. For the intercepts alone, use infer")
        except ValueError as error:
            _refuse(error, clone(self), X, y=None if y is None else "no_validation")
        theta, steps = np.zeros((1, data.intercept + data.X.shape[1])), 0
        if len(data.classes) > 1:
            fit = fit_penalised(data, float(self.l2)) if self.l2 else fit_or_refuse(data)
            theta, steps = fit.theta, fit.steps
        coef, intercept = np.zeros((len(classes), data.X.shape[1])), np.full(len(classes), _ABSENT)
        present = np.searchsorted(classes, data.classes)
        coef[present] = theta[:, int(data.intercept) :]
        intercept[present] = theta[:, 0] if data.intercept else 0
        validate_data(self, X if data.names else data.X, skip_check_array=True)
        self.classes_, self.n_iter_, self._columns = classes, steps, data.names
        self._store(coef, intercept)
        return self

    def decision_function(self, X: Any) -> Array:
        """The m x K scores. For two classes, as scikit-learn expects, the second's log-odds."""
        Z = self._scores(X)
        return Z[:, 1].copy() if Z.shape[1] == 2 else Z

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
        require_aligned(X=X, y=y, sample_weight=sample_weight)
        predicted = self.predict(X)
        labels = label_vector(_as_vector(y, warn=False), len(predicted))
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
        weights = arrays.weights(sample_weight, len(labels))
        arrays.require_some(weights, "sample_weight")
        return float(np.average(predicted == labels, weights=weights))

    def _store(self, coef: Array, intercept: Array) -> None:
        """Keep one row for each class, or for two classes the difference of their rows."""
        if len(coef) == 2:
            coef, intercept = np.diff(coef, axis=0), np.diff(intercept)
        self.coef_, self.intercept_ = np.asfortranarray(coef), intercept

    def _scores(self, X: Any) -> Array:
        if not hasattr(self, "coef_"):
            check_is_fitted(self)
        names, expected = column_names(X), getattr(self, "_columns", None)
        try:
            matrix = frames.new_rows(X, expected, self.coef_.shape[1])
        except ValueError as error:
            _refuse(error, self, X, reset=False)
        if names != expected:  # one side has no headings, of which scikit-learn warns
            validate_data(self, X if names else matrix, skip_check_array=True, reset=False)
        Z = _linear_scores(matrix, self.coef_, self.intercept_, len(self.classes_))
        if not arrays.all_finite(Z):
            raise ValueError("X is so large that the scores overflow float64")
        return Z

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Unpickle. A stored model of two classes may have a row of ``coef_`` for each."""
        super().__setstate__(state)
        if hasattr(self, "coef_"):
            self._store(self.coef_, self.intercept_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


@np.errstate(over="ignore", invalid="ignore")
def _linear_scores(X: Matrix, coef: Array, intercept: Array, K: int) -> Array:
    """X @ coef.T + intercept in float64, m x K, with no float64 copy of the whole of X.

    With two classes and one row of coefficients, the first class has the score 0.
    """
    Z = np.empty((X.shape[0], K), order="F")
    Z[:, 0] = 0
    computed = Z[:, K - len(coef) :]
    if sparse.issparse(X):
        computed[:] = X @ coef.T
    else:
        for rows in [slice(None)] if X.dtype == float else row_blocks(*X.shape):
            np.matmul(coef, X[rows].T, out=computed[rows].T)
    computed += intercept
    return Z


def _as_vector(y: Any, warn: bool) -> Any:
    """y, or its only column, with its row labels and its missing entries kept."""
    table = y if hasattr(y, "shape") else np.asarray(y, dtype=object)
    if table.shape[1:] != (1,):
        return y
    column_or_1d(np.zeros(table.shape), warn=warn)  # only for scikit-learn's warning
    if hasattr(y, "iloc"):
        return y.iloc[:, 0]
    return np.ravel(y) if table is y else table.ravel().tolist()


class _WrongType(ValueError, TypeError):
    """Bad input that scikit-learn reports as a TypeError, and this library as a ValueError."""


def _refuse(ours: ValueError, model: SoftmaxRegression, X: Any, **options: Any) -> NoReturn:
    """Raise our error, which names the row and the column, with scikit-learn's if it has one.

    Its validation would take longer than a small prediction, so it runs only on bad input.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            validate_data(model, X, accept_sparse=True, ensure_all_finite=False, **options)
    except (ValueError, TypeError) as theirs:
        kind = ValueError if isinstance(theirs, ValueError) else _WrongType
        raise kind(f"{ours}\n\nIn scikit-learn's words: {theirs}") from None
    raise ours
