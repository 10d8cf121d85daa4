"""Faults that any public function can meet, tried on all of them."""

import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.model_selection import cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import softmax_lib as lib
from softmax_lib import SoftmaxRegression, calibration, scores
from softmax_lib._checks import frames
from softmax_lib._checks.alignment import require_aligned

# Class counts (8, 2) at x = 0 and (2, 8) at x = 1, so the slope is ln 16.
X = pd.DataFrame({"one": 1.0, "x": np.repeat([0.0, 1.0], 10)})
Y = pd.Series(np.repeat([0, 1, 0, 1], [8, 2, 2, 8]))
W = pd.Series(np.linspace(1, 2, 20))
THETA = np.array([[0.5, -1.0], [0.0, 2.0]])


def scores_of(X):
    return pd.DataFrame(X.to_numpy() @ THETA.T, index=X.index)


def forecast(X):
    return pd.DataFrame(lib.softmax(scores_of(X)), index=X.index)


WEIGHTED = {
    "fit": lambda X, y, w: SoftmaxRegression().fit(X, y, w).coef_,
    "score": lambda rows, y, w: SoftmaxRegression().fit(X, Y).score(rows, y, w),
    "fit_softmax": lib.fit_softmax,
    "fit_logistic": lib.fit_logistic,
    "fit_one_vs_rest": lib.fit_one_vs_rest,
    "log_likelihood": lambda *data: lib.log_likelihood(THETA, *data),
    "gradient": lambda *data: lib.gradient(THETA, *data),
    "hessian": lambda *data: lib.hessian(THETA, *data),
    "gradient_ascent": lambda X, y, w: lib.gradient_ascent(X, y, steps=2, sample_weight=w).theta,
    "cross_entropy": lambda X, y, w: lib.cross_entropy(scores_of(X), y, w),
    "fit_temperature": lambda X, y, w: calibration.fit_temperature(scores_of(X), y, w),
    "log_loss": lambda X, y, w: scores.log_loss(y, forecast(X), None, w),
    "brier_score": lambda X, y, w: scores.brier_score(y, forecast(X), None, w),
    "confusion_matrix": lambda X, y, w: scores.confusion_matrix(y, forecast(X), None, w),
}
EVERY = WEIGHTED | {
    "reliability": lambda X, y, w: calibration.reliability(y, forecast(X)),
    "calibration_error": lambda X, y, w: calibration.calibration_error(y, forecast(X)),
    "cross-validation": lambda X, y, w: scores.cross_validated_log_loss(SoftmaxRegression(), X, y),
}
TAKING_X = {
    "fit": lambda X: SoftmaxRegression().fit(X, Y),
    "fit_softmax": lambda X: lib.fit_softmax(X, Y),
    "gradient": lambda X: lib.gradient(THETA, X, Y),
    "add_intercept": lib.add_intercept,
    "standardiser": lib.standardiser,
}


def each(functions):
    return pytest.mark.parametrize("function", functions.values(), ids=functions)


def rows(index):
    return pd.Series(0, index=index)


@each(EVERY)
def test_rows_in_another_order_are_refused(function):
    with pytest.raises(ValueError, match="same row labels in another order.*to_numpy"):
        function(X.sort_values("x", ascending=False), Y, None)


@each(WEIGHTED)
def test_weights_in_another_order_are_refused(function):
    with pytest.raises(ValueError, match="and sample_weight have the same row labels"):
        function(X, Y, W.sort_values(ascending=False))


@each(EVERY)
def test_a_fresh_frame_beside_labels_from_a_split_is_refused_with_the_way_out(function):
    y = Y.set_axis(np.random.default_rng(0).permutation(30)[:20])
    with pytest.raises(ValueError, match=r"different row labels.*afresh.*y.to_numpy\(\)"):
        function(X, y, None)
    assert_allclose(function(X, y.to_numpy(), W), function(X, Y, W))


@each(WEIGHTED)
@pytest.mark.parametrize("single", [2, 2.0, np.array(2.0), "car"])
def test_a_single_value_is_not_weights(function, single):
    with pytest.raises(ValueError, match="single value .* one weight for each of the 20"):
        function(X, Y, single)


def test_one_hot_and_one_column_frames_of_labels_are_held_to_their_rows():
    with pytest.raises(ValueError, match="another order"):
        lib.fit_softmax(X[::-1], pd.get_dummies(Y))
    with pytest.raises(ValueError, match="another order"):
        SoftmaxRegression().fit(X, Y).score(X[::-1], Y.to_frame())


DAYS = pd.date_range("2024-01-01", periods=5)
PAIRS = pd.MultiIndex.from_product([["a", "b"], [1, 2]])


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (list("abcd"), list("abdc")),
        (DAYS, DAYS[::-1]),
        (PAIRS, PAIRS[::-1]),
        ([0, 0, 1, 1], [0, 1, 0, 1]),
        ([0, 1, 2], [2.0, 1.0, 0.0]),
        ([0, 1, 3, 4], [0, 2, 3, 4]),  # each lost a row of its own
        ([10, 11, 12], [11, 12, 13]),
        (DAYS[:-1], DAYS[1:]),
        ([5, 1, 3], [2, 0, 4]),  # the training half and the test half
        ([5, 1, 3], [3, 4, 1]),  # two different splits
        (list("abc"), list("abd")),
        (range(4), range(1, 5)),  # one lost its last row, and the other its first
        (range(4), [0, 1, 3, 4]),
        (range(4), [2, 9, 0, 1]),
        (range(3), ["0", "2", "1"]),
    ],
)
def test_row_labels_that_disagree_are_refused(a, b):
    for first, second in (a, b), (b, a):
        with pytest.raises(ValueError, match=r"X and y have .* row \d is .*y.loc\[X.index\]"):
            require_aligned(X=rows(first), y=rows(second))


@pytest.mark.parametrize(
    "index",
    [list("dcba"), DAYS[1:], PAIRS, [0, 1, 0, 1], [0, 0, 1, 1], [1, 2, 3, 4], [0, np.nan, 2, 3]],
)
def test_any_row_labels_agree_with_themselves(index):
    y, x = pd.Series([0, 1, 1, 1], index), pd.DataFrame({"one": [1.0] * 4})
    assert_allclose(lib.fit_logistic(x.set_axis(y.index.copy(deep=True)), y), np.log(3))


@given(st.permutations(range(8)), st.sampled_from([0, 100]))
def test_no_reordering_of_the_same_rows_gets_through(order, first):
    assume(order != sorted(order))
    y = rows(range(first, first + 8))
    with pytest.raises(ValueError, match="another order"):
        require_aligned(X=y.iloc[order], y=y)


@given(st.integers(0, 7), st.integers(0, 7), st.integers(0, 99))
def test_rows_dropped_from_each_side_separately_are_refused_even_after_a_shuffle(i, j, seed):
    assume(i != j)
    table, order = rows(range(10)), np.random.default_rng(seed).permutation(9)
    with pytest.raises(ValueError, match="different row labels"):
        require_aligned(X=table.drop(i).iloc[order], y=table.drop(j).iloc[order])


def test_labels_survive_a_split_a_pipeline_and_cross_validation():
    X_train, _, y_train, _ = train_test_split(X, Y, random_state=0)
    pipeline = make_pipeline(StandardScaler().set_output(transform="pandas"), SoftmaxRegression())
    found = cross_val_score(pipeline, X_train, y_train, cv=3, error_score="raise")
    assert_allclose(found, cross_val_score(pipeline, X_train.to_numpy(), y_train.to_numpy(), cv=3))


@each(TAKING_X)
def test_three_categories_are_not_given_one_slope(function):
    with pytest.raises(ValueError, match="column 'x' .* categories 1, 2 and 3.*get_dummies"):
        function(X.assign(x=pd.Categorical(np.arange(20) % 3 + 1)))


def test_two_categories_are_one_slope():
    model = SoftmaxRegression(0).fit(X[["x"]].astype("category"), Y)
    assert_allclose(model.coef_, [[np.log(16)]])


@each(TAKING_X)
@pytest.mark.parametrize(
    ("column", "message"),
    [
        ([0.0] * 19 + [np.nan], "X has NaN in row 19, column 'x'"),
        (pd.array([None] + [1] * 19), "X has NaN in row 0, column 'x'"),
        ([-np.inf] * 20, "X has infinity in row 0, column 'x'"),
        ([1] * 19 + ["n/a"], "column 'x' of X .* the text 'n/a'"),
        (pd.date_range("2024-01-01", periods=20), "column 'x' of X .* Timestamp"),
    ],
)
def test_a_fault_in_x_has_one_wording_which_names_the_column(function, column, message):
    with pytest.raises(ValueError, match=message):
        function(X.assign(x=column))


def test_classes_can_follow_the_order_of_a_categorical():
    levels = ["low", "unused", "mid", "high", "weightless"]
    y = pd.Series(pd.Categorical(["high", "low", "mid", "low", "weightless"], levels))
    data = frames.from_table(y.to_frame()[[]], y, [1, 1, 1, 1, 0], True)
    assert data.classes.tolist() == ["low", "mid", "high"]
    assert data.y.tolist() == [2, 0, 1, 0]
    assert data.X.shape == (4, 0)


@pytest.mark.parametrize("dtype", ["f8", "f4", "i8", "u1"])
@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame, sparse.csr_array])
def test_checking_a_large_x_does_not_copy_it(form, dtype):
    values = np.ones((1000, 1000), dtype)
    table, y = form(values), np.arange(1000) % 2
    tracemalloc.start()
    frames.from_table(table, y, None, True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < values.size / 2


def test_the_mathematics_and_its_checks_need_only_numpy():
    program = (
        "import sys, softmax_lib.scores; softmax_lib.gradient([[0], [1]], [[1]], [0]);"
        "print(sorted({'scipy', 'sklearn', 'pandas'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"
