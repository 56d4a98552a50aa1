"""Sheet 11: suit splits, restricted choice, tricks, scores, fair dealing and strategy fusion."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from itertools import combinations
from math import comb, perm
from typing import Any

import numpy as np

from mclib.chapters.bridge.table import winner
from mclib.chapters.poker import cards
from mclib.exercises import Exercise, Wrong, formula, function, number
from mclib.exercises.causes.diagnosis import SLICE
from mclib.exercises.causes.failing_case import Case, report, show
from mclib.exercises.judges.calls import call, no_return
from mclib.exercises.judges.functions import compare_chances

_FOUR_NIL = Fraction(comb(22, 9), comb(26, 13))
_ADD = "The two defenders cannot both have all four, so just add their chances."
_WHOLE_PACK = "Only the defenders' 26 cards are in question, not all 52."
_ONE_DEFENDER = {  # wrong chances that West has all four, which a student may or may not double
    Fraction(perm(13, 4), 26**4): (
        "Each spade placed leaves one place fewer in all, as well as in that hand."
    ),
    Fraction(13**4, perm(26, 4)): (
        "Each spade that West takes leaves West one place fewer for the next."
    ),
    Fraction(comb(13, 4), comb(52, 4)): _WHOLE_PACK,
    Fraction(1, comb(26, 4)): "That is one layout. Many layouts give a defender all four spades.",
}

_TRICKS = [
    {"trick": trick.split(), "trump": trump}
    for trick, trump in [
        ("2s 5s 9s 3s", None),
        ("9h 2h 3h 4h", None),
        ("Kd Ad Qd Td", None),
        ("Jc 9c Tc 2c", None),
        ("2s 9h 3s 8d", None),
        ("As Ks 3s 2h", "h"),
        ("As 2h 7h Kd", "h"),
        ("5c 9d 6c 2c", "s"),
        ("3d As 4d Tc", "d"),
        ("Qh Kh Jh Th", "c"),
    ]
]


def _dealt_tricks() -> list[Case]:
    rng, pack = np.random.default_rng(1), [rank + suit for rank in cards.RANKS for suit in "shd"]
    return [
        {"trick": rng.permutation(pack)[:4].tolist(), "trump": trump}
        for trump in [None, "s", "h"] * 20
    ]


def _highest(trick: Sequence[str], trump: str | None) -> int:
    return max(range(4), key=lambda i: (trick[i][1] == trump, cards.RANKS.index(trick[i][0])))


def _alphabetical(trick: Sequence[str], trump: str | None) -> int:
    return max(range(4), key=lambda i: (trick[i][1] == trump, trick[i][1] == trick[0][1], trick[i]))


def _leader_unless_trumped(trick: Sequence[str], trump: str | None) -> int:
    return winner(trick, trump) if trump is None or trump in "".join(trick) else 0


def _first_trump(trick: Sequence[str], trump: str | None) -> int:
    return next((i for i, card in enumerate(trick) if card[1] == trump), winner(trick, None))


_WINNER_MISTAKES: dict[Callable[..., Any], str] = {
    (lambda trick, trump: winner(trick, None)): (
        "You ignore trumps. Any trump beats every card of another suit."
    ),
    _highest: "A card that is neither a trump nor of the suit led cannot win, however high.",
    _alphabetical: "You compare ranks as text, which puts the ten above the ace. Use RANKS.",
    (lambda trick, trump: _highest(trick, None)): (
        "You take the highest card of any suit. Only trumps and the suit led can win."
    ),
    _leader_unless_trumped: "When nobody plays a trump, the highest card of the suit led wins.",
    _first_trump: "You take the first trump, but a higher one beats it.",
}


def _chance(tricks: Sequence[int], weights: Sequence[float], need: int) -> float:
    return sum(w for t, w in zip(tricks, weights, strict=True) if t >= need) / sum(weights)


def _chance_cases() -> list[Case]:
    cases: list[Case] = [
        {"tricks": [4, 6], "weights": [1, 1], "need": 5},
        {"tricks": [5, 4], "weights": [1, 1], "need": 5},
        {"tricks": [13, 12], "weights": [1, 0.5], "need": 13},
        {"tricks": [9, 8], "weights": [0.25, 0.125], "need": 9},
        {"tricks": [9, 7, 10, 8, 11], "weights": [0.5, 1, 0.25, 0, 0.125], "need": 9},
        {"tricks": [1, 2, 0], "weights": [0.2, 0.3, 0.1], "need": 3},
    ]
    rng = np.random.default_rng(1)
    for deals in (3, 4, 6, 9, 12):  # so that no two mistakes give the same results
        tricks, weights = rng.integers(7, 12, size=deals), rng.integers(1, 17, size=deals) / 16
        cases.append({"tricks": tricks.tolist(), "weights": weights.tolist(), "need": 9})
    return cases


_CHANCE_MISTAKES: dict[Callable[..., Any], str] = {
    (lambda t, w, need: _chance(t, [1] * len(t), need)): "You ignore the weights.",
    (lambda t, w, need: _chance(t, w, need + 1)): "Exactly `need` tricks are enough.",
    (lambda t, w, need: _chance(t, w, need) - _chance(t, w, need + 1)): (
        "More than `need` tricks make the contract too."
    ),
    (lambda t, w, need: _chance(t, w, need) * sum(w) / len(w)): (
        "Divide by the total weight, not by the number of deals."
    ),
    (lambda t, w, need: sum(x * y for x, y in zip(t, w, strict=True) if x >= need) / sum(w)): (
        "You weight the tricks. Weight the successes: a deal counts as 1 or 0."
    ),
    (lambda t, w, need: np.dot(t, w) / sum(w)): (
        "That is the mean number of tricks. Count the deals that have enough."
    ),
    (lambda t, w, need: sum(x >= need for x in t) / sum(w)): (
        "The successes need their weights too, as well as the total."
    ),
}


def _spades(hand: Sequence[str]) -> int:
    return sum(card[1] == "s" for card in hand)


def _judge_deal(answer: Any) -> None:
    rng = np.random.default_rng(11)
    for typed, size, least in [("Ks Qs 3h 2h", 2, 1), ("Ks Qs Js 4h 3h 2d", 3, 2), ("Ks 3h", 1, 0)]:
        unseen = typed.split()
        case = {"unseen": unseen, "size": size, "least": least, "rng": rng}
        results = []
        for _ in range(2000):
            hand = call(answer, case)
            listed = list(hand) if isinstance(hand, list | tuple | set | np.ndarray) else []
            if len(listed) != size or Counter(map(str, listed)) - Counter(unseen):
                form = "Return a list of `size` different cards from `unseen`."
                if hand is None:
                    form = no_return(answer)
                elif len(set(map(str, listed))) < len(listed):
                    form += " A card is dealt twice: draw without replacement, from the cards left."
                elif listed and len(listed) != size:
                    form += f" Yours has {len(listed)}. {SLICE}"
                raise Wrong(form, report(case, got=hand))
            results.append(" ".join(card for card in unseen if card in listed))
        spades = {" ".join(hand): _spades(hand) for hand in combinations(unseen, size)}
        mistakes: dict[str, Mapping[str, Any]] = {
            "You give West `least` spades first, and then fill the hand. A hand with more spades "
            "can arise in more ways, so it comes up too often.": (
                {hand: comb(k, least) for hand, k in spades.items()}
            ),
            "West may have more than `least` spades.": (
                {hand: int(k == least) for hand, k in spades.items()}
            ),
            "West always gets more than `least` spades, but `least` are enough.": (
                {hand: int(k > least) for hand, k in spades.items()}
            ),
            "You draw the number of spades uniformly, but some numbers have more hands.": {
                hand: Fraction(k >= least, list(spades.values()).count(k))
                for hand, k in spades.items()
            },
            "You never reject a hand that has too few spades.": dict.fromkeys(spades, 1),
        }
        allowed = {hand: int(k >= least) for hand, k in spades.items()}
        compare_chances(case, results, allowed, what="hand", mistakes=mistakes)


def _judge_sure(answer: Any) -> None:
    try:
        (card,) = cards.parse(answer)
    except (TypeError, ValueError):
        raise Wrong(f'Give one card in quotes, such as "Ks", not {show(answer)}.') from None
    if card == "Ks":
        raise Wrong(
            "After the king you can finesse against West only, and East may have the queen."
        )
    if card in ("Ts", "8s"):
        raise Wrong(
            "The sampler likes that card, but which card will North play when West follows with a "
            "small one? You would still have to guess where the queen is."
        )
    if card != "3h":
        raise Wrong(f"South is to lead, and does not hold {cards.pretty(card)}.")


EXERCISES = {
    "bridge-split": Exercise(
        number(
            2 * _FOUR_NIL,
            mistakes={
                _FOUR_NIL: "That is the chance that West has all four. East might have them.",
                Fraction(1, 8): "The cards do not fall like coins. Each spade that West takes "
                "leaves West one place fewer for the next.",
                Fraction(1, 16): "The cards do not fall like coins, and either defender will do.",
                Fraction(2, 5): "The five ways to divide the spades are not equally likely.",
                Fraction(1, 5): "The five ways to divide the spades are not equally likely.",
                1 - (1 - _FOUR_NIL) ** 2: _ADD,
                4 * Fraction(comb(13, 4), comb(52, 4)): _WHOLE_PACK,
                **{n * chance: why for chance, why in _ONE_DEFENDER.items() for n in (1, 2)},
            },
            within=(0, 1),
        ),
        [
            "Place the spades one at a time. West has 13 of the 26 places for the first.",
            "West then has 12 of the 25 places left for the second. And East might have all four.",
        ],
    ),
    "bridge-restricted": Exercise(
        formula(
            "11 / (11 + 12 q)",
            at=[{"q": 0.5}, {"q": 1}, {"q": 0.1}],
            mistakes={
                "11 / (12 q)": "Those are the odds. Turn them into a probability.",
                "12 q / (11 + 12 q)": "That is the chance that East has the queen.",
                "1 / (1 + q)": "The two layouts are not equally likely to begin with: West has 11 "
                "places for the queen, and East has 12.",
                "11 / (23 - 12 q)": "q is the chance that East plays the jack, not the queen.",
                "11 q / (11 q + 12)": "q belongs to the layout in which East has both cards.",
                "11 / 23": (
                    "That is the chance before the jack fell. "
                    "Weigh each layout by the jack's chance."
                ),
                "12 / (12 + 11 q)": (
                    "The places are swapped: West has 11 for the queen, and East 12."
                ),
                "q / (1 + q)": (
                    "That is the chance for East, and it takes the two layouts as equally likely."
                ),
                "11 / (23 q)": "q weighs only the layout in which East has both cards.",
            },
            within=(0, 1),
        ),
        [
            "The prior odds are 11 for West to 12 for East. Weigh each by the jack's chance.",
            "With the jack alone that chance is 1. Odds of a to b mean a chance of a / (a + b).",
        ],
    ),
    "bridge-winner": Exercise(
        function(winner, cases=[*_TRICKS, *_dealt_tricks()], mistakes=_WINNER_MISTAKES),
        [
            "Only one suit can win: trumps if any was played, and otherwise the suit of trick[0].",
            "Among the cards of that suit, take the one with the largest RANKS.index(card[0]).",
        ],
    ),
    "bridge-chance": Exercise(
        function(_chance, cases=_chance_cases(), mistakes=_CHANCE_MISTAKES),
        [
            "A deal of weight ½ counts as half a deal, above the line and below it.",
            "Add the weights of the deals with enough tricks, and divide by the total weight.",
        ],
    ),
    "bridge-deal": Exercise(
        _judge_deal,
        [
            "rng.permutation(unseen)[:size] is a uniformly random hand.",
            "Draw a whole hand, and draw a whole new one for as long as it has too few spades.",
        ],
    ),
    "bridge-sure": Exercise(
        _judge_sure,
        [
            "You can afford to lose one trick. Who leads to the trick after it?",
            "If a defender has to lead a spade, one of your hands plays last to that trick.",
        ],
    ),
}
