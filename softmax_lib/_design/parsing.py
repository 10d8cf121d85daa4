"""Read a formula, and find which columns of the data each of its expressions uses."""

import ast
import builtins
import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd
from formulaic import Formula, SimpleFormula
from formulaic.errors import FormulaicError
from formulaic.parser.algos.tokenize import tokenize
from formulaic.transforms import TRANSFORMS

from softmax_lib._checks.arrays import listed

#: What a formula may use besides the columns and formulaic's transforms. The caller's variables are
#: left out, so that a misspelt column cannot pick up one of those.
CONTEXT = {"pd": pd, "sqrt": np.sqrt}


@dataclass(frozen=True)
class Expression:
    """One of the things that a formula adds or multiplies, such as ``age`` or ``log(income)``."""

    text: str
    variables: tuple[str, ...]
    #: Whether it is just a variable, as in ``x`` or ``C(x, ...)``, and whether it has that ``C``.
    plain: bool
    coded: bool


@dataclass(frozen=True)
class Parsed:
    """A formula, with the expressions on its right in order."""

    outcome: Expression
    right: SimpleFormula
    expressions: dict[str, Expression]

    @property
    def variables(self) -> tuple[str, ...]:
        """The columns that either side uses."""
        both = [self.outcome, *self.expressions.values()]
        return tuple(dict.fromkeys(name for expression in both for name in expression.variables))


def parsed(formula: str, headings: Sequence[Any], special: Sequence[str]) -> Parsed:
    """The formula's two sides. A full stop stands for all other columns but the special ones."""
    example = 'as in "mode ~ age + I(age**2) + region"'
    if not isinstance(formula, str):
        raise ValueError(f"the formula comes first, and must be text, {example}")
    others = [name for name in headings if isinstance(name, str) and name not in special]
    try:
        sides: Any = Formula.from_spec(
            formula, context={"__formulaic_variables_available__": others}, ordering="none"
        )
    except (FormulaicError, SyntaxError) as error:
        raise ValueError(
            f"cannot read the formula {formula!r}: {str(error).splitlines()[0]} Put a name that "
            "has spaces or signs between backticks, as in `net income`"
        ) from None
    left, right = getattr(sides, "lhs", None), getattr(sides, "rhs", None)
    outcomes = [f for term in left for f in term.factors] if isinstance(left, SimpleFormula) else []
    if len(outcomes) != 1 or not isinstance(right, SimpleFormula) or not len(right):
        raise ValueError(f"a formula has one outcome, then ~, then some terms, {example}")
    _require_real_powers(formula)
    # The intercept goes first, and main effects before interactions, so that formulaic drops the
    # usual levels. Terms of one degree stay as they were written.
    right = SimpleFormula(list(right), _ordering="degree")
    factors = [f for term in right for f in term.factors if f.eval_method.value != "literal"]
    expressions = {f.expr: _expression(f, headings) for f in factors}
    return Parsed(_expression(outcomes[0], headings), right, expressions)


def require_column(name: str, headings: Sequence[Any]) -> None:
    """Refuse a name that is not the heading of exactly one column, and guess the cause."""
    headings = list(headings)
    if headings.count(name) > 1:
        raise ValueError(f"the data have more than one column called {name!r}: rename or drop one")
    if name in headings:
        return
    texts = [str(heading) for heading in headings]
    joined = [s for s in ";\t|, " for text in texts[:1] if name in text.split(s)]
    simple = {text.strip().lower(): text for text in texts}
    if joined and (len(texts) == 1 or joined != [" "]):
        hint = f"The file was not split into columns: use pandas.read_csv(file, sep={joined[0]!r})"
    elif longer := [text for text in texts if text.startswith((f"{name}.", f"{name}-"))]:
        hint = f"Put a name that has signs between backticks, as in `{longer[0]}`"
    elif close := get_close_matches(name.lower(), simple, 1):
        hint = f"Did you mean {simple[close[0]]!r}?"
    else:
        hint = "If a file has lines above its headings, pass skiprows to pandas.read_csv"
    raise ValueError(
        f"the data have no column {name!r}, only {listed(headings) if headings else 'none'}. {hint}"
    )


def _require_real_powers(formula: str) -> None:
    """Outside I(...), x**2, x*x and x:x are the interaction of x with itself, which is only x."""
    tokens = [token.token for token in tokenize(formula)]
    for base, sign, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        power = sign in ("**", "^") and base not in (")", ".")
        if power or (sign in ("*", ":") and base == after):
            raise ValueError(
                f"in a formula, {base}{sign}{after} is not a power, but just {base}. "
                f"Write a square as I({base}**2)"
            )


def _expression(factor: Any, headings: Sequence[Any]) -> Expression:
    text = factor.expr
    if factor.eval_method.value != "python":
        require_column(text, headings)
        return Expression(text, (text,), plain=True, coded=False)
    tree = ast.parse(re.sub("`([^`]*)`", lambda name: f"Q({name[1]!r})", text), mode="eval").body
    nodes = list(ast.walk(tree))
    called = [node.func for node in nodes if isinstance(node, ast.Call)]
    local = {node.arg for node in nodes if isinstance(node, ast.arg)}
    known = {*TRANSFORMS, *CONTEXT, *vars(builtins), *local}
    names = [name for node in nodes if node not in called and (name := _name(node))]
    variables = tuple(dict.fromkeys(n for n in names if n in headings or n not in known))
    for name in variables:
        require_column(name, headings)
    if any(isinstance(node, ast.BitXor) for node in nodes):
        raise ValueError(f"in {text}, ^ is not a power: write ** instead")
    inner = _argument(tree, "C")
    plain = bool(variables) and _name(inner or tree) == variables[0]
    return Expression(text, variables, plain, coded=plain and inner is not None)


def _name(node: ast.AST) -> str | None:
    """The name in ``x`` or ``Q("x")``."""
    quoted = _argument(node, "Q")
    return str(quoted.value) if isinstance(quoted, ast.Constant) else getattr(node, "id", None)


def _argument(node: ast.AST, function: str) -> ast.expr | None:
    """The first argument, if this is a call of that function."""
    if isinstance(node, ast.Call) and node.args and getattr(node.func, "id", None) == function:
        return node.args[0]
    return None
