// Tells the buyer what has become of their cart and orders, whichever tab or hand did it.

import { unitsOf } from "../common/items.js";
import { clearDoubt, say } from "../common/message.js";
import { counted, isOrAre } from "../common/words.js";
import { recall, remember } from "./memory.js";

/** @typedef {import("./account.js").Account} Account */

const CLOCK_SLACK_MS = 1000;
/** @type {Record<string, string>} */
const CHANGES = {
  refunded: "There has been a refund. Your tickets show it.",
  passed_on: "What you passed on has a new owner.",
};

export class News {
  /**
   * @type {{id: string, revision: number, deadline: number} | null} the cart last seen, even on an earlier
   *   visit
   */
  #cart = recall("cart");
  /** @type {Set<string>} */
  #everInCart = new Set();
  /** @type {import("../common/orders.js").Order[] | undefined} */
  #orders;
  /** @type {string[]} the entries on the waiting list that were last seen */
  #entries = recall("entries") ?? [];

  get wasWaiting() {
    return this.#entries.length > 0;
  }

  get cartId() {
    return this.#cart?.id;
  }

  /** Carts and entries end with their event. */
  forget() {
    remember("entries", (this.#entries = []));
    remember("cart", (this.#cart = null));
  }

  /** @param {Account} account just read @param {boolean} wasDown */
  tell(account, wasDown) {
    const { cart, me } = account;
    const last = this.#cart;
    if (wasDown || cart?.id !== last?.id || cart?.revision !== last?.revision) clearDoubt();
    if (last && !me.carts.some(({ id }) => id === last.id)) this.#tellOfEnd(account, last);
    if (account.ordersAreCurrent) this.#tellOfOrders(account.orders);
    this.#tellOfWaiting(account);
    for (const { id } of account.carts) this.#everInCart.add(id);
    this.#cart = cart
      ? { id: cart.id, revision: cart.revision, deadline: Date.now() + account.msLeft(cart) }
      : null;
    remember("cart", this.#cart);
  }

  /** @param {Account} account @param {{id: string, deadline: number}} cart */
  #tellOfEnd({ me, orders }, cart) {
    if (me.released_by === "buyer" || orders.some(({ id }) => id === cart.id)) return;
    if (me.sold.includes(cart.id))
      say("We are recording your payment. Your tickets will appear here.", "news");
    else if (me.released_by) say("The box office cancelled your cart. You can choose again.", "news");
    else if (Date.now() > cart.deadline - CLOCK_SLACK_MS)
      say("Your time ran out, and the tickets in your cart went back on sale.", "news");
    else say("The shop could not keep your cart. Please choose again.", "news");
  }

  /** @param {import("../common/orders.js").Order[]} orders */
  #tellOfOrders(orders) {
    const known = this.#orders ?? orders;
    this.#orders = orders;
    for (const order of orders) {
      const before = known.find(({ id }) => id === order.id);
      const units = unitsOf(order.items);
      const paid = this.#everInCart.has(order.id) ? "Paid. " : "";
      if (!before && units > 0) say(`${paid}${counted(units, "ticket")} ${isOrAre(units)} yours.`, "good");
      else if (before && before.history.length !== order.history.length)
        say(CHANGES[order.history.at(-1)?.kind ?? ""] ?? "Your tickets have changed.", "news");
    }
  }

  /** @param {Account} account */
  #tellOfWaiting(account) {
    const { entries, offers } = account.waiting;
    const ended = this.#entries.filter((id) => !entries.some((entry) => entry.id === id));
    const offer = offers.find(({ entry }) => ended.includes(entry));
    if (offer) {
      /** @type {Record<string, () => void>} */
      const choices =
        account.cart && account.cart.id !== offer.id ? { "Show them": () => account.showCart(offer.id) } : {};
      say(
        "It is your turn on the waiting list. Tickets are held for you: pay before the time runs out.",
        "good",
        choices,
      );
    } else if (ended.length > 0) say("You are no longer on the waiting list.", "news");
    remember("entries", (this.#entries = entries.map(({ id }) => id)));
  }
}
