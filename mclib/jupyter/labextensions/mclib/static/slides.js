// Keys for jupyterlab-deck, which shows the slide of whichever cell is active. Its own keys pass
// over subslides, and a slider or a text box takes them first.

const STEPS = { PageDown: 1, PageUp: -1, ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };
const TYPING = "textarea, input:not([type=checkbox]), [contenteditable=true]";
const USES_ARROWS = `${TYPING}, select, .noUi-handle`;
const KEPT = "mclib-revealed";

const presenting = () => document.body.dataset.jpDeckMode === "presenting";

/** Whether a cell takes a key press of its own. One with no type appears with the cell before. */
function isStep(cell, index) {
  const type = cell.model.getMetadata("slideshow")?.slide_type;
  return ["slide", "subslide", "fragment"].includes(type) || (index === 0 && !type);
}

/** 1 if a key goes forward, -1 if it goes back, and nothing if it is for something else. */
function direction({ key, target, shiftKey }) {
  if (key === " ") return target.matches(TYPING) ? undefined : shiftKey ? -1 : 1;
  return key.startsWith("Arrow") && target.matches(USES_ARROWS) ? undefined : STEPS[key];
}

/**
 * Move to a cell. JupyterLab would also reset every cell's cursor, which is slow. And unless the
 * cell's input is hidden it would build a toolbar, which a show never displays and never frees.
 */
function activate(notebook, index) {
  const cell = notebook.widgets[index];
  notebook._trimSelections = () => {};
  Object.defineProperty(cell, "inputHidden", { value: true, configurable: true });
  notebook.activeCellIndex = index;
  delete cell.inputHidden;
  delete notebook._trimSelections;
}

export function bindKeys(app) {
  const stop = () => presenting() && app.commands.execute("deck:stop");
  const notebook = () => (presenting() ? app.shell.currentWidget?.content : undefined);

  // Using a widget makes its cell the active one, which would hide the steps revealed after it.
  const forget = () => document.querySelectorAll(`.${KEPT}`).forEach((e) => e.classList.remove(KEPT));
  const keepRevealed = ({ target }) => {
    if (!target.closest?.(".jp-Deck .mclib-widget")) return target.closest?.(".jp-Deck-Remote") && forget();
    document.querySelectorAll(".jp-Cell.jp-deck-mod-visible").forEach((e) => e.classList.add(KEPT));
  };
  window.addEventListener("pointerdown", keepRevealed, true);
  window.addEventListener("focusin", keepRevealed, true);

  function go(shown, by) {
    const steps = shown.widgets.flatMap((cell, i) => (isStep(cell, i) ? [i] : []));
    const reached = Math.max(shown.activeCellIndex, shown.widgets.findLastIndex((c) => c.hasClass(KEPT)));
    const next = steps[steps.findLastIndex((i) => i <= reached) + by];
    if (next === undefined) return;
    document.activeElement.blur(); // a text box hands in its text
    forget();
    shown.mode = "command";
    activate(shown, next);
    shown.activeCell.node.focus({ preventScroll: true });
  }

  window.addEventListener("keydown", (event) => {
    const shown = notebook();
    const elsewhere = event.target.closest(".jp-Dialog, .lm-Menu, .lm-CommandPalette");
    if (!shown?.widgets || elsewhere || event.ctrlKey || event.altKey || event.metaKey) return;
    const by = direction(event);
    if (by) go(shown, by);
    else if (event.key === "Escape" && shown.mode !== "edit") stop();
    else return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }, true);

  // The deck remembers that it was on, and would present whichever notebook is opened next.
  let asked = false;
  app.commands.commandExecuted.connect((_, { id }) => { asked ||= id.startsWith("deck:"); });
  new MutationObserver(() => {
    if (!presenting()) forget();
    else if (!asked) setTimeout(stop, 100); // once it has finished starting
  }).observe(document.body, { attributeFilter: ["data-jp-deck-mode"] });
  app.shell.currentChanged?.connect((_, { oldValue }) => oldValue && stop());
}
