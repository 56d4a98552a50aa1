"""A Gymnasium environment that has a transition table, as a game for one player and the dice."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Self

from mclib._validate import attributes, optional, plain, real, settle, whole
from mclib.games.enumeration import position_limit, too_large
from mclib.games.position import CHANCE, distribution

Result = tuple[int, float, bool]  # the next state, the reward, and whether the episode ends
Table = dict[int, dict[int, Any]]  # table[state][action] is {result: probability}
# These wrappers have a `step` of their own, but leave the transitions and the rewards alone.
_HARMLESS = {"TimeLimit", "OrderEnforcing", "PassiveEnvChecker", "RecordEpisodeStatistics"}


def _table(env: Any) -> Table:
    """The environment's table, with each result listed once, if `step` really follows it."""
    gym = optional("gymnasium")
    if not isinstance(env, gym.Env):
        raise TypeError(f"env must be such as gymnasium.make('FrozenLake-v1'), not {env!r}")
    if not isinstance(getattr(env.unwrapped, "P", None), dict):
        raise ValueError(
            f"{type(env.unwrapped).__name__} has no transition table (env.unwrapped.P), so its "
            "chances cannot be listed. Use FrozenLake, CliffWalking or Taxi, or plan by copying "
            "and stepping the environment, as chapter 15 does with CartPole"
        )
    while env is not env.unwrapped:
        passes_on = type(env).step in (gym.Wrapper.step, gym.ObservationWrapper.step)
        if not passes_on and type(env).__name__ not in _HARMLESS:
            raise ValueError(
                f"the wrapper {type(env).__name__} may change what a step does, which the "
                "transition table would not show; pass env.unwrapped to plan without it"
            )
        env = env.env
    if getattr(env, "fickle_passenger", False):
        raise ValueError("Taxi's transition table leaves out fickle_passenger; switch it off")
    return {
        plain(s): {plain(a): _merged(entries, f"P[{s}][{a}]") for a, entries in row.items()}
        for s, row in env.P.items()
    }


def _merged(entries: Any, origin: str) -> Any:
    """Add up the entries that have one result, as two slips into the walls of a corner do."""
    chances: Counter[Any] = Counter()
    for probability, state, reward, ended in entries:
        if probability:
            chances[plain(state), plain(reward), bool(ended)] += plain(probability)
    return distribution(dict(chances), origin)


def _span(table: Table, horizon: int, discount: float) -> tuple[float, float]:
    """Bounds on the return, which count a reward that ends the episode only once."""
    results = {result for row in table.values() for chances in row.values() for result in chances}
    going = {reward for _, reward, ended in results if not ended} or {0}
    last = {reward for _, reward, _ in results}
    final = discount ** (horizon - 1)  # the weight of the last step, and then of all before it
    before = horizon - 1 if discount == 1 else (1 - final) / (1 - discount)
    returns = [reward for _, reward, ended in results if ended]  # the shortest episodes
    returns += [before * pick(going) + final * pick(last) for pick in (min, max)]  # the longest
    low, high = min(returns), max(returns)
    return low, high if high > low else low + 1


@dataclass(frozen=True, init=False)
class MDP:
    """An episode of at most `horizon` steps from `state`. Its outcome is the discounted return.

    Player 0's moves are the actions. If an action has several results, chance then picks one, as
    the move (next state, reward, ended). `horizon` replaces the environment's own time limit.
    """

    state: int
    steps_left: int
    earned: float  # the discounted sum of the rewards so far
    action: int | None  # one that is chosen, and waits for the dice
    discount: float = field(repr=False)
    weight: float = field(repr=False)  # of the next reward: the discount, once for each step taken
    outcome_range: tuple[float, float] = field(repr=False)
    table: Table = field(repr=False, hash=False)
    # values[h][s] is the best mean return from s with h steps left. An episode shares one table.
    values: dict[int, dict[int, float]] = field(repr=False, compare=False)

    def __init__(self, env: Any, *, state: int, horizon: int, discount: float = 1.0) -> None:
        table, state = _table(env), whole("state", state, least=0)
        if state not in table:
            raise ValueError(f"state must be from {min(table)} to {max(table)}, not {state}")
        horizon, discount = whole("horizon", horizon), real("discount", discount, most=1)
        settle(self, state=state, steps_left=horizon, earned=0.0, action=None, weight=1.0)
        settle(self, discount=discount, outcome_range=_span(table, horizon, discount), table=table)
        settle(self, values={0: dict.fromkeys(table, 0.0)})

    @property
    def player(self) -> int:
        return 0 if self.action is None else CHANCE

    def chances(self) -> dict[Result, float]:
        return {} if self.action is None else dict(self.table[self.state][self.action])

    def moves(self) -> list[Any]:
        return list(self.chances() or self.table[self.state]) if self.steps_left else []

    def play(self, move: Any) -> Self:
        if move not in self.moves():
            raise ValueError(f"{move!r} is not one of the moves {self.moves()} of {self}")
        if self.action is None:
            results = self.table[self.state][move]
            if len(results) > 1:
                return self._but(action=plain(move))
            (move,) = results
        state, reward, ended = move
        return self._but(
            state=state,
            steps_left=0 if ended else self.steps_left - 1,
            earned=self.earned + self.weight * reward,
            action=None,
            weight=self.weight * self.discount,
        )

    def outcome(self) -> float | None:
        low, high = self.outcome_range  # which a long sum may pass by a rounding error
        return None if self.steps_left else min(max(self.earned, low), high)

    def exact_value(self, limit: int | None = None) -> float:
        """The mean outcome under best play, by backward induction, for the exact solvers.

        They would search again after each sum of earlier rewards, which cannot change what is best.
        """
        if len(self.table) * self.steps_left > (limit := position_limit(self, limit)):
            raise too_large(limit)
        for h in range(len(self.values), self.steps_left + 1):
            self.values[h] = {s: max(self._q(s, a, h) for a in self.table[s]) for s in self.table}
        if self.action is None:
            to_come = self.values[self.steps_left][self.state]
        else:
            to_come = self._q(self.state, self.action, self.steps_left)
        low, high = self.outcome_range
        return min(max(self.earned + self.weight * to_come, low), high)

    def _q(self, state: int, action: int, steps_left: int) -> float:
        later, mean = self.values[steps_left - 1], 0.0
        for (after, reward, ended), probability in self.table[state][action].items():
            mean += probability * (reward if ended else reward + self.discount * later[after])
        return mean

    def _but(self, **changes: Any) -> Self:
        after = object.__new__(type(self))
        vars(after).update(vars(self) if type(self) is MDP else attributes(self), **changes)
        return after
