import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hard_problems import T_COUNTS, T_LABELS, T_P, T_ROWS, T_X, T_Y, simulated
from numpy.testing import assert_allclose
from scipy import sparse

from softmax_lib import datasets, infer

# Stata 11 on the 1996 American National Election Study, as statsmodels' tests record it.
STATA_COEF = [
    [-0.37340167, -0.01153598, 0.29771435, -0.024945, 0.08249144, 0.00519655],
    [-2.2509132, -0.08875065, 0.39166864, -0.02289784, 0.18104276, 0.04787398],
    [-3.6655835, -0.1059667, 0.57345051, -0.01485121, -0.00715242, 0.05757516],
    [-7.6138431, -0.0915567, 1.2787718, -0.00868135, 0.19982796, 0.08449838],
    [-7.0604782, -0.0932846, 1.3469616, -0.01790407, 0.21693885, 0.08095841],
    [-12.105751, -0.14088069, 2.0700801, -0.00943265, 0.3219257, 0.10889408],
]
STATA_SE = [
    [0.6298376313, 0.0342823657, 0.093626795, 0.0065248584, 0.0735865799, 0.0176336937],
    [0.7631899491, 0.0391615553, 0.1082386919, 0.0079144618, 0.0852893563, 0.0222809297],
    [1.156541492, 0.0570382292, 0.1585481337, 0.0113313133, 0.1262913234, 0.0336142088],
    [0.9575809602, 0.0437902764, 0.1288965854, 0.0084187486, 0.0941250559, 0.0261963632],
    [0.8443638283, 0.0393516553, 0.1171860107, 0.0076110152, 0.0850070091, 0.0229760791],
    [1.059954821, 0.042138047, 0.1434089089, 0.0081338625, 0.0910979921, 0.025300888],
]

T_COEF = np.log([[2 / 3, 3], [1 / 3, 12]])
# The variance of a log odds ratio is the sum of the reciprocals of its counts.
T_SE = np.sqrt([[1 / 3 + 1 / 2, 1 / 3 + 1 / 2 + 1 + 1 / 2], [1 / 3 + 1, 1 / 3 + 1 + 1 + 1 / 4]])


def test_the_election_study_matches_stata():
    anes = datasets.load_anes96()
    fit = infer(anes.X, anes.y)
    assert_allclose(fit.coef, STATA_COEF, atol=1e-6, rtol=0)
    assert_allclose(fit.se, STATA_SE, atol=1e-6, rtol=0)
    assert_allclose(
        [fit.log_likelihood, fit.null_log_likelihood, fit.aic, fit.bic],
        [-1461.922747312, -1750.34670999, 2995.84549462, 3170.45003661],
        rtol=1e-9,
    )


@pytest.mark.parametrize(
    "data", [(T_X, T_Y), (sparse.csr_array(T_X), T_Y), (T_ROWS, T_LABELS, T_COUNTS)]
)
def test_a_saturated_model_has_its_closed_form_to_full_precision(data):
    fit = infer(*data)
    assert_allclose(fit.coef, T_COEF, rtol=1e-13)
    assert_allclose(fit.se, T_SE, rtol=1e-13)
    assert_allclose(fit.odds_ratios, [[2 / 3, 3], [1 / 3, 12]])
    assert fit.bic == pytest.approx(2 * 12.758324826 + 4 * np.log(13))


@pytest.mark.parametrize(("offset", "scale"), [(2020, 1), (1e9, 1), (0, 1e-8), (0, 1e8)])
def test_slopes_and_their_errors_follow_the_units_and_ignore_the_origin(offset, scale):
    fit = infer(T_X * scale + offset, T_Y)
    assert_allclose(fit.coef[:, 1] * scale, T_COEF[:, 1], rtol=1e-12)
    assert_allclose(fit.se[:, 1] * scale, T_SE[:, 1], rtol=1e-12)
    assert_allclose(fit.marginal_effects()["z"], infer(T_X + 5, T_Y).marginal_effects()["z"])


@pytest.mark.parametrize("reference", [0, 2])
def test_tests_intervals_and_marginal_effects_match_statsmodels(reference):
    X, y = simulated(400, 3, 4)
    X[:, 2] = X[:, 0] + X[:, 2] / 300  # nearly dependent, but not quite
    order = [reference, *(k for k in range(4) if k != reference)]
    peer = sm.MNLogit(np.argsort(order)[y], sm.add_constant(X)).fit(disp=False)
    fit = infer(X, y, reference=reference)
    assert_allclose(fit.covariance, peer.cov_params(), rtol=1e-6)
    assert_allclose(fit.p_values, peer.pvalues.T, rtol=1e-6)
    assert_allclose(np.stack(fit.intervals(0.9), axis=-1), peer.conf_int(0.1), rtol=1e-6)
    effects, theirs = fit.marginal_effects(), peer.get_margeff()
    assert_allclose(effects["effect"][order], theirs.margeff.T, rtol=1e-6)
    assert_allclose(effects["se"][order], theirs.margeff_se.T, rtol=1e-5)


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        (1 - T_X[:, 0], "'extra' is a combination of 'intercept' and 'x'"),
        (0.1 * T_X[:, 0], "'extra' is a combination of 'x'"),
        (np.ones(13), "'extra' is constant"),
    ],
)
def test_dependent_columns_are_named(extra, message):
    X = pd.DataFrame({"x": T_X[:, 0], "innocent": np.cos(np.arange(13) * 2), "extra": extra})
    with pytest.raises(ValueError, match=message):
        infer(X, T_Y)


def test_too_many_coefficients_or_an_unknown_reference_are_refused():
    with pytest.raises(ValueError, match="limited to 5,000"):
        infer(sparse.eye_array(13, 100_000), T_Y)
    with pytest.raises(ValueError, match="classes are 0, 1 and 2"):
        infer(T_X, T_Y, reference="bus")


@pytest.mark.parametrize("ordered", [True, False])
def test_the_classes_follow_a_categorical_y_and_leave_out_unused_categories(ordered):
    order = ["none", "low", "mid", "high"]
    y = pd.Categorical(np.array(order[1:])[T_Y], order, ordered)
    fit = infer(T_X, pd.Series(y))
    assert (fit.reference, fit.classes) == ("low", ("mid", "high"))
    assert fit.marginal_effects().classes == fit.all_classes == ("low", "mid", "high")
    assert_allclose(fit.coef, T_COEF)


@pytest.mark.parametrize("labels", [[-1, 0], [True, False], ["x", ""]])
def test_a_reference_that_python_counts_as_false_is_honoured(labels):
    y = pd.Categorical(labels, labels)
    fit = infer(np.empty((2, 0)), y, [1, 3], labels[1])
    assert fit.reference == labels[1]
    assert_allclose(fit.coef, [[-np.log(3)]])


@pytest.mark.parametrize("X", [pd.DataFrame(index=range(13)), np.empty((13, 0))])
def test_no_columns_give_the_intercept_only_model(X):
    fit = infer(X, T_Y)
    assert_allclose(fit.coef, np.log([[4 / 4], [5 / 4]]), atol=1e-12)
    assert_allclose(fit.se, np.sqrt([[1 / 4 + 1 / 4], [1 / 4 + 1 / 5]]))
    assert fit.log_likelihood == pytest.approx(fit.null_log_likelihood)
    assert_allclose(fit.predict_proba(X[:1]), [[4 / 13, 4 / 13, 5 / 13]])
    assert fit.marginal_effects().to_frame().shape == (0, 6)


@pytest.mark.parametrize("argument", ["y", "sample_weight", "sampling_weight", "clusters"])
def test_a_series_in_another_order_than_x_is_refused(argument):
    X = pd.DataFrame(T_X)
    arguments = {"y": T_Y, argument: pd.Series(T_Y + 1)[::-1]}
    with pytest.raises(ValueError, match=f"X and {argument} have the same row labels in another"):
        infer(X, **arguments)


def test_a_category_column_is_sent_to_a_formula():
    with pytest.raises(ValueError, match="infer_formula"):
        infer(pd.DataFrame({"dose": pd.Categorical(np.arange(13) % 3)}), T_Y)


def test_feature_names_may_rename_the_columns_of_a_frame_but_not_shuffle_them():
    X = pd.DataFrame({"a": T_X[:, 0], "b": np.cos(np.arange(13) * 2)})
    fit = infer(X, T_Y, feature_names=["Age", "b"])
    assert fit.terms == ("intercept", "Age", "b")
    assert_allclose(fit.predict_proba(X), infer(X, T_Y).predict_proba(X))
    with pytest.raises(ValueError, match="calls column 0 'b'.*this one is 'a'"):
        infer(X, T_Y, feature_names=["b", "a"])
    with pytest.raises(ValueError, match="1 feature_names for 2 columns"):
        infer(X, T_Y, feature_names="ab")


@pytest.mark.parametrize("reference", [0, 1, 2])
@pytest.mark.parametrize("form", [np.array, sparse.csr_array, pd.DataFrame])
def test_a_saturated_model_predicts_the_frequencies_whatever_the_reference(reference, form):
    fit = infer(form(T_X), T_Y, reference=reference)
    assert_allclose(fit.predict_proba(form(np.array([[0.0], [1.0]]))), T_P)


@pytest.mark.parametrize("named_by_a_frame", [True, False])
def test_new_rows_with_other_columns_or_a_gap_are_refused(named_by_a_frame):
    X = pd.DataFrame({"a": T_X[:, 0], "b": np.cos(np.arange(13) * 2)})
    fit = infer(X, T_Y) if named_by_a_frame else infer(X.to_numpy(), T_Y, feature_names=["a", "b"])
    for new, message in (X[["b", "a"]], "order"), ([[1]], "1 columns"), ([[1, np.nan]], "NaN"):
        with pytest.raises(ValueError, match=message):
            fit.predict_proba(new)


def test_a_result_pickles_without_its_data_and_ignores_later_changes_to_them():
    X, y = simulated(5000, 4, 3)
    X[:, 0], weights = X[:, 0] > 0, np.arange(5000.0) % 3 + 1
    expected, fit = infer(X, y, weights).marginal_effects(), infer(X, y, weights)
    X[:], weights[:] = 0, 1
    stored = pickle.dumps(fit)
    assert len(stored) < 5000 and b"_solver" not in stored
    assert str(pickle.loads(stored).marginal_effects()) == str(expected)
    assert str(pickle.loads(stored)) == str(fit)


def test_public_modules_load_on_demand_and_infer_needs_neither_pandas_nor_formulaic():
    code = (
        "import sys, softmax_lib\n"
        "assert 'datasets' in dir(softmax_lib) and not hasattr(softmax_lib, 'nothing')\n"
        "anes = softmax_lib.datasets.load_anes96()\n"
        "print(softmax_lib.infer(anes.X, anes.y).marginal_effects())\n"
        "assert not {'pandas', 'formulaic'} & set(sys.modules)"
    )
    assert (
        b"x4"
        in subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    )
