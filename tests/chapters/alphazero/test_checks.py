import math

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import softmax

from mclib import games, search
from mclib.chapters.transpositions.graph_games import graph_game
from tests.exercises.verdicts import accepts, rejects


def test_a_neglected_move_is_first_tried_when_the_formula_says():
    game, prior = graph_game({"R": "AB"}, {"A": 0.9, "B": 0}), {"A": 0.998, "B": 0.002}
    tree = search.PUCT(game, prior=lambda s: prior, seed=1)
    while "B" not in tree.root.edges:
        tree.run(1)
    # The leader's own bonus, which the exercise leaves out, adds 4% to so long a wait.
    assert tree.root.visits == pytest.approx((0.4 / (1.25 * 0.002)) ** 2 - 1, rel=0.05)
    accepts("alphazero-first-look", "(2q - 1)^2 / (4 c^2 P^2) - 1")
    rejects("alphazero-first-look", "(q / (c P))^2 - 1", "mean of ½")


def test_the_value_that_is_learned_is_the_one_with_least_loss():
    def loss(v):
        return sum(-z * math.log(v) - (1 - z) * math.log(1 - v) for z in [0] * 5 + [0.5] * 2 + [1])

    accepts("alphazero-target", round(minimize_scalar(loss, bounds=(0.01, 0.99)).x, 4))
    rejects("alphazero-target", "6/8", "player to move")


def test_a_prior_over_the_legal_moves():
    accepts("alphazero-legal-prior", lambda y, legal: softmax(np.where(legal, y, -1e9)).tolist())
    rejects("alphazero-legal-prior", lambda y, legal: softmax(y) * legal, "less than 1")
    rejects("alphazero-legal-prior", lambda y, legal: softmax(np.multiply(y, legal)), "e⁰")


def test_a_mirrored_example_is_that_of_the_mirrored_game():
    names = [column + row for row in "123" for column in "abc"]
    twin = [names.index(name.translate(str.maketrans("ac", "ca"))) for name in names]

    def by_names(board, shares):
        return board.reshape(2, 9)[:, twin].reshape(2, 3, 3), shares[twin]

    one, other = (
        games.TicTacToe().play(a).play(b).array() for a, b in [("a1", "c2"), ("c1", "a2")]
    )
    assert (by_names(one, np.zeros(9))[0] == other).all()
    accepts("alphazero-mirror", by_names)
    rejects("alphazero-mirror", lambda b, pi: (b[:, :, ::-1], pi), "move with the board")
    rejects("alphazero-mirror", lambda b, pi: (b[:, :, ::-1], pi[::-1]), "half round")
    rejects("alphazero-mirror", lambda b, pi: (b[::-1], pi[twin]), "exchanged")


@pytest.mark.parametrize("row", range(3))
def test_every_row_of_the_shares_must_be_mirrored(row):
    order = [2, 1, 0, 5, 4, 3, 8, 7, 6]
    order[3 * row : 3 * row + 3] = range(3 * row, 3 * row + 3)
    rejects("alphazero-mirror", lambda b, pi: (b[:, :, ::-1], pi[order]))


@pytest.mark.parametrize(
    "line", ["e b e a g g e", "E, B, E, A, G, G, E", "a b e c f d a b a a g a"]
)
def test_the_network_can_be_fooled(line):
    accepts("alphazero-fool", line)


@pytest.mark.parametrize(
    ("line", "phrase"),
    [
        ("d d", "no trap"),
        ("d d c", "avoids them"),
        ("d d c c e", "Every move loses"),
        ("a b a b a b a", "is over"),
        (["d"], "in quotes"),
    ],
)
def test_a_position_that_does_not_fool_it_is_told_why(line, phrase):
    rejects("alphazero-fool", line, phrase)
