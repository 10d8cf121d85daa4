"""Time the grading of a class, beside `otter run` on one notebook after another."""

import argparse
import csv
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat

from coursework.authoring import source


def write_class(assignment: source.Assignment, handout: Path, folder: Path, size: int) -> None:
    """Each student has a seeded mixture of right answers, known mistakes and blanks."""
    folder.mkdir()
    chance = random.Random(0)
    for student in range(size):
        notebook = nbformat.read(handout, 4)
        for question in assignment.coded:
            right = chance.choice([question.parts["solution"], *question.right_answers()])
            wrong = chance.choice(question.wrong_answers())[1]
            cell = next(c for c in notebook.cells if c.source == question.parts["starter"])
            (cell.source,) = chance.choices([right, wrong, cell.source], [80, 15, 5])
        nbformat.write(notebook, folder / f"s{student:03}.ipynb")


def seconds(*arguments: object) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.grading", description=__doc__)
    parser.add_argument("name", nargs="?", default="hw1")
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--otter", type=int, default=10, help="how many of them Otter grades")
    options = parser.parse_args()
    name, size, sample = options.name, options.students, min(options.otter, options.students)
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary)
        print(f"release: {seconds('coursework', 'release', root, name):.1f} s")
        write_class(source.read(name), root / name / f"student/{name}.ipynb", root / "in", size)
        command = "coursework", "grade", name, root / "in", "--out", root / "out"
        ours = seconds(*command)
        print(f"grade: {ours:.1f} s for {size}, {ours / size:.2f} s each")
        print(f"grade again, with nothing changed: {seconds(*command):.1f} s")
        with open(root / "out/grades.csv", encoding="utf-8-sig") as file:
            rows = list(csv.DictReader(file))
        print(f"graded: {sum(row['status'] == 'graded' for row in rows)} of {size}")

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
