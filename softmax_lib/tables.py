"""Labelled tables of numbers that print in a terminal and display in a notebook."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

from softmax_lib._checks.arrays import Array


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

    def _rows(self) -> list[list[str]]:
        rows = [["class", "term", *self.columns]]
        for k, label in enumerate(self.classes):
            for j, term in enumerate(self.terms):
                numbers = [_number(values[k, j], name) for name, values in self.columns.items()]
                rows.append(["" if j else str(label), term, *numbers])
        return rows

    def __repr__(self) -> str:
        rows = self._rows()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [
            "  ".join(
                cell.ljust(widths[j]) if j < 2 else cell.rjust(widths[j])
                for j, cell in enumerate(row)
            )
            for row in rows
        ]
        return "\n".join(filter(None, [self.title, *lines, self.note]))

    def _repr_html_(self) -> str:
        headings, *rows = ([escape(cell) for cell in row] for row in self._rows())
        head = "".join(f'<th scope="col">{cell}</th>' for cell in headings)
        body = "".join(
            "<tr>"
            + (
                f'<th scope="rowgroup" rowspan="{len(self.terms)}">{label}</th>'
                * (i % len(self.terms) == 0)
            )
            + f'<th scope="row">{term}</th>'
            + "".join(f'<td style="text-align: right">{cell}</td>' for cell in numbers)
            + "</tr>\n"
            for i, (label, term, *numbers) in enumerate(rows)
        )
        return (
            f'<table class="dataframe">\n<caption>{escape(self.title)}</caption>\n'
            f"<thead><tr>{head}</tr></thead>\n<tbody>\n{body}</tbody>\n</table>"
            + (f"\n<p>{escape(self.note)}</p>" if self.note else "")
        )


def _number(value: float, heading: str) -> str:
    if heading == "p":
        return "<0.001" if value < 0.001 else f"{value:.3f}"
    if heading == "z":
        return f"{round(value, 2) + 0:.2f}"
    return f"{value:.4f}" if 1e-3 <= abs(value) < 1e6 else f"{value:.2e}"
