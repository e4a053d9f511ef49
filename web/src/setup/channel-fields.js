// The fields of the channel form, one for each key of a `[[channel]]` table.

import { make, setText } from "../dom.js";
import { parseNumber } from "../format.js";
import { openChannel } from "../state.js";
import { expression } from "./expression.js";
import { choice, flag, fold, note, number, rows, mapped, pair, table, text } from "./fields.js";

/** @import { Channel } from "../api-types.js" */
/** @import { Field } from "./fields.js" */

/** Whether numbers are shown with exponents. The edit form sets it for a log scale, whose values span decades. */
export const numberStyle = { isLog: false };

/**
 * @param {string} label
 * @param {string} hint
 */
function onScale(label, hint) {
  return number(label, { hint, format: (value) => (numberStyle.isLog ? value.toExponential() : String(value)) });
}

function limits() {
  return {
    warn_low: onScale("Warn below", "none"),
    warn_high: onScale("Warn above", "none"),
    alarm_low: onScale("Alarm below", "none"),
    alarm_high: onScale("Alarm above", "none"),
  };
}

/** @param {string} typed */
function numberOrName(typed) {
  return /^[-−+.,\d]+(e[-+]?\d+)?$/i.test(typed) ? parseNumber(typed) : typed;
}

/** @param {[number, string][]} states */
function toStates(states) {
  const byValue = Object.fromEntries(states);
  if (Object.keys(byValue).length < states.length) throw new RangeError("a value has two names: remove one");
  return byValue;
}

/** @param {{ points?: number[][], from_unit?: string }} held */
function toCalibration({ points, from_unit }) {
  if (!points) return null;
  return { from: points.map(([raw]) => raw), to: points.map(([, shown]) => shown), ...(from_unit && { from_unit }) };
}

/** @param {{ from: number[], to: number[], from_unit?: string }} calibration */
function fromCalibration({ from, to, from_unit }) {
  return { points: from.map((raw, index) => [raw, to[index]]), ...(from_unit && { from_unit }) };
}

export function channelFields() {
  const gauge = {
    label: text("Label"),
    unit: text("Unit"),
    min: onScale("Minimum", "auto"),
    max: onScale("Maximum", "auto"),
  };
  const look = {
    style: choice("Style", [["", "default"], "bar", "column", "number", "lamp"]),
    scale: choice("Scale", [["", "default"], "linear", "log"]),
    decimals: number("Decimals", { hint: "auto" }),
    setpoint: text("Setpoint", { hint: "number or channel", parse: numberOrName }),
  };
  look.decimals.input.inputMode = "numeric";
  const own = limits();
  for (const [key, { input }] of Object.entries({ ...gauge, ...own, ...look })) input.name = key;
  const points = rows("Calibration", "a point", () => pair(number("Raw reading"), number("Shown as")));
  const rawUnit = text("Raw readings are in", { hint: "the unit that is sent" });
  const sensor = {
    calibrate: mapped(table("Calibration", { points, from_unit: rawUnit }), toCalibration, fromCalibration),
    valid: pair(number("Fault if raw is below", { hint: "never" }), number("Fault if raw is above", { hint: "never" })),
    convert_to: text("Convert to", { hint: "nothing" }),
    smooth: text("Smooth over", { hint: "250ms, 2s…" }),
    stale_after: text("Stale after", { hint: "auto, 2s, never" }),
    tare: flag("Give it a Tare button"),
  };
  const alarms = {
    on_delay: text("Trip only after", { hint: "one sample" }),
    deadband: text("Clear this far inside", { hint: "0.1 or 5%", parse: numberOrName }),
    max_gap: text("Longest gap in a run", { hint: "auto, 10s" }),
    max_faults: text("Most faults in a run", { hint: "1%" }),
    on_alarm: choice("On an alarm, send", []),
    armed_when: expression("Limits apply only while", "rpm > 500"),
    latch: flag("Hold an alarm until it is acknowledged"),
    required: flag("Silence or a fault is an alarm"),
    optional: flag("A run may pass without having judged it"),
  };
  const steps = {
    limits: rows(
      "Limits for each step",
      "a step",
      () =>
        table("Step", {
          when: expression("While", "step == 2"),
          step: text("Or in the test step", { hint: "load" }),
          ...limits(),
        }),
      { className: "boxed" },
    ),
  };
  const rest = {
    expr: expression("Compute it as", "volts * amps", openChannel),
    states: mapped(
      rows("Names for values", "a name for a value", () => pair(number("When it is"), text("Show the word"))),
      toStates,
      Object.entries,
    ),
    hidden: flag("Hide its gauge. It is still judged"),
    pinned: flag("Show its gauge before it is first sent"),
  };

  const calibrator = make("button", { type: "button", className: "wide" }, "Calibrate with the live reading…");
  sensor.calibrate.element.classList.add("wide");
  const unitNote = note("");
  unitNote.role = "status";
  unitNote.hidden = true;

  /**
   * Shows only the unit fields that work for a channel, and says what they apply to.
   * @param {Channel | undefined} channel
   */
  function showUnits(channel) {
    const { calibrate, convert_to, unit } = channel?.keys ?? {};
    // A unit converts by itself, and a calibration states the unit of its own input.
    sensor.convert_to.element.hidden = !convert_to && Boolean(calibrate || unit);
    const hasPoints = Boolean(calibrate) || points.element.querySelector("input") !== null;
    rawUnit.element.style.display = hasPoints ? "" : "none";
    unitNote.classList.toggle("alarm", Boolean(channel?.refused_unit));
    const text = channel?.refused_unit
      ? `It is sent in ${channel.refused_unit}, which cannot be converted. Change its unit, or calibrate it.`
      : calibrate
        ? `“Unit” is that of the result, after the calibration.${convert_to ? " “Convert to” applies before it." : ""}`
        : "Samples that come with a unit are converted to “Unit”. To rescale bare numbers, add a calibration.";
    setText(unitNote, text);
    unitNote.hidden = !channel?.refused_unit && !gauge.unit.element.classList.contains("changed");
  }
  const closed = note("Only with set-up open can an alarm’s command be chosen: see Sources.");
  const elements = (/** @type {Record<string, Field>} */ fields) => Object.values(fields).map(({ element }) => element);
  /** @type {[string, Record<string, Field>, Node[], Node[]][]} */
  const folded = [
    ["Calibration and sensor", sensor, [calibrator], []],
    ["How alarms behave", alarms, [], [closed]],
    [
      "Limits for each step of a test",
      steps,
      [note("The first that holds takes the place of the channel’s own limits.")],
      [],
    ],
    ["Formula, names and visibility", rest, [], []],
  ];
  const folds = folded.map(([title, fields, above, below]) => ({
    element: fold(title, ...above, ...elements(fields), ...below),
    keys: Object.keys(fields),
  }));
  const advanced = make("fieldset", { className: "folds" }, ...folds.map(({ element }) => element));
  const sets = [
    make("fieldset", {}, make("legend", {}, "Gauge"), ...elements(gauge), unitNote),
    make("fieldset", {}, make("legend", {}, "Limits, if you want alarms"), ...elements(own)),
    make("fieldset", {}, make("legend", {}, "Appearance"), ...elements(look)),
    advanced,
  ];
  for (const set of sets) set.dataset.control = "";
  return {
    fields: { ...gauge, ...own, ...look, ...sensor, ...alarms, ...steps, ...rest },
    sets,
    advanced,
    folds,
    calibrator,
    closed,
    showUnits,
  };
}
