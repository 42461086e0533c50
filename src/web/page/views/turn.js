// A question that has been graded or skipped.

import { Actions } from "../controls.js";
import { h } from "../dom.js";
import { marked } from "../markup.js";
import { codeBlock, prose } from "../prose.js";
import { spokenNote } from "../voice/index.js";
import { words } from "../words/index.js";
import { flagged, keyPoints, pointsSoFar } from "./findings.js";
import { asksForCode, badge, isClosed, letter, points, turnTitle } from "./parts.js";
import { talk } from "./talk.js";

/** @typedef {{retake: (n: number) => Promise<void>, tick: (n: number, made: number[]) => Promise<void>}} Moves */

/**
 * Why some of a turn's grade is not shown yet: what it missed would give away the open question's answer.
 * @param {Interview} interview @param {Turn} turn
 */
export function secrecy({ held, turns, current }, turn) {
  const retaken = current && turns[current - 1].retake_of;
  const subject = (/** @type {Turn} */ one) => (one.follow_up_of ? turns[one.follow_up_of - 1] : one).number;
  if (held) return "exam";
  if (retaken && (turns[current - 1].number === turn.number || subject(turns[retaken - 1]) === subject(turn))) return "retake";
  return turns.some((other) => other.follow_up_of === turn.n && !isClosed(other)) ? "follow-up" : null;
}

/** @param {InterviewReport} report @param {Turn} turn @param {Moves} moves @param {AbortSignal} signal */
export function turnCard(report, turn, { retake, tick }, signal) {
  const { interview, markup } = report;
  const [actions, secret] = [new Actions(), secrecy(interview, turn)];
  const again = actions.button(words.retake, () => retake(turn.n), "quiet");
  const heading = h("div", "row apart", h("h2", "eyebrow", turnTitle(interview, turn.n)), secret !== "exam" && !interview.imported && again);
  const verdict = (/** @type {string} */ text) => h("div", "verdict", badge(letter(turn)), marked(text, markup));
  const card = h("article", "card stack", h("div", {}, heading, question(report, turn)), actions.alert);
  if (secret === "retake") {
    card.append(h("section", {}, verdict(words.afterRetake)));
    return card;
  }
  const isBareCode = asksForCode(interview, turn) && !turn.answer?.includes("```");
  const spoken = spokenNote(interview, turn);
  if (turn.answer) card.append(h("div", "answer", h("h3", "eyebrow", words.yourAnswer), (isBareCode ? codeBlock : prose)(turn.answer), spoken));
  if (secret === "exam") {
    card.append(h("section", {}, verdict(turn.skipped ? words.skipped : words.afterExam)));
    return card;
  }
  const details = secret ? pointsSoFar(turn, markup) : findings(report, turn, (made) => tick(turn.n, made));
  const conversation = talk(report, turn, signal);
  card.append(h("section", "stack", verdict(turn.feedback ?? words.skipped), ...details), conversation.element, conversation.opener);
  return card;
}

/** @param {InterviewReport} report @param {Turn} turn @param {(made: number[]) => Promise<void>} tick */
function findings({ interview, markup }, turn, tick) {
  const missing = turn.gaps?.filter((gap) => !turn.mistakes.some(({ correction }) => correction === gap)) ?? null;
  // A follow-up shares the strong answer of the question above it.
  const isRepeat = turn.follow_up_of && interview.turns[turn.follow_up_of - 1].strong_answer === turn.strong_answer;
  const open = letter(turn) !== "A" && !isRepeat;
  return [
    flagged(words.mistakes, turn.mistakes, markup, "bad"),
    flagged(words.doubts, turn.doubts, markup, "warn"),
    turn.points.length > 0
      ? keyPoints(turn, markup, tick)
      : h("div", "columns", points(words.strengths, turn.strengths, markup, "good"), points(words.gaps, missing, markup, "warn")),
    turn.strong_answer && h("details", { class: "strong", open }, h("summary", {}, words.strongAnswer), marked(turn.strong_answer, markup)),
  ];
}

/** @param {InterviewReport} report @param {Turn} turn */
export function question({ interview, markup }, turn) {
  const text = marked(turn.question, markup, "question");
  text.lang = interview.language;
  text.id = `question-${turn.n}`;
  return text;
}
