"""Frequencies, sampling weights and clusters."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hard_problems import simulated
from numpy.testing import assert_allclose
from scipy import sparse, stats
from surveys import drawn

from softmax_lib import infer

X_20, Y_20 = np.repeat([[0], [1]], 10, axis=0), np.repeat([0, 1, 0, 1], [6, 4, 4, 6])
SE_20 = np.sqrt(2 / 6 + 2 / 4)


def same(one, other):
    assert_allclose(one.coef, other.coef, rtol=1e-7)
    assert_allclose(one.covariance, other.covariance, rtol=1e-6, atol=1e-12)
    assert one.log_likelihood == pytest.approx(other.log_likelihood)
    assert one.null_log_likelihood == pytest.approx(other.null_log_likelihood)
    assert one.n_observations == other.n_observations
    for heading in "effect", "se", "p":
        assert_allclose(one.marginal_effects()[heading], other.marginal_effects()[heading], 1e-6)


@pytest.mark.parametrize("weight", [1234.5, 0.5, 1e-14, 1e9 + 0.5])
def test_fractional_frequencies_are_refused_and_sent_to_sampling_weight(weight):
    with pytest.raises(ValueError, match="whole number.*sampling_weight"):
        infer(X_20, Y_20, np.full(20, weight))


def test_frequencies_may_be_whole_up_to_round_off():
    fit = infer(X_20, Y_20, np.full(20, 0.1) * 3 * 10)
    assert fit.n_observations == 60 and fit.se[0, 1] == pytest.approx(SE_20 / np.sqrt(3))


@pytest.mark.parametrize("weight", [1234.5, 1, 1e-300, 1e308])
def test_equal_sampling_weights_give_the_plain_error_up_to_the_small_sample_factor(weight):
    fit = infer(X_20, Y_20, sampling_weight=np.full(20, weight))
    assert fit.se[0, 1] == pytest.approx(SE_20 * np.sqrt(20 / 19))
    assert fit.n_observations == 20
    model = infer(X_20, Y_20, sampling_weight=np.full(20, weight), errors="model")
    assert model.se[0, 1] == pytest.approx(SE_20)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_robust_errors_match_statsmodels_with_statas_factor(form):
    X, y = simulated(300, 3, 4)
    peer = sm.MNLogit(y, sm.add_constant(X)).fit(disp=False, cov_type="HC0")
    fit = infer(form(X), y, errors="robust")
    assert_allclose(fit.covariance, np.asarray(peer.cov_params()) * 300 / 299, rtol=1e-6)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_clustered_errors_match_statsmodels_and_tests_use_students_t(form):
    (X, y), groups = simulated(300, 3, 4), np.arange(300) % 23
    options = {"groups": groups, "use_correction": False}
    peer = sm.MNLogit(y, sm.add_constant(X)).fit(disp=False, cov_type="cluster", cov_kwds=options)
    fit = infer(form(X), y, clusters=[f"village {g}" for g in groups])
    assert_allclose(fit.covariance, np.asarray(peer.cov_params()) * 23 / 22, rtol=1e-6)
    assert_allclose(fit.p_values, 2 * stats.t.sf(np.abs(fit.z), 22))
    assert_allclose(fit.intervals(0.9), stats.t.interval(0.9, 22, fit.coef, fit.se))


@pytest.mark.filterwarnings("ignore:cov_type not fully supported")
@pytest.mark.parametrize("clustered", [False, True])
def test_survey_weighted_errors_match_a_weighted_glm(clustered):
    (X, y), groups = simulated(300, 3, 2), np.arange(300) % 23 if clustered else None
    weights = np.random.default_rng(0).lognormal(7, 1, 300)
    model = sm.GLM(y, sm.add_constant(X), sm.families.Binomial(), var_weights=weights)
    options = {"groups": groups, "use_correction": False} if clustered else None
    peer = model.fit(tol=1e-12, cov_type="cluster" if clustered else "HC0", cov_kwds=options)
    fit, G = infer(X, y, sampling_weight=weights, clusters=groups), 23 if clustered else 300
    assert_allclose(fit.coef[0], peer.params, rtol=1e-7)
    assert_allclose(fit.covariance, peer.cov_params() * G / (G - 1), rtol=1e-6)


@pytest.mark.parametrize("seed", range(12))
def test_a_frequency_is_that_many_rows_whatever_else_is_given(seed):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(120, 2)), rng.integers(rng.integers(2, 5), size=120)
    counts, given = rng.integers(4, size=120), {}
    if seed % 2:
        given["sampling_weight"] = rng.lognormal(size=120) * (rng.random(120) > 0.1)
    if seed % 4 > 1:
        given["clusters"] = rng.integers(70, size=120)  # some have only rows of weight zero
    rows = np.repeat(np.arange(120), counts * (given.get("sampling_weight", 1) > 0))
    repeated = infer(X[rows], y[rows], errors="robust", **{k: v[rows] for k, v in given.items()})
    same(infer(X, y, counts, errors="robust", **given), repeated)


@pytest.mark.parametrize("errors", ["model", "robust"])
def test_nothing_depends_on_the_scale_of_the_sampling_weights(errors):
    (X, y), weights = simulated(100, 2, 3), np.random.default_rng(0).lognormal(size=100)
    fits = [infer(X, y, sampling_weight=weights * k, errors=errors) for k in (1e-9, 1e9)]
    same(*fits)
    assert str(fits[0]) == str(fits[1])


def test_clusters_of_one_are_robust_errors_and_copies_in_a_cluster_add_nothing():
    X, y = simulated(100, 2, 3)
    copies = infer(np.tile(X, (3, 1)), np.tile(y, 3), clusters=np.tile(np.arange(100), 3))
    assert_allclose(copies.covariance, infer(X, y, errors="robust").covariance, rtol=1e-7)


def test_robust_errors_keep_their_digits_beside_a_huge_offset():
    X, y = simulated(200, 2, 3)
    X, groups = (X * 1024).round() / 1024, np.arange(200) % 30
    near, far = (infer(X + offset, y, clusters=groups) for offset in (0, 2.0**30))
    assert_allclose(far.se[:, 1:], near.se[:, 1:], rtol=1e-9)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({}, "No weights. Model-based standard errors."),
        ({"sample_weight": Y_20 + 1}, "Frequency weights. Model-based"),
        ({"errors": "robust"}, "No weights. Robust standard errors."),
        ({"sampling_weight": Y_20 + 1}, "Sampling weights. Robust standard errors."),
        ({"sampling_weight": Y_20 + 1, "errors": "model"}, "valid only if the weights are equal"),
        ({"sampling_weight": Y_20 + 1, "sample_weight": Y_20 + 1}, "Frequency and sampling"),
        ({"clusters": np.arange(20) % 7}, "Robust standard errors for 7 clusters."),
    ],
)
def test_both_tables_say_which_weights_and_errors_were_used(given, words):
    fit = infer(X_20, Y_20, **given)
    for table in fit.table(), fit.marginal_effects():
        assert words in table.note and words in table._repr_html_()


@pytest.mark.parametrize("given", [{"sampling_weight": Y_20 + 1}, {"clusters": np.arange(20) % 7}])
def test_a_pseudo_likelihood_has_no_aic_or_bic(given):
    fit = infer(X_20, Y_20, **given)
    assert "pseudo-likelihood" in str(fit) and "AIC" not in str(fit)
    for name in "aic", "bic":
        with pytest.raises(ValueError, match="only a pseudo-likelihood"):
            getattr(fit, name)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"sample_weight": 2}, "sample_weight is the single value 2"),
        ({"sample_weight": "bus"}, "sample_weight is the single value 'bus'"),
        ({"sampling_weight": 2.0}, "sampling_weight is the single value"),
        ({"sampling_weight": [np.nan] + [1] * 19}, r"sampling_weight\[0\] is nan"),
        ({"sampling_weight": [-1] + [1] * 19}, r"sampling_weight\[0\] is -1"),
        ({"sampling_weight": np.zeros(20)}, "every sampling_weight is zero"),
        ({"sampling_weight": np.ones(19)}, "sampling_weight has shape"),
        ({"errors": "HC1"}, '"model" or "robust"'),
        ({"errors": "model", "clusters": np.arange(20)}, "cannot use clusters"),
        ({"clusters": "village"}, "use infer_formula"),
        ({"clusters": np.zeros((20, 2))}, "one label for each"),
        ({"clusters": ["a", "b", None, "c"] * 5}, "missing label in row 2"),
        ({"clusters": [1, 2, 3, np.nan] * 5}, "missing label in row 3"),
        ({"clusters": pd.array([1, pd.NA] * 10)}, "missing label in row 1"),
        ({"clusters": ["a"] * 20}, "every row is in the cluster 'a'"),
        ({"clusters": X_20[:, 0]}, "rests on the cluster 0 alone"),
        ({"clusters": [1, 2, 3, 4, 5] * 2 + ["treated"] * 10}, "rests on the cluster 'treated'"),
    ],
)
def test_weights_errors_and_clusters_that_make_no_sense_are_refused(given, message):
    with pytest.raises(ValueError, match=message):
        infer(X_20, Y_20, **given)


def covered(fit, truth):
    lower, upper = fit.intervals()
    return (lower < truth) & (truth < upper)


def test_intervals_cover_when_people_are_sampled_by_their_outcome():
    rng, theta = np.random.default_rng(0), np.array([[0, 0], [0.5, 1], [-0.5, -0.5]])
    hits = {"robust": [], "model": []}
    for _ in range(200):
        x = rng.normal(size=(1500, 1))
        y = drawn(theta[:, 0] + x * theta[:, 1], rng)
        chance = np.array([0.1, 0.9, 0.5])[y] * np.where(x[:, 0] > 0, 1, 0.5)
        asked = rng.random(1500) < chance
        for errors, found in hits.items():
            fit = infer(x[asked], y[asked], sampling_weight=1 / chance[asked], errors=errors)
            found.append(covered(fit, theta[1:]))
    assert 0.925 < np.mean(hits["robust"]) < 0.97 and np.mean(hits["model"]) < 0.89


def test_intervals_cover_when_neighbours_choose_alike():
    rng, theta = np.random.default_rng(0), np.array([[0, 0], [0.5, 0.5], [-0.5, -0.5]])
    village, clustered, plain = np.arange(480) // 12, [], []
    for _ in range(200):
        x = (rng.normal(size=40)[village] + rng.normal(size=480))[:, None]
        shared, own = rng.gumbel(size=(40, 3))[village], rng.gumbel(size=(480, 3))
        noise = np.where(rng.random((480, 1)) < 0.6, shared, own)  # Gumbel, so the model is true
        y = (theta[:, 0] + x * theta[:, 1] + noise).argmax(axis=1)
        clustered.append(covered(infer(x, y, clusters=village), theta[1:]))
        plain.append(covered(infer(x, y), theta[1:]))
    assert 0.925 < np.mean(clustered) < 0.97 and np.mean(plain) < 0.85
