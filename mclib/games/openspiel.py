"""OpenSpiel's games as positions. OpenSpiel itself is loaded when the first one is made."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import Any, Self

from numpy.random import Generator

from mclib._validate import optional, whole
from mclib.games import openspiel_drawing
from mclib.games.openspiel_loading import Rules as _Rules
from mclib.games.openspiel_loading import load, set_up
from mclib.games.position import CHANCE

# In these games no two legal actions print alike, so one can be named without naming the rest.
_DISTINCT = frozenset({"chess", "connect_four", "go", "gomoku", "havannah", "hex", "tic_tac_toe"})


class _Moves(Sequence[str]):
    """The legal actions' strings, each made when it is first wanted: a playout needs only one."""

    __slots__ = ("_all", "_distinct", "_state", "actions", "known")

    def __init__(self, state: Any, distinct: bool) -> None:
        self._state, self._distinct = state, distinct
        self._all: tuple[str, ...] | None = None
        self.actions: list[int] = state.legal_actions()
        self.known: dict[str, int] = {}

    def all(self) -> tuple[str, ...]:
        if self._all is None:
            state, player = self._state, self._state.current_player()
            names = [state.action_to_string(player, action) for action in self.actions]
            if len(set(names)) < len(names):
                counts, pairs = Counter(names), zip(names, self.actions, strict=True)
                names = [f"{name} #{a}" if counts[name] > 1 else name for name, a in pairs]
            self._all, self.known = tuple(names), dict(zip(names, self.actions, strict=True))
        return self._all

    def __getitem__(self, i: Any) -> Any:
        if self._all is not None or not self._distinct or isinstance(i, slice):
            return self.all()[i]
        name = self._state.action_to_string(self.actions[i])
        self.known[name] = self.actions[i]
        return name

    def __len__(self) -> int:
        return len(self.actions)

    def __iter__(self) -> Iterator[str]:
        return iter(self.all())

    def __contains__(self, move: object) -> bool:
        return isinstance(move, str) and (move in self.known or move in self.all())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Moves | tuple | list) and self.all() == tuple(other)

    def __hash__(self) -> int:
        return hash(self.all())

    def __reduce__(self) -> tuple[object, ...]:
        return tuple, (self.all(),)

    def __repr__(self) -> str:
        return repr(self.all())


class OpenSpiel:
    """The start of a two-player, turn-based, zero-sum game from OpenSpiel.

    Parameters go in the name, as in "havannah(board_size=4)". Chess may start from a `fen`.

    Players keep OpenSpiel's numbers. So **in chess player 0 is Black**, as on our other boards,
    and White, who starts, is player 1: an outcome of 1 means that Black has won. A game scored
    from -1 to 1 gives 0, ½ or 1; any other keeps its own units, within `outcome_range`.

    A move is OpenSpiel's string for an action. Where two legal actions print alike, each gets its
    number as well, as in "pass #3". Positions are equal only if the same moves led to them, since
    rules on repetition can give two like boards different futures.

    >>> game = OpenSpiel("chess").play("f3").play("e5").play("g4")
    >>> game.player, game.winning_moves(), game.play("Qh4#").outcome()
    (0, ['Qh4#'], 1.0)
    """

    __slots__ = ("_fen", "_history", "_moves", "_player", "_rules", "_state")
    _rules: _Rules
    _fen: str | None
    _state: Any
    _player: int  # OpenSpiel's, which is below CHANCE once the game is over
    _moves: _Moves | None
    _history: tuple[int, ...] | None

    def __new__(cls, name: str, *, fen: str | None = None) -> Self:
        if not isinstance(name, str):
            raise TypeError(f"name must be a string such as 'chess', not {name!r}")
        rules = load(name.strip())
        if rules.hidden and cls not in (OpenSpiel, _HiddenCards):
            raise TypeError(
                f"{cls.__name__} cannot change the rules of {rules.kind}, which has hidden "
                "information; write a position that holds an OpenSpiel one instead"
            )
        kind: Any = _HiddenCards if rules.hidden else cls
        return kind._at(rules, fen, set_up(rules, fen))

    @classmethod
    def _at(cls, rules: _Rules, fen: str | None, state: Any) -> Self:
        position = object.__new__(cls)
        position._rules, position._fen, position._state = rules, fen, state
        position._player, position._moves, position._history = state.current_player(), None, None
        return position

    @property
    def player(self) -> int:
        """Who moves: 0, 1 or `CHANCE`. It is 0 once the game is over."""
        return self._player if self._player >= CHANCE else 0

    @property
    def outcome_range(self) -> tuple[float, float]:
        """Player 0's lowest and highest outcome."""
        return self._rules.span

    @property
    def state(self) -> Any:
        """A copy of the `pyspiel.State`, which is yours to change."""
        return self._state.clone()

    def moves(self) -> _Moves:
        """The legal moves, as a sequence of strings; none once the game is over."""
        if self._moves is None:
            self._moves = _Moves(self._state, self._rules.kind in _DISTINCT)
        return self._moves

    def chances(self) -> dict[str, float]:
        """Each move's probability, at a chance node."""
        if self._player != CHANCE:
            raise ValueError(f"only a chance node has chances, and here: {self.status()}")
        odds, moves = dict(self._state.chance_outcomes()), self.moves()
        return {move: odds[action] for move, action in zip(moves, moves.actions, strict=True)}

    def outcome(self) -> float | None:
        """Player 0's score, or None while the game goes on."""
        return None if self._player >= CHANCE else self._score(self._state.returns()[0])

    def _score(self, returned: float) -> float:
        return (returned + 1) / 2 if self._rules.win_or_lose else returned

    def play(self, move: str) -> Self:
        """The position after `move`."""
        moves = self.moves()
        if move not in moves:
            move = self._legal(move)
        return self._at(self._rules, self._fen, self._state.child(moves.known[move]))

    def _legal(self, move: object) -> str:
        """The legal move that a typed one means."""
        if not isinstance(move, str):
            raise TypeError(f"a move is one of the strings that moves() lists, not {move!r}")
        if self.outcome() is not None:
            raise ValueError(f"{move!r} cannot be played: the game is over ({self.status()})")
        if move.strip() in self.moves():
            return move.strip()
        nearest = get_close_matches(move, self.moves().all(), cutoff=0)
        raise ValueError(f"{move!r} is not a legal move; the nearest in moves() are {nearest}")

    def winning_moves(self) -> list[str]:
        """The moves that end the game with the best possible outcome for the player to move."""
        moves, best = self.moves(), self._rules.span[self._player == 0]
        children = enumerate(map(self._state.child, moves.actions))
        ends = ((i, child.returns()[0]) for i, child in children if child.is_terminal())
        return [moves[i] for i, returned in ends if self._score(returned) == best]

    def uniform_playout(self, rng: Generator) -> float | None:
        """The outcome of a random game played in C++, or None where C++ cannot be used."""
        if not self._rules.brief or self._player <= CHANCE:  # it must start at a player's turn
            return None
        # Python cannot call OpenSpiel's playout, but a search of one iteration is just that.
        pyspiel, game = optional("pyspiel"), self._rules.game
        playout = pyspiel.RandomRolloutEvaluator(1, int(rng.random() * 2**31))
        bot = pyspiel.MCTSBot(game, playout, 0, 1, 1, False, 0, False)
        reward = bot.mcts_search(self._state).total_reward  # of the player to move
        return self._score(game.utility_sum() - reward if self._player else reward)

    def status(self) -> str:
        """Who is to move, or how the game ended."""
        sides = openspiel_drawing.SIDES.get(self._rules.kind, ("Player 0", "Player 1"))
        outcome = self.outcome()
        if outcome is None:
            return f"{(*sides, 'Chance')[self._player]} to move"
        if self._rules.win_or_lose and outcome in (0, 0.5, 1):
            return "Drawn" if outcome == 0.5 else f"{sides[outcome == 0]} has won"
        return f"{sides[0]} scores {outcome:g}"

    def svg(
        self,
        *,
        caption: str | None = None,
        labels: Mapping[str, str] | None = None,
        fills: Mapping[str, str] | None = None,
    ) -> str:
        """Chess, Havannah or Go as SVG. `labels` and `fills` are keyed by cell, such as "e4"."""
        draw = openspiel_drawing.BOARDS.get(self._rules.kind)
        if draw is None:
            raise ValueError(f"{self._rules.kind} has no picture; print the position instead")
        history = self._key()[2]
        before = _replay(self._rules.name, self._fen, history[:-1])._state
        return draw(self._state, before, caption or self.status(), labels or {}, fills or {})

    @property
    def _repr_svg_(self) -> Callable[[], str]:
        """Absent where there is no picture, so that notebooks and widgets fall back on text."""
        if self._rules.kind not in openspiel_drawing.BOARDS:
            raise AttributeError("_repr_svg_")
        return self.svg

    def _key(self) -> tuple[str, str | None, tuple[int, ...]]:
        if self._history is None:
            self._history = tuple(self._state.history())
        return self._rules.full_name, self._fen, self._history

    def __eq__(self, other: Any) -> bool:
        return type(other) is type(self) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key()[2])

    def __reduce__(self) -> tuple[object, ...]:
        return _replay, (self._rules.name, self._fen, self._key()[2], type(self))

    def __repr__(self) -> str:
        return f"{str(self._state).rstrip()}\n{self.status()}".lstrip("\n")


class _HiddenCards(OpenSpiel):
    """A game in which a player does not see everything. Searchers know it by its `redeal`."""

    __slots__ = ()

    def view(self, player: int) -> str:
        """All that `player` has seen."""
        player = whole("player (0 or 1)", player, least=0, most=1)
        if not self._rules.game.get_type().provides_information_state_string:
            raise self._cannot("say what a player has seen")
        return self._state.information_state_string(player)

    def redeal(self, player: int, rng: Generator) -> Self:
        """A random position that looks the same to `player`."""
        pyspiel, seen = optional("pyspiel"), self.view(player)
        sampler = pyspiel.UniformProbabilitySampler(int(rng.integers(2**31)), 0.0, 1.0)
        try:
            state = self._state.resample_from_infostate(player, sampler)
        except pyspiel.SpielError:
            raise self._cannot("redeal it") from None
        other = self._at(self._rules, self._fen, state)
        if other.view(player) != seen:
            raise self._cannot("redeal it faithfully")
        return other

    def _cannot(self, what: str) -> ValueError:
        return ValueError(
            f"{self._rules.kind} has hidden information and OpenSpiel cannot {what}, so a search "
            "would have to peek; choose a game that it can redeal, such as 'leduc_poker'"
        )


def _replay(name: str, fen: str | None, history: Sequence[int], kind: Any = None) -> OpenSpiel:
    start = OpenSpiel(name, fen=fen)
    state = start.state
    for action in history:
        state.apply_action(action)
    return (kind or start)._at(start._rules, fen, state)
