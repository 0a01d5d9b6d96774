// The capacity, and the limits of pools and quotas.

import { byId, element, onSubmit, setText } from "../common/dom.js";
import { grouped } from "../common/words.js";

/** @typedef {{scope: string, id: number, limit: number | null, held: number, sold: number}} Limit */

const MOST = 2 ** 31 - 1;

/** @param {Limit} limit */
const takenWords = ({ held, sold }) => `${grouped(sold)} sold, ${grouped(held)} in carts`;

export class Limits {
  /** @type {{input: HTMLInputElement, taken: HTMLElement}[]} */
  #rows = [];

  /** @param {import("../admin.js").Admin} admin */
  constructor(admin) {
    this.admin = admin;
  }

  async read() {
    (await this.#fetch()).forEach((limit, index) => {
      const { input, taken } = (this.#rows[index] ??= this.#addRow(limit, index));
      const over = limit.held + limit.sold - (limit.limit ?? Infinity);
      // A field keeps what was typed in it, and until then follows its default.
      input.defaultValue = String(limit.limit ?? "");
      taken.className = over > 0 ? "alarm" : "";
      setText(taken, over > 0 ? `${takenWords(limit)}: ${grouped(over)} over the limit` : takenWords(limit));
    });
  }

  /** @returns {Promise<Limit[]>} */
  async #fetch() {
    return (await this.admin.desk.send("GET", "/limits")).limits;
  }

  /** @param {Limit} limit */
  #nameOf({ scope, id }) {
    if (scope === "area") return this.admin.plan.venue.areas[id].section || `Pool ${id}`;
    return scope === "sale" ? "Capacity" : `Quota ${id}`;
  }

  /** @param {Limit} limit @param {number} index */
  #addRow(limit, index) {
    const name = this.#nameOf(limit);
    const input = element("input", {
      type: "number",
      min: "0",
      max: String(MOST),
      placeholder: "None",
      ariaLabel: `Limit of ${name}`,
    });
    const taken = element("small", {});
    const form = element(
      "form",
      { className: "row" },
      element("div", { className: "wide" }, name, taken),
      input,
      element("button", { ariaLabel: `Set ${name}` }, "Set"),
    );
    onSubmit(form, () =>
      this.admin.desk.act(() => this.#set(index, input.value === "" ? null : input.valueAsNumber, form)),
    );
    byId("limits").append(form);
    return { input, taken };
  }

  /** @param {number} index @param {number | null} limit @param {HTMLFormElement} form */
  async #set(index, limit, form) {
    const { desk } = this.admin;
    const now = (await this.#fetch())[index];
    const save = async () => {
      await desk.send("PUT", "/limits", { scope: now.scope, id: now.id, limit });
      form.reset();
      return `${this.#nameOf(now)}: ${limit === null ? "no limit" : `the limit is ${grouped(limit)}`}.`;
    };
    if (limit === null || limit >= now.held + now.sold) return save();
    const warning = `${grouped(limit)} is below what is taken (${takenWords(now)}).`;
    return desk.confirm(`${warning} Nobody loses a ticket, and no more can be had.`, "Set it anyway", save);
  }
}
