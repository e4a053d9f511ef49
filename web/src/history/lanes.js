// Groups traces into lanes, which are stacked plots with one value scale each, and auto-ranges the scales.

import { limitsIn, pointsIn } from "./series.js";
import { logTicks, valueTicks } from "./ticks.js";

/** @import { Point, Series } from "./series.js" */
/** @import { TimeRange } from "./types.js" */
/** @typedef {{ series: Series, color: number, points: Point[] }} Trace */

/**
 * `low` and `high` are logarithms where the scale is logarithmic.
 * @typedef {{ key: string, traces: Trace[], isLog: boolean, low: number, high: number, isEmpty: boolean, title?: string }} Lane
 */

/** A scale is extended to include a limit that is at most this far from the data, as a fraction of the data's range. */
const LIMIT_REACH = 0.5;
/**
 * The fraction of its unused range that a scale gives up in each frame. It grows instantly, so that no spike is
 * clipped.
 */
const SHRINKING = 0.2;

/**
 * Returns a key that is equal for series that share a lane. Channels without a unit may measure anything, so by default
 * each gets its own.
 * @param {Series} series
 * @param {string} arrangement
 * @param {boolean} isApart Whether its channel is also plotted in another unit, whose scale it must not share.
 */
function keyOf({ channel }, arrangement, isApart) {
  if (arrangement === "together") return isApart ? `apart ${channel.unit}` : "";
  const standsApart = arrangement === "apart" || !channel.unit || channel.states?.length;
  return standsApart ? `name ${channel.name}\n${channel.unit}` : `${channel.scale ?? "linear"} ${channel.unit}`;
}

/**
 * @param {Series[]} all
 * @param {string} arrangement
 * @param {TimeRange} shown
 * @param {Lane[]} before The previous frame's lanes, from which the scales shrink gradually.
 * @param {string[]} names The chosen channels, whose order gives their colours.
 * @returns {{ lanes: Lane[], isSettled: boolean }}
 */
export function lanesOf(all, arrangement, shown, before, names = []) {
  /** @type {Map<string, Trace[]>} */
  const groups = new Map();
  for (const name of new Set(all.map(({ channel }) => channel.name))) {
    const own = all.filter(({ channel }) => channel.name === name);
    const traces = own.map((series) => ({
      series,
      color: Math.max(0, names.indexOf(name)),
      points: pointsIn(series, shown),
    }));
    // A unit that the channel did not have in the visible range gets no lane.
    const visible = traces.filter(({ points }) => points.length > 0);
    for (const [index, trace] of (visible.length > 0 ? visible : traces.slice(0, 1)).entries()) {
      const key = keyOf(trace.series, arrangement, index > 0);
      groups.set(key, [...(groups.get(key) ?? []), trace]);
    }
  }
  let isSettled = true;
  const lanes = [...groups].map(([key, traces]) => {
    const lane = fitted(key, traces, shown);
    const old = before.find((other) => other.key === key && other.isLog === lane.isLog && !other.isEmpty);
    if (!old || lane.isEmpty) return lane;
    const height = lane.high - lane.low;
    const [below, above] = [lane.low - old.low, old.high - lane.high].map((spare) =>
      spare > height / 200 ? Math.min(spare, 3 * height) * (1 - SHRINKING) : 0,
    );
    isSettled &&= below + above === 0;
    return { ...lane, low: lane.low - below, high: lane.high + above };
  });
  return { lanes, isSettled };
}

/**
 * Returns a lane whose scale fits its traces and any limits near them.
 * @param {string} key
 * @param {Trace[]} traces
 * @param {TimeRange} shown
 * @returns {Lane}
 */
function fitted(key, traces, shown) {
  let [low, high] = [Infinity, -Infinity];
  for (const { points } of traces) {
    for (const point of points) {
      if (point.low < low) low = point.low;
      if (point.high > high) high = point.high;
    }
  }
  if (low > high) return { key, traces, isLog: false, low: 0, high: 1, isEmpty: true };
  const isLog = low > 0 && traces.every(({ series }) => series.channel.scale === "log");
  const scaled = (/** @type {number} */ value) => (isLog ? Math.log10(value) : value);
  [low, high] = [scaled(low), scaled(high)];
  const size = Math.max(Math.abs(low), Math.abs(high));
  if (high - low <= size * 1e-12) [low, high] = [low - (size / 20 || 1), high + (size / 20 || 1)];
  const [least, most] = [low - (high - low) * LIMIT_REACH, high + (high - low) * LIMIT_REACH];
  for (const { series } of traces) {
    const limits = limitsIn(series, shown).map(({ value }) => scaled(value));
    const near = limits.filter((limit) => limit >= least && limit <= most);
    [low, high] = [Math.min(low, ...near), Math.max(high, ...near)];
  }
  // Round outwards to a coarse step, so that noise does not make the scale jitter.
  const grain = 2 ** Math.floor(Math.log2(high / 12 - low / 12));
  const outwards = (/** @type {number} */ grains) => Math.max(-1.7e308, Math.min(1.7e308, grains * grain));
  [low, high] = [outwards(Math.floor(low / grain - 0.4)), outwards(Math.ceil(high / grain + 0.4))];
  return { key, traces, isLog, low, high, isEmpty: false };
}

/**
 * @param {Lane} lane
 * @param {number} height In pixels.
 */
export function ticksOf({ traces, isLog, low, high, isEmpty }, height) {
  const count = Math.max(2, Math.min(8, Math.floor(height / 34)));
  const states = traces.length === 1 ? traces[0].series.channel.states : null;
  const named = states?.filter(([at]) => at >= low && at <= high).map(([at, label]) => ({ at, label }));
  if (isEmpty) return [];
  if (named?.length && named.length <= height / 14) return named;
  return (isLog ? logTicks : valueTicks)(low, high, count);
}
