"""The solver against the specification, 100-digit arithmetic and scikit-learn."""

import tracemalloc

import numpy as np
import pytest
from hard_problems import awkward, float_gap, margins, penalised_loss, relative_gap, simulated
from messy_tables import messy
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from softmax_lib import (
    SeparationError,
    SoftmaxRegression,
    add_intercept,
    gradient,
    hessian,
    log_likelihood,
)
from softmax_lib._solver import preconditioners, schedule
from softmax_lib._solver.lbfgs import minimise
from softmax_lib._solver.line_search import Point
from softmax_lib._solver.objective import LogOdds, Objective
from softmax_lib._solver.stopping import Goal

X, y = simulated(200, 3, 5)
A, WEIGHTS, PENALTY = add_intercept(X), np.linspace(0.5, 1.5, 200), np.array([0.0, 1, 2, 3])


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_the_objective_and_its_derivatives_are_those_of_the_specification(form):
    f = Objective(form(A), y, WEIGHTS, 5, PENALTY)
    theta = f.centred(np.random.default_rng(0).normal(size=(5, 4)))
    point, penalty = Point.at(f, theta), (PENALTY * theta**2).sum() / 2
    assert point.value == pytest.approx(penalty - log_likelihood(theta, A, y, WEIGHTS))
    assert_allclose(point.gradient(f), PENALTY * theta - gradient(theta, A, y, WEIGHTS))
    H = np.kron(np.eye(5) - 1 / 5, np.diag(PENALTY)) - hessian(theta, A, y, WEIGHTS)
    assert_allclose(f.hessian(point.slopes, np.arange(5) > 0), H[4:, 4:])


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_log_odds_are_the_same_objective_in_one_row(form):
    f = LogOdds(form(A), y % 2, WEIGHTS, 2, PENALTY / 2)
    point = Point.at(f, np.array([[0.3, -1, 2, 0.5]]))
    theta = f.unpacked(point.theta)
    penalty, given = (PENALTY * theta**2).sum() / 2, (theta, A, y % 2, WEIGHTS)
    assert point.value == pytest.approx(penalty - log_likelihood(*given))
    assert_allclose(point.gradient(f), (PENALTY * theta - gradient(*given))[1:])
    assert_allclose(f.hessian(point.slopes, f.free), np.diag(PENALTY / 2) - hessian(*given)[4:, 4:])


@pytest.mark.parametrize("name", ["diagonal", "shared", "blocks", "sampled", "exact"])
def test_every_preconditioner_descends_to_the_optimum(name, monkeypatch):
    monkeypatch.setattr(schedule, "prices", lambda f: {getattr(preconditioners, name): 1.0})
    fit = minimise(Objective(A, y, WEIGHTS, 5, PENALTY), np.zeros((5, 4)), Goal(1e-14, 100))
    assert fit.converged
    assert_allclose(gradient(fit.theta, A, y, WEIGHTS), PENALTY * fit.theta, atol=1e-5)


@pytest.mark.parametrize("seed", range(120))
def test_awkward_problems_reach_the_optimum_found_in_100_digits(seed):
    X, y, weights, l2, intercept, _ = awkward(seed)
    model = SoftmaxRegression(l2, intercept)
    try:
        model.fit(X if seed % 4 else sparse.csr_array(X), y, weights)
    except SeparationError as error:
        assert l2 == 0
        A = (add_intercept(X) if intercept else X).astype(float)
        round_off = 1e-14 * np.abs(A) @ np.abs(error.direction).max(axis=0)[:, None]
        found = margins(error.direction, A, y)
        assert (found >= -round_off - 1e-9 * found.max()).all()
        assert (found > 100 * round_off).any()
    else:
        assert relative_gap(model, X, y, weights) < 1e-6


@pytest.mark.parametrize("seed", range(60))
def test_awkward_problems_large_enough_for_float32_and_sampling_reach_the_optimum(seed):
    X, y, weights, l2, intercept, _ = awkward(seed, [3000, 9000][seed % 2], 24, 5)
    X = X.astype(float)
    model = SoftmaxRegression(l2 or 1e-2, intercept)
    model.fit(X if seed % 5 else sparse.csr_array(X), y, weights)
    assert float_gap(model, X, y, weights) < 1e-6


@pytest.mark.parametrize("seed", range(40))
def test_messy_tables_reach_the_optimum(seed):
    X, y, weights, l2, intercept = messy(seed)
    X = X[:, :20]  # so that the reference is quick
    model = SoftmaxRegression(l2 or 1e-2, intercept).fit(X, y, weights)
    assert float_gap(model, X, y, weights) < 1e-6


def test_the_references_see_a_fit_that_is_slightly_off():
    model = SoftmaxRegression().fit(X, y)
    best = penalised_loss(model, X, y)
    model.coef_ = model.coef_ * 1.01
    gap = penalised_loss(model, X, y) / best - 1
    assert float_gap(model, X, y) == pytest.approx(gap, rel=1e-3)
    assert relative_gap(model, X, y, np.ones(200)) == pytest.approx(gap, rel=1e-3)


@pytest.mark.parametrize(
    ("shape", "form"),
    [
        ((20_000, 40, 6), np.asarray),
        ((40, 500, 3), np.asarray),
        ((600, 700, 40), lambda X: sparse.csr_array(X * (X > 2))),
        ((1500, 3, 120), np.asarray),
        ((300, 2500, 4), lambda X: sparse.csr_array(X * (X > 2))),
        ((300, 2500, 4), lambda X: sparse.csr_array(X * (abs(X) > 3))),
    ],
    ids=["tall", "wide", "sparse with many classes", "many classes", "sparse", "rare columns"],
)
def test_large_fits_match_a_tightly_converged_scikit_learn(shape, form):
    X, y = simulated(*shape)
    X, y = form(X), np.unique(y, return_inverse=True)[1]
    peer = LogisticRegression(solver="newton-cg", tol=1e-9).fit(X, y)
    model = SoftmaxRegression().fit(X, y)
    assert penalised_loss(model, X, y) <= penalised_loss(peer, X, y) * (1 + 1e-6)
    assert_allclose(model.coef_.sum(axis=0), 0, atol=1e-10)
    assert abs(model.intercept_.sum()) < 1e-10


def test_the_same_data_give_the_same_model_although_rows_are_sampled():
    X, y = simulated(20_000, 10, 3)
    assert (SoftmaxRegression().fit(X, y).coef_ == SoftmaxRegression().fit(X, y).coef_).all()


@pytest.mark.parametrize("is_sparse", [False, True])
def test_a_fit_needs_less_memory_than_a_dense_copy_of_x(is_sparse):
    X, y = simulated(30_000, 100, 3)
    given = sparse.csr_array(X * (X > 2)) if is_sparse else X
    tracemalloc.start()
    SoftmaxRegression().fit(given, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes


@pytest.mark.parametrize("l2", [1e-10, 1e-20, 1e-60])
def test_a_faint_penalty_on_separated_classes_balances_the_loss(l2):
    slope = SoftmaxRegression(l2).fit([[-1], [1]], [0, 1]).coef_[0, 0]
    assert 2 / (1 + np.exp(slope)) == pytest.approx(l2 * slope / 2, rel=1e-4, abs=0)
