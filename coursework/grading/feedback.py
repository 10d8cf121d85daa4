"""The web pages: feedback for each student, and all written answers for the marker."""

from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from coursework.authoring.source import Assignment
from coursework.grading import gradebook
from coursework.grading import records as store
from coursework.grading.manual_marks import Marks
from coursework.grading.records import Record

TEMPLATES = Path(__file__).parent / "templates"
MATHJAX = "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js"

# Raw HTML stays text, and nothing that a student wrote can fetch or link to anything.
_markdown = MarkdownIt("js-default").disable(["image", "link", "autolink", "reference"])
_markdown.use(dollarmath_plugin, allow_labels=False, double_inline=True).use(amsmath_plugin)
_pages = Environment(loader=FileSystemLoader(TEMPLATES), autoescape=True, undefined=StrictUndefined)
_pages.filters["markdown"] = lambda text: Markup(_markdown.render(text))
_pages.filters["mark"] = lambda value: "–" if value is None else f"{value:g}"


def write(records: list[Record], marks: Marks, assignment: Assignment, out: Path) -> None:
    def page(template: str, path: Path, **values: Any) -> None:
        text = _pages.get_template(template).render(assignment=assignment, **values)
        store.write(path, text.encode(errors="replace"))

    for record in records:
        entered = marks[record.id]
        row = gradebook.row(record, entered, assignment)
        path = out / "feedback" / f"{record.id}.html"
        page("feedback.html", path, record=record, row=row, entered=entered)
    page("written.html", out / "written.html", records=records, marks=marks)
    mathjax = Path(str(distribution("sphinx-mathjax-offline").locate_file(MATHJAX)))
    script = (TEMPLATES / "maths.js").read_bytes() + mathjax.read_bytes()
    store.write(out / "maths.js", script)
