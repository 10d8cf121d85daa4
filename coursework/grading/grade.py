"""Grade a class: run what is new or changed, merge the manual marks and write the reports."""

import fcntl
import hashlib
import inspect
import json
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from coursework import CourseworkError
from coursework.authoring.data import data_files
from coursework.authoring.key import record as record_key
from coursework.authoring.source import Assignment
from coursework.grading import feedback as pages
from coursework.grading import gradebook, submissions
from coursework.grading import manual_marks as marks
from coursework.grading import records as store
from coursework.grading.answers import written_answers
from coursework.grading.records import Record
from coursework.grading.submissions import Submission, Ungradable
from coursework.running import probes, sandbox
from coursework.running.notebook import Run
from coursework.running.supervisor import Interrupted, Limits, Worker


class Grader:
    """Turns one submission into its record. Several threads may share it."""

    def __init__(self, assignment: Assignment, limits: Limits) -> None:
        self.assignment, self.limits = assignment, limits
        self.key, self.data = record_key(assignment), data_files(assignment)
        self.interrupt = threading.Event()
        checks = [(q.parts["checks"], q.parts["hidden"]) for q in assignment.coded]
        self.rules = repr((self.key, checks, self.data, limits, inspect.getsource(probes)))
        Worker(self.data, limits, self.interrupt).close()  # if it cannot start, say so once

    def prepare(
        self, submission: Submission, old: Record | None, force: bool
    ) -> tuple[Record, list]:
        """The record as far as reading can take it, and the code that may remain to be run."""
        record = Record(submission.student, self.assignment.name)
        if old:
            record.answers, record.rewritten = old.answers, old.rewritten
        try:
            cells = submissions.read(submission, self.assignment)
            answers = written_answers(cells, self.assignment)
        except Exception as error:
            return _failed(record, error), []
        changed = {name for name in record.answers if record.answers[name] != answers.get(name)}
        record.answers, record.rewritten = answers, sorted(changed.union(record.rewritten))
        record.flags = ["late"] * submission.late
        record.flags += [f"imports {name}" for name in submissions.borrowed(cells)]
        record.flags += [f"{name} not found" for name, answer in answers.items() if answer is None]
        code = submissions.code(cells)
        everything = json.dumps([code, record.flags, self.rules])
        record.fingerprint = hashlib.sha256(everything.encode()).hexdigest()
        finished = old and old.status not in (store.WAITING, store.FAILED)
        if old and finished and old.fingerprint == record.fingerprint and not force:
            return replace(old, answers=answers, rewritten=record.rewritten), []
        return record, code

    def run(self, record: Record, code: list[str]) -> Record:
        run = Run(self.data, self.limits, self.interrupt)
        try:
            scores = run.score(code, self.assignment, self.key)
        except Interrupted:
            return record
        except Exception as error:  # whatever one submission does, the others are still graded
            return _failed(record, error)
        flags = record.flags + run.flags[:10]
        return replace(record, status=store.GRADED, scores=scores, errors=run.errors, flags=flags)


def _failed(record: Record, error: Exception) -> Record:
    if isinstance(error, Ungradable):
        return replace(record, status=error.status, reason=str(error))
    return replace(record, status=store.FAILED, reason=f"{type(error).__name__}: {error}"[:300])


def grade(
    assignment: Assignment,
    folder: Path,
    out: Path,
    limits: Limits,
    jobs: int,
    only: list[str] | None = None,
    force: bool = False,
) -> None:
    """Grade the submissions in a folder, or ``only`` some students, who are then run afresh."""
    if folder.resolve() == out.resolve():
        raise CourseworkError("--out must not be the folder of submissions itself.")
    found = submissions.find(folder, out)
    if unknown := set(only or []) - {submission.student for submission in found}:
        raise CourseworkError(f"{folder} has nothing from {', '.join(sorted(unknown))}.")
    if limits.sandboxed:
        sandbox.require([assignment.path, folder, out])
    grader = Grader(assignment, limits)
    (out / "records").mkdir(parents=True, exist_ok=True)
    with open(out / "records" / "lock", "w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise CourseworkError(f"Another run is grading into {out}.") from None
        records, waiting = store.load(out, assignment.name), []
        for submission in found:
            student, chosen = submission.student, not only or submission.student in only
            record, code = grader.prepare(submission, records.get(student), force or bool(only))
            if chosen or student not in records:
                records[student] = record
                store.save(record, out)
            if chosen and record.status == store.WAITING:
                waiting.append((record, code))
        try:
            _run_all(grader, waiting, records, out, jobs)
        finally:
            _report(assignment, records, out)


def _run_all(
    grader: Grader, waiting: list, records: dict[str, Record], out: Path, jobs: int
) -> None:
    with ThreadPoolExecutor(jobs) as pool:
        try:
            runs = as_completed([pool.submit(grader.run, *job) for job in waiting])
            for run in tqdm(runs, "Grading", len(waiting), unit="notebook", disable=not waiting):
                record = run.result()
                store.save(record, out)
                records[record.student] = record
        finally:
            grader.interrupt.set()
            pool.shutdown(cancel_futures=True)


def _report(assignment: Assignment, by_student: dict[str, Record], out: Path) -> None:
    records = sorted(by_student.values(), key=lambda record: (record.student.casefold(), record.id))
    students = {record.id: record.student for record in records}
    try:
        entered = marks.read(out, assignment, students)
    except CourseworkError as error:
        advice = "Mend it and run this again. Scores are saved, but the reports were not updated."
        raise CourseworkError(f"{error}\n{advice}") from None
    marks.add_rows(out, assignment, students)
    rows = [gradebook.row(record, entered[record.id], assignment) for record in records]
    if kept := gradebook.write(rows, out):
        print(f"grades.csv had been edited, and is kept as {kept}. Marks belong in marks.xlsx.")
    pages.write(records, entered, assignment, out)
    statuses = Counter(record.status for record in records)
    counts = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
    print(f"{out / 'grades.csv'}: {counts}; {sum(bool(row['flags']) for row in rows)} flagged.")
    if unmarked := sum(row["auto"] is not None and row["manual"] is None for row in rows):
        print(f"{unmarked} still need manual marks. Read {out / 'written.html'},")
        print(f"fill in {out / 'marks.xlsx'}, and run this command again.")
