// The owner's Group screen.

import { call } from "../api.js";
import { focus, h } from "../dom.js";
import { language, words } from "../words/index.js";
import { assignmentsCard } from "./assignments.js";
import { billCard } from "./bill.js";
import { invitationsCard, membersCard } from "./members.js";
import { missesCard } from "./misses.js";
import { topicsCard } from "./topics.js";

/**
 * @typedef {Overview & Invitations & {bill: Bill, bank: Topics}} Figures
 * @typedef {(figures: Figures, redraw: Redraw, signal: AbortSignal) => HTMLElement} Card
 * @typedef {(...names: string[]) => Promise<void>} Redraw Reads the figures again, and moves to the first card named.
 */

/** @type {Record<string, Card>} */
const CARDS = { assignments: assignmentsCard, topics: topicsCard, misses: missesCard, members: membersCard, invitations: invitationsCard, bill: billCard };

/** @param {AbortSignal} signal @returns {Promise<View>} */
export async function groupView(signal) {
  /** @returns {Promise<Figures>} */
  async function load() {
    const paths = [`admin/group?language=${language}`, "admin/invitations", "admin/bill", `topics?kind=all&language=${language}`];
    const [overview, invitations, bill, bank] = await Promise.all(paths.map((path) => call(`GET /v1/${path}`, { signal })));
    return { ...overview, ...invitations, bill, bank };
  }

  /** The other cards stay, with whatever has been typed in them. @type {Redraw} */
  async function redraw(...names) {
    const figures = await load();
    for (const name of names) shown[name].replaceWith((shown[name] = CARDS[name](figures, redraw, signal)));
    focus(shown[names[0]]);
  }

  const figures = await load();
  const shown = Object.fromEntries(Object.entries(CARDS).map(([name, card]) => [name, card(figures, redraw, signal)]));
  return { title: words.group, content: [h("h1", {}, words.group), ...Object.values(shown)] };
}
