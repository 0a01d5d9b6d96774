// The shop: joins the map, the cart and the controls to what the server says.

import { byId, setText } from "../common/dom.js";
import { areaOf, keyOf, seatItem } from "../common/items.js";
import { clearMessage, say } from "../common/message.js";
import { SeatFeed } from "../common/seats.js";
import { seatName, tariffName } from "../common/words.js";
import { Hall } from "../map/hall.js";
import { offerAccessCode } from "./access.js";
import { Cart } from "./cart.js";
import { CartView } from "./cart_view.js";
import { Picker } from "./picker.js";
import { explain } from "./refusals.js";
import { Stock } from "./stock.js";
import { WaitingList } from "./waiting_list.js";

/** @typedef {import("../common/items.js").Item} Item */
/** @typedef {import("../map/layout.js").Seat} Seat */

const FEED_LAG_MS = 500;

export class Shop {
  /** @type {Set<number>} */
  #dropped = new Set();

  /**
   * @param {import("./account.js").Account} account @param {import("../common/api.js").SaleEvent} event
   * @param {import("../map/layout.js").Venue} venue @param {boolean} demo
   */
  constructor(account, event, venue, demo) {
    this.account = account;
    this.event = event;
    this.cart = new Cart(account, event.hold_ttl_ms);
    this.feed = new SeatFeed({ change: () => account.onChange(), doubt: () => account.refresh() });
    this.hall = new Hall(venue, event.stage, {
      lookOf: (seat) => this.stock.lookOf(seat),
      wordsFor: (seat) => this.stock.seatWords(seat),
      pick: (seat) => this.#pick(seat),
    });
    this.plan = this.hall.plan;
    /** @type {Stock} */
    this.stock = new Stock(this, 0, this.#dropped);
    this.picker = new Picker(this);
    this.views = [new CartView(this, demo), new WaitingList(this)];
    offerAccessCode(this);
    document.body.classList.toggle("no-seats", this.plan.seats.length === 0);
  }

  render() {
    const { account, picker } = this;
    picker.offerTariffs(account.me.tariffs);
    this.#noteDropped();
    this.stock = new Stock(this, picker.tariff, this.#dropped);
    byId("picker").hidden = !account.isAdmitted;
    setText(byId("availability"), this.stock.totalWords());
    picker.render(this.stock);
    for (const view of this.views) view.render();
    this.hall.map.redraw();
  }

  /** An item's category and, where there is a choice, its ticket type. @param {Item} item */
  detailOf(item) {
    const { areas, categories } = this.plan.venue;
    const named = item.tariff > 0 || this.account.me.tariffs.length > 1;
    const words = [
      categories[areas[areaOf(this.plan, item)].category],
      named && tariffName(this.event, item.tariff),
    ];
    return words.filter(Boolean).join(" · ");
  }

  /**
   * Changes the cart, and explains a refusal. Resolves to whether it was done.
   * @param {(items: Item[]) => Item[]} edit @param {import("./cart.js").Party} [best]
   * @param {Record<string, string>} [special] words for refusals, by code
   */
  async change(edit, best, special) {
    clearMessage();
    try {
      await this.cart.change(edit, best);
      return true;
    } catch (error) {
      explain(error, this.account, special);
      return false;
    }
  }

  /** Keeps a seat that the buyer has just let go from flashing up as someone else's. */
  #noteDropped() {
    const kept = new Set(this.account.carts.flatMap((cart) => cart.seats));
    const gone = [...this.stock.chosen].filter((id) => !kept.has(id));
    if (gone.length === 0) return;
    for (const id of gone) this.#dropped.add(id);
    setTimeout(() => {
      for (const id of gone) this.#dropped.delete(id);
      this.render();
    }, FEED_LAG_MS);
  }

  /** @param {Seat} seat */
  #pick(seat) {
    const look = this.stock.lookOf(seat);
    const wanted = seatItem(seat.id, this.picker.tariff);
    const without = (/** @type {Item[]} */ items) => items.filter((item) => keyOf(item) !== keyOf(wanted));
    const known = `${seatName(seat)} is ${this.stock.seatWords(seat)}.`;
    if (look === "chosen") return this.#drop(seat, without);
    if (look !== "free" && look !== "held") return say(known, "refusal");
    // A seat shown as held may have come back a moment ago, so the server decides.
    const taken = look === "held" ? known : `Someone else was quicker: ${seatName(seat)} has just gone.`;
    this.change((items) => [...without(items), wanted], undefined, { taken });
  }

  /** @param {Seat} seat @param {(items: Item[]) => Item[]} without */
  #drop(seat, without) {
    const { account } = this;
    const cart = account.carts.find(({ seats }) => seats.includes(seat.id));
    if (cart) account.showCart(cart.id);
    this.change(without);
  }
}
