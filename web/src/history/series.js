// One channel's points: single samples where they are few, and otherwise each column's lowest and highest.

/** @import { Answer, Columns, Stretch } from "./types.js" */

/**
 * A point whose values are NaN is a fault, and breaks the line. `width` is 0 for a single sample.
 * @typedef {{ time: number, low: number, high: number, width: number }} Point
 */

/**
 * @typedef {object} Series
 * @property {Columns} channel
 * @property {Point[]} points In the order of time.
 * @property {Stretch[]} faults
 * @property {Stretch[]} thinned
 * @property {number} gap Points further apart than this are not joined.
 */

/** @type {(time: number, value: number | null) => Point} */
const sample = (time, value) => ({ time, low: value ?? NaN, high: value ?? NaN, width: 0 });

/**
 * @param {Answer} answer
 * @param {Columns} channel
 * @returns {Series}
 */
export function seriesOf(answer, channel) {
  const { samples, min, max, before, after } = channel;
  const width = (answer.to_ms - answer.from_ms) / min.length;
  const column = (/** @type {number} */ index) => {
    const from = answer.from_ms + index * width;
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
    gap: channel.gap_ms ?? 0,
  };
}

/**
 * `old`, with `tail` in place of one stretch. A replay has points beyond it.
 * @param {Series} old
 * @param {Series} tail
 * @param {Stretch} stretch
 * @returns {Series}
 */
export function withTail(old, tail, { from, to }) {
  /** @type {(key: "faults" | "thinned") => Stretch[]} */
  const joined = (key) => [...old[key].filter((stretch) => stretch.from < from || stretch.from >= to), ...tail[key]];
  const [kept, later] = [old.points.slice(0, firstFrom(old.points, from)), old.points.slice(firstFrom(old.points, to))];
  // The tail's neighbours on each side stand in only where nothing else is known.
  const fresh = tail.points.slice(
    kept.length > 0 ? firstFrom(tail.points, from) : 0,
    later.length > 0 ? firstFrom(tail.points, to) : undefined,
  );
  return {
    channel: tail.channel,
    points: kept.concat(fresh, later),
    faults: joined("faults"),
    thinned: joined("thinned"),
    // A short tail says less about the channel's pace.
    gap: kept.length + later.length > 2 ? old.gap : tail.gap,
  };
}

/**
 * The index of the first point at or after `time`.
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
 * The points within `stretch`, with the neighbour on each side that a line runs to.
 * @param {Series} series
 * @param {Stretch} stretch
 */
export function pointsIn(series, { from, to }) {
  const { points } = series;
  const crosses = (/** @type {number} */ index) =>
    index > 0 && index < points.length && areJoined(series, points[index - 1], points[index]);
  const [first, end] = [firstFrom(points, from), firstFrom(points, to)];
  return points.slice(first - Number(crosses(first)), end + Number(crosses(end)));
}

/**
 * The point nearest to `time`, unless that lies in a gap and over `reach` from any.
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
 * The last point up to `time`, if it is still fresh then.
 * @param {Series} series
 * @param {number} time
 */
export function lastPoint(series, time) {
  const point = series.points[firstFrom(series.points, time) - 1];
  return point && time - point.time <= Math.max(series.gap, 250) + point.width ? point : null;
}
