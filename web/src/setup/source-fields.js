// The fields of the source form, for each kind of source.

import { keyedList, make } from "../dom.js";
import { parseNumber } from "../format.js";
import { state } from "../state.js";
import { choice, ESCAPED, flag, fold, list, note, number, rows, mapped, table, text } from "./fields.js";

/** @import { SetupTables } from "../api-types.js" */
/** @import { Field, Keys } from "./fields.js" */

const RATES = [1200, 2400, 4800, 9600, 19200, 38400, 57600, 115200, 230400, 460800, 921600, 1000000, 2000000];
const TYPES = ["u8", "i8", "u16", "i16", "u24", "i24", "u32", "i32", "u64", "i64", "f32", "f64"];
const SUMS = ["sum8", "sum8-negated", "sum16", "xor8", "fletcher8", "fletcher16"];
const CHECKS = [...SUMS, "CRC-8/SMBUS", "CRC-16/MODBUS", "CRC-16/IBM-3740", "CRC-16/XMODEM", "CRC-32/ISO-HDLC"];
const AREAS = ["holding", "input", "coil", "discrete"];

/** @param {Record<string, Field>} fields */
function elements(fields) {
  return Object.values(fields).map(({ element }) => element);
}

/**
 * Creates an address field. The preview uses its value only after it loses the focus, so that a half-typed address is
 * never contacted.
 * @param {string} label
 * @param {string} hint
 */
function address(label, hint, className = "") {
  return text(label, { hint, className: `address ${className}` });
}

/** Creates the field for a serial port's path, with a button for each port that is plugged in. */
function port() {
  const path = address("Port", "/dev/ttyUSB0 or COM3");
  const ports = make("div", { className: "ports", role: "group", ariaLabel: "Plugged in" });
  const none = note("No serial port is plugged in. One appears here when it is.");
  const showPorts = keyedList(
    ports,
    (/** @type {SetupTables["ports"][number]} */ port) => port.path,
    (port) => {
      const element = make("button", { type: "button" }, port.usb ?? "Serial port", make("code", {}, port.device));
      element.onclick = () => {
        path.set(port.path);
        element.dispatchEvent(new Event("picked", { bubbles: true }));
      };
      return { element, show: () => (element.ariaPressed = String([port.path, port.device].includes(path.get()))) };
    },
  );
  function refresh() {
    showPorts(state.setup?.ports ?? []);
    none.hidden = state.setup?.ports.length !== 0;
  }
  const warning = note("Opening a port restarts an Arduino, and many other boards.");
  return { ...path, refresh, element: make("div", { className: "wide stack" }, ports, none, path.element, warning) };
}

/** @param {boolean} canFind */
function baud(canFind) {
  const parse = (/** @type {string} */ typed) => (typed === "auto" ? typed : parseNumber(typed));
  const field = choice("Baud rate", canFind ? [["auto", "Find it"], ...RATES] : RATES, { other: "Another…", parse });
  return { ...field, set: (/** @type {any} */ value) => field.set(value ?? 115200) };
}

function line() {
  return {
    framing: choice("Bits, parity and stop", [["", "8N1"], "8E1", "8O1", "8N2", "7E1", "7O1"], { other: "Another…" }),
    dtr: mapped(
      flag("Raise DTR and RTS, as a serial monitor does", true),
      (raised) => (raised ? null : false),
      Boolean,
    ),
  };
}

function frameField() {
  const fields = {
    name: text("Field", { hint: "_ skips it" }),
    type: choice("Type", TYPES, { other: "Array…", hint: "u16[4]" }),
    factor: number("Times", { hint: "1" }),
    unit: text("In", { hint: "unit" }),
  };
  const toFile = (/** @type {Keys} */ keys) =>
    Object.keys(keys).length > 2 || !keys.name ? keys : `${keys.name}:${keys.type}`;
  const fromFile = (/** @type {any} */ field) =>
    field.name ? field : { .../^(?<name>.*):(?<type>.*)$/.exec(field)?.groups };
  return mapped(table("Field", fields), toFile, fromFile);
}

function frame() {
  const fields = {
    sync: text("Sync bytes", { hint: "AA 55", className: "code" }),
    order: choice("Byte order", [
      ["", "Low byte first"],
      ["big", "High byte first"],
    ]),
    fields: rows("Fields", "a field", frameField, { least: 1, className: "lined colored" }),
    check: choice("Checksum", [["", "None"], ...CHECKS], { other: "Another CRC…" }),
    stuffing: choice("Stuffing", [
      ["", "None"],
      ["cobs", "COBS"],
      ["slip", "SLIP"],
    ]),
    check_sync: mapped(flag("The checksum covers the sync too"), (covers) => covers || null, Boolean),
    check_from: number("Checksum starts at byte", { hint: "after the sync" }),
    check_order: choice("Checksum’s byte order", [
      ["", "As the fields"],
      ["little", "Low byte first"],
      ["big", "High byte first"],
    ]),
  };
  // If the source has several frame layouts, the form edits the first and preserves the others.
  /** @type {Keys[]} */
  let others = [];
  const { check_from, check_order, ...usual } = fields;
  const first = table("Frame", fields, [
    ...elements(usual),
    fold("An unusual checksum", check_from.element, check_order.element),
  ]);
  return {
    ...mapped(
      first,
      (keys) => (others.length > 0 ? [keys, ...others] : keys),
      (kinds) => ((others = [kinds].flat().slice(1)), [kinds].flat()[0]),
    ),
    first,
  };
}

function polling() {
  const query = () =>
    table("Question", {
      send: text("Ask", { ...ESCAPED, hint: "MEAS:VOLT?\\n", className: "code" }),
      name: text("Call the answer", { hint: "volts" }),
    });
  const queries = rows(
    "Questions",
    "a question",
    () =>
      mapped(
        query(),
        (keys) => keys,
        (one) => (typeof one === "string" ? { send: one } : one),
      ),
    { least: 1, className: "lined" },
  );
  /** The other keys of `poll`, if the file gives it as a table and not as a plain list. @type {Keys | null} */
  let pollKeys = null;
  const poll = mapped(
    queries,
    (queries) => (pollKeys ? { ...pollKeys, queries } : queries),
    (poll) => (pollKeys = poll.queries ? poll : null)?.queries ?? poll,
  );
  const fields = {
    poll,
    every: text("Ask every", { hint: "1s" }),
    timeout: text("Wait for an answer", { hint: "1s" }),
  };
  return { fields, element: fold("It answers only when asked", ...elements(fields)) };
}

/**
 * Creates the fields that locate a Modbus value, for an entry of `read` or for a command's `write`.
 * @param {Record<string, Field>} first
 * @param {Record<string, Field>} last
 * @param {string[]} [areas]
 */
export function register(first, last, areas = AREAS) {
  const fields = {
    ...first,
    area: choice("Table", areas),
    at: number("Number", { hint: "0…" }),
    type: choice("Type", [["", "u16"], "i16", "u32", "i32", "f32", "u64", "i64", "f64"]),
    order: choice("Word order", [["", "ABCD"], "CDAB", "BADC", "DCBA"]),
    factor: number("Times", { hint: "1" }),
    ...last,
  };
  /** @param {Keys} keys */
  function toFile({ name, area, at, ...rest }) {
    if (at === undefined) throw new RangeError("each register needs its number");
    return { name, [area]: at, ...rest };
  }
  /** @param {Keys} entry */
  function fromFile(entry) {
    const area = AREAS.find((area) => area in entry) ?? AREAS[0];
    const { [area]: at, ...rest } = entry;
    return { ...rest, area, at };
  }
  return mapped(table("Register", fields), toFile, fromFile);
}

/**
 * Creates a drop-down list that shows one of several sets of fields. The keys of the hidden sets are not saved.
 * @param {string} label
 * @param {Record<string, Field[]>} sets
 */
function either(label, sets) {
  const field = choice(label, Object.keys(sets));
  function show() {
    for (const [name, fields] of Object.entries(sets))
      for (const { element } of fields) element.hidden = name !== field.get();
  }
  field.element.addEventListener("input", show);
  return {
    ...field,
    pick: (/** @type {unknown} */ isSecond) => (field.set(Object.keys(sets)[isSecond ? 1 : 0]), show()),
  };
}

/**
 * @typedef {object} Parts
 * @property {Record<string, Field>} main
 * @property {Record<string, Field>} [rare]
 * @property {(keys: Keys) => void} [fit] Shows the fields that go with these keys.
 * @property {Node} [first]
 * @property {boolean} [isPolled]
 */

/** @type {Record<string, { title: string, fresh: Keys, parts: () => Parts }>} */
export const KINDS = {
  serial: {
    title: "Serial",
    fresh: { baud: "auto" },
    parts: () => ({ main: { path: port(), baud: baud(true) }, rare: line(), isPolled: true }),
  },
  udp: {
    title: "UDP",
    fresh: {},
    parts: () => ({
      main: { listen: address("Listen on", "0.0.0.0:4026") },
      rare: { allow: list("Only from", { hint: "192.0.2.0/24" }) },
      first: note("0.0.0.0:PORT hears other machines, and a port alone only this one."),
    }),
  },
  tcp: {
    title: "TCP",
    fresh: {},
    parts() {
      const main = { connect: address("Address", "psu.lab:5025"), listen: address("Listen on", "0.0.0.0:5000") };
      const allow = list("Only from", { hint: "192.0.2.0/24" });
      const end = either("Who connects", { Blockgauge: [main.connect], "The device": [main.listen, allow] });
      return { main, rare: { allow }, first: end.element, fit: (keys) => end.pick(keys.listen), isPolled: true };
    },
  },
  mqtt: {
    title: "MQTT",
    fresh: { topics: ["#"] },
    parts: () => ({
      main: {
        url: mapped(
          address("Broker", "mqtt://localhost:1883"),
          (url) => (url.includes("://") ? url : `mqtt://${url}`),
          String,
        ),
        topics: list("Topics", { hint: "bench/#, lab/+/temp" }),
        username: address("User", "none"),
        password: text("Password", { type: "password", keepsSpaces: true, className: "address" }),
      },
    }),
  },
  modbus: {
    title: "Modbus",
    fresh: {},
    parts() {
      const rare = {
        every: text("Ask every", { hint: "1s" }),
        timeout: text("Wait for an answer", { hint: "500ms" }),
        ...line(),
      };
      const main = {
        connect: address("Address", "192.0.2.5:502"),
        path: port(),
        baud: baud(false),
        device: number("Device number", { hint: "1" }),
        read: rows(
          "Registers",
          "a register",
          () => register({ name: text("Channel") }, { unit: text("In", { hint: "unit" }) }),
          { least: 1, className: "boxed register" },
        ),
      };
      const end = either("It is on", {
        "The network": [main.connect],
        "A serial port": [main.path, main.baud, rare.framing, rare.dtr],
      });
      return { main, rare, first: end.element, fit: (keys) => end.pick(keys.path) };
    },
  },
};

/**
 * Creates the form for one kind of source, filled with `keys`.
 * @param {string} kind
 * @param {Keys} keys
 */
export function sourceForm(kind, keys) {
  const { main, rare = {}, first = "", fit, isPolled } = KINDS[kind].parts();
  const { read, ...upper } = main;
  const name = text("Name", { hint: "optional" });
  const layout = frame();
  const reading = {
    columns: list("Names of its columns", { hint: "volts, amps" }),
    format: choice("Format", [
      ["", "Find it"],
      "pairs",
      "row",
      "json",
      "teleplot",
      "influx",
      "statsd",
      "graphite",
      "nmea",
    ]),
    pattern: text("Or a regular expression", { hint: "W=(?<weight>\\S+)", className: "code wide" }),
  };
  const data = either("It sends", { Text: Object.values(reading), "Binary frames": [layout] });
  const stamp = table("Clock", {
    field: text("Its time stamp’s name", { hint: "find it" }),
    unit: choice("The stamp counts", [["", "–"], "s", "ms", "us", "ns"]),
  });
  const decoding = read
    ? {}
    : {
        ...reading,
        time: mapped(
          stamp,
          (time) => time,
          (time) => (time.field ? time : null),
        ),
      };
  const more = { prefix: text("Put before each name", { hint: "left." }), ...rare, ...decoding };
  const pollFields = isPolled ? polling() : null;
  const fields = { name, ...main, ...(read ? {} : { frame: layout }), ...pollFields?.fields, ...more };
  const middle = read ? [read.element] : [data.element, layout.element, pollFields?.element ?? ""];
  const form = table(kind, fields, [
    first,
    ...elements(upper),
    name.element,
    ...middle,
    fold("More", ...elements(more)),
  ]);
  form.set(keys);
  fit?.(keys);
  data.pick(keys.frame);
  if (pollFields) pollFields.element.open = "poll" in keys;
  return { ...form, data, frame: layout.first };
}
