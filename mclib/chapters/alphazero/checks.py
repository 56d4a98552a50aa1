"""Sheet 14: when PUCT tries a move, what a network is taught, and where it goes wrong."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from scipy.special import softmax

from mclib import games
from mclib.chapters.alphazero.training import connect_four
from mclib.chapters.flat.board_answers import one_move, unlabelled
from mclib.exercises import Exercise, Wrong, formula, function, number
from mclib.exercises.causes.failing_case import show
from mclib.exercises.causes.nearly import with_steps
from mclib.exercises.judges.functions import same
from mclib.search import traps


def _masked(logits: Sequence[float], legal: Sequence[bool]) -> np.ndarray:
    return softmax(np.where(legal, logits, -np.inf))


_MASK_MISTAKES: dict[Callable[..., Any], str] = {
    (lambda y, legal: softmax(y)): "The illegal moves have a share. Give them none.",
    (lambda y, legal: softmax(y) * legal): (
        "You took the illegal moves out after dividing, so the rest add up to less than 1."
    ),
    (lambda y, legal: softmax(np.multiply(y, legal))): (
        "A logit of 0 still has a weight of e⁰ = 1. It is the weight that must be 0."
    ),
    (lambda y, legal: _masked(y, legal)[list(legal)]): (
        "Keep an entry for every move, with 0 for an illegal one."
    ),
    (lambda y, legal: np.multiply(y, legal) / np.dot(y, legal)): (
        "A logit can be negative. Take e to its power before you divide."
    ),
}


_MASK_CASES = [
    ([1, 1], [True, True]),
    ([1, 1, 1], [True, False, True]),
    ([2, 5, -1, 3], [True, False, True, True]),
    ([-3, 4], [True, False]),
    ([0, 1, 0], [True, True, False]),
]


def _mirroring(
    move_board: Callable[[np.ndarray], Any] = lambda b: b[:, :, ::-1],
    move_shares: Callable[[np.ndarray], Any] = np.fliplr,
) -> Callable[..., tuple[Any, Any]]:
    return lambda board, shares: (
        move_board(board),
        move_shares(np.reshape(shares, (3, 3))).ravel(),
    )


_AXES = "The board's axes are the plane, the row and the column, in that order."
_MIRROR_MISTAKES: dict[Callable[..., Any], str] = {
    _mirroring(move_shares=lambda grid: grid): (
        "The shares must move with the board, or they point at the wrong moves."
    ),
    _mirroring(move_shares=np.flip): (
        "Reversing all nine shares turns the board half round. Reverse each row of three."
    ),
    _mirroring(move_shares=np.flipud): (
        "The shares are flipped top to bottom, and the board left to right."
    ),
    _mirroring(move_board=lambda b: b[:, ::-1]): f"The board is flipped top to bottom. {_AXES}",
    _mirroring(lambda b: b[:, ::-1], np.flipud): (
        f"That flips top to bottom, and not left to right. {_AXES}"
    ),
    _mirroring(move_board=lambda b: b[::-1]): f"You exchanged the two players' stones. {_AXES}",
    _mirroring(move_board=lambda b: b): "The board is as it was. Mirror it too.",
}


def _same_example(got: Any, expected: tuple[Any, Any]) -> bool:
    return isinstance(got, tuple | list) and len(got) == 2 and all(map(same, got, expected))


_MIRROR_CASES = [
    (games.TicTacToe.parse(board).array(), np.array(shares))
    for board, shares in [
        (".../.../X..", [0, 0.75, 0, 0, 0.25, 0, 0, 0, 0]),
        (".../X.O/.XO", [0.1, 0, 0, 0, 0.2, 0, 0, 0, 0.7]),
        ("X../.../...", [0.01, 0.02, 0.04, 0.08, 0.1, 0.2, 0, 0.25, 0.3]),
    ]
]


_network = cache(connect_four)


def _fool(answer: Any) -> str:
    if not isinstance(answer, str):
        raise Wrong(f'Give the columns in order, in quotes such as "d d c", not {show(answer)}.')
    s = games.ConnectFour.parse(unlabelled(answer))
    if (s.grid.columns, s.grid.rows) != (7, 6):
        raise Wrong("The network knows only the board of 7 columns and 6 rows.")
    if s.outcome() is not None:
        raise Wrong("That game is over. Take a move back, so that the network has a choice.")
    prior, losing = _network().prior(s), traps.levels(s, plies=3)
    move = max(prior, key=prior.__getitem__)
    facts = f"The network's favourite is {move}, with {prior[move]:.0%}."
    if not losing:
        raise Wrong("No move here loses so quickly, so there is no trap.", facts)
    if len(losing) == len(prior):
        raise Wrong("Every move loses here, so none is a mistake. Go back a move or two.")
    if move not in losing:
        raise Wrong(f"There are traps at {', '.join(map(str, losing))}, but it avoids them.", facts)
    return f"{facts} It is a trap."


_UNTRIED = "An untried move has a mean of ½, so its bonus need only make up q − ½."

EXERCISES = {
    "alphazero-first-look": Exercise(
        formula(
            "((q - 1/2) / (c P))^2 - 1",
            at=[{"q": "9/10", "c": "5/4", "P": "1/50"}, {"q": "7/10", "c": 2, "P": "1/300"}],
            mistakes={
                "(q / (c P))^2 - 1": _UNTRIED,
                "(q / (c P))^2": f"{_UNTRIED} And the root is of T + 1.",
                "((q - 1/2) / (c P))^2": "The root is of T + 1, and not of T.",
                "(q - 1/2) / (c P) - 1": "Square both sides to undo the root.",
                "(2 (q - 1/2) / (c P))^2 - 1": "An untried move has n = 0, so n + 1 is 1.",
                "(q - 1/2)^2 / (c P) - 1": "c and P stand outside the root, so square them too.",
                "(q - 1/2)^2 / (c P^2) - 1": "Unlike UCB's, this c stands outside the root.",
            },
        ),
        ["Write down the index of a move with n = 0.", "Set it equal to q, and solve for T."],
    ),
    "alphazero-target": Exercise(
        number(
            "(1 + 2/2) / 8",
            within=(0, 1),
            mistakes={
                "3/4": "That is X's mean score. The network speaks for the player to move.",
                "1/8": "A draw scores ½.",
                "3/8": "A draw scores ½, and not 1.",
                "1/6": "The draws are examples too, with a score of ½.",
                "0": "It learns the mean of the results, and not the commonest.",
                "5/8": "That is X's share of wins. Find O's mean score, with ½ for a draw.",
            },
        ),
        [
            "Whose score goes into an example? Write down the eight values of r.",
            "Add up −r ln u − (1 − r) ln(1 − u) over the eight, and set its derivative to 0.",
        ],
    ),
    "alphazero-legal-prior": Exercise(
        function(_masked, cases=_MASK_CASES, mistakes=_MASK_MISTAKES),
        [
            "Give each legal move the weight np.exp(logit), and each illegal one the weight 0.",
            "Then divide every weight by their sum.",
        ],
    ),
    "alphazero-mirror": Exercise(
        function(_mirroring(), cases=_MIRROR_CASES, mistakes=_MIRROR_MISTAKES, agree=_same_example),
        [
            "board[plane, row, column]: which of the three must run backwards? ::-1 reverses one.",
            "shares.reshape(3, 3) has the same rows and columns as one plane, and .ravel() makes "
            "it flat again.",
        ],
    ),
    "alphazero-fool": Exercise(
        with_steps(_fool, one_move(games.ConnectFour)),
        [
            "It learned from its own games, which are fought over the centre. Play a game that it "
            "would never play.",
            "It likes the middle column. Leave that empty, and make a threat somewhere else.",
            "The longer and the more ragged the game, the more often it errs. Play on at the "
            "sides, and watch the crosses.",
        ],
    ),
}
