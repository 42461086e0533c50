// A member's own place in the group: assignments, streak and ranking.

import { call } from "../api.js";
import { Actions } from "../controls.js";
import { focus, h } from "../dom.js";
import { go, startInterview } from "../session.js";
import { date, language, say, words } from "../words/index.js";

/** @param {Standing} standing @param {AbortSignal} signal */
export function assignmentsCard({ assignments }, signal) {
  const actions = new Actions();
  const rows = assignments.map(({ id, name, questions, due_at, finished, interview }) => {
    const begin = () => (interview ? go(`#/interviews/${interview}`) : startInterview({ assignment: id, language }, signal));
    const control = finished ? h("span", "tag good", words.finished) : actions.button(interview ? words.goOn : words.startAssignment, begin, "primary");
    return h("li", "entry", h("span", "grow", h("strong", {}, name), h("small", {}, say(words.assignmentDetails, questions, date(due_at)))), control);
  });
  const list = h("div", {}, h("h2", "eyebrow", words.assignments), h("ul", "entries", ...rows));
  return rows.length > 0 && h("section", "card", list, actions.alert, h("small", {}, words.leaderSeesFinish));
}

/** @param {Standing} standing @param {AbortSignal} signal @returns {HTMLElement} */
export function streakCard({ streak, in_ranking, ranking }, signal) {
  const actions = new Actions();
  const toggle = actions.button(in_ranking ? words.leaveRanking : words.joinRanking, async () => {
    const next = streakCard(await call("PUT /v1/me/ranking", { body: { joined: !in_ranking }, signal }), signal);
    card.replaceWith(next);
    focus(next);
  });
  const rows = ranking.map(({ name, good_answers, is_you }) => {
    const place = ranking.findIndex((other) => other.good_answers === good_answers) + 1;
    return h("li", "entry", h("span", "muted", String(place)), h(is_you ? "strong" : "span", "grow", name), say("{}", good_answers));
  });
  const card = h(
    "section",
    "card stack",
    h("div", "row apart", h("h2", {}, say(words.streak, streak)), toggle),
    actions.alert,
    in_ranking && h("ul", "entries", ...rows),
    h("small", {}, words.rankingNote),
  );
  return card;
}
