// Composable form fields for the set-up dialogs. Each field gets and sets one key of the bench file, as a JSON value.

import { make } from "../dom.js";
import { parseNumber } from "../format.js";

/**
 * @typedef {object} Field
 * @property {HTMLElement} element
 * @property {string} label
 * @property {() => any} get Returns null if the field is empty. Throws a `RangeError` that says how to fix invalid
 * input.
 * @property {(value: any) => void} set
 */
/** @typedef {Record<string, any>} Keys */
/** @typedef {string | number | [value: string, words: string]} Choice */
/** @typedef {{ parse?: (text: string) => any, format?: (value: any) => string }} TextCodec */
/** @typedef {TextCodec & { hint?: string, className?: string, type?: "text" | "password", keepsSpaces?: boolean }} Options */

/**
 * @param {string} label
 * @param {Options} [options]
 */
export function text(
  label,
  { hint = "", className = "", type = "text", keepsSpaces, parse = String, format = String } = {},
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
      const formatted = (value ?? null) === null ? "" : format(value);
      if (input.value !== formatted) input.value = formatted;
    },
  };
}

/**
 * Creates a number field. It is a text input, because `type="number"` silently drops a decimal comma in some locales.
 * @param {string} label
 * @param {Options} [options]
 */
export function number(label, options) {
  return text(label, { parse: parseNumber, ...options });
}

/**
 * Creates a field for a comma-separated list.
 * @param {string} label
 * @param {Options} [options]
 */
export function list(label, options) {
  const parse = (/** @type {string} */ typed) => typed.split(",").map((item) => item.trim());
  return text(label, { parse, format: (items) => [items].flat().join(", "), ...options });
}

/** @type {Record<string, string>} */
const ESCAPES = { n: "\n", r: "\r", t: "\t", "\\": "\\" };

/** Options for a field of text that goes to a device, with escapes such as `\r`, `\n` and `\x1b`. @type {Options} */
export const ESCAPED = {
  keepsSpaces: true,
  parse: (typed) =>
    typed.replace(
      /\\(x[0-7][\da-fA-F]|[nrt\\])/g,
      (_, code) => ESCAPES[code] ?? String.fromCharCode(Number(`0${code}`)),
    ),
  format: (value) =>
    String(value).replace(/\\|[^ -~\xa0-\uffff]/g, (letter) => {
      const short = Object.keys(ESCAPES).find((code) => ESCAPES[code] === letter);
      return `\\${short ?? `x${letter.charCodeAt(0).toString(16).padStart(2, "0")}`}`;
    }),
};

const OTHER = "\0other";

/**
 * Creates a drop-down list.
 * @param {string} label
 * @param {Choice[]} choices
 * @param {Options & { other?: string }} [options] `other` labels an extra choice, which switches to a text input.
 */
export function choice(label, choices, { other, ...options } = {}) {
  const typed = text(label, options);
  const select = make("select");
  // Without this, a screen reader would read the options as part of the label.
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
 * Creates a checkbox.
 * @param {string} label
 * @param {boolean} [fallback] The value when the key is absent.
 */
export function flag(label, fallback = false) {
  const input = make("input", { type: "checkbox", checked: fallback });
  return {
    element: make("label", { className: "flag" }, input, label),
    label,
    input,
    get: () => input.checked,
    set: (/** @type {any} */ value) => void (input.checked = value ?? fallback),
  };
}

/**
 * Wraps a field with conversions between the value that it holds and the value in the bench file.
 * @template {Field} Inner
 * @param {Inner} field
 * @param {(held: any) => any} toFile
 * @param {(value: any) => any} fromFile
 * @returns {Inner}
 */
export function mapped(field, toFile, fromFile) {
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
 * Combines fields into one for a TOML table. A key that has no field, or whose field was not edited, is preserved
 * exactly.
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
 * Combines two fields into one whose value is a pair. Both or neither must be filled in.
 * @param {Field} first
 * @param {Field} second
 */
export function pair(first, second) {
  /** @param {Keys} held */
  function both({ first: one = null, second: other = null }) {
    if (one !== null && other !== null) return [one, other];
    throw new RangeError(`fill in both “${first.label.toLowerCase()}” and “${second.label.toLowerCase()}”, or neither`);
  }
  return mapped(table(first.label, { first, second }), both, ([first, second]) => ({ first, second }));
}

/**
 * Creates a list field with buttons to add and remove rows. Empty rows are ignored.
 * @param {string} label
 * @param {string} noun What a row is called, with its article, as in "a step".
 * @param {() => Field} makeRow
 * @param {{ least?: number, className?: string, needsTyping?: boolean }} [options] Without `needsTyping`, a row of
 * choices alone is not empty.
 */
export function rows(label, noun, makeRow, { least = 0, className = "", needsTyping = true } = {}) {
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
      const values = [...fields].filter(([row]) => !needsTyping || isTyped(row)).map(([, field]) => field.get());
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
 * Creates a collapsed section for fields that are seldom needed.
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

/**
 * Creates a row of tabs that choose the kind of thing that a form is for.
 * @template {string} Kind
 * @param {string} label
 * @param {Record<Kind, { title: string }>} kinds
 * @param {Kind} first
 * @param {(kind: Kind) => void} choose
 */
export function kindTabs(label, kinds, first, choose) {
  const tabs = /** @type {Kind[]} */ (Object.keys(kinds)).map((kind) => {
    const input = make("input", { type: "radio", name: "kind", checked: kind === first, onchange: () => choose(kind) });
    return make("label", {}, input, kinds[kind].title);
  });
  return make("div", { className: "kinds", role: "radiogroup", ariaLabel: label }, ...tabs);
}

/** @param {string} words */
export function note(words) {
  return make("p", { className: "detail wide" }, words);
}
