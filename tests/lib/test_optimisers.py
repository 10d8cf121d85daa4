import os
import subprocess
import sys
from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from softmax_lib import (
    add_intercept,
    cross_entropy,
    datasets,
    gradient,
    gradient_ascent,
    likelihood,
    newton,
    optimisers,
    softmax,
    stochastic_gradient_ascent,
)

OPTIMISERS = [gradient_ascent, stochastic_gradient_ascent, newton]

# One binary feature, so the best probabilities are the observed frequencies.
COUNTS = np.array([[3, 2, 1], [1, 2, 4]])
FREQUENCIES = COUNTS / COUNTS.sum(axis=1, keepdims=True)
U, y = np.repeat([0, 1], COUNTS.sum(axis=1)), np.repeat([0, 1, 2] * 2, COUNTS.ravel())
X = add_intercept(U)


def probabilities(run, X=X):
    return softmax(X[[0, -1]] @ run.theta.T)


def test_each_optimiser_reaches_the_closed_form():
    assert_allclose(probabilities(gradient_ascent(X, y, 1.5, 600)), FREQUENCIES, atol=1e-9)
    assert_allclose(probabilities(newton(X, y)), FREQUENCIES, atol=1e-12)
    run = stochastic_gradient_ascent(X, y, lambda t: 1 / (1 + t / 50), epochs=1000, batch_size=4)
    assert_allclose(probabilities(run), FREQUENCIES, atol=5e-3)


@pytest.mark.parametrize("u", [U + 2020, U * 1e-8, U * 1e8], ids=["years", "tiny", "huge"])
def test_newton_does_not_mind_the_units(u):
    X = add_intercept(u)
    assert_allclose(probabilities(newton(X, y), X), FREQUENCIES, atol=1e-7)


@pytest.mark.parametrize(
    "columns",
    [
        lambda u: [u**0, 20240301 + 9 * u],
        lambda u: [u**0, 1.7e12 + 1000 * u],
        lambda u: [u**0, 1e-200 * u],
        lambda u: [1e200 * u**0, 1e200 + 1e192 * u],
        lambda u: [20240301 + 9 * u, 19991231 - 30 * u],
        lambda u: [1 + u, 1 + u + 1e-9 * u],
        lambda u: [u**0, 0 * u, 20240301 + 9 * u, 0.1 * u**0, 20240301 + 9 * u, 1 - u],
    ],
    ids=["dates", "milliseconds", "tiny", "huge", "no ones", "nearly equal", "dependent"],
)
@pytest.mark.parametrize("copies", [1, 500])
def test_newton_reaches_the_entropy_of_a_table_however_its_rows_are_coded(columns, copies):
    u = np.repeat([0.0, 1.0], 10 * copies)
    labels = np.repeat([0, 1, 0, 1], copies * np.array([8, 2, 2, 8]))
    X = np.column_stack(columns(u))
    run = newton(X, labels)
    assert run.loss[-1] == pytest.approx(-0.8 * np.log(0.8) - 0.2 * np.log(0.2), abs=1e-6)
    assert_allclose(probabilities(run, X), [[0.8, 0.2], [0.2, 0.8]], atol=1e-5)


@given(st.integers(0, 999))
def test_newton_takes_the_same_path_after_any_change_of_coordinates(seed):
    rng = np.random.default_rng(seed)
    X, Y = rng.normal(size=(30, 4)), rng.dirichlet(np.ones(3), 30)
    left, right = np.linalg.qr(rng.normal(size=(2, 4, 4))).Q
    change = left * [1, 1e-3, 1e-6, 1e-9] @ right * 10.0 ** rng.integers(-50, 50, 4)
    plain, changed = newton(X, Y), newton(X @ change, Y)
    assert_allclose(changed.loss[[1, 2, -1]], plain.loss[[1, 2, -1]], atol=1e-6)
    assert_allclose(X @ change @ changed.theta.T, X @ plain.theta.T, atol=1e-4)


def test_newton_ignores_a_row_of_no_weight_however_large_it_is():
    run = newton(np.vstack([X, [1, 1e30]]), [*y, 0], sample_weight=[1] * len(y) + [0])
    assert_allclose(probabilities(run), FREQUENCIES, atol=1e-12)


def test_newton_stops_by_itself_on_separable_data():
    run = newton(add_intercept(np.arange(6)), [0, 0, 1, 1, 2, 2], steps=1000)
    assert len(run.loss) < 50 and run.loss[-1] < 1e-12


@pytest.mark.parametrize("optimiser", OPTIMISERS)
def test_input_is_checked_once_and_not_at_every_step(optimiser, monkeypatch):
    check = Mock(wraps=optimisers.checked)
    for module in optimisers, likelihood:
        monkeypatch.setattr(module, "checked", check)
    assert len(optimiser(X, y).loss) > 3 and check.call_count == 1


@given(st.integers(0, 999))
def test_newton_never_goes_downhill_and_ends_on_level_ground(seed):
    rng = np.random.default_rng(seed)
    X, Y = rng.normal(size=(9, 2)), rng.dirichlet(np.ones(3), 9)
    run = newton(X, Y, theta=3 * rng.normal(size=(3, 2)))
    assert np.all(np.diff(run.loss) < 1e-12)
    assert_allclose(gradient(run.theta, X, Y), 0, atol=1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_newton_recovers_from_a_start_that_saturates_the_probabilities(seed):
    data = datasets.load_penguins(["bill_length_mm", "flipper_length_mm"])
    X, start = add_intercept(data.X), np.random.default_rng(seed).normal(size=(3, 3))
    assert_allclose(gradient(newton(X, data.y, theta=start).theta, X, data.y), 0, atol=1e-6)


def test_one_batch_of_everything_is_gradient_ascent():
    run = stochastic_gradient_ascent(X, y, 0.5, epochs=7, batch_size=1000)
    assert_allclose(run.theta, gradient_ascent(X, y, 0.5, steps=7).theta)


def test_every_example_counts_the_same_in_an_epoch_with_a_short_last_batch():
    weights = np.arange(1.0, 14)
    run = stochastic_gradient_ascent(X, y, 1e-9, 1, batch_size=5, sample_weight=weights)
    expected = 1e-9 / 5 * gradient(np.zeros((3, 2)), X, y, weights / weights.mean())
    assert_allclose(run.theta, expected, rtol=1e-6)


def test_the_seed_decides_the_run():
    first, again, other = (stochastic_gradient_ascent(X, y, 1, 3, 2, seed=s) for s in (4, 4, 5))
    assert_array_equal(first.theta, again.theta)
    assert not np.allclose(first.theta, other.theta)


@pytest.mark.parametrize("optimiser", OPTIMISERS)
def test_the_history_holds_the_loss_of_each_monitored_point(optimiser):
    start = np.arange(6.0).reshape(3, 2)
    start.flags.writeable = False
    run = optimiser(X, y, theta=start, monitor=np.copy)
    assert_array_equal(run.monitored[[0, -1]], [start, run.theta])
    assert_allclose(run.loss, [cross_entropy(X @ theta.T, y) for theta in run.monitored])


@pytest.mark.parametrize("optimiser", OPTIMISERS)
def test_counts_give_the_same_run_as_the_rows_they_stand_for(optimiser):
    assert_allclose(optimiser(X[[0, -1]], COUNTS).theta, optimiser(X, y).theta, atol=1e-12)


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"step_size": -1}, "step_size"),
        ({"step_size": lambda t: np.nan}, "step_size"),
        ({"epochs": 2.5}, "epochs"),
        ({"batch_size": 0}, "batch_size"),
        ({"sample_weight": np.zeros(13)}, "zero"),
        ({"y": np.zeros(13)}, "one class"),
        ({"y": y[:, None]}, "one class"),
        ({"y": y * 1e12}, "class index"),
    ],
)
def test_bad_settings_are_refused_with_the_cause(options, cause):
    with pytest.raises(ValueError, match=cause):
        stochastic_gradient_ascent(**{"X": X, "y": y} | options)


def test_newton_refuses_a_hessian_that_is_too_large():
    with pytest.raises(ValueError, match="5,000"):
        newton(np.ones((2, 3000)), [0, 1])


def test_only_a_long_run_shows_progress():
    script = """
import sys, time
from softmax_lib import optimisers
optimisers._PROGRESS_DELAY = 60
optimisers.stochastic_gradient_ascent([[1], [2]], [0, 1], epochs=3)
print("second run", file=sys.stderr)
optimisers._PROGRESS_DELAY, pause = 0.01, lambda theta: time.sleep(0.15)
optimisers.stochastic_gradient_ascent([[1], [2]], [0, 1], epochs=3, monitor=pause)
"""
    environment = {k: v for k, v in os.environ.items() if k != "TQDM_DISABLE"}
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, env=environment)
    short, long = result.stderr.split(b"second run")
    assert short == b"" and b"epochs" in long and b"3/3" in long
