// "Your tickets": each order, with what has left it and why.

import { button, byId, element, fill } from "../common/dom.js";
import { itemName, itemsOf, keyOf, unitsOf } from "../common/items.js";
import { ORDER_WORDS } from "../common/orders.js";
import { counted } from "../common/words.js";
import { makePass, passRow } from "./passes.js";

/** @typedef {import("../common/items.js").Item} Item */
/** @typedef {import("../common/orders.js").Order} Order */
/** @typedef {import("./shop.js").Shop} Shop */

/** @param {Order[]} orders @param {Shop | undefined} shop none while the event is off sale */
export function showTickets(orders, shop) {
  byId("tickets").hidden = orders.length === 0;
  fill(byId("orders"), [orders, shop?.account.link === "closed"], () =>
    [...orders]
      .reverse()
      .flatMap((order) => [
        element("h3", {}, `Order ${order.id}`),
        ...(shop ? inFull(order, shop) : [inBrief(order)]),
      ]),
  );
}

/** @param {string} name @param {string} detail @param {...Node} controls */
const line = (name, detail, ...controls) =>
  element("li", {}, element("div", {}, element("span", {}, name), element("small", {}, detail)), ...controls);

/** @param {string} name @param {string} why */
const goneLine = (name, why) => Object.assign(line(name, ORDER_WORDS[why]), { className: "gone" });

/** @param {Order} order @param {Shop} shop */
function inFull(order, shop) {
  const { account, event, plan } = shop;
  const mayPass = event.browser_transfers && account.link !== "closed";
  const offered = order.passes.flatMap(itemsOf);
  const lines = order.items.map((item) => {
    const name = itemName(plan, item);
    const spare = item.units > unitsOf(offered.filter((other) => keyOf(other) === keyOf(item)));
    const pass = button("Pass on", () => makePass(account, order.id, item), `Pass on ${name}`);
    return line(name, shop.detailOf(item), ...(mayPass && spare ? [pass] : []));
  });
  const gone = order.gone.flatMap(({ why, items }) =>
    items.map((item) => goneLine(itemName(plan, item), why)),
  );
  const passes = order.passes.map((pass) =>
    passRow(
      account,
      pass,
      itemsOf(pass)
        .map((item) => itemName(plan, item))
        .join("; "),
    ),
  );
  return [element("ul", {}, ...lines, ...gone), ...passes];
}

/** With no map to name the seats by. @param {Order} order */
function inBrief({ items, gone }) {
  const tickets = (/** @type {Item[]} */ some) => counted(unitsOf(some), "ticket");
  return element(
    "ul",
    {},
    ...(items.length > 0 ? [line(tickets(items), "Yours")] : []),
    ...gone.map((part) => goneLine(tickets(part.items), part.why)),
  );
}
