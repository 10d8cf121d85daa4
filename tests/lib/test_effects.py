"""Marginal effects, with and without a formula."""

import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hard_problems import simulated
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.interpolate import BSpline
from surveys import change, drawn, probabilities, trips

from softmax_lib import add_intercept, infer, infer_formula

DATA = trips()


def columns(*values):
    return np.column_stack(np.broadcast_arrays(*map(np.asarray, values))).astype(float)


def agrees(fit, term, expected, rtol=1e-6):
    table = fit.marginal_effects().to_frame().xs(term, level="term")
    assert_allclose(table[["effect", "se"]].T, expected, rtol=rtol)


@pytest.mark.parametrize("form", [np.array, np.int8, np.float32, sparse.csr_array, pd.DataFrame])
def test_a_column_of_zeros_and_ones_gets_the_difference_of_two_proportions(form):
    X = form(np.array([[False], [False], [True], [True]]))
    effects = infer(X, [0, 1, 0, 1], [9, 1, 1, 9]).marginal_effects()
    assert_allclose(effects["effect"], [[-0.8], [0.8]])
    assert_allclose(effects["se"], np.sqrt(2 * 0.9 * 0.1 / 10))
    assert "Change from 0 to 1" in effects.note


@pytest.mark.parametrize(("low", "high"), [(1, 2), (-1, 1), (2010, 2020)])
def test_a_category_of_two_numbers_gets_the_same_difference(low, high):
    X = pd.DataFrame({"x": pd.Categorical([low, low, high, high])})
    effects = infer(X, [0, 1, 0, 1], [9, 1, 1, 9]).marginal_effects()
    assert_allclose(effects["effect"], [[-0.8], [0.8]])
    assert_allclose(effects["se"], np.sqrt(2 * 0.9 * 0.1 / 10))
    assert f"Change from {low} to {high}: x" in effects.note


@pytest.mark.parametrize("kind", [bool, "boolean", object, int, float, "category", str])
def test_a_two_valued_variable_in_a_formula_gets_the_same_difference(kind):
    data = pd.DataFrame({"x": [False, False, True, True], "y": [0, 1, 0, 1]}).astype({"x": kind})
    assert_allclose(infer_formula("y ~ x", data, [9, 1, 1, 9]).marginal_effects()["effect"][1], 0.8)


@pytest.mark.parametrize("offset", [0, -40, 2000, 20_240_300])
@pytest.mark.parametrize("terms", ["age + I(age**2)", "poly(age, 2)", "age + I(center(age)**2)"])
def test_a_symmetric_hump_has_no_average_slope(terms, offset):
    data = pd.DataFrame({"age": np.repeat([20, 40, 60], 2) + offset, "y": [0, 1] * 3})
    effects = infer_formula(f"y ~ {terms}", data, [8, 2, 2, 8, 8, 2]).marginal_effects()
    assert effects.terms == ("age",) and "per unit: age" in effects.note
    assert_allclose(effects["effect"], 0, atol=1e-8)
    # The mean slope is 0.16 * 2 / 3 times the linear trend, (z3 - z1) / 40, to which the errors in
    # z1 and z3 add 0.16 * 0.6 * ln(16) / 10 / 3 each, by moving p(1 - p) at the ends.
    by_z3 = (0.16 * 3 / 40 - 0.16 * 0.6 * np.log(16) / 10) / 3
    assert_allclose(effects["se"], np.sqrt(2 * (1 / 8 + 1 / 2)) * abs(by_z3), rtol=1e-5)


def test_without_a_formula_the_table_says_that_each_column_is_moved_alone():
    age = np.repeat([20, 40, 60], 2)
    effects = infer(columns(age, age**2), [0, 1] * 3, [8, 2, 2, 8, 8, 2]).marginal_effects()
    assert effects["effect"][1, 0] == pytest.approx(0.0887, abs=1e-4)
    assert "Each column is moved alone" in str(effects)


def test_slopes_and_switches_match_statsmodels_with_robust_errors():
    X, y = simulated(300, 3, 2)
    X[:, 1] = X[:, 1] > 0
    peer = sm.Logit(y, sm.add_constant(X)).fit(disp=False, cov_type="HC0").get_margeff(dummy=True)
    effects = infer(X, y, errors="robust").marginal_effects()
    assert_allclose(effects["effect"][1], peer.margeff, rtol=1e-6)
    assert_allclose(effects["se"][1], peer.margeff_se * np.sqrt(300 / 299), rtol=1e-6)


@pytest.mark.parametrize("seed", range(8))
def test_weighted_effects_match_finite_differences_for_any_reference(seed):
    rng = np.random.default_rng(seed)
    X, K = columns(rng.normal(size=200) * 10, rng.random(200) < 0.4), rng.integers(2, 6)
    y, weights = drawn(X @ rng.normal(size=(2, K)) / 20, rng), rng.lognormal(size=200)
    first = infer(X, y, sampling_weight=weights)
    fit = infer(sparse.csr_array(X) if seed % 2 else X, y, None, K - 1, sampling_weight=weights)
    around = add_intercept(X - [1e-4, 0]), add_intercept(X + [1e-4, 0])
    agrees(fit, "x0", change(first, *around, weights, 2e-4))
    agrees(fit, "x1", change(first, columns(1, X[:, 0], 0), columns(1, X[:, 0], 1), weights))


def spline(age):
    knots = [18] * 4 + [DATA.age.median()] + [84] * 4
    return BSpline.design_matrix(age, knots, 3, extrapolate=True).toarray().T[1:]


@pytest.mark.parametrize(
    ("terms", "design"),
    [
        ("age + I(age**2)", lambda d: [1, d.age, d.age**2]),
        ("0 + age + I(age**3)", lambda d: [d.age, d.age**3]),
        ("log(income) + sqrt(age)", lambda d: [1, np.log(d.income), np.sqrt(d.age)]),
        ("age * log(income)", lambda d: [1, d.age, np.log(d.income), d.age * np.log(d.income)]),
        ("I(income / age) + age:owner", lambda d: [1, d.income / d.age, d.age * d.owner]),
        ("scale(age)", lambda d: [1, (d.age - DATA.age.mean()) / DATA.age.std()]),
        ("bs(age, df=4)", lambda d: [1, *spline(d.age)]),
        ("age + np.maximum(age - 50, 0)", lambda d: [1, d.age, np.maximum(d.age - 50, 0)]),
        ("age + I(age > 65)", lambda d: [1, d.age, DATA.age > 65]),
        ("np.sin(age) + age.clip(upper=70)", lambda d: [1, np.sin(d.age), d.age.clip(upper=70)]),
    ],
)
def test_a_number_moves_through_every_term_that_uses_it(terms, design):
    fit = infer_formula(f"mode ~ {terms}", DATA, sampling_weight="weight", clusters="village")
    for name in ["age", "income"] if "income" in terms else ["age"]:
        h = 1e-6 * DATA[name]
        around = (columns(*design(DATA.assign(**{name: DATA[name] + s}))) for s in (-h, h))
        agrees(fit, name, change(fit, *around, DATA.weight, 2 * h), rtol=1e-5)


def test_a_logarithm_keeps_its_slope_over_ten_orders_of_magnitude():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"x": 10 ** rng.uniform(-5, 5, 300), "y": rng.integers(2, size=300)})
    fit = infer_formula("y ~ log(x)", data)
    slopes = fit.predict_proba(data).prod(axis=1) * fit.coef[0, 1] / data.x
    assert fit.marginal_effects()["effect"][1, 0] == pytest.approx(slopes.mean(), rel=1e-6)


@pytest.mark.parametrize(
    ("factor", "baseline"),
    [
        ("region", "east"),
        ("C(region, Treatment('south'))", "south"),
        ("C(region, contr.treatment(base='north'))", "north"),
        ("C(region, contr.SAS)", "south"),
        ("C(region, levels=['north', 'south', 'east'])", "north"),
        ("C(region, contr.sum)", "east"),
        ("0 + region", "east"),
    ],
)
def test_a_factor_changes_from_its_baseline_through_its_interactions(factor, baseline):
    def design(region):
        north, south = region == "north", region == "south"
        return columns(1, north, south, DATA.age, north * DATA.age, south * DATA.age)

    plain = infer(design(DATA.region)[:, 1:], DATA["mode"], sampling_weight=DATA.weight)
    fit = infer_formula(f"mode ~ {factor} * age", DATA, sampling_weight="weight")
    others = {"north", "south", "east"} - {baseline}
    assert set(fit.marginal_effects().terms) == {"age", *(f"region[T.{name}]" for name in others)}
    assert f"baseline: region = {baseline}" in fit.marginal_effects().note
    for level in others:
        agrees(
            fit, f"region[T.{level}]", change(plain, design(baseline), design(level), DATA.weight)
        )


@pytest.mark.parametrize(("terms", "kind"), [("dose", "category"), ("C(dose)", float)])
def test_numbered_levels_get_changes_and_not_one_slope(terms, kind):
    data = pd.DataFrame({"dose": np.repeat([1, 2, 3], 2), "y": [0, 1] * 3}).astype({"dose": kind})
    effects = infer_formula(f"y ~ {terms}", data, [8, 2, 2, 8, 8, 2]).marginal_effects()
    assert effects.terms == ("dose[T.2]", "dose[T.3]")
    assert_allclose(effects["effect"][1], [0.6, 0], atol=1e-9)


@pytest.mark.parametrize("step", ["I(age > 65)", "C(age > 65)", "pd.cut(age, [0, 65, 99])"])
def test_a_threshold_is_switched_while_its_variable_stays_still(step):
    fit = infer_formula(f"mode ~ age * {step}", DATA)
    effects = fit.marginal_effects()
    young, old = columns(1, DATA.age, 0, 0), columns(1, DATA.age, 1, DATA.age)
    agrees(fit, effects.terms[1], change(fit, young, old))
    assert effects.terms[1].startswith(step) and f"no slope counts {step}" in effects.note


def test_a_variable_that_enters_only_through_a_threshold_gets_no_slope():
    effects = infer_formula("mode ~ I(age > 65)", DATA).marginal_effects()
    shares = pd.crosstab(DATA.age > 65, DATA["mode"], normalize="index").to_numpy()
    assert effects.terms == ("I(age > 65)",)
    assert_allclose(effects["effect"][:, 0], shares[1] - shares[0])


def test_dummies_written_by_hand_move_together_as_their_factor():
    fit = infer_formula("mode ~ I(region == 'north') + I(region == 'south')", DATA)
    shares = pd.crosstab(DATA.region, DATA["mode"], normalize="index").to_numpy()
    assert fit.marginal_effects().terms == ("region[T.north]", "region[T.south]")
    assert_allclose(fit.marginal_effects()["effect"].T, shares[1:] - shares[0])


def test_a_boolean_moves_through_a_condition_that_mentions_it():
    fit = infer_formula("mode ~ owner + I(owner & (age > 50))", DATA)
    agrees(fit, "owner", change(fit, columns(1, 0, 0 * DATA.age), columns(1, 1, DATA.age > 50)))


@pytest.mark.parametrize(
    ("term", "column"),
    [
        ("sqrt(age - 18)", lambda age: np.sqrt(age - 18)),
        ("I(age // 10)", lambda age: age // 10),
        ("I((age > 65.5) * 1)", lambda age: age > 65.5),
        ("I((age > 65) * age)", lambda age: (age > 65) * age),
    ],
)
def test_where_there_is_no_slope_the_table_gives_a_whole_unit_and_says_so(term, column):
    fit = infer_formula(f"mode ~ {term}", DATA)
    agrees(fit, "age", change(fit, columns(1, column(DATA.age)), columns(1, column(DATA.age + 1))))
    assert "one whole unit more, as some rows have no slope: age" in fit.marginal_effects().note


@pytest.mark.parametrize(
    ("term", "message"),
    [
        ("sqrt(84 - age)", "age \\+ 1 leaves a term undefined"),
        ("I(age - age.mean())", "looks at other rows"),
        ("I(age / np.max(age))", "looks at other rows"),
        ("I(income > income.median())", "looks at other rows"),
        ("pd.qcut(age, 3)", "looks at other rows"),
        ("I(age.groupby(owner).transform('mean'))", "looks at other rows"),
    ],
)
def test_effects_that_would_be_wrong_are_refused_though_the_fit_stands(term, message):
    fit = pickle.loads(pickle.dumps(infer_formula(f"mode ~ {term}", DATA)))
    assert fit.log_likelihood > fit.null_log_likelihood
    with pytest.raises(ValueError, match=message):
        fit.marginal_effects()


def test_intervals_for_effects_through_a_square_and_a_factor_cover():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"x": rng.uniform(-1, 2, 400), "g": rng.choice(["a", "b"], 400)})
    coef, hits = np.array([[0.3, 1, -0.7, 0.5], [0, -0.5, 0.4, -0.4]]), []

    def P(x=data.x, b=data.g == "b"):
        return probabilities(coef, columns(1, x, x**2, b))

    slope = (P(data.x + 1e-6) - P(data.x - 1e-6)) / 2e-6
    truth = np.column_stack([slope.mean(axis=0), (P(b=1) - P(b=0)).mean(axis=0)])
    for _ in range(120):
        fit = infer_formula("y ~ x + I(x**2) + g", data.assign(y=drawn(np.log(P()), rng)))
        effects = fit.marginal_effects()
        hits.append((effects["2.5%"] < truth) & (truth < effects["97.5%"]))
    assert 0.92 < np.mean(hits) < 0.975
