import { setTimeout as sleep } from "node:timers/promises";

/** Generous, since a busy machine is slow and not wrong. */
export const DEADLINE_MS = 30_000;

/** Waits until `condition` gives something truthy, and returns that. */
export async function until(condition, what = String(condition)) {
  const deadline = Date.now() + DEADLINE_MS;
  for (;;) {
    const result = await condition();
    if (result) return result;
    if (Date.now() > deadline) throw new Error(`timed out waiting for ${what}`);
    await sleep(50);
  }
}
