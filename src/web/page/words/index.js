// The page's own words, in the language that the member chose or the browser asks for.

import * as storage from "../storage.js";
import { en } from "./en.js";
import { catalogues } from "./errors.js";
import { ko } from "./ko.js";

const KEY = "viva.language";

/** Without storage, only the address can carry the choice through a reload. */
const chosen = storage.get(KEY) ?? new URLSearchParams(location.search).get("language");

/** @type {Language} */
export const language = (chosen ?? navigator.language).startsWith("ko") ? "ko" : "en";
export const words = { en, ko }[language];
export const errors = catalogues[language];
/** By each field's name in the API. An error calls a field what its form does. */
export const labels = errors.fields;
export const LANGUAGE_NAMES = { en: "English", ko: "한국어" };
export const otherLanguage = language === "en" ? "ko" : "en";

document.documentElement.lang = language;

export function switchLanguage() {
  storage.set(KEY, otherLanguage);
  if (!storage.isLasting) history.replaceState(history.state, "", `?language=${otherLanguage}${location.hash}`);
  location.reload();
}

/** Puts values in the `{}` of a phrase. `{one|many}` is chosen by the value before it. @param {string} phrase @param {(string | number)[]} values */
export function say(phrase, ...values) {
  let used = 0;
  return phrase.replace(/\{(?:(\w+)\|(\w+))?\}/g, (_, one, many) => {
    if (one) return values[used - 1] === 1 ? one : many;
    return values[used++].toLocaleString(language);
  });
}

/** @param {string} time @param {Intl.DateTimeFormatOptions} format */
export function date(time, format = { dateStyle: "medium", timeStyle: "short" }) {
  // A browser in the page's language also knows the region's order of day and month.
  return new Date(time).toLocaleString(navigator.language.startsWith(language) ? undefined : language, format);
}

/** @param {number} points */
export function signed(points) {
  return points.toLocaleString(language, { signDisplay: "exceptZero", maximumFractionDigits: 1 });
}
