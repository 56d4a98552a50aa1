"""The phases of a tree search, and searches in the Gomoku trap, for the lecture on UCT."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mclib.display.boards import Picture, board
from mclib.display.plots import COLOURS, Plot, band, figure, label_lines, points
from mclib.estimate import Estimate
from mclib.games import drawing

_MOVES = {"e8": ("the block, e8", "blue"), "f3": ("the open four, f3", "red")}
Curves = Mapping[str, Sequence[Estimate]]  # for each of the two moves

# Each node of the diagram, named by its moves: its place, and its label before and after.
_NODES = {
    "": (135, 85, "5", "6"),
    "L": (85, 165, "2/3", "2/4"),
    "R": (195, 165, "0/2", "0/2"),
    "LL": (45, 245, "0/1", "0/1"),
    "LR": (120, 245, "1/1", "2/2"),
    "RR": (215, 245, "1/1", "1/1"),
    "LRL": (120, 325, "0/0", "0/1"),
}
_PANELS = [  # each phase's colour, the nodes that it works on, and the sign beside each
    ("1. Select", "blue", ["L", "LR"], "↓"),
    ("2. Expand", "green", ["LRL"], "+"),
    ("3. Simulate", "purple", [], ""),
    ("4. Back up", "red", ["L", "LR", "LRL"], "↑"),
]


def phases() -> Picture:
    """One iteration on a small tree, with a panel for each phase."""
    body = ""
    for panel, (title, hue, lit, sign) in enumerate(_PANELS):
        edges, nodes = "", drawing.text(135, 26, title, 28, COLOURS[hue], ' font-weight="bold"')
        for line, (x, y, before, after) in list(_NODES.items())[: None if panel else -1]:
            up, down, *_ = _NODES[line[:-1]]
            colour, width = (COLOURS[hue], 6) if line in lit else ("#777", 2)
            pen = f'stroke="{colour}" stroke-width="{width}"'
            fill, ink = ("#111", "#fff") if len(line) % 2 else ("#fff" if line else "#ddd", "#000")
            edges += f'<path d="M{up} {down}L{x} {y}" {pen}/>'
            nodes += f'<circle cx="{x}" cy="{y}" r="27" fill="{fill}" {pen}/>'
            nodes += drawing.text(x, y, after if panel == 3 else before, 22, ink)
            nodes += drawing.text(x + 42, y - 8, sign if line in lit else "", 32, colour)
        if panel >= 2:
            pen = f'fill="none" stroke="{COLOURS["purple"]}" stroke-width="4"'
            edges += f'<path d="M120 350q16 7 0 14t0 14t0 14t0 14" {pen}/>'
            nodes += drawing.text(120, 425, "White wins: z = 0", 22)
        body += f'<g transform="translate({270 * panel})">{edges}{nodes}</g>'
    key = "Black's moves are black and White's are white. Each shows its player's total / visits."
    alt = "Select walks down two moves, expand adds a node, simulate plays a game that White wins, "
    alt += "and back up takes Black's move from 2/3 to 2/4 and White's from 1/1 to 2/2"
    return Picture(drawing.svg(1080, 490, alt, body + drawing.text(540, 468, key, 22)))


def scores(position: Any, values: Mapping[Any, float], caption: str) -> Picture:
    """Each move's score in per cent, as a heat map."""
    labels = {move: f"{100 * score:.0f}" for move, score in values.items()}
    return board(position, heat=values, labels=labels, caption=caption, limits=(0.3, 0.6))


def luck(chances: Mapping[int, Estimate], *, moves: int, gap: float) -> Plot:
    """The chance of the block by the playouts in all, with Hoeffding's bound for a rival's lead."""
    fig, ax = figure(
        "Flat Monte Carlo blocks only by luck, and its luck runs out",
        alt="The chance of e8 peaks at about one in six, near 7,000 playouts, and then vanishes",
        xlabel="playouts in all",
        ylabel="chance of playing e8",
        xscale="log",
        ylim=(0, 0.3),
    )
    points(ax, list(chances), list(chances.values()), label="flat Monte Carlo")
    n = np.geomspace(100, 5000)
    ax.plot(moves * n, np.exp(-n * gap**2 / 2), "k--", label="an upper bound")
    ax.legend(loc="upper left")
    return fig


def drift(paid: Mapping[str, Sequence[np.ndarray]], *, batch: int) -> Plot:
    """What each move pays in each batch of its pulls, in several searches, and its running mean."""
    fig, ax = figure(
        "The open four pays less and less, and its mean lags behind",
        alt="The payouts of f3 fall from over a half to near 0. Its mean falls far more slowly.",
        xlabel="pulls of that move",
        ylabel="Black's score",
        ylim=(0, 0.62),
    )
    for move, runs in paid.items():
        table, colour = np.array(runs), COLOURS[_MOVES[move][1]]
        done = np.arange(1, table.shape[1] + 1)
        now = [Estimate.of(column) for column in table.T]
        band(ax, batch * (done - 0.5), now, color=colour, label=f"{move} pays now")
        if move == "f3":
            means = [Estimate.of(column) for column in (table.cumsum(axis=1) / done).T]
            band(ax, batch * done, means, color=colour, linestyle="--", label="f3's mean so far")
    label_lines(ax)
    return fig


def crossing(iterations: Sequence[int], values: Curves, visits: Curves) -> Plot:
    """The two moves' means and visits, as a search goes on."""
    fig, (left, right) = figure(
        "As White learns its reply, f3 sinks below e8, and the visits follow",
        alt="The mean of f3 falls through that of e8, which stays near ½. Then e8 leads in visits",
        panels=2,
        size=(10, 4),
        xlabel="iterations",
    )
    for move, (name, hue) in _MOVES.items():
        band(left, iterations, values[move], color=COLOURS[hue])
        band(right, iterations, visits[move], color=COLOURS[hue], label=name)
    left.set(ylabel="Black's mean score")
    right.set(ylabel="visits")
    right.legend()
    return fig
