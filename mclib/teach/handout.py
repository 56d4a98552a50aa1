"""The lectures and sheets as linked web pages that need no network."""

import json
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

import nbformat
from nbconvert import HTMLExporter

from mclib._validate import optional
from mclib.teach import course, links, pages, printing, stamps
from mclib.teach.edition import Edition
from mclib.teach.live import enliven

_TEMPLATES = course.JUPYTER / "templates"
_INDEX = Path("passages.js")  # for the search. It is written before any notebook.
_PASSAGES = ".prose :is(h1, h2, h3, p, li:not(:has(p, li)), tbody tr), .highlight pre"
# The first of these that an edition has is its cover: a cell with the tag `cover`, chapter 4's
# diagram of a search's four phases, the first plot, and the first picture of any kind.
_COVERS = (".cover img", "[data-cell=cell-767297785] img", ".picture[width]", ".cell img")


def _page(name: Path, written: Collection[Path], other: Path) -> str | None:
    """The way from the page of the notebook `name` to that of the `other`, if it has one."""
    page = "../" * len(name.parent.parts) + quote(other.with_suffix(".html").as_posix())
    return page if other in written else None


def _parts(output: nbformat.NotebookNode) -> Iterator[nbformat.NotebookNode]:
    """An output, with the text and tables that stood round it in a widget."""
    around = output.get("metadata", {}).get("mclib", {})
    for side in ("before", None, "after"):
        if side is None:
            yield output
        elif side in around:
            html = f'<div class="tex2jax_ignore">{around[side]}</div>'
            yield nbformat.v4.new_output("display_data", {"text/html": html})


def _cells(notebook: nbformat.NotebookNode, exporter: HTMLExporter) -> Any:
    """A notebook's cells as parsed HTML."""
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [part for output in cell.outputs for part in _parts(output)]
    html, _ = exporter.from_notebook_node(notebook)
    cells = optional("bs4", "teach").BeautifulSoup(html, "html.parser")
    for sign in cells.select(".anchor-link"):
        sign.decompose()
    for corner in cells.select("th:empty"):  # a screen reader would announce it as a heading
        corner.name = "td"
    return cells


def _passages(cells: Any) -> Iterator[tuple[str, str, str, str]]:
    """What the search can find: each passage's anchor, heading, tag and text. Adds the anchors."""
    heading, anchors = "", {None}
    for number, part in enumerate(cells.select(_PASSAGES)):
        pieces = part.find_all(["th", "td"]) if part.name == "tr" else [part]
        text = " · ".join(" ".join(piece.text.split()) for piece in pieces if piece.text.strip())
        if part.name in ("h1", "h2", "h3"):
            heading = text
        if part.get("id") in anchors:  # it has none, or an earlier heading has the same words
            part["id"] = f"passage-{number}"
        anchors.add(part["id"])
        yield part["id"], heading, part.name, part.text if part.name == "pre" else text


def _cover(cells: Mapping[str, Any], source: Edition) -> tuple[str, str] | None:
    """The front page's picture, and the chapter that it is from."""
    for selector in _COVERS:
        for chapter in source.chapters:
            if chapter in cells and (picture := cells[chapter].select_one(selector)):
                return chapter, str(picture)
    return None


def _pages(
    notebooks: Mapping[Path, nbformat.NotebookNode], source: Edition, **shared: Any
) -> Iterator[tuple[Path, bytes]]:
    """The front page, a page for each notebook, and the search's index. All get `shared`."""
    exporter = HTMLExporter(
        template_file="handout.html.j2",
        extra_template_paths=[str(_TEMPLATES)],
        exclude_input_prompt=True,
        exclude_output_prompt=True,
    )
    named = {name.with_suffix("").as_posix(): book for name, book in notebooks.items()}
    titles = {name: links.heading(book, Path(name).name) for name, book in named.items()}
    cells = {name: _cells(book, exporter) for name, book in named.items()}
    index = [(quote(f"{name}.html"), titles[name][0], [*_passages(cells[name])]) for name in named]
    yield _INDEX, _script("searchIn", index)
    render = partial(pages.render, "site.html.j2", edition=source, titles=titles, **shared)
    yield Path("index.html"), render(here="index", cover=_cover(cells, source)).encode()
    for name, html in cells.items():
        sections = html.select(".prose > :is(h2, h3)")
        yield Path(f"{name}.html"), render(here=name, cells=str(html), sections=sections).encode()


def _script(function: str, *arguments: Any) -> bytes:
    """Data as a call in JavaScript, which is all that a page opened from a disk may load."""
    return f"{function}(...{json.dumps(arguments)});\n".encode()


def export(
    folder: Path,
    source: Edition,
    published: str | None = None,
    *,
    live: bool = False,
    pdf: bool = False,
) -> tuple[list[Path], list[Path]]:
    """Write the pages, the notebooks to download and MathJax, as `course.write` does.

    `published` is the `colab.address` of a copy for Colab, to which each page then links.
    With `live`, widgets work with no kernel. With `pdf`, the course is also written for print.
    """
    if course.is_copy(folder) and not (folder / _INDEX).exists():
        raise ValueError(
            f"{folder} holds a copy of the course, whose answers would be published with the "
            f"pages. Name a new folder. To export that copy, add --source {folder}."
        )
    if pdf:
        printing.require()
    mathjax = pages.mathjax()
    # An update would undo a lecturer's changes to stamped notebooks, with no edition to follow.
    stamp, names = source.is_listed, course.contents(source)
    notebooks = {name: course.to_hand_out(name, source, stamp=stamp) for name in names}
    if all(name.parent != Path() for name in notebooks):
        raise ValueError(
            f"{source.root} has no lectures; name a folder with files like 01-regret.ipynb"
        )
    data, files = course.other_files(source, notebooks), dict[Path, bytes]()
    course.announce(source, data)
    for name, notebook in notebooks.items():
        files[name] = course.as_bytes(notebook)
        files[name.with_suffix(".ipynb.js")] = _script("save", name.name, files[name].decode())
        notebook.cells = [cell for cell in notebook.cells if cell.get("id") != stamps.INSTALLER]
    if pdf:  # first, since it is the quicker, and may refuse
        files |= printing.pdfs(source, notebooks, data)
    web = {n: links.relinked(notebooks[n], n, partial(_page, n, names)) for n in names}
    if live:
        files |= enliven(web, data)
    printed = {name.as_posix() for name in files if name.suffix == ".pdf"}
    files = dict(_pages(web, source, colab=published, pdfs=printed)) | files
    for asset in ("site.css", "site.js", "site-search.js"):
        files[Path(asset)] = (_TEMPLATES / asset).read_bytes()
    return course.write(folder, data | files | mathjax)
