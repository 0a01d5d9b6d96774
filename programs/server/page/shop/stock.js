// What is left, as it is for this buyer: on their ticket type, within their limit, and with their
// own cart told apart from other people's.

import { areaOf, isSeat, itemsOf, unitsOf } from "../common/items.js";
import { grouped, isUnlimited } from "../common/words.js";
import { lookOfState } from "../map/draw.js";

/** @typedef {import("../common/items.js").Item} Item */
/** @typedef {import("../map/layout.js").Seat} Seat */
/** @typedef {import("../map/draw.js").Look} Look */

const FEW = 10;
/** @type {Record<Look, string>} */
const SEAT_WORDS = {
  free: "free",
  held: "in another cart, and may come back",
  sold: "sold",
  closed: "not on sale",
  chosen: "in your cart",
  owned: "yours",
};

/** @param {Item[]} items */
const seatsIn = (items) => new Set(items.filter(isSeat).map((item) => item.id));

/** One reading. It is made afresh whenever anything changes. */
export class Stock {
  /**
   * @param {import("../map/layout.js").Plan} plan @param {import("../common/seats.js").SeatFeed} feed
   * @param {import("./account.js").Account} account @param {number} tariff
   * @param {Set<number>} dropped seats that left the cart so lately that the feed may still call them held
   */
  constructor(plan, { states, left }, account, tariff, dropped) {
    this.plan = plan;
    this.states = states;
    this.left = left;
    this.tariff = tariff;
    this.allowance = account.me.allowance ?? Infinity;
    this.mayBuy = account.me.tariffs.includes(tariff);
    this.own = account.carts.flatMap(itemsOf);
    this.chosen = seatsIn(this.own);
    this.lagging = new Set([...dropped].filter((id) => states[id] === "h" && !this.chosen.has(id)));
    this.owned = seatsIn(account.orders.flatMap((order) => order.items));
    this.free = (this.mayBuy && left?.tariffs[tariff].free) || 0;
  }

  /** @param {Seat} seat @returns {Look} */
  lookOf({ id }) {
    if (this.chosen.has(id)) return "chosen";
    if (this.owned.has(id)) return "owned";
    const look = this.lagging.has(id) ? "free" : lookOfState(this.states[id]);
    return look === "free" && this.free === 0 ? "closed" : look;
  }

  /** @param {Seat} seat */
  seatWords(seat) {
    if (!this.left) return "loading";
    const look = this.lookOf(seat);
    const capped = look === "closed" && this.states[seat.id] === "f" && this.mayBuy;
    return capped ? `not available: ${this.#shortage().toLowerCase()}` : SEAT_WORDS[look];
  }

  /** @param {number} id */
  areaWords(id) {
    return this.#offerWords(this.left?.areas[id], (area) => area === id);
  }

  /** @param {number} id */
  categoryWords(id) {
    return this.#offerWords(this.left?.categories[id], (area) => this.plan.venue.areas[area].category === id);
  }

  totalWords() {
    if (!this.left) return "";
    if (this.free === 0) return this.#shortage();
    if (this.allowance === 0) return "You have as many tickets as one buyer may";
    const others = this.left.held - unitsOf(this.own) - this.lagging.size;
    return [
      isUnlimited(this.free) ? "Tickets available" : `${grouped(this.free)} available`,
      others > 0 && `${grouped(others)} in other carts, may come back`,
      this.allowance < Math.min(FEW, this.free) && `you can add ${this.allowance} more`,
    ].filter(Boolean).join(" · ");
  }

  /** @param {import("../common/api.js").Offer | undefined} offer @param {(area: number) => boolean} covers */
  #offerWords(offer, covers) {
    if (!offer) return "";
    if (offer.status === "sold_out") return "Sold out";
    if (this.free === 0) return this.#shortage();
    const free = Math.min(offer.free, this.free);
    if (free > 0) return isUnlimited(free) ? "Available" : `${grouped(free)} available`;
    return inCartsWords(offer.held, this.own.filter((item) => covers(areaOf(this.plan, item))));
  }

  /** Why nothing at all can be had on this ticket type. */
  #shortage() {
    const { left, tariff } = this;
    if (!left || left.status === "sold_out") return "Sold out";
    if (!this.mayBuy) return "Not on public sale";
    const { status, unsold } = left.tariffs[tariff];
    if (status === "sold_out") return "This ticket type is sold out";
    return inCartsWords(unsold, this.own.filter((item) => left.free === 0 || item.tariff === tariff));
  }
}

/** @param {number} held all that stands in the way @param {Item[]} own */
const inCartsWords = (held, own) =>
  held > unitsOf(own) ? "In other carts, may come back" : "Your cart has the last tickets";
