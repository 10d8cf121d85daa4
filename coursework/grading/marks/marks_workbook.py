"""Write marks.xlsx. It is the instructor's: rows are added, and none is changed."""

import io
from typing import Any

import openpyxl
from openpyxl.styles import Alignment, Font

from coursework.authoring.source import Assignment
from coursework.grading import spreadsheets, storage
from coursework.grading.marks import sheet_marks
from coursework.grading.marks.entries import ADJUSTMENT, FINAL, GENERAL
from coursework.grading.state.folder import Folder


def add_rows(folder: Folder, assignment: Assignment, students: dict[str, str]) -> None:
    """Create marks.xlsx, or add the students that no tab has, after keeping a copy."""
    path = folder.path / "marks.xlsx"
    tabs = spreadsheets.workbook(path) if path.exists() else [_new_sheet(assignment)]
    present = {cell.lower() for _, rows in tabs for row in rows for cell in row}
    students = {id: name for id, name in students.items() if id not in present}
    if not students:
        return
    if path.exists():
        folder.say(
            f"{path} has {len(students)} more rows, and any formula in it is now a value. "
            f"It was copied first, to {storage.back_up(path, folder.path)}."
        )
    sheet, headings = next(
        (sheet, rows[top]) for sheet, rows in tabs if (top := sheet_marks.header(rows)) is not None
    )
    columns = list(map(sheet_marks.column_name, headings))
    for number, (id, name) in enumerate(students.items(), sheet.max_row + 1):
        for column, text in ("student", name), ("id", id):
            if column in columns:
                cell = sheet.cell(number, columns.index(column) + 1, text)
                cell.data_type, cell.number_format = "s", "@"  # text, even if it starts with =
    file = io.BytesIO()
    sheet.parent.save(file)
    storage.write(path, file.getvalue())


def _new_sheet(assignment: Assignment) -> tuple[Any, list[list[str]]]:
    headings = ["student", "id", *(f"{q.name} (out of {q.points:g})" for q in assignment.written)]
    headings += [ADJUSTMENT, GENERAL, f"{FINAL} (replaces the total)"]
    headings += [f"{q.name} (override, out of {q.points:g})" for q in assignment.coded]
    sheet = openpyxl.Workbook().active
    sheet.append(headings)
    sheet.title, sheet.freeze_panes = "marks", "B2"
    for cell in sheet[1]:
        cell.font, cell.alignment = Font(bold=True), Alignment(wrap_text=True)
        width = {"student": 28, "id": 24, GENERAL: 50}.get(cell.value, 15)
        sheet.column_dimensions[cell.column_letter].width = width
    return sheet, [headings]
