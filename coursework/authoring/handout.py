"""Build the files of the student's folder and of the solution's, in memory."""

import inspect
import io
import json
import zipfile
from importlib.metadata import version
from typing import Any

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from coursework.authoring.data import Files, data_files
from coursework.authoring.key import Key
from coursework.authoring.source import Assignment, Question
from coursework.running import probes

PLACEHOLDER = "_Write your answer here._"

INSTRUCTIONS = """\
## How to work

Keep this notebook beside its `data` and `tests` folders. Once, in a terminal in that folder, run \
`python -m pip install -r requirements.txt`. Then open it with `jupyter lab`.

Replace each `...` with your code, and keep the names and arguments of the functions. Use NumPy, \
Matplotlib and Python's own modules: an answer that imports SciPy, scikit-learn or the book's \
library is shown to your instructor. After each coded question, `grader.check` tries your function \
and, if it recognises a mistake, names it. You can read its inputs in `tests`. Each check is worth \
a point. The remaining points come from hidden checks, which ask for nothing that the question \
does not state, but use other numbers and shapes.

Type each written answer in the cell provided, with mathematics between dollar signs. You may add \
cells below it, or paste in a photograph of your handwriting. When you have finished, choose \
*Restart Kernel and Run All Cells*, save, and hand in this notebook alone."""

_CASE = """
@test_case(name={name!r}, points=1, hidden={hidden})
def case_{name_in_code}(env):
    {call}
"""
_PUBLIC = """
KEY = json.loads({key!r})
FAULTS = []


def self_check(env, i):
    if i == 0:
        FAULTS[:] = judge([observe(check, env) for check in [{names}]], KEY)
    assert not FAULTS[i], FAULTS[i]
"""


def requirements() -> bytes:
    return f"matplotlib>=3.9\nnumpy>=2.0\notter-grader=={version('otter-grader')}\n".encode()


def cells(assignment: Assignment, solved: bool = False) -> list[nbformat.NotebookNode]:
    found = []
    for item in assignment.items:
        if not isinstance(item, Question):
            found.append((new_markdown_cell if item.role == "text" else new_code_cell)(item.source))
            continue
        found.append(new_markdown_cell(f"{item.heading}\n\n{item.prompt}"))
        if item.written:
            model = f"{item.parts['answer']}\n\n**Rubric**\n\n{item.parts['rubric']}"
            answer = model if solved else PLACEHOLDER
            found.append(new_markdown_cell(f"{answer_label(item)}\n\n{answer}"))
        else:
            found.append(new_code_cell(item.parts["solution" if solved else "starter"]))
            found.append(new_code_cell(f'grader.check("{item.name}")'))
    # Otter is not told the notebook's name, so that the student may change it.
    start = new_code_cell("import otter\n\ngrader = otter.Notebook()")
    found[1:1] = [new_markdown_cell(INSTRUCTIONS), start]
    for i, cell in enumerate(found):
        cell.id = f"{assignment.name}-{i}" if assignment.name.isalnum() else str(i)
    return found


def answer_label(question: Question) -> str:
    return f"**Answer {question.number}.**"


def folder(assignment: Assignment, key: Key, solved: bool = False) -> Files:
    """The student's files or, if solved, the same with answers, rubrics and hidden checks."""
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = new_notebook(cells=cells(assignment, solved), metadata={"kernelspec": kernel})
    files = {f"{assignment.name}.ipynb": nbformat.writes(notebook).encode()}
    files["requirements.txt"] = b"jupyterlab>=4.2\n" + requirements()
    for question in assignment.coded:
        files[f"tests/{question.name}.py"] = _otter_test(question, key[question.name], solved)
    return files | data_files(assignment)


def _otter_test(question: Question, key: dict[str, Any], with_hidden: bool) -> bytes:
    public = question.checks("checks")
    text = [
        f"# The checks of question {question.number}. The machinery that runs them is below.",
        *(check.source + "\n\n" for check in public),
        inspect.getsource(probes),
        "import json\n\nfrom otter.test_files import test_case\n",
        f"OK_FORMAT = False\nname = {question.name!r}",
        _PUBLIC.format(
            key=json.dumps({"checks": key["checks"], "mistakes": key["mistakes"]}),
            names=", ".join(check.name for check in public),
        ),
    ]
    for i, check in enumerate(public):
        call = f"self_check(env, {i})"
        text.append(_CASE.format(name=check.title, hidden=False, name_in_code=i, call=call))
    for i, check in enumerate(question.checks("hidden") if with_hidden else []):
        text += [check.source, f"HIDDEN_{i} = json.loads({json.dumps(key['hidden'][i])!r})"]
        call = f"assert same(observe({check.name}, env), HIDDEN_{i})"
        name = f"Hidden check {i + 1}"
        text.append(_CASE.format(name=name, hidden=True, name_in_code=f"hidden_{i}", call=call))
    return "\n".join(text).encode()


def download(assignment: Assignment, key: Key) -> bytes:
    """The student's folder as a zip file."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in folder(assignment, key).items():
            entry = zipfile.ZipInfo(f"{assignment.name}/{name}")  # undated, so reproducible
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
