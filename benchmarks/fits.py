"""Time to come within 1e-6 of the optimal objective, beside scikit-learn and cyanure."""

import multiprocessing
import os
import warnings
from dataclasses import dataclass
from functools import cache, partial
from importlib.util import find_spec
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import log_softmax

from benchmarks import data
from benchmarks.measure import duration, heading, peak_megabytes, row, timed
from softmax_lib import SoftmaxRegression
from softmax_lib._checks.frames import from_table
from softmax_lib._solver import fit_penalised
from softmax_lib.peers import sklearn_penalty

GAP = 1e-6
load = cache(data.load)


def objective(X: Any, y: Any, coef: Any, intercept: Any) -> float:
    """-J + ||coef||^2 / 2, by SciPy. A single row of log-odds is shared between two classes."""
    if len(coef) == 1:
        coef, intercept = np.vstack([-coef, coef]) / 2, np.hstack([-intercept, intercept]) / 2
    logs = log_softmax(X @ coef.T + intercept, axis=1)
    return float(np.sum(coef**2) / 2 - logs[np.arange(len(y)), y].sum())


def _ready(source: str) -> None:
    from sklearn.linear_model import LogisticRegression

    warnings.simplefilter("ignore")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # cyanure prints advice from compiled code
    load(source)
    LogisticRegression().fit([[0], [1]], [0, 1])


def _peer(source: str, solver: str, tol: float) -> tuple[float, float]:
    """A peer's time and objective."""
    X, y = load(source)
    K = y.max() + 1
    strength = 0.5 if K == 2 else 1
    if solver == "cyanure":
        from cyanure.estimators import Classifier

        X = sparse.csr_matrix(X) if sparse.issparse(X) else X
        loss = "logistic" if K == 2 else "multiclass-logistic"
        settings = {
            "lambda_1": strength / len(y),
            "tol": tol,
            "max_iter": 100_000,
            "verbose": False,
        }
        seconds, model = timed(lambda: Classifier(loss, "l2", True, **settings).fit(X, y), 0.1)
        coef = np.reshape(model.coef_, (X.shape[1], -1)).T
    else:
        from sklearn.linear_model import LogisticRegression

        solver, _, scaling = solver.partition(" ")
        model = LogisticRegression(solver=solver, tol=tol, max_iter=100_000, random_state=0)
        model.set_params(**sklearn_penalty(strength))
        if scaling:  # liblinear penalises the intercept, unless its column is made large
            model.set_params(intercept_scaling=float(scaling))
        seconds, coef = timed(lambda: model.fit(X, y), 0.1)[0], model.coef_
    return seconds, objective(X, y, coef, np.ravel(model.intercept_))


@dataclass
class Peers:
    """Runs other libraries in a child process, which is ended if a run outlasts its limit."""

    source: str
    best_value: float
    pool: Any = None

    def fastest(self, solver: str, limit: float) -> tuple[float, float] | None:
        """The time and tolerance of the loosest run that closes the gap, if one does in time."""
        tol = 1e-3 if solver.startswith(("newton", "lbfgs")) else 1e-2
        while tol > 1e-13:
            seconds, gap = self._run(solver, tol, limit)
            if gap <= GAP:
                looser, gap = self._run(solver, 3 * tol, limit) if seconds < 10 else (0, np.inf)
                return min((seconds, tol), (looser if gap <= GAP else np.inf, 3 * tol))
            if seconds >= limit:
                break
            tol /= 100 if gap > 1e-2 else 10
        return None

    def _run(self, solver: str, tol: float, limit: float) -> tuple[float, float]:
        if self.pool is None:
            self.pool = multiprocessing.get_context("spawn").Pool(1)
            self.pool.apply(_ready, [self.source])
        try:
            seconds, value = self.pool.apply_async(_peer, [self.source, solver, tol]).get(limit + 1)
        except multiprocessing.TimeoutError:
            self.close()
            return np.inf, np.inf
        self.best_value = min(self.best_value, value)
        return seconds, value / self.best_value - 1

    def close(self) -> None:
        """End the child."""
        if self.pool is not None:
            self.pool.terminate()
            self.pool = None


def _solvers(K: int, n: int, is_sparse: bool) -> list[str]:
    """scikit-learn's solvers, the likely winner first, since its time then limits the others."""
    newton = ["newton-cholesky"] * int(K * n <= 4000)
    liblinear = ["liblinear 10", "liblinear 100"] * int(K == 2)  # it has no softmax model
    rest = ["newton-cg", "lbfgs", *liblinear, "saga"]
    return [*rest, "sag", *newton] if is_sparse else [*newton, *rest]


def compare(sources: list[str], cap: float) -> None:
    """Print the table of fits."""
    heading(
        "Fitting",
        *("data", "m x n, K", "ours", "gap", "best scikit-learn", "solver, tol", "speed-up"),
        *("cyanure", "extra MB", "X in MB"),
    )
    ratios, bounded = [], False
    for source in sources:
        X, y = data.load(source)
        (m, n), K = X.shape, y.max() + 1
        fit = partial(SoftmaxRegression().fit, X, y)
        memory = peak_megabytes(fit)
        ours, model = timed(fit, 2.0)
        tight = fit_penalised(from_table(X, y, None, True), 1.0, every_digit=True).theta
        peers = Peers(source, objective(X, y, tight[:, 1:], tight[:, 0]))
        best = limit = min(cap, 1 + 100 * ours)
        winner = None
        for solver in _solvers(K, n, sparse.issparse(X)):
            result = peers.fastest(solver, best)
            if result and result[0] < best:
                best, winner = result[0], f"{solver}, {result[1]:.0e}"
        cyanure, patience = "not installed", min(limit, 1 + 4 * ours)
        if find_spec("cyanure"):
            result = peers.fastest("cyanure", patience)
            cyanure = duration(result[0]) if result else f"not in {duration(patience)}"
        peers.close()
        gap = objective(X, y, model.coef_, model.intercept_) / peers.best_value - 1
        size = X.data.nbytes + X.indices.nbytes if sparse.issparse(X) else X.nbytes
        over = "" if winner else "> "
        row(
            *(data.title(source), f"{m:,} x {n:,}, {K}", duration(ours), f"{max(gap, 0):.0e}"),
            *(over + duration(best), winner or "none in time", f"{over}{best / ours:.1f}x"),
            *(cyanure, f"{memory:.1f}", f"{size / 1e6:.1f}"),
        )
        if m > 1000:
            ratios.append(best / ours)
            bounded |= not winner
    if ratios:
        mean = f"{'at least ' * bounded}{np.exp(np.log(ratios).mean()):.1f}x"
        print(f"\nGeometric mean over the {len(ratios)} sets of more than 1,000 rows: {mean}.")


def growth() -> None:
    """Print time and memory at m and 10 m rows, drawn from one model."""
    heading("Ten times the rows", "m x n, K", "time", "steps", "extra MB", "X in MB")
    rng = np.random.default_rng(0)
    X = rng.normal(size=(500_000, 50)) @ rng.normal(size=(50, 50))
    y = (X @ rng.normal(size=(50, 8)) / 30 + rng.gumbel(size=(len(X), 8))).argmax(axis=1)
    for m in (50_000, 500_000):
        fit = partial(SoftmaxRegression().fit, X[:m], y[:m])
        memory, (seconds, model) = peak_megabytes(fit), timed(fit, 2.0)
        row(f"{m:,} x 50, 8", duration(seconds), model.n_iter_, f"{memory:.0f}", m * 400 // 10**6)
