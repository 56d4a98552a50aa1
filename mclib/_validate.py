"""Checks on arguments and on optional libraries, so that every complaint is worded alike."""

import math
from fractions import Fraction
from functools import cached_property, lru_cache
from importlib import import_module
from numbers import Integral, Real
from typing import Any

import numpy as np


def plain(value: Any) -> Any:
    """One of numpy's numbers as Python's, which does not overflow. Anything else stays as it is.

    A short float stands for the decimal that it prints as.

    >>> plain(np.uint8(200)) * 2, plain(np.float32(0.1)), plain(None)
    (400, 0.1, None)
    """
    kind = type(value)
    if kind is int or kind is float:
        return value
    if kind is Fraction:  # which keeps whichever integers it was made of
        top, bottom = value.numerator, value.denominator
        return value if type(top) is type(bottom) is int else Fraction(int(top), int(bottom))
    if isinstance(value, np.floating):
        return float(value if value.itemsize >= 8 else str(value))
    if isinstance(value, np.ndarray) and value.ndim == 0:
        return plain(value[()])
    return value.item() if isinstance(value, np.generic) else value


def whole(name: str, value: object, *, least: int = 1, most: int | None = None) -> int:
    """Return `value` as an int, or say why it cannot serve as `name`."""
    value = plain(value)
    if isinstance(value, bool) or not isinstance(value, Integral):
        hint = " (write 10**6, not 1e6)" if isinstance(value, float) else ""
        raise TypeError(f"{name} must be a whole number, not {value!r}{hint}")
    if int(value) < least:
        raise ValueError(f"{name} must be at least {least:,}, not {value}")
    if most is not None and int(value) > most:
        raise ValueError(f"{name} is limited to {most:,}, and {value:,} was asked for")
    return int(value)


def real(name: str, value: object, *, least: float = 0, most: float = math.inf) -> float:
    """Return `value` as a finite float from `least` to `most`, or say why not."""
    value = plain(value)
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    if not (math.isfinite(value) and least <= float(value) <= most):
        span = f"at least {least:g}" if most == math.inf else f"from {least:g} to {most:g}"
        raise ValueError(f"{name} must be finite and {span}, not {value}")
    return float(value)


def settle(instance: object, **fields: object) -> None:
    """Give a frozen dataclass the checked values of its fields, from its `__post_init__`."""
    for name, value in fields.items():
        object.__setattr__(instance, name, value)


def attributes(thing: object) -> dict[str, Any]:
    """The instance's own attributes, less each `cached_property`, which is true of it alone."""
    kind, own = type(thing), vars(thing).items()
    return {k: v for k, v in own if not isinstance(getattr(kind, k, None), cached_property)}


def overridden(thing: object, names: tuple[str, ...], *, since: str) -> str | None:
    """One of `names` that `thing`'s class replaces without also replacing `since`, or None.

    Where `since` is a quicker way to the result of `names`, such a subclass has left it behind.
    """
    return _overridden(type(thing).__mro__, names, since)


@lru_cache(maxsize=1024)
def _overridden(ancestors: tuple[type, ...], names: tuple[str, ...], since: str) -> str | None:
    for ancestor in ancestors:
        if since in vars(ancestor):
            break
        for name in names:
            if name in vars(ancestor):
                return name
    return None


def optional(module: str, extra: str = "games") -> Any:
    """Import a library that only an extra installs, or say which command adds it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise ImportError(
            f'this needs {module}, which is missing: run pip install ".[{extra}]" '
            "in a clone of mclib"
        ) from error
