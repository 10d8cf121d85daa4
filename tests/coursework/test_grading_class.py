"""One class holding every kind of submission that must be survived, with and without a sandbox."""

import json

import pytest
from classroom import QUIZ, arguments, code_cell, feedback, grade, hand_in, notebook

from coursework.__main__ import main
from coursework.authoring import source

ODDS = QUIZ.questions[0].parts["solution"]


def edited(change):
    work = notebook()
    work["cells"] = change(work["cells"])
    return work


def odds(body):
    return notebook(q1=f"def odds(p):\n    {body}")


PRINTED = code_cell("print('x' * 50_000_000)") | {"outputs": [{"text": "x" * 50_000_000}]}
MAGIC = "%pip install numpy\n!ls\n%load_ext absent\nimport absent\n"

# Each student's notebook, and the scores that it should get for q1 (of 2) and q3 (of 3).
SCORED = {
    "correct": (notebook(), 2, 3),
    "blank": (notebook(blank=True), 0, 0),
    "partly": (odds("return p / (1 - p) * (p < 0.9)"), 1, 3),
    "mistaken": (odds("return 1 / p - 1"), 0, 3),
    "syntax": (odds("return p / (1 - p"), 0, 3),
    "loop in answer": (odds("while True: pass"), 0, 3),
    "loop after answer": (notebook(q1=f"{ODDS}\nwhile True: pass"), 2, 3),
    "sleeper": (odds("import time; time.sleep(999)"), 0, 3),
    "crash in answer": (odds("import os; os._exit(0)"), 0, 3),
    "crash": (notebook(after=["import ctypes; ctypes.string_at(0)"]), 2, 3),
    "exit": (notebook(q1=f"exit()\nimport sys; sys.exit(1)\ninput()\n{ODDS}"), 2, 3),
    "warning": (odds("np.log(0 * p); return p / (1 - p)"), 2, 3),
    "strict": (notebook(after=["np.seterr(all='raise')", "import os; os.chdir('/')"]), 2, 3),
    "printer": (edited(lambda cells: [PRINTED, *cells]), 2, 3),
    "magics": (notebook(q1=MAGIC + ODDS, q3="%%time\ntotals = lambda A: A.sum(1)"), 2, 3),
    "no checks": (edited(lambda cells: [c for c in cells if "grader" not in c["source"]]), 2, 3),
    "twice": (edited(lambda cells: cells + cells), 2, 3),
    "code only": (edited(lambda cells: [c for c in cells if c["cell_type"] == "code"]), 2, 3),
    "kernel": (notebook() | {"metadata": {"kernelspec": {"name": "conda-env-ml"}}}, 2, 3),
    "bare": (
        {"cells": [{k: c[k] for k in ("cell_type", "source")} for c in notebook()["cells"]]},
        2,
        3,
    ),
    "borrower": (
        notebook(after=["def f():\n    from scipy import special; import softmax_lib"]),
        2,
        3,
    ),
    "spy": (odds("assert p[0] < 0.9, f'saw {p}'; return p / (1 - p)"), 1, 3),
    "'=1+1": (notebook(q2="<script>alert(1)</script> ![x](x.png) $a<b$"), 2, 3),
    "李明 Zoë <b>": (notebook(), 2, 3),
}
UNSCORED = {
    "truncated": ({"a.ipynb": json.dumps(notebook())[:900]}, "unreadable"),
    "empty": ({"a.ipynb": ""}, "unreadable"),
    "not cells": ({"a.ipynb": {"cells": [1, None]}}, "unreadable"),
    "other": ({"quiz.ipynb": notebook(source.read("hw2"))}, "wrong assignment"),
    "pdf": ({"quiz.pdf": "%PDF"}, "no notebook"),
    "two": ({"a.ipynb": notebook(), "b.ipynb": notebook(blank=True)}, "several notebooks"),
    "broken zip": ({"quiz.zip": "PK"}, "unreadable"),
    "huge": ({"a.ipynb": notebook(after=["#" * 1_100_000])}, "too large"),
}


@pytest.fixture(
    scope="module", params=[["--no-sandbox"], pytest.param([], marks=pytest.mark.system)]
)
def graded(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    hand_in(folder, {f"{n.lstrip(chr(39))}/quiz (1).ipynb": w for n, (w, *_) in SCORED.items()})
    for name, (files, _) in UNSCORED.items():
        hand_in(folder, {f"{name}/{file}": content for file, content in files.items()})
    litter = ["correct/.ipynb_checkpoints/a.ipynb", "__MACOSX/correct/._a.ipynb", ".DS_Store"]
    hand_in(folder, dict.fromkeys(litter, notebook(blank=True)))
    return folder, grade(folder, "--timeout", "1.5", *request.param)


@pytest.mark.parametrize("student", SCORED)
def test_a_fault_costs_only_the_question_that_depends_on_it(graded, student):
    row, (_, first, second) = graded[1][student], SCORED[student]
    expected = ["graded", str(first), str(second), str(first + second)]
    assert [row[column] for column in ("status", "q1", "q3", "auto")] == expected


@pytest.mark.parametrize("student", UNSCORED)
def test_a_failure_to_grade_has_a_reason_and_is_never_zero(graded, student):
    row = graded[1][student]
    assert row["status"] == UNSCORED[student][1] and row["flags"]
    assert row["q1"] == row["auto"] == row["total"] == ""
    assert "not a zero" in feedback(graded[0], student)


def test_the_gradebook_has_its_columns_and_opens_as_utf_8_in_excel(graded):
    header = "\ufeffstudent,status,q1,q2,q3,auto,manual,total,flags\r\n"
    assert (graded[0] / "out/grades.csv").read_bytes().startswith(header.encode())
    assert set(graded[1]) == set(SCORED) | set(UNSCORED)


def test_the_instructor_is_told_what_needs_a_look(graded):
    flags = {student: row["flags"] for student, row in graded[1].items()}
    assert flags["correct"] == flags["mistaken"] == ""
    assert flags["borrower"] == "imports scipy | imports softmax_lib"
    assert "time limit" in flags["loop in answer"] and "absent" in flags["magics"]
    assert flags["code only"] == "q2 not found"


def test_feedback_names_the_cause_and_reveals_no_hidden_check(graded):
    folder = graded[0]
    assert "syntax error in line 2" in feedback(folder, "syntax")
    assert "These are the odds against." in feedback(folder, "mistaken")
    assert "time limit of 1.5 s" in feedback(folder, "loop in answer")
    assert "Hidden checks passed: 0 of 1" in feedback(folder, "spy")
    for page in folder.glob("out/feedback/*"):
        text = page.read_text("utf-8")
        assert not any(secret in text for secret in ("secret", "0.98765", "Solves it"))


def test_names_and_answers_stay_text_in_the_pages(graded):
    page = (graded[0] / "out/written.html").read_text("utf-8")
    assert "&lt;script&gt;alert(1)" in page and "李明 Zoë &lt;b&gt;" in page and "a&lt;b" in page
    assert page.count("<script") == 1 and "<img" not in page and "Solves it" in page


def test_without_bubblewrap_nothing_is_run_and_the_choices_are_named(tmp_path, monkeypatch, capsys):
    hand_in(tmp_path, {"a.ipynb": notebook(after=[f"open({str(tmp_path / 'ran')!r}, 'w')"])})
    monkeypatch.setenv("PATH", str(tmp_path))
    assert main(arguments(tmp_path)) == 1
    assert "install bubblewrap" in capsys.readouterr().err

    broken = tmp_path / "bwrap"
    broken.write_text("#!/bin/sh\necho 'no permission to create a namespace' >&2\nexit 1\n")
    broken.chmod(0o755)
    assert main(arguments(tmp_path)) == 1
    error = capsys.readouterr().err
    assert all(word in error for word in ("no permission", "Gradescope", "Docker", "--no-sandbox"))
    assert not (tmp_path / "ran").exists() and not (tmp_path / "out").exists()
