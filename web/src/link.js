// The WebSocket to the daemon. It reconnects with exponential backoff, and sets `state.link` to live, late or lost.

import { getJson, request, RequestError } from "./api.js";
import { Lag } from "./lag.js";
import { COLUMNS } from "./screen/frame.js";
import { holdsTiles, TileReceiver } from "./screen/tiles.js";
import { Receiver } from "./screen/wire.js";
import { isLinked, state, update } from "./state.js";

/** @import { ServerMessage } from "./api-types.js" */
/** @import { ConnectionProblem } from "./state.js" */

/** Heartbeats arrive every second, so this is two missed ones. */
const LOST_AFTER_MS = 2500;
const LATE_AFTER_MS = 2000;
/** A silent socket may only be slow, so it is kept open for a while after the link is shown as lost. */
const GIVE_UP_AFTER_MS = 6000;
/**
 * After being late for this long the link reconnects. That drops any backlog, and measures the clock offset again in
 * case one clock has paused.
 */
const LATE_FOR_MS = 10_000;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 3000;
/** A random id for this page, with which the daemon resumes its game after a reconnection. */
const [PLAYER] = crypto.getRandomValues(new BigUint64Array(1));

export class Link {
  /** When the last message came, or null before the first. @type {Date | null} */
  receivedAt = null;
  /** @type {WebSocket | null} */
  #socket = null;
  #receiver = new Receiver();
  #tiles = new TileReceiver();
  #lag = new Lag();
  #hasFrame = false;
  #askedForWhole = false;
  /** Why the daemon sends no frames on this connection, if it has given a reason. @type {ConnectionProblem | null} */
  #refusal = null;
  #retryMs = FIRST_RETRY_MS;
  #onTimeAt = 0;
  #timer = 0;
  #listener;

  /**
   * @param {object} listener
   * @param {(receiver: Receiver) => void} listener.frame
   * @param {(tiles: TileReceiver, changed: number[]) => void} listener.tiles
   * @param {(reason: string) => void} listener.refused
   */
  constructor(listener) {
    this.#listener = listener;
  }

  /** Closes any open connection, and opens a new one for the current view. */
  connect() {
    this.#close();
    const url = new URL(`ws?${this.#query()}&player=${PLAYER}`, location.href);
    const { columns, wallPages } = state;
    if (columns < COLUMNS) url.searchParams.set("columns", String(columns));
    if (wallPages) url.searchParams.set("pages", wallPages);
    url.protocol = url.protocol.replace("http", "ws");
    this.#receiver = new Receiver();
    this.#tiles = new TileReceiver();
    this.#lag = new Lag();
    this.#hasFrame = this.#askedForWhole = false;
    this.#refusal = null;
    this.#socket = new WebSocket(url);
    this.#socket.binaryType = "arraybuffer";
    // The phone may have been turned meanwhile.
    this.#socket.onopen = () => columns !== state.columns && this.send({ type: "columns", columns: state.columns });
    this.#socket.onmessage = (event) => this.#receive(event.data);
    this.#socket.onclose = () => this.#retry();
    this.#expectMessage();
  }

  /**
   * Sends a message, or drops it while the link is down.
   * @param {object} message
   */
  send(message) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  }

  /** Returns how many milliseconds the picture lags behind the daemon. */
  behind() {
    return this.#lag.behind(performance.now());
  }

  #query() {
    const { view, span, rotate, size } = state;
    return new URLSearchParams({ view, span, wait: "true", ...(rotate && { rotate }), ...(size && { size }) });
  }

  /** @param {string | ArrayBuffer} data */
  #receive(data) {
    if (typeof data === "string") this.#receiveText(JSON.parse(data));
    else if (holdsTiles(new Uint8Array(data))) this.#receiveTiles(new Uint8Array(data));
    else this.#receiveFrame(new Uint8Array(data));
    // Until the first frame arrives the canvas shows the previous connection's picture, so the link is not live yet.
    if (!this.#hasFrame) return;
    this.receivedAt = new Date();
    this.#retryMs = FIRST_RETRY_MS;
    this.#expectMessage();
    const late = this.behind() > LATE_AFTER_MS;
    update({ link: late ? "late" : "live", problem: null });
    if (!late) this.#onTimeAt = performance.now();
    else if (performance.now() - this.#onTimeAt > LATE_FOR_MS) this.connect();
  }

  /** @param {ServerMessage} message */
  #receiveText(message) {
    if (message.type === "heartbeat") {
      this.#lag.heartbeat(message.clock_ms, performance.now());
      update({ clockOffset: this.#lag.offset });
    } else if (message.type === "status") update({ status: message, view: message.view, span: message.span });
    else if (message.type === "wall") this.#listener.tiles(Object.assign(this.#tiles, { status: message }), []);
    else if (message.type === "refused" && this.#hasFrame) this.#listener.refused(message.reason);
    else if (message.type === "refused") this.#refusal = { title: "Turned away", text: message.reason };
  }

  /** @param {Uint8Array} bytes */
  #receiveFrame(bytes) {
    const outcome = this.#receiver.apply(bytes);
    this.#hasFrame = outcome === "applied";
    if (outcome === "applied") {
      this.#askedForWhole = false;
      this.#listener.frame(this.#receiver);
    } else if (outcome === "other version") {
      const text = "Blockgauge was updated while this page was open. Reload the page.";
      this.#refusal = { title: "Page out of date", text };
      void this.#retry();
    } else this.#askForWhole();
  }

  /** @param {Uint8Array} bytes */
  #receiveTiles(bytes) {
    const changed = this.#tiles.apply(bytes);
    if (changed) this.#listener.tiles(this.#tiles, changed);
    else this.#askForWhole();
  }

  #askForWhole() {
    if (!this.#askedForWhole) this.send({ type: "whole" });
    this.#askedForWhole = true;
  }

  #expectMessage() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      update({ link: "lost" });
      this.#timer = setTimeout(() => this.#retry(), GIVE_UP_AFTER_MS - LOST_AFTER_MS);
    }, LOST_AFTER_MS);
  }

  #close() {
    clearTimeout(this.#timer);
    if (!this.#socket) return;
    this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    this.#socket = null;
  }

  async #retry() {
    const neverWorked = !this.#hasFrame;
    this.#close();
    update({ link: "lost" });
    // Jitter keeps the viewers of a restarted daemon from all reconnecting at once.
    this.#timer = setTimeout(() => this.connect(), this.#retryMs * (0.75 + Math.random() / 2));
    this.#retryMs = Math.min(2 * this.#retryMs, LONGEST_RETRY_MS);
    if (!neverWorked) return;
    const problem = await this.#diagnose();
    if (!isLinked()) update({ problem });
  }

  /**
   * A browser hides why a WebSocket was refused, so this asks for the same view over plain HTTP.
   * @returns {Promise<ConnectionProblem | null>}
   */
  async #diagnose() {
    if (this.#refusal) return this.#refusal;
    try {
      const query = this.#query();
      // Only a WebSocket carries the wall.
      if (state.view === "wall") query.delete("view");
      await request(`screen.txt?${query}`);
      const { full } = await getJson("api/bench");
      if (full) return { title: "Too many viewers", text: "Blockgauge is full. Waiting for a free place…" };
      return { title: "Link lost", text: "Blockgauge answers, but its WebSocket does not. Does a proxy block it?" };
    } catch (error) {
      return error instanceof RequestError ? problemOf(error) : null;
    }
  }
}

/**
 * @param {RequestError} error
 * @returns {ConnectionProblem | null} Null when nothing more is known than that the link is lost.
 */
function problemOf({ status, message }) {
  if (status === 401) return { title: "Token needed", text: "The token is missing or has changed.", fix: "token" };
  if (status === 403) return { title: "Turned away", text: message };
  if (status === 404) return { title: "No such view", text: message, fix: "home" };
  if (status === 400) return { title: "Bad address", text: message, fix: "home" };
  return null;
}
