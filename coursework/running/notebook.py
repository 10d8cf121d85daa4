"""Run one notebook's code and score it.

Each top-level statement is a step of its own. One that hangs, crashes or fills the memory is
dropped, and the others are run again in a fresh worker, so it costs only what depends on it.

A question is tried wherever the notebook checks it, and at the end. The attempt that passes most
public checks counts, so the hidden ones have no say in what the student is shown. Once
every question has been checked, a notebook that is short of time is marked without the rest.
"""

import threading
import time
from dataclasses import dataclass, replace
from typing import Any

from coursework import Ungradable
from coursework.authoring.data import Files
from coursework.authoring.key import Key
from coursework.authoring.source import Assignment, Question
from coursework.running import verdict
from coursework.running.probes import Observation
from coursework.running.supervisor import Limits, Stopped, Worker
from coursework.running.worker import Reply

MAX_STATEMENTS = 5000
_NOT_RUN = {"kind": "skipped", "problem": "Not run, since an earlier check passed the time limit."}


@dataclass(frozen=True)
class Attempt:
    """An answer, as it stood after some of the notebook's steps."""

    steps: int
    stamps: dict[str, int]  # the step that bound each name that it uses
    seen: dict[str, list[Observation]]
    faults: list[str]
    broken: list[str]

    @property
    def passed(self) -> int:
        return self.faults.count("")

    def is_like(self, other: "Attempt") -> bool:
        results = self.seen["checks"], other.seen["checks"]
        return self.stamps == other.stamps and all(map(verdict.same, *results))


class Run:
    def __init__(self, data: Files, limits: Limits, interrupt: threading.Event) -> None:
        self.start = lambda: Worker(data, limits, interrupt)
        self.limits = limits
        self.deadline = time.monotonic() + limits.total_seconds
        # Marking may have to run the notebook twice more.
        self.last_start = time.monotonic() + limits.total_seconds / 3
        self.worker: Worker | None = None
        self.done: list[dict[str, Any]] = []  # the steps that led to the state being looked at
        self.reached = 0  # how many of them the present worker has carried out
        self.attempts: dict[str, list[Attempt]] = {}
        self.errors: list[str] = []  # for the student
        self.flags: list[str] = []  # for the instructor

    def score(self, code: list[str], assignment: Assignment, key: Key) -> dict[str, Any]:
        """For each coded question, its score, public faults and number of hidden checks passed."""
        try:
            self._run_cells(code, assignment, key)
            chosen = {q.name: self._choose(q, key) for q in assignment.coded}
            # Hidden checks go in only once all that the student will be shown has come out.
            hidden = self._run_hidden(assignment.coded, chosen, key)
        finally:
            self._close()
        results = {}
        for question in assignment.coded:
            attempt, passed = chosen[question.name], hidden[question.name]
            checks = list(
                zip((c.title for c in question.checks("checks")), attempt.faults, strict=True)
            )
            score = attempt.passed + passed
            results[question.name] = {"score": score, "checks": checks, "hidden": passed}
        return results

    def _run_cells(self, code: list[str], assignment: Assignment, key: Key) -> None:
        count = 0
        for number, cell in enumerate(code, 1):
            step = {"kind": "read", "cell": cell, "number": number}
            opening = cell.strip().partition("\n")[0][:60]
            statements = self._take(step, f"Code cell {number}", opening).get("statements", [])
            if count + len(statements) > MAX_STATEMENTS:
                raise Ungradable("too large", f"it has over {MAX_STATEMENTS} top-level statements")
            for index, (line, opening) in enumerate(statements):
                late = time.monotonic() > self.last_start
                if late and len(self.attempts) == len(assignment.coded):
                    self._flag(f"slow, so not run from code cell {number}, line {line}")
                    return
                count += 1
                step = {"kind": "run", "index": index, "stamp": count}
                checked = self._take(step, f"Code cell {number}, line {line}", opening)["checked"]
                for question in assignment.coded:
                    if question.name in checked or None in checked:
                        attempt = self._attempt(question, key)
                        self.attempts.setdefault(question.name, []).append(attempt)

    def _take(self, step: dict[str, Any], where: str, opening: str) -> Reply:
        """Carry out a step of the notebook itself."""
        reply = self._ask(step)
        if self.worker:
            self.done.append(step)
            self.reached += 1
        if reply["kind"] != "done":
            problem = str(reply["problem"])[:600]
            self.errors.append(f"{where} ({opening}): {problem}")
            if reply["kind"] in ("syntax", "missing"):
                self._flag(f"{where.lower()}: {problem[:80]}")
        return reply

    def _attempt(self, question: Question, key: Key) -> Attempt:
        needs = [name for check in question.checks("checks") for name in check.needs]
        stamps = self._trace(needs)
        for earlier in self.attempts.get(question.name, []):
            if earlier.stamps == stamps and _timed_out(earlier.seen["checks"]):
                return earlier  # the same code would only use up the time again
        seen: dict[str, list[Observation]] = {}

        def look(role: str) -> list[Observation]:
            seen[role] = self._observe(question, role, _timed_out(seen.get("checks", [])))
            return seen[role]

        return Attempt(len(self.done), stamps, seen, *verdict.judge(look, key[question.name]))

    def _trace(self, names: list[str]) -> dict[str, int]:
        return self._ask({"kind": "trace", "names": names}).get("stamps", {})

    def _choose(self, question: Question, key: Key) -> Attempt:
        """The best attempt. Among equals, that at the last self-check, which Otter marks too."""
        final, checked = self._attempt(question, key), self.attempts.get(question.name, [])
        best = max([*checked[::-1], final], key=lambda attempt: attempt.passed)
        if best.is_like(final):
            best = replace(best, steps=len(self.done))
        else:
            names = {name for name, _ in best.stamps.items() - self._trace([*best.stamps]).items()}
            what = f" ({', '.join(sorted(names))[:60]})" * bool(names)
            self._flag(f"{question.name} marked as at its self-check, and changed later{what}")
        if checked and best.passed > checked[-1].passed:
            self._flag(f"{question.name} marked higher than at its last self-check")
        for rule in best.broken:
            self._flag(f"{question.name} scores 0 for breaking a rule: {rule}")
        return best

    def _run_hidden(
        self, questions: list[Question], chosen: dict[str, Attempt], key: Key
    ) -> dict[str, int]:
        """The checks passed. To try an earlier state, the notebook is run again as far as that."""
        steps, passed = self.done, {}
        # First those that stand at the end, where the worker is, and then the rest in one pass.
        place = {name: (each.steps < len(steps), each.steps) for name, each in chosen.items()}
        for question in sorted(questions, key=lambda question: place[question.name]):
            attempt = chosen[question.name]
            if attempt.steps < self.reached:
                self._close()
            self.done = steps[: attempt.steps]
            seen = self._observe(question, "hidden", skip=bool(attempt.broken))
            passed[question.name] = sum(map(verdict.same, seen, key[question.name]["hidden"]))
        return passed

    def _observe(self, question: Question, role: str, skip: bool) -> list[Observation]:
        seen: list[Observation] = []
        for check in question.checks(role):
            step = {"kind": "observe", "source": question.parts[role], "name": check.name}
            seen.append(_NOT_RUN if skip or _timed_out(seen) else self._ask(step))
        return seen

    def _ask(self, step: dict[str, Any]) -> Reply:
        worker = self._catch_up()
        try:
            return worker.ask(step)
        except Stopped as error:
            self._close()
            self._flag(str(error))
            return {"kind": error.kind, "problem": f"This {error}.", "checked": []}

    def _catch_up(self) -> Worker:
        """A worker that has carried out all the steps that are done."""
        self.worker = self.worker or self.start()
        while time.monotonic() < self.deadline:
            if self.reached == len(self.done):
                return self.worker
            try:  # a step that only just met the limit may be slower this time
                self.worker.ask(self.done[self.reached], 2 * self.limits.seconds)
            except Stopped as error:
                raise Ungradable("not repeatable", f"code that had run once then {error}") from None
            self.reached += 1
        raise Ungradable("timed out", f"it ran for over {self.limits.total_seconds:g} s in all")

    def _close(self) -> None:
        if self.worker:
            self.worker.close()
        self.worker, self.reached = None, 0

    def _flag(self, text: str) -> None:
        if text not in self.flags:
            self.flags.append(text)


def _timed_out(seen: list[Observation]) -> bool:
    return any(observation["kind"] == "time" for observation in seen)
