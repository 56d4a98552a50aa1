import nbformat
import pytest

from tools import browser, notebook


@pytest.fixture(scope="module")
def lab(page, tmp_path_factory):
    """A function that opens and runs a notebook, or a list of cells, and gives its widgets.

    JupyterLab takes seconds to load, so tests share the page unless one asks to `reload`.
    """
    folder = tmp_path_factory.mktemp("cours d'été")

    def run(shown, cells=browser.run_all, reload=False):
        if isinstance(shown, list):
            shown = nbformat.v4.new_notebook(cells=shown, metadata=notebook.METADATA)
        name = f"trial-{len(list(folder.iterdir()))}.ipynb"
        nbformat.write(shown, folder / name)
        if loaded := page.url.startswith(address.partition("/lab/")[0]):
            page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")  # or memory runs out
        if loaded and not reload:
            browser.switch_notebook(page, name)
        else:
            browser.open_notebook(page, address, name)
        browser.trust(page)
        assert cells(page) == []
        return page.locator(".mclib-widget").all()

    with browser.server(folder) as address:
        yield run
