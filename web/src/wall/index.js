// The wall: every page as a live tile, over one copy of the bottom row.

import { addressOf } from "../address.js";
import { find, keyedList, make, oncePerFrame, setText, showText } from "../dom.js";
import { plural } from "../format.js";
import { crispScale, followRoom, markShrunk } from "../screen/fit.js";
import { AT, CELL, HOST_TOP, rgb, WIDTH } from "../screen/frame.js";
import { isOnWall, state, watch } from "../state.js";
import { bestGrid } from "./grid.js";
import { paintPart, Tile } from "./tile.js";

/** @import { TileStatus, WallStatus } from "../api-types.js" */
/** @import { Receiver } from "../screen/wire.js" */

/** The margin around a tile's picture, in the picture's own pixels. It holds the frame that marks an alarm. */
const MARGIN = 7;
const TILE = { width: WIDTH + 2 * MARGIN, height: HOST_TOP + 2 * MARGIN };
/** Smaller tiles cannot be read, so the wall scrolls instead, unless it has the whole display. */
const LEAST_SCALE = 0.75;

export class Wall {
  #element = find("#wall");
  #room = find("#tiles");
  #bottomRow = find("#wall footer canvas", HTMLCanvasElement);
  /** A tile for what the daemon adds to other views: a verdict or a running test. */
  #notice = new Tile("", addressOf("auto"));
  /** @type {Tile[]} */
  #tiles = [];
  /** @type {WallStatus} */
  #status = { tiles: [], left_out: 0 };
  /** The newest frame of each tile. @type {Receiver[]} */
  #receivers = [];
  /** The indexes of the tiles that have changed since the last paint. @type {Set<number>} */
  #changed = new Set();
  /** The newest frame of the view itself, until it is painted. @type {Receiver | null} */
  #main = null;
  #listed = this.#status;
  #requestPaint = oncePerFrame(() => this.#paint());
  #showTiles;

  constructor() {
    const list = make("div");
    this.#notice.element.hidden = true;
    this.#room.append(list, this.#notice.element);
    this.#showTiles = keyedList(
      list,
      (/** @type {TileStatus & { index: number }} */ { page }) => page,
      ({ page }) => {
        const tile = new Tile(page, addressOf(`page/${page}`));
        return { element: tile.element, show: ({ index, alarms }) => (this.#tiles[index] = tile).showAlarms(alarms) };
      },
    );
    watch(["view", "status"], () => {
      this.#element.hidden = !isOnWall();
      document.body.classList.toggle("on-wall", isOnWall());
      setText(find("#wall-title"), state.status?.title ?? "");
    });
    watch(["frozen"], () => this.#requestPaint());
    watch(["screenOnly"], () => this.#fit());
    followRoom(this.#room, () => this.#fit());
  }

  /**
   * Shows new frames of some tiles at the browser's next paint.
   * @param {WallStatus} status
   * @param {Receiver[]} receivers
   * @param {number[]} changed
   */
  showTiles(status, receivers, changed) {
    [this.#status, this.#receivers] = [status, receivers];
    for (const index of changed) this.#changed.add(index);
    this.#requestPaint();
  }

  /** @param {Receiver} receiver The frame that accompanies the tiles. */
  show(receiver) {
    if (state.status?.view !== "wall") return;
    this.#main = receiver;
    this.#requestPaint();
  }

  /** Returns a canvas with the tiles as they are arranged, at their own size, over the bottom row. */
  picture() {
    const tiles = this.#shownTiles();
    const columns = Number(this.#element.style.getPropertyValue("--across"));
    const height = Math.ceil(tiles.length / columns) * TILE.height;
    const canvas = make("canvas", { width: columns * TILE.width, height: height + CELL });
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    context.fillStyle = this.#element.style.getPropertyValue("--screen");
    context.fillRect(0, 0, canvas.width, canvas.height);
    for (const [index, tile] of tiles.entries()) {
      const [column, row] = [index % columns, Math.floor(index / columns)];
      context.drawImage(tile.canvas, column * TILE.width + MARGIN, row * TILE.height + MARGIN);
    }
    context.drawImage(this.#bottomRow, MARGIN, height);
    return canvas;
  }

  #shownTiles() {
    return this.#notice.element.hidden ? this.#tiles : [...this.#tiles, this.#notice];
  }

  #fit() {
    const room = { width: this.#room.clientWidth, height: this.#room.clientHeight };
    if (room.width === 0) return;
    const count = Math.max(1, this.#shownTiles().length);
    const { columns, scale, scrolls } = bestGrid(count, room, TILE, state.screenOnly ? 0 : LEAST_SCALE);
    this.#element.style.setProperty("--across", String(columns));
    this.#element.style.setProperty("--pixel", `${crispScale(scale)}px`);
    markShrunk(this.#room, scale);
    this.#room.classList.toggle("scrolls", scrolls);
  }

  #paint() {
    if (state.frozen) return;
    if (this.#listed !== this.#status) this.#list();
    for (const index of this.#changed) {
      if (index < this.#tiles.length) paintPart(this.#tiles[index].canvas, this.#receivers[index].frame, 0);
    }
    this.#changed.clear();
    if (this.#main) this.#paintMain(this.#main.frame);
    this.#main = null;
  }

  #list() {
    const { tiles, left_out } = (this.#listed = this.#status);
    this.#tiles = [];
    this.#showTiles(tiles.map((tile, index) => ({ ...tile, index })));
    showText(find("#wall-more"), left_out > 0 && `${plural(left_out, "more page")} not shown`);
    this.#fit();
  }

  /** @param {Uint8Array} frame */
  #paintMain(frame) {
    paintPart(this.#bottomRow, frame, HOST_TOP);
    this.#element.style.setProperty("--screen", `rgb(${rgb(frame, frame[AT.background]).join()})`);
    const hasNotice = state.status?.showing !== "wall";
    this.#notice.element.ariaLabel = state.status?.test ? "The running test" : "The verdict";
    if (hasNotice) paintPart(this.#notice.canvas, frame, 0);
    if (this.#notice.element.hidden !== hasNotice) return;
    this.#notice.element.hidden = !hasNotice;
    this.#fit();
  }
}
