// Holds the plot's current view, and pans and zooms it.

import { DEFAULT_SPAN, parsePlotQuery, clampSpan } from "./plot-view.js";

/** @import { PlotView } from "./plot-view.js" */
/** @import { TimeRange } from "./types.js" */

export class Viewport {
  /** @type {PlotView} */
  view = parsePlotQuery("");
  #bounds;
  #changed;

  /**
   * @param {() => { now: number, last: number | null }} bounds `last` is the end of a replay.
   * @param {() => void} changed
   */
  constructor(bounds, changed) {
    this.#bounds = bounds;
    this.#changed = changed;
  }

  /** @returns {TimeRange} */
  get shown() {
    const to = this.view.end ?? this.#bounds().now;
    return { from: Math.max(0, to - (this.view.span ?? DEFAULT_SPAN)), to };
  }

  get span() {
    return this.shown.to - this.shown.from;
  }

  /** @param {number} fraction A fraction of the plot's width. */
  timeAt(fraction) {
    const { from, to } = this.shown;
    return from + fraction * (to - from);
  }

  /** @param {Partial<PlotView>} changes */
  set(changes) {
    this.view = { ...this.view, ...changes };
    this.#changed();
  }

  /**
   * Moves the view. If `end` reaches the present, the plot starts following it.
   * @param {number} end
   * @param {number} span
   */
  moveTo(end, span) {
    const { now, last } = this.#bounds();
    const latest = last === null ? now : last + span / 2;
    const within = Math.max(span, Math.min(end, latest));
    this.set({ span, end: last === null && end >= now ? null : within });
  }

  /** @param {number} fractions */
  pan(fractions) {
    this.moveTo(this.timeAt(1 + fractions), this.span);
  }

  /**
   * @param {number} factor
   * @param {number} around
   */
  zoom(factor, around) {
    const span = clampSpan(this.span * factor);
    if (this.view.end === null && (factor > 1 || around > 0.9)) this.set({ span });
    else this.moveTo(this.timeAt(around) + span * (1 - around), span);
  }

  /**
   * Changes the span, keeping the centre, or the right edge while the plot follows the present.
   * @param {number} span
   */
  setSpan(span) {
    if (this.view.end === null) this.set({ span });
    else this.moveTo(this.timeAt(0.5) + span / 2, span);
  }
}
