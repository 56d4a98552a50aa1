"""Games won by k in a row: tic-tac-toe, Gomoku and Connect Four."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from mclib._validate import attributes, whole
from mclib.games import diagram, notation, squares, threats
from mclib.games.grid import MAX_K, MAX_SIDE, Grid, shared_grid
from mclib.games.stones import Stones, planes


class InARow(Stones):
    """The empty board of a game that `k` or more stones in a row win. X (player 0) starts.

    A move names a point, as in "e8". With `gravity` it names a column, and the stone drops.

    >>> InARow(columns=4, rows=2, k=3).play("b1").play("C2")
    2  . . O .
    1  . X . .
       a b c d
    X to move
    """

    __slots__ = ("_grid", "_last", "_stones")

    def __init__(self, *, columns: int, rows: int, k: int, gravity: bool = False) -> None:
        self._grid = shared_grid(
            whole("columns", columns, most=MAX_SIDE),
            whole("rows", rows, most=MAX_SIDE),
            whole("k", k, least=2, most=MAX_K),
            bool(gravity),
        )
        self._stones = (0, 0)
        self._player = 0
        self._last: int | None = None
        self._outcome: float | None = None
        self._moves = tuple(self._grid.points)

    def play(self, move: str) -> Self:
        """The position after `move`."""
        try:
            i = self._moves.index(move)
        except ValueError:
            i = self._moves.index(self._legal(move, list(self._grid.points)))
        grid, player, moves = self._grid, self._player, self._moves
        point = self.point(moves[i]) if grid.gravity else grid.points[moves[i]]
        if not grid.gravity or point + grid.columns >= grid.size:  # or the column has room left
            moves = moves[:i] + moves[i + 1 :]
        mine = self._stones[player] | 1 << point  # a set of points is an int, with a bit for each
        outcome = None if moves else 0.5
        for line in grid.lines_through[point]:  # only the new stone can have made a line
            if mine & line == line:
                outcome, moves = 1 - player, ()

        after = object.__new__(type(self))  # __init__ would only build an empty board
        if type(self).__dictoffset__:  # a subclass with attributes of its own
            after.__dict__.update(attributes(self))
        after._grid, after._player, after._last = grid, 1 - player, point
        after._stones = (self._stones[0], mine) if player else (mine, self._stones[1])
        after._moves, after._outcome = moves, outcome
        return after

    @property
    def grid(self) -> Grid:
        """The board's shape."""
        return self._grid

    @property
    def last(self) -> int | None:
        """The point of the last move, if it is known. It plays no part in equality."""
        return self._last

    def stones(self, player: int) -> int:
        """The points that `player` holds, as a bit mask."""
        return self._stones[player]

    def owner(self, point: int) -> int | None:
        """Whose stone is on a point, numbered along the rows from 0 at the bottom left."""
        return next((side for side in (0, 1) if self._stones[side] >> point & 1), None)

    def array(self) -> np.ndarray:
        """The board for a network: 0s and 1s in float32, of shape (2, rows, columns).

        Plane 0 holds the stones of the player to move, and plane 1 the opponent's. Row 0 is the
        bottom one, so b1 is at [0, 1], and a flattened plane runs a1, b1, c1, ...

        >>> TicTacToe().play("b1").array()[1]  # O is to move, so X is the opponent
        array([[0., 1., 0.],
               [0., 0., 0.],
               [0., 0., 0.]], dtype=float32)
        """
        mine, theirs = self._stones[self._player], self._stones[1 - self._player]
        return planes(mine, theirs, self._grid.rows, self._grid.columns)

    def point(self, move: str) -> int:
        """The point on which a legal move puts its stone."""
        point, taken = self._grid.points[move], self._stones[0] | self._stones[1]
        while self._grid.gravity and taken >> point & 1:
            point += self._grid.columns
        return point

    def winning_moves(self) -> Sequence[str]:
        """The moves that complete a line."""
        return self._onto(threats.wins(self._grid, self._stones, self._player))

    def safe_moves(self) -> Sequence[str]:
        """The wins; else the moves that leave the opponent none; else every move."""
        points = threats.safe(self._grid, self._stones, self._player)
        if 0 < points.bit_count() == len(self._moves):  # as usual, nothing is threatened
            return list(self._moves)
        return self._onto(points) or self._moves

    def _onto(self, points: int) -> list[str]:
        if points.bit_count() == 1 and self._moves and not self._grid.gravity:  # a forced move
            return [self._grid.names[points.bit_length() - 1]]
        return [move for move in self._moves if points >> self.point(move) & 1] if points else []

    @classmethod
    def _blank(cls, columns: int, rows: int, **rules: Any) -> Self:
        rules = {"columns": columns, "rows": rows} | rules
        return cls(**rules)

    @classmethod
    def _usual(cls, columns: int, rows: int) -> bool:
        return columns == rows

    @classmethod
    def _after(cls, moves: list[str], player: int | None, **rules: Any) -> Self:
        if cls is InARow and not {"columns", "rows"} <= set(rules):
            raise ValueError("moves do not give the board's size; pass columns= and rows=")
        start = cls(**rules)
        if start._grid.gravity and start._grid.columns < 10 and moves[0].isdigit():
            moves = list("".join(moves))
        return notation.replay(start, moves, cls._listed, player)

    def _listed(self, move: str) -> Self:
        """Play a move from a list, which may give a column by its number or by where it fills."""
        grid = self._grid
        if grid.gravity and move.isdigit():
            columns = {str(number): letter for number, letter in enumerate(grid.letters, 1)}
            if move not in columns:
                raise ValueError(f"columns count from 1 to {grid.columns}, not {move[:9]}")
            return self.play(columns[move])
        if grid.gravity and move in grid.names and move[0] in self._moves:
            if (landing := grid.names[self.point(move[0])]) != move:
                raise ValueError(f"a stone in column {move[0]} lands on {landing}, not on {move}")
            return self.play(move[0])
        return self.play(move)

    @classmethod
    def parse(cls, text: str, *, player: int | None = None, **rules: Any) -> Self:
        """Read rows of X, O and '.', top first, split by newlines or '/'; or the moves so far.

        Unless `player` or a line such as "O to move" says otherwise, the side that is one stone
        behind moves, and X if they are level. `InARow.parse` also needs `k=`. Moves are played on
        the empty board that `rules` make, such as `size=9`.

        >>> TicTacToe.parse("..X/.O./X..") == TicTacToe.parse("a1 b2 c3")
        True
        >>> ConnectFour.parse("445") == ConnectFour().play("d").play("d").play("e")
        True
        """
        if moves := notation.moves(text):
            return cls._after(moves, player, **rules)
        gravity = bool(rules.get("gravity", issubclass(cls, ConnectFour)))
        rows, words = diagram.read(text, cls._usual, gravity=gravity)
        position = cls._blank(len(rows[0]), len(rows), **rules)
        grid = position._grid
        if (grid.columns, grid.rows) != (len(rows[0]), len(rows)):
            raise ValueError(f"this has {len(rows)} rows of {len(rows[0])}; leave out the size")
        owners = [owner for row in reversed(rows) for owner in row]
        x, o = (sum(1 << i for i, owner in enumerate(owners) if owner == side) for side in (0, 1))
        for i in range(grid.columns, grid.size) if grid.gravity else ():
            if owners[i] is not None and owners[i - grid.columns] is None:
                raise ValueError(f"the stone on {grid.names[i]} floats; fill the point below it")
        won = [any(held & line == line for line in grid.lines) for held in (x, o)]
        if all(won):
            raise ValueError(f"both sides have {grid.k} in a row; a game ends at the first line")

        position._stones = (x, o)
        if any(won) or None not in owners:
            position._outcome, position._moves = (int(won[0]) if any(won) else 0.5), ()
        else:
            position._moves = tuple(
                move
                for move in grid.points
                if (point := position.point(move)) < grid.size and owners[point] is None
            )
        player = notation.mover(words, player)
        if player is None:
            counts = x.bit_count(), o.bit_count()
            over = position._outcome is not None
            player = int(counts[0] > counts[1]) if over else notation.mover_by_count(*counts)
        position._player = player
        return position

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, InARow)
            and type(other) is type(self)
            and self._stones == other._stones
            and (self._player == other._player or self._outcome is not None)
            and (self._grid is other._grid or self._grid == other._grid)
            and (not type(self).__dictoffset__ or attributes(self) == attributes(other))
        )

    def __hash__(self) -> int:
        return hash(self._stones)

    def __repr__(self) -> str:
        columns = self._grid.columns
        starts = range(self._grid.size - columns, -1, -columns)
        rows = [[self.owner(start + i) for i in range(columns)] for start in starts]
        return diagram.write(rows, self.status())

    def svg(
        self,
        *,
        caption: str | None = None,
        labels: Mapping[str, str] | None = None,
        fills: Mapping[str, str] | None = None,
    ) -> str:
        """The board as SVG. `labels` and `fills` are keyed by move."""
        names, owners = self._grid.names, map(self.owner, range(self._grid.size))
        points = {n: "." if o is None else "XO"[o] for n, o in zip(names, owners, strict=True)}
        last = None if self._last is None else names[self._last]
        # With gravity a move names a column, and is shown where its stone would land.
        labels, fills = (
            {names[self.point(move)]: given[move] for move in self._moves if move in given}
            for given in (labels or {}, fills or {})
        )
        return squares.in_a_row(self._grid, points, last, caption or self.status(), labels, fills)


class TicTacToe(InARow):
    """Three in a row on a 3×3 board. Moves run from "a1" at the bottom left to "c3"."""

    __slots__ = ()

    def __init__(self) -> None:
        super().__init__(columns=3, rows=3, k=3)

    @classmethod
    def _blank(cls, columns: int, rows: int, **rules: Any) -> Self:
        if (columns, rows) != (3, 3):
            raise ValueError(f"tic-tac-toe has 3 rows of 3 points, not {rows} of {columns}")
        return cls(**rules)


class Gomoku(InARow):
    """Five or more in a row on a square board."""

    __slots__ = ()

    def __init__(self, size: int = 15) -> None:
        super().__init__(columns=whole("size", size, most=MAX_SIDE), rows=size, k=5)

    @classmethod
    def _blank(cls, columns: int, rows: int, **rules: Any) -> Self:
        if columns != rows:
            raise ValueError(f"a Gomoku board is square, and this has {rows} rows of {columns}")
        return cls(**{"size": rows} | rules)


class ConnectFour(InARow):
    """Four in a row, with stones that drop. A move is a column's letter."""

    __slots__ = ()

    def __init__(self, *, columns: int = 7, rows: int = 6) -> None:
        super().__init__(columns=columns, rows=rows, k=4, gravity=True)

    @classmethod
    def _usual(cls, columns: int, rows: int) -> bool:
        return (columns, rows) == (7, 6)


def gomoku_trap() -> Gomoku:
    """The position that fools flat Monte Carlo: X must block at e8, and f3 looks better.

    It is our reconstruction from the description and figures in Cameron Browne's note "On the
    Dangers of Random Playouts", not his own diagram.
    """
    return Gomoku.parse(
        """
        . . . . . . . . .
        . . . . . . . . .
        . . . . O . . . .
        . . . . O . . . .
        . . . . O . . . .
        . . . . O . . . .
        . . . X X . X . .
        . . . . . . . . .
        . . . . . . . . .
        """
    )
