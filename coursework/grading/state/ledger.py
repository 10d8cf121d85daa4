"""What the last reports showed, so that a run can tell what it has changed."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from coursework.grading import storage
from coursework.grading.state.records import Record


@dataclass
class Ledger:
    #: For each id: "student", "marks" and their "sources", "basis", "versions", "first" versions.
    students: dict[str, dict[str, Any]] = field(default_factory=dict)
    #: For each id and column, the version that each entry in a spreadsheet was given to.
    stamps: dict[str, dict[str, str]] = field(default_factory=dict)
    #: For each marks file from written.html, the time of its latest entry.
    saved: dict[str, int] = field(default_factory=dict)
    #: Entries that format 1 allowed, which do not stop a run. The first report collects them.
    excused: list[str] = field(default_factory=list)
    collecting: bool = False

    def stamp(self, record: Record, column: str, entry: str, travelled: bool) -> str:
        """The version of the work that an entry in a spreadsheet belongs to.

        A new entry was made from the last reports, unless its file has ``travelled``: another
        marker's first mark may have been made from any reports, so it is tied to the first.
        """
        known = self.students.get(record.id, {})
        stamps = self.stamps.setdefault(f"{record.id} {column}", {})
        versions = known.get("first" if travelled and not stamps else "versions", {})
        return stamps.setdefault(entry, versions.get(column, record.versions.get(column, "")))

    def excuses(self, place: str) -> bool:
        if self.collecting and place not in self.excused:
            self.excused.append(place)
        return place in self.excused

    def save(self, out: Path) -> None:
        storage.write(out / "records" / "ledger", json.dumps(asdict(self)))
