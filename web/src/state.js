// What the page knows. Each part watches the keys that it shows, so the parts need not know each other.

/** @import { Alarm, AlarmEvent, Bench, Channel, Command, Group, Run, Setup, Shelf, Source, Status } from "./types.js" */

/**
 * Why the daemon gives no picture.
 * @typedef {{ title: string, text: string, mend?: "token" | "home" }} Trouble
 */

/**
 * @typedef {object} State
 * @property {"connecting" | "live" | "late" | "lost"} link
 * @property {Trouble | null} trouble
 * @property {string} view
 * @property {string} span
 * @property {string | null} plot The query of the History tab's address, while that tab is open.
 * @property {boolean} onRuns Whether the Runs tab is open.
 * @property {string} runsQuery Which runs it lists.
 * @property {string | null} rotate
 * @property {string | null} size The cells of a small panel to show, such as `30x16`.
 * @property {Status | null} status
 * @property {Date | null} frozen When the picture was frozen.
 * @property {boolean} alone Whether the screen fills the page, as a kiosk or in full screen.
 * @property {boolean} panel Whether the user wants the panel.
 * @property {AudioContext | null} audio Null while sound is off.
 * @property {import("./play/hints.js").Keys} keys What was last used to play with.
 * @property {Bench | null} bench
 * @property {Channel[] | null} channels
 * @property {Channel[] | null} channel The one whose trend is open, if it exists.
 * @property {Command[] | null} commands
 * @property {Alarm[] | null} alarms
 * @property {AlarmEvent[] | null} events
 * @property {Shelf[] | null} shelves
 * @property {{ sources: Source[] } | null} stats
 * @property {boolean} arranging Whether the panel beside the pages is the one that arranges them.
 * @property {Group[] | null} pages
 * @property {Setup | null} setup
 * @property {Run[] | null} runs
 * @property {{ runs: number, passed: number, failed: number } | null} tally
 * @property {boolean} outdated Whether something that the panel shows could not be fetched in time.
 */

/** @type {Readonly<State>} */
export const state = {
  link: "connecting",
  trouble: null,
  view: "auto",
  span: "40s",
  plot: null,
  onRuns: false,
  runsQuery: "",
  rotate: null,
  size: null,
  status: null,
  frozen: null,
  alone: false,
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

/** Whether what the panel holds may pass for the present. */
export function isCurrent() {
  return state.link === "live" && !state.outdated;
}

/** The channel whose trend is on the screen, or null. */
export function openChannel() {
  return state.view.startsWith("channel/") ? state.view.slice("channel/".length) : null;
}

/** The panel that goes with the view, or null while none is shown. */
export function openPanel() {
  if (state.alone) return null;
  if (state.onRuns) return "runs";
  if (!state.panel) return null;
  if (state.plot !== null) return "history";
  if (state.view === "alarms" || state.view === "sources") return state.view;
  if (openChannel() !== null) return "channel";
  return state.arranging ? "arrange" : "values";
}
