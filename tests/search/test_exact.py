from fractions import Fraction
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mclib import games, search
from tests.toys import Guess, Loop, Loss, Nim, Tree, Win, coin, turn


@cache
def unpruned(position):
    if position.outcome() is not None:
        return Fraction(position.outcome())
    values = [unpruned(position.play(move)) for move in position.moves()]
    if position.player == games.CHANCE:
        return sum(values) / len(values)
    return min(values) if position.player else max(values)


@pytest.mark.parametrize(
    ("columns", "rows", "k", "value"), [(3, 3, 3, 0.5), (4, 3, 3, 1), (4, 4, 3, 1), (4, 4, 4, 0.5)]
)
def test_small_boards_have_their_known_values(columns, rows, k, value):
    assert search.minimax(games.InARow(columns=columns, rows=rows, k=k)) == value


def test_pruning_and_the_table_change_no_tic_tac_toe_value():
    solver = search.Minimax()
    assert all(solver.value(s) == unpruned(s) for s in games.reachable(games.TicTacToe()))


trees = st.recursive(
    st.integers(-3, 3),
    lambda below: st.tuples(
        st.sampled_from([0, 1, games.CHANCE]),
        st.lists(below, min_size=1, max_size=3).map(lambda nodes: tuple(enumerate(nodes))),
    ),
    max_leaves=40,
)


@given(trees)
def test_pruning_changes_no_value_with_dice_and_extra_turns(node):
    solver = search.Minimax()
    assert all(solver.value(s) == unpruned(s) for s in games.reachable(Tree(node, (-3, 3))))


def test_a_chance_node_gives_an_exact_fraction():
    assert search.minimax(Tree(turn(games.CHANCE, a=1, b=0, c=coin(0.5, 0)))) == Fraction(5, 12)


def test_a_long_game_needs_no_recursion():
    assert search.minimax(Nim(5001, most=1)) == 1
    assert search.minimax(Nim(4000)) == 0


def test_a_quick_win_on_a_large_board_is_found():
    assert search.minimax(games.gomoku_trap().play("f3")) == 0


@pytest.mark.parametrize(
    ("position", "cause"),
    [
        (games.Gomoku(), "too large"),
        (games.ConnectFour(), "too large"),
        (Loop(), "earlier position"),
        (Guess(0), "hidden cards"),
        (Tree(turn(0, a=30)), "outcome_range"),
    ],
    ids=["gomoku", "connect-four", "cycle", "cards", "points"],
)
def test_what_cannot_be_solved_is_refused(position, cause):
    with pytest.raises(ValueError, match=cause):
        search.minimax(position)


def test_the_limit_can_be_set():
    with pytest.raises(ValueError, match="limit of 50 positions"):
        search.minimax(Nim(4000), limit=50)


def test_a_solver_tells_apart_two_games_whose_positions_are_equal_tuples():
    solver = search.Minimax()
    assert (solver.value(Win()), solver.value(Loss())) == (1, 0)
