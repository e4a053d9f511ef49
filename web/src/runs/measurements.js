// A card for each measurement, with its chart over the units and its capability. A sweep has one card, in which its
// value is chosen.

import { navigate } from "../address.js";
import { getJson } from "../api.js";
import { factList, find, keyedList, make, onClick, setText, showText } from "../dom.js";
import { capitalized, formatCount, formatDateTime, number, significant, titleWithUnit } from "../format.js";
import { UnitChart } from "./unit-chart.js";
import { addressOfRuns, formatterFor, limitsText, measurementTitle } from "./words.js";

/** @import { MeasurementSummary, MeasurementValues, UnitRun, UnitValues } from "../api-types.js" */
/** @typedef {{ index: number, summary: MeasurementSummary }} Choice */
/** @typedef {{ key: string, choices: Choice[], data: MeasurementValues, runs: UnitRun[], namesTest: boolean }} Card */

const AT_A_TIME = 12;
/** As many as the daemon gives in one response. */
const MOST_CARDS = 96;
/** The customary thresholds of a capable and of a marginal process. */
const GRADES = [
  { name: "pass", least: 1.33 },
  { name: "warning", least: 1 },
  { name: "alarm", least: -Infinity },
];

/** @param {MeasurementSummary} summary */
const keyOf = ({ test, step, name, unit }) => JSON.stringify([test, step, name, unit]);

/** @type {(choose: (at: string) => void) => { element: HTMLElement, show: (card: Card) => void }} */
function card(choose) {
  const [title, grade, remark] = [make("bdi"), make("span", { className: "pill" }), make("p", { className: "detail" })];
  const [at, facts, pointed] = [make("select", { ariaLabel: "The sweep’s value" }), make("dl"), make("output")];
  at.addEventListener("change", () => choose(at.value));
  const showFacts = factList(facts);
  const showChoices = keyedList(at, String, (value) => ({ element: new Option(`at ${number(Number(value))}`, value) }));
  /** @type {Card} */
  let shown;
  /** @type {(value: number | null) => string} */
  let format;
  const runAt = (/** @type {number} */ index) => shown.runs[shown.data.runs[index]];
  const chart = new UnitChart({
    point(index) {
      if (index < 0) return showText(pointed, "");
      const { name, started } = runAt(index);
      showText(pointed, `${format(shown.data.values[index])} · ${name} · ${formatDateTime(new Date(started))}`);
    },
    open: (index) => navigate(addressOfRuns([runAt(index).id])),
  });
  pointed.hidden = true;
  const plot = make("div", {}, chart.canvas, pointed);
  const element = make("li", {}, make("h3", {}, title, at, grade), plot, facts, remark);
  /** @param {Card} card */
  function show(card) {
    const { data, choices, namesTest } = (shown = card);
    const { cpk, ppk, stddev, unit } = data;
    format = formatterFor([data.min, data.mean, data.max], [data.low, data.high]);
    const name = [namesTest && data.test, measurementTitle({ ...data, at: null })].filter(Boolean).join(" · ");
    setText(title, titleWithUnit(name, unit));
    showChoices(choices.map(({ summary }) => String(summary.at)));
    [at.hidden, at.value] = [data.at === null, String(data.at)];
    showText(grade, cpk !== null && `Cpk ${number(cpk, 2)}`);
    // A process that drifts has a good Cpk and a poor Ppk, so the lower one gives the colour.
    const lower = Math.min(cpk ?? NaN, ppk ?? NaN);
    grade.dataset.grade = data.few_units ? "" : (GRADES.find(({ least }) => lower >= least)?.name ?? "");
    showFacts({
      Units: formatCount(data.count),
      Mean: format(data.mean),
      σ: stddev !== null && significant(stddev, 3),
      Limits: limitsText(data),
      Ppk: ppk !== null && number(ppk, 2),
    });
    const remarks = [data.caveat, data.limits_changed && "the limits have changed, and the latest are used"];
    showText(remark, remarks.flatMap((text) => (text ? `${capitalized(text)}.` : [])).join(" "));
    chart.canvas.ariaLabel = `${name} over the units, from ${format(data.min)} to ${format(data.max)}`;
    chart.show(data);
  }
  return { element, show };
}

/**
 * @param {(error: Error) => void} failed
 * @returns {(measurements: MeasurementSummary[], filter: string) => Promise<void>}
 */
export function mountMeasurements(failed) {
  /** @type {Map<string, string>} The sweep value that the user has chosen for each card. */
  const chosen = new Map();
  /** @type {Map<string, Choice[]>} */
  let groups = new Map();
  let [limit, query, requests] = [AT_A_TIME, "", 0];
  const showCards = keyedList(
    find("#measurement-cards"),
    (/** @type {Card} */ { key }) => key,
    ({ key }) =>
      card((at) => {
        chosen.set(key, at);
        void load();
      }),
  );

  async function load() {
    const request = ++requests;
    const capability = (/** @type {Choice} */ { summary }) => summary.cpk ?? Infinity;
    const wanted = [...groups].slice(0, limit).map(
      ([key, choices]) =>
        choices.find(({ summary }) => String(summary.at) === chosen.get(key)) ??
        // A sweep opens at its least capable value.
        choices.reduce((worst, other) => (capability(other) < capability(worst) ? other : worst)),
    );
    const path = `api/runs/values?${query}&measurements=${wanted.map(({ index }) => index)}`;
    /** @type {UnitValues | void} */
    const response = wanted.length === 0 ? { runs: [], measurements: [] } : await getJson(path).catch(failed);
    if (!response || request !== requests) return;
    const namesTest = new Set(response.measurements.map(({ test }) => test)).size > 1;
    showCards(
      response.measurements.map((data) => {
        const key = keyOf(data);
        return { key, data, choices: groups.get(key) ?? [], runs: response.runs, namesTest };
      }),
    );
    find("#measurements").hidden = groups.size === 0;
    find("#measurements-more").hidden = limit >= Math.min(groups.size, MOST_CARDS);
    showText(
      find("#measurements-rest"),
      limit === MOST_CARDS && groups.size > limit && "The CSV file has the other measurements.",
    );
  }

  onClick("#measurements-more", () => {
    limit = Math.min(MOST_CARDS, 2 * limit);
    void load();
  });
  return (measurements, filter) => {
    [groups, query] = [new Map(), filter];
    for (const [index, summary] of measurements.entries()) {
      const choices = groups.get(keyOf(summary)) ?? [];
      groups.set(keyOf(summary), choices);
      choices.push({ index, summary });
    }
    return load();
  };
}
