"""Notebooks that stand alone, for Colab: each installs mclib, and leans on no file beside it."""

import base64
import json
import mimetypes
import re
from argparse import ArgumentTypeError
from collections.abc import Mapping
from os.path import normpath
from pathlib import Path, PureWindowsPath
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

import nbformat

from mclib.teach import course, extras, links, stamps

_GAMES = ["endplay", "gymnasium", "phevaluator", "pyspiel"]  # the modules of the `games` extra
_USES_GAMES = re.compile(rf"\b(OpenSpiel|backgammon|bridge|poker|{'|'.join(_GAMES)})\b")
_ARCHIVES = (".whl", ".tar.gz", ".zip")
# The address of a repository's front page, or of a page that shows one branch, tag or commit.
_FORGES = {
    "github.com": r"(/[^/]+/[^/]+)(?:/(?:tree|commits?|releases/tag)/([^/]+))?",
    "gitlab.com": r"((?:/[^/-][^/]*){2,})(?:/-/(?:tree|commits?|tags|releases)/([^/]+))?",
}
_FORMS = (
    "Give a repository, as git+https://HOST/PATH; a wheel's address; or a wheel for students to "
    "upload, such as mclib-0.3.0-py3-none-any.whl."
)

# Plain Python, because %pip lets a notebook run on after a failure, and goes through a shell.
_CELL = """\
# @title Run this cell first. It installs {what}, if that is missing.
import importlib.util
import os
import subprocess
import sys


def install_mclib(source):
{find}    pip = [sys.executable, "-m", "pip", "install", "--quiet", {requirement}]
    print("Installing from", source)
    done = subprocess.run(pip, capture_output=True, text=True, errors="replace")
    if done.returncode:
        print(done.stderr)
        raise RuntimeError("mclib was not installed. Try again, or show this to your lecturer.")
    importlib.invalidate_caches()
    print("Done. Go on to the next cell.")


specs = map(importlib.util.find_spec, {modules})
installed = all(spec and spec.origin for spec in specs)  # a mere folder has no origin
being_marked = "mclib.teach" in sys.modules
if not (installed or being_marked):
    install_mclib({source})"""
_CALL = re.compile(r'^    install_mclib\((".+")\)', re.M)
_LINKED = re.compile(
    r"\]\((https://colab\.research\.google\.com/github/[^()]+?)"
    r"/(?:exercises/|solutions/|templates/)?[^()/]+\.ipynb"
)
_FIND_UPLOAD = """\
    source = source if os.path.exists(source) else os.path.basename(source)
    if not os.path.exists(source):
        raise FileNotFoundError(f"Upload {source} in the Files pane, and run this cell again.")
    source = os.path.abspath(source)
"""


class Setting(NamedTuple):
    """What a copy for Colab was made with."""

    source: str  # from where it installs mclib
    folder: str | None  # its own `address`, if it is published


def source(text: str) -> str:
    """Where mclib is, as pip wants it, from an address as a browser or a forge shows it.

    >>> source("https://github.com/ann/mclib/tree/spring")
    'git+https://github.com/ann/mclib@spring'
    >>> source("https://github.com/ann/mclib/releases/tag/v1.0")
    'git+https://github.com/ann/mclib@v1.0'
    >>> source("dist/mclib-0.3.0-py3-none-any.whl")
    'mclib-0.3.0-py3-none-any.whl'
    """
    given = re.sub(r"^mclib\s*(\[.*?\])?\s*@\s*", "", text.strip())
    if re.match(r"(git\+)?ssh://|[\w.-]+@[\w.-]+:", given):
        raise ArgumentTypeError(f"students have no SSH key for {given}. {_FORMS}")
    if given.removeprefix("www.").partition("/")[0] in _FORGES:
        given = f"https://{given}"
    if _is_upload(given):
        if not given.endswith(_ARCHIVES):
            raise ArgumentTypeError(f"Colab could not install mclib from {text!r}. {_FORMS}")
        # A path from the root may be on a mounted Drive. Any other means nothing on Colab.
        return _well_named(given if given.startswith("/") else PureWindowsPath(given).name)
    given = given.replace(" ", "%20")
    url = urlsplit(given.removeprefix("git+"))
    pages, path = _FORGES.get((url.hostname or "").removeprefix("www.")), url.path.rstrip("/")
    if path.endswith(_ARCHIVES):
        _well_named(unquote(path))
        return given.replace("/blob/", "/raw/", 1) if pages else given
    is_for_pip = "@" in path or path.endswith(".git") or url.fragment.startswith("subdirectory=")
    if is_for_pip or given.startswith("git+") and not pages:
        return f"git+{given.removeprefix('git+')}"
    if not pages:
        raise ArgumentTypeError(f"{given} is neither a wheel nor a known repository. {_FORMS}")
    if not (page := re.fullmatch(pages, path)):
        raise ArgumentTypeError(
            f"{given} does not name a repository, or just one branch, tag or commit of it. Give it "
            "as git+https://HOST/OWNER/REPOSITORY@NAME, with the branch, tag or commit as NAME."
        )
    revision = f"@{unquote(page[2])}" if page[2] else ""
    return f"git+{url.scheme}://{url.netloc}{page[1]}{revision}"


def _well_named(path: str) -> str:
    name = path.rpartition("/")[2]
    if name.endswith(".whl") and not re.fullmatch(r"mclib-[\w.+!-]+-py3-none-any\.whl", name):
        raise ArgumentTypeError(f"pip reads a wheel's name, and {name} is not mclib's. {_FORMS}")
    return path


def _is_upload(where: str) -> bool:
    return "://" not in where


def advice(where: str) -> str:
    """What a lecturer must see to, for a `source` to work."""
    if _is_upload(where):
        return f"Hand out {where.rpartition('/')[2]} too: students upload it in each Colab session."
    return f"The first cell installs from {where}, which must be open to all without a login."


def address(published: str) -> str:
    """Colab's address for a folder on GitHub, which is the only site that it opens by a link.

    >>> address("https://github.com/ann/course/tree/main/colab")
    'https://colab.research.google.com/github/ann/course/blob/main/colab'
    """
    site = r"(?:https?://)?(?:(?:www\.)?github\.com|colab\.research\.google\.com/github)"
    place = rf"{site}/([\w.-]+/[\w.-]+)/(?:tree|blob)/([^?#]+?)/?(?:[?#].*)?"
    found = re.fullmatch(place, published.strip(), flags=re.I)
    if not found or found[2].endswith(".ipynb"):
        raise ArgumentTypeError(
            f"Colab cannot link to {published!r}. Give the folder on GitHub that holds the "
            "notebooks, with its branch: https://github.com/USER/REPOSITORY/tree/BRANCH/FOLDER"
        )
    folder = quote(unquote(found[2]))
    return f"https://colab.research.google.com/github/{found[1]}/blob/{folder}"


def installer(notebook: nbformat.NotebookNode, where: str) -> nbformat.NotebookNode:
    """The cell that installs what a notebook needs."""
    cells = [c for c in notebook.cells if c.cell_type == "code" and not _CALL.search(c.source)]
    games = any(_USES_GAMES.search(cell.source) for cell in cells)
    extra = "[games]" if games else ""
    code = _CELL.format(
        what="mclib with its games extra" if games else "mclib",
        find=_FIND_UPLOAD if _is_upload(where) else "",
        requirement=f'f"{{source}}{extra}"'
        if _is_upload(where)
        else f'f"mclib{extra} @ {{source}}"',
        modules=json.dumps(["mclib", *_GAMES] if games else ["mclib"]),
        source=json.dumps(where, ensure_ascii=False),
    )
    # Colab folds a form's code away under its title.
    metadata = {"cellView": "form", "slideshow": {"slide_type": "skip"}, "tags": ["setup"]}
    return nbformat.v4.new_code_cell(code, id=stamps.INSTALLER, metadata=metadata)


def standalone(
    notebook: nbformat.NotebookNode, name: Path, where: str, folder: str | None = None
) -> nbformat.NotebookNode:
    """A notebook that first installs mclib from `where`, a `source`.

    A link to another notebook opens it in Colab, given their folder's `address`, or else is text.
    """
    notebook = links.relinked(
        notebook, name, lambda n: folder and f"{folder}/{quote(n.as_posix())}"
    )
    for cell in notebook.cells:
        if "plumbing" in cell.metadata.get("tags", []):
            cell.metadata.cellView = "form"  # which is how Colab folds a cell's code
    notebook.cells = [cell for cell in notebook.cells if cell.get("id") != stamps.INSTALLER]
    notebook.cells.insert(0, installer(notebook, where))
    return notebook


def setting(notebook: nbformat.NotebookNode) -> Setting | None:
    """What a notebook was made `standalone` with, if it was."""
    text = "\n".join(cell.source for cell in notebook.cells)
    call, linked = _CALL.search(text), _LINKED.search(text)
    return Setting(json.loads(call[1]), linked[1] if linked else None) if call else None


def _without_neighbours(text: str, name: Path, files: Mapping[Path, bytes]) -> str:
    """Markdown with each of these pictures inside it, and each link to another file as text."""

    def inline(found: re.Match[str]) -> str:
        typed = found["link"] or found[3]
        if (file := Path(normpath(name.parent / unquote(typed)))) not in files:
            return found[0]
        if found[0].startswith("["):
            return found["text"]
        data = (
            f"data:{mimetypes.guess_type(file)[0]};base64,{base64.b64encode(files[file]).decode()}"
        )
        return f"![{found['text']}]({data})" if found["link"] else f'src="{data}"'

    return extras.LINK.sub(inline, text)


def adapted(
    notebook: nbformat.NotebookNode, name: Path, wanted: Setting | None, files: Mapping[Path, bytes]
) -> nbformat.NotebookNode:
    """A notebook that goes out with these `files`, made `standalone` if that is `wanted`."""
    if not wanted or name == course.HOMEWORK:  # to whose versions `mclib assign` adds the cell
        return notebook
    notebook = standalone(notebook, name, *wanted)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = _without_neighbours(cell.source, name, files)
    return stamps.stamped(notebook, name)
