// Enlarges the picture without blurring it.

import { HEIGHT, WIDTH } from "./frame.js";

/**
 * Gives `picture` the largest size in `room` at which each of its pixels covers a whole number of the display's.
 * @param {HTMLElement} room
 * @param {HTMLElement} picture
 */
export function keepCrisp(room, picture) {
  function fit() {
    const { width, height } = room.getBoundingClientRect();
    // Layout rounds, so a room that is meant to fit exactly can come out a hair too small.
    const most = Math.min(width / WIDTH, height / HEIGHT) * devicePixelRatio;
    const scale = (Math.floor(most + 0.001) || most) / devicePixelRatio;
    picture.style.width = `${WIDTH * scale}px`;
    picture.style.height = `${HEIGHT * scale}px`;
  }
  // A window that moves to another monitor changes its density and keeps its size.
  function followDensity() {
    fit();
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", followDensity, { once: true });
  }
  new ResizeObserver(fit).observe(room);
  followDensity();
}
