// High scores in `localStorage`. If storage is blocked, they last only for the visit.

/** @import { Machine } from "./machine.js" */

/**
 * Synchronises a game's high score between the machine and storage, where another tab may have raised it.
 * @param {Machine} machine
 * @param {string} game
 */
export function syncHighScore(machine, game) {
  const key = `blockgauge.best.${game}`;
  try {
    const stored = Number(localStorage.getItem(key));
    const valid = Number.isInteger(stored) && stored > 0 && stored < 2 ** 32 ? stored : 0;
    const best = machine.best(game, valid);
    if (best > valid) localStorage.setItem(key, String(best));
  } catch {
    // Storage is blocked.
  }
}
