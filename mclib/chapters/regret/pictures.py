"""Pictures of arms and of regret, for the first lecture."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MultipleLocator, NullLocator, PercentFormatter

from mclib.bandits import Arm, Simulation, gaps
from mclib.display.phrases import shortened
from mclib.display.plots import COLOURS, Plot, band, figure, label_lines, points
from mclib.display.text import table
from mclib.estimate import Estimate

_RECENT = 14  # payouts shown for each arm
_LINES = 120  # single runs drawn


def machines(paid: Sequence[Sequence[Fraction]]) -> Plot:
    """What a player has seen: each arm's latest payouts, its pulls and its sample mean."""
    plays, won = sum(map(len, paid)), float(sum(map(sum, paid)))
    fig, ax = figure(
        f"After {plays:,} pulls you have won {won:,g}",
        alt=f"The payouts seen so far from each of {len(paid)} arms, in {plays} pulls",
        size=(9, 2.4),
        xlim=(-2.2, _RECENT + 4.6),
        ylim=(len(paid) - 0.5, -0.5),
    )
    fig.alt += "".join(f". Arm {i}: {sum(p)} from {len(p)} pulls" for i, p in enumerate(paid, 1))
    ax.set_axis_off()
    for row, payouts in enumerate(paid):
        ax.text(-2.2, row, f"Arm {row + 1}", va="center", weight="bold")
        for column, payout in enumerate(payouts[-_RECENT:]):
            ax.plot(column, row, "o", ms=29, color=COLOURS["orange"] if payout else "0.88")
            ax.text(column, row, str(payout), ha="center", va="center", size=12)
        if payouts:
            mean = float(sum(payouts) / len(payouts))
            ax.text(_RECENT, row, f"mean of {len(payouts)}:  {mean:.2f}", va="center")
    return fig


def payouts(title: str, arms: Sequence[Arm]) -> Plot:
    """Each arm's table as a bar chart."""
    alt = "Bar charts of payouts and their probabilities: " + "; ".join(map(str, arms))
    fig, _ = figure(title, alt=alt, panels=len(arms), size=(9, 3.4), xlabel="payout")
    for number, (ax, arm) in enumerate(zip(fig.axes, arms, strict=True), 1):
        values, chances = zip(*sorted(arm.outcomes.items()), strict=True)
        colours = [COLOURS["orange"] if value else "0.75" for value in values]
        drawn = ax.bar(list(map(str, values)), list(map(float, chances)), 0.6, color=colours)
        ax.bar_label(drawn, list(map(str, chances)))
        ax.set(title=f"Arm {number}", ylim=(0, 1.15), yticks=[])
        ax.spines.left.set_visible(False)
    fig.axes[0].set_ylabel("probability")
    return fig


def areas(title: str, arms: Sequence[Arm], shares: Mapping[str, Sequence[Fraction]]) -> Plot:
    """For each named player, a column for each arm: as wide as its share, with its gap on top."""
    losses = np.array(list(shares.values()), float) @ np.array(gaps(arms), float)
    captions = [f"{name}: regret {loss:.3f}" for name, loss in zip(shares, losses, strict=True)]
    fig, _ = figure(title, alt="; ".join(captions), panels=len(shares), size=(9, 3.2), sharey=True)
    for ax, caption, (name, own) in zip(fig.axes, captions, shares.items(), strict=True):
        left, colour = 0.0, COLOURS.get(name, COLOURS["purple"])
        for number, (arm, gap, share) in enumerate(zip(arms, gaps(arms), own, strict=True), 1):
            middle, width, mean = left + share / 2, float(share), float(arm.mean)
            won = ax.bar(middle, mean, width, color="0.9", edgecolor="white")
            lost = ax.bar(middle, float(gap), width, mean, color=(colour, 0.6), edgecolor="white")
            if share > 0.15:  # a narrower column has no room for words
                ax.bar_label(won, [f"arm\n{number}"], label_type="center")
                ax.bar_label(lost, [f"{share}\n× {gap}" if gap else ""], label_type="center")
            left += share
        ax.set(title=caption, xlim=(0, 1), xticks=[0, 1], xlabel="share of the pulls")
    fig.axes[0].set_ylabel("mean reward")
    return fig


def realised(title: str, runs: Sequence[Simulation], *, limit: Fraction, alt: str) -> Plot:
    """A histogram of realised regret per pull for each simulation, with the exact limit."""
    fig, _ = figure(title, alt=alt, panels=len(runs), size=(9, 3.8), sharey=True)
    values = [run.realised_regret / run.times[-1] for run in runs]
    edges = np.linspace(min(v.min() for v in values), max(v.max() for v in values), 45).tolist()
    for ax, run, value in zip(fig.axes, runs, values, strict=True):
        ax.axvspan(min(edges[0], 0), 0, color=COLOURS["green"], alpha=0.12, linewidth=0)
        ax.hist(value, edges, weights=np.full(len(value), 1 / len(value)), color=COLOURS["grey"])
        ax.axvline(float(limit), color=COLOURS["exact"], linestyle="--", linewidth=1.4)
        ax.set(title=f"T = {run.times[-1]:,}", xlabel="regret per pull")
        ax.xaxis.set_major_locator(MultipleLocator(1))
        ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    first = fig.axes[0]
    first.set_ylabel("share of runs")
    top = first.get_xaxis_transform()
    first.text(-0.1, 0.92, "negative\nregret", transform=top, ha="right", va="top")
    first.text(float(limit) + 0.08, 0.92, str(limit), transform=top, va="top")
    return fig


def _time_axis(ax: Axes, horizon: int) -> None:
    ax.set(xscale="log", xlim=(1, horizon), xlabel="plays T", ylabel="pseudo-regret per pull")
    ax.xaxis.set_major_formatter("{x:,.0f}")
    ax.xaxis.set_minor_locator(NullLocator())


def _limit(ax: Axes, horizon: int, limit: Fraction, colour: str, label: str = "_") -> None:
    ax.plot([1, horizon], [float(limit)] * 2, "--", color=colour, lw=1.4, label=label, zorder=4)


def spread(
    title: str,
    run: Simulation,
    *,
    policy: str,
    limit: Fraction,
    alt: str,
    exact: Mapping[Fraction, Fraction] | None = None,
) -> Plot:
    """Single runs, their mean and the exact limit, beside a histogram of where all the runs end.

    `exact` maps each value that a run can tend to, to its probability.
    """
    fig, (ax, side) = figure(title, alt=alt, panels=2, sharey=True)
    ax.get_gridspec().set_width_ratios([3, 1])
    colour, per_pull = COLOURS[policy], run.pseudo_regret / run.times
    ax.plot(run.times, per_pull[:_LINES].T, color=colour, alpha=0.3, linewidth=0.9)
    ax.plot([], [], color=colour, linewidth=0.9, label="single runs")
    band(ax, run.times, run.curve, color=COLOURS["blue"], linewidth=3, label="mean", zorder=3)
    _limit(ax, run.times[-1], limit, COLOURS["exact"], f"exact limit, {limit}")
    _time_axis(ax, run.times[-1])

    ends, width = per_pull[:, -1], per_pull.max() / 32
    edges = (np.arange(34) - 0.5) * width
    weights = np.full(len(ends), 1 / len(ends))
    side.hist(ends, edges, weights=weights, orientation="horizontal", color=colour)
    for value, chance in (exact or {}).items():
        side.plot(float(chance), float(value), "D", color=COLOURS["exact"])
        side.annotate(str(chance), (chance, value), (8, 0), textcoords="offset points", va="center")
    side.set(xlabel="share of runs", xlim=(0, side.get_xlim()[1] * (1.7 if exact else 1)))
    side.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    fig.legend(loc="outside lower center", ncols=3)
    return fig


def curves(
    title: str,
    runs: Mapping[str, Simulation],
    *,
    alt: str,
    limits: Mapping[str, Fraction] | None = None,
    name_limits: bool = True,
    colours: Sequence[str] = (),
    size: tuple[float, float] = (9, 4.2),
) -> Plot:
    """Mean regret per pull inside its 95% band, with any exact limits dashed in the same colour.

    `colours` are keys of `COLOURS`, for the first few runs; the rest go by their own names.
    """
    fig, ax = figure(title, alt=alt, size=size)
    horizon = max(run.times[-1] for run in runs.values())
    _time_axis(ax, horizon)
    keys = dict(zip(runs, colours, strict=False))

    def colour(name: str) -> str:
        return COLOURS.get(keys.get(name, name), COLOURS["green"])

    for name, run in runs.items():
        band(ax, run.times, run.curve, color=colour(name), label=name)
    top = ax.dataLim.ymax
    for name, limit in (limits or {}).items():
        # A curve that ends on its limit lends it its label.
        reached = name in runs and abs(runs[name].average_regret.mean - limit) < 0.03 * top
        _limit(
            ax, horizon, limit, colour(name), "_" if reached or not name_limits else f"{name} limit"
        )
    ax.update_datalim([(1, 0)])
    label_lines(ax)
    return fig


def next_pull(run: Simulation, predicted: Mapping[int, Estimate]) -> Plot:
    """What each pull after the first round lost, with a student's predictions as dots."""
    title = "What the next pull loses: simulated (line) and by your function (dots)"
    fig, ax = figure(title, size=(8, 3.3))
    times, first = np.array(run.times), run.times.index(run.pulls.shape[1])
    losses = np.diff(run.pseudo_regret[:, first:]) / np.diff(times[first:])
    middles = (times[first:-1] + times[first + 1 :] - 1) / 2
    band(ax, middles, [Estimate.of(loss) for loss in losses.T], color=COLOURS["ε-greedy"])
    if predicted:
        points(ax, list(predicted), list(predicted.values()), color=COLOURS["exact"])
    _time_axis(ax, run.times[-1])
    ax.set(xlim=(2, None), ylim=(0, None), ylabel="expected loss")
    return fig


def dashboard(
    arms: Sequence[Arm], runs: Mapping[str, Simulation], limits: Mapping[str, Fraction]
) -> tuple[Plot, object]:
    """The curves over their exact limits, and a table of where each policy ends."""
    horizon = f"T = {next(iter(runs.values())).times[-1]:,}"
    means = shortened(", ".join(f"{float(arm.mean):.3g}" for arm in arms), 20)
    fig = curves(
        f"Regret and limits (dashed), for means {means}",
        runs,
        limits=limits,
        size=(7, 3.4),
        alt=f"Regret per pull of {', '.join(runs)} up to {horizon}, with their limits",
    )
    rows = [(name, limits[name], run.average_regret) for name, run in runs.items()]
    return fig, table(["policy", "exact limit", f"at {horizon}"], rows)
