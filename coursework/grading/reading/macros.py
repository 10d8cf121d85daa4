"""Expand a notebook's own TeX macros, so that no definition reaches another student's answer."""

import re

MAX_STEPS = 500
MAX_CHARACTERS = 20_000

_TOKEN = re.compile(r"\s*(\\[a-zA-Z]+|\\.|.)", re.S)
_COMMAND = re.compile(r"\\(?:[a-zA-Z]+|.)", re.S)
_NEW = r"\newcommand", r"\renewcommand", r"\providecommand"
_DEFINERS = (*_NEW, r"\def", r"\let", r"\DeclareMathOperator", r"\DeclarePairedDelimiter")
_UNSUPPORTED = re.compile(r"\\(Declare\w+|(re)?new(environment|tagform)|\w+tagform|mathtoolsset)")


class Macros:
    def __init__(self) -> None:
        #: For each name: how many arguments, the default of an optional first one, and the body.
        self.defined: dict[str, tuple[int, str | None, str]] = {}

    def expand(self, tex: str) -> str:
        """The formula without its definitions or their names. Raises ValueError if it cannot."""
        at = steps = 0
        while match := _COMMAND.search(tex, at):
            name, at = match[0], match.end()
            if name not in _DEFINERS and name not in self.defined:
                continue
            text, rest = (self._define if name in _DEFINERS else self._use)(name, tex[at:])
            tex, at, steps = f"{tex[: match.start()]} {text} {rest}", match.start(), steps + 1
            if steps > MAX_STEPS or len(tex) > MAX_CHARACTERS:
                raise ValueError("its macros do not end")
        if _UNSUPPORTED.search(tex):
            raise ValueError("it would change other formulas")
        return tex

    def _define(self, definer: str, rest: str) -> tuple[str, str]:
        star = "*" * rest.startswith("*")
        name, rest = _argument(rest.removeprefix("*"))
        count, default = None, None
        if definer in _NEW:
            count, rest = _optional(rest)
            default, rest = _optional(rest)
        elif parameters := re.match(r"\s*(?:#(\d))*=?", rest):
            count, rest = parameters[1], rest[parameters.end() :]
        body, rest = _argument(rest)
        if definer == r"\DeclareMathOperator":
            body = rf"\operatorname{star}{{{body}}}"
        elif definer == r"\DeclarePairedDelimiter":
            right, rest = _argument(rest)
            count, body = "1", rf"\left{body} #1\right{right}"
        self.defined[name.strip()] = min(int(count or 0), 9), default, body
        return "", rest

    def _use(self, name: str, rest: str) -> tuple[str, str]:
        count, default, body = self.defined[name]
        values = []
        if default is not None:
            given, rest = _optional(rest)
            values.append(default if given is None else given)
        while len(values) < count:
            value, rest = _argument(rest)
            values.append(value)
        if body.count("#") * sum(map(len, values)) > 50 * MAX_CHARACTERS:
            raise ValueError("its macros do not end")
        filled = dict(enumerate(values, 1))
        return re.sub(r"#(\d)", lambda match: f" {filled.get(int(match[1]), '')} ", body), rest


def _argument(text: str) -> tuple[str, str]:
    """The first token or group in braces, and what follows it."""
    depth = 0
    for token in _TOKEN.finditer(text):
        depth += (token[1] == "{") - (token[1] == "}")
        if depth <= 0:
            taken = text[: token.end()].strip()
            return taken[1:-1] if token[1] == "}" else taken, text[token.end() :]
    raise ValueError("an argument is missing")


def _optional(text: str) -> tuple[str | None, str]:
    match = re.match(r"\s*\[([^]]*)\]", text)
    return (match[1], text[match.end() :]) if match else (None, text)
