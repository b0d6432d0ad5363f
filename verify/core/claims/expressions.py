"""The value of an expression, for one row or over other claims' numbers."""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any

from verify import stats
from verify.core import codes
from verify.core.claims.syntax import Call, Constant, Expr, Ref, Text
from verify.core.findings import Refusal, brief
from verify.core.limits import LIMITS
from verify.core.rows import Cell

Value = Cell | float

_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv,
}  # fmt: skip
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt, "<=": operator.le, "==": operator.eq,
    "!=": operator.ne, ">=": operator.ge, ">": operator.gt,
}  # fmt: skip
_ARITY = {"not": (1, 1), "abs": (1, 1), "sqrt": (1, 1), "if": (3, 3), "-": (1, 2), "/": (2, 2)}
_ARITY |= dict.fromkeys(_COMPARISONS, (2, 2))
# Irrational values are floats, good to a few units in the last place.
FLOAT_SLACK = Fraction(1, 10**12)


def invalid(message: str) -> Refusal:
    return codes.INVALID_CLAIM.refusal("", message)


def decimal(text: str) -> Fraction:
    digits, _, exponent = text.partition("e")
    if len(digits) > LIMITS.digits or abs(int(exponent or 0)) > LIMITS.exponent:
        raise codes.LIMIT_EXCEEDED.refusal("", f"{brief(text)} has too many digits.")
    return Fraction(text)


def label(cell: Cell) -> str:
    """A cell as the name of a group or a unit."""
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, Fraction) and cell.denominator > 1:
        return (
            repr(float(cell))
            if abs(cell) < 1e300 and Fraction(repr(float(cell))) == cell
            else str(cell)
        )
    return "" if cell is None else str(cell)


def nodes(expr: Expr | None) -> Iterator[Expr]:
    if expr is not None:
        yield expr
    if isinstance(expr, Call):
        for arg in expr.args:
            yield from nodes(arg)


def refs(*exprs: Expr | None) -> list[Ref]:
    return [node for expr in exprs for node in nodes(expr) if isinstance(node, Ref)]


def number(value: Value) -> Fraction | float:
    if value is None or isinstance(value, str):
        raise invalid(f"{brief(value)} is not a number.")
    return value if isinstance(value, float) else Fraction(value)


def truth(value: Value) -> bool:
    if value not in (0, 1):
        raise invalid(f"{brief(str(value))} is neither true nor false. Compare it with something.")
    return bool(value)


def compute(expr: Expr, lookup: Callable[[Ref], Value]) -> Value:
    """A missing value makes the result missing, unless `and`, `or` or `if` never reaches it."""
    if isinstance(expr, Ref):
        return lookup(expr)
    if isinstance(expr, Text):
        return expr.value
    if isinstance(expr, Constant):
        return decimal(expr.value)
    function, args = expr.function, expr.args
    least, most = _ARITY.get(function, (1, len(args)))
    if not least <= len(args) <= most:
        raise invalid(f"`{function}` cannot take {len(args)} arguments.")
    if function in ("and", "or"):
        for arg in args:
            if (value := compute(arg, lookup)) is None:
                return None
            if truth(value) == (function == "or"):
                return function == "or"
        return function == "and"
    if function == "if":
        test = compute(args[0], lookup)
        return None if test is None else compute(args[1 if truth(test) else 2], lookup)
    values = [compute(arg, lookup) for arg in args]
    return None if None in values else _apply(function, values)


def _apply(function: str, values: Sequence[Value]) -> Value:
    if function == "not":
        return not truth(values[0])
    if function == "in":
        return any(_compare("==", values[0], other) for other in values[1:])
    if function in _COMPARISONS:
        return _compare(function, values[0], values[1])
    first, *rest = map(number, values)
    if function in ("min", "max"):
        return (min if function == "min" else max)([first, *rest])
    if function == "abs":
        return -first if first < 0 else first
    if function == "sqrt":
        if first < 0:
            raise invalid("A negative number has no square root.")
        return math.sqrt(first) if isinstance(first, float) else stats.sqrt(first)
    if function == "-" and not rest:
        return -first
    for other in rest:
        if function == "/" and other == 0:
            raise invalid("It divides by zero.")
        before, first = first, _bounded(_ARITHMETIC[function](first, other))
        if function in "+-" and isinstance(first, float) and abs(first) < 1e-9 * math.fabs(before):
            raise _too_close(before, other)  # what is left would be rounding error
    return first


def _bounded(value: Fraction | float) -> Fraction | float:
    if isinstance(value, float):
        too_large = not math.isfinite(value)
    else:
        too_large = max(abs(value.numerator), value.denominator).bit_length() > 4 * LIMITS.exponent
    if too_large:
        raise codes.LIMIT_EXCEEDED.refusal(
            "", "The arithmetic gives a number with too many digits."
        )
    return value


def _too_close(a: Fraction | float, b: Fraction | float) -> Refusal:
    return codes.TOO_CLOSE.refusal(
        "",
        f"{float(a)!r} and {float(b)!r} are too close in size to be told apart, since one is "
        "irrational. Compare exact values instead, such as their squares.",
    )


def _compare(function: str, a: Value, b: Value) -> bool:
    if function in ("==", "!=") and (isinstance(a, str) or isinstance(b, str)):
        # Labels are text in one source and numbers in another: seed 41 is seed "41".
        a, b = (repr(v) if isinstance(v, float) else label(v) for v in (a, b))
        return _COMPARISONS[function](a, b)
    x, y = number(a), number(b)
    if float in (type(x), type(y)) and math.isclose(x, y, rel_tol=float(FLOAT_SLACK)):
        raise _too_close(x, y)
    return _COMPARISONS[function](x, y)
