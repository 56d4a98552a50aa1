"""Exact values, by minimax with alpha-beta pruning."""

from collections import defaultdict
from collections.abc import Generator, Iterable
from fractions import Fraction
from typing import Any

from mclib.games.enumeration import MAX_OPEN_POINTS, SHORT_TRY, position_limit, too_large
from mclib.games.position import (
    CHANCE,
    Position,
    chances,
    legal_moves,
    outcome_of,
    outcome_range,
    require_open,
    scaled,
    shortcut,
)

Value = float | Fraction  # an outcome for player 0
Window = tuple[Value, Value]
Search = Generator[tuple[Position, Value, Value], Any, Value]


def _finished_first(position: Position) -> Iterable[Position]:
    """The positions after each move. A wide game's are made twice, to save holding them all."""
    moves = legal_moves(position)
    if len(moves) <= MAX_OPEN_POINTS:
        return sorted(map(position.play, moves), key=lambda child: child.outcome() is None)
    return map(position.play, sorted(moves, key=lambda move: position.play(move).outcome() is None))


def alpha_beta(position: Position, alpha: Value, beta: Value) -> Search:
    """Player 0's value if it lies between `alpha` and `beta`; otherwise a bound beyond them.

    Read `yield child, alpha, beta` as a recursive call. `Minimax` runs the calls on a stack of its
    own, so that a long game cannot overflow Python's.
    """
    low, high = outcome_range(position)
    if position.player == CHANCE:
        mean = Fraction(0)
        for move, probability in chances(position).items():
            mean += probability * Fraction((yield position.play(move), low, high))
        return mean

    value = low if position.player == 0 else high
    for child in _finished_first(position):  # a win at once prunes the rest
        if position.player == 0:
            value = max(value, (yield child, alpha, beta))
            alpha = max(alpha, value)
        else:
            value = min(value, (yield child, alpha, beta))
            beta = min(beta, value)
        if alpha >= beta:  # the other player will never let the game come here
            break
    return value


class Minimax:
    """An exact solver that remembers what it has proved, for many questions about one game.

    >>> from mclib.games import TicTacToe
    >>> solver, corner = Minimax(), TicTacToe().play("a1")
    >>> [move for move in corner.moves() if solver.value(corner.play(move)) < 1]
    ['b2']
    """

    def __init__(self, *, limit: int | None = None) -> None:
        self._limit = limit
        # A table for each class, since named tuples of different games can be equal.
        self._bounds = defaultdict[type, dict[Position, Window]](dict)

    def value(self, position: Position) -> Fraction:
        """Player 0's outcome under best play by both sides, averaged at chance nodes."""
        require_open(position, "minimax")
        quick: Any = shortcut(position, "exact_value")  # as an MDP has
        if quick:
            return Fraction(quick(self._limit))
        span: Window = outcome_range(position)
        limit = position_limit(position, self._limit)
        # On a wide board the cost lies in the positions made, most of which are never searched.
        wide, spent = limit == SHORT_TRY and self._limit is None, 0
        # The calls under way, innermost last, each with the window that it was given.
        stack: dict[Position, tuple[Search, Value, Value]] = {}
        alpha, beta = span
        while True:
            value = self._known(position, alpha, beta, span)
            if value is None:
                if position in stack:
                    raise ValueError(
                        "this game can return to an earlier position, so minimax would never "
                        "end; use search.value_iteration, which allows cycles"
                    )
                spent += len(position.moves()) if wide else 1
                if spent > limit:
                    raise too_large(limit)
                stack[position] = alpha_beta(position, alpha, beta), alpha, beta
            while stack:  # hand the value to the innermost call, which asks again or returns
                try:
                    position, alpha, beta = next(reversed(stack.values()))[0].send(value)
                    break
                except StopIteration as returned:
                    value = returned.value
                    solved, (_, alpha, beta) = stack.popitem()
                    self._remember(solved, value, alpha, beta, span)
            else:
                assert value is not None  # the outermost call has returned it
                return Fraction(value)

    def _known(self, position: Position, alpha: Value, beta: Value, span: Window) -> Value | None:
        """The answer to a call, if it needs no search."""
        outcome = outcome_of(position)
        if outcome is not None:
            scaled(outcome, outcome_range(position))  # which refuses one outside the range
            return outcome
        low, high = self._bounds[type(position)].get(position, span)
        if low == high or low >= beta:
            return low
        return high if high <= alpha else None

    def _remember(
        self, position: Position, value: Value, alpha: Value, beta: Value, span: Window
    ) -> None:
        low, high = self._bounds[type(position)].get(position, span)
        exact = position.player == CHANCE
        # A value at or below alpha is only an upper bound, and one at or above beta a lower.
        self._bounds[type(position)][position] = (
            value if exact or value > alpha else low,
            value if exact or value < beta else high,
        )


def minimax(position: Position, *, limit: int | None = None) -> Fraction:
    """Player 0's exact outcome under best play by both sides, averaged at chance nodes.

    A game that needs more than `limit` positions (by default a million) is refused, and so is one
    whose search comes back to a position: `value_iteration` solves those.

    >>> from mclib.games import TicTacToe
    >>> minimax(TicTacToe())
    Fraction(1, 2)
    """
    return Minimax(limit=limit).value(position)
