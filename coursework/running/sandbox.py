"""Confine a command with bubblewrap: no network, and of the disk only Python and its libraries."""

import os
import shutil
import sys
from pathlib import Path

from coursework import CourseworkError

HOME = "/home/student"

CHOICES = """\
Students' code is not run without a sandbox. You can:
  1. install bubblewrap 0.8 or later on Linux or WSL 2 (sudo apt install bubblewrap);
  2. upload autograder.zip to Gradescope, or give it to `otter grade`, which uses Docker;
  3. pass --no-sandbox, which lets that code use your files and network as you can."""

CURES = f"""\
If that says "Failed RTM_NEWADDR" or "setting up uid map: Permission denied", as on Ubuntu 24.04,
AppArmor is stopping bubblewrap. Load its profile, once, and run this command again:
  sudo apt install apparmor-profiles
  sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/
  sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict

If it says anything else, this machine has no working sandbox.
{CHOICES}"""


def _links() -> list[Path]:
    """The chain of symbolic links that leads from this Python's name to its file."""
    links, path = [], Path(sys.executable)
    while path.is_symlink():
        links.append(path)
        path = Path(os.path.normpath(path.parent.resolve() / path.readlink()))
    return [*links, path]


def visible() -> list[Path]:
    """All that the sandbox sees of this machine."""
    paths = [Path(name) for name in ("/usr/lib", "/usr/lib64", "/lib", "/lib64")]
    paths += [Path("/etc/ld.so.cache"), Path("/etc/alternatives")]
    installed = Path(sys.executable).resolve().parent.parent
    for prefix in Path(sys.base_prefix), installed, Path(sys.prefix):
        paths += [prefix / name for name in ("bin", "lib", "lib64", "pyvenv.cfg")]
    return [path for path in dict.fromkeys(paths) if path.exists()]


def require(private: list[Path]) -> None:
    """Stop unless there is a sandbox, and it would hide these paths."""
    if not shutil.which("bwrap"):
        raise CourseworkError(f"bubblewrap (bwrap) was not found.\n{CHOICES}")
    for path in private:
        for shown in visible():
            if path.resolve().is_relative_to(shown.resolve()):
                raise CourseworkError(f"Students' code can read {shown}. Move {path} out of it.")


def confine(command: list[str], data: Path, disk: int) -> list[str]:
    """The command, with an empty home that holds the data, and ``disk`` bytes to write in."""
    words = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--unshare-user"]
    words += ["--disable-userns", "--cap-drop", "ALL", "--die-with-parent", "--new-session"]
    words += ["--proc", "/proc", "--dev", "/dev"]
    for scratch in "/tmp", HOME:
        words += ["--size", str(disk // 2), "--tmpfs", scratch]
    shown = visible()
    for path in shown:
        words += ["--ro-bind", str(path), str(path)]
    for link in _links():  # such as ~/.local/bin/python3, whose neighbours stay hidden
        if not any(map(link.is_relative_to, shown)):
            words += ["--symlink", str(link.resolve()), str(link)]
    words += ["--ro-bind-try", str(data), f"{HOME}/data", "--chdir", HOME, "--setenv", "HOME", HOME]
    for folder in "/proc", "/dev", "/":
        words += ["--remount-ro", folder]
    return [*words, *command]
