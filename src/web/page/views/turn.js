// A question that has been graded or skipped.

import { Actions } from "../controls.js";
import { h } from "../dom.js";
import { prose } from "../prose.js";
import { words } from "../words/index.js";
import { badge, points, turnTitle } from "./parts.js";

/** @param {Interview} interview @param {Turn} turn @param {(n: number) => Promise<void>} retake */
export function turnCard(interview, turn, retake) {
  const actions = new Actions();
  const again = actions.button(words.retake, () => retake(turn.n), "quiet");
  const grade = h(
    "section",
    "stack",
    h("div", "verdict", badge(turn.rank), prose(turn.feedback ?? words.skipped)),
    h("div", "columns", points(words.strengths, turn.strengths, "good"), points(words.gaps, turn.gaps, "warn")),
    turn.strong_answer &&
      h("details", { class: "strong", open: turn.rank !== "A" }, h("summary", {}, words.strongAnswer), prose(turn.strong_answer)),
  );
  return h(
    "article",
    "card stack",
    h("div", {}, h("div", "row apart", h("h2", "eyebrow", turnTitle(interview, turn.n)), again), question(interview, turn)),
    actions.alert,
    turn.answer && h("div", "answer", h("h3", "eyebrow", words.yourAnswer), prose(turn.answer)),
    grade,
  );
}

/** @param {Interview} interview @param {Turn} turn */
export function question(interview, turn) {
  const text = prose(turn.question, "question");
  text.lang = interview.language;
  text.id = `question-${turn.n}`;
  return text;
}
