// The form that starts an interview. It remembers its fields through a reload.

import { Counter } from "../checks.js";
import { Actions, checkbox, choice, field } from "../controls.js";
import { h } from "../dom.js";
import * as drafts from "../drafts.js";
import { Problem } from "../problem.js";
import { inline } from "../prose.js";
import { startInterview } from "../session.js";
import { LANGUAGE_NAMES, labels, language, otherLanguage, words } from "../words/index.js";
import { DOCUMENT_CHARS, documentField } from "./documents.js";
import { moreOptions } from "./options.js";

const DRAFT = "setup";

/** @param {Topics} topics @param {AbortSignal} signal */
export function setupForm({ topics, model, grader }, signal) {
  const actions = new Actions();
  const ownTopic = h("input", { name: "custom_topic", required: true, pattern: ".*\\S.*", maxlength: 200 });
  const documents = ["resume", "job_description"].map((name) => new Counter(h("textarea", { name, rows: 5 }), DOCUMENT_CHARS));
  const subjects = [{ id: "", name: words.onlyDocuments }, ...topics];
  const about = h("select", { name: "about" }, ...subjects.map(({ id, name }) => h("option", { value: id }, name)));
  const length = h("input", { name: "questions", type: "number", min: 1, max: 20, value: 5, required: true });
  /** @param {string} legend @param {boolean} technical */
  const tiles = (legend, technical) => {
    const options = topics.filter(({ kind }) => (kind === "technical") === technical);
    return choice(legend, "topic", options.map(({ id, name }) => [id, name]), "tiles", technical);
  };
  const [technical, rounds] = [tiles(labels.topic, true), tiles(words.otherRounds, false)];
  const [more, written] = [moreOptions(), h("fieldset", {}, checkbox("written", words.writeAll, true))];
  /** The fields of each kind of interview. Those of a disabled fieldset are not sent. */
  const kinds = {
    bank: h("fieldset", "stack", technical, rounds),
    own: h("fieldset", {}, field(labels.custom_topic, ownTopic, words.ownTopicNote)),
    documents: h(
      "fieldset",
      "stack",
      ...documents.map((one) => documentField(one, actions)),
      h("small", {}, words.documentsNote),
      field(words.askAbout, about),
    ),
  };
  const form = actions.form(
    words.start,
    start,
    model && choice(words.subject, "kind", [["bank", words.fromBank], ["own", words.ownTopic], ["documents", words.fromResume]]),
    ...(model ? Object.values(kinds) : [kinds.bank]),
    model && written,
    h(
      "div",
      "row options",
      choice(words.level, "level", [["", words.anyLevel], ...Object.entries(words.levels)]),
      choice(words.language, "language", [[language, LANGUAGE_NAMES[language]], [otherLanguage, LANGUAGE_NAMES[otherLanguage]]]),
      field(labels.questions, length),
    ),
    more.element,
    !model && h("small", {}, ...inline(grader === "terms" ? words.noWeights : words.noModel)),
  );
  const values = () => /** @type {Record<string, string>} */ (Object.fromEntries(new FormData(form)));
  const mixed = () => new FormData(form).getAll("topic");
  const boxes = [...form.querySelectorAll("input")].filter(({ type }) => type === "checkbox");
  const topicInputs = [...technical.querySelectorAll("input")];

  const chosenTopic = () => topics.find(({ id }) => id === (values().topic ?? values().about));
  /** The length that suits the chosen kind of round. It replaces the member's only when it changes. */
  let suggested = 0;

  function adjust() {
    const kind = values().kind ?? "bank";
    for (const [name, fields] of Object.entries(kinds)) fields.hidden = fields.disabled = name !== kind;
    more.ofBank.hidden = more.ofBank.disabled = kind !== "bank";
    written.hidden = written.disabled = kind === "bank";
    const { mix, in_order } = values();
    rounds.hidden = rounds.disabled = Boolean(mix);
    for (const input of topicInputs) input.type = mix ? "checkbox" : "radio";
    if (kind === "bank" && !mix && !values().topic) topicInputs[0].checked = true;
    length.disabled = Boolean(in_order);
    const { languages: offered = Object.keys(LANGUAGE_NAMES), questions = 5 } = chosenTopic() ?? {};
    if (suggested && suggested !== questions) length.value = String(questions);
    suggested = questions;
    const radios = /** @type {HTMLInputElement[]} */ ([...form.querySelectorAll("[name=language]")]);
    for (const radio of radios) radio.disabled = !offered.includes(radio.value);
    if (!values().language) radios.filter((radio) => !radio.disabled)[0].checked = true;
  }

  async function start() {
    const { kind, level, questions, about, topic, mix, in_order, exam, answer_seconds, written, ...rest } = values();
    if (kind === "documents") {
      if (!(rest.resume + rest.job_description).trim()) throw new Problem(400, words.needsDocument);
      for (const counter of documents) counter.check();
    }
    if (mix && !topic) throw new Problem(400, words.needsTopic);
    const subject = mix ? { topics: mixed() } : { topic: topic ?? (about || undefined) };
    const pace = { in_order: Boolean(in_order), exam: Boolean(exam), answer_seconds: Number(answer_seconds) || null };
    await startInterview({ ...subject, ...rest, ...pace, level: level || null, questions: Number(questions) || null }, signal, Boolean(written));
    // What was sent now lives with its interview, and goes when that is deleted.
    const sent = ["custom_topic", "resume", "job_description"].filter((name) => name in rest);
    remember(Object.fromEntries(Object.entries(remembered()).filter(([name]) => !sent.includes(name))));
  }

  const kept = remembered();
  for (const [name, value] of Object.entries(kept)) {
    const control = form.elements.namedItem(name);
    if (control instanceof HTMLInputElement && control.type === "checkbox") control.checked = Boolean(value);
    else if (control && "value" in control) control.value = value;
  }
  for (const counter of documents) counter.update();
  adjust();
  if (kept.mix) for (const input of topicInputs) input.checked = kept.topics.split("/").includes(input.value);
  more.element.open = ["mix", "in_order", "exam", "answer_seconds"].some((name) => kept[name]);
  form.addEventListener("input", () => {
    adjust();
    const ticks = Object.fromEntries(boxes.map(({ name, checked }) => [name, checked ? "on" : ""]));
    // The fields of another kind are not among the values, and must not be forgotten.
    remember({ ...remembered(), ...values(), ...ticks, topics: mixed().join("/") });
  });
  return form;
}

/** The interview's language follows the page's, unless the member chose the other. @param {Record<string, string>} values */
function remember(values) {
  drafts.keep(DRAFT, JSON.stringify({ ...values, language: values.language === language ? undefined : values.language }));
}

/** @returns {Record<string, string>} */
function remembered() {
  return JSON.parse(drafts.read(DRAFT) ?? "{}");
}
