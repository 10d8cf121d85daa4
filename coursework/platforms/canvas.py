"""Canvas: the names in its download, its gradebook, and the names that feedback must have."""

import re

from coursework import CourseworkError
from coursework.platforms import Member, Origin, Roster, Rows

NAME, ANONYMOUS = "canvas", "anonymous canvas"

_FILE = r"(?:(?P<number>\d+)_(?P<file>.+)|(?P<entry>(?:text|link)\.html))"
_ANONYMOUS = re.compile(rf"(?P<late>LATE_|late_)?(?P<name>anon)_(?P<user>[A-Za-z0-9]+)_{_FILE}")
_AFTER_NAME = re.compile(rf"_(?P<late>LATE_|late_)?(?P<user>\d+)_{_FILE}")
_IDENTITY = ("student", "lastname", "firstname", "id", "sis user id", "sis login id", "section")
_HOMEWORK = r"\b(hw|homework|assignment|problem ?set|pset|ps)(?![a-z])"


def origin(filename: str, users: set[str]) -> Origin | None:
    """Read NAME_[LATE_]USERID_FILEID_FILE. ``users`` holds the keys of students already known."""
    if match := _ANONYMOUS.fullmatch(filename):
        found = _origin(ANONYMOUS, "anon", match)
        named = _origin(NAME, "anon", match)
        return named if named.key in users else found
    # NAME and FILE can both hold numbers between underscores, so there can be several readings.
    readings = [
        _origin(NAME, filename[:at], match)
        for at in range(1, len(filename))
        if (match := _AFTER_NAME.fullmatch(filename, at))
    ]
    return max(readings, key=lambda o: (o.key in users, o.late, len(o.user) > 2), default=None)


def _origin(platform: str, name: str, match: re.Match[str]) -> Origin:
    file, number = match["file"] or match["entry"], match["number"] or ""
    return Origin(platform, match["user"], name, file, number, bool(match["late"]))


def feedback_name(origin: Origin) -> str:
    """Canvas takes the first two numbers between underscores for the user and the file."""
    name = re.sub(r"(?:^|_)(\d+)(?=_|$)", r"x\1", origin.name)
    return "_".join([name, *["LATE"] * origin.late, origin.user, origin.number, origin.file])


def roster(rows: Rows, assignment: str, column: str | None) -> Roster | None:
    """The gradebook, less other assignments' columns, whose marks an upload would overwrite."""
    headings = [[cell.strip().lower() for cell in row] for row in rows]
    top = next((i for i, row in enumerate(headings) if {"id", "section"} <= set(row)), None)
    if top is None:
        return None
    kept = [i for i, heading in enumerate(headings[top]) if heading in _IDENTITY]
    kept.append(_column(rows[top], assignment, column))
    header, *body = ([row[i] for i in kept] for row in rows[top:] if row)
    at = kept.index(headings[top].index("id"))
    members = [_member(row, header, at) for row in body if re.fullmatch(r"\d+", row[at].strip())]
    rest = [row for row in body if not row[at].strip()]
    points = [row for row in rest if re.fullmatch(r"\s*\d[\d.,]*\s*", row[-1])][:1]
    for row in body:
        if row[at].strip() and not row[at].strip().isdecimal() and row != header:
            raise CourseworkError(f"{row[at]!r} is not a Canvas ID. Export the gradebook again.")
    return Roster(NAME, [header, *points], members, len(kept) - 1, points[0][-1] if points else "")


def _member(row: list[str], header: list[str], at: int) -> Member:
    cells = {heading.strip().lower(): cell for heading, cell in zip(header, row, strict=True)}
    name = " ".join(cells.get(heading, "") for heading in _IDENTITY[:3])
    logins = [cells.get(heading, "") for heading in _IDENTITY[3:6]]
    short = re.sub(r"\W", "", name.lower())
    return Member(Origin(NAME, row[at].strip(), short, ""), [name.strip(), *logins], row)


def _column(header: list[str], assignment: str, wanted: str | None) -> int:
    parts = {i: re.fullmatch(r"(.*)\((\d+)\)", cell.strip(), re.S) for i, cell in enumerate(header)}
    titles = {i: (match[1].strip(), match[2], match[0]) for i, match in parts.items() if match}
    if wanted:
        found = [i for i in titles if wanted.strip().lower() in map(str.lower, titles[i])]
    else:
        ours = _words(assignment)
        found = [i for i in titles if _words(titles[i][0])[: len(ours)] == ours]
        if len(titles) == 1 and not any(word.isdigit() for word in ours):
            found = list(titles)
    if len(found) != 1:
        listed = "; ".join(title[2] for title in titles.values()) or "none"
        raise CourseworkError(
            f"It is not clear which column of the gradebook is {wanted or assignment}. Give its "
            f"title or its number with --column. The assignments in it are: {listed}."
        )
    return found[0]


def _words(title: str) -> list[str]:
    """So that hw1 and 'Homework 01: softmax' begin alike."""
    words = re.findall(r"[^\W\d_]+|\d+", re.sub(_HOMEWORK, "hw", title.lower()))
    return [word.lstrip("0") or "0" for word in words]
