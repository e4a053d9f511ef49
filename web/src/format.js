// Parses typed numbers, and formats numbers, times, channel states and CSV.

/** @import { Channel } from "./api-types.js" */
/** @typedef {Pick<Channel, "unit" | "decimals"> & Partial<Pick<Channel, "settings">>} NumberFormat */

/**
 * Parses a number that the user typed. The decimal separator may be a point or a comma.
 * @param {string} text
 * @throws {RangeError} If it is ambiguous or not a number. The message says what to write instead.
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
 * Formats a number so that it can be pasted into a spreadsheet: a decimal point, no grouping, and an exponent when it
 * is very large or small.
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
 * Formats a number to at most `digits` significant digits.
 * @param {number} value
 * @param {number} digits
 */
export function significant(value, digits) {
  return number(Number(value.toPrecision(digits)));
}

/**
 * Formats a value with its channel's decimals. A log scale gets an exponent, because fixed decimals would round small
 * values to zero.
 * @param {number | null} value
 * @param {NumberFormat | undefined} channel
 */
export function reading(value, channel) {
  if (value !== null && channel?.settings?.scale === "log") return value.toExponential(channel.decimals ?? 2);
  return number(value, channel?.decimals);
}

/**
 * @param {number | null} value
 * @param {NumberFormat | undefined} channel
 */
export function withUnit(value, channel) {
  const text = reading(value, channel);
  return value !== null && channel?.unit ? `${text} ${channel.unit}` : text;
}

/**
 * @param {string} label
 * @param {string | null} unit
 */
export function titleWithUnit(label, unit) {
  return unit ? `${label} (${unit})` : label;
}

/** @param {string} text */
export function capitalized(text) {
  return text.replace(/^./, (first) => first.toUpperCase());
}

/** @param {number} count */
export function formatCount(count) {
  return count.toLocaleString("en");
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function plural(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Formats a duration in a single unit, rounded down as the daemon's screen does.
 * @param {number} ms
 */
export function formatAge(ms) {
  const seconds = Math.floor(ms / 1000);
  if (seconds < 100) return `${seconds} s`;
  if (seconds < 100 * 60) return `${Math.floor(seconds / 60)} min`;
  if (seconds < 48 * 3600) return `${Math.floor(seconds / 3600)} h`;
  return `${Math.floor(seconds / 86400)} d`;
}

/**
 * Formats a position in a recording as `m:ss` or `h:mm:ss`.
 * @param {number} ms
 */
export function formatElapsed(ms) {
  const seconds = Math.floor(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  const two = (/** @type {number} */ part) => String(part % 60).padStart(2, "0");
  return minutes < 60 ? `${minutes}:${two(seconds)}` : `${Math.floor(minutes / 60)}:${two(minutes)}:${two(seconds)}`;
}

/**
 * Formats a local time, with the date unless it is today.
 * @param {Date} date
 */
export function formatDateTime(date) {
  const time = date.toLocaleTimeString([], { hourCycle: "h23" });
  if (date.toDateString() === new Date().toDateString()) return time;
  return `${date.toLocaleDateString([], { day: "numeric", month: "short" })} ${time}`;
}

/**
 * Formats a local time to the millisecond in the form of ISO 8601, as a `datetime-local` field takes it.
 * @param {Date} date
 */
export function localIsoTime(date) {
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, -1);
}

/**
 * Whether a channel's name or label contains what was typed into a filter.
 * @param {{ name: string, label?: string | null }} channel
 * @param {string} typed
 */
export function fitsFilter({ name, label }, typed) {
  return `${name}\n${label ?? ""}`.toLowerCase().includes(typed.trim().toLowerCase());
}

/**
 * Lists a channel's alarm level, quality and other flags, the most urgent first. Returns "good" if there are none.
 * @param {Channel} channel
 */
export function statusText(channel) {
  const words = [
    channel.level,
    channel.quality === "fault" && "fault",
    channel.quality === "stale" && (channel.age_ms === null ? "no data" : `stale ${formatAge(channel.age_ms)}`),
    channel.shelved_ms !== null && "shelved",
    channel.disarmed && "disarmed",
    channel.tare !== null && "tared",
  ];
  return words.filter(Boolean).join(", ") || "good";
}

/**
 * Formats rows as CSV. Text that a spreadsheet would run as a formula is prefixed with an apostrophe.
 * @param {(string | number | null)[][]} rows
 */
export function csv(rows) {
  const field = (/** @type {string | number | null} */ cell) =>
    typeof cell === "string" ? `"${cell.replace(/^\s*[=+\-@]/, "'$&").replaceAll('"', '""')}"` : (cell ?? "");
  return rows.map((row) => `${row.map(field).join(",")}\r\n`).join("");
}

/**
 * Returns a file name that contains the local time, so that files sort by date.
 * @param {string} extension
 * @param {Date} date
 */
export function fileName(extension, date) {
  return `blockgauge-${localIsoTime(date).slice(0, 19).replace(/[T:]/g, "-")}.${extension}`;
}
