"""What a student's own copy of a sheet asked of them, which an earlier one may not have."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mclib.teach import release, stamps
from mclib.teach.copies import tracing
from mclib.teach.homework.marking import Scheme
from mclib.teach.homework.results import NOT_ASKED, Mark, Result
from mclib.teach.homework.work import Cell
from mclib.teach.master import OPTIONAL
from mclib.teach.submissions import File


def _gained(scheme: Scheme, file: File) -> set[str]:
    """The exercises that a sheet has gained since this copy of it was handed out."""
    master = scheme.master
    try:
        notebook = tracing.read(file.read())
        today = release.published(f"solutions/{master.name}", master.notebook, is_sheet=True)
        handed = tracing.trace(notebook, Path("exercises", master.name), today).handed
    except ValueError:  # nothing shows that it was ever other than today's
        return set()
    asked = {stamp.label for stamp in (*handed, *map(stamps.of, notebook.cells))}
    return scheme.columns.keys() - asked if asked & scheme.columns.keys() else set()


def as_it_was_asked(scheme: Scheme, file: File, cells: Sequence[Cell], result: Result) -> Result:
    """A result without the exercises that this copy never had, and with a note of each gap."""
    gained, new = _gained(scheme, file) if scheme.is_our_sheet else set(), []
    is_all_required = gained and not any(OPTIONAL.search(cell.source) for cell in cells)
    for number, (name, mark) in enumerate(zip(scheme.columns, result.marks, strict=False)):
        # A replaced exercise may have used the variable of a new one, and is no attempt at it.
        if name in gained and not mark.points:
            result.marks[number] = Mark(0, NOT_ASKED)
            new.append(name)
        elif name in scheme.optional and not is_all_required:
            result.marks[number] = replace(mark, is_optional=True)
        elif not (mark.points or mark.work or name in scheme.by_hand):
            result.notes.append(f"the answer's cell for {name} is missing")
    if new:
        result.notes.append(f"not counted, since its earlier sheet lacks: {', '.join(new)}")
    return result
