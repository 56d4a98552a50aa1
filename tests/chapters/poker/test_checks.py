from itertools import product

import numpy as np

from mclib.chapters.poker.kuhn import Kuhn
from mclib.chapters.poker.strategies import best_response, value
from mclib.exercises import check
from tests.exercises.verdicts import accepts, rejects
from tests.lectures.loader import definitions

lecture = definitions("10-poker")


def test_outs():
    accepts("poker-outs", "9/47 + 38/47 * 9/46")
    rejects("poker-outs", "9/47", "one card")
    rejects("poker-outs", "1 - (38/47)^2", "not put back")
    rejects("poker-outs", "18/47", "twice")
    rejects("poker-outs", "703/1081", "missing")


def test_bluff():
    accepts("poker-bluff", "1 - P/(2b + P)")
    rejects("poker-bluff", "b/(P+b)", "costs 2b")
    rejects("poker-bluff", "2b/P", "odds")
    rejects("poker-bluff", "4/9")


def test_reweight():
    accepts("poker-reweight", lambda z, w: np.average(z, weights=w))
    rejects("poker-reweight", lambda z, w: z.mean(), "ignores the bet")
    rejects("poker-reweight", lambda z, w: (z * w).mean(), "total weight")
    rejects("poker-reweight", lambda z, w: sum(z * w), "the sum of `likelihoods`")
    rejects("poker-reweight", lambda z, w: 0.2, "smallest case")


def test_fusion():
    accepts("poker-fusion", 1.5)
    rejects("poker-fusion", "7/2", "PIMC's value")
    rejects("poker-fusion", "2", "true value")
    rejects("poker-fusion", "2.5", "likeliest")


def test_respond():
    def by_search(beta, gamma):
        plan = best_response(Kuhn(), 0, lecture.player_1(beta, gamma))
        return "bet" in plan["J"], "call" in plan["Q check bet"], "bet" in plan["K"]

    accepts("poker-respond", by_search)
    accepts("poker-respond", lambda b, g: np.array([3 * g <= 1, 3 * b >= 1, g >= b]))
    rejects("poker-respond", lambda b, g: [g < 1 / 3, b > 1 / 3, 1], "never betting the king")
    rejects("poker-respond", lambda b, g: [g < 1 / 2, b > 1 / 3, g > b], "betting the jack")
    rejects("poker-respond", lambda b, g: [1 / 6, 1 / 2, 1 / 2], "more a hand")
    rejects("poker-respond", lambda b, g: g > b, "3 numbers")


def test_a_response_must_switch_at_a_third_and_where_the_habits_are_equal():
    accepts("poker-respond", lambda b, g: [g < 0.33, b > 0.33, g > b])
    for point in (0.3, 0.35):
        rejects("poker-respond", lambda b, g, p=point: [g <= p, b > 1 / 3, g > b], "wrong point")
        rejects("poker-respond", lambda b, g, p=point: [g < 1 / 3, b > p, g > b], "wrong point")
    rejects("poker-respond", lambda b, g: [g < 1 / 3, b > 1 / 3, g > b + 0.05], "the king")


def test_hedge():
    assert "make +0.0000" in repr(check("poker-hedge", [1 / 7, 0, 0]))
    rejects("poker-hedge", [1 / 6, 1 / 2, 1 / 2], "timid")
    rejects("poker-hedge", [1, 0, 0], "0.5000")
    rejects("poker-hedge", [2, 0, 0], "from 0 to 1")
    rejects("poker-hedge", "0.3", "3 numbers")


def test_the_hedge_is_judged_as_the_game_itself_would():
    verdicts = []
    for rates in product([0, 0.2, 0.4, 0.6, 1], repeat=3):
        ours = lecture.player_0(*rates)
        timid = value(Kuhn(), ours | lecture.player_1(0.1, 0.1))
        worst = value(Kuhn(), ours | best_response(Kuhn(), 1, ours))
        verdicts.append(bool(check("poker-hedge", rates)))
        assert verdicts[-1] == (timid >= 0 and worst >= -0.25 - 1e-9)
    assert any(verdicts)
