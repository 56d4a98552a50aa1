"""Page through a lecture's slides with the keys at 1280×720, and report what does not fit.

python -m tools.deck notebooks/01-regret.ipynb shots           a picture of each slide, widgets live
python -m tools.deck notebooks/01-regret.ipynb shots --saved   quicker: widgets as still pictures
"""

import argparse
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import nbformat
from playwright.sync_api import Locator, Page
from playwright.sync_api import TimeoutError as PlaywrightTimeout

from tools import browser

HEIGHT = 720
# What an audience can see, whatever the deck's own classes say.
_VISIBLE = """jupyterapp.shell.currentWidget.content.widgets.flatMap((cell, i) =>
  cell.node.checkVisibility({opacityProperty: true, visibilityProperty: true}) ? [i] : [])"""
_MEASURE = """indices => {
  const cells = indices.map(i => jupyterapp.shell.currentWidget.content.widgets[i].node);
  const all = selector => cells.flatMap(node => [...node.querySelectorAll(selector)]);
  const right = cells[0].getBoundingClientRect().right + 2;
  const wide = all("mjx-math, table, img, svg").some(e => e.getBoundingClientRect().right > right)
    || all("pre, .cm-scroller").some(e => e.scrollWidth > e.clientWidth + 2);
  const raw = all("mjx-merror, mjx-mtext[style*='red']").length
    || all(".jp-RenderedMarkdown").some(e => e.innerText.includes("$"));
  const top = cells[0].getBoundingClientRect().top;
  return [cells.map(node => Math.round(node.offsetHeight)), top, wide, Boolean(raw)];
}"""


def steps(notebook: nbformat.NotebookNode) -> list[list[int]]:
    """The cells that should be visible after each key press, going by their slide types."""
    found: list[list[int]] = []
    for i, cell in enumerate(notebook.cells):
        kind = cell.metadata.get("slideshow", {}).get("slide_type")
        if kind in ("slide", "subslide"):
            found.append([i])
        elif kind == "fragment":
            found.append([*found[-1], i])
        elif kind not in ("skip", "notes"):
            found[-1].append(i)
    return found


def expect_cells(page: Page, cells: list[int]) -> None:
    """Wait until just these cells are visible."""
    try:
        page.wait_for_function(f"cells => String({_VISIBLE}) === String(cells)", arg=cells)
    except PlaywrightTimeout:
        raise AssertionError(f"cells {page.evaluate(_VISIBLE)} show, not {cells}") from None


def present(page: Page) -> None:
    """Select the first cell and click the deck of cards, as a lecturer does."""
    page.locator(".jp-NotebookPanel:visible .jp-Cell .jp-InputPrompt").first.click()
    page.locator(".jp-NotebookPanel:visible [data-command='deck:toggle']").click()
    page.wait_for_selector(".jp-Deck .jp-deck-mod-visible")
    page.wait_for_selector(".jp-Deck .jp-deck-mod-visible .jp-Collapser", state="hidden")


def stop(page: Page) -> None:
    """End the show."""
    page.keyboard.press("Escape")
    page.wait_for_selector(".jp-Deck", state="detached")


def walk(page: Page, route: Sequence[list[int]], key: str) -> Iterator[list[int]]:
    """Press `key` from each step to the next, and stop at each once its cells are visible."""
    for number, cells in enumerate(route):
        if number:
            page.keyboard.press(key)
        expect_cells(page, cells)
        yield cells


def slides(page: Page, notebook: nbformat.NotebookNode) -> Iterator[list[int]]:
    """Go through a show with Page Down, and stop at each slide once all of it is revealed."""
    route = steps(notebook)
    whole = {cells[0]: cells for cells in route}
    return (cells for cells in walk(page, route, "PageDown") if cells == whole[cells[0]])


def widgets(page: Page) -> list[Locator]:
    """The widgets on show. The page counts them far sooner than a locator would."""
    selector = ".jp-deck-mod-visible .mclib-widget"
    count = page.evaluate("selector => document.querySelectorAll(selector).length", selector)
    return [page.locator(selector).nth(i) for i in range(count)]


def faults(page: Page, cells: list[int]) -> list[str]:
    """What is wrong with the look of the slide on show."""
    for _ in range(20):  # formulas are typeset a moment after they appear
        heights, top, wide, raw = page.evaluate(_MEASURE, cells)
        if not raw:
            break
        page.wait_for_timeout(250)
    found = {
        f"too high: {dict(zip(cells, heights, strict=True))}": sum(heights) > HEIGHT - 20,
        "it runs off the screen": top < 0 or top + sum(heights) > HEIGHT,
        "too wide": wide,
        "a formula is not rendered": raw,
    }
    return [fault for fault, holds in found.items() if holds]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("notebook", type=Path)
    parser.add_argument("folder", type=Path, help="where the pictures go")
    parser.add_argument("--saved", action="store_true", help="run nothing")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    notebook = nbformat.read(args.notebook, as_version=4)

    with tempfile.TemporaryDirectory() as copy:
        shutil.copy(args.notebook, copy)
        with browser.server(Path(copy)) as address, browser.browser_page(HEIGHT) as page:
            browser.open_notebook(page, address, args.notebook.name)
            browser.trust(page)
            if not args.saved:
                print("errors:", browser.run_widgets(page) or "none")
            present(page)
            for number, cells in enumerate(slides(page, notebook), 1):
                page.screenshot(path=args.folder / f"slide-{number:02}.png", animations="disabled")
                if found := faults(page, cells):
                    opening = notebook.cells[cells[0]].source[:50]
                    print(f"slide {number}, {opening!r}:", *found, sep="  ")
    print(f"{number} slides in {args.folder}")


if __name__ == "__main__":
    main()
