"""A batch of runs in progress."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate
from typing import Any

import numpy as np

from mclib import parallel
from mclib.bandits.arms import Arm, Normal, gaps
from mclib.bandits.bernoulli import KLUCB
from mclib.bandits.policies import UCB, Array, BanditPolicy, Learner

MAX_TALLIES = 10**5  # pulls at which the curves are recorded, however long the horizon
_NO_PULLS_YET = (
    "With initial= there is no opening round, so a policy must allow for `plays` and `pulls` of 0. "
    "Leave initial out to have each arm pulled once first."
)


def stride(horizon: int) -> int:
    """The pulls from one point of a curve to the next."""
    return -(-horizon // MAX_TALLIES)


@dataclass(frozen=True)
class Tables:
    """Arms as arrays. A reward is `origin`, plus a draw from the arm's row, plus normal noise."""

    origin: float  # 0, unless the rewards are so large that sums would blur them
    payouts: Array  # (arms, most outcomes), padded
    cumulative: Array  # the same shape: cumulative probabilities
    noise: Array  # (arms,): standard deviations
    shortfall: Array  # (arms,): the gaps
    top: Fraction  # the best mean, counted from the origin


def _table(arm: Arm | Normal) -> Mapping[Fraction, Fraction]:
    return {arm.mean: Fraction(1)} if isinstance(arm, Normal) else arm.outcomes


def tables_of(arms: list[Arm | Normal]) -> Tables:
    """The arrays from which a batch draws these arms' rewards."""
    rows = [_table(arm) for arm in arms]
    noise = np.array([arm.sd if isinstance(arm, Normal) else 0.0 for arm in arms])
    low, high = min(map(min, rows)), max(map(max, rows))
    origin = low if abs(low) > 1000 * (high - low + Fraction(noise.max())) else Fraction(0)
    shape = len(arms), max(map(len, rows))
    payouts, cumulative = np.zeros(shape), np.ones(shape)
    for i, row in enumerate(rows):
        payouts[i, : len(row)] = [payout - origin for payout in row]
        cumulative[i, : len(row)] = list(accumulate(row.values()))
    top = max(arm.mean for arm in arms) - origin
    return Tables(float(origin), payouts, cumulative, noise, np.array(gaps(arms), float), top)


def _choices(returned: object, runs: int) -> Array:
    """What a policy returned, as one integer for each run."""
    if returned is None:
        raise TypeError("the policy returned None; it must return an arm for each run")
    chosen = np.asarray(returned)
    if chosen.shape != (runs,):
        raise ValueError(
            f"the policy must return an arm for each run, an array of shape ({runs},), not of "
            f"shape {chosen.shape}; try bandits.random_argmax(values, rng), argmax(axis=1) "
            "or np.full(len(means), arm)"
        )
    if chosen.dtype.kind not in "iu":
        raise TypeError(
            f"the policy must return arm numbers, which are integers, not {chosen.dtype}; "
            "use argmax rather than max, or .astype(int)"
        )
    return np.ascontiguousarray(chosen, dtype=np.int64)


class Batch:
    """Runs that advance together. Totals, means and rewards are counted from the tables' origin."""

    engine = "python"
    cells = 10**6  # runs × arms × steps between two chances to show progress

    def __init__(
        self,
        tables: Tables,
        policy: BanditPolicy,
        runs: int,
        seed: int,
        *,
        horizon: int,
        initial: float | None,
        step: float | None,
    ) -> None:
        self.tables, self.policy, self.step = tables, policy, step or 0.0
        self.rng = parallel.generator(seed)
        # The arms have streams of their own, so that one seed gives every policy the same luck.
        self.stream = self.rng.integers(2**64, size=1, dtype=np.uint64)  # for the tables
        self.luck = parallel.generator(int(self.stream[0]))  # for whatever is normal
        self.noisy = bool(tables.noise.any())

        # Column order keeps each arm contiguous, which makes numpy's reductions over arms fast.
        shape = runs, arms = runs, len(tables.payouts)
        self.totals, self.pulls = np.zeros(shape, order="F"), np.zeros(shape, np.int64, order="F")
        first = np.nan if initial is None else initial - tables.origin
        self.means = np.full(shape, first, order="F")
        self.best = np.full(shape, tables.shortfall == 0, order="F")
        self.extra, self.paid = np.zeros(runs), np.zeros(runs)  # of the latest pull
        self.stride = stride(horizon)
        self.tallies = np.zeros((-(-horizon // self.stride), 3))  # Σ reward, Σ reward², best pulls

        self.opening = np.repeat(np.arange(arms, dtype=np.int64)[:, None], runs, axis=1)
        if initial is not None and isinstance(policy, UCB | KLUCB):
            # An untried arm has an infinite index, so these try every arm first, in a random order.
            self.rng.permuted(self.opening, axis=0, out=self.opening)
        elif initial is not None:
            self.opening = self.opening[:0]
        if isinstance(policy, Learner):
            policy.start(runs, arms)

    def arrays(self) -> tuple[tuple[Any, ...], tuple[Array, ...]]:
        """What `kernels.bandit.pull` reads, and what it writes."""
        rules = self.tables.payouts, self.tables.cumulative, self.extra, self.best, self.step
        return rules, (self.totals, self.pulls, self.means, self.stream, self.paid, self.tallies)

    def play(self, start: int, stop: int) -> None:
        """Take every run from `start` plays to `stop`."""
        from mclib.kernels.bandit import pull  # numba loads on first use

        tables, learn = self.tables, isinstance(self.policy, Learner) and self.policy.learn
        rules, record = self.arrays()
        for plays in range(start, stop):
            chosen = self.opening[plays] if plays < len(self.opening) else self.choose(plays)
            self.draw(chosen, plays)
            if not pull(chosen, *rules, *record, plays // self.stride):
                arms = len(tables.payouts)
                wrong = chosen[(chosen < 0) | (chosen >= arms)][0]
                raise ValueError(
                    f"the policy chose arm {wrong} after {plays:,} plays, "
                    f"but the arms are numbered 0 to {arms - 1}"
                )
            if learn:
                learn(chosen.copy(), self.paid + tables.origin)

    def choose(self, plays: int) -> Array:
        """The policy's arm for each run. It is given copies, so that it may write in them."""
        means, pulls = self.means + self.tables.origin, self.pulls.copy("F")
        try:
            returned = self.policy(means, pulls, plays, self.rng)
        except (ValueError, ArithmeticError) as error:
            if not self.pulls.all():
                error.add_note(_NO_PULLS_YET)
            raise
        return _choices(returned, len(means))

    def draw(self, chosen: Array, plays: int) -> None:
        """Put in `extra` the part of each reward that is not in the tables."""
        if self.noisy:  # "clip" leaves an arm that does not exist for `play` to report
            sd = self.tables.noise.take(chosen, mode="clip")
            np.multiply(sd, self.luck.standard_normal(len(chosen)), out=self.extra)

    def pseudo_regret(self) -> Array:
        """For each run, the sum of the gaps of the arms pulled so far."""
        return (self.pulls * self.tables.shortfall).sum(axis=1)

    def possible(self, plays: int) -> Array | float:
        """What a player who always pulled the best arm would expect from the plays so far."""
        return float(plays * self.tables.top)

    def true_means(self) -> Array:
        """Each arm's mean as it stands, shaped (runs, arms)."""
        return np.broadcast_to(float(self.tables.top) - self.tables.shortfall, self.pulls.shape)
