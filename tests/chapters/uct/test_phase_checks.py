"""UCT from nothing: the sheet's answers with one slip each, other right forms, and the stepper."""

import csv
import subprocess
import sys

import nbformat
import numpy as np
import pytest

from mclib import games, search
from mclib.chapters.uct import stepper
from mclib.exercises import check
from mclib.teach import course
from tests.exercises.verdicts import accepts, rejects
from tests.lectures.loader import definitions

SHEET = course.home() / "solutions/04-uct-gomoku.ipynb"
SMALL = games.TicTacToe.parse("XO./.O./..X")
NAMES = ["Node", "select", "expand", "simulate", "back_up", "grow"]
CELLS = {
    name: cell.source
    for cell in nbformat.read(SHEET, as_version=4).cells
    for name in NAMES
    if cell.source.startswith((f"def {name}(", f"class {name}:"))
}


def exercise(name):
    prefix = "uct-phase" if name in NAMES[1:5] else "uct"
    return f"{prefix}-{name.lower().replace('_', '-')}"


def sheet(name="grow", old="", new=""):
    """The sheet's definitions, with one change to the answer of that name."""
    names = definitions("solutions/04-uct-gomoku").grow.__globals__
    assert old in CELLS[name]
    exec(CELLS[name].replace(old, new), names)
    return names


T = "sum(child.visits for child in node.children.values())"
MEAN, BEST = "child.total / child.visits", "max(index, key=index.get)"
POP = "node.untried.pop(rng.integers(len(node.untried)))"
DRAW, RESULT = "moves[rng.integers(len(moves))]", "return position.outcome()"
MOVER, SCORE = (
    "node.parent.position.player == 0",
    "z if node.parent.position.player == 0 else 1 - z",
)
UNSEEDED = "np.random.default_rng().integers"

SLIPS = [
    ("Node", "list(position.moves())", "position.moves()", "must be a list"),
    ("Node", "list(position.moves())", "position.moves", "Call it"),
    ("Node", "list(position.moves())", "[]", "legal moves"),
    ("Node", "self.total", "total", "lacks total"),
    ("Node", "self.parent = parent", "self.parent = None", "Keep the `parent`"),
    ("Node", "self.children = {}", "self.children = []", "dictionary"),
    ("Node", "= {}", "= globals().setdefault('one', {})", "share one"),
    ("Node", "self.visits = 0", "self.visits = 1", "start at 0"),
    ("select", " and not node.untried", "", "still has an untried move"),
    ("select", "while node.children and", "while", "finished game"),
    ("select", "while node", "if node", "only one step"),
    ("select", "sqrt(c", "0 * sqrt(c", "Add the bonus"),
    ("select", MEAN, "child.total", "Divide"),
    ("select", MEAN, f"abs(node.position.player - {MEAN})", "Do not turn it round"),
    ("select", "[max(", "[(max, min)[node.position.player](", "O takes the highest"),
    ("select", T, "root.visits", "not at the root"),
    ("select", "sqrt(c", "sqrt(2", "ignores c"),
    ("select", "sqrt(c *", "c * sqrt(", "inside the square root"),
    ("select", "sqrt(c", "sqrt(2 * c", "applied twice"),
    ("select", "log(T)", "np.log10(T)", "natural logarithm"),
    ("select", "return node", "return node.position", "Return the node"),
    ("select", "return node", "node.untried.clear(); return node", "must not change"),
    ("select", BEST, "[*index][-1]", "always takes the last child"),
    ("select", BEST, "max([None, *index], key=lambda a: index.get(a, 0))", "An index can be 0"),
    ("select", "not node.untried", "not any(node.untried)", "the number 0"),
    ("select", BEST, f"{BEST} or [*index][-1]", "the number 0"),
    ("select", "[max(", "[min(", "Work through this case"),
    ("expand", "if not node.untried", "if False", "finished game"),
    ("expand", "not node.untried", "node.position.outcome()", "finished game"),
    ("expand", "not node.untried", "not any(node.untried)", "the number 0"),
    ("expand", "return node\n", "return None\n", "Return the node itself"),
    ("expand", POP, "node.untried.pop()", "at random"),
    ("expand", POP, "rng.choice(node.untried)", "out of `untried`"),
    ("expand", "rng.integers", UNSEEDED, "`rng` alone"),
    ("expand", "node.children[move] = Node", "return Node", "not in the tree"),
    ("expand", "node.children[move] = ", "node.children = {}; node.children[move] = ", "is lost"),
    ("expand", ".play(move)", "", "after the move"),
    ("expand", ", node)", ")", "`parent` must be"),
    ("expand", "return node.children[move]", "return node", "Return the new child"),
    ("expand", "return node.children[move]", "return expand(node, rng)", "Add one child"),
    ("simulate", RESULT, "return 1 - position.outcome()", "O's score"),
    ("simulate", RESULT, "return abs(leaf.position.player - position.outcome())", "player to move"),
    ("simulate", RESULT, "return position.outcome() == 1", "draw is scored"),
    ("simulate", RESULT, "pass", "`return` missing"),
    ("simulate", "while position.outcome() is None", "if False", "not played out"),
    ("simulate", "position.outcome() is None", "not position.outcome()", "finished game"),
    ("simulate", "position = position.", "position = leaf.position = position.", "not change"),
    ("simulate", RESULT, f"{RESULT} if leaf.untried else position.outcome() // 1", "by hand"),
    ("simulate", DRAW, "moves[0]", "not uniformly random"),
    ("simulate", "rng.integers", UNSEEDED, "`rng` alone"),
    ("back_up", SCORE, "z", "credited with X's score"),
    ("back_up", MOVER, "node.position.player == 0", "player to move at a node"),
    ("back_up", MOVER, "node.position.player == 1", "only if turns alternate"),
    ("back_up", SCORE, f"int({SCORE})", "draw is scored"),
    ("back_up", "total +=", "total =", "replaced"),
    ("back_up", "node = node.parent", "return", "Only the leaf"),
    ("back_up", "node = leaf", "node = leaf.parent", "leaf is left out"),
    ("back_up", "\n    node.visits += 1", "", "root's visit"),
    ("grow", "range(iterations)", "range(iterations - 1)", "add one visit"),
    ("grow", "select(root, c)", "root", "never grows"),
    ("grow", "select(root, c)", "select(root, 2)", "c passed on"),
    ("grow", "[move].visits", "[move].total / root.children[move].visits", "most visited"),
    ("grow", "return max", "return root, max", "Return a move"),
    ("grow", "simulate(leaf", "simulate(root", "starts from the new node"),
    ("grow", "simulate(leaf", "1 - simulate(leaf", "not credited with a win"),
    ("grow", "simulate(leaf", "simulate(leaf.parent or leaf", "starts from the new node"),
    ("grow", "back_up(leaf", "back_up(leaf.parent", "back-up starts from that node"),
    ("grow", "[move].visits", "[move].total", "most visited"),
    ("back_up", "1 - z", "-z", "not -z"),
]


@pytest.mark.parametrize(("name", "old", "new", "phrase"), SLIPS)
def test_a_slip_is_named_and_no_other(name, old, new, phrase):
    verdict = check(exercise(name), sheet(name, old, new)[name])
    assert verdict.status == "wrong"
    assert phrase in repr(verdict)
    assert "More than one" not in repr(verdict)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("Node", "list(position.moves())", "sorted(position.moves(), reverse=True)"),
        ("select", T, "node.visits"),
        ("select", BEST, "max((x, a) for a, x in index.items())[1]"),
        ("select", BEST, "max({node.children[a]: (x, a) for a, x in index.items()}.values())[1]"),
        ("expand", POP, "rng.choice(node.untried); node.untried.remove(move)"),
        ("expand", POP, "rng.shuffle(node.untried) or node.untried.pop()"),
        ("simulate", DRAW, "rng.choice(moves)"),
        ("back_up", "\n    node.visits += 1", "\n    node.visits += 1; node.total += z"),
    ],
)
def test_other_right_forms_pass_alone_and_escape_the_trap_together(name, old, new):
    names = sheet(name, old, new)
    accepts(exercise(name), names[name])
    if new.startswith(("node.visits", "rng.choice(moves)")):  # another search, and the slowest
        accepts("uct-grow", names["grow"])


@pytest.mark.parametrize("name", NAMES[1:5])
def test_a_phase_is_checked_without_the_others(name):
    names = sheet()
    names.update({other: None for other in NAMES[1:] if other != name})
    accepts(exercise(name), names[name])


def test_seven_of_eight_searches_begin_on_the_open_four_as_the_sheet_says():
    names, trap = sheet(), games.gomoku_trap()
    seeds = map(np.random.default_rng, range(1, 9))
    first = [names["grow"](names["Node"](trap, None), 1000, 1 / 8, rng) for rng in seeds]
    assert [move == "f3" for move in first] == [False] + [True] * 7


def test_the_lectures_code_is_no_answer():
    lecture = definitions("04-uct-gomoku")
    rejects("uct-node", lecture.Node)
    rejects("uct-grow", lecture.plain_uct)
    for name in NAMES[1:5]:
        rejects(exercise(name), lecture.choose)
        rejects(exercise(name), lecture.visit)


def test_the_stepper_shows_the_students_own_search():
    names = sheet()
    steps, root = stepper.Stepper(names["Watched"](SMALL)), names["Node"](SMALL)
    names["grow"](root, 100, 2, search.TreeSearch(SMALL, seed=1).rng)
    for _ in range(400):
        assert steps.picture().svg
        steps.step()
    drawn = {a: (edge.total, edge.visits) for a, edge in steps.tree.root.edges.items()}
    assert drawn == {a: (child.total, child.visits) for a, child in root.children.items()}
    assert max(drawn, key=lambda a: drawn[a][1]) == "b1"


def test_a_back_up_that_makes_o_a_partner_keeps_the_losing_moves_attractive():
    names = sheet("back_up", SCORE, "z")
    steps = stepper.Stepper(names["Watched"](SMALL))
    steps.skip(300)
    losing = [edge for a, edge in steps.tree.root.edges.items() if a != "b1"]
    assert sum(edge.visits for edge in losing) > 150
    assert sum(edge.child.edges["b1"].visits for edge in losing) < 50


@pytest.mark.parametrize(
    ("name", "old", "new", "phrase"),
    [
        ("select", "sqrt", "sqr", "'sqr' is not defined"),
        ("select", "node = node.children[", "other = node.children[", "Your code was stopped"),
        ("simulate", RESULT, "pass", "must return X's score"),
        ("expand", ", node)", ")", "among its parent's children"),
        ("expand", "return node.children[move]", "return node", "returned the root"),
    ],
)
def test_the_stepper_reports_a_fault_and_keeps_its_place(name, old, new, phrase):
    names = sheet()
    panel = names["watch"](SMALL)
    panel.buttons["Next phase"].click()
    exec(CELLS[name].replace(old, new), names)
    panel.buttons["10 iterations"].click()
    assert phrase in panel.view.html.replace("&#x27;", "'")
    exec(CELLS[name], names)
    panel.buttons["Next phase"].click()
    assert "Iteration 1: simulate" in panel.view.html


def test_the_whole_search_plays_on_the_sheets_boards():
    choice = sheet()["built"](games.TicTacToe.parse("..X/.O./X.."), iterations=3000, seed=1)
    assert choice.move in ("a2", "b1", "b3", "c2")
    assert np.isclose(choice.values[choice.move], 0.5, atol=0.1)


def test_mclib_grade_gives_the_same_verdicts_from_outside_the_students_process(tmp_path):
    right, wrong = (nbformat.read(SHEET, as_version=4) for _ in range(2))
    picked = ["share one", "not at the root", "`parent` must be", "not change"]
    picked += ["only if turns alternate", "c passed on"]
    slips = {name: slip for name, *slip in SLIPS if slip[2] in picked}
    assert list(slips) == NAMES
    for name, (old, new, _) in slips.items():
        (cell,) = [cell for cell in wrong.cells if cell.source == CELLS[name]]
        cell.source = cell.source.replace(old, new)
    blank = nbformat.read(course.home() / "exercises" / SHEET.name, as_version=4)
    (tmp_path / "in").mkdir()
    for who, notebook in {"right": right, "wrong": wrong, "blank": blank}.items():
        notebook.cells = [c for c in notebook.cells if "guarded(lambda: race" not in c.source]
        nbformat.write(notebook, tmp_path / f"in/{who}.ipynb")
    command = [sys.executable, "-m", "mclib", "grade", SHEET.stem, "in", "out"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    with (tmp_path / "out/marks.csv").open(encoding="utf-8-sig") as file:
        marks = {row["student"]: row["mark"] for row in csv.DictReader(file)}
    assert marks == {"right": "10", "wrong": "4", "blank": "0"}  # three of 13 are optional
    feedback = (tmp_path / "out/feedback/wrong.html").read_text(encoding="utf-8")
    for name in NAMES[:5]:
        assert slips[name][2] in feedback


def test_going_through_the_children_themselves_is_told_that_it_gives_the_keys():
    def select(root, c):
        return root if root.untried else max(root.children, key=lambda child: child.visits)

    rejects("uct-phase-select", select, "gives its keys")
