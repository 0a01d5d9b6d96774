// The seats that are selected on the map.

import { byId, onPress, setText, setUsable } from "../common/dom.js";
import { counted, grouped } from "../common/words.js";

/** @typedef {import("../map/layout.js").Seat} Seat */

/** @type {Record<string, string>} */
export const STATE_WORDS = { f: "free", h: "in a cart", s: "sold", b: "blocked" };

export class Selection {
  /** @type {Set<Seat>} */
  seats = new Set();

  /** @param {import("../admin.js").Admin} admin */
  constructor(admin) {
    this.admin = admin;
    const { sections } = admin.plan;
    onPress(byId("select-rows"), () => this.#widen(sections.flatMap((section) => section.rows)));
    onPress(byId("select-sections"), () => this.#widen(sections));
    onPress(byId("select-none"), () => this.replace([]));
  }

  /** @param {Seat} seat */
  toggle(seat) {
    if (!this.seats.delete(seat)) this.seats.add(seat);
    this.admin.render();
  }

  /** @param {Seat[]} seats */
  replace(seats) {
    this.seats = new Set(seats);
    this.admin.render();
  }

  /** The numbers of the selected seats whose state is one of these letters. @param {string} letters */
  inState(letters) {
    return [...this.seats]
      .map((seat) => seat.id)
      .filter((id) => letters.includes(this.admin.feed.states[id]));
  }

  render() {
    const { size } = this.seats;
    const parts = Object.entries(STATE_WORDS)
      .map(([letter, words]) => ({ count: this.inState(letter).length, words }))
      .filter(({ count }) => count > 0)
      .map(({ count, words }) => `${grouped(count)} ${words}`);
    setText(
      byId("selected"),
      size ? `${counted(size, "seat")}: ${parts.join(", ")}` : "Click seats on the map.",
    );
    for (const id of ["select-rows", "select-sections", "select-none"]) setUsable(byId(id), size > 0);
  }

  /** @param {{seats: Seat[]}[]} groups */
  #widen(groups) {
    this.replace(
      groups.filter(({ seats }) => seats.some((seat) => this.seats.has(seat))).flatMap(({ seats }) => seats),
    );
  }
}
