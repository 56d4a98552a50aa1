"""Sheet 5: strength and balance."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cache, partial
from math import fsum
from numbers import Real
from statistics import mean
from typing import Any

from mclib.balance.graph import graph
from mclib.chapters.balance.policies import blocks, wins
from mclib.exercises import Exercise, Wrong, formula, function, number
from mclib.exercises.causes.failing_case import Case, report, show
from mclib.exercises.causes.nearly import settings, sliders, with_steps
from mclib.exercises.judges.calls import call, no_return
from mclib.games import TicTacToe

# The tiny game: X moves from S to A or to B, and then O picks one of these outcomes.
_HALF = Fraction(1, 2)
_A, _B = [_HALF, Fraction(1), Fraction(1)], [Fraction(0), _HALF]
_V = max(min(_A), min(_B))
_ERRORS = [[min(_A) - _V, min(_B) - _V], *([z - min(ends) for z in ends] for ends in (_A, _B))]
_SQUARES = [mean(delta**2 for delta in deltas) for deltas in _ERRORS]
_FROM_A, _FROM_B = mean(_A), mean(_B)  # the mean outcomes of playouts
_FROM_S = mean([_FROM_A, _FROM_B])
_BIAS_S, _BIAS_A, _BIAS_B = _BIASES = _FROM_S - _V, _FROM_A - min(_A), _FROM_B - min(_B)
_CANCEL = (_V - _FROM_B) / (_FROM_A - _FROM_B)

_SUM = "That is the sum over the three positions. The measure is their mean."
_START = "That is the term for S alone. Average over all three unfinished positions."
_NO_START = "You left out S. Average over all three unfinished positions."
_BY_REACH = "The three positions weigh equally, however often a playout reaches them."
_O_MINIMISES = "O moves at A and B, and wants a low outcome. So V there is the lowest."


def _strength(x: Callable[..., Any], o: Callable[..., Any]) -> Any:
    """The strength error, if V were found by `x` at X's turn and by `o` at O's."""
    rows = [(x, [o(_A), o(_B)]), (o, _A), (o, _B)]
    return mean(mean((z - value(after)) ** 2 for z in after) for value, after in rows)


def _imbalance(*biases: Fraction) -> Fraction:
    return mean(bias**2 for bias in biases)


# These are pairs and not a dictionary, because several of the slips give the same value.
_STRENGTH_MISTAKES = [
    (sum(_SQUARES), _SUM),
    (_SQUARES[0], _START),
    (
        mean(mean(delta**2 for delta in set(deltas)) for deltas in _ERRORS),
        "The term for A is wrong. Its three endings are equally likely, and two are errors.",
    ),
    (mean(_SQUARES[1:]), _NO_START),
    (sum(_SQUARES[1:]) / 3, "X can err too: one of its moves from S lowers V."),
    (
        sum(d**2 for deltas in _ERRORS for d in deltas) / 3,
        "You added the squared errors in each position. Weight each move by its chance.",
    ),
    (mean(mean(deltas) for deltas in _ERRORS), "That is the mean error. Square each one."),
    (_SQUARES[0] + mean(_SQUARES[1:]), _BY_REACH),
    ((_SQUARES[0] + mean(_SQUARES[1:])) / 2, _BY_REACH),
    (sum(_SQUARES) / 8, "Average over the three unfinished positions. The endings do not count."),
    (_strength(max, max), _O_MINIMISES),
    (_strength(min, max), "The players are swapped: X wants a high outcome and O a low one."),
    (_strength(mean, mean), "V is the minimax value, and not the mean under random play."),
    (_imbalance(*_BIASES), "That is the imbalance. Strength looks at one move's error."),
    (
        mean(mean(deltas) ** 2 for deltas in _ERRORS),
        "You squared the mean error. For strength, square each error first and then take the mean.",
    ),
    (
        mean(mean(map(abs, deltas)) for deltas in _ERRORS),
        "That is the mean size of an error. Square each one.",
    ),
    (
        mean(delta**2 for deltas in _ERRORS for delta in deltas),
        "You averaged over the seven moves. Average within each position, and then over the three "
        "positions.",
    ),
]
_IMBALANCE_MISTAKES = {
    3 * _imbalance(*_BIASES): _SUM,
    _BIAS_S**2: _START,
    _BIAS_S: "That is the bias at S. Square each position's bias, and average the three.",
    _imbalance(_BIAS_A, _BIAS_B): _NO_START,
    (_BIAS_A**2 + _BIAS_B**2) / 3: "The bias at S is small, but it is not 0.",
    _imbalance(mean(_A + _B) - _V, _BIAS_A, _BIAS_B): (
        "The five endings are not equally likely from S. X picks A or B first."
    ),
    _imbalance(mean([_BIAS_A, _BIAS_B]), _BIAS_A, _BIAS_B): (
        "The bias at S is not the mean of those at A and B. Measure it from V(S)."
    ),
    _imbalance(_FROM_S - max(_A), _FROM_A - max(_A), _FROM_B - max(_B)): _O_MINIMISES,
    (_BIAS_S**2 + _imbalance(_BIAS_A, _BIAS_B)) / 2: _BY_REACH,
    mean(_SQUARES): "That is the strength error. For a bias, take the mean first and then square.",
    mean(_BIASES): "That is the mean bias. Square each position's bias first.",
    mean(_BIASES) ** 2: "You squared the mean bias. Square each position's bias first.",
    _imbalance(*map(mean, _ERRORS)): (
        "At S you counted X's error only. The playout goes on, and O's error offsets it."
    ),
}
_CANCEL_MISTAKES = {
    1 - _CANCEL: "That is the chance of moving to B. Give the chance of A.",
    1: "Then X never errs, and nothing offsets O's errors.",
    _HALF: "That is uniform play, which leaves a small bias in X's favour.",
    _V / _FROM_A: "Look again at the two mean outcomes. Playouts through B score something too.",
    (_V - _FROM_B) / _FROM_A: "B is played with probability 1 − p, and not always.",
    (_V - _FROM_B) / (_FROM_A + _FROM_B): "A sign is wrong as you multiply out 1 − p.",
    _FROM_B / (_FROM_B - _FROM_A): "No bias means a mean outcome of V(S), and not of 0.",
    _BIAS_B / (_BIAS_B - _BIAS_A): (
        "A move to B is itself an error. Compare the mean outcome with V(S)."
    ),
}

Rule = Callable[[TicTacToe, int], list[str]]  # the moves that it picks for a side


def _threats(s: TicTacToe, side: int, least: int = 2) -> list[str]:
    return [a for a in s.moves() if len(wins(s.play(a), side)) >= least]


def _policy(
    s: TicTacToe,
    rules: Sequence[Rule] = (wins, blocks, _threats),
    side: Callable[[int], int] = lambda mover: mover,
) -> dict[str, Fraction]:
    moves = next(filter(None, (rule(s, side(s.player)) for rule in rules)), s.moves())
    return dict.fromkeys(moves, Fraction(1, len(moves)))


@cache
def _cases() -> list[Case]:
    """Every position with up to two stones and a ninth of the others, the emptiest first."""
    unfinished = [node.position for node in graph(TicTacToe()).nodes if node.children]
    unfinished.sort(key=lambda s: (-len(s.moves()), repr(s)))
    return [{"s": s} for i, s in enumerate(unfinished) if len(s.moves()) >= 7 or i % 9 == 0]


def _require_distribution(policy: Any, case: Case) -> None:
    got = call(policy, case)
    if got is None:
        fault = no_return(policy)
    elif not isinstance(got, Mapping) or not all(isinstance(p, Real) for p in got.values()):
        fault = "A policy returns a dictionary {move: probability}. It does not draw the move."
    elif illegal := [a for a in got if got[a] and a not in case["s"].moves()]:
        fault = f"{show(illegal[0])} is an illegal move here. Choose among s.moves()."
    elif any(p < 0 for p in got.values()):
        fault = "A probability cannot be negative."
    elif not abs(fsum(got.values()) - 1) < 1e-6:
        fault = f"The probabilities sum to {fsum(got.values()):.7g}, and must sum to 1."
    else:
        return
    raise Wrong(fault, report(case, got=got))


def _alike(one: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
    return all(abs(one.get(a, 0) - other.get(a, 0)) < 1e-6 for a in {*one, *other})


_MISTAKES: dict[Callable[..., Any], str] = {
    partial(_policy, rules=(blocks, wins, _threats)): (
        "You block before you look for a win. A win ends the game, so the threat no longer matters."
    ),
    partial(_policy, rules=(wins, _threats, blocks)): (
        "You fork before you block. The opponent would complete a line before the fork paid off."
    ),
    partial(_policy, side=lambda mover: 0): (
        "You play for X even when O is to move. The mover is s.player."
    ),
    partial(_policy, side=lambda mover: 1): (
        "You play for O even when X is to move. The mover is s.player."
    ),
    partial(_policy, side=lambda mover: 1 - mover): (
        "You play for the wrong side throughout. The mover is s.player."
    ),
    partial(_policy, rules=(wins, blocks, partial(_threats, least=1))): (
        "One threat is not a fork: the opponent can block it. Look for two or more."
    ),
    partial(_policy, rules=(wins, blocks)): (
        "This policy wins and blocks, but never finds a fork. If you do look for one, check two "
        "things. Two threats are enough. And after s.play(a), `player` is the opponent."
    ),
    partial(_policy, rules=(wins, _threats)): (
        "This policy never blocks. A block is a point that would complete the opponent's line."
    ),
    partial(_policy, rules=(blocks, _threats)): "This policy does not take its wins first.",
    partial(_policy, rules=(_threats, wins, blocks)): (
        "You fork before you win or block. The first rule that offers a move decides."
    ),
    partial(_policy, rules=(lambda s, x: list({*wins(s, x), *blocks(s, x)}), _threats)): (
        "You pool the wins and the blocks. Only the first rule that offers a move counts."
    ),
    partial(_policy, rules=(lambda s, x: list({*wins(s, x), *blocks(s, x), *_threats(s, x)}),)): (
        "You pool the moves of all the rules. Only the first rule that offers a move counts."
    ),
}


def _judge_policy(policy: Any) -> None:
    for case in _cases():
        _require_distribution(policy, case)
    function(_policy, cases=_cases(), mistakes=_MISTAKES, agree=_alike)(policy)


WEAK, CLOSE = 0.125, 0.1
_OPENINGS = {"centre": "b2", "corner": "a1", "edge": "b1"}
_NOTCHES = {
    f"{side}'s {stage} rate": [k / 10 for k in range(11)]
    for side in "XO"
    for stage in ("early", "late")
}


def _slipping(rates: Sequence[float]) -> tuple[float, dict[str, float]]:
    """The strength error, and each opening's bias, at these four slip rates."""
    game = graph(TicTacToe())
    V = [float(value) for value in game.minimax]
    outcome, squares = list(V), []
    for s, (position, children, _) in enumerate(game.nodes):
        if children:
            rate = rates[2 * position.player + (len(children) <= 5)]
            best = [c for c in children.values() if V[c] == V[s]]
            chances = {
                c: rate / len(children) + (1 - rate) * (c in best) / len(best)
                for c in children.values()
            }
            outcome[s] = sum(p * outcome[c] for c, p in chances.items())
            squares.append(sum(p * (V[c] - V[s]) ** 2 for c, p in chances.items()))
    after = {name: game.nodes[-1].children[a] for name, a in _OPENINGS.items()}
    return fsum(squares) / len(squares), {name: outcome[c] - V[c] for name, c in after.items()}


def _why_biased(biases: Sequence[float]) -> str:
    causes, middle = [], (max(biases) + min(biases)) / 2
    if abs(middle) > CLOSE or max(biases) - min(biases) <= 2 * CLOSE:
        loser, other = "OX" if middle > 0 else "XO"
        causes.append(f"{loser}'s slips cost more than {other}'s, so the errors do not cancel.")
    if max(biases) - min(biases) > 2 * CLOSE:
        causes.append(
            "The three biases are too far apart to fit in the band together. Change how each "
            "side's slips are shared between early and late."
        )
    return " ".join(causes)


def _judge_rates(rates: Any) -> str:
    strength, biases = _slipping(settings(rates, _NOTCHES))
    listed = ", ".join(f"{name} {bias:+.4f}" for name, bias in biases.items())
    found = f"The strength error is {strength:.4f}. The biases are: {listed}."
    if strength < WEAK:
        raise Wrong(
            f"This policy is too strong: its strength error must reach {WEAK}. It slips too "
            "seldom late in the game, where most positions are.",
            found,
        )
    worst = max(biases, key=lambda name: abs(biases[name]))
    if abs(biases[worst]) > CLOSE:
        raise Wrong(
            f"It is weak enough, but after the {worst} opening its playouts favour "
            f"{'X' if biases[worst] > 0 else 'O'} by more than {CLOSE}.",
            _why_biased(list(biases.values())),
            found,
        )
    return found


_RATES = [{"p": 0.1, "q": 0.2}, {"p": 0.3, "q": 0.05}]  # at which X and O drop the ball

EXERCISES = {
    "balance-squared-error": Exercise(
        number(
            "0.0416",
            mistakes={
                "0.0016": "That is the squared noise alone. Add the square of the bias.",
                "0.04": "That is only one of the two terms. Add σ²/n and b².",
                "0.2": "That is the bias, or the error of one playout. The variance falls with n.",
                "0.2016": "The bias enters as its square.",
                "0.08": "σ/√n is the standard error. It enters as its square, like the bias.",
                "0.044": "The variance of one outcome is σ², and not σ.",
                "0.4916": "The bias is the playouts' mean less the minimax value.",
            },
        ),
        ["The bias is Vπ − V.", "The mean squared error is σ²/n + b²."],
    ),
    "balance-given-away": Exercise(
        number(
            "3/2",
            mistakes={
                "1": "That is what X gives away, or just one of O's errors. O moves three times.",
                "1/2": "That is O's total less X's, or O's mean error. Add up O's errors alone.",
                "2": "That counts O's errors. Add up their sizes: one of them is only ½.",
                "5/2": "Add only the changes in V that O's three moves make.",
                "-3/2": "An error is V after the move less V before it, so O's are positive.",
            },
        ),
        ["A move's error is V after it less V before it.", "O's first move takes V from 0 to 1."],
    ),
    "balance-crossover": Exercise(
        formula(
            "(k - 1) sigma^2 / b^2",
            at=[{"k": 3, "sigma": 0.5, "b": 0.1}, {"k": 10, "sigma": 0.3, "b": 0.02}],
            mistakes={
                "k sigma^2 / b^2": "The fast policy has noise too, as well as its bias.",
                "sigma^2 / b^2": "That is where the fast policy's noise equals its own bias. "
                "Compare it with the slow policy.",
                "(k - 1) sigma^2 / (k b^2)": "That counts the slow playouts. n counts fast ones.",
                "(k - 1) sigma^2 / b": "The bias enters the mean squared error as its square.",
                "(k - 1) sigma / b": "A mean squared error has the squares of σ and of b.",
                "(k^2 - 1) sigma^2 / b^2": (
                    "The variance of a mean falls as 1/n, so k is not squared."
                ),
                "(sqrt(k) - 1)^2 sigma^2 / b^2": "Noise and bias add as squares, not as they are.",
                "(1/k - 1) sigma^2 / b^2": "The slow policy gets n/k playouts, not nk.",
            },
        ),
        [
            "The mean squared error of a mean of playouts is squared noise plus squared bias.",
            "The slow policy has no bias, but only n/k playouts. What is its squared noise?",
            "Set σ²/n + b² equal to σ²/(n/k), and gather the terms in 1/n.",
        ],
    ),
    "balance-strength": Exercise(
        number(mean(_SQUARES), mistakes=_STRENGTH_MISTAKES),
        [
            "Find V at A and B first. O moves there, and wants a low outcome.",
            "Each move's error is V after it less V before it. At A they are 0, ½ and ½.",
            "Take the mean of the squared errors at each of S, A and B. Then average the three.",
        ],
    ),
    "balance-imbalance": Exercise(
        number(_imbalance(*_BIASES), mistakes=_IMBALANCE_MISTAKES),
        [
            "Work back from the end as for V, but take a mean where minimax takes the best.",
            "From A a uniform playout has mean 5/6, so the bias there is 5/6 − 1/2.",
        ],
    ),
    "balance-cancel": Exercise(
        number(_CANCEL, mistakes=_CANCEL_MISTAKES, within=(0, 1)),
        [
            "You know the mean outcomes from A and from B, and O's policy has not changed.",
            "The mean from S is p times the mean from A, plus 1 − p times that from B. "
            "Set it equal to V(S).",
        ],
    ),
    "balance-policy": Exercise(
        _judge_policy,
        [
            "Make a list of moves for each rule, and hand the first that is not empty to `among`.",
            "The mover is s.player and the opponent is 1 - s.player. Blocking means taking a point "
            "that would complete the opponent's line.",
            "A move a is a fork if completing(s.play(a), s.player) has two points or more.",
        ],
    ),
    "balance-ball-step": Exercise(
        formula(
            "w (1 - p) + (1 - w) q",
            at=[{"w": 0.6, **rates} for rates in _RATES],
            mistakes={
                "w (1 - p)": "X also gets the ball when O has it and drops it.",
                "w - p + q": "Only the side that has the ball can drop it. Weight each case.",
                "w (1 - p) + q": "O can drop the ball only if O has it, which has chance 1 − w.",
                "w p + (1 - w) q": "p is the chance that X drops the ball. When does X keep it?",
            },
        ),
        [
            "X has the ball afterwards in two cases: X had it and kept it, or O dropped it.",
            "Multiply the chance that each side had the ball by the chance of what it then did.",
        ],
    ),
    "balance-ball-steady": Exercise(
        formula(
            "q / (p + q)",
            at=_RATES,
            mistakes={
                "p / (p + q)": "That is O's chance. The more X drops the ball, the less X has it.",
                "q / p": "That is the odds, w/(1 − w). Solve for w itself.",
                "1/2": "That holds only if the two sides drop the ball equally often.",
            },
        ),
        [
            "Set your formula from the first step equal to w.",
            "What X gives away in a move, wp, must equal what O gives away. Gather the terms in w.",
        ],
    ),
    "balance-ball-shrink": Exercise(
        formula(
            "1 - p - q",
            at=_RATES,
            mistakes={
                "p + q": "That is the share of the distance that goes. Give the share that stays.",
                "1 - p + q": "In (1 − w)q, the coefficient of w is −q.",
                "1 - p": "The term for O's drops depends on w too.",
                "(1 - p) (1 - q)": "Only one side has the ball, so the two cases add. "
                "Collect the terms in w in your formula for one move later.",
            },
        ),
        [
            "Write the probability one move later for w, and for w*, which stays as it is. "
            "Subtract one from the other.",
            "The constant terms cancel, and leave the coefficient of w times (w − w*).",
        ],
    ),
    "balance-ball-bias": Exercise(
        formula(
            "-p / (p + q) * (1 - (1 - p - q)^L)",
            at=[{"L": 3, **rates} for rates in _RATES],
            mistakes={
                "(q + p (1 - p - q)^L) / (p + q)": "That is the mean outcome. Subtract V.",
                "p / (p + q) * (1 - (1 - p - q)^L)": "The bias is Vπ − V, and here Vπ is below V.",
                "p / (p + q) * (1 - p - q)^L": "That is the distance from w*. Measure it from V.",
                "-p / (p + q)": "That is the limit. After L moves some of the distance is left.",
                "q / (p + q) + (1 - p - q)^L - 1": "The distance starts at 1 − w*, and not at 1.",
            },
        ),
        [
            "At the start w = 1, so its distance from w* is 1 − w*. Each move multiplies it by r.",
            "The mean outcome is w* + (1 − w*) r^L. What is V, if X can keep the ball for ever?",
        ],
    ),
    "balance-ball-limit": Exercise(
        formula(
            "(p^2 + q^2) / (2 (p + q)^2)",
            at=_RATES,
            mistakes={
                "(p^2 + q^2) / (p + q)^2": "That is the sum over the two starts. Take their mean.",
                "p^2 / (p + q)^2": "That is the term for X's start. Average it with O's.",
                "(q - p)^2 / (4 (p + q)^2)": "Square each start's bias before you take the mean.",
                "(p + q) / 2": "That is the strength error.",
            },
        ),
        [
            "Since r lies between −1 and 1, r^L tends to 0. So from either start Vπ tends to w*.",
            "V is 1 if X starts with the ball and 0 if O does. Square w* − V for each.",
        ],
    ),
    "balance-weak": Exercise(
        with_steps(_judge_rates, sliders(_NOTCHES)),
        [
            "A slip by X lowers the bars and a slip by O raises them. Most positions are late "
            "ones, so the late rates set the strength error.",
            "With every rate at 0.3 the bars are too high and the policy is too strong. Whose "
            "slips would mend both faults?",
            "Start with every rate at 0.3, and raise X's late rate one step at a time.",
        ],
    ),
}
