// The controls that add to the cart: the ticket type, the best seats and standing places.

import { byId, element, field, fill, onSubmit, setText, setUsable } from "../common/dom.js";
import { isSeat, keyOf, unitsOf } from "../common/items.js";
import { say } from "../common/message.js";
import { counted, sectionName, tariffName } from "../common/words.js";
import { colourOf } from "../map/draw.js";
import { boxOf } from "../map/layout.js";
import { recall, remember } from "./memory.js";

/** @typedef {import("../common/items.js").Item} Item */
/** @typedef {import("./stock.js").Stock} Stock */

export class Picker {
  /** @type {Item[]} what Find chose last, as long as it stays in the cart */
  #found = [];
  /** @type {((stock: Stock) => void)[]} */
  #counts = [];

  /** @param {import("./shop.js").Shop} shop */
  constructor(shop) {
    this.shop = shop;
    const { venue, sections } = shop.plan;
    venue.categories.forEach((name, id) => this.#addCategory(name, id));
    this.seatedCategories = venue.categories
      .map((name, category) => ({ name, category }))
      .filter(
        ({ name, category }) =>
          name && venue.areas.some((area) => area.category === category && !area.pooled),
      );
    byId("category").append(
      ...this.seatedCategories.map(({ name, category }) => new Option(name, String(category))),
    );
    venue.areas.forEach(
      (area, id) => area.pooled && this.#addPool(sectionName(area.section) || "Standing", id),
    );
    byId("best").hidden = sections.length === 0;
    byId("tariff").onchange = () => this.choose(this.tariff);
    onSubmit(byId("best"), () => this.#askToFind());
  }

  get tariff() {
    return Number(field("tariff").value);
  }

  /** @param {number} tariff */
  choose(tariff) {
    field("tariff").value = String(tariff);
    remember("tariff", tariff);
    this.shop.render();
  }

  /** @param {number[]} tariffs that this browser may use */
  offerTariffs(tariffs) {
    const before = field("tariff").value || String(recall("tariff"));
    fill(byId("tariff"), tariffs, () =>
      tariffs.map(
        (id) => new Option(tariffName(this.shop.event, id), String(id), false, String(id) === before),
      ),
    );
    byId("type").hidden = tariffs.length < 2;
  }

  /** @param {Stock} stock */
  render(stock) {
    this.#found = this.#found.filter((item) => stock.chosen.has(item.id));
    for (const show of this.#counts) show(stock);
    setUsable(byId("find"), this.shop.account.pending === 0);
  }

  /** @param {string} name @param {number} id */
  #addCategory(name, id) {
    const dot = element("i", {});
    dot.style.background = colourOf(id);
    const left = element("span", { className: "quiet" });
    byId("categories").append(element("li", {}, element("span", {}, dot, name || "Tickets"), left));
    this.#counts.push((stock) => setText(left, stock.categoryWords(id)));
  }

  /** @param {string} name @param {number} id */
  #addPool(name, id) {
    const [left, count] = [element("small", { className: "one-line" }), element("b", { className: "count" })];
    const less = element(
      "button",
      { ariaLabel: `One less in ${name}`, onclick: () => this.#step(id, -1) },
      "−",
    );
    const more = element(
      "button",
      { ariaLabel: `One more in ${name}`, onclick: () => this.#step(id, 1) },
      "+",
    );
    byId("pools").append(element("li", {}, element("span", {}, name, left), less, count, more));
    byId("standing").hidden = false;
    this.#counts.push((stock) => {
      const own = this.shop.cart.items.filter(
        (item) => !isSeat(item) && item.id === id && item.tariff === this.tariff,
      );
      setText(left, stock.areaWords(id));
      setText(count, String(unitsOf(own)));
      setUsable(less, own.length > 0);
    });
  }

  /** @param {number} id of a pool @param {number} step */
  #step(id, step) {
    /** @type {Item} */
    const line = { kind: "pool", id, tariff: this.tariff, units: 0 };
    this.shop.change((items) => {
      const units = unitsOf(items.filter((item) => keyOf(item) === keyOf(line))) + step;
      const others = items.filter((item) => keyOf(item) !== keyOf(line));
      return units > 0 ? [...others, { ...line, units }] : others;
    });
  }

  #askToFind() {
    const { account, cart } = this.shop;
    if (account.pending > 0) return;
    // Seats of another ticket type are more likely for the rest of the party than unwanted.
    const spare = new Set(this.#found.filter((item) => item.tariff === this.tariff).map((item) => item.id));
    const picked = cart.items.filter((item) => isSeat(item) && !spare.has(item.id)).length;
    if (picked === 0) return this.#find(spare);
    const all = new Set(cart.items.filter(isSeat).map((item) => item.id));
    say(`Your cart already has ${counted(picked, "seat")} that you chose.`, "news", {
      Replace: () => this.#find(all),
      "Keep and add": () => this.#find(spare),
    });
  }

  /** @param {Set<number>} replaced */
  async #find(replaced) {
    const { shop } = this;
    const category = field("category").value;
    const party = {
      units: field("party").valueAsNumber,
      tariff: this.tariff,
      ...(category && { category: Number(category) }),
    };
    /** @type {Item[]} */
    let kept = [];
    const edit = (/** @type {Item[]} */ items) =>
      (kept = items.filter((item) => !isSeat(item) || !replaced.has(item.id)));
    if (!(await shop.change(edit, party))) return;
    const found = shop.cart.items.filter(
      (item) => isSeat(item) && !kept.some((old) => keyOf(old) === keyOf(item)),
    );
    this.#found = found;
    if (found.length > 0) shop.hall.map.fit(boxOf(found.map((item) => shop.plan.seats[item.id])));
  }
}
