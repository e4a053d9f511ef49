// The table of runs. The daemon sorts it, so the order holds for more runs than are listed.

import { find, keyedList, make, setText } from "../dom.js";
import { formatDateTime } from "../format.js";
import { isTicked, tick, watchSelection } from "./selection.js";
import { addressOfRuns, durationText, runTitle, verdictWord } from "./words.js";

/** @import { Run } from "../api-types.js" */
/** @typedef {{ key: string, title: string, text: (run: Run) => string }} Column */

/** Further fields are on each run's page. */
const MAX_FIELD_COLUMNS = 4;

/** @param {string} key */
const classOf = (key) => `run-${key.split(".")[0]}`;

/**
 * Returns the columns for `runs`. Those of a test and its fields appear only if a run has them.
 * @param {Run[]} runs
 * @returns {Column[]}
 */
function columnsOf(runs) {
  const fields = [...new Set(runs.flatMap((run) => Object.keys(run.fields)))].sort().slice(0, MAX_FIELD_COLUMNS);
  /** @type {(key: string, title: string, text: Column["text"]) => Column} */
  const column = (key, title, text) => ({ key, title, text });
  return [
    column("name", "Name", runTitle),
    column("verdict", "Verdict", verdictWord),
    column("started", "Started", (run) => formatDateTime(new Date(run.started))),
    column("duration", "Took", durationText),
    ...(runs.some((run) => run.test) ? [column("test", "Test", (run) => run.test ?? "")] : []),
    ...fields.map((name) =>
      column(`fields.${name}`, name, (run) => (Object.hasOwn(run.fields, name) && run.fields[name]) || ""),
    ),
    // The usual reason for a pass is left out, so that the others stand out.
    column("reason", "Reason", (run) => (run.reason === "no limit was broken" ? "" : (run.reason ?? ""))),
  ];
}

/** @type {(first: Run, columns: Column[]) => { element: HTMLElement, show: (run: Run) => void }} */
function row(first, columns) {
  let run = first;
  const box = make("input", { type: "checkbox", ariaLabel: `Tick ${runTitle(run)}` });
  box.addEventListener("change", () => tick([run], box.checked));
  const texts = columns.map(({ key }) => make("bdi", { className: key === "verdict" ? "pill" : "" }));
  const cells = columns.map(({ key }, index) => {
    const content = key === "name" ? make("a", { href: addressOfRuns([run.id]) }, texts[index]) : texts[index];
    return make(key === "name" ? "th" : "td", { className: classOf(key) }, content);
  });
  const report = make("a", { href: run.report, target: "_blank" }, "Report");
  const element = make(
    "tr",
    {},
    make("td", { className: "run-tick" }, make("label", {}, box)),
    ...cells,
    make("td", { className: "run-report" }, report),
  );
  /** @param {Run} latest */
  function show(latest) {
    run = latest;
    element.className = run.verdict ?? "";
    box.checked = isTicked(run);
    box.disabled = report.hidden = run.verdict === null;
    for (const [index, { text }] of columns.entries()) setText(texts[index], (cells[index].title = text(run)));
  }
  return { element, show };
}

/**
 * @param {(sort: string) => void} sortBy
 * @returns {(runs: Run[], sort: string) => void}
 */
export function mountTable(sortBy) {
  const all = make("input", { type: "checkbox", ariaLabel: "Tick every listed run" });
  /** @type {Run[]} */
  let listed = [];
  /** @type {Column[]} */
  let columns = [];
  let [layout, order] = ["", ""];
  const judged = () => listed.filter((run) => run.verdict !== null);
  const showRows = keyedList(
    find("#run-rows"),
    (/** @type {Run} */ run) => `${run.id} ${layout}`,
    (run) => row(run, columns),
  );
  const showHeadings = keyedList(
    find("#run-headings"),
    (/** @type {Column | "tick" | "report"} */ column) => (typeof column === "string" ? column : column.key),
    (column) => {
      if (column === "tick") return { element: make("td", { className: "run-tick" }, make("label", {}, all)) };
      if (column === "report") return { element: make("td", { className: "run-report" }) };
      const { key, title } = column;
      // The newest, the longest and the worst are wanted first.
      const [first, second] = ["started", "duration", "verdict", "reason"].includes(key)
        ? [`-${key}`, key]
        : [key, `-${key}`];
      const button = make("button", { onclick: () => sortBy(order === first ? second : first) }, title);
      const element = make("th", { scope: "col", className: classOf(key) }, button);
      const show = () => (element.ariaSort = order === key ? "ascending" : order === `-${key}` ? "descending" : null);
      return { element, show };
    },
  );
  function show() {
    showRows(listed);
    all.checked = judged().length > 0 && judged().every(isTicked);
    all.indeterminate = !all.checked && listed.some(isTicked);
  }
  all.addEventListener("change", () => tick(judged(), all.checked));
  watchSelection(show);
  return (runs, sort) => {
    [listed, columns, order] = [runs, columnsOf(runs), sort];
    layout = JSON.stringify(columns.map(({ key }) => key));
    showHeadings(["tick", ...columns, "report"]);
    show();
  };
}
