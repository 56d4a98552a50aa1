"""How long each widget takes to answer, from the reader's action in Chromium to the new picture."""

import os
import tempfile
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from unittest.mock import patch

import nbformat
import numpy as np

from benchmarks import release
from mclib.teach import course
from tools import browser


def responses(_):
    yield "Notebook", "Each widget's median, and its slowest control, in seconds"
    with (
        tempfile.TemporaryDirectory() as folder,
        browser.server(Path(folder)) as address,
        browser.browser_page() as page,
    ):
        for number, name in enumerate(course.contents()):
            notebook = nbformat.read(course.home() / name, as_version=4)
            nbformat.write(browser.widget_cells_only(notebook), Path(folder, f"{number}.ipynb"))
            browser.open_notebook(page, address, f"{number}.ipynb")
            browser.run_all(page)
            timings = [
                [seconds for _, seconds, _ in browser.work_widget(widget)]
                for widget in page.locator(".mclib-widget").all()
            ]
            cells = (f"{median(each):.1f} ({max(each):.1f})" for each in timings)
            yield name.with_suffix("").as_posix(), ", ".join(cells)


def _plot_times(page, address, name):
    """For each widget that shows a plot, the median seconds over the controls that change it."""
    browser.open_notebook(page, address, name)
    browser.run_all(page)
    times = [
        median(seconds for _, seconds, fault in browser.work_widget(widget) if not fault)
        for widget in page.locator(".mclib-widget:has(img)").all()
    ]
    page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")  # the next turn starts afresh
    return times


def _listed(numbers):
    return ", ".join(f"{number:.2f}" for number in numbers)


def beside_release(repeats):
    """The plot widgets of the first release's lectures, on today's package and on its own."""
    yield "Plot widgets of lecture", "Seconds", "In the first release", "Ratio", "Target"
    with release.unpacked() as old, ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        addresses = []
        for root in (release.ROOT, old):
            with patch.dict(os.environ, release.environment(root)):
                addresses.append(stack.enter_context(browser.server(folder)))
        page, totals = stack.enter_context(browser.browser_page()), np.zeros((repeats, 2))
        for path in sorted((old / "notebooks").glob("*.ipynb")):
            cells = nbformat.read(path, as_version=4)
            widgets = [c for c in cells.cells if "widget" in c.metadata.get("tags", [])]
            if any("image/png" in cell.outputs[-1].data for cell in widgets):
                nbformat.write(browser.widget_cells_only(cells), folder / path.name)
                turns = [
                    [_plot_times(page, address, path.name) for address in addresses]
                    for _ in range(repeats)
                ]
                totals += np.sum(turns, axis=2)
                ours, theirs = np.median(turns, axis=0)
                yield path.stem, _listed(ours), _listed(theirs), _listed(ours / theirs), "0.5"
        (ours, theirs), ratios = np.median(totals, axis=0), totals[:, 0] / totals[:, 1]
        spread = f"{np.median(ratios):.2f} ({ratios.min():.2f} to {ratios.max():.2f})"
        yield "All", f"{ours:.2f}", f"{theirs:.2f}", spread, "0.5"
