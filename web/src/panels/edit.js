// The form that edits a channel. It sends only the fields that the user changed, so two people do not undo each other.

import { post, RequestError } from "../api.js";
import { toast } from "../controls/dialogs.js";
import { find, showText } from "../dom.js";
import { parseNumber } from "../format.js";
import { refresh } from "../polling.js";
import { openChannel, state, watch } from "../state.js";

/** @typedef {HTMLInputElement | HTMLSelectElement} Field */

/** @param {Field} field */
function labelOf(field) {
  return field.labels?.[0].firstChild?.textContent?.trim() ?? field.name;
}

/**
 * A browser's own number field drops a comma that it does not expect, so these are fields of text.
 * @param {Field} field
 * @returns {string | number | null} Null takes the key out of the bench file.
 * @throws {RangeError}
 */
function valueOf(field) {
  const text = field.value.trim();
  if (text === "") return null;
  try {
    return "number" in field.dataset ? parseNumber(text) : text;
  } catch (error) {
    field.focus();
    throw new RangeError(`\`${field.name}\`: ${/** @type {Error} */ (error).message}`, { cause: error });
  }
}

/**
 * Why a save failed, in the form's own words for the bench file's keys.
 * @param {unknown} failure
 * @param {Field[]} fields
 */
function explain(failure, fields) {
  if (!(failure instanceof RequestError || failure instanceof RangeError)) throw failure;
  if (failure instanceof RequestError && failure.isUnanswered) {
    return `Not confirmed: ${failure.message}. The change may have been made; saving again does no harm.`;
  }
  const worded = failure.message.replace(/`(\w+)`/g, (key, name) => {
    const field = fields.find((field) => field.name === name);
    return field ? `“${labelOf(field).toLowerCase()}”` : key;
  });
  return `Not saved: ${worded}`;
}

/**
 * @param {string | number} value
 * @param {Field} field
 * @param {boolean} logScale Its numbers span decades, and compare best as exponents.
 */
function textOf(value, field, logScale) {
  return logScale && typeof value === "number" && field.name !== "decimals" ? value.toExponential() : String(value);
}

export function mountEdit() {
  const form = find("#edit", HTMLFormElement);
  const error = find("#edit-error");
  const fields = /** @type {Field[]} */ ([...form.querySelectorAll("[name]")]);
  /** @type {Set<Field>} */
  const changed = new Set();
  /** @type {string | null} */
  let channel = null;

  function fill() {
    const found = state.channel?.find(({ name }) => name === channel);
    for (const field of fields) {
      const value = textOf(found?.settings[field.name] ?? "", field, found?.settings.scale === "log");
      if (!changed.has(field) && field.value !== value) field.value = value;
      field.classList.toggle("changed", changed.has(field));
    }
    find("#edit [name=label]", HTMLInputElement).placeholder = channel ?? "";
    find("#edit [name=unit]", HTMLInputElement).placeholder = found?.unit ?? "none";
  }

  function revert() {
    changed.clear();
    showText(error, null);
    fill();
  }

  watch(["view"], () => {
    channel = openChannel();
    revert();
  });
  watch(["channel"], () => channel !== null && fill());
  watch(["bench"], () => (find("#edit-unsaved").hidden = state.bench?.file !== false));

  for (const field of fields) {
    field.addEventListener("input", () => {
      changed.add(field);
      fill();
    });
  }
  form.addEventListener("reset", (event) => {
    event.preventDefault();
    revert();
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (changed.size === 0) return toast("Nothing was changed.");
    const typed = new Map([...changed].map((field) => [field, field.value]));
    try {
      const set = Object.fromEntries([...changed].map((field) => [field.name, valueOf(field)]));
      await post("api/channels/edit", { channel, set });
    } catch (failure) {
      return showText(error, explain(failure, fields));
    }
    await refresh();
    // What was typed while the request was on its way is still unsaved.
    for (const field of changed) if (typed.get(field) === field.value) changed.delete(field);
    showText(error, null);
    fill();
    toast(state.bench?.file ? "Saved to the bench file." : "Changed for everyone.");
  });
}
