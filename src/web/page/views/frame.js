// The bar at the top of every screen.

import { button } from "../controls.js";
import { fill, h, part } from "../dom.js";
import { member } from "../session.js";
import { LANGUAGE_NAMES, otherLanguage, say, switchLanguage, words } from "../words/index.js";

const who = h("a", { class: "who", href: "#/account", dir: "auto" });
const balance = h("a", { class: "balance", href: "#/account" });
const links = Object.entries({ "": words.practise, history: words.history, progress: words.progress, group: words.group, account: words.account });
const nav = h("nav", {}, ...links.map(([section, label]) => h("a", { href: `#/${section}` }, label)));
const translate = button(LANGUAGE_NAMES[otherLanguage], switchLanguage, "quiet");
translate.lang = otherLanguage;
const brand = h("a", { class: "brand", href: "#/" }, h("img", { src: "/icon.svg", alt: "" }), "viva");
fill(part("header"), brand, nav, who, balance, translate);

/** Changes the bar in place, so that it never takes the keyboard's focus away. */
export function drawHeader() {
  nav.hidden = who.hidden = balance.hidden = !member;
  fill(who, member?.name);
  who.ariaLabel = who.title = member ? say(words.signedInAs, member.name) : "";
  fill(balance, member && say(words.tokens, member.tokens));
  balance.classList.toggle("bad", member?.tokens === 0);
  for (const link of nav.querySelectorAll("a")) {
    link.hidden = link.hash === "#/group" && !member?.owner;
    link.ariaCurrent = link.hash === (location.hash || "#/") ? "page" : null;
  }
}
