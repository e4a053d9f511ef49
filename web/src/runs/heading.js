// The card at the top of a run's page, or one for each compared run: its verdict, its fields and its actions.

import { harmlessButton } from "../controls/access.js";
import { openExport } from "../controls/export.js";
import { factList, make } from "../dom.js";
import { formatCount, formatDateTime } from "../format.js";
import { addressOfRuns, durationText, runTitle, verdictWord } from "./words.js";

/** @import { RunRecord } from "../api-types.js" */

/**
 * @param {RunRecord} run
 * @param {() => void} addNote
 */
function actions(run, addNote) {
  /** @type {(label: string, properties: Partial<HTMLAnchorElement>) => HTMLElement} */
  const link = (label, properties) => make("a", { className: "button", ...properties }, label);
  const judged = [
    link("Report", { href: run.report, target: "_blank" }),
    link("Save report", { href: run.report, download: `${run.id}.report.html`, title: "Save the report as one file" }),
    make("button", { onclick: () => openExport(run.csv, `The samples of ${runTitle(run)}`) }, "Export"),
    link("History", { href: run.history ?? "", title: "Show this time in the History tab" }),
  ];
  return make("div", { className: "buttons" }, ...(run.verdict ? judged : []), harmlessButton("Add a note", addNote));
}

/**
 * @param {RunRecord} run
 * @param {{ color: number } | { addNote: () => void }} role One of several runs has a colour, and a lone one has actions.
 */
export function runHeading(run, role) {
  const name = make("bdi", {}, runTitle(run));
  const pill = make("span", { className: "pill" }, verdictWord(run));
  const started = formatDateTime(new Date(run.started));
  const element = make("li", { className: run.verdict ?? "" });
  if ("color" in role) {
    element.style.setProperty("--trace", `var(--trace-${role.color})`);
    const details = [started, ...Object.values(run.fields)].filter(Boolean).join(" · ");
    const title = make("h2", {}, make("a", { href: addressOfRuns([run.id]) }, name), pill);
    element.append(title, make("p", { className: "detail" }, details));
    return element;
  }
  const [facts, fields] = [make("dl"), make("dl")];
  factList(facts)({
    Test: run.test,
    Started: started,
    Took: durationText(run),
    Samples: run.samples !== null && formatCount(run.samples),
  });
  factList(fields)(/** @type {Record<string, string>} */ (run.fields));
  facts.append(...fields.children);
  element.append(make("h2", {}, name, pill), actions(run, role.addNote), make("p", {}, run.reason ?? ""), facts);
  return element;
}
