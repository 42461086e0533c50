// Signing in, and joining by invitation.

import { call } from "../api.js";
import { Actions, button, field, passwordInput } from "../controls.js";
import { fill, h } from "../dom.js";
import { inline } from "../prose.js";
import { enter, go } from "../session.js";
import { labels, say, words } from "../words/index.js";

/** @param {Child[]} [refusal] Why a link did not work, or that a session has ended. @returns {View} */
export function signInView(refusal) {
  const [name, password, actions] = [nameInput(), passwordInput("current-password"), new Actions()];
  const signIn = () => enter("POST /v1/session", { name: name.value, password: password.value });
  const form = actions.form(words.signIn, signIn, field(labels.name, name), field(labels.password, password));
  if (refusal) fill(actions.alert, ...refusal);
  const advice = [words.noAccount, words.lostPassword, words.ownersWayIn].map((text) => h("small", {}, ...inline(text)));
  return entryView(words.signIn, name, tagline(), form, h("div", "stack advice", ...advice));
}

/** @param {string} link @param {Member | null} current @returns {View} */
export function joinView(link, current) {
  const [name, password] = [nameInput(), passwordInput("new-password")];
  const join = () => enter("POST /v1/members", { link, name: name.value, password: password.value });
  const warning = current && h("p", "notice warn", say(words.signedInHere, current.name), " ", words.replacesMember);
  const fields = [field(labels.name, name, words.nameNote), field(labels.password, password, words.passwordNote)];
  const [actions, checks] = [new Actions(), new Actions()];
  const unlessJoining = (/** @type {unknown} */ error) => {
    if (!form.querySelector("[aria-busy]") && !actions.alert.hasChildNodes()) throw error;
  };
  name.addEventListener("change", () => {
    if (name.value.trim()) checks.run(() => call("POST /v1/links/check", { body: { link, name: name.value } }).catch(unlessJoining));
  });
  const form = actions.form(words.join, () => (fill(checks.alert), join()), ...fields);
  // Above the button, it would move that from under the click which caused the check.
  form.append(checks.alert);
  return entryView(words.invited, name, tagline(), warning, form, stayButton(current));
}

/** Leaves a link unused. @param {Member | null} current */
export function stayButton(current) {
  const stay = () => {
    history.replaceState(null, "");
    go();
  };
  return current ? button(say(words.continueAs, current.name), stay) : button(words.haveAccount, stay, "quiet");
}

/** @param {string} title @param {HTMLElement | null} focus @param {Child[]} children @returns {View} */
export function entryView(title, focus, ...children) {
  return { title, content: [h("section", "card stack narrow", h("h1", {}, title), ...children)], focus };
}

function tagline() {
  return h("p", "muted", words.tagline);
}

function nameInput() {
  return h("input", { name: "name", required: true, autocomplete: "username", autocapitalize: "none", maxlength: 200 });
}
