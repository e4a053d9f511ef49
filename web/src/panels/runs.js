// The Runs panel: a search, the pass rate, and links to each run's report, CSV file and plot.

import { find, keyedList, make, onClick, setText, showText } from "../dom.js";
import { formatAge, formatDateTime, plural, formatCount } from "../format.js";
import { state, update, watch } from "../state.js";

/** @import { Run } from "../api-types.js" */

const AT_A_TIME = 50;
const MOST_LISTED = 2000;

/** @param {Run} run */
function card({ id, report, csv }) {
  const [name, pill] = [make("bdi"), make("span", { className: "pill" })];
  const [reason, time] = [make("p"), make("time", { className: "detail" })];
  const plot = make("a", {}, "Plot");
  const links = make(
    "span",
    {},
    make("a", { href: report, target: "_blank" }, "Report"),
    make("a", { href: report, download: `${id}.report.html`, title: "Save the report as one file" }, "Save"),
    make("a", { href: csv, download: "" }, "CSV"),
    plot,
  );
  const element = make("li", {}, make("h3", {}, name, pill), reason, make("footer", {}, time, links));
  /** @param {Run} run */
  function show(run) {
    element.className = run.verdict ?? "";
    setText(name, run.name ?? `Run ${parseInt(run.id)}`);
    name.classList.toggle("empty", run.name === null);
    setText(pill, run.verdict?.toUpperCase() ?? (run.active ? "recording" : "judging"));
    // Omit the usual reason for a pass, so that the other reasons stand out.
    showText(reason, run.reason !== "no limit was broken" && run.reason);
    const lasted = run.ended && Date.parse(run.ended) - Date.parse(run.started);
    const length =
      typeof lasted !== "number" ? "" : ` · ${lasted < 10_000 ? `${(lasted / 1000).toFixed(1)} s` : formatAge(lasted)}`;
    setText(time, formatDateTime(new Date(run.started)) + length);
    links.hidden = run.verdict === null;
    plot.href = run.plot ?? "";
  }
  return { element, show };
}

function showTally() {
  const { passed = 0, failed = 0, incomplete = 0, unjudged = 0 } = state.tally ?? {};
  const judged = passed + failed + incomplete;
  find("#runs-tally").hidden = judged === 0;
  if (judged === 0) return;
  // Round down, so that 100% means that every run passed.
  setText(find("#runs-share"), `${Math.floor((1000 * passed) / judged) / 10}% passed`);
  const counts = [`${formatCount(passed)} of ${plural(judged, "run")}`];
  if (incomplete > 0) counts.push(`${formatCount(incomplete)} incomplete`);
  if (unjudged > 0) counts.push(`${formatCount(unjudged)} more unjudged`);
  setText(find("#runs-counts"), counts.join(" · "));
  find("#runs-tally").style.setProperty("--not-failed", `${(100 * (passed + incomplete)) / judged}%`);
  find("#runs-tally").style.setProperty("--share", `${(100 * passed) / judged}%`);
}

export function mountRuns() {
  const search = find("#runs-search", HTMLInputElement);
  const showRuns = keyedList(find("#run-list"), (/** @type {Run} */ run) => run.id, card);
  let limit = 0;
  /** @param {number} count */
  function list(count) {
    limit = count;
    update({ runsQuery: String(new URLSearchParams({ search: search.value, limit: String(limit) })) });
  }
  list(AT_A_TIME);
  search.addEventListener("input", () => list(AT_A_TIME));
  // A barcode scanner ends with Enter. Select the text, so that the next scan replaces it.
  search.addEventListener("keydown", (event) => event.key === "Enter" && search.select());
  onClick("#runs-more", () => list(Math.min(MOST_LISTED, 4 * limit)));

  watch(["bench", "onRuns"], () => {
    find("#tab-runs").hidden = !state.onRuns && !(state.bench?.recording && state.bench.can_control);
  });
  watch(["tally"], showTally);
  watch(["runs", "tally", "bench"], () => {
    showRuns(state.runs ?? []);
    const none = search.value ? "No run has such a name." : "No runs yet. Press Record, and give the unit’s name.";
    const locked =
      state.bench?.can_control === false && "Runs are shown only with the token. Press View only to give it.";
    showText(find("#runs-empty"), locked || (state.runs?.length === 0 && none));
    find("#runs-more").hidden = limit >= Math.min(MOST_LISTED, state.tally?.runs ?? 0);
  });
}
