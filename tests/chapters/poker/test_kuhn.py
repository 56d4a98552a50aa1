"""Kuhn poker, exact best responses and PIMC."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pytest

from mclib import games, search
from mclib.chapters.poker.kuhn import Kuhn
from mclib.chapters.poker.pimc import pimc
from mclib.chapters.poker.strategies import best_response, exploitability, information_sets, value
from mclib.search.sampling import Budget

VIEWS = information_sets(Kuhn())


def uniform(start):
    sets = information_sets(start).items()
    return {v: dict.fromkeys(s.moves(), Fraction(1, len(s.moves()))) for v, (s, *_) in sets}


def test_kuhn_keeps_to_the_protocol():
    assert "kept to the protocol" in games.check(Kuhn())
    assert [len(alike) for alike in VIEWS.values()] == [2] * 12


def test_only_a_showdown_reveals_the_cards():
    bet = Kuhn("JK").play("bet")
    assert (bet.play("fold").view(0), bet.play("call").view(0)) == ("J bet fold", "JK bet call")


@pytest.mark.parametrize("alpha", [0, Fraction(1, 6), Fraction(1, 3)])
def test_kuhns_equilibria_are_worth_minus_one_eighteenth(alpha):
    third = Fraction(1, 3)
    rates = {"J": alpha, "K": 3 * alpha, "Q check bet": alpha + third}
    rates |= {"J check": third, "Q bet": third}
    strategy = {}
    for view, (s, _) in VIEWS.items():
        p = rates.get(view, int(view[0] == "K"))
        strategy[view] = dict(zip(s.moves(), [1 - p, p], strict=True))
    assert value(Kuhn(), strategy) == Fraction(-1, 18)
    assert exploitability(Kuhn(), strategy) == 0


def test_uniform_play_gives_away_eleven_twenty_fourths():
    assert exploitability(Kuhn(), uniform(Kuhn())) == Fraction(11, 24)


@pytest.mark.parametrize("seed", range(20))
def test_exploitability_agrees_with_openspiel(seed):
    pyspiel = pytest.importorskip("pyspiel")
    rng = np.random.default_rng(seed)
    rates = rng.random(12) if seed % 2 else rng.integers(3, size=12) / 2
    ours, theirs = {}, {}
    for (view, (s, _)), p in zip(VIEWS.items(), rates.tolist(), strict=True):
        ours[view] = dict(zip(s.moves(), [1 - p, p], strict=True))
        key = str("JQK".index(view[0])) + "".join("pb"[move == "bet"] for move in s.history)
        theirs[key] = [(0, 1 - p), (1, p)]
    expected = pyspiel.exploitability(pyspiel.load_game("kuhn_poker"), theirs)
    assert exploitability(Kuhn(), ours) == pytest.approx(expected)


def test_exploitability_agrees_with_openspiel_on_leduc_poker():
    pyspiel = pytest.importorskip("pyspiel")
    game, start = pyspiel.load_game("leduc_poker"), games.OpenSpiel("leduc_poker")
    expected = pyspiel.exploitability(game, pyspiel.UniformRandomPolicy(game))
    assert exploitability(start, uniform(start)) == pytest.approx(expected)


def test_pimc_averages_the_face_up_values_for_the_mover():
    found = pimc(Kuhn("KQ").play("bet"), Budget(samples=4000), seed=1).estimates
    assert found["fold"].mean == -1
    assert abs(found["call"].mean) < 4 * found["call"].stderr  # 2 against J, and -2 against K
    found = pimc(Kuhn("JK").play("bet"), Budget(samples=20), seed=1).estimates
    assert found["call"].mean == 2


@pytest.mark.parametrize("view", VIEWS)
def test_worlds_that_look_alike_give_the_same_decision(view):
    one, other = VIEWS[view]
    for seed in range(3):
        assert pimc(one, Budget(samples=10), seed=seed) == pimc(
            other, Budget(samples=10), seed=seed
        )
        first, second = (search.uct(s, iterations=30, seed=seed) for s in (one, other))
        assert (first.move, first.visits) == (second.move, second.visits)


class Forgetful(Kuhn):
    def play(self, move):
        after = super().play(move)
        return Forgetful(after.deal, after.history)

    def view(self, player):
        return self.deal[player]


class Endless(Kuhn):
    def play(self, move):
        return self


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: Kuhn("JJ"), "a deal is one of"),
        (lambda: Kuhn("JQ", ("call",)), "cannot go"),
        (lambda: Kuhn("JQ").play("fold"), "legal moves"),
        (lambda: pimc(games.TicTacToe(), Budget(samples=10)), "nothing is hidden"),
        (lambda: value(games.TicTacToe(), {}), "nothing is hidden"),
        (lambda: value(Kuhn(), {}), "what to do at 'J'"),
        (lambda: value(Kuhn(), uniform(Kuhn()) | {"Q": {"bet": 2}}), "sum to 1"),
        (lambda: best_response(Kuhn(), 2, {}), "player"),
        (lambda: information_sets(Forgetful()), "seen and done"),
        (lambda: information_sets(Endless()), "limited to"),
    ],
)
def test_bad_input_is_named(attempt, message):
    with pytest.raises(ValueError, match=message):
        attempt()


def test_kuhn_refuses_a_second_deal():
    with pytest.raises(ValueError, match="have been dealt"):
        Kuhn("QK").chances()


def test_a_subclass_keeps_its_rules_and_its_fields():
    @dataclass(frozen=True)
    class Scaled(Kuhn):
        chip: float = 1

        def outcome(self):
            return super().outcome() and super().outcome() * self.chip

    hand = Scaled(chip=0.5).play("KJ").redeal(0, np.random.default_rng(1))
    assert hand.play("check").play("check").outcome() == 0.5


def test_the_views_of_a_readers_game_follow_its_rules_as_they_are_now():
    deals = ["JQ"]

    class Stacked(Kuhn):
        def moves(self):
            return super().moves() if self.deal else deals

    assert "K" not in information_sets(Stacked())
    deals.append("KQ")
    assert "K" in information_sets(Stacked())
