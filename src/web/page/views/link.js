// Opening an invitation or a sign-in link. Neither replaces the member who is signed in without asking.

import { call, hasStatus } from "../api.js";
import { Actions } from "../controls.js";
import { h } from "../dom.js";
import { Problem, sentence } from "../problem.js";
import { enter, signOut } from "../session.js";
import { say, words } from "../words/index.js";
import { entryView, joinView, signInView, stayButton } from "./entry.js";

/** The secret leaves the address bar at once. It stays in the tab's state until it is used, to outlive a reload. */
export function takeLink() {
  const given = new URLSearchParams(location.hash.slice(1));
  const [invite, signIn] = [given.get("invite"), given.get("sign-in")];
  if (invite || signIn) history.replaceState({ link: invite || signIn, invites: Boolean(invite) }, "", "/");
  return history.state?.link ? /** @type {{link: string, invites: boolean}} */ (history.state) : null;
}

/**
 * Gives no screen if the link has signed its member in.
 * @param {{link: string, invites: boolean}} opened @param {Member | null} current @param {AbortSignal} signal
 * @returns {Promise<View | void>}
 */
export async function linkView({ link, invites }, current, signal) {
  const use = () => enter("POST /v1/session", { link });
  if (current || invites) {
    /** @type {OpenLink | null} */
    const open = await call("POST /v1/links/check", { body: { link }, signal }).catch((error) => {
      if (!hasStatus(error, 404)) throw error;
      return null;
    });
    if (!open && !current) history.replaceState(null, "");
    if (!open) return current ? spentView(current) : signInView(sentence("spent_link") ?? []);
    if (current && open.member && open.member.id !== current.id) return switchView(open.member.name, current, use);
  }
  if (invites) return joinView(link, current);
  return use().catch((error) => {
    if (!(error instanceof Problem) || current) throw error;
    if (error.status === 401) history.replaceState(null, "");
    return signInView(error.explain());
  });
}

/** @param {Member} current */
function spentView(current) {
  const actions = new Actions();
  return entryView(
    words.linkFailed,
    null,
    h("p", "notice bad", ...(sentence("spent_link") ?? [])),
    h("p", {}, say(words.signedInHere, current.name)),
    stayButton(current),
    actions.button(words.signOut, () => signOut(current)),
  );
}

/** @param {string} name Whom the link signs in. @param {Member} current @param {() => Promise<void>} use */
function switchView(name, current, use) {
  const warning = h("p", "notice warn", say(words.signedInHere, current.name), " ", words.replacesMember);
  const form = new Actions().form(say(words.signInAs, name), use, warning);
  return entryView(words.anotherMembersLink, null, form, stayButton(current));
}
