"""A tiny game for checks, with three things that no board of the core chapters has."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class AvoidZero:
    """The players take turns to take a card, and whoever takes the zero loses.

    So a move can lose on the spot. If the cards are numbers, one move is false to Python's `if`.
    If they are pairs, numpy takes a list of moves for a table.
    """

    cards: tuple[Hashable, ...]
    player: int = 0
    zero: Hashable = field(default=0, repr=False)

    def moves(self) -> tuple[Hashable, ...]:
        return self.cards if self.zero in self.cards else ()

    def play(self, move: Hashable) -> "AvoidZero":
        if move not in self.cards:
            raise ValueError(f"{move!r} is not one of the moves {self.cards}")
        left = tuple(card for card in self.cards if card != move)
        return replace(self, cards=left, player=1 - self.player)

    def outcome(self) -> int | None:
        return None if self.zero in self.cards else 1 - self.player
