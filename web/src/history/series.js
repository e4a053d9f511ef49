// One channel's loaded points in one unit: single samples where they are sparse, and otherwise each column's minimum and maximum.

/** @import { HistoryPlot, ChannelPlot, LimitChange } from "../api-types.js" */
/** @import { TimeRange } from "./types.js" */

/**
 * A point whose values are NaN is a fault, and breaks the line. `width` is 0 for a single sample.
 * @typedef {{ time: number, low: number, high: number, width: number }} Point
 */

/**
 * @typedef {object} Series
 * @property {ChannelPlot} channel
 * @property {Point[]} points Sorted by time.
 * @property {TimeRange[]} faults
 * @property {TimeRange[]} thinned
 * @property {LimitChange[]} limits Sorted by time.
 * @property {number} gap Points further apart than this are not joined.
 */

const NO_LIMITS = { alarm_low: null, warn_low: null, warn_high: null, alarm_high: null };

/** @type {(time: number, value: number | null) => Point} */
const sample = (time, value) => ({ time, low: value ?? NaN, high: value ?? NaN, width: 0 });

/**
 * @param {HistoryPlot} response
 * @param {ChannelPlot} channel
 * @returns {Series}
 */
export function seriesOf(response, channel) {
  const { samples, min, max, before, after } = channel;
  const width = (response.to_ms - response.from_ms) / min.length;
  const column = (/** @type {number} */ index) => {
    const from = response.from_ms + index * width;
    return { from, to: from + width };
  };
  const faulty = new Set(channel.faults);
  const inside = samples
    ? samples.time_ms.map((time, index) => sample(time, samples.value[index]))
    : min
        .map((low, index) => ({
          time: column(index).from + width / 2,
          low: low ?? NaN,
          high: max[index] ?? NaN,
          width,
        }))
        .filter((_, index) => min[index] !== null || faulty.has(index));
  return {
    channel,
    points: [...(before ? [sample(...before)] : []), ...inside, ...(after ? [sample(...after)] : [])],
    faults: samples
      ? inside.filter((point) => Number.isNaN(point.low)).map(({ time }) => ({ from: time, to: time }))
      : channel.faults.map(column),
    thinned: channel.thinned.map(column),
    limits: channel.limit_changes,
    gap: channel.gap_ms ?? 0,
  };
}

/**
 * Returns a series for each channel of `response`, and one more for each of its stretches in another unit.
 * @param {HistoryPlot} response
 */
export const allSeriesOf = (response) =>
  response.channels.flatMap((channel) => [channel, ...channel.apart].map((own) => seriesOf(response, own)));

/** @type {(one: Series, other: Series) => boolean} */
export const isSameSeries = ({ channel }, other) =>
  channel.name === other.channel.name && channel.unit === other.channel.unit;

/**
 * Returns each limit of `series` with the part of `range` in which it held.
 * @param {Series} series
 * @param {TimeRange} range
 */
export function limitsIn({ limits: changes }, range) {
  /** @type {(TimeRange & { key: string, value: number })[]} */
  const all = [];
  /** @type {Map<string, (typeof all)[number]>} */
  const latest = new Map();
  for (const [index, { time_ms, limits }] of changes.entries()) {
    const [from, to] = [Math.max(time_ms, range.from), Math.min(changes[index + 1]?.time_ms ?? Infinity, range.to)];
    for (const [key, value] of Object.entries(limits)) {
      if (value === null || from >= to) continue;
      const last = latest.get(key);
      if (last?.value === value && last.to === from) last.to = to;
      else latest.set(key, all[all.push({ key, value, from, to }) - 1]);
    }
  }
  return all;
}

/**
 * Returns `old` with the points in one time range replaced by those of `tail`. In a replay there are also points after
 * that range.
 * @param {Series} old
 * @param {Series} tail
 * @param {TimeRange} range
 * @returns {Series}
 */
export function withTail(old, tail, { from, to }) {
  /** @type {(key: "faults" | "thinned") => TimeRange[]} */
  const joined = (key) => [...old[key].filter((range) => range.from < from || range.from >= to), ...tail[key]];
  const [kept, later] = [old.points.slice(0, firstFrom(old.points, from)), old.points.slice(firstFrom(old.points, to))];
  // The tail includes one neighbouring sample on each side, which is used only if `old` has no points on that side.
  const fresh = tail.points.slice(
    kept.length > 0 ? firstFrom(tail.points, from) : 0,
    later.length > 0 ? firstFrom(tail.points, to) : undefined,
  );
  return {
    channel: tail.channel,
    points: kept.concat(fresh, later),
    faults: joined("faults"),
    thinned: joined("thinned"),
    limits: [
      ...old.limits.filter(({ time_ms }) => time_ms < from),
      // A response leaves out the absence of limits at its start.
      ...(tail.limits[0]?.time_ms <= from || old.limits.length === 0 ? [] : [{ time_ms: from, limits: NO_LIMITS }]),
      ...tail.limits,
      ...old.limits.filter(({ time_ms }) => time_ms >= to),
    ],
    // Keep the old gap threshold, because a short tail gives a poor estimate of the sample rate.
    gap: kept.length + later.length > 2 ? old.gap : tail.gap,
  };
}

/**
 * Returns the index of the first point at or after `time`, by binary search.
 * @param {Point[]} points
 * @param {number} time
 */
export function firstFrom(points, time) {
  let [low, high] = [0, points.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (points[middle].time < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @type {(series: Series, earlier: Point, later: Point) => boolean} */
export const areJoined = (series, earlier, later) =>
  later.time - earlier.time <= series.gap + (earlier.width + later.width) * 0.51 &&
  !Number.isNaN(earlier.low + later.low);

/**
 * Returns the points in a time range, plus the neighbour on each side if a line runs to it.
 * @param {Series} series
 * @param {TimeRange} range
 */
export function pointsIn(series, { from, to }) {
  const { points } = series;
  const crosses = (/** @type {number} */ index) =>
    index > 0 && index < points.length && areJoined(series, points[index - 1], points[index]);
  const [first, end] = [firstFrom(points, from), firstFrom(points, to)];
  return points.slice(first - Number(crosses(first)), end + Number(crosses(end)));
}

/**
 * Returns the point nearest to `time`, or null if `time` is in a gap and more than `reach` from any point.
 * @param {Series} series
 * @param {number} time
 * @param {number} reach
 */
export function pointAt(series, time, reach) {
  const index = firstFrom(series.points, time);
  const [earlier, later] = [series.points[index - 1], series.points[index]];
  const nearest = !earlier || (later && later.time - time < time - earlier.time) ? later : earlier;
  const isOnLine = earlier && later && areJoined(series, earlier, later);
  return nearest && (isOnLine || Math.abs(nearest.time - time) <= reach) ? nearest : null;
}

/**
 * Returns the last point before `time`, or null if it would be stale by then.
 * @param {Series} series
 * @param {number} time
 */
export function lastPoint(series, time) {
  const point = series.points[firstFrom(series.points, time) - 1];
  return point && time - point.time <= Math.max(series.gap, 250) + point.width ? point : null;
}
