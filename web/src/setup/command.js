// The dialog that adds or changes a command.

import { post } from "../api.js";
import { state } from "../state.js";
import { choice, ESCAPED, flag, note, number, mapped, table, text } from "./fields.js";
import { openForm } from "./form.js";
import { register } from "./source-fields.js";

/** @import { Keys } from "./fields.js" */

/**
 * The choices for how a message is sent: as text with a line ending, or as hexadecimal bytes.
 * @type {[string, string][]}
 */
export const ENDINGS = [
  ["lf", "Text, then \\n"],
  ["crlf", "Text, then \\r\\n"],
  ["cr", "Text, then \\r"],
  ["none", "Text alone"],
  ["hex", "Hexadecimal"],
];
/** @type {Record<string, string>} */
export const LINE_ENDS = { crlf: "\r\n", lf: "\n", cr: "\r", none: "" };

/** @param {Keys} keys */
function toForm({ send = "", send_hex, value, ...rest }) {
  const ending = send_hex
    ? "hex"
    : (Object.keys(LINE_ENDS).find((name) => send && send.endsWith(LINE_ENDS[name])) ?? "lf");
  const message = send_hex ?? send.slice(0, send.length - LINE_ENDS[ending].length);
  const { value: inner = null, ...write } = rest.write ?? {};
  const given = value ?? inner;
  return {
    ...rest,
    message,
    ending,
    write: rest.write && write,
    ...(typeof given === "object" ? { value: given } : { constant: Number(given) }),
  };
}

/** @param {Keys} keys */
function toFile({ name, to, message = "", ending, constant, ...rest }) {
  const sent = rest.write
    ? { value: constant }
    : ending === "hex"
      ? { send_hex: message }
      : { send: message && message + LINE_ENDS[ending] };
  return { name, to, ...sent, ...rest };
}

/** @param {Keys} [was] */
export function openCommand(was) {
  const targets = state.setup?.sources.filter(({ to }) => to !== null) ?? [];
  const takesValue = flag("It takes a value, from a slider");
  const range = table("Value", {
    min: number("From"),
    max: number("Up to"),
    step: number("In steps of", { hint: "any" }),
  });
  const choices = targets.map(({ to, name }) => /** @type {[string, string]} */ ([to ?? "", name]));
  const fields = {
    name: text("Name", { hint: "Zero" }),
    to:
      choices.length > 0
        ? choice("Send to", choices, { other: "A UDP address…", hint: "192.0.2.7:9000" })
        : text("Send to", { hint: "UDP HOST:PORT" }),
    message: text("What to send", { ...ESCAPED, className: "code" }),
    ending: choice("As", ENDINGS),
    write: register({}, {}, ["holding", "coil"]),
    constant: number("Value to write"),
    value: range,
    readback: text("Show this channel beside it", { hint: "none", className: "wide" }),
    confirm: mapped(flag("Ask before sending"), (asks) => asks || null, Boolean),
  };
  const advice = note("Put {value} in the text where the number goes.");
  const { value, readback, confirm, ...upper } = fields;
  const layout = [...Object.values(upper), takesValue, value, { element: advice }, readback, confirm];
  const form = table(
    "Command",
    fields,
    layout.map(({ element }) => element),
  );
  range.element.classList.add("three");

  function fit() {
    const isModbus = targets.some(({ to, table }) => to === fields.to.get() && table === "modbus");
    fields.message.element.hidden = fields.ending.element.hidden = isModbus;
    fields.write.element.hidden = !isModbus;
    fields.constant.element.hidden = !isModbus || takesValue.get();
    range.element.hidden = !takesValue.get();
    advice.hidden = isModbus || !takesValue.get();
  }
  const held = was ? toForm(was) : null;
  form.set(held && Object.fromEntries(Object.entries(held).filter(([, value]) => (value ?? null) !== null)));
  takesValue.set(Boolean(range.get()));
  fit();
  form.element.addEventListener("input", fit);
  openForm({
    title: was ? `The command ${was.name}` : "Add a command",
    action: was ? "Save" : "Add",
    content: [form.element],
    fields: () => ({ ...fields, ...range.fields, send: fields.message, send_hex: fields.message }),
    async save() {
      if (takesValue.get() && !range.get()) throw new RangeError("give the lowest and the highest value");
      await post("api/setup", { table: "command", was, keys: toFile(form.get() ?? {}) });
    },
    remove: was && (() => post("api/setup", { table: "command", was })),
  });
}
