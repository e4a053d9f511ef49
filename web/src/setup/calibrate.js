// The dialog for two-point calibration from a channel's live reading.

import { post, RequestError } from "../api.js";
import { make } from "../dom.js";
import { number as formatNumber } from "../format.js";
import { note, number, text } from "./fields.js";
import { openForm } from "./form.js";

/** @import { Channel, RawReading } from "../api-types.js" */

/**
 * @param {string} channel
 * @param {string} title
 * @param {string} advice
 * @param {number | null} value
 */
function point(channel, title, advice, value) {
  const shown = number("It should show", { hint: "such as 500" });
  shown.set(value);
  const result = make("p", { className: "verdict wide", role: "status" }, "No reading yet");
  const takeButton = make("button", { type: "button" }, "Take the reading");
  /** @type {RawReading | null} */
  let reading = null;
  takeButton.onclick = async () => {
    if (takeButton.ariaBusy) return;
    [reading, takeButton.ariaBusy, result.className, result.textContent] = [
      null,
      "true",
      "verdict wide",
      "Hold still…",
    ];
    try {
      const taken = (reading = /** @type {RawReading} */ (await post("api/channels/reading", { channel })));
      const spread =
        taken.max > taken.min ? ` ± ${formatNumber(Number(((taken.max - taken.min) / 2).toPrecision(2)))}` : "";
      result.textContent = `Raw reading ${formatNumber(taken.raw)}${spread}${taken.unit ? ` ${taken.unit}` : ""}`;
      result.classList.add("taken");
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      result.textContent = `No reading: ${error.message}`;
      result.classList.add("alarm");
    }
    takeButton.ariaBusy = null;
  };
  return {
    element: make(
      "fieldset",
      { className: "point" },
      make("legend", {}, title),
      note(advice),
      shown.element,
      takeButton,
      result,
    ),
    get() {
      const value = shown.get();
      if (reading && value !== null) return { ...reading, value };
      throw new RangeError(`step ${title[0]} needs ${reading ? "the value that it should show" : "its reading"}`);
    },
  };
}

/** @param {Channel} channel */
export function calibrate({ name, label, unit: present }) {
  const points = [
    point(name, "1. Empty the scale", "Or bring the sensor to any low value that you know.", 0),
    point(name, "2. Put on a known weight", "The nearer to the top of the range, the better.", null),
  ];
  const unit = text("Its unit", { hint: "g, bar, °C…" });
  unit.set(present);
  openForm({
    title: `Calibrate ${label ?? name}`,
    content: [...points.map(({ element }) => element), unit.element],
    fields: () => ({ unit }),
    async save() {
      const [low, high] = points.map((point) => point.get());
      if (low.unit !== high.unit) throw new RangeError("the two readings have different units: take both again");
      if (low.min <= high.max && high.min <= low.max)
        throw new RangeError("the two readings cannot be told apart: change the load, and take one again");
      if (low.value === high.value) throw new RangeError("both steps should show the same value: change one");
      const from = [low.raw, high.raw].map((raw) => Number(raw.toPrecision(12)));
      const calibrate = { from, to: [low.value, high.value], ...(low.unit && { from_unit: low.unit }) };
      await post("api/channels/edit", {
        channel: name,
        set: { calibrate, ...(unit.get() !== present && { unit: unit.get() ?? "" }) },
      });
    },
  });
}
