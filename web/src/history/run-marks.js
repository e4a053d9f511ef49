// The runs and the notes in the History tab's visible range: it loads them, lists them, and offers to add a note.

import { find, keyedList, make, onClick, setText } from "../dom.js";
import { askForNote, noteList } from "../runs/notes.js";
import { addressOfRuns, runTitle, verdictWord } from "../runs/words.js";
import { state, watch } from "../state.js";
import { addressOfMoment } from "./plot-view.js";
import { fetchMarks } from "./requests.js";
import { formatTime, parseTime } from "./times.js";

/** @import { Period } from "./annotations.js" */
/** @import { RunMark, RunMarks } from "../api-types.js" */
/** @import { ColorName, TimeRange } from "./types.js" */

const RELOAD_MS = 2000;
const RUNS_LISTED = 20;
/** @type {Record<string, ColorName | undefined>} */
const VERDICT_COLORS = { pass: "pass", fail: "alarm", incomplete: "warning" };

const timeOf = (/** @type {string | null} */ text) => parseTime(text) ?? 0;

/** @param {RunMark} run */
function runItem(run) {
  const words = make("span");
  const time = make("time", {}, formatTime(timeOf(run.started), 1000));
  const element = make("li", {}, make("a", { href: addressOfRuns([run.id]) }, time, words));
  /** @param {RunMark} run */
  function show(run) {
    setText(words, `${runTitle(run)}: ${verdictWord(run)}`);
    element.className = VERDICT_COLORS[run.verdict ?? ""] ?? "";
  }
  return { element, show };
}

export class RunMarkLoader {
  /** @type {RunMarks} */
  #marks = { runs: [], notes: [] };
  #loaded = { from: 0, to: 0, at: -Infinity };
  #isBusy = false;
  #changed;
  #showRuns = keyedList(find("#plot-runs"), (/** @type {RunMark} */ run) => run.id, runItem);
  #showNotes = noteList(
    find("#plot-notes"),
    (time) => addressOfMoment(null, time),
    () => this.#expire(),
  );

  /**
   * @param {() => number} momentForNote
   * @param {() => void} changed
   */
  constructor(momentForNote, changed) {
    this.#changed = changed;
    onClick("#plot-add-note", () => askForNote({ time: momentForNote() }).then(() => this.#expire()));
    watch(["bench"], () => (find("#plot-add-note").hidden = !this.#isOffered()));
  }

  /** Runs and notes need the token, and a folder to record to. */
  #isOffered() {
    return Boolean(state.bench?.can_control && state.bench.recording);
  }

  #expire() {
    this.#loaded.at = -Infinity;
  }

  /**
   * Loads the marks if they are missing or old, and lists those in view.
   * @param {TimeRange} shown
   */
  update(shown) {
    const { from, to, at } = this.#loaded;
    const span = shown.to - shown.from;
    const isFresh = from <= shown.from && to >= shown.to && performance.now() - at < RELOAD_MS;
    if (!this.#isOffered()) this.#marks = { runs: [], notes: [] };
    else if (!isFresh && !this.#isBusy)
      void this.#load({ from: Math.max(0, shown.from - span / 4), to: shown.to + span });
    const runs = this.#marks.runs.filter(
      ({ started, ended }) => timeOf(started) <= shown.to && (ended === null || timeOf(ended) >= shown.from),
    );
    const notes = this.#marks.notes.filter(({ time }) => timeOf(time) >= shown.from && timeOf(time) <= shown.to);
    this.#showRuns(runs.slice(0, RUNS_LISTED));
    this.#showNotes(notes);
    find("#plot-runs-title").hidden = runs.length === 0;
    find("#plot-notes-title").hidden = notes.length === 0;
  }

  /** @param {TimeRange} range */
  async #load(range) {
    [this.#isBusy, this.#loaded] = [true, { ...range, at: performance.now() }];
    // The plot itself reports a failure to reach the daemon.
    this.#marks = await fetchMarks(range).catch(() => this.#marks);
    this.#isBusy = false;
    this.#changed();
  }

  /** @type {(now: number) => Period[]} */
  periods(now) {
    return this.#marks.runs.map((run) => ({
      from: timeOf(run.started),
      to: run.active ? now : timeOf(run.ended ?? run.started),
      label: runTitle(run),
      color: VERDICT_COLORS[run.verdict ?? ""] ?? "muted",
    }));
  }

  notes() {
    return this.#marks.notes.map(({ time, text }) => ({ time: timeOf(time), text }));
  }
}
