// How a finished interview went, and what to do next.

import { Actions } from "../controls.js";
import { h } from "../dom.js";
import { marked } from "../markup.js";
import { startInterview } from "../session.js";
import { say, signed, words } from "../words/index.js";
import { badge, letter, overall, points } from "./parts.js";

/** @param {InterviewReport} report @param {(n: number) => Promise<void>} retake @param {AbortSignal} signal */
export function reportCard({ interview, graded, skipped, to_study, to_retake, parts, markup }, retake, signal) {
  const actions = new Actions();
  const retakes = to_retake.map((n) => {
    const turn = interview.turns[n - 1];
    return h("li", "entry", badge(letter(turn)), marked(turn.question, markup, "grow"), !interview.imported && actions.button(words.retake, () => retake(n)));
  });
  const tally = say(interview.average === null ? words.bareTally : words.tally, graded, skipped, signed(interview.score));
  return h(
    "section",
    "card stack report",
    h("div", "verdict", badge(overall(interview)), h("div", {}, h("h2", {}, words.report), h("p", "muted", tally))),
    parts.length > 0 && h("ul", "entries", ...parts.map(({ name, rank }) => h("li", "entry", badge(rank), name))),
    interview.summary && marked(interview.summary, markup),
    points(words.toStudy, to_study, markup, "warn"),
    retakes.length > 0 && h("div", {}, h("h3", {}, words.toRetake), h("ul", "entries", ...retakes)),
    actions.alert,
    h(
      "div",
      "row",
      h("a", { class: "button primary", href: "#/" }, words.another),
      !interview.review && actions.button(words.sameAgain, () => startInterview(sameAs(interview), signal)),
      h("a", { class: "button", href: "#/progress" }, words.progress),
    ),
  );
}

/** The request for a new interview like this one, which spares giving a résumé twice. @param {Interview} interview */
function sameAs({ topic, topic_name, resume, job_description, questions, level, language, exam, answer_seconds, in_order }) {
  const subject = topic === "resume" ? {} : topic === "custom" ? { custom_topic: topic_name } : { topics: topic.split("/") };
  return { ...subject, resume, job_description, level, language, exam, answer_seconds, ...(in_order ? { in_order } : { questions }) };
}
