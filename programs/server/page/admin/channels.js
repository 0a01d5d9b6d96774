// The channels that have seats, with their counts.

import { button, byId, element, fill } from "../common/dom.js";
import { grouped, waitWords } from "../common/words.js";

/**
 * @typedef {{id: number, free: number, held: number, sold: number, merges_into?: number, in_ms?: number}}
 *   Channel
 */

/** @param {Channel} channel */
function channelWords({ free, held, sold, merges_into, in_ms }) {
  const counts = `${grouped(free)} free, ${grouped(held)} in carts, ${grouped(sold)} sold`;
  if (merges_into === undefined) return counts;
  return in_ms
    ? `${counts}; joins channel ${merges_into} in ${waitWords(in_ms)}`
    : `Has joined channel ${merges_into}`;
}

export class Channels {
  /** @param {import("../admin.js").Admin} admin */
  constructor(admin) {
    this.admin = admin;
  }

  async read() {
    const { desk, feed, plan, selection } = this.admin;
    /** @type {{channels: Channel[]}} */
    const { channels } = await desk.send("GET", "/channels");
    const select = (/** @type {number} */ id) =>
      selection.replace(plan.seats.filter((seat) => feed.channelOf(seat.id) === id));
    fill(
      byId("channels"),
      channels.map((channel) => [channel.id, channelWords(channel)]),
      () =>
        channels.map((channel) =>
          element(
            "li",
            {},
            element("div", {}, `Channel ${channel.id}`, element("small", {}, channelWords(channel))),
            button("Select", () => select(channel.id), `Select channel ${channel.id}`),
          ),
        ),
    );
  }
}
