// The selection of several channels in the Arrange panel, and what can be done with it.

import { getJson } from "../api.js";
import { harmlessButton, performAction } from "../controls/access.js";
import { find, keyedList, make, setText } from "../dom.js";
import { fitsFilter, formatCount } from "../format.js";
import { openPanel, state, watch } from "../state.js";
import { editSeveral } from "./edit-several.js";
import { addPage } from "./page-form.js";

/** @import { CanMessage } from "../api-types.js" */

/** @type {Set<string>} */
const selected = new Set();
/** The channels that each checkbox stands for. @type {WeakMap<Element, () => string[]>} */
const boxes = new WeakMap();
/** The checkbox from which a Shift-click extends the selection. @type {Element | null} */
let anchor = null;
/** Tells the toolbar that the selection has changed. */
const changes = new EventTarget();

const allBoxes = () => [...find("#arrange-pages").querySelectorAll("input")];

/**
 * @param {string[]} names
 * @param {boolean} isSelected
 */
function select(names, isSelected) {
  for (const name of names) selected[isSelected ? "add" : "delete"](name);
  changes.dispatchEvent(new Event("change"));
}

/** @param {string[]} names */
function selectOnly(names) {
  selected.clear();
  select(names, true);
}

/**
 * Creates a checkbox that selects a channel, or all those of a page.
 * @param {() => string[]} channels
 */
export function selectionBox(channels) {
  const input = make("input", { type: "checkbox" });
  boxes.set(input, channels);
  input.onclick = ({ shiftKey }) => {
    const rows = allBoxes().filter((box) => box.closest("ul"));
    const ends = [anchor, input].map((end) => rows.findIndex((box) => box === end));
    const range = shiftKey && !ends.includes(-1) ? rows.slice(Math.min(...ends), Math.max(...ends) + 1) : [input];
    anchor = input;
    select(
      range.flatMap((box) => boxes.get(box)?.() ?? []),
      input.checked,
    );
  };
  return { input, element: make("label", { className: "select" }, input) };
}

/** Returns the selected channels that exist, in the order in which they are listed. */
function selectedChannels() {
  const byName = new Map(state.channels?.map((channel) => [channel.name, channel]));
  const listed = new Set(state.pages?.flatMap(({ kind, channels }) => (kind === "channels" ? channels : [])));
  return [...listed].flatMap((name) => (selected.has(name) && byName.get(name)) || []);
}

const selectedNames = () => selectedChannels().map(({ name }) => name);

/**
 * Creates a drop-down list that acts as a menu: it goes back to its title after each choice.
 * @template Item
 * @param {string} title
 * @param {(item: Item) => unknown} act
 */
function menu(title, act) {
  const element = make("select", { ariaLabel: title });
  /** @type {[string, Item][]} */
  let entries = [];
  const show = keyedList(element, JSON.stringify, (/** @type {[number, string]} */ [, words]) => ({
    element: make("option", {}, words),
  }));
  element.onchange = () => {
    const entry = entries[element.selectedIndex - 1];
    element.selectedIndex = 0;
    if (entry) act(entry[1]);
  };
  /** @param {[string, Item][]} offered */
  function offer(offered) {
    entries = offered;
    show([...[title, ...entries.map(([words]) => words)].entries()]);
  }
  return { element, offer };
}

/** Creates the controls that select by a part of a name, or by CAN message. */
function pickers() {
  const search = make("input", { type: "search", placeholder: "Select by name", ariaLabel: "Select by name" });
  search.oninput = () => {
    const found = search.value.trim() ? state.channels?.filter((channel) => fitsFilter(channel, search.value)) : [];
    selectOnly(found?.map(({ name }) => name) ?? []);
  };
  const messages = menu("Select a CAN message…", (/** @type {string[]} */ channels) => select(channels, true));
  messages.element.hidden = true;

  /** The number of channels when the messages were last listed. */
  let listedFor = 0;
  watch(["channels", "arranging"], async () => {
    const count = openPanel() === "arrange" ? (state.channels?.length ?? 0) : 0;
    if (count === listedFor) return;
    listedFor = count;
    if (count === 0) return;
    /** @type {CanMessage[]} */
    const all = await getJson("api/channels/messages").catch(() => {
      // The next poll tries again.
      listedFor = 0;
      return [];
    });
    const hasSeveralSources = all.some(({ source }) => source !== all[0].source);
    messages.offer(
      all.map(({ source, name, channels }) => [hasSeveralSources ? `${source}: ${name}` : name, channels]),
    );
    messages.element.hidden = all.length === 0;
  });
  return { search, element: make("div", { id: "pickers" }, search, messages.element) };
}

/** @param {(view: string) => void} go */
export function mountSelection(go) {
  const { search, element } = pickers();
  const count = make("strong", { role: "status" });
  function clear() {
    search.value = "";
    selectOnly([]);
  }
  const areHidden = () => selectedChannels().every(({ hidden }) => hidden);
  const hide = harmlessButton("Hide", () =>
    performAction("api/channels/edit", { channels: selectedNames(), set: { hidden: !areHidden() } }),
  );
  // A page's name moves them there, null moves them to no page, and undefined asks for a new one.
  // The selection ends with the move, or those channels would be moved again with the next ones.
  const move = menu("Move to…", async (/** @type {string | null | undefined} */ to) => {
    if (to === undefined) addPage(go, selectedNames(), "channels", clear);
    else if (await performAction("api/pages", { do: "gather", channels: selectedNames(), to })) clear();
  });
  const toolbar = make(
    "div",
    { id: "selected", role: "group", ariaLabel: "The selected channels" },
    count,
    make("button", { className: "quiet", onclick: clear }, "Clear"),
    make("button", { onclick: () => editSeveral(selectedChannels()) }, "Edit…"),
    move.element,
    make("button", { onclick: () => addPage(go, selectedNames(), "trend") }, "Plot…"),
    hide,
  );
  find("#arrange-pages").before(element);
  find("#arrange-pages").after(toolbar);

  function show() {
    const { length } = selectedChannels();
    toolbar.hidden = length === 0;
    setText(count, `${formatCount(length)} selected`);
    setText(hide, areHidden() ? "Show" : "Hide");
    const pages = state.pages?.filter(({ kind }) => kind === "channels") ?? [];
    move.offer([
      ...pages.map(({ page }) => /** @type {[string, string | null]} */ ([page ?? "No page", page])),
      ["A new page…", undefined],
    ]);
    for (const box of allBoxes()) {
      const names = boxes.get(box)?.() ?? [];
      const count = names.filter((name) => selected.has(name)).length;
      Object.assign(box, { checked: count > 0 && count === names.length, indeterminate: count % names.length > 0 });
    }
  }
  changes.addEventListener("change", show);
  watch(["pages", "channels"], () => openPanel() === "arrange" && show());
  watch(["arranging"], clear);
}
