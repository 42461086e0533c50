// Importing a sheet of questions, after a look at what was read.

import { callOnce } from "../api.js";
import { Actions, button, confirmed } from "../controls.js";
import { fill, focus, h } from "../dom.js";
import { Problem } from "../problem.js";
import { FILE_BYTES } from "../views/documents.js";
import { say, words } from "../words/index.js";
import { card, row } from "./parts.js";

/** @type {import("./index.js").Card} */
export function topicsCard({ topics, bank }, redraw) {
  const [actions, preview] = [new Actions(), h("div", "stack")];
  const details = (/** @type {ImportedTopic} */ { questions, need_model }) =>
    [say(words.questionCount, questions), need_model && say(bank.model ? words.byModelAlone : words.lackAnswers, need_model)].filter(Boolean).join(" · ");

  /** @param {File} file */
  async function look(file) {
    fill(preview);
    if (file.size > FILE_BYTES) throw new Problem(413, words.sheetTooLarge);
    // The file may change on the disk, and what is imported must be what was shown.
    const [route, body] = [`POST /v1/admin/topics?name=${encodeURIComponent(file.name)}`, new Blob([await file.arrayBuffer()])];
    /** @type {Preview} */
    const read = await callOnce(`${route}&preview=true`, { body });
    const keep = () => callOnce(route, { body }).then(() => redraw("topics", "assignments"));
    const rows = read.rows.map(({ question, answer }) => row(question, answer ?? words.noReference));
    fill(
      preview,
      h("p", "notice", h("strong", {}, read.name), ` · ${details(read)}`, read.replaces && ` · ${words.replacesTopic}`),
      h("ul", { class: "entries scrolls", tabindex: 0, "aria-label": read.name }, ...rows),
      h("div", "row", actions.button(words.import, keep, "primary"), button(words.cancel, () => fill(preview))),
    );
    focus(preview);
  }

  /** @param {ImportedTopic} topic */
  async function remove({ id, name }) {
    if (!(await confirmed(say(words.removeQuestion, name), words.removeTopicDetail, words.remove))) return;
    await callOnce(`DELETE /v1/admin/topics/${encodeURIComponent(id)}`);
    await redraw("topics", "assignments");
  }

  const rows = topics.map((topic) => row(topic.name, details(topic), actions.button(words.remove, () => remove(topic), "quiet")));
  const picker = actions.picker(words.importSheet, ".csv,.tsv,.txt,.xlsx,.toml", look);
  return card(words.ownQuestions, picker, rows.length > 0 && h("ul", "entries", ...rows), actions.alert, preview, h("small", {}, words.sheetNote));
}
