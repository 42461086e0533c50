// What a member has typed and not yet sent. It stays in this browser, and belongs to one member at a time.

import * as storage from "./storage.js";

const PREFIX = "viva.draft.";
export const OWNER_KEY = "viva.member";

/** The member whom this tab shows. @type {string | undefined} */
let writer;

/** The id of the member whose drafts these are. */
export function owner() {
  return storage.get(OWNER_KEY);
}

/** Another tab may have handed them to someone else, and this one not have heard yet. */
function areOurs() {
  return writer === owner();
}

/** @param {string} name */
export function read(name) {
  return areOurs() ? storage.get(PREFIX + name) : null;
}

/** @param {string} name @param {string} text */
export function keep(name, text) {
  if (areOurs()) storage.set(PREFIX + name, text);
}

/** Removes every draft whose name starts with `start`. @param {string} start */
export function discard(start) {
  if (areOurs()) storage.remove(PREFIX + start);
}

/** The name of an answer's draft or, without `n`, the start of all of an interview's. @param {string} id @param {number} [n] */
export function ofAnswer(id, n) {
  return n ? `${id}/${n}/` : `${id}/`;
}

/** @param {string} id @param {number} n The turn that it is about. */
export function ofRemark(id, n) {
  return `${id}/remark/${n}/`;
}

/** Set where the member has agreed to pay for the model to write the questions. @param {string} id */
export function ofWriting(id) {
  return `${id}/write`;
}

/**
 * Discards the drafts of anyone but this member.
 * Without one they are only closed: a session that expired keeps them, for when the same member signs in again.
 * @param {string} [member]
 */
export function openFor(member) {
  writer = member;
  if (!member || areOurs()) return;
  storage.remove(PREFIX);
  storage.set(OWNER_KEY, member);
}

/** Leaves no trace of a member who has signed out. @param {string} member */
export function release(member) {
  if (owner() !== member) return;
  storage.remove(PREFIX);
  storage.remove(OWNER_KEY);
}
