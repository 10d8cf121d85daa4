"""Write upload/: the platform's own file filled in, and a zip of feedback for it to attach."""

import io
import zipfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from coursework.authoring.source import Assignment
from coursework.grading import spreadsheets, storage
from coursework.grading.collecting import rosters
from coursework.grading.marks import totals
from coursework.grading.marks.totals import Result
from coursework.grading.reporting import feedback
from coursework.grading.state.folder import Folder
from coursework.grading.state.records import GRADED, NOTHING
from coursework.platforms import Member, Roster, canvas, moodle


def _paths(folder: Folder) -> tuple[Path, Path]:
    start = folder.path / "upload" / folder.settings.assignment
    return Path(f"{start}-grades.csv"), Path(f"{start}-feedback.zip")


def withdraw(folder: Folder) -> None:
    """Move the last run's files away, so that a run that stops leaves nothing stale to upload."""
    for path in _paths(folder):
        if path.exists():
            (folder.path / "backups").mkdir(exist_ok=True)
            path.replace(folder.path / "backups" / f"withdrawn-{path.name}")


def write(results: list[Result], roster: Roster, assignment: Assignment, folder: Folder) -> None:
    points = totals.points(assignment)
    factor = rosters.scale(roster, points, folder.settings.scale)
    rows, left_out = {}, defaultdict(list)
    files: dict[str, bytes] = {}
    for result in results:
        member, student = roster.member(result.record.key), result.record.student
        if why := _obstacle(result, member, points):
            left_out[why].append(student)
        elif member:
            rows[member.origin.key] = _row(result, member, roster, factor, folder)
            files |= _feedback(result, member, assignment, folder)
    for why, students in left_out.items():
        folder.say(f"Left out of the upload, {why} ({len(students)}): {', '.join(students)}.")
    if rows:
        body = [rows[m.origin.key] for m in roster.members if m.origin.key in rows]
        marks, archive = _paths(folder)
        storage.write(archive, _zipped(files))
        storage.write(marks, spreadsheets.csv_text([*roster.top, *body], roster.separator))
        column, scaled = roster.top[0][roster.column], f", out of {roster.maximum}" * (factor != 1)
        folder.say(f"{marks}: {len(rows)} of {len(roster.members)} totals, as {column!r}{scaled}.")
        folder.say(f"{archive}: feedback for {len(files)}.")


def _obstacle(result: Result, member: Member | None, points: float) -> str:
    total, status = result.values["total"], result.record.status
    if not member:
        return "not on the roster"
    if result.doubts:
        return "with a mark to check"
    if total is None:
        return {GRADED: "not fully marked", NOTHING: NOTHING}.get(status, "with no score for code")
    if member.origin.platform == moodle.NAME and not 0 <= total <= points:
        return "since Moodle takes no mark below 0 or above the maximum"
    if member.row[-1].strip().upper() == "EX" and member.origin.platform == canvas.NAME:
        return "excused in Canvas"
    return ""


def _row(
    result: Result, member: Member, roster: Roster, factor: float, folder: Folder
) -> list[str]:
    total = round((result.values["total"] or 0) * factor, 4)
    record, before = result.record, member.row[roster.column].strip()
    if before.strip("-") and abs((spreadsheets.number(before) or 0) - total) > 0.005:
        folder.say(f"{record.student}: {total:g} will replace the roster's {before}.")
    if record.origin and not record.origin.is_named_like(member.origin):
        folder.say(
            f"{record.student}: the roster's name for this id is {member.origin.name}. If this is "
            "a group's work, the other members need a final mark each."
        )
    # The last column can be a comment that the platform reads back, so it stays as it is.
    *row, last = member.row
    row = [f"'{c}" if spreadsheets.is_formula(c) and c.strip() != "-" else c for c in row] + [last]
    row[roster.column] = f"{total:.10g}".replace(".", "," if "," in roster.maximum else ".")
    return row


def _feedback(
    result: Result, member: Member, assignment: Assignment, folder: Folder
) -> dict[str, bytes]:
    sections = feedback.sections(result, assignment, folder.settings.show_rubric)
    record, origin = result.record, result.record.origin
    if member.origin.platform == moodle.NAME:
        return {moodle.feedback_name(origin or member.origin): _bytes(feedback.page(sections))}
    # Canvas attaches feedback to a file that was handed in, and gives it that file's name.
    if origin and origin.number and origin.file.lower().endswith((".ipynb", ".zip")):
        content = _bytes(feedback.notebook(sections))
        if origin.file.lower().endswith(".zip"):
            content = _zipped({"feedback.ipynb": content})
        return {canvas.feedback_name(replace(origin, user=member.origin.user)): content}
    if record.status != NOTHING:
        folder.say(f"Canvas has no notebook to attach feedback to. Send feedback/{record.id}.html.")
    return {}


def _bytes(text: str) -> bytes:
    return text.encode(errors="replace")


def _zipped(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)  # undated, so that the same marks give the same file
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
