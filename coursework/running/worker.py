"""The process in which a student's code runs: it reads a step, carries it out and replies.

It is started from its source text, with no access to the rest of this package. It is never told
what a check should return.
"""

import ast
import json
import os
import resource
import sys
import types
from typing import Any

OUT_OF_MEMORY = 77


def limit(memory: int, disk: int, processes: int) -> None:
    limits = {resource.RLIMIT_FSIZE: disk, resource.RLIMIT_CORE: 0}
    if sys.platform == "linux":
        limits[resource.RLIMIT_AS] = memory
    if processes:
        limits[resource.RLIMIT_NPROC] = processes
    for kind, value in limits.items():
        resource.setrlimit(kind, (value, value))


def notebook_shell() -> Any:
    """IPython, in which self-checks, shell commands and exit() do nothing."""
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    def nothing(*arguments: Any, **options: Any) -> None:
        pass

    shell: Any = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    shell.system = shell.enable_gui = nothing
    shell.user_ns.update(exit=nothing, quit=nothing)
    grader = types.SimpleNamespace(check=nothing, check_all=nothing, export=nothing)
    otter: Any = types.ModuleType("otter")
    otter.Notebook = lambda *arguments, **options: grader
    sys.modules["otter"], shell.user_ns["grader"] = otter, grader
    return shell


def carry_out(step: dict[str, Any], shell: Any, tools: dict[str, Any]) -> dict[str, Any]:
    try:
        if "split" in step:
            tree = ast.parse(shell.transform_cell(step["split"]))
            return {"statements": [[node.lineno, ast.unparse(node)] for node in tree.body]}
        if "run" in step:
            with shell.builtin_trap:
                exec(step["run"], shell.user_ns)
            return {}
        scope = dict(tools)
        exec(step["check"], scope)
        return tools["observe"](scope[step["name"]], shell.user_ns)
    except MemoryError:  # start afresh, so that what filled the memory does not spoil the rest
        os._exit(OUT_OF_MEMORY)
    except SyntaxError as error:
        return {"problem": f"syntax error in line {error.lineno}: {error.msg}"}
    except BaseException as error:
        return {"problem": f"{type(error).__name__}: {str(error)[:500]}"}


def main() -> None:
    steps, replies, me = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w"), os.getpid()
    loads, dumps = json.loads, json.dumps
    start = loads(steps.readline())
    limit(**start["limits"])
    tools: dict[str, Any] = {}
    exec(start["probes"], tools)
    shell = notebook_shell()
    for stream in range(3):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    reply: dict[str, Any] = {}
    while os.getpid() == me:  # a copy made by fork() must not reply too
        replies.write(dumps(reply) + "\n")
        replies.flush()
        if not (line := steps.readline()):
            break
        reply = carry_out(loads(line), shell, tools)
    os._exit(0)


if __name__ == "__main__":
    main()
