"""The grading folder's record of each student."""

import hashlib
import json
import re
import unicodedata
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from coursework.grading import storage
from coursework.grading.reading.answers import Work
from coursework.grading.reading.blocks import Block
from coursework.platforms import Origin

GRADED, WAITING, FAILED = "graded", "not graded yet", "grader failed"
NOTHING = "nothing handed in"


@dataclass
class Record:
    id: str  # in the markers' files. Neither it nor the student's name ever changes
    student: str
    key: str  # see Submission
    status: str = WAITING
    reason: str = ""

    origin: Origin | None = None
    kept: str = ""  # the copy of the hand-in, relative to the grading folder
    history: list[str] = field(default_factory=list)  # a digest of each notebook, oldest first
    vanished: bool = False
    arrival: list[str] = field(default_factory=list)  # flags on how it was handed in

    work: Work = field(default_factory=Work)
    versions: dict[str, str] = field(default_factory=dict)  # of what each mark is given for
    flags: list[str] = field(default_factory=list)  # on what the notebook says

    basis: dict[str, str] = field(default_factory=dict)  # digests of all that the scores rest on
    scores: dict[str, Any] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)
    run_flags: list[str] = field(default_factory=list)

    inherited: dict[str, Any] = field(default_factory=dict)  # see migration.py

    def is_earlier_than(self, old: "Record") -> bool:
        """Whether the hand-in came before the other's: by the platform's numbers, or as seen."""
        now, before = (int(r.origin.number or 0) if r.origin else 0 for r in (self, old))
        if now and before and now != before and old.status == GRADED:
            return now < before
        return len(self.history) < len(old.history)

    def save(self, out: Path) -> None:
        storage.write(out / "records" / f"{self.id}.json", json.dumps(asdict(self)))


def from_json(stored: dict[str, Any]) -> Record:
    record = Record(**stored)
    work = stored["work"]
    answers = {name: [Block(**b) for b in found] for name, found in work["answers"].items()}
    elsewhere = [Block(**block) for block in work["elsewhere"]]
    record.work = Work(answers, elsewhere, work["missing"], work["files"])
    record.origin = stored["origin"] and Origin(**stored["origin"])
    return record


def identifier(student: str) -> str:
    """A name for the student that is safe in a path, and that no spreadsheet will alter."""
    letters = unicodedata.normalize("NFKD", student).encode("ascii", "ignore").decode().lower()
    words = "-".join(re.findall("[a-z][a-z0-9]*", letters))[:30] or "student"
    return f"{words}-{hashlib.sha256(student.encode()).hexdigest()[:8]}"
