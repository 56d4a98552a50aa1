"""The end of a backgammon game, when both sides are home and only have to bear off."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any, Self

from mclib._text import about, clean
from mclib._validate import overridden, whole
from mclib.games.position import CHANCE, RULES

Home = tuple[int, ...]  # the point of each chequer, highest first
Dice = tuple[int, int]  # the higher die first

THROWS = [(max(a, b), min(a, b)) for a in range(1, 7) for b in range(1, 7)]  # equally likely
ROLLS = {dice: Fraction(THROWS.count(dice), 36) for dice in THROWS}
CHEQUERS = 15
MAX_EXACT = 5
_NAMES = {f"{high}-{low}": (high, low) for high, low in ROLLS}
_CHANCES = {name: ROLLS[dice] for name, dice in _NAMES.items()}
_WEIGHTS = [(dice, THROWS.count(dice)) for dice in ROLLS]


def _digits(typed: str | Iterable[int], what: str, example: str) -> list[int]:
    """Numbers from 1 to 6, from a list or from text, highest first."""
    if not isinstance(typed, Iterable) or isinstance(typed, Mapping):
        raise TypeError(f"give {what} as text such as {example!r} or as a list, not {typed!r}")
    if not isinstance(typed, str):
        return sorted((whole(f"each number in {what}", n, most=6) for n in typed), reverse=True)
    words = re.findall(r"[^\s,;()\[\]{}\"'-]+", clean(typed))
    for word in words:
        # "652" is three numbers, but in "12 5" the 12 is more likely to be a mistake.
        if not re.fullmatch("[1-6]+" if len(words) == 1 else "[1-6]", word):
            raise ValueError(
                f"{word[:20]!r} in {what} is not a number from 1 to 6; write, say, {example!r}"
            )
    return sorted(map(int, "".join(words)), reverse=True)


def parse_home(typed: str | Iterable[int]) -> Home:
    """One side's chequers, from the point that each stands on.

    >>> parse_home("2, 6, 6"), parse_home("662")
    ((6, 6, 2), (6, 6, 2))
    """
    points = _digits(typed, "a side's chequers", "6 6 2")
    if not 1 <= len(points) <= CHEQUERS:
        raise ValueError(
            f"a side needs 1 to {CHEQUERS} chequers, not {len(points)}; "
            "give the point of each, as in '6 6 2'"
        )
    return tuple(points)


def parse_dice(typed: str | Iterable[int]) -> Dice:
    """A roll, from "3-1", "1 3", "31" or a pair."""
    dice = _digits(typed, "the roll", "3-1")
    if len(dice) != 2:
        raise ValueError(f"a roll is two dice, as in '3-1', not {len(dice)}")
    return dice[0], dice[1]


def _steps(home: Home, die: int) -> Iterable[tuple[Home, str]]:
    """The ways to use one die. A die that is too large bears off only the rearmost chequer."""
    for point in dict.fromkeys(home):
        if point >= die or point == home[0]:
            rest = list(home)
            rest.remove(point)
            if point > die:
                yield tuple(sorted([*rest, point - die], reverse=True)), f"{point}/{point - die}"
            else:
                yield tuple(rest), f"{point}/off"


@lru_cache(maxsize=2**15)
def plays(home: Home, dice: Dice) -> dict[str, Home]:
    """One move for each home that the roll can leave: fewest chequers first, then fewest pips.

    >>> plays((6, 1), (6, 2))
    {'6/off 1/off': (), '6/4 4/off': (1,)}
    """
    found: dict[Home, str] = {}
    for order in [dice * 2] if dice[0] == dice[1] else [dice, dice[::-1]]:
        reached = {home: ""}
        for die in order:
            before, reached = reached, {}
            for now, name in before.items():
                for after, step in _steps(now, die) if now else [(now, "")]:
                    reached.setdefault(after, f"{name} {step}".strip())
        found = reached | found
    ranked = sorted(found, key=lambda after: (len(after), sum(after), after))
    return {found[after]: after for after in ranked}


@cache
def _win(mine: Home, yours: Home) -> float:
    if not yours:
        return 0.0
    total = 0.0
    for dice, ways in _WEIGHTS:
        total += ways * (1 - min([_win(yours, after) for after in plays(mine, dice).values()]))
    return total / 36


@dataclass(frozen=True, slots=True)
class BearOff:
    """Each side's chequers, and the `dice` that `mover` has thrown, or None before the throw.

    Make one with `parse`, which checks it.

    >>> BearOff.parse("5 2", "6 6").play("4-1").moves()
    ['5/1 1/off', '5/1 2/1']
    """

    homes: tuple[Home, Home]
    mover: int = 0
    dice: Dice | None = None

    @classmethod
    def parse(cls, mover: Any, other: Any, dice: Any = None) -> Self:
        """A position with Black (player 0) on roll, from each side's points as text or as lists."""
        with about("Black"):
            first = parse_home(mover)
        with about("White"):
            second = parse_home(other)
        with about("Roll"):
            return cls((first, second), 0, None if dice is None else parse_dice(dice))

    @property
    def player(self) -> int:
        """The mover, or `CHANCE` before the throw."""
        return CHANCE if self.dice is None else self.mover

    def moves(self) -> list[str]:
        """The 21 rolls, or the ways to play the one thrown."""
        if self.outcome() is not None:
            return []
        return list(_NAMES if self.dice is None else plays(self.homes[self.mover], self.dice))

    def chances(self) -> dict[str, Fraction]:
        """Each roll's probability."""
        if self.dice is not None:
            raise ValueError("only a chance node has chances, and these dice have been thrown")
        return _CHANCES.copy()

    def play(self, move: str) -> Self:
        """The position after a roll such as "3-1", or a move such as "6/off 5/3"."""
        first, second = self.homes
        if not (first and second):
            raise ValueError(f"{move!r} cannot be played: the game is over")
        if self.dice is None:
            return replace(self, dice=_NAMES.get(move) or parse_dice(move))
        after = plays(self.homes[self.mover], self.dice).get(move)
        if after is None:
            raise ValueError(f"{move!r} is not among the moves here, which are {self.moves()}")
        homes = (first, after) if self.mover else (after, second)
        return replace(self, homes=homes, mover=1 - self.mover, dice=None)

    def outcome(self) -> int | None:
        """1 if player 0 has borne off every chequer, 0 if player 1 has, and otherwise None."""
        return 1 if not self.homes[0] else None if self.homes[1] else 0

    def value(self) -> float:
        """Player 0's chance under best play: `search.minimax`, but much faster and in floats."""
        require_usual_rules(self)
        if (outcome := self.outcome()) is not None:
            return float(outcome)
        if (most := max(map(len, self.homes))) > MAX_EXACT:
            raise ValueError(
                f"exact values are limited to {MAX_EXACT} chequers a side, and one has {most}; "
                "estimate this position by playouts"
            )
        if self.dice is not None:
            return (min if self.mover else max)(self.play(move).value() for move in self.moves())
        return 1 - _win(*self.homes[::-1]) if self.mover else _win(*self.homes)


def require_usual_rules(position: BearOff) -> None:
    """Raise if a subclass has replaced a rule, which code that reads only the homes would miss."""
    if rule := overridden(position, RULES, since="homes"):
        raise TypeError(
            f"this knows only the usual rules, and {type(position).__name__} replaces {rule}; "
            "use search.playouts or search.minimax"
        )
