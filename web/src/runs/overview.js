// The Runs tab's first page: the filters, and the figures, the table and the charts of the runs that they select.

import { navigate } from "../address.js";
import { getJson } from "../api.js";
import { find, keyedList, onClick, showText } from "../dom.js";
import { formatCount } from "../format.js";
import { DAY, rfc3339 } from "../history/times.js";
import { state, update, watch } from "../state.js";
import { mountMeasurements } from "./measurements.js";
import { MAX_COMPARED } from "./page.js";
import { mountEnvelope } from "./envelope.js";
import { fetchOutline } from "./requests.js";
import { addSelectionAction, mountSelection, tickedRuns, watchSelection } from "./selection.js";
import { mountTable } from "./table.js";
import { addressOfRuns } from "./words.js";
import { showTally, showYields } from "./yields.js";

/** @import { RunsSummary } from "../api-types.js" */

const AT_A_TIME = 50;
const MOST_LISTED = 2000;
const COUNTS = /** @type {const} */ ({
  "": "runs",
  pass: "passed",
  fail: "failed",
  incomplete: "incomplete",
  unjudged: "unjudged",
});

/**
 * Returns the time at which a date field's day begins or ends in the viewer's time zone, or "" if it has none.
 * @param {HTMLInputElement} field
 * @param {boolean} isEnd
 */
function dayBound({ value }, isEnd) {
  const noon = new Date(`${value}T12:00`).getTime() + (isEnd ? DAY : 0);
  // A half-typed year such as 0002 is a valid date too.
  return noon > 0 && value.length === 10 ? rfc3339(new Date(noon).setHours(0)) : "";
}

/** Loads the summary whenever the selected runs have changed, which the tally shows. */
function followSummary() {
  const failed = (/** @type {Error} */ error) => {
    showText(find("#runs-remark"), `The figures are out of date: ${error.message}`);
    loaded = "";
  };
  const showMeasurements = mountMeasurements(failed);
  const tests = find("#runs-test", HTMLSelectElement);
  const showTests = keyedList(tests, String, (name) => ({ element: new Option(name || "All tests", name) }));
  let [loaded, isBusy] = ["", false];
  watch(["tally"], async () => {
    const [filter, wanted] = [state.runsFilter, JSON.stringify([state.runsFilter, state.tally])];
    if (!state.tally || isBusy || wanted === loaded) return;
    [loaded, isBusy] = [wanted, true];
    /** @type {RunsSummary | void} */
    const summary = await getJson(`api/runs/summary?${filter}`).catch(failed);
    if (summary) {
      if (summary.pending > 0) loaded = "";
      showYields(summary);
      showTests(["", ...new Set([...summary.tests, tests.value].filter(Boolean))]);
      tests.hidden = tests.length < 2;
      await showMeasurements(summary.measurements, filter);
    }
    isBusy = false;
  });
}

export function mountOverview() {
  const [search, from, to] = ["search", "from", "to"].map((id) => find(`#runs-${id}`, HTMLInputElement));
  const [test, verdict] = ["test", "verdict"].map((id) => find(`#runs-${id}`, HTMLSelectElement));
  let [limit, sort] = [AT_A_TIME, "-started"];
  /** @param {Record<string, string>} values */
  const queryOf = (values) => String(new URLSearchParams(Object.entries(values).filter(([, value]) => value)));

  /** @param {number} count */
  function list(count) {
    limit = count;
    const filter = { search: search.value, test: test.value, from: dayBound(from, false), to: dayBound(to, true) };
    // The verdict filters only the table, since the yield of the failed runs would mean nothing.
    const listed = { ...filter, verdict: verdict.value };
    update({ runsFilter: queryOf(filter), runsQuery: queryOf({ ...listed, sort, limit: String(limit) }) });
    find("#runs-csv", HTMLAnchorElement).href = `api/runs.csv?${queryOf(listed)}`;
  }
  list(AT_A_TIME);
  for (const field of [search, from, to, test, verdict]) field.addEventListener("input", () => list(AT_A_TIME));
  // A barcode scanner ends with Enter. Select the text, so that the next scan replaces it.
  search.addEventListener("keydown", (event) => event.key === "Enter" && search.select());
  onClick("#runs-more", () => list(Math.min(MOST_LISTED, 4 * limit)));

  mountSelection();
  addSelectionAction(
    "Compare",
    ({ length }) => (length < 2 || length > MAX_COMPARED) && `Tick 2 to ${MAX_COMPARED} runs`,
    (runs) => navigate(addressOfRuns(runs.map(({ id }) => id))),
  );
  // A run's first plot has to play its recording, which can happen while the others are being ticked.
  const prepared = new Set();
  watchSelection(() => {
    for (const { id } of tickedRuns().length <= MAX_COMPARED ? tickedRuns() : []) {
      if (!prepared.has(id)) fetchOutline(id).catch(() => {});
      prepared.add(id);
    }
  });
  mountEnvelope();
  const showTable = mountTable((key) => {
    sort = key;
    list(limit);
  });
  watch(["runs", "tally"], () => {
    const { runs, tally } = state;
    if (!runs || !tally) return;
    showTable(runs, sort);
    showTally(tally);
    const isFiltered = Boolean(state.runsFilter || verdict.value);
    const count = tally[COUNTS[/** @type {keyof typeof COUNTS} */ (verdict.value)]];
    const none = isFiltered ? "No run fits these filters." : "No runs yet. Press Record, and give the unit’s name.";
    const some = runs.length < count && runs.length === limit && `${formatCount(limit)} of ${formatCount(count)} runs`;
    showText(find("#runs-count"), runs.length === 0 ? none : some);
    find("#runs-more").hidden = !some || limit === MOST_LISTED;
    find("#runs-overview").classList.toggle("blank", tally.runs === 0 && !isFiltered);
  });
  followSummary();
}
