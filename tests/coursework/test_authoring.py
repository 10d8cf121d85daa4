"""An instructor's own sources: slips are refused, and a release destroys nothing."""

import json
import re
import subprocess
import sys
import zipfile

import nbformat
import pytest
from classroom import QUIZ, QUIZ_FOLDER, notebook
from nbclient import NotebookClient

from coursework.__main__ import main
from coursework.authoring import key, source
from tools.pages import ROOT

TEXT = QUIZ.path.read_text("utf-8")


def release(tmp_path, text=TEXT):
    (tmp_path / "quiz.md").write_text(text, "utf-8")
    return main(["release", str(tmp_path / "out"), "--source", str(tmp_path)])


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("[hidden]", "[hiden]", "needs one tag"),
        ("[hidden]", "[checks]", "only one"),
        (":tags: [solution]\n", "", "needs one tag"),
        ("[solution]", "[given]", "still lacks"),
        ("{code-cell} ipython3\n:tags: [solution]", "{code-cel}\n:tags: [solution]", "raw text"),
        ('+++ {"tags": ["answer"]}', '++ {"tags": ["answer"]}', "raw text"),
        ('+++ {"tags": ["answer"]}', "", "still lacks"),
        ('{"tags": ["answer"]}', '{"tag": ["answer"]}', "still lacks"),
        ('["rubric"]}', '["rubric"}', "quiz.md"),
        ("- (2) Solves", "- Solves", "starts with its points"),
        ("Write `odds(p)`.", "See {eq}`eq-odds`.", "raw text"),
        ('"sum", "mean"', '"summ", "mean"', "which the solution lacks"),
        ('"sum", "mean"', '"A.sum", "(A).sum"', "no public check catches"),
        ('"sum", "mean"', '"=1", "=-2"', "cannot tell"),
        ('"sum", "mean"', '"sum", ["mean", "sum"]', "no public check catches"),
        ("1 / (1 / p - 1)", "1 / p", "right answer 1 fails"),
        ("def odds(p):\n    ...", "def odds(p):\n    return p / (1 - p)", "starter passes"),
        ("return odds(np.array([0.987654]))", "return odds()", "solution fails"),
        ("# A quiz", "---\ndata: [absent.csv]\n---\n# A quiz", "absent.csv"),
    ],
)
def test_a_slip_is_named_and_nothing_is_released(tmp_path, capsys, old, new, message):
    assert old in TEXT
    assert release(tmp_path, TEXT.replace(old, new, 1)) == 1
    assert message in capsys.readouterr().err and not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "role, body, message",
    [
        ("rules", "return odds(0.5) < 0", "must return True for the solution"),
        ("rules", "return odds(0) == 0", "right answer 1 fails extra"),
        ("clues", "return odds()", "the solution fails extra"),
        ("clues", "return odds(0.5) + typo", "the solution fails extra: NameError"),
    ],
)
def test_a_rule_or_clue_that_misjudges_a_right_answer_is_refused(
    tmp_path, capsys, role, body, message
):
    cell = (
        f'[{role}]\ndef extra(odds):\n    "A title"\n    {body}\n```\n\n```{{code-cell}}\n:tags: '
    )
    assert release(tmp_path, TEXT.replace("[wrong]", f"{cell}[wrong]", 1)) == 1
    assert message in capsys.readouterr().err


def test_a_second_release_replaces_the_first_but_not_an_edited_file(tmp_path, capsys):
    assert release(tmp_path) == release(tmp_path, TEXT[: TEXT.index("+++\n\n## Part two")]) == 0
    student = tmp_path / "out/quiz/student"
    assert [path.name for path in student.glob("tests/*")] == ["q1.py"]
    (student / "quiz.ipynb").write_text("my work")
    assert release(tmp_path) == 1
    assert "edited" in capsys.readouterr().err and (student / "quiz.ipynb").read_text() == "my work"


def test_the_guides_example_is_a_valid_assignment(tmp_path):
    guide = (ROOT / "book/instructors.md").read_text("utf-8")
    (tmp_path / "mine.md").write_text(re.search("````text\n(.*?)````", guide, re.S)[1], "utf-8")
    assignment = source.read("mine", tmp_path)
    assert len(key.record(assignment)["q1"]["mistakes"]) == 2 and assignment.written[0].points == 2


def test_a_renamed_notebook_still_checks_itself_in_jupyter(tmp_path):
    assert release(tmp_path) == 0
    student = tmp_path / "out/quiz/student"
    work = nbformat.from_dict(notebook(q3="def totals(A):\n    return np.add.reduce(A)"))
    nbformat.validate(nbformat.read(student / "quiz.ipynb", 4))
    (student / "quiz.ipynb").rename(student / "quiz (1).ipynb")
    NotebookClient(work, resources={"metadata": {"path": student}}).execute()
    first, second = (c.outputs[0].data["text/plain"] for c in work.cells if "check(" in c.source)
    assert "All test cases passed" in first and "Likely mistake: Wrong axis." in second


@pytest.mark.system
def test_the_gradescope_autograder_scores_under_otter_and_shows_no_hidden_input(tmp_path):
    assert main(["release", str(tmp_path), "--source", str(QUIZ_FOLDER)]) == 0
    assert "setup.sh" in zipfile.ZipFile(tmp_path / "quiz/autograder.zip").namelist()
    work = notebook(q1="def odds(p):\n    return p / (1 - p) * (p < 0.9)")
    work["metadata"] = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    (tmp_path / "work.ipynb").write_text(json.dumps(work))
    command = [sys.executable, "-m", "otter", "run", "-a", "quiz/autograder.zip", "work.ipynb"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    tests = json.loads((tmp_path / "results.json").read_bytes())["tests"]
    assert {test["name"]: test["score"] for test in tests if "score" in test} == {"q1": 1, "q3": 3}
    # Gradescope withholds the total for as long as any test is hidden.
    assert {test["visibility"] for test in tests if "score" in test} == {"after_published"}
    assert [test["name"] for test in tests if test["visibility"] == "visible"] == ["Public Tests"]
    assert "Hidden check 1" in str(tests) and "Hidden" not in tests[0]["output"]
    assert not re.search("secret|0.987", str(tests))
