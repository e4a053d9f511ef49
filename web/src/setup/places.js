// Where a gauge or a page can be dropped: in the list, on the screen, and on a page's button.

import { find } from "../dom.js";
import { HEIGHT, WIDTH } from "../screen/frame.js";
import { gaugeAt } from "../screen/pointer.js";
import { state } from "../state.js";

/** @import { Group } from "../types.js" */
/** @import { Load, Place } from "./drag.js" */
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
 * The group that one of the screen's pages belongs to. A long page goes on as `NAME-2`.
 * @param {Group[]} groups
 * @param {string} view
 */
export function groupOf(groups, view) {
  const name = view.slice("page/".length);
  const named = (/** @type {string} */ name) => groups.find(({ page }) => page === name);
  return named(name) ?? named(name.replace(/-\d+$/, "")) ?? groups[groups.length - 1];
}

/**
 * @param {Group[]} groups As the list shows them.
 * @param {Group} from
 * @param {string} channel
 * @param {(name: string) => string} labelOf
 * @param {Arrange} arrange
 * @returns {Load}
 */
export function gaugeLoad(groups, from, channel, labelOf, arrange) {
  const lists = [...find("#arrange-pages").querySelectorAll("ul")];
  const own = from.channels.indexOf(channel);
  /** @type {(to: Group, before: string | null, box: Place["box"]) => Place} */
  const place = (to, before, box) => ({
    box,
    words: `${before === null ? "last" : `before ${labelOf(before)}`} on ${to.page ?? "no page"}`,
    drop: () => arrange({ do: "move", channel, from: from.page, to: to.page, before }),
  });
  const places = [];
  let start = 0;
  for (const [index, to] of groups.entries()) {
    const rows = lists[index].children;
    if (to === from) start = places.length + own;
    // Channels that are on no page have no order, until it is set by moving one of them.
    const names = to.page === null && to !== from ? [] : to.channels;
    places.push(
      ...names.flatMap((name, at) => (to === from && at === own ? [] : place(to, name, edge(rows[at], "top")))),
    );
    places.push(place(to, null, edge(lists[index], "bottom")));
  }
  const row = /** @type {HTMLElement} */ (lists[groups.indexOf(from)].children[own]);
  places[start].box = edge(row, "top");

  /** @param {PointerEvent} event */
  function elsewhere(event) {
    const button = document.elementFromPoint(event.clientX, event.clientY)?.closest("#choice-list a");
    const page = button && groupOf(groups, `page/${button.textContent}`);
    if (button && page) return page === from ? undefined : place(page, null, () => button.getBoundingClientRect());
    const under = gaugeAt(event, state.status?.gauges ?? []);
    const to = groupOf(groups, state.status?.showing ?? "");
    const at = to.channels.indexOf(under?.channel ?? "");
    if (!under || at < 0 || under.channel === channel) return undefined;
    // It takes the place of the gauge that it is dropped on.
    return place(to, to.channels[to === from && at > own ? at + 1 : at] ?? null, () => {
      const { left, top, width, height } = find("#picture").getBoundingClientRect();
      const [across, down] = [width / WIDTH, height / HEIGHT];
      return {
        left: left + under.x * across,
        top: top + under.y * down,
        width: under.width * across,
        height: under.height * down,
      };
    });
  }
  return { label: labelOf(channel), row, places, start, elsewhere };
}

/**
 * @param {Group[]} groups As the list shows them.
 * @param {string} page
 * @param {Arrange} arrange
 * @returns {Load}
 */
export function pageLoad(groups, page, arrange) {
  const cards = /** @type {HTMLElement[]} */ ([...find("#arrange-pages").children]);
  const start = groups.findIndex((group) => group.page === page);
  const others = [...groups.entries()].filter(([index]) => index !== start);
  const places = others.map(([index, { page: before }]) => ({
    box: edge(cards[index === start + 1 ? start : index], "top"),
    words: before === null ? "last" : `before ${before}`,
    drop: () => arrange({ do: "move_page", page, before }),
  }));
  return { label: page, row: cards[start], places, start };
}
