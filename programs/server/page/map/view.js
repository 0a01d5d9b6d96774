// The part of the plan that the canvas shows. Its scale is the pixels from one seat to the next.

/** @typedef {{x: number, y: number, scale: number, width: number, height: number}} View */
/** @typedef {{x: number, y: number}} Point */

/** From here on, seats and rows have their names. */
export const NAMES_FROM_SCALE = 22;

/** @param {View} view @param {Point} point @returns {[number, number]} */
export const onScreen = (view, point) => [
  (point.x - view.x) * view.scale + view.width / 2,
  (point.y - view.y) * view.scale + view.height / 2,
];

/** @param {View} view @param {Point} point @param {number} margin in pixels, inwards from the sides */
export function isInView(view, point, margin, verticalMargin = margin) {
  const [x, y] = onScreen(view, point);
  return x > margin && y > verticalMargin && x < view.width - margin && y < view.height - verticalMargin;
}
