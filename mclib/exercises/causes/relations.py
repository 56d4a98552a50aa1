"""The simple ways in which wrong values can follow right ones: a sign, a factor, a complement."""

from collections.abc import Callable, Sequence
from fractions import Fraction

import numpy as np

from mclib.exercises.exercise import Quote

Values = Sequence[float] | np.ndarray

SIGN = "The sign is reversed. Check which quantity is taken from which."
COMPLEMENT = (
    "That is the complement, 1 less what is wanted: the opposite event, or the other side's score."
)
RECIPROCAL = "That is upside down: it is the reciprocal of what is wanted."
SQUARE = "That is the square of what is wanted. A square root is missing."
ROOT = "That is the square root of what is wanted. A square is missing, or a root is extra."
FORMS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    SIGN: lambda x: -x,
    COMPLEMENT: lambda x: 1 - x,
    RECIPROCAL: lambda x: 1 / x,
    SQUARE: lambda x: x**2,
    ROOT: np.sqrt,
}
ROOTED = "A constant under a square root is wrong, or the factor before that root is."
# What a wrong constant multiplies a quantity by, if it stands before it or under a root with it.
RATIOS = sorted({Fraction(p, q) for p in (1, 2, 3, 4, 8) for q in (1, 2, 3, 4, 8) if p != q})
FACTORS = sorted({float(ratio) ** power for ratio in RATIOS for power in (1, 0.5)})
_ENOUGH = 3  # different values, below which a match could well be chance


def alike(one: Values | float, other: Values | float) -> bool:
    """Whether these are finite, and equal but for rounding."""
    return bool(np.isfinite(one).all() and np.allclose(one, other, rtol=1e-7, atol=1e-12))


def _tidy(x: float) -> str:
    fraction = Fraction(x).limit_denominator(100)
    return str(fraction) if alike(float(fraction), x) else f"about {x:.4g}"


def relation(got: Values, expected: Values) -> str | None:
    """How the values differ from the expected ones, if one simple rule accounts for them all."""
    a, b = np.asarray(got, float), np.asarray(expected, float)
    if not np.isfinite([a, b]).all() or len(set(b.round(9))) < _ENOUGH or alike(a, b):
        return None
    with np.errstate(all="ignore"):
        for cause, form in FORMS.items():
            if alike(form(b), a):
                return cause
    largest = np.abs(b).argmax()
    factor, offset = a[largest] / b[largest], a[0] - b[0]
    if factor and alike(a, factor * b):
        if abs(factor - 1) < 0.002:
            return "That is nearly right, but a constant seems to be rounded. Write it exactly."
        size = "large" if abs(factor) > 1 else "small"
        sign = ", and its sign is reversed" if factor < 0 else ""
        times = _tidy(max(abs(factor), 1 / abs(factor)))
        cause = "A constant factor is wrong"
        rooted = times.startswith("about") and any(alike(factor**2, float(r)) for r in RATIOS)
        where = " Look at the constants under a square root." * rooted
        told = f"{cause}: yours is always {times} times too {size}{sign}.{where}"
        return Quote(told, f"{cause}.")
    if alike(a, b + offset):
        side = "high" if offset > 0 else "low"
        if alike(abs(offset), 1):
            return f"It is off by one: yours is always 1 too {side}."
        cause = "A constant term is wrong"
        return Quote(f"{cause}: yours is always {_tidy(abs(offset))} too {side}.", f"{cause}.")
    if any(alike(a, whole(b)) for whole in (np.floor, np.round)) and len(set(a)) >= _ENOUGH:
        return "Yours is cut to a whole number. Look for //, rounding, or an array of integers."
    if any(alike(a, b.round(places)) for places in range(1, 6)):
        return "Yours is rounded. Give the value in full."
    return None
