// What the group missed most, in each finished week and closed assignment.

import { Actions } from "../controls.js";
import { h } from "../dom.js";
import { date, say, words } from "../words/index.js";
import { card, csvLink, row } from "./parts.js";

const MOST_QUESTIONS = 10;

/** @type {import("./index.js").Card} */
export function missesCard({ misses }) {
  const actions = new Actions();
  const line = (/** @type {Missed} */ { topic_name, question, tried, missed }) =>
    row(question ?? topic_name, say(words.missedOf, missed, tried), h("span", "muted", `${Math.round((100 * missed) / tried)}%`));
  const periods = misses.map(({ week, name, topics, questions }, index) =>
    h(
      "details",
      { open: index === 0 },
      h("summary", {}, week ? say(words.weekOf, date(week, { dateStyle: "medium", timeZone: "UTC" })) : name),
      topics.length > 1 && h("ul", "entries", ...topics.map(line)),
      h("ul", "entries", ...questions.slice(0, MOST_QUESTIONS).map(line)),
    ),
  );
  return card(words.mostMissed, periods.length > 0 && csvLink("misses", actions), actions.alert, ...periods, h("small", {}, words.missesNote));
}
