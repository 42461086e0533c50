// What the model has used this month, its prices, and the budget.

import { callOnce } from "../api.js";
import { Actions } from "../controls.js";
import { h } from "../dom.js";
import { language, say, words } from "../words/index.js";
import { card, csvLink, number, row } from "./parts.js";

const MOST_SHOWN = 50;

/** @type {import("./index.js").Card} */
export function billCard({ bill: { terms, total, cost, is_spent, days, members }, bank }, redraw) {
  if (!bank.model && !total.calls) return card(words.bill, null, h("p", "muted", words.noBill));
  const actions = new Actions();
  const used = (/** @type {Spent} */ { calls, input_tokens, output_tokens }) => say(words.used, calls, input_tokens, output_tokens);
  /** @param {string} title @param {string} table @param {BillLine[]} lines */
  const breakdown = (title, table, lines) => {
    const rows = lines.slice(0, MOST_SHOWN).map((line) => row(line.name || words.removedMember, used(line), money(line.cost)));
    return rows.length > 0 && h("details", {}, h("summary", {}, title), h("ul", "entries", ...rows), csvLink(table, actions));
  };
  const fields = ["input_price", "output_price", "budget", "token_budget"].map((name) =>
    number(name, { value: terms[name] ?? false, max: 1e12, step: name === "token_budget" ? 1 : "any", class: "wide" }),
  );
  const save = async () => {
    const body = Object.fromEntries(fields.map(({ input }) => [input.name, input.value ? input.valueAsNumber : null]));
    await callOnce("PUT /v1/admin/bill/terms", { body });
    await redraw("bill");
  };
  return card(
    words.bill,
    h("strong", {}, [money(cost), money(terms.budget)].filter(Boolean).join(" / ")),
    h("p", {}, used(total)),
    is_spent && h("p", "notice bad", words.budgetSpent),
    breakdown(words.byDay, "days", days),
    breakdown(words.byMember, "spenders", members),
    actions.form(words.save, save, h("div", "columns", ...fields.map(({ field }) => field)), h("small", {}, words.budgetNote)),
  );
}

/** @param {number | null} amount */
function money(amount) {
  return amount?.toLocaleString(language, { minimumFractionDigits: 2, maximumFractionDigits: amount < 1 ? 4 : 2 });
}
