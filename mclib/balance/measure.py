"""The strength and the balance of a playout policy, after Silver and Tesauro (2009)."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from math import lcm
from operator import truediv
from typing import Any

from mclib.balance.graph import Node, graph
from mclib.games.position import Position, distribution, illegal, require_open
from mclib.search.one_game import Policy

Number = Fraction | float
# The children that can come next, a weight for each, and a total by which to divide the weights.
# Exact probabilities give whole weights. Floats are kept as they are, with None for the total.
Step = tuple[list[int], list[Any], Any]


@dataclass(frozen=True)
class Errors:
    """Three squared errors, each averaged over the positions s in which a player is to move.

    V is the minimax value for player 0, and δ_t = V(s_{t+1}) − V(s_t) the error of a move.

    - `strength`: E[δ_t² | s], how large the policy's errors are.
    - `two_step`: E[δ_t + δ_{t+1} | s]², how far they are from cancelling over two moves.
    - `full`: (E[outcome | s] − V(s))², how far they are from cancelling by the end.

    `mean` is E[outcome] from the starting position: what its playouts settle on.
    """

    strength: Number
    two_step: Number
    full: Number
    mean: Number


def errors(position: Position, policy: Policy) -> Errors:
    """Measure `policy`, followed by both sides, over every unfinished position that play can reach.

    Nothing is sampled. The results are Fractions if every probability is one, and floats if not.
    Luck is no error: a move is judged before the dice that follow it, and a roll is not a move.
    Solving the game is the slow part, so for a built-in game it is kept for the next call.

    >>> from mclib import games, search
    >>> found = errors(games.TicTacToe(), search.uniform)
    >>> found.mean, round(float(found.full), 4)
    (Fraction(817, 1260), 0.0912)
    """
    require_open(position, "minimax, against which errors are measured,")
    if not callable(policy):
        raise TypeError(
            f"policy must be a function from a position to {{move: probability}}, not {policy!r}"
        )
    game = graph(position)
    if not any(node.children and node.odds is None for node in game.nodes):
        raise ValueError("no player has a move from here on, so there is no error to measure")
    steps = {s: _step(node, policy) for s, node in enumerate(game.nodes) if node.children}
    if all(total for _, _, total in steps.values()):
        return _measure(game.nodes, steps, *_whole(game.minimax), Fraction)
    for s, (children, weights, total) in steps.items():
        steps[s] = children, [weight / total for weight in weights] if total else weights, 1
    return _measure(game.nodes, steps, [float(value) for value in game.minimax], 1, truediv)


def _step(node: Node, policy: Policy) -> Step:
    given = node.odds or policy(node.position)
    # `distribution` is slow on Fractions, so we ask it about them only if they look wrong.
    if not (type(given) is dict and set(map(type, given.values())) == {Fraction}):
        given = distribution(given, "a playout policy")
    try:
        children = [node.children[move] for move, p in given.items() if p]
    except KeyError as error:
        raise illegal(node.position, error.args[0], "the playout policy") from None
    odds = list(filter(None, given.values()))
    if not {int, bool, Fraction}.issuperset(map(type, odds)):
        return children, list(map(float, odds)), None
    weights, total = _whole(odds)
    if sum(weights) != total or min(weights) < 0:
        distribution(given, "a playout policy")
    return children, weights, total


def _whole(fractions: list[Fraction]) -> tuple[list[int], int]:
    """The numerators over a common denominator, and that denominator."""
    ratios = [fraction.as_integer_ratio() for fraction in fractions]
    common = lcm(*[bottom for _, bottom in ratios])
    return [int(top) * (common // int(bottom)) for top, bottom in ratios], common


def _measure(
    nodes: list[Node], steps: dict[int, Step], V: list[Any], unit: int, divide: Callable[..., Any]
) -> Errors:
    """One pass from the end of the game to its start, where `V[s] / unit` is the minimax value.

    A Fraction is reduced after every operation, which is slow. So we work with numerators, and
    `divide` only at the end. If the numbers are floats, every denominator is 1.
    """
    mean = list(V)  # E[outcome | s], which is V(s) once the game is over
    after = list(V)  # E[V after the next move by a player | s]
    scale = [1] * len(V)  # the denominator of those two is unit * scale[s]
    sums = strength, two_step, full = [defaultdict[int, Any](int) for _ in range(3)]
    for s, (children, weights, total) in steps.items():
        common = lcm(*[scale[child] for child in children])
        mean[s] = later = next_V = squares = 0
        for child, weight in zip(children, weights, strict=True):
            rescaled = weight * (common // scale[child])
            mean[s] += rescaled * mean[child]
            later += rescaled * after[child]
            next_V += weight * V[child]
            squares += weight * (V[child] - V[s]) ** 2
        scale[s], after[s] = total * common, later
        if not nodes[s].odds:
            after[s] = next_V * common
            strength[total] += squares  # each sum keeps a numerator for each denominator
            two_step[scale[s] ** 2] += (later - V[s] * scale[s]) ** 2
            full[scale[s] ** 2] += (mean[s] - V[s] * scale[s]) ** 2
    decisions = sum(not nodes[s].odds for s in steps)
    a, b, c = (sum(map(divide, own.values(), own)) / (decisions * unit**2) for own in sums)
    return Errors(a, b, c, divide(mean[-1], unit * scale[-1]))
