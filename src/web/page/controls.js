// Buttons, fields and forms that run an action and show why it failed.

import { checkInputs } from "./checks.js";
import { fill, h } from "./dom.js";
import { Problem } from "./problem.js";
import { words } from "./words/index.js";

/** @typedef {() => unknown} Action */

/** Runs one action after another, and shows a failure in `alert`. */
export class Actions {
  alert = h("div", { class: "notice bad", role: "alert" });
  /** Whether the latest action worked. Null when none is under way. @type {Promise<boolean> | null} */
  #latest = null;

  /**
   * An action that is asked for meanwhile waits its turn. It lapses if the one before fails, whose message is then
   * on the screen, or takes its control away.
   * @param {Action} action @param {HTMLElement} [control] Pressed again while it is busy, it does nothing.
   */
  async run(action, control) {
    if (control?.hasAttribute("aria-busy")) return;
    // A disabled control would drop the keyboard's focus.
    control?.setAttribute("aria-busy", "true");
    const inTurn = this.#latest?.then((worked) => worked && control?.isConnected !== false && this.#attempt(action));
    const own = (this.#latest = inTurn ?? this.#attempt(action));
    try {
      await own;
    } finally {
      if (this.#latest === own) this.#latest = null;
      control?.removeAttribute("aria-busy");
    }
  }

  /** @param {Action} action */
  async #attempt(action) {
    fill(this.alert);
    try {
      await action();
      return true;
    } catch (error) {
      if (error instanceof Problem) {
        fill(this.alert, h("p", {}, ...error.explain()));
        this.alert.scrollIntoView({ block: "nearest" });
      } else {
        ignoreAbort(error);
      }
      return false;
    }
  }

  /** @param {string} label @param {Action} action @param {string} [className] */
  button(label, action, className) {
    const control = button(label, () => this.run(action, control), className);
    return control;
  }

  /** @param {string} label @param {string} accept @param {(file: File) => Promise<unknown>} action */
  picker(label, accept, action) {
    const input = h("input", { type: "file", accept });
    const control = h("label", "button quiet upload", input, label);
    input.addEventListener("change", () => {
      const file = input.files?.[0];
      // Choosing the same file again is then a change too.
      input.value = "";
      if (file) this.run(() => ((control.ariaBusy = "true"), action(file).finally(() => (control.ariaBusy = null))));
    });
    return control;
  }

  /** @param {string} label @param {Action} action @param {Child[]} fields */
  form(label, action, ...fields) {
    const submit = h("button", "primary", label);
    // Otherwise the browser offers what one member typed to the next. A field can still ask for a password manager.
    const form = h("form", { class: "stack", autocomplete: "off", novalidate: true }, ...fields, this.alert, h("div", "row", submit));
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.run(() => {
        checkInputs(form);
        return action();
      }, submit);
    });
    return form;
  }
}

/** Leaving a screen aborts its requests. @param {unknown} error */
export function ignoreAbort(error) {
  if (!(error instanceof DOMException && error.name === "AbortError")) throw error;
}

/** @param {string} label @param {Action} action @param {string} [className] */
export function button(label, action, className) {
  const control = h("button", { type: "button", class: className }, label);
  // The second click of a double click can land on the next screen's button.
  control.addEventListener("click", (event) => event.detail < 2 && action());
  return control;
}

/** @param {string} label @param {HTMLElement} control @param {string} [note] */
export function field(label, control, note) {
  return h("div", "field", h("label", {}, h("span", {}, label), control), note && h("small", {}, note));
}

/** @param {string} name @param {string} label */
export function checkbox(name, label, checked = false) {
  return h("label", "check", h("input", { type: "checkbox", name, checked }), label);
}

/** @param {"current-password" | "new-password"} autocomplete */
export function passwordInput(autocomplete, name = "password") {
  return h("input", { name, type: "password", required: true, autocomplete, minlength: autocomplete === "new-password" && 8 });
}

/** Radio buttons. @param {string} legend @param {string} name @param {[string, string][]} options Values and labels. */
export function choice(legend, name, options, className = "segments", checksFirst = true) {
  const option = (/** @type {[string, string]} */ [value, label], /** @type {number} */ index) =>
    h("label", {}, h("input", { type: "radio", name, value, checked: checksFirst && index === 0 }), h("span", {}, label));
  return h("fieldset", {}, h("legend", {}, legend), h("div", className, ...options.map(option)));
}

/** Asks before a step that cannot be undone. @param {string} question @param {string} detail @param {string} label */
export function confirmed(question, detail, label) {
  /** @type {HTMLDialogElement} */
  const dialog = h(
    "dialog",
    { "aria-labelledby": "dialog-title" },
    h("h2", { id: "dialog-title" }, question),
    h("p", "muted", detail),
    h("div", "row", button(words.cancel, () => dialog.close()), button(label, () => dialog.close("yes"), "danger")),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
  });
}
