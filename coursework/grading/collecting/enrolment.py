"""Give each student one record, which stays theirs whatever their files are later called."""

from collections.abc import Callable

from coursework.grading.collecting.submissions import Submission
from coursework.grading.state import migration
from coursework.grading.state.records import NOTHING, Record, identifier
from coursework.platforms import Roster, canvas


def enrol(
    found: list[Submission], roster: Roster | None, records: dict[str, Record]
) -> dict[str, Submission]:
    """Each submission under its record's id. Newcomers, and the roster's absentees, get records."""
    keys = {submission.key for submission in found}
    origins = [member.origin for member in roster.members] if roster else []
    absent = [Submission(o.key, o.student) for o in origins if o.key not in keys]
    matched: dict[str, Submission] = {}
    waiting = found + absent
    for rule in _RULES:
        waiting = [item for item in waiting if not _claim(item, rule, records, matched)]
    for submission in waiting:
        id = identifier(submission.student)
        id = identifier(f"{submission.student} {submission.key}") if id in records else id
        records[id] = Record(id, submission.student, submission.key, NOTHING)
        matched[id] = submission
    return {id: item for id, item in matched.items() if item.key in keys}


def _claim(
    submission: Submission,
    rule: Callable[[Submission, Record], bool],
    records: dict[str, Record],
    matched: dict[str, Submission],
) -> bool:
    for record in records.values():
        if record.id not in matched and rule(submission, record):
            if not submission.key.startswith(canvas.ANONYMOUS):
                if record.key.startswith(canvas.ANONYMOUS):
                    record.student = submission.student
                record.key = submission.key
            matched[record.id] = submission
            return True
    return False


def _same_key(submission: Submission, record: Record) -> bool:
    return submission.key == record.key


def _same_file_name(submission: Submission, record: Record) -> bool:
    """For a record that has had no platform's id until now."""
    unplaced = not record.key or record.key.startswith("name ")
    return unplaced and record.student in submission.names | {submission.student}


def _same_upload(submission: Submission, record: Record) -> bool:
    """Canvas's number for a file is the same before and after it reveals the names."""
    origins = [file.origin for file in submission.files if file.origin and file.origin.number]
    return any(
        record.origin
        and origin.number == record.origin.number
        and {origin.platform, record.origin.platform} == {canvas.NAME, canvas.ANONYMOUS}
        for origin in origins
    )


def _same_id_in_name(submission: Submission, record: Record) -> bool:
    return not record.key and migration.platform_key(record.student) == submission.key


_RULES = _same_key, _same_file_name, _same_upload, _same_id_in_name
