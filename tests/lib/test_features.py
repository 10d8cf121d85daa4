import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.preprocessing import StandardScaler

from softmax_lib import add_intercept, standardiser


def test_standardising_uses_the_training_data_as_scikit_learn_does():
    rng = np.random.default_rng(0)
    train, new = rng.normal(50, 7, (20, 3)), rng.normal(size=(5, 3))
    assert_allclose(standardiser(train)(new), StandardScaler().fit(train).transform(new))


def test_a_constant_column_is_not_divided_by_its_round_off():
    assert_allclose(standardiser(np.full((3, 1), 0.1))([[0.1], [1.1]]), [[0], [1]])


def test_new_data_must_have_the_same_columns():
    with pytest.raises(ValueError, match="1 columns.* had 2"):
        standardiser([[1, 2], [3, 4]])([[1]])


def test_the_ones_come_first_and_integers_become_floats():
    X = add_intercept(np.array([[200, 3]], np.uint8))
    assert (X * X).tolist() == [[1, 40000, 9]]


def test_new_data_is_held_to_the_headings_of_the_training_data():
    train = pd.DataFrame({"age": [10, 30], "income": [0, 200]})
    standardise = standardiser(train)
    for same in train, train.to_numpy(), pd.DataFrame(train.to_numpy()):
        assert standardise(same).tolist() == [[-1, -1], [1, 1]]
    with pytest.raises(ValueError, match="X has 'income' and 'age' where the training data had"):
        standardise(train[["income", "age"]])


def test_a_single_categorical_feature_is_not_turned_into_amounts():
    with pytest.raises(ValueError, match="column 'region' of X holds the categories"):
        add_intercept(pd.Series([1, 2, 3], dtype="category", name="region"))
