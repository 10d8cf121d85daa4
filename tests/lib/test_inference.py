import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hard_problems import T_COUNTS, T_LABELS, T_ROWS, T_X, T_Y, simulated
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


def test_the_table_is_labelled_and_escaped():
    fit = infer(pd.DataFrame({"<b>age": T_X[:, 0]}), np.array(["<i>", "a&b", "c"])[T_Y])
    assert all(name in str(fit) for name in ("<b>age", "<i>", "a&b"))
    html = fit._repr_html_()
    assert all(name in html for name in ("&lt;b&gt;age", "&lt;i&gt;", "a&amp;b"))
    assert "<b>" not in html and "<i>" not in html


def test_too_many_coefficients_or_an_unknown_reference_are_refused():
    with pytest.raises(ValueError, match="limited to 5,000"):
        infer(sparse.eye_array(13, 100_000), T_Y)
    with pytest.raises(ValueError, match="classes are 0, 1 and 2"):
        infer(T_X, T_Y, reference="bus")
