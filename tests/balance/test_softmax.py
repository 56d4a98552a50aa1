import math
import random

import numpy as np
import pytest

from mclib import Estimate, balance, games, search
from mclib.balance import Softmax, softmax
from tests.toys import Loop, Tree, close, coin, turn

START = games.TicTacToe()


def place(position, move):
    return move == "b2", move in ("a1", "a3", "c1", "c3")


def is_a(position, move):
    return [move == "a"]


def test_a_weight_multiplies_the_odds():
    pi = Softmax(place, np.log([4, 2]))(START)
    assert [pi["b2"], pi["a1"], pi["a2"]] == pytest.approx([4 / 16, 2 / 16, 1 / 16])


def test_zero_weights_are_uniform_play():
    assert balance.errors(START, Softmax(place, [0, 0])).mean == pytest.approx(817 / 1260)


def test_psi_is_the_gradient_of_the_log_probability():
    theta, h, position = np.array([0.7, -0.4]), 1e-6, START.play("a1")
    moves, pi, psi = Softmax(place, theta).look(position)
    for k, nudge in enumerate(h * np.eye(2)):
        up, down = (Softmax(place, theta + e)(position) for e in (nudge, -nudge))
        slopes = [math.log(up[move] / down[move]) / (2 * h) for move in moves]
        assert psi[:, k] == pytest.approx(slopes, abs=1e-8)
    assert pi @ psi == pytest.approx([0, 0], abs=1e-12)


@pytest.mark.parametrize(("weight", "centre"), [(1e4, 1), (-1e4, 0)])
def test_huge_weights_do_not_overflow(weight, centre):
    pi = Softmax(place, [weight, 0])(START)
    assert pi["b2"] == centre
    assert sum(pi.values()) == pytest.approx(1)


def test_playouts_settle_on_the_exact_mean():
    policy = Softmax(place, [2, -1])
    z, sums = policy.playouts(START, 3000, np.random.default_rng(1))
    assert close(Estimate.of(z), balance.errors(START, policy).mean)
    assert all(close(Estimate.of(column), 0) for column in sums.reshape(3000, 4).T)
    assert close(search.playouts(START, n=1000, seed=1, policy=policy).score(), z.mean(), 5)


class Plain(Softmax):
    """A subclass never gets the compiled twin."""


def crowding(position, move):
    after = position.play(move)
    return *place(position, move), after.outcome() is not None, len(after.moves()) * (move < "b")


@pytest.mark.parametrize("theta", [[0, 0, 0, 0], [1, -0.5, 2, 0.3], [900, -900, 0, 0]])
@pytest.mark.parametrize(
    "position",
    [
        START,
        games.TicTacToe.parse("X../O../..."),
        games.TicTacToe.parse("X../O../...", player=1),
        games.TicTacToe.parse("XXX/OO./..."),
    ],
)
def test_the_compiled_twin_plays_the_games_of_its_definition(position, theta):
    streams = np.random.default_rng(1), np.random.default_rng(1)
    z, sums = Softmax(crowding, theta).playouts(position, 200, streams[0])
    plain_z, plain_sums = Plain(crowding, theta).playouts(position, 200, streams[1])
    assert z.tolist() == plain_z.tolist()
    assert sums == pytest.approx(plain_sums, abs=1e-12)
    assert streams[0].random() == streams[1].random()


def test_a_source_of_luck_that_the_twin_cannot_take_still_serves():
    found, expected = (
        kind(place, [1, 0]).playouts(START, 20, random.Random(1))[0] for kind in (Softmax, Plain)
    )
    assert found.tolist() == expected.tolist()


def test_features_are_asked_only_where_a_playout_goes_and_may_fail_and_be_asked_again():
    ending, asked = games.TicTacToe.parse("XOX/OXO/..."), []

    def touchy(position, move):
        asked.append(position)
        if len(asked) == 5:
            raise KeyboardInterrupt
        return [move == "b1"]

    policy = Softmax(touchy, [1])
    with pytest.raises(KeyboardInterrupt):
        policy.playouts(ending, 50, np.random.default_rng(1))
    found, expected = (
        kind(touchy, [1]).playouts(ending, 50, np.random.default_rng(1))[1]
        for kind in (Softmax, Plain)
    )
    assert found == pytest.approx(expected)
    assert set(asked) <= set(games.reachable(ending))


def test_psi_goes_to_whoever_moved_and_dice_add_none():
    """O moves twice round a coin, and the outcome tells how often it chose a."""
    second = [turn(1, a=(k + 1) / 2, b=k / 2) for k in (0, 1)]
    game = Tree(turn(1, a=coin(second[1], second[1]), b=coin(second[0], second[0])))
    z, sums = Softmax(is_a, [0]).playouts(game, 50, np.random.default_rng(1))
    assert set(z) == {0, 0.5, 1}
    assert not sums[:, 0].any()
    assert sums[:, 1, 0] == pytest.approx(2 * z - 1)  # each ψ is ½ for a and −½ for b


def test_a_finished_game_gives_its_outcome():
    z, sums = Softmax(is_a, [1]).playouts(Tree(0.5), 2, np.random.default_rng(1))
    assert z.tolist() == [0.5, 0.5]
    assert not sums.any()


def test_an_endless_game_is_refused(monkeypatch):
    monkeypatch.setattr(softmax, "MAX_MOVES", 100)
    with pytest.raises(ValueError, match="may never end"):
        Softmax(is_a, [0]).playouts(Loop(), 1, np.random.default_rng(1))


def test_a_new_policy_sees_a_helper_that_has_been_redefined():
    ending, rng = games.TicTacToe.parse("XOX/OOX/X..", player=1), np.random.default_rng(1)

    def features(position, move):
        return [is_liked(move)]

    for liked, outcome in [("b1", 0), ("c1", 0.5)]:  # b1 completes O's column, and c1 draws
        is_liked = liked.__eq__
        policy = Softmax(features, [100])
        assert policy(ending)[liked] == pytest.approx(1)
        assert set(policy.playouts(ending, 5, rng)[0]) == {outcome}


def test_training_asks_about_a_move_only_once():
    ending, asked = games.TicTacToe.parse("XOX/OOX/X..", player=1), []
    policy = Softmax(lambda position, move: asked.append(move) or [move == "b1"], [0])
    balance.train(balance.apprenticeship, policy, [ending], search.minimax, steps=5, rate=1)
    assert asked == ["b1", "c1"]


def test_the_policy_keeps_its_own_weights():
    theta = np.zeros(2)
    policy = Softmax(place, theta)
    theta[0] = 5
    assert policy(START)["b2"] == pytest.approx(1 / 9)


@pytest.mark.parametrize("theta", [1.0, [[1, 2]], [0, math.nan], [math.inf, 0]])
def test_bad_weights_are_refused(theta):
    with pytest.raises(ValueError, match="one finite weight for each feature"):
        Softmax(place, theta)


@pytest.mark.parametrize(
    ("features", "message"),
    [
        (place, "2 features and theta has 1"),
        (lambda s, a: 1, "same number of finite numbers"),
        (lambda s, a: [a], "same number of finite numbers"),
        (lambda s, a: [math.nan], "same number of finite numbers"),
        (lambda s, a: [1] * (1 + (a == "b2")), "same number of finite numbers"),
    ],
)
def test_bad_features_are_refused(features, message):
    with pytest.raises(ValueError, match=message):
        Softmax(features, [0])(START)
