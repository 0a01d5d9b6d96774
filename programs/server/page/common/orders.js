// Carts and orders with their histories, as the look-up gives them.

import { eventPath, request } from "./api.js";
import { itemsOf } from "./items.js";

/** @typedef {import("./api.js").Lines} Lines */
/** @typedef {import("./items.js").Item} Item */
/** @typedef {{kind: string, at_ms: number, added: Lines, removed: Lines}} Step */
/** @typedef {Lines & {code: string, seat_names: {section: string, row: string, seat: string}[]}} Pass */
/**
 * @typedef {{id: string, state: string, buyer: string, revision: number, payment?: string, history: Step[],
 *            passes: Pass[], items: Item[], gone: {why: string, items: Item[]}[]}} Order
 */

/** @type {Record<string, string>} a state, or the kind of a step */
export const ORDER_WORDS = {
  held: "In a cart",
  sold: "Sold",
  received: "Received",
  exchanged: "Exchanged",
  refunded: "Refunded",
  passed_on: "Passed on",
  consumed: "Used",
};

/** @param {Lines & Omit<Order, "items" | "gone">} found @returns {Order} */
function orderOf(found) {
  const { id, state, buyer, revision, payment, history, passes = [] } = found;
  const live = state === "held" || state === "sold";
  const gone = history
    .map((step) => ({ why: step.kind, items: itemsOf(step.removed) }))
    .filter(({ items }) => items.length > 0);
  // An order that ended under release 0.1 has no history.
  if (!live && gone.length === 0) gone.push({ why: state, items: itemsOf(found) });
  return { id, state, buyer, revision, payment, history, passes, items: live ? itemsOf(found) : [], gone };
}

/**
 * @param {Record<string, string>} query a buyer or a seat; none for a browser's own
 * @param {Record<string, string>} [headers] @param {number} [enough] no page is read after so many are found
 */
export async function findOrders(query, headers, enough = Infinity) {
  /** @type {Map<string, Order>} a cart that is sold meanwhile is met twice */
  const orders = new Map();
  for (let after = ""; ;) {
    const search = new URLSearchParams({ ...query, ...(after && { after }) });
    const page = await request("GET", `${eventPath}/orders?${search}`, undefined, headers);
    for (const found of page.orders) orders.set(found.id, orderOf(found));
    after = page.next;
    if (!after || orders.size >= enough) return [...orders.values()];
  }
}
