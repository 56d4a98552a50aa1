"""Today's code beside the first release, in turns, each in a process of its own."""

import io
import os
import subprocess
import sys
import tempfile
import zipfile
from contextlib import contextmanager
from pathlib import Path
from statistics import median

RELEASE, ROOT = "bca7ea2", Path(__file__).parents[1]
_WORKER = """
import sys, time
from fractions import Fraction
from mclib import games, search

gomoku = games.Gomoku(size=9)
CENTRE = {column + row for column in "def" for row in "456"}

def central(position):
    weights = {move: 4 if move in CENTRE else 1 for move in position.moves()}
    total = sum(weights.values())
    return {move: weight / total for move, weight in weights.items()}

def middle(position):
    moves = [move for move in position.moves() if move[0] in "def"] or position.moves()
    return dict.fromkeys(moves, Fraction(1, len(moves)))

met = []  # the positions about which a search asks its policy
search.uct(gomoku, policy=lambda s: met.append(s) or central(s), iterations=1000, seed=1)

for line in sys.stdin:
    start = time.process_time()
    eval(line)
    print(time.process_time() - start, flush=True)
"""
# The work, the arguments of `search.uct`, its iterations today and in the release, and the target.
SEARCHES = [
    (
        "Python, `anti_decisive`",
        "gomoku, policy=search.anti_decisive, engine='python'",
        500,
        5,
        100,
    ),
    (
        "Python, `anti_decisive` and RAVE",
        "gomoku, policy=search.anti_decisive, rave=50",
        500,
        5,
        100,
    ),
    ("A policy in a cell, with weights", "gomoku, policy=central", 1000, 1000, 2),
    ("A policy in a cell, with equal Fractions", "gomoku, policy=middle", 1000, 500, 2),
    ("Compiled, Gomoku 9×9", "gomoku", 300_000, 300_000, 1.4),
    ("Compiled, Connect Four", "games.ConnectFour()", 300_000, 300_000, 1.4),
]


@contextmanager
def unpacked(commit=RELEASE):
    """A commit's files, from this repository's history."""
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", "--format=zip", commit], cwd=ROOT)
        zipfile.ZipFile(io.BytesIO(archive)).extractall(folder)
        yield Path(folder)


def environment(root):
    return os.environ | {"PYTHONPATH": str(root)}


@contextmanager
def worker(root):
    """Gives a function from a line of code to the processor time that it takes under `root`."""
    command, pipe = [sys.executable, "-c", _WORKER], subprocess.PIPE
    with subprocess.Popen(
        command, cwd=root, env=environment(root), stdin=pipe, stdout=pipe, text=True
    ) as process:

        def seconds(line):
            print(line, file=process.stdin, flush=True)
            return float(process.stdout.readline())

        yield seconds


def rate(seconds, arguments, iterations):
    return iterations / seconds(f"search.uct({arguments}, iterations={iterations}, seed=1)")


def row(title, ours, theirs, target=None):
    ratios = [a / b for a, b in zip(ours, theirs, strict=True)]
    spread = f"{median(ratios):,.3g}× ({min(ratios):,.3g} to {max(ratios):,.3g})"
    aim = f"{target}×" if target else ""
    return title, f"{median(ours):,.0f}", f"{median(theirs):,.0f}", spread, aim


def searches(repeats):
    yield "UCT", "Iterations a second", "In the first release", "Ratio (range)", "Target"
    with unpacked() as old, worker(ROOT) as today, worker(old) as then:
        for title, arguments, ours, theirs, target in SEARCHES:
            rate(today, arguments, 1), rate(then, arguments, 1)  # compile
            turns = [
                (rate(today, arguments, ours), rate(then, arguments, theirs))
                for _ in range(repeats)
            ]
            yield row(title, *zip(*turns, strict=True), target)
        # No search can outrun the calls of its policy.
        calls, whole = "all(map(central, met))", "gomoku, policy=central"
        turns = [(1000 / today(calls), rate(then, whole, 1000)) for _ in range(repeats)]
        yield row("The calls of the policy with weights, alone", *zip(*turns, strict=True))


def weighted(repeats):
    yield "`Weighted` playouts", "Playouts a second", "Uniform, today", "Ratio (range)", "Target"
    with worker(ROOT) as today:

        def playouts(position, policy, n=200_000):
            return n / today(f"search.playouts({position}, n={n}, policy={policy}, workers=1)")

        for title, position, favourite in [
            ("Gomoku 9×9", "gomoku", "e5"),
            ("Gomoku 15×15", "games.Gomoku(size=15)", "h8"),
            ("Connect Four", "games.ConnectFour()", "d"),
        ]:
            table = f"search.Weighted({ {favourite: 4} }, beside=3)"
            playouts(position, table, 1), playouts(position, None, 1)  # compile
            turns = [(playouts(position, table), playouts(position, None)) for _ in range(repeats)]
            yield row(title, *zip(*turns, strict=True), 0.15)
