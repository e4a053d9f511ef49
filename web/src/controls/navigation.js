// The tabs, and the row of choices under the screen: pages, a trend's time spans, or the games.

import { addressOf } from "../address.js";
import { find, keyedList, make, onClick, setText } from "../dom.js";
import { hintFor } from "../play/hints.js";
import { isOnWall, openChannel, state, update, watch } from "../state.js";
import { GAMES } from "./games.js";

/** @import { Link } from "../link.js" */
/** @typedef {{ label: string, view: string, span?: string, current: boolean }} Choice */

const SPANS = { "40s": "40 s", "10m": "10 min", "1h": "1 h", "24h": "24 h", "7d": "7 d" };
const PAGES_LISTED = 7;
const isNarrow = matchMedia("(max-width: 30rem), (max-height: 30rem)");
const isTouched = matchMedia("(pointer: coarse)");

function tab() {
  if (state.runsPage !== null) return "runs";
  if (state.plot !== null) return "history";
  if (state.view === "alarms" || state.view === "sources") return state.view;
  return state.view.startsWith("game/") ? "games" : "gauges";
}

/** Whether the view is one of those that show pages of gauges. */
function onPages() {
  return state.view === "auto" || state.view.startsWith("page/");
}

/**
 * @param {number} [most] How many pages to list around the current one.
 * @returns {Choice[]}
 */
function choices(most = PAGES_LISTED) {
  const { view, status } = state;
  if (openChannel() !== null) {
    return Object.entries(SPANS).map(([span, label]) => ({ label, view, span, current: span === state.span }));
  }
  if (tab() === "games") {
    return Object.entries(GAMES).map(([name, label]) => ({
      // A phone has room for "Invaders", "Lander" and "Space 94".
      label: isNarrow.matches ? label.replace(/^\w+ (?=\D)/, "") : label,
      view: `game/${name}`,
      current: view === `game/${name}`,
    }));
  }
  if (!onPages() || !status || status.showing === "verdict" || status.pages.length < 2) return [];
  const at = status.pages.findIndex((page) => status.showing === `page/${page}`);
  const first = Math.max(0, Math.min(at - (most >> 1), status.pages.length - most));
  return status.pages
    .map((page, index) => ({ label: page, view: `page/${page}`, current: index === at }))
    .slice(first, first + most);
}

function hint() {
  const game = state.status?.game;
  if (isOnWall()) return `${isTouched.matches ? "Tap" : "Click"} a page to open it`;
  if (!game)
    return onPages() && state.status?.pages.length === 1 && state.status.gauges.length > 0
      ? `${isTouched.matches ? "Tap" : "Click"} a gauge for its trend`
      : "";
  return hintFor(game, state.keys);
}

/**
 * @param {Element} element
 * @param {boolean} current
 */
function markCurrent(element, current) {
  if (current) element.setAttribute("aria-current", "true");
  else element.removeAttribute("aria-current");
}

/**
 * @param {Link} link
 * @param {(view: string, span?: string) => void} go
 */
export function mountNavigation(link, go) {
  /** The page of gauges that Back returns to. */
  let home = "auto";
  /** Whether the pages were reached from the wall, to which Back then goes on. */
  let isFromWall = false;
  const focusScreen = () => find("#screen").focus({ preventScroll: true });

  const showChoices = keyedList(
    find("#choice-list"),
    (/** @type {Choice} */ { label, view, span }) => `${span} ${view} ${label}`,
    ({ label, view, span }) => {
      const element = make("a", { href: addressOf(view, span) }, label);
      if (view.startsWith("game/")) element.addEventListener("click", focusScreen);
      return { element, show: ({ current }) => markCurrent(element, current) };
    },
  );

  /** Lists as many pages as have room. */
  function listChoices() {
    const list = find("#choice-list");
    list.classList.toggle("pages", onPages());
    for (let most = PAGES_LISTED; most > 0; most--) {
      showChoices(choices(most));
      if (!onPages() || (list.scrollWidth <= list.clientWidth && list.scrollHeight <= list.clientHeight)) return;
    }
  }
  new ResizeObserver(() => requestAnimationFrame(listChoices)).observe(find("#choices"));
  addEventListener("resize", listChoices);

  watch(["view", "span", "plot", "runsPage", "status", "keys"], () => {
    if (onPages() || state.view === "wall") home = state.view;
    isFromWall = state.view === "wall" || (isFromWall && state.view !== "auto");
    for (const name of ["gauges", "history", "alarms", "runs", "sources", "games"])
      markCurrent(find(`#tab-${name}`), name === tab());
    const listed = choices();
    find("#show-wall").hidden = state.view === "wall" || !onPages() || listed.length === 0;
    find("#previous").hidden = find("#next").hidden = !onPages() || listed.length === 0;
    const back = find("#back", HTMLAnchorElement);
    back.hidden = openChannel() === null;
    back.href = addressOf(home);
    setText(find("#hint"), hint());
    listChoices();
  });

  // The channel may have been clicked far down the table, where its trend would be out of sight.
  watch(["view"], () => {
    if (openChannel() === null) return;
    scrollTo(0, 0);
    find("#panel").scrollTop = 0;
  });

  /** @param {number} by */
  function turn(by) {
    if (onPages()) {
      // Only the daemon knows the next page. Push a history entry now; its URL is replaced when the status arrives.
      if (choices().length > 0) history.pushState(null, "", location.href);
      update({ frozen: null });
      link.send({ type: "turn", by });
      return;
    }
    const listed = choices();
    const next = listed[listed.findIndex((choice) => choice.current) + by];
    if (next) go(next.view, next.span);
  }

  onClick("#previous", () => turn(-1));
  onClick("#next", () => turn(1));
  onClick("#tab-games", focusScreen);
  function back() {
    if (onPages()) return isFromWall && go("wall");
    if (state.view !== "wall") go(home);
  }
  return { turn, back };
}
