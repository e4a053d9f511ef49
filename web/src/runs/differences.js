// Tables with a column for each run, in which each value is followed by its difference from the first run's.

import { make } from "../dom.js";
import { formatCount, titleWithUnit } from "../format.js";
import { formatterFor, limitsText, measurementTitle, runTitle } from "./words.js";

/** @import { HistoryPlot, RunRecord } from "../api-types.js" */
/** @typedef {{ value: number | null, unit: string | null, result?: string, reason?: string | null }} Cell */
/** @typedef {{ title: string, low: number | null, high: number | null, cells: (Cell | undefined)[] }} Row */

const MOST_ROWS = 500;

/**
 * Pairs up the runs' measurements, questions and envelopes. The cycles of a repeated test are paired in their order.
 * @param {RunRecord[]} runs
 */
export function measurementRows(runs) {
  /** @type {Map<string, Row>} */
  const rows = new Map();
  for (const [column, { measurements, checks }] of runs.entries()) {
    /** @type {Map<string, number>} */
    const seen = new Map();
    for (const measurement of [...measurements, ...checks]) {
      const { step, name, at, low, high } = measurement;
      const key = JSON.stringify([step, name, at]);
      const cycle = (seen.get(key) ?? 0) + 1;
      seen.set(key, cycle);
      const title = measurementTitle(measurement) + (cycle > 1 ? ` (${cycle})` : "");
      const row = rows.get(key + cycle) ?? { title, low, high, cells: [] };
      rows.set(key + cycle, row);
      row.cells[column] = measurement;
    }
  }
  return [...rows.values()];
}

/**
 * Returns each channel's lowest, mean and highest value.
 * @param {string[]} names
 * @param {HistoryPlot[]} plots A plot of one column for each run.
 * @returns {Row[]}
 */
export function channelRows(names, plots) {
  return names.flatMap((name) => {
    const own = plots.map(({ channels }) => channels.find((channel) => channel.name === name));
    const known = own.find(Boolean);
    if (!known || known.states?.length) return [];
    return ["lowest", "mean", "highest"].map((word, index) => ({
      title: `${known.label ?? name}, ${word}`,
      low: null,
      high: null,
      cells: own.map((plot) => plot && { value: [plot.min[0], plot.mean, plot.max[0]][index], unit: plot.unit }),
    }));
  });
}

/** @type {(row: Row, count: number, hasLimits: boolean) => HTMLElement} */
function rowElement({ title, low, high, cells }, count, hasLimits) {
  const all = Array.from({ length: count }, (_, index) => cells[index]);
  const unit = all.find(Boolean)?.unit ?? null;
  const format = formatterFor(
    all.map((cell) => cell?.value ?? null),
    [low, high],
  );
  const reference = all[0]?.value ?? null;
  const values = all.map((cell, index) => {
    const [value, isAlike] = [cell?.value ?? null, cell?.unit === unit];
    // Only a check that has no value says PASS.
    const word = cell?.result === "unjudged" || (cell?.result === "pass" && value !== null) ? "" : (cell?.result ?? "");
    const number = value === null && word ? "" : [format(value), !isAlike && cell?.unit].filter(Boolean).join(" ");
    const element = make(
      "td",
      { className: `figure ${word}`, title: cell?.reason ?? "" },
      make("b", {}, word.toUpperCase()),
      number,
    );
    if (index === 0 || value === null || reference === null || !isAlike) return element;
    const difference = format(Math.abs(value - reference));
    element.append(make("small", {}, `${Number(difference) === 0 ? "±" : value > reference ? "+" : "−"}${difference}`));
    return element;
  });
  const limits = hasLimits ? [make("td", { className: "detail" }, limitsText({ low, high }))] : [];
  return make("tr", {}, make("th", { scope: "row" }, titleWithUnit(title, unit)), ...limits, ...values);
}

/** @type {(table: HTMLElement, heading: string, rows: Row[], runs: RunRecord[]) => void} */
export function showDifferences(table, heading, rows, runs) {
  const hasLimits = rows.some(({ low, high }) => low !== null || high !== null);
  const names = runs.map((run, index) => {
    const cell = make("th", { scope: "col", className: "figure" }, runs.length > 1 ? runTitle(run) : "Value");
    if (runs.length > 1) cell.style.color = `var(--trace-${index})`;
    return cell;
  });
  const titles = [heading, ...(hasLimits ? ["Limits"] : [])].map((text) => make("th", { scope: "col" }, text));
  // A failure is listed however far down it is.
  const isBad = (/** @type {Row} */ { cells }) => cells.some((cell) => cell?.result === "fail");
  const listed = [...rows.slice(0, MOST_ROWS), ...rows.slice(MOST_ROWS).filter(isBad).slice(0, MOST_ROWS)];
  const more = rows.length - listed.length;
  table.replaceChildren(
    ...(more > 0 ? [make("caption", {}, `${formatCount(more)} more are in the CSV file of all runs.`)] : []),
    make("thead", {}, make("tr", {}, ...titles, ...names)),
    make("tbody", {}, ...listed.map((row) => rowElement(row, runs.length, hasLimits))),
  );
  table.hidden = rows.length === 0;
}
