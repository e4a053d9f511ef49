// The place that the plot is at, and the ways of moving it.

import { USUAL_SPAN, readPlace, usableSpan } from "./place.js";

/** @import { Place } from "./place.js" */
/** @import { Stretch } from "./types.js" */

export class Viewport {
  /** @type {Place} */
  place = readPlace("");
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

  /** @returns {Stretch} */
  get shown() {
    const to = this.place.end ?? this.#bounds().now;
    return { from: Math.max(0, to - (this.place.span ?? USUAL_SPAN)), to };
  }

  get span() {
    return this.shown.to - this.shown.from;
  }

  /** @param {number} share Of the plot's width. */
  timeAt(share) {
    const { from, to } = this.shown;
    return from + share * (to - from);
  }

  /** @param {Partial<Place>} changes */
  set(changes) {
    this.place = { ...this.place, ...changes };
    this.#changed();
  }

  /**
   * Running into the present follows it.
   * @param {number} end
   * @param {number} span
   */
  moveTo(end, span) {
    const { now, last } = this.#bounds();
    const latest = last === null ? now : last + span / 2;
    const within = Math.max(span, Math.min(end, latest));
    this.set({ span, end: last === null && end >= now ? null : within });
  }

  /** @param {number} shares */
  pan(shares) {
    this.moveTo(this.timeAt(1 + shares), this.span);
  }

  /**
   * @param {number} factor
   * @param {number} around
   */
  zoom(factor, around) {
    const span = usableSpan(this.span * factor);
    if (this.place.end === null && (factor > 1 || around > 0.9)) this.set({ span });
    else this.moveTo(this.timeAt(around) + span * (1 - around), span);
  }

  /**
   * Shows this much around the same middle, or up to the present.
   * @param {number} span
   */
  setSpan(span) {
    if (this.place.end === null) this.set({ span });
    else this.moveTo(this.timeAt(0.5) + span / 2, span);
  }
}
