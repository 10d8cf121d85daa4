import mpmath
import numpy as np
import pandas as pd
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.metrics import log_loss

from softmax_lib import (
    check_gradient,
    cross_entropy,
    gradient,
    hessian,
    log_likelihood,
    numerical_gradient,
    one_hot,
    softmax,
)

DERIVATIVES = [log_likelihood, gradient, hessian]


@st.composite
def problems(draw):
    """theta, X, labels of any of the four forms, and weights or None; all read-only."""
    m, n, K = draw(st.integers(1, 7)), draw(st.integers(1, 4)), draw(st.integers(2, 5))
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    indices = rng.integers(K, size=m)
    forms = [indices, np.eye(K)[indices], rng.dirichlet(np.ones(K), m), rng.poisson(2, (m, K))]
    problem = [rng.normal(size=(K, n)), rng.normal(size=(m, n)), forms[draw(st.integers(0, 3))]]
    problem += [rng.uniform(0, 3, m)] * draw(st.booleans())
    for array in problem:
        array.flags.writeable = False
    return problem


@given(problems())
def test_the_log_likelihood_matches_its_definition_in_mpmath(problem):
    theta, X, y, *weights = problem
    Y = np.eye(len(theta))[y] if y.ndim == 1 else y
    with mpmath.workdps(40):
        J = 0
        for x, label, weight in zip(X, Y, weights[0] if weights else np.ones(len(X)), strict=True):
            powers = [mpmath.exp(mpmath.fdot(row, x)) for row in theta]
            J += weight * mpmath.fdot(label.tolist(), [mpmath.log(e / sum(powers)) for e in powers])
    assert log_likelihood(*problem) == pytest.approx(float(J), rel=1e-13)


@given(problems())
def test_the_derivatives_match_finite_differences(problem):
    theta, *data = problem
    slopes = numerical_gradient(lambda t: log_likelihood(t, *data), theta)
    assert_allclose(gradient(*problem), slopes, atol=1e-7)
    v = np.cos(np.arange(theta.size))
    along_v = numerical_gradient(lambda t: gradient(t, *data).ravel() @ v, theta)
    assert_allclose(hessian(*problem) @ v, along_v.ravel(), atol=1e-6)


def test_the_derivatives_match_sympy():
    X, Y, weights = [[1, 2], [-1, 3]], [[3, 0, 1], [0, 2, 5]], [2, 3]
    symbols = sp.Matrix(sp.symarray("t", (3, 2)))
    J = 0
    for x, counts, weight in zip(X, Y, weights, strict=True):
        powers = (symbols * sp.Matrix(x)).applyfunc(sp.exp)
        J += weight * sum(c * sp.log(e / sum(powers)) for c, e in zip(counts, powers, strict=True))
    theta = np.random.default_rng(0).normal(size=(3, 2))
    first = sp.Matrix([J]).jacobian(list(symbols))
    evaluate = sp.lambdify(list(symbols), [first, first.jacobian(list(symbols))])
    slopes, curvature = evaluate(*theta.ravel())
    assert_allclose(gradient(theta, X, Y, weights), slopes.reshape(3, 2), rtol=1e-11)
    assert_allclose(hessian(theta, X, Y, weights), curvature, rtol=1e-9)


@pytest.mark.parametrize("function", DERIVATIVES)
def test_counts_and_weights_stand_for_repeated_rows(function):
    theta = np.random.default_rng(0).normal(size=(3, 2))
    X, y, copies = np.repeat([[1, 0], [1, 1]], 3, axis=0), [0, 1, 2] * 2, [3, 2, 1, 1, 2, 4]
    expected = function(theta, np.repeat(X, copies, axis=0), np.repeat(y, copies))
    assert_allclose(function(theta, X, y, copies), expected)
    assert_allclose(function(theta, X[[0, 3]], np.reshape(copies, (2, 3))), expected)


def test_the_closed_form_maximum_has_the_known_value_and_no_slope():
    theta, X, Y = (
        np.log([[1, 1], [2 / 3, 3], [1 / 3, 12]]),
        [[1, 0], [1, 1]],
        [[3, 2, 1], [1, 2, 4]],
    )
    assert log_likelihood(theta, X, Y) == pytest.approx(-12.758324826, abs=1e-9)
    assert_allclose(gradient(theta, X, Y), 0, atol=1e-14)


def test_extreme_scores_give_finite_answers():
    theta, X, y = [[1e4], [0], [-1e4]], [[1], [1]], [0, 2]
    assert log_likelihood(theta, X, y) == -2e4
    assert_allclose(gradient(theta, X, y), [[1 - 2], [0], [1]])


def test_the_curvature_of_a_nearly_certain_class_keeps_its_digits():
    assert_allclose(hessian([[45], [0]], [[1]], [0])[0, 0], -np.exp(-45))


def test_small_integers_do_not_wrap_round():
    theta, X = np.array([[2], [1]], np.uint8), np.array([[200]], np.uint8)
    assert log_likelihood(theta, X, np.array([1], np.uint8)) == -200


def test_float32_in_gives_float32_out():
    theta, X = np.ones((3, 2), np.float32), np.ones((4, 2), np.float32)
    assert gradient(theta, X, [0, 1, 2, 0], [1.0] * 4).dtype == np.float32
    assert hessian(theta, X, [0, 1, 2, 0]).dtype == np.float32


def test_cross_entropy_matches_scikit_learn():
    rng = np.random.default_rng(0)
    Z, y, weights = rng.normal(size=(30, 4)), rng.integers(4, size=30), rng.uniform(size=30)
    expected = log_loss(y, softmax(Z), sample_weight=weights)
    assert cross_entropy(Z, y, weights) == pytest.approx(expected)


def test_a_masked_class_costs_nothing_unless_it_occurs():
    z = [0, -np.inf, 0]
    assert cross_entropy(z, [1, 0, 0]) == cross_entropy(z, 0) == pytest.approx(np.log(2))
    assert cross_entropy([z, z], [0, 1], sample_weight=[1, 0]) == pytest.approx(np.log(2))
    assert cross_entropy(z, 1) == np.inf


@pytest.mark.parametrize(
    "y",
    [[0, 1, 1, 0], [0] * 4, [True, False, True], [-1, 1, 1], [1, 2, 2], list("aab")]
    + [[0.9, 0.2, 0.7], [1] + [0] * 10],
)
def test_the_log_odds_of_many_examples_are_not_taken_for_one_example(y):
    log_odds = np.linspace(-1, 1, len(y))
    for z in log_odds, log_odds[:, None], pd.Series(log_odds):
        with pytest.raises(ValueError, match=r"two-class decision_function.*column_stack"):
            cross_entropy(z, y)


@pytest.mark.parametrize("y", [[0, 1, 0], [0.2, 0.5, 0.3], [3, 2, 1], [1.5, 0, 2.5]])
def test_one_example_may_have_a_one_hot_label_a_soft_one_or_counts(y):
    P = np.array([0.5, 0.3, 0.2])
    assert cross_entropy(np.log(P), y) == pytest.approx(-np.log(P) @ y / np.sum(y))


def test_named_scores_are_matched_to_named_labels():
    z = np.log(pd.Series({"low": 0.8, "mid": 0.15, "high": 0.05}))
    for y in "low", 0, pd.Series({"high": 0, "low": 1, "mid": 0}):
        assert cross_entropy(z, y) == pytest.approx(-np.log(0.8))


def test_a_named_theta_is_matched_to_the_classes_and_held_to_the_columns():
    theta = pd.DataFrame({"a": np.log([4, 1]), "b": 0}, index=["low", "high"])
    X = pd.DataFrame({"a": [1, 1, 1], "b": 5})
    names = ["low", "low", "high"]
    for y in names, pd.get_dummies(names), [0, 0, 1]:
        assert log_likelihood(theta, X, y) == pytest.approx(np.log(0.8 * 0.8 * 0.2))
        assert_allclose(gradient(theta, X, y), [[-0.4, -2], [0.4, 2]])
    with pytest.raises(ValueError, match="X has 'b' and 'a' where theta had 'a' and 'b'"):
        log_likelihood(theta, X[["b", "a"]], names)


def test_whole_floats_and_booleans_are_class_indices():
    assert one_hot([1.0, 0.0]).tolist() == one_hot([True, False]).tolist() == [[0, 1], [1, 0]]


@pytest.mark.parametrize("function", DERIVATIVES)
@pytest.mark.parametrize(
    "change, cause",
    [
        ({"y": [0, -1]}, r"y\[1\] is -1.* 0 to 2"),
        ({"y": [3, 0]}, r"y\[0\] is 3.* 0 to 2"),
        ({"y": [0, 0.5]}, "whole number"),
        ({"y": [0, np.nan]}, r"y\[1\] is nan"),
        ({"y": ["bus", "car"]}, "'bus'.*numpy.unique"),
        ({"y": [0]}, "2 rows, but y has 1 labels"),
        ({"y": [[0], [1]]}, "3 classes"),
        ({"y": [[1, 0, 0], [2, -1, 0]]}, r"y\[1, 1\] is -1"),
        ({"X": [[1, np.nan], [1, 1]]}, "NaN in row 0, column 1"),
        ({"X": [1, 2]}, "one row per example"),
        ({"X": np.empty((0, 2))}, "no rows"),
        ({"X": [[1e308, 1e308], [1, 1]]}, "overflow"),
        ({"theta": np.ones((2, 3))}, "K x 2"),
        ({"sample_weight": [1, -1]}, r"sample_weight\[1\] is -1"),
        ({"sample_weight": [1]}, "2 examples"),
    ],
)
def test_bad_input_is_refused_with_the_cause(function, change, cause):
    good = {"theta": np.ones((3, 2)), "X": np.ones((2, 2)), "y": [0, 1]}
    with pytest.raises(ValueError, match=cause):
        function(**good | change)


def test_the_gradient_check_tells_right_from_wrong():
    def error(claimed):
        return check_gradient(lambda t: np.sin(t).sum(), claimed, [[1, 2], [3, 4]])

    assert error(np.cos) < 1e-9
    assert error(lambda t: 3 * np.cos(t)) == pytest.approx(0.5)
    assert error(lambda t: np.cos(t).T) > 0.1
    with pytest.raises(ValueError, match="shape"):
        error(lambda t: np.cos(t).ravel())
    with pytest.raises(ValueError, match="nan"):
        error(lambda t: t * np.nan)
