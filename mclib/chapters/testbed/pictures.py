"""Pictures of the ten-armed testbed, after the figures in chapter 2 of Sutton and Barto."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from mclib.bandits import Simulation
from mclib.display.plots import COLOURS, Plot, band, figure, label_lines, points
from mclib.estimate import Estimate

_HUES = ("blue", "orange", "green", "purple", "red", "sky")
_SHOWN = 1000  # points on a curve, at most


def _normal(x: np.ndarray, centre: float, sd: float) -> np.ndarray:
    return np.exp(-(((x - centre) / sd) ** 2) / 2) / (sd * np.sqrt(2 * np.pi))


def bandit(means: np.ndarray) -> Plot:
    """The rewards of each arm of one bandit, as a violin about its mean."""
    fig, ax = figure(
        "One bandit from the testbed: the rewards overlap a great deal",
        alt=f"A bell of rewards for each arm. The means are {means.round(2).tolist()}.",
        size=(9, 3.4),
        xlabel="arm",
        ylabel="reward",
        xticks=range(1, len(means) + 1),
    )
    for arm, mean in enumerate(means, 1):
        y = np.linspace(mean - 3, mean + 3, 60)
        width, hue = _normal(y, mean, 1), COLOURS["blue" if mean == means.max() else "grey"]
        ax.fill_betweenx(y, arm - width, arm + width, color=hue, alpha=0.45, linewidth=0)
        ax.hlines(mean, arm - 0.4, arm + 0.4, "black")
    return fig


def _curve(ax: Axes, run: Simulation, curve: Sequence[Estimate], **style: object) -> None:
    stride = -(-len(curve) // _SHOWN)
    every = slice(stride - 1, None, stride)
    band(ax, run.pull_numbers[every], curve[every], linewidth=1.1, **style)


def curves(
    title: str,
    runs: Mapping[str, Simulation],
    *,
    show: Sequence[str] = ("reward", "best"),
    exact: Mapping[str, float] | None = None,
    marks: Mapping[int, float] | None = None,
) -> Plot:
    """The mean reward, and the share of runs on their best arm, at each pull, with 95% bands.

    `exact` are named levels of reward, and `marks` the exact mean rewards of single pulls.
    """
    size = (5 + 2.6 * len(show), 3.8)
    fig, _ = figure(title, panels=len(show), size=size, xlabel="pull")
    for ax, what in zip(fig.axes, show, strict=True):
        for (name, run), hue in zip(runs.items(), cycle(_HUES)):
            curve = run.reward_curve if what == "reward" else run.best_curve
            _curve(ax, run, curve, color=COLOURS[hue], label=name)
        if what == "best":
            ax.set(ylabel="runs on their best arm", ylim=(0, 1))
            ax.yaxis.set_major_formatter(PercentFormatter(1))
            continue
        ax.set(ylabel="mean reward")
        for name, level in (exact or {}).items():
            ax.axhline(level, color="black", linestyle="--", linewidth=1.2)
            ax.annotate(name, (0, level), (0, 4), textcoords="offset points")
            ax.set_ylim(top=1.15 * level)
        for pull, level in (marks or {}).items():
            ax.plot(pull, level, "D", color=COLOURS["exact"], fillstyle="none", markersize=9)
    label_lines(fig.axes[-1])
    return fig


def weights(named: Mapping[str, Sequence[float]]) -> Plot:
    """The weight of each past reward in an estimate, the oldest first."""
    fig, ax = figure(
        "A constant step forgets old rewards geometrically",
        alt="The sample mean weights every reward alike. A constant step favours the newest.",
        size=(9, 3.2),
        xlabel="reward number",
        ylabel="its weight in the estimate",
    )
    for (name, each), hue in zip(named.items(), cycle(_HUES)):
        ax.plot(range(1, len(each) + 1), each, "o-", color=COLOURS[hue], label=name, markersize=4)
    label_lines(ax)
    return fig


def beliefs(centres: np.ndarray, sds: np.ndarray, pulls: np.ndarray, truth: np.ndarray) -> Plot:
    """A normal belief about each arm's mean, over a tick at its true mean."""
    fig, ax = figure(
        f"After {pulls.sum():,} pulls: only the contenders are measured closely",
        alt=f"A bell for each arm's mean. The arms have had {pulls.tolist()} pulls.",
        size=(9, 3.4),
        xlabel="the arm's mean (▲ is the truth)",
        ylabel="belief",
        xlim=(-2.5, 2.5),
    )
    x = np.linspace(-2.5, 2.5, 800)
    for i, hue in zip(range(len(pulls)), cycle(_HUES)):
        label = f"arm {i + 1}: n = {pulls[i]:,}"
        ax.plot(x, _normal(x, centres[i], sds[i]), color=COLOURS[hue], label=label)
        ax.plot(truth[i], 0, "^", color=COLOURS[hue], markersize=11, clip_on=False, zorder=5)
    ax.set_ylim(bottom=0)
    ax.legend(loc="upper left")
    return fig


def study(title: str, rewards: Mapping[str, Mapping[float, Estimate]]) -> Plot:
    """The mean reward of each family of policies against its one parameter, a power of 2."""
    fig, ax = figure(
        title,
        alt=f"{title}. Each curve is an arch.",
        size=(10, 4.4),
        xlabel="the policy's parameter",
        ylabel="mean reward of the first 1,000 pulls",
    )
    for (name, found), hue in zip(rewards.items(), cycle(_HUES)):
        x = np.log2(list(found))
        band(ax, x, list(found.values()), marker="o", color=COLOURS[hue], label=name)
    powers = range(-7, 3)
    ax.set_xticks(powers, [f"1/{2**-k}" if k < 0 else str(2**k) for k in powers])
    ax.set_ylim(bottom=0.9)
    fig.legend(loc="outside right center")
    return fig


def two_regrets(title: str, runs: Mapping[str, Simulation], exact: tuple[float, float]) -> Plot:
    """Each policy's simple regret against its regret per pull, and one exact point."""
    fig, ax = figure(
        title,
        alt=f"{title}. Simple regret against regret per pull",
        size=(9, 3.9),
        xlabel="cumulative regret per pull",
        ylabel="simple regret",
        xlim=(0, 1.85),
    )
    for (name, run), hue in zip(runs.items(), cycle(_HUES)):
        x, y = run.average_regret.mean, run.simple_regret
        fig.alt += f"; {name}, {y:.3f} against {x:.2f}"
        points(ax, [x], [y], color=COLOURS[hue])
        ax.annotate(name, (x, y.mean), (9, 0), textcoords="offset points", va="center")
    ax.plot(*exact, "D", color=COLOURS["exact"], fillstyle="none", markersize=11)
    ax.set_ylim(bottom=0)
    return fig


def learning_opponent(title: str, opponent: Simulation) -> Plot:
    """What a pull pays us, and the mean so far, when we get 1 less an opponent's reward."""
    alt = "What a pull pays falls quickly from about a half towards 0. Its mean falls slowly."
    fig, ax = figure(
        title, alt=alt, size=(9, 3.6), xlabel="pull", ylabel="our reward", ylim=(0, 0.7)
    )
    now = [Estimate(1 - theirs.mean, theirs.stderr) for theirs in opponent.reward_curve]
    _curve(ax, opponent, now, color=COLOURS["red"], label="this pull")
    band(ax, opponent.times, opponent.curve, color=COLOURS["blue"], label="the mean so far")
    label_lines(ax)
    return fig
