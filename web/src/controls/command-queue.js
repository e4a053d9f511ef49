// Sends everything that goes to a device in the order in which the user gave it.
//
// A request waits for the earlier ones, but only briefly, so that Stop is never stuck behind a slow one. Each carries
// the time of its act, by which the daemon refuses one that arrives after a later command.

import { post } from "../api.js";
import { state } from "../state.js";

/** The longest that a command waits for the responses to earlier ones. */
const PATIENCE_MS = 500;
/** A request is given up after this long, so the order of commands that are further apart cannot change. */
const IN_FLIGHT_MS = 10_000;

/** Settles when every command so far has been answered. @type {Promise<unknown>} */
let answered = Promise.resolve();
let last = { issued: 0, at: -Infinity };

/** Returns the daemon's clock, or null before the first heartbeat. It errs on the early side, by the link's delay. */
function issuedNow() {
  if (state.clockOffset === null) return null;
  const at = performance.now();
  // A new connection may be slower than the old one, which must not date a command before the previous one.
  const earliest = at - last.at < IN_FLIGHT_MS ? last.issued + (at - last.at) / 2 : 0;
  last = { issued: Math.max(at - state.clockOffset, earliest), at };
  return Math.floor(last.issued);
}

/** @type {typeof post} */
export function postInOrder(path, body) {
  const dated = { ...body, issued_ms: issuedNow() };
  const turn = Promise.race([answered, new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))]);
  const response = turn.then(() => post(path, dated));
  answered = Promise.allSettled([answered, response]).then(() => {});
  return response;
}
