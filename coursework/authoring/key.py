"""Record what the solution and each known mistake return on an assignment's checks.

The record holds numbers and hints but no code, so its public part can be handed to students.
"""

import contextlib
import functools
import io
import tempfile
from pathlib import Path
from typing import Any

from coursework import CourseworkError
from coursework.authoring.data import data_files, write_files
from coursework.authoring.source import PROBES, Assignment, Question
from coursework.running import probes, verdict

#: For each coded question, the solution's results under "checks", "hidden" and "clues", the
#: "rules" in words, and the "mistakes": pairs of a hint and its results on the checks and clues.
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


def silent_hints(key: dict[str, Any]) -> list[str]:
    """A question's hints that no student will get, since nothing singles their mistakes out."""
    given = {verdict.likely_mistake(seen, key) for _, seen in key["mistakes"]}
    return list(dict.fromkeys(hint for hint, _ in key["mistakes"] if hint and hint not in given))


def look_at(question: Question, code: str, namespace: dict[str, Any]) -> verdict.Look:
    """Run one answer to a question, after what came before it."""
    scope = dict(namespace)
    exec(code, scope)

    @functools.cache
    def look(role: str) -> list[probes.Observation]:
        functions = _defined(question.parts.get(role, ""))
        return [probes.observe(functions[check.name], scope) for check in question.checks(role)]

    return look


@functools.cache
def _defined(cell: str) -> dict[str, Any]:
    tools = dict(vars(probes))
    exec(cell, tools)
    return tools


def _record(question: Question, namespace: dict[str, Any]) -> dict[str, Any]:
    solution = look_at(question, question.parts["solution"], namespace)
    key: dict[str, Any] = {role: solution(role) for role in ("checks", "hidden", "clues")}
    key |= {"rules": [rule.title for rule in question.checks("rules")], "mistakes": []}
    _try_checks(question, solution, namespace)
    for hint, code in question.wrong_answers():
        look = look_at(question, code, namespace)
        if all(map(verdict.same, look("checks"), key["checks"])):
            raise ValueError(f"no public check catches the wrong answer {hint!r}")
        seen = look("checks") + look("clues")
        for other, results in key["mistakes"]:
            if hint and other and hint != other and all(map(_twins, seen, results)):
                raise ValueError(f"the public checks cannot tell {hint!r} from {other!r}")
        key["mistakes"].append([hint, seen])
    exec(question.parts["solution"], namespace)
    return key


def _twins(one: probes.Observation, other: probes.Observation) -> bool:
    return verdict.same(one, other) and verdict.alike(one, other)


def _try_checks(question: Question, solution: verdict.Look, namespace: dict[str, Any]) -> None:
    starter = look_at(question, question.parts["starter"], namespace)
    rights = [look_at(question, code, namespace) for code in question.right_answers()]
    for role in PROBES:
        for i, (check, wanted) in enumerate(
            zip(question.checks(role), solution(role), strict=True)
        ):
            if wanted["kind"] != "result":
                problem = wanted.get("error", wanted["problem"])
                raise ValueError(f"the solution fails {check.name}: {problem}")
            if role == "rules" and wanted["arrays"] != [{"shape": [], "values": [1]}]:
                raise ValueError(f"the rule {check.name} must return True for the solution")
            if role in ("checks", "hidden") and verdict.same(starter(role)[i], wanted):
                raise ValueError(f"the untouched starter passes {check.name}")
            for number, right in enumerate(rights, 1):
                if not verdict.same(right(role)[i], wanted):
                    raise ValueError(f"right answer {number} fails {check.name}: {right(role)[i]}")
