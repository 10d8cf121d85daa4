"""Reading what people wrote: file names, written answers and the marks spreadsheet."""

import re

import openpyxl
import pytest
from classroom import QUIZ, code_cell, hand_in, notebook
from hypothesis import given
from hypothesis import strategies as st

from coursework import CourseworkError
from coursework.authoring import source
from coursework.grading import gradebook, submissions
from coursework.grading import manual_marks as marks
from coursework.grading.answers import written_answers

STUDENTS = {"zoe-1": "Zoë", "student-2": "=1+1"}


def test_canvas_files_are_grouped_by_student(tmp_path):
    names = [
        "liming_12_901_quiz.ipynb",
        "liming_12_902_notes.pdf",
        "liming_LATE_34_903_q (1).ipynb",
    ]
    hand_in(tmp_path, dict.fromkeys([*names, "ana_silva.ipynb", "Zoe\u0308/x/quiz.IPYNB"], "{}"))
    found = submissions.find(tmp_path / "in", tmp_path / "out")
    assert {(s.student, s.late, len(s.files)) for s in found} == {
        ("liming_12", False, 1),
        ("liming_34", True, 1),
        ("ana_silva", False, 1),
        ("Zoë", False, 1),
    }


@pytest.mark.parametrize("name", source.names(source.ASSIGNMENTS))
def test_an_assignment_is_told_from_the_others_even_without_its_text(tmp_path, name):
    work = notebook(source.read(name))
    code = {"cells": [cell for cell in work["cells"] if cell["cell_type"] == "code"]}
    hand_in(tmp_path, {"a.ipynb": work, "b.ipynb": code})
    for other in map(source.read, source.names(source.ASSIGNMENTS)):
        for submission in submissions.find(tmp_path / "in", tmp_path / "out"):
            if other.name == name:
                assert submissions.read(submission, other)
            else:
                with pytest.raises(submissions.Ungradable, match=f"not {other.name}"):
                    submissions.read(submission, other)


@given(st.text(min_size=1))
def test_any_name_gives_a_safe_file_name_and_no_formula(name):
    assert re.fullmatch("[a-z][a-z0-9-]{8,40}", submissions.identifier(name))
    assert gradebook.cell(name) in (name, f"'{name}")
    assert not gradebook.cell(name).lstrip().startswith(tuple("=+-@"))


def test_names_that_a_spreadsheet_would_turn_into_other_numbers_are_protected():
    cells = list(map(gradebook.cell, ["007", "1-2", "1e5", "20270001", -1.5]))
    assert cells == ["'007", "'1-2", "'1e5", "20270001", "-1.5"]


def test_an_answer_is_found_wherever_under_its_question_it_was_typed():
    cells = notebook(blank=True)["cells"]
    assert written_answers(cells, QUIZ)["q2"]["text"] == ""
    at = next(i for i, cell in enumerate(cells) if "Even odds" in cell["source"])
    cells[at]["source"] += "\n\nfirst"
    photo = {"attachments": {"a.png": {"image/png": "AAAA"}}, "cell_type": "markdown"}
    shown = code_cell("third") | {"outputs": [{"text": ["fourth"]}]}
    cells[at + 1 : at + 2] = [photo | {"source": "second ![a](attachment:a.png)"}, shown]
    answer = written_answers(cells, QUIZ)["q2"]
    assert answer["text"].split() == ["first", "second", "third", "fourth"]
    assert answer["pictures"] == ["data:image/png;base64,AAAA"]


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffstudent,id,q2 (out of 3)\r\nZoë,zoe-1,2.5\r\n2,student-2,\r\n".encode(),
        "student;id;q2;comment\r\nZoë;zoe-1;2,5;\r\n;;;\r\n".encode("cp1252"),
        b"sep=;\nMarks for the quiz\n\n Q2 ;ID;notes\n 2.50 ;ZOE-1;x\n1.25;;mean\n",
        "id,q2（out of 3）\nzoe-1,２．５".encode(),
        b'id\tq2\rzoe-1\t"2,5"\r',
    ],
)
def test_a_csv_file_is_read_as_spreadsheets_save_it(tmp_path, content):
    (tmp_path / "marks.csv").write_bytes(content)
    assert marks.read(tmp_path, QUIZ, STUDENTS) == {"zoe-1": {"q2": 2.5}, "student-2": {}}


@pytest.mark.parametrize(
    "content, message",
    [
        (b"id,q2\nzoe-1,2/3", "row 2, q2: '2/3' is not a mark"),
        (b"id,q2\nzoe-1,nan", "not a mark"),
        (b"id,q2\nzoe-1,-1", "not between"),
        (b"id,q2,adjustment\nzoe-1,2,5,", "4 cells"),
        (b"id,q2\nzoe-1,1\nzoe-1,2", "Keep one"),
        (b"id,q2\nzoe-9,1", "no graded student"),
        (b"id,q2,q2\nzoe-1,1,2", "one column called q2"),
        (b"id,question 2\nzoe-1,1", "one column called q2"),
        (b"id,q2,comment\nzoe-1,1,tr\xe8s bien", "CSV UTF-8"),
        ("id,q2\nzoe-1,1".encode("utf-16"), "CSV UTF-8"),
    ],
)
def test_a_doubtful_entry_is_refused(tmp_path, content, message):
    (tmp_path / "marks.csv").write_bytes(content)
    with pytest.raises(CourseworkError, match=message):
        marks.read(tmp_path, QUIZ, STUDENTS)


def test_a_rearranged_workbook_keeps_its_marks_when_a_student_is_added(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["my own notes"])
    sheet = book.create_sheet()
    for row in ["Quiz"], [], ["Q2", "mine", "id", "Student"], ["2,5", "kept", "zoe-1", "Zoë"]:
        sheet.append(row)
    book.save(tmp_path / "marks.xlsx")
    before = (tmp_path / "marks.xlsx").read_bytes()
    marks.add_rows(tmp_path, QUIZ, STUDENTS)
    assert marks.read(tmp_path, QUIZ, STUDENTS)["zoe-1"] == {"q2": 2.5}
    sheet = openpyxl.load_workbook(tmp_path / "marks.xlsx").worksheets[1]
    assert (sheet["B4"].value, sheet["D5"].value, sheet["D5"].data_type) == ("kept", "=1+1", "s")
    assert (tmp_path / "backups/marks-1.xlsx").read_bytes() == before


@pytest.mark.parametrize("value, form", [("=1+1", "General"), (0.5, "0%"), (2, "d-mmm")])
def test_a_percentage_a_date_or_an_unworked_formula_is_not_taken_for_a_mark(tmp_path, value, form):
    marks.add_rows(tmp_path, QUIZ, STUDENTS)
    book = openpyxl.load_workbook(tmp_path / "marks.xlsx")
    book.active["C2"].value, book.active["C2"].number_format = value, form
    book.save(tmp_path / "marks.xlsx")
    with pytest.raises(CourseworkError, match="row 2, q2: .* is not a mark"):
        marks.read(tmp_path, QUIZ, STUDENTS)
