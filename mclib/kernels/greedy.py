"""The whole loop of the uniform, greedy and ε-greedy policies, draw for draw as in Python."""

from typing import Any

import numpy as np
from numpy.random import Generator

from mclib.kernels.bandit import argmax, pull
from mclib.kernels.compiling import kernel

UNIFORM, GREEDY, EPSILON_GREEDY = range(3)


@kernel(error_model="numpy")
def play(
    kind: int,
    epsilon: float,
    rng: Generator,
    start: int,
    stop: int,
    rules: tuple[Any, ...],
    record: tuple[Any, ...],
    origin: float,
    stride: int,
) -> None:
    """Take every run from `start` plays to `stop`. `rules` and `record` are as for `pull`."""
    _, pulls, means = record[:3]
    runs, arms = pulls.shape
    values, explorers = np.empty((arms, runs)), np.empty(runs, np.int64)
    for plays in range(start, stop):
        if kind == UNIFORM or plays < arms:
            chosen = np.full(runs, plays % arms)
        else:
            settled = kind == GREEDY and plays > arms
            for arm in range(arms):
                for run in range(runs):
                    values[arm, run] = pulls[run, arm] if settled else means[run, arm] + origin
            chosen = argmax(values, rng.random())
            if kind == EPSILON_GREEDY:
                count = 0
                for run in range(runs):
                    explorers[count] = run
                    count += rng.random() < epsilon
                for i, any_arm in enumerate(rng.integers(0, arms, count)):
                    chosen[explorers[i]] = any_arm
        pull(chosen, *(rules + record + (plays // stride,)))
