// Pieces that several screens show.

import { call, callOnce } from "../api.js";
import { fill, h } from "../dom.js";
import { marked } from "../markup.js";
import { sentence } from "../problem.js";
import { member } from "../session.js";
import { date, say, words } from "../words/index.js";

/** Best first, from +20 points to -20. @type {Rank[]} */
export const RANKS = ["A", "B", "C", "D", "F"];

/** Halfway between two ranks is the better one, as in a report. @param {number} average */
export function nearestRank(average) {
  return RANKS[Math.ceil((15 - average) / 10)];
}

/** Word matching cannot tell right from wrong, so its rank is not shown. @param {Turn} turn */
export function letter({ rank, graded_by, points }) {
  return graded_by === "terms" && points.length > 0 ? null : rank;
}

/** @param {Turn} turn */
export function isClosed({ state, skipped }) {
  return state === "completed" || skipped;
}

/** The report holds the interview, so one request gives all that is shown. @param {string} id @param {AbortSignal} signal @returns {Promise<InterviewReport>} */
export function loadReport(id, signal) {
  return call(`GET /v1/interviews/${id}/report?markup=true`, { signal });
}

/** @param {Interview} interview */
export function overall({ average }) {
  return average === null ? null : nearestRank(average);
}

/** @param {Rank | null} rank */
export function badge(rank) {
  if (!rank) return h("span", { class: "badge", "aria-hidden": "true" }, "–");
  return h("span", { class: `badge rank-${rank}`, role: "img", "aria-label": say(words.grade, rank) }, rank);
}

/** @param {Interview} interview */
export function details({ level, exam, imported, started_at }) {
  return [level && words.levels[level], exam && words.exam, imported && words.imported, date(started_at)].filter(Boolean).join(" · ");
}

/** @param {Interview} interview @param {number} n */
export function turnTitle({ turns, questions }, n) {
  const { number, retake_of, follow_up_of } = turns[n - 1];
  return retake_of ? say(words.retakeOf, number) : say(follow_up_of ? words.followUpOf : words.questionOf, number, questions);
}

/** A problem's later stages have its id and a suffix. @param {Interview} interview @param {Turn} turn */
export function asksForCode({ kind }, { question_id }) {
  return kind === "coding" && !question_id?.includes("/");
}

/** A line of a list of interviews. @param {Interview} interview */
export function interviewRow(interview) {
  const link = h(
    "a",
    { class: "entry", href: `#/interviews/${interview.id}` },
    badge(overall(interview)),
    h("span", "grow", h("strong", {}, interview.title ?? interview.topic_name), h("small", {}, details(interview))),
    interview.current ? h("span", "tag", turnTitle(interview, interview.current)) : h("small", {}, words.finished),
  );
  return h("li", {}, link);
}

/** @param {string} title @param {string[] | null} items @param {Markup | undefined} markup @param {string} className */
export function points(title, items, markup, className) {
  if (!items?.length) return null;
  return h("div", `points ${className}`, h("h3", {}, title), h("ul", {}, ...items.map((item) => h("li", {}, marked(item, markup)))));
}

/** @param {string} label @param {string} path @param {import("../controls.js").Actions} actions */
export function exportLinks(label, path, actions) {
  const links = ["Markdown", "JSON"].map((format) => downloadLink(format, `${path}?format=${format.toLowerCase()}`, actions));
  return h("div", { class: "row", role: "group", "aria-label": label }, h("small", {}, label), ...links);
}

/** @param {string} label @param {string} href @param {import("../controls.js").Actions} actions */
export function downloadLink(label, href, actions) {
  const control = h("a", { class: "button", href, download: true }, label);
  control.addEventListener("click", (event) => {
    event.preventDefault();
    // A browser would save a refusal as the file, or fail without a reason.
    actions.run(() => callOnce("GET /v1/me").then(() => h("a", { href, download: true }).click()), control);
  });
  return control;
}

/** Says what to do while the balance is 0. @param {AbortSignal} signal */
export function balanceNotice(signal) {
  const notice = h("p", "notice warn");
  const draw = () => {
    const advice = member?.tokens === 0 && sentence(member.owner ? "owner_has_no_tokens" : "no_tokens");
    fill(notice, ...(advice ? [...advice, " ", words.stillFree] : []));
  };
  addEventListener("member-changed", draw, { signal });
  draw();
  return notice;
}
