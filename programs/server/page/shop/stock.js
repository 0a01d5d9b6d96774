// What is left, as it is for this buyer: on their ticket type, within their limit, and with their
// own cart told apart from other people's.

import { isSeat, itemsOf, unitsOf } from "../common/items.js";
import { grouped, isUnlimited } from "../common/words.js";
import { lookOfState } from "../map/draw.js";

/** @typedef {import("../common/items.js").Item} Item */
/** @typedef {import("../map/layout.js").Seat} Seat */
/** @typedef {import("../map/draw.js").Look} Look */
/** @typedef {Record<Look, number> & {isOpenPool: boolean}} Tally an area's units, by how they look */

const FEW = 10;
const IN_OTHER_CARTS = "In other carts, may come back";
const IN_OWN_CART = "Your cart has the last tickets";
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

/** @param {Tally[]} tallies @param {Look} look */
const sum = (tallies, look) => tallies.reduce((units, tally) => units + tally[look], 0);

/** One reading. It is made afresh whenever anything changes. */
export class Stock {
  /**
   * @param {import("./shop.js").Shop} shop @param {number} tariff
   * @param {Set<number>} dropped seats that left the cart so lately that the feed may still call them held
   */
  constructor({ plan, feed, account, event }, tariff, dropped) {
    this.plan = plan;
    this.feed = feed;
    this.tariff = tariff;
    this.dropped = dropped;
    this.rules = event.tariffs[tariff];
    this.mayBuy = account.me.tariffs.includes(tariff);
    this.own = account.carts.flatMap(itemsOf);
    const bought = account.orders.flatMap((order) => order.items);
    this.chosen = seatsIn(this.own);
    this.owned = seatsIn(bought);
    /** What the capacity and the quotas leave. */
    this.room = (this.mayBuy && feed.left?.tariffs[tariff].free) || 0;
    const ofType = unitsOf([...this.own, ...bought].filter((item) => item.tariff === tariff));
    this.typeAllowance = this.rules.buyer_limit ? Math.max(0, this.rules.buyer_limit - ofType) : Infinity;
    this.allowance = account.me.allowance ?? Infinity;
    this.areas = this.#tallyAreas();
  }

  /** @param {Seat} seat @returns {Look} */
  lookOf(seat) {
    const look = this.#ownLook(seat);
    return look === "free" && this.room === 0 ? "closed" : look;
  }

  /** @param {Seat} seat */
  seatWords(seat) {
    if (!this.feed.left) return "loading";
    const capped = this.mayBuy && this.room === 0 && this.#ownLook(seat) === "free";
    return capped ? `not available: ${this.#whyNoRoom().toLowerCase()}` : SEAT_WORDS[this.lookOf(seat)];
  }

  /** @param {number} id */
  areaWords(id) {
    return this.#wordsFor([this.areas[id]]);
  }

  /** @param {number} id */
  categoryWords(id) {
    return this.#wordsFor(this.areas.filter((_, area) => this.plan.venue.areas[area].category === id));
  }

  totalWords() {
    const free = Math.min(this.room, sum(this.areas, "free"));
    if (free === 0) return this.#wordsFor(this.areas);
    if (this.allowance === 0) return "You have as many tickets as one buyer may";
    if (this.typeAllowance === 0) return "You have as many tickets of this type as one buyer may";
    const [others, allowance] = [sum(this.areas, "held"), Math.min(this.allowance, this.typeAllowance)];
    return [
      isUnlimited(free) ? "Tickets available" : `${grouped(free)} available`,
      others > 0 && `${grouped(others)} in other carts, may come back`,
      allowance < Math.min(FEW, free) && `you can add ${allowance} more`,
    ]
      .filter(Boolean)
      .join(" · ");
  }

  /**
   * Whatever the capacity and the quotas allow.
   * @param {Seat} seat
   * @returns {Look}
   */
  #ownLook({ id }) {
    if (this.chosen.has(id)) return "chosen";
    if (this.owned.has(id)) return "owned";
    const look = lookOfState(this.feed.states[id]);
    if (look !== "sold" && !this.rules.channels.includes(this.feed.channelOf(id))) return "closed";
    return look === "held" && this.dropped.has(id) ? "free" : look;
  }

  /** Seats are counted here, since the server's counts include other channels'. @returns {Tally[]} */
  #tallyAreas() {
    const tallies = this.plan.venue.areas.map(({ pooled }, id) => {
      const tally = { free: 0, held: 0, sold: 0, closed: 0, chosen: 0, owned: 0, isOpenPool: false };
      const offer = this.feed.left?.areas[id];
      if (!pooled || !offer || offer.status === "sold_out") return tally;
      const chosen = unitsOf(this.own.filter((item) => !isSeat(item) && item.id === id));
      return { ...tally, free: offer.free, held: Math.max(0, offer.held - chosen), chosen, isOpenPool: true };
    });
    for (const seat of this.plan.seats) tallies[seat.area][this.#ownLook(seat)]++;
    return tallies;
  }

  /** @param {Tally[]} tallies */
  #wordsFor(tallies) {
    if (!this.feed.left) return "";
    const free = Math.min(this.room, sum(tallies, "free"));
    if (free > 0) return isUnlimited(free) ? "Available" : `${grouped(free)} available`;
    // A pool's own count is already capped, so there it takes `room` to tell.
    const capped = this.room === 0 && tallies.some((tally) => tally.free > 0 || tally.isOpenPool);
    if (capped) return this.#whyNoRoom();
    if (sum(tallies, "held") > 0) return IN_OTHER_CARTS;
    if (sum(tallies, "chosen") > 0) return IN_OWN_CART;
    return sum(tallies, "closed") > 0 && sum(tallies, "sold") === 0 ? "Not on sale" : "Sold out";
  }

  /** Why nothing at all can be had on this ticket type. */
  #whyNoRoom() {
    const {
      feed: { left },
      tariff,
    } = this;
    if (!left || left.status === "sold_out") return "Sold out";
    if (!this.mayBuy) return "Not on public sale";
    const { status, unsold } = left.tariffs[tariff];
    if (status === "sold_out") return "This ticket type is sold out";
    const own = this.own.filter((item) => left.free === 0 || item.tariff === tariff);
    return unsold > unitsOf(own) ? IN_OTHER_CARTS : IN_OWN_CART;
  }
}
