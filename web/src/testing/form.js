// The dialog that adds or changes a test.

import { post } from "../api.js";
import { make } from "../dom.js";
import { flag, fold, list, mapped, note, number, table, text } from "../setup/fields.js";
import { openForm } from "../setup/form.js";
import { state } from "../state.js";
import { commandRows, duration, STEP_LABELS } from "./step-fields.js";
import { stepList } from "./step-list.js";

/** @import { Field, Keys } from "../setup/fields.js" */

/**
 * Creates a checkbox whose key is left out while it is not ticked.
 * @param {string} label
 */
function option(label) {
  return mapped(flag(label), (isTicked) => isTicked || null, Boolean);
}

/** @param {Keys} [was] */
export function openTest(was) {
  const fields = {
    name: text("Name", { hint: "5 V supply" }),
    fields: list("Also ask for", { hint: "operator, lot" }),
    finally: commandRows("Send at the end"),
    step: stepList(),
    repeat: number("Cycles", { hint: "1" }),
    keep_going: option("Go on after an alarm"),
    resume: option("Go on after a restart"),
    resume_within: duration("Longest outage", "10m"),
  };
  const { repeat, keep_going, resume, resume_within } = fields;
  const more = fold(
    "Cycles, alarms and restarts",
    ...[repeat, keep_going, resume, resume_within].map((it) => it.element),
  );
  const hasEnvelope = state.tests?.tests.some(({ name, envelope }) => name === was?.name && envelope);
  const keepsEnvelope = flag("Keep its envelope, which fits only if the steps send and wait as before", true);
  keepsEnvelope.element.classList.add("wide");
  const form = table("Test", fields, [
    fields.name.element,
    fields.fields.element,
    make("h3", { className: "wide" }, "Steps"),
    ...(state.bench?.controls.length ? [] : [note("To drive the rig from a step, first add its commands.")]),
    fields.step.element,
    ...(hasEnvelope ? [keepsEnvelope.element] : []),
    make("h3", { className: "wide" }, "Send at the end"),
    make("p", { className: "detail wide" }, "These leave the rig safe. They are sent after an abort or an alarm too."),
    fields.finally.element,
    more,
  ]);
  form.set(was ?? null);
  more.open = ["repeat", "keep_going", "resume"].some((key) => was?.[key]);
  const fit = () => (resume_within.element.hidden = !resume.get());
  fit();
  form.element.addEventListener("input", fit);
  openForm({
    title: was ? `The test ${was.name}` : "Add a test",
    action: was ? "Save" : "Add",
    className: "test",
    content: [form.element],
    fields: () => /** @type {Record<string, Field>} */ ({ ...STEP_LABELS, ...fields }),
    async save() {
      const keys = form.get();
      if (!keys?.name) throw new RangeError("give the test a name");
      if (!keys.step) throw new RangeError("add a step");
      await post("api/setup", { table: "test", was, keys });
      if (!keepsEnvelope.get()) await post("api/envelopes/remove", { test: keys.name });
    },
    remove: was && (() => post("api/setup", { table: "test", was })),
  });
}
