"""Rosters in, and uploads out, on files built from the platforms' formats."""

import csv
import io
import zipfile

import nbformat
import pytest
from classroom import SOURCE, column, enter, hand_in, notebook, run, zipped
from platforms import canvas_gradebook, moodle_worksheet, uploaded

from coursework import CourseworkError
from coursework.platforms import canvas

PEOPLE = {1001: "Silva, Ana", 1002: "Li, Ming", 1003: "Li, Ming", 1004: "=Okafor, Ben"}
CANVAS = {
    "silvaana_1001_51_quiz (1).ipynb": notebook(q2="My $x<1$ <script>a()</script>"),
    "liming_LATE_1002_52_quiz.zip": zipped({"quiz/quiz.ipynb": notebook(q1="")}),
    "liming_1003_53_quiz.ipynb": notebook(),
}
MOODLE = {
    "Silva, Ana_1001_assignsubmission_file/quiz.ipynb": notebook(q2=r"$\frac{p}{1-p} = 1$"),
    "Li_Ming_1002_assignsubmission_file_/quiz.ipynb": notebook(q1=""),
}


def start(folder, files, roster, *options):
    hand_in(folder, files)
    (folder / "roster.csv").write_text(roster, "utf-8")
    return run(folder, *SOURCE, "--roster", folder / "roster.csv", *options)


def test_canvas_gets_only_this_assignments_column_and_only_known_totals(tmp_path, capsys):
    assert start(tmp_path, CANVAS, canvas_gradebook(PEOPLE, "Quiz", 8)) == 0
    assert "Handed in nothing: okaforben_1004." in capsys.readouterr().out
    assert not list(tmp_path.glob("out/upload/*"))
    enter(tmp_path, "silvaana_1001", q2=2.5, comment="*Good*, <b>Ana</b>")
    enter(tmp_path, "liming_1002", q2=0)
    enter(tmp_path, "okaforben_1004", final=0)
    (tmp_path / "roster.csv").unlink()
    assert run(tmp_path) == 0
    assert "not fully marked (1): liming_1003" in capsys.readouterr().out
    rows, files = uploaded(tmp_path)
    assert rows == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Quiz (4567)"],
        ["    Points Possible", "", "", "", "", "8.00"],
        ["Silva, Ana", "1001", "S1001", "u1001", "A", "7.5"],
        ["Li, Ming", "1002", "S1002", "u1002", "A", "3"],
        ["'=Okafor, Ben", "1004", "S1004", "u1004", "A", "0"],
    ]
    assert set(files) == set(list(CANVAS)[:2])
    book = nbformat.reads(files["silvaana_1001_51_quiz (1).ipynb"].decode(), 4)
    nbformat.validate(book)
    text = "\n".join(cell.source for cell in book.cells)
    assert r"My $x\lt 1$ &lt;script&gt;" in text and r"\*Good\*, &lt;b&gt;" in text
    assert "Total: 7.5 of 8" in text and not any(w in text for w in ("secret", "Solves", "Exactly"))
    inner = zipfile.ZipFile(io.BytesIO(files["liming_LATE_1002_52_quiz.zip"]))
    assert b"Total: 3 of 8" in inner.read("feedback.ipynb")


@pytest.mark.parametrize("language, mark", [("en", "7.5"), ("de", "7,5"), ("zh", "7.5")])
def test_moodle_gets_its_worksheet_back_in_its_own_language(tmp_path, language, mark):
    worksheet = moodle_worksheet(PEOPLE, 8, language)
    assert start(tmp_path, MOODLE, worksheet) == 0
    enter(tmp_path, "Silva, Ana_1001", q2=2.5)
    enter(tmp_path, "Li_Ming_1002", q2=1)
    assert run(tmp_path) == 0
    header, ana, ming, *_ = csv.reader(io.StringIO(worksheet))
    ana[4], ming[4] = mark, "4"
    rows, files = uploaded(tmp_path)
    assert rows == [header, ana, ming]
    assert [name.split("_")[1:] for name in files] == [
        [user, "assignsubmission", "file/feedback.html"] for user in ("1002", "1001")
    ]
    page = files["Silva, Ana_1001_assignsubmission_file/feedback.html"].decode()
    assert "<mfrac>" in page and "<script" not in page and "src=" not in page


@pytest.mark.parametrize(
    "files, roster, message",
    [
        (
            CANVAS,
            canvas_gradebook(PEOPLE, "Quiz", 100),
            "out of 100, but the assignment is out of 8",
        ),
        (CANVAS, canvas_gradebook(PEOPLE, "Test", 8), "--column"),
        (CANVAS, canvas_gradebook({7: "Wu, Di"}, "Quiz", 8), "not those who handed in"),
        (CANVAS, moodle_worksheet(PEOPLE, 8), "not those who handed in"),
        (CANVAS, "name,email\nAna,a@example.org", "neither a gradebook"),
        (MOODLE, moodle_worksheet({2001: "Silva, Ana"}, 8), "not those who handed in"),
        (MOODLE, moodle_worksheet({1001: "Wu Di", 1002: "Eva Berg"}, 8), "not those who handed in"),
        (MOODLE, moodle_worksheet(PEOPLE, 100), "--scale"),
        (MOODLE, moodle_worksheet(PEOPLE, 8).replace("8.00", "Pass"), "type of grade to points"),
        (MOODLE, moodle_worksheet(PEOPLE, 8).replace("1003", "1002"), "two rows with the id 1002"),
        ({"anon_Ab3dE_5_a.ipynb": "{"}, canvas_gradebook(PEOPLE, "Quiz", 8), "is anonymous"),
    ],
    ids=range(11),
)
def test_a_roster_that_does_not_fit_stops_the_run_and_is_not_kept(
    tmp_path, capsys, files, roster, message
):
    assert start(tmp_path, files, roster) == 1
    assert message in capsys.readouterr().err and not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "titles, wanted, found",
    [
        (["Homework 10", "HW 01: softmax", "Quiz 1"], None, "HW 01: softmax"),
        (["Problem set 1", "Problem set 2"], None, "Problem set 1"),
        (["Homework 1", "Homework 1 (resit)"], None, None),
        (["Homework 2"], None, None),
        (["Softmax", "Essay"], "softmax", "Softmax"),
        (["Softmax", "Softmax"], "71", "Softmax"),
    ],
)
def test_the_gradebooks_column_is_chosen_only_when_it_is_clear(titles, wanted, found):
    rows = [["Student", "ID", "Section", *(f"{t} ({70 + i})" for i, t in enumerate(titles))]]
    if found:
        assert canvas.roster(rows, "hw1", wanted).top[0][-1].startswith(f"{found} (")
    else:
        with pytest.raises(CourseworkError, match="--column"):
            canvas.roster(rows, "hw1", wanted)


def test_totals_are_scaled_on_request(tmp_path):
    assert (
        start(tmp_path, CANVAS, canvas_gradebook(PEOPLE, "Test", 100), "--scale", "--column=Test")
        == 0
    )
    enter(tmp_path, "silvaana_1001", q2=2)
    assert run(tmp_path) == 0 and uploaded(tmp_path)[0][-1][-1] == "87.5"


def test_a_stopped_run_leaves_nothing_to_upload_and_a_doubtful_mark_is_held_back(tmp_path, capsys):
    assert start(tmp_path, MOODLE, moodle_worksheet(PEOPLE, 8)) == 0
    enter(tmp_path, "Silva, Ana_1001", q2=3)
    enter(tmp_path, "Li_Ming_1002", q2=3)
    assert run(tmp_path) == 0 and len(uploaded(tmp_path)[1]) == 2
    assert run(tmp_path, work="mistyped") == 1 and not list(tmp_path.glob("out/upload/*"))
    hand_in(tmp_path, {next(iter(MOODLE)): notebook(q2="Other words.")})
    assert run(tmp_path) == 0 and [row[0] for row in uploaded(tmp_path)[0][1:]] == [
        "Participant 1002"
    ]
    enter(tmp_path, "Silva, Ana_1001", q2="3!", adjustment="1!")
    assert run(tmp_path) == 0 and len(uploaded(tmp_path)[1]) == 1
    said = capsys.readouterr().out
    assert "with a mark to check (1)" in said and "above the maximum (1)" in said


def test_a_plain_file_is_matched_to_the_roster_only_if_it_can_be_one_student(tmp_path, capsys):
    files = dict.fromkeys(["Ana Silva.ipynb", "Ming Li.ipynb", "u1004.ipynb"], notebook())
    hand_in(tmp_path, files)
    assert run(tmp_path, *SOURCE) == 0
    for name in "Ana Silva", "Ming Li", "u1004":
        enter(tmp_path, name, q2=3)
    assert start(tmp_path, {}, canvas_gradebook(PEOPLE, "Quiz", 8)) == 0
    assert [row[1] for row in uploaded(tmp_path)[0][2:]] == ["1001", "1004"]
    assert "not on the roster (1): Ming Li" in capsys.readouterr().out
    assert list(column(tmp_path, "status").values()).count("nothing handed in") == 2


def test_a_mark_already_on_the_platform_is_not_replaced_in_silence(tmp_path, capsys):
    roster = canvas_gradebook(PEOPLE, "Quiz", 8, marks={1001: "6.00", 1003: "EX"})
    assert start(tmp_path, CANVAS, roster) == 0
    (tmp_path / "out/gradebook.csv").write_text(roster)  # is not taken for a marker's file
    enter(tmp_path, "silvaana_1001", q2=3)
    enter(tmp_path, "liming_1003", q2=3)
    assert run(tmp_path) == 0 and [row[1] for row in uploaded(tmp_path)[0][2:]] == ["1001"]
    said = capsys.readouterr().out
    assert "8 will replace the roster's 6.00" in said and "excused in Canvas" in said
