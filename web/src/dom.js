// DOM helpers. They insert text only as text nodes, never as markup, so user-supplied text cannot inject HTML.

/**
 * Returns the element that matches `selector`, and throws if there is none of this type.
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} selector
 * @param {new () => T} [type]
 * @returns {T}
 */
export function find(selector, type) {
  const found = document.querySelector(selector);
  if (!(found instanceof (type ?? HTMLElement))) throw new Error(`the page has no ${selector}`);
  return /** @type {T} */ (found);
}

/**
 * Creates an element with properties and children.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {string} name The id of a symbol in icons.svg. */
export function icon(name) {
  const [svg, use] = ["svg", "use"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  use.setAttribute("href", `assets/icons.svg#${name}`);
  svg.ariaHidden = "true";
  svg.append(use);
  return svg;
}

/**
 * @param {string} selector
 * @param {() => unknown} action
 */
export function onClick(selector, action) {
  find(selector).addEventListener("click", () => action());
}

/**
 * The user's text selection. It is cached because `getSelection` forces a layout, which is too slow for every cell.
 * @type {Range | null}
 */
let selected = null;
document.addEventListener("selectionchange", () => {
  const selection = getSelection();
  selected = selection?.type === "Range" ? selection.getRangeAt(0) : null;
});

/**
 * Sets an element's text. Text that the user has selected is left unchanged, with the class `held`, so that it can be
 * copied.
 * @param {HTMLElement} element
 * @param {string} text
 */
export function setText(element, text) {
  const differs = element.textContent !== text;
  const held = differs && element.firstChild !== null && Boolean(selected?.intersectsNode(element.firstChild));
  element.classList.toggle("held", held);
  if (differs && !held) element.textContent = text;
}

/**
 * Shows an element with this text, or hides it when there is none.
 * @param {HTMLElement} element
 * @param {string | null | undefined | false} text
 */
export function showText(element, text) {
  element.hidden = !text;
  setText(element, text || "");
}

/**
 * Returns a function that renders a list in `parent`. Elements are reused by key from one call to the next, which
 * preserves the focus and the text selection.
 * @template Item
 * @param {HTMLElement} parent
 * @param {(item: Item) => string | number} keyOf
 * @param {(item: Item) => { element: HTMLElement, show?: (item: Item) => void }} create
 * @returns {(items: Item[]) => void}
 */
export function keyedList(parent, keyOf, create) {
  /** @type {Map<string | number, ReturnType<typeof create>>} */
  const rows = new Map();
  return (items) => {
    const wanted = new Map(items.map((item) => [keyOf(item), item]));
    for (const [key, row] of rows) {
      if (wanted.has(key)) continue;
      row.element.remove();
      rows.delete(key);
    }
    let next = parent.firstElementChild;
    for (const [key, item] of wanted) {
      const row = rows.get(key) ?? create(item);
      rows.set(key, row);
      row.show?.(item);
      if (row.element === next) next = next.nextElementSibling;
      else parent.insertBefore(row.element, next);
    }
  };
}

/**
 * Returns a function that shows terms and their values in a `<dl>`, leaving out those with no value.
 * @param {HTMLElement} parent
 * @returns {(facts: Record<string, string | null | false>) => void}
 */
export function factList(parent) {
  const show = keyedList(
    parent,
    (/** @type {[string, string | null | false]} */ [term]) => term,
    ([term]) => {
      const value = make("dd");
      return { element: make("div", {}, make("dt", {}, term), value), show: ([, text]) => setText(value, text || "") };
    },
  );
  return (facts) => show(Object.entries(facts).filter(([, text]) => text));
}

/**
 * Saves `content` as a downloaded file.
 * @param {string} name
 * @param {Blob} content
 */
export function download(name, content) {
  const href = URL.createObjectURL(content);
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Listens in the capture phase, before any listener on an element.
 * @template {keyof WindowEventMap} Type
 * @param {Type} type
 * @param {(event: WindowEventMap[Type]) => void} listener
 */
export function intercept(type, listener) {
  addEventListener(type, listener, { capture: true });
}

/**
 * Keeps an event from the browser and from every later listener.
 * @param {Event} event
 */
export function suppress(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/**
 * Whether a key was typed into a field or a dialog, or with a modifier, so that it is no shortcut of the page.
 * @param {KeyboardEvent} event
 */
export function isTyping({ target, ctrlKey, metaKey, altKey }) {
  const isInField = target instanceof Element && target.closest("input, select, textarea, dialog") !== null;
  return ctrlKey || metaKey || altKey || isInField;
}

/**
 * Returns a function that has `work` done before the next paint, once however often it is called.
 * @param {() => void} work
 */
export function oncePerFrame(work) {
  let isRequested = false;
  return () => {
    if (isRequested) return;
    isRequested = true;
    requestAnimationFrame(() => {
      isRequested = false;
      work();
    });
  };
}
