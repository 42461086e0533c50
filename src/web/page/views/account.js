// The balance, the password, and signing out.

import { call, callOnce } from "../api.js";
import { Actions, field, passwordInput } from "../controls.js";
import { fill, focus, h } from "../dom.js";
import * as session from "../session.js";
import { date, labels, say, signed, words } from "../words/index.js";
import { ownDataCard } from "./own-data.js";
import { balanceNotice } from "./parts.js";

/** @param {Member} member @param {AbortSignal} signal @returns {Promise<View>} */
export async function accountView(member, signal) {
  /** @type {Ledger} */
  const { entries } = await call("GET /v1/me/ledger", { signal });
  const balance = h("h2", {}, say(words.tokens, member.tokens));
  addEventListener("member-changed", () => fill(balance, say(words.tokens, session.member?.tokens ?? 0)), { signal });
  const rows = entries.map(({ delta, reason, at }) =>
    h("li", "entry", h("span", "grow", words.reasons[reason]), h("small", {}, date(at)), h("strong", {}, signed(delta))),
  );
  const actions = new Actions();
  const content = [
    h("div", "row apart", h("h1", {}, member.name), actions.button(words.signOut, () => session.signOut(session.member ?? member))),
    balanceNotice(signal),
    h(
      "section",
      "card stack",
      balance,
      h("p", "muted", words.price),
      rows.length > 0 && h("details", {}, h("summary", {}, words.ledger), h("ul", "entries", ...rows)),
    ),
    passwordCard(member, signal),
    ownDataCard(member, signal),
  ];
  return { title: words.account, content };
}

/** @param {Member} member @param {AbortSignal} signal */
function passwordCard(member, signal) {
  const title = member.has_password ? words.changePassword : words.setPassword;
  const [current, fresh] = [passwordInput("current-password", "current_password"), passwordInput("new-password")];
  const card = h("section", "card stack");
  const save = async () => {
    const body = { password: fresh.value, current_password: member.has_password ? current.value : null };
    await callOnce("PUT /v1/me/password", { body });
    const saved = h("p", "notice good", words.passwordSaved);
    const next = passwordCard(await session.refreshMember(signal), signal);
    next.append(saved);
    card.replaceWith(next);
    focus(saved);
  };
  const form = new Actions().form(
    title,
    save,
    // For password managers.
    h("input", { hidden: true, autocomplete: "username", value: member.name }),
    member.has_password && field(labels.current_password, current),
    field(words.newPassword, fresh, words.passwordNote),
  );
  form.addEventListener("submit", () => card.querySelector(".good")?.remove());
  fill(card, h("h2", {}, title), form);
  return card;
}
