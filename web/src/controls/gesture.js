// One gesture acts once, and only on a control that was there to be aimed at.
//
// Every element with `data-control` gets this rule, and needs nothing else. The attribute's value may name what the
// control acts on, which then counts as part of its meaning.

import { toast } from "./dialogs.js";

/** Longer than a double click may take, and than it takes to hold back a finger that is on its way. */
const SETTLE_MS = 600;
/** Presses this close to each other, and within `SETTLE_MS`, are one gesture. */
const FINGER_PX = 48;
/** A shift of less than this takes no control from under a pointer. */
const SHIFT_PX = 4;
/** Fields within a fieldset only hold what its form's button sends. */
const CONTROLS = "[data-control]:not(fieldset)";

/**
 * @typedef {object} Pose
 * @property {string} meaning
 * @property {number[] | null} onDisplay Its edges, or null while it cannot be pressed.
 * @property {number[]} onPage The same without scrolling, and then how far the page reaches.
 */

/** @typedef {{ pose: Pose, placedAt: number, meantAt: number, usedAt: number, timer?: number }} Track */

/** @type {WeakMap<Element, Track>} */
const tracks = new WeakMap();
/** The last press of a pointer. `isFirst` says that it began its gesture, and `hasActed` is the whole gesture's. */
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
 * @returns {Pose}
 */
function poseOf(control) {
  const meaning = `${control.getAttribute("data-control")} ${control.textContent}`;
  const { left, right, top, bottom, width } = control.getBoundingClientRect();
  const { visibility, pointerEvents } = getComputedStyle(control);
  const isShut = control.closest(":disabled, [inert], details:not([open])");
  if (width === 0 || isShut || visibility !== "visible" || pointerEvents === "none") {
    return { meaning, onDisplay: null, onPage: [] };
  }
  let [scrolled, reach] = [0, 0];
  for (let parent = control.parentElement; parent; parent = parent.parentElement) {
    scrolled += parent.scrollTop;
    reach += parent.scrollHeight - parent.clientHeight;
  }
  return { meaning, onDisplay: [left, right, top, bottom], onPage: [left, right, top + scrolled, reach] };
}

/**
 * The user's own scrolling is no move, nor is one that the browser makes up for by scrolling.
 * @param {Pose} before
 * @param {Pose} after
 */
function hasMoved(before, after) {
  if (!before.onDisplay || !after.onDisplay) return before.onDisplay !== after.onDisplay;
  /** @type {(from: number[], to: number[]) => boolean} */
  const differ = (from, to) => from.some((edge, index) => Math.abs(edge - to[index]) >= SHIFT_PX);
  return differ(before.onDisplay, after.onDisplay) && differ(before.onPage, after.onPage);
}

/**
 * Dims a control for as long as it would not act.
 * @param {Element} control
 * @param {Track} track
 */
function dim(control, track) {
  control.setAttribute("aria-disabled", "true");
  clearTimeout(track.timer);
  track.timer = setTimeout(() => control.removeAttribute("aria-disabled"), SETTLE_MS);
}

/** Notes each control that has appeared, moved or changed its meaning. */
function survey() {
  const now = performance.now();
  const poses = [...document.querySelectorAll(CONTROLS)].map((control) => ({ control, pose: poseOf(control) }));
  for (const { control, pose } of poses) {
    const known = tracks.get(control);
    const track = known ?? { pose, placedAt: now, meantAt: -Infinity, usedAt: -Infinity };
    if (hasMoved(track.pose, pose)) track.placedAt = now;
    if (track.pose.meaning !== pose.meaning) track.meantAt = now;
    if (track.placedAt === now || track.meantAt === now) dim(control, track);
    tracks.set(control, Object.assign(track, { pose }));
  }
}

/**
 * Whether this use of a control may act. The user is told if a whole gesture has come to nothing.
 * @param {Element} control
 * @param {Event} event
 * @param {boolean} byPointer A key finds its control wherever that is.
 */
function admit(control, event, byPointer) {
  survey();
  const track = tracks.get(control);
  if (!track) return false;
  const aimedAt = (byPointer ? press.at : event.timeStamp) - SETTLE_MS;
  const isRepeat = track.usedAt > aimedAt || (byPointer && press.hasActed);
  const isSteady = track.meantAt <= aimedAt && (!byPointer || (press.isFirst && track.placedAt <= aimedAt));
  if (!isRepeat && !isSteady) toast("Nothing was done: the page had just changed. Look, and press again.", "failed");
  if (!isRepeat && isSteady) {
    track.usedAt = event.timeStamp;
    press.hasActed ||= byPointer;
  }
  dim(control, track);
  return !isRepeat && isSteady;
}

/**
 * Listens ahead of the whole page.
 * @template {keyof WindowEventMap} Type
 * @param {Type} type
 * @param {(event: WindowEventMap[Type]) => void} listener
 */
function intercept(type, listener) {
  addEventListener(type, listener, { capture: true });
}

/** @param {Event} event */
function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

function followLayout() {
  let isDue = false;
  function surveySoon() {
    if (isDue) return;
    isDue = true;
    requestAnimationFrame(() => {
      isDue = false;
      survey();
    });
  }
  new MutationObserver(surveySoon).observe(document.body, { subtree: true, childList: true, attributes: true });
  intercept("resize", surveySoon);
  intercept("scroll", surveySoon);
  survey();
}

function followPointers() {
  intercept("pointerdown", (event) => {
    const { clientX: x, clientY: y, timeStamp: at } = event;
    const isFirst = at - press.endedAt >= SETTLE_MS || Math.hypot(x - press.x, y - press.y) > FINGER_PX;
    press = { x, y, at, endedAt: at, isFirst, hasActed: !isFirst && press.hasActed };
    awaitsClick = true;
    const control = controlOf(event);
    pressed = control && { control, value: control instanceof HTMLInputElement ? control.value : undefined };
  });
  intercept("pointerup", (event) => (press.endedAt = event.timeStamp));
}

/** Buttons act when they are clicked, and a form's also on Enter in one of its fields. */
function guardButtons() {
  intercept("click", (event) => {
    const control = controlOf(event);
    const byPointer = awaitsClick && event.detail > 0;
    if (byPointer) awaitsClick = false;
    if (control && !control.matches("input, select") && !admit(control, event, byPointer)) swallow(event);
  });
  intercept("keydown", (event) => {
    if (event.repeat && event.key === "Enter" && !(event.target instanceof HTMLTextAreaElement)) swallow(event);
  });
}

/** Sliders, number boxes and switches act on `change`. A held key sends one, when it is let go. */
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
      swallow(event);
    } else if (pressed?.control === control && !admit(control, event, true)) {
      if (control.type === "checkbox") control.checked = !control.checked;
      control.value = pressed.value ?? "";
      swallow(event);
    }
    if (pressed?.control === control) pressed = null;
  });
}

export function guardControls() {
  followLayout();
  followPointers();
  guardButtons();
  guardInputs();
}
