// Keeps the state's lists fresh, fetching only what is on show.

import { request } from "./api.js";
import { isLinked, openChannel, openPanel, state, update, watch } from "./state.js";

/** @typedef {"bench" | "channels" | "channel" | "commands" | "alarms" | "events" | "shelves" | "stats" | "runs" | "tally" | "pages" | "setup"} Key */

/** An answer that takes longer than this leaves the panel marked as not live. */
const OVERDUE_MS = 2000;

/**
 * Each list's path while it is wanted, and the pause between two requests.
 * @type {Record<Key, { path: () => string | false, pause: () => number }>}
 */
const LISTS = {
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
  setup: { path: () => wantsSetup() && "api/setup", pause: () => 1000 },
  runs: { path: () => openPanel() === "runs" && `api/runs?${state.runsQuery}`, pause: () => 1000 },
  tally: { path: () => openPanel() === "runs" && `api/runs/tally?${state.runsQuery}`, pause: () => 1000 },
};

/** The welcome offers to add a source, and so needs the list of ports too. */
function wantsSetup() {
  const isWelcoming = state.channels?.every(({ count }) => count === 0);
  return Boolean(state.bench?.setup?.open && (openPanel() === "sources" || isWelcoming));
}

/** @type {Map<Key, { path: string, timer: number }>} */
const running = new Map();
/** @type {Set<Key>} */
const overdue = new Set();

/**
 * @param {Key} key
 * @param {boolean} late
 */
function markOverdue(key, late) {
  if (late && key !== "bench" && key !== "setup") overdue.add(key);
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
  const list = await request(path)
    .then((response) => response.json())
    .catch(() => null);
  if (running.get(key) !== run) return;
  clearTimeout(run.timer);
  run.timer = setTimeout(() => poll(key, path), LISTS[key].pause());
  update({ ...(list && { [key]: list }), outdated: markOverdue(key, !list) });
}

function startAndStop() {
  for (const key of /** @type {Key[]} */ (Object.keys(LISTS))) {
    const path = isLinked() && !document.hidden && LISTS[key].path();
    const run = running.get(key);
    if (!path) {
      clearTimeout(run?.timer);
      running.delete(key);
      markOverdue(key, false);
    } else if (path !== run?.path) {
      // What is left from the last time this list was on show is old until the answer comes.
      markOverdue(key, !run && state[key] !== null);
      void poll(key, path);
    }
  }
  update({ outdated: overdue.size > 0 });
}

/** Fetches what is on show now, so that the result of an action appears at once. */
export async function refresh() {
  await Promise.all([...running].map(([key, { path }]) => poll(key, path)));
}

export function startPolling() {
  watch(
    ["link", "bench", "view", "plot", "onRuns", "runsQuery", "panel", "alone", "arranging", "channels"],
    startAndStop,
  );
  document.addEventListener("visibilitychange", startAndStop);
}
