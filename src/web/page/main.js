// Chooses the screen from the address.

import { callOnce, hasStatus } from "./api.js";
import { ignoreAbort } from "./controls.js";
import { announce, fill, focus, h, part } from "./dom.js";
import { OWNER_KEY } from "./drafts.js";
import { groupView } from "./group/index.js";
import { Problem } from "./problem.js";
import { forgetMember, member, refreshMember, setMember } from "./session.js";
import { accountView } from "./views/account.js";
import { signInView } from "./views/entry.js";
import { drawHeader } from "./views/frame.js";
import { historyView } from "./views/history.js";
import { homeView } from "./views/home.js";
import { interviewView } from "./views/interview.js";
import { linkView, takeLink } from "./views/link.js";
import { progressView } from "./views/progress.js";
import { words } from "./words/index.js";

/** How often a page that is being looked at asks for the balance, which a grant or another device can change. */
const RECHECK_MS = 15_000;

let screen = new AbortController();
/** Whether the member is being asked to sign in because their session has ended. */
let hasEnded = false;

async function show() {
  screen.abort();
  const { signal } = (screen = new AbortController());
  document.querySelector("dialog")?.close();
  const view = await choose(signal).catch(failureView);
  if (!view || signal.aborted) return;
  document.title = `${view.title} · viva`;
  drawHeader();
  fill(part("main"), ...view.content);
  announce("");
  scrollTo(0, view.scroll ?? 0);
  focus(view.focus ?? document.querySelector("h1") ?? part("main"));
  view.focus?.closest("form")?.scrollIntoView({ block: "nearest" });
}

/** @param {AbortSignal} signal @returns {Promise<View | void>} */
async function choose(signal) {
  const link = takeLink();
  const current = await refreshMember(signal).catch((error) => {
    if (!hasStatus(error, 401)) throw error;
    return null;
  });
  signal.throwIfAborted();
  if (link) return linkView(link, current, signal);
  if (!current) return signInView(hasEnded ? [words.sessionEnded] : undefined);
  hasEnded = false;

  const [, section, id] = location.hash.split("/");
  if (section === "interviews" && id) return interviewView(encodeURIComponent(id), signal);
  if (section === "history") return historyView(signal);
  if (section === "progress") return progressView(signal);
  if (section === "group" && current.owner) return groupView(signal);
  if (section === "account") return accountView(current, signal);
  return homeView(current, signal);
}

/** @param {unknown} error @returns {View | void} */
function failureView(error) {
  if (!(error instanceof Problem)) return ignoreAbort(error);
  const content = [h("h1", {}, words.cannotShow), h("p", {}, ...error.explain()), h("a", { href: "#/" }, words.practise)];
  return { title: words.cannotShow, content };
}

/** Starts again as whoever the cookie now belongs to. */
function restart() {
  forgetMember();
  show();
}

/** The session may have ended elsewhere, and tokens may have been granted or spent. */
function recheck() {
  if (member && !document.hidden) callOnce("GET /v1/me", { signal: screen.signal }).then(setMember, () => {});
}

addEventListener("hashchange", show);
addEventListener("member-changed", drawHeader);
addEventListener("session-ended", () => {
  hasEnded = true;
  restart();
});
// Another tab has signed out, or signed in as someone else.
addEventListener("storage", (event) => {
  if (event.key === OWNER_KEY && event.newValue !== member?.id) restart();
});
addEventListener("focus", recheck);
setInterval(recheck, RECHECK_MS);
document.addEventListener("visibilitychange", recheck);
// The Back button can bring this page back as it was left, to whoever sits here by then.
addEventListener("pagehide", () => {
  screen.abort();
  forgetMember();
});
addEventListener("pageshow", (event) => {
  if (event.persisted) show();
});
show();
