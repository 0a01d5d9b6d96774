// One hold under one countdown. Changes run in turn, each on the outcome of the one before.

import { eventPath, hasCode, request } from "./api.js";
import { waitForTurn } from "./queue.js";

/** @typedef {import("./api.js").Hold} Hold */
/** @typedef {{seats: number[], pools: import("./api.js").Pool[], best?: object[]}} Lines */

const STORAGE_KEY = `holdfast:${eventPath}`;

export class Cart {
  /** @type {Hold | null} */
  hold = null;
  #deadline = 0;
  #renewedAt = 0;
  #activeAt = 0;
  #checkedAt = 0;
  /** @type {Promise<unknown>} */
  #turn = Promise.resolve();

  /** @param {number} ttlMs @param {{change(): void, lapsed(): void}} listener */
  constructor(ttlMs, listener) {
    this.ttlMs = ttlMs;
    this.listener = listener;
    for (const kind of ["pointerdown", "pointermove", "keydown", "wheel"])
      addEventListener(kind, () => (this.#activeAt = performance.now()), { passive: true });
    setInterval(() => this.#keepAlive(), 250);
  }

  get msLeft() {
    return Math.max(0, this.#deadline - performance.now());
  }

  get units() {
    const { seats, pools } = this.#lines();
    return pools.reduce((sum, pool) => sum + pool.units, seats.length);
  }

  /** Picks up the cart from before a reload. */
  async resume() {
    const id = sessionStorage.getItem(STORAGE_KEY);
    const hold = id && (await request("GET", `${eventPath}/holds/${id}`).catch(() => null));
    if (hold?.state === "held") this.#adopt(hold);
  }

  /** @param {(lines: Lines) => Lines} edit gives all that the cart is to have */
  change(edit) {
    return this.#inTurn(async () => {
      try {
        await this.#send(edit(this.#lines()));
      } catch (error) {
        if (!hasCode(error, "not_admitted")) throw error;
        await waitForTurn();
        await this.#send(edit(this.#lines()));
      }
    });
  }

  /** @returns {Promise<Hold>} the order */
  pretendToPay() {
    return this.#inTurn(async () => {
      const body = { revision: this.hold?.revision };
      const order = await request("POST", `${this.#path()}/demo-pay`, body);
      this.#adopt(null);
      return order;
    });
  }

  #path() {
    return `${eventPath}/holds/${this.hold?.id}`;
  }

  /** @returns {Lines} */
  #lines() {
    return { seats: this.hold?.seats ?? [], pools: this.hold?.pools ?? [] };
  }

  /** @template T @param {() => Promise<T>} step @returns {Promise<T>} */
  #inTurn(step) {
    const result = this.#turn.then(step);
    this.#turn = result.catch((error) => {
      if (!hasCode(error, "gone") || !this.hold) return;
      this.#adopt(null);
      this.listener.lapsed();
    });
    return result;
  }

  /** @param {Lines} lines */
  async #send(lines) {
    if (this.hold) return this.#adopt(await request("PUT", this.#path(), lines));
    if (lines.seats.length + lines.pools.length === 0 && !lines.best) return;
    // With the same key, asking again after a lost answer gets the same hold.
    const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
    const create = () => request("POST", `${eventPath}/holds`, lines, key);
    const hold = await create().catch((error) =>
      hasCode(error, "offline", "busy") ? create() : Promise.reject(error),
    );
    this.#renewedAt = performance.now();
    this.#adopt(hold);
  }

  /** @param {Hold | null} hold */
  #adopt(hold) {
    this.hold = hold;
    this.#deadline = performance.now() + (hold?.ms_left ?? 0);
    if (hold) sessionStorage.setItem(STORAGE_KEY, hold.id);
    else sessionStorage.removeItem(STORAGE_KEY);
    this.listener.change();
  }

  /** Renews while the buyer does anything. Only the server says that time is up. */
  #keepAlive() {
    const now = performance.now();
    const renew = this.#activeAt > this.#renewedAt && now - this.#renewedAt > this.ttlMs / 4;
    const check = this.msLeft === 0 && now - this.#checkedAt > 1000;
    if (!this.hold || !(renew || check)) return;
    if (renew) this.#renewedAt = now;
    else this.#checkedAt = now;
    this.#inTurn(async () => {
      if (!this.hold) return;
      const answer = await (renew
        ? request("POST", `${this.#path()}/renew`)
        : request("GET", this.#path()));
      if (answer.state && answer.state !== "held") this.#adopt(null);
      else this.#deadline = performance.now() + answer.ms_left;
    }).catch(() => {}); // a lapse is reported by #inTurn, and anything else is tried again
  }
}
