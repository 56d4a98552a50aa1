"""The claims of the lecture on planning, on its own functions and with other seeds."""

from copy import deepcopy
from functools import partial
from math import hypot
from random import Random
from statistics import fmean

import pytest

from mclib import Estimate, games, search
from tests.lectures.loader import definitions

pytest.importorskip("gymnasium")
L = definitions("15-planning", "ICE", "guess", "variants", "cliff", "blind", "on_cliff", setup=True)
DRY = L.gymnasium.make("FrozenLake-v1", is_slippery=False).unwrapped.P


def runs(n):
    return range(1000, 1000 + n)


def lead(a, b):
    """How far the estimate `a` is above `b`, in standard errors."""
    return (a.mean - b.mean) / hypot(a.stderr, b.stderr)


def test_value_iteration_agrees_with_the_sums_by_hand_and_the_known_values():
    two = L.value_iteration(L.P, 2, 0.5)[2]
    assert [two[14], two[13], two[10]] == pytest.approx([1 / 3 + 0.5 / 9, 0.5 / 9, 0.5 / 9])
    V = L.value_iteration(L.P, 100)
    assert [V[20][0], V[100][0]] == pytest.approx([0.19913270, 0.74419029])
    assert L.value_iteration(L.P, 300, 0.9)[-1][0] == pytest.approx(0.06889090)
    assert V[5][0] == 0 < V[6][0]
    assert V[30][0] < 0.5
    assert L.arrows(L.P, V[19])[0] == "←"
    assert L.value_iteration(DRY, 20, 0.9)[20][0] == pytest.approx(0.9**5)
    assert {L.value_iteration(DRY, 20)[20][s] for s in L.ICE} == {1}


def test_flat_monte_carlo_hides_from_the_cliff():
    assert L.value_iteration(L.cliff, 20)[20][36] == -13
    V, s = L.value_iteration(L.cliff, 20, choose=fmean), 36
    assert round(V[20][36]) == -274
    for h in range(20, 0, -1):
        s = L.cliff[s][max(range(4), key=partial(L.q_value, L.cliff, V[h - 1], s))][0][1]
        assert h > 18 or s == 0


def test_playouts_are_rarely_rewarded_and_the_librarys_uct_is_far_from_the_value():
    exact = L.value_iteration(L.P, 20, choose=fmean)[20][0]
    sim = L.Simulator(L.P, 10**9, 1000)
    seen = Estimate.of([L.playout(sim, 0, 20) for _ in range(20_000)])
    assert abs(seen.mean - exact) < 4 * seen.stderr
    assert round(1 / exact) == 80
    choice = search.uct(games.MDP(L.env, state=0, horizon=20), iterations=2000, seed=1000)
    assert choice.values[choice.move] < 0.05


@pytest.mark.parametrize("planner", [L.flat, L.sparse, L.uct])
def test_every_planner_spends_exactly_its_budget_and_takes_a_sure_goal(planner):
    sim = L.Simulator(DRY, 777, 1000, gamma=0.5)
    assert planner(sim, 14, 20) == 2
    assert sim.calls == 777


def test_uct_is_no_better_than_flat_and_sparse_sampling_is_last():
    planners = [L.flat, L.uct, L.sparse]
    early = [L.mean_loss(planner, 1000, runs(15)) for planner in planners]
    flat, uct, sparse = late = [L.mean_loss(planner, 10_000, runs(10)) for planner in planners]
    assert all(0.4 * L.blind < loss.mean < L.blind for loss in early)
    assert all(a.mean > b.mean for a, b in zip(early, late, strict=True))
    assert abs(lead(flat, uct)) < 3
    assert min(lead(sparse, flat), lead(sparse, uct)) > 2


def test_unlimited_playouts_would_choose_a_best_action_on_every_square_of_the_lake():
    later = L.value_iteration(L.P, 19, choose=fmean)[19]
    for s in L.ICE:
        chosen = max(range(4), key=partial(L.q_value, L.P, later, s))
        assert L.loss(s, chosen) == pytest.approx(0)


def test_only_the_value_function_clearly_improves_the_decisions():
    lost = {k: L.mean_loss(partial(L.uct, **v), 1000, runs(10)) for k, v in L.variants.items()}
    for name in ("scaled c", "graph", "graph and scaled c"):
        assert lead(lost["plain UCT"], lost[name]) < 3
    assert lost["value function"].mean < lost["plain UCT"].mean / 4
    assert lost["all three"].mean > lost["value function"].mean


def test_what_the_remedies_do_to_the_roots_mean():
    found = {name: L.long_searches(options, runs(4)) for name, options in L.variants.items()}
    mean = {name: pair[0].mean for name, pair in found.items()}
    assert max(mean["plain UCT"], mean["scaled c"], mean["graph"]) < 0.02
    assert 1.8 * mean["plain UCT"] < mean["graph and scaled c"] < 0.1
    assert mean["all three"] < 0.1 < L.V[20][0] < mean["value function"]
    assert found["graph"][1].mean < 200 < 2000 < found["plain UCT"][1].mean


def test_scaling_the_rewards_and_c_together_changes_nothing():
    scaled = L.gymnasium.make("FrozenLake-v1", reward_schedule=(8, 0, 0)).unwrapped.P
    one = L.grow(L.Simulator(L.P, 3000, 1), 14, 20, c=2)[0]
    assert L.grow(L.Simulator(scaled, 3000, 1), 14, 20, c=2 * 8**2)[0].n == one.n


def test_replanning_seldom_arrives_without_the_value_function():
    plain, guided = (L.success(p, runs(300)) for p in (L.uct, partial(L.uct, leaf=L.guess)))
    assert plain.mean < 0.08
    assert lead(guided, plain) > 2


def test_no_variant_of_uct_crosses_the_cliff_more_than_seldom():
    for options in L.on_cliff.values():
        arrives, mean = L.cliff_trial(options, runs(20))
        assert arrives.mean <= 0.25
        assert mean.mean < -19


def repriced(pay):
    """The cliff, with a reward that depends only on whether the step reaches the goal."""
    return {
        s: {a: [(p, s2, pay(ended), ended) for p, s2, _, ended in row[a]] for a in row}
        for s, row in L.cliff.items()
    }


def test_a_harmless_fall_rescues_only_the_variant_with_all_three_remedies():
    harmless = repriced(lambda ended: -1)
    for name, options in L.on_cliff.items():
        walks = [L.episode(harmless, 36, 20, partial(L.uct, **options), 300, k) for k in runs(20)]
        arrived = sum(states[-1] == 47 for states, _ in walks)
        assert arrived >= 18 if name == "all three" else arrived <= 5


def test_on_the_cliff_playouts_miss_the_goal_and_the_guess_dislikes_the_first_step():
    assert 0 < L.value_iteration(repriced(int), 20, choose=fmean)[20][36] < 4e-6
    assert len(L.grow(L.Simulator(L.cliff, 300, 1000), 36, 20)) == 15  # a node an iteration
    assert L.cliff_guess(None, 24, 19) < L.cliff_guess(None, 36, 19)


def test_the_answers_about_the_drawn_lake():
    def endings(text, slippery, guided):
        return [L.crossing(text, slippery, guided, 300, run).alt for run in range(1, 11)]

    def count(word, *settings):
        return sum(f"UCT {word}" in alt for alt in endings(*settings))

    usual = "/".join(L.LAKE)
    assert count("arrives", usual, False, True) >= 9
    assert count("falls", usual, False, False) >= 1
    assert max(count("arrives", usual, True, guided) for guided in (True, False)) < 5
    assert count("arrives", "FFFFF/FHHHF/FSFHG", False, True) <= 2


def test_a_plain_copy_foresees_the_dice_and_the_lectures_copy_does_not():
    env = L.gymnasium.make("FrozenLake-v1").unwrapped
    env.reset(seed=1)
    env.s = 14
    assert len({deepcopy(env).step(1)[0] for _ in range(30)}) == 1
    assert {L.try_out(env, 1, Random(0), depth=1) for _ in range(60)} == {0, 1}
    assert env.s == 14


def test_one_playout_for_each_action_balances_the_pole_far_longer():
    blind, planned = (fmean(L.balance(n, run) for run in runs(5)) for n in (0, 1))
    assert blind < 40 < 100 < planned


@pytest.mark.parametrize("bluff", [0, 1, 1.5])
def test_the_formula_for_best_of_n_agrees_with_drawing_answers(bluff):
    rng, score = Random(1000), partial(L.verifier, bluff=bluff)

    def right():
        answers = ["".join(L.model(rng) for _ in range(6)) for _ in range(16)]
        return max(answers, key=score) == L.RIGHT

    seen = Estimate.of([right() for _ in range(1000)])
    assert abs(seen.mean - L.best_of(16, bluff)) < 4 * seen.stderr


def test_a_biased_verifier_makes_more_search_worse():
    fair, biased = (L.tree_accuracy(bluff, [1, 32, 256], runs(100)) for bluff in (0, 1.5))
    assert 0.85 < fair[256].mean <= L.best_of(256, 0)
    assert min(lead(biased[32], biased[n]) for n in (1, 256)) > 3
    assert biased[256].mean > L.best_of(256, 1.5)
    assert biased[32].mean < L.best_of(32, 1.5) + 3 * biased[32].stderr
    assert L.best_of(256, 1.5) < L.best_of(1, 1.5) < 0.05 < 0.4 < L.best_of(32, 1.5) < 0.5
    limits = [L.best_of(4096, bluff) for bluff in (0.9, 1, 1.1)]
    assert limits == pytest.approx([1, (0.6 / 0.63) ** 6, 0], abs=1e-6)
