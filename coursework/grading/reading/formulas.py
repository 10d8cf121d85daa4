"""Find the formulas in a cell by Jupyter's rule, which takes them out before reading Markdown."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_CODE = r"^ {0,3}(?P<fence>```+|~~~+)[^`\n]*\n(?s:.*?)(?:^ {0,3}(?P=fence)|\Z)"
_CODE += r"|(?<!`)(?P<ticks>`+)(?!`)[^\n]{0,2000}?[^`\n](?P=ticks)(?!`)"
_TOKEN = re.compile(
    _CODE + r"|\\\\[][()]|\\[\\{}$]|\$\$?|\\(?:begin|end)\{[a-zA-Z]+\*?\}|[{}]|\n[ \t]*\n", re.M
)
_CLOSERS = {"$": "$", "$$": "$$", "\\\\(": "\\\\)", "\\\\[": "\\\\]"}


@dataclass(frozen=True)
class Formula:
    tex: str
    display: bool
    typed: str


def split(text: str) -> Iterator[str | Formula]:
    """The text and the formulas, in order. A formula cannot run past a blank line."""
    done = at = 0
    while token := _TOKEN.search(text, at):
        at, opener = token.end(), token[0]
        environment = opener.startswith("\\begin")
        if not environment and opener not in _CLOSERS:
            continue
        closer = opener.replace("begin", "end", 1) if environment else _CLOSERS[opener]
        at, closed = _close(text, at, closer)
        if closed:
            typed = text[token.start() : at]
            tex = typed if environment else typed[len(opener) : -len(closer)]
            yield text[done : token.start()]
            yield Formula(tex, opener not in ("$", "\\\\("), typed)
            done = at
    yield text[done:]


def _close(text: str, start: int, closer: str) -> tuple[int, bool]:
    """Where the formula ends: at a closer outside braces, or else at the paragraph's last one."""
    depth, last, end = 0, None, len(text)
    for token in _TOKEN.finditer(text, start):
        if token[0] == closer or (closer == "$" and token[0] == "$$"):
            last = token.start() + len(closer)
            if not depth:
                break
        elif token[0].isspace():
            end = token.start()
            break
        depth = max(0, depth + (token[0] == "{") - (token[0] == "}"))
    return last or end, last is not None
