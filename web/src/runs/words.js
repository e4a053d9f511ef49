// How the Runs tab names runs and measurements, writes their numbers, and links to them.

import { formatAge, number } from "../format.js";

/** @import { Measurement, Run } from "../api-types.js" */

/** The channel whose states are a test's steps. */
export const STEP_CHANNEL = "test.step";

/** @param {Pick<Run, "id" | "name">} run */
export const runTitle = ({ id, name }) => name || `Run ${parseInt(id)}`;

/**
 * Adds the run's number to each name that several of `runs` have, as a unit and its retest do.
 * @template {Pick<Run, "id" | "name">} T
 * @param {T[]} runs
 */
export function withDistinctNames(runs) {
  const isShared = (/** @type {T} */ run) => run.name && runs.some((other) => other !== run && other.name === run.name);
  return runs.map((run) => (isShared(run) ? { ...run, name: `${run.name} #${parseInt(run.id)}` } : run));
}

/** @param {Pick<Run, "started" | "ended">} run */
export function durationText({ started, ended }) {
  if (ended === null) return "";
  const lasted = Date.parse(ended) - Date.parse(started);
  return lasted < 10_000 ? `${(lasted / 1000).toFixed(1)} s` : formatAge(lasted);
}

/** @param {Pick<Run, "verdict" | "active">} run */
export const verdictWord = ({ verdict, active }) => verdict?.toUpperCase() ?? (active ? "recording" : "judging");

/**
 * Returns the relative URL of one run's page, or of the comparison of several.
 * @param {string[]} ids
 */
export const addressOfRuns = (ids) => `?${new URLSearchParams([["view", "runs"], ...ids.map((id) => ["run", id])])}`;

/** @param {Pick<Measurement, "step" | "name"> & { at?: number | null }} measurement */
export function measurementTitle({ step, name, at = null }) {
  return [step, at === null ? name : `${name} at ${number(at)}`].filter(Boolean).join(" · ");
}

/** @param {Pick<Measurement, "low" | "high">} limits */
export function limitsText({ low, high }) {
  if (low !== null && high !== null) return `${number(low)} to ${number(high)}`;
  return low !== null ? `≥ ${number(low)}` : high !== null ? `≤ ${number(high)}` : "";
}

/**
 * Returns a formatter with enough digits to tell `values` apart, and to tell each from a limit that it is not equal to.
 * @param {(number | null)[]} values
 * @param {(number | null)[]} [limits]
 * @returns {(value: number | null) => string}
 */
export function formatterFor(values, limits = []) {
  const known = values.filter((value) => value !== null);
  const power = (/** @type {number} */ value) => Math.floor(Math.log10(Math.abs(value)));
  const size = Math.max(...known.map(Math.abs));
  if (!(size >= 1e-4 && size < 1e9) || known.every(Number.isInteger)) return (value) => number(value);
  const spread = Math.max(...known) - Math.min(...known);
  const gaps = limits.flatMap((limit) => (limit === null ? [] : known.map((value) => Math.abs(value - limit))));
  const finest = Math.min(spread / 10 || size, ...gaps.filter(Boolean));
  const needed = Math.max(0, 3 - power(size), Math.min(-power(finest), 9 - power(size)));
  let decimals = 0;
  // No more decimals are shown than the values have.
  while (decimals < needed && known.some((value) => Number(value.toFixed(decimals)) !== value)) decimals += 1;
  return (value) => number(value, decimals);
}

/**
 * Formats a share as a percentage. It is rounded down, so that 100% means all.
 * @param {number} part
 * @param {number} whole
 */
export const percentage = (part, whole) => `${Math.floor((1000 * part) / whole) / 10}%`;
