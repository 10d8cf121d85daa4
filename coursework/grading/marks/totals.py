"""Join automatic scores and manual marks into totals, with what is doubtful about them."""

from dataclasses import dataclass, field

from coursework import CourseworkError
from coursework.authoring.source import Assignment
from coursework.grading.marks.entries import ADJUSTMENT, FINAL
from coursework.grading.marks.manual_marks import Marks
from coursework.grading.reading import flags
from coursework.grading.state.ledger import Ledger
from coursework.grading.state.records import GRADED, Record


@dataclass
class Result:
    """One student's marks. Whatever is unknown is None, and so is any sum that includes it."""

    record: Record
    marks: Marks
    values: dict[str, float | None]  # each question, and then auto, manual and total
    doubts: list[str] = field(default_factory=list)  # which keep the total from being uploaded
    flags: list[str] = field(default_factory=list)


def points(assignment: Assignment) -> float:
    return sum(question.points for question in assignment.questions)


def result(record: Record, marks: Marks, assignment: Assignment, source: str) -> Result:
    """``source`` is the digest that the scores should rest on."""
    values = {
        q.name: marks.value(q.name, record.scores.get(q.name, {}).get("score"))
        for q in assignment.questions
    }
    auto = _sum(*(values[q.name] for q in assignment.coded))
    manual = _sum(*(values[q.name] for q in assignment.written), marks.value(ADJUSTMENT, 0))
    values |= {"auto": auto, "manual": manual, "total": marks.value(FINAL, _sum(auto, manual))}
    doubts = _doubts(record, marks, assignment, source)
    found = [record.reason, *record.arrival, *record.flags, *record.run_flags, *doubts]
    if record.status == GRADED:
        found += flags.in_work(record.work, assignment)
    also = "also " * bool(record.work.answers)
    found += [f"{also}handed in: {', '.join(record.work.files[:5])}"] * bool(record.work.files)
    found += ["no longer among the submissions"] * record.vanished
    by_hand = [name for name in [*record.scores, FINAL] if name in marks.chosen]
    found += [f"{name} was set by hand" for name in by_hand]
    found += [f"{e.column}: the {e.mark:g} in {e.where} is not used" for e in marks.unused]
    if not 0 <= (values["total"] or 0) <= points(assignment):
        found.append(f"the total is not between 0 and {points(assignment):g}")
    return Result(record, marks, values, doubts, list(dict.fromkeys(filter(None, found))))


def _doubts(record: Record, marks: Marks, assignment: Assignment, source: str) -> list[str]:
    written = [question.name for question in assignment.written]
    doubts = [f"markers disagree about {name}" for name in marks.conflicts]
    for name in marks.stale:
        if name == FINAL or FINAL not in marks.chosen:
            change = "was rewritten" if name in written else "was entered for an earlier hand-in"
            doubts.append(f"{name} {change}: check its mark")
    if record.scores and record.basis.get("source") != source and FINAL not in marks.chosen:
        doubts.append("scored with an earlier source")
    return doubts


def _sum(*values: float | None) -> float | None:
    return None if None in values else round(sum(filter(None, values)), 6)


def require_sense(result: Result, assignment: Assignment, ledger: Ledger) -> None:
    """Stop at an adjustment or a final mark that looks like a slip, unless it has a !."""
    most, values = points(assignment), result.values
    column = FINAL if FINAL in result.marks.chosen else ADJUSTMENT
    entry = result.marks.chosen.get(column)
    if not entry or entry.mark is None or entry.insisted:
        return
    least = entry.mark + sum(values[q.name] or 0 for q in assignment.questions)
    total = max(least, 0) if values["total"] is None else values["total"]
    large = column == ADJUSTMENT and abs(entry.mark) > most / 2
    outside = not 0 <= total <= most + 1e-6
    if large:
        what = f"is over half of the {most:g} points"
    elif outside:
        what = f"gives {total:g} out of {most:g}"
    elif column == ADJUSTMENT and entry.mark > 0 and "late" in result.record.arrival:
        what = "adds points to late work, and a penalty needs a minus sign"
    elif column == FINAL and entry.mark and result.marks.value(ADJUSTMENT):
        what = "replaces the total, so the adjustment would not count"
    else:
        return
    allowed_once = column == ADJUSTMENT and not (large and outside)
    if allowed_once and ledger.excuses(f"{entry.student} {entry.token}"):
        return
    raise CourseworkError(
        f"{entry.where}: the {column} of {entry.mark:g} for {result.record.student} {what}. "
        f"If you mean it, type {entry.mark:g}! with the exclamation mark."
    )
