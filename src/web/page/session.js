// Who is signed in, and moving between screens.

import { Problem, call } from "./api.js";
import * as drafts from "./drafts.js";

/** @type {Member | null} */
export let member = null;

/** @param {Member | null} current */
export function setMember(current) {
  member = current;
  // A session that merely expired keeps its drafts, for when the same member signs in again.
  if (current) drafts.handTo(current.id);
  dispatchEvent(new Event("member-changed"));
}

/** @param {AbortSignal} signal @returns {Promise<Member>} */
export async function refreshMember(signal) {
  const current = await call("GET /v1/me", { signal });
  setMember(current);
  return current;
}

/** Shows a screen afresh, even the current one. @param {string} hash */
export function go(hash = location.hash) {
  if (hash !== location.hash) history.pushState(null, "", hash);
  dispatchEvent(new Event("hashchange"));
}

/**
 * The key outlives a reload until the reply has come, so sending the same request again gives the same interview.
 * @param {object} body @param {AbortSignal} signal
 */
export async function startInterview(body, signal) {
  const name = `start/${JSON.stringify(body)}`;
  const key = drafts.read(name) ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
  drafts.keep(name, key);
  /** @type {Interview} */
  const interview = await call("POST /v1/interviews", { body, headers: { "Idempotency-Key": key }, signal }).catch(
    (error) => {
      if (error instanceof Problem) drafts.discard("start/");
      throw error;
    },
  );
  drafts.discard("start/");
  go(`#/interviews/${interview.id}`);
}
