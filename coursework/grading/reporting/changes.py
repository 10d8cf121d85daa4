"""Say which marks differ from those in the last reports, and why."""

from collections import defaultdict
from typing import Any

from coursework.grading.marks.entries import ADJUSTMENT, FINAL
from coursework.grading.marks.totals import Result
from coursework.grading.state.folder import Folder
from coursework.grading.state.records import WAITING

_CAUSES = {
    "hand-in": "the hand-in changed",
    "source": "the source changed",
    "limits": "the limits changed",
    "grader": "the grader was updated",
}


def announce(results: list[Result], folder: Folder) -> None:
    """Print and log each change, and enter the results in the ledger."""
    students = folder.ledger.students
    for result in results:
        record, before = result.record, students.get(result.record.id, {})
        now = _snapshot(result, before)
        if record.status == WAITING and before:  # its changes are told once it has been run
            now |= {part: before.get(part, {}) for part in ("marks", "sources", "basis")}
        elif record.status == WAITING:
            now["basis"] = {}
        if changes := _describe(before, now):
            tell = folder.say if before or now["sources"] else folder.log
            tell(f"{record.student}: {changes}")
        students[record.id] = now
    for id, before in students.items():
        if id not in folder.records and before.pop("marks", None):
            folder.say(f"{before['student']} has left the gradebook, since the record was deleted.")


def _snapshot(result: Result, before: dict[str, Any]) -> dict[str, Any]:
    record, marks = result.record, result.marks
    values = {
        name: value for name, value in result.values.items() if name not in ("auto", "manual")
    }
    values |= {ADJUSTMENT: marks.value(ADJUSTMENT) or None, FINAL: marks.value(FINAL)}
    sources = {name: entry.where for name, entry in marks.chosen.items()}
    first = record.versions if record.kept else {FINAL: ""}
    return {
        "student": record.student,
        "marks": {name: value for name, value in values.items() if value is not None},
        "sources": sources | dict.fromkeys(marks.conflicts, "markers disagree"),
        "basis": record.basis,
        "versions": record.versions or dict.fromkeys(values, ""),
        "first": first | before.get("first", {}),
    }


def _describe(before: dict[str, Any], now: dict[str, Any]) -> str:
    """Such as 'q1 2 -> 0, q2 3 -> 1 (the source changed); total 8 -> 4'."""
    old, new = before.get("marks", {}), now["marks"]
    by_cause = defaultdict(list)
    for name in sorted(
        old | new, key=lambda name: (name == "total", name[0] != "q", len(name), name)
    ):
        if old.get(name) != new.get(name):
            was, value = (f"{marks[name]:g}" if name in marks else "blank" for marks in (old, new))
            by_cause[_cause(name, before, now)].append(f"{name} {was} -> {value}")
    return "; ".join(", ".join(found) + f" ({why})" * bool(why) for why, found in by_cause.items())


def _cause(name: str, before: dict[str, Any], now: dict[str, Any]) -> str:
    if name == "total":
        return ""
    if name in now["sources"]:
        return now["sources"][name]
    if name in before.get("sources", {}):
        return f"{before['sources'][name]} no longer gives it"
    if "basis" not in before and before:
        return "graded again by this version"
    if not before.get("basis"):
        return "first graded"
    causes = [
        why for part, why in _CAUSES.items() if before["basis"].get(part) != now["basis"].get(part)
    ]
    return " and ".join(causes) or "run again"
