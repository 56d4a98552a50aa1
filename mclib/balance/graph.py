"""A whole game laid out for passes from its end to its start, with the minimax values."""

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from mclib.games.enumeration import listing_limit, too_large
from mclib.games.position import (
    CHANCE,
    Move,
    Position,
    chances,
    kept_if_built_in,
    legal_moves,
    outcome_of,
    outcome_range,
    scaled,
)

MAX_POSITIONS = 250_000


class Node(NamedTuple):
    """A position with the index of each child. A finished one has none."""

    position: Position
    children: dict[Move, int]
    odds: dict[Move, Any] | None  # at a chance node


@dataclass(frozen=True)
class Graph:
    """Every reachable position, each after all of its children, so the start comes last."""

    nodes: list[Node]
    minimax: list[Fraction]


@kept_if_built_in
def graph(start: Position) -> Graph:
    """Lay out and solve the game from `start`."""
    limit = min(MAX_POSITIONS, listing_limit(start, None))
    positions, found, edges = [start], {start: 0}, list[dict[Move, int]]()
    for parent in positions:  # which grows as we go
        edges.append({})
        for move in legal_moves(parent) if parent.outcome() is None else ():
            child = parent.play(move)
            edges[-1][move] = found.setdefault(child, len(positions))
            if len(found) > len(positions):
                positions.append(child)
        if len(positions) > limit:
            raise too_large(limit)
    try:
        order = list(TopologicalSorter(dict(enumerate(e.values() for e in edges))).static_order())
    except CycleError:
        raise ValueError(
            "this game can return to an earlier position, so a playout need never end; "
            "count the turns in the position and limit them"
        ) from None

    rank = {i: place for place, i in enumerate(order)}
    nodes, span = [], outcome_range(start)
    values: list[Fraction] = []
    for i in order:
        position, odds = positions[i], None
        children = {move: rank[child] for move, child in edges[i].items()}
        if (outcome := outcome_of(position)) is not None:
            scaled(outcome, span)
            value = _fraction(outcome)
        elif position.player == CHANCE:
            odds = dict(chances(position))
            if odds.keys() != children.keys():
                raise ValueError(f"moves() must be the keys of chances(), unlike in\n{position!r}")
            value = sum((_fraction(p) * values[children[m]] for m, p in odds.items()), Fraction(0))
        else:
            best = max if position.player == 0 else min
            value = best(values[child] for child in children.values())
        nodes.append(Node(position, children, odds))
        values.append(value)
    return Graph(nodes, values)


@lru_cache(maxsize=1024, typed=True)  # most games have only a few outcomes
def _fraction(number: Any) -> Fraction:
    return Fraction(number if isinstance(number, int | Fraction) else float(number))
