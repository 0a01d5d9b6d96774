// Paints the seats. States differ in shape as well as colour.

import { drawNames } from "./names.js";
import { NAMES_FROM_SCALE, isInView, onScreen } from "./view.js";

/** @typedef {import("./layout.js").Seat} Seat */
/** @typedef {import("./view.js").View} View */
/** @typedef {CanvasRenderingContext2D} Pen */
/** @typedef {"free" | "held" | "sold" | "closed" | "chosen" | "owned"} Look */

const CATEGORY_COLOURS = ["#2f66cc", "#0b7f74", "#8549c9", "#3d8020", "#13799f", "#4b4fb5", "#8a6a4a"];
const INK = "#182230";
const COLOURS = { held: "#cf8500", sold: "#bcc3cf", closed: "#7c8696", chosen: "#e11d48", owned: INK };

/** @type {Record<string, Look>} */
const LOOKS = { f: "free", h: "held", s: "sold" };

/** @param {string | undefined} state a letter of the feed's */
export const lookOfState = (state) => LOOKS[state ?? ""] ?? "closed";

/** @param {number} category */
export const colourOf = (category) => CATEGORY_COLOURS[category % CATEGORY_COLOURS.length];

/** @param {Pen} pen @param {number} x @param {number} y @param {number} radius */
function circle(pen, x, y, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

/**
 * Strokes lines through points given in units of `size` from x and y.
 * @param {Pen} pen
 * @param {number} x
 * @param {number} y
 * @param {number} size
 * @param {...number[][]} lines
 */
function strokes(pen, x, y, size, ...lines) {
  pen.beginPath();
  for (const line of lines)
    line.forEach(([dx, dy], i) => pen[i ? "lineTo" : "moveTo"](x + dx * size, y + dy * size));
  pen.stroke();
}

/** @param {Pen} pen @param {View} view @param {Seat} seat @param {Look} look */
function drawSeat(pen, view, seat, look) {
  const [x, y] = onScreen(view, seat);
  const { scale } = view;
  const own = look === "chosen" || look === "owned";
  const small = look === "sold" || look === "closed";
  const radius = Math.max(own ? 3 : 0, scale * (small ? 0.27 : 0.42));
  pen.fillStyle = pen.strokeStyle = look === "free" ? colourOf(seat.category) : COLOURS[look];
  if (scale < 5 && !own) return pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);

  pen.lineWidth = look === "held" ? scale * 0.18 : Math.max(1, scale * 0.08);
  if (look === "closed")
    return strokes(
      pen,
      x,
      y,
      radius,
      [
        [-1, -1],
        [1, 1],
      ],
      [
        [-1, 1],
        [1, -1],
      ],
    );
  circle(pen, x, y, look === "held" ? radius - pen.lineWidth / 2 : radius);
  if (look === "held") return pen.stroke();
  pen.fill();
  pen.strokeStyle = look === "chosen" ? INK : "#fff";
  pen.fillStyle = "#fff";
  if (look === "chosen") pen.stroke();
  if (look === "owned")
    strokes(pen, x, y, radius, [
      [-0.45, 0],
      [-0.1, 0.35],
      [0.45, -0.35],
    ]);
  else if (!small && scale >= NAMES_FROM_SCALE) pen.fillText(seat.label, x, y + 0.5, radius * 1.7);
}

/**
 * @param {Pen} pen @param {View} view @param {import("./layout.js").Plan} plan
 * @param {(seat: Seat) => Look} lookOf @param {Seat | undefined} cursor
 */
export function draw(pen, view, plan, lookOf, cursor) {
  pen.clearRect(0, 0, view.width, view.height);
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  pen.font = `600 ${view.scale * 0.4}px system-ui, sans-serif`;
  /** @type {Seat[]} a buyer's own are drawn larger than life, and so go last */
  const own = [];
  for (const seat of plan.seats) {
    if (!isInView(view, seat, -view.scale)) continue;
    const look = lookOf(seat);
    if (look === "chosen" || look === "owned") own.push(seat);
    else drawSeat(pen, view, seat, look);
  }
  for (const seat of own) drawSeat(pen, view, seat, lookOf(seat));
  drawNames(pen, view, plan);
  if (cursor) {
    pen.strokeStyle = INK;
    pen.lineWidth = 2.5;
    circle(pen, ...onScreen(view, cursor), Math.max(5, view.scale * 0.56));
    pen.stroke();
  }
}
