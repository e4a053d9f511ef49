// Keeps the points around what is shown at hand, with one request at a time.
//
// Columns lie on a fixed grid for each zoom, so a trace slides without shimmering, and following the present asks
// only for the newest ones.

import { fetchColumns, fetchHappenings } from "./requests.js";
import { seriesOf, withTail } from "./series.js";
import { SECOND } from "./times.js";

/** @import { Series } from "./series.js" */
/** @import { Happenings, Stretch } from "./types.js" */
/** @typedef {{ channels: string[], shown: Stretch, pixels: number }} Wanted */
/** @typedef {Stretch & { key: string, column: number, askedAt: number, upTo: number }} Held */

const MAX_COLUMNS = 4096;
/** A sender's batch, or a slow link, can bring a sample this long after its time. */
const LATE_MS = 1500;
/** What is held is asked for again after this long: a replay may still be being read, and limits change. */
const KEEP_MS = 10 * SECOND;
const HAPPENINGS_EVERY_MS = 500;

/**
 * A whole number of microseconds, and between 0.7 and 1 pixel where the limit on columns allows.
 * @param {Wanted} wanted
 */
function columnFor({ shown, pixels }) {
  const micros = ((shown.to - shown.from) * 1000) / Math.min(pixels, MAX_COLUMNS / 3);
  return Math.max(1, Math.round(2 ** (Math.floor(2 * Math.log2(micros)) / 2))) / 1000;
}

export class Loader {
  /** @type {Series[]} */
  series = [];
  /** @type {Happenings} */
  happenings = { events: [], alarms: [], truncated: false };
  /** @type {Held | null} */
  #held = null;
  #isBusy = false;
  #askedAt = 0;
  #happeningsAt = 0;
  #retryAt = 0;
  #listener;

  /** @param {{ loaded: (now: number) => void, failed: (error: Error) => void }} listener */
  constructor(listener) {
    this.#listener = listener;
  }

  /** Whether anything has been loaded for these channels. */
  has(/** @type {string[]} */ channels) {
    return this.#held?.key === channels.join("\n");
  }

  /**
   * Asks for whatever is missing or due. It is cheap enough to call for each frame.
   * @param {Wanted} wanted
   */
  tend(wanted) {
    const work = this.#isBusy || performance.now() < this.#retryAt ? null : this.#next(wanted);
    if (!work) return;
    this.#isBusy = true;
    this.#askedAt = performance.now();
    work
      .then(this.#listener.loaded, (error) => {
        this.#retryAt = performance.now() + SECOND;
        this.#listener.failed(error);
      })
      .finally(() => (this.#isBusy = false));
  }

  /** @param {Wanted} wanted */
  #next(wanted) {
    const [held, { shown }] = [this.#held, wanted];
    const margin = (shown.to - shown.from) / 8;
    const covers = held && held.from <= Math.max(0, shown.from - margin) && held.to >= shown.to + margin;
    const fits = covers && this.has(wanted.channels) && held.column === columnFor(wanted);
    if (!fits || performance.now() - held.askedAt > KEEP_MS) return this.#loadAll(wanted);
    const pause = Math.min(SECOND, Math.max(50, held.column / 2));
    const isOpen = held.to > held.upTo - LATE_MS && held.from < held.upTo + KEEP_MS;
    return isOpen && performance.now() - this.#askedAt > pause ? this.#loadTail(wanted, held) : null;
  }

  /** @param {Wanted} wanted */
  async #loadAll(wanted) {
    const { shown, channels } = wanted;
    const [column, margin] = [columnFor(wanted), (shown.to - shown.from) / 2];
    const first = Math.floor(Math.max(0, shown.from - margin) / column);
    const columns = Math.min(MAX_COLUMNS, Math.ceil((shown.to + margin) / column) - first);
    const stretch = { from: first * column, to: (first + columns) * column };
    const [answer] = await Promise.all([fetchColumns(stretch, channels, columns), this.#loadHappenings(stretch)]);
    this.series = answer.channels.map((channel) => seriesOf(answer, channel));
    this.#held = { ...stretch, key: channels.join("\n"), column, askedAt: this.#askedAt, upTo: answer.now_ms };
    return answer.now_ms;
  }

  /**
   * @param {Wanted} wanted
   * @param {Held} held
   */
  async #loadTail({ channels }, held) {
    const { column, upTo } = held;
    const first = Math.floor(Math.max(held.from + column / 2, upTo - LATE_MS) / column);
    const reach = upTo + (performance.now() - this.#askedAt) + column;
    const columns = Math.max(1, Math.round(Math.min(held.to, reach + LATE_MS) / column) - first);
    const stretch = { from: first * column, to: (first + columns) * column };
    const areDue = performance.now() - this.#happeningsAt > HAPPENINGS_EVERY_MS;
    const [answer] = await Promise.all([
      fetchColumns(stretch, channels, columns),
      areDue && this.#loadHappenings(held),
    ]);
    this.series = this.series.map((old, index) => withTail(old, seriesOf(answer, answer.channels[index]), stretch));
    held.upTo = answer.now_ms;
    return answer.now_ms;
  }

  /** @param {Stretch} stretch */
  async #loadHappenings(stretch) {
    this.#happeningsAt = performance.now();
    this.happenings = await fetchHappenings(stretch);
  }
}
