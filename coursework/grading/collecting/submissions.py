"""Work out who handed in which files. Only a platform's id or the roster makes two names one."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from coursework import CourseworkError, Ungradable
from coursework.grading.collecting import archives
from coursework.grading.collecting.archives import File
from coursework.platforms import Origin, Roster, canvas, moodle

_BLACKBOARD = re.compile(r"(.+?)_attempt_(\d{4}[\d-]+)(?:_(.+)|\.txt)")
_GRADESCOPE = "submission_metadata.yml"
_NOT_WORK = (".csv", ".tsv", ".xlsx", ".ods", ".json", ".yml", ".txt", ".md")
_NOT_A_PERSON = re.compile(
    r"(hw|homework|assignment|lab|quiz|ps|pset|problem_?set|exercise|sheet|week|submission)[\d_]*",
    re.I,
)

Entries = dict[str, list[File]]  # each name at the top of a download, with all that is under it


@dataclass
class Submission:
    key: str  # a platform and its id for the student, or else "name" and the file's name
    student: str
    files: list[File] = field(default_factory=list)
    names: set[str] = field(default_factory=set)  # of its files and folders, as students' names
    flags: list[str] = field(default_factory=list)


def find(
    path: Path, out: Path, roster: Roster | None, known: set[str], say: Callable[[str], None]
) -> list[Submission]:
    """One submission for each student. ``known`` holds the keys that the folder has met."""
    members = {member.origin.key for member in roster.members} if roster else set()
    entries = list(_entries(_listing(path, out), known | members))
    origins = {name: _origin(name, known | members) for name, _ in entries}
    for name in _doubted(origins, members):
        say(f"{name} is taken for a student of its own. If it is from Canvas, give --roster.")
        origins[name] = None
    found: dict[str, Submission] = {}
    for name, files in entries:
        origin, loose = origins[name], len(files[0].parts) == 1
        if not origin and loose and name.lower().endswith(_NOT_WORK) and ".ipynb" not in name:
            say(f"{name} is not taken for a student's work.")
            continue
        stem = _printable(Path(name).stem if loose else name)
        plain = _printable(re.split(r"(?i)(?<=.)\.ipynb", name)[0]) if ".ipynb" in name else stem
        who = origin or _on_roster(plain, roster)
        key, student = (who.key, _printable(who.student)) if who else (f"name {plain}", plain)
        submission = found.setdefault(key, Submission(key, student))
        submission.names |= {stem, plain}
        submission.files += [_own(file, origin) for file in files if file.name]
    for submission in found.values():
        submission.flags = _caveats(submission, _GRADESCOPE in origins)
    if not any(re.search(r"(?i)\.ipynb|\.zip$", f.name) for s in found.values() for f in s.files):
        raise CourseworkError(f"{path} holds no notebooks.")
    return list(found.values())


def _caveats(submission: Submission, from_gradescope: bool) -> list[str]:
    if from_gradescope:
        return [f"a number from Gradescope, not a person: see {_GRADESCOPE}"]
    names = sorted({_printable(file.origin.name) for file in submission.files if file.origin})
    return [f"one id under the names {' and '.join(names)}, so one student"] * (len(names) > 1)


def _listing(path: Path, out: Path) -> list[File]:
    if path.is_dir():
        names = [
            item.name for item in path.iterdir() if out.resolve().is_relative_to(item.resolve())
        ]
        return [file for file in archives.in_folder(path) if file.parts[0] not in names]
    if not path.is_file():
        raise CourseworkError(f"There is no folder or zip file called {path}.")
    try:
        files = archives.in_zip(archives.on_disk(path.resolve(), (path.name,)))
    except Ungradable as error:
        raise CourseworkError(f"{error}. Download it again, or unzip it yourself.") from None
    tops, inner = list(_grouped(files)), _inside(files)
    people = {file.parts[0].partition(".")[0] for file in inner if ".ipynb" in file.name}
    if len(tops) == 1 and len(people) > 1 and not moodle.origin(tops[0]):
        files = inner  # someone has zipped the folder that holds the class
    return [replace(file, download=path.name) for file in files]


def _grouped(files: list[File]) -> Entries:
    entries = defaultdict(list)
    for file in files:
        entries[file.parts[0]].append(file)
    return entries


def _inside(files: list[File]) -> list[File]:
    return [replace(file, parts=file.parts[1:]) for file in files if any(file.parts[1:])]


def _entries(
    files: list[File], known: set[str], depth: int = 2
) -> Iterator[tuple[str, list[File]]]:
    """The names at the top, looking into any folder or zip file that is a platform's download."""
    for name, group in _grouped(files).items():
        inner = _contents(group) if depth and not _origin(name, known) else []
        below = list(_entries(inner, known, depth - 1))
        if _is_download([name for name, _ in below], known):
            yield from below
        else:
            yield name, group


def _contents(group: list[File]) -> list[File]:
    file = group[0]
    if len(file.parts) > 1 or not file.is_zip:
        return _inside(group)
    try:
        return [replace(member, download=file.name) for member in archives.in_zip(file)]
    except Ungradable:
        return []  # it is reported when it is read as a student's work


def _is_download(names: list[str], known: set[str]) -> bool:
    origins = [origin for name in names if (origin := _origin(name, known))]
    sure = any(origin.platform != canvas.NAME or origin.key in known for origin in origins)
    return sure or len({origin.name for origin in origins}) > 1 or _GRADESCOPE in names


def _origin(name: str, known: set[str]) -> Origin | None:
    if match := _BLACKBOARD.fullmatch(name):
        return Origin("blackboard", match[1], "", match[3] or "receipt", match[2].replace("-", ""))
    return moodle.origin(name) or (canvas.origin(name, known) if "." in name else None)


def _doubted(origins: dict[str, Origin | None], members: set[str]) -> list[str]:
    """Names that may only look like Canvas's, such as stats_2027_11_a and stats_2027_12_a.

    Unless the roster has the id, hand-ins that share it need names that are alike, and a class
    around them: for each one after the first, somebody else with one hand-in under another id.
    """
    alike = {name: o for name, o in origins.items() if o and o.platform == canvas.NAME}
    work: dict[str, list[Origin]] = defaultdict(list)
    for origin in alike.values():
        work[origin.key] += [origin] * bool(re.search(r"(?i)\.ipynb|\.zip$", origin.file))
    singles = [found[0] for found in work.values() if len(found) == 1]

    def doubtful(origin: Origin) -> bool:
        found = work[origin.key]
        if len(found) < 2:
            return False
        classmates = sum(not found[0].is_named_like(other) for other in singles)
        in_class = len(origin.user) > 1 and classmates >= len(found) - 1
        return not (in_class and all(found[0].is_named_like(other) for other in found))

    return [
        name
        for name, origin in alike.items()
        if origin.key not in members and (_NOT_A_PERSON.fullmatch(origin.name) or doubtful(origin))
    ]


def _on_roster(name: str, roster: Roster | None) -> Origin | None:
    """The one student, if there is just one, whose full name, login or number this is."""

    def words(text: str) -> list[str]:
        return sorted(re.split(r"[\s,_]+", _printable(text).strip().casefold()))

    members = roster.members if roster else []
    found = [member for member in members if words(name) in map(words, member.aliases)]
    return found[0].origin if len(found) == 1 else None


def _own(file: File, origin: Origin | None) -> File:
    """The file under the student's own name for it."""
    parts = file.parts[1:] or (origin.file if origin and origin.file else file.name,)
    return replace(file, parts=parts, origin=origin)


def _printable(name: str) -> str:
    name = unicodedata.normalize("NFC", name)
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in name)
