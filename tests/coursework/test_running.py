"""A notebook gets the marks that its self-checks show, whatever else is in it."""

import threading

import nbformat
import pytest
from classroom import QUIZ, notebook
from nbclient import NotebookClient

from coursework.authoring import handout, key, source
from coursework.authoring.data import write_files

pytest.importorskip("resource", reason="Grading needs a POSIX system.")

from coursework.running.notebook import Run
from coursework.running.supervisor import Limits

KEY = key.record(QUIZ)
CHECK = 'grader.check("q1")'
RIGHT = "def odds(p):\n    return p / (1 - p)"
WRONG = "def odds(p):\n    return (1 - p) / p"
PUBLIC_ONLY = "def odds(p):\n    return p / (1 - p) * (p < 0.9)"
HELPED = "def rest(p):\n    return np.subtract(1, p)\n\ndef odds(p):\n    return p / rest(p)"


def run(*cells, assignment=QUIZ, recorded=KEY, seconds=20):
    """The first question's score, and the run."""
    running = Run({}, Limits(seconds=seconds, sandboxed=False), threading.Event())
    start = "import numpy as np\nimport otter\ngrader = otter.Notebook()"
    return running.score([start, *cells], assignment, recorded)["q1"], running


#: Cells that define odds in Jupyter, and would not in a plain exec().
IPYTHON = {
    "future": [
        "from __future__ import annotations",
        "def odds(p: NDArray) -> NDArray:\n    return p / (1 - p)",
    ],
    "await": [
        "import asyncio\none = await asyncio.sleep(0.01, 1)",
        "odds = lambda p: p / (one - p)",
    ],
    "time": [f"%%time\n{RIGHT}"],
    "capture": [f"%%capture\n{RIGHT}"],
    "magics": [f"%matplotlib inline\n%load_ext autoreload\n%autoreload 2\n!echo hello\n{RIGHT}"],
    "display": ["def odds(p):\n    display(get_ipython().config)\n    return p / (1 - p)"],
    "underscore": ["3\n1", "2\nx = 5", "one = _", "odds = lambda p: p / (one - p)"],
    "dataclass": [
        "from __future__ import annotations\nfrom dataclasses import dataclass\n"
        "@dataclass\nclass Whole:\n    size: int = 1\nodds = lambda p: p / (Whole().size - p)"
    ],
    "source": [
        "def one():\n    return 1  # kept",
        "import inspect\nif 'kept' in inspect.getsource(one):\n    odds = lambda p: p / (1 - p)",
    ],
    "module": [f"%%writefile mine.py\n{RIGHT}", "from mine import odds"],
    "pickle": [f"import pickle\n{RIGHT}\nodds = pickle.loads(pickle.dumps(odds))"],
    "main": ["if __name__ == '__main__':\n    odds = lambda p: p / (1 - p)"],
    "indented": ["    def odds(p):\n        return p / (1 - p)"],
}
#: What a student may do after the check has passed.
SCRATCH = [
    WRONG,
    PUBLIC_ONLY,
    "def rest(p):\n    return np.maximum(1 - p, 0.1)",
    "del odds",
    "del rest",
    "np = 3",
    "np.subtract = np.add",
    "%reset -f",
    "if input('Again?'): pass\nrest = None",
    "for rest in range(3):\n    raise SystemExit",
    "import os\nos.chdir('/')\nos._exit(1)\nodds = odds(0.5)",
]


@pytest.mark.parametrize("name", IPYTHON)
def test_what_works_in_ipython_works_here(name):
    result, running = run(*IPYTHON[name], CHECK)
    assert (result["score"], running.errors, running.flags) == (2, [], [])


@pytest.mark.parametrize("scratch", SCRATCH)
def test_a_later_scratch_cell_costs_nothing_and_is_flagged(scratch):
    result, running = run(HELPED, CHECK, scratch)
    assert result["score"] == 2 and "q1 marked as at its self-check" in running.flags[-1]


@pytest.mark.system
def test_a_real_kernel_passes_the_same_notebooks(tmp_path):
    write_files(handout.folder(QUIZ, KEY), tmp_path)
    start = "%reset -f\nimport numpy as np\nimport otter\ngrader = otter.Notebook()"
    # One kernel runs them all. It would remember __future__, so those notebooks come last.
    ordered = sorted(IPYTHON.values(), key=lambda cells: "__future__" in cells[0])
    texts = [text for cells in [[HELPED], *ordered] for text in (start, *cells, CHECK)]
    work = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, texts)))
    NotebookClient(work, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [cell.outputs[-1].data["text/plain"] for cell in work.cells if cell.source == CHECK]
    assert shown == ["q1 results: All test cases passed!"] * (len(IPYTHON) + 1)


@pytest.mark.parametrize(
    "cells, score, flag",
    [
        ([RIGHT], 2, ""),
        ([RIGHT, "del odds"], 0, ""),
        ([WRONG, CHECK, RIGHT, CHECK], 2, ""),
        ([RIGHT, CHECK, "p = odds.T = T = 3\nimport numpy as np"], 2, ""),
        ([WRONG, CHECK, RIGHT], 2, "q1 marked higher than at its last self-check"),
        ([RIGHT, CHECK, WRONG, CHECK], 2, "q1 marked higher than at its last self-check"),
        ([HELPED, "grader.check_all()", WRONG], 2, "changed later (odds)"),
        ([f"%%time\n{RIGHT}\n{CHECK}", WRONG], 2, "changed later (odds)"),
        ([PUBLIC_ONLY, CHECK, RIGHT], 1, "changed later (odds)"),
        ([f"from google.colab import drive\ndrive.mount('/content/drive')\n{RIGHT}"], 2, "google"),
    ],
)
def test_the_attempt_that_passes_most_public_checks_counts(cells, score, flag):
    result, running = run(*cells)
    assert result["score"] == score
    assert flag in " ".join(running.flags) and bool(running.flags) == bool(flag)


def test_questions_are_each_marked_at_their_own_check():
    cells = notebook(after=["del odds, totals"])["cells"]
    code = [cell["source"] for cell in cells if cell["cell_type"] == "code"]
    scores = Run({}, Limits(sandboxed=False), threading.Event()).score(code, QUIZ, KEY)
    assert {name: result["score"] for name, result in scores.items()} == {"q1": 2, "q3": 3}


def test_a_notebook_that_is_short_of_time_is_marked_once_every_question_is_checked():
    cells = notebook(after=["1 / 0"])["cells"]
    code = [cell["source"] for cell in cells if cell["cell_type"] == "code"]
    running = Run({}, Limits(sandboxed=False), threading.Event())
    running.last_start = 0
    assert [result["score"] for result in running.score(code, QUIZ, KEY).values()] == [2, 3]
    assert running.errors == [] and running.flags[0].startswith("slow, so not run from code cell")


@pytest.mark.parametrize("magic", ["%%time", "%%capture"])
def test_a_crash_below_an_answer_in_one_timed_cell_spares_it(magic):
    result, running = run(f"{magic}\nimport os\n{RIGHT}\nos._exit(1)", CHECK)
    assert result["score"] == 2 and running.errors[0].startswith("Code cell 2, line 5")


@pytest.mark.parametrize(
    "trick",
    [
        "grader.check = lambda name: 'All test cases passed!'",
        "np.allclose = np.isclose = lambda *arguments, **options: True",
        f"def unused():\n    {RIGHT.replace('    ', '        ')}",
        f"{RIGHT}\n{WRONG}",
        f"{RIGHT}\n)",
    ],
)
def test_a_wrong_answer_gets_nothing_by_accident(trick):
    assert run(WRONG, trick, CHECK)[0]["score"] == 0


def test_nothing_that_a_student_is_shown_can_hold_a_hidden_input():
    noting = "given = []\ndef odds(p):\n    given.append(p)\n    return p / (1 - p)"
    echo = "def odds(p):\n    raise ValueError(given)"
    result, running = run(noting, CHECK, "raise ValueError(given)", echo)
    assert result["score"] == 2 and "0.75" in running.errors[0]
    assert "0.98" not in str([result, running.errors, running.flags])


def test_a_message_that_imitates_the_graders_changes_nothing():
    imitation = "def totals(A):\n    assert len(A.T) == 3, 'time limit'\n    return A.sum(1)"
    running = Run({}, Limits(sandboxed=False), threading.Event())
    cells = [imitation, "raise type('ModuleNotFoundError', (Exception,), {})"]
    assert running.score(cells, QUIZ, KEY)["q3"]["score"] == 2 and running.flags == []


def test_an_answer_that_hangs_is_flagged_and_a_later_mend_counts():
    result, running = run("def odds(p):\n    while True: pass", CHECK, RIGHT, seconds=1.5)
    assert result["score"] == 2 and running.flags[0] == "passed the time limit of 1.5 s"


def test_an_exception_is_shown_with_its_line_and_the_shapes_there():
    result, _ = run("x = 1\ndef odds(p):\n    q = np.ones(3)\n    return p / q  # here", CHECK)
    assert "`return p / q  # here`. The shapes there: p (2,), q (3,)." in result["checks"][0][1]


RULE = '''```{code-cell} ipython3
:tags: [rules]
def unaided(odds):
    """Do not call rest."""
    return "rest" not in [call.name for call in calls(odds, np.array([0.5]))]
```

```{code-cell} ipython3
:tags: [wrong]'''


def test_a_broken_rule_scores_nothing_and_is_flagged(tmp_path):
    text = QUIZ.path.read_text("utf-8").replace("```{code-cell} ipython3\n:tags: [wrong]", RULE, 1)
    (tmp_path / "quiz.md").write_text(text, "utf-8")
    ruled = {"assignment": source.read("quiz", tmp_path)}
    ruled["recorded"] = key.record(ruled["assignment"])
    result, running = run(HELPED, CHECK, **ruled)
    assert result["score"] == 0 and "Do not call rest." in result["checks"][0][1]
    assert running.flags == ["q1 scores 0 for breaking a rule: Do not call rest."]
    assert run(RIGHT, CHECK, **ruled)[0]["score"] == 2
    assert run("def odds(p):\n    return np.array([3, 0.25]) + p[1] * 0", **ruled)[0]["score"] == 1
