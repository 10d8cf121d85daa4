"""What a model must satisfy before its coefficients have standard errors."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import linalg, sparse

from softmax_lib._checks.arrays import Array, listed
from softmax_lib._design.sampling import Sampling
from softmax_lib._matrices import Matrix, dense, row_blocks

_ALL = 1 - 1e-8  # a share of the information that is the whole of it, but for round-off


def place_of(reference: Any, labels: list[Any]) -> int:
    """The place of the reference class. None stands for the first."""
    if reference is None:
        return 0
    if reference not in labels:
        raise ValueError(f"reference is {reference!r}, but the classes are {listed(labels)}")
    return labels.index(reference)


def few_enough(size: int, limit: int) -> None:
    """Refuse more coefficients than there is room for."""
    if size > limit:
        raise ValueError(
            f"the model has {size:,} coefficients, whose covariance would take "
            f"{8 * size**2 / 1e9:,.1f} GB of memory, but infer is limited to {limit:,} "
            "coefficients. Use fewer columns or classes, or SoftmaxRegression to predict"
        )


def independent_columns(found: dict[int, list[int]], terms: Sequence[str], intercept: bool) -> None:
    """Refuse the columns that were found to be combinations of others."""
    faults = []
    for j, others in list(found.items())[:5]:
        constant = not others or (intercept and others == [0])
        what = "constant" if constant else f"a combination of {listed([terms[i] for i in others])}"
        faults.append(f"{terms[j]!r} is {what}")
    if faults:
        raise ValueError(
            f"the columns of X are linearly dependent, so their coefficients cannot be told apart: "
            f"{'; '.join(faults)}. Drop {listed([terms[j] for j in found])}"
            + " (infer adds the intercept itself)"
            * intercept
        )


def enough_clusters(features: Matrix, P: Array, sampling: Sampling) -> None:
    """Refuse a model in which one cluster holds all the information on some direction.

    The fit then makes that cluster's gradient zero in this direction, so the scatter between
    clusters shows nothing, and the errors would come out far too small.
    """
    if sampling.clusters is None:
        return
    X = sparse.diags_array(np.sqrt(sampling.weights * (1 - P.max(axis=1)))) @ features
    whiten = linalg.pinvh(dense(X.T @ X))
    leverages = np.concatenate(
        [(X[rows] @ whiten * dense(X[rows])).sum(axis=1) for rows in row_blocks(*X.shape)]
    )
    # A cluster's leverages add up to at least its largest share, so few clusters need a look.
    for g in np.flatnonzero(np.bincount(sampling.clusters, leverages) > _ALL):
        own = X[np.flatnonzero(sampling.clusters == g)]
        if linalg.eigvals(whiten @ dense(own.T @ own)).real.max() > _ALL:
            raise ValueError(
                f"a coefficient rests on the cluster {sampling.cluster_names[g]!r} alone, so "
                "clustered errors would be far too small. Drop or merge any column or level that "
                "marks out a single cluster, or use more clusters, or leave out clusters"
            )
