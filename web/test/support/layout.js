// Finds controls that are cut off or covered.

/**
 * Runs in a page. Returns a sentence for each fault of the layout:
 *
 * - the page scrolls sideways;
 * - a control, once it has been scrolled to, is outside the window, or is clipped or covered by another element;
 * - a control's label does not fit in it;
 * - one of the controls in `inSight` needs scrolling.
 */
export function layoutFaults(inSight = "") {
  const root = document.documentElement;
  const faults = root.scrollWidth > root.clientWidth ? [`the page is ${root.scrollWidth} wide`] : [];
  const describe = (element) =>
    element?.id
      ? `#${element.id}`
      : `${element?.localName} "${(element?.ariaLabel ?? element?.textContent)?.slice(0, 30)}"`;
  const isShown = (control) =>
    control.checkVisibility({ visibilityProperty: true, opacityProperty: true }) && !control.closest(".unseen");

  /** Probes the middle of the control, and a point just inside the middle of each edge. */
  function faultOf(control) {
    const [{ left, right, top, bottom }] = control.getClientRects();
    const [x, y, inset] = [(left + right) / 2, (top + bottom) / 2, 2];
    const across = [x, left + inset, right - inset].map((x) => [x, y]);
    for (const [atX, atY] of [...across, [x, top + inset], [x, bottom - inset]]) {
      const hit = document.elementFromPoint(atX, atY);
      if (!hit) return "is outside the window";
      if (!control.contains(hit) && hit.closest("label")?.control !== control)
        return `is ${hit.contains(control) ? "clipped" : "covered"} by ${describe(hit)}`;
    }
    const isCut = control.matches("a, button") && control.scrollWidth > control.clientWidth + 6;
    return isCut && getComputedStyle(control).textOverflow !== "ellipsis" ? "is too narrow for its label" : null;
  }

  // A toast and an inert control let presses through, which would hide them from the probes.
  const toast = document.querySelector("#toast");
  const inert = [...document.querySelectorAll("[inert]")];
  for (const element of inert) element.inert = false;
  const scope = document.querySelector("dialog:modal") ?? document.querySelector("#menu[open]") ?? document;
  const controls = [...scope.querySelectorAll("a[href], button, input, select, textarea, summary")].filter(isShown);

  const over = toast.textContent && scope === document ? toast.getBoundingClientRect() : new DOMRect();
  for (const control of controls) {
    const box = control.getBoundingClientRect();
    const meets = box.left < over.right && over.left < box.right && box.top < over.bottom && over.top < box.bottom;
    if (meets && control.matches("[data-control], header *, #pad *, #bar *"))
      faults.push(`${describe(control)} is covered by the toast`);
    const fault = inSight && control.matches(inSight) && faultOf(control);
    if (fault) faults.push(`without scrolling, ${describe(control)} ${fault}`);
  }
  const scrollers = [...document.querySelectorAll("*")].filter((one) => one.scrollHeight > one.clientHeight);
  const scrolled = scrollers.map((one) => one.scrollTop);
  // Only what a user can scroll is scrolled, and only up and down.
  const canScroll = (one) => one === root || /auto|scroll/.test(getComputedStyle(one).overflowY);
  for (const control of controls.filter(faultOf)) {
    for (const scroller of scrollers.filter((one) => one.contains(control) && canScroll(one)).reverse()) {
      const [box, room] = [control, scroller].map((one) => one.getBoundingClientRect());
      scroller.scrollTop += box.y + box.height / 2 - (scroller === root ? innerHeight / 2 : room.y + room.height / 2);
    }
    const fault = faultOf(control);
    if (fault) faults.push(`${describe(control)} ${fault}`);
  }
  scrollers.forEach((one, index) => (one.scrollTop = scrolled[index]));
  for (const element of inert) element.inert = true;
  return faults;
}
