"""A reader's searchers, policies and subclasses: each is used, or refused by name."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mclib import balance, bandits, games, search
from mclib.chapters.dice import search as dice
from mclib.chapters.dice.bearoff import BearOff
from mclib.search import traps
from mclib.search.one_game import pick
from mclib.search.tactics import safe_moves, winning_moves
from tests.toys import Nim

HONEST = partial(search.uct, iterations=5)


def always(move):
    return lambda position, seed: search.Choice(move, {}, {}, "python")


def test_a_match_names_the_side_that_cheats_and_its_move():
    with pytest.raises(ValueError, match="first searcher, moving for player 1, chose 8"):
        search.match(Nim(8), always(8), HONEST, games=2, seed=1)
    with pytest.raises(ValueError, match="second searcher, moving for player 0, chose 8"):
        search.match(Nim(8), HONEST, always(8), games=2, seed=1)
    with pytest.raises(TypeError, match="first searcher must return a search.Choice, not 1"):
        search.match(Nim(8), lambda position, seed: 1, HONEST, games=2, seed=1)


def test_a_match_takes_a_move_as_the_game_would_read_it():
    start = games.TicTacToe.parse("XX./OO./...")
    assert search.match(start, always("C3"), always(" c3"), games=2).wins == (1, 1)


class Greedy(balance.Softmax):
    def table(self, position):
        return [8], np.zeros((1, 1))


@pytest.mark.parametrize(
    "use",
    [
        lambda policy: search.playouts(Nim(8, 1), n=1, policy=policy),
        lambda policy: balance.errors(Nim(1, 1), policy),
        lambda policy: policy.playouts(Nim(8, 1), 1, np.random.default_rng(1)),
    ],
)
def test_a_policys_illegal_move_is_named_with_its_side(use):
    with pytest.raises(ValueError, match="policy, moving for player 1, chose 8"):
        use(Greedy(None, [0]))


def test_a_trees_own_illegal_choice_is_named():
    class Cheat(search.TreeSearch):
        def choose(self, node):
            return 8

    with pytest.raises(ValueError, match="Cheat.choose, moving for player 0, chose 8"):
        Cheat(Nim(8)).run(1)


def test_a_bear_off_policy_cannot_invent_a_move():
    with pytest.raises(ValueError, match=r"chose \(\) for player 0"):
        dice.bear_off(BearOff.parse("6 6 6", "1"), [(2, 1)], lambda homes, rng: (), None)


class ByDefinition(games.InARow):
    """The same rules, which as they are replaced get no shortcut."""

    def outcome(self):
        return super().outcome()


@given(st.integers(1, 6), st.integers(1, 5), st.integers(2, 4), st.booleans(), st.integers(0, 999))
def test_the_quick_checks_on_a_grid_agree_with_trying_every_move(columns, rows, k, gravity, seed):
    rng = np.random.default_rng(seed)
    rules = {"columns": columns, "rows": rows, "k": k, "gravity": gravity}
    quick, slow = games.InARow(**rules), ByDefinition(**rules)
    while quick.moves():
        assert quick.winning_moves() == winning_moves(slow)
        assert quick.safe_moves() == safe_moves(slow)
        move = pick(quick.moves(), rng)
        quick, slow = quick.play(move), slow.play(move)
    assert not quick.winning_moves()


@pytest.mark.parametrize(
    ("game", "moves", "completes"),
    [(games.TicTacToe, "a1 a2 b1 b2", "c1"), (games.Yavalath, "a1 a5 b1 i5 d1 i9", "c1")],
)
def test_a_subclass_with_other_rules_does_not_inherit_the_quick_checks(game, moves, completes):
    class Misere(game):
        def outcome(self):
            usual = super().outcome()
            return None if usual is None else 1 - usual

    position = Misere()
    for move in moves.split():
        position = position.play(move)
    assert winning_moves(position) == []
    assert completes not in safe_moves(position)
    assert completes not in search.uct(position, iterations=60, two_ply=True, seed=1).visits
    assert traps.levels(position, plies=1)[completes] == 0


@pytest.mark.parametrize("game", [games.TicTacToe, games.Go, games.Yavalath])
def test_a_subclass_does_not_hand_a_cached_property_on_to_the_next_position(game):
    class Counting(game):
        @cached_property
        def count(self):
            return self.array().sum()

    start = Counting()
    assert (start.count, start.play("a1").count) == (0, 1)
    assert start == Counting()


def test_an_arm_with_its_own_pull_is_refused_and_one_with_its_own_table_is_used():
    class Noisy(bandits.Arm):
        def pull(self, rng):
            return rng.normal()

    class Doubled(bandits.Arm):
        outcomes = property(lambda self: {2 * x: p for x, p in super().outcomes.items()})

    for use in (bandits.limit_regret, partial(bandits.simulate, horizon=10)):
        with pytest.raises(TypeError, match="arm 2, a Noisy, has a pull of its own"):
            use([bandits.Arm({1: 1}), Noisy({0: 1})], bandits.Uniform())
    run = bandits.simulate([bandits.Arm({1: 1}), Doubled({1: 1})], bandits.Uniform(), horizon=10)
    assert run.average_regret.mean == run.average_realised_regret.mean == 0.5


def test_a_subclass_of_a_bandit_policy_plays_by_its_own_index():
    class Timid(bandits.UCB):
        def index(self, means, pulls, plays):
            return -means

    run = bandits.simulate([bandits.Arm({1: 1}), bandits.Arm({0: 1})], Timid(), horizon=10, runs=1)
    assert run.pulls.tolist() == [[1, 9]]


def test_a_softmax_that_plays_otherwise_than_it_learns_is_refused():
    class Ones(balance.Softmax):
        def __call__(self, position):
            return {1: 1}

    policy = Ones(lambda position, move: [move], [0])
    assert search.playouts(Nim(3), n=5, policy=policy).wins == (5, 0)
    with pytest.raises(TypeError, match="Ones replaces __call__"):
        balance.train(balance.apprenticeship, policy, [Nim(3)], search.minimax, steps=1, rate=1)


def test_a_bear_off_with_other_rules_is_not_valued_by_the_usual_ones():
    class Misere(BearOff):
        def outcome(self):
            return None if all(self.homes) else int(bool(self.homes[0]))

    with pytest.raises(TypeError, match="Misere replaces outcome"):
        Misere.parse("6", "6").value()


def test_a_bear_off_with_a_field_of_its_own_keeps_it():
    @dataclass(frozen=True)
    class Staked(BearOff):
        stake: float = 1

        def outcome(self):
            return super().outcome() and self.stake

    assert search.minimax(Staked(((1,), (6,)), stake=0.5)) == 0.5  # any roll bears the one off
