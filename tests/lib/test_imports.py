"""Imports run one way. The rules are read from the syntax tree, so lazy imports count too."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
LIBRARY = "softmax_lib"
OTHER_FOLDERS = {"benchmarks", "book", "conftest", "coursework", "notebooks", "tests", "tools"}
FIT_A_MODEL = {"estimator", "fits", "inference", "separation"}


def imports(source, package):
    """Each name that the source imports, in full, as "softmax_lib._solver.objective.gram"."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def read(path):
    parts = path.relative_to(ROOT).with_suffix("").parts
    names = set(imports(path.read_text(encoding="utf-8"), ".".join(parts[:-1])))
    return ".".join(parts).removesuffix(".__init__"), names


MODULES = dict(map(read, sorted((ROOT / LIBRARY).rglob("*.py"))))


def module_of(name):
    """The library's module that holds the name."""
    return name if name in MODULES else module_of(name.rpartition(".")[0])


def broken_rule(module, name):
    """The rule that a module breaks by importing the name, if any."""
    top, there, *_ = [*name.split("."), ""]
    here = [*module.split("."), ""][1]
    if top != LIBRARY:
        return "the library knows nothing of the other folders" if top in OTHER_FOLDERS else None
    if here.startswith("_") and not there.startswith("_"):
        return "private code imports no public module"
    if there == "_solver" != here:
        if here not in FIT_A_MODEL:
            return "only the modules that fit a model import the solver"
        if module_of(name) != f"{LIBRARY}._solver":
            return "the solver is imported only through its __init__"
    return None


@pytest.mark.parametrize("module", MODULES)
def test_imports_run_one_way(module):
    faults = [f"{name}: {rule}" for name in MODULES[module] if (rule := broken_rule(module, name))]
    assert not faults, "\n".join(sorted(faults))


@pytest.mark.parametrize(
    "module, source, rule",
    [
        ("plots", "import tools.pages", "other folders"),
        ("_checks.arrays", "def f():\n    from ..functions import softmax", "no public"),
        ("_solver.objective", "from softmax_lib import softmax", "no public"),
        ("_solver.objective", "import softmax_lib", "no public"),
        ("_checks.arrays", "from softmax_lib import _solver", "fit a model"),
        ("scores", "from softmax_lib._solver import fit", "fit a model"),
        ("fits", "from softmax_lib._solver import objective", "__init__"),
        ("fits", "from ._solver.objective import Objective", "__init__"),
    ],
)
def test_each_way_of_breaking_a_rule_is_seen(module, source, rule):
    module = f"{LIBRARY}.{module}"
    (name,) = imports(source, module.rpartition(".")[0])
    assert rule in broken_rule(module, name)


def test_no_modules_import_each_other_in_a_circle():
    graph = {
        module: {module_of(name) for name in names if name.split(".")[0] == LIBRARY}
        for module, names in MODULES.items()
    }
    order = list(TopologicalSorter(graph).static_order())  # raises CycleError, naming the circle
    assert order.index(f"{LIBRARY}.functions") < order.index(f"{LIBRARY}.likelihood")


def test_importing_the_library_loads_no_heavy_package():
    code = "import sys; from softmax_lib import softmax; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert "numpy" in loaded
    assert not {"formulaic", "matplotlib", "pandas", "scipy", "sklearn"} & set(loaded)
