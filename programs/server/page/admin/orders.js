// The order of a clicked seat, or those of a buyer, with what can be done to each.

import { hasCode } from "../common/api.js";
import { button, byId, element, field, fill, onSubmit } from "../common/dom.js";
import { isSeat, itemName, itemsOf, linesOf, unitsOf } from "../common/items.js";
import { ORDER_WORDS } from "../common/orders.js";
import { counted, seatName, tariffName } from "../common/words.js";

/** @typedef {import("../common/orders.js").Order} Order */
/** @typedef {import("../common/items.js").Item} Item */

export class Orders {
  /** @type {{query: Record<string, string>, subject: string} | undefined} */
  #shown;

  /** @param {import("../admin.js").Admin} admin */
  constructor(admin) {
    this.admin = admin;
    onSubmit(byId("search"), () => this.#search(field("buyer").value.trim()));
  }

  /** A buyer on the phone knows the number of an order, but not their browser's id. @param {string} text */
  async #search(text) {
    const order =
      /^\d+$/.test(text) && (await this.admin.desk.send("GET", `/holds/${text}`).catch(() => undefined));
    this.showBuyer(order ? order.buyer : text);
  }

  /** @param {string} buyer */
  showBuyer(buyer) {
    this.#look({ buyer }, buyer);
    byId("found").scrollIntoView({ block: "nearest" });
  }

  /** @param {import("../map/layout.js").Seat} seat */
  showSeat(seat) {
    this.#look({ seat: String(seat.id) }, seatName(seat));
  }

  /** @param {Record<string, string>} query @param {string} subject */
  #look(query, subject) {
    this.#shown = { query, subject };
    fill(byId("found"), null, () => [element("p", { className: "quiet" }, "Looking…")]);
    this.admin.refresh();
  }

  async read() {
    const search = this.#shown;
    // What cannot be a buyer's id has no orders.
    const none = (/** @type {unknown} */ error) => (hasCode(error, "invalid") ? [] : Promise.reject(error));
    const orders = search && (await this.admin.desk.find(search.query).catch(none));
    if (!search || !orders || search !== this.#shown) return;
    fill(byId("found"), [search, orders], () => [
      element(
        "p",
        { className: "quiet" },
        `${search.subject}: ${orders.length ? `${orders.length} found` : "no cart or order"}`,
      ),
      ...orders.map((order) => this.#card(order)),
    ]);
  }

  /** @param {Order} order */
  #card(order) {
    const { plan, event } = this.admin;
    const lines = order.items.map((item) =>
      element(
        "li",
        {},
        element("div", {}, itemName(plan, item), element("small", {}, tariffName(event, item.tariff))),
        ...(order.state === "sold" && !isSeat(item)
          ? [button("Refund one", () => this.#refund(order, [{ ...item, units: 1 }]))]
          : []),
      ),
    );
    return element(
      "article",
      { className: "stack" },
      element("h3", {}, `${order.state === "held" ? "Cart" : "Order"} ${order.id}`),
      element(
        "p",
        {},
        `${ORDER_WORDS[order.state]} · buyer ${order.buyer}`,
        element("small", {}, order.payment ? `Payment ${order.payment}` : ""),
      ),
      element("ul", {}, ...lines),
      element(
        "ul",
        { className: "quiet" },
        ...order.history.map((step) => element("li", {}, this.#stepWords(step))),
      ),
      element("div", { className: "row wrap" }, ...this.#buttons(order)),
    );
  }

  /** @param {import("../common/orders.js").Step} step */
  #stepWords({ kind, at_ms, added, removed }) {
    const when = new Date(at_ms).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
    const left = itemsOf(removed)
      .map((item) => itemName(this.admin.plan, item))
      .join("; ");
    return `${when}: ${ORDER_WORDS[kind].toLowerCase()} ${left || counted(unitsOf(itemsOf(added)), "ticket")}`;
  }

  /** @param {Order} order */
  #buttons(order) {
    const { plan, selection } = this.admin;
    const seats = order.items.filter(isSeat).map((item) => plan.seats[item.id]);
    const buttons = seats.length > 0 ? [button("Select its seats", () => selection.replace(seats))] : [];
    if (order.state === "sold") buttons.push(button("Refund all", () => this.#refund(order, order.items)));
    if (order.state === "held") buttons.push(button("Release cart", () => this.#release(order)));
    return buttons;
  }

  /** @param {Order} order @param {Item[]} items */
  #refund({ id, revision, buyer }, items) {
    const { desk } = this.admin;
    const tickets = counted(unitsOf(items), "ticket");
    desk.confirm(`Refund ${tickets} of ${buyer}?`, "Yes, refund", async () => {
      await desk.send("POST", `/holds/${id}/refund`, { ...linesOf(items), revision });
      return `Refunded ${tickets}.`;
    });
  }

  /** @param {Order} order */
  #release({ id, revision, buyer }) {
    const { desk } = this.admin;
    desk.confirm(`Put the cart of ${buyer} back on sale?`, "Yes, release", async () => {
      await desk.send("DELETE", `/holds/${id}`, { revision });
      return "Released the cart.";
    });
  }
}
