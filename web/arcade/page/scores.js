// High scores in the browser's storage. Where that is blocked they last for the visit.

/** @import { Machine } from "./machine.js" */

/**
 * Leaves the better of the two in both the machine and the storage, which another tab may have raised.
 * @param {Machine} machine
 * @param {string} game
 */
export function keepScore(machine, game) {
  const key = `blockgauge.best.${game}`;
  try {
    const stored = Number(localStorage.getItem(key));
    const kept = Number.isInteger(stored) && stored > 0 && stored < 2 ** 32 ? stored : 0;
    const best = machine.best(game, kept);
    if (best > kept) localStorage.setItem(key, String(best));
  } catch {
    // See above.
  }
}
