// Where the stage is. Seat maps do not say, so unless the event does, the best rows point the way.

/** @typedef {import("./layout.js").Box} Box */
/** @typedef {import("./layout.js").Row} Row */

/** @param {Row} row */
const middleOf = ({ seats }) => seats[seats.length >> 1];

/**
 * The side that the sections face on the whole: "none" if they surround their stage.
 * @param {import("./layout.js").Section[]} sections
 */
export function sideFaced(sections) {
  let [x, y, total] = [0, 0, 0];
  for (const { rows, seats } of sections) {
    const ranked = [...rows].sort((a, b) => a.rank - b.rank);
    const [front, back] = [middleOf(ranked[0]), middleOf(ranked[ranked.length - 1])];
    const depth = Math.hypot(front.x - back.x, front.y - back.y);
    if (depth === 0) continue;
    x += (seats.length * (front.x - back.x)) / depth;
    y += (seats.length * (front.y - back.y)) / depth;
    total += seats.length;
  }
  if (total === 0) return "top";
  if (Math.hypot(x, y) < total / 5) return "none";
  if (Math.abs(x) > Math.abs(y)) return x < 0 ? "left" : "right";
  return y < 0 ? "top" : "bottom";
}

/** @param {Box} seats the box around all of them @param {string} side @returns {Box | undefined} */
export function stageBox({ left, top, right, bottom }, side) {
  const [x, y] = [(left + right) / 2, (top + bottom) / 2];
  const depth = Math.max(1.2, Math.max(right - left, bottom - top) / 18);
  const gap = Math.max(2.5, depth * 0.8);
  const [halfWidth, halfHeight] = [right - left, bottom - top].map((span) => Math.max(2, span / 6));
  const across = { left: x - halfWidth, right: x + halfWidth };
  const along = { top: y - halfHeight, bottom: y + halfHeight };
  return {
    top: { ...across, top: top - gap - depth, bottom: top - gap },
    bottom: { ...across, top: bottom + gap, bottom: bottom + gap + depth },
    left: { ...along, left: left - gap - depth, right: left - gap },
    right: { ...along, left: right + gap, right: right + gap + depth },
  }[side];
}
