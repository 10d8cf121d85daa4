"""The numbered equations of "Why exp, and when it is wrong"."""

import numpy as np
import pytest
import sympy as sp
from algebra import same, softmax, vector
from numpy.testing import assert_allclose
from scipy import integrate, linalg, stats

import softmax_lib as lib
from tools.equations import checks, definition

m, n, K = 30, 2, 3


def fitted():
    """Features, one-hot labels, the maximum-likelihood estimate and its probabilities."""
    rng = np.random.default_rng(14)
    X, Y = lib.add_intercept(rng.normal(size=m)), np.eye(K)[rng.integers(K, size=m)]
    theta = lib.fit_softmax(X, Y)
    return X, Y, theta, lib.softmax(X @ theta.T)


@checks("eq-maxent-constraint", r"""Q^\top X = Y^\top X.""")
def test_the_constraint_fixes_each_class_total_and_the_fit_meets_it():
    X, Y, _, P = fitted()
    totals = [X[Y[:, k] == 1].sum(axis=0) for k in range(K)]
    assert_allclose(Y.T @ X, totals)
    assert_allclose(P.T @ X, totals, atol=1e-8)


@checks(
    "eq-maximum-entropy",
    r"""\sum_i H\bigl(q^{(i)}\bigr) \;\le\; \sum_i H\bigl(p^{(i)}\bigr) \;=\; -J(\hat\Theta),""",
)
def test_the_fit_has_the_most_entropy_of_all_that_match_the_totals():
    X, Y, theta, P = fitted()
    most = stats.entropy(P, axis=1).sum()
    assert_allclose(most, -lib.log_likelihood(theta, X, Y))

    rng = np.random.default_rng(0)
    keep_totals, keep_sums = linalg.null_space(X.T), linalg.null_space(np.ones((1, K)))
    for size in np.geomspace(1e-3, 1, 50):
        change = keep_totals @ rng.normal(size=(m - n, K - 1)) @ keep_sums.T
        Q = P + size * P.min() * change / np.abs(change).max()
        assert_allclose(Q.T @ X, Y.T @ X, atol=1e-8)
        assert stats.entropy(Q, axis=1).sum() < most


@checks(
    "eq-gaussian-softmax",
    r"""p = \operatorname{softmax}(b + Wu), \qquad w_k = \Sigma^{-1}\mu_k,
    \qquad b_k = \ln\pi_k - \tfrac12\,\mu_k^\top \Sigma^{-1} \mu_k.""",
)
def test_bayes_rule_for_gaussians_with_one_covariance_is_a_linear_softmax():
    rng = np.random.default_rng(1)
    priors, means, U = rng.dirichlet(np.ones(K)), rng.normal(size=(K, n)), rng.normal(size=(m, n))
    covariance = np.array([[2, 0.7], [0.7, 0.5]])
    joint = priors * np.array([stats.multivariate_normal(mu, covariance).pdf(U) for mu in means]).T

    inverse = np.linalg.inv(covariance)
    W = np.array([inverse @ mu for mu in means])
    b = np.log(priors) - [mu @ inverse @ mu / 2 for mu in means]
    assert_allclose(lib.softmax(b + U @ W.T), joint / joint.sum(axis=1, keepdims=True))


definition("eq-gumbel", r"""\Pr(\varepsilon \le t) = \exp\bigl(-e^{-t}\bigr).""")


def test_numpy_draws_the_gumbel_distribution_of_the_text():
    noise, t = np.random.default_rng(2).gumbel(size=(100_000, 1)), np.linspace(-2, 4, 7)
    assert_allclose(np.mean(noise <= t, axis=0), np.exp(-np.exp(-t)), atol=0.006)


@checks(
    "eq-gumbel-max",
    r"""\Pr\bigl(z_k + \varepsilon_k \text{ is the largest}\bigr) = \operatorname{softmax}(z)_k.""",
)
@pytest.mark.parametrize("z", [[0.3, -1], [2, 1, 0], [1, 1, -3, 0.5]])
def test_the_best_gumbel_utility_wins_with_its_softmax_probability(z):
    t = np.linspace(-8, 40, 2001)[:, None]
    density, below = stats.gumbel_r.pdf(t, z), stats.gumbel_r.cdf(t, z)
    wins = [density[:, k] * np.delete(below, k, axis=1).prod(axis=1) for k in range(len(z))]
    assert_allclose(integrate.trapezoid(wins, t[:, 0]), lib.softmax(z))


@checks(
    "eq-iia",
    r"""\frac{p_k}{p_l} = e^{z_k - z_l}, \quad \text{whatever other options there are.}""",
)
@pytest.mark.parametrize("options", [2, 3, 5])
def test_the_odds_between_two_options_ignore_the_others(options):
    z = vector("z", options)
    p = softmax(z)
    assert same(p[0] / p[1], sp.exp(z[0] - z[1]))
