"""Pick a student's written answers out of their notebook, by its text alone."""

import re
from typing import Any

from coursework.authoring import handout
from coursework.authoring.source import Assignment, Question
from coursework.grading.submissions import Cells

MAX_CHARACTERS = 50_000
MAX_PICTURES_MB = 20


def written_answers(cells: Cells, assignment: Assignment) -> dict[str, dict[str, Any] | None]:
    """The text and pictures that the student added under each question, or None if it is gone."""
    released = handout.cells(assignment)
    untouched = {cell.source for cell in released}
    openings = {_opening(cell.source) for cell in released if cell.cell_type == "markdown"}
    answers: dict[str, dict[str, Any] | None] = {}
    for question in assignment.written:
        # A heading is known by its number, since its points may have changed since the release.
        ours = f"### Question {question.number}. ", handout.answer_label(question)
        found, inside, added = False, False, []
        for cell in cells:
            opening = _opening(cell["source"])
            if opening.startswith(ours):
                found = inside = True
            elif opening.startswith(("### Question ", *openings)):
                inside = False
            if inside and cell["source"] not in untouched:
                added.append(cell)
        answers[question.name] = _answer(added, question) if found else None
    return answers


def _opening(source: str) -> str:
    return source.lstrip().partition("\n")[0].rstrip()


def _answer(cells: Cells, question: Question) -> dict[str, Any]:
    paragraphs, pictures = [], []
    for cell in cells:
        text = cell["source"]
        if cell["cell_type"] == "code":
            printed = "".join(_found(cell.get("outputs"), ("text", "text/plain")))[:3000]
            text = re.sub("(?m)^", "    ", f"{text}\n\n{printed}".strip())
        for ours in question.heading, question.prompt, handout.answer_label(question):
            text = text.replace(ours, "", 1)
        text = text.replace(handout.PLACEHOLDER, "")
        paragraphs.append(re.sub(r"!\[[^]\n]{0,200}\]\(attachment:[^)\n]{0,200}\)", "", text))
        for kind in "image/png", "image/jpeg", "image/gif", "image/webp":
            shown = _found([cell.get("attachments"), cell.get("outputs")], (kind,))
            pictures += [f"data:{kind};base64,{''.join(data.split())}" for data in shown]
    text = "\n\n".join(paragraphs).strip("\n")
    cut = len(text) > MAX_CHARACTERS or sum(map(len, pictures)) > MAX_PICTURES_MB << 20
    return {"text": text[:MAX_CHARACTERS], "pictures": [] if cut else pictures, "cut": cut}


def _found(value: Any, keys: tuple[str, ...]) -> list[str]:
    """The texts stored under these keys, however deep."""
    if isinstance(value, list):
        return [text for item in value for text in _found(item, keys)]
    if not isinstance(value, dict):
        return []
    here = ["".join(map(str, value[key])) for key in keys if isinstance(value.get(key), str | list)]
    return here + _found([value[key] for key in value if key not in keys], keys)
