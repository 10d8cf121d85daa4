import pickle

import numpy as np
import pandas as pd
import pytest
from hard_problems import (
    ENDS,
    T_COUNTS,
    T_LABELS,
    T_P,
    T_ROWS,
    T_X,
    T_Y,
    simulated,
)
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

from softmax_lib import SoftmaxRegression, datasets
from softmax_lib.peers import sklearn_penalty
from softmax_lib.scores import cross_validated_log_loss, log_loss

PENALISED = [[0.406392, 0.323662, 0.269946], [0.223093, 0.294004, 0.482903]]


def objective(model, X, y, l2=1.0):
    logs = log_softmax(X @ model.coef_.T + model.intercept_, axis=1)
    return l2 / 2 * np.sum(model.coef_**2) - logs[np.arange(len(y)), y].sum()


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, sparse.coo_matrix, pd.DataFrame])
@pytest.mark.parametrize("offset", [0, 2020, 1e9])
@pytest.mark.parametrize(("l2", "expected"), [(0, T_P), (1, PENALISED)])
def test_the_origin_of_a_column_changes_no_probability(form, offset, l2, expected):
    model = SoftmaxRegression(l2).fit(form(T_X + offset), T_Y)
    assert_allclose(model.predict_proba(form(ENDS + offset)), expected, atol=1e-6)


@pytest.mark.parametrize("scale", [1e-200, 1e-8, 1e-4, 1e8, 1e200])
def test_without_a_penalty_the_unit_of_a_column_changes_no_probability(scale):
    assert_allclose(SoftmaxRegression(0).fit(T_X * scale, T_Y).predict_proba(ENDS * scale), T_P)


@pytest.mark.parametrize("dtype", [bool, "u1", "i8", "f2", "f4", np.longdouble, object])
def test_every_numeric_type_gives_the_same_fit(dtype):
    model = SoftmaxRegression(0).fit(T_X.astype(dtype), T_Y)
    assert_allclose(model.predict_proba(ENDS.astype(dtype)), T_P)


@pytest.mark.parametrize("dtype", ["Int64", "Float32", "boolean", "category", "Sparse[float]"])
def test_pandas_extension_types_give_the_same_fit(dtype):
    X = pd.DataFrame({"x": T_X[:, 0]}).astype(dtype)
    model = SoftmaxRegression(0).fit(X, pd.Series(T_Y, dtype="category"))
    assert_allclose(model.predict_proba(X)[[0, -1]], T_P)


@pytest.mark.parametrize("names", [["bus", "car", "walk"], [-1, 10, 7], [0.5, 1.5, 1.0]])
def test_labels_may_be_anything_sortable(names):
    model = SoftmaxRegression(0).fit(T_X.tolist(), [names[k] for k in T_Y])
    assert_allclose(model.predict_proba(ENDS), T_P[:, np.argsort(names)])
    assert model.predict(ENDS).tolist() == [names[0], names[2]]


@pytest.mark.parametrize("unit", [1e-200, 1, 1e200])
def test_weights_count_as_copies_and_a_class_of_zero_weight_has_no_probability(unit):
    X, y, weights = np.vstack([T_ROWS, [1e30]]), [*T_LABELS, 3], np.append(T_COUNTS, 0) * unit
    model = SoftmaxRegression(unit).fit(X, y, weights)
    assert_allclose(model.predict_proba(ENDS)[:, :3], PENALISED, atol=1e-6)
    assert model.predict_proba([[-1e9], [0], [1e9]])[:, 3].tolist() == [0, 0, 0]


@pytest.mark.parametrize(
    "form",
    [
        np.asarray,
        np.ndarray.tolist,
        sparse.csr_array,
        lambda X: -X,
        lambda X: X.astype("u8") + 2**63,
        lambda X: X.astype(object) + 2**70,
        lambda X: pd.DataFrame(X, dtype="Int64"),
        lambda X: pd.DataFrame(X).assign(other=0.5),
    ],
)
def test_integers_that_float64_cannot_tell_apart_are_refused(form):
    with pytest.raises(ValueError, match="column 0 of X holds integers near .* subtract"):
        SoftmaxRegression().fit(form(T_X.astype("i8") + 2**53), T_Y)


def test_huge_integers_that_are_far_apart_are_fitted():
    nanoseconds = T_X.astype("i8") * 86_400 * 10**9 + 1_700_000_000 * 10**9 + 1
    model = SoftmaxRegression(0).fit(nanoseconds, T_Y)
    assert_allclose(model.predict_proba(nanoseconds[[0, -1]]), T_P)


def test_dependent_columns_share_the_coefficient():
    model = SoftmaxRegression(0).fit(np.hstack([T_X, 1 - T_X, 0 * T_X + 5]), T_Y)
    assert_allclose(model.predict_proba([[0, 1, 5], [1, 0, 5]]), T_P)
    assert_allclose(model.coef_[:, 0], -model.coef_[:, 1])
    assert_allclose(model.coef_[:, 2], 0, atol=1e-12)


def test_log_probabilities_stay_finite_far_from_the_data():
    logs = SoftmaxRegression().fit(T_X, T_Y).predict_log_proba([[2000]])
    assert_allclose(logs, [[-2362.2, -1355.2, 0]], atol=0.06)


def test_unscaled_wine_reaches_the_optimum():
    wine = datasets.load_wine()
    assert round(objective(SoftmaxRegression().fit(wine.X, wine.y), wine.X, wine.y), 2) == 11.08


def test_two_classes_are_scikit_learns_model_at_twice_the_c():
    X, y = simulated(100, 3, 2)
    peer = LogisticRegression(**sklearn_penalty(5 / 2), solver="newton-cholesky", tol=1e-12).fit(
        X, y
    )
    assert_allclose(SoftmaxRegression(5).fit(X, y).decision_function(X), peer.decision_function(X))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"X": [[0, 0], [1, np.nan]]}, "NaN in row 1, column 1"),
        ({"X": sparse.csr_array([[0, np.inf], [1, 0]])}, "infinity in row 0, column 1"),
        ({"X": pd.DataFrame({"age": pd.array([1, None])})}, "NaN in row 1, column 'age'"),
        ({"X": pd.DataFrame({"town": ["a", "b"]})}, "column 'town'.*text 'a'"),
        ({"X": [[1], ["b"]]}, "text 'b'"),
        ({"X": np.zeros((0, 1)), "y": []}, "no rows"),
        ({"y": [1, 1]}, "one class"),
        ({"y": [0, 1, 1]}, "2 rows, but y has 3"),
        ({"y": [0, np.nan]}, "missing label"),
        ({"y": ["a", np.nan]}, "missing label"),
        ({"y": pd.Series(["a", None], dtype="string")}, "missing label"),
        ({"y": ["a", 1]}, "mixes int and str"),
        ({"sample_weight": [1, -1]}, "sample_weight.*negative"),
        ({"sample_weight": [0, 0]}, "every sample_weight is zero"),
        ({"sample_weight": 2}, "single value 2"),
        ({"X": pd.DataFrame(index=[0, 1])}, "no columns"),
        ({"l2": -1}, "l2"),
        ({"l2": 0}, "separated"),
    ],
)
def test_a_refusal_names_its_cause_and_keeps_the_last_fit(change, message):
    model = SoftmaxRegression().fit(T_X, T_Y)
    arguments = {"X": [[0, 1], [1, 0]], "y": [0, 1], "l2": 1} | change
    with pytest.raises(ValueError, match=message):
        model.set_params(l2=arguments.pop("l2")).fit(**arguments)
    assert_allclose(model.predict_proba(ENDS), PENALISED, atol=1e-6)


def test_reordered_columns_are_refused_by_name():
    X = pd.DataFrame({"age": T_X[:, 0], "income": np.arange(13)})
    with pytest.raises(ValueError, match="'income' and 'age' where the fit had 'age' and 'income'"):
        SoftmaxRegression().fit(X, T_Y).predict(X[["income", "age"]])


@estimator_checks.parametrize_with_checks([SoftmaxRegression()])
def test_scikit_learns_estimator_checks_pass(estimator, check):
    check(estimator)


def test_it_works_in_a_pipeline_in_a_grid_search_after_pickling():
    iris = datasets.load_iris()
    pipeline = make_pipeline(StandardScaler(), SoftmaxRegression())
    search = GridSearchCV(pipeline, {"softmaxregression__l2": [0.1, 100]}, scoring="neg_log_loss")
    assert pickle.loads(pickle.dumps(search.fit(iris.X, iris.y))).best_index_ == 0


def test_log_loss_keeps_the_order_of_the_classes_and_never_guesses_it():
    names, P = ["low", "mid", "high"], 0.1 + 0.7 * np.eye(3)
    assert log_loss(names, P, names) == pytest.approx(-np.log(0.8))
    assert log_loss(names, pd.DataFrame(P, columns=names)) == pytest.approx(-np.log(0.8))
    ordered = pd.Series(pd.Categorical(names, names, ordered=True))
    assert log_loss(ordered, P, ordered.cat.categories) == pytest.approx(-np.log(0.8))
    with pytest.raises(ValueError, match="which column is which"):
        log_loss(names, P)


def test_cross_validation_names_a_class_with_one_row():
    X, y = np.vstack([T_X, [1]]), [*"aaabbcabbcccc", "tram"]
    with pytest.raises(ValueError, match="one row of class 'tram'"):
        cross_validated_log_loss(SoftmaxRegression(), X, y)
    with pytest.warns(UserWarning, match="class 'tram' was not in the training data"):
        assert np.isfinite(cross_val_score(SoftmaxRegression(), X, y, cv=KFold(7))).all()


def test_cross_validation_of_a_featureless_model_scores_the_baseline():
    losses = cross_validated_log_loss(SoftmaxRegression(), np.zeros((15, 1)), list("abc") * 5)
    assert_allclose(losses, np.full(5, np.log(3)))
