// This browser's orders.

import { eventPath, hasCode, request } from "../common/api.js";
import { itemsOf } from "../common/items.js";
import { recall, remember } from "./memory.js";

/** @typedef {import("../common/items.js").Item} Item */
/** @typedef {{id: string, revision: number, items: Item[], refunded: Item[]}} Order */

/** @param {string[]} sold @returns {Promise<Order[]>} */
export async function readOrders(sold) {
  /** @param {string} id */
  const read = (id) =>
    request("GET", `${eventPath}/holds/${id}`).catch((error) =>
      hasCode(error, "gone", "not_yours") ? null : Promise.reject(error),
    );
  const holds = (await Promise.all([...new Set([...(recall("orders") ?? []), ...sold])].map(read))).filter(Boolean);
  remember("orders", holds.map((hold) => hold.id));
  return holds.map((hold) => ({
    id: hold.id,
    revision: hold.revision,
    items: hold.state === "sold" ? itemsOf(hold) : [],
    refunded: hold.state === "sold" ? [] : itemsOf(hold),
  }));
}
