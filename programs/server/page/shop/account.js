// What the server says of this browser: its carts, its orders and its place in the queue. Nothing
// else changes them. The page asks again after each of its requests, when the stream says that
// they have changed, and after any doubt.

import { RETRY_MS, eventPath, hasCode, request } from "../common/api.js";
import { itemsOf } from "../common/items.js";
import { findOrders } from "../common/orders.js";
import { Refresher } from "../common/refresher.js";
import { News } from "./news.js";

/**
 * @typedef {import("../common/api.js").Lines & {id: string, revision: number, ms_left: number, age_ms: number}} Hold
 * @typedef {{state: string, position: number, wait_ms: number | null, ms_left: number}} Visit
 * @typedef {{carts: Hold[], sold: string[], orders_tag: string, entries: number, allowance: number | null,
 *            tariffs: number[], waiting_room: boolean, visit: Visit | null, released_by?: string,
 *            event_tag: string}} Me
 */

const IDLE_MS = 30000;
const WAITING_LIST_MS = 10000;
/** @type {Me} */
const NOBODY = {
  carts: [],
  sold: [],
  orders_tag: "",
  event_tag: "",
  entries: 0,
  allowance: null,
  tariffs: [],
  waiting_room: false,
  visit: null,
};

/** @param {Me} me */
const admits = (me) => !me.waiting_room || me.visit?.state === "admitted";

export class Account {
  /** @type {"loading" | "up" | "down" | "closed" | "no_cookies"} how the last reading went */
  link = "loading";
  me = NOBODY;
  /** @type {import("../common/orders.js").Order[]} */
  orders = [];
  ordersAreCurrent = false;
  /** @type {import("../common/waiting.js").Waiting} */
  waiting = { entries: [], offers: [] };
  /** How many of the buyer's changes have not ended. */
  pending = 0;
  #ordersTag = "";
  #readAt = 0;
  #shownId = "";
  #news = new News();
  #refresher = new Refresher(() => this.#read());

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.onChange = onChange;
    addEventListener("online", () => this.refresh());
    document.addEventListener("visibilitychange", () => document.hidden || this.refresh());
  }

  refresh() {
    return this.#refresher.refresh();
  }

  /**
   * Shows the page as busy during some work.
   * @template T
   * @param {() => Promise<T>} work
   */
  async busyWith(work) {
    this.pending++;
    this.onChange();
    try {
      return await work();
    } finally {
      this.pending--;
      this.onChange();
    }
  }

  /**
   * Makes a request, and then learns what came of it, whatever the answer.
   * @template T
   * @param {() => Promise<T>} ask
   */
  send(ask) {
    const readAll = () => {
      this.#ordersTag = ""; // the tag does not cover passes
      return this.refresh();
    };
    return this.busyWith(() => ask().finally(readAll));
  }

  /** Those with something in them, oldest first. There is one, unless the shop has made others. */
  get carts() {
    return this.me.carts.filter((cart) => itemsOf(cart).length > 0).sort((a, b) => b.age_ms - a.age_ms);
  }

  /** The one that the page shows. @returns {Hold | undefined} */
  get cart() {
    return this.carts.find((cart) => cart.id === this.#shownId) ?? this.carts[0];
  }

  /** @param {string} id */
  showCart(id) {
    this.#shownId = id;
    this.onChange();
  }

  /** @param {Hold} cart */
  msLeft(cart) {
    return Math.max(0, this.#readAt + cart.ms_left - performance.now());
  }

  get isAdmitted() {
    return admits(this.me);
  }

  get hasAnything() {
    return this.carts.length + this.me.sold.length + this.orders.length + this.me.entries > 0;
  }

  async #read() {
    const wasDown = this.link === "down";
    try {
      const readAt = performance.now();
      const me = await this.#ask();
      if (me.entries > 0 || this.#news.wasWaiting)
        this.waiting = await request("GET", `${eventPath}/waiting`);
      // A crowd that waits with nothing in hand is kept away from the database.
      const outside = !admits(me) && me.sold.length + this.orders.length === 0;
      this.ordersAreCurrent = outside || (await this.#readOrders(me.orders_tag));
      [this.me, this.#readAt, this.link] = [me, readAt, "up"];
      this.#news.tell(this, wasDown);
    } catch (error) {
      this.link = hasCode(error, "no_event", "no_route")
        ? "closed"
        : hasCode(error, "unauthorized")
          ? "no_cookies"
          : "down";
      if (this.link === "closed") {
        this.me = NOBODY;
        this.#news.forget();
        // With no tag to go by they are read now and then, as refunds may follow.
        await this.#readOrders(`closed ${Math.floor(Date.now() / IDLE_MS)}`);
      }
    }
    this.onChange();
    return this.#pauseMs();
  }

  /** @returns {Promise<Me>} */
  async #ask() {
    const { cartId } = this.#news;
    const path = `${eventPath}/me${cartId ? `?cart=${cartId}` : ""}`;
    return request("GET", path).catch(async (error) => {
      if (!hasCode(error, "unauthorized")) throw error;
      await request("POST", "/session");
      return request("GET", path);
    });
  }

  /** Orders need the database. While that is out of reach, the cart goes on working. @param {string} tag */
  async #readOrders(tag) {
    if (tag === this.#ordersTag) return true;
    const found = await findOrders({}).catch(() => undefined);
    if (found) [this.orders, this.#ordersTag] = [found.filter((order) => order.state !== "held"), tag];
    return Boolean(found);
  }

  #pauseMs() {
    const { visit } = this.me;
    if (this.link !== "up" || !this.ordersAreCurrent) return RETRY_MS;
    if (!this.isAdmitted)
      return visit ? Math.min(5000, Math.max(1000, (visit.wait_ms ?? 0) / 4)) : 2 * RETRY_MS;
    const deadlines = this.carts.map((cart) => Math.max(250, cart.ms_left));
    return Math.min(
      visit ? visit.ms_left / 4 : IDLE_MS,
      this.me.entries ? WAITING_LIST_MS : IDLE_MS,
      ...deadlines,
    );
  }
}
