// Asks for the token. It is kept for this tab alone, and travels only in a header.

import { eventPath, hasCode, request } from "../common/api.js";
import { byId, field, onSubmit, setText } from "../common/dom.js";

const STORAGE_KEY = "holdfast:token";

/** The words for what is wrong with a token, or "" if nothing is. @param {string} token */
async function faultOf(token) {
  const wrong = "That is not the token.";
  if (!/^[ -~]+$/.test(token)) return wrong;
  try {
    await request("GET", `${eventPath}/limits`, undefined, { Authorization: `Bearer ${token}` });
    return "";
  } catch (error) {
    // The server checks the token before it looks for the event.
    if (hasCode(error, "no_event")) return "";
    return hasCode(error, "unauthorized", "back_end_only") ? wrong : /** @type {Error} */ (error).message;
  }
}

/** @returns {Promise<string>} a token that the server has accepted */
export async function signIn() {
  const kept = sessionStorage.getItem(STORAGE_KEY);
  if (kept && !(await faultOf(kept))) return kept;
  byId("sign-in").hidden = false;
  return new Promise((resolve) =>
    onSubmit(byId("sign-in"), async () => {
      const token = field("token").value.trim();
      const fault = await faultOf(token);
      setText(byId("sign-in-fault"), fault);
      if (fault) return;
      sessionStorage.setItem(STORAGE_KEY, token);
      field("token").value = "";
      byId("sign-in").hidden = true;
      resolve(token);
    }),
  );
}

export function signOut() {
  sessionStorage.removeItem(STORAGE_KEY);
  location.reload();
}
