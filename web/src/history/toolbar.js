// The buttons under the plot, and their keyboard shortcuts.

import { openExport } from "../controls/export.js";
import { download, find, make, onClick } from "../dom.js";
import { fileName, formatDateTime, localIsoTime } from "../format.js";
import { state, watch } from "../state.js";
import { clampSpan } from "./plot-view.js";
import { queryOf } from "./requests.js";
import { DAY, HOUR, MINUTE, SECOND, formatDuration } from "./times.js";

/** @import { Viewport } from "./viewport.js" */

const SPANS = [SECOND, 10 * SECOND, MINUTE, 10 * MINUTE, HOUR, DAY, 7 * DAY];

/** @type {(selector: string, pressed: boolean) => void} */
const press = (selector, pressed) => find(selector).setAttribute("aria-pressed", String(pressed));

/** Whether a plain drag selects. */
export const isSelecting = () => find("#plot-select").getAttribute("aria-pressed") === "true";

/**
 * @param {Viewport} viewport
 * @param {() => HTMLCanvasElement} picture
 * @param {() => void} showAll
 * @param {(name: string) => boolean} isKnown Whether the history has a channel.
 * @returns {() => void} A function that updates the buttons from the viewport.
 */
export function mountToolbar(viewport, picture, showAll, isKnown) {
  const spans = SPANS.map((span) => make("button", { onclick: () => viewport.setSpan(span) }, formatDuration(span)));
  find("#plot-spans").append(...spans, make("button", { onclick: showAll }, "All"));
  const [lanes, time] = [find("#plot-lanes", HTMLSelectElement), find("#plot-time", HTMLInputElement)];

  const follow = () => viewport.set({ end: viewport.view.end === null ? viewport.shown.to : null });
  const savePicture = () =>
    picture().toBlob((blob) => blob && download(fileName("png", new Date(viewport.shown.to)), blob));
  function zoomToSelection() {
    const { selection } = viewport.view;
    if (selection) viewport.set({ span: clampSpan(selection.to - selection.from), end: selection.to, selection: null });
    press("#plot-select", false);
  }
  function exportShown() {
    const [{ from, to }, channels] = [viewport.shown, viewport.view.channels?.filter(isKnown) ?? []];
    const title = `${channels.join(", ")}: ${formatDuration(to - from)} from ${formatDateTime(new Date(from))}`;
    openExport(`api/history.csv?${queryOf({ from, to }, channels)}`, title);
  }

  onClick("#plot-follow", follow);
  onClick("#plot-select", () => press("#plot-select", !isSelecting()));
  onClick("#plot-png", savePicture);
  onClick("#plot-export", exportShown);
  watch(["bench"], () => (find("#plot-export").hidden = state.bench?.can_control === false));
  onClick("#selection-zoom", zoomToSelection);
  onClick("#selection-clear", () => viewport.set({ selection: null }));
  lanes.addEventListener("change", () => viewport.set({ lanes: lanes.value }));
  time.addEventListener("change", () => {
    const at = new Date(time.value).getTime();
    // A half-typed year such as 0002 is a valid date too, so ignore times before 1970.
    if (!(at > 0)) return;
    const span = Math.min(viewport.span, 10 * MINUTE);
    viewport.set({ at });
    viewport.moveTo(at + span / 2, span);
  });

  /** @type {Record<string, (() => void) | undefined>} */
  const keys = {
    ArrowLeft: () => viewport.pan(-0.2),
    ArrowRight: () => viewport.pan(0.2),
    "+": () => viewport.zoom(0.5, viewport.view.end === null ? 1 : 0.5),
    "-": () => viewport.zoom(2, 0.5),
    Home: showAll,
    End: () => viewport.set({ end: null }),
    p: follow,
    s: savePicture,
    z: zoomToSelection,
  };
  keys["="] = keys["+"];
  /** @param {KeyboardEvent} event */
  function onKey(event) {
    if (state.plot === null || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target instanceof Element && event.target.closest("input:not([type=checkbox]), select, dialog")) return;
    const clears = event.key === "Escape" && viewport.view.selection;
    const action = clears
      ? () => viewport.set({ selection: null })
      : (keys[event.key] ?? keys[event.key.toLowerCase()]);
    if (!action) return;
    event.preventDefault();
    action();
  }
  document.addEventListener("keydown", onKey, { capture: true });

  return () => {
    const { view } = viewport;
    for (const [index, button] of spans.entries()) {
      button.setAttribute("aria-pressed", String(Math.abs(viewport.span / SPANS[index] - 1) < 1e-3));
    }
    press("#plot-follow", view.end === null);
    lanes.value = view.lanes;
    if (document.activeElement === time) return;
    const middle = new Date(viewport.timeAt(view.end === null ? 1 : 0.5));
    time.value = localIsoTime(middle).slice(0, 16);
  };
}
