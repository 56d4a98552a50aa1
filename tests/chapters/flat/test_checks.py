import math
import random

import numpy as np
import pytest

from mclib import games, search
from mclib.estimate import Estimate
from mclib.exercises import check
from mclib.exercises.guarding import watchdog
from tests.exercises.verdicts import accepts, rejects
from tests.lectures.loader import definitions


def test_mean_score():
    for right in ("11/16", "0.6875", 5.5 / 8, "1 - 2.5/8"):
        accepts("flat-mean-score", right)
    for wrong, phrase in [
        ("0.3125", "X's score"),
        ("5/8", "draw as a loss"),
        ("6/8", "draw as a win"),
        ("5/7", "leaves out the draw"),
        (5.5, "O's total"),
    ]:
        rejects("flat-mean-score", wrong, phrase)


def test_game_chance():
    s, choices = games.TicTacToe(), 1
    for move in ("a1", "b1", "a2", "b2", "a3"):
        choices *= len(s.moves())
        s = s.play(move)
    assert s.outcome() == 1
    for right in (choices, "9*8*7*6*5", "15120"):
        accepts("flat-game-chance", right)
    for wrong, phrase in [
        (1260, "another order"),
        (9 * 8 * 7 * 6, "four moves"),
        (255_168, "not equally likely"),
        (math.factorial(9), "five moves"),
        ("9^5", "chosen again"),
        (315, "X's choices only"),
        (35, "multiply"),
        ("1/15120", "one over"),
    ]:
        rejects("flat-game-chance", wrong, phrase)


def test_random_value():
    accepts("flat-random-value", "0,3333")
    rejects("flat-random-value", "6/17", "mean of the leaves")
    rejects("flat-random-value", "2/3", "O's score")
    rejects("flat-random-value", "1/4", "draw as a loss")
    rejects("flat-random-value", "1/4 + 1/6", "draw as a win")
    rejects("flat-random-value", "1/4 - 7/12", "loss as −1")
    rejects("flat-random-value", "1/6 + 1/2 + 2/3", "sum over O's moves")
    rejects("flat-random-value", "(1/6 + 1/2 + 2/3) / 3", "one of its four")
    rejects("flat-random-value", 0, "minimax")


def test_sample_size():
    accepts("flat-sample-size", "2K (3σ/Δ)²")
    rejects("flat-sample-size", "K (3 sigma/Delta)^2", "variances add")
    rejects("flat-sample-size", "2 (3 sigma/Delta)^2", "one move")
    rejects("flat-sample-size", "K (6 sigma/Delta)^2", "Standard errors do not")
    rejects("flat-sample-size", 900, "expected")


def stuck(s, rng):
    while s.outcome() is None:
        s.play(s.moves()[0])
    return s.outcome()


def falsy(s, rng):
    while not s.outcome():
        s = s.play(rng.choice(s.moves()))
    return 1


def in_place(s, rng):
    while s.outcome() is None:
        after = s.play(rng.choice(s.moves()))
        for name in (*games.InARow.__slots__, *games.stones.Stones.__slots__):
            setattr(s, name, getattr(after, name))
    return s.outcome()


def shuffled_once(s, rng):
    weight = 1
    for move in rng.permutation(s.moves()):
        weight *= len(s.moves())
        s = s.play(move)
        if s.outcome() is not None:
            return weight
    return None


def test_the_margin_at_which_a_move_is_dropped():
    lecture = definitions("03-flat-monte-carlo")
    for right in ("0.194", "sqrt(ln 1920 / 200)", 2 * lecture.radius(3, 400, 4, 0.05)):
        accepts("flat-drop-margin", right)
    for wrong, phrase in [
        ("0.097", "for one interval"),
        ("2 sqrt(ln(40) / 800)", "only a small share"),
        ("2 sqrt(ln(160) / 800)", "among the looks, as well"),
        ("2 sqrt(ln(480) / 800)", "among the moves, as well"),
        ("2 sqrt(ln(960) / 800)", "either side"),
        ("2 sqrt(ln(1920) / 400)", "by 2n"),
        ("2 sqrt(log10(1920) / 800)", "natural"),
    ]:
        rejects("flat-drop-margin", wrong, phrase)


def test_fooling_flat_monte_carlo():
    board = games.TicTacToe.parse(".../.../X.O")
    accepts("flat-fool", board)
    chosen = board.play(search.flat_mc(board, iterations=10**6, seed=1).move)
    assert search.minimax(chosen) < search.minimax(board)
    for wrong, phrase in [
        ("..X/.O./X..", "lecture's position"),
        ("X../.O./..X", "lecture's position"),
        ("O../.X./..O", "lecture's position"),
        ("X../.../...", "not fooled"),
        (".../.../...", "none is a mistake"),
        (".X./.../XO.", "tie"),
        ("XXX/OO./...", "is over"),
        ("XX./.../.../O to move", "No game reaches"),
        (1, "as text"),
    ]:
        rejects("flat-fool", wrong, phrase)


def weighing(weight, pick=lambda moves, rng: moves[rng.integers(len(moves))]):
    def game_weight(s, rng):
        choices = []
        while s.outcome() is None:
            choices.append(len(s.moves()))
            s = s.play(pick(s.moves(), rng))
        return weight(choices, s.outcome())

    return game_weight


def every_game(s, rng):
    return sum(every_game(s.play(a), rng) for a in s.moves()) or 1


def test_the_right_weight_has_the_number_of_games_as_its_mean():
    right = weighing(lambda ks, z: 1 / math.prod(1 / k for k in ks))
    accepts("flat-count-games", right)
    rng = np.random.default_rng(1)
    count = Estimate.of([right(games.TicTacToe(), rng) for _ in range(2000)])
    assert abs(count.mean - 255_168) < 4 * count.stderr


@pytest.mark.parametrize(
    ("game_weight", "phrase"),
    [
        (search.playout, "That is the outcome"),
        (every_game, "exact count"),
        (weighing(lambda ks, z: 1 / math.prod(ks)), "That is the chance"),
        (weighing(lambda ks, z: z * math.prod(ks)), "lost game is a leaf"),
        (weighing(lambda ks, z: sum(ks)), "multiply"),
        (weighing(lambda ks, z: 1 + sum(ks)), "multiply"),
        (weighing(lambda ks, z: len(ks)), "length of the game"),
        (weighing(lambda ks, z: ks[0]), "first choice only"),
        (weighing(lambda ks, z: ks[-1]), "last choice only"),
        (weighing(lambda ks, z: 0), "always 0"),
        (weighing(lambda ks, z: math.prod(ks) if ks else 0), "one leaf"),
        (lambda s, rng: math.factorial(len(s.moves())), "may end sooner"),
        (weighing(lambda ks, z: math.prod(ks), lambda m, rng: random.choice(m)), "from `rng`"),
        (lambda s, rng: 0.5, "its true chance"),
        (
            weighing(lambda ks, z: math.prod(ks), lambda m, rng: m.pop()),
            "cannot be changed in place",
        ),
        (in_place, "changed its argument `position`"),
        (weighing(lambda ks, z: math.prod(ks[1:])), "omits the first choice"),
        (falsy, "`not s.outcome()` holds for a result of 0 too"),
        (falsy, "test `s.outcome() is None`"),
        (shuffled_once, "afresh"),
    ],
)
def test_a_wrong_weight(game_weight, phrase):
    rejects("flat-count-games", game_weight, phrase)


@pytest.mark.parametrize(
    ("pick", "kind"),
    [
        (lambda moves, rng: rng.choice(moves), "tuples"),
        (lambda moves, rng: rng.choice(moves).tolist(), "tuples"),
        (lambda moves, rng: rng.permutation(moves)[0], "tuples"),
        (lambda moves, rng: str(rng.choice(moves)), "numbers"),
    ],
)
def test_a_draw_that_suits_only_strings_passes_and_is_told_where_it_would_fail(pick, kind):
    verdict = check("flat-count-games", weighing(lambda ks, z: math.prod(ks), pick))
    assert verdict
    assert f"moves are {kind}" in repr(verdict)


@pytest.mark.parametrize(
    "pick",
    [
        lambda moves, rng: moves[rng.choice(len(moves))],
        lambda moves, rng: sorted(moves)[int(rng.random() * len(moves))],
        lambda moves, rng: max(moves, key=lambda _: rng.random()),
        lambda moves, rng: random.Random(int(rng.integers(2**32))).choice(moves),
    ],
)
def test_any_draw_that_leaves_the_move_as_it_is_passes_with_no_remark(pick):
    verdict = check("flat-count-games", weighing(lambda ks, z: math.prod(ks), pick))
    assert verdict
    assert "would fail" not in repr(verdict)


def test_a_loop_that_never_moves_on_is_told_why(monkeypatch):
    monkeypatch.setattr(watchdog, "WORK", 0.3)
    rejects("flat-count-games", stuck, "throws away what `play` returns")


def test_a_weight_that_takes_the_moves_for_a_list_fails_as_it_would_on_the_sheet():
    def game_weight(s, rng):
        if s.moves() == []:  # never so, since they are a tuple
            return 1
        return len(s.moves()) * game_weight(s.play(rng.choice(s.moves())), rng)

    rejects("flat-count-games", game_weight, "nothing to choose from")


def replying(combine, ends=lambda t: [t.play(a) for a in t.moves()] or [t]):
    """`combine` is given the mover, and X's mean outcome after each reply."""

    def reply_scores(s, n, rng):
        def mean(end):
            return search.playouts(end, n=n, seed=int(rng.integers(2**32))).score().mean

        return {a: combine(s.player, [mean(end) for end in ends(s.play(a))]) for a in s.moves()}

    return reply_scores


def best_reply(player, zs):
    return 1 - max(zs) if player else min(zs)


def test_expecting_the_best_reply_is_accepted_and_escapes_the_lectures_trap():
    accepts("flat-reply-scores", replying(best_reply))
    trap = games.TicTacToe.parse("..X/.O./X..")
    scores = replying(best_reply)(trap, 20_000, np.random.default_rng(1))
    assert 0.1 < max(scores["a3"], scores["c1"]) < scores["b1"] - 0.02


@pytest.mark.parametrize(
    ("reply_scores", "phrase"),
    [
        (replying(lambda p, zs: abs(p - np.mean(zs))), "flat Monte Carlo again"),
        (replying(lambda p, zs: max(abs(p - z) for z in zs)), "best for the mover"),
        (replying(lambda p, zs: min(zs)), "right where X is to move"),
        (replying(lambda p, zs: max(zs) if p else min(zs)), "these are X's scores"),
        (replying(lambda p, zs: abs(p - min(zs))), "X makes that reply"),
        (replying(lambda p, zs: 1 - best_reply(p, zs)), "opponent's scores"),
        (replying(lambda p, zs: best_reply(1 - p, zs)), "wrong player"),
        (lambda s, n, rng: replying(best_reply)(s, 400, rng), "exactly `n` playouts"),
        (replying(lambda p, zs: 1000 * best_reply(p, zs)), "totals"),
        (replying(best_reply, lambda t: [t.play(a) for a in t.moves()]), "has no replies"),
        (
            lambda s, n, rng: (
                replying(best_reply)(s, n, rng)
                | {a: z for a in s.moves() if (z := s.play(a).outcome()) is not None}
            ),
            "Where a move ends the game",
        ),
        (
            lambda s, n, rng: {a: abs(s.player - search.minimax(s.play(a))) for a in s.moves()},
            "minimax values",
        ),
    ],
)
def test_wrong_reply_scores(reply_scores, phrase):
    rejects("flat-reply-scores", reply_scores, phrase)


def test_a_reply_that_is_played_without_the_move():
    def reply_scores(s, n, rng):
        def ends(t):
            return [s.play(reply) for reply in t.moves()] or [t]

        return replying(best_reply, ends)(s, n, rng)

    rejects("flat-reply-scores", reply_scores, "Play it after the move")


def test_a_return_inside_the_loop_over_moves():
    def reply_scores(s, n, rng):
        scores = {}
        for move, score in replying(best_reply)(s, n, rng).items():
            scores[move] = score
            if s.play(move).outcome() is None:
                return scores
        return None

    rejects("flat-reply-scores", reply_scores, "`return` inside the loop")
