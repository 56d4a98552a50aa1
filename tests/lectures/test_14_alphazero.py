"""The claims of the lecture on AlphaZero, on its own functions and with other seeds."""

from collections import Counter

import numpy as np
import pytest

from mclib import Estimate, balance, games, search
from mclib.chapters.alphazero import matches
from mclib.chapters.transpositions.graph_games import graph_game
from tests.lectures.loader import definitions

L = definitions("14-alphazero", "trap", "safe", "start", "V", "positions", "truth", "best", "four")
SEEDS = range(20, 24)


def leaders(kind, seed):
    """The most visited move after 100 iterations, and after 1,000."""
    seen = L.history(kind(L.trap, c=1 / 8, seed=seed), 1000, 100)
    return [max(visits, key=visits.get) for visits in (seen[0], seen[-1])]


@pytest.mark.parametrize("seed", SEEDS)
def test_two_uses_of_the_knowledge_find_the_block_and_the_value_function_loses_it(seed):
    assert leaders(L.Heavy, seed)[1] == "e8"
    assert leaders(L.Biased, seed) == ["e8", "e8"]
    early, late = leaders(L.Valued, seed)
    assert early == "e8"
    assert late in {"c3", "f3", "h3"}


def test_the_leaves_below_the_fours_the_useless_moves_and_the_block():
    def leaves(move):
        after = L.trap.play(move)
        return Counter(L.glance(after.play(reply)) for reply in after.moves())

    assert leaves("f3") == {0: 1, 1: 72}
    assert leaves("c3") == leaves("h3") == {0: 1, 0.5: 1, 1: 71}
    assert leaves("a1") == {0: 1, 0.5: 72}
    assert leaves("e8") == {0.5: 73}
    assert {move for move in L.trap.moves() if leaves(move)[1]} == {"c3", "f3", "h3"}


def test_heavy_playouts_lose_after_a_useless_move_unless_a_random_move_blocks():
    s, rng = L.trap.play("a1").play("d5"), np.random.default_rng(20)
    heavy = Estimate.of([search.playout(s, rng, search.decisive) for _ in range(4000)])
    assert 0 < heavy.mean < 1 / 72


def test_the_value_function_says_a_half_on_a_forced_win():
    s = L.trap.play("e8").play("d5")
    assert L.glance(s) == 0.5
    assert all(L.glance(s.play("f3").play(reply)) == 1 for reply in s.play("f3").moves())


def test_the_value_function_wastes_most_visits_on_useless_moves_and_heavy_playouts_few():
    useless = {kind: L.spent(L.search_with(kind, 20)[-1])[2] for kind in (L.Valued, L.Heavy)}
    assert useless[L.Heavy] < 300 < 750 < useless[L.Valued]


def test_the_table_worked_by_hand_is_the_librarys_search():
    game = graph_game({"R": "ABC"}, {"A": 0, "B": 1, "C": 0.5})
    tree = search.PUCT(game, prior=lambda s: {"A": 0.6, "B": 0.3, "C": 0.1}, seed=1)
    assert L.history(tree, 3, 1) == [{"A": 1}, {"A": 1, "B": 1}, {"A": 1, "B": 2}]
    last = [L.puct_index(*move, T=2) for move in [(0, 1, 0.6), (1, 1, 0.3), (0, 0, 0.1)]]
    assert np.round(last, 2).tolist() == [0.65, 1.32, 0.72]
    tree.run(97)
    assert tree.choice().visits == {"A": 7, "B": 91, "C": 2}


def test_a_good_prior_shortens_the_escape_and_a_bad_one_lengthens_it():
    good, uniform, bad = (
        [L.escape_time(L.leaning(*lean), seed) for seed in SEEDS]
        for lean in [("e8", 0.5), ("e8", 1 / 74), ("f3", 0.5)]
    )
    assert max(good) < min(uniform) <= max(uniform) < min(bad) <= max(bad) <= 500


@pytest.mark.parametrize("seed", SEEDS)
def test_with_a_uniform_prior_no_losing_move_gets_a_second_visit(seed):
    visits = search.puct(L.trap, iterations=500, value=L.glance, seed=seed).visits
    assert visits == dict.fromkeys(L.trap.moves(), 1) | {"e8": 427}


def test_a_short_search_with_playouts_often_overrules_a_prior_that_is_right():
    assert L.favourite(L.leaning("e8", 0.1)(L.trap)) == "e8"
    assert all(L.chosen(L.glance, seed) == "e8" for seed in range(40, 60))
    assert sum(L.chosen(None, seed) != "e8" for seed in range(40, 80)) > 13


def test_a_good_value_rescues_a_poor_prior_and_a_good_prior_a_poor_value():
    def escapes(p, value, seed):
        tree = search.PUCT(L.trap, prior=L.leaning("e8", p), value=value, seed=seed)
        return L.escape(L.history(tree, 800, 10), 10) <= 800

    assert all(escapes(0.001, L.glance, seed) for seed in SEEDS)
    assert all(escapes(0.9, None, seed) for seed in SEEDS)
    assert sum(escapes(1 / 74, None, seed) for seed in range(20, 40)) < 10


def test_with_a_prior_on_f3_every_move_is_tried_before_the_block_is_repeated():
    escapes = []
    for run in range(1, 11):  # the widget's runs
        tree = search.PUCT(L.trap, prior=L.leaning("f3", 0.5), value=L.glance, seed=run)
        seen = L.history(tree, 400, 1)
        assert len(next(visits for visits in seen if visits.get("e8") == 2)) == 74
        escapes.append(L.escape(seen[9::10], 10))
    assert (min(escapes), max(escapes)) == (120, 370)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_short_search_falls_into_the_sheets_trap_because_the_block_looks_lost_too(seed):
    position = games.ConnectFour.parse("e b e a g g e")
    assert round(1 - L.four.value(position.play("e")), 2) == 0.07
    unaided = {"prior": L.four.prior, "value": L.four.value, "seed": seed}
    short, longer = (search.puct(position, iterations=n, **unaided) for n in (100, 200))
    assert (short.move, longer.move) == ("d", "e")
    assert short.visits["e"] > 30
    assert max(short.values.values()) < 0.1


def test_the_weight_updated_by_hand_has_the_networks_own_slope():
    network = L.Network(L.start, seed=1)
    network.weights[0][:], network.biases[0][0] = 0, 2  # one hidden number is 2, and the rest 0
    example = L.start.array()[None], np.eye(9)[:1], np.ones(1)
    assert sum(weights.size for weights in network.parameters) == 3722
    slopes = network.gradient(*example)[1][0]
    assert slopes[[0, 9]] == pytest.approx([(1 / 9 - 1) * 2, -1])
    network.weights[1][0, 9] -= 0.1 * slopes[9]
    assert network.value(L.start) == pytest.approx(0.55, abs=0.001)


def test_the_measures_give_the_known_values_of_simple_players():
    def perfect(s):
        return dict.fromkeys(L.best[s], 1 / len(L.best[s]))

    assert [L.exploited(perfect, side) for side in (0, 1)] == pytest.approx([0.5, 0.5])
    # The best first player beats a random one 191 times in 192, and draws the rest.
    assert L.exploited(search.uniform, 0) == pytest.approx(383 / 384)


def test_self_play_beats_uniform_playouts_but_not_informed_ones_and_leaves_weak_spots():
    network, seen = L.train(20, L.measure)
    (_, _, at_first), (right, error, lost) = seen[0], seen[-1]
    assert right > 0.93
    informed = balance.errors(L.start, L.win_or_block).full
    assert informed == pytest.approx(0.013, abs=0.0005)  # as in chapter 5
    assert 3 * informed < error < 0.09122815  # the full imbalance of uniform play
    assert 0.6 < lost < at_first - 0.1
    alone, searched = (
        sum(L.exploited(L.searching(network, n), side) for side in (0, 1)) for n in (1, 200)
    )
    assert searched < alone


def test_the_network_opens_in_the_centre_and_wins_its_matches():
    assert L.four.prior(games.ConnectFour())["d"] > 0.5
    played = matches.results()
    assert all(m.score.interval()[0] > 0.5 for m in played if m.player == "PUCT")
    assert all(m.score.mean > 0.5 for m in played)
    assert played[-1].iterations[1] > 100 * played[-1].iterations[0]


@pytest.mark.parametrize("seed", SEEDS)
def test_on_the_empty_board_uct_spreads_its_visits_and_the_network_does_not(seed):
    empty = games.ConnectFour()
    assert L.with_network(empty, iterations=100, seed=seed).visits == {"d": 100}
    assert max(search.uct(empty, iterations=100, seed=seed).visits.values()) < 50
    assert search.uct(empty, iterations=100_000, seed=seed).visits["d"] > 50_000


@pytest.mark.parametrize("seed", SEEDS)
def test_the_board_takes_the_win_that_the_unaided_network_passes_up(seed):
    position = games.ConnectFour()
    for move in "fagedge":
        position = position.play(move)
        position = position.play(L.with_network(position, iterations=100, seed=seed).move)
    position = position.play("e")
    assert position == definitions("14-alphazero", "winning").winning
    assert position.play("g").outcome() == 0
    assert L.with_network(position, iterations=100, seed=seed).move == "g"
    unaided = L.with_network(position, iterations=100, seed=seed, prior=L.four.prior)
    assert unaided.move != "g"
    assert min(unaided.values.values()) > 0.98
    assert unaided.move == L.favourite(L.four.prior(position))
