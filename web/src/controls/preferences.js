// Switches that this browser remembers. Storage throws where the user has blocked it; the switch then lasts for the visit.

/**
 * @param {string} name
 * @param {boolean} otherwise
 */
export function recall(name, otherwise) {
  try {
    return (localStorage.getItem(`blockgauge.${name}`) ?? String(otherwise)) === "true";
  } catch {
    return otherwise;
  }
}

/**
 * @param {string} name
 * @param {boolean} on
 */
export function remember(name, on) {
  try {
    localStorage.setItem(`blockgauge.${name}`, String(on));
  } catch {
    // See above.
  }
}
