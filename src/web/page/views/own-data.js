// What the leader sees of a member, bringing interviews from another server, and leaving for good.

import { call, callOnce } from "../api.js";
import { Actions, confirmed } from "../controls.js";
import { fill, h } from "../dom.js";
import { Problem } from "../problem.js";
import { leave } from "../session.js";
import { say, words } from "../words/index.js";
import { FILE_BYTES } from "./documents.js";

/** @param {Member} member @param {AbortSignal} signal */
export function ownDataCard(member, signal) {
  const [actions, result] = [new Actions(), h("p", { class: "notice good", role: "status" })];
  const picker = actions.picker(words.importExport, ".json,application/json", async (file) => {
    const total = { imported: 0, present: 0, held: 0 };
    fill(result);
    for (const interviews of batches(await read(file))) {
      const { imported, present, held } = await call("POST /v1/me/import", { body: { interviews }, signal });
      Object.assign(total, { imported: total.imported + imported, present: total.present + present, held: total.held + held });
      fill(result, say(words.importedCount, total.imported, total.present), total.held > 0 && ` ${say(words.examsLeftOut, total.held)}`);
    }
  });
  const erase = async () => {
    if (!(await confirmed(words.deleteAccountQuestion, words.deleteAccountDetail, words.delete))) return;
    await callOnce("DELETE /v1/me/account");
    leave(member.id);
  };
  const controls = h("div", "row apart", picker, !member.owner && actions.button(words.deleteAccount, erase, "quiet"));
  return h("section", "card stack", h("h2", {}, words.yourData), h("p", "muted", words.leaderSees), result, actions.alert, controls);
}

/** Its interviews, oldest first. @param {File} file @returns {Promise<unknown[]>} */
async function read(file) {
  const parsed = await new Response(file).json().catch(() => null);
  if (Array.isArray(parsed?.interviews)) return parsed.interviews.reverse();
  if (parsed?.turns) return [parsed];
  throw new Problem(400, words.notAnExport);
}

/** Each is small enough for one request. @param {unknown[]} interviews */
function batches(interviews) {
  const all = /** @type {unknown[][]} */ ([[]]);
  let bytes = 0;
  for (const interview of interviews) {
    const { size } = new Blob([JSON.stringify(interview)]);
    if (bytes > 0 && bytes + size > FILE_BYTES / 2) {
      all.push([]);
      bytes = 0;
    }
    all[all.length - 1].push(interview);
    bytes += size;
  }
  return all;
}
