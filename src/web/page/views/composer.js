// The open question: writing an answer, sending it, and waiting for its grade.

import { call } from "../api.js";
import { Counter } from "../checks.js";
import { Actions, button, confirmed } from "../controls.js";
import { fill, h } from "../dom.js";
import * as drafts from "../drafts.js";
import { forCode } from "../editor.js";
import { marked } from "../markup.js";
import { Problem, invalid } from "../problem.js";
import { member } from "../session.js";
import { voice } from "../voice/index.js";
import { Waiting, failure } from "../waiting.js";
import { say, words } from "../words/index.js";
import { asksForCode, balanceNotice, isClosed, turnTitle } from "./parts.js";
import { talk } from "./talk.js";
import { timer } from "./timer.js";
import { question } from "./turn.js";

const ANSWER_CHARS = 10_000;
const MODIFIER = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl";

/** @param {InterviewReport} report @param {Turn} turn @param {() => Promise<void>} advance @param {AbortSignal} signal */
export function composer(report, turn, advance, signal) {
  const { interview } = report;
  const path = `/v1/interviews/${interview.id}`;
  const draft = drafts.ofAnswer(interview.id, turn.n);
  const actions = new Actions();
  const text = h("textarea", {
    name: "text",
    "aria-label": words.yourAnswer,
    "aria-describedby": `question-${turn.n}`,
    placeholder: asksForCode(interview, turn) ? words.codePlaceholder : words.answerPlaceholder,
  });
  if (asksForCode(interview, turn)) forCode(text);
  const [counter, hint] = [new Counter(text, ANSWER_CHARS), h("div", { class: "notice", role: "status" })];
  const waiting = new Waiting((isWaiting) => form.classList.toggle("pending", (text.readOnly = isWaiting)), report.model && !interview.held, signal);
  const [conversation, heading] = [talk(report, turn, signal), h("div", "row apart", h("h2", "eyebrow", turnTitle(interview, turn.n)))];
  const notices = h("div", { class: "notice bad", role: "alert" });
  const send = h("button", "primary", words.send);
  const skipLabel = turn.retake_of ? words.cancelRetake : words.skip;
  const moves = [
    interview.kind === "design" && actions.button(words.requirements, showRequirements),
    actions.button(words.hint, showHint),
    conversation.opener,
    actions.button(skipLabel, skip),
    actions.button(words.end, end, "quiet"),
  ];
  const isWritable = turn.writable && report.model;
  const speech = voice(interview, turn, text, signal);
  const form = h(
    "form",
    "card stack composer",
    h("div", {}, heading, question(report, turn), isWritable && actions.button(words.write, () => write("PUT"), "quiet write")),
    conversation.element,
    hint,
    h("div", {}, text, h("div", "row apart", h("small", "shortcut", say(words.shortcut, MODIFIER)), counter.element)),
    speech.element,
    balanceNotice(signal),
    actions.alert,
    notices,
    waiting.element,
    h("div", "row moves", send, ...moves),
  );

  async function submit() {
    await speech.finish();
    if (!text.value.trim()) throw invalid("blank", { field: text.name });
    counter.check();
    await grade("PUT", { text: text.value });
  }

  /** @param {"PUT" | "GET"} method @param {object} [body] */
  async function grade(method, body) {
    text.focus({ preventScroll: true });
    const status = await follow(method, `${path}/answers/${turn.n}`, interview.held ? words.sending : words.grading, body);
    if (status.state === "failed") showFailure(status);
  }

  /** @param {"PUT" | "GET"} method */
  async function write(method) {
    form.classList.add("writing");
    const done = follow(method, `${path}/questions/${turn.n}`, words.writing);
    const status = await done.finally(() => form.classList.remove("writing"));
    if (status.state === "failed") fill(notices, ...failure(words.notWritten, status));
  }

  /** @param {"PUT" | "GET"} method @param {string} job Its path. @param {string} label @param {object} [body] */
  function follow(method, job, label, body) {
    fill(notices);
    return waiting.follow(method, job, label, advance, body).catch((error) => {
      // The interview may have moved on in another tab. The member decides when to leave this text.
      const hasMovedOn = error instanceof Problem && error.status === 409 && error.code !== "storage_full";
      if (hasMovedOn) fill(notices, button(words.catchUp, () => actions.run(advance)));
      throw error;
    });
  }

  /** @param {Status | Turn} failed */
  function showFailure(failed) {
    fill(notices, ...failure(words.failed, failed));
    fill(send, words.sendAgain);
  }

  async function showHint() {
    const reply = await call(`GET ${path}/turns/${turn.n}/hint?markup=true`, { signal });
    fill(hint, marked(reply.hint, reply.markup));
    text.focus();
  }

  async function showRequirements() {
    /** @type {{requirements: string[]}} */
    const { requirements } = await call(`GET ${path}/turns/${turn.n}/requirements`, { signal });
    fill(hint, h("div", "prose", h("ul", {}, ...requirements.map((line) => h("li", {}, line)))));
    text.focus();
  }

  async function skip() {
    if (text.value.trim() && !(await confirmed(turn.retake_of ? words.cancelRetakeQuestion : words.skipQuestion, words.skipDetail, skipLabel))) return;
    await call(`POST ${path}/turns/${turn.n}/skip`, { signal });
    await advance();
  }

  async function end() {
    // A retake may have interrupted another question.
    const others = interview.turns.filter((other) => other !== turn && !isClosed(other));
    const unsent = [text.value, ...others.map(({ n, answer }) => drafts.read(drafts.ofAnswer(interview.id, n)) ?? answer)];
    const detail = unsent.some((typed) => typed?.trim()) ? `${words.endDetail} ${words.skipDetail}` : words.endDetail;
    if (!(await confirmed(words.endQuestion, detail, words.end))) return;
    await call(`POST ${path}/end`, { signal });
    await advance();
  }

  text.addEventListener("input", () => drafts.keep(draft, text.value));
  text.addEventListener("keydown", (event) => {
    // While an input method composes a syllable, Enter is its own. Safari marks that only by key code 229.
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    form.requestSubmit();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    actions.run(submit, send);
  });

  text.value = (turn.state === "pending" ? turn.answer : (drafts.read(draft) ?? turn.answer)) ?? "";
  counter.update();
  if (turn.state === "failed") showFailure(turn);
  if (turn.state === "pending") actions.run(() => grade("GET"), send);
  const writing = interview.writings.find(({ n }) => n === turn.n);
  const isAgreed = isWritable && !writing && member?.tokens && drafts.read(drafts.ofWriting(interview.id));
  if (isAgreed || writing?.state === "pending") actions.run(() => write(isAgreed ? "PUT" : "GET"));
  if (isWritable && writing?.state === "failed") fill(notices, ...failure(words.notWritten, writing));
  if (interview.answer_seconds) heading.append(timer(interview.answer_seconds, form, draft, signal));
  return form;
}
