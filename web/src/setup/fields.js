// The fields of the set-up's forms. Each holds one key of the bench file, as JSON.

import { make } from "../dom.js";
import { parseNumber } from "../format.js";

/**
 * @typedef {object} Field
 * @property {HTMLElement} element
 * @property {string} label
 * @property {() => any} get Null for no value. It throws a `RangeError` that says what to write instead.
 * @property {(value: any) => void} set
 */
/** @typedef {Record<string, any>} Keys */
/** @typedef {string | number | [value: string, words: string]} Choice */
/** @typedef {{ parse?: (text: string) => any, spell?: (value: any) => string }} Spelling */
/** @typedef {Spelling & { hint?: string, className?: string, type?: "text" | "password", keepsSpaces?: boolean }} Options */

/**
 * @param {string} label
 * @param {Options} [options]
 */
export function text(
  label,
  { hint = "", className = "", type = "text", keepsSpaces, parse = String, spell = String } = {},
) {
  const input = make("input", { type, placeholder: hint, autocapitalize: "off", spellcheck: false });
  return {
    element: make("label", { className }, `${label} `, input),
    label,
    input,
    get() {
      const typed = keepsSpaces ? input.value : input.value.trim();
      try {
        return typed === "" ? null : parse(typed);
      } catch (error) {
        throw new RangeError(`“${label.toLowerCase()}”: ${/** @type {Error} */ (error).message}`, { cause: error });
      }
    },
    /** @param {any} value */
    set(value) {
      const spelt = (value ?? null) === null ? "" : spell(value);
      if (input.value !== spelt) input.value = spelt;
    },
  };
}

/**
 * A browser's own number field drops a comma that it does not expect, so this is a field of text.
 * @param {string} label
 * @param {Options} [options]
 */
export function number(label, options) {
  return text(label, { parse: parseNumber, ...options });
}

/**
 * Texts with commas between them.
 * @param {string} label
 * @param {Options} [options]
 */
export function list(label, options) {
  const parse = (/** @type {string} */ typed) => typed.split(",").map((item) => item.trim());
  return text(label, { parse, spell: (items) => [items].flat().join(", "), ...options });
}

/** @type {Record<string, string>} */
const ESCAPES = { n: "\n", r: "\r", t: "\t", "\\": "\\" };

/** Text for a device, where `\r`, `\n` and `\x1b` stand for what cannot be typed. @type {Options} */
export const ESCAPED = {
  keepsSpaces: true,
  parse: (typed) =>
    typed.replace(
      /\\(x[0-7][\da-fA-F]|[nrt\\])/g,
      (_, code) => ESCAPES[code] ?? String.fromCharCode(Number(`0${code}`)),
    ),
  spell: (value) =>
    String(value).replace(/\\|[^ -~\xa0-\uffff]/g, (letter) => {
      const short = Object.keys(ESCAPES).find((code) => ESCAPES[code] === letter);
      return `\\${short ?? `x${letter.charCodeAt(0).toString(16).padStart(2, "0")}`}`;
    }),
};

const OTHER = "\0other";

/**
 * @param {string} label
 * @param {Choice[]} choices
 * @param {Options & { other?: string }} [options] `other` is the choice that turns it into a field of text.
 */
export function choice(label, choices, { other, ...options } = {}) {
  const typed = text(label, options);
  const select = make("select");
  // Its options would otherwise be read as a part of its label.
  select.setAttribute("aria-label", label);
  /** @param {Choice[]} choices */
  function offer(choices) {
    const pairs = choices.map((one) => (Array.isArray(one) ? one : [String(one), String(one)]));
    if (other) pairs.push([OTHER, other]);
    select.replaceChildren(...pairs.map(([value, words]) => make("option", { value }, words)));
  }
  offer(choices);
  typed.input.replaceWith(select);
  select.addEventListener("input", () => {
    typed.input.value = select.value === OTHER ? "" : select.value;
    if (select.value !== OTHER) return;
    select.replaceWith(typed.input);
    typed.input.focus();
  });
  /** @param {any} value */
  function set(value) {
    typed.set(value ?? select.options[0]?.value);
    const wanted = typed.input.value;
    if (![...select.options].some((option) => option.value === wanted)) select.append(make("option", {}, wanted));
    select.value = wanted;
    if (typed.input.parentNode) typed.input.replaceWith(select);
  }
  set(null);
  return { ...typed, select, set, offer };
}

/**
 * @param {string} label
 * @param {boolean} [otherwise] What no value means.
 */
export function flag(label, otherwise = false) {
  const input = make("input", { type: "checkbox", checked: otherwise });
  return {
    element: make("label", { className: "flag" }, input, label),
    label,
    input,
    get: () => input.checked,
    set: (/** @type {any} */ value) => void (input.checked = value ?? otherwise),
  };
}

/**
 * A field that holds a value in another shape than the file does.
 * @template {Field} Inner
 * @param {Inner} field
 * @param {(held: any) => any} toFile
 * @param {(value: any) => any} fromFile
 * @returns {Inner}
 */
export function shaped(field, toFile, fromFile) {
  return {
    ...field,
    get() {
      const held = field.get();
      return held === null ? null : toFile(held);
    },
    set: (value) => field.set((value ?? null) === null ? null : fromFile(value)),
  };
}

/**
 * A table's keys. One that has no field, or whose field was left alone, stays exactly as it was.
 * @param {string} label
 * @param {Record<string, Field>} fields
 * @param {(Node | string)[]} [layout] By default the fields in order.
 */
export function table(label, fields, layout = Object.values(fields).map((field) => field.element)) {
  /** @type {Keys} */
  let given = {};
  /** @type {Keys} */
  let shown = {};
  return {
    element: make("div", { className: "fields" }, ...layout),
    label,
    fields,
    /** @returns {Keys | null} */
    get() {
      const keys = { ...given };
      for (const [key, field] of Object.entries(fields)) {
        const value = field.element.hidden ? null : field.get();
        if (!(key in given) || JSON.stringify(value) !== shown[key]) keys[key] = value;
        if (keys[key] === null) delete keys[key];
      }
      return Object.keys(keys).length > 0 ? keys : null;
    },
    /** @param {Keys | null} value */
    set(value) {
      given = value ?? {};
      shown = {};
      for (const [key, field] of Object.entries(fields)) {
        field.set(given[key] ?? null);
        if (key in given) shown[key] = JSON.stringify(field.get());
      }
    },
  };
}

/**
 * A list to which rows are added. A row in which nothing is typed counts for nothing.
 * @param {string} label
 * @param {string} noun What a row is, with its article.
 * @param {() => Field} makeRow
 * @param {{ least?: number, className?: string }} [options]
 */
export function rows(label, noun, makeRow, { least = 0, className = "" } = {}) {
  const items = make("ol", { className: `rows ${className}` });
  /** @type {Map<Element, Field>} */
  const fields = new Map();
  const adder = make("button", { type: "button", className: "quiet add" }, `Add ${noun}`);
  const element = make("div", { className: "wide", role: "group", ariaLabel: label }, items, adder);

  /** @param {any} value */
  function add(value) {
    const field = makeRow();
    field.set(value);
    const remover = make("button", { type: "button", className: "icon", ariaLabel: "Remove this row" }, "×");
    const row = make("li", {}, field.element, remover);
    remover.onclick = () => {
      fields.delete(row);
      row.remove();
      adder.focus();
      element.dispatchEvent(new Event("input", { bubbles: true }));
    };
    fields.set(row, field);
    items.append(row);
    return row;
  }
  adder.onclick = () => add(null).querySelector("input")?.focus();
  return {
    element,
    label,
    get() {
      const isTyped = (/** @type {Element} */ row) =>
        [...row.querySelectorAll("input")].some((input) => input.value.trim());
      const values = [...fields].filter(([row]) => isTyped(row)).map(([, field]) => field.get());
      return values.length > 0 ? values : null;
    },
    /** @param {any} values */
    set(values) {
      fields.clear();
      items.replaceChildren();
      for (const value of [values ?? []].flat()) add(value);
      while (fields.size < least) add(null);
    },
  };
}

/**
 * What is seldom needed, folded away.
 * @param {string} title
 * @param {(Node | string)[]} children
 */
export function fold(title, ...children) {
  return make(
    "details",
    { className: "fold wide" },
    make("summary", {}, title),
    make("div", { className: "fields" }, ...children),
  );
}

/** @param {string} words */
export function note(words) {
  return make("p", { className: "detail wide" }, words);
}
