import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.special import expit, softmax
from sklearn import metrics
from sklearn.model_selection import StratifiedKFold, cross_val_score

from softmax_lib import SoftmaxRegression, cross_entropy, datasets
from softmax_lib.calibration import calibration_error, fit_temperature, reliability
from softmax_lib.scores import brier_score, confusion_matrix, cross_validated_log_loss, log_loss

NAMES = ["low", "mid", "high"]
NAMED = pd.DataFrame(0.1 + 0.7 * np.eye(3), columns=NAMES)  # 0.8 on the truth
SCORES = [log_loss, brier_score, confusion_matrix, reliability, calibration_error]


def sample(seed, m=60, K=4):
    """Probabilities, and labels drawn from them."""
    rng = np.random.default_rng(seed)
    Z = rng.normal(size=(m, K))
    return softmax(Z, axis=1), (Z + rng.gumbel(size=(m, K))).argmax(axis=1)


def test_the_scores_match_scikit_learn_with_weights():
    (P, y), w = sample(0), np.random.default_rng(1).uniform(size=60)
    assert log_loss(y, P, sample_weight=w) == pytest.approx(metrics.log_loss(y, P, sample_weight=w))
    expected = metrics.confusion_matrix(y, P.argmax(axis=1), sample_weight=w)
    assert_allclose(confusion_matrix(y, P, sample_weight=w), expected)
    one_at_a_time = [metrics.brier_score_loss(y == k, P[:, k], sample_weight=w) for k in range(4)]
    assert brier_score(y, P, sample_weight=w) == pytest.approx(sum(one_at_a_time))


@pytest.mark.parametrize(
    "arguments",
    [
        (NAMES, NAMED.to_numpy(), NAMES),
        (NAMES, NAMED),
        (NAMES, NAMED, NAMES),
        (NAMES, pd.DataFrame(NAMED.to_numpy()), NAMES),
        (pd.Series(pd.Categorical(NAMES, NAMES)), NAMED.to_numpy(), pd.Index(NAMES)),
        (pd.get_dummies(NAMES), NAMED),
        (pd.get_dummies(NAMES), NAMED.to_numpy(), NAMES),
        (pd.get_dummies(NAMES[:2]), NAMED[:2]),  # no example of the third class
        (pd.DataFrame(np.eye(3)), NAMED),
        (pd.get_dummies([2, 0, 1]), NAMED.set_axis([2, 0, 1], axis=1)),
    ],
)
def test_classes_are_matched_by_name(arguments):
    assert log_loss(*arguments) == pytest.approx(-np.log(0.8))
    assert brier_score(*arguments) == pytest.approx(0.06)
    assert calibration_error(*arguments) == pytest.approx(0.2)
    assert np.trace(confusion_matrix(*arguments)) == len(arguments[0])


@given(st.integers(0, 99), st.permutations("abcd"), st.permutations("abcd"))
def test_the_order_of_headed_columns_changes_no_score(seed, first, second):
    P, y = sample(seed)
    Y, frame = (pd.DataFrame(values, columns=list("abcd")) for values in (np.eye(4)[y], P))
    for score in log_loss, brier_score, reliability, calibration_error:
        assert_allclose(score(Y[first], frame[second]), score(y, P))
    assert cross_entropy(np.log(frame[second]), Y[first]) == pytest.approx(log_loss(y, P))
    temperature = fit_temperature(np.log(P), y)
    assert fit_temperature(np.log(frame[second]), Y[first]) == pytest.approx(temperature)


def test_the_confusion_matrix_keeps_the_order_of_the_classes():
    assert confusion_matrix(["low", "high"], NAMED[:2])[2].tolist() == [0, 1, 0]


@pytest.mark.parametrize("score", SCORES)
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((NAMES, NAMED.to_numpy()), "which column is which"),
        ((NAMES, NAMED, sorted(NAMES)), "classes is 'high'.* headings 'low'"),
        (([0, 1, 2], NAMED, [0, 1, 2]), "classes is 0.* headings 'low'"),
        (([0, 1, 2], pd.DataFrame(np.eye(3)), [2, 1, 0]), "classes is 2.* headings 0"),
        ((NAMES, NAMED.to_numpy(), NAMES[:2]), "each of the 3 columns"),
        ((NAMES, NAMED.set_axis(["low", "mid", "mid"], axis=1)), "named once"),
        ((["low", "mid", "top"], NAMED), "y holds 'top'"),
        ((pd.get_dummies(NAMES, prefix="y"), NAMED), "y has the heading 'y_high'"),
        ((pd.get_dummies(NAMES, drop_first=True), NAMED), "no column for class 'high'"),
        ((pd.DataFrame([0, 1, 2]), pd.DataFrame(np.eye(3))), "no column for class 1 and 2"),
        (([0], [[2.0, -1.0]]), "between 0 and 1"),
        (([0, 1], [0.2, 0.8]), "one column per class"),
        (([], np.zeros((0, 2))), "no examples"),
    ],
)
def test_a_forecast_that_cannot_be_read_is_refused(score, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        score(*arguments)


@pytest.mark.parametrize("dtype", ["f8", "f4"])
@pytest.mark.parametrize(("K", "places"), [(3, 1), (3, 2), (3, 3), (6, 2), (7, 3), (150, 4)])
def test_rounded_equal_probabilities_score_the_logarithm_of_k(K, places, dtype):
    P = np.full((1, K), 1 / K).round(places).astype(dtype)
    assert log_loss([0], P) == pytest.approx(np.log(K))


@given(st.integers(0, 999), st.integers(2, 12), st.integers(1, 5))
def test_rounding_moves_a_score_only_by_its_own_size(seed, K, places):
    P, y = sample(seed, K=K)
    assert brier_score(y, P.round(places)) == pytest.approx(brier_score(y, P), abs=10.0**-places)


def test_eighths_rounded_upwards_are_accepted():
    assert log_loss([1], [[0.13, 0.88]]) == pytest.approx(-np.log(0.875), abs=0.01)


@pytest.mark.parametrize(
    "P",
    [
        [[0.5, 0.6]],
        [[0.33, 0.33, 0.32]],
        [[0.331, 0.331, 0.331]],
        [[0.3, 0.3, 0.3], [0.25, 0.25, 0.5]],  # the second row shows two places
        [[0.0] * 300],
        [[1.0, 1.0] + [0.0] * 300],
        sample(0)[0][:, :3],
        expit(np.log(sample(0)[0]) + 0.3),
        expit(np.log(sample(0)[0]) + 0.3).round(2),
    ],
)
def test_sums_that_rounding_cannot_explain_are_refused(P):
    with pytest.raises(ValueError, match="sum of probabilities.* apart from rounding"):
        log_loss(np.zeros(len(P)), P)


@pytest.mark.parametrize("form", [np.asarray, np.ndarray.tolist, pd.DataFrame, sparse.coo_matrix])
def test_cross_validation_matches_scikit_learn(form):
    iris, cv = datasets.load_iris(), StratifiedKFold(3, shuffle=True, random_state=7)
    expected = -cross_val_score(SoftmaxRegression(), iris.X, iris.y, cv=cv, scoring="neg_log_loss")
    found = cross_validated_log_loss(SoftmaxRegression(), form(iris.X), iris.y, 3, seed=7)
    assert_allclose(found, expected, rtol=1e-5)


def test_cross_validation_of_a_featureless_model_scores_the_baseline():
    losses = cross_validated_log_loss(SoftmaxRegression(), np.zeros((15, 1)), list("abc") * 5)
    assert_allclose(losses, np.full(5, np.log(3)))


def test_a_class_of_two_rows_is_learnt_in_every_fold():
    losses = cross_validated_log_loss(SoftmaxRegression(), np.zeros((12, 1)), [*"ab" * 5, *"cc"])
    assert_allclose(np.sort(losses)[:3], -np.log(0.4))  # no c to test, and two in ten to learn


@pytest.mark.parametrize(
    ("y", "cause"), [([*"aaabbb", "tram"], "one row of class 'tram'"), ([*"aaabbbb"], "at most 4")]
)
def test_cross_validation_refuses_too_few_rows(y, cause):
    with pytest.raises(ValueError, match=cause):
        cross_validated_log_loss(SoftmaxRegression(), np.zeros((7, 1)), y)
