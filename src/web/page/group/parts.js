// Pieces that the Group screen's cards share.

import { field } from "../controls.js";
import { h } from "../dom.js";
import { downloadLink } from "../views/parts.js";
import { labels } from "../words/index.js";

/** @param {string} title @param {Child} aside Beside the title. @param {Child[]} children */
export function card(title, aside, ...children) {
  return h("section", "card stack", h("div", "row apart", h("h2", {}, title), aside), ...children);
}

/** @param {string} title @param {string} details @param {Child[]} controls */
export function row(title, details, ...controls) {
  return h("li", "entry", h("span", "grow", h("strong", {}, title), h("small", {}, details)), ...controls);
}

/** @param {string} table @param {import("../controls.js").Actions} actions */
export function csvLink(table, actions) {
  return downloadLink("CSV", `/v1/admin/group/export?table=${table}`, actions);
}

/** A labelled number. @param {string} name The API's. @param {import("../dom.js").Attributes} attributes */
export function number(name, attributes) {
  const input = h("input", { name, type: "number", min: 0, max: 1e9, ...attributes });
  return { input, field: field(labels[name], input) };
}
