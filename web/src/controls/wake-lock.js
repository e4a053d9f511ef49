// A wall display must not go to sleep. Browsers offer this on HTTPS and on localhost only.

import { state, watch } from "../state.js";

export function keepAwake() {
  /** The lock, from the asking until it is refused or released. @type {Promise<WakeLockSentinel> | null} */
  let lock = null;

  function follow() {
    const isWanted = state.alone && !document.hidden && "wakeLock" in navigator;
    if (!isWanted) {
      lock?.then((held) => held.release()).catch(() => {});
      lock = null;
    } else if (!lock) {
      const asked = (lock = navigator.wakeLock.request());
      const forget = () => lock === asked && (lock = null);
      asked.then((held) => held.addEventListener("release", forget), forget);
    }
  }

  watch(["alone"], follow);
  // Safari grants it only during a gesture.
  for (const type of ["visibilitychange", "click"]) document.addEventListener(type, follow);
}
