import ast
import inspect
import pickle

import mpmath
import numpy as np
import pytest
import scipy.special
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from IPython.core.oinspect import Inspector
from numpy import inf, nan
from numpy.testing import assert_allclose, assert_array_equal

from softmax_lib import functions, log_softmax, logsumexp, sigmoid, softmax

ALONG_AN_AXIS = [softmax, log_softmax, logsumexp]
INTEGERS = [np.dtype(f"{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64)]
FLOATS = [np.float16, np.float32, np.float64, np.longdouble]


@pytest.fixture(autouse=True)
def any_floating_point_event_raises():
    with np.errstate(all="raise"):
        yield


def exact(function, z):
    """The answer to 400 digits, enough to see exp(-700) beside 1, rounded to float64."""
    with mpmath.workdps(400):
        z = [mpmath.mpf(score) for score in np.asarray(z).tolist()]
        log_sum = mpmath.log(sum(mpmath.exp(score - max(z)) for score in z))
        logs = [score - max(z) - log_sum for score in z]
        values = {softmax: map(mpmath.exp, logs), log_softmax: logs, logsumexp: [max(z) + log_sum]}
        return np.array([float(value) for value in values[function]])


@pytest.mark.parametrize("function", [softmax, log_softmax])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@given(st.lists(st.floats(-300, 300, width=32), min_size=1, max_size=8))
def test_every_entry_matches_mpmath_in_relative_terms(function, dtype, scores):
    z, info = np.array(scores, dtype), np.finfo(dtype)
    # Rounding z - max(z) costs up to half an epsilon of the gap, which exp makes a relative error.
    tolerance = (4 + max(scores) - min(scores)) * float(info.eps)
    result = function(z)
    with np.errstate(under="ignore"):
        assert_allclose(result, exact(function, z), rtol=tolerance, atol=float(info.tiny))


@given(st.lists(st.floats(-1e300, 1e300), min_size=1, max_size=8))
def test_logsumexp_matches_mpmath(z):
    assert float(logsumexp(z)) == pytest.approx(float(exact(logsumexp, z)[0]), 1e-15, 1e-15)


@given(st.floats(-700, 700))
def test_sigmoid_matches_mpmath_in_both_tails(z):
    with mpmath.workdps(50):
        assert sigmoid(z) == pytest.approx(float(1 / (1 + mpmath.exp(-z))), rel=1e-15, abs=0)


def test_sigmoid_of_extreme_values():
    assert_array_equal(sigmoid([-inf, -1e308, 0, 1e308, inf, nan]), [0, 0, 0.5, 1, 1, nan])


def test_a_log_probability_near_zero_keeps_its_digits():
    assert log_softmax([45, 0])[0] == pytest.approx(-2.8625185805e-20, rel=1e-9, abs=0)
    assert logsumexp([0, -45]) == pytest.approx(2.8625185805e-20, rel=1e-9, abs=0)


@pytest.mark.parametrize("function", ALONG_AN_AXIS)
@pytest.mark.parametrize("dtype", INTEGERS, ids=str)
def test_integers_neither_wrap_round_nor_lose_their_differences(function, dtype):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    for scores in [1, 2, 3], [low, high], [high - 1, high], [low, low + 2]:
        z = np.array(scores, dtype)
        assert function(z).dtype == np.float64
        assert_allclose(function(z), exact(function, z), rtol=1e-14)


@pytest.mark.parametrize("dtype", [*INTEGERS, bool], ids=str)
def test_integers_and_booleans_mean_their_values(dtype):
    z = np.array([1, 0], dtype)
    assert_allclose(sigmoid(z), [np.e / (np.e + 1), 0.5])
    assert_allclose(softmax(z), np.array([np.e, 1]) / (np.e + 1))


@pytest.mark.parametrize("function", [sigmoid, *ALONG_AN_AXIS])
@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("rows", [2, 5000])
def test_floats_keep_their_type(function, dtype, rows):
    z = np.tile([2.0, 1.0, 0.0], (rows, 1))
    assert function(z.astype(dtype)).dtype == dtype
    assert_allclose(function(z.astype(dtype)).astype(float), function(z), rtol=1e-3)


@pytest.mark.parametrize("dtype", FLOATS)
def test_the_largest_finite_values_give_certainty(dtype):
    z = np.array([np.finfo(dtype).max, np.finfo(dtype).min, 0], dtype)
    assert_array_equal(softmax(z), [1, 0, 0])
    assert_array_equal(log_softmax(z), [0, -inf, -z[0]])
    assert logsumexp(z) == z[0]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("offset", [-740, -100, -29, 0, 27, 87, 708])
def test_softmax_is_accurate_however_far_the_scores_are_shifted(dtype, offset):
    z = np.array([2, 1, 0], dtype) + offset
    assert_allclose(softmax(z), exact(softmax, z), rtol=4 * np.finfo(dtype).eps)


def test_a_float16_sum_does_not_overflow():
    assert logsumexp(np.zeros(100_000, np.float16)) == pytest.approx(np.log(100_000), rel=1e-3)


@pytest.mark.parametrize(
    "z, p, lse",
    [
        ([2, inf, 0], [0, 1, 0], inf),
        ([-inf, inf], [0, 1], inf),
        ([0, -inf, 0], [0.5, 0, 0.5], np.log(2)),
        ([-inf, -5], [0, 1], -5),
    ],
)
def test_infinite_scores_give_the_limit(z, p, lse):
    assert_allclose(softmax(z), p)
    assert_allclose(np.exp(log_softmax(z)), p)
    assert_allclose(logsumexp(z), lse)


@pytest.mark.parametrize("function", [softmax, log_softmax])
@pytest.mark.parametrize("row, fault", [([-inf] * 3, "all -inf"), ([inf, 0, inf], r"one \+inf")])
@pytest.mark.parametrize("index", [1, 54_321])
def test_a_row_with_no_probabilities_is_named(function, row, fault, index):
    Z = np.zeros((index + 2, 3))
    Z[index] = row
    with pytest.raises(ValueError, match=f"row {index} .*{fault}"):
        function(Z)
    with pytest.raises(ValueError, match=f"row {index} .*{fault}"):
        function(Z.T, axis=0)
    with pytest.raises(ValueError, match=rf"row \(0, {index}\) .*{fault}"):
        function(Z[None])


def test_logsumexp_is_defined_where_softmax_is_not():
    assert_array_equal(logsumexp([[-inf, -inf], [inf, inf]]), [-inf, inf])


@pytest.mark.parametrize("function", ALONG_AN_AXIS)
@pytest.mark.parametrize("copies", [1, 1000])
def test_nan_spoils_its_own_row_only(function, copies):
    # The tie in the second row must not be mistaken for the missing maximum of the first.
    rows = [[nan, 0, 1], [1, 1, 0], [2, 1, 0], [inf, nan, inf], [3, 3, 0]]
    result = function(np.tile(rows, (copies, 1)))
    assert np.isnan(result[0]).all() and np.isnan(result[3]).all()
    for i in 1, 2, 4:
        assert_allclose(result[i], exact(function, rows[i]))


@pytest.mark.parametrize("function", ALONG_AN_AXIS)
@given(arrays(float, array_shapes(max_dims=4), elements=st.floats(-30, 30)), st.data())
def test_any_axis_agrees_with_scipy_and_leaves_the_input_alone(function, z, data):
    axes = [None, *range(-z.ndim, z.ndim), tuple(range(0, z.ndim, 2))]
    axis = data.draw(st.sampled_from(axes))
    z.flags.writeable = False
    result = function(z, axis)
    with np.errstate(under="ignore"):
        expected = getattr(scipy.special, function.__name__)(z, axis=axis)
        assert_allclose(result, expected, atol=1e-13, strict=True)


@pytest.mark.parametrize("function", ALONG_AN_AXIS)
@pytest.mark.parametrize("shape", [(40_001, 3), (700, 100), (3, 70_000), (50, 60, 7), (900, 1)])
def test_large_arrays_in_any_layout_agree_with_scipy(function, shape):
    z = np.random.default_rng(0).normal(size=shape).round(1)  # rounded, so that there are ties
    z.flags.writeable = False
    for view in z, z.T, z[::2], z.astype(">f8"):
        for axis in 0, -1:
            expected = getattr(scipy.special, function.__name__)(view.astype(float), axis=axis)
            assert_allclose(function(view, axis), expected, rtol=1e-11, atol=1e-13)


def test_a_batch_of_no_examples_gives_no_rows():
    assert softmax(np.empty((0, 3))).shape == (0, 3)
    assert logsumexp(np.empty((0, 3))).shape == (0,)


@pytest.mark.parametrize(
    "z, cause",
    [
        (["a", "b"], "real numbers.*'a'"),
        ([1j, 0], "real numbers"),
        ([1, None], "real numbers.*None"),
        ([[1, 2], [3]], "equal length"),
        ([], "one score per class"),
        (3.0, "one score per class"),
        (np.ma.masked_equal([1, 2], 2), "masked"),
    ],
)
def test_bad_scores_are_refused_with_the_cause(z, cause):
    with pytest.raises(ValueError, match=cause):
        softmax(z)


@pytest.mark.parametrize("function", [sigmoid, *ALONG_AN_AXIS])
def test_the_source_that_a_reader_is_shown_is_the_whole_formula(function):
    shown = ast.parse(inspect.getsource(function)).body[0]
    assert shown.name == function.__name__ and "np.exp(" in ast.unparse(shown.body[1:])
    shown.decorator_list, namespace = [], vars(functions).copy()
    exec(ast.unparse(shown), namespace)
    z = np.array([[2.0, 1.0, 0.0], [-5.0, 7.0, 7.0]])
    peer = getattr(scipy.special, function.__name__.replace("sigmoid", "expit"))
    expected = peer(z) if function is sigmoid else peer(z, axis=-1)
    assert_allclose(namespace[shown.name](z), expected)


def test_two_question_marks_in_a_notebook_show_the_formula():
    shown = Inspector(theme_name="nocolor").info(softmax, detail_level=1)["source"]
    assert "powers /= powers.sum(axis, keepdims=True)" in shown


@pytest.mark.parametrize("function", [sigmoid, *ALONG_AN_AXIS])
def test_the_functions_take_keywords_and_can_be_pickled(function):
    assert pickle.loads(pickle.dumps(function)) is function
    assert_array_equal(function(z=[1, 2]), function([1, 2]))
