// Access codes, each of which opens a ticket type to this browser.

import { eventPath, request } from "../common/api.js";
import { byId, field, onSubmit } from "../common/dom.js";
import { clearMessage, say } from "../common/message.js";
import { tariffName } from "../common/words.js";
import { explain } from "./refusals.js";

/** @param {import("./shop.js").Shop} shop */
export function offerAccessCode(shop) {
  byId("access").hidden = !shop.event.has_access_codes;
  onSubmit(byId("access"), () => enter(shop, field("code").value));
}

/** @param {import("./shop.js").Shop} shop @param {string} code */
async function enter(shop, code) {
  const { account, event, picker } = shop;
  clearMessage();
  try {
    const { tariff } = await account.send(() => request("POST", `${eventPath}/access`, { code }));
    field("code").value = "";
    picker.choose(tariff);
    say(`Your code is accepted. You are now choosing ${tariffName(event, tariff)} tickets.`, "good");
  } catch (error) {
    const wrong = "We do not know that code. Please check it.";
    explain(error, account, {
      wrong_code: wrong,
      invalid: wrong,
      code_used_up: "That code has been used up.",
      too_many_guesses: "There have been too many tries. Please wait a minute.",
    });
  }
}
