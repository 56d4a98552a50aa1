"""Small games as a student might write them."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

from mclib import games


@dataclass(frozen=True)
class Nim:
    """Take one to `most` stones; the last stone wins."""

    stones: int = 7
    player: int = 0
    most: int = 3

    def moves(self):
        return list(range(1, min(self.most, self.stones) + 1))

    def play(self, move):
        return replace(self, stones=self.stones - move, player=1 - self.player)

    def outcome(self):
        return None if self.stones else self.player


@dataclass(frozen=True)
class Tree:
    """A game written out: an outcome, or (player, ((move, subtree), ...)). Chance is fair."""

    node: object
    outcome_range: tuple = (0, 1)

    @property
    def player(self):
        return self.node[0] if isinstance(self.node, tuple) else 0

    def moves(self):
        return [move for move, _ in self.node[1]] if isinstance(self.node, tuple) else []

    def chances(self):
        return dict.fromkeys(self.moves(), Fraction(1, len(self.moves())))

    def play(self, move):
        return replace(self, node=dict(self.node[1])[move])

    def outcome(self):
        return None if isinstance(self.node, tuple) else self.node


def turn(player, **moves):
    return player, tuple(moves.items())


def coin(heads, tails):
    return turn(games.CHANCE, heads=heads, tails=tails)


@dataclass(frozen=True)
class Loop:
    """Nobody can ever end this game."""

    player: int = 0

    def moves(self):
        return ["pass"]

    def play(self, move):
        return Loop(1 - self.player)

    def outcome(self):
        return None


@dataclass(frozen=True)
class Guess:
    """Name the hidden card."""

    card: int
    guess: int | None = None
    player = 0

    def moves(self):
        return [0, 1, 2] if self.guess is None else []

    def play(self, move):
        return Guess(self.card, move)

    def outcome(self):
        return None if self.guess is None else int(self.guess == self.card)

    def view(self, player):
        return self.guess

    def redeal(self, player, rng):
        return Guess(int(rng.integers(3)), self.guess)


def close(estimate, exact, errors=4):
    """Whether an estimate lies within so many standard errors of an exact value."""
    return abs(estimate.mean - float(exact)) <= errors * estimate.stderr


class Win(NamedTuple):
    """One move, which wins. Each position is a tuple, and so equals that of a subclass."""

    over: bool = False
    player: int = 0

    def moves(self):
        return [] if self.over else ["go"]

    def play(self, move):
        return self._replace(over=True)

    def outcome(self):
        return 1 if self.over else None


class Loss(Win):
    def outcome(self):
        return 0 if self.over else None
