// Keeps the page's URL and the state in step. The URL names the view, so any view can be bookmarked and Back works.

import { isLinked, state, update, watch } from "./state.js";

/** @import { Link } from "./link.js" */

const DEFAULTS = { view: "auto", span: "40s" };

/** Whether the page was opened as a kiosk. */
export const isKiosk = new URLSearchParams(location.search).has("kiosk");

/**
 * Parses a URL's query into the state's `view`, `span`, `plot` and `runsPage`.
 * @param {string} search
 */
function read(search) {
  const query = new URLSearchParams(search);
  // The page draws the history and the runs itself. Meanwhile it subscribes to the alarms view, which is static and
  // starts no game.
  if (query.get("view") === "history") {
    for (const key of ["token", "kiosk", "size", "pages"]) query.delete(key);
    return { view: "alarms", span: DEFAULTS.span, plot: String(query), runsPage: null };
  }
  if (query.get("view") === "runs") {
    const page = new URLSearchParams([...query].filter(([key]) => ["run", "channel", "align"].includes(key)));
    return { view: "alarms", span: DEFAULTS.span, plot: null, runsPage: String(page) };
  }
  return {
    view: query.get("view") || DEFAULTS.view,
    span: query.get("span") || DEFAULTS.span,
    plot: null,
    runsPage: null,
  };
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

/**
 * Opens a relative URL of the viewer, as a click on a link to it would.
 * @param {string} address
 */
export function navigate(address) {
  history.pushState(null, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
}

function currentAddress() {
  const parts = [
    state.runsPage !== null
      ? ["view=runs", state.runsPage].filter(Boolean).join("&")
      : (state.plot ?? (state.view !== DEFAULTS.view && addressOf(state.view, state.span).slice(1))),
    state.rotate && new URLSearchParams({ rotate: state.rotate }),
    state.size && new URLSearchParams({ size: state.size }),
    state.wallPages && String(new URLSearchParams({ pages: state.wallPages })).replaceAll("%2C", ","),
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
  function show({ plot, runsPage, ...place }) {
    update({ ...place, plot, runsPage, frozen: null });
    if (isLinked()) link.send({ type: "view", ...place });
    else link.connect();
  }

  /** @param {ReturnType<typeof read>} place */
  function go(place) {
    const keys = /** @type {const} */ (["view", "plot", "runsPage"]);
    if (keys.some((key) => place[key] !== state[key])) history.pushState(null, "", location.href);
    // If the daemon has refused the URL, drop its other parameters too, since one of them may be the cause.
    if (state.problem?.fix === "home") update({ rotate: null, size: null, wallPages: null });
    show(place);
  }

  const opened = new URLSearchParams(location.search);
  update({
    ...read(location.search),
    rotate: opened.get("rotate"),
    size: opened.get("size"),
    wallPages: opened.get("pages"),
  });
  // Rewriting the URL also removes `?token=`, which has already set the cookie.
  watch(["view", "span", "plot", "runsPage", "rotate", "size"], () => history.replaceState(null, "", currentAddress()));
  addEventListener("popstate", () => show(read(location.search)));
  document.addEventListener("click", (event) => {
    const anchor = event.target instanceof Element && event.target.closest("a[href^='?']");
    if (!(anchor instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(read(anchor.search));
  });
  return (view, span) => go(read(addressOf(view, span)));
}
