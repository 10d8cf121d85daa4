"""Merge the manual marks with the records, and write everything that people read."""

import copy
from collections import Counter, defaultdict
from pathlib import Path

from coursework import CourseworkError
from coursework.authoring.source import Assignment
from coursework.grading import storage
from coursework.grading.marks import manual_marks, marks_workbook, totals
from coursework.grading.marks.totals import Result
from coursework.grading.reading import answers
from coursework.grading.reporting import changes, feedback, gradebook, marking_page
from coursework.grading.state.folder import Folder
from coursework.grading.state.records import GRADED, NOTHING


def write(folder: Folder, assignment: Assignment, source: str, submissions: Path) -> list[Result]:
    """``source`` is the digest of what the scores should rest on."""
    out = folder.path
    records = sorted(
        copy.deepcopy(list(folder.records.values())), key=lambda r: (r.student.casefold(), r.id)
    )
    shared = answers.excuse_shared([record.work for record in records if record.work.answers])
    try:
        gradebook.require_unedited(out)
        marks = manual_marks.read(folder, assignment, submissions)
        results = [totals.result(r, marks[r.id], assignment, source) for r in records]
        for result in results:
            totals.require_sense(result, assignment, folder.ledger)
    except CourseworkError as error:
        advice = "Mend it and run this again. Scores are saved, but the reports were not updated."
        raise CourseworkError(f"{error}\n{advice}") from None
    marks_workbook.add_rows(folder, assignment, {record.id: record.student for record in records})
    changes.announce(results, folder)
    folder.ledger.collecting = False
    folder.ledger.save(out)
    gradebook.write(results, out)
    marking_page.write(results, shared, assignment, folder)
    for result in results:
        sections = feedback.sections(result, assignment, folder.settings.show_rubric)
        storage.write(out / "feedback" / f"{result.record.id}.html", feedback.page(sections))
    if shared:
        folder.say(
            f"Most notebooks have text that {assignment.path} lacks. Is it the source that you "
            "handed out? The text is at the top of written.html."
        )
    _summarise(results, folder)
    return results


def _summarise(results: list[Result], folder: Folder) -> None:
    statuses = Counter(result.record.status for result in results)
    counts = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
    flagged = sum(bool(result.flags) for result in results)
    folder.say(f"{folder.path / 'grades.csv'}: {counts}; {flagged} flagged.")
    groups = defaultdict(list)
    for record in (result.record for result in results):
        notes = [record.status] * (record.status != GRADED) + record.arrival
        for note in notes + ["no longer among the submissions"] * record.vanished:
            groups["handed in nothing" if note == NOTHING else note].append(record.student)
    for note, students in groups.items():
        folder.say(f"{note[0].upper()}{note[1:]}: {', '.join(students)}.")
    doubtful = [result for result in results if result.doubts and not result.marks.conflicts]
    for result in doubtful:
        folder.say(f"{result.record.student}: {'; '.join(result.doubts)}.")
    if any(result.marks.stale for result in doubtful):
        folder.say(
            "Mark each again. To keep a mark, confirm it in written.html, or type ! after it."
        )
    if unmarked := sum(r.record.status == GRADED and r.values["total"] is None for r in results):
        folder.say(
            f"Not fully marked: {unmarked}. Mark the writing in {folder.path / 'written.html'} or "
            "marks.xlsx, and run this command again."
        )


def require_agreement(results: list[Result]) -> None:
    lines = [
        f"  {column} of {result.record.student}: "
        + ", but ".join(f"{entry.mark:g} in {entry.where}" for entry in rivals)
        for result in results
        for column, rivals in result.marks.conflicts.items()
    ]
    if lines:
        raise CourseworkError(
            "\n".join(["Markers disagree, so these are left blank:", *lines])
            + "\nTo settle one, reload written.html, mark it there and save. Or type the mark in "
            "marks.xlsx with an exclamation mark, as in 2.5!, which beats any other."
        )
