"""Exact values, best responses and exploitability in a small game with hidden cards.

A strategy maps each view in which a player must move to {move: probability}.
"""

from collections.abc import Hashable, Iterator, Mapping
from types import MappingProxyType
from typing import Any

from mclib._validate import whole
from mclib.games.position import (
    CHANCE,
    Move,
    chances,
    distribution,
    illegal,
    kept_if_built_in,
    legal_moves,
    outcome_of,
)

MAX_POSITIONS, MAX_DEPTH = 50_000, 200
Strategy = Mapping[Any, Mapping[Move, Any]]
Worlds = list[tuple[Any, Any]]  # positions, each with its chance of arising


@kept_if_built_in
def information_sets(start: Any) -> Mapping[Hashable, tuple[Any, ...]]:
    """Each view in which a player must move, with the positions that look like that."""
    if not hasattr(start, "view"):
        raise ValueError("this game has no view(), so nothing is hidden; use search.minimax")
    found: dict[Hashable, list[Any]] = {}
    routes: dict[Hashable, Any] = {}
    queue: list[tuple[Any, int, dict[int, Any]]] = [(start, 0, {})]
    for s, depth, last in queue:  # `last` holds each player's latest view and move
        if len(queue) > MAX_POSITIONS or depth > MAX_DEPTH:
            raise ValueError(
                f"exact answers are limited to {MAX_POSITIONS:,} positions and {MAX_DEPTH} moves; "
                "choose a smaller game, such as Kuhn or Leduc poker"
            )
        if s.outcome() is not None:
            continue
        view = None
        if s.player != CHANCE:
            view, route = s.view(s.player), (s.player, last.get(s.player))
            if routes.setdefault(view, route) != route:
                raise ValueError(
                    f"the view {view!r} arises for both players, or after different moves by one; "
                    "make a view tell whose it is, and all that they have seen and done"
                )
            found.setdefault(view, []).append(s)
        queue += [(s.play(a), depth + 1, last | {s.player: (view, a)}) for a in legal_moves(s)]
    return MappingProxyType({view: tuple(alike) for view, alike in found.items()})  # it is cached


def _odds(s: Any, strategy: Strategy) -> Mapping[Move, Any]:
    if s.player == CHANCE:
        return chances(s)
    view = s.view(s.player)
    if view not in strategy:
        raise ValueError(f"the strategy does not say what to do at {view!r}; add that view")
    odds = distribution(strategy[view], f"the strategy at {view!r}")
    if strays := [move for move in odds if move not in s.moves()]:
        raise illegal(s, strays[0], "the strategy")
    return odds


def _stops(s: Any, chance: Any, strategy: Strategy, player: int | None) -> Iterator[Any]:
    """Follow the strategy and the cards, until the game ends or `player` must move."""
    if s.outcome() is not None or s.player == player:
        yield s, chance
    else:
        for move, p in _odds(s, strategy).items():
            yield from _stops(s.play(move), chance * p, strategy, player)


def value(start: Any, strategy: Strategy) -> Any:
    """Player 0's mean outcome when both players follow `strategy`. Join two halves with `|`."""
    information_sets(start)
    return sum(chance * outcome_of(end) for end, chance in _stops(start, 1, strategy, None))


def best_response(start: Any, player: int, strategy: Strategy) -> dict[Any, dict[Move, int]]:
    """The best strategy for `player` against the other's. Ties go to the first move listed."""
    information_sets(start)
    best, plan = (max, min)[whole("player (0 or 1)", player, least=0, most=1)], {}

    def worth(worlds: Worlds) -> Any:
        total, turns = 0, dict[Hashable, Worlds]()
        for world in worlds:
            for s, chance in _stops(*world, strategy, player):  # play on to our next turn
                if s.outcome() is None:
                    turns.setdefault(s.view(player), []).append((s, chance))
                else:
                    total += chance * s.outcome()
        for view, alike in turns.items():  # one move must serve all the worlds that look alike
            sums = {a: worth([(s.play(a), p) for s, p in alike]) for a in alike[0][0].moves()}
            move = best(sums, key=sums.__getitem__)
            plan[view], total = {move: 1}, total + sums[move]
        return total

    worth([(start, 1)])
    # A view that the other's strategy never leads to still needs a move.
    own = {view: s for view, (s, *_) in information_sets(start).items() if s.player == player}
    return {view: plan.get(view, {s.moves()[0]: 1}) for view, s in own.items()}


def exploitability(start: Any, strategy: Strategy) -> Any:
    """What a best response wins from `strategy` in a game, on average over the two seats.

    >>> from fractions import Fraction
    >>> from mclib.chapters.poker.kuhn import Kuhn
    >>> sets = information_sets(Kuhn()).items()
    >>> exploitability(Kuhn(), {v: dict.fromkeys(s.moves(), Fraction(1, 2)) for v, (s, _) in sets})
    Fraction(11, 24)
    """
    first, second = (
        value(start, {**strategy, **best_response(start, p, strategy)}) for p in (0, 1)
    )
    return (first - second) / 2
