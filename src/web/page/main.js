// Chooses the screen from the address.

import { Problem, callOnce, hasStatus } from "./api.js";
import { explain, ignoreAbort } from "./controls.js";
import { fill, focus, h, part } from "./dom.js";
import { OWNER_KEY } from "./drafts.js";
import { member, refreshMember, setMember } from "./session.js";
import { accountView } from "./views/account.js";
import { joinView, signInView } from "./views/entry.js";
import { drawHeader } from "./views/frame.js";
import { historyView } from "./views/history.js";
import { homeView } from "./views/home.js";
import { interviewView } from "./views/interview.js";
import { progressView } from "./views/progress.js";
import { words } from "./words/index.js";

let screen = new AbortController();

async function show() {
  screen.abort();
  const { signal } = (screen = new AbortController());
  document.querySelector("dialog")?.close();
  const view = await choose(signal).catch(failureView);
  if (!view || signal.aborted) return;
  document.title = `${view.title} · viva`;
  drawHeader();
  fill(part("main"), ...view.content);
  scrollTo(0, 0);
  focus(view.focus ?? document.querySelector("h1") ?? part("main"));
  view.focus?.closest("form")?.scrollIntoView({ block: "nearest" });
}

/** @param {AbortSignal} signal @returns {Promise<View>} */
async function choose(signal) {
  const link = new URLSearchParams(location.hash.slice(1));
  const [invite, signIn] = [link.get("invite"), link.get("sign-in")];
  // The secret leaves the address bar at once. An invitation stays in the tab's state, to outlive a reload.
  if (invite || signIn) history.replaceState({ invite }, "", "/");
  const refusal = signIn ? await useSignInLink(signIn) : undefined;
  const current = await refreshMember(signal).catch((error) => {
    if (!hasStatus(error, 401)) throw error;
    return null;
  });
  if (history.state?.invite) return joinView(history.state.invite, current);
  if (!current) return signInView(refusal);

  const [, section, id] = location.hash.split("/");
  if (section === "interviews" && id) return interviewView(encodeURIComponent(id), signal);
  if (section === "history") return historyView(signal);
  if (section === "progress") return progressView(signal);
  if (section === "account") return accountView(current, signal);
  return homeView(current, signal);
}

/** Gives the reason if the link fails, which matters only to someone who is not signed in already. @param {string} link */
async function useSignInLink(link) {
  try {
    await callOnce("POST /v1/session", { body: { link } });
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return error.status === 401 ? words.spentLink : error.message;
  }
}

/** @param {unknown} error @returns {View | void} */
function failureView(error) {
  if (!(error instanceof Problem)) return ignoreAbort(error);
  const content = [h("h1", {}, words.cannotShow), h("p", {}, explain(error)), h("a", { href: "#/" }, words.practise)];
  return { title: words.cannotShow, content };
}

addEventListener("hashchange", show);
addEventListener("member-changed", drawHeader);
addEventListener("session-ended", () => {
  if (!member) return;
  setMember(null);
  show();
});
// Another tab has signed out, or signed in as someone else.
addEventListener("storage", (event) => {
  if (event.key === OWNER_KEY) show();
});
// Tokens may have been granted or spent elsewhere.
document.addEventListener("visibilitychange", () => {
  if (member && !document.hidden) callOnce("GET /v1/me").then(setMember, () => {});
});
show();
