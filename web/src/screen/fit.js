// Scales a picture to its room so that it stays sharp: no pixel is blended with its neighbour, unless it has to shrink.

import { CELL } from "./frame.js";

/** A picture fills at least this share of the side that limits it. */
const LEAST_FILL = 0.9;
/** The share that leaves a thin border, so that no text touches the edge of its room. */
const WITH_BORDER = 0.98;

/**
 * Returns the CSS pixels for each of a picture's own. That is a whole number of device pixels if the picture then fills
 * enough, or else a scale at which each cell is, so that a character looks the same wherever it stands.
 * @param {number} most The largest scale that fits.
 * @param {number} [least]
 */
export function crispScale(most, least = LEAST_FILL * most) {
  // Layout rounds sizes, so a container that should fit exactly can be slightly too small. The 0.001 allows for that.
  /** @type {(scale: number, steps: number) => number} */
  const roundDown = (scale, steps) => Math.floor((scale * devicePixelRatio + 0.001) * steps) / steps / devicePixelRatio;
  const scales = [roundDown(most, 1), roundDown(most * WITH_BORDER, CELL), roundDown(most, CELL)];
  return scales.find((scale) => scale >= least) ?? most;
}

/**
 * Marks the canvases in `element` as smaller than their own pixels. Those are then blended, since leaving some out could
 * turn one digit into another.
 * @param {HTMLElement} element
 * @param {number} scale
 */
export function markShrunk(element, scale) {
  element.classList.toggle("shrunk", scale * devicePixelRatio < 0.999);
}

/**
 * Calls `fit` now, and whenever the size of `room` or of the display's pixels changes.
 * @param {HTMLElement} room
 * @param {() => void} fit
 */
export function followRoom(room, fit) {
  // Moving the window to another monitor can change the pixel ratio without a resize.
  function followDensity() {
    fit();
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", followDensity, { once: true });
  }
  new ResizeObserver(fit).observe(room);
  followDensity();
}

/**
 * Keeps `picture` at the largest sharp size that fits in `room`.
 * @param {HTMLElement} room
 * @param {HTMLElement} picture The element around a canvas.
 * @returns {() => void} A function to call after the canvas has changed its size.
 */
export function keepCrisp(room, picture) {
  const canvas = /** @type {HTMLCanvasElement} */ (picture.querySelector("canvas"));
  function fit() {
    const { width, height } = room.getBoundingClientRect();
    const most = Math.min(width / canvas.width, height / canvas.height);
    // A picture that has nearly the whole window to itself is measured against the window.
    const ofWindow = LEAST_FILL * Math.min(innerWidth / canvas.width, innerHeight / canvas.height);
    // Rounding the scale down must not make the screen's text smaller than the page's.
    const ofText = parseFloat(getComputedStyle(room).fontSize) / CELL;
    const reachable = [LEAST_FILL * most, ofWindow, ofText].filter((least) => least <= most);
    const scale = crispScale(most, Math.max(...reachable));
    markShrunk(picture, scale);
    picture.style.width = `${canvas.width * scale}px`;
    picture.style.height = `${canvas.height * scale}px`;
  }
  followRoom(room, fit);
  return fit;
}
