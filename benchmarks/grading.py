"""Time the grading of a class and its marking page, and `otter run` on the same notebooks."""

import argparse
import csv
import json
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat
from playwright.sync_api import sync_playwright

from coursework.authoring import handout, source


def write_class(assignment: source.Assignment, blank: Path, folder: Path, size: int) -> None:
    """Each student has a seeded mixture of right answers, known mistakes and blanks, and writes
    the model answers, which are full of formulas."""
    folder.mkdir(exist_ok=True)
    chance = random.Random(0)
    for student in range(size):
        notebook = nbformat.read(blank, 4)
        for question in assignment.coded:
            right = chance.choice([question.parts["solution"], *question.right_answers()])
            wrong = chance.choice(question.wrong_answers())[1]
            cell = next(c for c in notebook.cells if c.source == question.parts["starter"])
            (cell.source,) = chance.choices([right, wrong, cell.source], [80, 15, 5])
        for question in assignment.written:
            label = handout.answer_label(question)
            cell = next(c for c in notebook.cells if c.source.startswith(label))
            cell.source = f"{label}\n\nStudent {student}. {question.parts['answer']}"
        nbformat.write(notebook, folder / f"s{student:03}.ipynb")


def seconds(*arguments: object) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - start


def time_page(path: Path) -> None:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.perf_counter()
        page.goto(path.as_uri())
        page.wait_for_selector("article svg")
        opened = time.perf_counter()
        answers = page.locator("section:first-of-type > article").count()
        page.keyboard.type("ja" * answers)  # go to the next answer, and tick every line
        assert page.locator("article[data-state=marked]").count() == answers
        each = (time.perf_counter() - opened) / answers
    size = path.stat().st_size / 1e6
    print(f"written.html: {size:.1f} MB, opens in {opened - start:.1f} s, {each:.2f} s an answer")


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.grading", description=__doc__)
    parser.add_argument("name", nargs="?", default="hw1")
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--otter", type=int, default=10, help="how many of them Otter grades")
    parser.add_argument("--page", type=int, default=120, help="students in the marking page")
    options = parser.parse_args()
    name, size, sample = options.name, options.students, min(options.otter, options.students)
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary)
        print(f"release: {seconds('coursework', 'release', root, name):.1f} s")
        blank = root / name / f"student/{name}.ipynb"
        write_class(source.read(name), blank, root / "in", size)
        command = "coursework", "grade", name, root / "in", "--out", root / "out"
        ours = seconds(*command)
        print(f"grade: {ours:.1f} s for {size}, {ours / size:.2f} s each")
        print(f"grade again, with nothing changed: {seconds(*command):.1f} s")
        with open(root / "out/grades.csv", encoding="utf-8-sig") as file:
            rows = list(csv.DictReader(file))
        print(f"graded: {sum(row['status'] == 'graded' for row in rows)} of {size}")

        write_class(source.read(name), blank, root / "in", options.page)
        seconds(*command)
        time_page(root / "out/written.html")

        theirs, agreed = 0.0, 0
        for row in rows[:sample]:
            notebook, autograder = (
                root / f"in/{row['student']}.ipynb",
                root / name / "autograder.zip",
            )
            theirs += seconds("otter", "run", "-a", autograder, "-o", root, notebook) / sample
            tests = json.loads((root / "results.json").read_bytes())["tests"]
            agreed += sum(test.get("score", 0) for test in tests) == float(row["auto"])
        print(f"otter run: {theirs:.2f} s each, with the same score for {agreed} of {sample}")
        print(f"throughput: {theirs / (ours / size):.1f} times Otter's")


if __name__ == "__main__":
    main()
