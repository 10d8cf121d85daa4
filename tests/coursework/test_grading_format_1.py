"""Folders that the first release wrote. format-1.zip holds three, less their web pages.

Each has its submissions in in/ and its marks in out/. "quiz" and "private" were graded with the
source in private/, which for the second is called hw1. "public" was graded with the book's hw1.
"""

import json
import zipfile
from pathlib import Path

import openpyxl
import pytest
from classroom import column, enter, feedback, gradebook, hand_in, notebook, run

BEN = "Ben Okafor_4711_assignsubmission_file"


@pytest.fixture
def old(tmp_path):
    with zipfile.ZipFile(Path(__file__).parent / "format-1.zip") as archive:
        archive.extractall(tmp_path)
    return tmp_path


def open_quiz(old, *options):
    return run(old / "quiz", "--source", old / "quiz/private", *options)


def test_every_mark_id_and_flag_carries_over_and_no_mark_is_said_to_change(old, capsys):
    folder = old / "quiz"
    before, sheet = gradebook(folder), (folder / "out/marks.xlsx").read_bytes()
    for _ in range(2):
        assert open_quiz(old) == 0
        after = gradebook(folder)
        assert {s: r | {"flags": ""} for s, r in after.items()} == {
            s: r | {"flags": ""} for s, r in before.items()
        }
        assert [s for s, row in after.items() if "rewritten" in row["flags"]] == ["dee"]
    said = capsys.readouterr().out
    assert " -> " not in said and "column 'marker' is not read" in said
    assert f"{BEN}: more of q2 is now shown" in said and said.count("now shown") == 1
    assert (folder / "out/marks.xlsx").read_bytes() == sheet
    assert "Très bien" in feedback(folder, "silvaana_1001")
    enter(folder, "dee", q2=2)
    assert run(folder) == 0 and column(folder, "flags")["dee"] == ""


@pytest.mark.parametrize("adjustment, code", [(-5, 0), (35, 1)])
def test_a_heavy_penalty_carries_over_but_a_slip_does_not(old, adjustment, code):
    enter(old / "quiz", "cy", adjustment=adjustment)
    assert open_quiz(old) == code


def test_a_row_of_the_instructors_own_is_named_and_stops_nothing(old, capsys):
    book = openpyxl.load_workbook(old / "quiz/out/marks.xlsx")
    book.active.append(["so far", None, 1.9])
    book.save(old / "quiz/out/marks.xlsx")
    assert open_quiz(old) == 0 and "row 7 is not read" in capsys.readouterr().out


@pytest.mark.parametrize("answer", ["One third.", "One half.\n\nAnd more.", ""])
def test_an_answer_that_really_changed_in_between_is_flagged(old, answer):
    hand_in(old / "quiz", {"cy.ipynb": notebook(q2=answer)})
    assert open_quiz(old) == 0
    assert "q2 was rewritten" in column(old / "quiz", "flags")["cy"]


def test_students_are_known_by_their_platform_ids_and_kept_if_their_files_have_gone(old):
    folder = old / "quiz"
    (folder / "in/silvaana_1001_5001_quiz.ipynb").rename(folder / "in/wuana_1001_5001_quiz.ipynb")
    (folder / "in" / BEN).rename(folder / "in/Ben O_4711_assignsubmission_file_")
    (folder / "in/cy.ipynb").unlink()
    before = column(folder, "total")
    assert open_quiz(old) == 0 and column(folder, "total") == before
    assert "One half." in (folder / "out/written.html").read_text("utf-8")


@pytest.mark.parametrize("folder, name", [("quiz", "quiz"), ("private", "hw1")])
def test_a_privately_graded_folder_is_never_regraded_on_the_public_key(old, capsys, folder, name):
    def files():
        return {path: path.read_bytes() for path in old.glob(f"{folder}/out/*/*.json")}

    before = gradebook(old / folder), files()
    assert run(old / folder, name=name) == 1
    assert "Give --source once" in capsys.readouterr().err
    assert (gradebook(old / folder), files()) == before
    assert run(old / folder, "--source", old / folder / "private", name=name) == 0
    assert run(old / folder, name=name) == 0
    assert column(old / folder, "total") == {s: row["total"] for s, row in before[0].items()}


def test_a_publicly_graded_folder_opens_with_the_same_command_and_says_what_it_assumes(old, capsys):
    folder = old / "public"
    for _ in range(2):
        assert run(folder, name="hw1") == 0
        assert "the book's own is tried" in capsys.readouterr().out
        row = gradebook(folder)["ana"]
        assert (row["total"], row["flags"]) == ("23", "q1, q4, q5, q7 is the same as the solution")
    assert json.loads((folder / "out/settings.json").read_text())["format"] == 2
