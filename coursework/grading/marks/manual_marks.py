"""Find every marker's file in the grading folder, and merge their entries."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from coursework import CourseworkError
from coursework.authoring.source import Assignment
from coursework.grading.marks import page_marks, sheet_marks
from coursework.grading.marks.entries import Entry
from coursework.grading.state.folder import Folder
from coursework.grading.state.records import Record

_OURS = {"records", "handins", "backups", "feedback"}
_OURS |= {"grades.csv", "settings.json", "written.html", "log.txt"}
_READABLE = ".xlsx", ".csv", ".tsv", ".json"
_UNREADABLE = ".ods", ".fods", ".xls", ".xlsm", ".xlsb", ".numbers", ".gsheet", ".et"


@dataclass
class Marks:
    """All that was entered for one student, by column."""

    entries: dict[str, list[Entry]] = field(default_factory=lambda: defaultdict(list))
    chosen: dict[str, Entry] = field(default_factory=dict)
    conflicts: dict[str, list[Entry]] = field(default_factory=dict)
    stale: list[str] = field(default_factory=list)  # chosen, but given to earlier work
    unused: list[Entry] = field(default_factory=list)  # which differ from the mark that counts

    def value(self, column: str, otherwise: float | None = None) -> float | None:
        if column in self.conflicts:
            return None
        return self.chosen[column].mark if column in self.chosen else otherwise

    def comments(self, column: str, version: str | None) -> list[str]:
        """Every marker's, once each."""
        found = [
            e.comment if e.version in (None, version) else f"On an earlier version: {e.comment}"
            for e in self.entries.get(column, [])
            if e.comment
        ]
        return list(dict.fromkeys(found))


def read(folder: Folder, assignment: Assignment, submissions: Path) -> dict[str, Marks]:
    files = _files(folder.path, submissions)
    pages = [path for path in files if path.suffix.lower() == ".json"]
    entries = page_marks.read(pages, assignment, folder)
    for path in files:
        if path not in pages:
            entries += sheet_marks.read(path, assignment, folder)
    marks = {id: Marks() for id in folder.records}
    for entry in entries:
        marks[entry.student].entries[entry.column].append(entry)
    for id, found in marks.items():
        for column in found.entries:
            _merge(found, column, folder.records[id])
    return marks


def _files(out: Path, submissions: Path) -> list[Path]:
    """Whatever looks as if it holds marks. One that cannot be read stops the run."""
    found = []
    for path in sorted(out.rglob("*")):
        parts, suffix = path.relative_to(out).parts, path.suffix.lower()
        hidden = any(part.startswith((".", "~$")) for part in parts)
        theirs = submissions.resolve().is_relative_to(out.resolve()) and (
            path.resolve().is_relative_to(submissions.resolve())
        )
        if hidden or theirs or parts[0] in _OURS or (path.is_dir() and not suffix):
            continue
        if suffix in _READABLE:
            found.append(path)
        elif suffix in _UNREADABLE or "marks" in path.name.lower():
            raise CourseworkError(
                f"{path} looks as if it holds marks, but cannot be read. Save it as .xlsx or "
                "'CSV UTF-8', and move this file elsewhere."
            )
    return found


def _merge(marks: Marks, column: str, record: Record) -> None:
    """A mark for the present work beats one for earlier work, and then one with a ! wins."""
    entries = marks.entries[column]
    replaced = {token for entry in entries for token in entry.replaces}
    live = [entry for entry in entries if entry.mark is not None and entry.token not in replaced]
    current = [e for e in live if e.version in (None, record.versions.get(column, ""))]
    rivals = [entry for entry in current or live if entry.insisted] or current or live
    if len({entry.mark for entry in rivals}) > 1:
        marks.conflicts[column] = rivals
    elif rivals:
        marks.chosen[column] = max(rivals, key=lambda entry: entry.saved.get("time", 0))
        marks.stale += [column] * (not current)
        # The page shows what it has replaced. A spreadsheet goes on showing its own number.
        standing = [entry for entry in entries if entry in current or not entry.saved]
        marks.unused += [entry for entry in standing if entry.mark not in (None, rivals[0].mark)]
