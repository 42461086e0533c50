// An interview: its closed turns, then the open question or the report.

import { call, hasStatus } from "../api.js";
import { Actions, confirmed } from "../controls.js";
import { announce, fill, focus, h } from "../dom.js";
import * as drafts from "../drafts.js";
import { go, refreshMember } from "../session.js";
import { say, words } from "../words/index.js";
import { composer } from "./composer.js";
import { details, exportLinks, isClosed, letter, loadReport } from "./parts.js";
import { reportCard } from "./report.js";
import { secrecy, turnCard } from "./turn.js";

/** @param {string} id @param {AbortSignal} signal @returns {Promise<View>} */
export async function interviewView(id, signal) {
  const path = `/v1/interviews/${id}`;
  const load = () => loadReport(id, signal);
  const [steps, above, closed, below] = [h("div", "steps"), h("div", "stack"), h("div", "stack"), h("div", "stack")];
  /** The closed turns that are on the screen, in the order in which they got there, and what each shows. */
  const shown = /** @type {Map<number, {card: HTMLElement, state: string}>} */ (new Map());
  /** Above the turns for an interview that was over already, and otherwise after the last. */
  let placeOfReport = above;
  /** Ends what the open question has running, such as its timer. */
  let openQuestion = new AbortController();

  /** Redraws only the cards that have changed, so that ticks not yet sent stay. @param {InterviewReport} report */
  function drawTurns(report) {
    const { interview } = report;
    let added;
    const closedAt = (/** @type {Turn} */ { closed_at }) => (closed_at ? Date.parse(closed_at) : 0);
    for (const turn of interview.turns.filter(isClosed).sort((one, other) => closedAt(one) - closedAt(other))) {
      drafts.discard(drafts.ofAnswer(id, turn.n));
      const [before, state] = [shown.get(turn.n), JSON.stringify([turn, secrecy(interview, turn)])];
      // A retake that is skipped was cancelled.
      if (before?.state === state || (turn.skipped && turn.retake_of && turn.closed_at)) continue;
      const card = turnCard(report, turn, { retake, tick }, signal);
      shown.set(turn.n, { card, state });
      if (before) before.card.replaceWith(card);
      else added = { card: closed.appendChild(card), turn };
    }
    fill(steps, ...stepMarks(interview));
    if (!interview.current) fill(placeOfReport, reportCard(report, retake, signal));
    return added;
  }

  /** @param {InterviewReport} report @returns The last turn that was added. */
  function draw(report) {
    const { current, turns } = report.interview;
    fill(above);
    openQuestion.abort();
    openQuestion = new AbortController();
    fill(below, current !== null && composer(report, turns[current - 1], advance, AbortSignal.any([signal, openQuestion.signal])));
    return drawTurns(report);
  }

  /** Shows what has changed, and moves to it. */
  async function advance() {
    const [report] = await Promise.all([load(), refreshMember(signal)]);
    placeOfReport = below;
    const added = draw(report);
    // An exam goes straight on to its next question, or to the report.
    const { card, turn } = (isHeld ? null : added) ?? {};
    isHeld = report.interview.held;
    const grade = turn?.rank ? card?.querySelector("section") : null;
    if (turn) announceGrade(turn);
    const next = below.querySelector("textarea") ?? below.querySelector("h2");
    const target = grade ?? next;
    if (target) focus(target);
    (grade ?? card ?? below).scrollIntoView({ block: "start" });
  }

  /** @param {Turn} turn */
  function announceGrade(turn) {
    const [rank, feedback] = [letter(turn), shown.get(turn.n)?.card.querySelector(".verdict .prose")];
    const text = /** @type {HTMLElement} */ (feedback).innerText;
    announce(rank ? `${say(words.grade, rank)}. ${text}` : text);
  }

  /** @param {number} n @param {number[]} made */
  async function tick(n, made) {
    await call(`PUT ${path}/turns/${n}/points`, { body: { made }, signal });
    const report = await load();
    drawTurns(report);
    announceGrade(report.interview.turns[n - 1]);
    const grade = shown.get(n)?.card.querySelector("section");
    if (grade) focus(grade);
  }

  /** @param {number} n */
  async function retake(n) {
    await call(`POST ${path}/turns/${n}/retake`, { signal });
    await advance();
  }

  async function erase() {
    if (!(await confirmed(words.deleteQuestion, words.deleteDetail, words.delete))) return;
    await call(`DELETE ${path}`, { signal }).catch((error) => {
      // An earlier try did it, and its reply was lost.
      if (!hasStatus(error, 404)) throw error;
    });
    drafts.discard(drafts.ofAnswer(id));
    go("#/history");
  }

  const report = await load();
  const { interview } = report;
  let isHeld = interview.held;
  draw(report);
  const actions = new Actions();
  const content = [
    h("div", "row apart", h("div", {}, h("h1", {}, interview.title ?? interview.topic_name), h("small", {}, details(interview))), steps),
    above,
    closed,
    below,
    h("footer", "row apart", exportLinks(words.export, `${path}/export`, actions), actions.button(words.delete, erase, "quiet")),
    actions.alert,
  ];
  return { title: words.interview, content, focus: below.querySelector("textarea") };
}

/** A mark for each question, in the colour of its grade. @param {Interview} interview */
function stepMarks({ turns, questions, current }) {
  const asked = turns.filter((turn) => !turn.retake_of);
  return Array.from({ length: current ? questions : asked.length }, (_, index) => {
    const turn = asked[index];
    const rank = turn && letter(turn);
    return h("span", rank ? `rank-${rank}` : turn?.n === current ? "current" : turn && isClosed(turn) ? "skipped" : "");
  });
}
