// Paints the seats. States differ in shape as well as colour.

/** @typedef {import("./layout.js").Seat} Seat */
/** @typedef {{x: number, y: number, scale: number, width: number, height: number}} View */

const CATEGORY_COLOURS = ["#3b76e1", "#0f9b8e", "#9257d6", "#4d9a2a", "#1c9ac9", "#4b4fb5", "#8a6a4a"];
const INK = "#182230";
const LABELS_FROM_SCALE = 22;

/** @param {number} category */
export const colourOf = (category) => CATEGORY_COLOURS[category % CATEGORY_COLOURS.length];

/** @param {View} view @param {{x: number, y: number}} point @returns {[number, number]} */
export const onScreen = (view, point) => [
  (point.x - view.x) * view.scale + view.width / 2,
  (point.y - view.y) * view.scale + view.height / 2,
];

/** @param {CanvasRenderingContext2D} pen @param {number} x @param {number} y @param {number} radius */
function circle(pen, x, y, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

/** @param {CanvasRenderingContext2D} pen @param {View} view @param {Seat} seat @param {string} state */
function drawSeat(pen, view, seat, state) {
  const [x, y] = onScreen(view, seat);
  const { scale } = view;
  if (x < -scale || y < -scale || x > view.width + scale || y > view.height + scale) return;
  const gone = state === "s" || state === "b";
  const radius = state === "mine" ? Math.max(3, scale * 0.42) : scale * (gone ? 0.27 : 0.42);
  const taken = state === "mine" ? "#e11d48" : state === "h" ? "#e59a0b" : "#c9ced8";
  pen.fillStyle = pen.strokeStyle = state === "f" ? colourOf(seat.category) : taken;
  if (scale < 5 && state !== "mine") return pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);

  pen.lineWidth = scale * 0.18;
  circle(pen, x, y, state === "h" ? radius - pen.lineWidth / 2 : radius);
  if (state === "h") pen.stroke();
  else pen.fill();
  if (state === "mine") {
    pen.strokeStyle = INK;
    pen.lineWidth = Math.max(1, scale * 0.07);
    pen.stroke();
  }
  if (scale >= LABELS_FROM_SCALE && !gone && state !== "h") {
    pen.fillStyle = "#fff";
    pen.fillText(seat.label, x, y + 0.5, radius * 1.7);
  }
}

/** @param {CanvasRenderingContext2D} pen @param {View} view @param {import("./layout.js").Plan} plan */
function drawSectionNames(pen, view, plan) {
  pen.font = `600 ${Math.min(15, Math.max(9, view.scale * 2.2))}px system-ui, sans-serif`;
  pen.fillStyle = INK;
  pen.strokeStyle = "#f6f7fa";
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
 * @param {CanvasRenderingContext2D} pen @param {View} view @param {import("./layout.js").Plan} plan
 * @param {(seat: Seat) => string} stateOf @param {Seat | undefined} cursor
 */
export function draw(pen, view, plan, stateOf, cursor) {
  pen.clearRect(0, 0, view.width, view.height);
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  pen.font = `600 ${view.scale * 0.4}px system-ui, sans-serif`;
  const mine = [];
  for (const seat of plan.seats) {
    const state = stateOf(seat);
    if (state === "mine") mine.push(seat);
    else drawSeat(pen, view, seat, state);
  }
  for (const seat of mine) drawSeat(pen, view, seat, "mine");
  drawSectionNames(pen, view, plan);
  if (cursor) {
    pen.strokeStyle = INK;
    pen.lineWidth = 2.5;
    circle(pen, ...onScreen(view, cursor), Math.max(5, view.scale * 0.56));
    pen.stroke();
  }
}
