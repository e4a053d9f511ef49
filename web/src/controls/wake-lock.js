// Holds a screen wake lock in screen-only mode, so that a wall display does not sleep. Browsers offer it on HTTPS and
// localhost only.

import { state, watch } from "../state.js";

export function keepAwake() {
  /** The lock, from when it is requested until it is refused or released. @type {Promise<WakeLockSentinel> | null} */
  let lock = null;

  function follow() {
    const isWanted = state.screenOnly && !document.hidden && "wakeLock" in navigator;
    if (!isWanted) {
      lock?.then((held) => held.release()).catch(() => {});
      lock = null;
    } else if (!lock) {
      const asked = (lock = navigator.wakeLock.request());
      const forget = () => lock === asked && (lock = null);
      asked.then((held) => held.addEventListener("release", forget), forget);
    }
  }

  watch(["screenOnly"], follow);
  // Safari grants the lock only during a user gesture.
  for (const type of ["visibilitychange", "click"]) document.addEventListener(type, follow);
}
