"""Sheet 6's two exercises on proofs: how large one is, and what half of one is worth."""

from collections.abc import Callable, Sequence
from functools import partial
from math import inf
from typing import Any

from mclib import games
from mclib.exercises import Exercise, function

Interval = tuple[float, float]


def _size(position: Any, attacker: int, k: int, slip: str = "") -> float:
    """The positions in the smallest proof, by the definition or with one slip in it."""
    if k == 0 and slip == "k first":
        return inf
    if (z := position.outcome()) is not None:
        won = {"always X": z == 1, "any end": True, "swapped": z == attacker}
        won["draw"] = (z == 1) == (attacker == 0)
        return int(slip != "no leaf") if won.get(slip, z == 1 - attacker) else inf
    if k == 0:
        return inf
    sizes = [
        _size(position.play(a), attacker, k - (slip != "same k"), slip) for a in position.moves()
    ]
    if k % 2 if slip == "parity" else position.player == attacker:
        found = next((n for n in sizes if n < inf), inf) if slip == "first" else min(sizes)
    else:
        found = {"largest": max, "smallest": min}.get(slip, sum)(sizes)
    return found + (slip != "leaves")


_SIZE_SLIPS = {
    "always X": "An outcome is X's score. O has won when it is 0.",
    "swapped": "Wins and losses are swapped. X is player 0, and wins when the outcome is 1.",
    "any end": "A finished game proves something only if the attacker has won it.",
    "draw": "A draw is not a win for O. O has won only when the outcome is 0.",
    "same k": "Each move uses up a ply, so pass on k - 1.",
    "parity": "k does not say whose turn it is. Compare position.player with the attacker.",
    "k first": "A win on the last ply counts. See whether the game is over before you test k.",
    "no leaf": "A won position is a proof of one position: itself.",
    "leaves": "That counts only the finished games. Count the position itself as well.",
    "first": "That takes the attacker's first winning move. Take the one with the smallest proof.",
    "largest": "That follows the best defence alone. A proof must answer every defence: add them.",
    "smallest": "The defender does not help. A proof must answer every defence: add them.",
}


_SIZE_CASES = [
    (games.TicTacToe.parse(board), attacker, k)
    for board, attacker, k in [
        ("XXX/OO./...", 0, 0),
        ("XX./OO./...", 0, 1),
        ("XX./OO./...", 0, 0),
        ("XX./OO./...", 0, 2),
        ("XX./OO./X..", 1, 1),
        ("XOX/XOO/OX.", 0, 1),
        ("XOX/XOO/OX.", 1, 1),
        ("XX./OO./X..", 0, 2),
        ("X.X/.O./O.X", 0, 1),
        ("X.X/.O./O.X", 0, 2),
        ("X.O/.O./..X", 0, 2),
        ("X.O/.O./..X", 0, 3),
        ("X.X/O../.O.", 0, 5),
        ("OO./X.X/..X", 1, 3),
        ("XO./.../...", 0, 4),
        ("XO./.../...", 0, 5),
    ]
]
_LOST_BY_X = games.Yavalath.parse("a1 e5 a2 g7 a3")  # in which the last to move has not won


def _bounding(x: tuple[Any, Any], o: tuple[Any, Any]) -> Callable[..., Interval]:
    """A rule that takes these two functions of the lows and the highs, for X and for O."""

    def bounds(player: int, intervals: Sequence[Interval]) -> Interval:
        (lows, highs), (low, high) = zip(*intervals, strict=True), o if player else x
        return low(lows), high(highs)

    return bounds


_BOUND_SLIPS: dict[Callable[..., Any], str] = {
    _bounding((max, max), (max, max)): "O chooses the lowest of X's scores.",
    _bounding((max, max), (min, max)): "O chooses the lowest at both ends, the high one too.",
    _bounding((min, min), (max, max)): (
        "The players are swapped. X, player 0, wants the highest score."
    ),
    _bounding((min, max), (min, max)): (
        "That holds whichever move is played. But the player chooses, and need not take the worst."
    ),
    (lambda player, intervals: (min if player else max)(intervals)): (
        "That takes both ends from one move. The best guarantee and the best hope may belong to "
        "different moves."
    ),
    (lambda player, intervals: (min if player else max)(intervals, key=lambda ends: ends[::-1])): (
        "That takes both ends from one move. The best hope and the best guarantee may belong to "
        "different moves."
    ),
}


_CHOICES = [
    [(0, 0), (1, 1)],
    [(0, 1), (1, 1)],
    [(0, 1), (0, 0)],
    [(0.5, 0.5), (0, 1)],
    [(0.25, 0.5)],
    [(0.25, 0.5), (0, 0.75), (0.4, 0.6), (0.1, 0.3)],
]
_BOUND_CASES = [(player, intervals) for intervals in _CHOICES for player in (0, 1)]


SIZE = Exercise(
    function(
        _size,
        cases=[*_SIZE_CASES, (_LOST_BY_X, 1, 0)],
        mistakes={partial(_size, slip=slip): why for slip, why in _SIZE_SLIPS.items()},
    ),
    [
        "Keep the shape of the lecture's `wins`. What number stands for True at a finished game, "
        "and what for False?",
        "The attacker's `any` becomes a choice of the cheapest move. The defender's `all` needs "
        "a proof for each move.",
        "Add 1 for the position itself. An infinite size stays infinite in a sum, and loses in "
        "a minimum, which is just what you want.",
    ],
)
BOUNDS = Exercise(
    function(_bounding((max, max), (min, min)), cases=_BOUND_CASES, mistakes=_BOUND_SLIPS),
    [
        "Suppose that every move turns out as low as it can. What does the player then get? And "
        "if every move turns out as high as it can?",
        "Each end is one step of minimax, on its own: the lows for the low, and the highs for the "
        "high.",
    ],
)
