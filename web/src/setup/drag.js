// Drag and drop by mouse, touch or keyboard. The caller supplies the dragged item and its drop targets.

import { find, make } from "../dom.js";

/** @typedef {{ left: number, top: number, width: number, height: number }} Box */
/** @typedef {{ box: () => Box, words: string, drop: () => unknown }} DropTarget */

/**
 * @typedef {object} Draggable
 * @property {string} label
 * @property {HTMLElement | null} row Its row in the list.
 * @property {DropTarget[]} targets The drop targets in the list, from top to bottom.
 * @property {number} start The index of the target at its current position.
 * @property {(event: PointerEvent) => DropTarget | undefined} [targetOutside] Finds a drop target outside the list.
 */

/** A press that moves less than this is a click. */
const DRAG_PX = 5;
/** The list scrolls while the pointer is within this distance of its edge. */
const EDGE_PX = 56;

let isActive = false;

/** Whether a drag is in progress. The list must not be re-rendered during one. */
export function isDragging() {
  return isActive;
}

/**
 * Announces `words` to screen readers.
 * @param {string} words
 */
function announce(words) {
  find("#arrange-status").textContent = words;
}

/**
 * Begins a drag, and returns the operations that the pointer and keyboard handlers share.
 * @param {Draggable} item
 */
function beginDrag({ label, row, targets, start }) {
  const marker = make("div", { className: "drop-marker", hidden: true });
  const listeners = new AbortController();
  /** @type {DropTarget | undefined} */
  let dropTarget;
  document.body.append(marker);
  row?.classList.add("lifted");
  isActive = true;

  /** @param {boolean} drops */
  function end(drops) {
    listeners.abort();
    marker.remove();
    row?.classList.remove("lifted");
    isActive = false;
    const target = drops && dropTarget !== targets[start] ? dropTarget : undefined;
    announce(target ? `Dropped ${label} ${target.words}.` : `${label} stays where it was.`);
    target?.drop();
  }
  /**
   * Listens in the capture phase until the drag ends.
   * @template {keyof WindowEventMap} Type
   * @param {Type} type
   * @param {(event: WindowEventMap[Type]) => void} listener
   */
  function on(type, listener) {
    addEventListener(type, listener, { capture: true, signal: listeners.signal });
  }
  on("keydown", (event) => {
    if (event.key !== "Escape") return;
    event.preventDefault();
    end(false);
  });
  /** @param {DropTarget | undefined} at */
  function point(at) {
    dropTarget = at;
    marker.hidden = !at;
    const box = at?.box();
    for (const side of /** @type {const} */ (["left", "top", "width", "height"]))
      marker.style[side] = `${box?.[side]}px`;
  }
  return { point, end, on, signal: listeners.signal };
}

/**
 * Scrolls the list when `y` is near or past its top or bottom.
 * @param {number} y
 * @param {number} share The fraction of the overshoot to scroll by.
 */
function scrollToward(y, share) {
  const panel = find("#panel");
  const isBeside = getComputedStyle(panel).overflowY !== "visible";
  const { top, bottom } = isBeside ? panel.getBoundingClientRect() : { top: 0, bottom: innerHeight };
  const beyond = Math.min(0, y - top - EDGE_PX) + Math.max(0, y - bottom + EDGE_PX);
  (isBeside ? panel : window).scrollBy(0, beyond * share);
}

/**
 * @param {PointerEvent} press
 * @param {Draggable} item
 */
function dragByPointer(press, item) {
  const { point, end, on, signal } = beginDrag(item);
  const ghost = make("div", { className: "drag-ghost" }, item.label);
  document.body.append(ghost);
  signal.addEventListener("abort", () => ghost.remove());
  let last = press;
  function aim() {
    const { clientX: x, clientY: y } = last;
    ghost.style.translate = `${x}px ${y}px`;
    const list = find("#panel").getBoundingClientRect();
    if (x < list.left || y < list.top) return point(item.targetOutside?.(last));
    const distances = item.targets.map((dropTarget) => Math.abs(dropTarget.box().top - y));
    point(item.targets[distances.indexOf(Math.min(...distances))]);
  }
  (function glide() {
    if (signal.aborted) return;
    if (last.clientX >= find("#panel").getBoundingClientRect().left) scrollToward(last.clientY, 0.25);
    aim();
    requestAnimationFrame(glide);
  })();
  on("pointermove", (event) => (last = event.pointerId === press.pointerId ? event : last));
  on("pointercancel", () => end(false));
  on("pointerup", (event) => {
    if (event.pointerId !== press.pointerId) return;
    last = event;
    aim();
    end(true);
    // Suppress the click that the release would cause on the element under the pointer.
    addEventListener("click", (click) => click.stopPropagation(), { capture: true, signal: AbortSignal.timeout(0) });
  });
}

/**
 * Starts a drag once the pressed pointer has moved by `DRAG_PX`.
 * @param {PointerEvent} press
 * @param {() => Draggable | null} makeDraggable
 */
export function dragFrom(press, makeDraggable) {
  if (press.button !== 0 || isActive) return;
  const waiting = new AbortController();
  const options = { signal: waiting.signal };
  addEventListener("pointerup", () => waiting.abort(), options);
  addEventListener("pointercancel", () => waiting.abort(), options);
  addEventListener(
    "pointermove",
    (event) => {
      if (Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) < DRAG_PX) return;
      waiting.abort();
      const item = makeDraggable();
      if (item) dragByPointer(event, item);
    },
    options,
  );
}

/** @param {Draggable} item */
function dragByKeyboard(item) {
  const { point, end, on } = beginDrag(item);
  let index = item.start;
  point(item.targets[index]);
  announce(`Lifted ${item.label}. The arrow keys move it, Space drops it, and Escape leaves it.`);
  on("pointerdown", () => end(false));
  on("focusout", () => end(false));
  on("keydown", (event) => {
    const step = { ArrowUp: -1, ArrowDown: 1, Home: -Infinity, End: Infinity }[event.key];
    const drops = event.key === " " || event.key === "Enter";
    if (step === undefined && !drops) return;
    event.preventDefault();
    event.stopPropagation();
    if (step === undefined) return event.repeat || end(true);
    index = Math.max(0, Math.min(item.targets.length - 1, index + step));
    scrollToward(item.targets[index].box().top, 1);
    point(item.targets[index]);
    announce(item.targets[index].words);
  });
}

/**
 * Creates a row's drag handle. A mouse can drag the whole row, but a finger only the handle, so that the list can still
 * be scrolled.
 * @param {HTMLElement} row
 * @param {() => Draggable | null} makeDraggable
 */
export function handleFor(row, makeDraggable) {
  const handle = make("button", { className: "icon handle", title: "Drag it, or press Space and the arrow keys" });
  row.addEventListener("pointerdown", (event) => {
    if (event.pointerType === "mouse" || handle.contains(/** @type {Node} */ (event.target)))
      dragFrom(event, makeDraggable);
  });
  handle.addEventListener("keydown", (event) => {
    const item = (event.key === " " || event.key === "Enter") && !event.repeat && makeDraggable();
    if (!item) return;
    event.preventDefault();
    dragByKeyboard(item);
  });
  return handle;
}
