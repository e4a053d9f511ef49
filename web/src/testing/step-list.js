// The list of a test's steps in its form. Each step folds to one line, and can be moved or removed.

import { getJson } from "../api.js";
import { make, setText } from "../dom.js";
import { stepFields } from "./step-fields.js";

/** @import { Channel } from "../api-types.js" */
/** @import { Field, Keys } from "../setup/fields.js" */

/** @returns {Field} */
export function stepList() {
  const items = make("ol", { className: "steps" });
  /** @type {WeakMap<Element, { fields: ReturnType<typeof stepFields>, details: HTMLDetailsElement }>} */
  const steps = new WeakMap();
  const adder = make("button", { type: "button", className: "quiet add" }, "Add a step");
  const suggestions = make("datalist", { id: "test-channels" });
  getJson("api/channels")
    .then((/** @type {Channel[]} */ all) =>
      suggestions.append(...all.map(({ name }) => make("option", { value: name }))),
    )
    .catch(() => {});

  /** @param {Keys | null} keys */
  function add(keys) {
    const fields = stepFields();
    fields.set(keys);
    const [name, parts] = [make("strong"), make("span", { className: "detail" })];
    const details = make("details", { open: keys === null }, make("summary", {}, name, parts), fields.element);
    const item = make("li", {}, details);
    function remove() {
      item.remove();
      adder.focus();
    }
    /** @type {[string, string, () => unknown][]} */
    const tools = [
      ["↑", "Move this step up", () => item.previousElementSibling && item.after(item.previousElementSibling)],
      ["↓", "Move this step down", () => item.nextElementSibling && item.before(item.nextElementSibling)],
      ["×", "Remove this step", remove],
    ];
    const buttons = tools.map(([mark, ariaLabel, onclick]) =>
      make("button", { type: "button", className: "icon", ariaLabel, title: ariaLabel, onclick }, mark),
    );
    item.append(make("div", { className: "step-tools" }, ...buttons));
    function summarize() {
      setText(name, fields.name.get() ?? "New step");
      setText(parts, fields.summary().join(", ").toLowerCase());
    }
    summarize();
    for (const type of ["input", "click"]) item.addEventListener(type, summarize);
    steps.set(item, { fields, details });
    items.append(item);
    return fields;
  }

  /**
   * Returns a step's keys. A mistake opens the step, and names it.
   * @param {Element} item
   * @param {number} index
   */
  function read(item, index) {
    const step = steps.get(item);
    try {
      const keys = step?.fields.get() ?? null;
      if (keys && !keys.name) throw new RangeError("give it a name");
      return keys;
    } catch (error) {
      if (!step || !(error instanceof RangeError)) throw error;
      step.details.open = true;
      throw new RangeError(`step ${index + 1}: ${error.message}`, { cause: error });
    }
  }

  adder.onclick = () => add(null).name.input.focus();
  return {
    element: make("div", { className: "wide" }, items, adder, suggestions),
    label: "Steps",
    get() {
      const all = [...items.children].map(read).filter(Boolean);
      return all.length > 0 ? all : null;
    },
    set(value) {
      items.replaceChildren();
      for (const keys of [value].flat()) add(keys);
    },
  };
}
