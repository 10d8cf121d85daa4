"""Sort all that a student added to the handout by question, going by its text alone."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from coursework.authoring import handout
from coursework.authoring.source import Assignment, Question
from coursework.grading import storage
from coursework.grading.collecting.hand_ins import HandIn
from coursework.grading.reading import blocks, markup
from coursework.grading.reading.blocks import Block

#: Digests of the paragraphs and code cells that earlier editions of the book's handouts had.
EARLIER = set((Path(__file__).parent / "earlier_handouts.txt").read_text("utf-8").split())

_LANDMARK = re.compile(r"(?m)^ *(?:#+ Question (\d+)\. (.*)|\*\*Answer (\d+)\.\*\*)")
# A student's own heading, such as "### Question 5.1" or "Q3 (a)", but not "Question 3 gave us".
_NAMED = re.compile(
    r"(?i)([#*_]*) ?[*_]*(?:answer(?: to| for)?(?: question| ?q)?|question|q)\.? ?(\d+)( \w)?"
)


@dataclass
class Work:
    """What was added under each written question that was found, and everywhere else."""

    answers: dict[str, list[Block]] = field(default_factory=dict)
    elsewhere: list[Block] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)  # pictures
    files: list[str] = field(default_factory=list)  # handed in too, and not shown

    def version(self, question: str) -> str:
        """Changes when the answer does. With none in its place, it may be any other text."""
        shown = self.answers.get(question) or [block for block in self.elsewhere if block.unclear]
        files = [] if self.answers.get(question) else self.files
        return storage.digest([[block.html for block in shown], files])


def _digest(text: str) -> str:
    return storage.digest(text.split())


def _paragraphs(text: str) -> list[str]:
    """The text in pieces that join up to give it back."""
    return re.split(r"(?<=\n\n)(?=[^\n])", re.sub(r"(?m)^[ \t]+$", "", text))


def handout_digests(assignment: Assignment) -> set[str]:
    """A digest of each paragraph and each code cell in the handout."""
    cells = handout.cells(assignment)
    pieces = [_paragraphs(c.source) if c.cell_type == "markdown" else [c.source] for c in cells]
    return {_digest(piece) for cell in pieces for piece in cell}


def read(hand_in: HandIn, assignment: Assignment, ours: set[str]) -> Work:
    """``ours`` holds the digests of every handout that the student may have started from."""
    pictures = {
        name: markup.picture(kind, content)
        for name, content in hand_in.others.items()
        if (kind := markup.PICTURE_TYPES.get(name.rpartition(".")[2].lower()))
    }
    reader = _Reader(assignment, ours | EARLIER, markup.Renderer(pictures))
    for cell in hand_in.cells:
        (reader.markdown if cell["cell_type"] == "markdown" else reader.verbatim)(cell)
    work = reader.work
    shown = "".join(b.html for found in [*work.answers.values(), work.elsewhere] for b in found)
    for name, picture in pictures.items():
        if picture not in shown:
            work.elsewhere.append(_loose(name, picture, unclear=True))
    work.answers = {name: blocks.bounded(found) for name, found in work.answers.items()}
    work.elsewhere = blocks.bounded(sorted(work.elsewhere, key=lambda block: not block.unclear))
    work.missing, work.files = reader.renderer.missing, sorted(hand_in.others.keys() - pictures)
    return work


def _loose(name: str, picture: str, unclear: bool = False) -> Block:
    return Block("picture", name, f'<p><img src="{picture}" alt="A picture"></p>', unclear)


class _Reader:
    """Walks down a notebook. Only the handout's own headings and labels start a question."""

    def __init__(self, assignment: Assignment, ours: set[str], renderer: markup.Renderer) -> None:
        self.questions = {str(question.number): question for question in assignment.questions}
        self.ours, self.renderer, self.work = ours, renderer, Work()
        self.under: Question | None = None
        self.left = False  # whether some other cell of the handout has come since its heading
        self.named: Question | None = None  # by a heading of the student's own

    def verbatim(self, cell: dict[str, Any]) -> None:
        if cell["cell_type"] == "code" and _digest(cell["source"]) in self.ours:
            self.left, self.named = True, None
        elif cell["source"].strip() or cell.get("outputs"):
            self._add(blocks.verbatim(cell, self.renderer))

    def markdown(self, cell: dict[str, Any]) -> None:
        pictures = blocks.attachments(cell)
        source = markup.without_pasted(re.sub("\r\n?", "\n", cell["source"]), pictures)
        for question, text in self._sections(source):
            if question:
                self.under, self.left, self.named = question, False, None
                if question.written:
                    self.work.answers.setdefault(question.name, [])
            if added := self._added(text, question):
                self._add(blocks.markdown(added, pictures, self.renderer))
        for name, picture in pictures.items():
            if name.split()[0] not in source and name.replace(" ", "%20") not in source:
                self._add(_loose(name, picture))

    def _sections(self, source: str) -> Iterator[tuple[Question | None, str]]:
        """The cell, cut at each heading or label, since a student may have merged cells."""
        question, start = None, 0
        for match in _LANDMARK.finditer(source):
            found = self.questions.get(match[1] or match[3])
            # A heading keeps its title or its points, though the instructor may change either.
            ours = match[3] or re.search(r"\([\d.]+ points?\)", match[2])
            if found and (ours or match[2].startswith(found.title)):
                yield question, source[start : match.start()]
                question, start = found, match.start()
        yield question, source[start:]

    def _added(self, text: str, question: Question | None) -> str:
        """The text without the handout's. An answer that quotes the handout keeps the quotation."""
        if question and text.lstrip().startswith(label := handout.answer_label(question)):
            text = text.lstrip().removeprefix(label).lstrip(" ")
        elif question:
            text = re.sub(r"\A *#.*?\([\d.]+ points?\)", "", text).replace(question.prompt, "", 1)
            text = "".join(p for p in _paragraphs(text) if _digest(p) not in self.ours)
            self.renderer.plain(question.prompt)  # for any macros that it defines
        elif text.strip():
            text = text.replace(handout.PLACEHOLDER, "").strip("\n")
            own = "".join(p for p in _paragraphs(text) if _digest(p) not in self.ours)
            if not own.startswith(_paragraphs(text)[0]) or len(own) < len(text) / 2:
                text, self.left, self.named = own, True, None  # it is one of the handout's cells
        return text.replace(handout.PLACEHOLDER, "").strip("\n").rstrip()

    def _add(self, block: Block) -> None:
        prose = block.kind != "code"
        if prose and (match := _NAMED.match(block.text)) and (match[1] or not match[3]):
            self.named = self.questions.get(match[2])
        under = self.under if self.under and self.under.written else None
        named = self.named if self.named and self.named.written else None
        if self.left and not prose and not named:
            under = None
        homes = dict.fromkeys(question.name for question in (under, named) if question)
        block.unclear = prose and (not under or self.left or len(homes) > 1)
        for name in homes:
            self.work.answers.setdefault(name, []).append(block)
        if not homes:
            self.work.elsewhere.append(block)


def excuse_shared(works: list[Work]) -> list[Block]:
    """Unflag stray text that most of the class has: it came with another version's handout."""
    stray = [
        [
            block
            for part in (*work.answers.values(), work.elsewhere)
            for block in part
            if block.unclear and block.kind == "markdown" and "<img" not in block.html
        ]
        for work in works
    ]
    counts = Counter(text for found in stray for text in {block.text for block in found})
    shared = [b for found in stray for b in found if counts[b.text] >= max(5, 0.6 * len(works))]
    for block in shared:
        block.unclear = False
    return list({block.text: block for block in shared}.values())
