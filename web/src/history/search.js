// The search field, which jumps to the next moment at which an expression turns true.

import { find, showText } from "../dom.js";
import { capitalized } from "../format.js";
import { fetchFound } from "./requests.js";
import { formatDay, formatTime, rfc3339 } from "./times.js";

/** @import { Viewport } from "./viewport.js" */
/** @import { HistoryCatalog } from "../api-types.js" */

/** @param {number} time */
const dayAndTime = (time) => `${formatDay(time)} ${formatTime(time, 1)}`;

/**
 * @param {Viewport} viewport
 * @param {() => HistoryCatalog | null} catalog
 */
export function mountSearch(viewport, catalog) {
  const field = find("#plot-search input", HTMLInputElement);
  const note = find("#plot-search-note");
  /** Counts the searches, so that a new one or an edit ends the last. */
  let searches = 0;
  /** The expression that found nothing more, whose next search begins at the start of the history. */
  let exhausted = "";

  async function search() {
    const [own, expr, { view, shown }] = [++searches, field.value, viewport];
    const isMarked = view.at !== null && view.at >= shown.from && view.at <= shown.to;
    const start = isMarked ? Number(view.at) + 0.001 : shown.from;
    const began = exhausted === expr ? (catalog()?.first_ms ?? start) : start;
    exhausted = "";
    /** @type {string | null} */
    let from = rfc3339(began);
    while (from !== null) {
      showText(note, `Searching from ${dayAndTime(Date.parse(from))}…`);
      const { time_ms, resume } = await fetchFound(expr, from);
      if (own !== searches) return;
      if (time_ms !== null) {
        // The plot stops following the present, so that the moment stays in view.
        viewport.set({ at: time_ms, span: viewport.span, end: time_ms + viewport.span / 2 });
        return showText(note, `It turns true at ${dayAndTime(time_ms)}.`);
      }
      from = resume;
    }
    const isWhole = began <= (catalog()?.first_ms ?? began);
    exhausted = expr;
    const rest = `It does not turn true after ${dayAndTime(began)}. Next searches from the start.`;
    showText(note, isWhole ? "It never turns true." : rest);
  }

  field.addEventListener("input", () => {
    searches++;
    showText(note, "");
  });
  find("#plot-search").addEventListener("submit", (event) => {
    event.preventDefault();
    search().catch(({ message }) => showText(note, capitalized(message)));
  });
}
