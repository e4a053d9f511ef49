// Types that several of the History tab's files share. Times are Unix milliseconds.

/** @typedef {{ from: number, to: number }} TimeRange */

/**
 * A rectangle in CSS pixels.
 * @typedef {{ left: number, top: number, width: number, height: number }} Box
 */

/**
 * Functions that convert a time and a value to CSS pixels.
 * @typedef {{ x: (time: number) => number, y: (value: number) => number }} Scales
 */

/**
 * The theme's colours. Each name is that of a CSS custom property.
 * @typedef {"bg" | "ground" | "line" | "ink" | "muted" | "accent" | "pass" | "warning" | "alarm" | "fault"} ColorName
 * @typedef {Record<ColorName, string> & { traces: string[] }} Colors
 */

export {};
