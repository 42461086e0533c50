// Who practises, and inviting, topping up and removing them.

import { callOnce } from "../api.js";
import { Actions, confirmed, field } from "../controls.js";
import { announce, fill, h } from "../dom.js";
import { refreshMember } from "../session.js";
import { date, say, words } from "../words/index.js";
import { card, csvLink, number, row } from "./parts.js";

const MOST_SHOWN = 50;
const GRANT = 20;

/** @type {import("./index.js").Card} */
export function membersCard({ members, assignments }, redraw, signal) {
  const [actions, list, rest] = [new Actions(), h("ul", "entries"), h("small")];
  const search = h("input", { type: "search", autocomplete: "off" });

  /** @param {Activity} member */
  function line(member) {
    const { id, name, practised_at, week_answers, finished } = member;
    const balance = h("span", "muted", say(words.tokens, member.tokens));
    const grant = async () => {
      const body = { tokens: GRANT, reference: `page ${crypto.getRandomValues(new Uint32Array(4)).join("-")}` };
      ({ tokens: member.tokens } = await callOnce(`POST /v1/admin/members/${id}/grants`, { body }));
      fill(balance, say(words.tokens, member.tokens));
      announce(`${name}: ${balance.textContent}`);
      await refreshMember(signal);
    };
    const remove = async () => {
      if (!(await confirmed(say(words.removeQuestion, name), words.removeMemberDetail, words.remove))) return;
      await callOnce(`DELETE /v1/admin/members/${id}`);
      await redraw("members", "assignments", "bill");
    };
    const done = assignments.filter((assignment) => finished.includes(assignment.id)).map((assignment) => `✓ ${assignment.name}`);
    const details = [practised_at ? say(words.lastPractised, date(practised_at), week_answers) : words.neverPractised, ...done];
    const controls = [actions.button(say(words.grant, GRANT), grant), !member.owner && actions.button(words.remove, remove, "quiet")];
    return row(name, details.join(" · "), h("div", { class: "row", role: "group", "aria-label": name }, balance, ...controls));
  }

  function draw() {
    const found = members.filter(({ name }) => name.toLowerCase().includes(search.value.trim().toLowerCase()));
    fill(list, ...found.slice(0, MOST_SHOWN).map(line));
    fill(rest, found.length > MOST_SHOWN && say(words.moreMembers, found.length - MOST_SHOWN));
  }

  search.addEventListener("input", draw);
  draw();
  return card(words.members, csvLink("members", actions), members.length > 10 && field(words.findMember, search), actions.alert, list, rest);
}

/** @type {import("./index.js").Card} */
export function invitationsCard({ invitations }, redraw) {
  const [actions, list, made] = [new Actions(), h("ul", "entries"), h("div", "stack")];
  const people = number("people", { min: 1, max: 10_000, value: 1, required: true });
  const tokens = number("tokens", { value: 20, required: true });

  /** @param {Invitations["invitations"]} open */
  function draw(open) {
    const cancel = (/** @type {string} */ id) => callOnce(`DELETE /v1/admin/invitations/${id}`).then(() => redraw("invitations"));
    const rows = open.map(({ id, people, tokens, expires_at }) =>
      row(say(words.placesLeft, people), say(words.invitationDetails, tokens, date(expires_at)), actions.button(words.cancel, () => cancel(id), "quiet")),
    );
    fill(list, ...rows);
    list.hidden = rows.length === 0;
  }

  async function invite() {
    const { url } = await callOnce("POST /v1/admin/invitations", { body: { people: people.input.valueAsNumber, tokens: tokens.input.valueAsNumber } });
    const link = h("input", { readonly: true, value: url });
    fill(made, field(words.invitationLink, link, words.shownOnce));
    link.focus();
    link.select();
    draw((await callOnce("GET /v1/admin/invitations")).invitations);
  }

  draw(invitations);
  return card(words.invitations, null, list, actions.form(words.invite, invite, h("div", "row options", people.field, tokens.field)), made);
}
