"""Sheet 10: poker."""

from collections.abc import Callable, Collection, Mapping, Sequence
from fractions import Fraction
from itertools import permutations, product
from math import comb
from typing import Any

import numpy as np

from mclib.exercises import Exercise, Wrong, formula, function, number
from mclib.exercises.causes.failing_case import report
from mclib.exercises.causes.nearly import settings, sliders, with_steps
from mclib.exercises.causes.slips import combined
from mclib.exercises.judges.calls import call, no_return

_PRIZES = [Fraction(1, 2) * 2, Fraction(1, 3) * 6, Fraction(1, 6) * 3]  # chance times payout

_WORLDS = [
    {"scores": np.array(scores, dtype=float), "likelihoods": np.array(likelihoods, dtype=float)}
    for scores, likelihoods in [
        ([1, 0], [0.25, 1]),
        ([1, 0], [1, 1]),
        ([3], [0.2]),
        ([10, -4, 3], [0, 0.5, 0.1]),
        ([10, 10, -4, -4, 3], [0.05, 0.05, 1, 0.3, 0.7]),
    ]
]


def _reweighted(scores: np.ndarray, likelihoods: np.ndarray) -> Any:
    return scores @ likelihoods / likelihoods.sum()


_WEIGHT_MISTAKES: dict[Callable[..., Any], str] = {
    (lambda z, w: z.mean()): "That is the plain mean, which ignores the bet.",
    (lambda z, w: z @ w / len(z)): (
        "You divide by the number of worlds. Divide by their total weight."
    ),
    (lambda z, w: z @ w / z.sum()): (
        "You divide by the total of the scores. Divide by the total weight."
    ),
    (lambda z, w: z @ w / w.sum() / len(z)): (
        "The weights are normalised, so add the terms up. A mean divides by their number again."
    ),
    (lambda z, w: z[w > 0].mean()): (
        "You only drop the impossible worlds. Weight the rest by their likelihoods."
    ),
    (lambda z, w: z[w.argmax()]): (
        "That is the likeliest world alone. Every world counts, by its likelihood."
    ),
    (lambda z, w: z.sum() / w.sum()): (
        "The scores in the sum are not multiplied by their likelihoods."
    ),
}


def _winnings(ours: Sequence[Any], bluff: float, calls: float) -> float:
    """Player 0's chips per hand in Kuhn poker, from our three rates and their two."""
    bet_jack, call_queen, bet_king = ours
    gains = bet_jack * (1 - 3 * calls) + call_queen * (3 * bluff - 1) + bet_king * (calls - bluff)
    return (gains - bluff) / 6


_RATES = ["bluff", "call", "bet_king"]
_CHOICES = ["betting the jack", "calling with the queen", "betting the king"]
_TENTHS = [k / 10 for k in range(11)]
_HABITS = [0, 1, 0.2, 0.5, 0.32, 0.34, 0.8]  # two are just either side of 1/3
_STAKES = [
    "A bluff gains when the queen folds, and costs an extra chip when it is called.",
    "A call gains against a bluffing jack, and costs an extra chip against the king.",
    "A bet wins an extra chip when the queen calls, and a check wins one when the jack bluffs.",
]
Responses = Mapping[tuple[float, float], Sequence[float]]  # our rates, for each (beta, gamma)


def _edge(choice: int, bluff: float, calls: float) -> float:
    """What always making one of the three choices gains over never making it."""
    return _winnings(np.eye(3)[choice].tolist(), bluff, calls) - _winnings([0] * 3, bluff, calls)


def _is_best(rate: float, edge: float) -> bool:
    return max(edge, 0) - rate * edge <= 1e-9


def _why_not_best(responses: Responses, choice: int) -> str:
    rates = {habits: ours[choice] for habits, ours in responses.items()}

    def follows(edge: Callable[[float, float], float]) -> bool:
        return all(_is_best(rate, edge(*habits)) for habits, rate in rates.items())

    def ignores(habit: int) -> bool:
        return len({(habits[1 - habit], rate) for habits, rate in rates.items()}) == len(_HABITS)

    for order in permutations(range(3)):
        if all(
            _is_best(r[j], _edge(i, *h)) for h, r in responses.items() for i, j in enumerate(order)
        ):
            return "The rates are right, but in the wrong order. It is [bluff, call, bet_king]."
    name = _CHOICES[choice]
    if len(set(rates.values())) == 1:
        return f"Your rate of {name} is the same against every opponent, and the best one is not."
    if follows(lambda b, c: -_edge(choice, b, c)) and choice < 2:
        return f"Your test for {name} is the wrong way round."
    if follows(lambda b, c: _edge(choice, c, b)):
        return (
            f"For {name}, beta and gamma are swapped. beta is their bluffing, gamma their calling."
        )
    if any(0 < rate < 1 and _edge(choice, *habits) for habits, rate in rates.items()):
        return f"You mix {name} with the other move. Unless they tie, always make the better one."
    for habit in [(1,), (0,), (0, 1)][choice]:
        if ignores(habit):
            return f"Your rate of {name} ignores {('beta', 'gamma')[habit]}, on which it depends."
    if choice < 2 and not ignores(choice):
        return f"Your rate of {name} depends on {('beta', 'gamma')[choice]}, which has no bearing."
    return f"You switch to {name} at the wrong point. Find where the two moves' means are equal."


def _respond(answer: Any) -> None:
    responses = {}
    for bluff, calls in product(_HABITS, repeat=2):
        case = {"beta": bluff, "gamma": calls}
        if (got := call(answer, case)) is None:
            raise Wrong(no_return(answer), report(case))
        responses[bluff, calls] = settings(got, _RATES)
    for ((bluff, calls), ours), i in product(responses.items(), range(3)):
        if not _is_best(ours[i], edge := _edge(i, bluff, calls)):
            raise Wrong(
                f"{_why_not_best(responses, i)} {_STAKES[i]}",
                f"You would win {max(edge, 0) - ours[i] * edge:.4f} more a hand by "
                f"{'always' if edge > 0 else 'never'} {_CHOICES[i]}.",
                report({"beta": bluff, "gamma": calls}, got=ours),
            )


def _costliest(ours: Sequence[float], bluff: float, calls: float) -> str:
    """The one of our three rates that gives away most against these habits."""
    edges = [_edge(i, bluff, calls) for i in range(3)]
    i = max(range(3), key=lambda i: max(edges[i], 0) - ours[i] * edges[i])
    often = "seldom" if edges[i] > 0 else "often"
    return f"Against that player you lose most by {_CHOICES[i]} too {often}. {_STAKES[i]}"


def _hedge(answer: Any) -> str:
    ours = settings(answer, _RATES)
    timid = _winnings(ours, 0.1, 0.1)
    worst, bluff, calls = min((_winnings(ours, b, c), b, c) for b in (0, 1) for c in (0, 1))
    if timid < -1e-9:
        raise Wrong(
            f"You lose {-timid:.4f} a hand to the timid player. Exploit them more.",
            _costliest(ours, 0.1, 0.1),
        )
    if worst < -0.25 - 1e-9:
        raise Wrong(
            f"An opponent who bluffs at rate {bluff} and calls at rate {calls} takes "
            f"{-worst:.4f} a hand from you, and the limit is 0.25.",
            _costliest(ours, bluff, calls),
        )
    return f"You make {timid:+z.4f} against the timid player, and {worst:+.4f} at worst."


def _flush(slips: Collection[str]) -> Fraction:
    unseen = 45 if "opponent" in slips else 52 if "pack" in slips else 50 if "flop" in slips else 47
    outs = 13 if "suit" in slips else 11 if "two" in slips else 9
    return 1 - Fraction(comb(unseen - outs, 2), comb(unseen, 2))


_FLUSH_SLIPS = {
    "opponent": "The opponent's cards are unseen too, and may be spades. Count them in.",
    "pack": "Five cards are in sight, and cannot come.",
    "flop": "The flop's three cards cannot come again.",
    "suit": "Four of the spades are in sight already.",
    "two": "Four spades are in sight: yours and the flop's.",
}
_TWICE = "Adding the two chances counts two spades in a row twice."
_FLUSH_MISTAKES = [
    ("9/47", "That is the chance for one card, and two are to come."),
    ("1 - (38/47)^2", "The first card is not put back: the second is one of 46."),
    ("9/47 + 9/47", _TWICE),
    ("9/47 + 9/46", _TWICE),
    ("38/47 * 37/46", "That is the chance of missing."),
    ("9/47 * 8/46", "That is the chance that both are spades. One is enough."),
    ("2 * 9/47 * 38/46", "That is the chance of exactly one spade. Two will do as well."),
    ("1 - 38/47 * 38/46", "After one miss, one card fewer can miss."),
    ("1 - 38/47 * 37/47", "After one card, only 46 are left."),
    ("1 - 9/47 * 8/46", "The opposite of at least one spade is none, not two."),
    (0.36, "That is the players' rule of four, which is only rough."),
    *combined(_flush, _FLUSH_SLIPS),
]

EXERCISES = {
    "poker-outs": Exercise(
        number(_flush(()), mistakes=_FLUSH_MISTAKES, within=(0, 1)),
        ["Find the chance that neither card is a spade.", "Of the 47 unseen cards, 38 miss."],
    ),
    "poker-bluff": Exercise(
        formula(
            "2*b/(P + 2*b)",
            at=[{"P": 10, "b": 4}, {"P": 7, "b": 1}],
            mistakes={
                "b/(P + b)": "A raise costs 2b: the call, and as much again.",
                "P/(P + 2*b)": "That is how often they may stay in. Give the chance of a fold.",
                "2*b/P": "Those are odds. Turn them into a probability.",
                "2*b/(P + 3*b)": "When they fold you gain P, which already includes their bet.",
                "2*b/(P + b)": "The pot P already includes their bet, and a fold wins all of it.",
                "2*b/(P + 4*b)": (
                    "That is the price of a call that may win. A bluff wins only the pot P."
                ),
                "b/(P + 2*b)": "A failed raise loses all of the 2b.",
            },
            within=(0, 1),
        ),
        ["You gain P if they fold, and lose 2b if not.", "Solve f P − (1 − f) 2b = 0 for f."],
    ),
    "poker-reweight": Exercise(
        function(_reweighted, cases=_WORLDS, mistakes=_WEIGHT_MISTAKES),
        [
            "A world in which the bet was twice as likely should count twice as much.",
            "Bayes' rule divides each likelihood by the sum of them all.",
        ],
    ),
    "poker-fusion": Exercise(
        number(
            sum(_PRIZES) - max(_PRIZES),
            mistakes={
                sum(_PRIZES): "That is PIMC's value. Take away the true one.",
                max(_PRIZES): "That is the true value. Take it from PIMC's.",
                sum(_PRIZES) - _PRIZES[0]: "The likeliest card is not the best guess.",
                sum(_PRIZES) - _PRIZES[2]: "The best guess has the highest chance times payout.",
                "11/3 - 2": "PIMC's worlds come up with the cards' own chances, not equally.",
                "6 - 2": "PIMC sees the card but cannot choose it. Average over the worlds.",
                0: "PIMC guesses after seeing the card in each world, and a real player cannot.",
                sum(_PRIZES) / max(_PRIZES): "That is the ratio. Give the difference.",
                sum(_PRIZES) * 2 / 3: "A real player makes the best guess, not a random one.",
            },
        ),
        [
            "With the card face up, PIMC always names it.",
            "A real player makes one guess for all three worlds. Which has the best mean?",
        ],
    ),
    "poker-respond": Exercise(
        _respond,
        [
            "The three choices are separate. For each, compare the mean outcomes of the two moves.",
            "The lecture finds where the jack and the queen are indifferent.",
            "A king wins extra if it bets and the queen calls, or checks and the jack bets.",
        ],
    ),
    "poker-hedge": Exercise(
        with_steps(_hedge, sliders({f"the rate of {move}": _TENTHS for move in _CHOICES})),
        [
            "The timid player folds too much and bluffs too little. Which two rates punish that?",
            "Go only just far enough to break even, and then use the king to mend the worst case.",
        ],
    ),
}
