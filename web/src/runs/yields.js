// The figures at the top of the Runs tab: both yields, the verdicts, and the limits that fail most.

import { find, make, setText, showText } from "../dom.js";
import { formatCount, plural } from "../format.js";
import { measurementTitle, percentage } from "./words.js";

/** @import { RunsSummary, RunTally } from "../api-types.js" */

const FAILURES_SHOWN = 5;

/**
 * Fills a tile, whose bar is green up to `passed`, amber up to `notFailed` and then red.
 * @type {(id: string, figure: string, detail: string, counts: { passed: number, notFailed?: number, of: number }) => void}
 */
function showTile(id, figure, detail, { passed, notFailed = passed, of }) {
  const tile = find(id);
  setText(find(`${id} strong`), figure);
  setText(find(`${id} p`), detail);
  tile.classList.toggle("unrated", of === 0);
  tile.style.setProperty("--passed", `${(100 * passed) / (of || 1)}%`);
  tile.style.setProperty("--not-failed", `${(100 * notFailed) / (of || 1)}%`);
}

/** @param {RunTally} tally */
export function showTally({ runs, passed, failed, incomplete, unjudged }) {
  const counts = Object.entries({ passed, failed, incomplete, unjudged }).filter(([, count]) => count > 0);
  const detail = counts.map(([word, count]) => `${formatCount(count)}\u00a0${word}`).join(" · ");
  showTile("#runs-tally", formatCount(runs), detail, {
    passed,
    notFailed: passed + incomplete,
    of: passed + incomplete + failed,
  });
}

/** @param {RunsSummary} summary */
export function showYields({ units, unnamed, pending, passed_first, passed_finally, failures }) {
  for (const [id, passed] of Object.entries({ "#first-yield": passed_first, "#final-yield": passed_finally })) {
    const detail = units > 0 ? `${formatCount(passed)} of ${plural(units, "unit")}` : "No named run has been judged";
    showTile(id, units > 0 ? percentage(passed, units) : "–", detail, { passed, of: units });
  }
  const bars = failures.slice(0, FAILURES_SHOWN).map((failure) => {
    const title = [measurementTitle(failure), failure.limit].filter(Boolean).join(" · ");
    const item = make("li", { title }, make("bdi", {}, title), make("b", {}, formatCount(failure.count)));
    item.style.setProperty("--share", `${(100 * failure.count) / failures[0].count}%`);
    return item;
  });
  find("#runs-failures ol").replaceChildren(...bars);
  const more = failures.length - bars.length;
  showText(
    find("#runs-failures p"),
    bars.length === 0 ? "No limit was broken" : more > 0 && `And ${formatCount(more)} more`,
  );
  const remarks = [
    unnamed > 0 && `Yields and measurements leave out ${plural(unnamed, "run")} without a name.`,
    pending > 0 && `Still reading ${plural(pending, "run")}.`,
  ];
  showText(find("#runs-remark"), remarks.filter(Boolean).join(" "));
}
