"""Tracing the cells of somebody's notebook to the cells that were handed out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from mclib.teach import colab, stamps
from mclib.teach.copies import released
from mclib.teach.stamps import Stamp

# What shows that two cells are one, the surest sign first. An id alone is the last, since an editor
# may drop or change ids. The blanks of two exercises may have the same text, and so their labels
# tell them apart. But the label of a lecturer's written question is made from its id.
_SIGNS: Sequence[Callable[[Stamp, Stamp], object]] = (
    lambda own, other: own.id == other.id and own.text == other.text,
    lambda own, other: own.id == other.id and own.label and own.label == other.label,
    lambda own, other: own.label and own.label == other.label,
    lambda own, other: own.text == other.text and own.label.partition("-")[0] in ("", "written"),
    lambda own, other: own.id == other.id,
)


@dataclass
class Traced:
    """A notebook with its history. Its cells are known by their place in it."""

    notebook: NotebookNode
    handed: list[Stamp]
    origins: dict[int, Stamp]  # what each cell was, unless its owner added it
    is_guess: bool = False  # whether its stamps are lost, so that today's stand in for them

    def is_edited(self, place: int) -> bool:
        """Whether a cell's text is its owner's. Shift+Enter adds empty cells, which are not."""
        cell = self.notebook.cells[place]
        if place in self.origins:
            return stamps.of(cell).text != self.origins[place].text
        return bool(cell.source.strip())

    def is_restyled(self, place: int) -> bool:
        """Whether its owner chose a cell's tags or slide type. Some editors drop both."""
        cell = self.notebook.cells[place]
        is_other = place in self.origins and stamps.of(cell).look != self.origins[place].look
        return is_other and bool(stamps.look(cell))

    def in_order(self) -> list[int]:
        """The places of the cells that were handed out, and that their owner has not moved."""
        places = sorted(self.origins)
        present = [self.origins[place] for place in places]
        blocks = SequenceMatcher(None, present, self.handed, autojunk=False).get_matching_blocks()
        return [place for start, _, size in blocks for place in places[start : start + size]]

    @property
    def is_untouched(self) -> bool:
        """Whether its owner has done no more than read it and run it."""
        return len(self.in_order()) == len(self.handed) and not any(
            self.is_edited(place) or self.is_restyled(place) or "mclib" in cell.metadata
            for place, cell in enumerate(self.notebook.cells)
        )


def read(content: bytes) -> NotebookNode:
    """A notebook just as its editor saved it, or a `ValueError`. Validating would invent ids."""
    try:
        notebook = nbformat.convert(nbformat.reader.reads(content.decode("utf-8-sig")), 4)
        for cell in notebook.cells:
            stamps.of(cell)
        list(map(stamps.parse, stamps.record(notebook).get("cells", [])))
    except (ValueError, TypeError, KeyError, AttributeError, nbformat.ValidationError):
        raise ValueError("is not a whole notebook. For a fresh one, rename it and repeat") from None
    return notebook


def matches(own: Sequence[Stamp], others: Sequence[Stamp]) -> dict[int, int]:
    """For the place of each of these cells that is among the `others`, its place there."""
    found: dict[int, int] = {}
    unclaimed = dict(enumerate(others))
    for sign in _SIGNS:
        for place, cell in enumerate(own):
            for number, other in list(unclaimed.items()):
                if place not in found and sign(cell, other):
                    found[place] = number
                    del unclaimed[number]
    return found


def _origins(own: Sequence[Stamp], handed: Sequence[Stamp]) -> dict[int, Stamp]:
    # The first two releases numbered their cells.
    ids = {f"cell-{n}": s.id for n, s in enumerate(handed)} | {s.id: s.id for s in handed}
    own = [cell._replace(id=ids.get(cell.id, cell.id)) for cell in own]
    return {place: handed[number] for place, number in matches(own, handed).items()}


def _likeness(notebook: NotebookNode, handed: Sequence[Stamp]) -> float:
    """The share of these cells that a notebook has, either as they were or with their labels."""
    own = [stamps.of(cell) for cell in notebook.cells]
    texts, labels = {cell.text for cell in own}, {cell.label for cell in own} - {""}
    return sum(stamp.text in texts or stamp.label in labels for stamp in handed) / len(handed)


def name_of(notebook: NotebookNode, names: Sequence[Path]) -> Path | None:
    """Which of the course's notebooks this is a copy of, whatever its file is called."""
    if record := stamps.record(notebook):
        return next((name for name in names if name.as_posix() == record.get("name")), None)
    shares = {
        name: max((_likeness(notebook, s) for s in released.candidates(notebook, name)), default=0)
        for name in names
    }
    best = max(names, key=lambda name: shares[name])
    return best if shares[best] > 0.5 else None


def trace(notebook: NotebookNode, name: Path, today: NotebookNode) -> Traced:
    """The history of somebody's copy of `name`, or a `ValueError` if it is no such copy."""
    own, record = [stamps.of(cell) for cell in notebook.cells], stamps.record(notebook)
    todays = handed = [stamps.of(cell) for cell in today.cells if cell.id != stamps.INSTALLER]
    # A lecturer may have renamed the chapter since this was handed out.
    was = Path(record.get("name", ""))
    if was == name or record and was.parent == name.parent and _likeness(notebook, todays) > 0.5:
        handed = [stamps.parse(line) for line in record.get("cells", [])]
        return Traced(notebook, handed, _origins(own, handed))

    if not {cell.id for cell in own} & {stamp.id for stamp in todays}:  # so it has no lasting ids
        choices = [*released.candidates(notebook, name), todays]
        handed = max(choices, key=lambda choice: _likeness(notebook, choice))
        if _likeness(notebook, handed) < 0.25:
            raise ValueError("is not the course's notebook of that name. For that, rename yours")
    # The first cell of a copy for Colab was made for that copy, and has no position as its id.
    setting = colab.setting(notebook)
    first = [stamps.of(colab.installer(notebook, setting.source))] if setting else []
    return Traced(notebook, first + handed, _origins(own, handed + first), handed is todays)
