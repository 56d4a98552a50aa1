"""What to tell a student whose code was stopped.

From outside, slow code looks just like code that will never end. So a loop is called endless only
if its text shows that.
"""

import ast
from collections import deque

from numpy.random import Generator

from mclib.exercises.guarding.source import Place, parsed

_IN_PLACE = {name for kind in (list, set, dict, deque, Generator) for name in dir(kind)}


def _has_no_way_out(place: Place) -> bool:
    """Whether the loop that starts on this line is a `while True` that nothing is meant to end."""
    exits = ast.Break | ast.Return | ast.Raise | ast.Yield | ast.YieldFrom
    catchers = (n for n in ast.walk(parsed(place.filename)) if isinstance(n, ast.Try | ast.With))
    if any(node.lineno < place.line <= (node.end_lineno or 0) for node in catchers):
        return False  # an exception may be its way out
    match place.loops():
        case [ast.While(ast.Constant(value)) as loop, *_] if value:
            return not any(isinstance(node, exits) for node in ast.walk(loop))
    return False


def _thrown_away(place: Place) -> str:
    """Advice on a loop that calls a variable's method and does not keep the result, or "".

    The text cannot show whether a method changes its object, so only the usual ones are excused.
    """
    cell = list(ast.walk(parsed(place.filename)))
    variables = {n.arg for n in cell if isinstance(n, ast.arg)}  # as a module's name is not
    variables |= {n.id for n in cell if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    for node in (node for loop in place.loops()[:1] for node in ast.walk(loop)):
        match node:
            case ast.Expr(ast.Call(ast.Attribute(owner, method))) if method not in _IN_PLACE:
                if (name := ast.unparse(owner)).partition(".")[0] in variables:
                    return (
                        f"The loop throws away what `{method}` returns. If `{method}` leaves "
                        f"`{name}` as it is and returns the next value, keep that, as in "
                        f"`{name} = {name}.{method}(...)`."
                    )
    return ""


def advice_on(place: Place) -> str:
    """The advice for code that was stopped at `place`, the head of a loop if it was in one."""
    if _has_no_way_out(place):
        return (
            "This looks like an endless loop: its condition is always true, and it holds no "
            "`break` or `return`."
        )
    advice = (
        "It may be right, and only need more than is allowed here. If so, ask less of it, as with "
        "fewer iterations, or use a method that does less work."
    )
    if place.text.startswith("while"):
        advice += (
            " If it should be quick, see that something in the loop changes what its condition "
            "tests, or that a `return` or a `break` can be reached."
        )
    return f"{slip} If not, read on. {advice}" if (slip := _thrown_away(place)) else advice
