"""Choose the source that a folder is graded with, and keep a copy of it there."""

import shutil
from pathlib import Path

from coursework import CourseworkError
from coursework.authoring import source
from coursework.authoring.data import Files, data_files
from coursework.authoring.source import Assignment
from coursework.grading import storage
from coursework.grading.reading import answers
from coursework.grading.state import migration
from coursework.grading.state.folder import Folder

PUBLIC = "public"


def choose(folder: Folder, given: Path | None, force: bool) -> Assignment:
    """The source given, or else the one remembered, or else the copy if that has gone."""
    name, remembered = folder.settings.assignment, folder.settings.source
    kept = source.read(name, _copy(folder)) if (_copy(folder) / f"{name}.md").exists() else None
    if given is None and remembered is None and folder.records:
        return _assumed(folder)
    where = source.ASSIGNMENTS if remembered in (None, PUBLIC) else Path(str(remembered))
    if given is None and kept and not (where / f"{name}.md").exists():
        folder.say(f"{where} has gone, so the copy of it is used. If it has moved, give --source.")
        return kept
    assignment = source.read(name, given or where)
    place = assignment.path.parent
    folder.settings.source = PUBLIC if place == source.ASSIGNMENTS.resolve() else str(place)
    if kept and _contents(kept) != _contents(assignment):
        _require_same_numbers(kept, assignment)
        if remembered not in (None, folder.settings.source) and not force:
            raise CourseworkError(
                f"{folder.path} was graded with {where / name}.md, and {assignment.path} differs "
                "from it. Leave out --source, or add --force to grade everyone with the new one."
            )
        folder.say(f"{assignment.path} has changed since the last run.")
    return assignment


def keep(folder: Folder, assignment: Assignment) -> None:
    digests = answers.handout_digests(assignment).union(folder.settings.handouts)
    folder.settings.handouts = sorted(digests)
    if assignment.path.parent != _copy(folder).resolve():
        shutil.rmtree(_copy(folder) / "data", ignore_errors=True)
        for name, content in _contents(assignment).items():
            storage.write(_copy(folder) / name, content)


def _copy(folder: Folder) -> Path:
    return folder.path / "records" / "source"


def _contents(assignment: Assignment) -> Files:
    return data_files(assignment) | {assignment.path.name: assignment.path.read_bytes()}


def _assumed(folder: Folder) -> Assignment:
    unknown = f"{folder.path} does not say which source it was graded with"
    if folder.settings.assignment not in source.names(source.ASSIGNMENTS):
        raise CourseworkError(f"{unknown}. {migration.ASK}")
    folder.say(f"{unknown}, so the book's own is tried. {migration.ASK}")
    return source.read(folder.settings.assignment)


def _require_same_numbers(old: Assignment, new: Assignment) -> None:
    def places(assignment: Assignment, title: str) -> list[int]:
        return [question.number for question in assignment.questions if question.title == title]

    for question in old.questions:
        if places(new, question.title) not in ([], places(old, question.title)):
            raise CourseworkError(
                f"{new.path} gives a new number to {question.name}, {question.title!r}. Marks and "
                "notebooks go by the old numbers, so restore the order, or use another --out."
            )
