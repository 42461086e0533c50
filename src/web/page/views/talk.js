// Remarks on one question: asking what it means before answering, and why after its grade.

import { Actions, button } from "../controls.js";
import { announce, fill, h } from "../dom.js";
import * as drafts from "../drafts.js";
import { marked } from "../markup.js";
import { invalid } from "../problem.js";
import { refreshMember } from "../session.js";
import { Waiting, failure } from "../waiting.js";
import { words } from "../words/index.js";
import { isClosed, loadReport } from "./parts.js";

const REMARK_CHARS = 2000;

/** Gives the conversation, and the button that opens its box. @param {InterviewReport} report @param {Turn} turn @param {AbortSignal} signal */
export function talk(report, turn, signal) {
  const { id, remarks } = report.interview;
  const [label, draft] = [isClosed(turn) ? words.askWhy : words.clarify, drafts.ofRemark(id, turn.n)];
  const [said, notice, actions] = [h("div", "stack"), h("div", { class: "notice bad", role: "alert" }), new Actions()];
  const input = h("input", { class: "grow", "aria-label": label, autocomplete: "off", placeholder: isClosed(turn) ? words.whyPlaceholder : words.clarifyPlaceholder });
  const waiting = new Waiting((isWaiting) => (input.readOnly = isWaiting), true, signal);
  const send = actions.button(words.sendRemark, submit);
  const box = h("div", "stack", h("div", "row", input, send), actions.alert, notice, waiting.element);
  const opener = button(label, () => (open(), input.focus()), isClosed(turn) ? "quiet" : "");

  function open() {
    [box.hidden, opener.hidden] = [false, true];
  }

  /** @param {InterviewReport} latest */
  function draw({ interview, markup }) {
    const exchanges = interview.remarks.filter((remark) => remark.turn === turn.n && remark.reply !== null);
    fill(said, ...exchanges.map(({ text, reply }) => h("div", "exchange", h("p", "quote", h("q", {}, text)), marked(reply ?? "", markup))));
  }

  async function submit() {
    const [text, length] = [input.value, [...input.value].length];
    if (!text.trim()) throw invalid("blank", { field: "remark" });
    if (length > REMARK_CHARS) throw invalid("too_long", { field: "remark", length, limit: REMARK_CHARS });
    // Another card or tab may have taken the next number.
    const last = (await loadReport(id, signal)).interview.remarks.at(-1);
    await follow("PUT", last ? last.n + Number(last.state !== "failed") : 1, { turn: turn.n, text });
  }

  /** @param {"PUT" | "GET"} method @param {number} n @param {object} [body] */
  async function follow(method, n, body) {
    fill(notice);
    const status = await waiting.follow(method, `/v1/interviews/${id}/remarks/${n}`, words.replying, showReply, body);
    if (status.state === "failed") fill(notice, ...failure(words.noReply, status));
  }

  async function showReply() {
    input.value = "";
    drafts.discard(draft);
    draw((await Promise.all([loadReport(id, signal), refreshMember(signal)]))[0]);
    announce(said.querySelector(".exchange:last-child .prose")?.textContent ?? "");
  }

  input.addEventListener("input", () => drafts.keep(draft, input.value));
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || event.keyCode === 229) return;
    // It would send the answer, whose form this is in.
    event.preventDefault();
    send.click();
  });

  const unfinished = remarks.findLast((remark) => remark.turn === turn.n && remark.reply === null);
  input.value = (unfinished?.state === "pending" ? null : drafts.read(draft)) ?? unfinished?.text ?? "";
  [box.hidden, opener.hidden] = [true, !report.model || report.interview.imported];
  draw(report);
  if (input.value) open();
  if (unfinished?.state === "failed") fill(notice, ...failure(words.noReply, unfinished));
  if (unfinished?.state === "pending") actions.run(() => follow("GET", unfinished.n), send);
  return { element: h("div", "stack talk", said, box), opener };
}
