// Tells the buyer what has become of their cart and orders, whichever tab or hand did it.

import { unitsOf } from "../common/items.js";
import { clearDoubt, say } from "../common/message.js";
import { counted, isOrAre } from "../common/words.js";
import { recall, remember } from "./memory.js";

/** @typedef {import("./account.js").Account} Account */

const CLOCK_SLACK_MS = 1000;

export class News {
  /** @type {{id: string, revision: number, deadline: number} | null} the cart last seen, even on an earlier visit */
  #cart = recall("cart");
  /** @type {Set<string>} */
  #everInCart = new Set();
  /** @type {import("../common/orders.js").Order[] | undefined} */
  #orders;

  get cartId() {
    return this.#cart?.id;
  }

  forgetCart() {
    remember("cart", (this.#cart = null));
  }

  /** @param {Account} account just read @param {boolean} wasDown */
  tell(account, wasDown) {
    const { cart, me } = account;
    const last = this.#cart;
    if (wasDown || cart?.id !== last?.id || cart?.revision !== last?.revision) clearDoubt();
    if (last && !me.carts.some(({ id }) => id === last.id)) this.#tellOfEnd(account, last);
    if (account.ordersAreCurrent) this.#tellOfOrders(account.orders);
    if (cart) this.#everInCart.add(cart.id);
    this.#cart = cart ? { id: cart.id, revision: cart.revision, deadline: Date.now() + account.msLeft(cart) } : null;
    remember("cart", this.#cart);
  }

  /** @param {Account} account @param {{id: string, deadline: number}} cart */
  #tellOfEnd({ me, orders }, cart) {
    if (me.released_by === "buyer" || orders.some(({ id }) => id === cart.id)) return;
    if (me.sold.includes(cart.id)) say("We are recording your payment. Your tickets will appear here.", "news");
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
      else if (before && JSON.stringify(before) !== JSON.stringify(order)) say("Your tickets have changed.", "news");
    }
  }
}
