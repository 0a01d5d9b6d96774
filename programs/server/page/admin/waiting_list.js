// The first parties on the waiting list, and the offers that are open.

import { button, byId, element, fill, setText } from "../common/dom.js";
import { entryWords } from "../common/waiting.js";
import { grouped, waitWords } from "../common/words.js";

export class WaitingList {
  /** @param {import("../admin.js").Admin} admin */
  constructor(admin) {
    this.admin = admin;
    setText(
      byId("waiting-state"),
      admin.event.waiting_list ? "" : "This event has none. Its setting max_waiting_lists gives it one.",
    );
  }

  async read() {
    const { desk, event, orders, plan } = this.admin;
    if (!event.waiting_list) return;
    /** @type {import("../common/waiting.js").Waiting} */
    const { entries, offers, waiting = 0 } = await desk.send("GET", "/waiting");
    const shown = waiting > entries.length ? `; the first ${entries.length} are shown` : "";
    setText(byId("waiting-state"), `${grouped(waiting)} waiting${shown}`);
    const offered = offers.map(({ buyer, ms_left }) => ({
      buyer,
      words: `Has an offer for ${waitWords(ms_left)}`,
    }));
    fill(byId("entries"), [offered, entries.map(({ id, place }) => [id, place])], () => [
      ...offered.map(({ buyer, words }) =>
        row(
          buyer,
          words,
          button("Show", () => orders.showBuyer(buyer), `Show the offer to ${buyer}`),
        ),
      ),
      ...entries.map((entry) =>
        row(
          entry.buyer,
          `Number ${grouped(entry.place)} for ${entryWords(plan.venue, entry)}`,
          button("Remove", () => this.#remove(entry), `Remove ${entry.buyer}`),
        ),
      ),
    ]);
  }

  /** @param {import("../common/waiting.js").Entry} entry */
  #remove({ id, buyer }) {
    const { desk } = this.admin;
    desk.confirm(`Take ${buyer} off the waiting list?`, "Yes, remove", async () => {
      await desk.send("DELETE", `/holds/${id}`);
      return `Took ${buyer} off the waiting list.`;
    });
  }
}

/** @param {string} buyer @param {string} detail @param {Node} control */
const row = (buyer, detail, control) =>
  element("li", {}, element("div", {}, buyer, element("small", {}, detail)), control);
