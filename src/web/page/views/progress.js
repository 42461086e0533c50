// Grades over time and by topic.

import { call } from "../api.js";
import { Actions } from "../controls.js";
import { h } from "../dom.js";
import { startInterview } from "../session.js";
import { language, say, signed, words } from "../words/index.js";
import { chart } from "./chart.js";
import { badge, nearestRank } from "./parts.js";
import { streakCard } from "./standing.js";

/** @param {AbortSignal} signal @returns {Promise<View>} */
export async function progressView(signal) {
  /** @type {[Progress, Standing]} */
  const [progress, standing] = await Promise.all([call(`GET /v1/me/progress?language=${language}`, { signal }), call("GET /v1/me/group", { signal })]);
  const cards = progress.history.length
    ? [
        weakestCard(progress, signal),
        h("section", "card stack", h("h2", {}, words.overTime), chart(progress.history, signal)),
        h("section", "card", h("h2", {}, words.byTopic), h("ul", "entries", ...progress.topics.map(topicRow))),
      ]
    : [h("p", "card muted", words.noGrades)];
  return { title: words.progress, content: [h("h1", {}, words.progress), ...cards, streakCard(standing, signal)] };
}

/** @param {Progress} progress @param {AbortSignal} signal */
function weakestCard({ weakest, practise_next: next }, signal) {
  if (!next) return null;
  const actions = new Actions();
  const start = actions.button(words.practiseWeakest, () => startInterview(next, signal), "primary");
  const title = h("div", {}, h("h2", "eyebrow", words.weakest), h("p", "question", weakest));
  return h("section", "card stack", h("div", "row apart", title, start), actions.alert);
}

/** @param {Progress["topics"][number]} topic */
function topicRow({ topic_name, interviews, recent_interviews, recent_graded, average }) {
  const tally = interviews > recent_interviews ? say(words.latestTally, recent_interviews, interviews, recent_graded) : say(words.topicTally, interviews, recent_graded);
  return h(
    "li",
    "entry",
    badge(nearestRank(average)),
    h("span", "grow", h("strong", {}, topic_name), h("small", {}, tally)),
    h("span", "muted", signed(average)),
  );
}
