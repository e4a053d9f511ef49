// The dialog that changes several channels at once. It has a channel's own form, and sends only the fields that were
// changed.

import { post } from "../api.js";
import { state } from "../state.js";
import { channelFields, numberStyle } from "./channel-fields.js";
import { note } from "./fields.js";
import { openForm } from "./form.js";

/** @import { Channel } from "../api-types.js" */
/** @import { Field } from "./fields.js" */

/** @param {Channel[]} channels */
export function editSeveral(channels) {
  const { fields: named, sets, calibrator, closed } = channelFields();
  /** @type {Record<string, Field & { input?: HTMLInputElement }>} */
  const fields = named;
  // These belong to one channel.
  for (const element of [named.label.element, named.expr.element, calibrator]) element.hidden = true;
  const plainCommands = state.bench?.controls.filter(({ value }) => !value).map(({ name }) => name) ?? [];
  named.on_alarm.offer([["", "nothing"], ...plainCommands]);
  const isSetupOpen = Boolean(state.bench?.setup?.open);
  named.on_alarm.select.disabled = !isSetupOpen;
  closed.hidden = isSetupOpen;
  numberStyle.isLog = channels.every(({ settings }) => settings.scale === "log");

  /** @type {Set<string>} */
  const changed = new Set();
  for (const [key, field] of Object.entries(fields)) {
    // The list of channels holds only some keys. The others show nothing until they are changed.
    const values = new Set(channels.map(({ settings }) => settings[key]));
    const isShared = values.size === 1 && key in channels[0].settings;
    field.set(isShared ? [...values][0] : null);
    if (field.input && !isShared) Object.assign(field.input, { placeholder: "as each has it", indeterminate: true });
    if (!isShared) field.element.querySelector("select")?.prepend(keepOption());
    field.element.addEventListener("input", () => {
      const isKept = field.element.querySelector("option:checked.keep") !== null;
      changed[isKept ? "delete" : "add"](key);
      field.element.classList.toggle("changed", !isKept);
      if (field.input) field.input.placeholder = "none";
    });
  }
  openForm({
    title: channels.length === 1 ? `The channel ${channels[0].name}` : `${channels.length} channels`,
    className: "several",
    content: [note("Only the fields that you change are set. Type in one and empty it to remove its value."), ...sets],
    fields: () => fields,
    async save() {
      if (changed.size === 0) throw new RangeError("nothing was changed");
      const set = Object.fromEntries([...changed].map((key) => [key, fields[key].get()]));
      await post("api/channels/edit", { channels: channels.map(({ name }) => name), set });
    },
  });
}

/** Creates the choice that leaves a key as each channel has it. */
function keepOption() {
  return Object.assign(new Option("as each has it", "", false, true), { className: "keep" });
}
