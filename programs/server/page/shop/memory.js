// Notes that this browser's tabs share. They hold choices and what was last seen: the server has the facts.

import { eventPath } from "../common/api.js";

/** @param {string} name @returns {any} null if there is none */
export function recall(name) {
  try {
    return JSON.parse(localStorage.getItem(`holdfast:${eventPath}:${name}`) ?? "null");
  } catch {
    return null;
  }
}

/** @param {string} name @param {unknown} value */
export function remember(name, value) {
  try {
    localStorage.setItem(`holdfast:${eventPath}:${name}`, JSON.stringify(value));
  } catch {
    // Storage may be full or forbidden, and the shop works without it.
  }
}
