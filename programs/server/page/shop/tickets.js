// "Your tickets": each order, with what has left it and why.

import { byId, element, fill } from "../common/dom.js";
import { itemName, unitsOf } from "../common/items.js";
import { ORDER_WORDS } from "../common/orders.js";
import { counted } from "../common/words.js";

/** @typedef {import("../common/items.js").Item} Item */
/** @typedef {import("./shop.js").Shop} Shop */

/**
 * @param {import("../common/orders.js").Order[]} orders
 * @param {Shop | undefined} shop none if the event is off sale, and so has no map to name the seats by
 */
export function showTickets(orders, shop) {
  byId("tickets").hidden = orders.length === 0;
  fill(byId("orders"), [orders, Boolean(shop)], () =>
    [...orders].reverse().flatMap((order) => [
      element("h3", {}, `Order ${order.id}`),
      element("ul", {},
        ...linesFor(order.items, shop),
        ...order.gone.flatMap(({ why, items }) => linesFor(items, shop, ORDER_WORDS[why]))),
    ]),
  );
}

/** @param {Item[]} items @param {Shop | undefined} shop @param {string} [fate] if they are gone */
function linesFor(items, shop, fate) {
  /** @param {string} name @param {string} detail */
  const line = (name, detail) =>
    element("li", { className: fate ? "gone" : "" },
      element("div", {}, element("span", {}, name), element("small", {}, fate ?? detail)));
  if (shop) return items.map((item) => line(itemName(shop.plan, item), shop.detailOf(item)));
  return items.length > 0 ? [line(counted(unitsOf(items), "ticket"), "Paid")] : [];
}
