// Refusals in a buyer's words. The server's own are written for developers, and are never shown.

import { Problem, isDoubt } from "../common/api.js";
import { clearMessage, say } from "../common/message.js";
import { counted, isOrAre } from "../common/words.js";

/** @type {Record<string, string>} */
const FIXED_WORDS = {
  no_run: "There are not that many free seats side by side. Try fewer, or pick seats on the map.",
  not_admitted: "There is a queue for tickets just now. You can add some when it is your turn.",
  restricted_tariff: "That ticket type is not on sale to you.",
  restricted: "That seat is not on sale with this ticket type.",
  kept_for_waiting: "What is free there is being kept for people on the waiting list.",
  in_bundle: "Your cart is part of a package for several events, and cannot be changed.",
  too_many_carts: "You have too many carts. Pay for one or empty it first.",
  changed: "Your cart has just changed. Please check it and try again.",
  invalid: "We cannot do that many tickets at once.",
  busy: "The shop is very busy. Please try again.",
  full: "The shop is very busy. Please try again.",
};

/** @param {Problem["body"]} refusal */
function wordsFor({ code, scope, free = 0, tariff }) {
  if (code === "over_limit") {
    const type = tariff === undefined ? "" : " of this type";
    return free
      ? `You can add only ${counted(free, "more ticket")}${type}.`
      : `You have as many tickets${type} as one buyer may.`;
  }
  if (code !== "sold_out") return FIXED_WORDS[code] ?? "Something went wrong. Please try again.";
  const kind = scope === "quota" ? " of this type" : scope === "sale" ? "" : " there";
  return free
    ? `Only ${counted(free, "ticket")}${kind} ${isOrAre(free)} left.`
    : `No more tickets${kind} are free just now.`;
}

/**
 * @param {unknown} error @param {import("./account.js").Account} account as read after the refusal
 * @param {Record<string, string>} [special] words that fit this action better, by code
 */
export function explain(error, account, special = {}) {
  if (!(error instanceof Problem)) throw error;
  const { code } = error.body;
  if (code === "gone" || account.link === "closed") return; // the page has already said why
  if (account.link === "down")
    say("We cannot reach the shop, and will show what happened as soon as we can.", "doubt");
  else if (isDoubt(error))
    say("The shop did not answer, and nothing has changed so far. Please try again.", "doubt");
  else say(special[code] ?? wordsFor(error.body), "refusal");
}

/**
 * Makes a request for the buyer. Resolves to its answer, or to nothing if it had none or was refused.
 * @template T @param {import("./account.js").Account} account @param {() => Promise<T>} ask
 * @param {Record<string, string>} [special] as for explain
 */
export function attempt(account, ask, special) {
  clearMessage();
  const facts = () => JSON.stringify([account.orders, account.me.entries, account.me.tariffs]);
  const before = facts();
  return account.send(ask).catch((error) => {
    // If only the answer was lost, the page already shows the outcome.
    if (!isDoubt(error) || facts() === before) explain(error, account, special);
    return undefined;
  });
}
