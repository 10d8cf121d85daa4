"""Read the marks files that written.html saves. docs/coursework.md gives their format."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from coursework import CourseworkError
from coursework.authoring.source import Assignment, Question
from coursework.grading import spreadsheets
from coursework.grading.marks.entries import Entry, rubric
from coursework.grading.state.folder import Folder

FORMAT = 1

_TEXTS = "line", "marker", "device", "student", "question", "version", "comment"
_FIELDS: dict[str, Any] = dict.fromkeys(_TEXTS, str) | {"time": int, "mark": int | float | None}
_FIELDS |= {"marked": int, "ticks": list, "replaces": list}


def read(paths: list[Path], assignment: Assignment, folder: Folder) -> list[Entry]:
    """The latest state of each marker's entry for each answer, whichever file holds it."""
    latest: dict[str, tuple[dict[str, Any], str]] = {}
    for path in paths:
        name, found = str(path.relative_to(folder.path)), list(_saved(path, assignment))
        time = max((saved["time"] for saved in found), default=0)
        if time < folder.ledger.saved.get(name, 0):
            raise CourseworkError(
                f"{name} has been replaced by an older copy. written.html still has the later "
                "marks, so save them from it again. To use this copy all the same, rename it."
            )
        folder.ledger.saved[name] = time
        for saved in found:
            if saved["line"] not in latest or latest[saved["line"]][0]["time"] < saved["time"]:
                latest[saved["line"]] = saved, name
    questions = {question.name: question for question in assignment.written}
    entries = []
    for saved, name in sorted(latest.values(), key=lambda found: found[0]["time"]):
        student, question = saved["student"], questions.get(saved["question"])
        if student in folder.ledger.students and student not in folder.records:
            folder.say(f"{name} has an entry for {student}, whose record has been deleted.")
        elif student not in folder.records or not question:
            raise CourseworkError(
                f"{name} marks {saved['question']} of {student}, and this folder has no such "
                "written answer. Is the file from another class?"
            )
        else:
            entries.append(entry := _entry(saved, name, question))
            if saved["ticks"] and not entry.ticks:
                folder.say(
                    f"{entry.where}: the rubric has changed, so mark {entry.column} of "
                    f"{folder.records[student].student} again."
                )
    return entries


def _saved(path: Path, assignment: Assignment) -> Iterator[dict[str, Any]]:
    try:
        content = json.loads(spreadsheets.content(path))
        name, version, entries = content["assignment"], content["format"], list(content["entries"])
        if not all(isinstance(e[key], kind) for e in entries for key, kind in _FIELDS.items()):
            raise TypeError
    except (ValueError, TypeError, KeyError, RecursionError):
        raise CourseworkError(
            f"{path} is not a marks file from written.html. Save it again, or move it elsewhere."
        ) from None
    if name != assignment.name or version != FORMAT:
        raise CourseworkError(f"{path} holds marks for {name}, in format {version}. Move it away.")
    yield from entries


def _entry(saved: dict[str, Any], file: str, question: Question) -> Entry:
    where = f"{file} ({saved['marker'] or 'no name'})"
    entry = Entry(saved["student"], question.name, where, saved["mark"], saved["comment"].strip())
    entry.version, entry.saved = saved["version"], saved
    entry.token, entry.replaces = (
        f"{saved['line']}@{saved['marked']}",
        list(map(str, saved["replaces"])),
    )
    points = [points for points, _ in rubric(question)]
    if len(saved["ticks"]) == len(points):
        entry.ticks = list(map(bool, saved["ticks"]))
        if entry.mark is None:  # no number was typed, so the ticks give the mark
            entry.mark = round(sum(p for p, t in zip(points, entry.ticks, strict=True) if t), 6)
    elif saved["ticks"]:
        entry.mark = None  # the rubric has gained or lost a line, so the ticks mean nothing
    if entry.mark is not None and not 0 <= entry.mark <= question.points:
        raise CourseworkError(
            f"{where}: {entry.mark:g} for {question.name} of {entry.student} is not between 0 and "
            f"{question.points:g}. Mark it again in written.html."
        )
    return entry
