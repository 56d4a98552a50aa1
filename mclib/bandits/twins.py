"""Batches of the built-in policies on sample means of tables, with no Python call at each step."""

from typing import Any

import numpy as np

from mclib.bandits.batch import Batch
from mclib.bandits.policies import UCB, EpsilonGreedy, Greedy, Uniform


class _Twin(Batch):
    engine = "numba"
    cells = 10**7  # an interrupt, too, waits for so many
    policy: Any


class CompiledUCB(_Twin):
    """It agrees with `UCB` in distribution."""

    def play(self, start: int, stop: int) -> None:
        from mclib.kernels.ucb import play

        totals, pulls = np.ascontiguousarray(self.totals), np.ascontiguousarray(self.pulls)
        rules = self.tables.payouts, self.tables.cumulative, self.tables.shortfall == 0
        record = totals, pulls, self.stream, self.tallies
        play(float(self.policy.c), start, stop, *rules, *record, self.stride)
        self.totals, self.pulls = totals, pulls
        np.divide(totals, pulls, out=self.means, where=pulls > 0)


class CompiledGreedy(_Twin):
    """It makes the very same pulls as `Uniform`, `Greedy` or `EpsilonGreedy`."""

    def play(self, start: int, stop: int) -> None:
        from mclib.kernels import greedy

        kinds = {Uniform: greedy.UNIFORM, Greedy: greedy.GREEDY}
        kind = kinds.get(type(self.policy), greedy.EPSILON_GREEDY)
        choice = kind, float(getattr(self.policy, "epsilon", 0)), self.rng
        greedy.play(*choice, start, stop, *self.arrays(), self.tables.origin, self.stride)


# By exact type: a subclass may choose in its own way.
TWINS: dict[type, type[Batch]] = {
    Uniform: CompiledGreedy,
    Greedy: CompiledGreedy,
    EpsilonGreedy: CompiledGreedy,
    UCB: CompiledUCB,
}
