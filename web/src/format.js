// Numbers, times and states as words.

/** @import { Channel } from "./types.js" */
/** @typedef {Pick<Channel, "unit" | "decimals"> & Partial<Pick<Channel, "settings">>} Spelling */

/**
 * The number that a person typed, with a point or a comma before its decimals.
 * @param {string} text
 * @throws {RangeError} With what to write instead.
 */
export function parseNumber(text) {
  const plain = text.normalize("NFKC").replace("−", "-").trim();
  if (/^[+-]?[1-9]\d{0,2},\d{3}$/.test(plain)) {
    throw new RangeError(
      `${plain} can be read in two ways: write ${plain.replace(",", "")} or ${plain.replace(",", ".")}`,
    );
  }
  const value = /^[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/i.test(plain) ? Number(plain.replace(",", ".")) : NaN;
  if (!Number.isFinite(value)) throw new RangeError(`${plain} is not a number such as 1.5, -20 or 2e-6`);
  return value;
}

/**
 * A number that pastes into a spreadsheet: a point, no grouping, an exponent when very large or small.
 * @param {number | null} value
 * @param {number | null} [decimals]
 */
export function number(value, decimals = null) {
  if (value === null) return "–";
  const size = Math.abs(value);
  if (decimals !== null && size < 1e12) return value.toFixed(decimals).replace(/^-(?=[0.]+$)/, "");
  if (Number.isSafeInteger(value)) return String(value);
  const rounded = Number(value.toPrecision(size < 1e5 || size >= 1e12 ? 6 : Math.floor(Math.log10(size)) + 2));
  return size < 1e-4 || size >= 1e12 ? rounded.toExponential() : String(rounded);
}

/**
 * One of a channel's values, with its decimals. On a log scale fixed decimals would round small values to zero.
 * @param {number | null} value
 * @param {Spelling | undefined} channel
 */
export function reading(value, channel) {
  if (value !== null && channel?.settings?.scale === "log") return value.toExponential(channel.decimals ?? 2);
  return number(value, channel?.decimals);
}

/**
 * @param {number | null} value
 * @param {Spelling | undefined} channel
 */
export function withUnit(value, channel) {
  const text = reading(value, channel);
  return value !== null && channel?.unit ? `${text} ${channel.unit}` : text;
}

/** @param {number} count */
export function tally(count) {
  return count.toLocaleString("en");
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function plural(count, noun) {
  return `${tally(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * A length of time in its largest unit, rounded down as on the screen.
 * @param {number} ms
 */
export function age(ms) {
  const seconds = Math.floor(ms / 1000);
  if (seconds < 100) return `${seconds} s`;
  if (seconds < 100 * 60) return `${Math.floor(seconds / 60)} min`;
  if (seconds < 48 * 3600) return `${Math.floor(seconds / 3600)} h`;
  return `${Math.floor(seconds / 86400)} d`;
}

/**
 * A place in a recording, as `m:ss` or `h:mm:ss`.
 * @param {number} ms
 */
export function elapsed(ms) {
  const seconds = Math.floor(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  const two = (/** @type {number} */ part) => String(part % 60).padStart(2, "0");
  return minutes < 60 ? `${minutes}:${two(seconds)}` : `${Math.floor(minutes / 60)}:${two(minutes)}:${two(seconds)}`;
}

/**
 * The local time, with the date unless it is today's.
 * @param {Date} date
 */
export function moment(date) {
  const time = date.toLocaleTimeString([], { hourCycle: "h23" });
  if (date.toDateString() === new Date().toDateString()) return time;
  return `${date.toLocaleDateString([], { day: "numeric", month: "short" })} ${time}`;
}

/**
 * All that qualifies a channel's value, the most urgent first.
 * @param {Channel} channel
 */
export function condition(channel) {
  const words = [
    channel.level,
    channel.quality === "fault" && "fault",
    channel.quality === "stale" && (channel.age_ms === null ? "no data" : `stale ${age(channel.age_ms)}`),
    channel.shelved_ms !== null && "shelved",
    channel.disarmed && "disarmed",
    channel.tare !== null && "tared",
  ];
  return words.filter(Boolean).join(", ") || "good";
}

/**
 * Rows as CSV. Text that a spreadsheet would take for a formula gets an apostrophe in front.
 * @param {(string | number | null)[][]} rows
 */
export function csv(rows) {
  const field = (/** @type {string | number | null} */ cell) =>
    typeof cell === "string" ? `"${cell.replace(/^\s*[=+\-@]/, "'$&").replaceAll('"', '""')}"` : (cell ?? "");
  return rows.map((row) => `${row.map(field).join(",")}\r\n`).join("");
}

/**
 * A file name that sorts by local time.
 * @param {string} extension
 * @param {Date} date
 */
export function fileName(extension, date) {
  const local = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
  return `blockgauge-${local.toISOString().slice(0, 19).replace(/[T:]/g, "-")}.${extension}`;
}
