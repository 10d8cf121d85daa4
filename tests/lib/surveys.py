"""Simulated surveys, and marginal effects worked out in a way that shares no code with ours."""

import numpy as np
import pandas as pd
from scipy.special import softmax


def drawn(Z, rng):
    """A label for each row of scores."""
    return (Z + rng.gumbel(size=Z.shape)).argmax(axis=1)


def trips(m=400, seed=0):
    """How people travel to work, with a weight and a village for each."""
    rng = np.random.default_rng(seed)
    age, region = rng.integers(18, 85, m), rng.choice(["north", "south", "east"], m)
    income, owner = np.exp(rng.normal(10, 1, m)), rng.random(m) < 0.4
    car = -3 + 0.15 * age - 0.0015 * age**2 + 0.6 * (region == "south") + np.log(income / 2e4) / 2
    Z = np.column_stack([0 * age, car, 0.01 * age - owner])
    return pd.DataFrame(
        {
            "mode": np.array(["bus", "car", "walk"])[drawn(Z, rng)],
            "age": age,
            "region": region,
            "income": income,
            "owner": owner,
            "weight": rng.uniform(400, 2500, m).round(1),
            "village": rng.integers(40, size=m),
        }
    )


def probabilities(coef, X):
    """P against the first class. Complex coefficients are allowed."""
    Z = np.column_stack([np.zeros(len(X)), X @ coef.T])
    return np.exp(Z) / np.exp(Z).sum(axis=1, keepdims=True) if Z.dtype == complex else softmax(Z, 1)


def change(fit, before, after, weights=None, per=1):
    """The mean change in P between two design matrices, per unit, with its delta-method error."""

    def effect(coef):
        difference = probabilities(coef, after) - probabilities(coef, before)
        return np.average(difference / np.reshape(per, (-1, 1)), axis=0, weights=weights)

    nudges = 1e-30j * np.eye(fit.coef.size).reshape(-1, *fit.coef.shape)
    D = np.array([effect(fit.coef + nudge).imag * 1e30 for nudge in nudges]).T
    return effect(fit.coef), np.sqrt(np.diag(D @ fit.covariance @ D.T))
