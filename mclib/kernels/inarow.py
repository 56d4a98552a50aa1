"""The rules of a k-in-a-row game.

Each player has a bit mask for every row, column and diagonal, so a stone changes four words and the
win test reads only those. On a small board, a uniform playout keeps all of a player's stones in one
word instead. A move is an index into the list of open points. Indices are unsigned throughout,
which spares numba its check for negative ones.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numba import int16, uint64

from mclib.kernels.compiling import inlined

DRAW = 2  # beside the winners 0 and 1
OLDEST = 1000  # the age of a stone that was there before a playout; more than any board's points
_LANES = 32  # a sweep over a multiple of this many points needs only vector instructions


class Board(NamedTuple):
    """The shape of a game."""

    through: np.ndarray  # (points, 8): the four lines through a point, then its bit in each
    above: np.ndarray  # (points,): the point that a stone opens by gravity, or 0 for none
    bits: np.ndarray  # (points,): a point's bit on a bitboard; all 0 if a word cannot hold one
    starts: np.ndarray  # (4, points and padding): OLDEST where a run of k can start, and else 0
    shifts: tuple[int, int, int]  # x &= x >> shift, three times, leaves a bit only of a run of k
    columns: int
    k: int


class Stones(NamedTuple):
    """A position, but for its mover and its number of legal moves."""

    lines: np.ndarray  # (2 * lines,): each line's mask for player 0, then for player 1
    ages: np.ndarray  # (points and padding,): over 0 for player 0's stones, under 0 for player 1's
    open: np.ndarray  # the playable points come first, in the order of the position's moves


@lru_cache(maxsize=64)
def make_board(columns: int, rows: int, k: int, gravity: bool) -> Board:
    """The tables of one shape, which all of its searches share."""
    size, span = columns * rows, columns + rows
    y, x = np.divmod(np.arange(size), columns)
    lines = [y, rows + x, span + x + y, 2 * span + x - y + rows]
    through = np.column_stack([2 * line for line in lines] + [1 << x, 1 << y, 1 << x, 1 << x])
    above = np.where(gravity & (y < rows - 1), (y + 1) * columns + x, 0)
    right, up, left = x + k <= columns, y + k <= rows, x + 1 >= k
    starts = np.zeros((4, size + -size % _LANES), np.int16)
    starts[:, :size] = OLDEST * np.array([right, up, up & right, up & left])
    shifts = (1, min(2, k - 2), max(0, k - 4))
    bits = np.zeros(size, np.uint64)
    if max(rows, *shifts) * (columns + 2) < 64:  # a gap after each row stops a run from wrapping
        bits[:] = 1 << y * (columns + 1) + x
    tables = through.astype(np.uint32), above.astype(np.uint32), bits, starts
    return Board(*tables, shifts, columns, k)


def make_stones(board: Board, masks: Sequence[int], open_points: Sequence[int]) -> Stones:
    """Lay out a position for the kernels. `masks` holds each player's points."""
    rows = len(board.above) // board.columns
    lines = np.zeros(6 * (board.columns + rows), np.uint32)
    ages = np.zeros(board.starts.shape[1] + board.k * (board.columns + 1), np.int16)
    for side, mask in enumerate(masks):
        held = [point for point in range(mask.bit_length()) if mask >> point & 1]
        np.bitwise_or.at(lines, board.through[held, :4] + side, board.through[held, 4:])
        ages[held] = -OLDEST if side else OLDEST
    return Stones(lines, ages, np.array(open_points, np.uint32))


@inlined
def reset(start: Stones, stones: Stones) -> int:
    """Copy `start` into the working arrays `stones`. Returns the number of legal moves."""
    for i in range(uint64(len(start.lines))):
        stones.lines[i] = start.lines[i]
    for i in range(uint64(len(start.ages))):
        stones.ages[i] = start.ages[i]
    for i in range(uint64(len(start.open))):
        stones.open[i] = start.open[i]
    return uint64(len(start.open))


@inlined
def _runs(board: Board, x: int, step: int = 1) -> int:
    """A bit for each run of k in `x`, whose neighbours lie `step` bits apart."""
    x &= x >> uint64(step * board.shifts[0])
    x &= x >> uint64(step * board.shifts[1])
    return x & (x >> uint64(step * board.shifts[2]))


@inlined
def bitboard(board: Board, lines: np.ndarray, player: int) -> int:
    """All of a player's stones in one word, on a board that has `bits`."""
    held = row = point = uint64(0)
    while point < uint64(len(board.bits)):
        held |= uint64(lines[row + player]) * board.bits[point]
        row, point = row + uint64(2), point + uint64(board.columns)
    return held


@inlined
def has_run(board: Board, held: int) -> bool:
    """Whether a bitboard holds k in a row."""
    up = board.columns + 1
    straight = _runs(board, held, 1) | _runs(board, held, up)
    return straight | _runs(board, held, up - 1) | _runs(board, held, up + 1) != 0


@inlined
def take(board: Board, points: np.ndarray, n: int, move: int) -> int:
    """Take `move` out of the first `n` open points. Returns how many are left."""
    opened = board.above[points[move]]
    if opened:
        points[move] = opened
        return n
    points[move] = points[n - uint64(1)]
    return n - uint64(1)


@inlined
def play(board: Board, stones: Stones, n: int, move: int, player: int) -> tuple[int, bool]:
    """Play `stones.open[move]`, one of `n` moves. Returns how many are left, and if it won."""
    point, lines = stones.open[move], stones.lines
    through = board.through[point]
    # Read all before writing any: a processor may hold a read back until earlier writes are done.
    a, b, c, d = through[0] + player, through[1] + player, through[2] + player, through[3] + player
    row, column = uint64(lines[a] | through[4]), uint64(lines[b] | through[5])
    falling, rising = uint64(lines[c] | through[4]), uint64(lines[d] | through[4])
    n = take(board, stones.open, n, move)
    lines[a], lines[b], lines[c], lines[d] = row, column, falling, rising
    stones.ages[point] = -OLDEST if player else OLDEST
    half = uint64(32)  # a word has room for two lines
    return n, _runs(board, row | column << half) | _runs(board, falling | rising << half) != 0


@inlined
def would_win(board: Board, lines: np.ndarray, point: int, player: int) -> bool:
    runs = uint64(0)
    for direction in range(4):
        line = board.through[point, direction] + player
        runs |= _runs(board, uint64(lines[line] | board.through[point, direction + 4]))
    return runs != 0


@inlined
def nearly_won(board: Board, lines: np.ndarray, point: int, player: int) -> bool:
    """Whether `player` holds all but one of some k points in a line through `point`."""
    found = uint64(0)
    for direction in range(4):
        x = uint64(lines[board.through[point, direction] + player])
        whole = nearly = ~uint64(0)
        for step in range(uint64(board.k)):
            whole, nearly = whole & (x >> step), (nearly & (x >> step)) | whole
        found |= nearly
    return found != 0


@inlined
def oldest_run(board: Board, ages: np.ndarray) -> int:
    """The age of the oldest run of k, which is that of its youngest stone; 0 if there is none."""
    oldest, columns = int16(0), board.columns
    for direction, step in enumerate((1, columns, columns + 1, columns - 1)):
        for point in range(uint64(board.starts.shape[1])):
            least = most = ages[point]
            for i in range(1, 8):  # a fixed count, so that the loop over the points vectorises
                age = ages[point + uint64(min(i, board.k - 1) * step)]
                least, most = min(least, age), max(most, age)
            age = max(least, int16(-most))  # over 0 only if all k have one sign
            oldest = max(oldest, min(age, board.starts[direction, point]))
    return oldest
