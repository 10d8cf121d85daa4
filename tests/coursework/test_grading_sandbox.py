"""The sandbox and its limits, tried on files and a loopback server that these tests make."""

import shutil
import socket

import pytest
from classroom import QUIZ, feedback, grade, hand_in, notebook
from playwright.sync_api import sync_playwright

from coursework.authoring import source

pytestmark = pytest.mark.system


def attempt(action):
    """A notebook whose first answer exists only if the action works."""
    return notebook(q1=f"import os, socket\nif [{action}]:\n    odds = lambda p: p / (1 - p)")


@pytest.mark.parametrize("sandboxed", [True, False])
def test_files_and_the_network_are_out_of_reach_and_only_in_the_sandbox(tmp_path, sandboxed):
    (tmp_path / "exam.txt").write_text("private")
    shutil.copytree(QUIZ.path.parent, tmp_path / "private")
    with socket.create_server(("127.0.0.1", 0)) as server:
        actions = {
            "reads": f"open({str(tmp_path / 'exam.txt')!r})",
            "solutions": f"open({str(tmp_path / 'private/quiz.md')!r})",
            "copies": f"open({str(tmp_path / 'in/honest.ipynb')!r})",
            "grades": f"os.listdir({str(tmp_path / 'out')!r})",
            "writes": f"open({str(tmp_path / 'planted')!r}, 'w')",
            "connects": f"socket.create_connection({server.getsockname()!r}, 2)",
        }
        hand_in(tmp_path, {f"{name}.ipynb": attempt(action) for name, action in actions.items()})
        hand_in(tmp_path, {"honest.ipynb": attempt("open('scratch.txt', 'w')")})
        options = ["--source", str(tmp_path / "private")] + ["--no-sandbox"] * (not sandboxed)
        rows = grade(tmp_path, *options)
    assert {rows[name]["q1"] for name in actions} == {"0" if sandboxed else "2"}
    assert (tmp_path / "planted").exists() != sandboxed
    assert rows["honest"]["q1"] == "2" and {row["q3"] for row in rows.values()} == {"3"}


def test_neither_the_environment_nor_a_link_leads_out(tmp_path, monkeypatch):
    monkeypatch.setenv("EXAM_ANSWER", "42")
    hand_in(tmp_path, {"a.ipynb": attempt("os.environ['EXAM_ANSWER']")})
    (tmp_path / "in/link.ipynb").symlink_to(tmp_path / "in/a.ipynb")
    rows = grade(tmp_path)
    assert (rows["a"]["q1"], rows["link"]["status"]) == ("0", "unreadable")


def test_each_limit_stops_one_statement_and_spares_the_rest(tmp_path):
    greedy = {
        "memory": "kept = [bytearray(50 << 20) for _ in range(30)]",
        "disk": "for i in range(30): open(f'{i}', 'wb').write(bytes(10 << 20))",
        "processes": "import os\nfrom time import sleep\n"
        "for _ in range(40): os.fork() or sleep(20)\nsleep(3)",
    }
    hand_in(tmp_path, {f"{name}.ipynb": notebook(before=[code]) for name, code in greedy.items()})
    rows = grade(tmp_path, "--memory", "1024")
    assert [row["auto"] for row in rows.values()] == ["5", "5", "5"]
    assert "memory limit of 1024 MB" in rows["memory"]["flags"]
    assert "No space left" in feedback(tmp_path, "disk")
    assert "limit of 32 processes" in rows["processes"]["flags"]


@pytest.mark.parametrize("name", source.names(source.ASSIGNMENTS))
def test_each_assignment_grades_in_the_sandbox_and_its_maths_is_typeset(tmp_path, name):
    assignment = source.read(name)
    answers = {q.name: q.parts["answer"] for q in assignment.written}
    answers |= {q.name: q.right_answers()[0] for q in assignment.coded}
    solved = notebook(assignment, before=["%matplotlib inline"], **answers)
    hand_in(tmp_path, {"right.ipynb": solved, "blank.ipynb": notebook(assignment, blank=True)})
    rows = grade(tmp_path, name=name)
    assert rows["right"]["auto"] == str(sum(question.points for question in assignment.coded))
    assert rows["blank"]["auto"] == "0"
    assert all("is the same as" in flag for flag in rows["right"]["flags"].split(" | ") if flag)
    assert "Errors met" not in feedback(tmp_path, "right")

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto((tmp_path / "out/written.html").as_uri())
        page.wait_for_selector("article .math svg")
        assert page.locator(".math").count() == page.locator(".math > mjx-container").count() > 50
        assert page.locator("[data-mml-node=merror], .math [fill=red]").count() == 0
