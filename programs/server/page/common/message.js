// The one message that a page shows. Each replaces the one before.

import { button, byId, element } from "./dom.js";

/**
 * A refusal goes by itself, and a doubt goes once it is settled.
 * @typedef {"news" | "good" | "refusal" | "doubt"} Tone
 */

const REFUSAL_MS = 15000;
let timer = 0;

/**
 * @param {string} text
 * @param {Tone} tone
 * @param {Record<string, () => unknown>} [choices] by their labels
 */
export function say(text, tone, choices = {}) {
  const buttons = Object.entries(choices).map(([label, action]) =>
    button(label, () => {
      clearMessage();
      action();
    }),
  );
  const dismiss = Object.assign(button("×", clearMessage, "Dismiss"), { className: "dismiss" });
  show(
    tone,
    element("p", {}, text),
    dismiss,
    ...(buttons.length ? [element("div", { className: "row" }, ...buttons)] : []),
  );
  if (tone === "refusal") timer = setTimeout(clearMessage, REFUSAL_MS);
}

export function clearMessage() {
  show("");
}

export function clearDoubt() {
  if (byId("message").className === "doubt") clearMessage();
}

/** @param {string} tone @param {...Node} children */
function show(tone, ...children) {
  const message = byId("message");
  clearTimeout(timer);
  // The focus would otherwise fall back to the start of the page.
  if (message.contains(document.activeElement)) message.focus({ preventScroll: true });
  message.className = tone;
  message.replaceChildren(...children);
}
