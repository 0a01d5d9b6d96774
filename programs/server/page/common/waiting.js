// The waiting list, as the server gives it.

import { counted, sectionName } from "./words.js";

/**
 * @typedef {{units: number, area?: number, category?: number}} Wish
 * @typedef {{id: string, buyer: string, place: number, best: Wish[], pools: Wish[]}} Entry
 * @typedef {{entries: Entry[], offers: {id: string, entry: string, buyer: string, ms_left: number}[],
 *            waiting?: number}} Waiting
 */

/**
 * What a party waits for.
 * @param {import("../map/layout.js").Venue} venue
 * @param {Entry} entry
 */
export function entryWords(venue, { best, pools }) {
  const [{ units, area, category }] = [...best, ...pools];
  const where =
    area === undefined ? venue.categories[category ?? -1] : sectionName(venue.areas[area].section);
  return `${counted(units, best.length ? "seat" : "place")}${where ? ` in ${where}` : ""}`;
}
