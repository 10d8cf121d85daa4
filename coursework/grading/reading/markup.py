"""Turn Markdown into HTML as JupyterLab does, but with nothing that can run, fetch or hide."""

import base64
import html
import re
import secrets
import string
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

import nh3
from markdown_it import MarkdownIt

from coursework.grading.reading import formulas
from coursework.grading.reading.formulas import Formula
from coursework.grading.reading.macros import Macros

PICTURE_TYPES = {"png": "png", "jpg": "jpeg", "jpeg": "jpeg", "gif": "gif", "webp": "webp"}
PICTURE_TYPES |= {"bmp": "bmp", "svg": "svg+xml"}
FORMULA = re.compile(r'<span class="math( display)?">([^<]*)</span>')

_TAG = (
    "b|big|blockquote|br|caption|center|code|dd|del|div|dl|dt|em|font|h1|h2|h3|h4|h5|h6|hr|i|img|"
    "ins|kbd|li|mark|ol|p|pre|s|small|span|strike|strong|sub|sup|table|tbody|td|tfoot|th|thead|"
    "tr|tt|u|ul"
)
_ATTRIBUTES = {"img": {"src", "alt", "width"}, "ol": {"start"}}
_ATTRIBUTES |= {cell: {"colspan", "rowspan"} for cell in ("td", "th")}
_OTHER_TAG = re.compile(rf"(?i)<(?!/?(?:{_TAG})(?:\s[^<>]*)?/?>)")
_PASTED = re.compile(r"data:image/[a-z+]+;base64,[A-Za-z0-9+/]+(?:\n[A-Za-z0-9+/]+)*=*")
# A word that no student can guess stands in for each formula while the Markdown is read.
_SECRET = f"@{secrets.token_hex(8)}@"
_HELD = re.compile(rf"{_SECRET}\d+@")


def _raw(self: Any, tokens: Any, i: int, *_: Any) -> str:
    """Any other tag is shown as text, so that the sanitiser drops no words."""
    return _OTHER_TAG.sub("&lt;", tokens[i].content)


def _address(self: Any, tokens: Any, i: int, *_: Any) -> str:
    """A link is shown with its address, and leads nowhere."""
    opening = next(token for token in reversed(tokens[:i]) if token.type == "link_open")
    return "" if opening.markup else f" ({html.escape(opening.attrs['href'])})"


_markdown = MarkdownIt("js-default", {"html": True})
_markdown.add_render_rule("html_block", _raw)
_markdown.add_render_rule("html_inline", _raw)
_markdown.add_render_rule("link_close", _address)


def picture(kind: str, content: bytes | str) -> str:
    """A data address, from bytes or from base64."""
    text = base64.b64encode(content).decode() if isinstance(content, bytes) else content
    return f"data:image/{kind};base64,{re.sub('[^A-Za-z0-9+/=]+', '', text)}"


def without_pasted(text: str, pictures: dict[str, str]) -> str:
    """The text with a short name for each picture pasted into it, which joins ``pictures``."""

    def name(match: re.Match[str]) -> str:
        pictures[address := f"attachment:pasted-{len(pictures) + 1}"] = "".join(match[0].split())
        return address

    return _PASTED.sub(name, text)


class Renderer:
    """For one notebook, whose macros it remembers. ``files`` holds the pictures beside it."""

    def __init__(self, files: Mapping[str, str] | None = None) -> None:
        self.files, self.macros = files or {}, Macros()
        self.missing: list[str] = []

    def markdown(self, text: str, attachments: Mapping[str, str] | None = None) -> str:
        pictures, pieces = dict(attachments or {}), []
        held: dict[str, Formula] = {}
        for piece in formulas.split(without_pasted(text, pictures)):
            if isinstance(piece, Formula):
                held[name := f"{_SECRET}{len(held)}@"] = piece
            pieces.append(piece if isinstance(piece, str) else name)
        page = self.clean(_markdown.render("".join(pieces)), pictures)

        def restore(match: re.Match[str]) -> str:
            if match[1]:  # it turned out to be in code, and so is no formula
                return _HELD.sub(lambda inner: html.escape(held[inner[0]].typed), match[1])
            return self.formula(held[match[0]])

        return re.sub(rf"(?s)(<code>.*?</code>)|{_HELD.pattern}", restore, page)

    def plain(self, text: str) -> str:
        """Text as it was typed, but for its formulas."""
        pieces = formulas.split(text)
        return "".join(html.escape(p) if isinstance(p, str) else self.formula(p) for p in pieces)

    def formula(self, formula: Formula) -> str:
        try:
            tex = self.macros.expand(formula.tex)
        except ValueError:
            return f'<code class="bad">{html.escape(formula.typed)}</code>'
        kind = "math display" if formula.display else "math"
        return f'<span class="{kind}">{html.escape(tex)}</span>' if tex.strip() else ""

    def clean(self, page: str, pictures: Mapping[str, str]) -> str:
        """Safe HTML, in which every picture is embedded or else said to be missing."""

        def attribute(tag: str, name: str, value: str) -> str:
            return re.sub("[<>]", "", _HELD.sub("", value))

        def embed(match: re.Match[str]) -> str:
            source = re.search(r' src="([^"]*)"', match[0])
            address = unquote(html.unescape(source[1])) if source else ""
            beside = None if "://" in address else self.files.get(re.split(r"[/\\]", address)[-1])
            if source and (data := pictures.get(address) or beside):
                return match[0].replace(source[0], f' src="{data}"')
            self.missing.append(address[:80])
            return f'<b class="bad">[A picture is missing: {html.escape(address[:200])}]</b>'

        safe = nh3.clean(  # a scheme of one letter is a drive in Windows
            page,
            tags=set(_TAG.split("|")),
            attributes=_ATTRIBUTES | {"*": set()},
            attribute_filter=attribute,
            url_schemes={"attachment", "http", "https", "file", "blob", *string.ascii_lowercase},
        )
        return re.sub(r"<img[^>]*>", embed, safe)
