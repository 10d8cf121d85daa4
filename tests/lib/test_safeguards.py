"""For each safeguard in docs/solver.md, a problem that goes wrong without it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hard_problems import float_gap, penalised_loss, simulated, with_outliers
from messy_tables import messy
from numpy.testing import assert_allclose
from scipy import sparse

from softmax_lib import SoftmaxRegression, add_intercept, infer
from softmax_lib._checks.frames import from_table
from softmax_lib._solver import fit_penalised, lbfgs, optimum, preconditioners, schedule
from softmax_lib._solver.collinearity import untangled
from softmax_lib._solver.coordinates import coordinates
from softmax_lib._solver.line_search import Point, line_search
from softmax_lib._solver.objective import LogOdds, Objective
from softmax_lib._solver.stopping import Goal, Stopping


def solved(X, y, l2=1.0, weights=None):
    """The fit, once plain Newton steps have failed to improve on it."""
    model = SoftmaxRegression(l2).fit(X, y, weights)
    assert float_gap(model, X.toarray() if sparse.issparse(X) else X, y, weights) < 1e-6
    return model


def solved_despite_outliers(X, y):
    """Outliers blind plain Newton steps too, so also compare with a fit to every digit."""
    model, theta = (
        solved(X, y),
        fit_penalised(from_table(X, y, None, True), 1, every_digit=True).theta,
    )
    best = SoftmaxRegression()
    best.intercept_, best.coef_ = theta[:, 0], theta[:, 1:]
    assert penalised_loss(model, X, y) < penalised_loss(best, X, y) * (1 + 1e-6)


def in_mixed_units(shape, seed, largest=5):
    """Some columns are so large that the penalty has no hold on them, and others are not."""
    X, y = simulated(*shape, seed)
    return X * 10.0 ** np.random.default_rng(seed).integers(-5, largest + 1, shape[1]), y


# Coordinates


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_centring(form):
    X, y = simulated(6000, 25, 3)
    X = (4 * X).round()
    moved = SoftmaxRegression().fit(form(X + 1e14), y)
    assert_allclose(moved.coef_, solved(X, y).coef_, atol=1e-3)


@pytest.mark.parametrize("l2", [0, 1])
@pytest.mark.parametrize("code", [-3.4e38, 1e30, 1e20, 1e308])
@pytest.mark.parametrize("shape", [(500, 2, 3), (40, 100, 3)], ids=["tall", "wide"])
def test_limit_on_spreads(shape, code, l2):
    X, y = simulated(*shape)
    X[:10, 1] = code
    with pytest.raises(ValueError, match="column 'x1' of X holds .* code for a gap"):
        SoftmaxRegression(l2).fit(pd.DataFrame(X).add_prefix("x"), y)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_spread_of_a_rare_column(form):
    X, y = simulated(5000, 2, 3)
    X[:, 1] = np.isin(np.arange(5000), np.arange(1, 13))
    ones = SoftmaxRegression(0).fit(form(X), y)
    assert_allclose(SoftmaxRegression(0).fit(form(X * 1e20), y).coef_ * 1e20, ones.coef_, rtol=1e-5)


@pytest.mark.parametrize("values", [[0.3, 0.1 + 0.2, 0.1 + 0.2, 0.9], [0, 0.1 + 0.2 - 0.3, 1, 2]])
def test_dust_is_not_a_spread(values):
    X, y = simulated(500, 2, 3)
    X[:, 1] = np.resize(values, 500)
    solved(X, y, l2=0)


@pytest.mark.parametrize("l2", [0, 1])
def test_a_common_code_is_not_the_spread(l2):
    x, y = simulated(40, 1, 2)
    alone = SoftmaxRegression(l2).fit(x, y)
    y = np.append(y, alone.predict([[-1e9]] * 160))  # so that these rows add no loss
    model = SoftmaxRegression(l2).fit(np.vstack([x, [[-1e9]] * 160]), y)
    assert_allclose(model.coef_, alone.coef_, rtol=1e-4)
    with pytest.raises(ValueError, match="column 0 of X holds -3.4e.38"):
        SoftmaxRegression(l2).fit(np.vstack([x, [[-3.4e38]] * 160]), y)


def test_narrowing_is_not_blamed():
    X, y = simulated(10, 30, 3)[0], np.arange(10) % 3
    X[:, 7] = np.arange(10) == 3
    fits = [SoftmaxRegression().fit(X * np.where(np.arange(30) == 7, s, 1), y) for s in (1e6, 1e38)]
    assert_allclose(fits[0].coef_[:, 8:], fits[1].coef_[:, 8:], atol=1e-3)


def test_floor_on_the_spread():
    X, y = simulated(500, 2, 3)
    assert_allclose(solved(X * [1, 1e-200], y).coef_[:, :1], solved(X[:, :1], y).coef_)


def test_limits_on_weights_and_penalty():
    X, y = simulated(9000, 12, 3)
    light = SoftmaxRegression().fit(X, y, np.where(y == 2, 1e-300, 1))
    assert_allclose(light.coef_[1] - light.coef_[0], solved(X[y < 2], y[y < 2]).coef_[0], atol=2e-3)
    heavy = SoftmaxRegression(1e300).fit(X, y, np.full(9000, 1e-300))
    assert_allclose(heavy.predict_proba(X[:1])[0], np.bincount(y) / 9000, rtol=1e-5)


def test_untangling():
    X, y = simulated(2000, 1, 3)
    year = 2005 + (5 * X).round()
    fits = [infer(np.hstack([t, t**2, t**3]), y) for t in (year, year - 2005)]
    assert fits[0].log_likelihood == pytest.approx(fits[1].log_likelihood, rel=1e-9)
    assert_allclose(fits[0].se[:, -1], fits[1].se[:, -1], rtol=1e-4)


def test_rounding_in_an_offset_is_not_information():
    X, y = simulated(300, 2, 3)
    with pytest.raises(ValueError, match="'x2' is a combination of .*'x0' and 'x1'"):
        infer(np.column_stack([X, X.sum(axis=1) + 1e9]), y)


def test_untangling_keeps_sparse_columns_sparse():
    X, y = simulated(2000, 60, 3)
    X = sparse.csr_array(np.hstack([X * (X > 2)] * 2))
    features = untangled(coordinates(from_table(X, y, None, True), 1e-8, float)).features
    assert features.nnz < 2 * X.nnz


# Precision


def test_float32_gives_up_on_a_flat_direction():
    X, y = simulated(6000, 25, 3)
    X[:, 1] *= 1e6
    X[:, 0] += X[:, 1]  # as an end time is to a start time
    solved(X, y)


def test_float32_is_not_tried_on_far_outliers(monkeypatch):
    types = set()

    def spy(f, *rest):
        types.add(f.X.dtype.name)
        return lbfgs.minimise(f, *rest)

    monkeypatch.setattr(optimum, "minimise", spy)
    solved_despite_outliers(*with_outliers(4, 3e10, (3000, 6, 9)))
    assert types == {"float64"}


def test_float32_gives_up_if_it_does_not_converge(monkeypatch):
    monkeypatch.setattr(optimum, "_SINGLE", replace(optimum._SINGLE, max_steps=1))
    solved(*simulated(6000, 25, 3))


def test_an_unconverged_fit_is_never_returned(monkeypatch):
    monkeypatch.setattr(optimum, "EVERY_DIGIT", replace(optimum.EVERY_DIGIT, max_steps=1))
    with pytest.raises(RuntimeError, match="not converged"):
        SoftmaxRegression().fit(*simulated(200, 3, 4))


@pytest.mark.parametrize("seed", [15, 815])
def test_every_digit_with_outliers(seed):
    X, y, weights, l2, intercept = messy(seed)
    model, best = SoftmaxRegression(l2, intercept).fit(X, y, weights), SoftmaxRegression()
    theta = fit_penalised(from_table(X, y, weights, intercept), l2, every_digit=True).theta
    best.intercept_, best.coef_ = theta[:, 0] * intercept, theta[:, int(intercept) :]
    ours, lowest = (penalised_loss(fit, X, y, weights, l2) for fit in (model, best))
    assert ours < lowest * (1 + 1e-6)


def test_lift():
    f = Objective(np.eye(2), np.arange(2), np.ones(2), 2, np.zeros(2))
    solve = preconditioners._factorised(np.array([[1, 1 + 1e-13], [1 + 1e-13, 1]]), f)
    assert solve(np.ones(2)).sum() == pytest.approx(1, rel=1e-2)


# Preconditioners and their schedule


def test_diagonal_stays_positive():
    f = Objective(np.ones((3, 2)), np.arange(3), np.ones(3), 3, np.zeros(2))
    g = np.array([[0.0, 1], [0, -1], [0, 0]])
    assert 0 < np.vdot(g, preconditioners.diagonal(f, Point.at(f, 0 * g).slopes)(g)) < np.inf


def test_padding():
    X, y = simulated(20_000, 2, 3)
    A = np.column_stack([add_intercept(X), X[:, 0] + (np.arange(20_000) == 7)])
    f = Objective(A, y, np.ones(20_000), 3, np.zeros(4))
    point = Point.at(f, np.zeros((3, 4)))
    g = point.gradient(f)
    assert np.vdot(g, preconditioners.blocks(f, point.slopes)(g)) < point.value


def test_caution():
    X, y = in_mixed_units((300, 250, 14), 0, largest=6)
    assert SoftmaxRegression().fit(X, y).n_iter_ < 2000


@pytest.mark.parametrize("seed", range(4))
def test_renewal(seed):
    assert solved(*with_outliers(seed, 1e7), l2=[1, 1e-4][seed % 2]).n_iter_ < 600


def test_forgetting():
    problems = (with_outliers(seed, 1e8, (3000, 6, 9)) for seed in range(6, 12))
    assert sum(SoftmaxRegression().fit(*problem).n_iter_ for problem in problems) < 850


def test_renewal_after_a_stall(monkeypatch):
    builds = []

    def useless_at_first(f, slopes):
        solve, calls = preconditioners.exact(f, slopes), iter([1] if not builds else [1] * 99)
        builds.append(solve)
        return lambda g: next(calls, 0) * solve(g)

    monkeypatch.setattr(schedule, "prices", lambda f: {useless_at_first: 1e9})
    monkeypatch.setattr(lbfgs, "_PAIRS", 0)
    monkeypatch.setattr(Stopping, "near", lambda self, point, gain: self.gains.append(gain))
    monkeypatch.setattr(Stopping, "steps_left", lambda self, point: np.inf)
    X, y = simulated(200, 3, 4)
    f = Objective(X, y, np.ones(200), 4, np.ones(3))
    assert lbfgs.minimise(f, np.zeros((4, 3)), Goal(1e-12, 30)).converged


def test_line_search_backs_off_quickly_from_a_rise():
    """Two far examples: a steep fall, and then a gentle rise for a very long way."""
    f = LogOdds(np.array([[1e12], [1e10]]), np.array([1, 0]), np.ones(2), 2, np.zeros(1))
    point, direction = Point.at(f, np.array([[-1e-10]])), np.ones((1, 1))
    assert line_search(f, point, direction, f.scores(direction))[0].value < point.value


# Stopping


@pytest.mark.parametrize("seed", range(3))
def test_doubt_of_the_blocks(seed):
    X, y = simulated(3000, 60, 12, seed)
    X[:, 0] = np.where(y < 6, -1, 1) * (1 + np.random.default_rng(seed).random(3000))
    solved(X, y, 1e-3)  # two groups of classes, which the blocks cannot move together


@pytest.mark.parametrize("seed", range(20))
def test_doubt_of_the_whole_hessian(seed):
    X, y = in_mixed_units((1000, 20, 5), seed)
    y[:3] = 5, 6, 6
    solved(X, y, 1e-4)


def test_faded_curvature():
    """Built at the start, even the exact Hessian overstates the curvature of a separated class."""
    X, y = simulated(300, 2, 2)
    f = LogOdds(np.column_stack([X, np.arange(300) == 0]), y, np.ones(300), 2, np.zeros(3))
    plan, start = schedule.Schedule(f), Point.at(f, np.zeros((1, 3)))
    plan.preconditioner(start, 1, np.inf, renew=True)
    stopping, sign = Stopping(f, Goal(1e-6, 1), plan), 2 * y[0] - 1
    for score, trusted in [(0.1, True), (6, False)]:
        point = Point.at(f, np.array([[0, 0, sign * score]]))
        assert stopping.confirmed(point, 0 * point.Z) is trusted


@pytest.mark.parametrize("seed", [3, 4])
def test_outliers_need_a_fresh_preconditioner(seed):
    solved_despite_outliers(*with_outliers(seed, 1e10, (2000, 8, 10)))


def test_outliers_must_be_at_rest():
    X, y = simulated(500, 1, 2)
    without = SoftmaxRegression().fit(X, y)
    X, y = np.vstack([X, [1e9]]), np.append(y, without.predict([[1e9]]))  # on the right side
    f = LogOdds(add_intercept(X), y, np.ones(501), 2, np.array([0, 0.5]), outliers=True)
    fit = lbfgs.minimise(f, np.zeros((2, 2)), Goal(1e-5, 100))
    assert fit.value < penalised_loss(without, X, y) * (1 + 1e-5)


def test_bound():
    X, y = simulated(600, 6000, 3)
    assert SoftmaxRegression().fit(sparse.csr_array((X > 2.3) / 8), y).n_iter_ < 9


@pytest.mark.parametrize("seed", [6, 17, 34])
def test_bound_waits_for_the_intercepts(seed):
    X, y = simulated(9000, 8, 5, seed)
    y[:3] = 5, 6, 6
    solved(X, y, 100)


def test_a_stall_within_the_promise_counts_as_converged():
    X, y = simulated(200, 3, 4)
    f = Objective(X, y, np.ones(200), 4, np.zeros(3))
    assert lbfgs.minimise(f, np.zeros((4, 3)), Goal(0, 500)).converged
