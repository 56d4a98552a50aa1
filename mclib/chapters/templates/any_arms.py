"""Pictures, tables and sentences that are true of whichever arms they are given."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from matplotlib.ticker import PercentFormatter

from mclib.bandits import Arm, Simulation, gaps, lock_in
from mclib.bandits.limits import MAX_LOCK_IN_ARMS
from mclib.chapters.regret import pictures as regret
from mclib.display.phrases import counted, leaders, listed, literally, number, shortened
from mclib.display.plots import COLOURS, Plot, bars, figure
from mclib.display.text import table
from mclib.estimate import Estimate

Limits = Mapping[str, Fraction | None]  # None where no exact limit is known
_ROWS = 10  # arms that fit on a slide


def _best(arms: Sequence[Arm]) -> list[int]:
    return [i for i, gap in enumerate(gaps(arms)) if gap == 0]


def _name(arms: Sequence[Arm], i: int) -> str:
    return shortened(arms[i].name, 24) or str(i + 1)


def _called(arms: Sequence[Arm], some: Sequence[int], word: str = "arm") -> str:
    """Arms as a sentence has them. A mere number or letter needs the `word` before it."""
    names = [_name(arms, i) for i in some]
    if all(name.isdigit() or len(name) == 1 for name in names):
        return f"{word}{'s' if len(names) > 1 else ''} {listed(names)}"
    return listed(names)


def _in_decimals(arms: Sequence[Arm]) -> bool:
    return any(arm.in_decimals for arm in arms)


def _number(arms: Sequence[Arm], value: Fraction) -> str:
    """A result as a decimal or as a fraction, to match the way in which the arms were written."""
    return number(value, decimal=_in_decimals(arms))


def _outcomes(arm: Arm) -> str:
    if not arm.in_decimals:
        return str(arm)
    return ", ".join(f"{_number([arm], x)}: {_number([arm], p)}" for x, p in arm.outcomes.items())


def _shown(arms: Sequence[Arm]) -> tuple[list[int], str]:
    """The arms that there is room for, and a heading for them."""
    shown = sorted(sorted(range(len(arms)), key=gaps(arms).__getitem__)[:_ROWS])
    return shown, "arm" if len(arms) <= _ROWS else f"arm ({_ROWS} best of {len(arms):,})"


def payouts(arms: Sequence[Arm]) -> Plot:
    """A row for each arm: a disc at each payout, as large as it is likely, and the mean."""
    best, (shown, heading) = _best(arms), _shown(arms)
    mean = _number(arms, arms[best[0]].mean)
    if len(arms) == 1:
        title = f"There is only one arm, with a mean of {mean}"
    elif len(best) == len(arms):
        title = f"{'Both' if len(arms) == 2 else f'All {len(arms):,}'} arms have a mean of {mean}"
    elif len(best) == 1:
        title = f"{_called(arms, best, 'Arm')} is the best of {len(arms):,}, with a mean of {mean}"
    else:
        title = f"{_called(arms, best, 'Arm')} tie for best, with a mean of {mean}"
    fig, ax = figure(
        literally(title),
        alt=f"{title}. Each arm's payouts and its mean lie along a line.",
        size=(9, 2 + 0.3 * max(4, len(shown))),
        xlabel="payout (a disc's area is its probability, and the diamond is the mean)",
        ylabel=heading,
        ylim=(len(shown) - 0.4, -0.6),
    )
    for row, i in enumerate(shown):
        values = [float(value) for value in arms[i].outcomes]
        areas = [max(4, 600 * float(p)) for p in arms[i].outcomes.values()]
        ax.axhline(row, color="0.88", linewidth=1, zorder=0)
        ax.scatter(values, [row] * len(values), areas, COLOURS["orange" if i in best else "sky"])
        ax.plot(float(arms[i].mean), row, "D", color=COLOURS["exact"])
    ax.set_yticks(range(len(shown)), [literally(_name(arms, i)) for i in shown])
    return fig


def facts(arms: Sequence[Arm]) -> object:
    """A table of each arm's payouts, mean and gap, and the chance that greedy locks on it."""
    (shown, heading), shortfalls = _shown(arms), gaps(arms)
    known = len(arms) <= MAX_LOCK_IN_ARMS
    locks = [_number(arms, p) for p in lock_in(arms)] if known else ["not known"] * len(arms)
    rows = []
    for i in shown:
        mean, gap = _number(arms, arms[i].mean), _number(arms, shortfalls[i])
        rows.append((_name(arms, i), shortened(_outcomes(arms[i]), 48), mean, gap, locks[i]))
    return table([heading, "payout: probability", "mean", "gap", "greedy locks on it"], rows)


def about_limits(arms: Sequence[Arm], limits: Limits) -> str:
    """The exact limits as a table in Markdown, and what they say about greedy."""
    cells = [["Policy", "Limit of regret per pull", "As a decimal"], [":--", "--:", "--:"]]
    for name, limit in limits.items():
        if limit is None:
            cells.append([name, "not known", ""])
        else:
            cells.append([name, _number(arms, limit), f"{float(limit):.4g}"])
    columns = 2 if _in_decimals(arms) else 3
    rows = [f"| {' | '.join(row[:columns])} |" for row in cells]
    said, best = [], _best(arms)
    greedy, uniform = limits.get("greedy"), limits.get("uniform")
    if len(best) == len(arms):
        said.append("Every gap is 0, so no choice is a mistake.")
    elif greedy == 0:
        said.append("One pull of each arm always reveals a best arm, so greedy is enough here.")
    elif greedy is not None and uniform is not None:
        locks = lock_in(arms)
        chance = _number(arms, sum((locks[i] for i in best), Fraction(0)))
        verdict = "better than" if greedy < uniform else "worse than"
        said.append(
            f"Greedy locks on a best arm with probability {chance}. "
            f"In the long run it does {'just as well as' if greedy == uniform else verdict} "
            "uniform, which ignores what it sees."
        )
    if unknown := [name for name, limit in limits.items() if limit is None]:
        said.append(f"No exact limit is known for {listed(unknown)}, so we can only simulate.")
        if "greedy" in unknown and len(arms) > MAX_LOCK_IN_ARMS:
            said.append(f"Greedy's is worked out for at most {MAX_LOCK_IN_ARMS} arms.")
    return "\n".join([*rows, "", " ".join(said)])


def _plays(runs: Mapping[str, Simulation]) -> str:
    return counted(next(iter(runs.values())).times[-1], "play")


def _least_regret(runs: Mapping[str, Simulation]) -> list[str]:
    return leaders({name: run.average_regret for name, run in runs.items()}, lowest=True)


def curves(arms: Sequence[Arm], runs: Mapping[str, Simulation], limits: Limits) -> Plot:
    """Regret per pull over its exact limits, under a title that names the leader."""
    ahead = _least_regret(runs)
    if not any(gaps(arms)):
        title = "With no gaps, no policy has any regret"
    elif len(ahead) == 1:
        title = f"After {_plays(runs)}, {ahead[0]} has the least regret"
    else:
        title = f"After {_plays(runs)}, the lead is too close to call: {listed(ahead)}"
    known = {name: limit for name, limit in limits.items() if limit is not None}
    alt = f"{title}. Curves of regret per pull for {listed(runs)}, over their limits."
    return regret.curves(title, runs, limits=known, alt=alt)


def about_curves(arms: Sequence[Arm], runs: Mapping[str, Simulation], limits: Limits) -> str:
    """Whether the policy that is ahead at the horizon stays ahead."""
    if not any(gaps(arms)):
        return "The curves lie on top of one another, at 0. Add a worse arm to part them."
    first = _least_regret(runs)[0]
    run, limit = runs[first], limits[first]
    said = (
        f"Over {counted(len(run.pulls), 'run')} of {_plays(runs)}, the lowest regret per pull "
        f"is {first}'s, at {run.average_regret}."
    )
    if limit is None:
        return f"{said} Its limit is not known, so we cannot say whether it stays ahead."
    if limit == 0:
        return f"{said} Its limit is 0, so that figure goes on towards 0 in a longer game."
    value = _number(arms, limit)
    if lower := [name for name, other in limits.items() if other is not None and other < limit]:
        return (
            f"{said} But its limit is {value}, so in a long enough game it falls behind "
            f"{listed(lower)}."
        )
    return f"{said} Its limit is {value}, and no policy here is known to have a lower one."


def shares(arms: Sequence[Arm], on_best: Mapping[str, Estimate]) -> Plot:
    """Each policy's share of the pulls that went to a best arm."""
    best, ahead = _best(arms), leaders(on_best)
    target = _called(arms, best) if len(best) == 1 else "the best arms"
    if len(best) == len(arms):
        title = "Every pull goes to a best arm, since there is no other kind"
    elif len(ahead) == 1:
        title = f"The policy that pulls {target} most is {ahead[0]}: {on_best[ahead[0]]:.1%}"
    else:
        title = f"Too close to call for the most pulls of {target}: {listed(ahead)}"
    fig, ax = figure(
        literally(title), alt=title, size=(9, 3.6), xlabel="share of pulls", xlim=(0, 1)
    )
    bars(ax, on_best)
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return fig
