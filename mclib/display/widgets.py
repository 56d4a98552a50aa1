"""The one shell that turns a plain drawing function into a widget."""

import gc
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from html import escape
from pathlib import Path
from typing import Any, Protocol

import anywidget
import ipywidgets as widgets
import traitlets
from IPython import get_ipython

from mclib.display.controls import restore, setting
from mclib.display.plots import Plot

_WIDGET = "application/vnd.jupyter.widget-view+json"
_MEMORY = "(memory)"  # its key in a widget's state, among the controls' labels
_STOPPED = "Stopped. The picture is from before your last change."


class Memory(Protocol):
    """What a widget's clicks and buttons have built, which its controls do not show."""

    def memento(self) -> Any:
        """All that is needed to come back here, as JSON can hold it."""

    def recall(self, memento: Any) -> None:
        """Come back."""


class _View(anywidget.AnyWidget):
    html = traitlets.Unicode().tag(sync=True)
    clickable = traitlets.Bool().tag(sync=True)
    busy = traitlets.Bool().tag(sync=True)
    state = traitlets.Dict().tag(sync=True)
    _esm = Path(__file__).with_name("view.js").read_text(encoding="utf-8")
    _css = Path(__file__).with_name("view.css").read_text(encoding="utf-8")


class _Painted:
    """A figure that is painted once, for both the live picture and the still."""

    def __init__(self, plot: Plot) -> None:
        self.alt = plot.alt
        self.data, self.metadata = plot._repr_mimebundle_()

    def _repr_html_(self) -> str:
        png = self.data["image/png"]
        return f'<img alt="{escape(self.alt)}" src="data:image/png;base64,{png}">'

    def __repr__(self) -> str:
        return self.data["text/plain"]


def _html(part: Any) -> str:
    if hasattr(part, "_repr_svg_"):
        return part._repr_svg_()
    if hasattr(part, "_repr_html_"):
        return part._repr_html_()
    return f"<p>{escape(part)}</p>" if isinstance(part, str) else f"<pre>{escape(str(part))}</pre>"


def _still(parts: tuple[Any, ...]) -> tuple[dict[str, Any], dict[str, Any]]:
    """What a reader without a kernel sees: the first picture, and every part as text.

    One output shows one picture, so the HTML before and after it waits in the metadata.
    """
    text = {"text/plain": "\n".join(p if isinstance(p, str) else repr(p) for p in parts)}
    for i, part in enumerate(parts):
        if isinstance(part, _Painted):
            data, metadata = part.data, part.metadata
        elif hasattr(part, "_repr_svg_"):
            data, metadata = {"image/svg+xml": part._repr_svg_()}, {}
        else:
            continue
        around = {"before": parts[:i], "after": parts[i + 1 :]}
        rest = {side: "".join(map(_html, some)) for side, some in around.items() if some}
        return data | text, metadata | ({"mclib": rest} if rest else {})
    return {"text/html": "".join(map(_html, parts))} | text, {}


def _saved_state() -> Mapping[str, Any]:
    """What the reader last did to this cell's widget.

    On a sheet, our JupyterLab extension keeps that in the cell's metadata, which JupyterLab sends
    along with the cell's code.
    """
    request = getattr(get_ipython(), "parent_header", {})
    return request.get("metadata", {}).get("mclib", {}).get("widget", {})


@contextmanager
def _no_long_pause() -> Iterator[None]:
    """Put off Python's sweep of every object, which can take longer than the picture does."""
    young, older, oldest = gc.get_threshold()
    gc.set_threshold(young, older, oldest + 500)
    try:
        yield
    finally:
        gc.set_threshold(young, older, oldest)


class Panel:
    """Controls above a picture that follows them. `interact` makes one."""

    def __init__(
        self,
        draw: Callable[..., Any],
        controls: Mapping[str, widgets.Widget],
        buttons: Mapping[str, Callable[[], Any]],
        on_click: Callable[[str], Any] | None,
        memory: Memory | None = None,
    ) -> None:
        self.draw, self.controls, self._memory = draw, dict(controls), memory
        self._labelled = {getattr(c, "description", "") or n: c for n, c in controls.items()}
        self.view = _View(clickable=on_click is not None)
        self._parts: tuple[Any, ...] = ()
        self._picture = ""
        if saved := _saved_state():
            self._resume(saved)
        else:
            self._redraw()  # outside any handler, so that a broken widget fails its cell
        self.buttons = {label: widgets.Button(description=label) for label in buttons}
        for label, button in self.buttons.items():
            button.layout.width = "auto"
            button.on_click(lambda _, action=buttons[label]: self._respond(action))
        for control in self.controls.values():
            control.observe(lambda _: self._respond(), "value")
        if on_click is not None:
            self.view.on_msg(
                lambda _, sent, __: self._respond(partial(on_click, sent["move"]), clicked=True)
            )
        rows = [
            widgets.HBox(list(row.values()), layout={"flex_flow": "row wrap"})
            for row in (self.controls, self.buttons)
        ]
        self.box = widgets.VBox([*rows, self.view]).add_class("mclib-widget")

    def _resume(self, saved: Mapping[str, Any]) -> None:
        """Go back to a saved state. Half-typed text comes back too, with its error."""
        for label, control in self._labelled.items():
            if saved.get(label) is not None:
                restore(control, saved[label])
        self._respond()
        if self._memory and _MEMORY in saved:
            self._respond(partial(self._memory.recall, saved[_MEMORY]))

    def _redraw(self) -> None:
        drawn = self.draw(**{name: control.value for name, control in self.controls.items()})
        parts = drawn if type(drawn) is tuple else (drawn,)
        self._parts = tuple(_Painted(part) if isinstance(part, Plot) else part for part in parts)
        self.view.html = self._picture = "".join(map(_html, self._parts))

    @_no_long_pause()
    def _respond(self, action: Callable[[], Any] = lambda: None, *, clicked: bool = False) -> None:
        """Act and redraw. JupyterLab hides a handler's exception in its log, so show it here."""
        if self.view.busy:  # the action has set a control, and will redraw when it is done
            return
        self.view.busy = True
        try:
            action()
            self._redraw()
        except KeyboardInterrupt:
            self._notify(_STOPPED)
        except ValueError as error:
            self._notify(str(error), over=clicked)
        except Exception:
            self._notify(traceback.format_exc(-3))
        finally:
            state = {label: setting(control) for label, control in self._labelled.items()}
            self.view.state = state | ({_MEMORY: self._memory.memento()} if self._memory else {})
            self.view.busy = False

    def _notify(self, message: str, *, over: bool = False) -> None:
        classes = "mclib-error mclib-over" if over else "mclib-error"
        notice = f'<pre class="{classes}" role="alert">{escape(message)}</pre>'
        self.view.html = notice + self._picture

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        data, metadata = _still(self._parts)
        # Colab's ipywidgets 7 gives a box no bundle, and its front end needs anywidget's metadata.
        live, for_colab = self.view._repr_mimebundle_() or ({}, {})
        live[_WIDGET]["model_id"] = self.box.model_id
        return live | data, for_colab | metadata


def interact(
    draw: Callable[..., Any],
    *,
    buttons: Mapping[str, Callable[[], Any]] | None = None,
    on_click: Callable[[str], Any] | None = None,
    **controls: widgets.Widget,
) -> Panel:
    """Show `draw(**values)`, and redraw it whenever a control changes.

    `draw` returns a figure, a position, a table, plain text, or a tuple of these. A button runs its
    function and then redraws; so does a click on a board, which passes `on_click` the move. A
    `ValueError` appears as a message above the last good picture.

    >>> from mclib.display import slider
    >>> panel = interact(lambda n: f"{n} squared is {n * n}", n=slider("n", range(1, 10)))
    >>> panel.controls["n"].value = 3
    >>> panel.view.html
    '<p>3 squared is 9</p>'
    """
    return Panel(draw, controls, buttons or {}, on_click)
