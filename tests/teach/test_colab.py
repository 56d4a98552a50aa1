"""Notebooks for Colab: their first cell, their links, and marking them afterwards."""

import importlib.util
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from mclib import cli, display, games
from mclib.teach import colab, course, stamps
from tests.teach.classroom import Sheet, marks, notebook

GIT = "git+https://github.com/ann/mclib"
WHEEL = "mclib-0.3.0-py3-none-any.whl"
FOLDER = "https://colab.research.google.com/github/ann/course/blob/main/colab"


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("colab")
    cli.main(["copy", str(folder), "--solutions", "--colab", GIT])
    return folder


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (f" {GIT}.git@v1\n", f"{GIT}.git@v1"),
        (f"mclib[games] @ {GIT}", GIT),
        ("github.com/ann/mclib/", GIT),
        ("https://github.com/ann/mclib?tab=readme-ov-file#the-course", GIT),
        ("https://gitlab.com/a/b/mclib/-/tree/v1", "git+https://gitlab.com/a/b/mclib@v1"),
        ("https://git.example.edu/mclib.git", "git+https://git.example.edu/mclib.git"),
        ("https://github.com/ann/mclib/releases/tag/v1.0", f"{GIT}@v1.0"),
        (f"{GIT}/releases/tag/v1%2B2", f"{GIT}@v1+2"),
        ("https://github.com/ann/mclib/commit/0a1b2c3?diff=split#top", f"{GIT}@0a1b2c3"),
        ("https://github.com/ann/mclib/commits/main/", f"{GIT}@main"),
        (f"{GIT}@spring/week1#subdirectory=a", f"{GIT}@spring/week1#subdirectory=a"),
        ("https://gitlab.com/a/b/mclib", "git+https://gitlab.com/a/b/mclib"),
        ("https://gitlab.com/a/b/mclib/-/releases/v1", "git+https://gitlab.com/a/b/mclib@v1"),
        ("https://gitlab.com/a/mclib/-/commit/0a1b", "git+https://gitlab.com/a/mclib@0a1b"),
        ("www.github.com/a/mclib", "git+https://www.github.com/a/mclib"),
        ("git+https://codeberg.org/a/mclib", "git+https://codeberg.org/a/mclib"),
        (f"{GIT}#subdirectory=a", f"{GIT}#subdirectory=a"),
        ("git+file:///srv/mclib@v1", "git+file:///srv/mclib@v1"),
        (f"https://example.edu/a b/{WHEEL}?dl=1", f"https://example.edu/a%20b/{WHEEL}?dl=1"),
        (f"https://github.com/a/b/blob/v1/{WHEEL}", f"https://github.com/a/b/raw/v1/{WHEEL}"),
        (rf"C:\Users\Ann\dist\{WHEEL}", WHEEL),
        (f"/content/drive/My Drive/{WHEEL}", f"/content/drive/My Drive/{WHEEL}"),
    ],
)
def test_a_source_is_read_as_people_copy_it(typed, meant):
    assert colab.source(typed) == meant


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--colab", ""], "could not install"),
        (["--colab", "mclib"], "could not install"),
        (["--colab", "."], "could not install"),
        (["--colab", "git@github.com:ann/mclib.git"], "no SSH key"),
        (["--colab", "https://codeberg.org/a/mclib/src/tag/v1"], "neither a wheel nor"),
        (["--colab", "https://gitlab.com/a/mclib/-/blob/main/a.md"], "just one branch"),
        (["--colab", "https://drive.google.com/file/d/1/view"], "neither a wheel nor"),
        *(
            (["--colab", f"https://github.com/ann{page}"], "just one branch, tag or commit")
            for page in ["", "/mclib/releases", "/mclib/releases/latest", "/mclib/pull/3"]
            + ["/mclib/blob/main/README.md", "/mclib/tree/main/notebooks"]
        ),
        (["--colab", "mclib-0.3.0-py3-none-any (1).whl"], "reads a wheel's name"),
        (["--colab", GIT, "--published", "https://github.com/ann/course"], "with its branch"),
        (["--colab", GIT, "--published", "https://example.edu/a/b/tree/main"], "on GitHub"),
        (["--published", FOLDER], "made with --colab"),
    ],
)
def test_what_colab_could_not_use_is_refused(tmp_path, capsys, words, cause):
    with pytest.raises(SystemExit):
        cli.main(["copy", str(tmp_path / "new"), *words])
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "new").exists()


def test_only_the_notebooks_that_need_the_games_extra_install_it(copy):
    names = course.contents()
    with_games = [n for n in names if "[games]" in course.read(copy / n).cells[0].source]
    assert [(name.parent.name, int(name.name[:2])) for name in with_games] == [
        *(("", chapter) for chapter in (6, 9, 10, 11, 15, 16)),
        *(("exercises", chapter) for chapter in (10, 11, 15)),
    ]


def test_the_code_is_unchanged_and_no_link_needs_a_neighbour(copy):
    for name in course.contents():
        cells, original = course.read(copy / name).cells[1:], course.to_hand_out(name).cells
        for cell, old in zip(cells, original, strict=True):
            is_folded = cell.metadata.pop("cellView", "") == "form"
            assert is_folded == ("plumbing" in old.metadata.get("tags", []))
            assert cell == old or ".ipynb" in old.source
            assert not re.search(r"\]\([^)]*\.ipynb", cell.source)


def test_links_open_in_colab_once_the_copy_is_published(tmp_path):
    published = "github.com/ann/course/tree/main/colab/"
    cli.main(["copy", str(tmp_path), "--colab", GIT, "--published", published])
    text = "".join((tmp_path / name).read_text(encoding="utf-8") for name in course.contents())
    links = set(re.findall(r"\]\(([^()]+\.ipynb)", text))
    everything = {f"{FOLDER}/{name.as_posix()}" for name in course.contents()}
    assert {link for link in everything if "/templates/" not in link} <= links <= everything
    assert {f"{FOLDER}/templates/{name}.ipynb" for name in ("arms", "game")} <= links


@pytest.mark.parametrize("name", [course.ARMS, course.GAME], ids=str)
def test_a_template_installs_mclib_and_keeps_its_parameters(copy, name):
    cells = course.read(copy / name).cells
    assert cells[0].id == stamps.INSTALLER
    assert sum("parameters" in cell.metadata.get("tags", []) for cell in cells) == 1


@pytest.fixture
def first_cell(monkeypatch, tmp_path):
    """Run the cell where some modules are missing. Gives what pip was asked for."""

    def run(source, code, missing, fails=False):
        asked = []

        def find(name):  # beside the notebook is a clone, in a folder called mclib
            spec = SimpleNamespace(origin=None if name in missing else "__init__.py")
            return spec if spec.origin or name == "mclib" else None

        def pip(command, **_):
            asked.append(command[-1])
            return SimpleNamespace(returncode=fails, stderr="no route to host")

        book = course.read(notebook(tmp_path / "own.ipynb", code))
        cell = colab.standalone(book, Path("own.ipynb"), colab.source(source)).cells[0]
        with monkeypatch.context() as patch:
            patch.delitem(sys.modules, "mclib.teach")
            patch.setattr(importlib.util, "find_spec", find)
            patch.setattr(subprocess, "run", pip)
            exec(cell.source, {})
        return asked

    return run


def test_the_first_cell_installs_just_what_is_missing(first_cell):
    chess = "games.OpenSpiel('chess')"
    assert first_cell(GIT, "1", ["mclib"]) == [f"mclib @ {GIT}"]
    assert first_cell(GIT, "1", ["pyspiel"]) == []
    assert first_cell(GIT, chess, ["pyspiel"]) == [f"mclib[games] @ {GIT}"]
    assert first_cell(GIT, chess, []) == []


def test_a_failed_install_stops_the_notebook_and_shows_why(first_cell, capsys):
    with pytest.raises(RuntimeError, match="not installed"):
        first_cell(GIT, "1", ["mclib"], fails=True)
    assert "no route to host" in capsys.readouterr().out


def test_an_upload_is_found_whatever_its_path_was(first_cell, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    awkward = f'/Ann\'s "{{x}}" $HOME/{WHEEL}'
    with pytest.raises(FileNotFoundError, match=f"Upload {WHEEL}"):
        first_cell(awkward, "1", ["mclib"])
    (tmp_path / WHEEL).touch()
    assert first_cell(awkward, "import endplay", ["mclib"]) == [f"{Path.cwd() / WHEEL}[games]"]


def test_a_widget_tells_colabs_front_end_which_manager_draws_it(monkeypatch):
    output = SimpleNamespace(
        enable_custom_widget_manager=lambda: None, _widgets=SimpleNamespace(_installed_url="m.js")
    )
    monkeypatch.setitem(sys.modules, "google.colab.output", output)
    panel = display.interact(games.TicTacToe)
    data, metadata = panel._repr_mimebundle_()
    assert data[course.WIDGET]["model_id"] == panel.box.model_id
    assert metadata[course.WIDGET] == {"colab": {"custom_widget_manager": {"url": "m.js"}}}


def as_colab_saves(sheet):
    """With Colab's own metadata in place of ours, and a module that the marker lacks."""
    for number, cell in enumerate(sheet.cells):
        cell["metadata"] = {"id": cell.pop("id", f"added-{number}")}
    sheet.saved["nbformat_minor"] = 0
    installer = "".join(sheet.cells[0]["source"])
    assert '["mclib"]' in installer
    return bytes(sheet.type("install_mclib", installer.replace('["mclib"]', '["absent"]')))


def test_a_sheet_is_marked_and_nothing_is_installed(tmp_path):
    pytest.importorskip("nbclassic")
    cli.main(["copy", str(tmp_path / "copy"), "--colab", WHEEL])
    sheet = Sheet(tmp_path / "copy/exercises/01-regret.ipynb")
    sheet.type('check("regret-rotation"', 'check("regret-rotation", "14/15")')
    (tmp_path / "in").mkdir()
    (tmp_path / "in/ann.ipynb").write_bytes(as_colab_saves(sheet))
    cli.main(["grade", "01-regret", str(tmp_path / "in"), str(tmp_path / "out")])
    row = marks(tmp_path / "out")["ann"]
    assert (row["mark"], row["note"]) == ("1", "")  # an attempt would have raised, for the wheel


def test_a_homework_gets_the_same_cell_and_is_marked(tmp_path, copy):
    pytest.importorskip("nbclassic")
    answer = "### BEGIN SOLUTION\nx = 6\n### END SOLUTION"
    cells = "from mclib.exercises import *", answer, "check(Exercise(lambda x: x == 6), x)"
    master = str(notebook(tmp_path / "hw.ipynb", *cells))
    cli.main(["assign", master, str(tmp_path / "out"), "--colab", GIT])
    handed = tmp_path / "out/hw.ipynb"
    assert course.read(handed).cells[0] == course.read(copy / "01-regret.ipynb").cells[0]
    (tmp_path / "in").mkdir()
    done = Sheet(handed).type("YOUR ANSWER", "x = 6")
    done.type("install_mclib", "".join(done.cells[0]["source"]).replace(GIT, "git+file:///absent"))
    (tmp_path / "in/ann.ipynb").write_bytes(as_colab_saves(done))
    cli.main(["grade", master, str(tmp_path / "in"), str(tmp_path / "marks")])
    row = marks(tmp_path / "marks")["ann"]
    assert (row["mark"], row["note"]) == ("1", "")
