"""Start a worker, give it steps, and stop it when it passes a limit."""

import contextlib
import inspect
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from coursework import CourseworkError
from coursework.authoring.data import Files, write_files
from coursework.running import probes, sandbox, worker

MB = 1 << 20
TICK = 0.1  # seconds between looks at a busy worker


@dataclass(frozen=True)
class Limits:
    seconds: float = 20  # for one statement or check
    memory: int = 2048 * MB
    disk: int = 128 * MB
    processes: int = 32
    sandboxed: bool = True

    @property
    def total_seconds(self) -> float:
        return max(600, 30 * self.seconds)


class Stopped(Exception):
    """A step did not finish, and the worker is gone. Its kind is the limit passed, or "crash"."""

    def __init__(self, kind: str, what_it_did: str) -> None:
        super().__init__(what_it_did)
        self.kind = kind


class Interrupted(Exception):
    """The instructor stopped the run."""


class Worker:
    """One fresh Python process, in a fresh folder."""

    def __init__(self, data: Files, limits: Limits, interrupt: threading.Event) -> None:
        self.limits, self.interrupt = limits, interrupt
        self.folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        home = Path(self.folder.name)
        write_files(data, home)
        command = [sys.executable, "-I", "-X", "utf8", "-c", inspect.getsource(worker)]
        if limits.sandboxed:
            command = sandbox.confine(command, home / "data", limits.disk)
        threads = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
        environment = {"HOME": str(home), "PATH": "", "MPLBACKEND": "agg", **threads}
        pipe = subprocess.PIPE
        self.process: Any = subprocess.Popen(
            command,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            cwd=home,
            env=environment,
            start_new_session=True,
        )
        # Outside a sandbox, the kernel's limit would count the instructor's own processes.
        tasks = 8 * limits.processes * limits.sandboxed
        rules = {"memory": limits.memory, "disk": limits.disk, "processes": tasks}
        try:
            self.ask({"limits": rules, "probes": inspect.getsource(probes)}, seconds=120)
        except Stopped as error:
            advice = f"\n{sandbox.CURES}" * limits.sandboxed
            raise CourseworkError(f"Python did not start: {self.stderr or error}{advice}") from None

    def ask(self, step: dict[str, Any], seconds: float | None = None) -> dict[str, Any]:
        lines: list[bytes] = []

        def exchange() -> None:
            with contextlib.suppress(OSError, ValueError):
                self.process.stdin.write(json.dumps(step).encode() + b"\n")
                self.process.stdin.flush()
                lines.append(self.process.stdout.readline(8 * MB))

        thread = threading.Thread(target=exchange, daemon=True)
        thread.start()
        try:
            self._watch(thread, seconds or self.limits.seconds)
            with contextlib.suppress(ValueError, IndexError, RecursionError):
                if isinstance(reply := json.loads(lines[0]), dict) and "kind" in reply:
                    if reply.get("forked"):  # so that a later, slower step is not blamed
                        self._hold_to_limits(self._family())
                    return reply
            with contextlib.suppress(subprocess.TimeoutExpired):
                if self.process.wait(1) == worker.OUT_OF_MEMORY:
                    raise self._out_of_memory()
            raise Stopped("crash", "crashed Python")
        except BaseException:
            self.close()
            raise

    def _out_of_memory(self) -> Stopped:
        return Stopped("memory", f"passed the memory limit of {self.limits.memory // MB} MB")

    def _watch(self, thread: threading.Thread, seconds: float) -> None:
        """Wait for the reply. Time spent queueing for a busy processor is not the student's."""
        spent, before = 0.0, None
        while True:
            thread.join(TICK)
            if self.interrupt.is_set():
                raise Interrupted
            if not thread.is_alive():
                return
            family = self._family()
            self._hold_to_limits(family)
            used = sum(sum(member["cpu_times"][:4]) for member in family)
            running = any(member["status"] == psutil.STATUS_RUNNING for member in family)
            # A running process is charged a little even so, so that the wait always ends.
            spent += max(used - (before or used), TICK / 20 if running else TICK)
            before = used
            if spent > seconds:
                raise Stopped("time", f"passed the time limit of {seconds:g} s")

    def _hold_to_limits(self, family: list[dict[str, Any]]) -> None:
        if len(family) > self.limits.processes:
            raise Stopped("processes", f"passed the limit of {self.limits.processes} processes")
        if sum(member["memory_info"].rss for member in family) > self.limits.memory:
            raise self._out_of_memory()

    def _family(self) -> list[dict[str, Any]]:
        members, family = [], []
        with contextlib.suppress(psutil.Error):
            first = psutil.Process(self.process.pid)
            members = [first, *first.children(recursive=True)]
        for member in members:
            with contextlib.suppress(psutil.Error):
                family.append(member.as_dict(["memory_info", "cpu_times", "status"]))
        return [member for member in family if None not in member.values()]

    def close(self) -> None:
        if self.process.stderr.closed:
            return
        with contextlib.suppress(OSError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        os.set_blocking(self.process.stderr.fileno(), False)
        self.stderr = (self.process.stderr.read(4000) or b"").decode(errors="replace").strip()
        # Closing the raw files does not wait for a thread that is still reading.
        for stream in self.process.stdin, self.process.stdout, self.process.stderr:
            stream.raw.close()
        self.folder.cleanup()
