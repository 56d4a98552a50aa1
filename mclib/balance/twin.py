"""The compiled twin of `Softmax.playouts` on tic-tac-toe, which is small enough to hold in arrays.

It takes the same random numbers as its definition, and so plays the same games.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.random import Generator

from mclib.games.inarow import TicTacToe

MAX_FEATURES = 16  # each takes 3 MB
_ROWS = 2 * 3**9  # every way to fill the board, with either side to move
Table = Callable[[Any], tuple[Sequence[Any], np.ndarray]]  # as `Softmax.table`


class Layout:
    """A row for each position, filled in when a playout first gets there."""

    def __init__(self, width: int) -> None:
        self.positions: dict[int, TicTacToe] = {}
        self.counts = np.full(_ROWS, -1, np.int8)
        self.outcomes = np.zeros(_ROWS)
        self.children, self.phi = np.zeros((_ROWS, 9), np.int32), np.zeros((_ROWS, 9, width))

    def row(self, position: TicTacToe) -> int:
        """The position's row: its board read as a number in base 3, and its mover."""
        x, o = int(f"{position.stones(0):b}", 3), int(f"{position.stones(1):b}", 3)
        row = 2 * (x + 2 * o) + position.player
        self.positions.setdefault(row, position)
        return row

    def fill(self, row: int, table: Table) -> None:
        """Ask the game and the features about one position."""
        position = self.positions[row]
        if (outcome := position.outcome()) is not None:
            self.outcomes[row], self.counts[row] = outcome, 0
            return
        moves, phi = table(position)
        self.phi[row, : len(moves)] = phi
        self.children[row, : len(moves)] = [self.row(position.play(move)) for move in moves]
        self.counts[row] = len(moves)  # last, so that an interrupt leaves no row half filled

    def playouts(
        self, position: TicTacToe, n: int, table: Table, theta: np.ndarray, rng: Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """The outcomes of `n` games, and each player's sum of ψ."""
        from mclib.kernels.softmax import play  # numba loads on first use

        z, sums = np.empty(n), np.zeros((n, 2, len(theta)))
        arrays = self.counts, self.outcomes, self.children, self.phi
        start = self.row(position)
        game, now = 0, start
        while game < n:
            if self.counts[now] < 0:
                self.fill(now, table)
            game, now = play(start, game, now, *arrays, theta, rng, z, sums)
        return z, sums


@lru_cache(maxsize=2)
def layout(features: Callable[..., Any], family: int, width: int) -> Layout:
    """The layout that a family of policies with these features shares, whatever their weights."""
    return Layout(width)
