// The seat map: one canvas that pans and zooms by mouse, touch and keyboard.

import { draw } from "./draw.js";
import { onScreen } from "./view.js";

/** @typedef {import("./layout.js").Seat} Seat */

const MAX_SCALE = 72;
const MOUSE_SCALE = 8;
const FINGER_SCALE = 44;
const COMFORTABLE_SCALE = matchMedia("(pointer: coarse)").matches ? FINGER_SCALE : 30;
const DOUBLE_TAP_MS = 300;
const MOST_TRAVEL = 8; // in pixels; more is a drag
/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class SeatMap {
  view = { x: 0, y: 0, scale: 1, width: 0, height: 0 };
  /** @type {Seat | undefined} under the mouse, or where the keyboard is */
  cursor;
  /** @type {Map<number, {x: number, y: number}>} */
  #pointers = new Map();
  #travel = 0;
  #frame = 0;
  #byTouch = false;
  #lastTap = { x: 0, y: 0, at: -Infinity, timer: 0 };

  /**
   * @param {HTMLCanvasElement} canvas @param {import("./layout.js").Plan} plan
   * @param {{lookOf(seat: Seat): import("./draw.js").Look, pick(seat: Seat): void, drawn(): void}} listener
   */
  constructor(canvas, plan, listener) {
    this.canvas = canvas;
    this.plan = plan;
    this.listener = listener;
    this.#resize();
    new ResizeObserver(() => this.#resize()).observe(canvas);
    canvas.addEventListener("pointerdown", (event) => this.#press(event));
    canvas.addEventListener("pointermove", (event) => this.#move(event));
    canvas.addEventListener("pointerup", (event) => this.#lift(event));
    canvas.addEventListener("click", (event) => this.#click(event));
    canvas.addEventListener("pointercancel", (event) => this.#pointers.delete(event.pointerId));
    canvas.addEventListener(
      "pointerleave",
      (event) => event.pointerType === "touch" || this.#point(undefined),
    );
    canvas.addEventListener("keydown", (event) => this.#key(event));
    canvas.addEventListener(
      "wheel",
      (event) => {
        event.preventDefault();
        this.zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), event.offsetX, event.offsetY);
      },
      { passive: false },
    );
  }

  redraw() {
    if (this.#frame) return;
    this.#frame = requestAnimationFrame(() => {
      this.#frame = 0;
      const pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
      const density = this.canvas.width / this.view.width;
      pen.setTransform(density, 0, 0, density, 0, 0);
      draw(pen, this.view, this.plan, this.listener.lookOf, this.cursor);
      this.listener.drawn();
    });
  }

  /** @param {import("./layout.js").Box} box */
  fit(box) {
    const scale = Math.min(COMFORTABLE_SCALE, this.#scaleFor(box));
    this.#look((box.left + box.right) / 2, (box.top + box.bottom) / 2 - 8 / scale, scale);
  }

  /** Keeps the given point of the canvas in place. @param {number} factor */
  zoom(factor, x = this.view.width / 2, y = this.view.height / 2) {
    const { view } = this;
    const least = Math.min(COMFORTABLE_SCALE, this.#scaleFor(this.plan.box));
    const scale = Math.max(least, Math.min(MAX_SCALE, view.scale * factor));
    const shift = 1 / view.scale - 1 / scale;
    this.#look(view.x + (x - view.width / 2) * shift, view.y + (y - view.height / 2) * shift, scale);
  }

  /** Moves the keyboard's place, and the view if the seat is small or near the edge. @param {Seat} seat */
  goTo(seat) {
    const { view } = this;
    const [x, y] = onScreen(view, seat);
    const inside = x > 40 && y > 60 && x < view.width - 40 && y < view.height - 40;
    if (!inside || view.scale < 12) this.#look(seat.x, seat.y, Math.max(view.scale, 24));
    this.#point(seat);
  }

  /** @param {{x: number, y: number}} point @param {number} [within] */
  nearest({ x, y }, within = Infinity) {
    return this.#cheapest((seat) => (seat.x - x) ** 2 + (seat.y - y) ** 2, within ** 2);
  }

  /** @param {import("./layout.js").Box} box */
  #scaleFor(box) {
    const { width, height } = this.view;
    return Math.min((width - 24) / (box.right - box.left + 1), (height - 44) / (box.bottom - box.top + 1));
  }

  /** @param {number} x @param {number} y @param {number} scale */
  #look(x, y, scale) {
    const { left, right, top, bottom } = this.plan.box;
    this.view.x = Math.max(left, Math.min(right, x));
    this.view.y = Math.max(top, Math.min(bottom, y));
    this.view.scale = scale;
    this.redraw();
  }

  #resize() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (width === 0 || (width === this.view.width && height === this.view.height)) return;
    const whole = this.view.width === 0 || this.view.scale <= this.#scaleFor(this.plan.box);
    Object.assign(this.view, { width, height });
    this.canvas.width = width * devicePixelRatio;
    this.canvas.height = height * devicePixelRatio;
    if (whole) this.fit(this.plan.box);
    this.redraw();
  }

  /** @param {Seat | undefined} seat */
  #point(seat) {
    if (seat === this.cursor) return;
    this.cursor = seat;
    this.redraw();
  }

  /** The seat of least cost, if that is below `limit`. @param {(seat: Seat) => number} cost */
  #cheapest(cost, limit = Infinity) {
    let best;
    for (const seat of this.plan.seats) {
      const own = cost(seat);
      if (own < limit) [best, limit] = [seat, own];
    }
    return best;
  }

  /** @param {MouseEvent} event */
  #seatAt(event) {
    const { view } = this;
    const x = view.x + (event.offsetX - view.width / 2) / view.scale;
    const y = view.y + (event.offsetY - view.height / 2) / view.scale;
    return this.nearest({ x, y }, 0.71);
  }

  /** @param {PointerEvent} event */
  #press(event) {
    if (event.button !== 0) return;
    this.canvas.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
    this.#travel = this.#pointers.size > 1 ? Infinity : 0;
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const from = this.#pointers.get(event.pointerId);
    if (!from) return this.#point(this.#seatAt(event));
    const to = { x: event.offsetX, y: event.offsetY };
    const other = [...this.#pointers.values()].find((pointer) => pointer !== from);
    this.#pointers.set(event.pointerId, to);
    this.#travel += Math.hypot(to.x - from.x, to.y - from.y);
    const { x, y, scale } = this.view;
    if (!other) return this.#look(x - (to.x - from.x) / scale, y - (to.y - from.y) / scale, scale);
    const apart = (/** @type {typeof to} */ point) => Math.hypot(point.x - other.x, point.y - other.y) || 1;
    this.zoom(apart(to) / apart(from), other.x, other.y);
  }

  /** @param {PointerEvent} event */
  #lift(event) {
    const known = this.#pointers.delete(event.pointerId);
    this.#byTouch = event.pointerType === "touch";
    if (known && this.#byTouch && this.#travel <= MOST_TRAVEL) this.#tap(event);
  }

  /**
   * A double click is one click, and a click on seats too small to hit zooms in instead.
   * @param {MouseEvent} event
   */
  #click(event) {
    const { scale } = this.view;
    if (this.#byTouch || event.detail > 1 || this.#travel > MOST_TRAVEL) return;
    if (scale < MOUSE_SCALE) return this.zoom(COMFORTABLE_SCALE / scale, event.offsetX, event.offsetY);
    this.#point(this.#seatAt(event));
    if (this.cursor) this.listener.pick(this.cursor);
  }

  /**
   * A tap takes its seat only once it has not become a double tap, which zooms.
   * @param {PointerEvent} event
   */
  #tap(event) {
    const { offsetX: x, offsetY: y, timeStamp: at } = event;
    const { scale } = this.view;
    const last = this.#lastTap;
    this.#lastTap = { x, y, at, timer: 0 };
    if (at - last.at < DOUBLE_TAP_MS && Math.hypot(x - last.x, y - last.y) < FINGER_SCALE / 2) {
      clearTimeout(last.timer);
      if (last.timer) this.zoom(1.5, x, y); // otherwise the first tap has zoomed
      return;
    }
    if (Math.round(scale) < FINGER_SCALE) return this.zoom(FINGER_SCALE / scale, x, y);
    const seat = this.#seatAt(event);
    this.#point(seat);
    if (seat) this.#lastTap.timer = setTimeout(() => this.listener.pick(seat), DOUBLE_TAP_MS);
  }

  /**
   * The nearest seat that way, preferring those straight ahead.
   * @param {Seat} from
   * @param {number[]} way
   */
  #neighbour(from, [dx, dy]) {
    return this.#cheapest((seat) => {
      const ahead = (seat.x - from.x) * dx + (seat.y - from.y) * dy;
      const aside = Math.abs((seat.x - from.x) * dy - (seat.y - from.y) * dx);
      return ahead > 0.4 ? ahead + 2 * aside : Infinity;
    });
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const { key } = event;
    const { cursor, view } = this;
    const { sections } = this.plan;
    if (event.ctrlKey || event.metaKey || event.altKey || sections.length === 0) return;
    if (ARROWS[key]) {
      const next = cursor ? this.#neighbour(cursor, ARROWS[key]) : this.nearest(view);
      if (next) this.goTo(next);
    } else if (key === "PageDown" || key === "PageUp") {
      const here = sections.findIndex((section) => cursor && section.seats.includes(cursor));
      const step = key === "PageDown" ? 1 : sections.length - 1;
      this.goTo(sections[here < 0 ? 0 : (here + step) % sections.length].seats[0]);
    } else if (key === "Enter" || key === " ") {
      if (cursor && !event.repeat) this.listener.pick(cursor);
    } else if (key === "+" || key === "=" || key === "-") {
      this.zoom(key === "-" ? 1 / 1.5 : 1.5, ...(cursor ? onScreen(view, cursor) : []));
    } else return;
    event.preventDefault();
  }
}
