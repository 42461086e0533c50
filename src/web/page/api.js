// Calls to the server.

import { fill, part } from "./dom.js";
import { words } from "./words/index.js";

const TIMEOUT_MS = 60_000;
const RETRY_MS = 1000;
/** Short enough to keep the place in the queue fresh. A result ends the wait at once. */
const WAIT_SECONDS = 3;

/** @typedef {{body?: object, headers?: Record<string, string>, signal?: AbortSignal}} Options */

/** A refusal by the server or, with status 0, no reply. */
export class Problem extends Error {
  /** @param {number} status @param {string} detail @param {string} [code] */
  constructor(status, detail, code) {
    super(detail);
    this.status = status;
    this.code = code;
  }
}

/** @param {unknown} error @param {number[]} statuses */
export function hasStatus(error, ...statuses) {
  return error instanceof Problem && statuses.includes(error.status);
}

/** Throws a refusal again, in the page's words for its status. @param {Record<number, string>} details */
export function reworded(details) {
  return (/** @type {unknown} */ error) => {
    throw error instanceof Problem && error.status in details ? new Problem(error.status, details[error.status]) : error;
  };
}

/**
 * One try, for a request that is not safe to repeat.
 * @param {string} route Such as `GET /v1/me`.
 * @param {Options} options
 * @returns {Promise<any>}
 */
export async function callOnce(route, { body, headers, signal } = {}) {
  const [method, path] = route.split(" ");
  const isJson = body && !(body instanceof Blob);
  let response, reply;
  try {
    response = await fetch(path, {
      method,
      body: isJson ? JSON.stringify(body) : body,
      headers: isJson ? { ...headers, "Content-Type": "application/json" } : headers,
      // Otherwise a browser makes one tab's long poll wait for another's.
      cache: "no-store",
      signal: AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(signal ? [signal] : [])]),
    });
    reply = response.headers.get("Content-Type")?.includes("json") ? await response.json() : null;
  } catch {
    signal?.throwIfAborted();
    throw new Problem(0, words.unreachable);
  }
  if (response.ok) return reply;
  throw new Problem(response.status, reply?.detail ?? `HTTP ${response.status}`, reply?.code);
}

/**
 * Sends a request until it is answered, which rides out a restart or a lost network.
 * @param {string} route @param {Options} options @returns {Promise<any>}
 */
export async function call(route, options = {}) {
  const banner = part("connection");
  let waited = false;
  try {
    for (;;) {
      try {
        return await callOnce(route, options);
      } catch (error) {
        if (hasStatus(error, 401)) dispatchEvent(new Event("session-ended"));
        if (!hasStatus(error, 0, 502, 503, 504)) throw error;
        if (!banner.hasChildNodes()) fill(banner, words.reconnecting);
        waited = true;
      }
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS * (0.5 + Math.random())));
    }
  } finally {
    if (waited) fill(banner);
  }
}

/**
 * Follows an answer until it is completed or failed.
 * @param {string} path @param {Status} status @param {(status: Status) => void} onPending @param {AbortSignal} signal
 */
export async function result(path, status, onPending, signal) {
  while (status.state === "pending") {
    onPending(status);
    // A browser has six connections for all its tabs, so one that nobody is looking at holds none.
    if (document.hidden) {
      await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
    }
    status = await call(`GET ${path}?wait=${WAIT_SECONDS}`, { signal });
  }
  return status;
}
