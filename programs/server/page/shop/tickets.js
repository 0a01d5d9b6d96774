// "Your tickets": each order, with what has been refunded.

import { byId, element, fill } from "../common/dom.js";
import { itemName } from "../common/items.js";

/** @typedef {import("../common/items.js").Item} Item */

export class Tickets {
  /** @param {import("./shop.js").Shop} shop */
  constructor(shop) {
    this.shop = shop;
  }

  render() {
    const { orders } = this.shop.account;
    byId("tickets").hidden = orders.length === 0;
    fill(byId("orders"), orders, () =>
      orders.flatMap((order) => [
        element("h3", {}, `Order ${order.id}`),
        element("ul", {},
          ...order.items.map((item) => this.#line(item, this.shop.detailOf(item), "")),
          ...order.refunded.map((item) => this.#line(item, "Refunded", "gone"))),
      ]),
    );
  }

  /** @param {Item} item @param {string} detail @param {string} className */
  #line(item, detail, className) {
    const name = element("span", {}, itemName(this.shop.plan, item));
    return element("li", { className }, element("div", {}, name, element("small", {}, detail)));
  }
}
