"""The command line: python -m coursework release, and python -m coursework grade."""

import argparse
import math
import os
import sys
from collections.abc import Callable
from pathlib import Path

from coursework import CourseworkError
from coursework.authoring import source
from coursework.running import sandbox


def _at_least(least: float, kind: type) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= kind(text) < math.inf:
            raise argparse.ArgumentTypeError(f"must be at least {least:g}")
        return kind(text)

    return number


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m coursework", description="Hand out and grade work.")
    commands = parser.add_subparsers(dest="command", required=True)
    release = commands.add_parser("release", help="write handouts, solutions and autograders")
    release.add_argument("out", type=Path, metavar="OUT", help="the folder to write to")
    release.add_argument("names", nargs="*", metavar="NAME", help="such as hw1 (default: all)")

    grade = commands.add_parser("grade", help="grade a class, and merge in the manual marks")
    add = grade.add_argument
    add("name", metavar="NAME", help="such as hw1")
    add("submissions", type=Path, metavar="SUBMISSIONS", help="a folder of notebooks or of folders")
    add("--out", type=Path, required=True, metavar="DIR", help="for grades, feedback and marks")
    add("--student", action="append", metavar="NAME", help="regrade only this one (repeatable)")
    add("--force", action="store_true", help="run unchanged notebooks again too")
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    add("--jobs", type=_at_least(1, int), default=min(cores, 4), help="at once (%(default)s)")
    add("--timeout", type=_at_least(0.1, float), default=20, help="seconds a statement (20)")
    add("--memory", type=_at_least(512, int), default=2048, help="MB a notebook (2048)")
    add("--no-sandbox", action="store_true", help="let students' code use your files and network")
    for command in release, grade:
        command.add_argument(
            "--source",
            type=Path,
            default=source.ASSIGNMENTS,
            metavar="DIR",
            help="a folder of your own versions of the assignments",
        )
    return parser


def _release(options: argparse.Namespace) -> None:
    from coursework.authoring.release import release

    names = options.names or source.names(options.source)
    for assignment in [source.read(name, options.source) for name in names]:
        folder = release(assignment, options.out)
        print(
            f"Hand out {folder / assignment.name}.zip. Keep solution/ and autograder.zip private."
        )


def _grade(options: argparse.Namespace) -> None:
    if os.name != "posix":
        raise CourseworkError(f"On Windows, grade inside WSL 2.\n{sandbox.CHOICES}")
    from coursework.grading.grade import grade
    from coursework.running.supervisor import MB, Limits

    assignment = source.read(options.name, options.source)
    limits = Limits(float(options.timeout), options.memory * MB, sandboxed=not options.no_sandbox)
    folders = options.submissions, options.out
    grade(assignment, *folders, limits, options.jobs, options.student, options.force)


def main(arguments: list[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        (_release if options.command == "release" else _grade)(options)
    except (CourseworkError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Interrupted. Run the same command to carry on.", file=sys.stderr)
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
