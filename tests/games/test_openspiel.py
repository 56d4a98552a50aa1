import pickle
import random
import subprocess
import sys
from collections import Counter
from functools import cache
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest

from mclib import games, search
from mclib.games import OpenSpiel
from mclib.games.openspiel import _DISTINCT, _Moves
from mclib.search import budget, one_game

pytest.importorskip("pyspiel")


def after(position, *moves):
    for move in moves:
        position = position.play(move)
    return position


def point(action):
    row, column = map(int, action.strip("xo()").split(","))
    return f"{'abcdefghijklmno'[column]}{row + 1}"


@pytest.mark.parametrize(
    ("ours", "name", "translate", "n"),
    [
        (games.TicTacToe(), "tic_tac_toe", point, 1500),
        (games.ConnectFour(), "connect_four", lambda action: "abcdefg"[int(action[1])], 1000),
        (games.Gomoku(size=6), "gomoku(size=6)", point, 150),
        (games.Gomoku(size=9), "gomoku(size=9)", point, 50),
        (games.Gomoku(), "gomoku", point, 10),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_our_games_agree_with_openspiels(ours, name, translate, n):
    rng, translate, outcomes = random.Random(1), cache(translate), set()
    for _ in range(n):
        mine, theirs = ours, OpenSpiel(name)
        while theirs.outcome() is None:
            assert (mine.player, mine.outcome()) == (theirs.player, None)
            assert sorted(mine.moves()) == sorted(map(translate, theirs.moves()))
            move = rng.choice(theirs.moves())
            mine, theirs = mine.play(translate(move)), theirs.play(move)
        assert (mine.outcome(), mine.moves()) == (theirs.outcome(), theirs.moves())
        outcomes.add(mine.outcome())
    assert outcomes >= {0, 1}


@pytest.mark.parametrize(
    "name",
    ["havannah(board_size=3)", "go(board_size=3)", "pig(winscore=8)", "leduc_poker", "chess"],
)
def test_it_keeps_to_the_protocol(name):
    assert "kept to the protocol" in games.check(OpenSpiel(name), games=1 if name == "chess" else 5)


def test_in_chess_player_0_is_black():
    mate = after(OpenSpiel("chess"), "f3", "e5", "g4", "Qh4#")
    assert (OpenSpiel("chess").player, mate.outcome(), mate.status()) == (1, 1, "Black has won")


def test_a_search_mates_from_a_fen():
    position = OpenSpiel("chess", fen="7k/8/6K1/8/8/8/8/R7 w - - 0 1")
    assert position.winning_moves() == ["Ra8#"]
    assert search.uct(position, iterations=50, solver=True, seed=1).move == "Ra8#"
    assert pickle.loads(pickle.dumps(position.play("Ra7"))) == position.play("Ra7")
    assert position != OpenSpiel("chess")


def test_like_boards_with_different_futures_are_not_equal():
    shuffle = ["Nf3", "Nf6", "Ng1", "Ng8"]
    start, again = OpenSpiel("chess"), after(OpenSpiel("chess"), *shuffle)
    assert (after(start, *shuffle).outcome(), after(again, *shuffle).outcome()) == (None, 0.5)
    assert start != again
    assert {again, after(start, *shuffle)} == {again}
    assert OpenSpiel("go(komi=0.5)") != OpenSpiel("go") == OpenSpiel("go(board_size=19)")


def test_actions_that_print_alike_are_told_apart():
    names = {0: "pass", 3: "pass", 4: "bid"}
    state = SimpleNamespace(
        legal_actions=lambda: list(names),
        current_player=lambda: 0,
        action_to_string=lambda player, action: names[action],
    )
    moves = _Moves(state, distinct=False)
    assert moves[1] == "pass #3"
    assert moves.known == {"pass #0": 0, "pass #3": 3, "bid": 4}


def test_the_underlying_state_is_a_copy():
    position = OpenSpiel("tic_tac_toe")
    position.state.apply_action(4)
    assert len(position.moves()) == 9


def test_cards_are_dealt_at_chance_nodes_and_scored_in_chips():
    start = OpenSpiel("kuhn_poker")
    assert start.player == games.CHANCE
    assert list(start.chances().values()) == pytest.approx([1 / 3] * 3)
    assert start.outcome_range == (-2, 2)
    assert after(start, "Deal:0", "Deal:2", "Bet", "Bet").outcome() == -2


def test_a_search_never_reads_the_hidden_card():
    one, other = (after(OpenSpiel("kuhn_poker"), "Deal:1", f"Deal:{card}") for card in (0, 2))
    assert one.view(0) == other.view(0)
    assert one.view(1) != other.view(1)
    rng = np.random.default_rng(1)
    assert {one.redeal(0, rng) for _ in range(40)} == {one, other}
    assert search.flat_mc(one, iterations=99, seed=1) == search.flat_mc(
        other, iterations=99, seed=1
    )


@pytest.mark.parametrize("searcher", [search.flat_mc, search.uct])
def test_a_game_that_cannot_be_redealt_is_not_searched(searcher):
    with pytest.raises(ValueError, match="hidden"):
        searcher(OpenSpiel("phantom_ttt"), iterations=10, seed=1)


@pytest.mark.parametrize(
    ("name", "fen", "cause"),
    [
        ("catch", None, "not for two players"),
        ("kuhn_poker(players=3)", None, "3 players"),
        ("matrix_rps", None, "do not take turns"),
        ("sheriff", None, "not the other's loss"),
        ("Havanna", None, "nearest is 'havannah'"),
        ("go(sides=3)", None, "cannot load"),
        ("havannah(board_size=-1)", None, "board_size cannot be negative"),
        ("go(board_size=25)", None, "cannot load.*'board_size': 19"),
        ("hex(board_size=0)", None, "cannot load"),
        ("hex(board_size=100000)", None, "board_size is limited to 100"),
        ("go(board_size=9", None, "cannot load"),
        ("chess", "7k/8/6K1/8/8/8/8/7R w - - 0 1", "a king can be taken"),
        ("chess", "P6k/8/6K1/8/8/8/8/R7 w - - 0 1", "a pawn stands"),
        ("chess", "4k3/8/8/8/8/8/8/R2K3R w KQ - 0 1", "castling right K"),
        ("chess", "7k/8/6K1/3P4/8/8/8/R7 w - e6 0 1", "no pawn has just passed e6"),
        ("go", "8/8", "position of chess"),
        ("chess", "", "not a FEN"),
        ("chess", "8/8/8/8/8/8/8/R7 w - - 0 1", "one king a side"),
        ("chess", "7k/8/6K1/8/8/8/8/R7 x - - 0 1", "FEN"),
    ],
)
def test_an_unsuitable_game_is_refused(name, fen, cause):
    with pytest.raises(ValueError, match=cause):
        OpenSpiel(name, fen=fen)


def test_a_fen_keeps_its_castling_and_en_passant():
    moves = OpenSpiel("chess", fen="r3k3/8/8/3Pp3/8/8/8/4K2R w Kq e6 0 2").moves()
    assert {"O-O", "dxe6"} <= set(moves)


def test_an_illegal_move_is_refused():
    with pytest.raises(ValueError, match="not a legal move.*Nf3"):
        OpenSpiel("chess").play("nf3")
    with pytest.raises(ValueError, match="game is over"):
        after(OpenSpiel("chess"), "f3", "e5", "g4", "Qh4#", "a3")
    with pytest.raises(TypeError, match="strings"):
        OpenSpiel("chess").play(12)


def test_openspiel_is_loaded_only_on_request():
    code = (
        "import sys, mclib.games; assert 'pyspiel' not in sys.modules; "
        "sys.modules['pyspiel'] = None; mclib.games.OpenSpiel('chess')"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert 'pip install ".[games]"' in done.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("name", "moves", "described"),
    [
        ("havannah(board_size=4)", ["b1", "g5", "d7"], "X on b1 d7. O on g5. O to move"),
        ("go(board_size=9)", ["B j2", "W a9"], "X on j2. O on a9. X to move"),
        ("chess", ["e4"], "4P3/8/PPPP1PPP"),
    ],
)
def test_the_picture_shows_the_position(name, moves, described):
    position = after(OpenSpiel(name), *moves)
    assert described in ElementTree.fromstring(position._repr_svg_()).get("aria-label")
    assert "&lt;b&gt;" in position.svg(labels={"c3": "<b>"})


def test_other_games_show_as_text():
    assert not hasattr(OpenSpiel("tic_tac_toe"), "_repr_svg_")
    assert repr(OpenSpiel("tic_tac_toe").play("x(1,1)")) == "...\n.x.\n...\nPlayer 1 to move"


@pytest.mark.parametrize("name", sorted(_DISTINCT))
def test_a_move_named_alone_has_the_name_that_it_has_in_the_list(name):
    position, rng = OpenSpiel(name), random.Random(1)
    for _ in range(5):
        alone = [position.moves()[i] for i in range(len(position.moves()))]
        assert alone == list(position.moves())
        position = position.play(rng.choice(alone))


def outcomes(position, n, policy=None):
    rng = np.random.default_rng(1)
    return Counter(search.playout(position, rng, policy) for _ in range(n))


def assert_shares(found, exact):
    n = found.total()
    assert found.keys() == exact.keys()
    for outcome, p in exact.items():
        assert abs(found[outcome] / n - p) < 4 * (p * (1 - p) / n) ** 0.5


def test_playouts_in_cpp_give_the_exact_odds_of_tic_tac_toe():
    found = outcomes(OpenSpiel("tic_tac_toe"), 20_000)
    assert_shares(found, {1: 737 / 1260, 0: 121 / 420, 0.5: 8 / 63})


def test_playouts_in_cpp_deal_the_cards_first_and_score_in_chips():
    # Two chips are at stake after bet-bet (1/4) and pass-bet-bet (1/8), and either side wins them.
    # Player 0 wins one after bet-pass (1/4) and half of pass-pass (1/4), and else loses one.
    found = outcomes(OpenSpiel("kuhn_poker"), 20_000)
    assert_shares(found, {2: 3 / 16, -2: 3 / 16, 1: 3 / 8, -1: 1 / 4})


@pytest.mark.parametrize(
    ("name", "fen", "plies", "n"),
    [
        ("hex(board_size=3)", None, 1, 1500),
        ("havannah(board_size=3)", None, 0, 600),
        ("chess", "7k/8/6K1/8/8/8/8/Q7 b - - 92 80", 0, 600),
        ("othello", None, 55, 600),
        ("breakthrough(rows=5,columns=3)", None, 1, 600),
        ("go(board_size=3,komi=0.5)", None, 1, 600),
        ("backgammon", None, 2, 30),
        ("pig(winscore=10)", None, 1, 1000),
        ("leduc_poker", None, 3, 1500),
    ],
)
def test_playouts_in_cpp_agree_with_plain_ones(name, fen, plies, n):
    position, rng = OpenSpiel(name, fen=fen), np.random.default_rng(1)
    for _ in range(plies):
        position = position.play(one_game.random_move(position, rng))
    assert position._rules.brief
    quick, plain = outcomes(position, 4 * n), outcomes(position, n, search.uniform)
    assert len(quick) > 1
    for outcome in quick | plain:
        p = (quick[outcome] + plain[outcome]) / (5 * n)
        error = (p * (1 - p) * (1 / n + 1 / (4 * n))) ** 0.5
        assert abs(quick[outcome] / (4 * n) - plain[outcome] / n) < 4 * error


@pytest.mark.parametrize("searcher", [search.uct, search.flat_mc])
def test_a_seed_repeats_a_search(searcher):
    game = OpenSpiel("hex(board_size=3)")
    first, again, other = (searcher(game, iterations=300, seed=seed) for seed in (1, 1, 2))
    assert first == again
    assert first.values != other.values


def test_a_subclass_with_other_rules_is_played_by_them():
    class AlwaysDrawn(OpenSpiel):
        def outcome(self):
            return None if super().outcome() is None else 0.5

    assert outcomes(AlwaysDrawn("hex"), 3) == {0.5: 3}


class Misere(OpenSpiel):
    def outcome(self):
        return None if super().outcome() is None else 1 - super().outcome()


def test_a_subclass_is_another_game_and_stays_so_when_it_is_sent_to_a_worker():
    position = Misere("tic_tac_toe")
    assert position != OpenSpiel("tic_tac_toe")
    for move in ("x(0,0)", "o(1,0)", "x(0,1)", "o(1,1)"):
        position = position.play(move)
    assert pickle.loads(pickle.dumps(position)).play("x(0,2)").outcome() == 0


def test_a_subclass_of_a_game_with_hidden_cards_is_refused():
    with pytest.raises(TypeError, match="Misere cannot change the rules of kuhn_poker"):
        Misere("kuhn_poker")


def test_a_playout_in_cpp_looks_at_the_clock(monkeypatch):
    finished = []
    with budget.time_limit(1):
        monkeypatch.setattr(budget, "now", lambda: float("inf"))
        finished.append(outcomes(OpenSpiel("hex"), 1))
    assert not finished


def test_an_endless_game_is_still_an_error(monkeypatch):
    monkeypatch.setattr(one_game, "MAX_MOVES", 500)
    with pytest.raises(ValueError, match="may never end"):
        outcomes(OpenSpiel("pig(winscore=1000000,horizon=100000000)"), 1)


def test_a_game_that_runs_out_of_moves_is_an_error_and_no_crash():
    with pytest.raises(ValueError, match="no moves"):
        outcomes(OpenSpiel("hex(num_rows=1,num_cols=3)"), 1)
