// Scales the picture by a whole number of device pixels, so that it stays sharp.

import { HEIGHT, WIDTH } from "./frame.js";

/**
 * Keeps `picture` at the largest size that fits in `room` with a whole number of device pixels for each of its own.
 * @param {HTMLElement} room
 * @param {HTMLElement} picture
 */
export function keepCrisp(room, picture) {
  function fit() {
    const { width, height } = room.getBoundingClientRect();
    // Layout rounds sizes, so a container that should fit exactly can be slightly too small. The 0.001 allows for that.
    const most = Math.min(width / WIDTH, height / HEIGHT) * devicePixelRatio;
    const scale = (Math.floor(most + 0.001) || most) / devicePixelRatio;
    picture.style.width = `${WIDTH * scale}px`;
    picture.style.height = `${HEIGHT * scale}px`;
  }
  // Moving the window to another monitor can change the pixel ratio without a resize.
  function followDensity() {
    fit();
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", followDensity, { once: true });
  }
  new ResizeObserver(fit).observe(room);
  followDensity();
}
