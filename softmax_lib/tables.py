"""Estimates with their Wald tests, as tables that print in a terminal and display in a notebook."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from textwrap import fill
from typing import TYPE_CHECKING, Any
from unicodedata import east_asian_width

import numpy as np
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from softmax_lib._checks.arrays import Array

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class Wald:
    """Estimates that are close to Gaussian, and their standard errors."""

    estimate: Array
    se: Array
    #: The degrees of freedom of Student's t, or None for the Gaussian itself.
    freedom: int | None = None

    @property
    def z(self) -> Array:
        """The number of standard errors from zero."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.estimate / self.se

    @property
    def p_values(self) -> Array:
        """The chance of landing at least that far from zero, on either side."""
        z = -np.abs(self.z)
        return 2 * (ndtr(z) if self.freedom is None else stdtr(self.freedom, z))

    def intervals(self, level: float) -> tuple[Array, Array]:
        """The lower and upper limits."""
        if not 0 < level < 1:
            raise ValueError(f"level must be between 0 and 1, such as 0.95, but it is {level!r}")
        tail = (1 - level) / 2
        reach = -(ndtri(tail) if self.freedom is None else stdtrit(self.freedom, tail)) * self.se
        return self.estimate - reach, self.estimate + reach

    def columns(self, name: str, level: float) -> dict[str, Array]:
        """All of these under their headings, with the estimates under ``name``."""
        lower, upper = self.intervals(level)
        limits = {f"{50 - 50 * level:.10g}%": lower, f"{50 + 50 * level:.10g}%": upper}
        return {name: self.estimate, "se": self.se, "z": self.z, "p": self.p_values, **limits}


@dataclass(frozen=True, repr=False)
class Table:
    """One row for each class and term. ``table["se"]`` is a column, as a classes x terms array."""

    title: str
    classes: Sequence[Any]
    terms: Sequence[str]
    columns: dict[str, Array]
    note: str = ""

    def __getitem__(self, heading: str) -> Array:
        return self.columns[heading]

    def to_frame(self) -> "pandas.DataFrame":
        """The numbers, unrounded, as a data frame indexed by ``class`` and ``term``."""
        import pandas as pd

        index = pd.MultiIndex.from_product([self.classes, self.terms], names=["class", "term"])
        return pd.DataFrame({name: v.ravel() for name, v in self.columns.items()}, index)

    def _cells(self, space: str) -> list[tuple[str, ...]]:
        """The numbers of each row as text, padded so that the decimal points line up."""
        sizes = self.columns.get("se", next(iter(self.columns.values())))
        places = [_places(size) for size in sizes.flat]
        columns = []
        for heading, values in self.columns.items():
            texts = [_number(v, heading, p) for v, p in zip(values.flat, places, strict=True)]
            tails = [len(text.partition(".")[2]) for text in texts]
            longest = max(tails, default=0)
            columns.append([t + space * (longest - n) for t, n in zip(texts, tails, strict=True)])
        return list(zip(*columns, strict=True))

    def __repr__(self) -> str:
        rows, cells = [["class", "term", *self.columns]], iter(self._cells(" "))
        for label in self.classes:
            for j, term in enumerate(self.terms):
                rows.append(["" if j else str(label), term, *next(cells)])
        widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
        lines = []
        for row in rows:
            gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
            padded = [cell + gaps[j] if j < 2 else gaps[j] + cell for j, cell in enumerate(row)]
            lines.append("  ".join(padded).rstrip())
        notes = [fill(line, max(len(lines[0]), 80)) for line in self.note.splitlines()]
        return "\n".join(filter(None, [self.title, *lines, *notes]))

    def _repr_html_(self) -> str:
        left = 'style="text-align: left; vertical-align: top"'
        right = 'style="text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums"'
        head = "".join(f'<th scope="col" {left}>{name}</th>' for name in ("class", "term"))
        head += "".join(f'<th scope="col" {right}>{escape(name)}</th>' for name in self.columns)
        cells, body = iter(self._cells("\N{FIGURE SPACE}")), ""
        for label in self.classes if self.terms else ():
            span = f'scope="rowgroup" rowspan="{len(self.terms)}"'
            body += '<tbody style="border-bottom: 1px solid #8888">\n'
            for j, term in enumerate(self.terms):
                body += "<tr>" + ("" if j else f"<th {span} {left}>{escape(str(label))}</th>")
                body += f'<th scope="row" {left}>{escape(term)}</th>'
                body += "".join(f"<td {right}>{escape(cell)}</td>" for cell in next(cells))
                body += "</tr>\n"
            body += "</tbody>\n"
        note = "<br>\n".join(map(escape, self.note.splitlines()))
        plain = "tex2jax_ignore mathjax_ignore"  # a dollar sign in a name must not start a formula
        return (
            f'<table class="dataframe {plain}">\n'
            f'<caption style="caption-side: top; text-align: left">{escape(self.title)}</caption>\n'
            f"<thead><tr>{head}</tr></thead>\n{body}</table>"
            + (f'\n<p class="{plain}"><small>{note}</small></p>' if note else "")
        )


def _width(text: str) -> int:
    """The columns that text fills in a terminal, where a Chinese character takes two."""
    return sum(1 + (east_asian_width(character) in "WF") for character in text)


def _places(se: float) -> int:
    """Four decimal places, or as many as show two digits of the standard error."""
    return max(4, 1 - int(np.floor(np.log10(se)))) if 0 < se < np.inf else 4


def _number(value: float, heading: str, places: int) -> str:
    if heading == "p":
        return "<0.001" if value < 0.001 else f"{value:.3f}"
    if heading == "z":
        places = 2
    return f"{value:z.{places}f}" if places <= 8 and abs(value) < 1e6 else f"{value:.2e}"
