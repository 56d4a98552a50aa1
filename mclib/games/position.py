"""What every algorithm expects of a game, and the checks that it gets it."""

import math
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from functools import lru_cache, wraps
from typing import Any, Protocol, Self, TypeVar

import numpy as np

from mclib._validate import overridden, plain

CHANCE = -1
Move = Hashable
T = TypeVar("T")
_ROUNDING = 1e-6  # a sum of probabilities that is this near to 1 is taken as it is
RULES = ("player", "moves", "play", "outcome", "outcome_range", "chances")


class Position(Protocol):
    """An immutable, hashable moment in a two-player game. A frozen dataclass is enough.

    Optional members:

    - `outcome_range`: the lowest and the highest outcome, if not (0, 1).
    - `chances()`: each move's probability, where `player` is `CHANCE`.
    - `view(player)` and `redeal(player, rng)`, in a game with hidden cards.
    """

    @property
    def player(self) -> int:
        """Who moves: 0, 1 or `CHANCE`. Turns need not alternate."""

    def moves(self) -> Sequence[Any]:
        """The legal moves, as any hashable values; empty once the game is over."""

    def play(self, move: Any) -> Self:
        """The position after `move`. This one stays as it is."""

    def outcome(self) -> float | None:
        """Player 0's score (1 for a win, ½ for a draw, 0 for a loss), or None before the end."""


def require_position(position: Position) -> None:
    """Raise `TypeError` unless `position` has the members of a `Position`."""
    if isinstance(position, type):
        raise TypeError(f"{position.__name__} is a class; call it to get a position")
    if hasattr(position, "at") and callable(getattr(position, "player", None)):
        raise TypeError("these are a game's rules, not a position; get one with rules.at([...])")
    missing = [n for n in ("player", "moves", "play", "outcome") if not hasattr(position, n)]
    if missing:
        raise TypeError(
            f"a position needs player, moves(), play() and outcome(), and this "
            f"{type(position).__name__} lacks {', '.join(missing)}"
        )
    if position.player not in (0, 1, CHANCE) and position.outcome() is None:
        raise ValueError(f"player must be 0, 1 or games.CHANCE, not {position.player!r}")


def require_decision(position: Position) -> None:
    """Raise unless a player has a move to choose here."""
    require_position(position)
    if (outcome := position.outcome()) is not None:
        raise ValueError(
            f"the game is over, so there is no move to choose; search before its end. Its "
            f"outcome is {outcome} here, and must be None for as long as a game goes on"
        )
    if position.player == CHANCE:
        raise ValueError("chance moves here, not a player; play one of chances(), then search")
    legal_moves(position)


def outcome_of(position: Position) -> Any:
    """The position's outcome as one of Python's own numbers, whichever kind the game gave."""
    return plain(position.outcome())


def outcome_range(position: Position) -> tuple[float, float]:
    """The lowest and the highest outcome that the game declares."""
    span = getattr(position, "outcome_range", (0, 1))
    try:
        low, high = map(plain, span)
    except (TypeError, ValueError):
        raise TypeError(f"outcome_range must be a pair such as (-10, 10), not {span!r}") from None
    if not -math.inf < low < high < math.inf:
        raise ValueError(f"outcome_range must be finite and (low, high), not {(low, high)}")
    return low, high


def scaled(outcome: float, span: tuple[float, float]) -> float:
    """Player 0's outcome on a scale from 0 to 1."""
    outcome, (low, high) = plain(outcome), span
    if not low <= outcome <= high:
        raise ValueError(
            f"the game ended with outcome {outcome!r}, outside its range of {low} to {high}; "
            "give the position, or games.Rules, an outcome_range = (lowest, highest)"
        )
    return (outcome - low) / (high - low)


def legal_moves(position: Position) -> Sequence[Move]:
    """The moves of a position that is not finished, of which there must be some."""
    moves = position.moves()
    if len(moves) == 0:
        raise ValueError(
            f"this position has no moves, yet its outcome() is None:\n{position!r}\n"
            "Give it an outcome, or a move that passes."
        )
    return moves


def illegal(position: Position, move: object, chooser: str) -> ValueError:
    """The refusal of a move that `chooser`, such as "the playout policy", wanted to make."""
    return ValueError(
        f"{chooser}, moving for player {position.player}, chose {move!r}, which is illegal in\n"
        f"{position!r}\nIt must choose among moves()."
    )


def shortcut(position: Position, name: str, *uses: str) -> Callable[[], Any] | None:
    """A game's own quick method for something that follows from its rules, if it has one.

    A subclass that replaces a rule, or a method that this one `uses`, does not inherit it.
    """
    if overridden(position, RULES + uses, since=name):
        return None
    return getattr(position, name, None)


def kept_if_built_in(function: Callable[[Any], T]) -> Callable[[Any], T]:
    """Remember what a function of a position gives for the last two, in the package's own games.

    A reader's rules may use a constant or a helper that changes while the position stays equal.
    """
    remembering = lru_cache(maxsize=2, typed=True)(function)

    @wraps(function)
    def ask(start: Any) -> T:
        is_built_in = type(start).__module__.startswith("mclib.") and not hasattr(start, "rules")
        return (remembering if is_built_in else function)(start)

    return ask


def _rounding(values: Collection[Any]) -> float:
    """How far from 1 rounding alone may take the sum of these probabilities.

    A softmax loses digits as its logits grow, so we trust half the digits of a short float, as
    numpy's own `choice` does. Python's floats count as short if `tolist()` could have made them.
    """
    if any(isinstance(value, np.float16) for value in values):
        return math.sqrt(np.finfo(np.float16).eps)
    if all(isinstance(v, float | np.floating) and float(np.float32(v)) == v for v in values if v):
        return math.sqrt(np.finfo(np.float32).eps)
    return _ROUNDING


def distribution(weights: Mapping[Move, Any], origin: str) -> Mapping[Move, Any]:
    """`weights` as Python's own numbers, if they are probabilities. `origin` says who gave them."""
    if not isinstance(weights, Mapping):
        raise TypeError(f"{origin} must return {{move: probability}}, not {weights!r}")
    given = weights.values()
    if not {int, float}.issuperset(map(type, given)):
        weights = {move: plain(weight) for move, weight in weights.items()}
    values = weights.values()
    if values and min(values) < 0:
        raise ValueError(f"{origin} must give probabilities of at least 0, not {dict(weights)}")
    total = math.fsum(values)
    if abs(total - 1) < _ROUNDING:
        return weights
    if 0 < total < 2 and abs(total - 1) < _rounding(given):
        return {move: weight / total for move, weight in weights.items()}
    raise ValueError(
        f"{origin} must give probabilities that sum to 1, but these sum to {total:.9g}; "
        f"divide each by their sum: {dict(weights)}"
    )


def chances(position: Any) -> Mapping[Move, Any]:
    """The checked probabilities at a chance node."""
    if not hasattr(position, "chances"):
        raise TypeError("a position whose player is CHANCE needs chances() -> {move: probability}")
    return distribution(position.chances(), "chances()")


def has_hidden_cards(position: Position) -> bool:
    """Whether the position holds something that a player may not see."""
    return hasattr(position, "redeal")


def require_open(position: Position, method: str) -> None:
    """Raise unless this is a position with nothing hidden, since `method` looks at all of it."""
    require_position(position)
    if has_hidden_cards(position):
        raise ValueError(f"{method} would see the hidden cards; flat_mc and plain uct redeal them")
