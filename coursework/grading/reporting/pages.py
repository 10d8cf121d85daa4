"""The templates, and what they all use."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape
from markupsafe import Markup

from coursework.grading.reading.markup import Renderer

TEMPLATES = Path(__file__).parent / "templates"

_environment = Environment(
    loader=FileSystemLoader(TEMPLATES),
    autoescape=select_autoescape(["html"]),
    undefined=StrictUndefined,
    trim_blocks=True,
)
_environment.filters["markdown"] = lambda text: Markup(Renderer().markdown(text))
_environment.filters["plain"] = lambda text: Markup(Renderer().plain(text))
_environment.filters["mark"] = lambda value: "–" if value is None else f"{value:g}"


def render(template: str, **values: Any) -> str:
    return _environment.get_template(template).render(**values)
