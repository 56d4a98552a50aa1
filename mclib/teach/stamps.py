"""What a notebook's cells were when it was handed out, so that its owner's work can be told apart.

The stamps are a list in the notebook's own metadata. So they go wherever the file goes, they show
which cells have been deleted or moved, and a cell that is copied and pasted takes none with it.
"""

import hashlib
import json
import re
import uuid
from pathlib import Path
from typing import Any, NamedTuple

from nbformat import NotebookNode

OF_AN_EDITION = "of_an_edition"  # a key beside the stamps
INSTALLER = "install-mclib"  # the id of the cell that a copy for Colab begins with


class Stamp(NamedTuple):
    """One cell as it was handed out."""

    id: str
    text: str  # a digest of its type, its source and its pasted pictures
    look: str  # a digest of its tags and its slide type
    label: str = ""  # which answer or check it is, if it is one


def digest(*parts: Any) -> str:
    """A short code for anything that JSON can hold."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:10]


def of_file(content: bytes) -> str:
    """A short code for a file that is not a notebook."""
    return hashlib.sha256(content).hexdigest()[:10]


def look(cell: NotebookNode) -> dict[str, Any]:
    """A cell's tags and slide type, without the empty ones that JupyterLab adds."""
    found = {key: cell.metadata.get(key) for key in ("tags", "slideshow")}
    return {key: value for key, value in found.items() if value and value != {"slide_type": ""}}


def of(cell: NotebookNode) -> Stamp:
    """A cell's stamp as it is now. Neither running it nor an editor's white space changes that."""
    lines = [line.rstrip() for line in cell.source.rstrip().splitlines()]
    return Stamp(
        id=cell.get("id") or cell.metadata.get("id", ""),  # Colab keeps it in the metadata
        text=digest(cell.cell_type, lines, cell.get("attachments") or {}),
        look=digest(look(cell))[:4],
        label=str(cell.metadata.get("nbgrader", {}).get("grade_id", "")),
    )


def settle_ids(notebook: NotebookNode, form: str = r"[\w-]{1,64}") -> None:
    """Give a UUID, as Jupyter does, to each cell whose id is missing, taken or not of this form."""
    taken: set[str] = set()
    for cell in notebook.cells:
        own = of(cell).id
        while own in taken or not re.fullmatch(form, own, re.ASCII):
            # Not at random, so that the same cells always give the same file.
            own = str(uuid.uuid5(uuid.NAMESPACE_OID, digest(own, cell.source)))
        cell.id = own
        taken.add(own)
    notebook.nbformat_minor = max(5, notebook.nbformat_minor)  # the first format with ids


def stamped(notebook: NotebookNode, name: Path) -> NotebookNode:
    """The notebook, which now says what it is called in the course and what its cells are."""
    notebook.metadata.setdefault("mclib", NotebookNode())
    notebook.metadata.mclib.handed_out = {
        "name": name.as_posix(),
        "cells": [" ".join(of(cell)).rstrip() for cell in notebook.cells],
        "outputs": digest([cell.get("outputs") for cell in notebook.cells]),
    }
    return notebook


def is_of_an_edition(content: bytes) -> bool:
    """Whether a notebook's file was handed out from a lecturer's edition, and not from ours."""
    return f'"{OF_AN_EDITION}"'.encode() in content


def record(notebook: NotebookNode) -> dict[str, Any]:
    """What `stamped` wrote in a notebook, or nothing."""
    return notebook.metadata.get("mclib", {}).get("handed_out", {})


def parse(line: str) -> Stamp:
    """A stamp from a line of a `record`."""
    return Stamp(*line.split(" ", 3))
