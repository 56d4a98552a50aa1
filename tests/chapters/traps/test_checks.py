import itertools
from fractions import Fraction

import numpy as np
import pytest

from mclib import games, search
from mclib.chapters.traps.checks import BY_HAND, EXERCISES
from mclib.exercises import Wrong
from mclib.search import tactics
from tests.exercises.verdicts import accepts, rejects


def test_levels_by_hand():
    s = games.ConnectFour.parse(BY_HAND)

    def o_wins(s, plies):
        if s.outcome() is not None or plies == 0:
            return s.outcome() == 0
        return (any if s.player else all)(o_wins(s.play(a), plies - 1) for a in s.moves())

    true = {a: next((k for k in (1, 3) if o_wins(s.play(a), k)), None) for a in s.moves()}
    column = {level: a for a, level in true.items()}
    accepts("traps-level", true)
    accepts("traps-level", {a.upper(): str(level) for a, level in true.items() if level})
    rejects("traps-level", true | {column[1]: 3}, "missed a win at once")
    rejects("traps-level", true | {column[3]: None}, "two threats")
    rejects("traps-level", true | {column[3]: 1}, "no move that makes four")
    rejects("traps-level", true | {column[None]: 3}, "must be forced")
    rejects("traps-level", true | {column[3]: 4}, "Count from O's reply")
    rejects("traps-level", {"h": 1}, "column's letter")
    rejects("traps-level", 3, "dictionary")


def test_anti_decisive_playouts_fall_for_the_trap_that_carries_a_threat():
    s, n = games.ConnectFour.parse(BY_HAND), 100
    replies = [s.play("c").play(a) for a in s.moves()]
    assert sum(bool(tactics.winning_moves(after)) for after in replies) == 6
    plain, sighted = (
        sum(search.uct(s, iterations=20, policy=policy, seed=i).move == "c" for i in range(n)) / n
        for policy in (None, search.anti_decisive)
    )
    assert sighted - plain > 4 * (0.5 / n) ** 0.5  # four standard errors, at their largest


def test_the_playout_formulas_match_an_enumeration():
    rows = ["..OOO..", *["XXOOXXO", "OOXXOOX"] * 2, "XXOOXXO", ".OX.OO."]
    s = games.Gomoku.parse("/".join(rows), player=1)

    def chance(s, policy, plies):
        if s.outcome() is not None or plies == 0:
            return Fraction(s.outcome() == 0)
        return sum(p * chance(s.play(a), policy, plies - 1) for a, p in policy(s).items())

    n = len(s.moves())
    found = [chance(s, p, 3) for p in (search.uniform, search.decisive, search.anti_decisive)]
    assert found == [Fraction(6, n * (n - 1)), Fraction(4 * n - 6, n * (n - 1)), Fraction(2, n)]
    accepts("traps-playouts", ("6/(n^2 - n)", "(4*n - 6) / (n*(n-1))", "2/n"))


@pytest.mark.parametrize(
    ("answer", "phrases"),
    [
        (["3/(n*(n-1))", "1", "1"], ["uniform", "either order"]),
        (["6/(n*(n-1))", "4/n", "2/n"], ["the decisive", "by luck"]),
        (["6/(n*(n-1))", "(4*n-6)/(n*(n-1))", "0"], ["anti-decisive", "cannot take both"]),
        ([0.5] * 3, ["uniform"]),
        ("2/n", ["list of three"]),
    ],
)
def test_wrong_playout_formulas(answer, phrases):
    rejects("traps-playouts", answer, *phrases)


def test_a_trap_of_your_own():
    accepts("traps-build", "E3, f5, e6")
    accepts("traps-build", ["c3", "d5", "f6"])
    accepts("traps-build", games.Yavalath().play("f5").play("d4").play("c5"))
    rejects("traps-build", "a1 c3 d1", "c2", "at least 4")
    rejects("traps-build", "c3 g7", "none")
    rejects("traps-build", "c5 e6 f5 a1 i9", "5 stones")
    rejects("traps-build", "e5 e5", "already taken")
    rejects("traps-build", 4, "as text")


def sizing(attack=min, defend=sum, itself=1, ply=1, wins=((1,), (0,))):
    def size(s, attacker, k):
        if s.outcome() in wins[attacker]:
            return 1
        below = [size(s.play(a), attacker, k - ply) for a in s.moves()] if k else []
        return itself + (attack if s.player == attacker else defend)(below or [np.inf])

    return size


def test_the_size_of_a_proof():
    fork = games.TicTacToe.parse("X.X/.O./O.X")  # O has four moves, and X a win after each
    assert sizing()(fork, 0, 2) == 1 + 4 * 2
    accepts("traps-proof-size", sizing())
    rejects("traps-proof-size", sizing(defend=max), "best defence alone")
    rejects("traps-proof-size", sizing(itself=0), "position itself")
    rejects("traps-proof-size", sizing(ply=0), "pass on k - 1")
    rejects("traps-proof-size", sizing(wins=((1,), (0, 0.5))), "A draw is not a win")
    first = sizing(attack=lambda sizes: next((n for n in sizes if n < np.inf), np.inf))
    rejects("traps-proof-size", first, "first winning move")

    def k_first(s, attacker, k):
        if k == 0 or s.outcome() is not None:
            return 1 if k and s.outcome() == 1 - attacker else np.inf
        below = [k_first(s.play(a), attacker, k - 1) for a in s.moves()]
        return 1 + (min if s.player == attacker else sum)(below)

    rejects("traps-proof-size", k_first, "last ply counts", "expected  1")


def test_a_proof_may_take_the_turns_to_alternate_as_they_do_in_all_the_sheets_games():
    def size(s, attacker, k, attacks=None):
        attacks = s.player == attacker if attacks is None else attacks
        if s.outcome() is not None or k == 0:
            return 1 if s.outcome() == 1 - attacker else np.inf
        below = [size(s.play(a), attacker, k - 1, not attacks) for a in s.moves()]
        return 1 + (min if attacks else sum)(below)

    accepts("traps-proof-size", size)


def test_a_proof_may_not_tell_whose_turn_it_is_from_the_plies_that_are_left():
    def size(s, attacker, k):
        if s.outcome() is not None or k == 0:
            return 1 if s.outcome() == 1 - attacker else np.inf
        return 1 + (min if k % 2 else sum)(size(s.play(a), attacker, k - 1) for a in s.moves())

    # X wins at once, so the proof has two positions however many plies are allowed.
    rejects("traps-proof-size", size, "whose turn", "expected  2")


def test_the_order_is_not_blamed_for_a_formula_that_is_also_in_its_right_place():
    with pytest.raises(Wrong, match="decisive") as wrong:
        EXERCISES["traps-playouts"].judge(["6/(n*(n-1))", "2/n", "2/n"])
    assert "order" not in str(wrong.value)


def test_bounds_are_the_extremes_of_minimax_over_every_way_the_moves_could_turn_out():
    def by_trying(player, intervals):
        values = [(min if player else max)(ends) for ends in itertools.product(*intervals)]
        return min(values), max(values)

    accepts("traps-bounds", by_trying)
    rejects("traps-bounds", lambda player, each: (min if player else max)(each), "one move")
    rejects("traps-bounds", lambda _, each: np.max(each, axis=0), "O chooses the lowest")
    rejects("traps-bounds", lambda _, each: (np.min(each), np.max(each)), "need not take the worst")
