"""`games.Rules`, and the one compiled engine that it shares with Go, Pig and Yavalath."""

import random
import sys
from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import sqrt
from types import ModuleType

import numpy as np
import pytest

from benchmarks import beginners
from mclib import games, parallel, search
from mclib.estimate import Estimate
from mclib.search import any_twins, sampling
from mclib.search.engines import choose_engine

TAKES, PRICES = [1, 2, 3], {1: 1}


def takes(s):
    if s[0] == 0:
        return []
    return [take for take in TAKES if take <= s[0]]


def take(s, move):
    s[0], s[1] = s[0] - move, 1 - s[1]


NIM = games.Rules(
    moves=takes, play=take, outcome=lambda s: s[1] if s[0] == 0 else None, player=lambda s: s[1]
)


def note(s, move):
    s[0] += 1
    s[s[0]] = move


# Player 0 stakes 1 or 2. A die with the weights 1, 0 and 3 then pays −2, −1 or 0 for each stake,
# plus 3. A stake of 1 is worth 3 − 1/2, and one of 2 is worth 3 − 1. Playouts favour 2, by 4 to 1.
BET = games.Rules(
    moves=lambda s: [0, 1, 2] if s[0] else [1, 2],
    play=note,
    outcome=lambda s: 3 + s[1] * (s[2] - 2) if s[0] == 2 else None,
    player=lambda s: games.CHANCE if s[0] else 0,
    weight=lambda s, move: (1, 0, 3)[move] if s[0] else move**2,
    outcome_range=(-1, 3),
).at([0, 0, 0])


def near(estimate, exact):
    return abs(estimate.mean - exact) < 4 * estimate.stderr


def agree(one, other):
    return abs(one.mean - other.mean) <= 4 * sqrt(one.stderr**2 + other.stderr**2)


def test_it_is_a_position_that_the_exact_searchers_accept():
    assert "kept to the protocol" in games.check(NIM.at([9, 0]), games=20)
    assert [search.minimax(NIM.at([n, 0])) for n in (7, 8)] == [1, 0]
    assert search.minimax(BET) == Fraction(5, 2)
    assert search.uct(NIM.at([7, 0]), iterations=500, solver=True, seed=1).move == 3


@pytest.mark.parametrize(("engine", "n"), [("numba", 10**5), ("python", 3000)])
def test_the_dice_and_the_playouts_follow_the_weights(engine, n):
    weighed = search.playouts(BET, n=n, seed=1, engine=engine)
    even = search.playouts(BET, n=n, seed=2, engine=engine, policy=search.uniform)
    assert near(weighed.score(), (2.5 + 4 * 2) / 5)
    assert near(even.score(), (2.5 + 2) / 2)
    flat = search.flat_mc(BET, iterations=n, seed=3, engine=engine)
    assert near(flat.estimates[1], 2.5)
    assert flat.estimates[1].stderr == pytest.approx(sqrt(0.75 / (n / 2)), rel=0.1)
    tree = search.uct(BET, iterations=n, seed=4, engine=engine)
    assert (tree.move, tree.engine) == (1, engine)
    assert near(Estimate(tree.values[1], sqrt(0.75 / tree.visits[1])), 2.5)


@pytest.mark.parametrize("engine", ["numba", "python"])
def test_a_stopping_rule_is_given_the_games_own_scores(engine):
    # The die pays −2 or 0 with the chances 1/4 and 3/4, which has a variance of 3/4.
    found = sampling.choose_move(BET, sampling.Budget(samples=6000), seed=1, engine=engine)
    for stake, estimate in found.estimates.items():
        assert near(estimate, 3 - stake / 2)
        assert estimate.stderr == pytest.approx(stake * sqrt(0.75 / 3000), rel=0.1)
    assert found.move == 1


@pytest.mark.parametrize(
    ("make", "name"),
    [
        (beginners.othello, "othello"),
        (beginners.connect_four, "connect_four"),
        (beginners.dots_and_boxes, "dots_and_boxes(num_rows=3,num_cols=3)"),
    ],
)
def test_a_beginners_games_compile_and_end_as_openspiels_do(make, name):
    pyspiel = pytest.importorskip("pyspiel")
    game, rng, outcomes = pyspiel.load_game(name), random.Random(1), []
    for _ in range(3000):
        state = game.new_initial_state()
        while not state.is_terminal():
            state.apply_action(rng.choice(state.legal_actions()))
        outcomes.append((state.returns()[0] + 1) / 2)
    ours = search.playouts(make(), n=5000, seed=1, engine="numba")
    assert agree(ours.score(), Estimate.of(outcomes))


@pytest.mark.parametrize("searcher", [search.uct, partial(search.flat_ucb, depth=3)])
@pytest.mark.parametrize(
    ("position", "move"),
    [
        (NIM.at([6, 1]), 2),
        (games.Pig(goal=12, scores=(7, 3), turn=4, mover=1), "roll"),
        (games.Yavalath.parse("a1 e5 b1 f5 d1"), "c1"),
        (games.Go(size=2), "a1"),
    ],
    ids=["Nim", "Pig", "Yavalath", "Go"],
)
def test_the_tree_grows_as_in_plain_python(searcher, position, move):
    def trees(engine, n):
        found = [searcher(position, iterations=150, seed=s, engine=engine) for s in range(n)]
        visits, values = [c.visits[move] for c in found], [c.values[move] for c in found]
        return Estimate.of(visits), Estimate.of(values)

    assert all(map(agree, trees("numba", 400), trees("python", 40)))


@pytest.mark.parametrize(
    "position", [games.Pig(goal=10, turn=3, rolling=True), games.Yavalath().play("a1").play("i9")]
)
def test_playouts_end_as_in_plain_python(position):
    fast = search.playouts(position, n=10**5, seed=1, engine="numba")
    assert agree(fast.score(), search.playouts(position, n=10**4, seed=1, engine="python").score())


def test_a_result_depends_on_the_seed_and_not_on_the_clock_or_the_workers(monkeypatch):
    def results(workers):
        small = partial(search.uct, iterations=50)
        return (
            search.playouts(BET, n=120_000, seed=1, workers=workers),
            search.uct(NIM.at([40, 0]), iterations=200_000, seed=1),
            search.match(NIM.at([9, 0]), small, small, games=4, seed=1, workers=workers),
        )

    alone = results(1)
    monkeypatch.setattr(any_twins, "_SLICE", 1e-4)
    assert results(2) == alone
    assert alone[2].engine == "numba"


def test_a_full_tree_stops_growing_and_goes_on_counting(monkeypatch):
    monkeypatch.setattr(any_twins, "MAX_BYTES", 5 * 10**6)
    tree = any_twins.AnyTree(NIM.at([60, 0]), parallel.generator(1), None, 2.0)
    tree.run(400_000)
    assert tree.nodes.nbytes <= 5 * 10**6
    assert sum(tree.statistics()[0].values()) == 400_000


def test_a_constant_that_has_changed_is_compiled_afresh(monkeypatch):
    start = NIM.at([4, 0])
    assert search.playouts(start, n=100, seed=1, engine="numba").wins[0] > 0
    monkeypatch.setattr(sys.modules[__name__], "TAKES", [1])
    assert search.playouts(start, n=100, seed=1, engine="numba").wins == (0, 100)


def test_a_constant_in_a_module_that_has_changed_is_compiled_afresh():
    settings = ModuleType("settings")
    start = replace(NIM, moves=lambda s: [min(s[0], settings.take)]).at([4, 0])
    for settings.take, wins in [(4, (10, 0)), (1, (0, 10))]:
        assert search.playouts(start, n=10, seed=1, engine="numba").wins == wins


def test_weights_that_compile_to_other_numbers_are_left_to_python():
    halving = replace(NIM, weight=lambda s, move: 2 ** (1 - move))  # compiled, 2 ** -1 is 0
    tally = search.playouts(halving.at([2, 0]), n=1000, seed=1)
    assert near(tally.share(0), 1 / 3)  # the chance of taking both stones


def test_a_long_list_of_moves_keeps_them_all():
    wide = replace(NIM, moves=lambda s: [move for move in range(1, 501) if move <= s[0]])
    choice = search.uct(wide.at([500, 0]), iterations=500, seed=1, engine="numba")
    assert choice.visits == dict.fromkeys(range(1, 501), 1)


def is_rare(s):
    return s[2] == 7  # seven moves in a row took three stones: none of the trial games does


def count(s, move):
    take(s, move)
    s[2] = s[2] + 1 if move == 3 else 0


def overrun(s, move):
    count(s, move)
    if is_rare(s):
        s[99] = 1


@pytest.mark.parametrize(
    ("changes", "error", "words"),
    [
        ({"play": overrun}, IndexError, "index 99 is out of bounds"),
        ({"play": lambda s, move: take(s, 0)}, ValueError, "may never end"),
        ({"outcome": lambda s: 7 if is_rare(s) else None if s[0] else 1}, ValueError, "outcome 7"),
        ({"moves": lambda s: takes(s)[: 3 * (not is_rare(s))]}, ValueError, "has no moves"),
        ({"player": lambda s: 2 if is_rare(s) else 0}, ValueError, "player must return 0, 1"),
        ({"weight": lambda s, move: -1 if is_rare(s) else 1}, ValueError, "at least 0"),
    ],
)
def test_a_fault_that_only_compiled_code_meets_gets_pythons_error(changes, error, words):
    start = replace(NIM, **{"play": count} | changes).at([40, 0, 0])
    assert choose_engine(start, None, "auto").twin
    for call in (partial(search.playouts, n=10**5), partial(search.uct, iterations=10**5)):
        with pytest.raises(error, match=words):
            call(start, seed=1)


@pytest.mark.parametrize(
    ("changes", "error", "words"),
    [
        ({"moves": lambda s: [1 + int(s[0]) // 0]}, ZeroDivisionError, "by zero"),
        ({"moves": lambda s: [(0, 1)]}, TypeError, "list of integers"),
        ({"moves": lambda s: [1, 1]}, ValueError, "lists a move twice"),
        ({"moves": lambda s: take(s, 1) or [1]}, ValueError, "moves changed the array"),
        ({"play": lambda s, move: s - move}, ValueError, "must change s in place"),
        ({"play": lambda s, move: take(s.copy(), move)}, ValueError, "no move changes the array"),
        ({"outcome": lambda s: "won"}, TypeError, "score or None"),
        ({"outcome_range": 10}, TypeError, "must be a pair"),
    ],
)
def test_a_slip_is_named_before_anything_is_compiled(changes, error, words):
    with pytest.raises(error, match=words):
        search.playouts(replace(NIM, **changes).at([5, 0]), n=1)


def with_a_die_in_play():
    rng = random.Random(1)
    return replace(NIM, play=lambda s, move: take(s, rng.randint(1, move)))


def with_a_die_in_moves():
    rng = random.Random(1)
    return replace(NIM, moves=lambda s: takes(s)[: rng.randint(1, 3)])


def with_the_turn_outside_the_array():
    played = []

    def play(s, move):
        take(s, move)
        played.append(move)

    return replace(NIM, play=play, player=lambda s: len(played) % 2)


@pytest.mark.parametrize(
    "make", [with_a_die_in_play, with_a_die_in_moves, with_the_turn_outside_the_array]
)
@pytest.mark.parametrize(
    "call",
    [search.minimax, partial(search.playouts, n=99), partial(search.uct, iterations=99, seed=1)],
)
def test_rules_that_depend_on_more_than_the_array_are_refused(make, call):
    with pytest.raises(ValueError, match="two different answers"):
        call(make().at([40, 0]))


def test_a_face_of_the_die_may_leave_the_array_as_it_is():
    # A 0 is rolled again, so the 1 and the 2 are equally likely to end the game.
    rules = games.Rules(
        moves=lambda s: [0, 1, 2],
        play=lambda s, move: s.fill(move),
        outcome=lambda s: s[0] - 1 if s[0] else None,
        player=lambda s: games.CHANCE,
    )
    assert search.value_iteration(rules.at([0])) == pytest.approx(0.5)


@pytest.mark.parametrize(
    "solve", [search.minimax, partial(search.playouts, n=1), partial(search.uct, iterations=5)]
)
def test_players_numbered_1_and_minus_1_are_refused(solve):
    with pytest.raises(ValueError, match="must be numbered 0 and 1"):
        solve(replace(NIM, player=lambda s: 1 - 2 * s[1]).at([9, 0]))


def test_player_1_may_play_alone_against_the_dice():
    # Player 1 wants a low score, and so takes the stake of 2, which is worth 3 − 1.
    rules = replace(BET.rules, player=lambda s: games.CHANCE if s[0] else 1)
    assert search.minimax(rules.at([0, 0, 0])) == 2


def test_a_slip_in_the_call_is_named():
    quick = partial(search.uct, iterations=5)
    with pytest.raises(TypeError, match=r"rules\.at"):
        quick(NIM)
    with pytest.raises(TypeError, match="a searcher must be a function"):
        search.match(NIM.at([5, 0]), quick, quick(NIM.at([5, 0])), games=2)
    over_at_once = replace(NIM, outcome=lambda s: s[0] == 0).at([5, 0])
    with pytest.raises(ValueError, match="outcome is False here, and must be None"):
        quick(over_at_once)


def all_there(s):
    return all(number >= 0 for number in s)


def priced(s):
    return [PRICES[1]]


def least(n):
    return 1 if n <= 1 else least(n - 1)


@pytest.mark.parametrize(
    ("moves", "words"),
    [
        (lambda s: [1] if all_there(s) else [2], "in all_there, does not compile: return all("),
        (priced, "in priced, does not compile: return [PRICES[1]]"),
        (lambda s: [least(s[0])], "least calls itself"),
        (lambda s: [1 if (int(s[0]) << 62 << 62) else 2], "other results when compiled"),
    ],
)
def test_rules_that_do_not_compile_run_in_python_and_say_why(moves, words, caplog):
    parallel.log_once.cache_clear()  # another test may have been given the same reason
    start = replace(NIM, moves=moves).at([1, 0])
    tally = search.playouts(start, n=10, seed=1)
    assert (tally.wins, tally.engine) == ((10, 0), "python")
    assert words in caplog.messages[0]


@pytest.mark.parametrize("numbers", [[], [[1, 2]], [0.5], "12", [2**63], 3, [np.nan]])
def test_a_position_must_be_a_flat_list_of_integers(numbers):
    with pytest.raises(ValueError, match="a position"):
        NIM.at(numbers)
