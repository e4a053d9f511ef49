// Finds a place for the toast at which it covers no control.

/** The distance from the window's edges, and between the places that are tried. */
const STEP_PX = 8;
const CONTROLS = "a[href], button, input, select, textarea, summary";

/** Returns the boxes of the controls in view, each with what it costs to cover it. */
function obstacles() {
  return [...document.querySelectorAll(CONTROLS)].flatMap((control) => {
    const box = control.getBoundingClientRect();
    if (box.width === 0 || box.bottom < 0 || box.top > innerHeight) return [];
    if (!control.checkVisibility({ visibilityProperty: true })) return [];
    return { box, cost: control.matches("[data-control], #pad *") ? 100 : control.matches(".wall-tile") ? 0 : 1 };
  });
}

/**
 * Returns the box of the picture's bottom row, which shows alarms.
 * @param {Element} canvas
 */
function bottomRow(canvas) {
  const { x, width, height, bottom } = canvas.getBoundingClientRect();
  const rowHeight = (height * 8) / /** @type {HTMLCanvasElement} */ (canvas).height;
  return { box: new DOMRect(x, bottom - rowHeight, width, rowHeight), cost: 0.5 };
}

/**
 * Moves the toast to the lowest place that is free, preferring the right edge. On a page without one, it covers the
 * least that it can.
 * @param {HTMLElement} toast
 */
export function placeToast(toast) {
  const { width, height } = toast.getBoundingClientRect();
  const all = [...obstacles(), ...[...document.querySelectorAll("#screen canvas, #wall footer canvas")].map(bottomRow)];
  const rightmost = document.documentElement.clientWidth - width - STEP_PX;
  let best = { left: 0, top: 0, cost: Infinity };
  for (let left = rightmost; left >= 0 && best.cost > 0; left -= STEP_PX) {
    const inColumn = all.filter(({ box }) => box.left < left + width && left < box.right);
    for (let top = innerHeight - height - STEP_PX; top >= 0 && best.cost > 0; top -= STEP_PX) {
      const covered = inColumn.filter(({ box }) => box.top < top + height && top < box.bottom);
      const cost = covered.reduce((sum, { cost }) => sum + cost, 0);
      if (cost < best.cost) best = { left, top, cost };
    }
  }
  toast.style.translate = `${best.left}px ${best.top}px`;
}
