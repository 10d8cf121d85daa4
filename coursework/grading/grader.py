"""Bring one student's record up to date: read the hand-in, and run it if the scores need that."""

import threading
from dataclasses import replace
from pathlib import Path

from coursework import Ungradable, running
from coursework.authoring.data import data_files
from coursework.authoring.key import Key
from coursework.authoring.source import Assignment, Cell
from coursework.grading import storage
from coursework.grading.collecting import archives, hand_ins
from coursework.grading.collecting.hand_ins import HandIn
from coursework.grading.collecting.submissions import Submission
from coursework.grading.marks.entries import FINAL
from coursework.grading.reading import answers, flags
from coursework.grading.reading.answers import Work
from coursework.grading.state import migration
from coursework.grading.state.folder import Folder
from coursework.grading.state.records import FAILED, GRADED, WAITING, Record
from coursework.running.notebook import Run
from coursework.running.supervisor import Interrupted, Limits


class Grader:
    """Several threads may call ``run`` at once."""

    def __init__(self, assignment: Assignment, folder: Folder, limits: Limits) -> None:
        self.assignment, self.folder, self.limits = assignment, folder, limits
        self.data, self.interrupt = data_files(assignment), threading.Event()
        self.ours = answers.handout_digests(assignment).union(folder.settings.handouts)
        self.solutions = flags.Solutions(assignment)
        given = [item.source for item in assignment.items if isinstance(item, Cell)]
        coded = [(question.name, question.parts) for question in assignment.coded]
        data = {name: storage.digest(content) for name, content in self.data.items()}
        scripts = sorted(Path(running.__file__).parent.glob("*.py"))
        self.basis = {
            "source": storage.digest([given, coded, data]),
            "limits": storage.digest([float(limits.seconds), limits.memory]),
            "grader": storage.digest(b"".join(script.read_bytes() for script in scripts)),
        }

    def read(
        self, old: Record, submission: Submission | None, force: bool
    ) -> tuple[Record, list[str]]:
        """The record as far as reading can take it, and the code that may remain to be run."""
        record = replace(old, vanished=not submission and bool(old.kept or old.inherited))
        if not submission and not self._kept(old).notebook:
            record.basis = old.basis or self.basis
            return record, []
        try:
            hand_in = self._receive(record, submission) if submission else self._kept(old)
            self._examine(record, old, hand_in)
        except Exception as error:  # whatever one submission does, the others are still graded
            return _failed(record, error), []
        code = hand_ins.code(hand_in.cells)
        record.basis = self.basis | {"hand-in": storage.digest(code)}
        if hand_in.fault:
            return _failed(record, hand_in.fault), []
        if force or record.basis != old.basis or old.status in (WAITING, FAILED):
            return _unscored(record, WAITING, ""), code
        return record, []

    def run(self, record: Record, code: list[str], key: Key) -> Record:
        run = Run(self.data, self.limits, self.interrupt)
        try:
            scores = run.score(code, self.assignment, key)
        except Interrupted:
            return record
        except Exception as error:
            return _failed(record, error)
        found = run.flags[:10]
        return replace(record, status=GRADED, scores=scores, errors=run.errors, run_flags=found)

    def _kept(self, record: Record) -> HandIn:
        files = archives.in_folder(self.folder.path / record.kept) if record.kept else []
        return hand_ins.read(files, self.assignment, [])

    def _receive(self, record: Record, submission: Submission) -> HandIn:
        hand_in = hand_ins.read(submission.files, self.assignment, record.history)
        copy = hand_in.keep(self.folder.path / "handins" / record.id)
        record.kept = copy.relative_to(self.folder.path).as_posix()
        origins = [file.origin for file in submission.files if file.origin]
        newest = max(origins, key=lambda origin: int(origin.number or 0), default=None)
        record.origin = (hand_in.notebook and hand_in.notebook.file.origin) or newest
        record.arrival = ["late"] * bool(record.origin and record.origin.late)
        record.arrival += submission.flags + hand_in.flags
        if hand_in.notebook:  # going back to a notebook forgets those that came after it
            history = [*record.history, hand_in.notebook.digest]
            record.history = history[: history.index(hand_in.notebook.digest) + 1]
        return hand_in

    def _examine(self, record: Record, old: Record, hand_in: HandIn) -> None:
        code = hand_ins.code(hand_in.cells)
        work = record.work = answers.read(hand_in, self.assignment, self.ours)
        record.flags = flags.borrowed(code) + self.solutions.copied(code, work)
        unchanged = self._unchanged(record, old, hand_in)
        versions = {
            q.name: old.versions[q.name] if q.name in unchanged else work.version(q.name)
            for q in self.assignment.written
        }
        versions |= {q.name: storage.digest(code or record.kept) for q in self.assignment.coded}
        record.versions = versions | {FINAL: storage.digest(sorted(versions.values()))}
        record.inherited = {}

    def _unchanged(self, record: Record, old: Record, hand_in: HandIn) -> list[str]:
        """The answers that are as they were. Both notebooks are read now, and so read alike."""
        known = [question for question in self.assignment.written if question.name in old.versions]
        if old.inherited:
            return self._unchanged_since_format_1(record, old, hand_in)
        same = old.kept == record.kept
        before: Work = (
            record.work if same else answers.read(self._kept(old), self.assignment, self.ours)
        )
        return [q.name for q in known if before.version(q.name) == record.work.version(q.name)]

    def _unchanged_since_format_1(self, record: Record, old: Record, hand_in: HandIn) -> list[str]:
        found = []
        for q in self.assignment.written:
            answer = old.inherited["answers"].get(q.name)
            if q.name not in old.versions:
                continue
            if not migration.is_rewritten(answer, hand_in.cells, q, self.assignment):
                found.append(q.name)
                if migration.shows_more(answer, record.work.answers.get(q.name, []), q):
                    self.folder.say(f"{old.student}: more of {q.name} is now shown. Read it again.")
        return found


def _unscored(record: Record, status: str, reason: str) -> Record:
    return replace(record, status=status, reason=reason, scores={}, errors=[], run_flags=[])


def _failed(record: Record, error: Exception) -> Record:
    if isinstance(error, Ungradable):
        return _unscored(record, error.status, str(error))
    return _unscored(record, FAILED, f"{type(error).__name__}: {error}"[:300])
