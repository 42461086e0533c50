// Assigning a topic, and how far the group has got with it.

import { callOnce } from "../api.js";
import { Actions, confirmed, field } from "../controls.js";
import { h } from "../dom.js";
import { date, labels, say, words } from "../words/index.js";
import { card, row } from "./parts.js";

/** @type {import("./index.js").Card} */
export function assignmentsCard({ assignments, members, topics, bank }, redraw) {
  const actions = new Actions();
  const rows = assignments.map(({ id, name, questions, due_at, closed }) => {
    const finished = members.filter((member) => member.finished.includes(id)).length;
    const close = async () => {
      if (!(await confirmed(words.closeQuestion, words.closeDetail, words.close))) return;
      await callOnce(`POST /v1/admin/assignments/${id}/close`);
      await redraw("assignments", "misses");
    };
    const details = `${say(words.assignmentDetails, questions, date(due_at))} · ${say(words.finishedBy, finished)}`;
    return row(name, details, closed ? h("span", "muted", words.closed) : actions.button(words.close, close));
  });
  const ownFirst = [...topics, ...bank.topics.filter(({ id }) => !topics.some((own) => own.id === id))];
  const topic = h("select", { name: "topic" }, ...ownFirst.map(({ id, name }) => h("option", { value: id }, name)));
  // The Swedish way to write a date is the one that this input takes.
  const due = h("input", { name: "due_at", type: "date", required: true, value: new Date(Date.now() + 7 * 86_400_000).toLocaleDateString("sv") });
  const assign = async () => {
    await callOnce("POST /v1/admin/assignments", { body: { topic: topic.value, due_at: new Date(`${due.value}T23:59:59`) } });
    await redraw("assignments", "members");
  };
  const form = actions.form(words.assign, assign, h("div", "columns", field(labels.topic, topic), field(labels.due_at, due)));
  return card(words.assignments, null, rows.length > 0 && h("ul", "entries", ...rows), form);
}
