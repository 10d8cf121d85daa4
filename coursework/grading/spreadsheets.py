"""Read a CSV file or a workbook as rows of text, and write text that a spreadsheet leaves alone."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import openpyxl

from coursework import CourseworkError
from coursework.platforms import Rows

MAX_MB = 20
MAX_CELLS = 2_000_000


def content(path: Path) -> bytes:
    if path.stat().st_size > MAX_MB << 20:
        raise CourseworkError(f"{path} is over {MAX_MB} MB.")
    return path.read_bytes()


def readings(text: str, path: Path) -> Iterator[tuple[str, Rows]]:
    """Each separator that spreadsheets use, with the rows that it gives."""
    csv.field_size_limit(MAX_MB << 20)
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
        try:
            yield separator, list(reader)
        except csv.Error as error:
            raise CourseworkError(f"{path}, row {reader.line_num}: {error}.") from None


def workbook(path: Path) -> list[tuple[Any, Rows]]:
    """Each worksheet and its rows, with each formula replaced by its result."""
    try:
        with zipfile.ZipFile(io.BytesIO(content(path))) as archive:
            if sum(member.file_size for member in archive.infolist()) > 10 * MAX_MB << 20:
                raise CourseworkError(f"{path} unpacks to over {10 * MAX_MB} MB.")
        values, formulas = (openpyxl.load_workbook(path, data_only=only) for only in (True, False))
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise CourseworkError(f"{path} is not an Excel workbook: {error}.") from None
    if sum(sheet.max_row * sheet.max_column for sheet in values.worksheets) > MAX_CELLS:
        raise CourseworkError(f"{path} has over {MAX_CELLS:,} cells. Delete its empty rows.")
    return [
        (sheet, [[_text(cell, formulas[sheet.title]) for cell in row] for row in sheet.iter_rows()])
        for sheet in values.worksheets
    ]


def _text(cell: Any, formulas: Any) -> str:
    value = cell.value
    if value is None and cell.data_type != "str":
        value = formulas[cell.coordinate].value  # a formula that was never worked out is refused
    if isinstance(value, int | float) and "%" in cell.number_format:
        return f"{value:.0%}"
    if isinstance(value, float):
        return f"{value:.10f}".rstrip("0").rstrip(".")
    return "" if value is None else str(value).strip()


def number(text: str) -> float | None:
    """A mark. None reaches the thousands, so a comma can only be a decimal point."""
    plain = unicodedata.normalize("NFKC", text).strip().replace("\N{MINUS SIGN}", "-")
    readable = re.fullmatch(r"[+-]?([0-9]{1,4}[.,]?|[0-9]{0,4}[.,][0-9]+)", plain)
    return float(plain.replace(",", ".")) if readable else None


def is_formula(text: str) -> bool:
    return text.lstrip().startswith(("=", "+", "-", "@"))


def cell(value: Any) -> str:
    """A number as a number, and text so that a spreadsheet takes it for no formula or date."""
    if not isinstance(value, str):
        return "" if value is None else f"{value:g}"
    numeric = re.fullmatch(r"\d[\d\s.,:/eE%+-]*", value)
    altered = numeric and not re.fullmatch(r"[1-9]\d{,10}", value)
    return f"'{value}" if is_formula(value) or altered else value


def csv_text(rows: Iterable[Iterable[str]], separator: str = ",") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()
