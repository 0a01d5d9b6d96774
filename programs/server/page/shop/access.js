// Access codes, each of which opens a ticket type to this browser.

import { eventPath, request } from "../common/api.js";
import { byId, field, onSubmit } from "../common/dom.js";
import { say } from "../common/message.js";
import { tariffName } from "../common/words.js";
import { attempt } from "./refusals.js";

const WRONG = "We do not know that code. Please check it.";
const REFUSALS = {
  wrong_code: WRONG,
  invalid: WRONG,
  code_used_up: "That code has been used up.",
  too_many_guesses: "There have been too many tries. Please wait a minute.",
};

/** @param {import("./shop.js").Shop} shop */
export function offerAccessCode({ account, event, picker }) {
  byId("access").hidden = !event.has_access_codes;
  onSubmit(byId("access"), async () => {
    const code = field("code").value;
    const opened = await attempt(account, () => request("POST", `${eventPath}/access`, { code }), REFUSALS);
    if (!opened) return;
    field("code").value = "";
    picker.choose(opened.tariff);
    say(`Your code is accepted. You are now choosing ${tariffName(event, opened.tariff)} tickets.`, "good");
  });
}
