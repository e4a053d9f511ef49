// Moves one thing to one of several places, by mouse, finger or keyboard.

import { find, make } from "../dom.js";

/** @typedef {{ left: number, top: number, width: number, height: number }} Box */
/** @typedef {{ box: () => Box, words: string, drop: () => unknown }} Place */

/**
 * @typedef {object} Load
 * @property {string} label
 * @property {HTMLElement | null} row What stands for it in the list.
 * @property {Place[]} places Those in the list, from the top down.
 * @property {number} start The index of its own.
 * @property {(event: PointerEvent) => Place | undefined} [elsewhere] A place outside the list.
 */

/** A press that moves less than this is a click. */
const DRAG_PX = 5;
/** Within this of an edge the list scrolls. */
const EDGE_PX = 56;

let isLifted = false;

/** The list must hold still meanwhile. */
export function isDragging() {
  return isLifted;
}

/** @param {string} words */
function say(words) {
  find("#arrange-status").textContent = words;
}

/** @param {Load} load */
function lift({ label, row, places, start }) {
  const marker = make("div", { className: "drop-marker", hidden: true });
  const listeners = new AbortController();
  /** @type {Place | undefined} */
  let place;
  document.body.append(marker);
  row?.classList.add("lifted");
  isLifted = true;

  /** @param {boolean} drops */
  function end(drops) {
    listeners.abort();
    marker.remove();
    row?.classList.remove("lifted");
    isLifted = false;
    const target = drops && place !== places[start] ? place : undefined;
    say(target ? `Dropped ${label} ${target.words}.` : `${label} stays where it was.`);
    target?.drop();
  }
  /**
   * Listens ahead of the whole page until the end.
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
  /** @param {Place | undefined} at */
  function point(at) {
    place = at;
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
 * @param {number} share Of the way that brings it back inside.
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
 * @param {Load} load
 */
function follow(press, load) {
  const { point, end, on, signal } = lift(load);
  const ghost = make("div", { className: "drag-ghost" }, load.label);
  document.body.append(ghost);
  signal.addEventListener("abort", () => ghost.remove());
  let last = press;
  function aim() {
    const { clientX: x, clientY: y } = last;
    ghost.style.translate = `${x}px ${y}px`;
    const list = find("#panel").getBoundingClientRect();
    if (x < list.left || y < list.top) return point(load.elsewhere?.(last));
    const distances = load.places.map((place) => Math.abs(place.box().top - y));
    point(load.places[distances.indexOf(Math.min(...distances))]);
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
    // The release is no click on what lies under it.
    addEventListener("click", (click) => click.stopPropagation(), { capture: true, signal: AbortSignal.timeout(0) });
  });
}

/**
 * Starts to drag once a press has moved.
 * @param {PointerEvent} press
 * @param {() => Load | null} makeLoad
 */
export function dragFrom(press, makeLoad) {
  if (press.button !== 0 || isLifted) return;
  const waiting = new AbortController();
  const options = { signal: waiting.signal };
  addEventListener("pointerup", () => waiting.abort(), options);
  addEventListener("pointercancel", () => waiting.abort(), options);
  addEventListener(
    "pointermove",
    (event) => {
      if (Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) < DRAG_PX) return;
      waiting.abort();
      const load = makeLoad();
      if (load) follow(event, load);
    },
    options,
  );
}

/** @param {Load} load */
function steer(load) {
  const { point, end, on } = lift(load);
  let index = load.start;
  point(load.places[index]);
  say(`Lifted ${load.label}. The arrow keys move it, Space drops it, and Escape leaves it.`);
  on("pointerdown", () => end(false));
  on("focusout", () => end(false));
  on("keydown", (event) => {
    const step = { ArrowUp: -1, ArrowDown: 1, Home: -Infinity, End: Infinity }[event.key];
    const drops = event.key === " " || event.key === "Enter";
    if (step === undefined && !drops) return;
    event.preventDefault();
    event.stopPropagation();
    if (step === undefined) return event.repeat || end(true);
    index = Math.max(0, Math.min(load.places.length - 1, index + step));
    scrollToward(load.places[index].box().top, 1);
    point(load.places[index]);
    say(load.places[index].words);
  });
}

/**
 * The handle of a row. A mouse may take the whole row, but a finger on the rest of it scrolls.
 * @param {HTMLElement} row
 * @param {() => Load | null} makeLoad
 */
export function handleFor(row, makeLoad) {
  const handle = make("button", { className: "icon handle", title: "Drag it, or press Space and the arrow keys" });
  row.addEventListener("pointerdown", (event) => {
    if (event.pointerType === "mouse" || handle.contains(/** @type {Node} */ (event.target))) dragFrom(event, makeLoad);
  });
  handle.addEventListener("keydown", (event) => {
    const load = (event.key === " " || event.key === "Enter") && !event.repeat && makeLoad();
    if (!load) return;
    event.preventDefault();
    steer(load);
  });
  return handle;
}
