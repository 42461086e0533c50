// How an answer was spoken: its length, its pace and its long pauses.

import { say } from "../words/index.js";
import { words } from "./words.js";

/** Under this, a pace says little. */
const SHORTEST_FOR_PACE = 3;

/** @param {number} seconds */
export function clock(seconds) {
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}

/** "" if nothing was said. @param {import("./dictation.js").Dictation} dictation @param {Language} language */
export function delivery({ text, seconds, pauses }, language) {
  if (!text) return "";
  // Korean is paced in syllables. In an English term, three letters count as one.
  const [unit, phrase] = language === "ko" ? [/[가-힣\d]|[a-z]{1,3}/gi, words.syllablesAMinute] : [/\S+/g, words.wordsAMinute];
  const count = text.match(unit)?.length ?? 0;
  const parts = [
    say(words.spokeFor, clock(Math.max(1, Math.round(seconds)))),
    seconds >= SHORTEST_FOR_PACE && say(phrase, Math.round((60 * count) / seconds)),
    pauses.length > 0 ? say(words.longPauses, pauses.length, Math.round(Math.max(...pauses))) : words.noLongPause,
  ];
  return parts.filter(Boolean).join(" · ");
}
