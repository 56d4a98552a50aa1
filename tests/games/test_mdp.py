import pickle
import subprocess
import sys
from functools import cached_property

import numpy as np
import pytest

from mclib import games, search
from mclib.search.value_iteration import ValueIteration

gym = pytest.importorskip("gymnasium")


def mdp(name="FrozenLake-v1", state=0, horizon=20, discount=1.0, **options):
    return games.MDP(gym.make(name, **options), state=state, horizon=horizon, discount=discount)


@pytest.mark.parametrize(
    ("size", "horizon", "discount", "value"),
    [
        ("4x4", 10, 1, 0.04140629),
        ("4x4", 20, 1, 0.19913270),
        ("4x4", 100, 1, 0.74419029),
        ("4x4", 200, 0.9, 0.06889090),
        ("8x8", 10, 1, 0),
        ("8x8", 20, 1, 0.00229914),
    ],
)
def test_the_lakes_have_the_values_of_value_iteration(size, horizon, discount, value):
    lake = mdp(horizon=horizon, discount=discount, map_name=size)
    assert float(search.minimax(lake)) == pytest.approx(value, abs=1e-8)
    assert lake.outcome_range == (0, 1)


def test_the_cliff_takes_thirteen_steps():
    assert search.minimax(mdp("CliffWalking-v1", 36, 15)) == -13
    near = mdp("CliffWalking-v1", 33, 6, 0.5)  # right, right and down
    assert search.minimax(near) == -1.75


def test_a_taxi_picks_up_drives_and_drops_off():
    state = gym.make("Taxi-v4").unwrapped.encode(0, 0, 0, 2)  # at red, and bound for yellow
    assert search.minimax(mdp("Taxi-v4", state, 7)) == -1 - 4 + 20
    assert search.minimax(mdp("Taxi-v4", state, 5)) == -5


def by_matrices(env, horizon, discount):
    """Every state's value, by value iteration on arrays made from the environment's own table."""
    shape = env.observation_space.n, env.action_space.n
    pays, goes = np.zeros(shape), np.zeros((*shape, shape[0]))
    for s, a in np.ndindex(shape):
        for probability, after, reward, ended in env.unwrapped.P[s][a]:
            pays[s, a] += probability * reward
            goes[s, a, after] += probability * (not ended)
    values = np.zeros(shape[0])
    for _ in range(horizon):
        values = (pays + discount * (goes @ values)).max(axis=1)
    return values


@pytest.mark.parametrize(
    ("name", "state", "options"),
    [
        ("CliffWalking-v1", 36, {}),
        ("CliffWalkingSlippery-v1", 36, {}),
        ("Taxi-v4", 241, {"is_rainy": True}),
    ],
)
@pytest.mark.parametrize(("horizon", "discount"), [(1, 0.9), (25, 1), (25, 0), (300, 0.9)])
def test_the_solvers_reach_long_horizons(name, state, options, horizon, discount):
    start = mdp(name, state, horizon, discount, **options)
    expected = by_matrices(gym.make(name, **options), horizon, discount)[state]
    for solve in (search.minimax, search.Minimax().value, search.value_iteration):
        assert float(solve(start)) == pytest.approx(expected, abs=1e-9)


class Searched(games.MDP):
    """It replaces a rule, so the solvers search its positions one by one."""

    def outcome(self):
        return super().outcome()


@pytest.mark.parametrize("state", [35, 36])
def test_induction_agrees_with_search_at_every_position_of_an_episode(state):
    env = gym.make("CliffWalkingSlippery-v1")
    quick, slow = (
        kind(env, state=state, horizon=4, discount=0.9) for kind in (games.MDP, Searched)
    )
    solver, waiting = search.Minimax(), [(quick, slow)]
    while waiting:
        quick, slow = waiting.pop()
        assert float(solver.value(quick)) == pytest.approx(float(solver.value(slow)))
        waiting += [(quick.play(move), slow.play(move)) for move in quick.moves()[1:3]]


def test_a_subclass_that_changes_the_outcome_is_solved_by_its_own_rules():
    class Halved(games.MDP):
        def outcome(self):
            return super().outcome() and super().outcome() / 2

    near = Halved(gym.make("FrozenLake-v1"), state=14, horizon=2)
    for solve in (search.minimax, search.value_iteration):
        assert float(solve(near)) == pytest.approx(2 / 9)


def test_a_subclass_does_not_hand_a_cached_property_on_to_the_next_position():
    class Rows(games.MDP):
        @cached_property
        def row(self):
            return self.state // 4

    start = Rows(gym.make("FrozenLake-v1", is_slippery=False), state=0, horizon=2)
    assert (start.row, start.play(1).row) == (0, 1)  # action 1 goes down


@pytest.mark.parametrize("solve", [search.minimax, search.value_iteration])
def test_the_limit_counts_states_times_steps(solve):
    assert float(solve(mdp(), limit=16 * 20)) == pytest.approx(0.19913270)
    for start, limit in [(mdp(), 16 * 20 - 1), (mdp(horizon=10**9), None)]:
        with pytest.raises(ValueError, match="limit"):
            solve(start, limit=limit)


def test_entries_with_one_result_are_added_up():
    corner = mdp().play(0)
    assert corner.player == games.CHANCE
    assert corner.chances() == pytest.approx({(0, 0, False): 2 / 3, (4, 0, False): 1 / 3})


@pytest.mark.parametrize("discount", [0, 0.3, 0.99, 1])
def test_the_range_reaches_down_to_a_fall_at_every_step(discount):
    now = mdp("CliffWalking-v1", 36, 30, discount)
    for _ in range(30):
        now = now.play(1)
    assert now.outcome() == pytest.approx(-100 * sum(discount**t for t in range(30)))
    assert now.outcome_range == pytest.approx((now.outcome(), -1))


@pytest.mark.parametrize(
    ("name", "state", "options"),
    [
        ("FrozenLake-v1", 14, {"reward_schedule": (5, -3, -0.1)}),
        ("FrozenLake-v1", 0, {"desc": ["SF"], "success_rate": 1.0}),  # no reward at all
        ("FrozenLake-v1", 5, {}),  # in a hole
        ("CliffWalkingSlippery-v1", 36, {}),
        ("Taxi-v4", 16, {"is_rainy": True}),
    ],
)
def test_every_searcher_takes_it(name, state, options):
    start = mdp(name, state, 4, 0.9, **options)
    games.check(start, games=20)
    assert pickle.loads(pickle.dumps(start)) == start
    for searcher in (search.flat_mc, search.flat_ucb, search.uct, search.puct):
        assert searcher(start, iterations=50, seed=1).move in start.moves()
    for variant in ({"solver": True}, {"transpositions": "graph"}, {"rave": 10}, {"two_ply": True}):
        assert search.uct(start, iterations=50, seed=1, **variant).move in start.moves()
    listed = ValueIteration(start).value(start)
    assert listed == pytest.approx(float(search.minimax(start)))


def test_an_environment_with_no_table_is_refused_with_the_reason():
    for name in ("CartPole-v1", "Blackjack-v1"):
        with pytest.raises(ValueError, match="no transition table.*copying"):
            mdp(name)
    with pytest.raises(TypeError, match="gymnasium.make"):
        games.MDP("FrozenLake-v1", state=0, horizon=5)
    with pytest.raises(ValueError, match="fickle_passenger"):
        mdp("Taxi-v4", fickle_passenger=True)


def test_only_wrappers_that_leave_the_table_true_are_taken():
    env = gym.make("FrozenLake-v1")
    watched = gym.wrappers.RecordEpisodeStatistics(gym.wrappers.FlattenObservation(env))
    for same in (watched, env.unwrapped):
        assert games.MDP(same, state=0, horizon=20) == mdp()
    doubled = gym.wrappers.TimeLimit(gym.wrappers.TransformReward(env, lambda r: 2 * r), 5)
    with pytest.raises(ValueError, match="TransformReward.*env.unwrapped"):
        games.MDP(doubled, state=0, horizon=20)


@pytest.mark.parametrize(
    ("name", "values", "error"),
    [
        ("state", [-1, 16], ValueError),
        ("state", [(0, {}), "0", None], TypeError),
        ("horizon", [0, -3], ValueError),
        ("horizon", [2.5, None], TypeError),
        ("discount", [-0.1, 1.1, float("nan")], ValueError),
    ],
)
def test_a_bad_argument_is_named(name, values, error):
    for value in values:
        with pytest.raises(error, match=name):
            mdp(**{name: value})


def test_an_illegal_move_is_refused():
    with pytest.raises(ValueError, match="not one of the moves"):
        mdp().play(4)


def test_gymnasium_is_loaded_only_when_it_is_needed():
    code = "import sys, mclib.games; sys.exit('gymnasium' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
