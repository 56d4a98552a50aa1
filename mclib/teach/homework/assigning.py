"""`mclib assign`: prove a homework, and write the students' versions."""

import ast
import re
import zipfile
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from mclib.teach import colab, course, extras, jobs, release, roster
from mclib.teach.edition import Edition
from mclib.teach.guest.keeper import Keeper
from mclib.teach.homework import papers, proof, reports
from mclib.teach.homework.examiner import keeper_for
from mclib.teach.homework.marking import Scheme
from mclib.teach.master import Master, parse
from mclib.teach.printing.trees import node
from mclib.teach.printing.typesetting import typeset

_PUBLIC_TEXTS = ("bandits and UCT", "week 3")  # those of our template and of our manual
_PRINTED = ("paper.pdf", "mark-scheme.pdf")


def _require_fit_to_hand_out(keeper: Keeper, master: Master, variant: str, seconds: int) -> Scheme:
    """Refuse a homework whose students' version gives an answer away, or cannot run."""
    counted = master.answers | master.secret | {check.cell for check in master.checks}
    for place, line, kind in master.statements():
        is_block = isinstance(line, ast.For | ast.While | ast.With | ast.If | ast.Try)
        has_assert = any(isinstance(node, ast.Assert) for node in ast.walk(line))
        if kind == "hidden" and place not in counted and is_block and has_assert:
            raise ValueError(
                f"The hidden tests in {master.where(place)} would count for nothing, since all of "
                "their asserts are indented. End them with the line `assert True`, not indented, "
                "which makes the cell an exercise."
            )
    scheme, telling = proof.prove(keeper, master, variant, seconds)
    blank, texts = proof.try_the_blank(keeper, scheme, variant, seconds), scheme.handout({})
    for note in (*blank.notes, *blank.doubts):
        if found := re.fullmatch(r"cell (\d+) raised ((Name|Syntax|Indentation)Error)", note):
            start = texts[int(found[1]) - 1][1][:40]
            raise ValueError(
                f"In the students' version, the cell that starts {start!r} raises {found[2]}. "
                "It needs something that is hidden from them; hand values out with given()."
            )
    if seen := [f"`{name}` in {master.where(p)}" for p, name in proof.giveaways(scheme, telling)]:
        raise ValueError(
            f"Students would see what your hidden checks use: {'; '.join(seen)}. Nothing was "
            "written. Move each into the check's cell, or between BEGIN HIDDEN TESTS and END "
            "HIDDEN TESTS. If students are meant to have it, name it in backticks in a question."
        )
    return scheme


def _remarks(master: Master) -> list[str]:
    code = "\n".join(master.notebook.cells[place].source for place in master.secret)
    return [
        f"student_rng({text!r}) is as in our public files, so anyone can work out a classmate's "
        "numbers. Put a text of your own in its place before you hand these out."
        for text in _PUBLIC_TEXTS
        if re.search(rf"student_rng\([^)]*[\"']{text}[\"']\s*\)", code)
    ]


def _printed(
    notebook: Path, master: Master, students: list[roster.Student], pairs: Iterable[papers.Pair]
) -> dict[Path, bytes]:
    """Each student's paper.pdf and mark-scheme.pdf, in the folder that is named after them."""
    documents, folders = {}, jobs.file_names([student.id for student in students])
    for student, pair in zip(students, pairs, strict=True):
        owner = f"{student.name} ({student.id})" if student.name else student.id
        for name, header, parts in zip(_PRINTED, ("", "Mark scheme"), pair, strict=True):
            about = {"file": master.name, "title": master.title, "course": header, "owner": owner}
            documents[Path(folders[student.id], name)] = node("paper", *parts, **about)
    beside = Edition(notebook.resolve().parent, [])
    return typeset(documents, extras.of(beside, {Path(master.name): master.notebook}))


def _for_moodle(out: Path, parcels: dict[str, bytes]) -> dict[Path, bytes]:
    """A zip of the notebooks that no earlier zip holds, which after a late enrolment are few."""
    name, number = Path("for-moodle.zip"), 1
    while zipfile.is_zipfile(out / name):
        with zipfile.ZipFile(out / name) as earlier:
            held = {path: earlier.read(path) for path in parcels.keys() & earlier.namelist()}
        if any(content != parcels[path] for path, content in held.items()):
            break  # it is out of date, and so `_write` will refuse
        parcels = {path: content for path, content in parcels.items() if path not in held}
        number += 1
        name = Path(f"for-moodle-{number}.zip")
    return {name: reports.zipped(parcels)} if parcels else {}


def _write(out: Path, files: dict[Path, bytes]) -> list[str]:
    """Write all the files or none. Mark schemes go beside `out`, which students may be shown."""
    secret = Path(f"{out.resolve()}-mark-schemes")
    paths = {(secret if n.name == _PRINTED[1] else out) / n: data for n, data in files.items()}
    if different := [p for p in paths if p.exists() and p.read_bytes() != paths[p]]:
        raise ValueError(
            f"{different[0]} is there already, and differs. Nothing was written, since it "
            "may be somebody's work: name a new folder. To add only a student who has enrolled "
            "late, give a roster that has only their row."
        )
    course.write(Path(), paths)
    said = f"Print each paper.pdf in {out}. Keep {secret} to yourself: it holds the answers."
    return [said] * any(name.name in _PRINTED for name in files)


def assign(
    notebook: Path,
    out: Path,
    class_list: Path | None,
    *,
    seconds: int,
    workers: int | None,
    source: str | None = None,
    pdf: bool = False,
) -> list[str]:
    """Write the students' versions to `out`. Returns what to tell the lecturer.

    With a `source`, each begins by installing mclib from there, for Colab. With `pdf`, each is
    also a paper with a mark scheme. An exam is only that.
    """
    listed = roster.read(class_list) if class_list else None
    if notebook.is_file() and papers.is_exam(exam := course.read(notebook)):
        if not pdf:
            raise ValueError(f"{notebook.name} is an exam, which is set on paper. Add --pdf.")
        master = parse(notebook.name, exam)
        students = listed.students if listed else [roster.Student("")]
        pairs = papers.of_an_exam(master, len(students), seconds)
        return _write(out, _printed(notebook, master, students, pairs))
    master = proof.read(notebook)
    if master.has_variants and not listed:
        raise ValueError(f"{master.name} gives each student other numbers, so it needs --roster.")
    students = listed.students if listed and master.has_variants else [roster.Student("")]
    with closing(keeper_for(master)) as keeper:
        first = _require_fit_to_hand_out(keeper, master, students[0].id, seconds)
        others = jobs.for_each(
            lambda student: proof.prove(keeper, master, student.id, seconds)[0],
            students[1:],
            workers,
        )
    schemes, files, parcels = [first, *others], {}, {}
    folders = jobs.file_names([student.id for student in students])
    for student, own in zip(students, schemes, strict=True):
        if own.columns != first.columns:
            raise ValueError(f"The exercises' names or points are different for {student.id}.")
        made = release.version(master, own.questions, own.values, student.id, student.name)
        version = course.as_bytes(colab.standalone(made, Path(), source) if source else made)
        files[Path(folders[student.id] if student.id else "", master.name)] = version
        parcels[f"{reports.moodle_folder(student)}/{master.name}"] = version
    is_for_moodle = listed and listed.platform == "Moodle" and master.has_variants
    uploads = _for_moodle(out, parcels) if is_for_moodle else {}
    if pdf:
        files |= _printed(notebook, master, students, map(papers.of_a_homework, schemes))
    printed = _write(out, files | uploads)
    written = sum(first.by_hand.values())
    earned = f"Your answers earn all {first.out_of - written:g} points"
    by_hand = [f"Written answers carry {written:g} more, which a person gives."] if written else []
    if not master.has_variants:
        return [f"{earned}. Hand out {out / master.name}.", *by_hand, *printed]
    distinct = len({release.digest(own.values) for own in schemes})
    return [
        *(listed.remarks if listed else []),
        *_remarks(master),
        f"{earned} for each of {len(students)} students, who have {distinct} different sets of "
        f"numbers. Their notebooks are in {out}.",
        *(f"To hand them out, upload {out / name} as feedback files." for name in uploads),
        *by_hand,
        *printed,
    ]
