// A résumé and a job description, pasted or read from a file, and then open to editing.

import { callOnce } from "../api.js";
import { field } from "../controls.js";
import { announce, h } from "../dom.js";
import { Problem } from "../problem.js";
import { labels, say, words } from "../words/index.js";

export const DOCUMENT_CHARS = 30_000;
export const FILE_BYTES = 5 << 20;

/** @param {import("../checks.js").Counter} counter @param {import("../controls.js").Actions} actions */
export function documentField({ control: text, element: count }, actions) {
  const label = labels[text.name];
  const upload = actions.picker(words.fromFile, ".pdf,.docx,.txt,.md,application/pdf,text/plain", async (file) => {
    if (file.size > FILE_BYTES) throw new Problem(413, words.fileTooLarge);
    text.value = (await callOnce("POST /v1/documents", { body: file })).text;
    text.dispatchEvent(new Event("input", { bubbles: true }));
    announce(say(words.fileRead, file.name));
  });
  return h("div", { role: "group", "aria-label": label }, field(label, text), h("div", "row apart", upload, count));
}
