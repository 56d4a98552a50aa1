from dataclasses import astuple, dataclass
from fractions import Fraction as F

import pytest

from mclib import balance, games, search
from mclib.balance.graph import graph
from mclib.chapters.balance import battle
from tests.toys import Loss, Win

START = games.TicTacToe()
SOLVER = search.Minimax()
LINES = [
    *({f"{x}{y}" for x in "abc"} for y in "123"),
    *({f"{x}{y}" for y in "123"} for x in "abc"),
    {"a1", "b2", "c3"},
    {"a3", "b2", "c1"},
]


def among(moves):
    return dict.fromkeys(moves, F(1, len(moves)))


def win_or_block(s):
    def completing(player):
        def held(points):
            return all(s.owner(s.point(p)) == player for p in points)

        return [m for m in s.moves() if any(m in line and held(line - {m}) for line in LINES)]

    return among(completing(s.player) or completing(1 - s.player) or s.moves())


def centre_first(s):
    corners = [m for m in s.moves() if m in ("a1", "a3", "c1", "c3")]
    return among(["b2"] if "b2" in s.moves() else corners or s.moves())


def perfect(s):
    return among([m for m in s.moves() if SOLVER.value(s.play(m)) == SOLVER.value(s)])


def perfect_x(s):
    return perfect(s) if s.player == 0 else search.uniform(s)


@pytest.mark.parametrize(
    ("policy", "expected", "mean"),
    [
        (search.uniform, (0.27551096, 0.07074749, 0.09122815), F(817, 1260)),
        (win_or_block, (0.02275284, 0.01181425, 0.01298806), F(215, 378)),
        (centre_first, (0.19699484, 0.11525780, 0.11976333), F(11, 18)),
        (perfect_x, (0.12311947, 0.08819438, 0.10451507), None),
        (perfect, (0, 0, 0), F(1, 2)),
    ],
)
def test_tic_tac_toe_matches_independently_computed_figures(policy, expected, mean):
    found = balance.errors(START, policy)
    assert all(type(value) is F for value in astuple(found))
    assert astuple(found)[:3] == pytest.approx(expected, abs=5e-9)
    assert mean in (None, found.mean)


def test_a_float_policy_gives_floats():
    found = balance.errors(START, lambda s: dict.fromkeys(s.moves(), 1 / len(s.moves())))
    assert all(type(value) is float for value in astuple(found))
    assert astuple(found) == pytest.approx((0.27551096, 0.07074749, 0.09122815, 817 / 1260))


def game(table, **extras):
    """A game from {name: outcome, or (player, children)}; chance's children have weights."""

    @dataclass(frozen=True)
    class Toy:
        at: str = "start"

        @property
        def player(self):
            return table[self.at][0] if self.outcome() is None else 0

        def moves(self):
            return list(table[self.at][1]) if self.outcome() is None else []

        def chances(self):
            return table[self.at][1]

        def play(self, move):
            return Toy(move)

        def outcome(self):
            return None if isinstance(table[self.at], tuple) else table[self.at]

    for name, value in extras.items():
        setattr(Toy, name, value)
    return Toy()


def test_luck_is_no_error_and_a_roll_is_not_a_move():
    table = {
        "start": (0, ["coin", "loss"]),
        "coin": (games.CHANCE, {"win": F(1, 2), "reply": F(1, 2)}),
        "reply": (1, ["win", "loss"]),
        "win": 1,
        "loss": 0,
    }
    # V(start) = 1/2 and V(reply) = 0. From the start E[δ²] = 1/8 and the mean outcome is 3/8,
    # which two moves reach. From the reply E[δ²] = 1/2 and the mean outcome is 1/2.
    imbalance = (F(1, 8) ** 2 + F(1, 2) ** 2) / 2
    expected = balance.Errors((F(1, 8) + F(1, 2)) / 2, imbalance, imbalance, F(3, 8))
    assert balance.errors(game(table), search.uniform) == expected


def test_a_second_turn_and_a_declared_range():
    table = {"start": (0, ["again", "none"]), "again": (0, ["all", "none"]), "all": 8, "none": 0}
    found = balance.errors(game(table, outcome_range=(0, 8)), search.uniform)
    assert found == balance.Errors(32, (36 + 16) / 2, (36 + 16) / 2, 2)
    with pytest.raises(ValueError, match="outcome_range"):
        balance.errors(game(table), search.uniform)


def test_a_line_of_thousands_of_moves_needs_no_recursion():
    table = {"start": (0, [0]), 5000: 1} | {i: (i % 2, [i + 1]) for i in range(5000)}
    assert balance.errors(game(table), search.uniform) == balance.Errors(0, 0, 0, 1)


def test_the_mean_in_a_battle_is_the_compiled_solvers():
    start = battle.Battle.parse("AB./A.B", hit_points=1, rounds=2)
    found = balance.errors(start, battle.AGENTS["25% random"])
    assert found.mean == pytest.approx(battle.solve(start).mean["25% random"], abs=1e-12)


def test_a_built_in_game_is_walked_once():
    assert graph(games.TicTacToe()) is graph(games.TicTacToe())


def test_a_readers_game_is_measured_by_its_rules_as_they_are_now():
    prize = [1]

    class Prize(Win):
        def outcome(self):
            return prize[0] if self.over else None

    rules = games.Rules(
        moves=lambda s: [1],
        play=lambda s, move: s.fill(move),
        outcome=lambda s: prize[0] if s[0] else None,
        player=lambda s: 0,
    )
    for start in (Prize(), rules.at([0])):
        for prize[0] in (1, 0.5):
            assert balance.errors(start, search.uniform).mean == prize[0]
    assert balance.errors(Loss(), search.uniform).mean == 0


@pytest.mark.parametrize(
    ("position", "message"),
    [
        (game({"start": (0, ["win", "b"]), "b": (1, ["start"]), "win": 1}), "earlier position"),
        (game({"start": (0, ["win"]), "win": 1}, redeal=None), "hidden cards"),
        (game({"start": 1}), "no player has a move"),
        (games.Gomoku(), "too large"),
    ],
)
def test_games_without_a_measurable_error_are_refused(position, message):
    with pytest.raises(ValueError, match=message):
        balance.errors(position, search.uniform)


@pytest.mark.parametrize(
    ("policy", "kind", "message"),
    [
        ({"b2": 1}, TypeError, "must be a function"),
        (lambda s: s.moves()[0], TypeError, "must return"),
        (lambda s: dict.fromkeys(s.moves(), 1), ValueError, "sum to 1"),
        (lambda s: {"b2": 1}, ValueError, "'b2', which is illegal"),
    ],
)
def test_a_faulty_policy_is_told_its_fault(policy, kind, message):
    with pytest.raises(kind, match=message):
        balance.errors(START, policy)


def lopsided(s):
    """Probabilities whose denominators differ from one position to the next."""
    weights = {move: 1 + (s.stones(0) + 7 * i) % 11 for i, move in enumerate(s.moves())}
    return {move: F(weight, sum(weights.values())) for move, weight in weights.items()}


def test_unlike_denominators_give_exactly_what_the_definitions_do():
    start = START.play("a1").play("b2").play("c3")

    def V(s):
        return F(SOLVER.value(s))

    def expected(f, s, moves):
        if moves == 0 or s.outcome() is not None:
            return f(s)
        return sum(p * expected(f, s.play(move), moves - 1) for move, p in lopsided(s).items())

    states = [s for s in games.reachable(start) if s.outcome() is None]
    sums = (
        sum(expected(lambda t, s=s: (V(t) - V(s)) ** 2, s, 1) for s in states),
        sum((expected(V, s, 2) - V(s)) ** 2 for s in states),
        sum((expected(V, s, 9) - V(s)) ** 2 for s in states),
    )
    means = (total / len(states) for total in sums)
    assert balance.errors(start, lopsided) == balance.Errors(*means, expected(V, start, 9))


def test_one_float_among_fractions_gives_floats():
    def mixed(s):
        return dict.fromkeys(s.moves(), 1 / 9) if s == START else search.uniform(s)

    mean = balance.errors(START, mixed).mean
    assert (type(mean), mean) == (float, pytest.approx(817 / 1260))


@pytest.mark.parametrize(
    ("odds", "message"), [((F(1, 2), F(1, 3)), "sum to 1"), ((F(3, 2), F(-1, 2)), "at least 0")]
)
def test_fractions_that_are_no_probabilities_are_refused(odds, message):
    table = {"start": (0, ["win", "loss"]), "win": 1, "loss": 0}
    with pytest.raises(ValueError, match=message):
        balance.errors(game(table), lambda s: dict(zip(s.moves(), odds, strict=True)))
