"""Make submissions as students would, and grade them through the command line."""

import csv
import io
import json
import zipfile
from pathlib import Path

import openpyxl

from coursework.__main__ import main
from coursework.authoring import handout, source
from coursework.grading.state.records import identifier

QUIZ_FOLDER = Path(__file__).parent / "quiz"
QUIZ = source.read("quiz", QUIZ_FOLDER)
SOURCE = "--source", QUIZ_FOLDER
#: One green pixel, in base64.
PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlE"
PNG += "QVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="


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


def text_cell(text, **more):
    return {"cell_type": "markdown", "source": text, "metadata": {}, **more}


def inserted(work, after, *cells):
    """The notebook with more cells below the first that holds some text."""
    at = next(i for i, cell in enumerate(work["cells"]) if after in cell["source"]) + 1
    return work | {"cells": [*work["cells"][:at], *cells, *work["cells"][at:]]}


def as_bytes(content):
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content)).encode()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return buffer.getvalue()


def hand_in(folder, files):
    for name, content in files.items():
        path = folder / "in" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(as_bytes(content))


def arguments(folder, *options, name="quiz"):
    where = ["--source", str(QUIZ_FOLDER)] * (name == "quiz")
    return ["grade", name, str(folder / "in"), "--out", str(folder / "out"), *where, *options]


def grade(folder, *options, name="quiz"):
    assert main(arguments(folder, *options, name=name)) == 0
    return gradebook(folder)


def run(folder, *options, name="quiz", work="in"):
    """The exit code of the command, with no sandbox, and with no --source unless it is given."""
    paths = [str(folder / work), "--out", str(folder / "out")]
    return main(["grade", name, *paths, "--no-sandbox", *map(str, options)])


def column(folder, name):
    return {student: row[name] for student, row in gradebook(folder).items()}


def gradebook(folder):
    with open(folder / "out/grades.csv", encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def feedback(folder, student):
    return (folder / "out/feedback" / f"{identifier(student)}.html").read_text("utf-8")


def enter(folder, student, **marks):
    book = openpyxl.load_workbook(folder / "out/marks.xlsx")
    header, *rows = book.active.iter_rows()
    columns = [cell.value.split()[0] for cell in header]
    (row,) = [row for row in rows if row[0].value == student]
    for name, value in marks.items():
        row[columns.index(name)].value = value
    book.save(folder / "out/marks.xlsx")
