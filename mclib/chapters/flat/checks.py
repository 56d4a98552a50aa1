"""Sheet 3: scores, random-play values, sample sizes, two uses of playouts, a fooling position."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import cache
from math import factorial, log, prod, sqrt
from numbers import Real
from typing import Any

import numpy as np

from mclib.chapters.flat.avoid_zero import AvoidZero
from mclib.chapters.flat.board_answers import holds_copy, one_move, read_board
from mclib.exercises import Exercise, Wrong, formula, function, number
from mclib.exercises.causes.failing_case import report
from mclib.exercises.causes.nearly import with_steps
from mclib.exercises.judges.calls import call
from mclib.exercises.judges.functions import compare_chances, fits
from mclib.games import InARow, Position, TicTacToe, reachable
from mclib.search import Minimax
from mclib.search.tactics import winning_moves

_BY_HAND = TicTacToe.parse("XOX/.O./X..")
_LECTURE = TicTacToe.parse("..X/.O./X..")
_PLAYOUTS = 1000
_SLACK = 0.09  # by Hoeffding, a mean of _PLAYOUTS scores strays further with chance below 2e-7


@cache
def _mean(s: InARow) -> Fraction:
    """The mean outcome of a uniform playout."""
    if (z := s.outcome()) is not None:
        return Fraction(z)
    return sum((_mean(s.play(a)) for a in s.moves()), Fraction(0)) / len(s.moves())


def _for(player: int, z: Any) -> Any:
    return 1 - z if player else z


def _one_weight(game_weight: Any, s: Position, rng: np.random.Generator) -> float:
    weight = call(game_weight, {"position": s, "rng": rng})
    if weight is None:
        raise Wrong(
            "Your function returned None. Is a `return` missing, or did it stop before the end? "
            "Ask for `moves()` afresh at each turn, since in some games a move can be repeated.",
            report({"position": s}),
        )
    if not isinstance(weight, Real | np.bool_):
        raise Wrong("Return a single number.", report({"position": s}, got=weight))
    return round(float(weight), 6)


def _near(got: Any, expected: dict[str, float]) -> bool:
    return (
        isinstance(got, dict)
        and got.keys() == expected.keys()
        and all(isinstance(got[a], Real) and abs(got[a] - expected[a]) < _SLACK for a in got)
    )


Weight = Callable[[tuple[int, ...], float], Any]  # of the number of moves at each turn, and z


def _games(s: Position) -> list[tuple[tuple[int, ...], float]]:
    """For each game that can follow s, the number of legal moves at each turn, and its outcome."""
    if (z := s.outcome()) is not None:
        return [((), z)]
    return [((len(s.moves()), *ks), z) for a in s.moves() for ks, z in _games(s.play(a))]


def _weights(weight: Weight, s: Position) -> dict[float, Fraction]:
    """The chance of each weight. Rounding makes 1 / (1/3 * 1/2) the same as 6."""
    chances: dict[float, Fraction] = defaultdict(Fraction)
    for ks, z in _games(s):
        chances[round(float(weight(ks, z)), 6)] += Fraction(1, prod(ks))
    return dict(chances)


_WEIGHT_MISTAKES: dict[str, Weight] = {
    "That is the chance p of the game that you played. The game adds p times its weight to the "
    "mean, and should add 1.": lambda ks, z: 1 / prod(ks),
    "That is the outcome. The weight does not depend on who wins.": lambda ks, z: z,
    "The weight does not depend on who wins: a lost game is a leaf too.": (
        lambda ks, z: z * prod(ks)
    ),
    "You add the numbers of moves. The chances of successive choices multiply.": (
        lambda ks, z: sum(ks)
    ),
    "You add the numbers of moves to 1. The chances of successive choices multiply.": (
        lambda ks, z: 1 + sum(ks)
    ),
    "That is the length of the game. Its chance depends on the choices at each turn.": (
        lambda ks, z: len(ks)
    ),
    "That counts the first choice only. Every turn has one.": lambda ks, z: prod(ks[:1]),
    "That omits the first choice. Count the moves before you play.": lambda ks, z: prod(ks[1:]),
    "That counts the last choice only. Every turn has one.": lambda ks, z: prod(ks[-1:]),
    "That counts games that fill the board. A game may end sooner.": (
        lambda ks, z: factorial(sum(ks[:1]))
    ),
    "The weight is always 0. Start a product from 1, and count the moves before you play one: "
    "a finished game has none.": lambda ks, z: 0,
}

# The exercise asks for any game, and a move on each of our boards is a string.
_OTHER_MOVES = {
    "numbers": AvoidZero((0, 1, 2)),
    "tuples": AvoidZero(((0, 0), (0, 1), (1, 1)), zero=(0, 0)),
}


def _remark_on_moves(game_weight: Any) -> str | None:
    """The sheet shows no game whose moves are not strings, so a slip there costs no mark."""
    rng = np.random.default_rng(3)
    for kind, s in _OTHER_MOVES.items():
        with suppress(ValueError, TypeError):  # from playing something that is no longer a move
            got = [_one_weight(game_weight, s, rng) for _ in range(100)]
            if fits(got, _weights(lambda ks, z: prod(ks), s)):
                continue
        return (
            f"That is right on our boards. It would fail in a game whose moves are {kind}, because "
            "`play` needs a move just as `moves()` gives it, and numpy changes its type. For such "
            "a game, draw a place in the list instead: moves[rng.integers(len(moves))]."
        )
    return None


def _count_games(game_weight: Any) -> str | None:
    starts: list[InARow] = [TicTacToe.parse("..O/OXX/OX."), _BY_HAND]
    starts += [InARow(columns=3, rows=2, k=3, gravity=True), TicTacToe.parse("XXX/OO./...")]

    def sample(s: InARow, n: int) -> list[float]:
        rng = np.random.default_rng(3)
        return [_one_weight(game_weight, s, rng) for _ in range(n)]

    for s in starts:
        got, right = sample(s, _PLAYOUTS // 2), _weights(lambda ks, z: prod(ks), s)
        if fits(got, right):
            continue
        if s.outcome() is not None:
            fault = "A finished game is a tree with one leaf, which a playout is sure to reach."
            raise Wrong(fault, report({"position": s}, expected=1, got=got[0]))
        # In one small tree many slips give the same weights, so a slip must fit in every tree.
        others = [(t, sample(t, _PLAYOUTS // 2)) for t in starts if t.outcome() is None]
        mistakes = {
            why: _weights(weight, s)
            for why, weight in _WEIGHT_MISTAKES.items()
            if all(fits(weights, _weights(weight, t)) for t, weights in others)
        }
        if all(set(weights) == {len(_games(t))} for t, weights in others):
            exact = (
                "That is the exact count, which a large game does not allow. Play just one game."
            )
            raise Wrong(exact)
        compare_chances({"position": s}, got, right, what="weight", mistakes=mistakes)
    if sample(InARow(columns=7, rows=7, k=7), 1)[0] < 2**63:  # 13 moves are enough to pass that
        raise Wrong("In a long game the weight overflows numpy's integers. Multiply Python's own.")
    if sample(_BY_HAND, 50) != sample(_BY_HAND, 50):
        raise Wrong("The same seed gave different games. Take all your randomness from `rng`.")
    return _remark_on_moves(game_weight)


def _replied(
    combine: Callable[[list[Any]], Any] = min,
    side: Callable[[InARow], int] = lambda s: s.player,
    value: Callable[[InARow], Any] = _mean,
    skip: bool = False,
) -> Callable[..., dict[str, float]]:
    """What `reply_scores` tends to, if it uses `combine` on the scores that `side` gets."""

    def score(s: InARow, t: InARow) -> float:
        ends = [(s if skip else t).play(reply) for reply in t.moves()] or [t]
        return float(combine([_for(side(s), value(end)) for end in ends]))

    return lambda position, n, rng: {a: score(position, position.play(a)) for a in position.moves()}


def _reply_scores(reply_scores: Any) -> None:
    rng = np.random.default_rng(4)
    boards = ["XOX/XO./O..", "XOX/.O./X..", "..O/OXX/OX.", "..X/.O./X..", "XOX/XO./OX."]
    cases = [{"position": TicTacToe.parse(b), "n": _PLAYOUTS, "rng": rng} for b in boards]
    last = {"position": TicTacToe.parse("XOX/XOO/OX."), "n": 1, "rng": rng}
    try:
        call(reply_scores, last)
    except (ValueError, IndexError) as error:
        if "empty" not in str(error):
            raise
        raise Wrong(
            "A move that ends the game has no replies, so there is no lowest one. "
            "Its score comes straight from the outcome.",
            report(last),
        ) from None
    exact, minimax = _replied(), Minimax().value
    mistakes: dict[Callable[..., Any], str] = {
        _replied(lambda scores: sum(scores) / len(scores)): (
            "That is the mean over the replies, which is flat Monte Carlo again. The opponent "
            "chooses one."
        ),
        _replied(max): (
            "Your opponent picks the reply that is best for the mover. It wants the worst."
        ),
        _replied(side=lambda s: 0): (
            "That is right where X is to move. Where O is, turn each outcome into O's score, "
            "1 - z, before you take the lowest."
        ),
        (lambda s, n, rng: {a: _for(s.player, v) for a, v in exact(s, n, rng).items()}): (
            "The replies are right, but these are X's scores. Where O is to move, give 1 - z."
        ),
        (lambda s, n, rng: _replied(max if s.player else min)(s, n, rng)): (
            "Where O is to move you take the reply that is worst for X. But X makes that reply."
        ),
        _replied(max, side=lambda s: 1 - s.player): (
            "These are the opponent's scores for its best reply. The mover gets 1 minus that."
        ),
        _replied(side=lambda s: 1 - s.player): (
            "The scores are for the wrong player. Ask who moves in `position` itself."
        ),
        (
            lambda s, n, rng: {
                a: v if (z := s.play(a).outcome()) is None else z
                for a, v in exact(s, n, rng).items()
            }
        ): "Where a move ends the game you give the outcome z. That too must become O's 1 - z.",
        _replied(skip=True): "You play the reply in `position` itself. Play it after the move.",
        _replied(value=minimax): (
            "These are minimax values, which a large game does not allow. Use playouts."
        ),
    }
    first = call(reply_scores, cases[0])
    if isinstance(first, dict) and any(
        isinstance(v, Real) and 10 < float(v) <= _PLAYOUTS for v in first.values()
    ):
        raise Wrong("These are totals. Divide each by n.", report(cases[0], got=first))
    function(exact, cases=[*cases, last], mistakes=mistakes, agree=_near)(reply_scores)
    once = cases[3] | {"n": 1}
    if not set((got := call(reply_scores, once)).values()) <= {0, 0.5, 1}:
        told = "With n = 1, each score must be 0, ½ or 1. Use exactly `n` playouts for each reply."
        raise Wrong(told, report(once, got=got))
    for player in (0, 1):  # these come last, since the mistakes above speak of X and O
        case = {"position": AvoidZero((0, 1, 2), player), "n": 10, "rng": rng}
        if not _near(got := call(reply_scores, case), right := exact(**case)):
            raise Wrong(
                "That is right in tic-tac-toe, but not in a game where whoever takes the card 0 "
                "loses. There a move that ends the game can lose it, and a move is a number.",
                report(case, expected=right, got=got),
            )


_best = cache(Minimax().value)


@cache
def _legal() -> frozenset[InARow]:
    return frozenset(reachable(TicTacToe()))


def move_scores(s: InARow) -> tuple[dict[str, Fraction], dict[str, Fraction]]:
    """Each move's exact score for the mover: under random play, and under best play."""
    mu = {a: _for(s.player, _mean(s.play(a))) for a in s.moves()}
    return mu, {a: _for(s.player, _best(s.play(a))) for a in s.moves()}


def _fool(answer: Any) -> str:
    s = read_board(answer, TicTacToe)
    if sum(s.stones(side).bit_count() for side in (0, 1)) == 3 and holds_copy(s, _LECTURE):
        raise Wrong("That is the lecture's position, or a reflection of it. Find one of your own.")
    if s not in _legal():
        raise Wrong("No game reaches this position. X starts, and the players take turns.", repr(s))
    mu, true = move_scores(s)
    sound = [a for a in mu if true[a] == max(true.values())]
    if len(sound) == len(mu):
        raise Wrong(
            "Under best play every move here is as good as any other, so none is a mistake."
        )
    good = max(sound, key=mu.__getitem__)
    bad = max((a for a in mu if a not in sound), key=mu.__getitem__)
    facts = (
        f"Random play gives {mu[bad]} to {bad} and {mu[good]} to {good}. "
        f"Under best play {bad} is worth {true[bad]} and {good} is worth {true[good]}."
    )
    if mu[bad] == mu[good]:
        raise Wrong("That is a tie, so flat Monte Carlo is fooled only some of the time.", facts)
    if mu[bad] < mu[good]:
        fault = "Flat Monte Carlo is not fooled: its favourite is a best move."
        if good in winning_moves(s):
            fault += f" {good} wins at once, which every playout sees."
        elif winning_moves(s.play(bad)):
            fault += f" {bad} loses at once to one reply, and random play finds that often enough."
        raise Wrong(fault, facts)
    return facts


def _margin(risk: float) -> float:
    """The lead that parts two of Hoeffding's intervals, after 400 playouts of each move."""
    return 2 * sqrt(log(2 / risk) / (2 * 400))


_RISK = 0.05 / (4 * 3 * 4)  # of one move in four, at the third look
_MARGIN = _margin(_RISK)

EXERCISES = {
    "flat-mean-score": Exercise(
        number(
            "11/16",
            mistakes={
                "5/16": "That is the mean outcome, which is X's score. O scores 1 - z.",
                "5/8": "That scores the draw as a loss. It is worth 1/2.",
                "3/4": "That scores the draw as a win. It is worth 1/2.",
                "5/7": "That leaves out the draw. It is one of the eight, and is worth 1/2.",
                "11/2": "That is O's total. Divide it by the number of playouts.",
            },
            within=(0, 1),
        ),
        ["The outcome z is told from X's side. What does O score?", "Average 1 - z over all 8."],
    ),
    "flat-game-chance": Exercise(
        number(
            9 * 8 * 7 * 6 * 5,
            places=0,
            mistakes={
                255_168: "That is the number of games, but they are not equally likely.",
                factorial(9): "That is for a game that fills the board. This one has five moves.",
                9 * 8 * 7 * 6: "That counts four moves. The fifth, which wins, is a choice too.",
                9**5: "A point that has been taken cannot be chosen again.",
                9 * 7 * 5: "That counts X's choices only. O's moves are random too.",
                9 + 8 + 7 + 6 + 5: "The chances of successive choices multiply.",
                1260: "Do not divide: the same stones in another order are a new game.",
                "1/15120": "That is the chance itself. The question asks for one over it.",
            },
        ),
        ["The first move is one of 9. And the second?", "Multiply the choices at all five turns."],
    ),
    "flat-random-value": Exercise(
        number(
            _mean(_BY_HAND),
            mistakes={
                "6/17": "That is the mean of the leaves. "
                "They are not equally likely: a short game weighs more than a long one.",
                "1/4": "That scores a draw as a loss. It is worth 1/2.",
                "2/3": "That is O's score. The outcome z is X's, whoever moves.",
                "5/12": "That scores a draw as a win. It is worth 1/2.",
                "-1/3": "That scores a loss as −1. Outcomes run from 0 to 1.",
                "4/3": "That is the sum over O's moves. Each has a chance of 1/4.",
                "4/9": "O's winning move is one of its four, and counts in the mean as a 0.",
                Fraction(1, 2): "The outcomes are not equally likely. Work through the tree.",
                0: "That is the minimax value. A random O often overlooks its win.",
            },
            within=(0, 1),
        ),
        [
            "Condition on O's move. The value is the mean of four values, one for each move.",
            "One move ends the game. After each of the others X has three replies, and after "
            "each reply that does not win, O has two. Average from the bottom up.",
        ],
    ),
    "flat-sample-size": Exercise(
        formula(
            "18 K sigma^2 / Delta^2",
            at=[{"K": 2, "sigma": 0.5, "Delta": 0.1}, {"K": 9, "sigma": 0.4, "Delta": 0.03}],
            mistakes={
                "9 K sigma^2 / Delta^2": "Both means are noisy, so their variances add.",
                "36 K sigma^2 / Delta^2": "Variances add. Standard errors do not.",
                "18 sigma^2 / Delta^2": "That is for one move. All K moves get as many.",
                "9 sigma^2 / Delta^2": "That is for one move, and for the noise of one mean only.",
                "18 sigma^2 / (K Delta^2)": (
                    "Each move gets N/K playouts, so N is K times its share."
                ),
                "2 K sigma^2 / Delta^2": "That makes Δ one standard error, and it must be three.",
                "3 sqrt(2) K sigma / Delta": (
                    "A standard error falls as the root of n. Square both sides."
                ),
                "6 K sigma^2 / Delta^2": "When you square both sides, square the 3 as well.",
            },
        ),
        [
            "With n playouts each, what is the variance of one mean? And of the difference of two?",
            "Set Delta equal to 3 times the square root of that variance, and solve for n. Then "
            "count the playouts of all the moves.",
        ],
    ),
    "flat-count-games": Exercise(
        _count_games,
        [
            "The weight is one over the chance of the game that you played. Exercise 2 found that "
            "number for one game.",
            "In the lecture's first tree, one game has chance 1/3 and four have 1/6. Weights of "
            "3 and 6 give a mean of 5. Where do the 3 and the 6 come from?",
            "Play as a playout does, and keep a product of len(position.moves()) at each turn.",
        ],
    ),
    "flat-reply-scores": Exercise(
        _reply_scores,
        [
            "Write a helper first: the mean of n playouts from a position, as a score for a "
            "given player. That player is position.player throughout.",
            "For each move, list that mean after every reply. Which one will the opponent pick?",
            "If the move ends the game there are no replies. A playout from a finished game just "
            "returns its outcome, so your helper still works there.",
        ],
    ),
    "flat-fool": Exercise(
        with_steps(_fool, one_move(TicTacToe)),
        [
            "Random play loves a threat, because a random opponent seldom answers it.",
            "Look for a threat whose forced answer does the opponent good, or for a quiet move "
            "that wins by force.",
            "Two or three stones are enough. Let X open on an edge, and try each of O's replies.",
        ],
    ),
    "flat-drop-margin": Exercise(
        number(
            _MARGIN,
            places=3,
            mistakes={
                _MARGIN / 2: "That is b, for one interval. The leader's may be out by b too.",
                _margin(_RISK * 48): "Each interval has only a small share of the risk δ.",
                _margin(_RISK * 12): "Share the risk among the looks, as well as among the moves.",
                _margin(_RISK * 4): "Share the risk among the moves, as well as among the looks.",
                _margin(_RISK * 2): "An interval can miss on either side, so take ln(2/risk).",
                _MARGIN * sqrt(2): "The number under the root is divided by 2n, not by n.",
                _MARGIN / sqrt(log(10)): "The logarithm is the natural one.",
            },
        ),
        [
            "Look k has the share 1/(k(k + 1)) of δ, and divides it equally among the K moves.",
            "Set Hoeffding's bound for a miss on either side equal to that risk, and solve for b.",
            "A move is dropped when its whole interval lies below the leader's.",
        ],
    ),
}
