"""Read a platform's roster, and make sure that it is for this class and this assignment."""

import re
from dataclasses import replace
from pathlib import Path

from coursework import CourseworkError
from coursework.grading import spreadsheets, storage
from coursework.grading.collecting.submissions import Submission
from coursework.grading.state.folder import Folder
from coursework.grading.state.records import Record
from coursework.platforms import Roster, Rows, canvas, moodle


def choose(folder: Folder, given: Path | None) -> Roster | None:
    """The roster given, or else the copy of the last one."""
    path = given or _copy(folder)
    if not given and not path.exists():
        return None
    try:
        roster = _read(path, folder.settings.assignment, folder.settings.column)
    except CourseworkError as error:
        raise CourseworkError(f"{path}: {error}") from None
    keys = [member.origin.key for member in roster.members]
    if twice := next((key for key in keys if keys.count(key) > 1), None):
        raise CourseworkError(f"{path} has two rows with the id {twice.split()[-1]}. Keep one.")
    return roster


def keep(folder: Folder, given: Path) -> None:
    storage.write(_copy(folder), given.read_bytes())


def is_roster(rows: Rows) -> bool:
    try:
        return bool(_parse(rows, "", None))
    except CourseworkError:
        return True  # it has a roster's columns, though it cannot be used as it is


def _copy(folder: Folder) -> Path:
    return folder.path / "records" / "roster.csv"


def _read(path: Path, assignment: str, column: str | None) -> Roster:
    try:
        text = spreadsheets.content(path).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise CourseworkError("give it as it was downloaded, or save it as 'CSV UTF-8'.") from None
    for separator, rows in spreadsheets.readings(text, path):
        if roster := _parse(rows, assignment, column):
            return replace(roster, separator=separator)
    raise CourseworkError(
        "this is neither a gradebook from Canvas, with the columns Student, ID and Section, nor a "
        "grading worksheet from Moodle, with an identifier such as 'Participant 4711' in each row."
    )


def _parse(rows: Rows, assignment: str, column: str | None) -> Roster | None:
    width = max(map(len, rows), default=0)
    rows = [row + [""] * (width - len(row)) for row in rows]
    return canvas.roster(rows, assignment, column) or moodle.roster(rows)


def scale(roster: Roster, points: float, allowed: bool) -> float:
    """What a total is multiplied by, to be out of the platform's maximum."""
    most = spreadsheets.number(roster.maximum) if roster.maximum else points
    if not most or re.search(r",\d{3}", roster.maximum):
        raise CourseworkError(
            f"The roster's maximum, {roster.maximum}, cannot be used. Set it to {points:g}."
        )
    if abs(most - points) > 0.005 and not allowed:
        raise CourseworkError(
            f"The roster is out of {most:g}, but the assignment is out of {points:g}. If you set "
            "your own version, give --source. If the version and the roster are right, set the "
            f"platform's maximum to {points:g} and download it again, or add --scale."
        )
    return most / points if allowed else 1


def require_same_class(roster: Roster, found: list[Submission], records: list[Record]) -> None:
    origins = {r.key: r.origin for r in records if r.kept}
    origins |= {s.key: s.files[0].origin if s.files else None for s in found}
    pairs = [(origin, member) for key, origin in origins.items() if (member := roster.member(key))]
    if any(key.startswith(canvas.ANONYMOUS) for key in origins) and not pairs:
        raise CourseworkError(
            "The download is anonymous, so the roster cannot be matched to it. Mark without "
            "--roster. When Canvas shows the names, download again: the marks will carry over."
        )
    # Canvas's ids hold for every assignment, but Moodle's are given out afresh for each.
    named = [origin.is_named_like(member.origin) for origin, member in pairs if origin]
    strangers = not any(roster.member(submission.key) for submission in found)
    if strangers or (roster.platform == moodle.NAME and 2 * sum(named) < len(named)):
        raise CourseworkError(
            "The students on the roster are not those who handed in. Download the roster and the "
            "submissions from the same assignment in the same course."
        )
