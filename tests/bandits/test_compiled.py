import math

import numpy as np
import pytest

from mclib.bandits import UCB, Arm, EpsilonGreedy, Greedy, Uniform, simulate, three_arms
from mclib.bandits.twins import CompiledUCB
from mclib.estimate import Estimate


@pytest.mark.parametrize("c", [0, 2, 800])
def test_the_twin_agrees_with_the_definition_in_distribution(c):
    size = {"horizon": 200, "runs": 4000, "seed": 1}
    twin, plain = (simulate(three_arms(), UCB(c), engine=e, **size) for e in ("numba", "python"))
    for one, other in [
        *zip(twin.pulls.T, plain.pulls.T, strict=True),
        *zip(twin.means.T, plain.means.T, strict=True),
        (twin.realised_regret, plain.realised_regret),
    ]:
        a, b = Estimate.of(one), Estimate.of(other)
        assert a.mean == pytest.approx(b.mean, abs=4 * math.hypot(a.stderr, b.stderr))


@pytest.mark.parametrize("horizon", [1, 2, 3, 4, 2000])
def test_on_sure_payouts_the_twin_makes_the_very_same_pulls(horizon):
    arms = [Arm({-1: 1}), Arm({-0.25: 1}), Arm({-0.5: 1})]
    twin = simulate(arms, UCB(c=2), horizon=horizon, runs=2)
    plain = simulate(arms, UCB(2), horizon=horizon, runs=2, engine="python")
    assert (twin.engine, plain.engine) == ("numba", "python")
    assert twin.times == plain.times
    for name in ("pulls", "means", "pseudo_regret", "realised_regret"):
        np.testing.assert_allclose(getattr(twin, name), getattr(plain, name))


@pytest.mark.parametrize("policy", [Uniform(), Greedy(), *map(EpsilonGreedy, [0, 0.1, 1])], ids=str)
@pytest.mark.parametrize(
    "arms",
    [three_arms(), [Arm({1: 1})], [Arm({10**9: 0.5, 10**9 + 0.1: 0.5})] * 5],
    ids=["three", "one", "huge and tied"],
)
def test_the_other_twins_make_the_very_same_pulls_with_any_luck(policy, arms):
    for horizon, runs in [(2, 3), (300, 50), (9, 9000)]:  # the last goes in several chunks
        size = {"horizon": horizon, "runs": runs, "seed": 1}
        twin, plain = (
            simulate(arms, policy, **size),
            simulate(arms, policy, engine="python", **size),
        )
        assert (twin.engine, plain.engine) == ("numba", "python")
        for name in ("pulls", "means", "pseudo_regret", "rewards", "reward_curve", "best_curve"):
            np.testing.assert_array_equal(getattr(twin, name), getattr(plain, name))


def test_ties_are_broken_evenly():
    run = simulate([Arm({1: 1})] * 3, UCB(c=2), horizon=4, runs=9000, seed=1)
    stderr = math.sqrt(2 / 9 / 9000)
    assert run.pulls.mean(axis=0) == pytest.approx([4 / 3] * 3, abs=4 * stderr)


def test_the_result_depends_on_the_seed_and_not_on_the_slices(monkeypatch):
    def pulls(seed):
        return simulate(three_arms(), UCB(c=32), horizon=1000, runs=5, seed=seed).pulls.tolist()

    whole = pulls(1)
    monkeypatch.setattr(CompiledUCB, "cells", 1)
    assert pulls(1) == whole != pulls(2)


def test_a_subclass_gets_no_twin():
    class Pessimist(UCB):
        def index(self, means, pulls, plays):
            return -means

    run = simulate([Arm({1: 1}), Arm({0: 1})], Pessimist(), horizon=10, runs=1)
    assert (run.engine, run.pulls.tolist()) == ("python", [[1, 9]])
    with pytest.raises(ValueError, match="covers only"):
        simulate(three_arms(), Pessimist(), horizon=10, engine="numba")
