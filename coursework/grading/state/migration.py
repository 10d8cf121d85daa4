"""Open a grading folder of format 1, which kept no settings and no copy of any notebook."""

import contextlib
import csv
import json
import re
from pathlib import Path
from typing import Any

from coursework import CourseworkError
from coursework.authoring import handout
from coursework.authoring.source import Assignment, Question
from coursework.grading import storage
from coursework.grading.collecting.hand_ins import Cells
from coursework.grading.reading import blocks, markup
from coursework.grading.state import records
from coursework.grading.state.ledger import Ledger
from coursework.grading.state.records import Record
from coursework.platforms import canvas, moodle

ASK = (
    "Give --source once, and it will be remembered: the folder of your own versions, or "
    "coursework/assignments for the book's."
)


def record(stored: dict[str, Any]) -> Record:
    new = Record(records.identifier(stored["student"]), stored["student"], "", stored["status"])
    new.reason, new.scores, new.errors = stored["reason"], stored["scores"], stored["errors"]
    new.run_flags = stored["flags"]
    new.inherited = {"answers": stored["answers"], "rewritten": stored["rewritten"]}
    for name, answer in stored["answers"].items():
        new.versions[name] = storage.digest(answer)
        if answer is not None:
            pictures = {f"attachment:{i}": picture for i, picture in enumerate(answer["pictures"])}
            text = "\n\n".join([answer["text"], *(f"![]({name})" for name in pictures)]).strip()
            text = markup.without_pasted(text, pictures)
            new.work.answers[name] = [blocks.markdown(text, pictures, markup.Renderer())][
                : len(text)
            ]
    return new


def ledger(found: dict[str, Record], out: Path) -> Ledger:
    """What the last gradebook showed. An answer flagged as rewritten stays so."""
    rows = {}
    with contextlib.suppress(FileNotFoundError):
        text = (out / "records" / "last-gradebook").read_text("utf-8-sig")
        rows = {row["student"].removeprefix("'"): row for row in csv.DictReader(text.splitlines())}
    students = {}
    for id, old in found.items():
        row = rows.get(old.student.removeprefix("'"), {})
        marks = {c: float(row[c]) for c in row if re.fullmatch(r"q\d+|total", c) and row[c]}
        if row.get("manual"):
            written = sum(marks.get(name, 0) for name in old.versions if name in old.work.answers)
            if adjustment := round(float(row["manual"]) - written, 6):
                marks["adjustment"] = adjustment
        marks |= {name: result["score"] for name, result in old.scores.items()}
        versions = old.versions | dict.fromkeys(old.inherited.get("rewritten", []), "earlier")
        students[id] = {"student": old.student, "marks": marks, "versions": versions}
    return Ledger(students, collecting=any(old.inherited for old in found.values()))


def platform_key(student: str) -> str | None:
    """The platform's id in the name that format 1 gave to a student."""
    if origin := moodle.origin(student):
        return origin.key
    match = re.fullmatch(r"[^_]+_(\d+)", student)
    return match and f"{canvas.NAME} {match[1]}"


def require_same_scores(before: dict[str, Record], after: dict[str, Record], out: Path) -> None:
    """With no source on record, the book's own is used only if it gives every score again."""

    def scores(record: Record) -> dict[str, float]:
        return {name: result["score"] for name, result in record.scores.items()}

    compared = [id for id in before if before[id].scores and not after[id].vanished]
    differ = [before[id].student for id in compared if scores(before[id]) != scores(after[id])]
    if differ or not compared:
        why = f"gives other scores to {', '.join(differ[:5])}" if differ else "cannot be checked"
        raise CourseworkError(
            f"{out} does not say which source it was graded with, and the book's own {why}. "
            f"No mark was changed. {ASK}"
        )


def is_rewritten(old: dict[str, Any] | None, cells: Cells, q: Question, work: Assignment) -> bool:
    """Whether an answer has lost a line that format 1 showed, or gained one that it would have."""
    old = old or {"text": "", "pictures": [], "cut": False}
    outputs = [output for cell in cells for output in cell.get("outputs") or []]
    printed = [o.get("text") or o.get("data", {}).get("text/plain") for o in outputs]
    everything = "".join([*(cell["source"] for cell in cells), *map(blocks.text_of, printed)])
    shown = _surely_shown(cells, q, work)
    pictures = {picture for cell in shown for picture in blocks.attachments(cell).values()}
    stored = re.sub(r'\\n|[\s",]', "", json.dumps(cells))
    lost = not _contains(everything, old["text"], q)
    lost |= any(picture.partition(",")[2] not in stored for picture in old["pictures"])
    gained = not _contains(old["text"], "\n".join(cell["source"] for cell in shown), q)
    gained |= any("/svg" not in p[:20] and p not in old["pictures"] for p in pictures)
    return lost or (gained and not old["cut"])


def shows_more(old: dict[str, Any] | None, new: list[blocks.Block], question: Question) -> bool:
    text = "\n".join(block.text for block in new if block.kind != "picture")
    return not _contains(old["text"] if old else "", text, question)


def _surely_shown(cells: Cells, question: Question, assignment: Assignment) -> Cells:
    """The answer's own cell and the text after it, up to a heading or a cell of the handout."""
    openings = tuple(cell.source.partition("\n")[0] for cell in handout.cells(assignment))
    found: Cells = []
    for cell in cells:
        text = cell["source"].lstrip()
        if text.startswith(handout.answer_label(question)):
            found.append(cell)
        elif found and (cell["cell_type"] == "code" or text.startswith(("#", *openings))):
            break
        elif found:
            found.append(cell)
    return found


def _contains(whole: str, part: str, question: Question) -> bool:
    """Whether each line of the part is in the whole, but for spaces, labels and pictures."""

    def bare(text: str) -> str:
        text = re.sub(r"!\[[^]\n]{0,200}\]\((attachment|data):[^)\n]*\)?", "", text)
        text = text.replace(handout.answer_label(question), "").replace(handout.PLACEHOLDER, "")
        return re.sub(r"[^\S\n]", "", text)

    joined = bare(whole).replace("\n", "")
    return all(line in joined for line in bare(part).splitlines())
