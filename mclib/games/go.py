"""Go on a small board. The rules themselves are compiled, in `kernels.go`."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any, Self

import numpy as np

from mclib._text import about, clean
from mclib._validate import attributes, real, whole
from mclib.games import diagram, notation, squares
from mclib.games.stones import Board

MOVES_PER_POINT = 4


@cache
def _rules() -> Any:
    from mclib.kernels import go

    return go


@cache
def points(size: int) -> dict[str, int]:
    """The kernel's number for each move."""
    named = {
        f"{letter}{row}": row * (size + 2) + column
        for row in range(1, size + 1)
        for column, letter in enumerate(squares.GO_LETTERS[:size], 1)
    }
    return named | {"pass": _rules().PASS}


@cache
def names(size: int) -> dict[int, str]:
    """The move that each of the kernel's numbers stands for."""
    return {point: name for name, point in points(size).items()}


def _stated(words: str, name: str, form: str) -> str:
    """The value that the status under a board gives for `name`, as in "komi 6.5", or ""."""
    after = re.findall(rf"\b{name.upper()}(?![A-Z]) *[:=]? *(.*)", words)
    values = [re.match(rf"({form})(?![.,]?\w| ?[/½]| [0-9]/)", text) for text in after]
    if None in values or len({value[1] for value in values if value}) > 1:
        raise ValueError(
            f"cannot read one value for {name!r} here; write, say, "
            "'komi 6.5, moves played 12, passes 1, ko at b3'"
        )
    return values[0][1] if values and values[0] else ""


class Go(Board):
    """The empty Go board. Black (X, player 0) starts, and White gets `komi` points.

    A move names a point, as in "c3", or is "pass". The columns skip the letter i. Suicide is
    illegal, and so is taking back a ko at once. The game ends after two passes in a row, or after
    four moves for each point of the board, which stops longer cycles. Every stone then counts as
    alive, and a player's area is their stones and the empty points that reach only those.

    >>> Go(size=3).play("a2").play("a1").play("b1")
    3  . . .
    2  X . .
    1  . X .
       a b c
    O to move; moves played 3
    """

    __slots__ = ("_komi", "_last", "_packed", "_size", "_survey")

    def __init__(self, *, size: int = 5, komi: float = 0.5) -> None:
        go = _rules()
        self._size = size = whole("size", size, most=len(squares.GO_LETTERS))
        self._komi = real("komi", komi, least=-1000, most=1000)
        header = np.zeros(go.HEADER, np.int16)
        header[[go.WIDTH, go.LEFT]] = size + 2, MOVES_PER_POINT * size * size
        colours = np.pad(np.full((size, size), go.EMPTY, np.int16), 1, constant_values=go.RIM)
        self._packed = header.tobytes() + colours.tobytes()
        self._last: str | None = None
        self._survey: tuple[tuple[str, ...], int, float] | None = None

    @classmethod
    def parse(
        cls,
        text: str,
        *,
        player: int | None = None,
        komi: float | None = None,
        size: int | None = None,
    ) -> Self:
        """Read rows of X, O and '.', top first, split by newlines or '/'; or the moves so far.

        Captures hide whose turn it is, so X moves unless `player` or a line "O to move" says not.
        The komi is `komi`, or what the text says, or 0.5. Moves are played on a board of `size`.

        >>> Go.parse("c3 pass", size=3, komi=2)
        3  . . X
        2  . . .
        1  . . .
           a b c
        X to move; komi 2.0, moves played 2, passes 1
        """
        facts = "komi", "moves played", "passes", "ko at"
        rows, words = diagram.read(text, alphabet=squares.GO_LETTERS, facts=facts)
        if komi is None:
            number = r"[-+]?[0-9]+([.,][0-9]+)?(E[-+]?[0-9]+)?"
            komi = float((_stated(words, "komi", number) or "0.5").replace(",", "."))
        if not rows:
            start = cls(komi=komi) if size is None else cls(size=size, komi=komi)
            with about(f"on a board of size={start.size}"):
                return notation.replay(start, notation.moves(text), cls.play, player)
        if len(rows) != len(rows[0]):
            raise ValueError(f"a Go board is square, and this is {len(rows[0])} by {len(rows)}")
        if size not in (None, len(rows)):
            raise ValueError(f"this board has {len(rows)} rows, not {size}; leave out the size")
        position, go = cls(size=len(rows), komi=komi), _rules()
        packed = position.packed.copy()
        packed[go.PLAYER] = notation.mover(words, player) or 0
        played = int(_stated(words, "moves played", "[0-9]{1,9}") or 0)
        packed[go.LEFT] -= whole("moves played", played, least=0, most=int(packed[go.LEFT]))
        packed[go.PASSES] = int(_stated(words, "passes", "[012]") or 0)
        ko = _stated(words, "ko at", "|".join(points(len(rows))).upper())
        packed[go.KO] = points(len(rows))[ko.lower() or "pass"]
        owners = [owner for row in reversed(rows) for owner in row]
        stones = {
            point: owner
            for point, owner in zip(names(len(rows)), owners, strict=False)
            if owner is not None
        }
        for point, owner in stones.items():
            packed[go.HEADER + point] = owner
        board = go.load(packed)
        for point in stones:
            if board[go.COUNT, board[go.CHAIN, point]] == 0:
                raise ValueError(
                    f"the stone on {names(len(rows))[point]} has no liberty; take its chain off"
                )
        position._packed = packed.tobytes()
        return position

    @property
    def size(self) -> int:
        """The number of points along a side."""
        return self._size

    @property
    def komi(self) -> float:
        """The points added to White's area."""
        return self._komi

    @property
    def packed(self) -> np.ndarray:
        """The position as the kernels take it."""
        return np.frombuffer(self._packed, np.int16)

    def _header(self) -> memoryview:
        return memoryview(self._packed).cast("h")

    def _surveyed(self) -> tuple[tuple[str, ...], int, float]:
        if self._survey is None:
            legal, name = np.empty(len(self.packed), np.int32), names(self._size)
            n, lead, score = _rules().survey(self.packed, self._komi, legal)
            self._survey = tuple(map(name.__getitem__, legal[:n].tolist())), lead, score
        return self._survey

    @property
    def player(self) -> int:
        """Who moves: 0 for X (Black), 1 for O (White)."""
        return self._header()[_rules().PLAYER]

    def moves(self) -> tuple[str, ...]:
        """The legal moves, "pass" last; none once the game is over."""
        return self._surveyed()[0]

    def outcome(self) -> float | None:
        """Black's score (1, 0.5 or 0), or None while the game goes on."""
        moves, _, score = self._surveyed()
        return None if moves else score

    def margin(self) -> float:
        """Black's area less White's and the komi, as the board stands."""
        return self._surveyed()[1] - self._komi

    def play(self, move: str) -> Self:
        """The position after `move`."""
        if not isinstance(move, str):
            raise TypeError(f"a move is a string such as 'a1' or 'pass', not {move!r}")
        name, known = clean(move).strip().lower(), points(self._size)
        if name not in known:
            raise ValueError(
                f"{move!r} is off the board; moves run from a1 to {list(known)[-2]}, with no "
                "column i, and there is 'pass'"
            )
        packed = _rules().after(self.packed, known[name]).tobytes()
        if not packed:
            raise ValueError(f"{name} cannot be played: {self._why_not(name)}")
        after = object.__new__(type(self))
        if type(self).__dictoffset__:  # a subclass with attributes of its own
            after.__dict__.update(attributes(self))
        after._size, after._komi, after._packed = self._size, self._komi, packed
        after._last, after._survey = name, None
        return after

    def _why_not(self, name: str) -> str:
        if self.outcome() is not None:
            return f"the game is over ({self.status()})"
        if self._contents()[name] != ".":
            return "it is already taken, so choose another point"
        if points(self._size)[name] == self._header()[_rules().KO]:
            return "it takes back a ko at once; play elsewhere first"
        return "the stone would have no liberty, and suicide is illegal"

    def array(self) -> np.ndarray:
        """The stones, the mover's first, laid out as by `InARow.array`. It shows no ko."""
        colours = self.packed[_rules().HEADER :].reshape(self._size + 2, -1)[1:-1, 1:-1]
        return np.array([colours == self.player, colours == 1 - self.player], np.float32)

    def _contents(self) -> dict[str, str]:
        colours = self.packed[_rules().HEADER :]
        return {n: "XO."[colours[point]] for n, point in points(self._size).items() if n != "pass"}

    def svg(
        self,
        *,
        caption: str | None = None,
        labels: Mapping[str, str] | None = None,
        fills: Mapping[str, str] | None = None,
    ) -> str:
        """The board as SVG. `labels` and `fills` are keyed by point."""
        caption = caption or self.status() + (", after a pass" if self._last == "pass" else "")
        return squares.go(self._contents(), [self._last], caption, labels or {}, fills or {})

    def __repr__(self) -> str:
        owners = [
            None if symbol == "." else "XO".index(symbol) for symbol in self._contents().values()
        ]
        rows = [owners[i : i + self._size] for i in range(0, len(owners), self._size)]
        go, header = _rules(), self._header()
        facts = {  # what the stones do not show
            "komi": self._komi != 0.5 and repr(self._komi),
            "moves played": MOVES_PER_POINT * self._size**2 - header[go.LEFT],
            "passes": header[go.PASSES],
            "ko at": header[go.KO] and names(self._size)[header[go.KO]],
            "next:": self.outcome() is not None and "XO"[self.player],
        }
        said = ", ".join(f"{name} {value}" for name, value in facts.items() if value)
        last = f"{self.status()}; {said}" if said else self.status()
        return diagram.write(rows[::-1], last, squares.GO_LETTERS)

    def __eq__(self, other: Any) -> bool:
        return (
            type(other) is type(self)
            and self._packed == other._packed
            and self._komi == other._komi
            and (not type(self).__dictoffset__ or attributes(self) == attributes(other))
        )

    def __hash__(self) -> int:
        return hash(self._packed)
