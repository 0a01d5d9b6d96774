// Passing tickets on. Their owner makes a link, and whoever opens it can accept them. The link's
// secret follows the #, so it reaches no log.

import { eventName, eventPath, request } from "../common/api.js";
import { button, byId, element, onPress, setText } from "../common/dom.js";
import { itemsOf, linesOf, unitsOf } from "../common/items.js";
import { say } from "../common/message.js";
import { counted, seatName } from "../common/words.js";
import { attempt } from "./refusals.js";

/** @typedef {import("./account.js").Account} Account */
/** @typedef {import("../common/orders.js").Pass} Pass */

const REFUSALS = {
  no_pass: "This link no longer works. Ask whoever sent it for a new one.",
  invalid: "This link is not complete. Ask whoever sent it for a new one.",
  claimed: "These tickets have been accepted already.",
  own_pass: "These tickets are yours already. Send the link to whoever is to have them.",
  already_offered: "There is a link for that ticket already.",
  not_in_order: "That ticket is no longer yours.",
};

/** @param {Account} account @param {string} verb @param {string} code */
const send = (account, verb, code) =>
  attempt(
    account,
    async () => (await request("POST", `${eventPath}/passes/${verb}`, { code })) ?? true,
    REFUSALS,
  );

/** @param {Account} account @param {string} orderId @param {import("../common/items.js").Item} item */
export async function makePass(account, orderId, item) {
  const lines = linesOf([{ ...item, units: 1 }]);
  const pass = await attempt(
    account,
    () => request("POST", `${eventPath}/holds/${orderId}/passes`, lines),
    REFUSALS,
  );
  if (!pass) return;
  say("Send the link to your friend. The ticket is yours until they accept it.", "good");
  document.getElementById(`pass-${pass.code}`)?.focus();
}

/**
 * An open pass, as its maker sees it.
 * @param {Account} account
 * @param {Pass} pass
 * @param {string} name of its tickets
 */
export function passRow(account, { code }, name) {
  const value = `${location.origin}/?event=${encodeURIComponent(eventName)}#pass=${encodeURIComponent(code)}`;
  const link = element("input", {
    id: `pass-${code}`,
    className: "wide",
    readOnly: true,
    value,
    ariaLabel: `Link for ${name}`,
  });
  link.onfocus = () => link.select();
  const withdraw = async () =>
    (await send(account, "withdraw", code)) && say("The link no longer works.", "good");
  return element(
    "div",
    { className: "stack pass" },
    element("small", {}, `Link for ${name}`),
    element("div", { className: "row" }, link, button("Withdraw", withdraw, `Withdraw the link for ${name}`)),
  );
}

/**
 * Offers the tickets of the link that opened the page. It needs no map, so it works from the queue.
 * @param {Account} account
 */
export async function receivePasses(account) {
  const codeInLink = () => new URLSearchParams(location.hash.slice(1)).get("pass");
  const preview = async () => {
    const code = codeInLink();
    const pass = code && (await send(account, "preview", code));
    byId("gift").hidden = !pass || pass.own;
    if (pass?.own) say(REFUSALS.own_pass, "news");
    if (!pass) return;
    setText(byId("gift-words"), giftWords(pass));
    byId("gift").scrollIntoView({ block: "nearest" });
  };
  onPress(byId("accept"), async () => {
    const before = account.orders.length;
    await send(account, "claim", codeInLink() ?? "");
    if (account.orders.length === before) return;
    byId("gift").hidden = true;
    history.replaceState(null, "", location.pathname + location.search);
  });
  addEventListener("hashchange", preview);
  await preview();
}

/** @param {Pass} pass */
function giftWords(pass) {
  const seats = pass.seat_names.map(({ section, row, seat }) => seatName({ section, row, label: seat }));
  const standing = unitsOf(itemsOf(pass)) - seats.length;
  return [...seats, ...(standing > 0 ? [counted(standing, "standing place")] : [])].join("; ");
}
