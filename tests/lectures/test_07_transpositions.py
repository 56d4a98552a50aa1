"""The claims of lecture 07. A test allows three standard errors unless it says otherwise."""

from functools import partial
from math import factorial, hypot
from xml.etree import ElementTree

import numpy as np
import pytest

from mclib import Estimate, games, parallel, search
from mclib.chapters.transpositions import pictures as graphs
from mclib.chapters.transpositions.graph_games import graph_game
from tests.lectures.loader import definitions

RULES = ["ucb0", "ucb1", "ucb2", "childs", "graph"]
DIAMOND = graph_game(
    {"R": "XW", "X": "ZY", "W": "YB", "Y": "AB"}, {"Z": 0.6, "A": 0.4, "B": 0.8}, coins=True
)
PAST = {"WB": (11, 12), "WYA": (3, 5), "WYB": (9, 11), "XYA": (1, 3), "XYB": (0, 1), "XZ": (4, 6)}
KNOT = graph_game(
    {"R": "ST", "S": "BUV", "T": "AB", "U": "AB", "V": "AB"}, {"A": 0.6, "B": 0.7}, opponent="TUV"
)


def above(high, low):
    return high.mean - low.mean > 3 * hypot(high.stderr, low.stderr)


def diamond(rule):
    return graphs.replay(search.tree_search(DIAMOND, transpositions=rule, seed=1), PAST)


def grown(position, iterations, **options):
    tree = search.tree_search(position, **options)
    tree.run(iterations)
    return tree


def test_tic_tac_toe_has_the_published_tree_and_every_order_until_a_game_can_end():
    layers = list(definitions("07-transpositions").layers(games.TicTacToe()))
    assert (sum(p.total() for p in layers), sum(map(len, layers))) == (549_946, 5478)
    for d, paths in enumerate(layers):
        orders = factorial(d // 2) * factorial(d - d // 2)
        assert max(paths.values()) == orders
        assert d > 5 or min(paths.values()) == orders


@pytest.mark.parametrize(
    ("rule", "index", "move", "value"),
    [
        ("ucb0", 1.323, "Z", 0.5),
        ("ucb1", 1.323, "Z", 0.5),
        ("ucb2", 1.130, "Z", 0.5),
        ("childs", 1.723, "Y", 0.5),
        ("graph", 1.773, "Y", 0.68),
    ],
)
def test_the_diamond_is_scored_as_by_hand(rule, index, move, value):
    tree = diamond(rule)
    x = tree.root.edges["X"].child
    assert [tree.index(x, x.edges[a]) for a in "YZ"] == pytest.approx([index, 1.543], abs=5e-4)
    assert tree.choose(x) == move
    assert tree.value(tree.root, tree.root.edges["X"]) == pytest.approx(value)


@pytest.mark.parametrize("rule", RULES)
def test_the_stepper_runs_the_real_search(rule):
    stepper, real = graphs.Stepper({rule: diamond(rule)}), diamond(rule)
    first = repr(stepper.parts(rule))
    stepper.step(50)
    real.run(50)
    assert stepper.searches[rule].statistics() == real.statistics()
    picture = stepper.parts(rule)[1].svg
    assert picture.count(">Y</text>") == (2 if rule == "ucb0" else 1)
    stepper.restart()
    assert repr(stepper.parts(rule)) == first


def test_the_answers_to_the_steppers_questions():
    stepper = graphs.Stepper({rule: diamond(rule) for rule in RULES})
    stepper.step()
    tree = stepper.searches["childs"]
    to_x, w = tree.root.edges["X"], tree.root.edges["W"].child
    to_y = to_x.child.edges["Y"]
    edges = to_x, to_y, to_y.child.edges["B"], w.edges["Y"]
    assert [(e.total, e.visits) for e in edges] == [(5, 11), (1, 5), (9, 13), (12, 16)]
    assert tree.value(w, w.edges["Y"]) == pytest.approx(13 / 21)
    stepper.step(299)
    astray = {}
    for rule, tree in stepper.searches.items():
        x = tree.root.edges["X"].child
        z, y = (x.edges[a] for a in "ZY")
        if z.visits > y.visits:
            astray[rule] = z.visits, y.visits, tree.value(x, z) > tree.value(x, y)
    assert astray == {"ucb0": (85, 55, True), "ucb2": (59, 24, False)}


def test_a_graph_game_keeps_to_the_protocol_and_has_its_values():
    games.check(DIAMOND)
    assert search.minimax(DIAMOND) == pytest.approx(0.8)
    assert [search.minimax(KNOT.play(a)) for a in "ST"] == pytest.approx([0.7, 0.6])


@pytest.mark.parametrize(
    ("moves", "ends", "opponent", "cause"),
    [
        ({}, {}, "", "needs some moves"),
        ({"R": "A"}, {}, "", "either some moves or a payoff"),
        ({"R": "A"}, {"R": 0, "A": 1}, "", "not both"),
        ({"R": "P", "P": "R"}, {}, "", "circle"),
        ({"R": "A"}, {"A": 2}, "", "payoff of A"),
        ({"R": "A"}, {"A": 1}, "Q", "not in moves"),
        ({"R": "A"}, {str(i): 0 for i in range(100)}, "", "at most 100"),
    ],
)
def test_a_bad_graph_is_refused(moves, ends, opponent, cause):
    with pytest.raises(ValueError, match=cause):
        graph_game(moves, ends, opponent=opponent)


def test_names_are_drawn_as_text():
    tree = search.tree_search(graph_game({"<b>": ["&"]}, {"&": 1}), seed=1)
    tree.run(1)
    picture = graphs.draw(tree, title='"<i>')
    assert {"<b>", "&", '"<i>'} <= set(ElementTree.fromstring(picture.svg).itertext())


@pytest.mark.parametrize("rule", RULES)
def test_only_ucb2_is_misled_on_the_knot(rule):
    for seed in parallel.seeds(2, 6):
        move = search.uct(KNOT, iterations=200, transpositions=rule, seed=seed).move
        assert move == ("T" if rule == "ucb2" else "S")


def test_ucb2_neglects_both_players_best_moves_and_then_recovers():
    for seed in parallel.seeds(3, 5):
        tree = grown(KNOT, 200, transpositions="ucb2", seed=seed)
        s, t = (tree.root.edges[a] for a in "ST")
        assert s.child.edges["B"].visits < s.visits / 10
        assert t.child.edges["A"].visits < t.visits / 2
        assert s.mean < 0.61 < 0.65 < t.mean
        to_b, to_u = (s.child.edges[a] for a in "BU")
        assert to_b.child.arrivals > to_u.child.arrivals
        bonus_b, bonus_u = (tree.index(s.child, e) - tree.value(s.child, e) for e in (to_b, to_u))
        assert bonus_u - bonus_b == pytest.approx(0.1, abs=0.02)
        tree.run(600)
        assert tree.choice().move == "S"


@pytest.mark.parametrize(
    ("start", "depth"), [(games.TicTacToe(), 2), (games.ConnectFour(columns=4, rows=4), 6)]
)
def test_the_table_saves_a_modest_share_of_the_nodes_and_hardly_changes_the_error(start, depth):
    trial = definitions("07-transpositions", RULES=["ucb0", "graph"]).trial
    nodes, error = np.transpose(parallel.repeat(partial(trial, start, depth), n=24, seed=3))
    saved = Estimate.of(1 - nodes[1] / nodes[0])
    assert above(saved, Estimate(0, 0))
    assert above(Estimate(0.5, 0), saved)
    assert abs(np.mean(error[1] - error[0])) < np.mean(error[0]) / 3


def test_amaf_means_are_nearer_the_truth_after_few_playouts():
    gomoku = games.Gomoku(size=7)
    truth = search.flat_mc(gomoku, iterations=49 * 2000, seed=5).values
    trees = [grown(gomoku, 250, c=10**6, rave=100, seed=seed) for seed in parallel.seeds(4, 4)]
    own, amaf = (
        Estimate.of([np.mean([abs(edges[a].mean - truth[a]) for a in truth]) for edges in kind])
        for kind in ([t.root.edges for t in trees], [t.amaf[t.root] for t in trees])
    )
    assert above(own, amaf)
    playouts = np.mean([edge.visits for t in trees for edge in t.amaf[t.root].values()])
    assert playouts / 250 == pytest.approx(2 / 5, abs=0.05)


def test_amaf_means_are_more_biased_in_connect_four_and_understate_its_differences():
    sample = definitions("06-traps").sample

    def compared(start, seed):
        s = sample(start, range(6, 13), seed=seed)
        tree = grown(s, 1500, c=10**6, rave=100, seed=seed)
        own = search.flat_mc(s, iterations=3000 * len(s.moves()), seed=seed).values
        amaf, own = np.array([(tree.amaf[tree.root][a].mean, own[a]) for a in own]).T
        return abs(amaf - own).mean(), own.std() - amaf.std(), np.corrcoef(amaf, own)[0, 1]

    (error, shrinking, agreement), (gomoku_error, *_) = (
        map(Estimate.of, np.transpose([compared(start, seed) for seed in range(10)]))
        for start in (games.ConnectFour(), games.Gomoku(size=7))
    )
    assert above(error, gomoku_error)
    assert above(shrinking, Estimate(0, 0))
    assert above(agreement, Estimate(0.5, 0))


def test_rave_beats_plain_uct_at_gomoku():
    plain = partial(search.uct, iterations=100, c=1 / 8)
    tally = search.match(games.Gomoku(size=7), partial(plain, rave=100), plain, games=8, seed=6)
    assert tally.wins[0] >= 7  # an even match does so 9 times in 256


def test_a_narrower_search_keeps_more_of_its_tree_but_under_half():
    share_kept = definitions("07-transpositions").share_kept
    wide, narrow = (
        Estimate.of(parallel.repeat(partial(share_kept, c), n=20, seed=7)) for c in (2, 1 / 8)
    )
    assert above(wide, Estimate(1 / 25, 0))
    assert above(narrow, wide)
    assert above(Estimate(0.5, 0), narrow)


def test_ucb2_and_graph_lead_the_sheets_race():
    sheet = definitions("solutions/07-transpositions", "moves", "ends", "adding")
    rates = {}
    for rule in RULES:
        race = partial(sheet.adds_one, partial(search.tree_search, transpositions=rule))
        rates[rule] = Estimate.of(parallel.repeat(race, n=1000, seed=1))
    for leader in ("ucb2", "graph"):
        assert all(above(rates[leader], rates[rule]) for rule in ("ucb0", "ucb1", "childs"))
