// The History tab: joins the address, the requests and the plot.

import { act } from "../controls/access.js";
import { find, showText } from "../dom.js";
import { isLinked, state, update, watch } from "../state.js";
import { mountGestures } from "./gestures.js";
import { lanesOf } from "./lanes.js";
import { Loader } from "./loader.js";
import { completed, everything } from "./opening.js";
import { mountChannelList, mountEventList, mountSelection } from "./panel.js";
import { placeQuery, readPlace } from "./place.js";
import { Plot, legendPoint } from "./plot.js";
import { Present } from "./present.js";
import { fetchCatalog } from "./requests.js";
import { isSelecting, mountToolbar } from "./toolbar.js";
import { Viewport } from "./viewport.js";
import { describe } from "./words.js";

/** @import { Lane } from "./lanes.js" */
/** @import { Scene } from "./plot.js" */
/** @import { Catalog } from "./types.js" */

const CATALOG_EVERY_MS = 3000;
const PANEL_EVERY_MS = 150;
/** Browsers limit how often an address may change. */
const ADDRESS_WAITS_MS = 350;

class HistoryTab {
  #canvas = find("#plot canvas", HTMLCanvasElement);
  #plot = new Plot(this.#canvas);
  #present = new Present();
  #viewport = new Viewport(
    () => ({
      now: this.#playhead() ?? this.#present.now,
      last: this.#playhead() === null ? null : (this.#catalog?.last_ms ?? 0),
    }),
    () => this.#moved(),
  );
  #loader = new Loader({ loaded: (now) => this.#heard(now), failed: (error) => this.#failed(error) });
  #showToolbar = mountToolbar(
    this.#viewport,
    this.#canvas,
    () => this.#catalog && this.#viewport.set(everything(this.#catalog)),
  );
  #showChannels = mountChannelList((name, isShown) => this.#choose(name, isShown));
  #showEvents = mountEventList();
  #showSelection = mountSelection();

  /** @type {Catalog | null} */
  #catalog = null;
  /** @type {Lane[]} */
  #lanes = [];
  /**
   * The channels that this viewer last plotted or watched.
   * @type {string[]}
   */
  #familiar = [];
  /**
   * Where the pointer is, as a share of the plot's width.
   * @type {number | null}
   */
  #pointer = null;
  /**
   * The address that the viewport stands for, or null while the tab is closed.
   * @type {string | null}
   */
  #query = null;
  #isComplete = false;
  #isDirty = true;
  #failure = "";
  #drawnTo = 0;
  #panelAt = 0;
  #timers = { frame: 0, catalog: 0, address: 0 };

  constructor() {
    const viewport = this.#viewport;
    mountGestures(this.#canvas, this.#plot, {
      pan: (shares) => viewport.pan(shares),
      zoom: (factor, around) => viewport.zoom(factor, around),
      point: (share) => this.#point(share),
      select: (...shares) => this.#select(shares),
      tap: (share) => this.#tap(share),
      isSelecting,
    });
    new ResizeObserver(() => this.#measure()).observe(this.#canvas);
    new MutationObserver(() => this.#measure()).observe(document.documentElement, { attributeFilter: ["data-theme"] });
    watch(["plot"], () => this.#open(state.plot));
    watch(["bench", "link"], () => (this.#isDirty = true));
    watch(["status"], () => {
      const watched = state.status?.gauges.map(({ channel }) => channel).slice(0, 4) ?? [];
      if (watched.length > 0 && !this.#isComplete) this.#familiar = watched;
    });
  }

  /** @param {string | null} query */
  #open(query) {
    if (query === this.#query) return;
    this.#query = query;
    document.body.classList.toggle("plotting", query !== null);
    cancelAnimationFrame(this.#timers.frame);
    clearTimeout(this.#timers.catalog);
    clearTimeout(this.#timers.address);
    if (query === null) return;
    [this.#viewport.place, this.#isComplete, this.#pointer] = [readPlace(query), false, null];
    void this.#loadCatalog(query);
    this.#frame();
  }

  /** @param {string} query */
  async #loadCatalog(query) {
    try {
      const catalog = await fetchCatalog();
      const isWaiting = !this.#isComplete && catalog.channels.length > 0;
      const place = isWaiting && (await completed(this.#viewport.place, catalog, this.#familiar));
      this.#catalog = catalog;
      if (!this.#isComplete || this.#viewport.place.channels?.length === 0) this.#heard(catalog.now_ms);
      if (place && query === this.#query) {
        this.#isComplete = true;
        this.#viewport.set(place);
      }
    } catch (error) {
      this.#failed(/** @type {Error} */ (error));
    }
    clearTimeout(this.#timers.catalog);
    const pause = this.#isComplete ? CATALOG_EVERY_MS : CATALOG_EVERY_MS / 6;
    if (this.#query !== null) this.#timers.catalog = setTimeout(() => this.#loadCatalog(this.#query ?? ""), pause);
  }

  /** @param {number} now */
  #heard(now) {
    this.#present.hear(now);
    [this.#failure, this.#isDirty] = ["", true];
  }

  /** @param {Error} error */
  #failed({ message }) {
    [this.#failure, this.#isDirty] = [message.replace(/^./, (first) => first.toUpperCase()), true];
  }

  #moved() {
    this.#isDirty = true;
    this.#familiar = this.#viewport.place.channels ?? this.#familiar;
    clearTimeout(this.#timers.address);
    this.#timers.address = setTimeout(() => {
      this.#query = placeQuery(this.#viewport.place);
      update({ plot: this.#query });
    }, ADDRESS_WAITS_MS);
  }

  #measure() {
    if (this.#query === null) return;
    this.#plot.measure();
    this.#draw();
  }

  /** In a replay, the time that the bench is at. */
  #playhead() {
    const [start, replay] = [this.#catalog?.start_ms, state.bench?.replay];
    return typeof start === "number" ? start + (replay?.position_ms ?? 0) : null;
  }

  /** @type {(name: string, isShown: boolean) => void} */
  #choose(name, isShown) {
    const others = (this.#viewport.place.channels ?? []).filter((other) => other !== name);
    this.#viewport.set({ channels: isShown ? [...others, name] : others });
  }

  /** @param {number | null} share */
  #point(share) {
    [this.#pointer, this.#isDirty] = [share, true];
  }

  /** @param {number[]} shares */
  #select(shares) {
    const [from, to] = shares.sort((a, b) => a - b).map((share) => this.#viewport.timeAt(share));
    // What is being measured must not slide away.
    this.#viewport.set({ selection: to - from >= 0.002 ? { from, to } : null, end: this.#viewport.shown.to });
  }

  /** @param {number} share */
  #tap(share) {
    this.#point(share);
    const start = this.#catalog?.start_ms;
    if (typeof start !== "number" || !state.bench?.can_control) return;
    const position_ms = Math.max(0, this.#viewport.timeAt(share) - start);
    this.#viewport.set({ end: this.#viewport.shown.to });
    void act("api/replay", { position_ms });
  }

  #frame() {
    this.#timers.frame = requestAnimationFrame(() => this.#frame());
    const { shown, place } = this.#viewport;
    const { width } = this.#plot.area;
    if (this.#isComplete && place.channels?.length)
      this.#loader.tend({ channels: place.channels, shown, pixels: width });
    const hasSlid = (Math.abs(shown.to - this.#drawnTo) / (shown.to - shown.from)) * width > 0.2;
    if (this.#isDirty || hasSlid) this.#draw();
    if (performance.now() - this.#panelAt > PANEL_EVERY_MS) this.#showPanel();
  }

  /** @returns {Scene} */
  #scene() {
    const { shown, place } = this.#viewport;
    return {
      shown,
      lanes: this.#lanes,
      happenings: this.#loader.happenings,
      now: this.#catalog?.start_ms ? (this.#catalog.last_ms ?? 0) : this.#present.now,
      isLive: place.end === null && this.#present.isHeard,
      cursor: this.#pointer === null ? null : this.#viewport.timeAt(this.#pointer),
      marked: place.at,
      playhead: this.#playhead(),
      selection: place.selection,
    };
  }

  #draw() {
    const { shown, place } = this.#viewport;
    const chosen = (this.#isComplete && place.channels) || [];
    const loaded = chosen.flatMap((name) => this.#loader.series.filter(({ channel }) => channel.name === name));
    const { lanes, isSettled } = lanesOf(loaded, place.lanes, shown, this.#lanes);
    if (lanes.length !== this.#lanes.length) find("#plot").style.setProperty("--lanes", String(lanes.length));
    [this.#lanes, this.#isDirty, this.#drawnTo] = [lanes, !isSettled, shown.to];
    this.#plot.draw(this.#scene());
  }

  #showPanel() {
    this.#panelAt = performance.now();
    const { shown, place } = this.#viewport;
    const [scene, chosen] = [this.#scene(), place.channels ?? []];
    this.#showToolbar();
    this.#showSelection(place.selection, chosen);
    showText(find("#plot-note"), this.#note());
    find("#plot").classList.toggle("failed", Boolean(this.#failure));
    if (!this.#catalog) return;
    const values = this.#loader.series.flatMap((series) => {
      const point = chosen.includes(series.channel.name) ? legendPoint(series, scene) : undefined;
      return point === undefined ? [] : [/** @type {const} */ ([series.channel.name, describe(point, series.channel)])];
    });
    this.#showChannels(this.#catalog, chosen, new Map(values));
    this.#showEvents(this.#loader.happenings, shown, this.#catalog);
  }

  #note() {
    if (!isLinked() && state.link !== "connecting") return "No link to Blockgauge. Nothing new is shown.";
    if (this.#failure) return this.#failure;
    if (this.#catalog?.channels.length === 0) return "Nothing has been measured yet. Every value will be kept here.";
    return this.#viewport.place.channels?.length === 0 && "Choose a channel to plot.";
  }
}

export function mountHistory() {
  new HistoryTab();
}
