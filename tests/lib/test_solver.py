import numpy as np
import pytest
from hard_problems import simulated
from numpy.testing import assert_allclose

from softmax_lib import (
    SoftmaxRegression,
    add_intercept,
    gradient,
    hessian,
    log_likelihood,
    newton,
)
from softmax_lib._solver import fitting, preconditioner
from softmax_lib._solver.objective import Objective
from softmax_lib._solver.solver import minimise

X, y = simulated(200, 3, 4)
A = add_intercept(X)
f = Objective(A, y, np.ones(200), 4, np.zeros(4))


def test_the_objective_and_its_derivatives_are_minus_those_of_the_log_likelihood():
    theta = np.random.default_rng(0).normal(size=(4, 4))
    loss, residuals = f.loss(f.scores(theta))
    assert loss == pytest.approx(-log_likelihood(theta, A, y))
    assert_allclose(f.gradient(theta, residuals), -gradient(theta, A, y))
    H = preconditioner.reduced_hessian(f, *f.probabilities(residuals), np.arange(4) > 0)
    assert_allclose(H, -hessian(theta, A, y)[4:, 4:])


@pytest.mark.parametrize("name", ["identity", "diagonal", "shared", "blocks", "exact"])
def test_every_preconditioner_descends_to_the_same_optimum(name):
    fit = minimise(f, np.zeros((4, 4)), 1e-12, preconditioner=getattr(preconditioner, name))
    assert fit.converged
    assert (np.diff(fit.values) < 1e-10).all()
    assert_allclose(fit.theta, newton(A, y).theta, atol=1e-5)


@pytest.mark.parametrize("name", ["identity", "diagonal", "shared", "blocks", "exact"])
def test_two_classes_reach_the_same_optimum_through_their_log_odds(name):
    two = Objective(A, y % 2, np.linspace(0.5, 1.5, 200), 2, np.array([0.0, 1, 2, 3]))
    fit = minimise(two, np.zeros((2, 4)), 1e-14, preconditioner=getattr(preconditioner, name))
    assert_allclose(gradient(fit.theta, A, two.y, two.weights), fit.theta * two.penalty, atol=1e-5)
    penalty = (fit.theta**2 * two.penalty).sum() / 2
    assert fit.values[-1] == pytest.approx(
        penalty - log_likelihood(fit.theta, A, two.y, two.weights)
    )


def test_the_steps_of_the_proof_of_overlap_are_counted():
    assert (
        SoftmaxRegression(0).fit(X, y).n_iter_ >= SoftmaxRegression(1e-6).fit(X, y).n_iter_ - 1 > 1
    )


@pytest.mark.parametrize("far", [1e4, 1e8, 1e12])
def test_a_far_example_on_the_right_side_does_not_end_the_descent_early(far):
    x, labels = simulated(500, 1, 2)
    without = SoftmaxRegression().fit(x, labels)
    model = SoftmaxRegression().fit(np.vstack([x, [far]]), [*labels, without.predict([[far]])[0]])
    assert_allclose(model.coef_, without.coef_, rtol=1e-6)


def test_an_unconverged_fit_is_never_returned(monkeypatch):
    monkeypatch.setattr(
        fitting, "minimise", lambda f, start, *_, **__: minimise(f, start, max_steps=1)
    )
    with pytest.raises(RuntimeError, match="not converged"):
        SoftmaxRegression().fit(X, y)


def test_rare_features_under_a_faint_penalty_do_not_end_the_descent_early():
    x, labels = simulated(20_000, 12, 4)
    x[:, :6] = np.random.default_rng(1).random((20_000, 6)) < 3 / 20_000
    labels[:3] = 4, 5, 5
    model = SoftmaxRegression(1e-8).fit(x, labels)
    ones, theta = add_intercept(x), np.column_stack([model.intercept_, model.coef_])
    best = newton(ones, labels, steps=8, theta=theta).loss[-1]
    assert -log_likelihood(theta, ones, labels) / 20_000 < best * (1 + 1e-6)
