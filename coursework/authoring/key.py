"""Record what the solution and each known mistake return on an assignment's checks.

The record holds numbers and hints but no code, so its public part can be handed to students.
"""

import contextlib
import io
import tempfile
from pathlib import Path
from typing import Any

from coursework import CourseworkError
from coursework.authoring.data import data_files, write_files
from coursework.authoring.source import Assignment, Question
from coursework.running import probes

#: For each coded question, its results under "checks", "hidden" and "mistakes".
Key = dict[str, dict[str, Any]]


def record(assignment: Assignment) -> Key:
    """Run the instructor's code, and refuse a question whose checks misjudge any variant."""
    key, namespace = {}, {"__name__": "__main__"}
    with tempfile.TemporaryDirectory() as folder:
        write_files(data_files(assignment), Path(folder))
        with contextlib.chdir(folder), contextlib.redirect_stdout(io.StringIO()):
            for item in assignment.items:
                try:
                    if isinstance(item, Question) and not item.written:
                        key[item.name] = _record(item, namespace)
                    elif not isinstance(item, Question) and item.role == "given":
                        exec(item.source, namespace)
                except Exception as error:
                    where = item.name if isinstance(item, Question) else repr(item.source[:50])
                    raise CourseworkError(f"{assignment.path}, {where}: {error}") from None
    return key


def _observe(question: Question, code: str, role: str, namespace: dict) -> list[probes.Observation]:
    scope, tools = dict(namespace), dict(vars(probes))
    exec(code, scope)
    exec(question.parts[role], tools)
    return [probes.observe(tools[check.name], scope) for check in question.checks(role)]


def _record(question: Question, namespace: dict[str, Any]) -> dict[str, Any]:
    key: dict[str, Any] = {"mistakes": {}}
    for role in "checks", "hidden":
        key[role] = _observe(question, question.parts["solution"], role, namespace)
        blank = _observe(question, question.parts["starter"], role, namespace)
        rights = [_observe(question, code, role, namespace) for code in question.right_answers()]
        for i, (check, wanted) in enumerate(zip(question.checks(role), key[role], strict=True)):
            if "problem" in wanted:
                raise ValueError(f"the solution fails {check.name}: {wanted['problem']}")
            if probes.same(blank[i], wanted):
                raise ValueError(f"the untouched starter passes {check.name}")
            for number, right in enumerate(rights, 1):
                if not probes.same(right[i], wanted):
                    raise ValueError(f"right answer {number} fails {check.name}: {right[i]}")
    for hint, code in question.wrong_answers():
        seen = _observe(question, code, "checks", namespace)
        if not any(probes.judge(seen, key)):
            raise ValueError(f"no public check catches the wrong answer {hint!r}")
        for other, results in key["mistakes"].items():
            if hint == other or all(map(probes.same, seen, results)):
                raise ValueError(f"the public checks cannot tell {hint!r} from {other!r}")
        key["mistakes"][hint] = seen
    exec(question.parts["solution"], namespace)
    return key
