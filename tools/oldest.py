"""Print requirements.txt as constraints for pip, with the oldest versions that readers may have.

They are the lower bounds in pyproject.toml of the packages that the library and the chapters
import. Everything else, such as pytest and Jupyter, keeps its pin.
"""

import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]

#: What the chapters import, besides the library and its dependencies.
CHAPTER_PACKAGES = ("mpmath", "statsmodels", "sympy")


def _name(requirement: str) -> str:
    return re.split(r"[^\w.-]", requirement)[0]


def lower_bounds(root: Path = ROOT) -> dict[str, str]:
    """The oldest version that we promise of each package that a notebook may import."""
    project = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    book = project["optional-dependencies"]["book"]
    bounds = {}
    for requirement in project["dependencies"] + [r for r in book if _name(r) in CHAPTER_PACKAGES]:
        bound = re.search(r">=([\d.]+)", requirement)
        if not bound:
            raise ValueError(f"pyproject.toml: give {requirement} a lower bound, with >=")
        bounds[_name(requirement)] = bound[1]
    return bounds


def constraints(root: Path = ROOT) -> list[str]:
    """One line for each package: its lower bound if readers import it, and otherwise its pin."""
    bounds = lower_bounds(root)
    lines = (root / "requirements.txt").read_text(encoding="utf-8").splitlines()
    pins = [line for line in lines if "==" in line and _name(line) not in bounds]
    return [f"{name}=={version}" for name, version in bounds.items()] + pins


if __name__ == "__main__":
    print(*constraints(), sep="\n")
