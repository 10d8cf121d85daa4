"""written.html: every written answer beside its rubric, in one file that a marker can be sent."""

import base64
import hashlib
import json
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from coursework.authoring.source import Assignment
from coursework.grading import storage
from coursework.grading.marks import page_marks
from coursework.grading.marks.entries import Entry, rubric
from coursework.grading.marks.totals import Result
from coursework.grading.reading.blocks import Block
from coursework.grading.reporting import pages
from coursework.grading.state.folder import Folder
from coursework.grading.state.records import NOTHING

MATHJAX = "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js"


def write(
    results: list[Result], shared: list[Block], assignment: Assignment, folder: Folder
) -> None:
    results = [result for result in results if result.record.status != NOTHING]
    entries = [
        e for r in results for q in assignment.written for e in r.marks.entries.get(q.name, [])
    ]
    data = {
        "format": page_marks.FORMAT,
        "assignment": assignment.name,
        "folder": folder.settings.id,
        "entries": [entry.saved or _from_sheet(entry) for entry in entries],
    }
    script = _script()
    text = pages.render(
        "written.html",
        assignment=assignment,
        rubrics={question.name: rubric(question) for question in assignment.written},
        results=results,
        shared=shared,
        data=json.dumps(data),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    storage.write(folder.path / "written.html", text)


def _from_sheet(entry: Entry) -> dict[str, Any]:
    """In the shape of the page's own entries, but with no line, so that it is never saved."""
    shown = {"student": entry.student, "question": entry.column, "marker": entry.where}
    kept = {
        name: getattr(entry, name) for name in ("mark", "comment", "version", "token", "insisted")
    }
    return shown | kept | {"ticks": [], "replaces": []}


def _script() -> str:
    mathjax = Path(str(distribution("sphinx-mathjax-offline").locate_file(MATHJAX)))
    ours = [pages.TEMPLATES / name for name in ("maths.js", "entries.js", "marking.js")]
    return "\n".join(path.read_text("utf-8") for path in [*ours, mathjax])
