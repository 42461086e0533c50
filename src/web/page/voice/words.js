// The words for speaking, in the page's language.

import { language } from "../words/index.js";
import { en } from "./en.js";
import { ko } from "./ko.js";

export const words = { en, ko }[language];
