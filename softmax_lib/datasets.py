"""The book's data sets. All load offline; ``data/README.md`` gives their credits and licences."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np

from softmax_lib._checks.arrays import Array

DATA = Path(__file__).parent / "data"

#: The species that :func:`load_penguins` can give.
PENGUIN_SPECIES = ("Adelie", "Chinstrap", "Gentoo")
#: The features that it can give.
PENGUIN_MEASUREMENTS = ("bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g")
#: The characters along each axis of :func:`load_austen`.
ALPHABET = " abcdefghijklmnopqrstuvwxyz"


@dataclass(frozen=True)
class Dataset:
    """Features in their original units, with no column of ones, and labels."""

    #: The features, m x n.
    X: Array = field(repr=False)
    #: The m class indices, from 0 to K - 1.
    y: Array = field(repr=False)
    #: The name of each column of ``X``.
    feature_names: tuple[str, ...]
    #: The name of each class.
    class_names: tuple[str, ...]


def load_penguins(
    features: Sequence[str] = PENGUIN_MEASUREMENTS, species: Sequence[str] = PENGUIN_SPECIES
) -> Dataset:
    """The 342 measured Palmer penguins, or some of their species and measurements.

    Columns and classes come in the order asked for. Described in :ref:`sec-data-penguins`.

    >>> penguins = load_penguins(["bill_length_mm"], species=["Adelie", "Chinstrap"])
    >>> penguins.X.shape, penguins.class_names
    ((219, 1), ('Adelie', 'Chinstrap'))
    """
    features = _chosen(features, PENGUIN_MEASUREMENTS, "features")
    species = _chosen(species, PENGUIN_SPECIES, "species")
    rows = [
        row
        for row in _rows("penguins.csv")
        if row["species"] in species and row["bill_length_mm"] != "NA"
    ]
    X = np.array([[float(row[name]) for name in features] for row in rows])
    return Dataset(X, np.array([species.index(row["species"]) for row in rows]), features, species)


def penguins_csv() -> Path:
    """The path of the whole penguin table, with its categories and missing values.

    Used in :ref:`sec-own-table`.

    >>> penguins_csv().name
    'penguins.csv'
    """
    return DATA / "penguins.csv"


def load_digits() -> Dataset:
    """1,797 handwritten digits of 8 x 8 pixels, each pixel from 0 to 16.

    Described in :ref:`sec-data-digits`.

    >>> load_digits().X.shape
    (1797, 64)
    """
    return _from_scikit_learn("digits")


def load_iris() -> Dataset:
    """150 iris flowers of three species, with four measurements in centimetres.

    Described in :ref:`sec-data-iris`.

    >>> load_iris().class_names
    ('setosa', 'versicolor', 'virginica')
    """
    return _from_scikit_learn("iris")


def load_wine() -> Dataset:
    """178 wines from three cultivars, with 13 chemical measurements on very different scales.

    Described in :ref:`sec-data-wine`.

    >>> load_wine().X.shape
    (178, 13)
    """
    return _from_scikit_learn("wine")


def load_anes96() -> Dataset:
    """Party identification of 944 respondents to the 1996 American National Election Study.

    The features are ln(0.1 + the population of the respondent's town in thousands), their own
    placing from left (1) to right (7), age in years, education (1 to 7) and income band (1 to 24).
    Described in :ref:`sec-data-anes`.

    >>> load_anes96().feature_names
    ('logpopul', 'selfLR', 'age', 'educ', 'income')
    """
    rows = _rows("anes96.csv")
    names = ("selfLR", "age", "educ", "income")
    X = np.array([[float(row[name]) for name in ("popul", *names)] for row in rows])
    X[:, 0] = np.log(X[:, 0] + 0.1)
    parties = (
        "Strong Democrat",
        "Weak Democrat",
        "Leans Democrat",
        "Independent",
        "Leans Republican",
        "Weak Republican",
        "Strong Republican",
    )
    return Dataset(X, np.array([int(row["PID"]) for row in rows]), ("logpopul", *names), parties)


def load_fashion_mnist(part: Literal["train", "test"] = "train") -> Dataset:
    """Pictures of clothes, 28 x 28 pixels from 0 to 255: 8,000 to train on, or 2,000 to test.

    Described in :ref:`sec-data-fashion`.

    >>> load_fashion_mnist("test").X.shape
    (2000, 784)
    """
    _chosen([part], ("train", "test"), "part")
    with np.load(DATA / "fashion_mnist.npz") as file:
        X, y = file[f"X_{part}"].astype(float), file[f"y_{part}"].astype(int)
    pixels = tuple(f"pixel_{row}_{column}" for row in range(28) for column in range(28))
    tops = ("T-shirt/top", "Trouser", "Pullover", "Dress", "Coat")
    return Dataset(X, y, pixels, (*tops, "Sandal", "Shirt", "Sneaker", "Bag", "Ankle boot"))


def load_austen(part: Literal["train", "validation", "test"] = "train") -> Array:
    """Counts of each run of four characters in *Pride and Prejudice*, 27 x 27 x 27 x 27.

    Each axis follows ``ALPHABET``: a space, then a to z. Sum over leading axes for shorter runs.
    The parts are the first 80%, the next 10% and the last 10% of the novel.
    Described in :ref:`sec-data-austen`.

    >>> pairs = load_austen().sum(axis=(0, 1))
    >>> ALPHABET[pairs[ALPHABET.index("q")].argmax()]
    'u'
    """
    _chosen([part], ("train", "validation", "test"), "part")
    with np.load(DATA / "austen.npz") as file:
        return file[part].astype(int)


def _rows(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader((DATA / name).read_text(encoding="utf-8").splitlines()))


def _chosen(names: Sequence[str], known: tuple[str, ...], what: str) -> tuple[str, ...]:
    chosen = (names,) if isinstance(names, str) else tuple(names)
    if not chosen or len(set(chosen) & set(known)) != len(chosen):
        raise ValueError(f"{what} must be chosen from {known}, with no repeats, but got {chosen}")
    return chosen


def _from_scikit_learn(name: str) -> Dataset:
    from sklearn import datasets

    data = getattr(datasets, f"load_{name}")()
    return Dataset(
        data.data, data.target, tuple(data.feature_names), tuple(map(str, data.target_names))
    )
