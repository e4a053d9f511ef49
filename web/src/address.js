// Keeps the page's URL and the state in step. The URL names the view, so any view can be bookmarked and Back works.

import { isLinked, state, update, watch } from "./state.js";

/** @import { Link } from "./link.js" */

const DEFAULTS = { view: "auto", span: "40s" };

/** Whether the page was opened as a kiosk. */
export const isKiosk = new URLSearchParams(location.search).has("kiosk");

/**
 * Parses a URL's query into the state's `view`, `span` and `plot`.
 * @param {string} search
 */
function read(search) {
  const query = new URLSearchParams(search);
  // The page draws the history itself. Meanwhile it subscribes to the alarms view, which is static and starts no game.
  if (query.get("view") === "history") {
    for (const key of ["token", "kiosk", "size"]) query.delete(key);
    return { view: "alarms", span: DEFAULTS.span, plot: String(query) };
  }
  return { view: query.get("view") || DEFAULTS.view, span: query.get("span") || DEFAULTS.span, plot: null };
}

/**
 * Returns the relative URL of a view.
 * @param {string} view
 * @param {string} [span]
 */
export function addressOf(view, span = DEFAULTS.span) {
  const query = new URLSearchParams({ view });
  if (span !== DEFAULTS.span) query.set("span", span);
  return `?${query}`.replaceAll("%2F", "/");
}

function currentAddress() {
  const parts = [
    state.onRuns
      ? "view=runs"
      : (state.plot ?? (state.view !== DEFAULTS.view && addressOf(state.view, state.span).slice(1))),
    state.rotate && new URLSearchParams({ rotate: state.rotate }),
    state.size && new URLSearchParams({ size: state.size }),
    isKiosk && "kiosk",
  ].filter(Boolean);
  return parts.length > 0 ? `?${parts.join("&")}` : location.pathname;
}

/**
 * Loads the view from the URL, and handles Back, Forward and clicks on links to other views.
 * @param {Link} link
 * @returns {(view: string, span?: string) => void} A function that navigates to a view.
 */
export function followAddress(link) {
  /** @param {ReturnType<typeof read>} place */
  function show({ plot, ...place }) {
    // The daemon has no view called "runs": the list of runs is a panel beside the default view.
    const onRuns = place.view === "runs";
    if (onRuns) place.view = DEFAULTS.view;
    update({ ...place, plot, onRuns, frozen: null });
    if (isLinked()) link.send({ type: "view", ...place });
    else link.connect();
  }

  /** @type {(view: string, span?: string, plot?: string | null) => void} */
  function go(view, span = DEFAULTS.span, plot = null) {
    if (view !== (state.onRuns ? "runs" : state.view) || plot !== state.plot)
      history.pushState(null, "", location.href);
    // If the daemon has refused the URL, drop its other parameters too, since one of them may be the cause.
    if (state.problem?.fix === "home") update({ rotate: null, size: null });
    show({ view, span, plot });
  }

  const opened = new URLSearchParams(location.search);
  update({ ...read(location.search), rotate: opened.get("rotate"), size: opened.get("size") });
  if (state.view === "runs") update({ view: DEFAULTS.view, onRuns: true });
  // Rewriting the URL also removes `?token=`, which has already set the cookie.
  watch(["view", "span", "plot", "onRuns", "rotate", "size"], () => history.replaceState(null, "", currentAddress()));
  addEventListener("popstate", () => show(read(location.search)));
  document.addEventListener("click", (event) => {
    const anchor = event.target instanceof Element && event.target.closest("a[href^='?']");
    if (!(anchor instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const { view, span, plot } = read(anchor.search);
    go(view, span, plot);
  });
  return go;
}
