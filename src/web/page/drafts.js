// What a member has typed and not yet sent. It stays in this browser, and belongs to one member at a time.

const PREFIX = "viva.draft.";
export const OWNER_KEY = "viva.member";

/** @param {string} name */
export function read(name) {
  return localStorage.getItem(PREFIX + name);
}

/** @param {string} name @param {string} text */
export function keep(name, text) {
  try {
    localStorage.setItem(PREFIX + name, text);
  } catch {
    // The storage is full. The text is still on the screen, and can be sent.
  }
}

/** Removes every draft whose name starts with `start`. @param {string} start */
export function discard(start) {
  for (const key of Object.keys(localStorage)) {
    if (key.startsWith(PREFIX + start)) localStorage.removeItem(key);
  }
}

/** The name of an answer's draft or, without `n`, the start of all of an interview's. @param {string} id @param {number} [n] */
export function ofAnswer(id, n) {
  return n ? `${id}/${n}/` : `${id}/`;
}

/** Discards the drafts of anyone but this member. @param {string} member An id, or "" for nobody. */
export function handTo(member) {
  if (localStorage.getItem(OWNER_KEY) === member) return;
  discard("");
  localStorage.setItem(OWNER_KEY, member);
}
