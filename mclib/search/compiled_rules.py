"""Compiling the functions of `games.Rules` into one step of the engine in `kernels.any_game`.

numba freezes whatever a function reads from outside itself. So each function is rebuilt over a copy
of those names, with its helpers rebuilt in turn, and is compiled afresh once any of them changes.
"""

import dis
import linecache
import re
import sys
import warnings
from collections.abc import Hashable, Iterator
from contextlib import suppress
from functools import cache
from math import inf, isclose
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from mclib.games.position import CHANCE, legal_moves, scaled
from mclib.games.rules import ArrayPosition
from mclib.parallel import generator, log_once
from mclib.search.one_game import draw

_NAMES = ("moves", "play", "outcome", "player", "weight")
_OPTIONS = {
    "boundscheck": True,
    "forceinline": True,  # which doubles the speed of a game whose rules call a small helper
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}
_GAMES, _PLIES = 3, 200  # the trial in plain Python
_steps: dict[Hashable, Any] = {}  # each game's compiled step, or why it has none


def _own(value: Any) -> FunctionType | None:
    """The plain function that a value is, if it is the reader's and not one that numba knows."""
    value = getattr(value, "py_func", value)  # one under @njit would have no bounds checks
    package = str(getattr(value, "__module__", "")).partition(".")[0]
    is_known = package == "numpy" or package in sys.stdlib_module_names
    return value if isinstance(value, FunctionType) and not is_known else None


@cache
def _loaded(code: CodeType, *instructions: str) -> list[str]:
    own = [line.argval for line in dis.get_instructions(code) if line.opname in instructions]
    inner = (part for part in code.co_consts if isinstance(part, CodeType))
    return own + [name for part in inner for name in _loaded(part, *instructions)]


def _outside(function: FunctionType) -> dict[str, Any]:
    """The values that a function may read from outside itself, by name."""
    code, names = function.__code__, function.__globals__
    cells = (cell.cell_contents for cell in function.__closure__ or ())
    found = {name: names[name] for name in _loaded(code, "LOAD_GLOBAL") if name in names}
    return found | dict(zip(code.co_freevars, cells, strict=True))


def _key(value: Any, seen: list[FunctionType]) -> Hashable:
    """All that compiling a value would freeze. `seen` gains the functions that it reaches."""
    if type(value) is int:  # as most are, in a long table
        return value
    if function := _own(value):
        if function in seen:
            return function.__code__
        seen.append(function)
        parts = [function.__defaults__, *_outside(function).values()]
        dotted = _loaded(function.__code__, "LOAD_ATTR", "LOAD_METHOD")  # as in `settings.SIZE`
        parts += [vars(m).get(name) for m in parts if isinstance(m, ModuleType) for name in dotted]
        return function.__code__, _key(parts, seen)
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, value.tobytes()
    if isinstance(value, list | tuple):
        return tuple(_key(part, seen) for part in value)
    return repr(value) if np.isscalar(value) or isinstance(value, range) else hex(id(value))


def _rebuilt(value: Any, done: dict[FunctionType, Any]) -> Any:
    """A value in a form that numba takes. A function is None in `done` while it is built."""
    from numba import njit

    from mclib.kernels.rules_compiler import Compiler

    if isinstance(value, list):  # numba reads no list from outside a function
        with suppress(ValueError):
            if (table := np.array(value)).dtype.kind in "bif":
                return table
    if type(value) in (list, tuple):
        return tuple(_rebuilt(part, done) for part in value)
    if not (function := _own(value)):
        return value
    if function not in done:
        done[function], code = None, function.__code__
        names = {name: _rebuilt(part, done) for name, part in _outside(function).items()}
        cells = tuple(CellType(names[name]) for name in code.co_freevars)
        names["__name__"] = __name__
        copy = FunctionType(code, names, None, function.__defaults__, cells)
        done[function] = njit(copy, pipeline_class=Compiler, **_OPTIONS)
    if done[function] is None:  # in compiled code, too deep a recursion would crash Python
        raise RecursionError(f"{function.__name__} calls itself, which compiled rules may not do")
    return done[function]


def _step(moves: Any, play: Any, outcome: Any, player: Any, weight: Any) -> Any:
    from numba import carray, cfunc

    from mclib.kernels.any_game import DESK, FAULT, LOOK, PLAY, STEP, WIDEST
    from mclib.kernels.splitmix import below

    has_weights = weight is not None

    def step(task: int, position: Any, desks: Any) -> int:
        desk = carray(desks, 1, DESK)[0]
        s = carray(position, desk.words, np.int64)
        try:
            if task == PLAY:
                play(s, desk.move)
                return 0
            if (result := outcome(s)) is not None:
                desk.outcome = result
                return 0
            desk.player, found = player(s), moves(s)
            if not (0 < len(found) <= WIDEST and CHANCE <= desk.player <= 1):
                return FAULT
            if task != LOOK and not has_weights:  # draw here, which saves copying them all
                desk.stream[0], drawn = below(desk.stream[0], len(found))
                desk.moves[0] = found[np.int64(drawn)]
                return 1
            for i in range(len(found)):
                desk.moves[i] = found[i]
            if has_weights:
                desk.weighed = desk.player == CHANCE or not (desk.uniform or task == LOOK)
                total = 0.0 if desk.weighed else 1.0
                for i in range(len(found) * desk.weighed):
                    desk.weights[i] = weight(s, desk.moves[i])
                    total += desk.weights[i] if desk.weights[i] >= 0 else inf
                if not 0 < total < inf:
                    return FAULT
            return len(found)
        except Exception:
            return FAULT

    return cfunc(STEP)(step)


def _obstacle(error: Exception, functions: list[FunctionType]) -> str:
    """One clause for numba's page of complaint, which names the innermost line first."""
    for file, line in re.findall(r'File "(.+?)", line (\d+)', str(error)):
        for code in (function.__code__ for function in functions):
            lines = {number for *_, number in code.co_lines()}
            if Path(file).name == Path(code.co_filename).name and int(line) in lines:
                text = linecache.getline(code.co_filename, int(line)).strip()
                quoted = f": {text}" if text else ""
                return f"line {line}, in {code.co_name}, does not compile{quoted}"
    return "the rules do not compile: each must be a plain function, and moves must return a list"


def examine(position: ArrayPosition, *, weights: bool = True) -> None:
    """Ask a position all that the engine asks, in plain Python, which raises any error."""
    if (outcome := position.outcome()) is not None:
        scaled(outcome, position.outcome_range)
    elif legal_moves(position) and (position.player == CHANCE or weights):
        position.chances()


def _trial(start: ArrayPosition) -> Iterator[tuple[ArrayPosition, int | None, ArrayPosition]]:
    """The positions of a few random games, each with its move and the position after that."""
    rng = generator(0)
    for _ in range(_GAMES):
        position = start
        for _ in range(_PLIES):
            examine(position)
            move = None if position.outcome() is not None else draw(position.chances(), rng)
            after = position if move is None else position.play(move)
            yield position, move, after
            if move is None:
                break
            position = after


def _agrees(step: Any, before: ArrayPosition, move: int | None, after: ArrayPosition) -> bool:
    from mclib.kernels.any_game import DESK, LOOK, PLAY, PLAY_OUT

    s, desks = before.state, np.empty(1, DESK)
    desk = desks[0]
    desk["words"], desk["move"], desk["uniform"] = len(s), move or 0, False
    n = step.ctypes(LOOK, s.ctypes.data, desks.ctypes.data)
    if move is None:
        return n == 0 and isclose(desk["outcome"], before.outcome(), abs_tol=1e-9)
    if (desk["player"], *desk["moves"][: max(n, 0)]) != (before.player, *before.moves()):
        return False
    if before.rules.weight:
        step.ctypes(PLAY_OUT, s.ctypes.data, desks.ctypes.data)
        weights, odds = desk["weights"][:n], np.array(list(before.chances().values()), float)
        if not (weights.any() and np.allclose(weights, odds * weights.sum(), atol=0)):
            return False
    step.ctypes(PLAY, s.ctypes.data, desks.ctypes.data)
    return np.array_equal(s, after.state)


def _compiled(position: ArrayPosition, rules: list[Any], functions: list[FunctionType]) -> Any:
    trial = list(_trial(position))  # first, so that a slip gets Python's own error
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            done: dict[FunctionType, Any] = {}
            step = _step(*(_rebuilt(rule, done) for rule in rules))
    except RecursionError as error:
        return str(error)
    except Exception as error:  # numba raises many kinds
        return _obstacle(error, functions)
    if not all(_agrees(step, *each) for each in trial):
        return "the rules give other results when compiled, as with integers past 64 bits"
    return step


def step_of(position: ArrayPosition) -> Any:
    """The compiled step of a position's game, or a clause that says why it has none."""
    rules, seen = [getattr(position.rules, name) for name in _NAMES], list[FunctionType]()
    if (key := _key(rules, seen)) not in _steps:
        _steps[key] = _compiled(position, rules, seen)
        if isinstance(_steps[key], str):  # the reader can mend this, so it is said of any job
            log_once(f"In plain Python, since {_steps[key]}.")
    return _steps[key]
