"""Stated values: writing one, and deciding whether it holds."""

import decimal as decimals
from fractions import Fraction

from verify.core.claims.expressions import FLOAT_SLACK, compare, decimal, error
from verify.core.claims.syntax import Stated
from verify.core.numbers import Number, Real

_STATED_DIGITS = 10


def spell(value: Real, digits: int = _STATED_DIGITS) -> str:
    """An integer in full; anything else to so many significant digits."""
    exact = Fraction(value)
    if exact.denominator == 1 and abs(exact) < 10**100:
        return str(exact)
    context = decimals.Context(prec=digits, Emin=decimals.MIN_EMIN, Emax=decimals.MAX_EMAX)
    rounded = context.divide(exact.numerator, exact.denominator)
    return format(rounded, "f" if -7 < rounded.adjusted() < digits else "e").replace("e+", "e")


def state(number: Number) -> str:
    return spell(number.value)


def show(stated: Stated) -> str:
    return stated if isinstance(stated, str) else f"{stated.rule.replace('_', ' ')} {stated.value}"


def holds(stated: Stated, number: Number) -> bool:
    value = Fraction(number.value)
    text = stated if isinstance(stated, str) else stated.value
    target = decimal(text)
    if number.kind == "p" and target == 0 and (isinstance(stated, str) or stated.rule == "about"):
        return False
    if number.kind == "truth":  # there is no rounding a yes
        return isinstance(stated, str) and value == target
    if isinstance(stated, str):
        digits, _, exponent = text.partition("e")
        place = int(exponent or 0) - len(digits.partition(".")[2])
        last_place = Fraction(10) ** (place if target else min(place, 0))  # 0e9 is only 0
        # The last bits of an irrational value may differ between machines.
        return abs(value - target) <= last_place / 2 + error(number.value)
    if stated.rule == "about":
        return abs(value - target) <= abs(target) * decimal(stated.within)
    return compare(">=" if stated.rule == "at_least" else "<=", number.value, target)


def float_holds(stated: float, value: Real) -> bool:
    """Whether another tool's float is the recomputed value, within a relative 1e-12."""
    try:
        theirs, ours = Fraction(stated), Fraction(value)
    except (ValueError, OverflowError):
        return False
    return abs(theirs - ours) <= FLOAT_SLACK * max(abs(theirs), abs(ours))
