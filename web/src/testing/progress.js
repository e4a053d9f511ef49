// The running or the last test: its unit, progress, steps, measurements and verdict.

import { keyedList, make, setText, showText } from "../dom.js";
import { formatCount, number } from "../format.js";
import { fetchRun } from "../runs/requests.js";
import { formatterFor, limitsText } from "../runs/words.js";
import { state } from "../state.js";

/** @import { Measurement, RunRecord, TestState } from "../api-types.js" */

/** The most measurements listed under one step. Those that did not pass come first, and then the latest. */
const MOST_LISTED = 12;
/** A finished step has the class of the verdict that it resembles. @type {Record<string, string | undefined>} */
const LOOKS = { done: "pass", failed: "fail" };
/** @type {Record<string, string | undefined>} */
const PHASES = { ask: "asking", until: "waiting", settle: "settling", hold: "holding", resume: "resuming" };

/**
 * Formats a measured value to four digits, or to more if it would otherwise look equal to a limit.
 * @param {Measurement} measurement
 */
function valueText({ value, unit, low, high }) {
  if (value === null) return "–";
  const short = Math.abs(value) < 1000 ? Number(value.toPrecision(4)) : Math.round(value);
  const hidesSide = [low, high].some(
    (limit) => limit !== null && Math.sign(short - limit) !== Math.sign(value - limit),
  );
  // Trailing zeros stay, so that the values of a sweep line up.
  const isPlain = Math.abs(short) >= 0.001 && Math.abs(short) < 1000;
  const digits = hidesSide ? formatterFor([value], [low, high])(value) : isPlain ? short.toPrecision(4) : number(short);
  return `${digits} ${unit ?? ""}`.trim();
}

/** @param {Measurement} measurement */
function measurementRow(measurement) {
  const { name, at, result, reason } = measurement;
  const shown =
    result !== "fail" ? valueText(measurement) : `✕ ${measurement.value === null ? "failed" : valueText(measurement)}`;
  const element = make(
    "li",
    { className: result, title: reason ?? "" },
    make("span", {}, at === null ? name : `${name} at ${number(at)}`),
    make("span", { className: "detail" }, limitsText(measurement)),
    make("output", { ariaLive: "off" }, shown),
  );
  return { element };
}

/** @typedef {{ name: string, look: string, detail: string, measurements: Measurement[] }} StepRow */

/** @param {StepRow} step */
function stepRow({ name }) {
  const [detail, list, more] = [
    make("span", { className: "detail" }),
    make("ul"),
    make("div", { className: "detail" }),
  ];
  const element = make("li", {}, make("p", {}, make("strong", {}, name), detail), list, more);
  const showList = keyedList(list, JSON.stringify, measurementRow);
  return {
    element,
    /** @param {StepRow} step */
    show({ look, detail: words, measurements }) {
      if (element.className !== look) element.className = look;
      setText(detail, words);
      const problems = measurements.filter(({ reason }) => reason !== null);
      const listed = new Set([...new Set([...problems, ...[...measurements].reverse()])].slice(0, MOST_LISTED));
      showList(measurements.filter((measurement) => listed.has(measurement)));
      showText(more, measurements.length > listed.size && `and ${formatCount(measurements.length - listed.size)} more`);
    },
  };
}

/**
 * @param {TestState} run
 * @returns {StepRow[]}
 */
function stepsOf(run) {
  return run.steps.map(({ name, state: given }) => {
    const measurements = [...run.measurements, ...run.problems].filter(({ step }) => step === name);
    const words = [run.at !== null && `at ${number(run.at)}`, PHASES[run.phase]];
    const detail = given === "running" ? words.filter(Boolean).join(", ") : "";
    return { name, look: LOOKS[given] ?? given, detail, measurements };
  });
}

/**
 * @param {HTMLElement} parent
 * @param {() => void} onVerdict Is called when the verdict of a run that has ended can be shown.
 * @returns {(run: TestState | null, steps: string[]) => void} Shows a run, or without one the steps to come.
 */
export function mountProgress(parent, onVerdict) {
  const [name, outcome, bar] = [make("bdi"), make("span", { id: "test-outcome", role: "status" }), make("div")];
  const [reason, report] = [make("span"), make("a", { target: "_blank" }, "Report")];
  const foot = make("p", { className: "detail" }, reason, " ", report);
  const head = make(
    "div",
    { id: "test-run" },
    make("p", {}, name, outcome),
    make("div", { id: "test-bar" }, bar),
    foot,
  );
  const list = make("ol", { id: "test-steps", ariaLabel: "Steps" });
  parent.append(head, list);
  const showSteps = keyedList(list, (/** @type {StepRow} */ step) => step.name, stepRow);
  /** The finished run that was fetched last. @type {RunRecord | null} */
  let judged = null;
  let isFetching = false;

  /** @param {string} id */
  async function fetchVerdict(id) {
    if (isFetching || !state.bench?.can_control) return;
    isFetching = true;
    const run = await fetchRun(id).catch(() => null);
    isFetching = false;
    // Otherwise the next poll of the tests tries again.
    if (!run?.verdict) return;
    judged = run;
    onVerdict();
  }

  return (run, steps) => {
    head.hidden = !run;
    showSteps(run ? stepsOf(run) : steps.map((name) => ({ name, look: "waiting", detail: "", measurements: [] })));
    if (!run) return;
    const isOver = run !== state.tests?.running;
    if (isOver && judged?.id !== run.id) void fetchVerdict(run.id);
    const result = judged?.id === run.id ? judged : null;
    const cycle = run.cycles > 1 ? `Cycle ${formatCount(run.cycle)} of ${formatCount(run.cycles)}` : "Running";
    const hasFailed =
      run.steps.some((step) => step.state === "failed") || run.measurements.some(({ result }) => result === "fail");
    head.className = result?.verdict ?? (hasFailed ? "fail" : "");
    setText(name, run.name ?? "");
    setText(outcome, result?.verdict?.toUpperCase() ?? (isOver ? "Ended" : cycle));
    // The bar glides between two polls, but not back to the start of the next run.
    bar.style.transition = bar.dataset.run === run.id ? "" : "none";
    bar.dataset.run = run.id;
    bar.style.scale = `${run.progress} 1`;
    foot.hidden = !result;
    setText(reason, result?.verdict === "pass" ? "" : (result?.reason ?? ""));
    report.href = result?.report ?? "";

    const current = list.querySelector(".running");
    if (current instanceof HTMLElement && list.dataset.step !== `${run.id} ${run.step}`) {
      list.dataset.step = `${run.id} ${run.step}`;
      list.scrollTop = current.offsetTop - list.clientHeight / 2;
    }
  };
}
