// What can be done to the selected seats. Each action takes those that it applies to.

import { byId, field, onPress, onSubmit, setUsable } from "../common/dom.js";
import { counted } from "../common/words.js";

/**
 * @typedef {{order: import("../common/orders.js").Order, seats: number[]}} Share the selected seats of one
 *   order
 */

/** So many seat numbers fit in a request's body. */
const SEATS_AT_ONCE = 5000;
const MOVES_AT_ONCE = 8;

export class Actions {
  /** @type {[string, string][]} each button, and the states of the seats that it takes */
  #buttons = [];

  /** @param {import("../admin.js").Admin} admin */
  constructor(admin) {
    this.admin = admin;
    this.desk = admin.desk;
    this.#bind("block", "f", (seats) =>
      this.#postSeats("/block", seats, {}, `Blocked ${counted(seats.length, "seat")}.`),
    );
    this.#bind("unblock", "b", (seats) =>
      this.#postSeats("/unblock", seats, {}, `Unblocked ${counted(seats.length, "seat")}.`),
    );
    this.#bind("refund", "s", (seats) => this.#askToRefund(seats));
    this.#bind("transfer", "s", (seats) => this.#askToTransfer(seats, field("receiver").value.trim()));
    this.#bind("assign", "fhsb", (seats) => {
      const channel = field("channel").valueAsNumber;
      return this.#postSeats(
        "/channels/assign",
        seats,
        { channel },
        `Put ${counted(seats.length, "seat")} in channel ${channel}.`,
      );
    });
  }

  render() {
    for (const [id, states] of this.#buttons)
      setUsable(byId(id), this.desk.pending === 0 && this.admin.selection.inState(states).length > 0);
  }

  /** @param {string} id @param {string} states @param {(seats: number[]) => Promise<string | void>} work */
  #bind(id, states, work) {
    this.#buttons.push([id, states]);
    const { form } = field(id);
    const run = () => {
      const seats = this.admin.selection.inState(states);
      if (seats.length > 0) this.desk.act(() => work(seats));
    };
    if (form) onSubmit(form, run);
    else onPress(byId(id), run);
  }

  /** @param {string} path @param {number[]} seats @param {object} more fields @param {string} done */
  async #postSeats(path, seats, more, done) {
    for (let first = 0; first < seats.length; first += SEATS_AT_ONCE)
      await this.desk.send("POST", path, { seats: seats.slice(first, first + SEATS_AT_ONCE), ...more });
    this.admin.selection.replace([]);
    return done;
  }

  /** @param {number[]} seats */
  async #sharesOf(seats) {
    const left = new Set(seats);
    /** @type {Share[]} */
    const shares = [];
    for (const seat of left) {
      const [order] = await this.desk.find({ seat: String(seat) });
      if (order?.state !== "sold") continue;
      shares.push({
        order,
        seats: order.items
          .filter((item) => item.kind === "seat" && left.delete(item.id))
          .map((item) => item.id),
      });
    }
    return shares;
  }

  /** @param {number[]} seats */
  async #askToRefund(seats) {
    const shares = await this.#sharesOf(seats);
    this.desk.confirm(`Refund ${shareWords(shares)}?`, "Yes, refund", async () => {
      for (const { order, seats: own } of shares)
        await this.desk.send("POST", `/holds/${order.id}/refund`, { seats: own, revision: order.revision });
      this.admin.selection.replace([]);
      return `Refunded ${shareWords(shares)}.`;
    });
  }

  /** @param {number[]} seats @param {string} buyer */
  async #askToTransfer(seats, buyer) {
    const shares = await this.#sharesOf(seats);
    const moves = shares.map(({ order, seats: own }) => ({
      from: order.id,
      revision: order.revision,
      seats: own,
      buyer,
    }));
    this.desk.confirm(`Transfer ${shareWords(shares)} to ${buyer}?`, "Yes, transfer", async () => {
      for (let first = 0; first < moves.length; first += MOVES_AT_ONCE)
        await this.desk.send("POST", "/moves", { moves: moves.slice(first, first + MOVES_AT_ONCE) });
      this.admin.selection.replace([]);
      return `Transferred ${shareWords(shares)} to ${buyer}.`;
    });
  }
}

/** @param {Share[]} shares */
const shareWords = (shares) =>
  `${counted(shares.flatMap((share) => share.seats).length, "seat")} of ${counted(shares.length, "order")}`;
