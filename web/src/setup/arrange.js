// The Arrange panel, in which gauges are reordered, assigned to pages and hidden.

import { addressOf } from "../address.js";
import { post } from "../api.js";
import { performAction, harmlessButton } from "../controls/access.js";
import { find, icon, keyedList, make, onClick, setText } from "../dom.js";
import { gaugeAt } from "../screen/pointer.js";
import { openPanel, state, update, watch } from "../state.js";
import { dragFrom, handleFor, isDragging } from "./drag.js";
import { expression } from "./expression.js";
import { table, text } from "./fields.js";
import { openForm } from "./form.js";
import { addPage, changePage, changeTitle, PAGE_KINDS } from "./page-form.js";
import { mountSelection, selectionBox } from "./selection.js";
import { undoButton } from "./save-footer.js";
import { draggableGauge, groupOf, draggablePage, takesDrops } from "./drop-targets.js";

/** @import { Channel, Group } from "../api-types.js" */

/** The pages as they are currently listed. @type {Group[]} */
let groups = [];
/** @type {Map<string, Channel>} */
let channels = new Map();

/** @param {string} name */
function labelOf(name) {
  return channels.get(name)?.label ?? name;
}

/** @param {Record<string, string | null>} step */
async function arrange(step) {
  const hadFocus = document.activeElement?.matches(".handle:focus-visible");
  await performAction("api/pages", step);
  if (!hadFocus) return;
  // Moving or recreating the row has lost the keyboard focus, so restore it.
  const wanted = `Move ${step.channel === undefined ? `the page ${step.page}` : labelOf(step.channel ?? "")}`;
  const within = find("#arrange-pages").children[groups.findIndex(({ page }) => page && page === step.to)];
  const handles = [...(within ?? find("#arrange-pages")).querySelectorAll("button")];
  handles.find((handle) => handle.ariaLabel === wanted)?.focus();
}

/**
 * @param {string | null} page
 * @param {string} channel
 */
function draggableOf(page, channel) {
  const from = groups.find((group) => group.page === page);
  return from?.channels.includes(channel) && takesDrops(from)
    ? draggableGauge(groups, from, channel, labelOf, arrange)
    : null;
}

/**
 * @param {Group} group
 * @param {string} channel
 */
function gaugeRow(group, channel) {
  const { page, kind } = group;
  const element = make("li");
  const [label, handle] = [make("span"), handleFor(element, () => draggableOf(page, channel))];
  const isHidden = () => Boolean(channels.get(channel)?.hidden);
  const eye = harmlessButton("", () => performAction("api/channels/edit", { channel, set: { hidden: !isHidden() } }));
  eye.className = "icon eye";
  eye.append(icon("eye"), icon("eye-shut"));
  handle.append(icon("grip"));
  const box = selectionBox(() => [channel]);
  handle.classList.add("placed");
  handle.hidden = !takesDrops(group);
  element.append(handle, label, eye, kind === "channels" ? box.element : "");
  function show() {
    setText(label, labelOf(channel));
    element.className = channels.has(channel) ? (isHidden() ? "unshown" : "") : "absent";
    handle.ariaLabel = `Move ${labelOf(channel)}`;
    box.input.ariaLabel = `Select ${labelOf(channel)}`;
    eye.ariaLabel = eye.title = `${isHidden() ? "Show" : "Hide"} ${labelOf(channel)}`;
  }
  return { element, show };
}

/**
 * @param {Group} group
 * @param {(view: string) => void} go
 */
function pageCard(group, go) {
  const { page, kind } = group;
  const [title, list] = [make("h3"), make("ul")];
  const heading = make("div", { className: "page-heading" }, title);
  if (page !== null) {
    const handle = handleFor(heading, () => draggablePage(groups, page, arrange));
    const words = `${kind === "channels" ? "Rename" : "Change"} or remove the page ${page}`;
    handle.ariaLabel = `Move the page ${page}`;
    handle.append(icon("grip"));
    title.append(
      make("a", { href: addressOf(`page/${page}`), draggable: false }, page),
      kind === "channels" ? "" : make("span", { className: "pill" }, PAGE_KINDS[kind].title),
    );
    heading.prepend(handle);
    heading.append(
      make(
        "button",
        { className: "icon", ariaLabel: words, title: words, onclick: () => changePage(group, go) },
        icon("pencil"),
      ),
    );
  }
  const box = selectionBox(() => group.channels);
  box.input.ariaLabel = `Select all on ${page ?? "no page"}`;
  if (kind === "channels") heading.append(box.element);
  const showRows = keyedList(list, String, (/** @type {string} */ channel) => gaugeRow(group, channel));
  const element = make("li", { className: page === null ? "rest" : "" }, heading, list);
  /** @param {Group} listed */
  function show(listed) {
    group = listed;
    if (page === null) setText(title, groups.length > 1 ? "On no page, shown last" : "All gauges");
    showRows(group.channels);
  }
  return { element, show };
}

function addComputed() {
  const name = text("Name", { hint: "power" });
  const form = table("", {
    name,
    unit: text("Unit", { hint: "W" }),
    expr: expression("Compute it as", "volts * amps", name.get),
  });
  openForm({
    title: "Add a computed channel",
    content: [form.element],
    fields: () => form.fields,
    async save() {
      const { name: channel, ...set } = form.get() ?? {};
      if (!channel || !set.expr) throw new RangeError("it needs a name and a formula");
      if (channels.has(channel)) throw new RangeError(`there is a channel “${channel}” already`);
      await post("api/channels/edit", { channel, set });
    },
  });
}

/** @param {(view: string) => void} go */
export function mountArrange(go) {
  const showPages = keyedList(
    find("#arrange-pages"),
    (/** @type {Group} */ { page, kind }) => JSON.stringify([page, kind]),
    (group) => pageCard(group, go),
  );
  watch(["pages", "channels"], () => {
    if (openPanel() !== "arrange" || isDragging()) return;
    channels = new Map(state.channels?.map((channel) => [channel.name, channel]));
    showPages((groups = state.pages ?? []));
  });
  mountSelection(go);
  watch(["bench"], () => {
    const can = Boolean(state.bench?.setup?.can_arrange);
    find("#values-arrange").hidden = find("#menu-arrange").hidden = !can;
    if (!can) update({ arranging: false });
  });
  watch(["view", "plot", "panel", "screenOnly", "arranging", "status"], () => {
    const isOpen = openPanel() === "arrange";
    document.body.classList.toggle("arranging", isOpen);
    // Leave the page on the screen if it has been removed or has no gauges left.
    if (isOpen && state.status?.showing === "waiting" && state.status.view === state.view) go("auto");
  });

  const undo = Object.assign(undoButton("Undo"), { className: "quiet placed" });
  undo.dataset.harmless = "";
  find("#arrange-done").before(undo);
  addEventListener("keydown", (event) => {
    const isUndo = (event.ctrlKey || event.metaKey) && event.key === "z" && !event.repeat;
    if (isUndo && openPanel() === "arrange" && !document.querySelector("dialog[open]") && !undo.hidden) undo.click();
  });
  function begin() {
    update({ arranging: true, panel: true });
    if (openPanel() !== "arrange") go("auto");
    find("#arrange-done").focus();
  }
  onClick("#values-arrange", begin);
  onClick("#menu-arrange", begin);
  onClick("#arrange-done", () => update({ arranging: false }));
  onClick("#add-page", () => addPage(go));
  onClick("#set-title", changeTitle);
  onClick("#add-computed", addComputed);
  find("#picture").addEventListener("pointerdown", (event) => {
    const gauge = openPanel() === "arrange" && groups.length > 0 && gaugeAt(event, state.status?.gauges ?? []);
    if (gauge) dragFrom(event, () => draggableOf(groupOf(groups, state.status?.showing ?? "").page, gauge.channel));
  });
}
