// Asks for fewer columns on an upright phone, so that the screen's text is as large as the page's.

import { state, update } from "../state.js";
import { COLUMNS } from "./frame.js";

/** @import { Link } from "../link.js" */

const FEWEST_COLUMNS = 16;

function columnsThatFit() {
  const { clientWidth, clientHeight } = document.documentElement;
  // A preview of a small panel has its own size.
  if (clientWidth > clientHeight || state.size) return COLUMNS;
  const fitting = Math.floor(clientWidth / parseFloat(getComputedStyle(document.body).fontSize));
  return Math.max(FEWEST_COLUMNS, Math.min(COLUMNS, fitting));
}

/** @param {Link} link */
export function mountNarrow(link) {
  function follow() {
    const columns = columnsThatFit();
    document.body.style.setProperty("--columns", String(columns));
    if (columns === state.columns) return;
    update({ columns });
    link.send({ type: "columns", columns });
  }
  follow();
  addEventListener("resize", follow);
}
