"""Wins and threats on a k-in-a-row board, found without playing a move.

A set of points is a bit mask. `search.tactics` holds the definitions, which try every move.
"""

from functools import lru_cache

from mclib.games.grid import Grid


@lru_cache(maxsize=4096)  # a move leaves the other side's stones as they were
def gaps(grid: Grid, stones: int) -> int:
    """The points, empty or not, that would complete a line with these stones."""
    found = 0
    for starts, shifts in grid.runs:  # all the lines of one direction, by their first points
        whole, one_short = starts, 0
        for shift in shifts:
            held = stones >> shift
            whole, one_short = whole & held, one_short & held | whole & ~held
        if one_short:
            for shift in shifts:
                found |= one_short << shift
    return found & ~stones


def playable(grid: Grid, taken: int) -> int:
    """The points on which a stone can be put now."""
    empty = (1 << grid.size) - 1 & ~taken
    if grid.gravity:  # a stone can rest only on another, or on the bottom row
        return empty & (taken << grid.columns | (1 << grid.columns) - 1)
    return empty


def wins(grid: Grid, stones: tuple[int, int], player: int) -> int:
    """The points at which `player` can complete a line now."""
    return gaps(grid, stones[player]) & playable(grid, stones[0] | stones[1])


def safe(grid: Grid, stones: tuple[int, int], player: int) -> int:
    """The mover's winning points; or else those after which the opponent has none."""
    if winning := wins(grid, stones, player):
        return winning
    theirs, points = gaps(grid, stones[1 - player]), playable(grid, stones[0] | stones[1])
    if urgent := theirs & points:
        points = urgent if urgent.bit_count() == 1 else 0  # one stone cannot block two points
    return points & ~(theirs >> grid.columns) if grid.gravity else points  # nor go under one
