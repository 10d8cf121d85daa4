"""From a frame, or a file as people save it, to a fit and its predictions."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from surveys import trips

from softmax_lib import infer, infer_formula

DATA = trips()
FORMULA = "mode ~ age + I(age**2) + region + log(income) + owner"
SURVEY = {"sampling_weight": "weight", "clusters": "village"}


def saved(data, **options):
    return pd.read_csv(io.StringIO(data.to_csv(index=False, **options)))


def with_entry(name, value, row=7):
    data = DATA.astype({name: object})
    data.loc[row, name] = value
    return data


@pytest.mark.parametrize("terms", ["age + I(age**2) + region", "0 + age", "0 + region + age", "1"])
def test_a_formula_gives_the_fit_and_predictions_of_statsmodels(terms):
    coded = DATA.assign(mode=DATA["mode"].astype("category").cat.codes).astype({"region": object})
    peer = smf.mnlogit(f"mode ~ {terms}", coded).fit(disp=False)
    fit = infer_formula(f"mode ~ {terms}", DATA)
    order = [name.replace("intercept", "Intercept") for name in fit.terms]
    assert_allclose(fit.coef, peer.params.loc[order].T, rtol=1e-6)
    assert_allclose(fit.se, peer.bse.loc[order].T, rtol=1e-6)
    assert_allclose(
        [fit.aic, fit.bic], [-2 * peer.llf + c * peer.params.size for c in (2, np.log(400))]
    )
    assert_allclose(fit.predict_proba(DATA[5:6]), peer.predict(coded)[5:6], rtol=1e-6)


def test_keywords_may_name_columns_or_hold_values_and_mean_what_they_do_in_infer():
    data = DATA.assign(n=DATA.age % 3).set_axis(DATA.age)  # the index repeats its labels
    values = {"sampling_weight": data.weight, "clusters": data.village.tolist()}
    expected = infer(data[["age"]], data["mode"], data.n, "walk", feature_names=["Age"], **values)
    for counts, given in ("n", SURVEY), (data.n.to_numpy(), values):
        fit = infer_formula("mode ~ age", data, counts, "walk", feature_names=["Age"], **given)
        assert str(fit).splitlines()[1:] == str(expected).splitlines()[1:]


def test_a_full_stop_leaves_out_the_weights_and_the_clusters():
    fit = infer_formula("mode ~ . - region", DATA, **SURVEY)
    assert fit.terms == ("intercept", "age", "income", "owner")


@pytest.mark.parametrize("seed", range(6))
def test_rows_with_gaps_are_dropped_and_counted_before_anything_is_learnt(seed):
    rng, data = np.random.default_rng(seed), DATA.assign(unused=np.nan)
    for name in DATA:
        data[name] = data[name].astype(object).mask(rng.random(400) < 0.03)
    data = [saved(data), data, saved(data).convert_dtypes()][seed % 3]
    data.index = rng.integers(50, size=400)
    formula = "mode ~ bs(age, df=4) + scale(income) + C(region) * owner"
    complete = DATA[data[list(DATA)].notna().all(axis=1).to_numpy()]
    fit, expected = (infer_formula(formula, d, **SURVEY) for d in (data, complete))
    assert fit.terms == expected.terms and fit.n_observations == len(complete)
    assert_allclose(fit.covariance, expected.covariance, rtol=1e-6)
    assert_allclose(fit.marginal_effects()["se"], expected.marginal_effects()["se"], rtol=1e-6)
    for table in fit.table(), fit.marginal_effects():
        assert f"{400 - len(complete)} rows were dropped" in table.note


def test_a_cell_of_spaces_is_a_gap():
    fit = infer_formula(FORMULA, saved(with_entry("region", " ")))
    assert "1 row was dropped for missing values in region." in str(fit)


def test_rows_of_weight_zero_are_absent_with_their_levels_and_their_classes():
    extra = DATA[:3].assign(mode="boat", region="isles", age=200, weight=0, village=99)
    formula = "mode ~ center(age) + region"
    fits = [infer_formula(formula, d, **SURVEY) for d in (pd.concat([extra, DATA]), DATA)]
    assert str(fits[0]) == str(fits[1])


def test_categories_set_the_reference_and_the_baseline_and_unused_ones_are_left_out():
    orders = {"mode": ["boat", "walk", "car", "bus"], "region": ["isles", "south", "north", "east"]}
    data = DATA.astype({name: pd.CategoricalDtype(order) for name, order in orders.items()})
    fit = infer_formula("mode ~ region", data)
    assert fit.all_classes == ("walk", "car", "bus")
    assert fit.terms == ("intercept", "region[T.north]", "region[T.east]")
    assert "Baseline: region = south" in str(fit) and "against mode = walk" in str(fit)


@pytest.mark.parametrize("outcome", ["I(mode == 'car')", "C(mode == 'car')", "car", "C(car)"])
def test_the_outcome_may_be_an_expression_or_a_number(outcome):
    data = DATA.assign(car=(DATA["mode"] == "car") * 1.0)
    fit = infer_formula(f"{outcome} ~ age", data, reference=1)
    assert_allclose(fit.coef, -infer(data[["age"]], data.car).coef)


@pytest.mark.parametrize("name", ["net age", "Age.Years", "age (y)", "年龄", "C", "scale", "np"])
def test_any_heading_can_be_a_variable_and_an_unused_one_shadows_no_function(name):
    data = DATA.rename(columns={"age": name}).assign(I=0, center=0)
    fit = infer_formula(f"mode ~ center(`{name}`) + I(`{name}`**2)", data)
    expected = infer_formula("mode ~ center(age) + I(age**2)", DATA)
    assert fit.marginal_effects().terms == (name,)
    assert_allclose(fit.marginal_effects()["z"], expected.marginal_effects()["z"])
    assert_allclose(fit.predict_proba(data[:2]), expected.predict_proba(DATA[:2]))


@pytest.mark.parametrize("name", ["Age.Years", "age-years"])
def test_a_heading_with_a_sign_inside_a_function_is_told_to_use_backticks(name):
    with pytest.raises(ValueError, match=f"backticks, as in `{name}`"):
        infer_formula(f"mode ~ log({name})", DATA.rename(columns={"age": name}))


def test_powers_of_small_integers_do_not_overflow():
    small = DATA.astype({"age": "int8"})
    fits = [infer_formula(FORMULA, data) for data in (small, DATA)]
    assert str(fits[0]) == str(fits[1])
    assert_allclose(fits[0].predict_proba(small), fits[1].predict_proba(DATA))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (saved(with_entry("age", ".")), r"'age'.*row 7 holds the text '\.'.*na_values"),
        (saved(with_entry("income", "refused")), "'income'.*'refused'.*na_values"),
        (saved(with_entry("weight", "?")), r"'weight'.*'\?'.*na_values"),
        (saved(with_entry("region", ".")), "'region'.*marks a gap"),
        (saved(with_entry("mode", ".")), "'mode'.*marks a gap"),
        (saved(with_entry("village", ".")), "'village'.*marks a gap"),
        (saved(with_entry("region", "North")), "'region'.*two ways, 'North' and 'north'"),
        (saved(with_entry("mode", "bus ")), "'mode'.*two ways"),
        (saved(with_entry("mode", "bus.")), "'mode'.*two ways"),
        (saved(with_entry("mode", "ｂｕｓ")), "'mode'.*two ways"),
        (saved(pd.concat([pd.DataFrame({"age": ["years"]}), DATA])), "'age'.*a row of units"),
        (saved(with_entry("income", np.inf)), "'income' has infinity in row 7"),
        (saved(with_entry("income", 0)), r"log\(income\) is undefined or infinite in row 7"),
        (saved(with_entry("weight", -1)), r"sampling_weight\[7\] is -1"),
        (saved(DATA, decimal=","), "holds numbers as text.*decimal=','"),
        (DATA.assign(income=DATA.income.map("${:,.0f}".format)), "'income' holds numbers as text"),
        (saved(DATA, sep=";"), "not split into columns.*sep=';'"),
        (saved(DATA, sep="\t"), r"sep='\\t'"),
        (saved(DATA.rename(columns=str.title)), "no column 'age'.*Did you mean 'Age'"),
        (saved(DATA, header=False), "no column 'age'.*skiprows"),
        (pd.concat([DATA, DATA.age], axis=1), "more than one column called 'age'"),
        (DATA.assign(age=pd.Timestamp(2020, 1, 1)), "'age' holds datetime"),
        (DATA.assign(age=np.nan), "none of the 400 rows is complete: column 'age'"),
        (DATA.assign(age=DATA.age + 2**56), "'age'.*too large for float64"),
        (DATA[:0], "no rows"),
        (DATA.assign(region="north"), "region has only one level"),
        (DATA.assign(mode=DATA.income), "looks continuous"),
        ("trips.csv", "such as a frame from pandas.read_csv"),
    ],
)
def test_data_that_were_misread_are_refused_with_the_cause(data, message):
    with pytest.raises(ValueError, match=message):
        infer_formula(FORMULA, data, **SURVEY)


def test_text_that_looks_like_numbers_is_a_factor_only_when_the_user_says_so():
    data = DATA.assign(children=np.array(["0", "1", "2+"])[DATA.age % 3])
    with pytest.raises(ValueError, match=r"write C\(children\)"):
        infer_formula("mode ~ children", data)
    assert infer_formula("mode ~ C(children)", data).terms[-1] == "C(children)[T.2+]"


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("mode ~ log(incme)", "no column 'incme'.*Did you mean 'income'"),
        ("mode ~ DATA", "no column 'DATA'"),
        ("mode ~ scale", "no column 'scale'"),
        ("mode ~ age + age**2", r"I\(age\*\*2\)"),
        ("mode ~ log(age)^2", "is not a power"),
        ("mode ~ age + age*age", r"age\*age is not a power.*I\(age\*\*2\)"),
        ("mode ~ region + age + age:age", "age:age is not a power"),
        ("mode ~ I(age^2)", "is not a power"),
        ("mode ~ net income", "backticks"),
        ("mode ~ cube(age)", "'cube' is not defined"),
        ("age + region", "one outcome"),
        ("mode + owner ~ age", "one outcome"),
        ("mode ~ age | region", "one outcome"),
        ("mode ~ 0", "some terms"),
        ("mode ~ np.where(owner, 'a', 'b')", r"write C\(np.where"),
        ("mode ~ pd.cut(age, [30, 60, 90])", "is undefined or infinite in row"),
        ("mode ~ C(region, levels=['north', 'east'])", "'south', which is not among its levels"),
        ("mode ~ pd.cut(age, [0, 10, 50, 90])", r"is never Interval\(0, 10"),
        ("mode ~ I(age > 100)", "has only one level, False"),
        ("mode ~ C(region, Treatment('west'))", "'west'.*not among"),
        ("mode ~ age + I(2 * age)", r"'I\(2 \* age\)' is a combination of 'age'"),
        ("mode ~ C(income) * C(age)", r"C\(income\) has 400 levels"),
        (DATA, "the formula comes first"),
    ],
)
def test_a_formula_that_does_not_mean_what_it_seems_to_is_refused(formula, message):
    with pytest.raises(ValueError, match=message):
        infer_formula(formula, DATA)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"sampling_weight": "wieght"}, "Did you mean 'weight'"),
        ({"sample_weight": "weight"}, "whole number.*sampling_weight"),
        ({"sample_weight": 2}, "the name of a column, or hold one value for each"),
        ({"clusters": DATA.village[::-1]}, "same row labels in another order"),
        ({"clusters": "region"}, "rests on the cluster"),
    ],
)
def test_keywords_that_do_not_fit_the_data_are_refused(given, message):
    with pytest.raises(ValueError, match=message):
        infer_formula(FORMULA, DATA, **given)


def test_a_row_is_predicted_alike_in_any_company_and_form_and_after_pickling():
    formula = "mode ~ scale(income) + poly(age, 2) * owner + region + C(village % 3) + I(age > 65)"
    fit = infer_formula(formula, DATA)
    P, stored = fit.predict_proba(DATA), pickle.dumps(fit)
    truth = P[np.arange(400), np.searchsorted(fit.all_classes, DATA["mode"])]
    assert np.log(truth).sum() == pytest.approx(fit.log_likelihood)
    assert DATA.income[:2].to_numpy().tobytes() not in stored
    row = DATA.drop(columns="mode").iloc[[9], ::-1]
    forms = row, row.iloc[0], row.to_dict("list"), row.astype({"region": "category", "owner": int})
    for new in forms:
        assert_allclose(pickle.loads(stored).predict_proba(new), P[[9]])


@pytest.mark.parametrize(
    ("terms", "new", "message"),
    [
        ("region", {"region": "isles"}, "holds 'isles', but the fit saw only"),
        ("C(dose)", {"dose": 99}, "holds 99, but the fit saw only"),
        ("C(age // 30)", {"age": 95}, "not among its levels"),
        ("I(region == 'north')", {"region": "North"}, "holds 'North'"),
        ("owner", {"owner": "yes"}, "holds 'yes'"),
        ("region", {"region": ["north", None]}, "gap in row 1"),
        ("I(age > 65)", {"age": np.nan}, "gap in row 0"),
        ("age", {"age": "old"}, "should hold numbers"),
        ("age", {"income": 1}, "no column 'age'"),
        ("age", {"age": []}, "no rows"),
        ("log(age)", {"age": -1}, "undefined or infinite"),
        ("pd.cut(age, [0, 50, 90])", {"age": 95}, "nan, which is not among its levels"),
        ("bs(age, df=4)", {"age": 95}, "extrapolation"),
        ("I(age - age.mean())", {"age": 30}, "looks at other rows"),
    ],
)
def test_a_prediction_that_would_be_a_guess_is_refused(terms, new, message):
    fit = infer_formula(f"mode ~ {terms}", DATA.assign(dose=DATA.village % 3))
    with pytest.raises(ValueError, match=message):
        fit.predict_proba(new)


def test_the_callers_frame_is_not_changed_and_later_changes_to_it_are_ignored():
    data = DATA.copy()
    fit = infer_formula(FORMULA, data, **SURVEY)
    pd.testing.assert_frame_equal(data, DATA)
    data.loc[:, ["income", "weight"]] = 1.0
    expected = infer_formula(FORMULA, DATA, **SURVEY).marginal_effects()
    assert str(fit.marginal_effects()) == str(expected)
