from functools import cache

import numpy as np
import pytest

from mclib import games, search
from mclib.chapters.dice import search as dice
from mclib.chapters.dice.bearoff import ROLLS, plays
from mclib.search.value_iteration import ValueIteration
from tests.lectures.loader import definitions
from tests.toys import close


@pytest.fixture(scope="module")
def lecture():
    names = "leaves", "LEVELS", "race", "SEARCHES", "five", "DESIGNS", "four"
    return definitions("09-dice", *names)


def above(a, b, errors=3):
    return a.mean - b.mean > errors * np.hypot(a.stderr, b.stderr)


@pytest.mark.parametrize(
    ("kind", "after_b", "after_c"),
    [("Star1", [2, 5, 7, 4], [5, 6, 4, 7, 6]), ("Star2", [2, 7, 8], [5, 4, 6])],
)
def test_the_stars_read_the_leaves_that_we_read_by_hand(lecture, kind, after_b, after_c):
    assert lecture.leaves.min(axis=2).mean(axis=1).max() == 6
    read, alt = [5, 8, 9, 7, 6, 9, *after_b, *after_c], lecture.leaves_read(vars(lecture)[kind]).alt
    assert f"the value 6 from {len(read)} leaves of 18" in alt
    assert alt.endswith(f"Read: {read}.")


def test_the_plain_recipe_leaves_the_chequers_that_finish_most_often(lecture):
    s = lecture.BearOff.parse("6 4", "3 3", "2-1")
    assert lecture.by_recipe(s, 3000, np.random.default_rng(1)) == "4/2 6/5"


def test_the_searches_agree_and_probing_saves_most(lecture):
    values, nodes = zip(
        *(lecture.measure(k, lecture.race, 2) for k in lecture.SEARCHES), strict=True
    )
    assert values == pytest.approx([values[0]] * 3)
    assert nodes[0] >= nodes[1] > 2 * nodes[2]


def test_pruning_gains_turns_only_with_few_faces(lecture):
    plain, star1, star2 = (lecture.deepest(kind, 1) for kind in lecture.SEARCHES)
    assert star1 == star2 > plain
    assert len({lecture.deepest(kind, 21) for kind in lecture.SEARCHES}) == 1


def test_extra_work_helps_playouts_more(lecture):
    results = lecture.contest(5, [0, 2], seed=1)
    (guess, searched), (one, many) = ([e.mean for _, e in results[k]] for k in results)
    assert guess < one
    assert many < searched


def test_greedy_playouts_are_close_and_careless_ones_flatter_black(lecture):
    playout, truth = lecture.after(lecture.race), lecture.exact(lecture.race)
    greedy = lecture.estimates(playout, lecture.five, dice.greedy, 4000)
    careless = lecture.estimates(playout, lecture.five, dice.careless, 4000)
    for move in lecture.five:
        assert close(greedy[move], truth[move])
        assert careless[move].interval()[0] > truth[move]


def without_noise(s, choices):
    """Each move's exact chance, if both sides then pick at random among their first `choices`."""

    @cache
    def win(mine, yours):
        return bool(yours) and sum(
            float(p) * np.mean([1 - win(yours, a) for a in [*plays(mine, roll).values()][:choices]])
            for roll, p in ROLLS.items()
        )

    return {move: 1 - win(*s.play(move).homes[::-1]) for move in s.moves()}


def test_greedy_play_has_a_small_bias_and_careless_play_ranks_the_moves_wrongly(lecture):
    greedy, truth = without_noise(lecture.race, 1), lecture.exact(lecture.race)
    assert round(max(abs(greedy[move] - truth[move]) for move in lecture.five), 3) == 0.005
    careless = without_noise(lecture.BearOff.parse("6 4", "3 3", "2-1"), None)
    assert careless["6/4 4/3"] > careless["4/2 6/5"] + 0.01


def test_sharing_saves_more_than_stratifying_and_both_no_more(lecture):
    separate, stratified, shared, both = (
        lecture.variance(lecture.after(lecture.race), lecture.five[:2], dice.greedy, 7200, **design)
        for design in lecture.DESIGNS.values()
    )
    assert above(separate, stratified)
    assert above(stratified, shared)
    assert shared.mean < separate.mean / 5
    assert not above(shared, both)


def test_the_widget_prefers_five_and_two_and_copes_with_a_full_board(lecture):
    assert "choose 4/2 6/5" in lecture.advise("6 4", "3 3", "2-1")[0].alt
    assert "choose 6/4 4/3" in lecture.advise("6 4", "3 3", "2-1", dice.careless)[0].alt
    greedy, careless = (
        {
            row[0]: float(row[2].split()[0])
            for row in lecture.advise("6 4", "3 3", "2-1", p)[1].rows[1:]
        }
        for p in (dice.greedy, dice.careless)
    )
    assert all(careless[move] < greedy[move] for move in greedy)
    picture, table, note = lecture.advise("666555444332211", "666555444332211", "1-1")
    assert {row[3] for row in table.rows[1:]} == {""}
    full = lecture.BearOff.parse("666555444332211", "666555444332211", "1-1")
    assert len(full.play(picture.alt.partition("Playouts choose ")[2]).homes[0]) == 12
    assert "8 of 108" in note


def test_only_the_beginner_sees_the_book_move(lecture):
    pytest.importorskip("pyspiel")
    backgammon, pair = lecture.backgammon, lecture.four[::3]
    playout = backgammon.Opening("3-1").playout
    assert above(*lecture.estimates(playout, pair, backgammon.beginner, 500).values())
    assert not above(*lecture.estimates(playout, pair, backgammon.at_random, 300).values())
    shared = lecture.variance(playout, pair, backgammon.beginner, 200, **lecture.DESIGNS["shared"])
    assert shared.mean > 0.25  # separate dice give at most 0.5


def test_a_player_who_is_behind_holds_less():
    best = definitions("09-dice", solved=ValueIteration(games.Pig(goal=45))).best
    holds = [
        sum(best(games.Pig(45, (0, theirs), turn)) == "hold" for turn in range(2, 45))
        for theirs in (0, 7, 15)
    ]
    assert holds[0] > holds[1] >= holds[2]


def test_uct_values_the_better_move_well_and_the_other_too_highly(lecture):
    pig = games.Pig(goal=10, turn=4)
    found = lecture.uct_values(pig, 2000, runs=6)
    assert found["roll"].mean == pytest.approx(search.value_iteration(pig.play("roll")), abs=0.03)
    assert search.value_iteration(pig.play("hold")) + 0.1 < found["hold"].mean < found["roll"].mean
