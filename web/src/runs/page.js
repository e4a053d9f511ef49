// The page of one run, or the comparison of several. The URL names the runs, the channels and the alignment.

import { RequestError } from "../api.js";
import { find, keyedList, make, onClick, showText } from "../dom.js";
import { capitalized, fitsFilter } from "../format.js";
import { MAX_CHANNELS, addressOfMoment } from "../history/plot-view.js";
import { state, update, watch } from "../state.js";
import { mountAlignment, offsetOf } from "./align.js";
import { channelRows, measurementRows, showDifferences } from "./differences.js";
import { runHeading } from "./heading.js";
import { askForNote, noteList } from "./notes.js";
import { Overlay, rangeIn } from "./overlay.js";
import { fetchOutline, fetchRun, fetchRunColumns } from "./requests.js";
import { showSweeps } from "./sweeps.js";
import { runTitle, STEP_CHANNEL, withDistinctNames } from "./words.js";

/** @import { RunChannel, RunRecord } from "../api-types.js" */
/** @import { AlignedRun } from "./overlay.js" */

export const MAX_COMPARED = 8;
const CHANNELS_AT_FIRST = 3;
const CHANNELS_OFFERED = 40;
const RETRY_MS = 1000;
const FIGURES_DEBOUNCE_MS = 200;

const query = () => new URLSearchParams(state.runsPage ?? "");

/** @type {(key: string, values: string[]) => void} */
function setInAddress(key, values) {
  const changed = query();
  changed.delete(key);
  for (const value of values) changed.append(key, value);
  update({ runsPage: String(changed) });
}

class RunPage {
  /** @type {RunRecord[]} */
  #runs = [];
  /** @type {AlignedRun[]} */
  #aligned = [];
  /** @type {string[]} */
  #channels = [];
  /** The runs and the alignment that are loaded or being loaded. */
  #key = "";
  /** Counts the loads, so that a slow one can tell that it has been overtaken. */
  #loads = 0;
  #figuresTimer = 0;
  #filter = find("#run-channel-filter", HTMLInputElement);
  #overlay = new Overlay(find("#run-plot canvas", HTMLCanvasElement), {
    moved: () => this.#loadFiguresSoon(),
    failed: (error) => showText(find("#run-plot-note"), error?.message),
  });
  #showAlignment = mountAlignment((alignment) => setInAddress("align", alignment ? [alignment] : []));
  #showNotes = noteList(
    find("#run-notes"),
    (time) => addressOfMoment(null, time),
    () => this.#reloadNotes(),
  );
  #showChannels = keyedList(
    find("#run-channels"),
    (/** @type {RunChannel} */ { name, label }) => `${name}\n${label}`,
    ({ name, label }) => {
      const element = make("button", { title: name, onclick: () => this.#toggle(name) }, label ?? name);
      return { element, show: () => (element.ariaPressed = String(this.#channels.includes(name))) };
    },
  );

  constructor() {
    onClick("#run-zoom-in", () => this.#overlay.zoom(0.5, 0.5));
    onClick("#run-zoom-out", () => this.#overlay.zoom(2, 0.5));
    onClick("#run-zoom-all", () => this.#overlay.showAll());
    this.#filter.addEventListener("input", () => this.#chooseChannels());
    watch(["runsPage"], () => this.#follow());
    watch(["bench"], () => this.#key === "" && this.#follow());
  }

  #follow() {
    const ids = state.bench?.can_control ? [...new Set(query().getAll("run"))].slice(0, MAX_COMPARED) : [];
    const alignment = query().get("align") ?? "";
    const key = ids.length > 0 ? JSON.stringify([ids, alignment]) : "";
    if (key === this.#key) return this.#chooseChannels();
    if (String(ids) !== String(this.#runs.map(({ id }) => id))) this.#showRuns([]);
    this.#key = key;
    void this.#load(ids, alignment, ++this.#loads);
  }

  /** @type {(ids: string[], alignment: string, load: number) => Promise<void>} */
  async #load(ids, alignment, load) {
    const isWanted = () => load === this.#loads && ids.length > 0;
    const say = (/** @type {string} */ text) => isWanted() && showText(find("#run-status"), text);
    const retry = () => void setTimeout(() => this.#load(ids, alignment, load), RETRY_MS);
    if (!isWanted()) return;
    const [reference] = ids;
    try {
      if (this.#aligned.length === 0) say("Reading the recording…");
      const runs = withDistinctNames(await Promise.all(ids.map((id) => fetchRun(id, reference))));
      if (!isWanted()) return;
      if (JSON.stringify(runs) !== JSON.stringify(this.#runs)) this.#showRuns(runs);
      if (runs.some(({ verdict }) => verdict === null)) {
        say("The plot follows when the run has been judged.");
        return retry();
      }
      const outlines = await Promise.all(ids.map((id) => fetchOutline(id, reference)));
      if (!isWanted()) return;
      this.#showAlignment(alignment, outlines);
      let problem = "";
      const offsets = await Promise.all(
        ids.map((id, index) => offsetOf(alignment, id, reference, outlines[index])),
      ).catch((error) => {
        problem = `Aligned at the start: ${error.message}`;
        return ids.map(() => 0);
      });
      if (!isWanted()) return;
      const lacking = runs.filter((_, index) => offsets[index] === null).map(runTitle);
      say(lacking.length > 0 ? `Aligned at the start, for lack of that moment: ${lacking.join(", ")}` : problem);
      this.#plot(runs.map((run, index) => ({ run, outline: outlines[index], offset: offsets[index] ?? 0, reference })));
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      // The first plot of a long recording takes more time than one request may.
      if (error.isUnanswered) retry();
      else say(capitalized(error.message));
    }
  }

  /** @param {RunRecord[]} runs */
  #showRuns(runs) {
    this.#runs = runs;
    const isLone = runs.length === 1;
    const addNote = () => this.#addNote();
    find("#run-page").classList.toggle("comparing", runs.length > 1);
    find("#run-cards").replaceChildren(...runs.map((run, color) => runHeading(run, isLone ? { addNote } : { color })));
    showDifferences(find("#run-measurements"), "Measurement", measurementRows(runs), runs);
    showSweeps(find("#run-sweeps"), runs);
    this.#listNotes();
    this.#plot([]);
  }

  /** @param {AlignedRun[]} aligned */
  #plot(aligned) {
    this.#aligned = aligned;
    find("#run-plot").hidden = aligned.length === 0;
    if (aligned.length === 0) find("#run-figures").hidden = true;
    this.#overlay.setRuns(aligned);
    this.#chooseChannels();
  }

  #chooseChannels() {
    const all = new Map(
      this.#aligned.flatMap(({ outline }) => outline.channels).map((channel) => [channel.name, channel]),
    );
    const worstFirst = new Set([
      ...this.#runs.flatMap(({ subjects }) => subjects.failed),
      ...this.#runs.flatMap(({ subjects }) => subjects.measured),
      ...this.#runs.flatMap(({ channels }) => channels),
      ...all.keys(),
    ]);
    // The ribbon above the plot already shows the steps.
    const usual = [...worstFirst].filter((name) => name !== STEP_CHANNEL && all.has(name)).slice(0, CHANNELS_AT_FIRST);
    const chosen = query().has("channel") ? [...new Set(query().getAll("channel"))] : usual;
    this.#channels = chosen.filter((name) => all.has(name)).slice(0, MAX_CHANNELS);
    const fitting = [...all.values()].filter((channel) => fitsFilter(channel, this.#filter.value));
    fitting.sort((a, b) => (a.label ?? a.name).localeCompare(b.label ?? b.name, [], { numeric: true }));
    this.#showChannels(fitting.filter(({ name }, index) => index < CHANNELS_OFFERED || this.#channels.includes(name)));
    this.#filter.hidden = all.size <= CHANNELS_OFFERED && this.#filter.value === "";
    showText(
      find("#run-plot-note"),
      this.#channels.length === 0 && (all.size > 0 ? "Choose a channel to plot." : "There were no samples."),
    );
    this.#overlay.setChannels(this.#channels);
    this.#loadFiguresSoon();
  }

  /** @param {string} name */
  #toggle(name) {
    const others = this.#channels.filter((other) => other !== name);
    const chosen = others.length < this.#channels.length ? others : [...others, name];
    setInAddress("channel", chosen.length > 0 ? chosen : [""]);
  }

  /** Fills the table of the plotted channels' figures, once the plot has come to rest. */
  #loadFiguresSoon() {
    clearTimeout(this.#figuresTimer);
    const [aligned, channels, { shown }] = [this.#aligned, this.#channels, this.#overlay];
    const timer = setTimeout(async () => {
      const fetchOne = (/** @type {AlignedRun} */ own) => fetchRunColumns(own, rangeIn(shown, own), channels, 1);
      const plots = await Promise.all(channels.length > 0 ? aligned.map(fetchOne) : []).catch(() => []);
      if (timer === this.#figuresTimer)
        showDifferences(find("#run-figures"), "In view", channelRows(channels, plots), this.#runs);
    }, FIGURES_DEBOUNCE_MS);
    this.#figuresTimer = timer;
  }

  async #addNote() {
    const [[run], [aligned], { marked }] = [this.#runs, this.#aligned, this.#overlay];
    const time = aligned && marked !== null ? rangeIn({ from: marked, to: marked }, aligned).from : undefined;
    await askForNote({ run: run.id, title: runTitle(run), time });
    this.#overlay.marked = null;
    await this.#reloadNotes();
  }

  async #reloadNotes() {
    for (const run of new Set([...this.#runs, ...this.#aligned.map(({ run }) => run)]))
      run.notes = (await fetchRun(run.id).catch(() => run)).notes;
    this.#listNotes();
    this.#overlay.redraw();
  }

  #listNotes() {
    const about = (/** @type {RunRecord} */ run) => (this.#runs.length > 1 ? runTitle(run) : undefined);
    this.#showNotes(this.#runs.flatMap((run) => run.notes.map((note) => ({ ...note, about: about(run) }))));
  }
}

export function mountRunPage() {
  new RunPage();
}
