"""What a grading folder remembers, and what it says when a mark changes."""

import json
import shutil
import signal
import subprocess
import sys
import time

import pytest
from classroom import (
    QUIZ,
    SOURCE,
    arguments,
    column,
    enter,
    feedback,
    grade,
    gradebook,
    hand_in,
    notebook,
    run,
)

from coursework.__main__ import main
from tools.pages import ROOT


def counted(folder, student, **answers):
    """A notebook that leaves a mark each time it is run."""
    return notebook(after=[f"open({str(folder / 'runs')!r}, 'a').write({student!r})"], **answers)


def test_marks_survive_every_kind_of_regrade_and_only_what_changed_is_run(tmp_path):
    def runs():
        text = (tmp_path / "runs").read_text()
        (tmp_path / "runs").write_text("")
        return "".join(sorted(text))

    hand_in(tmp_path, {"a.ipynb": counted(tmp_path, "a", q1=""), "b.ipynb": counted(tmp_path, "b")})
    row = grade(tmp_path, "--no-sandbox")["a"]
    assert (row["auto"], row["manual"], row["total"], runs()) == ("3", "", "", "ab")

    enter(tmp_path, "a", q2=2.5, comment="Très <bien>")
    enter(tmp_path, "b", q2=0, adjustment=-1)
    rows = grade(tmp_path, "--no-sandbox")
    assert (rows["a"]["total"], rows["b"]["total"], runs()) == ("5.5", "4", "")
    assert "Très &lt;bien&gt;" in feedback(tmp_path, "a")

    hand_in(
        tmp_path, {"a.ipynb": counted(tmp_path, "a", q2="New"), "1.ipynb": counted(tmp_path, "1")}
    )
    rows = grade(tmp_path, "--no-sandbox", "--student", "a")
    assert (rows["a"]["total"], rows["1"]["status"], runs()) == ("7.5", "not graded yet", "a")
    assert "q2 was rewritten" in rows["a"]["flags"]

    (tmp_path / "in/b.ipynb").unlink()
    rows = grade(tmp_path, "--no-sandbox", "--force")
    assert ([row["total"] for row in rows.values()], runs()) == (["", "7.5", "4"], "1ab")
    assert rows["b"]["flags"] == "no longer among the submissions"
    enter(tmp_path, "1", q2=3)
    assert grade(tmp_path, "--no-sandbox")["1"]["total"] == "8"


def test_a_bad_mark_or_an_edited_gradebook_loses_nothing(tmp_path, capsys):
    hand_in(tmp_path, {"a.ipynb": notebook()})
    grade(tmp_path, "--no-sandbox")
    enter(tmp_path, "a", q2=30)
    (tmp_path / "out/grades.csv").write_text("typed in the wrong file")
    marks = (tmp_path / "out/marks.xlsx").read_bytes()
    assert run(tmp_path) == 1 and "grades.csv had been edited" in capsys.readouterr().err
    assert main(arguments(tmp_path, "--no-sandbox")) == 1
    assert "row 2, q2: 30 is not between 0 and 3" in capsys.readouterr().err
    assert (tmp_path / "out/marks.xlsx").read_bytes() == marks

    enter(tmp_path, "a", q2=3)
    assert grade(tmp_path, "--no-sandbox")["a"]["total"] == "8"
    assert (tmp_path / "out/backups/grades-1.csv").read_text() == "typed in the wrong file"
    assert main(arguments(tmp_path, "--no-sandbox", name="hw1")) == 1
    assert "holds grades for quiz" in capsys.readouterr().err


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_carries_on_where_it_stopped(tmp_path, how):
    waiting, go = str(tmp_path / "waiting"), str(tmp_path / "go")
    wait = (
        f"import os, time\nopen({waiting!r}, 'w')\nwhile not os.path.exists({go!r}): time.sleep(.1)"
    )
    hand_in(tmp_path, {"a.ipynb": counted(tmp_path, "a"), "b.ipynb": notebook(after=[wait])})
    command = [sys.executable, "-m", "coursework", *arguments(tmp_path, "--no-sandbox", "--jobs=1")]
    process = subprocess.Popen(
        command, cwd=ROOT, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    while not (tmp_path / "waiting").exists() and process.poll() is None:
        time.sleep(0.05)
    process.send_signal(how)
    process.wait()
    (tmp_path / "go").touch()
    if how == signal.SIGINT:
        rows = gradebook(tmp_path).values()
        assert [(r["status"], r["auto"]) for r in rows] == [("graded", "5"), ("not graded yet", "")]
    assert [row["auto"] for row in grade(tmp_path, "--no-sandbox").values()] == ["5", "5"]
    assert (tmp_path / "runs").read_text() == "a"


def test_a_gradebook_that_was_only_sorted_and_saved_again_stops_nothing(tmp_path):
    hand_in(tmp_path, {"a.ipynb": notebook(), "b.ipynb": notebook(q1="")})
    grade(tmp_path, "--no-sandbox")
    header, *rows = (tmp_path / "out/grades.csv").read_text("utf-8-sig").splitlines()
    (tmp_path / "out/grades.csv").write_text("\n".join([header, *rows[::-1]]).replace(",", ";"))
    assert run(tmp_path) == 0


#: A private version of hw1, in which the odds are the odds against.
AGAINST = "return (1 - p) / p"
PRIVATE = (
    QUIZ.path.read_text("utf-8")
    .replace("return p / (1 - p)", AGAINST)
    .replace("1 / (1 / p - 1)", "1 / p - 1")
    .replace('"p / (1 - p)", "(1 - p) / p"', '"(1 - p) / p", "p / (1 - p)"')
)


@pytest.fixture
def private(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/hw1.md").write_text(PRIVATE, "utf-8")
    honest = notebook(q1=f"def odds(p):\n    {AGAINST}")
    hand_in(tmp_path, {"honest.ipynb": honest, "copier.ipynb": notebook()})
    assert run(tmp_path, "--source", tmp_path / "mine", "--timeout", 7, name="hw1") == 0
    assert column(tmp_path, "auto") == {"copier": "3", "honest": "5"}
    return tmp_path


@pytest.mark.parametrize("gone", [False, True])
def test_the_folder_keeps_to_its_source_and_limits_even_if_the_source_has_gone(
    private, capsys, gone
):
    if gone:
        shutil.rmtree(private / "mine")
    assert run(private, "--force", name="hw1") == 0
    assert column(private, "auto") == {"copier": "3", "honest": "5"}
    assert ("has gone" in capsys.readouterr().out) == gone
    assert json.loads((private / "out/settings.json").read_text())["timeout"] == 7


def test_a_source_may_move_but_a_different_one_needs_force(private, capsys):
    (private / "mine").rename(private / "moved")
    assert run(private, "--source", private / "moved", name="hw1") == 0
    (private / "other").mkdir()
    shutil.copy(QUIZ.path, private / "other/hw1.md")
    assert run(private, "--source", private / "other", name="hw1") == 1
    assert "add --force" in capsys.readouterr().err and column(private, "auto")["honest"] == "5"
    assert run(private, "--source", private / "other", "--force", name="hw1") == 0
    assert column(private, "auto") == {"copier": "5", "honest": "3"}


def test_an_edited_source_regrades_everyone_and_each_change_is_printed_and_logged(private, capsys):
    (private / "in/honest.ipynb").unlink()
    shutil.copy(QUIZ.path, private / "mine/hw1.md")
    assert run(private, "--student", "copier", name="hw1") == 0
    assert "scored with an earlier source" in column(private, "flags")["honest"]
    assert run(private, name="hw1") == 0
    for said in capsys.readouterr().out, (private / "out/log.txt").read_text():
        assert "copier: q1 0 -> 2 (the source changed)" in said
        assert "honest: q1 2 -> 0 (the source changed)" in said


def test_changes_made_by_a_run_that_stopped_are_told_by_the_next(private, capsys):
    shutil.copy(QUIZ.path, private / "mine/hw1.md")
    enter(private, "honest", q2="three")
    assert run(private, name="hw1") == 1
    enter(private, "honest", q2=3)
    capsys.readouterr()
    assert run(private, name="hw1") == 0
    assert "honest: q1 2 -> 0 (the source changed)" in capsys.readouterr().out


def test_questions_cannot_be_renumbered_under_their_marks(private, capsys):
    swapped = PRIVATE.replace("### Odds", "### X").replace("### Totals", "### Odds")
    (private / "mine/hw1.md").write_text(swapped, "utf-8")
    assert run(private, name="hw1") == 1 and "new number to q1" in capsys.readouterr().err


def test_a_folder_from_a_later_version_is_left_alone(private, capsys):
    (private / "out/settings.json").write_text('{"format": 3}')
    assert run(private, name="hw1") == 1 and "newer version" in capsys.readouterr().err


def test_merging_marks_needs_no_sandbox(tmp_path, monkeypatch):
    hand_in(tmp_path, {"a.ipynb": notebook()})
    assert run(tmp_path, *SOURCE) == 0
    enter(tmp_path, "a", q2=1)
    monkeypatch.setenv("PATH", "")
    assert grade(tmp_path)["a"]["total"] == "6"
