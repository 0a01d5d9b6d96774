// The map with its tools and captions, as both pages have it.

import { byId, field, setText } from "../common/dom.js";
import { seatName, sectionName } from "../common/words.js";
import { planOf } from "./layout.js";
import { SeatMap } from "./map.js";
import { NAMES_FROM_SCALE, isInView } from "./view.js";

/** @typedef {import("./layout.js").Seat} Seat */

const STAGE_ARROWS = ["→", "↘", "↓", "↙", "←", "↖", "↑", "↗"];

export class Hall {
  /**
   * @param {import("./layout.js").Venue} venue @param {string | undefined} stageSide
   * @param {{lookOf(seat: Seat): import("./draw.js").Look, wordsFor(seat: Seat): string,
   *          pick(seat: Seat): void}} listener
   */
  constructor(venue, stageSide, listener) {
    const canvas = /** @type {HTMLCanvasElement} */ (byId("map"));
    this.listener = listener;
    this.plan = planOf(venue, canvas.clientWidth / canvas.clientHeight || 1, stageSide);
    this.map = new SeatMap(canvas, this.plan, { ...listener, drawn: () => this.#showCaptions() });
    this.#bindTools();
  }

  #bindTools() {
    const { map, plan } = this;
    plan.sections.forEach(({ name, seats }, index) => {
      const shared = plan.sections.some((other, i) => i !== index && other.name === name);
      const text = shared ? `${name} (${plan.venue.categories[seats[0].category]})` : name;
      byId("section").append(new Option(text || "Seats", String(index)));
    });
    byId("zoom-in").onclick = () => map.zoom(1.6);
    byId("zoom-out").onclick = () => map.zoom(1 / 1.6);
    byId("whole").onclick = () => {
      field("section").value = "";
      map.fit(plan.box);
    };
    byId("section").onchange = () => {
      const { value } = field("section");
      map.cursor = undefined;
      map.fit((value ? plan.sections[Number(value)] : plan).box);
    };
  }

  #showCaptions() {
    const { cursor, view } = this.map;
    setText(byId("seat"), cursor ? `${seatName(cursor)}: ${this.listener.wordsFor(cursor)}` : "");
    const { left, top, right, bottom } = this.plan.box;
    const whole = isInView(view, { x: left, y: top }, 0) && isInView(view, { x: right, y: bottom }, 0);
    setText(byId("where"), whole || view.scale < NAMES_FROM_SCALE ? "" : this.#bearings());
  }

  /** Up close: the section in the middle of the view, and the way to the stage. */
  #bearings() {
    const { view } = this.map;
    const { stage } = this.plan;
    const words = [sectionName(this.map.nearest(view)?.section ?? "")];
    const middle = stage && { x: (stage.left + stage.right) / 2, y: (stage.top + stage.bottom) / 2 };
    if (middle && !isInView(view, middle, 0)) {
      const eighths = Math.round((Math.atan2(middle.y - view.y, middle.x - view.x) * 4) / Math.PI);
      words.push(`Stage ${STAGE_ARROWS.at(eighths)}`);
    }
    return words.filter(Boolean).join(" · ");
  }
}
