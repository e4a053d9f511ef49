// A test's question, with its buttons and the keys Y and N. It is in the test's panel while that is beside the screen,
// and otherwise floats over the page.

import { controlButton, performAction } from "../controls/access.js";
import { find, intercept, isTyping, make, setText } from "../dom.js";
import { openPanel, PANEL_KEYS, state, watch } from "../state.js";
import { onTopLayer } from "./top-layer.js";

/** A letter answers only with no other key this long before it and after it. A scanner's or a word's letters do not. */
const QUIET_BEFORE_MS = 600;
const QUIET_AFTER_MS = 150;

/** @param {Record<string, HTMLElement | undefined>} buttons The button of each key. */
function listenToKeys(buttons) {
  let [lastKeyAt, timer] = [-Infinity, 0];
  intercept("keydown", (event) => {
    if (event.key === "Shift") return;
    clearTimeout(timer);
    const isAlone = event.timeStamp - lastKeyAt >= QUIET_BEFORE_MS && !event.repeat;
    lastKeyAt = event.timeStamp;
    const button = buttons[event.key?.toLowerCase()];
    const asked = state.tests?.running?.question?.number;
    const { target, ctrlKey, metaKey, altKey } = event;
    // The unit's field takes no text during a question.
    const isInUnitField = target instanceof Element && target.matches(".test-unit input");
    const isText = isInUnitField ? ctrlKey || metaKey || altKey : isTyping(event);
    if (!button || !isAlone || asked === undefined || isText) return;
    timer = setTimeout(() => asked === state.tests?.running?.question?.number && button.click(), QUIET_AFTER_MS);
  });
}

/** @param {HTMLElement} slot The question's place in the panel. */
export function mountQuestion(slot) {
  const [no, yes] = [false, true].map((yes) => {
    const label = yes ? "Yes" : "No";
    const button = controlButton(label, () =>
      performAction("api/tests/answer", { yes, question: Number(button.dataset.control) }),
    );
    return Object.assign(button, { type: "button", className: yes ? "primary" : "", title: `${label} (${label[0]})` });
  });
  const text = make("p", { id: "test-question-text", role: "alert" });
  const answers = make("div", { className: "buttons" }, no, yes);
  const card = make("div", { id: "test-question", role: "group", ariaLabel: "The test’s question" }, text, answers);
  listenToKeys({ n: no, y: yes });

  const place = onTopLayer((layer) => {
    const isBeside = openPanel() === "values" && find("#panel").offsetLeft > 0;
    const parent = layer === document.body && isBeside ? slot : layer;
    if (card.parentNode !== parent) parent.append(card);
  });
  addEventListener("resize", place);
  watch([...PANEL_KEYS, "tests", "bench"], () => {
    const question = state.tests?.running?.question;
    // A viewer who cannot answer reads the question on the screen.
    card.hidden = !question || !state.bench?.can_control;
    setText(text, question?.text ?? "");
    // The guard ignores a press that comes just after this has changed, and so was meant for the question before.
    no.dataset.control = yes.dataset.control = String(question?.number ?? "");
    if (card.hidden) return;
    place();
    // An alarm, or the list of steps, may have scrolled the panel.
    if (card.parentNode === slot && card.dataset.shown !== yes.dataset.control)
      card.scrollIntoView({ block: "nearest" });
    card.dataset.shown = yes.dataset.control;
  });
}
