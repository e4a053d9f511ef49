// The viewer's state, as a small observable store. Each part watches the keys that it shows, so the parts need not
// import each other.

/** @import { AlarmEvent, Bench, Channel, CommandStatus, Group, ListedAlarm, Run, RunTally, SetupTables, ShelvedChannel, Stats, Status, Tests } from "./api-types.js" */

/**
 * Why the daemon sends no picture. `fix` selects the button that is offered: enter a token, or go to the default view.
 * @typedef {{ title: string, text: string, fix?: "token" | "home" }} ConnectionProblem
 */

/**
 * @typedef {object} State
 * @property {"connecting" | "live" | "late" | "lost"} link
 * @property {ConnectionProblem | null} problem
 * @property {number | null} clockOffset The page's clock minus the daemon's, in milliseconds.
 * @property {string} view
 * @property {string} span
 * @property {string | null} plot The query of the History tab's address, while that tab is open.
 * @property {string | null} runsPage The query of the Runs tab's address, which names any open runs, while that tab
 * is open.
 * @property {string} runsFilter The query string that selects the runs of the summary.
 * @property {string} runsQuery The query string for `api/runs`.
 * @property {string | null} rotate
 * @property {string | null} size The size in cells of a small LCD panel to preview, such as `30x16`.
 * @property {number} columns The cells across the screen, which are fewer on an upright phone.
 * @property {string | null} wallPages The pages of the wall, separated by commas, if the address names any.
 * @property {Status | null} status
 * @property {Date | null} frozen When the picture was frozen.
 * @property {boolean} screenOnly Whether the screen fills the page, as a kiosk or in full screen.
 * @property {boolean} panel Whether the side panel is switched on.
 * @property {AudioContext | null} audio Null while sound is off.
 * @property {import("./play/hints.js").Keys} keys The input device that was last used to play.
 * @property {Bench | null} bench
 * @property {Channel[] | null} channels
 * @property {Channel[] | null} channel The channel whose trend is open, as a list of one or none.
 * @property {CommandStatus[] | null} commands
 * @property {ListedAlarm[] | null} alarms
 * @property {AlarmEvent[] | null} events
 * @property {ShelvedChannel[] | null} shelves
 * @property {Stats | null} stats
 * @property {boolean} arranging Whether the Arrange panel replaces the table of values.
 * @property {Group[] | null} pages
 * @property {SetupTables | null} setup
 * @property {Run[] | null} runs
 * @property {RunTally | null} tally
 * @property {Tests | null} tests
 * @property {boolean} outdated Whether something that the panel shows could not be fetched in time.
 */

/** @type {Readonly<State>} */
export const state = {
  link: "connecting",
  problem: null,
  clockOffset: null,
  view: "auto",
  span: "40s",
  plot: null,
  runsPage: null,
  runsFilter: "",
  runsQuery: "",
  rotate: null,
  size: null,
  columns: 40,
  wallPages: null,
  status: null,
  frozen: null,
  screenOnly: false,
  panel: true,
  audio: null,
  keys: "buttons",
  bench: null,
  channels: null,
  channel: null,
  commands: null,
  alarms: null,
  events: null,
  shelves: null,
  stats: null,
  arranging: false,
  pages: null,
  setup: null,
  runs: null,
  tally: null,
  tests: null,
  outdated: false,
};

/** @type {{ keys: (keyof State)[], show: () => void }[]} */
const watchers = [];

/**
 * Calls `show` now, and again whenever one of `keys` changes.
 * @param {(keyof State)[]} keys
 * @param {() => void} show
 */
export function watch(keys, show) {
  watchers.push({ keys, show });
  show();
}

/** @param {Partial<State>} changes */
export function update(changes) {
  const keys = /** @type {(keyof State)[]} */ (Object.keys(changes));
  const changed = keys.filter((key) => state[key] !== changes[key]);
  if (changed.length === 0) return;
  Object.assign(state, changes);
  for (const watcher of watchers) {
    if (watcher.keys.some((key) => changed.includes(key))) watcher.show();
  }
}

/** Whether messages are arriving, however late. */
export function isLinked() {
  return state.link === "live" || state.link === "late";
}

/** Whether the panel's data is fresh enough to be presented as live. */
export function isCurrent() {
  return state.link === "live" && !state.outdated;
}

/** Whether the panel's data must be marked as old. It is not while the page first connects. */
export function isOutdated() {
  return !isCurrent() && state.link !== "connecting";
}

/** Returns the name of the channel whose trend is on the screen, or null. */
export function openChannel() {
  return state.view.startsWith("channel/") ? state.view.slice("channel/".length) : null;
}

/** Whether the wall takes the place of the screen. It does not until there is more than the welcome to show. */
export function isOnWall() {
  return state.view === "wall" && state.status?.showing !== "welcome";
}

/** Whether the History or the Runs tab takes the place of the screen. */
export function isScreenReplaced() {
  return state.plot !== null || state.runsPage !== null;
}

/** Whether a test is running. The picture's status says so first, but a full or lost WebSocket does not. */
export function isTesting() {
  return Boolean(state.status?.test || state.tests?.running);
}

/**
 * The keys on which `openPanel` depends.
 * @type {(keyof State)[]}
 */
export const PANEL_KEYS = ["view", "status", "plot", "runsPage", "panel", "screenOnly", "arranging"];

/** Returns the id of the panel that belongs to the current view, or null while none is shown. */
export function openPanel() {
  if (state.screenOnly || isOnWall()) return null;
  if (state.runsPage !== null) return "runs";
  if (!state.panel) return null;
  if (state.plot !== null) return "history";
  if (state.view === "alarms" || state.view === "sources") return state.view;
  if (openChannel() !== null) return "channel";
  return state.arranging ? "arrange" : "values";
}
