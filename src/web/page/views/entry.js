// Signing in, and joining by invitation.

import { callOnce, reworded } from "../api.js";
import { Actions, button, field, passwordInput } from "../controls.js";
import { h } from "../dom.js";
import { inline } from "../prose.js";
import { go } from "../session.js";
import { say, words } from "../words/index.js";

/** @param {string} [refusal] Why a sign-in link did not work. @returns {View} */
export function signInView(refusal) {
  const [name, password, actions] = [nameInput(), passwordInput("current-password"), new Actions()];
  const signIn = async () => {
    const body = { name: name.value, password: password.value };
    await callOnce("POST /v1/session", { body }).catch(reworded({ 401: words.wrongPassword }));
    go();
  };
  const form = actions.form(words.signIn, signIn, field(words.name, name), field(words.password, password));
  if (refusal) actions.alert.append(refusal);
  return entryView(words.signIn, name, form, h("small", {}, ...inline(words.noAccount)));
}

/** @param {string} link @param {Member | null} current @returns {View} */
export function joinView(link, current) {
  const [name, password] = [nameInput(), passwordInput("new-password")];
  const leave = () => {
    history.replaceState(null, "");
    go();
  };
  const join = async () => {
    const body = { link, name: name.value, password: password.value };
    await callOnce("POST /v1/members", { body }).catch(reworded({ 401: words.spentLink, 409: words.nameTaken }));
    leave();
  };
  const fields = [field(words.name, name, words.nameNote), field(words.password, password, words.passwordNote)];
  const other = button(current ? say(words.continueAs, current.name) : words.haveAccount, leave, "quiet");
  return entryView(words.invited, name, new Actions().form(words.join, join, ...fields), other);
}

function nameInput() {
  return h("input", { required: true, autocomplete: "username", autocapitalize: "none", maxlength: 200 });
}

/** @param {string} title @param {HTMLElement} focus @param {Child[]} children @returns {View} */
function entryView(title, focus, ...children) {
  const card = h("section", "card stack narrow", h("h1", {}, title), h("p", "muted", words.tagline), ...children);
  return { title, content: [card], focus };
}
