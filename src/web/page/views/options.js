// The less usual choices for an interview, folded away.

import { checkbox, field } from "../controls.js";
import { h } from "../dom.js";
import { labels, say, words } from "../words/index.js";

const MINUTES = [1, 2, 3, 5, 10, 20, 30];

/** `ofBank` has those that suit only the bank's topics. */
export function moreOptions() {
  const times = MINUTES.map((minutes) => h("option", { value: minutes * 60 }, say(words.minutes, minutes)));
  const time = h("select", { name: "answer_seconds" }, h("option", { value: "" }, words.noTimeLimit), ...times);
  const ofBank = h("fieldset", "stack", checkbox("mix", words.mix), checkbox("in_order", words.inOrder));
  const fields = h("div", "stack", ofBank, checkbox("exam", words.examNote), field(labels.answer_seconds, time));
  return { element: h("details", "more", h("summary", {}, words.moreOptions), fields), ofBank };
}
