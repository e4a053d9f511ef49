// Parses and formats times and durations. A time is Unix milliseconds, with microseconds in the fraction.

import { formatElapsed } from "../format.js";

export const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];

/** @type {Record<string, number>} */
const UNITS = { d: DAY, h: HOUR, m: MINUTE, s: SECOND, ms: 1, us: 0.001 };

/**
 * Splits a time into a `Date` of whole seconds and the six digits of its microseconds.
 * @param {number} time
 * @returns {[Date, string]}
 */
function split(time) {
  const micros = Math.round(time * 1000);
  const fraction = ((micros % 1e6) + 1e6) % 1e6;
  return [new Date((micros - fraction) / 1000), String(fraction).padStart(6, "0")];
}

/** @param {number} time */
export function rfc3339(time) {
  const [date, fraction] = split(time);
  return `${date.toISOString().slice(0, 19)}${`.${fraction}`.replace(/\.?0+$/, "")}Z`;
}

/**
 * Parses RFC 3339. `Date.parse` alone would drop the microseconds.
 * @param {string | null} text
 */
export function parseTime(text) {
  const fraction = text?.match(/:\d\d(\.\d+)/)?.[1] ?? "";
  const whole = /^\d{4}-/.test(text ?? "") ? Date.parse(text?.replace(fraction, "") ?? "") : NaN;
  return Number.isNaN(whole) ? null : whole + Number(fraction) * 1000;
}

/**
 * Formats a duration for a URL, such as `10m`.
 * @param {number} ms
 */
export function spanText(ms) {
  const micros = Math.round(ms * 1000);
  const [unit, size] = Object.entries(UNITS).find(([, size]) => micros % (size * 1000) === 0) ?? ["us", 0.001];
  return `${micros / (size * 1000)}${unit}`;
}

/** @param {string | null} text Such as `-10m`. */
export function parseAgo(text) {
  const [, count, unit] = text?.match(/^-(\d+(?:\.\d+)?)(d|h|ms|m|s|us)$/) ?? [];
  return unit ? Number(count) * UNITS[unit] : null;
}

/**
 * Formats a duration for display, to three or four significant digits.
 * @param {number} ms
 */
export function formatDuration(ms) {
  const short = (/** @type {number} */ value) => Number(value.toPrecision(4));
  /** @type {(large: number, small: number, names: [string, string]) => string} */
  const inTwo = (large, small, names) => {
    const count = Math.round(ms / small);
    const rest = count % (large / small);
    return `${Math.floor(count / (large / small))} ${names[0]}${rest ? ` ${rest} ${names[1]}` : ""}`;
  };
  if (ms < 1) return `${Math.round(ms * 1000)} µs`;
  if (ms < SECOND) return `${short(ms)} ms`;
  if (ms < MINUTE) return `${short(ms / SECOND)} s`;
  if (ms < HOUR) return inTwo(MINUTE, SECOND, ["min", "s"]);
  return ms < 2 * DAY ? inTwo(HOUR, MINUTE, ["h", "min"]) : inTwo(DAY, HOUR, ["d", "h"]);
}

/**
 * Formats the local time of day, with enough digits to distinguish times that are `step` apart.
 * @param {number} time
 * @param {number} step
 */
export function formatTime(time, step) {
  const [date, fraction] = split(time);
  const parts = [date.getHours(), date.getMinutes(), ...(step < MINUTE ? [date.getSeconds()] : [])];
  const digits = Math.min(6, Math.ceil(3 - Math.log10(step) - 1e-9));
  const whole = parts.map((part) => String(part).padStart(2, "0")).join(":");
  return digits > 0 ? `${whole}.${fraction.slice(0, digits)}` : whole;
}

/**
 * Formats a time since some moment, with enough digits to distinguish times that are `step` apart.
 * @param {number} ms
 * @param {number} step
 */
export function formatOffset(ms, step) {
  const digits = Math.max(0, Math.min(6, Math.ceil(3 - Math.log10(step) - 1e-9)));
  const [whole, fraction] = (Math.abs(ms) / SECOND).toFixed(digits).split(".").map(String);
  const [seconds, rest] = [Number(whole), fraction ? `.${fraction}` : ""];
  const sign = ms < 0 && Number(whole + rest) > 0 ? "−" : "";
  if (seconds < 60 && step < 10 * SECOND) return `${sign}${whole}${rest} s`;
  return sign + formatElapsed(seconds * SECOND) + rest;
}

const DAYS = new Intl.DateTimeFormat([], { weekday: "short", day: "numeric", month: "short" });

/** @param {number} time */
export function formatDay(time) {
  return DAYS.format(time);
}

/** @param {number} seconds How far the computer's clock was set. */
export const formatClockStep = (seconds) =>
  `Clock set ${seconds < 0 ? "back" : "forward"} by ${formatDuration(Math.abs(seconds) * 1000)}`;
