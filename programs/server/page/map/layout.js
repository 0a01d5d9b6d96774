// Where each seat is drawn, in units of the distance between neighbours.

import { sideFaced, stageBox } from "./stage.js";

/**
 * @typedef {{section: string, category: number, pooled: boolean, units: number}} Area
 * @typedef {{area: number, name: string, first_seat: number, rank: number, labels: string[],
 *            aisles: number[], x?: number[], y?: number[]}} VenueRow
 * @typedef {{categories: string[], areas: Area[], rows: VenueRow[]}} Venue
 * @typedef {{id: number, x: number, y: number, area: number, category: number, section: string,
 *            row: string, label: string, rank: number}} Seat
 * @typedef {{left: number, top: number, right: number, bottom: number}} Box
 * @typedef {{name: string, seats: Seat[], rank: number}} Row
 * @typedef {{name: string, seats: Seat[], rows: Row[], box: Box, crowded: boolean}} Section
 * @typedef {{venue: Venue, seats: Seat[], sections: Section[], stage?: Box, box: Box}} Plan
 */

const SECTION_GAP = 4;

/** @param {{x: number, y: number}[]} seats @returns {Box} */
export function boxOf(seats) {
  const box = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  for (const { x, y } of seats) {
    box.left = Math.min(box.left, x);
    box.right = Math.max(box.right, x);
    box.top = Math.min(box.top, y);
    box.bottom = Math.max(box.bottom, y);
  }
  return seats.length ? box : { left: 0, top: 0, right: 0, bottom: 0 };
}

/** @param {Seat[]} seats @param {(seat: Seat) => string} keyOf */
function groups(seats, keyOf) {
  /** @type {Map<string, Seat[]>} */
  const found = new Map();
  for (const seat of seats) {
    const group = found.get(keyOf(seat)) ?? [];
    found.set(keyOf(seat), group);
    group.push(seat);
  }
  return [...found];
}

/** Scales the file's own coordinates by the median distance between neighbours. @param {Seat[]} seats */
function normalise(seats) {
  const steps = seats
    .slice(1)
    .map((seat, i) => Math.hypot(seat.x - seats[i].x, seat.y - seats[i].y))
    .filter((step) => step > 0)
    .sort((a, b) => a - b);
  const pitch = steps[steps.length >> 1] ?? 1;
  for (const seat of seats) Object.assign(seat, { x: seat.x / pitch, y: seat.y / pitch });
}

/**
 * Centred rows, one below the other.
 * @param {Seat[]} seats
 * @param {Set<number>} afterGap
 */
function stackRows(seats, afterGap) {
  groups(seats, (seat) => seat.row).forEach(([, row], line) => {
    let x = -1;
    for (const seat of row) {
      x += afterGap.has(seat.id) && seat !== row[0] ? 2 : 1;
      Object.assign(seat, { x, y: line * 1.15 });
    }
    for (const seat of row) seat.x -= x / 2;
  });
}

/**
 * For a map with no coordinates: sections as blocks on shelves.
 * @param {Seat[][]} blocks
 * @param {number} aspect
 */
function shelve(blocks, aspect) {
  const sizes = blocks.map(boxOf).map((box) => ({
    box,
    width: box.right - box.left + SECTION_GAP,
    height: box.bottom - box.top + SECTION_GAP + 2,
  }));
  const area = sizes.reduce((sum, size) => sum + size.width * size.height, 0);
  const shelfWidth = Math.sqrt(area * 1.3 * aspect);
  let [x, y, shelfHeight] = [0, 0, 0];
  sizes.forEach(({ box, width, height }, i) => {
    if (x > 0 && x + width > shelfWidth) [x, y, shelfHeight] = [0, y + shelfHeight, 0];
    for (const seat of blocks[i]) Object.assign(seat, { x: seat.x - box.left + x, y: seat.y - box.top + y });
    x += width;
    shelfHeight = Math.max(shelfHeight, height);
  });
}

/** @param {Seat[]} seats of one section @returns {Row[]} */
const rowsOf = (seats) =>
  groups(seats, (seat) => seat.row).map(([name, row]) => ({
    name,
    seats: row,
    rank: row.reduce((best, seat) => Math.min(best, seat.rank), Infinity),
  }));

/**
 * @param {Venue} venue @param {number} aspect of the space to fill @param {string} [stageSide]
 * @returns {Plan}
 */
export function planOf(venue, aspect, stageSide) {
  /** @type {Seat[]} */
  const seats = [];
  const afterGap = new Set();
  for (const row of venue.rows) {
    const { section, category } = venue.areas[row.area];
    for (const i of [0, ...row.aisles]) afterGap.add(row.first_seat + i);
    row.labels.forEach((label, i) => {
      const [id, x, y] = [row.first_seat + i, row.x?.[i] ?? 0, row.y?.[i] ?? 0];
      seats[id] = { id, x, y, area: row.area, category, section, row: row.name, label, rank: row.rank };
    });
  }
  const placed = Boolean(venue.rows[0]?.x);
  // Without coordinates, a section's name in two categories may well be two places.
  const blocks = groups(seats, (seat) => (placed ? seat.section : String(seat.area)));
  if (placed) normalise(seats);
  else {
    for (const [, block] of blocks) stackRows(block, afterGap);
    shelve(
      blocks.map(([, block]) => block),
      aspect,
    );
  }
  const sections = blocks.map(([, block]) => {
    const box = boxOf(block);
    // In a real plan the space above a section may be another's, so its name goes over its seats.
    const crowded = placed && box.bottom - box.top > 4;
    return { name: block[0].section, seats: block, rows: rowsOf(block), box, crowded };
  });
  const stage = stageBox(boxOf(seats), stageSide ?? sideFaced(sections));
  const corners = stage
    ? [
        { x: stage.left, y: stage.top },
        { x: stage.right, y: stage.bottom },
      ]
    : [];
  return { venue, seats, sections, stage, box: boxOf([...seats, ...corners]) };
}
