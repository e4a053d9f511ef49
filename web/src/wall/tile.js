// One tile of the wall: a link around a page's picture, without its bottom row.

import { unacknowledgedLevel } from "../controls/alarm-state.js";
import { make, showText } from "../dom.js";
import { plural } from "../format.js";
import { HEIGHT, HOST_TOP, WIDTH } from "../screen/frame.js";
import { draw } from "../screen/raster.js";

/** @import { AlarmStatus } from "../api-types.js" */

const image = new ImageData(WIDTH, HEIGHT);

/**
 * Paints the part of `frame` that fits on `canvas`, from the line `top` on.
 * @param {HTMLCanvasElement} canvas
 * @param {Uint8Array} frame
 * @param {number} top
 */
export function paintPart(canvas, frame, top) {
  draw(frame, image.data);
  canvas.getContext("2d", { alpha: false })?.putImageData(image, 0, -top);
}

export class Tile {
  canvas = make("canvas", { width: WIDTH, height: HOST_TOP });
  #badge = make("span", { className: "badge", hidden: true });
  #name;

  /**
   * @param {string} name
   * @param {string} href
   */
  constructor(name, href) {
    this.#name = name;
    this.element = make("a", { className: "wall-tile", href, ariaLabel: name }, this.canvas, this.#badge);
  }

  /** @param {AlarmStatus} alarms Those of the channels on its page. */
  showAlarms(alarms) {
    const isNew = alarms.unacknowledged > 0;
    const level = alarms.level ?? "";
    const count = level === "alarm" ? alarms.count - alarms.warnings : alarms.count;
    const words = level && (count > 1 ? plural(count, level) : level);
    // A new warning beside an acknowledged alarm is not a new alarm.
    const news = isNew && (unacknowledgedLevel(alarms) === level ? `new ${words}` : `${words}, new warning`);
    this.element.className = `wall-tile ${level} ${isNew ? "new" : ""}`;
    this.element.ariaLabel = [this.#name, news || words].filter(Boolean).join(": ");
    showText(this.#badge, news || words);
  }
}
