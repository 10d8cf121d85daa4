"""A student's feedback, as a web page or a notebook. Neither is given any private text."""

import html
import re
from dataclasses import dataclass, field

import nbformat
from nbformat.v4 import new_markdown_cell, new_notebook

from coursework.authoring.source import Assignment, Question
from coursework.grading.marks import totals
from coursework.grading.marks.entries import ADJUSTMENT, FINAL, GENERAL, rubric
from coursework.grading.marks.totals import Result
from coursework.grading.reading import formulas, markup
from coursework.grading.reading.blocks import Block
from coursework.grading.reporting import mathml, pages
from coursework.grading.state.records import FAILED, GRADED


@dataclass
class Section:
    """What is said about one question."""

    heading: str
    notes: list[str] = field(default_factory=list)
    answer: list[Block] = field(default_factory=list)
    #: Whether it was met, a verdict, a line of the rubric or a check's title, and any explanation.
    lines: list[tuple[bool, str, str, str]] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)


def sections(result: Result, assignment: Assignment, show_rubric: bool) -> list[Section]:
    record, marks = result.record, result.marks
    title = f"{assignment.name}: feedback for {record.student}"
    found = [Section(title, _summary(result, assignment), comments=marks.comments(GENERAL, None))]
    for q in assignment.questions:
        if record.work.answers or record.scores or marks.entries.get(q.name):
            mark = "–" if result.values[q.name] is None else f"{result.values[q.name]:g}"
            section = Section(f"{q.number}. {q.title}: {mark} of {q.points:g}")
            section.comments = marks.comments(q.name, record.versions.get(q.name, ""))
            if q.written:
                _written(section, q, result, show_rubric)
            else:
                _coded(section, q, result)
            found.append(section)
    if errors := record.errors:
        notes = [f"These are the first 8 of {len(errors)}."] * (len(errors) > 8)
        shown = [Block("raw", error, f"<pre>{html.escape(error)}</pre>") for error in errors[:8]]
        found.append(Section("Errors met while running your notebook", notes, shown))
    return found


def _summary(result: Result, assignment: Assignment) -> list[str]:
    record, total, auto = result.record, result.values["total"], result.values["auto"]
    notes = []
    if record.status != GRADED:
        reason = f": {record.reason}" * (bool(record.reason) and record.status != FAILED)
        advice = " That is not a zero. Please speak to your instructor." * (total is None)
        notes.append(f"There is no automatic score ({record.status}){reason}.{advice}")
    if total is not None:
        notes.append(f"Total: {total:g} of {totals.points(assignment):g}.")
    elif record.status == GRADED:
        notes.append("The written answers have not all been marked yet.")
    if auto is not None:
        notes.append(f"Code: {auto:g} of {sum(q.points for q in assignment.coded):g}.")
    if FINAL in result.marks.chosen:
        notes.append("Your instructor has set the total.")
    elif adjustment := result.marks.value(ADJUSTMENT):
        notes.append(f"Your instructor has adjusted the total by {adjustment:g}.")
    return notes + ["These marks are still to be checked."] * bool(result.doubts)


def _written(section: Section, question: Question, result: Result, show_rubric: bool) -> None:
    section.answer = result.record.work.answers.get(question.name, [])
    if result.record.work.answers:
        section.notes = ["Your answer:" if section.answer else "There was no answer in its place."]
    entry = result.marks.chosen.get(question.name)
    if show_rubric and entry and entry.ticks:
        # A line that was missed is not shown, since it would give that part of the answer away.
        earned = [line for line, tick in zip(rubric(question), entry.ticks, strict=True) if tick]
        section.lines = [(True, f"Earned {points:g}:", text, "") for points, text in earned]


def _coded(section: Section, question: Question, result: Result) -> None:
    if question.name in result.marks.chosen:
        section.notes.append("Your instructor has set this mark.")
    if scored := result.record.scores.get(question.name):
        for title, fault in scored["checks"]:
            section.lines.append((not fault, "Failed:" if fault else "Passed:", title, fault))
        hidden = len(question.checks("hidden"))
        section.notes.append(f"Hidden checks passed: {scored['hidden']} of {hidden}.")


def page(found: list[Section]) -> str:
    return mathml.typeset(pages.render("feedback.html", sections=found))


def notebook(found: list[Section]) -> str:
    cells = []
    for i, section in enumerate(found):
        heading = f"{'##' if i else '#'} {_escaped(section.heading)}"
        cells += ["\n\n".join([heading, *map(_escaped, section.notes)])]
        cells += map(_source, section.answer)
        cells.append("\n".join(_line(*line[1:]) for line in section.lines))
        cells += [f"**Comment:** {_escaped(comment)}" for comment in section.comments]
    book = new_notebook(cells=[new_markdown_cell(text) for text in cells if text])
    for i, cell in enumerate(book.cells):
        cell.id = f"feedback-{i}"
    return nbformat.writes(book)


def _line(verdict: str, text: str, fault: str) -> str:
    return f"- **{verdict}** {' '.join(text.split())}" + f"  \n{_escaped(fault)}" * bool(fault)


def _escaped(text: str) -> str:
    """Markdown that shows the text as it was typed, but for its formulas."""

    def plain(piece: str) -> str:
        piece = re.sub(r"([\\`*_\[\]#|~$])", r"\\\1", html.escape(piece, quote=False))
        return re.sub(r"(?m)^ *([-+=])", r"\\\1", piece).replace("\n", "  \n")

    pieces = formulas.split(text)
    return "".join(plain(piece) if isinstance(piece, str) else piece.typed for piece in pieces)


def _source(block: Block) -> str:
    """The student's own Markdown if it is plain, and otherwise the safe HTML made from it."""
    if block.kind == "markdown" and not re.search(r"<[A-Za-z!]|!\[|\\(newcommand|def)", block.text):
        return block.text
    page = re.sub(r"(?s)<pre>.*?</pre>", lambda match: match[0].replace("\n", "&#10;"), block.html)
    page = re.sub(r"\s*\n\s*", "\n", page).replace("$", "&#36;")

    def typed(match: re.Match[str]) -> str:
        fence = "$$" if match[1] else "$"
        return fence + html.unescape(match[2]).replace("<", r"\lt ").strip() + fence

    return markup.FORMULA.sub(typed, page)
