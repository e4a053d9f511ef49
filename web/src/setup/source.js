// The dialog that adds or changes a source, beside its live preview.

import { post } from "../api.js";
import { make } from "../dom.js";
import { state } from "../state.js";
import { kindTabs, note } from "./fields.js";
import { openForm } from "./form.js";
import { makePreview } from "./preview.js";
import { KINDS, sourceForm } from "./source-fields.js";
import { reword } from "./wording.js";

/** @import { SourceTable } from "../api-types.js" */
/** @import { Field, Keys } from "./fields.js" */

/**
 * Returns an unused source name. A TCP or Modbus source needs one, since commands can address it only by name.
 * @param {string} kind
 */
function freeName(kind) {
  const names = state.setup?.sources.map(({ name }) => name) ?? [];
  for (let number = 1; ; number++) {
    const name = number === 1 ? kind : `${kind}${number}`;
    if (!names.includes(name)) return name;
  }
}

/**
 * Copies what was typed for one kind of source into the same field of another. A value that cannot be read, and a baud
 * rate that is yet to be found, stay behind.
 * @param {Field} from
 * @param {Field} to
 */
function carryOver(from, to) {
  try {
    if (from === to || from.get() === "auto") return;
    to.set(from.get());
    if (from.get() !== null) to.element.closest("details")?.setAttribute("open", "");
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
}

/** @param {SourceTable} [old] */
export function openSource(old) {
  let kind = old?.table ?? "serial";
  let form = sourceForm(kind, old?.keys ?? KINDS[kind].fresh);
  const was = old?.in_file ? old.keys : null;
  const holder = make("div", { className: "stack" }, form.element);
  /** The form's keys from the last time that no address was being typed. @type {Keys | null} */
  let settled = null;
  let isTyping = false;

  /** @param {Keys} keys */
  const named = (keys) => (!old && (kind === "tcp" || kind === "modbus") ? { name: freeName(kind), ...keys } : keys);

  const preview = makePreview({
    wanted() {
      const { frame = null, ...keys } = (settled = isTyping && settled ? settled : (form.get() ?? {}));
      const first = form.data.get() === "Text" ? null : ([frame].flat()[0] ?? {});
      const isComplete =
        !first || Boolean(first.fields && (first.sync || first.stuffing || kind === "udp" || kind === "mqtt"));
      // While the frame layout is incomplete, leave it out, so that the raw bytes are still shown.
      return {
        source: { table: kind, was, keys: named(isComplete && frame ? { ...keys, frame } : keys) },
        frame: first,
        isComplete,
      };
    },
    reword: (message) => reword(message, { ...form.frame.fields, ...form.fields }),
    setPrefix(prefix) {
      const field = form.fields.prefix;
      field.set(prefix);
      edited.set("prefix", field);
      field.element.closest("details")?.setAttribute("open", "");
    },
    layOut(sync) {
      form.data.pick(true);
      if (sync) form.frame.fields.sync.set(sync);
      fixRate();
      form.frame.fields.fields.element.querySelector("input")?.focus();
    },
  });

  /**
   * Replaces an automatic baud rate with the detected one if needed. Detection works only for a device that sends text
   * without being polled.
   */
  function fixRate() {
    const { baud, poll } = form.fields;
    if (baud?.get() === "auto" && (form.data.get() !== "Text" || poll.get())) baud.set(preview.foundRate());
  }

  /** The form of each kind that has been chosen, as it was left. */
  const forms = new Map([[kind, form]]);
  /** The field in which each key was last edited. @type {Map<string, Field>} */
  const edited = new Map();
  let isBinary = false;

  /** @param {Event} event */
  function noteEdit({ target }) {
    for (const [key, field] of Object.entries(form.fields))
      if (target instanceof Node && field.element.contains(target)) edited.set(key, field);
  }

  /** @param {string} chosen */
  function changeKind(chosen) {
    void preview.stop();
    if (form.fields.frame) isBinary = form.data.get() !== "Text";
    if (form.fields.frame && isBinary) edited.set("frame", form.fields.frame);
    [kind, form, settled] = [chosen, forms.get(chosen) ?? sourceForm(chosen, KINDS[chosen].fresh), null];
    forms.set(kind, form);
    for (const [key, from] of edited) if (key in form.fields) carryOver(from, form.fields[key]);
    if (form.fields.frame && edited.has("frame")) form.data.pick(isBinary);
    holder.lastChild?.replaceWith(form.element);
    showPorts();
  }
  if (!old) holder.prepend(kindTabs("Kind of source", KINDS, kind, changeKind));

  if (old && !old.in_file)
    holder.prepend(note("No table of the bench file names this source yet. Saving adds one; a flag still applies."));

  /** @param {Keys | null} keys */
  async function change(keys) {
    const wasShown = await preview.stop();
    try {
      await post("api/setup", { table: kind, was, keys });
    } catch (error) {
      if (wasShown) void preview.start();
      throw error;
    }
  }
  const dialog = openForm({
    title: old ? `The source ${old.name}` : "Add a source",
    action: old ? "Save" : "Add",
    className: "source",
    content: [holder, preview.element],
    fields: () => ({ ...form.frame.fields, ...form.fields }),
    async save() {
      const keys = form.get() ?? {};
      if (form.data.get() !== "Text" && !keys.frame) throw new RangeError("name the fields of a frame");
      await change(named(keys));
    },
    remove: was ? () => change(null) : undefined,
  });

  function showPorts() {
    /** @type {{ refresh?: () => void }} */ (form.fields.path)?.refresh?.();
  }
  showPorts();
  const timer = setInterval(showPorts, 250);
  for (const type of ["picked", "input"]) holder.addEventListener(type, noteEdit);
  holder.addEventListener("picked", preview.start);
  holder.addEventListener("input", (event) => {
    isTyping = event.target instanceof Element && event.target.closest(".address") !== null;
    fixRate();
  });
  holder.addEventListener("focusout", () => (isTyping = false));
  // Enter starts the preview. Only the button saves the source.
  holder.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.target instanceof HTMLInputElement)) return;
    event.preventDefault();
    isTyping = false;
    void preview.start();
  });
  dialog.addEventListener("close", () => {
    clearInterval(timer);
    void preview.stop();
  });
}
