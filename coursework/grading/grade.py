"""Grade a class: read the hand-ins, run what has changed, and write the reports and the upload."""

from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from coursework import CourseworkError
from coursework.authoring import key
from coursework.authoring.source import Assignment
from coursework.grading.collecting import enrolment, hand_ins, rosters, submissions
from coursework.grading.collecting.submissions import Submission
from coursework.grading.grader import Grader
from coursework.grading.marks import totals
from coursework.grading.reporting import reports, upload
from coursework.grading.state import migration, sources
from coursework.grading.state.folder import Folder, opened
from coursework.grading.state.records import NOTHING, WAITING, Record
from coursework.platforms import Roster
from coursework.running import sandbox
from coursework.running.supervisor import MB, Limits, Worker

Queue = dict[str, list[str]]  # the code still to be run, for each id


@dataclass
class Request:
    name: str
    submissions: Path
    out: Path
    source: Path | None = None
    roster: Path | None = None
    settings: dict[str, Any] = field(default_factory=dict)  # those to be changed, and remembered
    only: list[str] = field(default_factory=list)  # these students, who are then run afresh
    force: bool = False
    jobs: int = 1
    sandboxed: bool = True


def grade(request: Request) -> None:
    if request.submissions.resolve() == request.out.resolve():
        raise CourseworkError("--out must not be the folder of submissions itself.")
    with opened(request.out, request.name) as folder:
        upload.withdraw(folder)
        folder.settings = replace(folder.settings, **request.settings)
        assignment = sources.choose(folder, request.source, request.force)
        roster = rosters.choose(folder, request.roster)
        found = _find(request, folder, assignment, roster)
        limits = Limits(folder.settings.timeout, folder.settings.memory * MB)
        grader = Grader(assignment, folder, replace(limits, sandboxed=request.sandboxed))
        folder.say(f"Grading {request.submissions} by {assignment.path}.")
        folder.log(str(grader.limits))
        queue = _prepare(grader, found, request)
        try:
            _run(grader, queue, request.jobs)
        finally:
            results = reports.write(folder, assignment, grader.basis["source"], request.submissions)
        reports.require_agreement(results)
        if roster:
            upload.write(results, roster, assignment, folder)
        else:
            folder.say("Nothing is written for Canvas or Moodle until you give --roster.")


def _find(
    request: Request, folder: Folder, assignment: Assignment, roster: Roster | None
) -> dict[str, Submission]:
    known = {record.key for record in folder.records.values()}
    found = submissions.find(request.submissions, folder.path, roster, known, folder.say)
    if roster:
        rosters.require_same_class(roster, found, list(folder.records.values()))
        rosters.scale(roster, totals.points(assignment), folder.settings.scale)
    return enrolment.enrol(found, roster, folder.records)


def _prepare(grader: Grader, found: dict[str, Submission], request: Request) -> Queue:
    """Do all that could still be refused, and then commit the folder to this run."""
    folder, before = grader.folder, dict(grader.folder.records)
    queue = _read(grader, found, request)
    if not request.force:
        _require_right_download([(folder.records[id], before[id]) for id in found], request)
    if queue:
        if grader.limits.sandboxed:
            sandbox.require([grader.assignment.path, request.submissions, folder.path])
        Worker(grader.data, grader.limits, grader.interrupt).close()  # if it cannot, say so once
    if folder.inherited and folder.settings.source is None:
        _run(grader, queue, request.jobs)
        migration.require_same_scores(before, folder.records, folder.path)
        queue = {}
    sources.keep(folder, grader.assignment)
    if request.roster:
        rosters.keep(folder, request.roster)
    folder.settle()
    return queue


def _require_right_download(pairs: list[tuple[Record, Record]], request: Request) -> None:
    """Each pair is a student's record as this download leaves it, and as it was."""
    earlier = [new.student for new, old in pairs if new.is_earlier_than(old)]
    if sum(new.status == hand_ins.WRONG for new, _ in pairs) > max(2, len(pairs) / 2):
        fault = f"is mostly not {request.name}, or needs another --source"
    elif earlier:
        fault = f"has earlier work than was last graded, for {', '.join(earlier)}"
    else:
        return
    raise CourseworkError(
        f"{request.submissions} {fault}. Is it the right download? No mark was changed. "
        "To grade it all the same, add --force."
    )


def _read(grader: Grader, found: dict[str, Submission], request: Request) -> Queue:
    records, queue = grader.folder.records, {}
    names = {id: {id, r.student, found.get(id, r).student} for id, r in records.items()}
    if unknown := set(request.only).difference(*names.values()):
        raise CourseworkError(
            f"{request.submissions} has nothing from {', '.join(sorted(unknown))}. "
            "Give the name as it is in grades.csv."
        )
    for id, old in records.items():
        named = bool(names[id].intersection(request.only))
        chosen = named or not request.only or grader.folder.inherited
        if chosen or old.status == NOTHING:
            records[id], code = grader.read(old, found.get(id), request.force or named)
            if chosen and records[id].status == WAITING and records[id].kept:
                queue[id] = code
    return queue


def _run(grader: Grader, queue: Queue, jobs: int) -> None:
    if not queue:
        return
    folder, expected = grader.folder, key.record(grader.assignment)
    with ThreadPoolExecutor(jobs) as pool:
        try:
            runs = [
                pool.submit(grader.run, folder.records[id], queue[id], expected) for id in queue
            ]
            for run in tqdm(as_completed(runs), "Grading", len(runs), unit="notebook"):
                record = folder.records[run.result().id] = run.result()
                if folder.settled:
                    record.save(folder.path)
        except BaseException:
            grader.interrupt.set()
            pool.shutdown(cancel_futures=True)
            raise
