// The keys and labels of a source whose values are words, each with a button that makes a state channel of it.

import { getJson } from "../api.js";
import { controlButton, performAction } from "../controls/access.js";
import { toast } from "../controls/dialogs.js";
import { keyedList, make, setText } from "../dom.js";
import { savedMessage } from "../setup/form.js";

/** The words that already have a value, as booleans. */
const BOOLEANS = new Map(Object.entries({ off: 0, false: 0, on: 1, true: 1 }));

/**
 * Returns `states` with a value for each of `words` that it lacks: a boolean's own, or else the lowest that is free.
 * @param {Record<string, string>} states
 * @param {string[]} words
 */
function withWords(states, words) {
  const result = { ...states };
  const known = Object.values(states).map((name) => name.toLowerCase());
  const added = words.filter((word) => !known.includes(word.toLowerCase()));
  const booleans = added.filter((word) => BOOLEANS.has(word.toLowerCase()));
  for (const word of new Set([...booleans, ...added])) {
    let value = BOOLEANS.get(word.toLowerCase()) ?? 0;
    while (value in result) value += 1;
    result[value] = word;
  }
  return result;
}

/**
 * @param {string} channel
 * @param {string[]} words
 */
async function addStates(channel, words) {
  let found;
  try {
    [found] = await getJson(`api/channels?${new URLSearchParams({ name: channel })}`);
  } catch (error) {
    return toast(`Failed: ${/** @type {Error} */ (error).message}`, "failed");
  }
  const states = withWords(found?.keys?.states ?? {}, words);
  await performAction("api/channels/edit", { channel, set: { states } }, savedMessage());
}

/** @typedef {[name: string, words: string[]]} Entry */

/** @param {Entry} first */
function wordRow([name, words]) {
  const text = make("span");
  const button = controlButton("Make a state channel", () => addStates(name, words));
  /** @param {Entry} entry */
  function show(entry) {
    words = entry[1];
    setText(text, `${name}: ${words.join(", ")}`);
  }
  return { element: make("li", { className: "buttons" }, text, button), show };
}

export function wordList() {
  const list = make("ul", { className: "words" });
  const element = make("details", { open: true }, make("summary", {}, "Words that were not read"), list);
  const showRows = keyedList(list, (/** @type {Entry} */ [name]) => name, wordRow);
  /** @param {Record<string, string[]>} words */
  function show(words) {
    const entries = Object.entries(words);
    element.hidden = entries.length === 0;
    showRows(entries);
  }
  return { element, show };
}
