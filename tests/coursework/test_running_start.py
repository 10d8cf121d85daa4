"""The sandbox starts from any usual Python, and says what to do when it cannot."""

import os
import site
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from coursework import CourseworkError
from tools.pages import ROOT

pytest.importorskip("resource", reason="Grading needs a POSIX system.")

from coursework.running.supervisor import Limits, Worker


@pytest.mark.system
def test_the_sandbox_starts_from_a_link_to_a_link_and_hides_their_neighbours(tmp_path):
    installed = Path(sys.executable).resolve()
    (tmp_path / "minor").symlink_to(installed.parent.parent)
    for link, target in [
        ("local/bin/python3.x", tmp_path / "minor/bin" / installed.name),
        ("shims/python3", "../local/bin/python3.x"),
        ("venv/bin/python", tmp_path / "shims/python3"),
        ("venv/bin/python3", "python"),
    ]:
        (tmp_path / link).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / link).symlink_to(target)
    (tmp_path / "local/bin/secret").write_text("private")
    (tmp_path / "venv/pyvenv.cfg").write_text(f"home = {tmp_path / 'shims'}\n")
    (tmp_path / "venv/lib").symlink_to(Path(site.getsitepackages()[0]).parents[1])
    cell = f"open({str(tmp_path / 'local/bin/secret')!r})"
    script = f"""
import threading
from coursework.running.supervisor import Limits, Worker
worker = Worker(dict(), Limits(), threading.Event())
worker.ask(dict(kind="read", cell={cell!r}, number=1))
print(worker.ask(dict(kind="run", index=0, stamp=1))["kind"])
worker.close()
"""
    command = [tmp_path / "venv/bin/python3", "-c", script]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.stdout == "missing\n", done.stderr


@pytest.mark.parametrize(
    "complaint", ["Failed RTM_NEWADDR", "setting up uid map: Permission denied"]
)
def test_apparmors_refusal_is_answered_first_with_its_cure(tmp_path, monkeypatch, complaint):
    (tmp_path / "bwrap").write_text(f"#!/bin/sh\necho 'bwrap: {complaint}' >&2\nexit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    with pytest.raises(CourseworkError, match=f"bwrap: {complaint}") as error:
        Worker({}, Limits(), threading.Event())
    advice = str(error.value).partition("\n")[2]
    assert (
        advice.index(complaint) < advice.index("bwrap-userns-restrict") < advice.index("Gradescope")
    )
