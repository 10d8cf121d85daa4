"""Make submissions as students would, and grade them through the command line."""

import csv
import json
from pathlib import Path

import openpyxl

from coursework.__main__ import main
from coursework.authoring import handout, source

QUIZ_FOLDER = Path(__file__).parent / "quiz"
QUIZ = source.read("quiz", QUIZ_FOLDER)


def notebook(assignment=QUIZ, before=(), after=(), blank=False, **answers):
    """The handout with right answers, but for those given by question, and extra code cells."""
    cells = json.loads(json.dumps(handout.cells(assignment)))
    for question in [] if blank else assignment.questions:
        if question.written:
            label = handout.answer_label(question)
            cell = next(cell for cell in cells if cell["source"].startswith(label))
            cell["source"] = f"{label}\n\n{answers.get(question.name, 'At $p = 1/2$.')}"
        else:
            cell = next(cell for cell in cells if cell["source"] == question.parts["starter"])
            cell["source"] = answers.get(question.name, question.parts["solution"])
    cells = [*map(code_cell, before), *cells, *map(code_cell, after)]
    return {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}


def code_cell(text):
    return {
        "cell_type": "code",
        "source": text,
        "metadata": {},
        "outputs": [],
        "execution_count": 1,
    }


def hand_in(folder, files):
    for name, content in files.items():
        path = folder / "in" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")


def arguments(folder, *options, name="quiz"):
    where = ["--source", str(QUIZ_FOLDER)] * (name == "quiz")
    return ["grade", name, str(folder / "in"), "--out", str(folder / "out"), *where, *options]


def grade(folder, *options, name="quiz"):
    assert main(arguments(folder, *options, name=name)) == 0
    return gradebook(folder)


def gradebook(folder):
    with open(folder / "out/grades.csv", encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def feedback(folder, student):
    from coursework.grading.submissions import identifier

    return (folder / "out/feedback" / f"{identifier(student)}.html").read_text("utf-8")


def enter(folder, student, **marks):
    book = openpyxl.load_workbook(folder / "out/marks.xlsx")
    header, *rows = book.active.iter_rows()
    columns = [cell.value.split()[0] for cell in header]
    (row,) = [row for row in rows if row[0].value == student]
    for column, value in marks.items():
        row[columns.index(column)].value = value
    book.save(folder / "out/marks.xlsx")
