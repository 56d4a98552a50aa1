"""A playout policy with weights to learn: a softmax over the features of each move."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any
from uuid import uuid4

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from mclib._validate import overridden, settle, whole
from mclib.balance import twin
from mclib.games.inarow import TicTacToe
from mclib.games.position import CHANCE, Move, Position, illegal, legal_moves, outcome_of
from mclib.search.one_game import MAX_MOVES, endless, random_move

Array = NDArray[np.float64]
Features = Callable[[Any, Any], Any]
MAX_GAMES = 10**6  # their sums of ψ fill 16 MB for each feature


@lru_cache(maxsize=100_000, typed=True)
def _table(features: Features, family: int, position: Any) -> tuple[Sequence[Move], Array]:
    moves = legal_moves(position)
    rows = [features(position, move) for move in moves]
    try:
        phi = np.array(rows, dtype=float)
    except (TypeError, ValueError):
        phi = np.empty(0)
    if phi.ndim != 2 or not np.isfinite(phi).all():
        raise ValueError(
            "features(position, move) must give the same number of finite numbers for every "
            f"move, and gave {rows!r:.200} in\n{position!r}"
        )
    phi.flags.writeable = False  # it is remembered
    return moves, phi


@dataclass(frozen=True, eq=False)
class Softmax:
    """The policy π(s, a) ∝ exp(φ(s, a) · θ), where φ(s, a) is `features(position, move)`.

    A policy remembers its features, and shares them with those that `train` or `replace` makes
    from it. So make a new `Softmax` after changing anything that the features or the rules read.

    >>> from mclib.games import TicTacToe
    >>> likes_centre = Softmax(lambda position, move: [move == "b2"], [np.log(8)])
    >>> round(likes_centre(TicTacToe())["b2"], 6)
    0.5
    """

    features: Features
    theta: Array
    _family: int = field(default_factory=lambda: uuid4().int, repr=False, kw_only=True)

    def __post_init__(self) -> None:
        theta = np.array(self.theta, dtype=float)
        if theta.ndim != 1 or not np.isfinite(theta).all():
            raise ValueError(f"theta must list one finite weight for each feature, not {theta}")
        settle(self, theta=theta)

    def table(self, position: Any) -> tuple[Sequence[Move], Array]:
        """The moves that the policy may play, and their features, shaped (moves, features)."""
        moves, phi = _table(self.features, self._family, position)
        if phi.shape[1] != len(self.theta):
            raise ValueError(
                f"a move has {phi.shape[1]} features and theta has {len(self.theta)} weights; "
                "give one weight for each feature"
            )
        return moves, phi

    def look(self, position: Position) -> tuple[Sequence[Move], Array, Array]:
        """Each move with its probability π(s, a) and with ψ(s, a), the gradient of ln π(s, a)."""
        moves, phi = self.table(position)  # phi is shaped (moves, features)
        preference = phi @ self.theta  # one number for each move
        weight = np.exp(preference - preference.max())  # the shift cancels, and avoids overflow
        pi = weight / weight.sum()
        psi = phi - pi @ phi  # each move's features, less their mean under the policy
        return moves, pi, psi

    def __call__(self, position: Position) -> dict[Move, float]:
        moves, pi, _ = self.look(position)
        return dict(zip(moves, pi.tolist(), strict=True))

    def playouts(self, position: Position, n: int, rng: Generator) -> tuple[Array, Array]:
        """Play `n` games. Give their outcomes z, and each player's sum of ψ: (n, 2, features)."""
        require_softmax(self)
        n = whole("n", n, most=MAX_GAMES)
        width = len(self.theta)
        usual = type(self) is Softmax and type(rng) is Generator
        if usual and type(position) is TicTacToe and width <= twin.MAX_FEATURES:
            layout = twin.layout(self.features, self._family, width)
            return layout.playouts(position, n, self.table, self.theta, rng)

        z, sums = np.empty(n), np.zeros((n, 2, width))
        seen: dict[Position, tuple[Sequence[Move], Array, Array]] = {}
        for game in range(n):
            now = position
            for _ in range(MAX_MOVES):
                if (outcome := outcome_of(now)) is not None:
                    break
                if now.player == CHANCE:
                    now = now.play(random_move(now, rng))
                    continue
                if now not in seen:
                    moves, pi, psi = self.look(now)
                    if strays := set(moves).difference(now.moves()):
                        raise illegal(now, min(strays, key=repr), "the playout policy")
                    seen[now] = moves, pi.cumsum()[:-1], psi  # cut 0 to 1 into the moves' shares
                moves, edges, psi = seen[now]
                drawn = int(edges.searchsorted(rng.random(), side="right"))
                sums[game, int(now.player)] += psi[drawn]
                now = now.play(moves[drawn])
            else:
                raise endless()
            z[game] = outcome
        return z, sums


def require_softmax(policy: Softmax) -> None:
    """Raise if a subclass plays by other probabilities than those whose gradients `look` gives."""
    if overridden(policy, ("__call__",), since="look"):
        raise TypeError(
            f"{type(policy).__name__} replaces __call__, which playouts and learners do not use; "
            "replace look or table instead"
        )
