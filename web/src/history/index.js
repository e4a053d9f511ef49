// The History tab. It connects the URL, the loader, the plot and the side panel, and redraws in an animation-frame
// loop.

import { performAction } from "../controls/access.js";
import { find, showText } from "../dom.js";
import { capitalized } from "../format.js";
import { isLinked, state, update, watch } from "../state.js";
import { Analysis } from "./analysis.js";
import { watchCanvas } from "./canvas.js";
import { mountGestures } from "./gestures.js";
import { lanesOf } from "./lanes.js";
import { Loader } from "./loader.js";
import { withDefaults, wholeHistory } from "./defaults.js";
import { mountChannelList, mountEventList, mountSelection } from "./panel.js";
import { pictureOf } from "./picture.js";
import { MAX_CHANNELS, plotQuery, parsePlotQuery } from "./plot-view.js";
import { Plot, legendPoint } from "./plot.js";
import { DaemonClock } from "./daemon-clock.js";
import { fetchCatalog } from "./requests.js";
import { RunMarkLoader } from "./run-marks.js";
import { mountSearch } from "./search.js";
import { isSelecting, mountToolbar } from "./toolbar.js";
import { Viewport } from "./viewport.js";
import { formatPoint } from "./value-text.js";

/** @import { Lane } from "./lanes.js" */
/** @import { Scene } from "./plot.js" */
/** @import { HistoryCatalog } from "../api-types.js" */

const CATALOG_EVERY_MS = 3000;
const PANEL_EVERY_MS = 150;
/** URL updates are debounced by this, because browsers rate-limit them. */
const URL_DEBOUNCE_MS = 350;

class HistoryTab {
  #canvas = find("#plot > canvas", HTMLCanvasElement);
  #plot = new Plot(this.#canvas);
  #daemonClock = new DaemonClock();
  #viewport = new Viewport(
    () => ({
      now: this.#playhead() ?? this.#daemonClock.now,
      last: this.#playhead() === null ? null : (this.#catalog?.last_ms ?? 0),
    }),
    () => this.#moved(),
  );
  #loader = new Loader({ loaded: (now) => this.#onResponse(now), failed: (error) => this.#failed(error) });
  #analysis = new Analysis(this.#viewport);
  #showToolbar = mountToolbar(
    this.#viewport,
    () => this.#picture(),
    () => this.#catalog && this.#viewport.set(wholeHistory(this.#catalog)),
    (name) => !this.#loader.unknown.includes(name),
  );
  #showChannels = mountChannelList((names, isShown) => this.#choose(names, isShown));
  #showEvents = mountEventList();
  #showSelection = mountSelection();
  #runMarks = new RunMarkLoader(
    () => this.#momentForNote(),
    () => (this.#isDirty = true),
  );

  /** @type {HistoryCatalog | null} */
  #catalog = null;
  /** @type {Lane[]} */
  #lanes = [];
  /**
   * The channels that this viewer last plotted or watched.
   * @type {string[]}
   */
  #recentChannels = [];
  /**
   * Where the pointer is, as a share of the plot's width.
   * @type {number | null}
   */
  #pointer = null;
  /**
   * The URL query that the viewport currently reflects, or null while the tab is closed.
   * @type {string | null}
   */
  #query = null;
  /**
   * The time that was last clicked.
   * @type {number | null}
   */
  #tapped = null;
  #hasAppliedDefaults = false;
  #isDirty = true;
  #failure = "";
  #drawnTo = 0;
  #panelAt = 0;
  #timers = { frame: 0, catalog: 0, address: 0 };

  constructor() {
    const viewport = this.#viewport;
    mountGestures(this.#canvas, this.#plot, {
      pan: (fractions) => viewport.pan(fractions),
      zoom: (factor, around) => viewport.zoom(factor, around),
      point: (fraction) => this.#point(fraction),
      select: (...fractions) => this.#select(fractions),
      tap: (fraction) => this.#tap(fraction),
      isSelecting,
    });
    mountSearch(viewport, () => this.#catalog);
    watchCanvas(this.#canvas, () => this.#measure());
    watch(["plot"], () => this.#open(state.plot));
    watch(["bench", "link"], () => (this.#isDirty = true));
    watch(["status"], () => {
      const watched = state.status?.gauges.map(({ channel }) => channel).slice(0, 4) ?? [];
      if (watched.length > 0 && !this.#hasAppliedDefaults) this.#recentChannels = watched;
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
    [this.#viewport.view, this.#hasAppliedDefaults, this.#pointer] = [parsePlotQuery(query), false, null];
    this.#tapped = null;
    void this.#loadCatalog(query);
    this.#frame();
  }

  /** @param {string} query */
  async #loadCatalog(query) {
    try {
      const catalog = await fetchCatalog();
      const isWaiting = !this.#hasAppliedDefaults && catalog.channels.length > 0;
      const view = isWaiting && (await withDefaults(this.#viewport.view, catalog, this.#recentChannels));
      this.#catalog = catalog;
      if (!this.#hasAppliedDefaults || this.#viewport.view.channels?.length === 0) this.#onResponse(catalog.now_ms);
      if (view && query === this.#query) {
        this.#hasAppliedDefaults = true;
        this.#viewport.set(view);
      }
    } catch (error) {
      this.#failed(/** @type {Error} */ (error));
    }
    clearTimeout(this.#timers.catalog);
    const pause = this.#hasAppliedDefaults ? CATALOG_EVERY_MS : CATALOG_EVERY_MS / 6;
    if (this.#query !== null) this.#timers.catalog = setTimeout(() => this.#loadCatalog(this.#query ?? ""), pause);
  }

  /** @param {number} now */
  #onResponse(now) {
    this.#daemonClock.synchronize(now);
    [this.#failure, this.#isDirty] = ["", true];
  }

  /** @param {Error} error */
  #failed({ message }) {
    [this.#failure, this.#isDirty] = [capitalized(message), true];
  }

  #moved() {
    this.#isDirty = true;
    this.#recentChannels = this.#viewport.view.channels ?? this.#recentChannels;
    clearTimeout(this.#timers.address);
    this.#timers.address = setTimeout(() => {
      this.#query = plotQuery(this.#viewport.view);
      update({ plot: this.#query });
    }, URL_DEBOUNCE_MS);
  }

  #measure() {
    if (this.#query === null) return;
    this.#plot.measure();
    this.#draw();
  }

  #picture() {
    const figure = this.#analysis.canvas;
    return pictureOf(
      figure ? [figure, this.#canvas] : [this.#canvas],
      this.#lanes.flatMap(({ traces }) => traces),
    );
  }

  /** Returns the time of a replay's current position, or null outside a replay. */
  #playhead() {
    const [start, replay] = [this.#catalog?.start_ms, state.bench?.replay];
    return typeof start === "number" ? start + (replay?.position_ms ?? 0) : null;
  }

  /** @type {(names: string[], isShown: boolean) => void} */
  #choose(names, isShown) {
    const chosen = this.#viewport.view.channels ?? [];
    const channels = isShown ? [...new Set([...chosen, ...names])] : chosen.filter((name) => !names.includes(name));
    this.#viewport.set({ channels: channels.slice(0, MAX_CHANNELS) });
  }

  /** @param {number | null} fraction */
  #point(fraction) {
    [this.#pointer, this.#isDirty] = [fraction, true];
  }

  /** @param {number[]} fractions */
  #select(fractions) {
    const [from, to] = fractions.sort((a, b) => a - b).map((fraction) => this.#viewport.timeAt(fraction));
    // Setting `end` stops following the present, so that the selection does not scroll away.
    this.#viewport.set({ selection: to - from >= 0.002 ? { from, to } : null, end: this.#viewport.shown.to });
  }

  /** Returns the marked moment if it is in view, or else the present or the middle of the plot. */
  #momentForNote() {
    const { shown, view } = this.#viewport;
    const marked = [view.selection?.from, this.#tapped, view.at].find((at) => at && at >= shown.from && at <= shown.to);
    return marked ?? this.#viewport.timeAt(view.end === null ? 1 : 0.5);
  }

  /** @param {number} fraction */
  #tap(fraction) {
    this.#tapped = this.#viewport.timeAt(fraction);
    this.#point(fraction);
    const start = this.#catalog?.start_ms;
    if (typeof start !== "number" || !state.bench?.can_control) return;
    const position_ms = Math.max(0, this.#viewport.timeAt(fraction) - start);
    this.#viewport.set({ end: this.#viewport.shown.to });
    void performAction("api/replay", { position_ms });
  }

  #frame() {
    this.#timers.frame = requestAnimationFrame(() => this.#frame());
    const { shown, view } = this.#viewport;
    const { width } = this.#plot.area;
    if (this.#hasAppliedDefaults && view.channels?.length)
      this.#loader.update({ channels: view.channels, shown, pixels: width });
    const hasSlid = (Math.abs(shown.to - this.#drawnTo) / (shown.to - shown.from)) * width > 0.2;
    if (this.#isDirty || hasSlid) this.#draw();
    if (performance.now() - this.#panelAt > PANEL_EVERY_MS) this.#showPanel();
  }

  /** @returns {Scene} */
  #scene() {
    const { shown, view } = this.#viewport;
    return {
      shown,
      lanes: this.#lanes,
      historyEvents: this.#loader.historyEvents,
      now: this.#catalog?.start_ms ? (this.#catalog.last_ms ?? 0) : this.#daemonClock.now,
      isLive: view.end === null && this.#daemonClock.isSynchronized,
      cursor: this.#pointer === null ? null : this.#viewport.timeAt(this.#pointer),
      marked: this.#tapped ?? view.at,
      playhead: this.#playhead(),
      selection: view.selection,
      periods: this.#runMarks.periods(this.#daemonClock.now),
      notes: this.#runMarks.notes(),
    };
  }

  #draw() {
    const { shown, view } = this.#viewport;
    const chosen = (this.#hasAppliedDefaults && view.channels) || [];
    const loaded = chosen.flatMap((name) => this.#loader.series.filter(({ channel }) => channel.name === name));
    const { lanes, isSettled } = lanesOf(loaded, view.lanes, shown, this.#lanes, chosen);
    if (lanes.length !== this.#lanes.length) find("#plot").style.setProperty("--lanes", String(lanes.length));
    [this.#lanes, this.#isDirty, this.#drawnTo] = [lanes, !isSettled, shown.to];
    this.#plot.draw(this.#scene());
  }

  #showPanel() {
    this.#panelAt = performance.now();
    const { shown, view } = this.#viewport;
    const [scene, chosen] = [this.#scene(), view.channels ?? []];
    this.#showToolbar();
    this.#showSelection(view.selection, chosen);
    showText(find("#plot-note"), this.#note());
    find("#plot").classList.toggle("failed", Boolean(this.#failure));
    find("#plot").classList.toggle("partial", this.#loader.unknown.length > 0 && isLinked() && !this.#failure);
    if (!this.#catalog) return;
    if (this.#hasAppliedDefaults) this.#analysis.update(this.#catalog);
    /** @type {Map<string, string>} */
    const values = new Map(this.#loader.unknown.map((name) => [name, "unknown"]));
    for (const series of this.#loader.series) {
      const { name } = series.channel;
      const point = chosen.includes(name) ? legendPoint(series, scene) : undefined;
      // Of a channel's series in different units, the one that has a point there gives the value.
      if (point || (point === null && !values.has(name))) values.set(name, formatPoint(point, series.channel));
    }
    this.#runMarks.update(shown);
    this.#showChannels(this.#catalog, chosen, values);
    this.#showEvents(this.#loader.historyEvents, shown, this.#catalog);
  }

  #note() {
    if (!isLinked() && state.link !== "connecting") return "No link to Blockgauge. Nothing new is shown.";
    if (this.#failure) return this.#failure;
    if (this.#catalog?.channels.length === 0) return "Nothing has been measured yet. Every value will be kept here.";
    const unknown = this.#loader.unknown.filter((name) => this.#viewport.view.channels?.includes(name));
    if (unknown.length > 0)
      return `There is no channel ${unknown.map((name) => `"${name}"`).join(" or ")} in the history.`;
    return this.#viewport.view.channels?.length === 0 && "Choose a channel to plot.";
  }
}

export function mountHistory() {
  new HistoryTab();
}
