"""Whatever is entered in a spreadsheet is used, or the run stops and names it."""

import shutil

import openpyxl
import pytest
from classroom import SOURCE, column, enter, feedback, gradebook, hand_in, notebook, run
from openpyxl.comments import Comment

from coursework.grading.state.records import identifier


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("marks")
    hand_in(folder, {"Zoë.ipynb": notebook(), "ben.ipynb": notebook(q1=""), "cy.ipynb": "{"})
    assert run(folder, *SOURCE) == 0
    return folder


@pytest.fixture
def folder(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "copy")


def with_ids(text):
    return text.replace("ZOE", identifier("Zoë")).replace("BEN", identifier("ben"))


def sheet(folder, text, name="marks.csv", encoding="utf-8"):
    (folder / "out" / name).parent.mkdir(exist_ok=True)
    (folder / "out" / name).write_bytes(with_ids(text).encode(encoding))


def workbook(folder, name, **tabs):
    book = openpyxl.Workbook()
    for title, text in tabs.items():
        tab = book.create_sheet(title)
        for line in with_ids(text).splitlines():
            tab.append([cell or None for cell in line.split(",")])
    book.save(folder / "out" / name)


@pytest.mark.parametrize(
    "text, encoding",
    [
        ("student,id,q2 (out of 3)\r\nZoë,ZOE,2.5\r\nben,BEN,\r\n", "utf-8-sig"),
        ("student;id;q2;comment\r\nZoë;ZOE;2,5;\r\n;;;\r\n", "cp1252"),
        ("sep=;\nMarks for the quiz\n\n Q2 ;ID;notes\n 2.50 ;ZOE;x\n1.25;;mean\n", "utf-8"),
        ("id,q2（out of 3）\nZOE,２．５", "utf-8"),
        ('id\tq2\rZOE\t"2,5"\r', "utf-8"),
        ("id;q2;adjustment\nZOE;2,875;-0,375\n", "utf-8"),
        ("ZOE,2.5\nid,q2\n", "utf-8"),
    ],
)
def test_a_csv_file_is_read_as_spreadsheets_save_it(folder, text, encoding):
    sheet(folder, text, encoding=encoding)
    assert run(folder) == 0 and column(folder, "total") == {"ben": "", "cy": "", "Zoë": "7.5"}


@pytest.mark.parametrize(
    "text, message",
    [
        ("id,q2\nZOE,2/3", "row 2, q2: '2/3' is not a mark"),
        ("id,q2\nZOE,nan", "not a mark"),
        ("id,q2\nZOE,-1", "not between"),
        ("id,q1\nZOE,3", "not between 0 and 2"),
        ("id,q2,adjustment\nZOE,2,5,", "4 cells"),
        ("id,q2\nZOE,1\nZOE,2", "1 in marks.csv, row 2, but 2 in marks.csv, row 3"),
        ("id,q2\nzoe-9,1", "no student in this folder"),
        ("student,id,q2\nDee,,0", "row 2 has entries but no id"),
        ("student,id,q2\nMinh,,0", "row 2 has entries but no id"),
        ("id,q2,comment\nzoe-9,1,Minor", "no student in this folder"),
        ("id,adjustment,adjustment\nZOE,-1,-1", "only one column called adjustment"),
        ("id,q2,late penalty\nZOE,1,-2", "column 'late penalty' is not one of"),
        ("id,q2,total\nZOE,1,1", "column 'total'"),
        ("id,q9\nZOE,1", "column 'q9'"),
        ("id,q2,\nZOE,1,see me", "column 'C'"),
        ("id,q2 (out of 5)\nZOE,1", "now out of 3"),
        ("student,id,q2\nben,ZOE,1\nZoë,BEN,2", "sorted without the others"),
        ("id,adjustment\nZOE,35", "type 35!"),
        ("id,q2,adjustment\nZOE,3,-5", "over half of the 8 points"),
        ("id,q2,adjustment\nZOE,3,1", "gives 9 out of 8"),
        ("id,q2,adjustment\nBEN,0,-4", "gives -1 out of 8"),
        ("id,final\nZOE,75", "gives 75 out of 8"),
        ("id,final,adjustment\nZOE,6,-1", "the adjustment would not count"),
        ("id,q2,comment\nZOE,1,-2", "comment: -2 is only a number"),
        ("id,q2\nZOE,x\nBEN,9", "2.5.\nmarks.csv, row 3, q2: 9 is not between"),
        ("name,q2\nZoë,1", "no column called id"),
    ],
)
def test_a_doubtful_entry_is_refused(folder, capsys, text, message):
    sheet(folder, text)
    assert run(folder) == 1 and message in capsys.readouterr().err
    assert set(column(folder, "total").values()) == {""}


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_comment_in_another_encoding_is_refused(folder, capsys, encoding):
    sheet(folder, "id,q2,comment\nZOE,1,très bien", encoding=encoding)
    assert run(folder) == 1 and "CSV UTF-8" in capsys.readouterr().err


@pytest.mark.parametrize(
    "name", ["marks.ods", "TA.xls", "marks.txt", "marks.json", "ta/marks.numbers"]
)
def test_a_file_that_looks_like_marks_and_cannot_be_read_is_named(folder, capsys, name):
    sheet(folder, "id,q2\nZOE,1", name)
    assert run(folder) == 1 and name in capsys.readouterr().err


def test_other_files_tabs_and_columns_are_merged_and_every_comment_survives(folder):
    enter(folder, "Zoë", comment="From me.")
    tabs = {"Ann": "id,q2,q2 comment\nZOE,2,From Ann.", "Bo": "id,Comment (q2)\nZOE,From Bo."}
    workbook(folder, "marks-TA.xlsx", **tabs, notes="anything")
    sheet(folder, "id,q1,q2,q1 comment\nBEN,1.5,0,Nearly.", "from Cy/Marks.CSV")
    sheet(folder, "", "~$marks.xlsx")
    assert run(folder) == 0 and column(folder, "total") == {"ben": "4.5", "cy": "", "Zoë": "7"}
    assert all(f"From {who}." in feedback(folder, "Zoë") for who in ("me", "Ann", "Bo"))
    assert "Nearly." in feedback(folder, "ben") and "set by hand" in column(folder, "flags")["ben"]


@pytest.mark.parametrize("name", ["TA.csv", "from Jo/done.csv", "upload/mine.csv"])
def test_a_sheet_is_read_wherever_it_is_put_and_whatever_its_names_look_like(folder, name):
    sheet(folder, "student,id,q2,adjustment\nstudent 7,ZOE,2,-1", name)
    assert run(folder) == 0 and column(folder, "total")["Zoë"] == "6"


def test_retyped_names_that_were_sorted_without_their_ids_are_noticed(tmp_path, capsys):
    students = "silvaana_1001", "okaforben_1002"
    hand_in(tmp_path, {f"{student}_50_quiz.ipynb": notebook() for student in students})
    assert run(tmp_path, *SOURCE) == 0
    for id, code in zip(map(identifier, students), (0, 1), strict=True):
        sheet(tmp_path, f"student,id,q2\nAna Silva,{id},1")
        assert run(tmp_path) == code
    assert "sorted without the others" in capsys.readouterr().err


def test_a_note_attached_to_a_cell_is_named(folder, capsys):
    book = openpyxl.load_workbook(folder / "out/marks.xlsx")
    book.active["C2"].comment = Comment("Two days late", "Jo")
    book.save(folder / "out/marks.xlsx")
    assert run(folder) == 1 and "the note attached to cell C2" in capsys.readouterr().err


def test_a_tab_with_no_ids_is_named(folder, capsys):
    workbook(folder, "marks.xlsx", marks="id,q2\nZOE,2", late="ben,-1")
    assert run(folder) == 1 and "tab 'late' has no column called id" in capsys.readouterr().err


def test_an_exclamation_mark_settles_a_conflict_and_allows_a_bonus(folder, capsys):
    enter(folder, "Zoë", q2=3)
    sheet(folder, "id,q2\nZOE,1", "marks-TA.csv")
    assert run(folder) == 1 and "2.5!" in capsys.readouterr().err
    enter(folder, "Zoë", q2="3!", adjustment="1!")
    assert run(folder) == 0 and column(folder, "total")["Zoë"] == "9"
    assert "q2: the 1 in marks-TA.csv, row 2 is not used" in column(folder, "flags")["Zoë"]


def test_a_penalty_without_its_minus_sign_is_refused_but_a_zero_may_follow_a_penalty(tmp_path):
    hand_in(tmp_path, {"wu_LATE_1001_5_q.ipynb": notebook()})
    assert run(tmp_path, *SOURCE) == 0
    enter(tmp_path, "wu_1001", q2=1, adjustment=2)
    assert run(tmp_path) == 1
    for marks, total in ({"adjustment": "2!"}, "8"), ({"adjustment": -2}, "4"), ({"final": 0}, "0"):
        enter(tmp_path, "wu_1001", **marks)
        assert run(tmp_path) == 0 and column(tmp_path, "total") == {"wu_1001": total}


def test_an_ungradable_notebook_can_be_scored_by_hand_and_an_absentee_given_zero(folder):
    (folder / "in/dee").mkdir()
    assert run(folder) == 0
    enter(folder, "cy", q1=1, q2=2, q3=3)
    enter(folder, "dee", final=0)
    assert run(folder) == 0
    assert [column(folder, "total")[name] for name in ("cy", "dee")] == ["6", "0"]
    hand_in(folder, {"cy.ipynb": notebook(), "dee/quiz.ipynb": notebook()})
    assert run(folder) == 0
    assert "q1 was entered for an earlier hand-in" in column(folder, "flags")["cy"]
    assert "final was entered for an earlier hand-in" in column(folder, "flags")["dee"]


@pytest.mark.parametrize("merged_first", [True, False])
@pytest.mark.parametrize("again, total", [(1, "6"), ("2!", "7")])
def test_rewritten_is_flagged_until_the_answer_is_marked_again(folder, merged_first, again, total):
    enter(folder, "Zoë", q2=2)
    assert not merged_first or run(folder) == 0
    hand_in(folder, {"Zoë.ipynb": notebook(q2="Other words.")})
    for _ in range(2):
        assert run(folder) == 0 and "q2 was rewritten" in column(folder, "flags")["Zoë"]
    enter(folder, "Zoë", q2=again)
    assert run(folder) == 0
    assert (gradebook(folder)["Zoë"]["total"], column(folder, "flags")["Zoë"]) == (total, "")


def test_new_code_leaves_a_written_mark_alone(folder):
    enter(folder, "ben", q2=2)
    hand_in(folder, {"ben.ipynb": notebook()})
    assert run(folder) == 0
    assert (column(folder, "total")["ben"], column(folder, "flags")["ben"]) == ("7", "")


def test_a_sheet_that_comes_back_after_a_resubmission_is_not_trusted_to_have_seen_it(folder):
    hand_in(folder, {"Zoë.ipynb": notebook(q2="Other words.")})
    assert run(folder) == 0
    sheet(folder, "id,q2\nZOE,1\nBEN,1", "marks-TA.csv")
    assert run(folder) == 0
    assert [s for s, flags in column(folder, "flags").items() if "rewritten" in flags] == ["Zoë"]


def test_a_mark_that_disappears_with_its_file_is_reported(folder, capsys):
    sheet(folder, "id,adjustment\nZOE,-1")
    assert run(folder) == 0
    (folder / "out/marks.csv").unlink()
    assert run(folder) == 0
    assert "adjustment -1 -> blank (marks.csv, row 2 no longer gives it)" in capsys.readouterr().out


def test_a_rearranged_workbook_keeps_its_marks_when_a_student_is_added(folder):
    workbook(
        folder, "marks.xlsx", notes="mine", marks="Quiz\n\nQ2,note,id,Student\n2.5,kept,ZOE,Zoë"
    )
    before = (folder / "out/marks.xlsx").read_bytes()
    hand_in(folder, {"=1+1.ipynb": "{"})
    assert run(folder) == run(folder) == 0 and column(folder, "total")["Zoë"] == "7.5"
    tab = openpyxl.load_workbook(folder / "out/marks.xlsx")["marks"]
    assert (tab["B4"].value, tab["D5"].value, tab["D5"].data_type) == ("kept", "=1+1", "s")
    assert (folder / "out/backups/marks-1.xlsx").read_bytes() == before


@pytest.mark.parametrize("value, form", [("=1+1", "General"), (0.5, "0%"), (2, "d-mmm")])
def test_a_percentage_a_date_or_an_unworked_formula_is_no_mark(folder, capsys, value, form):
    book = openpyxl.load_workbook(folder / "out/marks.xlsx")
    book.active["C2"].value, book.active["C2"].number_format = value, form
    book.save(folder / "out/marks.xlsx")
    assert run(folder) == 1 and "is not a mark" in capsys.readouterr().err
