"""Read an assignment's MyST source.

Every cell has a role, and only the roles in a question's prompt, starter, public checks, rules
and clues are ever handed out. A missing or misspelt role is an error, so a slip cannot
publish an answer.
"""

import ast
import functools
import re
from dataclasses import dataclass, field
from pathlib import Path

from jupytext.myst import MystMetadataParsingError, myst_to_notebook
from yaml import YAMLError

from coursework import CourseworkError

ASSIGNMENTS = Path(__file__).parents[1] / "assignments"

CODED = ("starter", "solution", "checks", "hidden", "wrong", "right")
OPTIONAL = ("rules", "clues")
#: The cells that hold functions which call the student's.
PROBES = ("checks", "hidden", *OPTIONAL)
WRITTEN = ("answer", "rubric")
_ROLES = {"code": ("given", "demo", *CODED, *OPTIONAL), "markdown": ("text", "question", *WRITTEN)}
_MYST = re.compile(r"^ *(?:```+|:::+) *\{.*|\{[a-z:]+\}`[^`]*`|^\+\+.*|^\(\S+\)=$", re.M)


@dataclass(frozen=True)
class Cell:
    """Text or code between the questions. A ``demo`` uses answers, and ``given`` code does not."""

    role: str
    source: str


@dataclass(frozen=True)
class Check:
    """A check, rule or clue: a function whose parameters name the student's functions."""

    name: str
    title: str
    source: str
    needs: tuple[str, ...]


@functools.cache
def _checks(cell: str) -> tuple[Check, ...]:
    found = []
    for node in ast.parse(cell).body:
        if not isinstance(node, ast.FunctionDef) or not (title := ast.get_docstring(node)):
            raise ValueError("a cell of checks holds only functions, each with a docstring")
        source = ast.get_source_segment(cell, node) or ""
        found.append(Check(node.name, title, source, tuple(a.arg for a in node.args.args)))
    return tuple(found)


@dataclass
class Question:
    number: int
    title: str
    prompt: str
    parts: dict[str, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return f"q{self.number}"

    @property
    def written(self) -> bool:
        return any(role in self.parts for role in WRITTEN)

    @property
    def missing(self) -> list[str]:
        return [role for role in (WRITTEN if self.written else CODED) if role not in self.parts]

    @property
    def heading(self) -> str:
        points = f"{self.points:g} point{'s' * (self.points != 1)}"
        return f"### Question {self.number}. {self.title} ({points})"

    @property
    def points(self) -> float:
        if self.written:
            return sum(
                map(float, re.findall(r"^- \((\d+(?:\.\d+)?)\) ", self.parts["rubric"], re.M))
            )
        return len(self.checks("checks")) + len(self.checks("hidden"))

    def checks(self, role: str) -> list[Check]:
        """The public ``checks``, the ``hidden`` ones, the ``rules`` or the ``clues``."""
        return list(_checks(self.parts.get(role, "")))

    def wrong_answers(self) -> list[tuple[str, str]]:
        """The hint and code of each ``wrong(hint, old, new, ...)``. No edits means the starter.

        A list in the place of ``new`` gives a mistake for each entry. Several mistakes may share
        a hint. One whose hint is "" must only be caught.
        """
        found = []
        for node in ast.parse(self.parts["wrong"]).body:
            call = getattr(node, "value", None)
            if not isinstance(call, ast.Call) or len(call.args) % 2 == 0:
                raise ValueError("a wrong cell holds only calls of wrong(hint, old, new, ...)")
            hint, *edits = map(ast.literal_eval, call.args)
            codes = [self.parts["solution" if edits else "starter"]]
            for old, new in zip(edits[::2], edits[1::2], strict=True):
                if not all(old in code for code in codes):
                    raise ValueError(f"a wrong answer replaces {old!r}, which the solution lacks")
                choices = new if isinstance(new, list) else [new]
                codes = [code.replace(old, choice) for code in codes for choice in choices]
            found += [(hint, code) for code in codes]
        return found

    def right_answers(self) -> list[str]:
        return re.split(r"^# or\n", self.parts["right"], flags=re.M)


@dataclass(frozen=True)
class Assignment:
    path: Path
    data: list[str]
    items: list[Cell | Question]

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def questions(self) -> list[Question]:
        return [item for item in self.items if isinstance(item, Question)]

    @property
    def coded(self) -> list[Question]:
        return [question for question in self.questions if not question.written]

    @property
    def written(self) -> list[Question]:
        return [question for question in self.questions if question.written]


def names(folder: Path) -> list[str]:
    """The assignments in a folder: every Markdown file but a README."""
    found = sorted(path.stem for path in folder.glob("*.md") if path.stem.lower() != "readme")
    if not found:
        raise CourseworkError(f"{folder} holds no assignment sources, such as hw1.md.")
    return found


def read(name: str, folder: Path = ASSIGNMENTS) -> Assignment:
    if name not in names(folder):
        raise CourseworkError(f"{folder} has no {name}.md. It has {', '.join(names(folder))}.")
    path = folder.resolve() / f"{name}.md"
    try:
        notebook = myst_to_notebook(path.read_text(encoding="utf-8-sig"))
    except (MystMetadataParsingError, YAMLError, UnicodeDecodeError) as error:
        raise CourseworkError(f"{path}: {error}") from None
    assignment = Assignment(path, notebook.metadata.get("data", []), [])
    for cell in notebook.cells:
        role = " ".join(cell.metadata.get("tags", ["text"] * (cell.cell_type == "markdown")))
        try:
            _add(assignment, cell.cell_type, role, cell.source.strip("\n"))
        except ValueError as error:
            raise CourseworkError(f"{path}, at {cell.source[:50]!r}: {error}.") from None
    if not assignment.questions:
        raise CourseworkError(f"{path} has no questions.")
    for question in assignment.questions:
        try:
            _validate(question)
        except (ValueError, SyntaxError) as error:
            raise CourseworkError(f"{path}, {question.name}: {error}.") from None
    return assignment


def _add(assignment: Assignment, kind: str, role: str, source: str) -> None:
    if role not in _ROLES.get(kind, ()):
        raise ValueError(f"a {kind} cell needs one tag of {_ROLES.get(kind)}, but has {role!r}")
    if kind == "markdown" and (myst := _MYST.search(source)):
        raise ValueError(f"students would see {myst[0]!r} as raw text. Use plain Markdown")
    last = assignment.items[-1] if assignment.items else None
    if role in CODED + OPTIONAL + WRITTEN:
        if not isinstance(last, Question) or role in last.parts:
            raise ValueError(f"a {role} cell belongs to a question, which can have only one")
        last.parts[role] = source
    elif isinstance(last, Question) and last.missing:
        raise ValueError(f"{last.name} still lacks cells tagged {', '.join(last.missing)}")
    elif role == "question":
        title, _, prompt = source.partition("\n")
        if not title.startswith("### "):
            raise ValueError("a question starts with '### ' and its title")
        assignment.items.append(Question(len(assignment.questions) + 1, title[4:], prompt.strip()))
    else:
        assignment.items.append(Cell(role, source))


def _validate(question: Question) -> None:
    if question.missing:
        raise ValueError(f"it lacks cells tagged {', '.join(question.missing)}")
    if question.written:
        if question.parts.keys() != set(WRITTEN):
            raise ValueError("a question is either written or coded, not both")
        if not question.points or re.search(r"^- (?!\([\d.]+\) )", question.parts["rubric"], re.M):
            raise ValueError("each line of a rubric starts with its points, as in '- (1) States'")
        return
    used = [check.name for role in PROBES for check in question.checks(role)]
    if not question.checks("checks") or len(set(used)) < len(used):
        raise ValueError("it needs a public check, and a different name for each check")
    question.wrong_answers()
