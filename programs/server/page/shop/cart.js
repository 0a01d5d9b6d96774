// Changes the cart. Each change is made to what the server has, and names that revision, so a tab
// that is behind overwrites nothing.

import { eventPath, hasCode, isDoubt, request } from "../common/api.js";
import { itemsOf, linesOf, sameItems } from "../common/items.js";

/** @typedef {import("../common/items.js").Item} Item */
/** @typedef {import("./account.js").Hold} Hold */
/** @typedef {{units: number, tariff: number, category?: number}} Party */

const ATTEMPTS = 3;
/** After these nothing has changed, and the same wish can be put to the cart as it now is. */
const OVERTAKEN = ["changed", "gone", "already_sold", "key_conflict", "busy", "unauthorized"];

/** @param {Hold} cart */
const pathOf = (cart) => `${eventPath}/holds/${cart.id}`;

export class Cart {
  /** @type {Promise<unknown>} */
  #turn = Promise.resolve();
  #activeAt = -Infinity;
  #renewedAt = -Infinity;

  /** @param {import("./account.js").Account} account @param {number} ttlMs */
  constructor(account, ttlMs) {
    this.account = account;
    this.ttlMs = ttlMs;
    for (const kind of ["pointerdown", "pointermove", "keydown", "wheel"])
      addEventListener(kind, () => (this.#activeAt = performance.now()), { passive: true });
    setInterval(() => this.#renewIfActive(), 250);
  }

  get items() {
    return itemsOf(this.account.cart);
  }

  /**
   * @param {(items: Item[]) => Item[]} edit gives all that the cart is to have
   * @param {Party} [best] and these too
   */
  change(edit, best) {
    return this.#inTurn(async () => {
      for (let attempt = 1; ; attempt++) {
        const before = this.items;
        const error = await this.#send(edit(this.items), best).then(
          () => undefined,
          (refusal) => refusal,
        );
        await this.account.refresh();
        if (!error || (isDoubt(error) && !sameItems(this.items, before))) return;
        if (attempt === ATTEMPTS || !hasCode(error, ...OVERTAKEN)) throw error;
      }
    });
  }

  /** Buys this very revision, or nothing. @param {Hold} shown */
  pretendToPay(shown) {
    return this.#inTurn(async () => {
      const paying = request("POST", `${pathOf(shown)}/demo-pay`, { revision: shown.revision });
      const error = await paying.then(
        () => undefined,
        (refusal) => refusal,
      );
      await this.account.refresh();
      if (error && !this.account.me.sold.includes(shown.id)) throw error;
    });
  }

  /** @param {() => Promise<void>} step */
  #inTurn(step) {
    const before = this.#turn;
    const result = this.account.busyWith(() => before.then(step));
    this.#turn = result.catch(() => {}); // the caller hears of it through `result`
    return result;
  }

  /** @param {Item[]} items @param {Party} [best] */
  async #send(items, best) {
    const { cart, me } = this.account;
    // Even a change to the same lines is a new revision, which would void a payment that is under way.
    if (!best && sameItems(items, this.items)) return;
    const lines = { ...linesOf(items), ...(best && { best: [best] }) };
    if (cart && items.length === 0 && !best)
      return request("DELETE", pathOf(cart), { revision: cart.revision });
    if (cart) return request("PUT", pathOf(cart), { ...lines, revision: cart.revision });
    for (const empty of me.carts) await request("DELETE", pathOf(empty), { revision: empty.revision });
    // Every tab has the same key until the next order, so two that start at once make one cart.
    return request("POST", `${eventPath}/holds`, lines, { "Idempotency-Key": `cart-${me.orders_tag}` });
  }

  async #renewIfActive() {
    const { cart } = this.account;
    const now = performance.now();
    const due =
      cart && this.account.msLeft(cart) < this.ttlMs * 0.75 && now - this.#renewedAt > this.ttlMs / 4;
    if (!due || now - this.#activeAt > this.ttlMs / 8) return;
    this.#renewedAt = now;
    await request("POST", `${pathOf(cart)}/renew`).catch(() => {}); // the reading tells what came of it
    this.account.refresh();
  }
}
