// An input line that sends text to a source, like a serial monitor, with a history on the arrow keys.

import { performAction, controlButton } from "../controls/access.js";
import { postInOrder } from "../controls/command-queue.js";
import { make } from "../dom.js";
import { ENDINGS, LINE_ENDS } from "./command.js";

const LINES_KEPT = 50;

/** @param {string} source */
export function consoleInput(source) {
  const input = make("input", {
    placeholder: "Type to it",
    ariaLabel: `Type to ${source}`,
    autocapitalize: "off",
    spellcheck: false,
  });
  const ending = make(
    "select",
    { ariaLabel: "Send it as" },
    ...ENDINGS.map(([value, words]) => make("option", { value }, words)),
  );
  const form = make(
    "form",
    { className: "typing", autocomplete: "off" },
    input,
    ending,
    controlButton("Send", () => {}),
  );
  /** Newest first. @type {string[]} */
  let sent = [];
  let recalled = -1;

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const line = input.value;
    const message = ending.value === "hex" ? { hex: line } : { text: line + LINE_ENDS[ending.value] };
    [input.value, recalled] = ["", -1];
    sent = [line, ...sent.filter((other) => other !== line)].slice(0, LINES_KEPT);
    if (!(await performAction("api/sources/send", { source, ...message }, `Sent to ${source}: ${line}`, postInOrder)))
      input.value ||= line;
  });
  input.addEventListener("keydown", (event) => {
    const step = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    recalled = Math.max(-1, Math.min(sent.length - 1, recalled + step));
    input.value = sent[recalled] ?? "";
  });
  return form;
}
