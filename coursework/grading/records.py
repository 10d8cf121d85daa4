"""The grading folder's record of each student, written so that an interruption loses nothing."""

import json
import shutil
from dataclasses import asdict, dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from coursework import CourseworkError
from coursework.grading.submissions import identifier

GRADED, WAITING, FAILED = "graded", "not graded yet", "grader failed"


@dataclass
class Record:
    student: str
    assignment: str
    status: str = WAITING
    reason: str = ""
    fingerprint: str = ""  # of everything that the scores depend on
    scores: dict[str, Any] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    answers: dict[str, Any] = field(default_factory=dict)
    rewritten: list[str] = field(default_factory=list)  # answers changed by a later submission

    @property
    def id(self) -> str:
        return identifier(self.student)


def load(out: Path, assignment: str) -> dict[str, Record]:
    records = {}
    for path in sorted(out.glob("records/*.json")):
        try:
            record = Record(**json.loads(path.read_bytes()))
        except (ValueError, TypeError):
            raise CourseworkError(f"{path} is damaged. Delete it to grade it again.") from None
        if record.assignment != assignment:
            raise CourseworkError(f"{out} holds grades for {record.assignment}. Use another --out.")
        records[record.student] = record
    return records


def save(record: Record, out: Path) -> None:
    write(out / "records" / f"{record.id}.json", json.dumps(asdict(record)).encode())


def write(path: Path, content: bytes) -> None:
    """Replace a file in one step."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    draft.write_bytes(content)
    draft.replace(path)


def back_up(path: Path) -> Path:
    copies = (path.parent / "backups" / f"{path.stem}-{i}{path.suffix}" for i in count(1))
    copy = next(copy for copy in copies if not copy.exists())
    copy.parent.mkdir(exist_ok=True)
    return Path(shutil.copy2(path, copy))
