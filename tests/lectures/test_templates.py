"""The two templates, run as a lecturer would, with other examples in their `parameters` cells."""

import re

import pytest
from nbclient import NotebookClient

from mclib.teach import course


def run(template, parameters):
    """All that the notebook says, with its figures' titles, once its parameters are replaced."""
    notebook = course.read(course.home() / template)
    (cell,) = [c for c in notebook.cells if "parameters" in c.metadata.get("tags", [])]
    cell.source = parameters
    NotebookClient(notebook, timeout=300).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert not [o.text for o in outputs if o.get("name") == "stderr"]
    return "\n".join(o.get("text") or o.data.get("text/plain", "") for o in outputs)


ARMS = {
    "the lecture's": (
        "bandits.three_arms()",
        ["Arm 3 is the best of 3", "| uniform | 59/72 |", "| greedy | 10219/9600 |", "worse than"],
    ),
    # The gaps are 0 and 3/10. Greedy errs on 0 against 1, and on half the ties: 6/100 + 29/100.
    "two coins": (
        "[Arm.bernoulli('9/10'), Arm.bernoulli('3/5')]",
        ["Arm 1 is the best of 2", "| uniform | 3/20 |", "| greedy | 21/200 |"],
    ),
    # The gaps are 0.009 and 0. Greedy errs with chance 0.042 × 0.949 + half of the ties, 0.4955.
    "named rates": (
        "{'$5 off, $50 spent': Arm.bernoulli(0.042), 'Free post': Arm.bernoulli(0.051)}",
        [
            "Free post is the best of 2, with a mean of 0.051",
            "$5 off, $50 spent  1: 0.042, 0: 0.958",
        ]
        + ["| uniform | 0.0045 |", "| greedy | 0.0044595 |"],
    ),
    "a pasted table": (
        "bandits.parse_arms('arm,payout,chance\\nOld,1,4.2%\\nold,0,95.8%\\nNew Page,0.05,1')",
        ["New Page is the best of 2, with a mean of 0.05", "Old ", "| uniform | 0.004 |"],
    ),
    "twelve sure costs": (
        "[Arm({-1000 * k: 1}) for k in range(1, 13)]",
        ["Arm 1 is the best of 12", "| uniform | 5,500 |", "| greedy | 0 |"],
    ),
    "no gap": ("[Arm({1: 1}), Arm({2: '1/2', 0: '1/2'})]", ["| uniform | 0 |", "| greedy | 0 |"]),
    "one arm": ("[Arm({3: '1/2', -1: '1/2'})]", ["one arm, with a mean of 1", "Add a worse arm"]),
}


@pytest.mark.parametrize(("arms", "phrases"), ARMS.values(), ids=ARMS)
def test_the_arms_template_follows_its_arms(arms, phrases):
    said = run(course.ARMS, f"arms, HORIZON = {arms}, 2000")
    assert [phrase for phrase in phrases if phrase not in said] == [], said
    assert "21/20 " not in said  # of the example that it ships with


NOTES = "".join(cell.source for cell in course.read(course.home() / course.GAME).cells)
NIM, OTHELLO = re.findall(r"```python\n(.*?)```", NOTES, re.S)
GAMES = {
    "chapter 3's trap": (
        "position = games.TicTacToe.parse('..X/.O./X..')",
        ["2 traps among the 6 moves", "loses by force in 3 plies", "is a best move"],
    ),
    "Browne's trap": (
        "position = games.gomoku_trap()",
        ["73 traps among the 74 moves", "`f3` loses by force in 1 ply", "out of reach"],
    ),
    "the game in its notes": (NIM, ["3 legal moves", "Best play scores 1, with `2`"]),
    "the rules in its notes": (OTHELLO, ["Player 1 to move, with 3 legal moves", "out of reach"]),
    "dice": (
        "position = games.Pig(goal=20, scores=(4, 14), turn=9)",
        ["Chance moves too", "we do not look for traps", "Best play scores"],
    ),
    "one move left": (
        "position = games.TicTacToe.parse('XOX/XOO/OX.')",
        ["the only legal move", "With one legal move there is no trap"],
    ),
}


@pytest.mark.parametrize(("parameters", "phrases"), GAMES.values(), ids=GAMES)
def test_the_game_template_follows_its_position(parameters, phrases):
    said = run(course.GAME, parameters)
    assert [phrase for phrase in phrases if phrase not in said] == [], said
