"""Render what a student put in a cell: its text, its pictures and its outputs."""

import html
import re
from dataclasses import dataclass
from typing import Any

from coursework.grading.reading import markup
from coursework.grading.reading.markup import Renderer

MAX_CHARACTERS = 50_000
MAX_OUTPUT = 5000
MAX_PICTURES_MB = 20

CUT = '<p class="bad">This is too long to show in full. Open the notebook.</p>'


@dataclass
class Block:
    kind: str  # the type of its cell
    text: str  # as typed
    html: str
    unclear: bool = False  # which question it answers


def text_of(value: Any) -> str:
    """A notebook stores text whole, or as a list of lines."""
    return "".join(map(str, value)) if isinstance(value, str | list) else ""


def attachments(cell: dict[str, Any]) -> dict[str, str]:
    stored = cell.get("attachments")
    bundles = stored.items() if isinstance(stored, dict) else []
    return {f"attachment:{name}": _picture(bundle) for name, bundle in bundles if _picture(bundle)}


def markdown(text: str, pictures: dict[str, str], renderer: Renderer) -> Block:
    shown = renderer.markdown(text[:MAX_CHARACTERS], pictures) + CUT * (len(text) > MAX_CHARACTERS)
    return Block("markdown", text[:MAX_CHARACTERS], shown)


def verbatim(cell: dict[str, Any], renderer: Renderer) -> Block:
    """A code cell with its outputs, or a raw cell."""
    outputs = cell.get("outputs")
    shown = [_pre(cell["source"], MAX_CHARACTERS)]
    for output in outputs if isinstance(outputs, list) else []:
        if isinstance(output, dict):
            shown.append(f'<div class="output">{_output(output, renderer)}</div>')
    kind = "code" if cell["cell_type"] == "code" else "raw"
    return Block(kind, cell["source"][:MAX_CHARACTERS], "".join(shown))


def bounded(blocks: list[Block]) -> list[Block]:
    """As many of the blocks as the limits allow, and then a warning."""
    characters = size = 0
    for i, block in enumerate(blocks):
        characters, size = characters + len(block.text), size + len(block.html)
        if size > MAX_PICTURES_MB << 20 or characters > MAX_CHARACTERS:
            text = block.text[: max(0, MAX_CHARACTERS - characters + len(block.text))]
            return [*blocks[:i], Block("raw", text, _pre(text, len(text)) + CUT, block.unclear)]
    return blocks


def _pre(text: str, most: int) -> str:
    plain = re.sub(r"\x1b\[[\d;]*m", "", text[:most])
    return f"<pre>{html.escape(plain)}</pre>" * bool(plain.strip()) + CUT * (len(text) > most)


def _picture(bundle: Any) -> str:
    for kind in markup.PICTURE_TYPES.values():
        if isinstance(bundle, dict) and (data := text_of(bundle.get(f"image/{kind}"))):
            return markup.picture(kind, data.encode(errors="replace") if "<" in data else data)
    return ""


def _output(output: dict[str, Any], renderer: Renderer) -> str:
    data = output["data"] if isinstance(output.get("data"), dict) else {}
    if picture := _picture(data):
        return f'<img src="{picture}" alt="A picture drawn by the code above">'
    if text := text_of(data.get("text/markdown") or data.get("text/latex")):
        return markdown(text, {}, renderer).html
    if page := text_of(data.get("text/html")):
        pictures: dict[str, str] = {}
        page = markup.without_pasted(page, pictures)
        shown = renderer.clean(page[:MAX_CHARACTERS], pictures) + CUT * (len(page) > MAX_CHARACTERS)
        if shown.strip():
            return shown
    error = f"{output['ename']}: {output.get('evalue')}" if "ename" in output else ""
    return _pre(text_of(output.get("text") or data.get("text/plain") or error), MAX_OUTPUT)
