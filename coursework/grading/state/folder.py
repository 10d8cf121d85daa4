"""The grading folder: its lock, its log, and what it remembers having been graded with."""

import contextlib
import fcntl
import json
import secrets
import shutil
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from coursework import CourseworkError
from coursework.grading import storage
from coursework.grading.state import migration, records
from coursework.grading.state.ledger import Ledger
from coursework.grading.state.records import Record

FORMAT = 2  # a folder with records and no settings has format 1

Stored = TypeVar("Stored")


@dataclass
class Settings:
    """What every run uses, until an option changes it."""

    assignment: str
    format: int = FORMAT
    id: str = field(default_factory=lambda: secrets.token_hex(8))  # names its place in a browser
    source: str | None = None  # a folder or "public". None if nobody has ever said
    handouts: list[str] = field(default_factory=list)  # see answers.handout_digests
    timeout: float = 20
    memory: int = 2048
    column: str | None = None
    scale: bool = False
    show_rubric: bool = False


class Folder:
    def __init__(self, path: Path, assignment: str) -> None:
        self.path, self.unlogged = path, [f"\n{time.strftime('%Y-%m-%d %H:%M:%S %z')}"]
        self.settled = (path / "settings.json").exists()
        self.settings = self._load("settings.json", Settings) or Settings(assignment)
        self.records: dict[str, Record] = {}
        self._require(self.settings.assignment, assignment)
        for file in sorted(path.glob("records/*.json")):
            stored = self._load(f"records/{file.name}", dict) or {}
            self._require(stored.get("assignment", assignment), assignment)
            with _naming_damage(file):
                record = (records.from_json if "id" in stored else migration.record)(stored)
            self.records[record.id] = record
        self.inherited = bool(self.records) and not self.settled
        self.ledger = self._load("records/ledger", Ledger) or migration.ledger(self.records, path)

    def _load(self, name: str, kind: type[Stored]) -> Stored | None:
        if not (self.path / name).exists():
            return None
        with _naming_damage(self.path / name):
            stored: dict[str, Any] = json.loads((self.path / name).read_bytes())
            if stored.get("format", FORMAT) > FORMAT:
                raise CourseworkError(f"{self.path} is from a newer version. Update the book.")
            return kind(**stored)

    def _require(self, found: str, wanted: str) -> None:
        if found != wanted:
            raise CourseworkError(f"{self.path} holds grades for {found}. Use another --out.")

    def settle(self) -> None:
        """Save the settings and the records. Until now, a run that stops has changed none."""
        if self.inherited:
            storage.back_up(self.path / "records", self.path)
            (self.path / "maths.js").unlink(missing_ok=True)
        self.ledger.save(self.path)
        storage.write(self.path / "settings.json", json.dumps(asdict(self.settings), indent=1))
        self.settled = True
        for record in self.records.values():
            record.save(self.path)

    def say(self, text: str) -> None:
        print(text, flush=True)
        self.log(text)

    def log(self, text: str) -> None:
        self.unlogged.append(text)
        if self.settled:
            with open(self.path / "log.txt", "a", encoding="utf-8", errors="replace") as file:
                file.writelines(f"{line}\n" for line in self.unlogged)
            self.unlogged = []


@contextlib.contextmanager
def _naming_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, KeyError, AttributeError):
        raise CourseworkError(f"{path} is damaged. Restore it, or else delete it.") from None


@contextlib.contextmanager
def opened(path: Path, assignment: str) -> Iterator[Folder]:
    """The folder, for this run alone. If a first run stops before grading, it leaves nothing."""
    existed, used = path.exists(), (path / "records").exists()
    (path / "records").mkdir(parents=True, exist_ok=True)
    with open(path / "records" / "lock", "w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise CourseworkError(f"Another run is grading into {path}.") from None
        folder = Folder(path, assignment)
        try:
            yield folder
        except (CourseworkError, OSError, KeyboardInterrupt) as error:
            folder.log(f"Stopped: {error or 'interrupted'}")
            if not used and not folder.settled:
                shutil.rmtree(path / "records" if existed else path)
            raise
