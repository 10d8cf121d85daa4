"""Fifteen awkward hand-ins go from a download to the upload, by the steps in book/grading.md."""

import json
import re

import pytest
from classroom import PNG, code_cell, column, enter, inserted, notebook, text_cell, zipped
from marker import Marker, chromium
from platforms import canvas_gradebook, moodle_worksheet, uploaded

from coursework.__main__ import main
from coursework.authoring import source

pytestmark = pytest.mark.system

HW1 = source.read("hw1")
CODE = sum(question.points for question in HW1.coded)
FIRST = HW1.coded[0].points


def work(**given):
    return notebook(HW1, **({q.name: q.right_answers()[0] for q in HW1.coded} | given))


def below_answer(text):
    return inserted(work(q3=""), "**Answer 3.**", text_cell(text))


#: Each student's name, files, and score for code. The last handed in nothing.
CLASS = [
    ("Ana Silva", {"hw1.ipynb": work()}, CODE),
    ("Ming Li", {"hw1 (1).ipynb": work(q1="")}, CODE - FIRST),
    ("Ming Li", {"hw1.ipynb": work(q3="So\n$$\na\n+ b\n$$")}, CODE),
    ("Zoë O'Neil", {"hw1.ipynb": work(), "hw1.ipynb - Colab.pdf": "%PDF"}, CODE),
    ("李明", {"hw1.zip": zipped({"hw1/hw1.ipynb": work(), "hw1/tests/q1.py": ""})}, CODE),
    ("Ben de_Vries", {"2027_1_hw1.ipynb": below_answer("### Question 3 (a)\n\nHere.")}, CODE),
    ("Cy Ito", {"hw1.ipynb": below_answer(f"![](data:image/png;base64,{PNG})")}, CODE),
    ("Di Wu", {"hw1.ipynb": below_answer("![](photo.jpg)")}, CODE),
    ("Eva Berg", {"hw1.ipynb": inserted(work(), "### Question 1", text_cell("A note."))}, CODE),
    ("Flo Roy", {"hw1.ipynb": inserted(work(), "**Answer 8", code_cell("1 +"))}, CODE),
    ("Gus Diaz", {"hw1.ipynb": notebook(HW1, q3=HW1.written[0].parts["answer"])}, CODE),
    ("Hal Cruz", {"hw1.ipynb": notebook(HW1, blank=True)}, 0),
    ("Ida Khan", {"hw1.ipynb": json.dumps(work())[:500]}, None),
    ("Jon Park", {"hw2.ipynb": notebook(source.read("hw2"))}, None),
    ("Kai Sato", {"hw1.ipynb": work(q1="def (")}, CODE - FIRST),
    ("Lea Novak", {}, None),
]
USERS = range(1001, 1017)


def download(platform, changed):
    files = {}
    for user, (name, handed_in, _) in zip(USERS, CLASS, strict=True):
        name, handed_in = changed.get(user, (name, handed_in))
        for i, (file, content) in enumerate(handed_in.items()):
            short, late = re.sub(r"\W", "", name.lower()), user in changed
            path = f"{short}_{'LATE_' * late}{user}_{late + 5}{user}{i}_{file}"
            files[
                path if platform == "canvas" else f"{name}_{user}_assignsubmission_file/{file}"
            ] = content
    return zipped(files)


@pytest.mark.parametrize("platform", ["canvas", "moodle"])
def test_two_markers_a_late_resubmission_and_a_regrade_request(tmp_path, capsys, platform):
    def grade(*options):
        paths = [str(tmp_path / "download.zip"), "--out", str(tmp_path / "out")]
        assert main(["grade", "hw1", *paths, *options]) == 0
        return capsys.readouterr().out

    def student(user):
        return next(name for name in column(tmp_path, "total") if name.endswith(f"_{user}"))

    def totals():
        rows, _ = uploaded(tmp_path)
        if platform == "canvas":
            return {int(row[1]): float(row[-1]) for row in rows[2:]}
        return {int(row[0].split()[1]): float(row[4]) for row in rows[1:]}

    people = {user: name for user, (name, *_) in zip(USERS, CLASS, strict=True)}
    points = sum(question.points for question in HW1.questions)
    gradebook = canvas_gradebook(people, "Homework 1", points)
    roster = gradebook if platform == "canvas" else moodle_worksheet(people, points)
    (tmp_path / "roster.csv").write_text(roster, "utf-8")
    (tmp_path / "download.zip").write_bytes(download(platform, {}))
    said = grade("--roster", str(tmp_path / "roster.csv"), "--show-rubric")
    assert f"Handed in nothing: {student(1016)}." in said
    assert "is the same as the solution" in column(tmp_path, "flags")[student(1011)]

    # One marker gives the first line of q3 in the page. The other does the rest in a spreadsheet.
    expected = {u: code + 4 for u, (*_, code) in zip(USERS, CLASS, strict=True) if code is not None}
    with chromium() as browser:
        marker = Marker(browser.new_context(), tmp_path, "Assistant")
        for user in expected:
            marker.mark(student(user), 1, question="q3", comment=f"A word for {user}.")
            enter(tmp_path, student(user), q6=2, q8=1)
        marker.save()
        enter(tmp_path, student(1013), final=20, comment="Marked from a printout.")
        enter(tmp_path, student(1016), final=0)
        expected |= {1013: 20, 1016: 0}
        assert f"with no score for code (1): {student(1014)}" in grade()
        assert totals() == expected

        # Kai, under a new name, mends q1 and rewrites q3. The total waits for the marker.
        late = {1015: ("Kai Sato Lund", {"hw1-1.ipynb": work(q3="A better answer.")})}
        (tmp_path / "download.zip").write_bytes(download(platform, late))
        said = grade()
        assert f"{student(1015)}: q1 0 -> {FIRST} (the hand-in changed)" in said
        assert said.count("total") == 2 and totals().keys() == expected.keys() - {1015}
        marker.page.reload()
        marker.mark(student(1015), 2, question="q3")
        marker.save("marks-hw1-Assistant (1).json")
    enter(tmp_path, student(1015), adjustment=-2.5)

    # Ming asks for a regrade, and gets two points for q1 and one more for q3.
    enter(tmp_path, student(1002), q1=2, q3="2!")
    grade()
    assert totals() == expected | {1015: CODE + 5 - 2.5, 1002: expected[1002] + 3}
    files = uploaded(tmp_path)[1]
    for user in set(expected) - {1005, 1013, 1016}:
        (text,) = [text.decode() for name, text in files.items() if f"_{user}_" in name]
        assert re.findall(r"A word for (\d+)", text) == [str(user)]
        assert f"Total: {totals()[user]:g} of" in text and ("Earned 1" in text) == (user != 1002)
    assert platform == "moodle" or "kaisatolund_LATE_1015_610150_hw1-1.ipynb" in files
    assert f"{student(1002)}: q1 0 -> 2" in (tmp_path / "out/log.txt").read_text("utf-8")
