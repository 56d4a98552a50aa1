"""The one generator of a student's notebook, which holds no answer, hidden judge or hidden case.

`mclib assign` calls `version` with what running a homework has shown. Every other command that
writes a notebook for students, or for the web, calls `published`.
"""

import hashlib
import json
import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import nbformat
from nbformat import v4

from mclib.teach import carrying, stamps
from mclib.teach.code import bound, is_blank, statements, syntax
from mclib.teach.master import HIDDEN, SOLUTION, Check, Master, has_marker, parse

Values = Mapping[str, Sequence[str]]  # each given value as code, and as a question shows it
STUBS = {"code": "# YOUR ANSWER HERE", "markdown": "*Your answer here.*"}
EXPLAIN = "**Explain.**"  # which begins each of the course's own written questions
STAMP = re.compile(r"^# The numbers of (?:(.*), id (.*)|this homework) \(([0-9a-f]{6})\)\.", re.M)
METADATA = {"kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"}}
PRINTED = re.compile(r"cell-\d+")  # the id of a cell that was handed out, and not added later
_PLACEHOLDER = re.compile(r"\{\{\s*([^\W\d]\w*)\s*\}\}")
_SUMMARY = re.compile(r"(?<=^summary\()[^()]*(?=\))", re.M)  # the arguments of that call
_HARMLESS = ("tags", "slideshow", "jupyter", "cellView", "nbgrader", "asked")  # of its metadata
_FOLDED = {"jupyter": {"source_hidden": True}, "cellView": "form"}  # in JupyterLab, and in Colab


@dataclass(frozen=True)
class Question:
    """A check of the lecturer's notebook, with what running it has shown."""

    check: Check
    name: str
    points: float
    form: Sequence[Any] = ("", ())  # the last arguments of `check_form`
    is_scored: bool = False  # whether a cell of tests ends on its points, or on True
    shown: str = ""  # the lecturer's own answer, as a mark scheme gives it, unless it is code


def digest(values: Values) -> str:
    """A short code for a student's numbers, by which a later change to them is noticed."""
    written = sorted((name, code) for name, (code, _) in values.items())
    return hashlib.sha256(repr(written).encode()).hexdigest()[:6]


def labels(master: Master, questions: Sequence[Question]) -> dict[int, str]:
    """The label of each answer's cell: code belongs to the next check, and words to the last."""
    found: dict[int, str] = {}
    stored = [master.role(place).get("grade_id") for place in master.answers]
    for place in sorted(master.answers):
        before = [q.name for q in questions if q.check.cell < place] or ["start"]
        after = [q.name for q in questions if q.check.cell > place] or ["end"]
        label = f"{after[0]}-answer" if place in master.code else f"{before[-1]}-why"
        own = master.role(place).get("grade_id")
        # A cell that was pasted into a sheet brings the label of another, but not its id.
        is_original = PRINTED.fullmatch(stamps.of(master.notebook.cells[place]).id)
        if not master.is_sheet or own and (is_original or stored.count(own) == 1):
            label = str(own or label)
        elif place not in master.code:  # the label must outlast an exercise put in above it
            label = f"written-{stamps.digest(_lasting_id(master, place))[:4]}"
        found[place] = label if label not in found.values() else f"{label}-{place}"
    return found


def _role(label: str, **role: object) -> dict[str, object]:
    plain = dict.fromkeys(("grade", "solution", "locked", "task"), False)
    return {"nbgrader": {**plain, "grade_id": label, "schema_version": 3, **role}}


def _numbers(handed: Sequence[str], values: Values, stamp: str) -> str:
    lines = [f"{name} = {values[name][0]}" for name in handed]
    imports = ["from fractions import Fraction\n"] * any("Fraction(" in line for line in lines)
    return "\n".join(filter(None, [stamp, *imports, *lines]))


def _form_check(question: Question) -> str:
    call = "check" if question.check.ours else "check_form"
    kind, parts = ("", ()) if question.check.ours else question.form
    further = [f'"{kind}"'] * bool(kind) + [repr(list(parts)).replace("'", '"')] * bool(parts)
    arguments = ", ".join([f'"{question.name}"', question.check.answer, *further])
    return f"from mclib.exercises import {call}\n\n{call}({arguments})"


def _blank_code(master: Master, place: int, blank: str) -> str:
    """A blank answer that Python can run, and that shows which variable to set."""
    try:
        syntax(blank)
    except SyntaxError:  # the solution was a whole body
        blank = re.sub(rf"^([ \t]+){STUBS['code']}$", r"\g<0>\n\1pass", blank, flags=re.M)
    asked = {name for check in master.checks if check.answer for name in master.asks(check)}
    lost = bound(*master.code[place]) - bound(*statements(blank))
    return "".join(f"{name} = None\n" for name in sorted(lost & asked)) + blank


def _text(master: Master, place: int, values: Values) -> str:
    """What a student sees of a cell that is not secret."""
    text, kind = master.notebook.cells[place].source, master.notebook.cells[place].cell_type
    if place in master.answers:
        stub = STUBS.get(kind, STUBS["markdown"])
        text = SOLUTION.sub(rf"\1{stub}", text) if SOLUTION.search(text) else stub
    if has_marker(text := HIDDEN.sub("", text)):
        raise ValueError(f"Give each marker in {master.where(place)} a line of its own.")

    def value(found: re.Match[str]) -> str:
        if found[1] not in values:
            raise ValueError(
                f"{found[0]} in {master.where(place)} is none of the values in given(). "
                "If it is LaTeX, put a space between the braces."
            )
        return values[found[1]][1]

    if kind == "code" and any(check.is_added for check in master.checks):
        # Our own list of a sheet's exercises lacks the lecturer's.
        names = json.dumps([check.ours for check in master.checks], ensure_ascii=False)
        listed = re.sub(r'(.{60,}?",) ', "\\1\n" + " " * len("summary(["), names)
        text = _SUMMARY.sub(listed, text)
    if kind == "code":
        return _blank_code(master, place, text) if place in master.answers else text
    return _PLACEHOLDER.sub(value, text) if master.given else text


def cells(
    master: Master, questions: Sequence[Question], values: Values, stamp: str = ""
) -> Iterator[tuple[int, nbformat.NotebookNode]]:
    """The student's cells, each with the place of the lecturer's cell that it stands for."""
    answers = labels(master, questions)
    for place, original in enumerate(master.notebook.cells):
        here = [question for question in questions if question.check.cell == place]
        roles = [_role(q.name, grade=True, locked=True, points=q.points) for q in here]
        if place in master.secret:
            if place in master.given:
                yield place, v4.new_code_cell(_numbers(master.given[place], values, stamp))
            for question, role in zip(here, roles, strict=True):
                if question.check.is_added:
                    judge = carrying.folded(master, question.check)
                    yield place, v4.new_code_cell(judge, metadata=nbformat.from_dict(_FOLDED))
                yield place, v4.new_code_cell(_form_check(question), metadata=role)
            continue
        if not ((text := _text(master, place, values)).strip() or here):
            continue
        cell = getattr(v4, f"new_{original.cell_type}_cell")(text or "# The tests here are hidden.")
        cell.metadata.update({k: v for k, v in original.metadata.items() if k in _HARMLESS})
        if place in answers:
            own = master.role(place) | {"grade_id": answers[place], "solution": True}
            cell.metadata.update(_role(answers[place], **own))
        cell.metadata.update(roles[0] if roles else {})
        pictures = original.get("attachments", {})
        if shown := {name: data for name, data in pictures.items() if f"attachment:{name}" in text}:
            cell.attachments = shown
        yield place, cell


def version(
    master: Master, questions: Sequence[Question], values: Values, student: str = "", name: str = ""
) -> nbformat.NotebookNode:
    """The notebook for a student, or for everybody if the homework has no variants."""
    owner = f"{' '.join(name.split()) or student}, id {student}" if student else "this homework"
    stamp = f"# The numbers of {owner} ({digest(values)}). Leave this cell as it is."
    made = [cell for _, cell in cells(master, questions, values, stamp)]
    is_own = master.by_hand or not all(question.check.ours for question in questions)
    for number, cell in enumerate(made):
        cell.id = f"cell-{number}"
        is_written = cell.cell_type != "code" and "nbgrader" in cell.metadata
        if is_written and (is_own or stamps.of(cell).label.startswith("written-")):
            cell.metadata.asked = cell.source  # to tell it from the answer, should it be reworded
    return v4.new_notebook(cells=made, metadata=METADATA)


def _fingerprint(sheet: nbformat.NotebookNode) -> str:
    return hashlib.sha256("\0".join(cell.source for cell in sheet.cells).encode()).hexdigest()


def is_untouched(sheet: nbformat.NotebookNode) -> bool:
    """Whether a sheet's cells are still as they were generated, and its widgets unused."""
    unused = not any("mclib" in cell.metadata for cell in sheet.cells)
    return unused and sheet.metadata.get("mclib", {}).get("blank") == _fingerprint(sheet)


def _worked_cells(sheet: Master) -> Iterator[int]:
    """The cells that hold an answer with no markers round it."""
    asked = {name for check in sheet.checks for name in sheet.asks(check)}
    yield from (check.cell for check in sheet.checks if check.ours and not sheet.asks(check))
    follows_a_question = False
    for place, cell in enumerate(sheet.notebook.cells):
        is_written = place in sheet.answers or cell.source.startswith(EXPLAIN)
        if place in sheet.code:
            # An answer may be called `formula` or `number`, as is something that a judge imports.
            lines = (s for s in sheet.code[place] if getattr(s, "module", "") != "mclib.exercises")
            is_worked = any(bound(line) & asked and not is_blank(line) for line in lines)
        elif is_written:
            is_worked = cell.source.strip().split("\n\n")[1:] != [STUBS["markdown"]]
            is_worked &= cell.source != cell.metadata.get("asked")
        else:
            is_worked = follows_a_question and not PRINTED.fullmatch(cell.get("id", ""))
        if is_worked and not SOLUTION.search(cell.source):
            yield place
        follows_a_question = is_written and place not in sheet.code and not has_marker(cell.source)


def _scratch_cells(sheet: Master) -> Iterator[int]:
    """What may be rough work on a blank sheet: new or changed code, or words below an answer."""
    cells, was_blank = sheet.notebook.cells, "blank" in sheet.notebook.metadata.get("mclib", {})
    if not was_blank or sheet.name.startswith("solutions/"):
        return  # its author has written it for students, and has marked its answers
    handed = {stamps.parse(line).text for line in stamps.record(sheet.notebook).get("cells", ())}
    for place, cell in enumerate(cells):
        stamp = stamps.of(cell)
        is_printed = PRINTED.fullmatch(stamp.id)
        if place in sheet.code:
            is_rough = stamp.text not in handed if handed else not is_printed
        else:
            is_rough = not is_printed and place - 1 in sheet.answers & sheet.code.keys()
        is_meant = "public" in cell.metadata.get("tags", ()) or stamp.id == stamps.INSTALLER
        is_blanked = place in sheet.secret or has_marker(cell.source)
        if is_rough and cell.source.strip() and not (is_meant or is_blanked):
            yield place


def _lasting_id(master: Master, place: int, part: str = "") -> str:
    """A sheet's id for a cell of its solution. Its form shows that the cell was handed out."""
    own = part or stamps.of(master.notebook.cells[place]).id or f"cell-{place}"
    return own if PRINTED.fullmatch(own) else f"cell-{zlib.crc32(own.encode())}"


def published(
    name: str, notebook: nbformat.NotebookNode, *, is_sheet: bool
) -> nbformat.NotebookNode:
    """A notebook as anybody may see it. One with markers, or a sheet, loses its outputs too.

    It raises `ValueError` for an answer that has no markers, since only its author can say where
    that begins and ends. A lecturer's own judges are published only if this `is_sheet`, and has no
    sign of a homework. In exercises/, where a homework may have been put by mistake, it must also
    call `summary`, which only a sheet does.
    """
    has_summary = any(_SUMMARY.search(c.source) for c in notebook.cells if c.cell_type == "code")
    may_carry = is_sheet and (has_summary or not name.startswith("exercises/"))
    is_sheet |= any("nbgrader" in cell.metadata for cell in notebook.cells)
    if not (is_sheet or any(has_marker(cell.source) for cell in notebook.cells)):
        return notebook
    master = parse(name, notebook)
    if may_carry:
        carrying.make_public(master)
    if master.secret and not master.is_sheet:
        raise ValueError(
            f"{master.where(min(master.secret))} holds a homework's judge or numbers, so the "
            "notebook was not written. Hand it out with `mclib assign`, and move it out of here. "
            "If students are to run its judges, make it a chapter's sheet in solutions/ that "
            "checks each judge, and has no given(), student_rng() or hidden tests."
        )
    for place, name in carrying.lost(master):
        raise ValueError(
            f"{master.where(place)} uses `{name}`, which only a judge's cell sets, so students "
            "would not have it. Nothing was written. Set it in a cell of its own."
        )
    if is_sheet and not is_untouched(notebook):
        for place in _worked_cells(master):
            raise ValueError(
                f"{master.where(place)} seems to hold an answer, so nothing was written. Put it "
                "between BEGIN SOLUTION and END SOLUTION, or use a blank sheet from `mclib copy`."
            )
        for place in _scratch_cells(master):
            raise ValueError(
                f"{master.where(place)} is not as it was handed out, and may show an answer, so "
                "nothing was written. Undo that, or give it the tag `public` if it is for students."
            )
    # A blank with no markers is an answer's cell that has been through here already.
    master.answers = {p for p in master.answers if SOLUTION.search(notebook.cells[p].source)}
    questions = []
    for check in master.checks:
        role: Any = {"grade_id": f"tests-{check.cell}", "points": 1} | master.role(check.cell)
        questions.append(Question(check, check.ours or role["grade_id"], role["points"]))
    sheet = version(master, questions, {})
    for cell, (place, _) in zip(sheet.cells, cells(master, questions, {}), strict=True):
        # A judge's cell becomes two for each exercise, whose name is in their label or title.
        part = stamps.of(cell).label or cell.source.partition("\n")[0]
        cell.id = _lasting_id(master, place, part if place in master.secret else "")
    sheet.metadata.update({k: v for k, v in notebook.metadata.items() if k == "language_info"})
    sheet.metadata.mclib = nbformat.from_dict({"blank": _fingerprint(sheet)})
    return sheet
