// The fields of one step of a test. A step shows only the parts that it uses, and offers buttons that add the others.

import { make } from "../dom.js";
import { parseNumber } from "../format.js";
import { expression } from "../setup/expression.js";
import { choice, number, rows, table, text } from "../setup/fields.js";
import { state } from "../state.js";

/** @import { Field, Keys } from "../setup/fields.js" */

/** @type {[string, string][]} */
const TAKES = [
  ["mean", "Mean"],
  ["min", "Lowest"],
  ["max", "Highest"],
  ["range", "Peak to peak"],
  ["rms", "RMS"],
  ["stddev", "Standard deviation"],
  ["first", "First value"],
  ["last", "Last value"],
  ["integral", "Integral"],
  ["wait", "Seconds waited"],
];

/** What the form calls the keys that the daemon's messages name. */
export const STEP_LABELS = Object.fromEntries(
  Object.entries({
    send: "Send",
    ask: "Question",
    until: "Wait until",
    timeout: "Time limit",
    settle: "Settle for",
    hold: "Hold for",
    by: "In steps of",
    of: "Channel or expression",
    low: "Low limit",
    high: "High limit",
  }).map(([key, label]) => [key, { label }]),
);

/**
 * Creates a field for a time. A bare number means seconds.
 * @param {string} label
 * @param {string} hint
 */
export function duration(label, hint) {
  return text(label, {
    hint,
    parse: (typed) => (/\p{L}/u.test(typed) ? typed.replace(",", ".") : `${parseNumber(typed)}s`),
  });
}

/** @param {boolean} [needsValue] Whether to offer only the commands that take a value. */
function commandChoice(needsValue) {
  const offered = state.bench?.controls.filter(({ value }) => value || !needsValue) ?? [];
  return choice(
    "Command",
    offered.map(({ name }) => name),
  );
}

/** @returns {Field} A command to send: its name alone, or with a value. */
function commandRow() {
  const fields = { command: commandChoice(), value: number("Value") };
  const row = table("Command", fields);
  function fit() {
    fields.value.element.hidden = !state.bench?.controls.find(({ name }) => name === fields.command.get())?.value;
  }
  row.element.addEventListener("input", fit);
  return {
    ...row,
    get() {
      const keys = row.get();
      if (fields.value.element.hidden) return keys?.command ?? null;
      if (keys?.value === undefined) throw new RangeError(`give the value to send with ${keys?.command}`);
      return keys;
    },
    set(value) {
      row.set(typeof value === "string" ? { command: value } : value);
      fit();
    },
  };
}

/**
 * @param {string} label
 * @param {number} [least]
 */
export function commandRows(label, least = 0) {
  return rows(label, "a command", commandRow, { least, className: "lined commands", needsTyping: false });
}

function measureRow() {
  const fields = {
    name: text("Name", { hint: "output" }),
    of: text(STEP_LABELS.of.label, { className: "code" }),
    take: choice("Take", TAKES),
    low: number(STEP_LABELS.low.label, { hint: "none" }),
    high: number(STEP_LABELS.high.label, { hint: "none" }),
  };
  fields.of.input.setAttribute("list", "test-channels");
  const row = table("Measurement", fields);
  const fit = () => (fields.of.element.hidden = fields.take.get() === "wait");
  row.element.addEventListener("input", fit);
  /** @param {Keys | null} value */
  function set(value) {
    row.set(value);
    fit();
  }
  return { ...row, set };
}

/**
 * Creates the fields of a sweep or a ramp, on one line.
 * @param {string} label
 * @param {Record<string, Field>} more
 */
function commandRange(label, more) {
  const field = table(label, { command: commandChoice(true), from: number("From"), to: number("To"), ...more });
  field.element.classList.add("span");
  return field;
}

function sweep() {
  const values = text("Or these values", {
    hint: "0.5 1 2",
    className: "wide",
    // A comma separates values only before a space, since it may be a decimal comma.
    parse: (typed) =>
      typed
        .split(/[,;]?\s+|;/)
        .filter(Boolean)
        .map(parseNumber),
    format: (list) => [list].flat().join(" "),
  });
  return commandRange("Sweep", { by: number(STEP_LABELS.by.label), values });
}

/** Creates the fields of a step. */
export function stepFields() {
  /** The parts, in the order in which a step does them. */
  const parts = {
    sweep: sweep(),
    send: commandRows("Send", 1),
    ask: text(STEP_LABELS.ask.label, { hint: "Is the lamp green?", className: "wide" }),
    until: expression(STEP_LABELS.until.label, "volts > 4.5"),
    timeout: duration(STEP_LABELS.timeout.label, "10s"),
    settle: duration(STEP_LABELS.settle.label, "200ms"),
    hold: duration(STEP_LABELS.hold.label, "1s"),
    ramp: commandRange("Ramp", { every: duration("Send every", "100ms") }),
    measure: rows("Measure", "a measurement", measureRow, { least: 1, className: "boxed measures" }),
  };
  /** @typedef {keyof typeof parts} Part */
  /** Each part's title, and the part that it cannot do without. @type {[Part, string, Part?][]} */
  const offers = [
    ["sweep", "Sweep"],
    ["send", "Send"],
    ["ask", "Ask"],
    ["until", "Wait", "timeout"],
    ["timeout", "Time limit"],
    ["settle", "Settle"],
    ["hold", "Hold"],
    ["ramp", "Ramp", "hold"],
    ["measure", "Measure", "hold"],
  ];
  const boxes = offers.map(([key, title, needs]) => {
    const adder = make("button", { type: "button", className: "quiet add" }, title);
    const remover = make("button", { type: "button", className: "icon", ariaLabel: `Remove ${title}` }, "×");
    const box = make("div", { className: "part wide", role: "group", ariaLabel: title });
    // A part with one input has that input's label as its heading.
    const isSingle = "input" in parts[key];
    box.classList.toggle("single", isSingle);
    box.append(make("h4", { ariaHidden: "true" }, isSingle ? parts[key].label : title), parts[key].element, remover);
    adder.onclick = () => {
      use(key, true);
      if (needs) use(needs, true);
      /** @type {HTMLElement | null} */ (box.querySelector("input, select"))?.focus();
    };
    remover.onclick = () => {
      use(key, false);
      adder.focus();
    };
    return { key, box, adder };
  });

  /**
   * @param {Part} key
   * @param {boolean} isUsed
   */
  function use(key, isUsed) {
    for (const { box, adder } of boxes.filter((it) => it.key === key)) {
      box.hidden = parts[key].element.hidden = !isUsed;
      adder.hidden = isUsed;
    }
  }

  const name = text("Step name", { hint: "idle", className: "wide" });
  const adders = make("div", { className: "adders wide" }, ...boxes.map(({ adder }) => adder));
  const step = table("Step", { name, ...parts }, [name.element, ...boxes.map(({ box }) => box), adders]);
  return {
    ...step,
    name,
    get() {
      const keys = step.get();
      // A part that was left empty would silently do nothing.
      const empty = offers.find(([key]) => !parts[key].element.hidden && keys?.[key] === undefined);
      if (empty) throw new RangeError(`fill in “${parts[empty[0]].label.toLowerCase()}”, or remove it`);
      return keys;
    },
    /** @param {Keys | null} value */
    set(value) {
      step.set(value);
      for (const [key] of offers) use(key, value?.[key] !== undefined);
    },
    /** Returns the titles of the parts in use. */
    summary: () => offers.filter(([key]) => !parts[key].element.hidden && key !== "timeout").map(([, title]) => title),
  };
}
