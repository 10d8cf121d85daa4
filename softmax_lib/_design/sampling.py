"""How the rows were sampled: their weights, their clusters, and the errors that these call for."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from softmax_lib._checks import arrays, features, frames
from softmax_lib._checks.alignment import require_aligned
from softmax_lib._checks.arrays import Array
from softmax_lib._checks.frames import Examples
from softmax_lib._matrices import Matrix, dense, row_blocks

_ROUND_OFF = 1e-12  # a count may be this far, relatively, from a whole number: 0.1 * 30 is not 3


@dataclass(frozen=True)
class Summary:
    """What a table says about the sample."""

    n_observations: float
    counted: bool
    sampled: bool
    robust: bool
    n_clusters: int | None
    #: The number of rows that had a gap, and the columns in which the gaps were.
    dropped: tuple[int, tuple[str, ...]] = (0, ())

    @property
    def freedom(self) -> int | None:
        """The degrees of freedom for tests. A variance from a few clusters is itself uncertain."""
        return None if self.n_clusters is None else self.n_clusters - 1

    @property
    def has_likelihood(self) -> bool:
        """Whether J is the logarithm of the probability of the data."""
        return not self.sampled and self.n_clusters is None

    def require_likelihood(self, name: str) -> None:
        """Refuse a quantity whose theory needs a true likelihood."""
        if not self.has_likelihood:
            raise ValueError(
                f"{name} needs a likelihood, but with sampling weights or clusters J is only a "
                "pseudo-likelihood. Compare models by Wald tests, or by their loss on held-out data"
            )

    def notes(self, fit: str = "") -> list[str]:
        """The rows that were used, followed by ``fit``; those that were not; and the method."""
        count, columns = self.dropped
        rows = "1 row was" if count == 1 else f"{count:,} rows were"
        dropped = [f"{rows} dropped for missing values in {', '.join(columns)}."] if count else []
        return [f"{self.n_observations:,.0f} observations{fit}", *dropped, self._method()]

    def _method(self) -> str:
        kinds = " and ".join(["frequency"] * self.counted + ["sampling"] * self.sampled) or "no"
        if self.n_clusters:
            errors = f"Robust standard errors for {self.n_clusters:,} clusters.\n"
            errors += f"Tests and intervals use Student's t with {self.freedom:,} df"
        elif self.robust:
            errors = "Robust standard errors"
        else:
            errors = "Model-based standard errors"
            errors += ", valid only if the weights are equal" * self.sampled
        return f"{kinds.capitalize()} weights. {errors}."


@dataclass(frozen=True)
class Sampling:
    """The sampling of the rows that have a positive weight."""

    summary: Summary
    #: The times that each row was seen, and those times its sampling weight, with the same total.
    frequencies: Array
    weights: Array
    #: Each row's place among the names of the clusters, or None.
    clusters: Array | None
    cluster_names: list[Any]

    def gradient_parts(self, X: Matrix, residuals: Array) -> Iterator[Array]:
        """The weighted gradient of each cluster, or else of each row, as rows, a few at a time."""
        if self.clusters is None:
            # A row seen f times is f parts with 1 / f of its weight. Their squares add to 1 / f.
            members = sparse.diags_array(self.weights / np.sqrt(self.frequencies), format="csr")
        else:
            members = sparse.csr_array((self.weights, (self.clusters, np.arange(X.shape[0]))))
        by_class = [members @ sparse.diags_array(column) for column in residuals.T]
        X = X if sparse.issparse(X) else np.ascontiguousarray(X)
        for parts in row_blocks(members.shape[0], len(by_class) * X.shape[1], entries=1 << 22):
            yield np.hstack([dense(weighted[parts] @ X) for weighted in by_class])


def checked_sample(
    X: Any,
    y: Any,
    errors: str | None,
    sample_weight: Any = None,
    sampling_weight: Any = None,
    clusters: Any = None,
) -> tuple[Examples, Sampling]:
    """The examples, with both kinds of weight multiplied together, and how they were sampled."""
    counted, sampled = sample_weight is not None, sampling_weight is not None
    robust = _wants_robust(errors, sampled, clusters is not None)
    require_aligned(
        X=X, y=y, sample_weight=sample_weight, sampling_weight=sampling_weight, clusters=clusters
    )
    shape = X.shape if hasattr(X, "shape") else frames.feature_matrix(X).shape
    features.require_rows(shape)
    frequencies, weights = checked_weights(shape[0], sample_weight, sampling_weight)
    data = frames.from_table(X, y, weights, intercept=True)
    kept = weights > 0
    places, names = (None, []) if clusters is None else _cluster_places(clusters, kept)
    summary = Summary(float(frequencies[kept].sum()), counted, sampled, robust, len(names) or None)
    if sampled:
        data = replace(data, weights=data.weights * (summary.n_observations / data.weights.sum()))
    return data, Sampling(summary, frequencies[kept], data.weights, places, names)


def checked_weights(
    m: int, sample_weight: Any = None, sampling_weight: Any = None
) -> tuple[Array, Array]:
    """The frequencies, and a multiple of their product with the sampling weights."""
    given = arrays.weights(sample_weight, m, "sample_weight")
    frequencies = given.round()
    arrays.require(
        np.abs(given - frequencies) <= _ROUND_OFF * given,
        given,
        "sample_weight",
        "it counts how often a row was seen, so it must be a whole number. "
        "Pass a survey's weights as sampling_weight",
    )
    arrays.require_some(frequencies, "sample_weight")
    sampling = arrays.weights(sampling_weight, m, "sampling_weight")
    arrays.require_some(sampling, "sampling_weight")
    return frequencies, frequencies * (sampling / sampling.max())


def _wants_robust(errors: str | None, sampled: bool, clustered: bool) -> bool:
    if errors not in (None, "model", "robust"):
        raise ValueError(
            f'errors must be "model" or "robust", but it is {errors!r}. For clustered errors, '
            "pass clusters"
        )
    if errors == "model" and clustered:
        raise ValueError(
            'errors="model" treats every row as independent, so it cannot use clusters: '
            "leave out one of the two arguments"
        )
    return errors == "robust" or (errors is None and (sampled or clustered))


def _cluster_places(clusters: Any, kept: Array) -> tuple[Array, list[Any]]:
    import pandas as pd

    if np.shape(clusters) != kept.shape:
        raise ValueError(
            f"clusters must hold one label for each of the {len(kept)} examples, but its shape is "
            f"{np.shape(clusters)}. To name a column, use infer_formula"
        )
    places, names = pd.Series(clusters)[kept].factorize()
    if places.min() < 0:
        raise ValueError(
            f"clusters has a missing label in row {np.flatnonzero(kept)[places.argmin()]}: "
            "fill it in, or drop such rows"
        )
    if len(names) < 2:
        raise ValueError(
            f"every row is in the cluster {names.tolist()[0]!r}, but clustered errors compare "
            "clusters with each other, and need many. Use smaller groups, or leave out clusters"
        )
    return places, names.tolist()
