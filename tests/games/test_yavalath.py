import pickle
from dataclasses import dataclass
from itertools import product
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mclib import games, search
from mclib.search import tactics

CELLS = {
    f"{'abcdefghi'[x]}{y + 1}": (x, y) for y, x in product(range(9), repeat=2) if abs(x - y) < 5
}
DIRECTIONS = [(1, 0), (0, 1), (1, 1)]


@dataclass(frozen=True)
class Plain:
    """The rules again, by walking along the lines from the last stone."""

    played: tuple = ()
    result: float | None = None

    @property
    def player(self):
        return len(self.played) % 2

    def moves(self):
        return [] if self.result is not None else [c for c in CELLS if c not in self.played]

    def outcome(self):
        return self.result

    def play(self, move):
        own, (x, y) = {CELLS[c] for c in self.played[self.player :: 2]}, CELLS[move]

        def reach(dx, dy):
            n = 1
            while (x + n * dx, y + n * dy) in own:
                n += 1
            return n - 1

        longest = max(1 + reach(dx, dy) + reach(-dx, -dy) for dx, dy in DIRECTIONS)
        full = 0.5 if len(self.played) == 60 else None
        result = 1 - self.player if longest > 3 else self.player if longest == 3 else full
        return Plain((*self.played, move), result)


def after(moves):
    position = games.Yavalath()
    for move in moves.split():
        position = position.play(move)
    return position


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.permutations(list(CELLS)), st.integers(0, 61), st.booleans())
def test_the_bitboards_agree_with_brute_force(order, length, careful):
    fast, plain = games.Yavalath(), Plain()
    for move in order[:length]:
        if plain.result is None and not (careful and plain.play(move).result is not None):
            fast, plain = fast.play(move), plain.play(move)
            assert (fast.player, fast.outcome()) == (plain.player, plain.outcome())
            assert list(fast.moves()) == plain.moves()
    losing = [move for move in plain.moves() if plain.play(move).result == plain.player]
    assert fast.winning_moves() == tactics.winning_moves(plain)
    assert fast.losing_moves() == losing
    assert fast.non_losing_moves() == [move for move in plain.moves() if move not in losing]
    assert fast.safe_moves() == (tactics.safe_moves(plain) if plain.moves() else [])


@pytest.mark.parametrize(
    ("moves", "outcome"),
    [
        ("a1 e9 b1 i9 c1", 0),
        ("a1 e9 b1 i9 d1 g9 c1", 1),
        ("a1 e9 b1 i9 d1 g9 e1 i5 c1", 1),  # five
        ("a1 e9 b1 i9 d1 g9 c2 i5 c3 i7 c1", 1),  # a four and a three with one stone
        ("e9 a1 i9 b2 g9 d4 i5 c3", 0),
        ("h5 a1 i5 c1 b6", None),  # no line wraps
    ],
)
def test_four_wins_and_three_loses(moves, outcome):
    assert after(moves).outcome() == outcome


@pytest.mark.parametrize(
    ("moves", "safe"),
    [
        ("a1 e5 b1 i9 d1", 1),
        ("a1 c2 b1 c3 d1", 56),  # the block would make three
        ("a1 e9 b1 i9 d4 g9 d3 i5 d1", 52),  # two threats
        ("a1 e9 b1 f9 d1 h9", 1),  # a win comes before a block
    ],
)
def test_safe_moves_under_threat(moves, safe):
    assert after(moves).safe_moves() == tactics.safe_moves(Plain(tuple(moves.split())))
    assert len(after(moves).safe_moves()) == safe


def test_a_full_board_is_a_draw():
    def fill(sides):
        if sum(map(len, sides)) == 61:
            return sides if len(sides[0]) == 31 else None
        x, y = cell = list(CELLS.values())[sum(map(len, sides))]
        for side, own in enumerate(sides):
            lines = ({(x - dx, y - dy), (x - 2 * dx, y - 2 * dy)} for dx, dy in DIRECTIONS)
            grown = [held | {cell} if i == side else held for i, held in enumerate(sides)]
            if not any(line <= own for line in lines) and (found := fill(grown)):
                return found
        return None

    sides, position = fill([set(), set()]), games.Yavalath()
    for _ in CELLS:
        position = position.play(
            next(move for move in position.moves() if CELLS[move] in sides[position.player])
        )
    assert (position.outcome(), position.moves()) == (0.5, ())


def test_it_is_a_position():
    assert "kept to the protocol" in games.check(games.Yavalath(), games=5)
    assert {after("a1 e5 b1"), after("b1 e5 a1"), after("A1 e5 b1")} == {after("a1 e5 b1")}
    assert after("a1 e5") != after("e5 a1")
    assert pickle.loads(pickle.dumps(after("a1 e5"))) == after("a1 e5")


def test_a_position_with_the_colours_swapped_is_another_and_has_its_own_value():
    x_to_win = after("a1 e9 b1 f9 d1 i5")  # c1 makes four
    swapped = repr(x_to_win).translate(str.maketrans("XO", "OX"))
    o_to_win, solver = games.Yavalath.parse(swapped), search.Minimax()
    assert o_to_win != x_to_win
    assert (solver.value(x_to_win), solver.value(o_to_win)) == (1, 0)


@pytest.mark.parametrize(
    ("moves", "cause"),
    [("a6", "off the board"), ("e5 e5", "taken"), ("a1 e9 b1 i9 c1 e5", "game is over")],
)
def test_an_illegal_move_is_refused(moves, cause):
    with pytest.raises(ValueError, match=cause):
        after(moves)


def test_the_picture_has_every_cell_with_its_shade_and_label():
    picture = after("e5").svg(labels={"a1": "<b>"}, fills={"a1": "red"})
    cells = {g.get("data-move"): g for g in ElementTree.fromstring(picture).findall("{*}g")}
    assert list(cells) == list(CELLS)
    assert (cells["a1"][0].get("fill"), cells["a1"][1].text) == ("red", "<b>")
    assert cells["e5"].find("{*}circle").get("stroke-width")
    with pytest.raises(ValueError, match="'a9' is not one"):
        after("").svg(fills={"a9": "red"})


def test_a_subclass_keeps_its_attributes_and_is_told_apart_by_them():
    class Labelled(games.Yavalath):
        def __init__(self, label):
            super().__init__()
            self.label = label

    assert Labelled(1).play("a1").label == 1
    assert Labelled(1).play("a1") == Labelled(1).play("a1") != Labelled(2).play("a1")
