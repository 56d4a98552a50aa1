"""The exact search for forced wins, against retrograde values and cases counted on paper."""

from dataclasses import dataclass
from functools import cache
from math import inf

import numpy as np
import pytest

from mclib import games, search
from mclib.search import traps


@cache
def distance(position, player):
    """The plies that `player` needs to force a win, by a full search with no cut-offs."""
    if position.outcome() is not None:
        return 0 if position.outcome() == 1 - player else inf
    after = [distance(position.play(move), player) for move in position.moves()]
    return 1 + (min(after) if position.player == player else max(after))


@dataclass(frozen=True)
class Tree:
    """A game written out: a number is an outcome, and a tuple is (player, child, child, ...)."""

    node: object
    outcome_range: tuple = (0, 1)

    @property
    def player(self):
        return self.node[0] if self.outcome() is None else 0

    def moves(self):
        return range(1, len(self.node)) if self.outcome() is None else ()

    def play(self, move):
        return Tree(self.node[move], self.outcome_range)

    def outcome(self):
        return None if isinstance(self.node, tuple) else self.node


@pytest.mark.parametrize(
    "start", [games.TicTacToe(), games.InARow(columns=4, rows=3, k=3, gravity=True)]
)
@pytest.mark.parametrize("plies", [1, 2, 3, 4, 5])
def test_levels_agree_with_a_full_search(start, plies):
    unfinished = [p for p in games.reachable(start) if p.outcome() is None]
    for position in unfinished[::15]:
        exact = {m: distance(position.play(m), 1 - position.player) for m in position.moves()}
        assert traps.levels(position, plies=plies) == {m: k for m, k in exact.items() if k <= plies}


@pytest.mark.parametrize("start", [games.Gomoku(size=6), games.ConnectFour()])
def test_the_finder_agrees_with_the_plain_search(start):
    rng = np.random.default_rng(1)
    for _ in range(10):
        position = start
        while position.outcome() is None:
            plain = traps.AlphaBeta(player=1 - position.player)
            losing = [m for m in position.moves() if plain.wins(position.play(m), 1)]
            assert list(traps.levels(position, plies=1)) == losing
            position = position.play(position.moves()[rng.integers(len(position.moves()))])


@pytest.mark.parametrize("start", [games.InARow(columns=5, rows=4, k=4), games.ConnectFour()])
def test_two_threats_at_once_are_found_as_by_the_plain_search(start):
    rng, forks = np.random.default_rng(1), 0
    for _ in range(10):
        position = start
        while position.outcome() is None:
            plain = traps.AlphaBeta(player=1 - position.player)
            levels = {m: plain.level(position.play(m), plies=3) for m in position.moves()}
            assert traps.levels(position, plies=3) == {m: k for m, k in levels.items() if k}
            forks += 3 in levels.values()
            position = position.play(position.moves()[rng.integers(len(position.moves()))])
    assert forks > 0


def test_a_deep_enough_search_finds_the_wins_that_minimax_does():
    for move in games.TicTacToe().play("a1").moves():
        position = games.TicTacToe().play("a1").play(move)
        assert traps.AlphaBeta(player=0).wins(position, 7) == (search.minimax(position) == 1)


def test_every_move_but_the_block_is_a_trap_in_brownes_position():
    position = games.gomoku_trap()
    assert traps.find(position, plies=1) == {m: 1 for m in position.moves() if m != "e8"}


def test_a_lost_position_has_no_traps():
    lost = games.TicTacToe.parse("X.X/.O./O.X", player=1)
    assert set(traps.levels(lost, plies=1)) == set(lost.moves())
    assert traps.find(lost, plies=1) == {}


def test_a_draw_is_no_win_and_a_move_that_loses_outright_has_level_0():
    assert traps.find(Tree((0, 0, 0.5, (1, 0.5, 1))), plies=3) == {1: 0}


def test_turns_need_not_alternate():
    assert traps.find(Tree((0, 0.5, (1, 1, (1, 1, 0)))), plies=2) == {2: 2}


def test_a_win_is_the_end_of_the_declared_range():
    assert traps.find(Tree((1, 0, 1, -1), (-1, 1)), plies=0) == {2: 0}


def test_work_counts_positions_and_the_search_stops_at_the_first_refutation():
    x = traps.AlphaBeta(player=0)
    assert not x.wins(games.ConnectFour(), 3)
    assert x.work == 7 * (1 + 1 + 7)  # each move, one reply, and each move again


def test_a_subclass_with_other_rules_is_searched_by_its_own_rules():
    class Misere(games.TicTacToe):
        def outcome(self):
            return None if super().outcome() is None else 1 - super().outcome()

    assert traps.levels(Misere.parse("XX./OO./..."), plies=1) == {"c3": 0}


@pytest.mark.parametrize(
    ("position", "plies", "error", "words"),
    [
        (games.TicTacToe(), -1, ValueError, "plies must be at least 0"),
        (games.TicTacToe(), 101, ValueError, "limited to 100"),
        (games.TicTacToe(), 1.0, TypeError, "whole number"),
        (games.TicTacToe, 1, TypeError, "is a class"),
        (Tree(1), 1, ValueError, "game is over"),
        (Tree((0, (games.CHANCE, 0, 1))), 1, ValueError, "chance moves"),
        (Tree((0, 7)), 1, ValueError, "outside its range"),
    ],
)
def test_bad_input_is_refused(position, plies, error, words):
    with pytest.raises(error, match=words):
        traps.find(position, plies=plies)


def test_hidden_cards_are_refused():
    class Cards(Tree):
        def redeal(self, player, rng):
            return self

    with pytest.raises(ValueError, match="hidden cards"):
        traps.find(Cards((0, 0, 1)), plies=1)


def test_a_search_that_is_too_large_stops_and_says_so(monkeypatch):
    monkeypatch.setattr(traps, "MAX_WORK", 100)
    with pytest.raises(ValueError, match="lower plies"):
        traps.find(games.ConnectFour(), plies=9)
