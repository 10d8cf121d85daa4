"""What `make test-oldest` tests is what pyproject.toml promises, and covers what readers import."""

import ast
import subprocess
import sys

import nbformat
import pytest
from packaging.version import Version

from tools.oldest import ROOT, constraints, lower_bounds
from tools.pages import read_pages

COLAB = {
    "matplotlib": "3.10.0",
    "numpy": "2.1.3",
    "pandas": "2.2.3",
    "scikit-learn": "1.6.1",
    "scipy": "1.16.3",
}


def project(folder, dependencies):
    (folder / "pyproject.toml").write_text(
        f"[project]\ndependencies = {dependencies}\n"
        'optional-dependencies.book = ["jupyterlab>=4.2", "sympy>=1.13,<2"]'
    )
    (folder / "requirements.txt").write_text(
        "jupyterlab==4.7.0\nnumpy==2.4.6 ; python_full_version < '3.12'\nsympy==1.14\n-e .\n"
    )
    return folder


def test_what_readers_import_is_held_to_its_lower_bound_and_the_rest_to_its_pin(tmp_path):
    expected = ["numpy==2.0", "sympy==1.13", "jupyterlab==4.7.0"]
    assert constraints(project(tmp_path, ["numpy>=2.0"])) == expected


def test_a_dependency_with_no_lower_bound_is_refused(tmp_path):
    with pytest.raises(ValueError, match="give numpy a lower bound"):
        constraints(project(tmp_path, ["numpy"]))


@pytest.mark.parametrize("name", COLAB)
def test_installing_on_colab_replaces_none_of_its_packages(name):
    assert Version(lower_bounds()[name]) <= Version(COLAB[name])


def test_the_chapters_import_only_what_colab_is_told_to_install_and_the_oldest_run_tests():
    cells = [cell for page in read_pages() for cell in page.cells() if cell.cell_type == "code"]
    nodes = [node for cell in cells for node in ast.walk(ast.parse(cell.source))]
    modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [name.name for node in nodes if isinstance(node, ast.Import) for name in node.names]
    packages = {module.split(".")[0].replace("sklearn", "scikit-learn") for module in modules}
    assert packages - sys.stdlib_module_names - lower_bounds().keys() == {"softmax_lib"}


@pytest.mark.oldest
@pytest.mark.slow
def test_the_notebooks_kernel_has_the_oldest_versions(tmp_path):
    cell = nbformat.v4.new_code_cell(
        "from importlib.metadata import version\n"
        "from packaging.version import Version\n"
        f"for name, bound in {lower_bounds()}.items():\n"
        "    assert Version(version(name)) == Version(bound), (name, version(name))"
    )
    chapter = nbformat.read(next(ROOT.glob("notebooks/01-*.ipynb")), 4)
    path = tmp_path / "versions.ipynb"
    nbformat.write(nbformat.v4.new_notebook(cells=[cell], metadata=chapter.metadata), path)
    command = [sys.executable, "-m", "pytest", "-c", ROOT / "pyproject.toml", path]
    result = subprocess.run(command, capture_output=True, text=True)
    assert "1 passed" in result.stdout, result.stdout
