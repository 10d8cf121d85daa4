"""Moodle: the names in its download, its grading worksheet, and the names that feedback needs."""

import re

from coursework import CourseworkError
from coursework.platforms import Member, Origin, Roster, Rows

NAME = "moodle"

_NAME = re.compile(r"(.*?)_(\d+)_assignsubmission_(?:file|onlinetext)(?:_(.*))?")
_IDENTIFIER = re.compile(r"\s*([^\W\d_]\D*)(\d+)\s*")  # "Participant 4711", in any language
_NUMBER = re.compile(r"\s*\d[\d.,]*\s*")


def origin(name: str) -> Origin | None:
    """Read FULLNAME_PARTICIPANTID_assignsubmission_file, a folder or the start of a file's name."""
    match = _NAME.fullmatch(name)
    return match and Origin(NAME, match[2], match[1], match[3] or "")


def feedback_name(origin: Origin) -> str:
    """Moodle takes whatever follows the first underscore for the participant."""
    name = re.sub(r"[_/\\]", " ", origin.name).strip(". ~") or "Participant"
    return f"{name}_{origin.user}_assignsubmission_file/feedback.html"


def roster(rows: Rows) -> Roster | None:
    """The worksheet. Its headings may be in any language, so columns are known by their cells."""
    rows = [row for row in rows if any(cell.strip() for cell in row)]
    full = [row for row in rows if sum(bool(cell.strip()) for cell in row) > 2]
    for at in range(len(full[0]) if full else 0):
        body = [row for row in rows[rows.index(full[0]) + 1 :] if row != full[0]]
        matches = [match for row in body if (match := _IDENTIFIER.fullmatch(row[at]))]
        if len(matches) == len(body) and len({match[1] for match in matches}) == 1:
            most = _maximum(full[0], body)
            members = [
                _member(match[2], row, row[at + 1 : most - 1])
                for match, row in zip(matches, body, strict=True)
            ]
            return Roster(NAME, full[:1], members, most - 1, body[0][most])
    return None


def _member(user: str, row: list[str], details: list[str]) -> Member:
    # When markers are blind, the status is all that comes between the identifier and the grade.
    aliases = details[:-1]
    return Member(Origin(NAME, user, (aliases or ["Participant"])[0], ""), aliases, row)


def _maximum(header: list[str], body: Rows) -> int:
    """The column of the maximum grade: the last to hold one number all the way down."""
    columns = list(zip(*body, strict=True))
    for at in reversed(range(2, len(columns))):
        same = len(set(columns[at])) == 1 and _NUMBER.fullmatch(columns[at][0])
        grades = all(_NUMBER.fullmatch(cell) or cell.strip() in "-" for cell in columns[at - 1])
        if same and grades and header[at - 1].strip():
            return at
    raise CourseworkError(
        "The worksheet needs a column of grades, and then one with the maximum grade. In Moodle, "
        "set the assignment's type of grade to points, and download the worksheet again."
    )
