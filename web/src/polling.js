// Polls the HTTP API and stores each response in the state. Only the routes that the visible panel needs are polled.

import { getJson } from "./api.js";
import { isLinked, openChannel, openPanel, PANEL_KEYS, state, update, watch } from "./state.js";

/** @typedef {"bench" | "channels" | "channel" | "commands" | "alarms" | "events" | "shelves" | "stats" | "runs" | "tally" | "pages" | "setup" | "tests"} Key */

/** If a response takes longer than this, the panel is marked as not live. */
const OVERDUE_MS = 2000;

/**
 * For each state key, the path to poll (or false while it is not needed) and the pause between requests.
 * @type {Record<Key, { path: () => string | false, pause: () => number }>}
 */
const POLLS = {
  bench: { path: () => "api/bench", pause: () => (state.bench?.replay ? 500 : 2000) },
  channels: {
    path: () => ["values", "alarms", "arrange"].includes(openPanel() ?? "") && "api/channels",
    // A long list costs the daemon and the page more, so it is fetched less often.
    pause: () => 500 + (state.channels?.length ?? 0) / 2,
  },
  channel: {
    path: () => openPanel() === "channel" && `api/channels?${new URLSearchParams({ name: openChannel() ?? "" })}`,
    pause: () => 500,
  },
  commands: {
    path: () => Boolean(state.bench?.controls.some(({ value, readback }) => value || readback)) && "api/commands",
    pause: () => 400,
  },
  alarms: { path: () => (openPanel() === "alarms" || openPanel() === "channel") && "api/alarms", pause: () => 1000 },
  events: { path: () => openPanel() === "alarms" && "api/alarms/events", pause: () => 1000 },
  shelves: { path: () => openPanel() === "alarms" && "api/alarms/shelves", pause: () => 1000 },
  stats: { path: () => openPanel() === "sources" && "api/stats", pause: () => 1000 },
  pages: { path: () => openPanel() === "arrange" && "api/pages", pause: () => 1000 },
  // The path changes when the picture's status has news of a test, so that it is fetched at once.
  tests: {
    path: () => `api/tests${state.status?.test ? `?question=${state.status.test.question}` : ""}`,
    pause: () => (state.tests?.running ? 250 + state.tests.running.measurements.length : 2000),
  },
  setup: { path: () => wantsSetup() && "api/setup", pause: () => 1000 },
  runs: { path: () => wantsRuns() && `api/runs?${state.runsQuery}`, pause: () => 1000 },
  tally: { path: () => wantsRuns() && `api/runs/tally?${state.runsFilter}`, pause: () => 1000 },
};

/** Whether the list of runs is on show. It needs the token. */
function wantsRuns() {
  return openPanel() === "runs" && state.runsPage === "" && Boolean(state.bench?.can_control);
}

/** Whether `api/setup` is needed: for the Sources panel, and for the welcome screen, which offers to add a source. */
function wantsSetup() {
  const isWelcoming = state.channels?.every(({ count }) => count === 0);
  return Boolean(state.bench?.setup?.open && (openPanel() === "sources" || isWelcoming));
}

/** @type {Map<Key, { path: string, timer: number }>} */
const running = new Map();
/** @type {Set<Key>} */
const overdue = new Set();

/**
 * Records whether a key's data is out of date, and returns whether any is.
 * @param {Key} key
 * @param {boolean} late
 */
function markOverdue(key, late) {
  if (late && key !== "bench" && key !== "setup" && key !== "tests") overdue.add(key);
  else overdue.delete(key);
  return overdue.size > 0;
}

/**
 * @param {Key} key
 * @param {string} path
 */
async function poll(key, path) {
  clearTimeout(running.get(key)?.timer);
  const run = { path, timer: setTimeout(() => update({ outdated: markOverdue(key, true) }), OVERDUE_MS) };
  running.set(key, run);
  const list = await getJson(path).catch(() => null);
  if (running.get(key) !== run) return;
  clearTimeout(run.timer);
  run.timer = setTimeout(() => poll(key, path), POLLS[key].pause());
  update({ ...(list && { [key]: list }), outdated: markOverdue(key, !list) });
}

function startAndStop() {
  for (const key of /** @type {Key[]} */ (Object.keys(POLLS))) {
    const path = isLinked() && !document.hidden && POLLS[key].path();
    const run = running.get(key);
    if (!path) {
      clearTimeout(run?.timer);
      running.delete(key);
      markOverdue(key, false);
    } else if (path !== run?.path) {
      // Data that is left from the last time this was polled counts as out of date until the response arrives.
      markOverdue(key, !run && state[key] !== null);
      void poll(key, path);
    }
  }
  update({ outdated: overdue.size > 0 });
}

/** Polls every active route immediately, so that the result of an action appears without delay. */
export async function refresh() {
  await Promise.all([...running].map(([key, { path }]) => poll(key, path)));
}

export function startPolling() {
  watch([...PANEL_KEYS, "link", "bench", "runsQuery", "channels"], startAndStop);
  document.addEventListener("visibilitychange", startAndStop);
}
