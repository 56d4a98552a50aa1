"""What Part 2 of the lecture says in words, of the long experiment and of its own short runs."""

from functools import reduce

import numpy as np
import pytest

from mclib import games, search
from mclib.chapters.learning.go import experiment, results
from mclib.chapters.learning.go.patterns import PATTERNS
from tests.lectures.loader import definitions

BALANCING = "simulation balancing"


@pytest.fixture(scope="module")
def lecture():
    names = "FULL no_eyes alive long deep learned"
    return definitions("08-simulation-balancing", *names.split(), phi=None)


@pytest.fixture(scope="module")
def long():
    return results.load()


def change(long, name, baseline="untrained"):
    return results.change(long.errors[name], long.errors[baseline]).interval()


def test_only_playouts_that_keep_their_eyes_see_that_black_has_won(lecture):
    assert lecture.alive.margin() == 15 - 10 - 0.5
    assert lecture.black_scores(lecture.no_eyes).mean == 1
    assert lecture.black_scores(search.uniform).mean < 0.8


def test_three_learners_cut_the_error_and_none_halves_it(long):
    for name in ("apprenticeship", "policy gradient", BALANCING):
        low, high = change(long, name)
        assert -0.5 < low < high < 0
    assert change(long, BALANCING, "any legal move")[1] < -0.5
    assert (
        change(long, "untrained", "any legal move")[1]
        < change(long, BALANCING, "any legal move")[0] / 2
    )


def test_balancing_has_no_lead_and_two_step_balancing_learns_nothing_at_any_depth(long):
    for name, other in [
        (BALANCING, "apprenticeship"),
        ("two-step balancing", "untrained"),
        ("two-step balancing", "two-step, unequal depths"),
    ]:
        low, high = change(long, name, other)
        assert low < 0 < high
    assert long.rates["two-step balancing"] == min(experiment.RATES["two-step balancing"])


def test_too_few_positions_hold_balancing_back_and_noisy_targets_do_not(long):
    fit = results.change(long.taught["balancing on 600"], long.taught["untrained"])
    assert fit.interval()[1] < -0.5 < change(long, "balancing on 600")[0]
    assert change(long, BALANCING, "balancing on 600")[1] < 0
    assert long.noise.interval()[1] < 0.05 * long.errors[BALANCING].mean()


@pytest.mark.parametrize("name", ["apprenticeship", "policy gradient", BALANCING])
def test_three_learners_like_the_move_that_joins_and_cuts(lecture, long, name):
    common = sum(lecture.no_eyes.table(s)[1].sum(axis=0) for s in long.training[:600]) >= 20
    for policy in long.policies[name]:
        assert "XOXO" in [PATTERNS[i] for i in np.argsort(-policy.theta) if common[i]][:6]


def test_policy_gradient_is_level_with_balancing_where_the_rates_were_chosen(long):
    winning, balancing = (long.curves[name] for name in ("policy gradient", BALANCING))
    low, high = results.change(winning[experiment.TRIAL], balancing[experiment.TRIAL]).interval()
    assert low < 0 < high
    assert results.change(winning[64_000], winning[experiment.TRIAL]).interval()[0] > 0


def test_policy_gradient_is_the_least_random_but_far_from_certain(lecture, long):
    favourite = {
        name: np.mean([max(policy(s).values()) for s in long.test])
        for name, policy in lecture.learned.items()
    }
    assert max(favourite, key=favourite.get) == "policy gradient"
    assert favourite["policy gradient"] == pytest.approx(2 / 3, abs=0.05)


def test_less_error_goes_with_more_wins_at_equal_playouts(long):
    by_error = sorted(long.wins, key=lambda name: long.errors[name].mean())
    assert by_error == sorted(long.wins, key=lambda name: -long.wins[name].mean)
    assert long.wins["any legal move"].mean == pytest.approx(2 / 5, abs=0.02)


def test_the_widgets_answers(lecture):
    s = reduce(games.Go.play, ["c3", "c2", "b2", "d3", "d2", "b3"], games.Go())
    pi = {name: policy(s) for name, policy in lecture.learned.items()}
    assert [name for name in pi if max(pi[name], key=pi[name].get) == "c1"] == ["apprenticeship"]
    assert pi["apprenticeship"]["c1"] < 0.6
    assert pi[BALANCING]["c4"] > 2 * lecture.no_eyes(s)["c4"]
    policies = lecture.learned | {"no eye filled": lecture.no_eyes}
    for position, nearest in [(s, "apprenticeship"), (s.play("c1"), "policy gradient")]:
        deep = lecture.go_targets.deep_value(position, iterations=10_000, seed=1)
        gaps = {
            name: abs(search.playouts(position, n=1000, seed=1, policy=p).score().mean - deep)
            for name, p in policies.items()
        }
        assert min(gaps, key=gaps.get) == nearest
