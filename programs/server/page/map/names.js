// Writes the names of the stage, the sections and the rows on the map.

import { NAMES_FROM_SCALE, isInView, onScreen } from "./view.js";

/** @typedef {import("./layout.js").Plan} Plan */
/** @typedef {import("./view.js").View} View */
/** @typedef {CanvasRenderingContext2D} Pen */

const INK = "#182230";
const PAPER = "#f6f7fa";
const EDGE = 12;
const CAPTION_HEIGHT = 40; // the captions lie over the top and the bottom of the map

/** @param {Pen} pen @param {View} view @param {import("./layout.js").Box} stage */
function drawStage(pen, view, stage) {
  const [left, top] = onScreen(view, { x: stage.left, y: stage.top });
  const [right, bottom] = onScreen(view, { x: stage.right, y: stage.bottom });
  const [width, height] = [right - left, bottom - top];
  pen.save();
  pen.translate(left + width / 2, top + height / 2);
  pen.fillStyle = "#414c5e";
  pen.beginPath();
  pen.roundRect(-width / 2, -height / 2, width, height, 6);
  pen.fill();
  if (height > width) pen.rotate(-Math.PI / 2);
  pen.fillStyle = "#fff";
  pen.font = `600 ${Math.min(18, Math.min(width, height) * 0.65)}px system-ui, sans-serif`;
  pen.fillText("STAGE", 0, 1);
  pen.restore();
}

/** @param {Pen} pen @param {View} view @param {Plan} plan */
function drawSectionNames(pen, view, plan) {
  pen.font = `600 ${Math.min(15, Math.max(9, view.scale * 2.2))}px system-ui, sans-serif`;
  pen.fillStyle = INK;
  pen.strokeStyle = PAPER;
  pen.lineWidth = 6;
  pen.lineJoin = "round";
  for (const { name, box, crowded } of plan.sections) {
    if (pen.measureText(name).width > (box.right - box.left + 4) * view.scale) continue;
    if (crowded && view.scale > 12) continue;
    const top = crowded ? (box.top + box.bottom) / 2 + 8 / view.scale : box.top - 0.5;
    const [x, y] = onScreen(view, { x: (box.left + box.right) / 2, y: top });
    pen.strokeText(name, x, y - 8);
    pen.fillText(name, x, y - 8);
  }
}

/**
 * Beyond an end of the row or, if both are out of sight, between its first two seats in view.
 * @param {View} view @param {import("./layout.js").Seat[]} seats
 * @param {number} width of the name, in pixels
 */
function placeForName(view, seats, width) {
  const first = seats.findIndex((seat) => isInView(view, seat, EDGE, CAPTION_HEIGHT));
  if (first < 0) return undefined;
  /** @param {number} from @param {number} towards @param {number} distance */
  const step = (from, towards, distance) => {
    const [a, b] = [seats[from], seats[towards] ?? { x: seats[from].x + 1, y: seats[from].y }];
    const share = distance / (Math.hypot(b.x - a.x, b.y - a.y) || 1);
    return { x: a.x + (b.x - a.x) * share, y: a.y + (b.y - a.y) * share };
  };
  const beyond = -Math.max(0.85, 0.5 + width / 2 / view.scale);
  const ends = [step(0, 1, beyond), step(seats.length - 1, seats.length - 2, beyond)];
  return ends.find((end) => isInView(view, end, EDGE)) ?? step(first, first + 1, 0.5);
}

/** @param {Pen} pen @param {View} view @param {Plan} plan */
function drawRowNames(pen, view, plan) {
  pen.font = "700 12px system-ui, sans-serif";
  pen.strokeStyle = "#8792a3";
  pen.lineWidth = 1;
  for (const { name, seats } of plan.sections.flatMap((section) => section.rows)) {
    const width = Math.max(16, pen.measureText(name).width + 6);
    const place = placeForName(view, seats, width);
    if (!place) continue;
    const [x, y] = onScreen(view, place);
    pen.fillStyle = "#fff";
    pen.beginPath();
    pen.roundRect(x - width / 2, y - 8, width, 16, 4);
    pen.fill();
    pen.stroke();
    pen.fillStyle = INK;
    pen.fillText(name, x, y + 0.5);
  }
}

/** @param {Pen} pen @param {View} view @param {Plan} plan */
export function drawNames(pen, view, plan) {
  if (plan.stage) drawStage(pen, view, plan.stage);
  drawSectionNames(pen, view, plan);
  if (view.scale >= NAMES_FROM_SCALE) drawRowNames(pen, view, plan);
}
