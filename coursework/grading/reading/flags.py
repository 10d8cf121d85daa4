"""What the instructor should look at in a notebook. A flag takes off no marks."""

import ast
import functools
import re

from coursework.authoring import source
from coursework.authoring.source import Assignment, Question
from coursework.grading.reading.answers import Work
from coursework.grading.reading.blocks import CUT

_LIBRARIES = r"\b(scipy|sklearn|softmax_lib|statsmodels|torch|jax|tensorflow|keras|autograd)\b"
_LEAST_NODES = 40  # below this, honest students write the same function as the solution
_SHARE_OF_MODEL = 0.8


def in_work(work: Work, assignment: Assignment) -> list[str]:
    flags = [f"{q.name} not found" for q in assignment.written if q.name not in work.answers]
    for name, blocks in work.answers.items():
        if any(block.unclear for block in blocks):
            flags.append(f"it is unclear whether some text answers {name}")
        if any(CUT in block.html for block in blocks):
            flags.append(f"{name} is too long to show in full")
    if any(block.unclear for block in work.elsewhere):
        flags.append("text outside the written answers")
    return flags + [f"a picture is missing: {address}" for address in work.missing[:3]]


def borrowed(code: list[str]) -> list[str]:
    """A flag for each library imported that could supply an answer."""
    lines = [line.partition("#")[0] for cell in code for line in cell.splitlines()]
    imports = "\n".join(line for line in lines if "import" in line)
    return [f"imports {name}" for name in sorted(set(re.findall(_LIBRARIES, imports)))]


class Solutions:
    """The assignment's own solutions, and those that anyone can read in the book's repository."""

    def __init__(self, assignment: Assignment) -> None:
        self.questions = list(assignment.questions)
        if assignment.name in source.names(source.ASSIGNMENTS):
            self.questions += source.read(assignment.name).questions

    def copied(self, code: list[str], work: Work) -> list[str]:
        functions = {function for cell in code for function in _functions(cell)}
        phrases = _phrases(" ".join(b.text for found in work.answers.values() for b in found))
        names = [q.name for q in self.questions if self._matches(q, functions, phrases)]
        listed = ", ".join(sorted(set(names), key=lambda name: (len(name), name)))
        return [f"{listed} is the same as the solution"] if names else []

    @staticmethod
    def _matches(question: Question, functions: set[str], phrases: set[tuple[str, ...]]) -> bool:
        if question.written:
            model = _phrases(question.parts["answer"])
            return len(model) > 2 and len(model & phrases) >= _SHARE_OF_MODEL * len(model)
        wanted = _functions(question.parts["solution"])
        return wanted.keys() <= functions and sum(wanted.values()) >= _LEAST_NODES


def _phrases(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.casefold())
    return set(zip(words, words[1:], words[2:], words[3:], strict=False))


@functools.lru_cache(maxsize=500)
def _functions(cell: str) -> dict[str, int]:
    """Each function's structure, without comments, layout or docstring, and its size."""
    try:
        tree = ast.parse(re.sub(r"(?m)^[%!].*", "", cell))
        functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
        for function in functions:
            function.body = function.body[ast.get_docstring(function) is not None :]
        return {ast.dump(function): len(list(ast.walk(function))) for function in functions}
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return {}
