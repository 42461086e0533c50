// Every interview, a page at a time.

import { call } from "../api.js";
import { Actions } from "../controls.js";
import { h } from "../dom.js";
import { refreshMember } from "../session.js";
import { words } from "../words/index.js";
import { exportLinks, interviewRow } from "./parts.js";

/** @param {AbortSignal} signal @returns {Promise<View>} */
export async function historyView(signal) {
  const [list, actions] = [h("ul", "entries"), new Actions()];
  const more = actions.button(words.more, async () => {
    // The next page must be of the same member's list.
    await refreshMember(signal);
    (await addPage())[0]?.querySelector("a")?.focus();
  });
  let cursor = "";

  async function addPage() {
    /** @type {Interviews} */
    const { interviews, next } = await call(`GET /v1/interviews?cursor=${encodeURIComponent(cursor)}`, { signal });
    const rows = interviews.map(interviewRow);
    list.append(...rows);
    cursor = next ?? "";
    more.hidden = !next;
    return rows;
  }

  /** Where the member was, if they have come back. @type {{rows?: number, scroll?: number}} */
  const { rows = 0, scroll } = history.state ?? {};
  do await addPage();
  while (cursor && list.children.length < rows);
  list.addEventListener("click", () => history.replaceState({ rows: list.children.length, scroll: scrollY }, ""));
  const [any, exporting] = [list.hasChildNodes(), new Actions()];
  const content = [
    h("div", "row apart", h("h1", {}, words.history), any && exportLinks(words.exportAll, "/v1/me/export", exporting)),
    exporting.alert,
    h("section", "card stack", any ? list : h("p", "muted", words.noInterviews), actions.alert, more),
  ];
  return { title: words.history, content, scroll };
}
