"""The claims of lecture 06. A test allows three standard errors unless it says otherwise.

The experiments call the notebook's own functions, so that the two cannot drift apart.
"""

import math
from functools import partial

import numpy as np
import pytest

from mclib import Estimate, display, games, parallel, search
from mclib.display import play
from mclib.search import traps
from mclib.search.tactics import safe_moves
from tests.lectures.loader import definitions

BROWNE = games.gomoku_trap()


@pytest.fixture(scope="module")
def lecture():
    """The notebook's imports, definitions and searchers, without its experiments."""
    names = "small", "by_hand", "COST", "FULL", "SCALE"
    return definitions("06-traps", "uct", "CURES", "cures", "LINES", *names)


def spiel(name):
    pytest.importorskip("pyspiel")
    return games.OpenSpiel(name)


def above(high, low, errors=3):
    return high.mean - low.mean > errors * math.hypot(high.stderr, low.stderr)


def census(lecture, start, plies, *, n, level):
    positions = parallel.repeat(partial(lecture.sample, start, plies), n=n, seed=1)
    return [traps.find(position, plies=level) for position in positions]


def pruned(lecture, leaves):
    read = []
    return lecture.alpha_beta(np.asarray(leaves).tolist(), True, -math.inf, math.inf, read), read


def test_alpha_beta_reads_the_leaves_that_we_read_by_hand_and_all_in_the_other_order(lecture):
    assert pruned(lecture, lecture.small) == (6, [6, 3, 8, 2, 4])
    assert np.array(lecture.small)[lecture.by_hand].tolist() == [6, 3, 8, 2, 4]
    assert pruned(lecture, np.flip(lecture.small)) == (6, [7, 9, 4, 2, 5, 8, 3, 6])


def test_alpha_beta_is_minimax_and_meets_knuth_and_moores_count_when_ordered(lecture):
    for leaves in np.random.default_rng(1).integers(10, size=(50, 3, 3, 3, 3)):
        assert pruned(lecture, leaves)[0] == leaves.min(3).max(2).min(1).max()
    a, b, c, d = np.indices((3, 3, 3, 3))  # each player's first move is their best
    assert len(pruned(lecture, -27 * a + 9 * b - 3 * c + d)[1]) == 3**2 + 3**2 - 1


def test_a_tree_is_drawn_only_with_a_level_for_each_axis(lecture):
    with pytest.raises(ValueError, match="a level for each axis"):
        lecture.pictures.tree("", lecture.small, ["max"])


def test_taking_legals_queen_is_a_trap_of_level_3_that_simple_means_miss(lecture):
    legal = lecture.after(spiel("chess"), "e4 e5 Bc4 d6 Nf3 Bg4 Nc3 g6 Nxe5")
    white = traps.AlphaBeta(player=1 - legal.player)
    assert white.level(legal.play("Bxd1"), plies=3) == 3
    assert not white.wins(legal.play("dxe5"), 3)
    assert "Bxd1" in safe_moves(legal)
    poisoned = legal.play("Bxd1")
    control = lecture.after(spiel("chess"), "e4 e5 Bc4 d6 Nf3 Bg4 Nc3 c6 Nxe5 Bxd1")
    assert [lecture.wins(poisoned, white.player, k) for k in range(4)] == [
        False,
        False,
        False,
        True,
    ]
    assert not lecture.wins(control, white.player, 3)
    mated, safe = (
        search.playouts(s, n=60, seed=2).score(legal.player) for s in (poisoned, control)
    )
    assert above(mated, Estimate(0.25, 0))
    assert not above(safe, mated)


def test_connect_four_has_more_traps_than_gomoku_and_chess(lecture):
    four, gomoku, chess = (
        lecture.share(census(lecture, start, plies, n=n, level=1))
        for start, plies, n in [
            (games.ConnectFour(), range(6, 25), 150),
            (games.Gomoku(size=9), range(10, 41), 150),
            (spiel("chess"), range(20, 81), 50),
        ]
    )
    assert above(four, gomoku)
    assert above(four, chess)
    assert gomoku.mean > 0
    assert chess.mean > 0


def test_the_only_trap_in_small_go_is_to_pass(lecture):
    found = census(lecture, spiel("go(board_size=5,komi=0.5)"), range(6, 25), n=40, level=3)
    assert set().union(*found) == {"B PASS", "W PASS"}
    assert lecture.share(found).mean > 0.5
    assert max(level for each in found for level in each.values()) == 1


def test_uct_needs_more_work_than_alpha_beta_and_the_solver(lecture):
    sprung = lecture.collect(3, seed=2)
    exact, plain, solver = (
        np.log([[work(s, seed) for seed, s in enumerate(sprung[k])] for k in (1, 3, 5, 7)])
        for work in (lecture.alpha_beta_work, lecture.uct_work, lecture.solver_work)
    )
    for quicker in (exact, solver):
        assert above(Estimate.of((plain - quicker).ravel()), Estimate(0, 0))
    for work in (exact, plain):
        assert work[2:].mean() > work[:2].mean()


def test_the_cures_on_brownes_position(lecture):
    def blocks(searcher, iterations):
        search_once = partial(searcher, BROWNE, iterations=iterations)
        return lecture.share([c.move == "e8" for c in parallel.repeat(search_once, n=40, seed=4)])

    cures, plain = lecture.CURES, blocks(lecture.uct, 1000)
    assert blocks(cures["two-ply"], 1).mean == 1
    assert above(blocks(cures["decisive"], 1000), plain)
    assert above(blocks(cures["solver"], 1000), plain, errors=2)
    assert above(blocks(lecture.uct, 3000), blocks(cures["anti-decisive"], 3000))
    assert blocks(cures["anti-decisive"], 10_000).mean > 0.9


def test_anti_decisive_playouts_forgive_a_useless_move_once_the_tree_misses_the_win(lecture):
    def score(moves, policy):
        return search.playouts(lecture.after(BROWNE, moves), n=5000, policy=policy, seed=3).score()

    assert score("f3", search.decisive).mean == score("f3", search.anti_decisive).mean == 0
    assert score("f3 i9", search.decisive).mean == score("f3 i9", search.anti_decisive).mean == 1
    assert score("a1 i9", search.decisive).mean < 0.05
    assert score("a1 i9", search.anti_decisive).mean > score("e8", search.anti_decisive).mean - 0.1


def test_the_cheap_havannah_move_is_anti_decisive(lecture):
    start, rng, forced = spiel("havannah(board_size=3)"), np.random.default_rng(1), 0
    for _ in range(30):
        position = start
        while position.outcome() is None:
            move, safe = lecture.careful_move(position, rng), safe_moves(position)
            assert move in safe
            forced += len(safe) < len(position.moves())
            position = position.play(move)
    assert forced > 30


def test_with_anti_decisive_playouts_the_search_usually_plays_one_of_blacks_fours(lecture):
    for iterations in (1000, 3000):
        search_once = partial(lecture.CURES["anti-decisive"], BROWNE, iterations=iterations)
        moves = [choice.move for choice in parallel.repeat(search_once, n=40, seed=4)]
        assert above(lecture.share([m in ("c3", "f3", "h3") for m in moves]), Estimate(0.5, 0))


def shares(lecture, **budget):
    """Each cure's share of the lecture's own games of Gomoku, as a 95% interval."""
    tallies = lecture.against_plain(games.Gomoku(size=9), lecture.CURES, 60, **budget)
    return {name: tally.share(0).interval() for name, tally in tallies.items()}


def test_at_equal_iterations_every_cure_but_the_solver_helps(lecture):
    found = shares(lecture, iterations=500)
    assert [name for name, (low, _) in found.items() if low <= 0.5] == ["solver"]


def test_at_equal_time_the_two_ply_check_helps_a_small_search_and_no_cure_a_larger(lecture):
    small, large = (shares(lecture, iterations=n, cost=lecture.COST) for n in (500, 4000))
    assert small["two-ply"][0] > 0.5 > small["anti-decisive"][1]
    for name, (low, high) in large.items():
        assert low < 0.5
        assert (high < 0.5) == (lecture.COST[name] > 1)


def test_the_two_playout_policies_cost_about_what_they_are_charged_or_more(lecture):
    """Timings vary, so this allows a factor of two."""
    lecture.uct(BROWNE, iterations=1)  # load the compiled search before the clock starts
    start = games.Gomoku(size=9)
    for name in ("decisive", "anti-decisive"):
        costs = [lecture.cost_of(lecture.CURES[name], start) for _ in range(9)]
        assert np.median(costs) > lecture.COST[name] / 2


@pytest.mark.parametrize(
    ("game", "cure", "iterations", "n"),
    [("Yavalath", "two-ply", 100, 8), ("havannah(board_size=3)", "anti-decisive", 50, 20)],
)
def test_looking_ahead_pays_on_hexagons(lecture, game, cure, iterations, n):
    """The 95% interval for the share of wins lies above a half."""
    start = games.Yavalath() if game == "Yavalath" else spiel(game)
    cured, plain = (partial(s, iterations=iterations) for s in (lecture.cures[cure], lecture.uct))
    assert search.match(start, cured, plain, games=n, seed=5).share(0).interval()[0] > 0.5


def test_the_yavalath_block_loses(lecture):
    position = lecture.after(games.Yavalath(), "c5 e3 d5 e4 f5")
    assert position.play("a1").winning_moves() == ["e5"]
    assert position.play("e5").outcome() == 1


def test_five_columns_lose_in_the_widgets_connect_four(lecture):
    position = lecture.LINES["Connect Four"][-1]
    assert traps.find(position, plies=1) == {}
    assert traps.find(position, plies=3) == dict.fromkeys("acdfg", 3)
    assert traps.levels(lecture.after(position, "a e"), plies=3) == dict.fromkeys("abcdefg", 1)
    centre = lecture.LINES["Tic-tac-toe"][-1]
    assert [len(traps.find(centre, plies=k)) for k in (1, 3, 5)] == [0, 0, 4]


def test_the_answers_about_switching_the_cures(lecture):
    browne = "Browne's trap (reconstruction)"

    def shown(name, iterations, two_ply="off", policy="uniform", solver="off"):
        return lecture.show_cures(name, two_ply, policy, solver, iterations)

    switches = [{}, {"two_ply": "on"}, {"solver": "on"}]
    switches += [{"policy": "decisive"}, {"policy": "anti-decisive"}]
    for iterations, escapes in [(10_000, switches[1:]), (300, switches[1:2])]:
        assert [s for s in switches if "plays e8" in shown(browne, iterations, **s).alt] == escapes
    for name, crosses in [
        (browne, {300: 2, 3000: 72, 10_000: 73}),
        ("Connect Four", {1000: 2, 3000: 5}),
    ]:
        assert {n: shown(name, n, solver="on").svg.count(">✗<") for n in crosses} == crosses
    assert len(safe_moves(lecture.LINES["Connect Four"][-1])) == 7


def test_a_position_of_ones_own_shows_its_traps_and_clear_returns_to_nine_by_nine():
    lecture = definitions("06-traps", "levels", "table")
    table = lecture.table
    # O threatens b1, so each of X's four other moves is a trap of level 1.
    table.load("X../.X./O.O")
    _, picture = table.parts()
    assert "traps: 4" in picture.svg
    labelled = lecture.trap_board(table.position, 3).svg.count(">1</text>")
    assert labelled - display.board(table.position).svg.count(">1</text>") == 4
    table.load(repr(BROWNE))
    table.mode = next(mode for mode, owner in play.EDITS.items() if owner is None)
    table.click("e7")
    assert lecture.news(table.position).startswith("Traps of level 1: 0. Of level 3: 0.")
    empty = ["........."] * 3
    table.load("/".join(["X.......X", *empty, "...OOO...", *empty, "X........"]))
    assert {*table.position.moves()} - {*traps.find(table.position, plies=3)} == {"c5", "g5"}
    assert lecture.news(table.position).endswith("a trap of level 3.")
    table.clear()
    assert table.position == games.Gomoku(size=9)


def test_in_the_sheets_race_only_the_two_ply_check_is_sure_to_avoid_a_trap():
    puzzle = definitions("solutions/06-traps", "puzzle").puzzle

    def played(**cure):
        return {search.uct(puzzle, iterations=20, seed=i, **cure).move for i in range(1000)}

    assert played(two_ply=True) == set("abdefg")  # c has level 1, and b and f have level 3
    assert played(solver=True) >= set("bcf")
    assert played(policy=search.anti_decisive) >= set("bcf")
