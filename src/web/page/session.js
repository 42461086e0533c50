// Who is signed in, and moving between screens.

import { actFor, call, callOnce, hasStatus } from "./api.js";
import { confirmed } from "./controls.js";
import { clearPage } from "./dom.js";
import * as drafts from "./drafts.js";
import { Problem } from "./problem.js";
import { say, words } from "./words/index.js";

/** Someone who is leaving does not wait long to hear that it failed. */
const SIGN_OUT_MS = 10_000;

/** @type {Member | null} */
export let member = null;

/** @param {Member | null} current */
export function setMember(current) {
  member = current;
  actFor(current?.id);
  drafts.openFor(current?.id);
  dispatchEvent(new Event("member-changed"));
}

/** Stops the member's requests and takes all that is theirs off the screen, without waiting for the server. */
export function forgetMember() {
  setMember(null);
  clearPage();
}

/** @param {AbortSignal} signal @returns {Promise<Member>} */
export async function refreshMember(signal) {
  const current = await call("GET /v1/me", { signal });
  setMember(current);
  return current;
}

/** Signs in or joins, in place of whoever was signed in. @param {string} route @param {object} body */
export async function enter(route, body) {
  const before = member?.id ?? drafts.owner();
  /** @type {Member} */
  const entered = await callOnce(route, { body, asNobody: true });
  forgetMember();
  // Other tabs hear of it now, even if this one gets no further.
  setMember(entered);
  // Only the same member goes on where the address points.
  history.replaceState(null, "", before && before !== entered.id ? "/" : location.href);
  go();
}

/** Only the server can end a session, so nothing is discarded until it has. @param {Member} leaving */
export async function signOut({ id, name, has_password }) {
  if (!has_password && !(await confirmed(words.signOutQuestion, words.signOutDetail, words.signOut))) return;
  const end = () =>
    callOnce("DELETE /v1/session", { timeout: SIGN_OUT_MS }).then(
      () => true,
      // Anything but a failure means that the session had ended already.
      (error) => !(error instanceof Problem) || hasStatus(error, 401),
    );
  while (!(await end())) {
    if (!(await confirmed(words.notSignedOut, say(words.notSignedOutDetail, name), words.sendAgain))) return;
  }
  leave(id);
}

/** Leaves nothing of a member whose session the server has ended. @param {string} id */
export function leave(id) {
  drafts.release(id);
  forgetMember();
  history.replaceState(null, "", "/");
  go();
}

/** Shows a screen afresh, even the current one. @param {string} hash */
export function go(hash = location.hash) {
  if (hash !== location.hash) history.pushState(null, "", hash);
  dispatchEvent(new Event("hashchange"));
}

/**
 * The key outlives a reload until the reply has come, so sending the same request again gives the same interview.
 * @param {object} body @param {AbortSignal} signal @param {boolean} writes Whether the model is to write its questions.
 */
export async function startInterview(body, signal, writes = false) {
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
  if (writes) drafts.keep(drafts.ofWriting(interview.id), "yes");
  go(`#/interviews/${interview.id}`);
}
