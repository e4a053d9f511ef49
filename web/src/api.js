// Requests to the daemon. Paths are relative, so the viewer works under a proxy's sub-path.

/** @import { ErrorBody } from "./api-types.js" */

const TIMEOUT_MS = 10_000;

/** A request that the daemon refused or, with status 0, did not answer. */
export class RequestError extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
    /** If true, the request may still have been carried out. 408 is the daemon's time-out, and 504 is a proxy's. */
    this.isUnanswered = [0, 408, 504].includes(status);
  }
}

/**
 * Fetches a path, and throws unless the response is a success.
 * @param {string} path
 * @param {RequestInit} [options]
 * @throws {RequestError}
 */
export async function request(path, options) {
  const response = await fetch(path, { cache: "no-store", signal: AbortSignal.timeout(TIMEOUT_MS), ...options }).catch(
    () => Promise.reject(new RequestError(0, "Blockgauge did not answer")),
  );
  if (response.ok) return response;
  /** @type {ErrorBody | null} */
  const body = await response.json().catch(() => null);
  throw new RequestError(response.status, body?.error ?? `the answer was HTTP ${response.status}`);
}

/**
 * @param {string} path
 * @returns {Promise<any>} The answer's JSON.
 * @throws {RequestError}
 */
export async function getJson(path) {
  return (await request(path)).json();
}

/**
 * Posts `body` as JSON.
 * @param {string} path
 * @param {object} body
 * @param {RequestInit} [options]
 * @returns {Promise<any>} The answer's JSON.
 * @throws {RequestError}
 */
export async function post(path, body, options) {
  const headers = { "content-type": "application/json" };
  const response = await request(path, { method: "POST", headers, body: JSON.stringify(body), ...options });
  return (await response.json().catch(() => null)) ?? {};
}
