"""The spreadsheet of manual marks. It is the instructor's: rows are added, and none is changed."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.styles import Font

from coursework import CourseworkError
from coursework.authoring.source import Assignment
from coursework.grading import records as store

#: For each student's id, what has been entered under each question, "adjustment" and "comment".
Marks = dict[str, dict[str, Any]]
Rows = list[list[str]]

MAX_MB = 20


def read(out: Path, assignment: Assignment, students: dict[str, str]) -> Marks:
    """The marks in marks.xlsx, and in marks.csv if there is one. ``students`` maps id to name."""
    marks: Marks = {id: {} for id in students}
    for path in sorted(out.iterdir()):
        if path.name.lower() not in ("marks.xlsx", "marks.csv"):
            continue
        for where, id, column, value in _entries(path, assignment, students):
            if marks[id].setdefault(column, value) != value:
                raise CourseworkError(
                    f"{where}: {column} of {students[id]} is {value} here, but {marks[id][column]} "
                    "in an earlier row or the other marks file. Keep one."
                )
    return marks


def _entries(
    path: Path, assignment: Assignment, students: dict[str, str]
) -> Iterator[tuple[str, str, str, Any]]:
    if path.stat().st_size > MAX_MB << 20:
        raise CourseworkError(f"{path} is over {MAX_MB} MB.")
    is_csv = path.suffix.lower() == ".csv"
    rows = _csv_rows(path) if is_csv else _sheet(path)[1]
    top, columns = _header(rows, path)
    most = {question.name: question.points for question in assignment.written}
    for name in ["id", *most, "adjustment", "comment"]:
        if columns.count(name) > 1 or (name in most and name not in columns):
            raise CourseworkError(f"{path}, row {top + 1}: there must be one column called {name}.")
    for number, row in enumerate(rows[top + 1 :], top + 2):
        where, cells = f"{path}, row {number}", dict(zip(columns, row, strict=False))
        id = cells.get("id", "").lower()
        if is_csv and id in students and len(row) > len(columns):
            raise CourseworkError(f"{where} has {len(row)} cells, under {len(columns)} headings.")
        entered = {c: text for c in [*most, "adjustment", "comment"] if (text := cells.get(c))}
        if id == "id" or not entered or not (id or cells.get("student") in students.values()):
            continue  # an empty row, or one of the instructor's own, such as averages
        if id not in students:
            raise CourseworkError(f"{where}: no graded student has the id {id!r}.")
        for column, text in entered.items():
            if column != "comment":
                yield where, id, column, _number(text, most.get(column), f"{where}, {column}")
            elif "\ufffd" in text:
                raise CourseworkError(f"{where}: the comment is garbled. Save as 'CSV UTF-8'.")
            else:
                yield where, id, column, text


def _number(text: str, most: float | None, where: str) -> float:
    """A mark. Three digits after a comma could be thousands, so they are refused."""
    plain = unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-")
    if not re.fullmatch(r"[+-]?(\d{1,4}|\d{0,4}\.\d+|\d{1,4},\d\d?)", plain):
        raise CourseworkError(f"{where}: {text!r} is not a mark. Type a number, such as 2.5.")
    value = float(plain.replace(",", "."))
    if most is not None and not 0 <= value <= most:
        raise CourseworkError(f"{where}: {text} is not between 0 and {most:g}.")
    return value


def _columns(row: list[str]) -> list[str]:
    return [re.split("[(（]", cell)[0].strip().lower() for cell in row]


def _has_header(rows: Rows) -> bool:
    return any("id" in _columns(row) for row in rows)


def _header(rows: Rows, path: Path) -> tuple[int, list[str]]:
    for i, row in enumerate(rows):
        if "id" in _columns(row):
            return i, _columns(row)
    raise CourseworkError(f"{path} has no column called id. Save it as .xlsx or 'CSV UTF-8'.")


def _csv_rows(path: Path) -> Rows:
    # Rows are matched by their ASCII id, so names may be in any encoding.
    text = path.read_bytes().decode("utf-8-sig", errors="replace")
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
        try:
            rows = [[cell.strip() for cell in row] for row in reader]
        except csv.Error as error:
            raise CourseworkError(f"{path}, row {reader.line_num}: {error}.") from None
        if any("id" in _columns(row) and len(row) > 1 for row in rows):
            return rows
    return []


def _sheet(path: Path) -> tuple[Any, Rows]:
    """The one worksheet that has an id column, with each formula replaced by its result."""
    try:
        values, formulas = (openpyxl.load_workbook(path, data_only=only) for only in (True, False))
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise CourseworkError(f"{path} is not an Excel workbook: {error}.") from None
    found = []
    for sheet in values.worksheets:
        rows = [[_text(c, formulas[sheet.title]) for c in row] for row in sheet.iter_rows()]
        if _has_header(rows):
            found.append((sheet, rows))
    if len(found) != 1:
        raise CourseworkError(f"{path} must have exactly one sheet with a column called id.")
    return found[0]


def _text(cell: Any, formulas: Any) -> str:
    value = cell.value
    if value is None and cell.data_type != "str":
        value = formulas[cell.coordinate].value  # a formula that was never worked out is refused
    if isinstance(value, int | float) and "%" in cell.number_format:
        return f"{value:.0%}"
    return "" if value is None else str(value).strip()


def add_rows(out: Path, assignment: Assignment, students: dict[str, str]) -> None:
    """Create marks.xlsx, or add the students that it lacks, after keeping a copy."""
    path = out / "marks.xlsx"
    if path.exists():
        sheet, rows = _sheet(path)
        top, columns = _header(rows, path)
        present = {row[columns.index("id")].lower() for row in rows[top:]}
        students = {id: name for id, name in students.items() if id not in present}
        if not students:
            return
        store.back_up(path)
    else:
        sheet = _new_sheet(assignment)
        columns = _columns([cell.value for cell in sheet[1]])
    for number, (id, name) in enumerate(students.items(), sheet.max_row + 1):
        for column, text in ("student", name), ("id", id):
            if column in columns:
                cell = sheet.cell(number, columns.index(column) + 1, text)
                cell.data_type, cell.number_format = "s", "@"  # text, even if it starts with =
    file = io.BytesIO()
    sheet.parent.save(file)
    store.write(path, file.getvalue())


def _new_sheet(assignment: Assignment) -> Any:
    sheet = openpyxl.Workbook().active
    questions = [f"{q.name} (out of {q.points:g})" for q in assignment.written]
    sheet.append(["student", "id", *questions, "adjustment", "comment"])
    sheet.title, sheet.freeze_panes = "marks", "B2"
    for cell in sheet[1]:
        cell.font = Font(bold=True)
        width = {"student": 28, "id": 24, "comment": 60}.get(cell.value, 14)
        sheet.column_dimensions[cell.column_letter].width = width
    return sheet
