"""The exported site of a small edition: its contents, its themes, a phone, and axe-core's audit."""

import re
import shutil
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

from mclib import cli
from mclib.teach import course, handout, printing
from tests.browser import axe

pytest.importorskip("nbclassic")
TITLE, PART = "Odds <b>&</b> ends, for $5 or $6", "<img src=x> from $1 to $2"
OWN = r"""# 7. Mine

**Is it so?**

## A table

| | $n$ |
|:--|--:|
| A row | 1 |

$$a_1 + a_2 + a_3 + a_4 + a_5 + a_6 + a_7 + a_8 + a_9 + a_{10} + a_{11} + a_{12} + a_{13}$$

## A table

<details><summary>Answers</summary>

It is a quagga, of height $b_1 + b_2$.

</details>"""
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 740}


def export(folder, *, cover=False):
    """Export an edition with a lecturer's own chapter, and then our chapter 11."""
    (folder / "exercises").mkdir()
    for name in ("11-bridge.ipynb", "exercises/11-bridge.ipynb", "glossary.ipynb"):
        shutil.copy(course.home() / name, folder / name)
    dot = '<svg xmlns="http://www.w3.org/2000/svg" width="60" height="60"><circle r="9"/></svg>'
    picture = nbformat.v4.new_output("display_data", {"image/svg+xml": dot, "text/plain": "A dot"})
    tags = ["plumbing", *["cover"] * cover]
    drawing = nbformat.v4.new_code_cell("draw()", outputs=[picture], metadata={"tags": tags})
    own = nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell(OWN), drawing])
    nbformat.write(own, folder / "my #1.ipynb")
    (folder / "course.toml").write_text(
        f'title = "{TITLE}"\nchapters = ["my #1", "11-bridge"]\n[parts]\n"11-bridge" = "{PART}"'
    )
    cli.main(["export", str(folder / "site"), "--source", str(folder)])
    return folder / "site"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return export(tmp_path_factory.mktemp("edition"))


@pytest.fixture
def visit(page, site):
    """Open one of the site's pages with no network, and wait for its formulas."""
    tab = page.context.browser.new_page(offline=True, viewport=DESKTOP)
    tab.set_default_timeout(120_000)

    def open_page(name, query=""):
        tab.goto((site / name).as_uri() + query)
        tab.evaluate("new Promise(done => MathJax.Hub.Register.StartupHook('End', () => done()))")
        return tab

    yield open_page
    tab.close()


def test_the_contents_follow_the_edition_and_its_text_stays_text(visit):
    tab = visit("index.html")
    assert tab.locator("h1:visible").inner_text() == tab.title() == TITLE
    assert tab.locator("#front h2").all_inner_texts() == [PART, "Reference"]
    side = tab.locator("#chapters :is(a, p)").all_text_contents()
    assert side == ["Front page", "7. Mine", PART, "11. Bridge", "Reference", "Glossary"]
    tab.get_by_role("link", name="Start reading").click()
    assert tab.locator("[aria-current=page]").inner_text() == "7. Mine"
    assert tab.locator("[rel=prev]").count() == 0
    tab.locator("[rel=next]").click()
    tab.wait_for_url("**/11-bridge.html")
    assert "7. Mine" in tab.locator("[rel=prev]").inner_text()
    tab.locator("#chapters").get_by_text("Exercises").click()
    tab.wait_for_url("**/exercises/11-bridge.html")
    assert tab.locator("h1").inner_text().startswith("Sheet 11")


def test_an_edition_without_chapter_4_has_a_cover_and_may_choose_it(visit, tmp_path):
    assert visit("index.html").locator("figure img").evaluate("e => e.naturalWidth") > 50
    tab = visit(export(tmp_path, cover=True) / "index.html")
    assert tab.locator("figure img").get_attribute("alt") == "A dot"


@pytest.mark.parametrize("name", ["11-bridge.html", "exercises/11-bridge.html"])
def test_imports_are_folded_until_they_are_asked_for(visit, name):
    tab = visit(name)
    imports = tab.locator("pre", has_text="from mclib import").first
    assert not imports.is_visible()
    tab.get_by_text("Imports", exact=True).first.click()
    assert imports.is_visible()


def test_two_sections_with_one_heading_each_have_their_own_link(visit):
    tab = visit("my #1.html")
    for number in (1, 0):
        tab.locator("#sections a").nth(number).click()
        assert tab.locator("article h2").nth(number).evaluate("e => e.matches(':target')")


def test_a_result_within_a_folded_answer_opens_it(visit):
    tab = visit("index.html", "?q=quagga")
    tab.locator("#found a").click()
    expect(tab.locator("p:target")).to_be_visible(timeout=60_000)


def test_a_folded_formula_is_not_laid_out_until_it_is_opened(visit):
    tab = visit("my #1.html")
    answer = tab.locator(".prose details p")
    assert answer.evaluate("e => getComputedStyle(e).display") == "none"  # or WebKit would crash
    tab.get_by_text("Answers").click()
    size = answer.locator(".MathJax").bounding_box()
    assert 30 < size["width"] < 100  # five signs, in a font of about 18 pixels


def test_the_theme_is_the_systems_until_the_reader_chooses(visit):
    def is_dark():
        colour = tab.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(colour.removeprefix("rgb(").split(",")[0]) < 128

    tab = visit("index.html")
    assert not is_dark()
    tab.emulate_media(color_scheme="dark")
    assert is_dark()
    tab.get_by_role("button", name="Dark theme").click()
    visit("glossary.html")
    assert not is_dark()


def test_on_a_phone_the_chapters_and_the_sections_open_from_the_keyboard(visit):
    tab = visit("my #1.html")
    tab.set_viewport_size(PHONE)
    for button, link in (("Sections", "A table"), ("Contents", "Front page")):
        assert not tab.get_by_role("link", name=link).first.is_visible()
        tab.get_by_role("button", name=button).press("Enter")
        tab.keyboard.press("Tab")
        assert tab.locator(":focus").inner_text() == link
        tab.keyboard.press("Enter")
    tab.wait_for_url("**/index.html")


def test_pages_link_to_the_pdfs_only_if_there_are_some(site, tmp_path, monkeypatch):
    names = ["pdf/book.pdf", "pdf/slides/11-bridge.pdf", "pdf/sheets/11-bridge.pdf"]
    monkeypatch.setattr(printing, "pdfs", lambda *_: {Path(name): b"%PDF" for name in names})
    handout.export(tmp_path, course.at(site.parent), pdf=True)

    def linked(page):
        return re.findall(r'href="([^"]*\.pdf)"', page.read_text("utf-8"))

    assert linked(tmp_path / "index.html") == names[:2]
    assert linked(tmp_path / "11-bridge.html") == [names[1], names[0]]
    assert linked(tmp_path / "exercises/11-bridge.html") == [f"../{names[2]}"]
    assert linked(site / "index.html") == []


@pytest.mark.parametrize(
    ("name", "query"),
    [
        ("index.html", ""),
        ("index.html", "?q=finesse"),
        ("my #1.html", ""),
        ("11-bridge.html", ""),
        ("exercises/11-bridge.html", ""),
        ("glossary.html", ""),
    ],
)
def test_axe_finds_no_fault_in_either_theme(visit, name, query):
    tab = visit(name, query)
    if query:
        tab.locator("#found mark").first.wait_for()
    tab.locator("details").evaluate_all("all => all.forEach(folded => folded.open = true)")
    for theme, size in (("light", PHONE), ("dark", DESKTOP)):
        tab.emulate_media(color_scheme=theme)
        tab.set_viewport_size(size)
        tab.evaluate("new Promise(requestAnimationFrame)")  # by when it has heard of the new size
        assert axe.faults(tab) == {}
