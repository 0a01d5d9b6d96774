// The word in the header that says whether the page can be believed.

import { byId, setText } from "./dom.js";

/** @param {"Live" | "Working…" | "Connecting…" | ""} text */
export function showStatus(text) {
  byId("live").className = text === "Live" ? "on" : "";
  setText(byId("live"), text);
}
