// The first screen: what is unfinished or due, and the form for a new interview.

import { call } from "../api.js";
import { Actions } from "../controls.js";
import { h } from "../dom.js";
import { inline } from "../prose.js";
import { startInterview } from "../session.js";
import { date, language, say, words } from "../words/index.js";
import { balanceNotice, interviewRow } from "./parts.js";
import { setupForm } from "./setup.js";
import { assignmentsCard } from "./standing.js";

const MOST_UNFINISHED = 3;

/** @param {Member} member @param {AbortSignal} signal @returns {Promise<View>} */
export async function homeView(member, signal) {
  /** @type {[Topics, Interviews, Review, Standing]} */
  const [topics, { interviews: unfinished }, review, standing] = await Promise.all([
    call(`GET /v1/topics?kind=all&language=${language}`, { signal }),
    call(`GET /v1/interviews?state=active&limit=${MOST_UNFINISHED}`, { signal }),
    call(`GET /v1/me/review?language=${language}`, { signal }),
    call("GET /v1/me/group", { signal }),
  ]);
  const content = [
    h("h1", {}, words.newInterview),
    balanceNotice(signal),
    !member.has_password && h("p", "notice", words.noPassword, " ", h("a", { href: "#/account" }, words.setPassword)),
    assignmentsCard(standing, signal),
    unfinished.length > 0 &&
      h("section", "card", h("h2", "eyebrow", words.unfinished), h("ul", "entries", ...unfinished.map(interviewRow))),
    review.questions.length > 0 && reviewCard(review, signal),
    h("section", "card", setupForm(topics, signal)),
  ];
  return { title: words.practise, content };
}

/** @param {Review} review @param {AbortSignal} signal */
function reviewCard({ due, questions }, signal) {
  const actions = new Actions();
  const day = (/** @type {string} */ time) => date(time, { dateStyle: "medium" });
  const begin = () => startInterview({ review: true, language }, signal);
  const rows = questions.map(({ question, topic_name, due_at }, index) =>
    h("li", "entry", h("span", "grow", ...inline(question), h("small", {}, `${topic_name} · ${index < due ? words.dueNow : day(due_at)}`))),
  );
  const title = h("div", {}, h("h2", "eyebrow", words.review), h("p", {}, due ? say(words.due, due) : say(words.nextDue, day(questions[0].due_at))));
  return h(
    "section",
    "card stack",
    h("div", "row apart", title, due ? actions.button(words.reviewNow, begin, "primary") : actions.button(words.reviewEarly, begin)),
    actions.alert,
    h("details", {}, h("summary", {}, words.missedQuestions), h("ul", "entries", ...rows)),
  );
}
