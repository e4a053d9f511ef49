// On/off preferences in `localStorage`. It throws if the user has blocked storage, and a preference then lasts only for
// the visit.

/**
 * @param {string} name
 * @param {boolean} fallback
 */
export function loadPreference(name, fallback) {
  try {
    return (localStorage.getItem(`blockgauge.${name}`) ?? String(fallback)) === "true";
  } catch {
    return fallback;
  }
}

/**
 * @param {string} name
 * @param {boolean} on
 */
export function savePreference(name, on) {
  try {
    localStorage.setItem(`blockgauge.${name}`, String(on));
  } catch {
    // Storage is blocked.
  }
}
