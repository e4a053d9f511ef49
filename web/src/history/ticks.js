// Chooses round tick positions and their labels for the time axis and the value axes.

import { DAY, HOUR, MINUTE, SECOND, formatTime, formatDay, formatOffset } from "./times.js";

/** @import { TimeRange } from "./types.js" */
/** @typedef {{ at: number, label: string }} Tick */

const CLOCK_STEPS = [
  ...[1, 2, 5, 10, 15, 30].flatMap((count) => [count * SECOND, count * MINUTE]),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 7, 14, 28, 91, 364].map((count) => count * DAY),
].sort((a, b) => a - b);

/**
 * Returns the smallest step of the form 1, 2 or 5 times a power of ten that is at least `least`.
 * @param {number} least
 */
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return ([1, 2, 5].find((digit) => digit * power >= least) ?? 10) * power;
}

/** @type {(low: number, high: number, step: number) => number[]} */
function multiples(low, high, step) {
  const first = Math.ceil(low / step);
  const length = Math.min(100, Math.floor(high / step) - first + 1);
  return Array.from({ length }, (_, index) => (first + index) * step);
}

/**
 * Returns the time between ticks whose labels fit in `width` pixels.
 * @type {(span: number, width: number) => number}
 */
function timeStep(span, width) {
  const least = (span / width) * (span < 5 ? 135 : span < 10 * SECOND ? 110 : 80);
  return least < SECOND ? roundStep(least) : (CLOCK_STEPS.find((step) => step >= least) ?? roundStep(least));
}

/**
 * Returns ticks at round times since some moment.
 * @type {(range: TimeRange, width: number) => Tick[]}
 */
export function elapsedTicks({ from, to }, width) {
  const step = timeStep(to - from, width * 1.3);
  return multiples(from, to, step).map((at) => ({ at, label: formatOffset(at, step) }));
}

/**
 * Returns ticks at round local times, spaced so that their labels fit in `width` pixels.
 * @param {TimeRange} range
 * @param {number} width
 * @returns {Tick[]}
 */
export function timeTicks({ from, to }, width) {
  const step = timeStep(to - from, width);
  const offset = (/** @type {number} */ time) => new Date(time).getTimezoneOffset() * MINUTE;
  // Steps of up to an hour can use the UTC offset at the start. Longer ones must follow daylight saving time.
  const shift = offset(from);
  const local = multiples(from - shift - (step > HOUR ? HOUR : 0), to - shift + (step > HOUR ? HOUR : 0), step);
  const times = local.map((time) => time + (step > HOUR ? offset(time + shift) : shift));
  return times
    .filter((at) => at >= from && at <= to)
    .map((at) => ({
      at,
      label: step >= MINUTE && formatTime(at, step) === "00:00" ? formatDay(at) : formatTime(at, step),
    }));
}

/**
 * Returns about `count` ticks at round values, and at least two, since one does not show a scale.
 * @param {number} low
 * @param {number} high
 * @param {number} count
 * @returns {Tick[]}
 */
export function valueTicks(low, high, count) {
  const steps = [0.8, 0.4, 0.2].map((fraction) => roundStep((high / count - low / count) * fraction));
  const step = steps.find((step) => multiples(low, high, step).length >= 2) ?? steps[0];
  const size = Math.max(Math.abs(low), Math.abs(high));
  const power = (/** @type {number} */ value) => Math.floor(Math.log10(value) + 1e-9);
  /** @param {number} value */
  function label(value) {
    if (value === 0) return "0";
    if (size >= 1e7 || size < 1e-3) return value.toExponential(Math.min(15, Math.max(0, power(size) - power(step))));
    return value.toFixed(Math.min(15, Math.max(0, -power(step))));
  }
  return multiples(low, high, step).map((at) => ({ at, label: label(at).replace("e+", "e") }));
}

/**
 * Returns ticks for a logarithmic axis. `low`, `high` and each tick's position are base-10 logarithms.
 * @param {number} low
 * @param {number} high
 * @param {number} count
 * @returns {Tick[]}
 */
export function logTicks(low, high, count) {
  if (high - low >= 2) {
    const step = Math.ceil((high - low) / count);
    return multiples(low, high, step).map((at) => ({ at, label: `1e${at}` }));
  }
  const steps = multiples(Math.floor(low), high, 1).flatMap((power) => [1, 2, 5].map((digit) => `${digit}e${power}`));
  const round = steps
    .map((label) => ({ at: Number(label), label }))
    .filter(({ at }) => at >= 10 ** low && at <= 10 ** high);
  const ticks = round.length >= 2 ? round : valueTicks(10 ** low, 10 ** high, count);
  return ticks.map(({ at, label }) => ({ at: Math.log10(at), label })).slice(-count - 1);
}
