"""Read the marks in a spreadsheet. Whatever is in it is used, or is named in an error."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from openpyxl.utils import get_column_letter

from coursework import CourseworkError
from coursework.authoring.source import Assignment
from coursework.grading import spreadsheets
from coursework.grading.collecting import rosters
from coursework.grading.marks.entries import ADJUSTMENT, FINAL, GENERAL, Entry
from coursework.grading.state.folder import Folder
from coursework.grading.state.records import Record
from coursework.platforms import Rows

OWN_FILES = "marks.xlsx", "marks.csv"

_PRIVATE = re.compile(r"(?i)\s*(notes?\b|#)")
_SUMMARY = re.compile(
    r"(?i)\W*(class )?(mean|average|median|m(in|ax)(imum)?|sum|total|count|sd)s?\W*"
)


def column_name(heading: str) -> str:
    """So that 'Q5 (out of 3)' is q5, and 'Comments (q5)' is 'q5 comment'."""
    text = unicodedata.normalize("NFKC", heading).lower()
    words = re.findall(r"[^\W_]+", text)
    if sorted(w.rstrip("s0123456789") for w in words) == ["comment", "q"]:
        return f"{max(words)} {GENERAL}"
    name = text.partition("(")[0].strip()
    return GENERAL if name == "comments" else name


def header(rows: Rows) -> int | None:
    return next((i for i, row in enumerate(rows) if "id" in map(column_name, row)), None)


def read(path: Path, assignment: Assignment, folder: Folder) -> list[Entry]:
    tabs = _tabs(path, folder)
    cells = {cell.strip().lower() for rows in tabs.values() for row in rows for cell in row}
    ours = {*folder.records, *(question.name for question in assignment.questions), ADJUSTMENT}
    if not cells & ours and any(map(rosters.is_roster, tabs.values())):
        folder.say(f"{path} is taken for a roster, so no marks are read from it.")
        return []
    if all(header(rows) is None for rows in tabs.values()):
        raise CourseworkError(
            f"{path} has no column called id, so it was not read. If it holds marks, lay it out "
            "like marks.xlsx, and save it as .xlsx or 'CSV UTF-8'. If not, move it elsewhere."
        )
    entries: list[Entry] = []
    for title, rows in tabs.items():
        if not _PRIVATE.match(title):
            tab = _Tab(path, title if len(tabs) > 1 else "", assignment, folder)
            entries += tab.entries([[cell.strip() for cell in row] for row in rows])
    return entries


def _tabs(path: Path, folder: Folder) -> dict[str, Rows]:
    if path.suffix.lower() != ".xlsx":
        # Rows are matched by their ASCII id, so names may be in any encoding.
        text = spreadsheets.content(path).decode("utf-8-sig", errors="replace")
        readings = [rows for _, rows in spreadsheets.readings(text, path)]
        split = (r for r in readings if (top := header(r)) is not None and len(r[top]) > 1)
        return {"": next(split, readings[0])}
    sheets = spreadsheets.workbook(path)
    for sheet, _ in sheets:
        noted = [cell.coordinate for row in sheet.iter_rows() for cell in row if cell.comment]
        if noted and not _PRIVATE.match(sheet.title):
            place = f"{path.name}, the note attached to cell {noted[0]} of {sheet.title!r}"
            _unread(folder, place, "is outside the cells", "Move it into a column.", True)
    return {sheet.title: rows for sheet, rows in sheets}


def _unread(folder: Folder, place: str, why: str, advice: str, excusable: bool) -> None:
    if not (excusable and folder.ledger.excuses(place)):
        raise CourseworkError(f"{place} {why}, so it cannot be used. {advice}")
    folder.say(f"{place} is not read. {advice}")


class _Tab:
    def __init__(self, path: Path, title: str, assignment: Assignment, folder: Folder) -> None:
        self.folder, self.own = folder, path.name.lower() in OWN_FILES
        self.name = str(path.relative_to(folder.path)) + f", tab {title!r}" * bool(title)
        self.most = {question.name: question.points for question in assignment.questions}
        self.comments = {GENERAL, *(f"{name} {GENERAL}" for name in self.most)}
        self.names = {id: _letters(record.student) for id, record in folder.records.items()}

    def entries(self, rows: Rows) -> Iterator[Entry]:
        if (top := header(rows)) is None:
            if any(map(any, rows)):
                self._unread(self.name, "has no column called id", "its name", excusable=True)
            return
        columns, faults = self._columns(rows[top], rows[top + 1 :]), []
        for number, row in enumerate(rows, 1):
            where = f"{self.name}, row {number}"
            cells = [(c, text) for c, text in zip(columns, row, strict=False) if c and text]
            if row == rows[top] or not (record := self._student(cells, row, where, number > top)):
                continue
            if len(row) > len(columns):
                raise CourseworkError(
                    f"{where} has {len(row)} cells, under {len(columns)} headings."
                )
            for column, text in cells:
                if column not in ("id", "student"):
                    try:
                        yield self._entry(record, column, text, where)
                    except CourseworkError as fault:
                        faults.append(str(fault))
        if faults:
            raise CourseworkError("\n".join(faults))

    def _columns(self, headings: list[str], body: Rows) -> list[str]:
        """The name of each column, or an empty name for one that is not read."""
        columns = list(map(column_name, headings))
        for name in "id", "student", ADJUSTMENT, FINAL:
            if columns.count(name) > 1:
                raise CourseworkError(f"{self.name}: there must be only one column called {name}.")
        complete = {ADJUSTMENT, GENERAL} <= set(columns)  # so that neither has been renamed
        for i, (heading, name) in enumerate(zip(headings, columns.copy(), strict=True)):
            filled = any(row[i:] and row[i] for row in body)
            if name in self.most and filled:
                self._require_same_points(heading, self.most[name])
            if name not in {"id", "student", ADJUSTMENT, FINAL, *self.most, *self.comments}:
                columns[i] = ""
                if filled and not _PRIVATE.match(heading):
                    place = f"{self.name}, column {heading or get_column_letter(i + 1)!r}"
                    known = f"q1, 'q1 {GENERAL}' and so on, {ADJUSTMENT}, {GENERAL} or {FINAL}"
                    self._unread(place, f"is not one of {known}", "its heading", complete)
        return columns

    def _require_same_points(self, heading: str, most: float) -> None:
        stated = re.search(r"(?i)out of ([\d.,]+)", heading)
        if stated and spreadsheets.number(stated[1]) != most:
            raise CourseworkError(
                f"{self.name}, column {heading!r}: the question is now out of {most:g}. "
                "If the file is for this assignment, check its marks and correct the heading."
            )

    def _unread(self, place: str, why: str, label: str, excusable: bool) -> None:
        advice = f"If it is only for you, begin {label} with 'note'."
        _unread(self.folder, place, why, advice, self.own and excusable)

    def _student(
        self, cells: list[tuple[str, str]], row: list[str], where: str, below_header: bool
    ) -> Record | None:
        """Whose row this is. None for a title, an empty row or one of averages."""
        found = dict(cells)
        id, name = found.pop("id", "").lower(), found.pop("student", "")
        if record := self.folder.records.get(id):
            if (named := self._named(name)) and id not in named:
                raise CourseworkError(
                    f"{where}: the name is {name}, but the id is that of {record.student}. Was one "
                    "column sorted without the others? Undo that, or give each name its own id."
                )
            return record
        if not found or not below_header or _PRIVATE.match(name):
            return None
        labels = [name] if name else row
        if _letters(name) not in self.names.values() and any(map(_SUMMARY.fullmatch, labels)):
            self.folder.say(f"{where} is taken for a summary of the class, and is not read.")
            return None
        if id:
            raise CourseworkError(f"{where}: no student in this folder has the id {id!r}.")
        advice = (
            "For a student who handed in nothing, give --roster, or make an empty folder with "
            "their name among the submissions, and a row will be added. If this row is only for "
            "you, type 'note' as its student."
        )
        excusable = self.own and not self._named(name)
        _unread(self.folder, where, "has entries but no id", advice, excusable)
        return None

    def _named(self, name: str) -> list[str]:
        """The students that have this name, or else all its words, as if it had been retyped."""
        words = re.findall(r"\w+", unicodedata.normalize("NFKC", name).casefold())
        exact = [id for id, known in self.names.items() if known == _letters(name)]
        alike = [id for id, known in self.names.items() if all(word in known for word in words)]
        return exact or (alike if len(words) > 1 and "\ufffd" not in name else [])

    def _entry(self, record: Record, column: str, text: str, where: str) -> Entry:
        if column in self.comments:
            if "\ufffd" in text:
                raise CourseworkError(f"{where}: the comment is garbled. Save as 'CSV UTF-8'.")
            numeric = spreadsheets.number(text.rstrip("!")) is not None
            if numeric and not self.folder.ledger.excuses(f"{record.id} {column} {text}"):
                raise CourseworkError(
                    f"{where}, {column}: {text} is only a number. Move it, or add some words."
                )
            return Entry(record.id, column.split()[0], where, comment=text)
        digits = text.rstrip("!！ ")
        mark, most = spreadsheets.number(digits), self.most.get(column)
        if mark is None:
            raise CourseworkError(
                f"{where}, {column}: {text!r} is not a mark. Type a number, such as 2.5."
            )
        if most is not None and not 0 <= mark <= most:
            raise CourseworkError(f"{where}, {column}: {text} is not between 0 and {most:g}.")
        token = f"{mark:g}{'!' * len(text[len(digits) :].strip())}"
        entry = Entry(record.id, column, where, mark, insisted="!" in token, token=token)
        if column != ADJUSTMENT:
            travelled = not self.own and not entry.insisted
            entry.version = self.folder.ledger.stamp(record, column, token, travelled)
        return entry


def _letters(name: str) -> str:
    return re.sub(r"[\s']", "", unicodedata.normalize("NFKC", name).casefold())
