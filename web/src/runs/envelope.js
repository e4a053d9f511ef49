// The Make envelope dialog. It previews the bands of the ticked runs, and the past runs that they would have failed.

import { getJson, post, RequestError } from "../api.js";
import { make, setText, showText } from "../dom.js";
import { number, parseNumber, plural, significant } from "../format.js";
import { note, text } from "../setup/fields.js";
import { openForm } from "../setup/form.js";
import { reword } from "../setup/wording.js";
import { bandChart } from "./band-chart.js";
import { fetchOutline, fetchRun } from "./requests.js";
import { addSelectionAction, tick } from "./selection.js";
import { addressOfRuns, runTitle, STEP_CHANNEL } from "./words.js";

/** @import { EnvelopeOutcome, EnvelopePreview, Run, Tests } from "../api-types.js" */

const CHANNELS_AT_FIRST = 3;
const CHANNELS_OFFERED = 60;
const TYPING_MS = 300;
/** Reading many long recordings takes more time than other requests may. */
const TIMEOUT_MS = 300_000;

/** @param {Run[]} runs */
function objection(runs) {
  if (runs.length === 0) return "Tick some good runs of one test";
  if (runs.some(({ test }) => test === null)) return "An envelope is made from the runs of a test";
  return runs.some(({ test }) => test !== runs[0].test) && "Tick runs of one test only";
}

/** @type {(body: object, ...aborts: AbortSignal[]) => Promise<EnvelopeOutcome>} */
function submit(body, ...aborts) {
  return post("api/envelopes", body, { signal: AbortSignal.any([...aborts, AbortSignal.timeout(TIMEOUT_MS)]) });
}

/** @param {EnvelopePreview} preview */
function trialList({ trials, untried }) {
  const failed = trials.filter(({ failure }) => failure !== null);
  const others = plural(trials.length, "other run");
  const words =
    trials.length === 0
      ? "There is no other run of these steps to try it on."
      : `It would have failed ${failed.length || "none"} of ${others}${untried > 0 ? `, the newest` : ""}.`;
  const rows = failed.map((trial) =>
    make(
      "li",
      { className: trial.verdict ?? "" },
      make("a", { href: addressOfRuns([trial.id]), target: "_blank" }, make("bdi", {}, runTitle(trial))),
      make("small", {}, trial.verdict === "fail" ? "failed already" : `was ${trial.verdict?.toUpperCase()}`),
      make("bdi", {}, trial.failure ?? ""),
    ),
  );
  return make("section", { className: "trials" }, make("h3", {}, words), make("ul", {}, ...rows));
}

/** @type {(outcome: EnvelopeOutcome, labels: Map<string, string>) => HTMLElement[]} */
function previewOf({ channels, warnings, preview }, labels) {
  if (!preview) return [];
  const figures = channels.map(({ channel, unit, least_margin, margin, slack }) => {
    // The default margin is wider where the runs differ more.
    const ends = new Set([least_margin, margin].map((end) => significant(end, 3)));
    const width = `± ${[...ends].join(" to ")} ${unit ?? ""}`.trim();
    const time = slack < 1 ? `${number(Math.round(slack * 1e4) / 10)} ms` : `${number(slack)} s`;
    const name = labels.get(channel) ?? channel;
    const chart = bandChart(preview.bands.filter((band) => band.channel === channel));
    chart.ariaLabel = `The band of ${name}`;
    const caption = make("figcaption", {}, make("bdi", {}, name), make("small", {}, `${width} and ${time} sideways`));
    return make("figure", {}, caption, chart);
  });
  const cautions = warnings.map((warning) => make("p", { className: "caution" }, `Note: ${warning}.`));
  return [trialList(preview), ...cautions, ...figures];
}

/** @param {Run[]} runs */
function openEnvelope(runs) {
  const test = runs[0].test ?? "";
  const parse = (/** @type {string} */ typed) => (typed.endsWith("%") ? typed.replace(",", ".") : parseNumber(typed));
  const fields = {
    margin: text("Margin", { hint: "auto, 5%, 0.2", parse }),
    slack: text("Slack", { hint: "auto, 50ms" }),
  };
  const picker = make("div", { className: "picker", role: "group", ariaLabel: "Channels" });
  const [status, result] = [make("p", { role: "status" }), make("div", { className: "result" })];
  const [replaces, chosen, labels] = [note(""), new Set(), new Map()];
  let [timer, pending] = [0, new AbortController()];
  const body = () => ({
    test,
    runs: runs.map(({ id }) => id),
    channels: [...chosen],
    margin: fields.margin.get(),
    slack: fields.slack.get(),
  });

  /** @param {() => Promise<unknown>} work Is overtaken by the next call. */
  async function attempt(work) {
    pending.abort();
    const { signal } = (pending = new AbortController());
    result.ariaBusy = "true";
    try {
      await work();
      if (!signal.aborted) showText(status, chosen.size === 0 && "Choose the channels to judge.");
    } catch (error) {
      if (signal.aborted) return;
      if (!(error instanceof RequestError || error instanceof RangeError)) throw error;
      showText(status, `No envelope: ${reword(error.message, fields)}`);
      result.replaceChildren();
    }
    if (!signal.aborted) result.ariaBusy = "false";
  }

  async function preview() {
    const { signal } = pending;
    const outcome = chosen.size > 0 && (await submit({ ...body(), preview: true }, signal));
    if (signal.aborted) return;
    result.replaceChildren(...(outcome ? previewOf(outcome, labels) : []));
  }

  async function load() {
    /** @type {Promise<Tests>} */
    const listing = getJson("api/tests");
    const [record, outline, { tests }] = await Promise.all([fetchRun(runs[0].id), fetchOutline(runs[0].id), listing]);
    const present = tests.find(({ name }) => name === test)?.envelope;
    showText(replaces, present && "It replaces the test's present envelope.");
    remover.hidden = !present;
    for (const { name, label } of outline.channels) if (name !== STEP_CHANNEL) labels.set(name, label ?? name);
    const measured = record.subjects.measured.filter((name) => labels.has(name));
    const offered = [...new Set([...measured, ...record.channels, ...labels.keys()])].filter((name) =>
      labels.has(name),
    );
    for (const name of (measured.length > 0 ? measured : offered).slice(0, CHANNELS_AT_FIRST)) chosen.add(name);
    picker.append(...offered.slice(0, CHANNELS_OFFERED).map(toggle));
    await preview();
  }

  /** @param {string} name */
  function toggle(name) {
    const button = make(
      "button",
      { type: "button", title: name, ariaPressed: String(chosen.has(name)) },
      labels.get(name),
    );
    button.onclick = () => {
      if (!chosen.delete(name)) chosen.add(name);
      button.ariaPressed = String(chosen.has(name));
      void attempt(preview);
    };
    return button;
  }

  const tolerances = make("div", { className: "tolerances" }, fields.margin.element, fields.slack.element);
  tolerances.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => attempt(preview), TYPING_MS);
  });
  const lead = note(
    `Later runs of “${test}” must stay in the band of ${plural(runs.length, "ticked run")} at every moment.`,
  );
  const dialog = openForm({
    title: "Make envelope",
    className: "envelope",
    action: "Make envelope",
    content: [lead, picker, tolerances, status, result, replaces],
    fields: () => fields,
    save: () => submit(body()).then(() => tick(runs, false)),
    remove: () => post("api/envelopes/remove", { test }),
  });
  const remover = /** @type {HTMLElement} */ (dialog.querySelector(".remove"));
  setText(remover, "Remove the present one");
  remover.hidden = replaces.hidden = true;
  dialog.addEventListener("close", () => {
    clearTimeout(timer);
    pending.abort();
  });
  showText(status, "Reading the recordings…");
  void attempt(load);
}

export function mountEnvelope() {
  addSelectionAction("Make envelope", objection, openEnvelope);
}
