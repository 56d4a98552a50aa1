"""Pictures of UCB at work: its confidence bars, and where its pulls go."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.random import Generator

from mclib.bandits import UCB, Arm, Simulation, simulate
from mclib.display.plots import COLOURS, Plot, band, figure, label_lines
from mclib.estimate import Estimate

MAX_PLAYS = 20_000  # of the stepper, which replays its run for every picture
_HUES_OF_C = ("blue", "green", "purple")
_GROWTH_AXES: dict[str, Any] = {"xscale": "log", "xlabel": "plays T", "ylabel": "expected regret"}


@dataclass(frozen=True)
class Moment:
    """What a policy knows before a play and, where that was recorded, the arm it then chose."""

    means: np.ndarray
    pulls: np.ndarray
    chosen: int | None = None


def imagined(means: Sequence[float], pulls: Sequence[int], policy: UCB) -> Moment:
    """An imagined moment, with the arm that the policy would choose."""
    index = policy.index(np.array(means), np.array(pulls), sum(pulls))
    return Moment(np.array(means), np.array(pulls), int(index.argmax()))


def tails(
    n: np.ndarray, exact: Mapping[float, np.ndarray], *, bound: np.ndarray, b: float | None = None
) -> Plot:
    """The chance that `n` pulls fall `b` short, for some coins, under Hoeffding's bound."""
    short = "short" if b is None else f"{float(b):g} short"
    title = f"The chance of falling {short} shrinks exponentially, and obeys the bound"
    fig, ax = figure(title, xlabel="pulls n", ylabel="chance", yscale="log", size=(9, 3.6))
    ax.plot(n, bound, "k--", label="Hoeffding")
    for mu, chances in exact.items():
        if np.any(chances):  # a margin wider than the mean gives 0, which has no logarithm
            ax.plot(n, chances, label=f"exact, μ = {mu}")
    label_lines(ax)
    return fig


def history(arms: Sequence[Arm], policy: UCB, *, plays: int, seed: int) -> dict[int, Moment]:
    """One run, by the number of plays made, from the end of the first round up to `plays`."""
    moments = {}

    def watched(means: np.ndarray, pulls: np.ndarray, made: int, rng: Generator) -> np.ndarray:
        chosen = policy(means, pulls, made, rng)
        moments[made] = Moment(means[0], pulls[0], int(chosen[0]))
        return chosen

    simulate(arms, watched, horizon=plays + 1, runs=1, seed=seed)
    return moments


def _draw(ax: Axes, truth: np.ndarray, index: np.ndarray, moment: Moment, room: float) -> None:
    """One moment's bars. `room` is the height of a line of text, in the units of the axis."""
    x, means = np.arange(len(truth)), moment.means
    ax.bar(x, means, 0.55, color=COLOURS["blue"], label="sample mean")
    ax.bar(x, index - means, 0.55, means, color=COLOURS["sky"], alpha=0.5, label="bonus")
    ax.hlines(truth, x - 0.4, x + 0.4, COLOURS["red"], linewidth=3, label="true mean (hidden)")
    for i in x:
        text, weight = ("next\n", "bold") if i == moment.chosen else ("", "normal")
        # A label that the true mean's line would strike goes above it, and says what it is.
        struck = index[i] < truth[i] < index[i] + room * (2 if text else 1)
        ax.annotate(
            f"{text}{'index ' if struck else ''}{index[i]:.3f}",
            (i, truth[i] if struck else index[i]),
            (0, 3),
            textcoords="offset points",
            ha="center",
            va="bottom",
            weight=weight,
        )
    ax.set_xticks(x, [f"arm {i + 1}\nn = {moment.pulls[i]:,}\nmean {means[i]:.2f}" for i in x])


def bars(
    title: str, arms: Sequence[Arm], policy: UCB, *moments: Moment, captions: Sequence[str] = ()
) -> Plot:
    """Each arm's index as its sample mean with the bonus on top, a panel for each moment."""
    counts = "; then ".join(", ".join(map(str, moment.pulls)) for moment in moments)
    fig, _ = figure(
        title,
        alt=f"{title}. A bar for each arm, split into sample mean and bonus. Pulls: {counts}.",
        panels=len(moments),
        size=(7.5 + 0.5 * len(arms) * len(moments), 4.2),
        sharey=True,
        ylabel="index",
    )
    truth = np.array([float(arm.mean) for arm in arms])
    indices = [policy.index(m.means, m.pulls, int(m.pulls.sum())) for m in moments]
    low = min(0, 1.05 * truth.min(), *(1.05 * moment.means.min() for moment in moments))
    span = max(0, truth.max(), np.max(indices)) - low or 1
    for ax, index, moment in zip(fig.axes, indices, moments, strict=True):
        _draw(ax, truth, index, moment, room=0.15 * span)
        ax.set_ylim(low, low + 1.3 * span)
        if len(moments) > 1:
            ax.set_title(f"T = {moment.pulls.sum():,}")
    for ax, caption in zip(fig.axes, captions, strict=False):
        ax.set_title(caption)
    fig.legend(*fig.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return fig


def stacks(averages: Mapping[float, np.ndarray], *, bonus: np.ndarray) -> Plot:
    """For two true means, running averages shaped (deals, n), and where they would be a fluke."""
    title = "A fluke is an average that strays into the shaded region, at any n"
    alt = f"{title}. Averages of {len(bonus):,} rewards close in on the means, {list(averages)}."
    fig, _ = figure(title, alt=alt, panels=2, size=(10, 4), sharey=True, ylabel="average")
    n = np.arange(1, len(bonus) + 1)
    for ax, (mu, lines) in zip(fig.axes, averages.items(), strict=True):
        arm, looks, side = ("best", "poor", -1) if mu == max(averages) else ("poor", "good", 1)
        ax.fill_between(n, mu + side * bonus, 2 * side, color=COLOURS["red"], alpha=0.25)
        ax.plot(n, lines.T, color=COLOURS["blue"], linewidth=0.7, alpha=0.5)
        ax.text(0.6 * n[-1], mu + 0.4 * side, f"looks far too {looks}", ha="center", va="center")
        ax.set(title=f"The {arm} arm, with mean {mu}", xlabel="rewards n", ylim=(0, 1))
    return fig


class Stepper:
    """One run of UCB, advanced by buttons. Changing the arms or c replays it to the same point."""

    def __init__(self) -> None:
        self.steps, self.seed = 7, 1  # steps since the first round
        self.buttons: dict[str, Callable[[], None]] = {
            **{f"Pull {n:,}": partial(self._advance, n) for n in (1, 10, 100, 1000)},
            "New run": self._restart,
        }

    def _advance(self, n: int) -> None:
        if self.steps + n > MAX_PLAYS:
            raise ValueError(f"the stepper stops at {MAX_PLAYS:,} pulls; press New run")
        self.steps += n

    def _restart(self) -> None:
        self.steps, self.seed = 0, self.seed + 1

    def draw(self, arms: Sequence[Arm], c: float) -> tuple[Plot, str]:
        """The bars as they stand, and a line on the last pull."""
        policy, plays = UCB(c), len(arms) + self.steps
        moments = history(arms, policy, plays=plays, seed=self.seed)
        now, before = moments[plays], moments.get(plays - 1)
        title = f"After {plays:,} plays, UCB turns to arm {(now.chosen or 0) + 1}"
        news = "Each arm has been pulled once."
        if before is not None:
            arm = int((now.pulls - before.pulls).argmax())
            paid = now.means[arm] * now.pulls[arm] - before.means[arm] * before.pulls[arm]
            news = f"The last pull was of arm {arm + 1}, which paid {round(paid, 6) + 0:g}."
        return bars(title, arms, policy, now), f"Run {self.seed}. {news}"


def totals(run: Simulation) -> dict[int, Estimate]:
    """Expected regret in all, not per pull, at each of a simulation's checkpoints."""
    return dict(zip(run.times, map(Estimate.of, run.pseudo_regret.T), strict=True))


def valley(title: str, sweep: Mapping[float, Simulation], *, uniform: float) -> Plot:
    """Regret per pull against c, at three horizons."""
    fig, ax = figure(title, xscale="log", xlabel="c", ylabel="regret per pull", ylim=(0, 1.2))
    for T in (10**3, 10**4, 10**5):
        band(ax, list(sweep), [run.at(T) for run in sweep.values()], marker="o", label=f"T = {T:,}")
    ax.axhline(uniform, linestyle="--", color=COLOURS["uniform"], label="uniform")
    ax.legend(loc="lower right")
    return fig


def growth(
    title: str,
    panels: Mapping[Any, Mapping[str, Simulation]],
    theory: Mapping[str, Callable[[Any, np.ndarray], np.ndarray]],
    *,
    top: float | None = None,
) -> Plot:
    """Regret against log T, a panel for each set of chances, with `theory(chances, T)` dashed."""
    alt = f"{title}. Regret against log T, beside a straight line for {', '.join(theory)}."
    fig, _ = figure(title, alt=alt, panels=len(panels), size=(10, 4), sharey=True, **_GROWTH_AXES)
    for ax, (chances, runs) in zip(fig.axes, panels.items(), strict=True):
        for name, run in runs.items():
            colour = COLOURS.get(name, COLOURS["sky"])
            band(ax, run.times, list(totals(run).values()), label=name, color=colour)
        for name, line in theory.items():
            ax.plot(run.times, line(chances, np.array(run.times)), "k--", label=name)
        ax.set_title(f"chances {chances}")
    fig.axes[0].set_ylim(0, top)
    fig.axes[0].legend(loc="upper left")
    return fig


def _per_pull(ax: Axes, runs: Mapping[str, Simulation], uniform: float) -> None:
    for (name, run), hue in zip(runs.items(), cycle(_HUES_OF_C)):
        band(ax, run.times, run.curve, label=name, color=COLOURS[hue])
    ends = (10, max(run.times[-1] for run in runs.values()))
    ax.plot(ends, [uniform] * 2, "--", color=COLOURS["uniform"], label="uniform")
    ax.set(xscale="log", xlim=ends, ylim=(0, 1.25), xlabel="plays T", ylabel="regret per pull")
    label_lines(ax)


def per_pull(title: str, runs: Mapping[str, Simulation], *, uniform: float) -> Plot:
    """Regret per pull against time for some named simulations, beside what rotation loses."""
    fig, ax = figure(title)
    _per_pull(ax, runs, uniform)
    return fig


def fates(title: str, run: Simulation, *, label: str, uniform: float) -> Plot:
    """Regret per pull, and a histogram of the share of each run's pulls that the last arm got."""
    counts, edges = np.histogram(run.pulls[:, -1] / run.times[-1], bins=10, range=(0, 1))
    shares, arm = counts / counts.sum(), run.pulls.shape[1]
    alt = (
        f"{title}. Left: regret per pull against log T. Right: {shares[0]:.0%} of runs give arm "
        f"{arm} under a tenth of their pulls, and {shares[-1]:.0%} give it over nine tenths."
    )
    fig, (left, right) = figure(title, alt=alt, panels=2, size=(10, 4))
    _per_pull(left, {label: run}, uniform)
    low, high = np.transpose([Estimate.proportion(n, counts.sum()).interval() for n in counts])
    errors = [shares - low, high - shares]
    right.bar(edges[:-1] + 0.05, shares, 0.09, yerr=errors, color=COLOURS["UCB"])
    right.set(xlabel=f"share of pulls given to arm {arm}", ylabel="share of runs", ylim=(0, 1.02))
    return fig


def contest(title: str, regrets: Mapping[str, Mapping[int, Estimate]]) -> Plot:
    """Each policy's total regret by the number of plays, drawn per pull and in total."""
    alt = f"{title}. Left: total regret. Right: regret per pull."
    fig, (left, right) = figure(title, alt=alt, panels=2, size=(12, 3.5), **_GROWTH_AXES)
    hues = cycle(_HUES_OF_C)
    for name, total in regrets.items():
        colour, times = COLOURS.get(name) or COLOURS[next(hues)], [T for T in total if T >= 10]
        each = [Estimate(total[T].mean / T, total[T].stderr / T) for T in times]
        # Uniform's line is dashed and on top, or that of a UCB which does no better would hide it.
        style = {"color": colour} | ({"ls": "--", "zorder": 3} if name == "uniform" else {})
        band(left, times, [total[T] for T in times], **style)
        band(right, times, each, label=name, **style)
    left.set(ylabel="total regret", yscale="log")
    right.set(ylabel="regret per pull", ylim=(0, 1.25))
    label_lines(right)
    return fig
