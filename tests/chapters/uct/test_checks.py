from dataclasses import dataclass, replace

import numpy as np
import pytest

from mclib import games, search
from mclib.search.tree import Edge, Node
from tests.exercises.verdicts import accepts, rejects


def test_the_warm_ups():
    accepts("uct-average", "13/20")
    rejects("uct-average", 0.1, "best reply")
    accepts("uct-credit", "3.5/5")
    rejects("uct-credit", 0.3, "X's mean")
    rejects("uct-credit", 0.6, "draw")


def test_the_iteration_by_hand_is_what_the_search_does():
    tree = search.TreeSearch(games.TicTacToe(), seed=1)
    tree.root.position = position = games.InARow(columns=3, rows=1, k=3)
    tree.root.visits = 20
    table = [(10, 7, (5, 2), (4, 1)), (7, 4, (4, 2), (2, 0.5)), (3, 0, (1, 1), (1, 1))]
    for move, (visits, total, *replies) in zip(position.moves(), table, strict=True):
        child = Node(position.play(move), visits - 1)
        for reply, counts in zip(child.position.moves(), replies, strict=True):
            child.edges[reply] = Edge(reply, *counts)
        tree.root.edges[move] = Edge(move, visits, total, child)
    path = tree.select()
    tree.back_up(path, 0)
    accepts("uct-by-hand", tree.index(*path[1]))
    rejects("uct-by-hand", "1/2 + sqrt(2 log10(7) / 3)", "base 10")
    rejects("uct-by-hand", "1/6 + sqrt(2 ln(7) / 3)", "wrong player")
    rejects("uct-by-hand", "1/2 + sqrt(2 ln(21) / 3)", "not at the root")
    rejects("uct-by-hand", 1, "not the value")


def board(*rows, mover="X"):
    return "/".join([*(row.ljust(9, ".") for row in [*rows, *[""] * 9][:9]), f"{mover} to move"])


def test_a_trap_for_either_colour():
    rows = ["XXXX", "", "..XXX", "", "", "", "..O.OO"]
    accepts("uct-trap", board(*rows, mover="O"))


def test_a_threat_and_a_bait_need_some_hope_for_the_opponent():
    rejects("uct-trap", board("", "", "", "", "..OO.OO", "", "", "...XXX"), "more to hope for")
    accepts("uct-trap", board("", "", "", "..OOO", "..OO.OO", "", "", "...XXX"))
    accepts("uct-trap", board("", "", "", "", "..OO.OO", "", "", "", "..X.XX"))  # on the edge


@pytest.mark.parametrize(
    ("answer", "phrase"),
    [
        (games.gomoku_trap(), "lecture's seven"),
        (board("X", "", "...X", "", "...XOOOO", "...X"), "lecture's seven"),
        (board("O.OO", *["..X"] * 4, mover="O"), "lecture's seven"),
        (board(), "No move loses"),
        (board(".OOOO"), "Every move loses"),
        (board("OOOO", "XXXX"), "wins at once"),
        (board("OO.OO"), "not fooled"),
        (board("", "", ".XOOOO", "", "", "", "..X.XX"), "goal is at least"),
        (games.Gomoku(size=7), "9 by 9"),
        (1, "as text"),
    ],
)
def test_a_wrong_trap(answer, phrase):
    rejects("uct-trap", answer, phrase)


@dataclass(frozen=True)
class Boxes:
    """The sides of a box come from the grid, and the score is kept as a lead."""

    left: tuple = tuple(range(12))
    lead: int = 0
    player: int = 0

    def moves(self):
        return self.left

    def play(self, move):
        left = tuple(line for line in self.left if line != move)
        sides = [(b, b + 2, 6 + b + b // 2, 7 + b + b // 2) for b in range(4)]
        closed = sum(move in box and not set(box) & set(left) for box in sides)
        lead = self.lead + closed * (1 - 2 * self.player)
        return replace(self, left=left, lead=lead, player=self.player ^ (not closed))

    def outcome(self):
        return None if self.left else (np.sign(self.lead) + 1) / 2


class Alternating(Boxes):
    def play(self, move):
        return replace(super().play(move), player=1 - self.player)


class Mutating(Boxes):
    def play(self, move):
        vars(self).update(vars(super().play(move)))
        return self


def scored(score):
    class Scored(Boxes):
        def outcome(self):
            return None if self.left else score(super().outcome())

    return Scored


def test_a_new_game():
    accepts("uct-new-game", Boxes)
    accepts("uct-new-game", Boxes())
    for wrong, phrase in [
        (Alternating, "moves again"),
        (Mutating, "changed the position"),
        (scored(int), "draw is scored as a loss"),
        (scored(lambda z: 1 - z), "wrong player"),
        (scored(lambda z: 1), "expected outcome()"),
        (Boxes(left=tuple(range(11))), "expected sorted moves()"),
        (1, "lacks"),
    ]:
        rejects("uct-new-game", wrong, phrase)


def selection(o_index):
    def select(x_totals, visits, player, c):
        x, bonus = np.divide(x_totals, visits), np.sqrt(c * np.log(sum(visits)) / visits)
        return np.argmax(o_index(x, bonus) if player else x + bonus)

    return select


def test_o_may_take_the_lowest_lower_bound_of_xs_score():
    accepts("uct-one-view", selection(lambda x, bonus: -(x - bonus)))
    rejects("uct-one-view", selection(lambda x, bonus: x + bonus), "best for X")
    rejects("uct-one-view", selection(lambda x, bonus: -(x + bonus)), "put off by a large bonus")
    rejects("uct-one-view", selection(lambda x, bonus: 1 - x), "never explores")


def movers_value(tree, same_mover=lambda a, b: a == b):
    def worth(mean, below):
        if below is None:
            return mean
        value = movers_value(below, same_mover)
        return value if same_mover(below[0], tree[0]) else 1 - value

    return max(worth(*move) for move in tree[1])


def test_a_value_that_is_xs_already_is_not_turned_round_again():
    def tree_value(tree):
        player, moves = tree
        values = [abs(player - (tree_value(below) if below else mean)) for mean, below in moves]
        return min(values) if player else max(values)

    rejects("uct-tree-value", tree_value, "X's already")


def test_a_tree_is_read_as_minimax_by_whoever_moves():
    accepts("uct-tree-value", lambda tree: abs(tree[0] - movers_value(tree)))
    rejects("uct-tree-value", movers_value, "Give X's")

    def without_zeros(tree):
        tried = [(mean, below) for mean, below in tree[1] if mean]
        return abs(tree[0] - movers_value((tree[0], tried)))

    rejects("uct-tree-value", without_zeros, "expected")
    flips = lambda tree: abs(tree[0] - movers_value(tree, lambda a, b: False))  # noqa: E731
    rejects("uct-tree-value", flips, "need not alternate")
    rejects(
        "uct-tree-value", lambda tree: abs(tree[0] - max(m for m, _ in tree[1])), "root's means"
    )
