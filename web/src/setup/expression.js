// A field for an expression, which the daemon checks as it is typed.

import { post } from "../api.js";
import { make } from "../dom.js";
import { number } from "../format.js";
import { text } from "./fields.js";

const PAUSE_MS = 200;

/**
 * @param {string} label
 * @param {string} hint
 * @param {() => string | null} [computes] Returns the channel that the expression computes. Omit it for a condition.
 */
export function expression(label, hint, computes) {
  const field = text(label, { hint, className: "code" });
  const verdict = make("p", { className: "verdict", role: "status" });
  let timer = 0;

  async function check() {
    const typed = field.input.value;
    const answer = typed.trim()
      ? await post("api/expression", { text: typed, computes: computes?.() }).catch(() => null)
      : null;
    if (typed === field.input.value) show(answer);
  }

  /** @param {{ error?: string, warning?: string, value?: number | null } | null} answer */
  function show(answer) {
    const { error, warning, value = null } = answer ?? {};
    const now = value === null ? "It can be read" : `Now ${computes ? number(value) : value !== 0}`;
    verdict.textContent = error ?? warning ?? (answer ? now : "");
    verdict.className = `verdict ${error ? "alarm" : warning ? "warning" : ""}`;
    field.input.ariaInvalid = String(Boolean(error));
  }

  field.input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(check, PAUSE_MS);
  });
  return {
    ...field,
    element: make("div", { className: "wide" }, field.element, verdict),
    /** @param {any} value */
    set(value) {
      field.set(value);
      show(null);
    },
  };
}
