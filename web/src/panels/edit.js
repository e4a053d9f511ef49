// The form that edits a channel. It sends only the changed fields, so that two users do not overwrite each other's
// edits.

import { post } from "../api.js";
import { toast } from "../controls/dialogs.js";
import { find, showText } from "../dom.js";
import { refresh } from "../polling.js";
import { calibrate } from "../setup/calibrate.js";
import { channelFields, numberStyle } from "../setup/channel-fields.js";
import { saveErrorMessage, savedMessage } from "../setup/form.js";
import { openChannel, state, watch } from "../state.js";

/** @import { Field } from "../setup/fields.js" */

export function mountEdit() {
  const form = find("#edit", HTMLFormElement);
  const error = find("#edit-error");
  const { fields: named, sets, advanced, folds, calibrator, closed, showUnits } = channelFields();
  /** @type {Record<string, Field>} */
  const fields = named;
  form.prepend(...sets);
  /** The keys that the user has changed, each with a count of its changes. @type {Map<string, number>} */
  const changed = new Map();
  /** The value that each field was last filled with, as JSON. @type {Map<string, string>} */
  const filled = new Map();
  let isSaving = false;
  const found = () => state.channel?.find(({ name }) => name === openChannel());

  function fill() {
    const keys = found()?.keys ?? {};
    numberStyle.isLog = keys.scale === "log";
    for (const [key, field] of Object.entries(fields)) {
      const value = JSON.stringify([keys[key], numberStyle.isLog]);
      if (!changed.has(key) && filled.get(key) !== value) field.set(keys[key] ?? null);
      filled.set(key, changed.has(key) ? "" : value);
      field.element.classList.toggle("changed", changed.has(key));
    }
    for (const { element, keys: own } of folds) {
      element.classList.toggle(
        "in-use",
        own.some((key) => key !== "pinned" && (keys[key] ?? false) !== false),
      );
    }
    named.label.input.placeholder = openChannel() ?? "";
    named.unit.input.placeholder = found()?.unit ?? "none";
    showUnits(found());
  }

  function revert() {
    changed.clear();
    showText(error, null);
    fill();
  }

  let commands = "";
  watch(["bench"], () => {
    const { setup = null, controls = [] } = state.bench ?? {};
    advanced.hidden = !setup;
    closed.hidden = Boolean(setup?.open);
    named.on_alarm.select.disabled = !setup?.open;
    const names = controls.filter(({ value }) => !value).map(({ name }) => name);
    if (commands === (commands = JSON.stringify(names))) return;
    const chosen = named.on_alarm.get();
    named.on_alarm.offer([["", "nothing"], ...names]);
    named.on_alarm.set(chosen);
  });
  /** @type {string | null} */
  let editing = null;
  watch(["view"], () => {
    if (changed.size > 0 && !isSaving) toast(`Not saved: your changes to ${editing}.`, "failed");
    editing = openChannel();
    revert();
  });
  watch(["channel"], () => openChannel() !== null && fill());

  for (const [key, field] of Object.entries(fields)) {
    field.element.addEventListener("input", () => {
      changed.set(key, (changed.get(key) ?? 0) + 1);
      fill();
    });
  }
  calibrator.onclick = () => {
    const channel = found();
    if (channel) calibrate(channel);
  };
  form.addEventListener("reset", (event) => {
    event.preventDefault();
    revert();
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (changed.size === 0) return toast("Nothing was changed.");
    const typed = new Map(changed);
    isSaving = true;
    try {
      const set = Object.fromEntries([...changed.keys()].map((key) => [key, fields[key].get()]));
      await post("api/channels/edit", { channel: openChannel(), set });
      await refresh();
    } catch (failure) {
      return showText(error, saveErrorMessage(failure, fields));
    } finally {
      isSaving = false;
    }
    // A field that was edited again during the request is still unsaved.
    for (const [key, count] of typed) if (changed.get(key) === count) changed.delete(key);
    showText(error, null);
    fill();
    toast(savedMessage());
  });
}
