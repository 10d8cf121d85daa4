import numpy as np
import pytest
from hard_problems import ENDS, T_COUNTS, T_P, T_X, T_Y, simulated
from numpy.testing import assert_allclose
from scipy.special import expit, softmax

from softmax_lib import SeparationError, add_intercept, fit_logistic, fit_one_vs_rest, fit_softmax


@pytest.mark.parametrize(("offset", "scale"), [(0, 1), (2020, 1), (1e9, 1), (0, 1e-8), (0, 1e8)])
def test_the_fits_have_their_closed_forms_in_any_units(offset, scale):
    X, ends = add_intercept(T_X * scale + offset), add_intercept(ENDS * scale + offset)
    error = 1e-13 + 1e-15 * offset
    assert_allclose(softmax(ends @ fit_softmax(X, T_Y).T, axis=1), T_P, atol=error, rtol=0)
    assert_allclose(expit(ends @ fit_one_vs_rest(X, T_Y).T), T_P, atol=error, rtol=0)
    assert_allclose(expit(ends @ fit_logistic(X, T_Y == 2)), T_P[:, 2], atol=error, rtol=0)


def test_counts_stand_for_repeated_rows():
    theta = fit_softmax(add_intercept(ENDS), T_COUNTS.reshape(2, 3))
    assert_allclose(theta, fit_softmax(add_intercept(T_X), T_Y), atol=1e-13)


def test_soft_labels_from_a_model_give_back_its_parameters():
    X, theta = simulated(50, 3, 2)[0], np.array([[1, 2, -3], [0, -1, 1], [-1, -1, 2]])
    assert_allclose(fit_softmax(X, softmax(X @ theta.T, axis=1)), theta, atol=1e-12)


@pytest.mark.parametrize("fit", [fit_softmax, fit_logistic, fit_one_vs_rest])
def test_separated_classes_are_refused(fit):
    with pytest.raises(SeparationError):
        fit(add_intercept([0, 1, 1, 2]), [0, 0, 1, 1])


def test_a_class_with_no_examples_is_named():
    with pytest.raises(SeparationError, match="class 1 is.*no examples"):
        fit_softmax(add_intercept([0, 0, 1, 1]), [0, 2, 0, 2])


def test_a_matrix_without_even_its_ones_is_refused():
    with pytest.raises(ValueError, match="no columns.*column of ones"):
        fit_softmax(np.zeros((2, 0)), [0, 1])


def test_float32_features_do_not_round_the_weights():
    theta = fit_logistic(np.ones((2, 1), np.float32), [0, 1], [0.1, 0.7])
    assert_allclose(theta, np.log(7), rtol=1e-13)
