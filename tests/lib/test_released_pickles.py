"""Models that commit 592fdf7 stored, by released/write_models.py, with the answers that it gave."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
KINDS = ["array", "frame", "no intercept", "pipeline"]


def stored(K, kind):
    cases = pickle.loads((Path(__file__).parent / "released/models.pickle").read_bytes())
    model, X, answers = cases[K, kind]
    return model, pd.DataFrame(X, columns=["age", "income"]) if kind == "frame" else X, answers


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("K", [2, 3])
def test_a_stored_model_predicts_the_same_and_can_be_stored_again(K, kind):
    model, X, answers = stored(K, kind)
    for copy in model, pickle.loads(pickle.dumps(model)):
        assert copy.predict(X).tolist() == answers["predict"].tolist()
        for method in "predict_proba", "predict_log_proba", "decision_function":
            assert_allclose(getattr(copy, method)(X), answers[method], rtol=1e-12)


@pytest.mark.parametrize("kind", KINDS)
def test_the_stored_coefficients_of_two_classes_become_the_log_odds(kind):
    model, X, answers = stored(2, kind)
    if kind == "pipeline":
        X, model = model[0].transform(X), model[1]
    assert (model.coef_.shape, model.intercept_.shape) == ((1, 2), (1,))
    first, second = answers["predict_proba"].T
    assert_allclose(X @ model.coef_[0] + model.intercept_[0], np.log(second / first))


def test_a_stored_model_still_knows_its_columns():
    model, X, _ = stored(3, "frame")
    with pytest.raises(ValueError, match="same order"):
        model.predict(X[["income", "age"]])
