// Rewords the daemon's error messages for a form. They are written for the bench file, and speak of its keys and tables.

/** Advice on how to write something in TOML, which a form has no use for. */
const TOML_ADVICE = /: (?:write|add|list) [^:]*(?:\[["\d]|\{ |\b[a-z_]+ = ).*$/;
/** What can be done instead of filling in a field. @type {Record<string, string | undefined>} */
const ALTERNATIVES = { sync: ", or choose a stuffing, so that frames can be told apart" };

/**
 * @param {string} message
 * @param {Record<string, { label: string }>} fields The form's fields, by the keys that they set.
 */
export function reword(message, fields) {
  /** @param {string} key */
  const label = (key) => `“${Object.hasOwn(fields, key) ? fields[key].label.toLowerCase() : key.replaceAll("_", " ")}”`;
  return message
    .replace(/^.* has no `(\w+)`: add one, as in .*/, (_, key) => `fill in ${label(key)}${ALTERNATIVES[key] ?? ""}`)
    .replace(/, as in \w+ = .*$/, "")
    .replace(TOML_ADVICE, "")
    .replace(/ in quotes|, without quotes/g, "")
    .replace(/\[\[(?:\w+\.)?(\w+)\]\]/g, "$1")
    .replace(/\b(check\w*) = ("[^"]*"|\w+)/g, (_, key, value) => `${label(key)} ${value === "true" ? "on" : value}`)
    .replace(/`(\w+)`/g, (_, key) => label(key));
}
