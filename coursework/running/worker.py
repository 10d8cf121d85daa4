"""The process in which a student's code runs: it reads a step, carries it out and replies.

It is started from its source text, with no access to the rest of this package. It is never told
what a check should return.
"""

import ast
import contextlib
import dis
import inspect
import json
import os
import re
import resource
import sys
import types
from typing import Any

OUT_OF_MEMORY = 77

#: Its "kind" says how the step ended. Any kind but "done" and "result" has a "problem" in words.
Reply = dict[str, Any]


def limit(memory: int, disk: int, processes: int) -> None:
    limits = {resource.RLIMIT_FSIZE: disk, resource.RLIMIT_CORE: 0}
    if sys.platform == "linux":
        limits[resource.RLIMIT_AS] = memory
    if processes:
        limits[resource.RLIMIT_NPROC] = processes
    for kind, value in limits.items():
        resource.setrlimit(kind, (value, value))


class Kernel:
    """IPython, run a statement at a time. Shell commands and exit() do nothing."""

    def __init__(self, probes: str) -> None:
        from IPython.core.interactiveshell import InteractiveShell
        from traitlets.config import Config

        def nothing(*arguments: Any, **options: Any) -> None:
            pass

        self.tools: dict[str, Any] = {}
        exec(probes, self.tools)
        config = Config(HistoryManager={"enabled": False})
        shell: Any = InteractiveShell.instance(config=config)
        shell.system = shell.getoutput = shell.enable_gui = nothing
        self.shell = shell
        self.names = self.shell.user_ns
        self.names.update(exit=nothing, quit=nothing, grader=self._stand_in_for_otter())
        sys.path.append("")  # for a module that the notebook writes
        self.home = os.getcwd()
        self.file = ""
        self.statements: list[ast.stmt] = []
        self.checked: list[str | None] = []
        self.forked = False
        os.register_at_fork(before=lambda: setattr(self, "forked", True))
        self.bound: dict[str, tuple[Any, int]] = {}  # a name's value, and the step that gave it

    def _stand_in_for_otter(self) -> Any:
        """A grader that only notes which question was to be checked. None means all of them."""

        def check(question: Any = None, global_env: Any = None) -> None:
            self.checked.append(question and str(question))

        grader = types.SimpleNamespace(check=check, check_all=check, export=lambda *a, **k: None)
        otter: Any = types.ModuleType("otter")
        otter.Notebook = lambda *arguments, **options: grader
        sys.modules["otter"] = otter
        return grader

    def read(self, cell: str, number: int) -> Reply:
        """Take in a cell, and list its statements."""
        # These magics would make one statement of the cell, and change only what it prints.
        python = self.shell.transform_cell(re.sub(r"\A\s*%%(time|capture) *\n", "#\n", cell))
        self.shell.execution_count = number
        self.shell.history_manager.store_inputs(number, python, cell)
        self.file = self.shell.compile.cache(python, number, raw_code=cell)
        self.statements = self.shell.compile.ast_parse(python, self.file).body
        lines = python.split("\n")
        return {"statements": [[s.lineno, lines[s.lineno - 1][:60]] for s in self.statements]}

    def run(self, index: int, stamp: int) -> Reply:
        """Run one statement of the latest cell. The shell's compiler remembers __future__."""
        node, compiler = self.statements[index], self.shell.compile
        with compiler.extra_flags(ast.PyCF_ALLOW_TOP_LEVEL_AWAIT):
            if isinstance(node, ast.Expr) and node is self.statements[-1]:  # it becomes _
                code = compiler(ast.Interactive([node]), self.file, "single")
            else:
                code = compiler(ast.Module([node], []), self.file, "exec")
        try:
            with self.shell.display_trap:
                if coroutine := eval(code, self.names):
                    self.shell.loop_runner(coroutine)
        finally:
            self.bound = {
                name: old if (old := self.bound.get(name)) and old[0] is value else (value, stamp)
                for name, value in self.names.items()
            }
        return {}

    def trace(self, names: list[str]) -> Reply:
        """The step that bound each of these names, and each name that their code refers to."""
        stamps, pending = {}, list(names)
        while pending:
            if (name := pending.pop()) in self.bound and name not in stamps:
                value, stamps[name] = self.bound[name]
                members = vars(value).values() if isinstance(value, type) else [value]
                for function in map(inspect.unwrap, filter(callable, members)):
                    if getattr(function, "__globals__", None) is self.names:
                        pending += global_names(function.__code__)
        return {"stamps": stamps}

    def observe(self, source: str, name: str) -> Reply:
        scope = dict(self.tools)
        exec(source, scope)
        with contextlib.chdir(self.home):
            return self.tools["observe"](scope[name], self.names)

    def carry_out(self, kind: str, **details: Any) -> Reply:
        self.checked, self.forked = [], False
        try:
            with self.shell.builtin_trap:
                reply = {"kind": "done"} | getattr(self, kind)(**details)
        except MemoryError:  # start afresh, so that what filled the memory does not spoil the rest
            os._exit(OUT_OF_MEMORY)
        except SyntaxError as error:
            problem = f"syntax error in line {error.lineno}: {error.msg}"
            reply = {"kind": "syntax", "problem": problem}
        except BaseException as error:
            missing = isinstance(error, ModuleNotFoundError | FileNotFoundError)
            problem = f"{type(error).__name__}: {str(error)[:500]}"
            reply = {"kind": "missing" if missing else "exception", "problem": problem}
        return reply | {"checked": self.checked, "forked": self.forked}


def global_names(code: types.CodeType) -> list[str]:
    names = [step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"]
    inner = [value for value in code.co_consts if isinstance(value, types.CodeType)]
    return names + [name for value in inner for name in global_names(value)]


def main() -> None:
    steps, replies, me = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w"), os.getpid()
    loads, dumps = json.loads, json.dumps
    start = loads(steps.readline())
    limit(**start["limits"])
    kernel = Kernel(start["probes"])
    for stream in range(3):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    reply: Reply = {"kind": "done"}
    while os.getpid() == me:  # a copy made by fork() must not reply too
        replies.write(dumps(reply) + "\n")
        replies.flush()
        if not (line := steps.readline()):
            break
        reply = kernel.carry_out(**loads(line))
    os._exit(0)


if __name__ == "__main__":
    main()
