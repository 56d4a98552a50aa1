"""Kuhn poker: three cards, one each, and at most one bet."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import ClassVar

from numpy.random import Generator

from mclib.chapters.poker import cards
from mclib.games import drawing
from mclib.games.position import CHANCE

RANKS = "JQK"
DEALS = ("JQ", "JK", "QJ", "QK", "KJ", "KQ")
_MOVES: dict[tuple[str, ...], tuple[str, ...]] = {
    (): ("check", "bet"),
    ("check",): ("check", "bet"),
    ("bet",): ("fold", "call"),
    ("check", "bet"): ("fold", "call"),
}


@dataclass(frozen=True, slots=True)
class Kuhn:
    """Each player antes a chip and may bet one more. The outcome is player 0's gain in chips.

    >>> hand = Kuhn().play("QK").play("check").play("bet")
    >>> hand.view(0), hand.view(1), hand.play("call").outcome()
    ('Q check bet', 'K check bet', -2)
    """

    deal: str = ""  # player 0's card, then player 1's
    history: tuple[str, ...] = ()
    outcome_range: ClassVar = (-2, 2)

    def __post_init__(self) -> None:
        if self.deal not in DEALS and (self.deal or self.history):
            raise ValueError(f"a deal is one of {', '.join(DEALS)}, not {self.deal!r}")
        if self.history != () and self.history[-1] not in _MOVES.get(self.history[:-1], ()):
            raise ValueError(f"the betting cannot go {self.history!r}; moves() lists what may come")

    @property
    def player(self) -> int:
        return len(self.history) % 2 if self.deal else CHANCE

    def moves(self) -> tuple[str, ...]:
        return _MOVES.get(self.history, ()) if self.deal else DEALS

    def chances(self) -> dict[str, Fraction]:
        if self.deal:
            raise ValueError("only a chance node has chances, and these cards have been dealt")
        return dict.fromkeys(DEALS, Fraction(1, 6))

    def play(self, move: str) -> "Kuhn":
        if move not in self.moves():
            raise ValueError(f"{move!r} is not among the legal moves, {self.moves()}")
        if not self.deal:
            return replace(self, deal=move)
        return replace(self, history=(*self.history, move))

    def outcome(self) -> int | None:
        if self.history in _MOVES:
            return None
        if self.history[-1] == "fold":
            return 1 if self.player == 0 else -1
        stake = 2 if self.history[-1] == "call" else 1
        return stake if RANKS.index(self.deal[0]) > RANKS.index(self.deal[1]) else -stake

    def _shown(self) -> bool:
        return self.history not in _MOVES and self.history[-1] != "fold"

    def view(self, player: int) -> str:
        """That player's card and the betting. A showdown reveals both cards, and a fold neither."""
        seen = self.deal if self._shown() else self.deal[player : player + 1]
        return " ".join((seen, *self.history))

    def redeal(self, player: int, rng: Generator) -> "Kuhn":
        """Give the other player either unseen card, whatever they have bet."""
        if not self.deal or self._shown():
            return self
        alike = [deal for deal in DEALS if deal[player] == self.deal[player]]
        return replace(self, deal=alike[rng.random() < 0.5])

    def _repr_svg_(self) -> str:
        words = ", ".join(self.history) or "no bets yet"
        body = drawing.text(90, 112, words, 16, "#fff")
        for side, x in enumerate((48, 132)):
            body += drawing.text(x, 16, f"Player {side}", 16, "#fff")
            body += cards.face(x - 22, 32, self.deal[side] + "s" if self.deal else None)
        alt = f"Kuhn poker, {' against '.join(self.deal) or 'not dealt'}: {words}"
        return drawing.svg(180, 130, alt, body, "#1B5E43")
