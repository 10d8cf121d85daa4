"""The book's look, and the drawings that several chapters share.

Class k has colour ``COLOURS[k]`` and marker ``MARKERS[k]`` everywhere. Each function draws on
``ax``, or on the current axes.
"""

from collections.abc import Callable, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from softmax_lib._checks import arrays
from softmax_lib._checks.alignment import require_aligned
from softmax_lib._checks.arrays import Array
from softmax_lib._checks.features import features, is_pandas_frame

#: Okabe and Ito's colour-blind-safe palette, with darker tones in place of its yellow and black.
COLOURS = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00"),
    *("#56B4E9", "#332288", "#882255", "#999933", "#555555"),
)
#: A marker for each class, so that colour is never the only clue.
MARKERS = ("o", "^", "s", "D", "v", "P", "X", "<", ">", "*")
#: For lines that stand for no class, and for guides.
INK, GREY = "#222222", "#777777"

_CORNERS = np.array([[0, 0], [1, 0], [0.5, np.sqrt(3) / 2]])


def use_style() -> None:
    """Give later figures the book's size, type and colours, at double resolution in a notebook.

    First used in :ref:`sec-counting`.
    """
    style: dict[Any, Any] = {
        "figure.figsize": (6.0, 3.6),
        "figure.dpi": 100,
        "figure.constrained_layout.use": True,
        "figure.facecolor": "white",
        "font.size": 12,
        "axes.titlesize": 12,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.prop_cycle": plt.cycler(color=COLOURS),
        "lines.linewidth": 2,
        "legend.frameon": False,
        "legend.fontsize": 11,
    }
    if "inline" in plt.get_backend():
        from matplotlib_inline.backend_inline import set_matplotlib_formats

        plt.switch_backend(plt.get_backend())  # loading it later would undo the settings below
        set_matplotlib_formats("retina")
    plt.rcParams.update(style)


def scatter_classes(
    X: ArrayLike, y: ArrayLike, names: Sequence[str] | None = None, ax: Axes | None = None
) -> Axes:
    """Plot the two columns of X against each other by class, with a legend if given names.

    First used in :ref:`sec-half-rule`.
    """
    ax = ax or plt.gca()
    require_aligned(X=X, y=y)
    X, y = features(X), arrays.class_indices(y, None if names is None else len(names))
    if X.shape != (len(y), 2):
        raise ValueError(f"X must have two columns and {len(y)} rows, but its shape is {X.shape}")
    for k in np.unique(y):
        ax.scatter(
            X[y == k, 0],
            X[y == k, 1],
            s=24,
            color=COLOURS[k % len(COLOURS)],
            marker=MARKERS[k % len(MARKERS)],
            edgecolors="white",
            linewidths=0.4,
            label=None if names is None else names[k],
        )
    if names is not None:
        ax.legend(
            loc="lower center", bbox_to_anchor=(0.5, 1), ncols=5, handletextpad=0, markerscale=1.5
        )
    return ax


def decision_regions(scores: Callable[[Array], ArrayLike], ax: Axes | None = None) -> Axes:
    """Tint the visible plane by the class with the largest score.

    ``scores`` takes points as an m x 2 array and returns their m x K scores. Plot the data first,
    or set the limits of the axes, since those decide which part of the plane is drawn.
    Explained in :ref:`sec-regions`.
    """
    ax = ax or plt.gca()
    xlim, ylim = ax.get_xlim(), ax.get_ylim()
    across, up = np.meshgrid(np.linspace(*xlim, 300), np.linspace(*ylim, 300))
    points = np.column_stack([across.ravel(), up.ravel()])
    Z = arrays.finite_matrix(scores(points), "scores(points)", "one column per class")
    for k in np.unique(Z.argmax(axis=1)):
        lead = (Z[:, k] - np.delete(Z, k, axis=1).max(axis=1)).reshape(across.shape)
        tint = [COLOURS[k % len(COLOURS)]]
        ax.contourf(across, up, lead, [0, 2 * lead.max() + 1], colors=tint, alpha=0.14, zorder=0)
        if lead.min() < 0 < lead.max():
            ax.contour(across, up, lead, [0], colors=INK, linewidths=1, zorder=0.5)
    ax.set(xlim=xlim, ylim=ylim)
    return ax


def simplex(names: Sequence[str], ax: Axes | None = None) -> Axes:
    """Draw the triangle of all probability vectors over three classes, naming its corners.

    Explained in :ref:`sec-temperature`.
    """
    ax = ax or plt.gca()
    ax.fill(*_CORNERS.T, facecolor="none", edgecolor=GREY)
    for corner, name, colour, rise in zip(_CORNERS, names, COLOURS[:3], (-18, -18, 8), strict=True):
        ax.annotate(name, corner, (0, rise), textcoords="offset points", ha="center", color=colour)
    ax.set_aspect("equal")
    ax.set_axis_off()
    return ax


def simplex_points(P: ArrayLike) -> Array:
    """Where rows of three probabilities lie in the triangle that :func:`simplex` draws.

    Explained in :ref:`sec-temperature`.

    >>> simplex_points([[0.5, 0.5, 0]])
    array([[0.5, 0. ]])
    """
    P = arrays.amounts(P, "P")
    if P.shape[-1:] != (3,):
        raise ValueError(f"P must have three probabilities in each row, but its shape is {P.shape}")
    return P @ _CORNERS


def confusion(counts: ArrayLike, names: Sequence[object], ax: Axes | None = None) -> Axes:
    """Draw a confusion matrix, leaving its zeros blank.

    A data frame that is labelled with these names, as from ``pandas.crosstab``, is put in their
    order. Explained in :ref:`sec-confusion`.
    """
    ax = ax or plt.gca()
    table: Any = counts
    if is_pandas_frame(table) and {*table.index, *table.columns} <= set(names):
        counts = table.reindex(index=names, columns=names, fill_value=0)
    counts = arrays.amounts(counts, "counts")
    if counts.shape != (len(names), len(names)):
        raise ValueError(f"counts has shape {counts.shape}, but there are {len(names)} names")
    shade = np.sqrt(counts)  # so that the mistakes show beside a strong diagonal
    ax.imshow(shade, "Purples", vmin=0)
    for true, predicted in np.argwhere(counts):
        colour = "white" if shade[true, predicted] > 0.6 * shade.max() else INK
        number = f"{counts[true, predicted]:.6g}"
        ax.text(predicted, true, number, color=colour, ha="center", va="center", fontsize=10)
    words = [str(name) for name in names]
    ax.set_xticks(range(len(words)), words, rotation=45, ha="right", parse_math=False)
    ax.set_yticks(range(len(words)), words, parse_math=False)
    ax.set(xlabel="predicted class", ylabel="true class")
    return ax


def reliability_diagram(
    y: ArrayLike,
    probabilities: ArrayLike,
    classes: ArrayLike | None = None,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Plot accuracy against confidence, in ten bins. Explained in :ref:`sec-reliability`."""
    from softmax_lib.calibration import reliability

    ax = ax or plt.gca()
    confidence, accuracy, _ = reliability(y, probabilities, classes)
    ax.plot([0, 1], [0, 1], ":", color=GREY, linewidth=1)
    style.setdefault("marker", "o")
    ax.plot(confidence, accuracy, **style)
    ax.set(xlim=(0, 1.02), ylim=(0, 1.02), xlabel="confidence", ylabel="accuracy")
    return ax


def image_grid(
    images: ArrayLike, titles: Sequence[object], columns: int = 5, signed: bool = False
) -> Figure:
    """A new figure that shows each row of ``images`` as a square picture, on one colour scale.

    Pictures are dark ink on white. With ``signed``, for weights, positive values are red, negative
    values are blue, and there is a colour bar. First used in :ref:`sec-digits`.
    """
    images = arrays.finite_matrix(images, "images", "one row of pixels per picture")
    side = round(images.shape[1] ** 0.5)
    if images.shape != (len(titles), side**2):
        raise ValueError(
            f"images must hold {len(titles)} square pictures, one for each title, "
            f"but its shape is {images.shape}"
        )
    rows, largest = -(-len(images) // columns), np.abs(images).max()
    height = rows * (5.6 / columns + 0.25 * max(str(title).count("\n") + 1 for title in titles))
    figure, axes = plt.subplots(
        rows, columns, figsize=(6, height), squeeze=False, layout="constrained"
    )
    colours, lowest = ("RdBu_r", -largest) if signed else ("gray_r", min(0, images.min()))
    for ax in axes.flat[len(images) :]:
        ax.set_axis_off()
    for ax, image, title in zip(axes.flat, images, titles, strict=False):
        shown = ax.imshow(image.reshape(side, side), colours, vmin=lowest, vmax=largest)
        ax.set_title(str(title), fontsize=11, parse_math=False)
        ax.set(xticks=[], yticks=[])
        ax.spines[:].set(visible=True, color=GREY, linewidth=0.5)
    if signed:
        figure.colorbar(shown, ax=axes, shrink=0.8, label="weight")
    return figure
