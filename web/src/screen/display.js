// Paints received frames on the canvas. The canvas has the frame's own pixels, and the browser scales it up.

import { SeenAlarmEvents } from "../controls/seen.js";
import { find, oncePerFrame } from "../dom.js";
import { state, watch } from "../state.js";
import { keepCrisp } from "./fit.js";
import { AT, CELL, HEIGHT, HOST_TOP, rgb, WIDTH } from "./frame.js";
import { draw } from "./raster.js";

/** @import { Receiver } from "./wire.js" */
/** @import { Region } from "../api-types.js" */

export class Display {
  /** The alarm events that the canvas has shown. */
  seen = new SeenAlarmEvents();
  /** Where the gauges are in the picture on the canvas. @type {Region[]} */
  gauges = [];
  #canvas = find("#screen canvas", HTMLCanvasElement);
  #context = /** @type {CanvasRenderingContext2D} */ (this.#canvas.getContext("2d"));
  #stage = find("#stage");
  /** A copy of the bottom row, for the tabs that replace the screen. */
  #alarmRow = find("#alarm-row canvas", HTMLCanvasElement);
  #image = new ImageData(WIDTH, HEIGHT);
  /** The newest frame, until it is painted. @type {Receiver | null} */
  #waiting = null;
  #requestPaint = oncePerFrame(() => this.#paint());
  #scene = "";
  #sceneChanged = true;
  #surround = "";
  /** The width of the newest frame, which is less on an upright phone. */
  #width = WIDTH;
  #holdsStill;
  #fit;

  /** @param {() => boolean} holdsStill Whether to repaint only the bottom row, for users who prefer reduced motion. */
  constructor(holdsStill) {
    this.#holdsStill = holdsStill;
    watch(["frozen"], () => this.#requestPaint());
    watch(["status"], () => {
      // A demo game's status changes as it plays. Only a change of scene repaints a picture that is held still.
      const scene = `${state.status?.showing} ${state.status?.game?.playing}`;
      this.#sceneChanged ||= scene !== this.#scene;
      this.#scene = scene;
      if (!state.frozen) this.gauges = state.status?.gauges ?? [];
    });
    this.#fit = keepCrisp(find("#screen"), find("#picture"));
  }

  /**
   * Shows the receiver's frame at the browser's next paint. Frames that come faster than that are skipped.
   * @param {Receiver} receiver
   */
  show(receiver) {
    this.#waiting = receiver;
    // The preview of a small panel stays in the corner of a whole screen.
    this.#width = (!state.size && CELL * parseInt(state.status?.size ?? "")) || WIDTH;
    this.#requestPaint();
  }

  /** Returns the canvas, with what it shows, frozen or not. */
  picture() {
    return this.#canvas;
  }

  #paint() {
    if (!this.#waiting || state.frozen) return;
    const { frame, header } = this.#waiting;
    this.#waiting = null;
    if (this.#canvas.width !== this.#width) {
      this.#canvas.width = this.#alarmRow.width = this.#width;
      this.#fit();
    }
    draw(frame, this.#image.data);
    const top = this.#holdsStill() && !this.#sceneChanged ? HOST_TOP : 0;
    this.#context.putImageData(this.#image, 0, 0, 0, top, WIDTH, HEIGHT - top);
    this.#alarmRow.getContext("2d")?.putImageData(this.#image, 0, -HOST_TOP);
    this.#sceneChanged = false;
    this.seen.show(header.lastEvent);
    this.gauges = state.status?.gauges ?? [];

    const surround = `rgb(${rgb(frame, frame[AT.background]).join()})`;
    if (top === 0 && surround !== this.#surround) this.#stage.style.backgroundColor = this.#surround = surround;
  }
}
