// Guards against accidental presses. A double click acts once, and a press is ignored if its control has only just
// appeared, moved or changed its label, because the user was then aiming at something else.
//
// The guard applies to every element with `data-control`. The attribute's value may name what the control acts on, and
// a change of that value counts as a change of label. A control that also has `data-harmless` is exempt: it sends
// nothing to the rig, and a stray press on it is easily taken back.
//
// The page shows when a press would be ignored: a control has `aria-disabled` until it has settled, and the root element
// has `data-gesture` for as long as another press nearby would count as part of the last gesture.

import { intercept, oncePerFrame, suppress } from "../dom.js";
import { toast } from "./dialogs.js";
import { guardFocus } from "./focus.js";
import { guardSlidersFromScrolling } from "./scroll-guard.js";

/** How long a control must be unchanged. It is longer than a double click, and than it takes to stop a moving finger. */
const SETTLE_MS = 600;
/** Presses this close to each other, and within `SETTLE_MS`, are one gesture. */
const FINGER_PX = 48;
/** A control that shifts by less than this does not count as moved. */
const SHIFT_PX = 4;
/** A fieldset has `data-control` only so that it gets disabled. Its fields send nothing, so they need no guard. */
const CONTROLS = "[data-control]:not(fieldset, [data-harmless])";

/**
 * @typedef {object} Layout
 * @property {string} label Its label and its `data-control` value.
 * @property {number[] | null} inViewport Its edges in the viewport, or null while it cannot be pressed.
 * @property {number[]} onPage Its left, right and top edges with scrolling taken out, and the scrollable distance.
 */

/** @typedef {{ layout: Layout, movedAt: number, relabeledAt: number, usedAt: number, timer?: number }} ControlState */

/** @type {WeakMap<Element, ControlState>} */
const controlStates = new WeakMap();
/** The last pointer press. `isFirst` says that it began a gesture, and `hasActed` that a press of that gesture acted. */
let press = { x: 0, y: 0, at: -Infinity, endedAt: -Infinity, isFirst: true, hasActed: false };
/** A click that follows no press comes from a key or a screen reader. */
let awaitsClick = false;
/** The control that a pointer is pressing, and the value that it had. @type {{ control: Element, value?: string } | null} */
let pressed = null;

/** @param {Event} event */
function controlOf({ target }) {
  return target instanceof Element ? (target.closest("label")?.control ?? target).closest(CONTROLS) : null;
}

/**
 * @param {Element} control
 * @returns {Layout}
 */
function layoutOf(control) {
  const label = `${control.getAttribute("data-control")} ${control.textContent}`;
  const { left, right, top, bottom, width } = control.getBoundingClientRect();
  const { visibility, pointerEvents } = getComputedStyle(control);
  const isUnreachable = control.closest(":disabled, [inert], details:not([open])");
  if (width === 0 || isUnreachable || visibility !== "visible" || pointerEvents === "none") {
    return { label, inViewport: null, onPage: [] };
  }
  let [scrolled, reach] = [0, 0];
  for (let parent = control.parentElement; parent; parent = parent.parentElement) {
    scrolled += parent.scrollTop;
    reach += parent.scrollHeight - parent.clientHeight;
  }
  return { label, inViewport: [left, right, top, bottom], onPage: [left, right, top + scrolled, reach] };
}

/**
 * Whether a control has moved. The user's own scrolling does not count, nor does a layout shift that the browser's
 * scroll anchoring cancels.
 * @param {Layout} before
 * @param {Layout} after
 */
function hasMoved(before, after) {
  if (!before.inViewport || !after.inViewport) return before.inViewport !== after.inViewport;
  /** @type {(from: number[], to: number[]) => boolean} */
  const differ = (from, to) => from.some((edge, index) => Math.abs(edge - to[index]) >= SHIFT_PX);
  return differ(before.inViewport, after.inViewport) && differ(before.onPage, after.onPage);
}

/**
 * Dims a control for as long as it would not act.
 * @param {Element} control
 * @param {ControlState} controlState
 */
function dim(control, controlState) {
  control.setAttribute("aria-disabled", "true");
  clearTimeout(controlState.timer);
  controlState.timer = setTimeout(() => control.removeAttribute("aria-disabled"), SETTLE_MS);
}

/** Records the time at which each control appears, moves or changes its label. */
function scanControls() {
  const now = performance.now();
  const layouts = [...document.querySelectorAll(CONTROLS)].map((control) => ({ control, layout: layoutOf(control) }));
  for (const { control, layout } of layouts) {
    const known = controlStates.get(control);
    const controlState = known ?? { layout, movedAt: now, relabeledAt: -Infinity, usedAt: -Infinity };
    if (hasMoved(controlState.layout, layout)) controlState.movedAt = now;
    if (controlState.layout.label !== layout.label) controlState.relabeledAt = now;
    if (controlState.movedAt === now || controlState.relabeledAt === now) dim(control, controlState);
    controlStates.set(control, Object.assign(controlState, { layout }));
  }
}

/**
 * Decides whether this use of a control may act. A repeat is dropped silently; any other refusal is shown as a toast.
 * @param {Element} control
 * @param {Event} event
 * @param {boolean} byPointer False for the keyboard, which reaches a control even if it has moved.
 */
function mayAct(control, event, byPointer) {
  scanControls();
  const controlState = controlStates.get(control);
  if (!controlState) return false;
  const aimedAt = (byPointer ? press.at : event.timeStamp) - SETTLE_MS;
  const isRepeat = controlState.usedAt > aimedAt || (byPointer && press.hasActed);
  const isSteady =
    controlState.relabeledAt <= aimedAt && (!byPointer || (press.isFirst && controlState.movedAt <= aimedAt));
  if (!isRepeat && !isSteady) toast("Nothing was done: the page had just changed. Look, and press again.", "failed");
  if (!isRepeat && isSteady) {
    controlState.usedAt = event.timeStamp;
    press.hasActed ||= byPointer;
  }
  dim(control, controlState);
  return !isRepeat && isSteady;
}

function followLayout() {
  const scheduleScan = oncePerFrame(scanControls);
  new MutationObserver(scheduleScan).observe(document.body, { subtree: true, childList: true, attributes: true });
  intercept("resize", scheduleScan);
  intercept("scroll", scheduleScan);
  scanControls();
}

function followPointers() {
  let timer = 0;
  /** @param {number} endedAt The time of the last pointer event, from which the gesture lasts `SETTLE_MS`. */
  function extendGesture(endedAt) {
    const root = document.documentElement;
    press.endedAt = endedAt;
    root.dataset.gesture = "";
    clearTimeout(timer);
    timer = setTimeout(() => delete root.dataset.gesture, endedAt + SETTLE_MS - performance.now());
  }
  intercept("pointerdown", (event) => {
    const { clientX: x, clientY: y, timeStamp: at } = event;
    const isFirst = at - press.endedAt >= SETTLE_MS || Math.hypot(x - press.x, y - press.y) > FINGER_PX;
    press = { x, y, at, endedAt: at, isFirst, hasActed: !isFirst && press.hasActed };
    extendGesture(at);
    awaitsClick = true;
    const control = controlOf(event);
    pressed = control && { control, value: control instanceof HTMLInputElement ? control.value : undefined };
  });
  intercept("pointerup", (event) => extendGesture(event.timeStamp));
}

/** Guards buttons. Enter in a form's field also arrives here, as a click on the form's submit button. */
function guardButtons() {
  intercept("click", (event) => {
    const control = controlOf(event);
    const byPointer = awaitsClick && event.detail > 0;
    if (byPointer) awaitsClick = false;
    if (control && !control.matches("input, select") && !mayAct(control, event, byPointer)) suppress(event);
  });
  intercept("keydown", (event) => {
    if (event.repeat && event.key === "Enter" && !(event.target instanceof HTMLTextAreaElement)) suppress(event);
  });
}

/** Guards sliders, number boxes and checkboxes, which act on `change`. A held key causes one `change`, on release. */
function guardInputs() {
  /** @type {{ changed?: Element } | null} */
  let key = null;
  function letGo() {
    const changed = key?.changed;
    key = null;
    changed?.dispatchEvent(new Event("change", { bubbles: true }));
  }
  intercept("keydown", () => {
    key ??= {};
    pressed = null;
  });
  for (const type of /** @type {const} */ (["keyup", "blur", "pointerdown"])) intercept(type, letGo);
  intercept("change", (event) => {
    const control = controlOf(event);
    if (!(control instanceof HTMLInputElement)) return;
    if (key) {
      key.changed = control;
      suppress(event);
    } else if (pressed?.control === control && !mayAct(control, event, true)) {
      if (control.type === "checkbox") control.checked = !control.checked;
      control.value = pressed.value ?? "";
      suppress(event);
    }
    if (pressed?.control === control) pressed = null;
  });
}

export function guardControls() {
  followLayout();
  followPointers();
  guardSlidersFromScrolling();
  guardFocus();
  guardButtons();
  guardInputs();
}
