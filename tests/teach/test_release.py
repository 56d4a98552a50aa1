"""No solution, hidden test or worked answer gets into a file for students, by any command."""

import shutil
import time
from pathlib import Path

import nbformat
import pytest

from mclib import cli
from mclib.teach import code, course, jobs
from tests.teach.classroom import Sheet, hidden, notebook, solution
from tools import sheets

pytest.importorskip("nbclassic")

SHEET = "exercises/01-regret.ipynb"
BLANK, SOLVED = course.home() / SHEET, course.home() / "solutions/01-regret.ipynb"


@pytest.fixture(autouse=True)
def mine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine/exercises").mkdir(parents=True)
    notebook(Path("mine/01-regret.ipynb"), "md:# 1. Mine")


def exported():
    cli.main(["export", "site", "--source", "mine"])
    files = (p for p in Path("site").rglob("*.*") if "mathjax" not in p.parts)
    return "".join(path.read_text(encoding="utf-8") for path in files)


def test_markers_are_blanked_in_a_sheet_and_in_a_lecture_with_the_outputs():
    shutil.copy(SOLVED, f"mine/{SHEET}")
    path = notebook(Path("mine/02-own.ipynb"), solution("x = 271828"), hidden("y = 314159"), "x")
    lecture = course.read(path)
    lecture.cells[-1].outputs = [nbformat.v4.new_output("stream", text="271828")]
    nbformat.write(lecture, path)
    text = exported()
    assert not any(s in text for s in ("SOLUTION", "HIDDEN", "271828", "314159", "1303/1200"))
    assert Path("site", SHEET).read_bytes() == course.as_bytes(course.read(BLANK))


@pytest.mark.parametrize(
    "work",
    [
        lambda sheet: sheet.type("rotation_limit = None", "rotation_limit = '14/15'"),
        lambda sheet: sheet.add("rotation_limit = None", "rotation_limit = '14/15'"),
        lambda sheet: sheet.type('check("regret-rot', 'check("regret-rotation", "14/15")'),
        lambda sheet: sheet.type("Is there an $m$", "**Explain.** Is there?\n\nNo."),
        lambda sheet: sheet.add("Is there an $m$", "No.", "markdown"),
        lambda sheet: sheet.add("summary(", "from mclib.exercises import *\nExercise(number(3))"),
        lambda sheet: sheet.add("rotation_limit = None", "print((33/20 + 23/20) / 3)"),
        lambda sheet: sheet.add("summary(", "# begin solution\nx = 3\n# end solution"),
        lambda sheet: sheet.add("summary(", "### START SOLUTION\nx = 3\n### STOP SOLUTION"),
        lambda sheet: sheet.add("summary(", "# Solution begins\nx = 3\n# Solution ends"),
    ],
)
@pytest.mark.filterwarnings("ignore:Cell is missing an id")
def test_a_worked_sheet_is_refused_and_nothing_is_written(work):
    Path("mine", SHEET).write_bytes(bytes(work(Sheet(BLANK))))
    with pytest.raises(SystemExit, match="cell .* of exercises/01-regret.ipynb"):
        exported()
    assert not Path("site").exists()


@pytest.mark.parametrize("name", sorted(p.name for p in BLANK.parent.glob("*.ipynb")))
def test_a_blank_sheet_with_a_lecturers_own_words_is_not_taken_for_a_worked_one(name):
    sheet = Sheet(BLANK.with_name(name)).type("# Sheet", "# Due on Friday")
    Path("mine/exercises", name).write_bytes(bytes(sheet))
    made = course.to_hand_out(Path("exercises", name), course.at(Path("mine")))
    assert [cell.source for cell in made.cells] == ["".join(c["source"]) for c in sheet.cells]


@pytest.mark.parametrize(
    "work",
    [
        lambda sheet: sheet.add("rotation_limit = None", "271828 / 3"),
        lambda sheet: sheet.type("rotation_limit = None", "rotation_limit = None\n# 271828 / 3"),
        lambda sheet: sheet.add("rotation_limit = None", "So it is 271828 / 3.", "markdown"),
        lambda sheet: sheet.add("summary(", "271828").type(
            "greedy_limit = None", solution("x = 1")
        ),
    ],
)
def test_rough_work_on_a_copys_sheet_goes_out_only_once_it_is_called_public(work):
    handed = Path("handed.ipynb")
    handed.write_bytes(course.as_bytes(course.to_hand_out(Path(SHEET))))
    sheet = work(Sheet(handed))
    Path("mine", SHEET).write_bytes(bytes(sheet))
    with pytest.raises(SystemExit, match=r"is not as it was handed out.*the tag `public`"):
        exported()
    assert not Path("site").exists()
    sheet.cells[sheet.place("271828")]["metadata"]["tags"] = ["public"]
    Path("mine", SHEET).write_bytes(bytes(sheet))
    assert "271828" in exported()


@pytest.mark.parametrize("original", [SHEET, "solutions/01-regret.ipynb"])
def test_a_solution_that_began_as_a_duplicate_may_have_any_code_of_its_authors(original):
    Path("mine/solutions").mkdir()
    Path("mine/course.toml").write_text('title = "Mine"\nchapters = ["01-regret"]')
    own = course.to_hand_out(Path(original))
    own.cells[1:] = map(nbformat.v4.new_code_cell, ["n = 271828", solution("x = 314159")])
    nbformat.write(own, "mine/solutions/01-regret.ipynb")
    assert "271828" in (text := exported())
    assert "314159" not in text


def test_a_new_exercise_in_a_solution_is_blanked_though_it_has_no_metadata():
    Path("mine/solutions").mkdir()
    solved = course.read(SOLVED)
    solved.cells.append(nbformat.v4.new_code_cell(solution("mine = 271828")))
    nbformat.write(solved, path := Path("mine/solutions", SOLVED.name))
    sheets.generate(path)
    assert course.read(Path("mine", SHEET)).cells[-1].source == "# YOUR ANSWER HERE"


def test_marking_by_an_edition_that_has_no_solutions_says_how_to_get_them():
    shutil.copy(BLANK, f"mine/{SHEET}")
    Path("handed-in").mkdir()
    with pytest.raises(SystemExit, match=r"but not its solution.*--solutions"):
        cli.main(["grade", "01-regret", "handed-in", "out", "--source", "mine"])


def test_cells_can_be_parsed_in_many_threads_at_once():
    class Litter:
        """Its finaliser lets another thread run in the middle of a parse."""

        def __init__(self):
            self.cycle = self

        def __del__(self):
            time.sleep(0)

    def parse(depth):
        Litter()
        return len(code.syntax(f"x = {'[' * depth}{']' * depth}\n" * 100))

    assert jobs.for_each(parse, list(range(1, 41)) * 3, 4) == [100] * 120
