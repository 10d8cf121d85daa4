"""Private sources that were written for the first release open whole and give the same marks.

The archive holds that release's five sources, and the marks that it gave to each question's
starter, right answers and wrong answers once the sources were edited as below.
"""

import contextlib
import json
import re
import threading
import zipfile
from pathlib import Path

import pytest

from coursework.authoring import key, source
from coursework.authoring.data import data_files, write_files
from coursework.running import verdict

pytest.importorskip("resource", reason="Grading needs a POSIX system.")

from coursework.running.notebook import Run
from coursework.running.supervisor import Limits

PRIVATE = Path(__file__).parent / "private_source"
each_source = pytest.mark.parametrize("name", ["hw1", "hw2", "hw3", "hw4", "hw5", "mine"])


def opened(name, folder):
    """The source, with other seeds in its hidden checks, its key, and the marks given then."""
    with zipfile.ZipFile(PRIVATE / "first-release.zip") as archive:
        marks = json.loads(archive.read("marks.json"))[name]
        old = PRIVATE / "mine.md" if name == "mine" else zipfile.Path(archive, f"{name}.md")
        text = re.sub(r"example\((\d{3}),", r"example(7\1,", old.read_text(encoding="utf-8"))
    (folder / f"{name}.md").write_text(text, "utf-8")
    assignment = source.read(name, folder)
    return assignment, key.record(assignment), marks


def answers(question):
    wrong = [code for _, code in question.wrong_answers()]
    return [question.parts["starter"], *question.right_answers(), *wrong]


@each_source
def test_every_variant_gets_the_marks_that_it_got_then(tmp_path, name):
    assignment, recorded, marks = opened(name, tmp_path)
    write_files(data_files(assignment), tmp_path)
    names, found = {}, {}
    with contextlib.chdir(tmp_path):
        for item in assignment.items:
            if getattr(item, "role", "") == "given":
                exec(item.source, names)
            elif item in assignment.coded:
                for code in answers(item):
                    look, wanted = key.look_at(item, code, names), recorded[item.name]
                    public = verdict.judge(look, wanted)[0].count("")
                    hidden = sum(map(verdict.same, look("hidden"), wanted["hidden"]))
                    found.setdefault(item.name, []).append(public + hidden)
                exec(item.parts["solution"], names)
    assert found == marks["variants"]
    assert [question.points for question in assignment.questions] == marks["points"]


@each_source
def test_a_whole_notebook_gets_the_marks_that_it_got_then(tmp_path, name):
    assignment, recorded, marks = opened(name, tmp_path)
    code = [item.source for item in assignment.items if getattr(item, "role", "") == "given"]
    code += [answers(q)[-1 if i % 2 else 1] for i, q in enumerate(assignment.coded)]
    running = Run(data_files(assignment), Limits(sandboxed=False), threading.Event())
    scores = running.score(code, assignment, recorded)
    assert [result["score"] for result in scores.values()] == marks["notebook"]
