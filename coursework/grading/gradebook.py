"""Join automatic scores and manual marks in grades.csv."""

import csv
import io
import re
from pathlib import Path
from typing import Any

from coursework.authoring.source import Assignment
from coursework.grading import records as store
from coursework.grading.records import Record


def row(record: Record, marks: dict[str, Any], assignment: Assignment) -> dict[str, Any]:
    """One student's line. Whatever is unknown is None, and so is any sum that includes it."""
    coded = {q.name: record.scores.get(q.name, {}).get("score") for q in assignment.coded}
    written = {q.name: marks.get(q.name) for q in assignment.written}
    auto = _sum(*coded.values()) if record.status == store.GRADED else None
    manual = _sum(*written.values(), marks.get("adjustment", 0))
    flags = [record.reason] * bool(record.reason) + record.flags
    flags += [f"{name} was rewritten: check its mark" for name in record.rewritten if name in marks]
    return {
        "student": record.student,
        "status": record.status,
        **{q.name: (coded | written)[q.name] for q in assignment.questions},
        "auto": auto,
        "manual": manual,
        "total": _sum(auto, manual),
        "flags": " | ".join(dict.fromkeys(flags)),
    }


def _sum(*values: Any) -> float | None:
    return None if None in values else round(sum(values), 6)


def cell(value: Any) -> str:
    """A number as a number, and text so that a spreadsheet takes it for no formula or date."""
    if not isinstance(value, str):
        return "" if value is None else f"{value:g}"
    formula = value.lstrip().startswith(("=", "+", "-", "@"))
    altered = re.fullmatch(r"\d[\d\s.,:/eE%+-]*", value) and not re.fullmatch(
        r"[1-9]\d{,10}", value
    )
    return f"'{value}" if formula or altered else value


def write(rows: list[dict[str, Any]], out: Path) -> Path | None:
    """Write grades.csv. If someone had edited the old one, keep it and return where."""
    text = io.StringIO()
    lines = [list(rows[0]), *([cell(value) for value in row.values()] for row in rows)]
    csv.writer(text).writerows(lines)
    path, last = out / "grades.csv", out / "records" / "last-gradebook"
    edited = path.exists() and not (last.exists() and last.read_bytes() == path.read_bytes())
    kept = store.back_up(path) if edited else None
    for target in path, last:
        store.write(target, text.getvalue().encode("utf-8-sig", errors="replace"))
    return kept
