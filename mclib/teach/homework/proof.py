"""Reading the lecturer's notebook, and proving that marking it would be fair."""

import ast
from collections.abc import Iterator
from pathlib import Path

from nbformat import NotebookNode

from mclib.teach import carrying, course, release, stamps
from mclib.teach.code import bound, reach, used
from mclib.teach.copies import moved
from mclib.teach.gradebook import COLUMNS
from mclib.teach.guest.entry import Rights
from mclib.teach.guest.keeper import Keeper
from mclib.teach.homework import work
from mclib.teach.homework.examiner import Job, examine
from mclib.teach.homework.marking import Scheme
from mclib.teach.homework.results import Result
from mclib.teach.master import Master, parse
from mclib.teach.release import Question


def _as_a_sheet(path: Path) -> NotebookNode | None:
    """A notebook as its sheet is made from it, if it is the solution of an edition's chapter."""
    folder = path.resolve().parent
    if folder.name != "solutions":
        return None
    edition = course.at(folder.parent)
    is_listed = edition.is_listed and Path(path.name) in edition.lectures
    return course.followed(Path("exercises", path.name), edition) if is_listed else None


def read(path: Path, edition: Path | None = None) -> Master:
    """The lecturer's notebook. An edition's sheet may be given blank, or by name, as 01-regret.

    With no `edition`, the lecturer's own judges are hidden wherever the notebook lies.
    """
    solutions = (edition or course.home()) / "solutions"
    if not path.is_file():
        path = solutions / f"{path.stem}.ipynb" if path.parent == Path() else path
        if not path.is_file() and (solutions.parent / "exercises" / path.name).is_file():
            raise ValueError(
                f"{solutions.parent} has that sheet, but not its solution. Give your edition as "
                "--source. If it has no solutions, add ours with `mclib copy EDITION --solutions`."
            )
        if not path.is_file():
            raise ValueError(
                f"There is no notebook {path.name}. Give your own, or one of our sheets by its "
                "name, such as 01-regret."
            )
    sheet = _as_a_sheet(path) if edition else None
    notebook = sheet or course.read(path)
    if any("check_form(" in cell.source for cell in notebook.cells):
        raise ValueError(f"{path} is a student's version. Give your own, with the solutions.")
    for cell in notebook.cells:
        cell.pop("outputs", None)  # which every examiner would otherwise be sent
        if cell.cell_type == "code":  # it may have been written for an earlier release
            cell.source = moved.rewritten(cell.source)
    master = parse(path.name, notebook)
    if sheet:
        carrying.make_public(master)
    if not (master.checks or master.by_hand):
        raise ValueError(f"{path} has no check(exercise, answer), so there is nothing to mark.")
    is_blank = not any("BEGIN SOLUTION" in cell.source for cell in notebook.cells)
    if is_blank and "blank" in notebook.metadata.get("mclib", {}):
        names = {f'check("{check.ours}"' for check in master.checks}
        stamped = Path(stamps.record(notebook).get("name", "")).name
        for ours in sorted(set(solutions.glob("*.ipynb")) - {path}):
            cells = course.read(ours).cells
            if ours.name == stamped or any(cell.source.startswith((*names,)) for cell in cells):
                return read(ours, edition)
        raise ValueError(f"{path} is a sheet with no solutions. Name its edition with --source.")
    if master.has_variants and not master.given:
        raise ValueError(f"{path} draws numbers for each student, but hands none out with given().")
    return master


def prove(keeper: Keeper, master: Master, variant: str, seconds: int) -> tuple[Scheme, set[str]]:
    """The scheme of one variant, once the lecturer's own answers have earned full marks in it.

    Also returns the names in the notebook that are functions, or equal to an answer.
    """
    report = examine(keeper, Job(master, variant, seconds, Rights.LECTURER))
    questions: list[Question] = []
    for check, found in zip(master.checks, report["questions"], strict=True):
        labelled = str(master.role(check.cell).get("grade_id", ""))
        name = found["name"] or (check.answer if check.answer.isidentifier() else labelled)
        if not name or name in (*COLUMNS, *(question.name for question in questions)):
            name = f"{name or 'exercise'}-{len(questions) + 1}"
        questions.append(Question(check, **found | {"name": name}))
    return Scheme(master, questions, report["values"]), set(report["telling"])


def try_the_blank(keeper: Keeper, scheme: Scheme, variant: str, seconds: int) -> Result:
    """Mark an untouched notebook, and refuse the homework if that earns anything."""
    blank = release.version(scheme.master, scheme.questions, scheme.values, variant)
    job = Job(
        scheme.master, variant, seconds, Rights.LECTURER, scheme, work.read(course.as_bytes(blank))
    )
    result = Result.of(examine(keeper, job))
    for question, mark in zip(scheme.questions, result.marks, strict=False):
        if mark.points:
            raise ValueError(
                f"An untouched notebook would earn points for {question.name}. Put its answer "
                "between ### BEGIN SOLUTION and ### END SOLUTION, and have its check use that "
                "answer itself, and no value that a hidden cell has worked out from yours."
            )
    if scheme.master.given and result.numbers != release.digest(scheme.values):
        raise ValueError(
            "The values in given() differ from one run to the next, so no answer could be marked. "
            "Draw them all from student_rng()."
        )
    return result


def giveaways(scheme: Scheme, telling: set[str]) -> Iterator[tuple[int, str]]:
    """Each name in plain view that a hidden check uses, and that students seem not meant to have.

    They are meant to have what a question names in backticks, and the data that a solution works
    from. The `telling` names are more than data: each is a function, or equals an answer.
    """
    master, places, needs = scheme.master, dict[str, int](), dict[str, set[str]]()
    uses: dict[str, set[str]] = {"solution": set(), "hidden": set(), "shown": set()}
    theirs = set[str]()
    for place, line, kind in master.statements():
        uses[kind] |= used(line)
        if kind == "solution" or kind == "shown" and reach(used(line), needs) & theirs:
            theirs |= bound(line)
        elif kind == "shown" and not isinstance(line, ast.Import | ast.ImportFrom):
            places |= dict.fromkeys(bound(line), place)
            needs |= dict.fromkeys(bound(line), used(line))
    prose = "".join(text for place, text in scheme.handout({}) if place not in master.code)
    quoted = {name for name in places if f"`{name}`" in prose or f"`{name}(" in prose}
    meant = reach(quoted, needs) | reach(uses["solution"], needs) - telling
    handed = {name for names in master.given.values() for name in names}
    for name in sorted(places.keys() & uses["hidden"] - meant - theirs - handed):
        yield places[name], name
