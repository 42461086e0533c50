// A résumé and a job description, pasted or read from a file, and then open to editing.

import { callOnce } from "../api.js";
import { field } from "../controls.js";
import { announce, h } from "../dom.js";
import { Problem } from "../problem.js";
import { labels, say, words } from "../words/index.js";

export const DOCUMENT_CHARS = 30_000;
const FILE_BYTES = 5 << 20;

/** @param {import("../checks.js").Counter} counter @param {import("../controls.js").Actions} actions */
export function documentField({ control: text, element: count }, actions) {
  const label = labels[text.name];
  const picker = h("input", { type: "file", accept: ".pdf,.docx,.txt,.md,application/pdf,text/plain" });
  const upload = h("label", "button quiet upload", picker, words.fromFile);
  const read = async (/** @type {File} */ file) => {
    if (file.size > FILE_BYTES) throw new Problem(413, words.fileTooLarge);
    upload.ariaBusy = "true";
    text.value = (await callOnce("POST /v1/documents", { body: file }).finally(() => (upload.ariaBusy = null))).text;
    text.dispatchEvent(new Event("input", { bubbles: true }));
    announce(say(words.fileRead, file.name));
  };
  picker.addEventListener("change", () => {
    const file = picker.files?.[0];
    // Choosing the same file again is then a change too.
    picker.value = "";
    if (file) actions.run(() => read(file));
  });
  return h("div", { role: "group", "aria-label": label }, field(label, text), h("div", "row apart", upload, count));
}
