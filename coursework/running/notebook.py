"""Run one notebook's code and score it.

Each top-level statement is a step of its own. One that hangs, crashes or fills the memory is
dropped, and the others are run again in a fresh worker, so it costs only what depends on it.
"""

import threading
import time
from typing import Any

from coursework.authoring.data import Files
from coursework.authoring.key import Key
from coursework.authoring.source import Assignment, Check, Question
from coursework.grading.submissions import Ungradable
from coursework.running import probes
from coursework.running.supervisor import Limits, Stopped, Worker

MAX_STATEMENTS = 5000


class Run:
    def __init__(self, data: Files, limits: Limits, interrupt: threading.Event) -> None:
        self.start = lambda: Worker(data, limits, interrupt)
        self.limits = limits
        self.deadline = time.monotonic() + limits.total_seconds
        self.worker: Worker | None = None
        self.done: list[dict[str, str]] = []
        self.errors: list[str] = []  # for the student
        self.flags: list[str] = []  # for the instructor

    def score(self, code: list[str], assignment: Assignment, key: Key) -> dict[str, Any]:
        """For each coded question, its score, public faults and number of hidden checks passed."""
        try:
            self._run_cells(code)
            # Hidden checks go in only once all that the student will be shown has come out.
            public = [self._observe(question, "checks") for question in assignment.coded]
            hidden = [self._observe(question, "hidden") for question in assignment.coded]
        finally:
            if self.worker:
                self.worker.close()
        results = {}
        for question, shown, unshown in zip(assignment.coded, public, hidden, strict=True):
            faults = probes.judge(shown, key[question.name])
            passed = sum(map(probes.same, unshown, key[question.name]["hidden"]))
            score = faults.count("") + passed
            checks = list(zip((c.title for c in question.checks("checks")), faults, strict=True))
            results[question.name] = {"score": score, "checks": checks, "hidden": passed}
        return results

    def _ask(self, step: dict[str, str]) -> dict[str, Any]:
        if time.monotonic() > self.deadline:
            raise Ungradable("timed out", f"it ran for over {self.limits.total_seconds:g} s in all")
        try:
            if self.worker is None:
                self.worker = self.start()
                self._replay(self.worker)
            return self.worker.ask(step)
        except Stopped as error:
            self.worker = None
            self.flags.append(str(error))
            return {"problem": f"This {error}.", "stopped": True}

    def _replay(self, worker: Worker) -> None:
        try:
            for step in self.done:
                if time.monotonic() > self.deadline:
                    raise Stopped("ran out of time")
                worker.ask(step)
        except Stopped as error:
            raise Ungradable("not repeatable", f"code that had run once then {error}") from None

    def _run_cells(self, code: list[str]) -> None:
        statements: list[tuple[Any, ...]] = []
        for number, cell in enumerate(code, 1):
            reply = self._ask({"split": cell})
            self._note(f"Code cell {number}", cell.strip(), reply)
            statements += [(number, *statement) for statement in reply.get("statements", [])]
        if len(statements) > MAX_STATEMENTS:
            raise Ungradable("too large", f"it has over {MAX_STATEMENTS} top-level statements")
        for number, line, statement in statements:
            reply = self._ask({"run": statement})
            self._note(f"Code cell {number}, line {line}", statement, reply)
            if not reply.get("stopped"):
                self.done.append({"run": statement})

    def _note(self, where: str, code: str, reply: dict[str, Any]) -> None:
        if "problem" in reply:
            problem, opening = str(reply["problem"])[:600], code.partition("\n")[0][:60]
            self.errors.append(f"{where} ({opening}): {problem}")
            if problem.startswith(("syntax error", "ModuleNotFoundError", "FileNotFoundError")):
                self.flags.append(f"{where.lower()}: {problem[:80]}")

    def _observe(self, question: Question, role: str) -> list[probes.Observation]:
        seen: list[probes.Observation] = []
        for check in question.checks(role):
            if seen and "time limit" in seen[-1].get("problem", "") and self.worker is None:
                seen.append({"problem": "Not run, since the last check passed the time limit."})
            else:
                seen.append(self._observation(check))
        return seen

    def _observation(self, check: Check) -> probes.Observation:
        reply = self._ask({"check": check.source, "name": check.name})
        if "problem" in reply:
            return {"problem": str(reply["problem"])[:600]}
        return {"arrays": reply["arrays"]}
