// The moment at which compared runs are aligned: their start, a step, a command, or an expression turning true.
//
// An alignment is written as in the URL: "", `step:NAME`, `command:NAME` or `when:EXPRESSION`.

import { find, make } from "../dom.js";
import { fetchTrigger } from "./requests.js";

/** @import { RunOutline } from "../api-types.js" */

/** @param {string} alignment */
const parse = (alignment) => /** @type {string[]} */ (/^(\w*):?(.*)$/s.exec(alignment)).slice(1);

/**
 * Returns the time from a run's start to its first such moment, or null if it has none.
 * @param {string} alignment
 * @param {string} id
 * @param {string} reference The run whose units an expression is in.
 * @param {RunOutline} outline
 * @returns {Promise<number | null>}
 */
export async function offsetOf(alignment, id, reference, { steps, commands }) {
  const [kind, text] = parse(alignment);
  if (text === "") return 0;
  if (kind !== "when")
    return (kind === "step" ? steps : commands).find(({ name }) => name === text)?.elapsed_ms ?? null;
  return (await fetchTrigger(id, reference, text)).elapsed_ms;
}

/**
 * @param {(alignment: string) => void} choose
 * @returns {(alignment: string, outlines: RunOutline[]) => void}
 */
export function mountAlignment(choose) {
  const [select, expression] = [find("#align", HTMLSelectElement), find("#align-when", HTMLInputElement)];
  const changed = () => choose(select.value === "when:" ? `when:${expression.value.trim()}` : select.value);
  expression.addEventListener("change", changed);
  select.addEventListener("change", () => {
    expression.hidden = select.value !== "when:";
    if (!expression.hidden) expression.focus();
    changed();
  });
  return (alignment, outlines) => {
    /** @type {(label: string, kind: string, marks: { name: string }[]) => HTMLElement[]} */
    const group = (label, kind, marks) => {
      const options = [...new Set(marks.map(({ name }) => name))].map((name) => new Option(name, `${kind}:${name}`));
      return options.length > 0 ? [make("optgroup", { label }, ...options)] : [];
    };
    select.replaceChildren(
      new Option("the start", ""),
      ...group(
        "A step",
        "step",
        outlines.flatMap(({ steps }) => steps),
      ),
      ...group(
        "A command",
        "command",
        outlines.flatMap(({ commands }) => commands),
      ),
      new Option("an expression", "when:"),
    );
    const [kind, text] = parse(alignment);
    select.value = kind === "when" ? "when:" : alignment;
    expression.hidden = kind !== "when";
    if (kind === "when") expression.value = text;
  };
}
