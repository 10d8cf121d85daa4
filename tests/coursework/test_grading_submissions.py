"""Who handed in what, from folders and from zip files."""

import re
import zipfile

import pytest
from classroom import QUIZ, SOURCE, column, enter, hand_in, notebook, run, zipped
from hypothesis import given
from hypothesis import strategies as st
from platforms import canvas_gradebook

from coursework import CourseworkError
from coursework.authoring import source
from coursework.grading import spreadsheets
from coursework.grading.collecting import archives, hand_ins, submissions
from coursework.grading.state.records import identifier
from coursework.platforms import canvas

OLD, NEW = notebook(q1=""), notebook()


def find(folder, work="in"):
    found = submissions.find(folder / work, folder / "out", None, set(), print)
    return {submission.student: submission for submission in found}


@pytest.mark.parametrize(
    "names, students",
    [
        (
            "liming_12_901_quiz.ipynb liming_12_902_notes.pdf liming_LATE_34_903_q(1).ipynb "
            "ana_silva.ipynb Zoe\u0308/x/quiz.IPYNB",
            "liming_12 liming_34 ana_silva Zoë",
        ),
        ("hw_1_1001_ana.ipynb hw_1_1002_ben.ipynb", "hw_1_1001_ana hw_1_1002_ben"),
        ("cs_229_1001_ana.ipynb cs_229_1002_ben.ipynb", "cs_229_1001_ana cs_229_1002_ben"),
        ("cs229_2027_11_q.ipynb cs229_2027_12_q.ipynb", "cs229_2027_11_q cs229_2027_12_q"),
        ("ana_2027_1_q.ipynb ben_2027_2_q.ipynb", "ana_2027_1_q ben_2027_2_q"),
        ("A_47_assignsubmission_file/a.ipynb A_47_assignsubmission_file/b.ipynb", "A_47"),
        ("ana/quiz.ipynb ana/quiz.ipynb-Colab.pdf", "ana"),
        ("stats_2027_11_q.ipynb stats_2027_12_q.ipynb", "stats_2027_11_q stats_2027_12_q"),
        ("stats_2027_11_q.zip stats_2027_12_q-1.zip", "stats_2027_11_q stats_2027_12_q-1"),
        ("ana_2027_1_q.ipynb diana_2027_2_q.ipynb", "ana_2027_1_q diana_2027_2_q"),
        (
            "stats_2027_11_q.ipynb stats_2027_12_q.ipynb stat_2026_13_q.ipynb",
            "stats_2027_11_q stats_2027_12_q stat_2026",
        ),
        ("wu_1001_50_q.ipynb wu_1001_51_q-1.ipynb li_1002_52_q.ipynb", "wu_1001 li_1002"),
        ("wuana_1001_50_a.ipynb dana_1001_51_b.ipynb li_12_52_q.ipynb", "dana_1001 li_12"),
        (
            "de_la_cruzjosé_1001_5001_2024_q.ipynb team_7_1002_5002_q.ipynb li_LATE_1003_text.html",
            "de_la_cruzjosé_1001 team_7_1002 li_1003",
        ),
        ("anon_Ab3dE_50_q.ipynb LATE_anon_ab3de_51_q.ipynb", "anon_Ab3dE anon_ab3de"),
        (
            "Ana_4711_assignsubmission_file/q.ipynb Ana_4711_assignsubmission_onlinetext/a.html "
            "Ana_4712_assignsubmission_file_/q.ipynb "
            "Bo_Li_4713_assignsubmission_file_q_1_2_a.ipynb",
            "Ana_4711 Ana_4712 Bo_Li_4713",
        ),
        (
            "HW_1_77_attempt_2027-01-02-10-00-00_q.ipynb HW_1_77_attempt_2027-01-02-10-00-00.txt "
            "HW_1_78_attempt_2027-01-02-10-00-00_q.ipynb",
            "HW_1_77 HW_1_78",
        ),
        (
            "export/submission_1/q.ipynb export/submission_2/q.ipynb "
            "export/submission_metadata.yml",
            "submission_1 submission_2",
        ),
        ("all/wu_1001_50_q.ipynb all/li_1002_51_q.ipynb cy.ipynb roster.csv", "wu_1001 li_1002 cy"),
        ("ana.ipynb ana.ipynb-Colab.pdf ana.pdf ana-maria.pdf", "ana ana-maria"),
    ],
)
@pytest.mark.parametrize("work", ["in", "download.zip"])
def test_each_student_is_found_once(tmp_path, names, students, work):
    files = dict.fromkeys(names.split(), "{}")
    hand_in(tmp_path, files)
    (tmp_path / "download.zip").write_bytes(zipped(files))
    assert set(find(tmp_path, work)) == set(students.split())


@given(
    st.from_regex(r"[a-zé][a-zé_]{0,8}[a-z]\d?", fullmatch=True),
    st.booleans(),
    st.integers(100, 10**9),
    st.integers(1, 10**9),
    st.from_regex(r"[a-z0-9_ ]{1,9}\.ipynb", fullmatch=True),
)
def test_a_canvas_name_is_read_and_is_written_back_as_canvas_reads_it(
    name, late, user, number, file
):
    origin = canvas.origin(f"{name}_{'LATE_' * late}{user}_{number}_{file}", {f"canvas {user}"})
    assert (origin.user, origin.number, origin.late) == (str(user), str(number), late)
    numbers = [part for part in canvas.feedback_name(origin).split("_") if part.isdigit()]
    assert numbers[:2] == [str(user), str(number)]


def test_a_pdf_beside_the_notebook_and_a_zipped_homework_folder_are_graded(tmp_path):
    folder = {
        "quiz/quiz.ipynb": NEW,
        "quiz/tests/q1.py": "",
        "quiz/.ipynb_checkpoints/a.ipynb": OLD,
    }
    files = {"ana/quiz.ipynb": NEW, "ana/quiz.ipynb - Colab.pdf": "%PDF", "ben.zip": zipped(folder)}
    hand_in(tmp_path, files | {"cy/quiz.zip": zipped(folder), "di.ipynb.txt": NEW})
    assert run(tmp_path, *SOURCE) == 0
    assert column(tmp_path, "auto") == dict.fromkeys(["ana", "ben", "cy", "di"], "5")
    assert list(column(tmp_path, "flags").values()) == [
        "also handed in: quiz.ipynb - Colab.pdf",
        *[""] * 3,
    ]


@pytest.mark.parametrize(
    "first, second",
    [
        ("wuana_1001_99_quiz.ipynb", "silvaana_LATE_1001_100_final.ipynb"),
        ("Ana_1001_assignsubmission_file/b.ipynb", "Ana W_1001_assignsubmission_file/a.ipynb"),
    ],
)
@pytest.mark.parametrize("packed", [False, True])
def test_a_second_download_over_the_first_is_a_resubmission(
    tmp_path, capsys, first, second, packed
):
    for i, files in enumerate([{first: OLD}, {second: NEW}, {}]):
        classmate = {"li_1002_98_quiz.ipynb": NEW}
        hand_in(tmp_path, {f"{i}.zip": zipped(files | classmate)} if packed else files | classmate)
        assert run(tmp_path, *SOURCE) == 0
    assert list(column(tmp_path, "auto").values()) == ["5", "5"]
    assert capsys.readouterr().out.count("q1 0 -> 2 (the hand-in changed)") == 1


@pytest.mark.parametrize(
    "names, said",
    [
        (
            ["wuana_1001_50_q.ipynb", "liana_1001_51_q.ipynb", "bo_1002_52_q.ipynb"],
            "the names liana and wuana, so one",
        ),
        (["submission_1/q.ipynb", "submission_metadata.yml"], "from Gradescope, not a person"),
        (["ana.ipynb", "syllabus.pdf"], "No notebook: syllabus."),
    ],
)
def test_a_student_who_may_be_two_people_or_nobody_is_named(tmp_path, capsys, names, said):
    hand_in(tmp_path, dict.fromkeys(names, NEW))
    assert run(tmp_path, *SOURCE) == 0 and said in capsys.readouterr().out


def test_a_second_file_with_a_shared_prefix_is_a_resubmission_only_if_the_roster_says_so(tmp_path):
    for name, work in ("stats_2027_11_q.ipynb", OLD), ("stats_2027_12_q.ipynb", NEW):
        hand_in(tmp_path, {name: work})
        assert run(tmp_path, *SOURCE) == 0
    scores = column(tmp_path, "auto")
    assert (scores["stats_2027_11_q"], scores["stats_2027_12_q"]) == ("3", "5")
    (tmp_path / "r.csv").write_text(canvas_gradebook({2027: "Stats"}, "Quiz", 8))
    assert run(tmp_path, "--roster", tmp_path / "r.csv") == 0
    assert column(tmp_path, "auto")["stats_2027"] == "5"


@pytest.mark.parametrize(
    "first, second",
    [("wu_1001_50_q.ipynb", "wu_1001_51_q.ipynb"), ["Wu_1001_assignsubmission_file/q.ipynb"] * 2],
)
def test_an_old_download_changes_no_mark_unless_it_is_forced(tmp_path, capsys, first, second):
    (tmp_path / "old.zip").write_bytes(zipped({first: OLD}))
    (tmp_path / "new.zip").write_bytes(zipped({second: NEW}))
    assert run(tmp_path, *SOURCE, work="old.zip") == run(tmp_path, work="new.zip") == 0
    assert run(tmp_path, work="old.zip") == 1 and "earlier work" in capsys.readouterr().err
    assert run(tmp_path, work="new.zip") == 0 and "->" not in capsys.readouterr().out
    for work, options, score in ("old", ["--force"], "3"), ("old", [], "3"), ("new", [], "5"):
        assert run(tmp_path, *options, work=f"{work}.zip") == 0
        assert list(column(tmp_path, "auto").values()) == [score]


def test_canvass_numbers_tell_an_old_download_from_old_work_handed_in_again(tmp_path):
    for number, work, code in (51, NEW, 0), (50, OLD, 1), (52, OLD, 0), (53, NEW, 0):
        (tmp_path / "a.zip").write_bytes(zipped({f"wu_1001_{number}_q.ipynb": work}))
        assert run(tmp_path, *SOURCE, work="a.zip") == code


@pytest.mark.parametrize(
    "name, assignment, message",
    [("{}_9_q.ipynb", "hw1", "mostly not quiz"), ("{}.ipynb", None, "not those who handed in")],
)
def test_the_wrong_download_adds_no_student_and_changes_no_mark(
    tmp_path, capsys, name, assignment, message
):
    people = {1001: "Wu", 1002: "Li", 1003: "Bo"}
    students = [f"{person.lower()}_{user}" for user, person in people.items()]
    hand_in(tmp_path, {f"{student}_5_q.ipynb": NEW for student in students})
    (tmp_path / "r.csv").write_text(canvas_gradebook(people, "Quiz", 8))
    assert run(tmp_path, *SOURCE, "--roster", tmp_path / "r.csv") == 0
    work = notebook(source.read(assignment)) if assignment else OLD
    (tmp_path / "a.zip").write_bytes(zipped({name.format(s): work for s in students}))
    assert run(tmp_path, work="a.zip") == 1 and message in capsys.readouterr().err
    assert run(tmp_path) == 0 and "->" not in capsys.readouterr().out
    assert column(tmp_path, "auto") == dict.fromkeys(students, "5")


def test_a_download_that_was_zipped_again_is_still_a_class(tmp_path):
    download = zipped({"wu_1001_50_q.ipynb": NEW, "li_1002_51_q.ipynb": NEW})
    (tmp_path / "a.zip").write_bytes(zipped({"submissions.zip": download}))
    assert set(find(tmp_path, "a.zip")) == {"wu_1001", "li_1002"}


def test_accents_survive_a_zip_file_that_does_not_declare_its_encoding(tmp_path):
    packed = zipped({"ZoXX.ipynb": NEW, "ZoYY.ipynb": NEW, "ZoZZ.ipynb": NEW})
    for mark, name in (b"XX", "ë".encode()), (b"YY", b"\xc0\xee"), (b"ZZ", b"\xc0\xef"):
        packed = packed.replace(b"Zo" + mark, b"Zo" + name)
    (tmp_path / "a.zip").write_bytes(packed)
    students = find(tmp_path, "a.zip")
    assert "Zoë" in students and len(students) == 3


def test_two_notebooks_in_one_download_are_not_chosen_between(tmp_path):
    files = {"wu_1001_50_quiz.ipynb": NEW, "wu_1001_51_scratch.ipynb": OLD, "li_2_3_a.ipynb": NEW}
    (tmp_path / "a.zip").write_bytes(zipped(files))
    assert run(tmp_path, *SOURCE, work="a.zip") == 0
    assert column(tmp_path, "status")["wu_1001"] == "several notebooks"


def test_unzipping_settles_several_notebooks_and_work_sent_by_email_joins_its_student(tmp_path):
    files = {"wudi_1001_50_a.ipynb": OLD, "wudi_1001_51_b.ipynb": NEW, "li_1002_3_a.ipynb": OLD}
    (tmp_path / "a.zip").write_bytes(zipped(files))
    (tmp_path / "r.csv").write_text(canvas_gradebook({1001: "Wu, Di", 1002: "Li, Bo"}, "Quiz", 8))
    assert run(tmp_path, *SOURCE, "--roster", tmp_path / "r.csv", work="a.zip") == 0
    del files["wudi_1001_51_b.ipynb"]
    hand_in(tmp_path, files | {"Bo Li.ipynb": NEW})
    assert run(tmp_path) == 0 and column(tmp_path, "auto") == {"li_1002": "5", "wudi_1001": "3"}


def test_marks_given_anonymously_follow_the_student_when_names_are_revealed(tmp_path):
    (tmp_path / "a.zip").write_bytes(zipped({"anon_Ab3dE_50_quiz.ipynb": NEW}))
    (tmp_path / "b.zip").write_bytes(zipped({"wu_1001_50_quiz.ipynb": NEW}))
    assert run(tmp_path, *SOURCE, work="a.zip") == 0
    enter(tmp_path, "anon_Ab3dE", q2=2)
    assert run(tmp_path, work="b.zip") == 0 and column(tmp_path, "total") == {"wu_1001": "7"}


@pytest.mark.parametrize("name", ["../a.ipynb", "/tmp/a.ipynb", "a\\..\\..\\a.ipynb"])
def test_a_path_that_leads_out_of_a_zip_file_is_refused(tmp_path, name):
    (tmp_path / "a.zip").write_bytes(zipped({name: NEW}))
    with pytest.raises(CourseworkError, match="leads out"):
        find(tmp_path, "a.zip")
    hand_in(tmp_path, {"a.zip": zipped({name: NEW})})
    assert hand_ins.read(find(tmp_path)["a"].files, QUIZ, []).fault.status == "unreadable"


def test_a_zip_file_is_never_unpacked_past_the_limits_even_if_it_lies_about_its_size(tmp_path):
    (tmp_path / "in").mkdir()
    for name, stated in ("honest", 1 << 31), ("liar", 100):
        with zipfile.ZipFile(tmp_path / f"in/{name}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("a.ipynb", bytes(archives.MB))
            archive.infolist()[0].file_size = stated
    faults = {name: hand_ins.read(s.files, QUIZ, []).fault for name, s in find(tmp_path).items()}
    assert (faults["honest"].status, faults["liar"].status) == ("too large", "unreadable")
    with pytest.raises(CourseworkError, match="unpacks to over 2000 MB"):
        find(tmp_path, "in/honest.zip")


@pytest.mark.parametrize("name", source.names(source.ASSIGNMENTS))
def test_an_assignment_is_told_from_the_others_even_without_its_text(tmp_path, name):
    work = notebook(source.read(name))
    code = {"cells": [cell for cell in work["cells"] if cell["cell_type"] == "code"]}
    hand_in(tmp_path, {"a.ipynb": work, "b.ipynb": code})
    for other in map(source.read, source.names(source.ASSIGNMENTS)):
        for submission in find(tmp_path).values():
            fault = hand_ins.read(submission.files, other, []).fault
            assert not fault if other.name == name else f"not {other.name}" in str(fault)


@given(st.text(min_size=1))
def test_any_name_gives_a_safe_file_name_and_no_formula(name):
    assert re.fullmatch("[a-z][a-z0-9-]{8,40}", identifier(name))
    assert spreadsheets.cell(name) in (name, f"'{name}")
    assert not spreadsheets.cell(name).lstrip().startswith(tuple("=+-@"))


def test_names_that_a_spreadsheet_would_turn_into_other_numbers_are_protected():
    cells = list(map(spreadsheets.cell, ["007", "1-2", "1e5", "20270001", -1.5]))
    assert cells == ["'007", "'1-2", "'1e5", "20270001", "-1.5"]
