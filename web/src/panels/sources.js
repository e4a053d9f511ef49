// The Sources panel, for diagnosing missing data: each source's state, its last lines and its rejected records.

import { performAction, controlButton } from "../controls/access.js";
import { factList, find, keyedList, make, setText, showText } from "../dom.js";
import { formatCount, plural } from "../format.js";
import { openSource } from "../setup/source.js";
import { consoleInput } from "../setup/console-input.js";
import { state, watch } from "../state.js";
import { wordList } from "./words.js";

/** @import { Conflict, SourceReport } from "../api-types.js" */

const KINDS = { udp: "UDP", serial: "Serial", stdin: "Input", mqtt: "MQTT", tcp: "TCP", modbus: "Modbus", can: "CAN" };

/** @param {string} title */
function logBox(title) {
  const text = make("pre", { tabIndex: 0 });
  const element = make("details", { open: true }, make("summary", {}, title), text);
  /** @param {string[]} entries Oldest first. */
  function show(entries) {
    element.hidden = entries.length === 0;
    setText(text, entries.join("\n"));
  }
  return { element, show };
}

/** @param {number} rate */
function perSecond(rate) {
  return `${rate < 10 ? Number(rate.toFixed(1)) : formatCount(Math.round(rate))} samples/s`;
}

/**
 * Describes the channels that the source `name` feeds together with another sender.
 * @param {string} name
 * @param {Conflict[]} conflicts
 */
function describeConflicts(name, conflicts) {
  const isOwn = (/** @type {string} */ sender) => sender === name || sender.endsWith(` on ${name}`);
  const own = conflicts.filter(({ senders }) => senders.some(isOwn));
  if (own.length === 0) return "";
  const [{ channel, senders }] = own;
  const more = own.length > 1 ? ` and ${plural(own.length - 1, "more channel")}` : "";
  const fix = senders.every(isOwn) ? "Give this source the prefix {peer}" : "Give one of them a prefix";
  return `${senders.join(" and ")} both feed ${channel}${more}, so their values are mixed. ${fix}.`;
}

/** @param {SourceReport} first */
function sourceCard({ name, kind, address }) {
  const pill = make("span", { className: "pill" });
  const [detail, conflict] = [make("p"), make("p", { className: "problem" })];
  const facts = make("dl");
  const showFacts = factList(facts);
  const [lines, rejects] = [logBox("Last lines"), logBox("Last rejected")];
  const words = wordList();
  let released = false;
  const toggle = controlButton("", () =>
    performAction(`api/sources/${released ? "take" : "release"}`, { source: name }),
  );
  const table = () => state.setup?.sources.find((source) => source.name === name);
  const changer = make("button", { onclick: () => openSource(table()) }, "Change…");
  const buttons = make("div", { className: "buttons" }, toggle, changer);
  const typing = consoleInput(name);
  const heading = make("h3", {}, make("span", {}, name === address ? `${KINDS[kind]} ${name}` : name), pill);
  const element = make(
    "li",
    {},
    heading,
    detail,
    conflict,
    facts,
    buttons,
    words.element,
    lines.element,
    typing,
    rejects.element,
  );

  /** @param {SourceReport} source */
  function show(source) {
    released = source.state === "released";
    element.className = source.state === "lost" ? "warning new" : source.state;
    setText(pill, source.state);
    showText(detail, source.detail);
    showText(conflict, describeConflicts(name, state.stats?.conflicts ?? []));
    showFacts({
      [KINDS[source.kind]]: name !== source.address && source.address,
      Format: source.format,
      Clock: source.clock,
      Rate: perSecond(source.rate),
      Samples: formatCount(source.samples),
      Rejected: source.rejected > 0 && formatCount(source.rejected),
      Dropped: source.dropped > 0 && formatCount(source.dropped),
    });
    toggle.hidden = source.kind !== "serial";
    changer.hidden = !table()?.keys;
    buttons.hidden = toggle.hidden && changer.hidden;
    typing.hidden = !table() || !["serial", "tcp"].includes(source.kind);
    setText(toggle, released ? "Retake the port" : "Release the port");
    toggle.title = released ? "" : "Closes the port, so that another program can flash the board";
    words.show(source.words);
    lines.show(source.lines);
    rejects.show(source.rejects.map(({ record, reason }) => `${record}\n  ↳ ${reason}`));
  }
  return { element, show };
}

export function mountSources() {
  const show = keyedList(find("#source-list"), (/** @type {SourceReport} */ source) => source.name, sourceCard);
  watch(["stats", "setup"], () => {
    show(state.stats?.sources ?? []);
    find("#sources-empty").hidden = state.stats?.sources.length !== 0;
  });
}
