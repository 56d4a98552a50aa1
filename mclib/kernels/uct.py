"""UCT and Flat UCB on a k-in-a-row game: the twin of `search.uct`.

A tree is one array of `NODE`s, and 0 is the root. A node's children lie side by side. Their block
moves to a larger one when it fills, so memory follows the children tried and not the legal moves.

Only a node that has tried every move selects among them. So only a block with room for them all is
followed by an `ARM` for each, and selection is one sweep over those. `arms` is the same memory as
`nodes`, seen as the other type.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import float32, int32, uint64

from mclib.kernels.compiling import inlined, kernel
from mclib.kernels.inarow import DRAW, Board, Stones, play, reset
from mclib.kernels.inarow_playouts import playout
from mclib.kernels.inarow_weighted import Weights
from mclib.kernels.splitmix import below

# Statistics are those of the move into a node, for the player who made it. No move leads to the
# root, so its `halves` says instead whether it is proved, and its `move` whether any draw is.
NODE = np.dtype(
    [
        ("visits", np.uint32),
        ("halves", np.uint32),  # 2 for a win and 1 for a draw
        ("first", np.uint32),  # the first child
        ("children", np.uint16),  # how many there are
        ("move", np.uint16),
    ]
)
# Half the size of a node. The spread is 1 / sqrt(visits). A proved move has a spread of 0, and its
# exact mean less `PROVED`, so that it is never selected.
ARM = np.dtype([("mean", np.float32), ("spread", np.float32)])
PROVED = 2
RESERVED = 2  # slots for the root, and for `_NO_ARM`
_NO_ARM = 2  # takes what is written for a child that has no arm yet, and is never read
# The size of the block that holds so many children.
_ROOM = np.array([0, 1] + [max(8, 1 << n.bit_length()) for n in range(1, 26 * 26)], np.uint64)

# One move of the walk down: the node that it reaches, its arm, and how many moves were on offer.
_STEP = np.dtype([("node", np.uint64), ("arm", np.uint64), ("width", np.uint64)])


class Rules(NamedTuple):
    """Which search to run."""

    c: float
    flat: int  # 0 for UCT, which leaves the tree at its first new node; else Flat UCB's depth
    player: int  # who moves at the root
    root_moves: int  # only so many of the position's moves are tried at the root
    solver: bool


def make_scratch(board: Board, start: Stones) -> tuple[Any, ...]:
    """The working arrays of `grow`. Allocating them there would lengthen its compilation."""
    points = len(board.above)
    lists = (np.zeros(points + 2, kind) for kind in (np.int32, np.uint32, np.uint32, _STEP))
    return Stones(*map(np.copy, start)), *lists, np.empty(2**19, np.float32)


def root_children(nodes: np.ndarray, rules: Rules) -> tuple[np.ndarray, np.ndarray]:
    """Copies of the root's children and of their arms, in the order of the position's moves."""
    first, count = int(nodes[0]["first"]), int(nodes[0]["children"])
    order = np.argsort(nodes["move"][first : first + count])
    return nodes[first + order], nodes.view(ARM)[2 * (first + rules.root_moves) + order]


@inlined
def _first_arm(first: int, width: int) -> int:
    """Where the arms start, after a block of `width` nodes that starts at `first`."""
    return uint64(2) * (first + width)


@inlined
def _select(
    arms: np.ndarray, first: int, count: int, weight: float, index: np.ndarray, state: int
) -> tuple[int, int]:
    """Which of `count` arms has the highest mean + weight × spread, ties broken at random."""
    top = int32(0)
    for i in range(count):
        # Floats of one sign sort as their bits do, and a maximum of integers vectorises.
        value = arms[first + i].mean + weight * arms[first + i].spread
        index[i] = np.float32(value).view(np.int32)
        top = max(top, index[i])
    tied = chosen = int32(0)
    for i in range(count):
        tied = int32(tied + (index[i] == top))
        chosen = int32(chosen + (int32(i) if index[i] == top else int32(0)))  # right if no tie
    state, to_pass = below(state, tied)
    if tied == 1:
        return state, uint64(chosen)
    i, seen = uint64(0), uint64(index[0] == top)
    while seen <= to_pass:
        i += uint64(1)
        seen += uint64(index[i] == top)
    return state, i


@inlined
def _expand(
    nodes: np.ndarray,
    arms: np.ndarray,
    node: int,
    width: int,
    used: int,
    tried: np.ndarray,
    state: int,
) -> tuple[int, int, int]:
    """Add a child for a random untried move out of `width`.

    Returns the generator's state, the slots now used, and the child's arm.
    """
    first, count = uint64(nodes[node].first), uint64(nodes[node].children)
    room = min(width, _ROOM[count + uint64(1)]) if node else width  # the root's moves all have arms
    if count == (_ROOM[count] if node else 0):  # the block is full
        for i in range(count):
            nodes[used + i] = nodes[first + i]
        first = nodes[node].first = used
        used += room
        if room == width:
            for i in range(count):  # each has had one visit
                arm = arms[_first_arm(first, width) + i]
                arm.mean, arm.spread = nodes[first + i].halves / 2, 1
            used += (width + uint64(1)) >> uint64(1)
    child = first + count
    for i in range(count):
        tried[nodes[first + i].move] = child  # a mark that no earlier expansion can have left
    state, move = below(state, width)
    while tried[move] == child:
        state, move = below(state, width)
    nodes[child].move = move
    nodes[node].children += 1
    return state, used, _first_arm(first, width) + count if room == width else uint64(_NO_ARM)


@inlined
def _prove(nodes: np.ndarray, arms: np.ndarray, path: np.ndarray, depth: int, value: float) -> None:
    """Mark the path's last node as worth `value`, and its ancestors as far as that proves them."""
    for level in range(depth - 1, -1, -1):
        step, parent = path[level], nodes[path[level - 1].node if level else uint64(0)]
        arms[step.arm].mean, arms[step.arm].spread = value - PROVED, 0
        if value < 1:  # anything less than a win needs every move proved
            if parent.children < step.width:
                return
            for i in range(step.width):
                arm = arms[_first_arm(parent.first, step.width) + i]
                if arm.spread:
                    return
                value = max(value, arm.mean + PROVED)
        value = 1 - value
    nodes[0].halves = 1


@inlined
def _has_a_draw(nodes: np.ndarray, arms: np.ndarray, node: int, width: int) -> bool:
    """Whether one of the node's `width` moves is proved to draw."""
    found = False
    for i in range(width if nodes[node].children == width else uint64(0)):
        found |= arms[_first_arm(nodes[node].first, width) + i].mean == 0.5 - PROVED
    return found


@inlined
def _back_up(
    nodes: np.ndarray, arms: np.ndarray, path: np.ndarray, depth: int, player: int, winner: int
) -> None:
    """Credit each move on the path with the result. `player` made the first of them."""
    nodes[0].visits += 1
    for level in range(depth - 1, -1, -1):
        step, mover = path[uint64(level)], uint64(player + level) & uint64(1)
        node, arm = nodes[step.node], arms[step.arm]
        worse_than_a_draw = node.halves < node.visits
        node.visits += 1
        node.halves += 2 * (winner == mover) + (winner == DRAW)
        arm.mean = node.halves / (2 * node.visits)
        arm.spread = float32(1) / np.sqrt(float32(node.visits))
        if nodes[0].move and level and worse_than_a_draw:  # as in `Solver.back_up`
            has_a_draw = _has_a_draw(nodes, arms, path[level - 1].node, step.width)
            winner = uint64(DRAW) if has_a_draw else winner


@kernel(nogil=True, _nrt=False, no_cfunc_wrapper=True, error_model="numpy")
def grow(
    board: Board,
    start: Stones,
    nodes: np.ndarray,
    arms: np.ndarray,
    used: int,
    rules: Rules,
    iterations: int,
    sight: int | None,
    weights: Weights | None,
    scratch: tuple[Any, ...],
    stream: np.ndarray,
) -> tuple[int, int]:
    """Iterate until done, or the tree is full or proved. Returns how often, and the slots used.

    `sight`, `weights` and `stream` are as in `inarow_playouts`.
    """
    c, flat = rules.c, rules.flat
    stones, index, tried, moves, path, bonus = scratch
    state, slots, done, kept = stream[0], uint64(used), 0, uint64(len(bonus))
    while done < iterations and np.int64(slots) + 2 * max(1, flat) * len(start.open) <= len(nodes):
        if nodes[0].halves:
            break
        # A logarithm is slow, so keep the first ones. No node has more visits than the root.
        if nodes[0].visits < kept:
            bonus[nodes[0].visits] = np.sqrt(c * np.log(np.float64(nodes[0].visits)))

        n, player = reset(start, stones), uint64(rules.player)
        node, depth = uint64(0), 0
        while True:
            width, count = n if depth else uint64(rules.root_moves), uint64(nodes[node].children)
            fresh = count < width
            if fresh:
                state, slots, arm = _expand(nodes, arms, node, width, slots, tried, state)
                node = nodes[node].first + count
            else:
                # Under UCT the visit that made a node chose no move there.
                plays = uint64(nodes[node].visits - (depth > 0 and not flat))
                weight = bonus[plays] if plays < kept else float32(np.sqrt(c * np.log(plays)))
                arm = _first_arm(nodes[node].first, width)
                state, chosen = _select(arms, arm, width, weight, index, state)
                node, arm = nodes[node].first + chosen, arm + chosen
            step = path[uint64(depth)]
            step.node, step.arm, step.width = node, arm, width
            depth += 1
            n, won = play(board, stones, n, uint64(nodes[node].move), player)
            if won or n == 0 or (depth == flat if flat else fresh):
                break
            player ^= uint64(1)

        winner, player = player, player ^ uint64(1)
        if not won:
            state, winner = playout(board, stones, n, player, state, sight, weights, moves)
        _back_up(nodes, arms, path, depth, rules.player, winner)
        if rules.solver and (won or n == 0):
            nodes[0].move |= not won
            _prove(nodes, arms, path, depth, 1.0 if won else 0.5)
        done += 1
    stream[0] = state
    return done, slots
