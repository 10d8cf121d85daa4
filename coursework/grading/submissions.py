"""Find each student's notebook, and read it without running it."""

import hashlib
import json
import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from coursework import CourseworkError
from coursework.authoring.source import Assignment

MAX_FILE_MB = 100
MAX_CODE_MB = 1
MAX_CELLS = 2000

# Canvas: name, perhaps LATE, user number, file number, the student's own name for the file.
_CANVAS = re.compile(r"(?P<name>[^_]+)_(?P<late>(?i:late)_)?(?P<user>\d+)_\d+_.+")
_LIBRARIES = r"\b(scipy|sklearn|softmax_lib|statsmodels|torch|jax|tensorflow|keras|autograd)\b"

Cells = list[dict[str, Any]]


class Ungradable(Exception):
    """A submission that gets a status and no score."""

    def __init__(self, status: str, reason: str) -> None:
        super().__init__(reason)
        self.status = status


@dataclass
class Submission:
    student: str
    files: list[Path] = field(default_factory=list)
    late: bool = False


def identifier(student: str) -> str:
    """A name for the student that is safe in a path, and that no spreadsheet will alter."""
    letters = unicodedata.normalize("NFKD", student).encode("ascii", "ignore").decode().lower()
    words = "-".join(re.findall("[a-z][a-z0-9]*", letters))[:30] or "student"
    return f"{words}-{hashlib.sha256(student.encode()).hexdigest()[:8]}"


def find(folder: Path, out: Path) -> list[Submission]:
    """One submission for each subfolder, Canvas user or other file."""
    if not folder.is_dir():
        raise CourseworkError(f"{folder} is not a folder. If it is a zip file, unzip it first.")
    found: dict[str, Submission] = {}
    for path in sorted(folder.iterdir()):
        if _is_litter(path.name) or out.resolve().is_relative_to(path.resolve()):
            continue
        name, files, late = path.stem, [path], False
        if path.is_dir() and not path.is_symlink():
            inside = sorted(path.rglob("*"))
            name = path.name
            files = [f for f in inside if not any(map(_is_litter, f.relative_to(path).parts))]
        elif canvas := _CANVAS.fullmatch(path.name):
            name, late = f"{canvas['name']}_{canvas['user']}", bool(canvas["late"])
        name = unicodedata.normalize("NFC", name)
        name = "".join(c if c.isprintable() else repr(c)[1:-1] for c in name)
        submission = found.setdefault(name, Submission(name))
        submission.files += [file for file in files if ".ipynb" in file.name.lower()]
        submission.late |= late
    if not any(submission.files for submission in found.values()):
        raise CourseworkError(f"{folder} holds no notebooks.")
    return list(found.values())


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "Thumbs.db", "desktop.ini")


def read(submission: Submission, assignment: Assignment) -> Cells:
    """The cells of the student's one notebook for this assignment."""
    notebooks, failures = {}, []
    for path in submission.files:
        try:
            cells = _cells(path)
            if not _belongs(cells, assignment):
                raise Ungradable("wrong assignment", f"{path.name} is not {assignment.name}")
            notebooks[tuple(cell["source"] for cell in cells)] = path.name, cells
        except Ungradable as failure:
            failures.append(failure)
    # A damaged file beside a sound one may be the real work, beside the untouched handout.
    damaged = [failure for failure in failures if failure.status != "wrong assignment"]
    if damaged or not notebooks:
        raise (damaged + failures + [Ungradable("no notebook", "there is no .ipynb file")])[0]
    if len(notebooks) > 1:
        listed = ", ".join(name for name, _ in notebooks.values())
        raise Ungradable("several notebooks", f"keep only one of {listed}")
    return next(iter(notebooks.values()))[1]


def _cells(path: Path) -> Cells:
    if path.is_symlink() or not path.is_file():
        raise Ungradable("unreadable", f"{path.name} is a link or a folder, not a file")
    if path.stat().st_size > MAX_FILE_MB << 20:
        raise Ungradable("too large", f"{path.name} is over {MAX_FILE_MB} MB")
    try:
        cells = json.loads(path.read_bytes())["cells"]
        cells = [c | {"source": "".join(c["source"]), "cell_type": c["cell_type"]} for c in cells]
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        reason = f"{path.name} is damaged or is not a notebook ({type(error).__name__}: {error})"
        raise Ungradable("unreadable", reason[:300]) from None
    if len(cells) > MAX_CELLS or sum(map(len, code(cells))) > MAX_CODE_MB << 20:
        raise Ungradable("too large", f"it has over {MAX_CELLS} cells or {MAX_CODE_MB} MB of code")
    return cells


def _belongs(cells: Cells, assignment: Assignment) -> bool:
    """Whether half of the headings or of the functions are there. Metadata is not trusted."""
    text = "\n".join(cell["source"] for cell in cells)
    headings = {f"Question {q.number}. {q.title}" for q in assignment.questions}
    functions = {f"def {n}(" for q in assignment.coded for c in q.checks("checks") for n in c.needs}
    others = re.findall(r"^### Question \d+\. ", text, re.M)
    found = sum(heading in text for heading in headings)
    # Without any headings to go by, one function is enough: the student may have done only that.
    defined = sum(function in text for function in functions)
    enough = max(1, len(functions) / 2 if len(others) > 2 * found else 1)
    return 2 * found >= len(headings) or defined >= enough


def code(cells: Cells) -> list[str]:
    return [cell["source"] for cell in cells if cell["cell_type"] == "code"]


def borrowed(cells: Cells) -> list[str]:
    """The libraries imported that could supply an answer."""
    lines = [line.partition("#")[0] for source in code(cells) for line in source.splitlines()]
    imports = [line for line in lines if "import" in line]
    return sorted({name for line in imports for name in re.findall(_LIBRARIES, line)})
