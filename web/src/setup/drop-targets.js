// The drop targets for a gauge or a page: positions in the list, gauges on the screen, and the page buttons.

import { find } from "../dom.js";
import { boxOf, gaugeAt } from "../screen/pointer.js";
import { state } from "../state.js";

/** @import { Group } from "../api-types.js" */
/** @import { Draggable, DropTarget } from "./drag.js" */
/** @typedef {(step: Record<string, string | null>) => unknown} Arrange */

/**
 * @param {Element} element
 * @param {"top" | "bottom"} side
 */
function edge(element, side) {
  return () => {
    const box = element.getBoundingClientRect();
    return { left: box.left, top: box[side], width: box.width, height: 0 };
  };
}

/**
 * Whether gauges can be dragged to and from a page. The channels of a spectrum or XY page are chosen in its form.
 * @param {Group} group
 */
export function takesDrops({ kind }) {
  return kind === "channels" || kind === "trend";
}

/**
 * Returns the group that a page on the screen belongs to. A group that needs several pages continues as `NAME-2`.
 * @param {Group[]} groups
 * @param {string} view
 */
export function groupOf(groups, view) {
  const name = view.slice("page/".length);
  const named = (/** @type {string} */ name) => groups.find(({ page }) => page === name);
  return named(name) ?? named(name.replace(/-\d+$/, "")) ?? groups[groups.length - 1];
}

/**
 * @param {Group[]} groups The pages as they are currently listed.
 * @param {Group} from
 * @param {string} channel
 * @param {(name: string) => string} labelOf
 * @param {Arrange} arrange
 * @returns {Draggable}
 */
export function draggableGauge(groups, from, channel, labelOf, arrange) {
  const lists = [...find("#arrange-pages").querySelectorAll("ul")];
  const own = from.channels.indexOf(channel);
  /** @type {(to: Group, before: string | null, box: DropTarget["box"]) => DropTarget} */
  const dropTarget = (to, before, box) => ({
    box,
    words: `${before === null ? "last" : `before ${labelOf(before)}`} on ${to.page ?? "no page"}`,
    drop: () => arrange({ do: "move", channel, from: from.page, to: to.page, before }),
  });
  const targets = [];
  let start = 0;
  for (const [index, to] of groups.entries()) {
    if (!takesDrops(to)) continue;
    const rows = lists[index].children;
    if (to === from) start = targets.length + own;
    // Channels that are on no page have no order until one of them is moved, so a gauge from a page can only be put
    // last.
    const names = to.page === null && to !== from ? [] : to.channels;
    targets.push(
      ...names.flatMap((name, at) => (to === from && at === own ? [] : dropTarget(to, name, edge(rows[at], "top")))),
    );
    targets.push(dropTarget(to, null, edge(lists[index], "bottom")));
  }
  const row = /** @type {HTMLElement} */ (lists[groups.indexOf(from)].children[own]);
  targets[start].box = edge(row, "top");

  /** @param {PointerEvent} event */
  function targetOutside(event) {
    const button = document.elementFromPoint(event.clientX, event.clientY)?.closest("#choice-list a");
    const page = button && groupOf(groups, `page/${button.textContent}`);
    if (button && page)
      return page === from || !takesDrops(page)
        ? undefined
        : dropTarget(page, null, () => button.getBoundingClientRect());
    const under = gaugeAt(event, state.status?.gauges ?? []);
    const to = groupOf(groups, state.status?.showing ?? "");
    const at = to.channels.indexOf(under?.channel ?? "");
    if (!under || at < 0 || !takesDrops(to) || under.channel === channel) return undefined;
    // The dragged gauge takes the position of the one that it is dropped on.
    return dropTarget(to, to.channels[to === from && at > own ? at + 1 : at] ?? null, () => boxOf(under));
  }
  return { label: labelOf(channel), row, targets, start, targetOutside };
}

/**
 * @param {Group[]} groups The pages as they are currently listed.
 * @param {string} page
 * @param {Arrange} arrange
 * @returns {Draggable}
 */
export function draggablePage(groups, page, arrange) {
  const cards = /** @type {HTMLElement[]} */ ([...find("#arrange-pages").children]);
  const start = groups.findIndex((group) => group.page === page);
  const others = [...groups.entries()].filter(([index]) => index !== start);
  const targets = others.map(([index, { page: before }]) => ({
    box: edge(cards[index === start + 1 ? start : index], "top"),
    words: before === null ? "last" : `before ${before}`,
    drop: () => arrange({ do: "move_page", page, before }),
  }));
  return { label: page, row: cards[start], targets, start };
}
