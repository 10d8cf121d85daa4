"""Set formulas as MathML, which browsers show with no script and no other file."""

import functools
import html
import re
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element

from coursework.grading.reading.markup import FORMULA

# The converter lacks these, and they differ from what replaces them only in spacing or numbering.
_REWRITES = {
    r"\\(begin|end)\{(?:aligned|align|eqnarray|gathered|gather|multline)\*?\}": r"\\\1{align*}",
    r"\\(?:begin|end)\{equation\*?\}|\\label\{[^{}]*\}|\\no(?:number|tag)\b": " ",
    r"\\operatorname\*": r"\\operatorname",
    r"\\bm\b": r"\\boldsymbol",
}
_UNSAFE = "href", "style", "class", "id", "src"


def typeset(page: str) -> str:
    return FORMULA.sub(lambda match: _formula(html.unescape(match[2]), bool(match[1])), page)


@functools.cache
def _formula(tex: str, display: bool) -> str:
    plain = tex
    for old, new in _REWRITES.items():
        plain = re.sub(old, new, plain)
    try:
        root = convert_to_element(plain, display="block" if display else "inline")
    except Exception:  # the converter has an exception of its own for each kind of bad TeX
        return f"<code>{html.escape(tex)}</code>"
    for element in root.iter():
        element.attrib = {name: v for name, v in element.attrib.items() if name not in _UNSAFE}
        element.text = element.text and html.unescape(element.text)
        if element.tag == "mo" and element.text and element.text in "()[]|":
            element.set("stretchy", element.get("stretchy", "true"))
    return ElementTree.tostring(root, encoding="unicode")
