"""Playouts by a softmax policy, over a game held in arrays with a row for each position.

Player 0 moves in the even rows, and player 1 in the odd ones.
"""

import numpy as np
from numpy.random import Generator

from mclib.kernels.compiling import kernel


@kernel(error_model="numpy")
def play(
    start: int,
    game: int,
    now: int,
    counts: np.ndarray,
    outcomes: np.ndarray,
    children: np.ndarray,
    phi: np.ndarray,
    theta: np.ndarray,
    rng: Generator,
    z: np.ndarray,
    sums: np.ndarray,
) -> tuple[int, int]:
    """Go on with `game` from row `now`, then play the later games from `start`.

    Each game's outcome goes to `z`, and each side's ψ is added to `sums`. A row has `counts` moves:
    0 at an end, and -1 until it is filled in. Play pauses at such a row. The result is the game and
    the row at which to go on, and that game is `len(z)` once all are over.
    """
    pi = np.empty(children.shape[1])
    while game < len(z) and counts[now] >= 0:
        n = counts[now]
        if n == 0:
            z[game] = outcomes[now]
            game, now = game + 1, start
            continue
        top, total = -np.inf, 0.0
        for a in range(n):
            pi[a] = 0
            for j in range(len(theta)):
                pi[a] += phi[now, a, j] * theta[j]
            top = max(top, pi[a])
        for a in range(n):
            pi[a] = np.exp(pi[a] - top)
            total += pi[a]
        luck, edge, drawn = rng.random(), 0.0, 0
        for a in range(n):
            pi[a] /= total
            edge += pi[a]
            drawn += a < n - 1 and edge <= luck
        for j in range(len(theta)):
            mean = 0.0
            for a in range(n):
                mean += pi[a] * phi[now, a, j]
            sums[game, now % 2, j] += phi[now, drawn, j] - mean
        now = children[now, drawn]
    return game, now
