"""Yavalath, which Cameron Browne's program Ludi invented: four in a row wins, and three loses."""

import re
from collections.abc import Mapping
from typing import Self

import numpy as np

from mclib._validate import attributes
from mclib.games import diagram, hexagon, notation
from mclib.games.stones import Stones, planes

_SIDE = 5
_ROW = 10  # bits to a row: one more than the widest, so that no line wraps round the board
_STEPS = (1, _ROW, _ROW + 1)
_BITS = {name: 1 << (y * _ROW + x) for name, (x, y) in hexagon.cells(_SIDE).items()}
_NAMES = {bit: name for name, bit in _BITS.items()}
_WIDTHS = (5, 6, 7, 8, 9, 8, 7, 6, 5)
_BOARD = sum(_BITS.values())


def _completions(stones: int) -> tuple[int, int]:
    """The cells at which one more stone would make at least three in a row, and at least four."""
    three = four = 0
    for step in _STEPS:
        behind, ahead = stones << step, stones >> step
        two_behind, two_ahead = behind & behind << step, ahead & ahead >> step
        three |= two_behind | two_ahead | behind & ahead
        four |= two_behind & (ahead | two_behind << step) | two_ahead & (behind | two_ahead >> step)
    return three, four


def _named(cells: int) -> list[str]:
    names = []
    while cells:
        lowest = cells & -cells
        names.append(_NAMES[lowest])
        cells ^= lowest
    return names


class Yavalath(Stones):
    """The empty board of 61 cells. X (player 0) starts, and there is no swap rule.

    Four or more in a row wins. Three in a row loses, unless the same stone makes four. A full
    board is a draw. A move is a column's letter and a row's number, with "e5" in the centre.
    Straight lines run as a1 b1 c1, as a1 a2 a3, and as a1 b2 c3.

    >>> position = Yavalath().play("a1").play("e5").play("b1").play("f5").play("d1")
    >>> position.losing_moves(), position.safe_moves()
    (['d5', 'g5'], ['c1'])
    >>> position.play("i9").winning_moves()
    ['c1']
    """

    __slots__ = ("_last", "_mine", "_theirs")

    def __init__(self) -> None:
        self._mine = self._theirs = 0  # the stones of the player to move, and of the other
        self._player = 0
        self._last: str | None = None
        self._outcome: float | None = None
        self._moves = tuple(_BITS)

    @classmethod
    def parse(cls, text: str, *, player: int | None = None) -> Self:
        """Read the moves so far, or nine rows of X, O and '.' as a position prints them.

        >>> Yavalath.parse("e5 a1") == Yavalath.parse(repr(Yavalath().play("e5").play("a1")))
        True
        """
        if moves := notation.moves(text):
            return notation.replay(cls(), moves, cls.play, player)
        unnamed = re.sub(r"(?i)\b[a-i]([1-9])\b", r"\1", notation.plain(text))
        rows, words = diagram.read(unnamed, widths=_WIDTHS)
        owners = dict(zip(_BITS, (owner for row in rows[::-1] for owner in row), strict=True))
        held = [sum(_BITS[name] for name in _BITS if owners[name] == side) for side in (0, 1)]
        lines = [[bool(made & stones) for made in _completions(stones)] for stones in held]
        ended = [side for side in (0, 1) if lines[side][0]]
        if len(ended) > 1:
            raise ValueError("both sides have three in a row; a game ends at the first line")
        position, player = cls(), notation.mover(words, player)
        position._moves = () if ended else tuple(name for name in _BITS if owners[name] is None)
        if ended:
            player = 1 - ended[0]
            position._outcome = player if lines[ended[0]][1] else ended[0]
        elif not position._moves:
            position._outcome = 0.5
        if player is None:
            player = notation.mover_by_count(held[0].bit_count(), held[1].bit_count())
        position._player, position._mine, position._theirs = player, held[player], held[1 - player]
        return position

    def play(self, move: str) -> Self:
        """The position after `move`."""
        moves, player = self._moves, self._player
        try:
            i = moves.index(move)
        except ValueError:
            i = moves.index(self._legal(move, list(_BITS), "rows run from a1–e1 up to e9–i9"))
        bit, (three, four) = _BITS[moves[i]], _completions(self._mine)

        after = object.__new__(type(self))
        if type(self).__dictoffset__:  # a subclass with attributes of its own
            after.__dict__.update(attributes(self))
        after._mine, after._theirs = self._theirs, self._mine | bit
        after._player, after._last = 1 - player, moves[i]
        if bit & three:
            after._moves, after._outcome = (), 1 - player if bit & four else player
        else:
            after._moves = moves[:i] + moves[i + 1 :]
            after._outcome = None if after._moves else 0.5
        return after

    def _open(self) -> int:
        return _BOARD ^ self._mine ^ self._theirs if self._moves else 0

    def winning_moves(self) -> list[str]:
        """The moves that make four or more in a row."""
        return _named(_completions(self._mine)[1] & self._open())

    def losing_moves(self) -> list[str]:
        """The moves that make three in a row and no four."""
        three, four = _completions(self._mine)
        return _named(three & ~four & self._open())

    def non_losing_moves(self) -> list[str]:
        """The moves that do not lose at once, the winning ones among them."""
        moves = list(self._moves)
        for move in self.losing_moves():
            moves.remove(move)
        return moves

    def safe_moves(self) -> list[str]:
        """The wins; else the moves that neither lose nor leave a win; else every move."""
        (three, four), empty = _completions(self._mine), self._open()
        if four & empty:
            return _named(four & empty)
        threats = _completions(self._theirs)[1] & empty
        if not threats:
            return self.non_losing_moves() or list(self._moves)
        can_block = threats.bit_count() == 1 and not threats & three
        return _named(threats) if can_block else list(self._moves)

    def owners(self) -> dict[str, int]:
        """The player whose stone is on each cell that has one."""
        mine = dict.fromkeys(_named(self._mine), self._player)
        return mine | dict.fromkeys(_named(self._theirs), 1 - self._player)

    def array(self) -> np.ndarray:
        """The stones, laid out as by `InARow.array`, on a 9×9 square with two corners unused."""
        side = len(_WIDTHS)
        return planes(self._mine, self._theirs, side, _ROW)[:, :, :side].copy()

    def svg(
        self,
        *,
        caption: str | None = None,
        labels: Mapping[str, str] | None = None,
        fills: Mapping[str, str] | None = None,
    ) -> str:
        """The board as SVG. `labels` (words) and `fills` (colours) are keyed by cell."""
        caption = caption or self.status()
        return hexagon.board(_SIDE, self.owners(), self._last, caption, labels or {}, fills or {})

    def _key(self) -> tuple[int, int, int, float | None]:
        return self._mine, self._theirs, self._player, self._outcome

    def __eq__(self, other: object) -> bool:
        return (
            type(other) is type(self)
            and self._key() == other._key()
            and (not type(self).__dictoffset__ or attributes(self) == attributes(other))
        )

    def __hash__(self) -> int:
        return hash((self._mine, self._theirs))

    def __repr__(self) -> str:
        owners, lines = self.owners(), []
        for row in range(2 * _SIDE - 1, 0, -1):
            names = [name for name in _BITS if name[1:] == str(row)]
            symbols = " ".join("XO."[owners.get(name, 2)] for name in names)
            lines.append(f"{names[0]} {symbols:^17} {names[-1]}")
        return "\n".join([*lines, self.status()])
