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
)
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.special import log_softmax
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

from softmax_lib import SoftmaxRegression, datasets
from softmax_lib.peers import sklearn_penalty

PENALISED = [[0.406392, 0.323662, 0.269946], [0.223093, 0.294004, 0.482903]]


def noisy(K):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(120, 3))
    return X, (X @ rng.normal(0, 0.5, (3, K)) + rng.gumbel(size=(120, K))).argmax(axis=1)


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


@pytest.mark.parametrize("intercept", [True, False])
def test_two_classes_have_scikit_learns_coefficients_at_half_the_penalty(intercept):
    X, y = noisy(2)
    options = {"solver": "newton-cholesky", "tol": 1e-12, "fit_intercept": intercept}
    peer = LogisticRegression(**sklearn_penalty(5 / 2), **options).fit(X, y)
    model = SoftmaxRegression(5, intercept).fit(X, y)
    assert (model.coef_.shape, model.intercept_.shape) == ((1, 3), (1,))
    assert_allclose(model.coef_, peer.coef_, rtol=1e-6)
    assert_allclose(model.intercept_, peer.intercept_, rtol=1e-6)
    for rows in X, X.astype("f4"), sparse.csr_array(X):
        assert_allclose(model.decision_function(rows), peer.decision_function(rows), atol=1e-5)
        assert_allclose(model.predict_proba(rows), peer.predict_proba(rows), atol=1e-6)


def test_the_coefficient_of_two_classes_is_the_log_odds_ratio():
    model = SoftmaxRegression(0).fit([[0], [0], [1], [1]], [0, 1, 0, 1], [8, 2, 2, 8])
    assert_allclose([model.intercept_[0], model.coef_[0, 0]], np.log([1 / 4, 16]))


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


@pytest.mark.parametrize(
    "y", [[["a"], [np.nan]], np.ma.array([[0], [1]], mask=[0, 1]), pd.DataFrame(["a", None])]
)
def test_a_missing_label_is_found_in_a_column_of_labels(y):
    with pytest.raises(ValueError, match="missing label.* row 1"):
        SoftmaxRegression().fit(T_X, T_Y).score(ENDS, y)


def test_reordered_columns_are_refused_by_name():
    X = pd.DataFrame({"age": T_X[:, 0], "income": np.arange(13)})
    with pytest.raises(ValueError, match="'income' and 'age' where the fit had 'age' and 'income'"):
        SoftmaxRegression().fit(X, T_Y).predict(X[["income", "age"]])


def test_renamed_columns_are_refused_by_name():
    X = pd.DataFrame({"age": T_X[:, 0], "income": np.arange(13)})
    with pytest.raises(ValueError, match="X lacks 'income' and also has 'pay'"):
        SoftmaxRegression().fit(X, T_Y).predict(X.rename(columns={"income": "pay"}))


def test_scikit_learns_check_of_column_names_passes():
    estimator_checks.check_dataframe_column_names_consistency("ours", SoftmaxRegression())


def test_scikit_learns_estimator_checks_pass():
    estimator_checks.check_estimator(SoftmaxRegression(), on_skip=None)


def test_it_works_in_a_pipeline_in_a_grid_search_after_pickling():
    iris = datasets.load_iris()
    pipeline = make_pipeline(StandardScaler(), SoftmaxRegression())
    search = GridSearchCV(pipeline, {"softmaxregression__l2": [0.1, 100]}, scoring="neg_log_loss")
    assert pickle.loads(pickle.dumps(search.fit(iris.X, iris.y))).best_index_ == 0


def test_score_names_a_class_that_a_fold_never_saw():
    X, y = np.vstack([T_X, [1]]), [*"aaabbcabbcccc", "tram"]
    with pytest.warns(UserWarning, match="class 'tram' was not in the training data"):
        assert np.isfinite(cross_val_score(SoftmaxRegression(), X, y, cv=KFold(7))).all()


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("l2", [0, 1])
@pytest.mark.parametrize(("K", "kept"), [(2, [0]), (2, [1]), (3, [1]), (3, [0, 2]), (4, [1, 2, 3])])
def test_classes_without_weight_keep_their_places(K, kept, l2, intercept):
    X, y = noisy(K)
    model = SoftmaxRegression(l2, intercept).fit(X, y, rows := np.isin(y, kept))
    expected = np.zeros((len(y), K))
    expected[:, kept] = 1 if len(kept) == 1 else clone(model).fit(X[rows], y[rows]).predict_proba(X)
    assert model.classes_.tolist() == list(range(K))
    assert_allclose(model.predict_proba(X), expected)
    assert np.isfinite(model.decision_function(X)).all()
    assert set(model.predict(1e6 * X)) <= set(kept)


ENSEMBLES = {
    "voting": lambda model: VotingClassifier([("a", model), ("b", model)], voting="soft"),
    "sigmoid": lambda model: CalibratedClassifierCV(model, cv=2),
    "isotonic": lambda model: CalibratedClassifierCV(model, cv=2, method="isotonic"),
    "bagging": lambda model: BaggingClassifier(model, n_estimators=3, random_state=0),
    "boosting": lambda model: AdaBoostClassifier(model, n_estimators=3, random_state=0),
}


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("kept", [[1, 2], [0, 2], [1]])
@pytest.mark.parametrize("ensemble", ENSEMBLES.values(), ids=ENSEMBLES)
def test_ensembles_label_rows_rightly_when_a_class_has_no_weight(ensemble, kept, intercept):
    y = np.arange(60) % 3
    X = 5 * np.eye(3)[y] + np.random.default_rng(0).normal(0, 0.3, (60, 3))
    names, rows = np.array(["bus", "car", "walk"])[y], np.isin(y, kept)
    model = ensemble(SoftmaxRegression(0.01, intercept)).fit(X, names, sample_weight=1.0 * rows)
    assert model.predict(X[rows]).tolist() == names[rows].tolist()
    assert set(model.predict(X)) == set(names[rows])


def test_bagging_survives_samples_that_miss_a_class():
    X, y = [[0], [1], [9]], [0, 0, 1]
    bag = BaggingClassifier(SoftmaxRegression(1e-3), n_estimators=30, random_state=0).fit(X, y)
    drew_it = np.mean([2 in rows for rows in bag.estimators_samples_])
    assert 0 < drew_it < 1
    assert bag.predict_proba([[9]])[0, 1] == pytest.approx(drew_it, abs=0.01)


def test_a_categorical_y_leaves_the_classes_sorted():
    y = pd.Series(pd.Categorical.from_codes(T_Y, ["low", "mid", "high"], ordered=True))
    model = SoftmaxRegression(0).fit(T_X, y)
    assert model.classes_.tolist() == ["high", "low", "mid"]
    assert_allclose(model.predict_proba(ENDS), T_P[:, [2, 0, 1]])
