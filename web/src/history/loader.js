// Loads and caches the points in and around the visible range, with one request in flight at a time.
//
// Columns lie on a fixed time grid for each zoom level. A trace therefore scrolls without shimmering, and following the
// present needs only the newest columns.

import { fetchColumns, fetchEvents } from "./requests.js";
import { allSeriesOf, isSameSeries, withTail } from "./series.js";
import { SECOND } from "./times.js";

/** @import { Series } from "./series.js" */
/** @import { HistoryEvents } from "../api-types.js" */
/** @import { TimeRange } from "./types.js" */
/** @typedef {{ channels: string[], shown: TimeRange, pixels: number }} LoadRequest */
/** @typedef {TimeRange & { key: string, column: number, requestedAt: number, upTo: number }} LoadedRange */

/**
 * Where the points come from. Those of a source that `isFinal` never change.
 * @typedef {{ columns: typeof fetchColumns, events: typeof fetchEvents, isFinal: boolean }} Source
 */

/** @type {Source} */
const HISTORY = { columns: fetchColumns, events: fetchEvents, isFinal: false };
const MAX_COLUMNS = 4096;
/** A batching sender or a slow link can deliver a sample this late, so this much of the tail is fetched again. */
const LATE_MS = 1500;
/** The cache is reloaded after this long, because a replay may still be loading and limits can change. */
const KEEP_MS = 10 * SECOND;
const EVENTS_EVERY_MS = 500;

/**
 * Returns the width of a column in milliseconds: a whole number of microseconds, and 0.7 to 1 pixel unless that would
 * exceed `MAX_COLUMNS`.
 * @param {LoadRequest} wanted
 */
function columnFor({ shown, pixels }) {
  const micros = ((shown.to - shown.from) * 1000) / Math.min(pixels, MAX_COLUMNS / 3);
  return Math.max(1, Math.round(2 ** (Math.floor(2 * Math.log2(micros)) / 2))) / 1000;
}

export class Loader {
  /** @type {Series[]} */
  series = [];
  /**
   * The requested names that are no channel.
   * @type {string[]}
   */
  unknown = [];
  /** @type {HistoryEvents} */
  historyEvents = { events: [], alarms: [], truncated: false };
  /** @type {LoadedRange | null} */
  #cached = null;
  #isBusy = false;
  #requestedAt = 0;
  #eventsRequestedAt = 0;
  #retryAt = 0;
  #listener;
  #source;

  /** @param {{ loaded: (now: number) => void, failed: (error: Error) => void }} listener */
  constructor(listener, source = HISTORY) {
    this.#listener = listener;
    this.#source = source;
  }

  /** Whether anything has been loaded for these channels. */
  has(/** @type {string[]} */ channels) {
    return this.#cached?.key === channels.join("\n");
  }

  /**
   * Starts a request if data is missing or has expired. It is cheap enough to call in every frame.
   * @param {LoadRequest} wanted
   */
  update(wanted) {
    const work = this.#isBusy || performance.now() < this.#retryAt ? null : this.#next(wanted);
    if (!work) return;
    this.#isBusy = true;
    this.#requestedAt = performance.now();
    work
      .then(this.#listener.loaded, (error) => {
        this.#retryAt = performance.now() + SECOND;
        this.#listener.failed(error);
      })
      .finally(() => (this.#isBusy = false));
  }

  /** @param {LoadRequest} wanted */
  #next(wanted) {
    const [cached, { shown }] = [this.#cached, wanted];
    const margin = (shown.to - shown.from) / 8;
    const covers = cached && cached.from <= Math.max(0, shown.from - margin) && cached.to >= shown.to + margin;
    const fits = covers && this.has(wanted.channels) && cached.column === columnFor(wanted);
    if (fits && this.#source.isFinal) return null;
    if (!fits || performance.now() - cached.requestedAt > KEEP_MS) return this.#loadAll(wanted);
    const pause = Math.min(SECOND, Math.max(50, cached.column / 2));
    const isOpen = cached.to > cached.upTo - LATE_MS && cached.from < cached.upTo + KEEP_MS;
    return isOpen && performance.now() - this.#requestedAt > pause ? this.#loadTail(wanted, cached) : null;
  }

  /** @param {LoadRequest} wanted */
  async #loadAll(wanted) {
    const { shown, channels } = wanted;
    const [column, margin] = [columnFor(wanted), (shown.to - shown.from) / 2];
    const first = Math.floor(Math.max(0, shown.from - margin) / column);
    const columns = Math.min(MAX_COLUMNS, Math.ceil((shown.to + margin) / column) - first);
    const range = { from: first * column, to: (first + columns) * column };
    const [response] = await Promise.all([this.#source.columns(range, channels, columns), this.#loadEvents(range)]);
    [this.series, this.unknown] = [allSeriesOf(response), response.unknown];
    this.#cached = {
      ...range,
      key: channels.join("\n"),
      column,
      requestedAt: this.#requestedAt,
      upTo: response.now_ms,
    };
    return response.now_ms;
  }

  /**
   * @param {LoadRequest} wanted
   * @param {LoadedRange} cached
   */
  async #loadTail({ channels }, cached) {
    const { column, upTo } = cached;
    const first = Math.floor(Math.max(cached.from + column / 2, upTo - LATE_MS) / column);
    const reach = upTo + (performance.now() - this.#requestedAt) + column;
    const columns = Math.max(1, Math.round(Math.min(cached.to, reach + LATE_MS) / column) - first);
    const range = { from: first * column, to: (first + columns) * column };
    const needsEvents = performance.now() - this.#eventsRequestedAt > EVENTS_EVERY_MS;
    const [response] = await Promise.all([
      this.#source.columns(range, channels, columns),
      needsEvents && this.#loadEvents(cached),
    ]);
    const tails = allSeriesOf(response);
    const isNew = (/** @type {Series} */ tail) =>
      tail.channel.count > 0 && !this.series.some((old) => isSameSeries(old, tail));
    // After a change of unit, the older points may need converting.
    if (tails.some(isNew)) cached.requestedAt = -Infinity;
    this.series = this.series.map((old) => {
      const tail = tails.find((tail) => isSameSeries(old, tail));
      return tail ? withTail(old, tail, range) : old;
    });
    cached.upTo = response.now_ms;
    return response.now_ms;
  }

  /** @param {TimeRange} range */
  async #loadEvents(range) {
    this.#eventsRequestedAt = performance.now();
    this.historyEvents = await this.#source.events(range);
  }
}
