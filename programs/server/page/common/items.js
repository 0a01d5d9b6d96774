// A hold's lines as one list, which is easier to show and to edit than the API's three.

import { seatName, sectionName } from "./words.js";

/** @typedef {import("./api.js").Lines} Lines */
/** @typedef {{kind: "seat" | "pool", id: number, units: number, tariff: number}} Item */

/** @param {number} id @returns {Item} */
export const seatItem = (id, tariff = 0) => ({ kind: "seat", id, units: 1, tariff });

/**
 * A hold may have several lines for one pool and tariff. They become one item, so keyOf is unique.
 * @param {Lines | undefined} lines
 * @returns {Item[]}
 */
export function itemsOf(lines) {
  /** @type {Map<string, Item>} */
  const pools = new Map();
  for (const { area, units, tariff } of lines?.pools ?? []) {
    /** @type {Item} */
    const item = { kind: "pool", id: area, units, tariff };
    item.units += pools.get(keyOf(item))?.units ?? 0;
    pools.set(keyOf(item), item);
  }
  return [...(lines?.seats ?? []).map((id, i) => seatItem(id, lines?.tariffs[i])), ...pools.values()];
}

/** @param {Item[]} items @returns {Lines} */
export function linesOf(items) {
  const seats = items.filter(isSeat);
  return {
    seats: seats.map((item) => item.id),
    tariffs: seats.map((item) => item.tariff),
    pools: items
      .filter((item) => !isSeat(item))
      .map(({ id, units, tariff }) => ({ area: id, units, tariff })),
  };
}

/** @param {Item} item */
export const isSeat = (item) => item.kind === "seat";

/** The same for two items that are the same line, whatever their units. @param {Item} item */
export const keyOf = (item) => (isSeat(item) ? `seat ${item.id}` : `pool ${item.id} ${item.tariff}`);

/** Whether two lists have the same tickets, in any order. @param {Item[]} some @param {Item[]} others */
export function sameItems(some, others) {
  const text = (/** @type {Item[]} */ items) =>
    String(items.map(({ kind, id, units, tariff }) => [kind, id, units, tariff]).sort());
  return text(some) === text(others);
}

/** @param {Item[]} items */
export const unitsOf = (items) => items.reduce((sum, item) => sum + item.units, 0);

/** @param {import("../map/layout.js").Plan} plan @param {Item} item */
export const areaOf = (plan, item) => (isSeat(item) ? plan.seats[item.id].area : item.id);

/** @param {import("../map/layout.js").Plan} plan @param {Item} item */
export const itemName = (plan, item) =>
  isSeat(item)
    ? seatName(plan.seats[item.id])
    : `${item.units} × ${sectionName(plan.venue.areas[item.id].section) || "Standing"}`;
