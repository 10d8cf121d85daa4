"""The numbered equations of "Reading the coefficients"."""

from itertools import product

import numpy as np
import sympy as sp
from algebra import label, matrix, same, softmax, vector
from numpy.testing import assert_allclose

import softmax_lib
from tools.equations import checks

n, K = 2, 4
THETA = np.array([[0.0, 0.0], [0.4, -0.7], [-0.3, 0.5], [0.2, 0.1]])
X = softmax_lib.add_intercept([-1.0, 0.0, 0.5, 2.0])
P = softmax_lib.softmax(X @ THETA.T)
INFORMATION = -softmax_lib.hessian(THETA, X, P)[n:, n:]


def fit_counts(counts):
    """The fit to a table with a row of class counts for each row of X, made whole."""
    features, classes = np.repeat(X[:, 1:], K, axis=0), np.tile(np.arange(K), len(X))
    return softmax_lib.infer(features, classes, counts.round().ravel())


@checks(
    "eq-odds-ratio",
    r"""\frac{\text{odds after}}{\text{odds before}} = e^{a\,(\theta_{kj} - \theta_{lj})}.""",
)
def test_raising_a_feature_multiplies_the_odds_by_the_same_factor_for_everyone():
    theta, x, a = matrix("theta", K, n), vector("x", n), sp.Symbol("a", real=True)
    for j, (k, rival) in product(range(n), [(0, 1), (2, 1)]):
        before, after = softmax(theta * x), softmax(theta * (x + a * sp.eye(n)[:, j]))
        ratio = (after[k] / after[rival]) / (before[k] / before[rival])
        assert same(ratio, sp.exp(a * (theta[k, j] - theta[rival, j])))


@checks(
    "eq-marginal-effect",
    r"""\frac{\partial p_k}{\partial x_j} = \sum_l p_k(\delta_{kl} - p_l)\,\theta_{lj}
    = p_k \Bigl(\theta_{kj} - \sum_l p_l\,\theta_{lj}\Bigr).""",
)
def test_a_probability_rises_if_its_coefficient_is_above_the_weighted_average():
    x = vector("x", n)
    derivative = sp.lambdify(list(x), softmax(sp.Matrix(THETA) * x).jacobian(x))
    for features, p in zip(X, P, strict=True):
        routes = (p[:, None] * (np.eye(K) - p)) @ THETA
        assert_allclose(derivative(*features), routes)
        assert_allclose(routes, p[:, None] * (THETA - p @ THETA))


@checks(
    "eq-label-covariance",
    r"""\operatorname{E}\bigl[(y_k - p_k)(y_l - p_l)\bigr]
    = \delta_{kl}\,p_k - p_k p_l = A_{kl}.""",
)
def test_the_covariance_of_a_label_is_the_jacobian_of_softmax():
    def covariance(p):
        residuals = [sp.eye(K)[:, c] - p for c in range(K)]
        return sum((p[c] * r * r.T for c, r in enumerate(residuals)), sp.zeros(K))

    p, z = label(K), vector("z", K)
    assert same(covariance(p), sp.diag(*p) - p * p.T)
    difference = covariance(softmax(z)) - softmax(z).jacobian(z)
    assert_allclose(sp.lambdify(list(z), difference)(2, 1, -0.5, 0.3), 0, atol=1e-14)


@checks(
    "eq-information-identity",
    r"""\operatorname{E}[g] = 0, \qquad \operatorname{Cov}(g) = \mathcal I
    \qquad \text{at the true } \theta.""",
)
def test_over_all_labellings_the_gradient_has_mean_zero_and_the_curvature_as_covariance():
    labellings = np.array(list(product(range(K), repeat=len(X))))
    chances = P[np.arange(len(X)), labellings].prod(axis=1)
    g = np.array([softmax_lib.gradient(THETA, X, y)[1:].ravel() for y in labellings])
    assert_allclose(chances @ g, 0, atol=1e-14)
    assert_allclose(np.cov(g.T, aweights=chances, ddof=0), INFORMATION)


@checks(
    "eq-covariance",
    r"""\operatorname{Cov}(\hat\theta) \approx \mathcal I^{-1}\,\mathcal I\,\mathcal I^{-1}
    = \mathcal I^{-1}.""",
)
def test_repeated_surveys_scatter_with_the_inverse_of_the_information():
    rng, copies = np.random.default_rng(0), 500
    fits = [fit_counts(rng.multinomial(copies, P)) for _ in range(1500)]
    information = copies * INFORMATION
    inverse = np.linalg.inv(information)
    root = np.linalg.cholesky(inverse @ information @ inverse)
    whitened = np.linalg.solve(root, np.array([fit.coef.ravel() for fit in fits]).T)
    assert_allclose(np.cov(whitened), np.eye(len(root)), atol=0.12)
    # The mean of the six variances has a standard error of 0.015, so it shows a factor of 1.1.
    assert_allclose(whitened.var(axis=1, ddof=1).mean(), 1, atol=0.045)
    assert_allclose(np.mean([fit.se.ravel() ** 2 for fit in fits], 0), inverse.diagonal(), 0.02)


@checks(
    "eq-wald-lr",
    r"""2\,(J_{\text{full}} - J_{\text{reduced}}) \approx \hat b^\top V^{-1} \hat b.""",
)
def test_the_two_statistics_converge_as_the_effect_shrinks_and_the_sample_grows():
    for effect in 0.1, 0.01, 0.001:
        counts = (1e4 / effect**2 * softmax_lib.softmax(X @ (THETA * [1, effect]).T)).round()
        full, totals = fit_counts(counts), counts.sum(axis=0)
        reduced = totals @ np.log(totals / totals.sum())
        b, V = full.coef[:, 1], full.covariance[1::n, 1::n]
        assert_allclose(2 * (full.log_likelihood - reduced), b @ np.linalg.solve(V, b), rtol=effect)
