from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pytest

from mclib import balance, games, search
from mclib.exercises import check
from tests.exercises.verdicts import accepts, rejects


def test_the_warm_ups():
    accepts("balance-squared-error", "0.4^2/100 + 0.2^2")
    accepts("balance-squared-error", "26/625")
    rejects("balance-squared-error", "0.4^2/100", "noise alone")
    rejects("balance-squared-error", "0.2^2", "one of the two terms")
    rejects("balance-squared-error", "0.4^2/100 + 0.2", "as its square")
    rejects("balance-squared-error", "0.4/100 + 0.2^2", "variance")
    rejects("balance-squared-error", "0.4^2/100 + 0.7^2", "less the minimax value")
    errors = np.diff([0.5, 0, 1, 1, 1, 0.5, 1])
    accepts("balance-given-away", errors[1::2].sum())
    rejects("balance-given-away", -errors[::2].sum(), "what X gives away")
    rejects("balance-given-away", errors.sum(), "less X's")
    rejects("balance-given-away", abs(errors).sum(), "O's three moves")
    rejects("balance-given-away", "-1.5", "positive")


@dataclass(frozen=True)
class Ball:
    """The game of the sheet's proof. The side with the ball is to move."""

    player: int
    left: int

    def moves(self):
        return ("keep", "drop") if self.left else ()

    def play(self, move):
        return Ball(self.player ^ (move == "drop"), self.left - 1)

    def outcome(self):
        return None if self.left else 1 - self.player


def test_the_proofs_formulas_agree_with_the_game_itself():
    p, q = Fraction(1, 10), Fraction(1, 4)

    def bias(player, length):
        start = Ball(player, length)
        found = balance.errors(
            start, lambda s: {"drop": (p, q)[s.player], "keep": 1 - (p, q)[s.player]}
        )
        return found.mean - search.minimax(start)

    for length in (1, 2, 7):
        assert bias(0, length) == p * ((1 - p - q) ** length - 1) / (p + q)
    accepts("balance-ball-bias", "p ((1 - p - q)^L - 1) / (p + q)")
    limit = Fraction(1, 4) + ((p - q) / (p + q)) ** 2 / 4
    assert float(bias(0, 60) ** 2 + bias(1, 60) ** 2) / 2 == pytest.approx(limit)
    accepts("balance-ball-limit", "1/4 + ((p - q) / (p + q))^2 / 4")
    accepts("balance-ball-step", "q + w - wp - wq")
    accepts("balance-ball-steady", "1 - p / (q + p)")
    accepts("balance-ball-shrink", "1 - (p + q)")


@pytest.mark.parametrize(
    ("step", "wrong", "phrase"),
    [
        ("step", "w - wp", "also gets the ball"),
        ("step", "w + q - p", "Only the side that has the ball"),
        ("step", "q + w - wp", "only if O has it"),
        ("step", "wp + q - wq", "When does X keep it"),
        ("step", "w - wq + p - wp", "swapped"),
        ("steady", "1 - q / (p + q)", "O's chance"),
        ("steady", "q / p", "odds"),
        ("steady", "0.5", "equally often"),
        ("shrink", "q + p", "share that stays"),
        ("shrink", "1 + q - p", "coefficient"),
        ("shrink", "1 - p", "O's drops"),
        ("shrink", "(1-q)*(1-p)", "cases add"),
        ("bias", "q/(p+q) + p/(p+q) * (1-p-q)^L", "Subtract V"),
        ("bias", "1 - q/(p+q) - p/(p+q) * (1-p-q)^L", "below V"),
        ("bias", "(1 - q/(p+q)) (1-p-q)^L", "distance from"),
        ("bias", "q/(p+q) - 1", "the limit"),
        ("bias", "(1-p-q)^L - p/(p+q)", "distance starts"),
        ("limit", "(p/(p+q))^2 + (q/(p+q))^2", "sum over"),
        ("limit", "(p/(p+q))^2", "X's start"),
        ("limit", "(q/(p+q) - 1/2)^2", "before you take the mean"),
        ("limit", "p/2 + q/2", "strength error"),
    ],
)
def test_a_slip_in_the_proof_is_named(step, wrong, phrase):
    rejects(f"balance-ball-{step}", wrong, phrase)


def test_crossover():
    accepts("balance-crossover", "k (σ/b)² − (σ/b)²")
    rejects("balance-crossover", "k sigma^2 / b^2", "noise too")
    rejects("balance-crossover", "(sigma/b)^2", "its own bias")
    rejects("balance-crossover", "(1 - 1/k) sigma^2 / b^2", "slow playouts")
    rejects("balance-crossover", "50", "expected")


@dataclass(frozen=True)
class Tiny:
    """The sheet's game, so that `balance.errors` can confirm the answers found by hand."""

    tree: object = ((0.5, 1, 1), (0, 0.5))
    player: int = 0

    def moves(self):
        return range(len(self.tree)) if self.outcome() is None else ()

    def play(self, move):
        return Tiny(self.tree[move], 1 - self.player)

    def outcome(self):
        return None if isinstance(self.tree, tuple) else self.tree


def test_strength():
    accepts("balance-strength", balance.errors(Tiny(), search.uniform).strength)
    accepts("balance-strength", "0,1389")
    rejects("balance-strength", "5/12", "sum over")
    rejects("balance-strength", "1/8", "S alone")
    rejects("balance-strength", "(1/16 + 1/9 + 1/16)/3", "squared the mean")
    rejects("balance-strength", "1/7", "seven moves")


def test_imbalance():
    accepts("balance-imbalance", balance.errors(Tiny(), search.uniform).full)
    rejects("balance-imbalance", "101/576", "sum over")
    rejects("balance-imbalance", "1/576", "S alone")
    rejects("balance-imbalance", "5/24", "mean bias")
    rejects("balance-imbalance", "(1/16 + 1/9 + 1/16)/3", "X's error only")


def test_cancel():
    p = Fraction(3, 7)
    found = balance.errors(Tiny(), lambda s: search.uniform(s) if s.player else {0: p, 1: 1 - p})
    assert found.mean == search.minimax(Tiny())
    accepts("balance-cancel", "42.86%")
    rejects("balance-cancel", "4/7", "moving to B")
    rejects("balance-cancel", 1, "never errs")
    rejects("balance-cancel", 0.5, "uniform play")


LINES = [{a + n for a in "abc"} for n in "123"] + [{a + n for n in "123"} for a in "abc"]
LINES += [{"a1", "b2", "c3"}, {"a3", "b2", "c1"}]


def completing(s, side):
    held = {a for a, point in s.grid.points.items() if s.owner(point) == side}
    gaps = [line - held for line in LINES]
    return [a for a in s.moves() if {a} in gaps]


def choices(s, order="wbf", me=None, threats=2):
    me = s.player if me is None else me
    rules = {
        "w": completing(s, me),
        "b": completing(s, 1 - me),
        "f": [a for a in s.moves() if len(completing(s.play(a), me)) >= threats],
    }
    return next((rules[rule] for rule in order if rules[rule]), s.moves())


def policy(s, **changes):
    moves = choices(s, **changes)
    return {a: np.float64(a in moves) / len(moves) for a in reversed(s.moves())}


def test_a_policy_may_list_its_zeros():
    accepts("balance-policy", lambda s: policy(s))


@pytest.mark.parametrize(
    ("wrong", "phrase"),
    [
        (lambda s: dict.fromkeys(choices(s), 1), "sum to 9"),
        (lambda s: {"b2": 1}, "illegal"),
        (lambda s: dict.fromkeys(s.grid.points, 1 / 9), "illegal"),
        (lambda s: choices(s)[0], "does not draw the move"),
        (lambda s: {choices(s)[0]: 1}, "give it all to one of them"),
        (lambda s: policy(s, order="bwf"), "block before"),
        (lambda s: policy(s, order="wfb"), "fork before"),
        (lambda s: policy(s, order="wb"), "never finds a fork"),
        (lambda s: policy(s, me=0), "for X even when O"),
        (lambda s: policy(s, me=1 - s.player), "wrong side throughout"),
        (lambda s: policy(s, threats=1), "not a fork"),
    ],
)
def test_a_mistaken_policy_is_named(wrong, phrase):
    rejects("balance-policy", wrong, phrase, "to move")


def test_forks_make_win_or_block_stronger_and_better_balanced():
    with_forks = balance.errors(games.TicTacToe(), policy)
    without = balance.errors(games.TicTacToe(), lambda s: policy(s, order="wb"))
    assert with_forks.strength < without.strength
    assert with_forks.full < without.full


def test_weak():
    accepts("balance-weak", np.array([0.1, 0.6, 0.3, 0.3]))
    accepts("balance-weak", (0, 1, Fraction(3, 5), 0.5))
    rejects("balance-weak", [0, 0, 0, 0], "too strong")
    rejects("balance-weak", [1, 1, 1, 1], "favour X")
    rejects("balance-weak", [1, 1, 0, 0], "favour O")
    for malformed in (0.5, "0.10", [0.5, 0.5], [0, 70, 40, 30], [float("nan")] * 4):
        rejects("balance-weak", malformed, "4 numbers from 0 to 1")


def test_the_reasoning_that_the_sheet_asks_for_reaches_a_weak_balanced_policy():
    rejects("balance-weak", [0.3, 0.3, 0.3, 0.3], "too strong", "centre +")
    for x_late in (0.6, 0.7):  # the favoured side slips more, where most positions are
        accepts("balance-weak", [0.3, x_late, 0.3, 0.3])
    rejects("balance-weak", [0.3, 0.3, 0.3, 0.7], "favour X", "O's slips cost more")
    rejects("balance-weak", [0.3, 1, 0.3, 0.3], "favour O", "X's slips cost more")


def test_slipping_always_is_uniform_play():
    start, told = games.TicTacToe(), repr(check("balance-weak", [1, 1, 1, 1]))
    assert f"{float(balance.errors(start, search.uniform).strength):.4f}" in told
    assert f"corner {balance.errors(start.play('c3'), search.uniform).mean - 0.5:+.4f}" in told


def test_slips_in_the_warm_ups():
    rejects("balance-squared-error", "0.4^2 + 0.2^2", "error of one playout")
    rejects("balance-squared-error", "0.4/10 + 0.2^2", "standard error")
    rejects("balance-given-away", 2, "counts O's errors")
