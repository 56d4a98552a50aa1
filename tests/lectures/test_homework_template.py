"""The homework's judge of UCT's selection, against right answers and natural slips."""

from math import log, log2, sqrt

import nbformat
import pytest

from mclib.exercises.exercise import Wrong
from mclib.exercises.own_numbers import CURRENT
from tests.lectures.loader import FOLDER


def selecting(log_of=lambda visits: log(sum(visits)), for_o=lambda total, n: 1 - total / n):
    def select(totals, visits, player, c):
        indices = [
            (for_o(total, n) if player else total / n) + sqrt(c * log_of(visits) / n)
            for total, n in zip(totals, visits, strict=True)
        ]
        return indices.index(max(indices))

    return select


# For each of these students, the random cases alone would pass the slip.
SLIPS = {
    "s0": selecting(log_of=lambda visits: log(sum(visits) + 1)),
    "s13": selecting(log_of=lambda visits: log(max(visits))),
    "s79": selecting(for_o=lambda total, n: (1 - total) / n),
    "s451": selecting(log_of=lambda visits: log2(sum(visits))),
}


@pytest.mark.parametrize("student", SLIPS)
def test_a_slip_in_selection_fails_whatever_cases_a_student_draws(student, monkeypatch):
    monkeypatch.setattr(CURRENT, "student", student)
    monkeypatch.setattr(CURRENT, "values", {})
    monkeypatch.setattr("mclib.exercises.check", lambda *_: None)
    names = {}
    for cell in nbformat.read(FOLDER / "templates/homework.ipynb", as_version=4).cells:
        if cell.cell_type == "code":
            exec(cell.source, names)
    judge = names["judge"]  # of the last question
    judge(selecting())
    judge(selecting(for_o=lambda total, n: -total / n))
    with pytest.raises(Wrong):
        judge(SLIPS[student])
