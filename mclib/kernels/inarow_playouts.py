"""Playouts of a k-in-a-row game.

Each kind starts from `stones`, where `player` has `n` legal moves. It returns the generator's
state, and the winner or `DRAW`.
"""

from typing import Any

import numpy as np
from numba import uint64

from mclib.kernels.compiling import inlined, kernel
from mclib.kernels.inarow import (
    DRAW,
    OLDEST,
    Board,
    Stones,
    bitboard,
    has_run,
    nearly_won,
    oldest_run,
    play,
    reset,
    take,
    would_win,
)
from mclib.kernels.inarow_weighted import Weights, weighted_playout
from mclib.kernels.splitmix import below, skip


@inlined
def _move_by_move(board: Board, stones: Stones, n: int, player: int, state: int) -> tuple[int, int]:
    """A uniform playout."""
    while n:
        state, move = below(state, n)
        n, won = play(board, stones, n, move, player)
        if won:
            return state, player
        player ^= uint64(1)
    return state, uint64(DRAW)


@inlined
def _on_bitboards(board: Board, stones: Stones, n: int, player: int, state: int) -> tuple[int, int]:
    """The same game, on a board so small that a player's stones stay in a register."""
    mine = bitboard(board, stones.lines, player)
    theirs = bitboard(board, stones.lines, player ^ uint64(1))
    while n:
        state, move = below(state, n)
        mine |= board.bits[stones.open[move]]
        if has_run(board, mine):
            return state, player
        n = take(board, stones.open, n, move)
        mine, theirs, player = theirs, mine, player ^ uint64(1)
    return state, uint64(DRAW)


@inlined
def _stretch(board: Board) -> int:
    """Roughly the most moves that a random game lasts, on a board of a usual size."""
    return uint64(3 * board.k * board.k)


@inlined
def _lay(stones: Stones, n: int, player: int, moves: np.ndarray, start: int, end: int) -> None:
    """Play `moves[start:end]` of a playout that began with `n` moves and `player` to move.

    A move is read two turns early, and its stone is written two turns late. Some processors hold
    each read back until they know where every earlier write goes.
    """
    sign, points = -1 if (player + start) & uint64(1) else 1, stones.open
    coming = moves[start], moves[start + uint64(1)]
    older = newer = points[0], np.int64(0)  # a point and its age; this one is empty already
    for i in range(start, end):
        move, coming = coming[0], (coming[1], moves[i + uint64(2)])
        point, points[move] = points[move], points[n - i - uint64(1)]
        stones.ages[older[0]] = older[1]
        older, newer, sign = newer, (point, sign * (OLDEST - np.int64(i))), -sign
    stones.ages[older[0]] = older[1]
    stones.ages[newer[0]] = newer[1]


@inlined
def _in_stretches(
    board: Board, stones: Stones, n: int, player: int, state: int, moves: np.ndarray
) -> tuple[int, int]:
    """The same game as `_move_by_move`, draw for draw, on a board without gravity.

    It lays many stones, each younger than the last, and only then asks which run was made first.
    One sweep of the board costs less than a win test after each stone.
    """
    laid = uint64(0)
    while laid < n:
        end = min(n, laid + _stretch(board))
        for i in range(laid, end):
            _, moves[i] = below(skip(state, i), n - i)
        _lay(stones, n, player, moves, laid, end)
        age = oldest_run(board, stones.ages)
        if age:
            last = uint64(OLDEST - age)
            return skip(state, last + uint64(1)), (player + last) & uint64(1)
        laid = end
    return skip(state, n), uint64(DRAW)


@inlined
def _sighted(
    board: Board, stones: Stones, n: int, player: int, state: int, sight: int
) -> tuple[int, int]:
    """A playout with decisive moves, and if `sight` is 2 with anti-decisive ones too."""
    lines, points = stones.lines, stones.open
    alarms = uint64(3)  # a bit for each player who may have a winning point; only then do we look
    while n:
        other, threats, block = player ^ uint64(1), 0, uint64(0)
        for i in range(n if alarms >> player & uint64(1) else uint64(0)):
            if would_win(board, lines, points[i], player):
                return state, player
        if not board.above[0]:  # under gravity a winning point can wait, out of reach
            alarms &= ~(uint64(1) << player)
        wary = sight == 2 and alarms >> other & uint64(1)
        for i in range(n if wary else uint64(0)):
            if would_win(board, lines, points[i], other):
                threats, block = threats + 1, i

        state, move = below(state, n)
        if threats:
            move = block  # with two threats the game is lost, whichever is met
        elif wary and board.above[0]:
            safe = uint64(0)
            for i in range(n):
                opened = board.above[points[i]]
                if not (opened and would_win(board, lines, opened, other)):
                    safe += uint64(1)
                    state, ticket = below(state, safe)
                    move = move if ticket else i
        point = points[move]
        n, _ = play(board, stones, n, move, player)
        alarms |= uint64(nearly_won(board, lines, point, player)) << player
        player = other
    return state, uint64(DRAW)


@inlined
def playout(
    board: Board,
    stones: Stones,
    n: int,
    player: int,
    state: int,
    sight: int | None,
    weights: Weights | None,
    scratch: np.ndarray,
) -> tuple[int, int]:
    """Play to the end by `sight` (the moves looked ahead), by `weights`, or else uniformly.

    numba leaves uncompiled a kind whose argument is None. `scratch` has room for n + 2 moves.
    """
    if sight is not None:
        return _sighted(board, stones, n, player, state, sight)
    if weights is not None:
        return weighted_playout(board, stones, n, player, state, weights)
    # A sweep of the board pays only for a game that is long beside the board's size.
    if not board.above[0] and min(n, _stretch(board)) >= uint64(16 + len(board.above) // 16):
        return _in_stretches(board, stones, n, player, state, scratch)
    if board.bits[0]:
        return _on_bitboards(board, stones, n, player, state)
    return _move_by_move(board, stones, n, player, state)


@kernel(nogil=True)
def tally(
    shape: tuple[Any, ...],
    position: tuple[np.ndarray, ...],
    mover: int,
    first: int,
    games: int,
    sight: int | None,
    weights: Weights | None,
    stream: np.ndarray,
) -> tuple[int, int, int]:
    """Wins for each player and draws in `games` playouts that open with move `first` (−1: any).

    `shape` is a `Board` and `position` its `Stones`, as plain tuples: numba is slow to take a named
    one. `stream[0]` is the generator's state, and is advanced.
    """
    board, start = Board(*shape), Stones(*position)
    stones = Stones(
        np.empty_like(start.lines), np.empty_like(start.ages), np.empty_like(start.open)
    )
    scratch = np.zeros(len(start.open) + 2, np.uint32)
    x, o, state = 0, 0, stream[0]
    for _ in range(games):
        n, player, won = reset(start, stones), uint64(mover), False
        winner = player
        if first >= 0:
            n, won = play(board, stones, n, uint64(first), player)
            player ^= uint64(1)
        if not won:
            state, winner = playout(board, stones, n, player, state, sight, weights, scratch)
        x, o = x + (winner == 0), o + (winner == 1)
    stream[0] = state
    return x, o, games - x - o
