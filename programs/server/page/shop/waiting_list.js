// Joining and leaving the waiting list. An offer arrives as a cart.

import { eventPath, request } from "../common/api.js";
import { button, byId, element, field, fill, onSubmit } from "../common/dom.js";
import { say } from "../common/message.js";
import { entryWords } from "../common/waiting.js";
import { grouped, sectionName } from "../common/words.js";
import { attempt } from "./refusals.js";

export class WaitingList {
  /** @type {{name: string, kind: "best" | "pools", scope: object}[]} what can be waited for */
  #choices = [];

  /** @param {import("./shop.js").Shop} shop */
  constructor(shop) {
    this.shop = shop;
    const { venue, seats } = shop.plan;
    if (seats.length > 0) this.#choices.push({ name: "Any seats", kind: "best", scope: {} });
    for (const { name, category } of shop.picker.seatedCategories)
      this.#choices.push({ name, kind: "best", scope: { category } });
    venue.areas.forEach(({ section, pooled }, area) => {
      if (pooled)
        this.#choices.push({ name: sectionName(section) || "Standing", kind: "pools", scope: { area } });
    });
    byId("wait-for").append(...this.#choices.map(({ name }, index) => new Option(name, String(index))));
    onSubmit(byId("wait-form"), () => this.#join());
  }

  render() {
    const { account, event, plan } = this.shop;
    const { entries } = account.waiting;
    byId("waiting-list").hidden = !event.waiting_list || (!account.isAdmitted && entries.length === 0);
    byId("wait-form").hidden = !account.isAdmitted;
    fill(
      byId("entries"),
      entries.map(({ id, place }) => [id, place]),
      () =>
        entries.map((entry) => {
          const words = entryWords(plan.venue, entry);
          return element(
            "li",
            {},
            element("div", {}, words, element("small", {}, `You are number ${grouped(entry.place)}`)),
            button("Leave", () => this.#leave(entry.id), `Leave the list for ${words}`),
          );
        }),
    );
  }

  async #join() {
    const { account, picker } = this.shop;
    const { kind, scope } = this.#choices[Number(field("wait-for").value)];
    const line = { ...scope, units: field("wait-party").valueAsNumber, tariff: picker.tariff };
    const cartsBefore = account.carts.length;
    const joined = await attempt(account, () => request("POST", `${eventPath}/waiting`, { [kind]: [line] }), {
      already_waiting: "You are on the list for that already.",
      too_many_carts: "You cannot wait for anything more.",
    });
    if (joined && account.carts.length === cartsBefore)
      say("You are on the waiting list. When it is your turn, the tickets appear in your cart.", "good");
  }

  /** @param {string} id */
  async #leave(id) {
    const left = await attempt(this.shop.account, () =>
      request("DELETE", `${eventPath}/holds/${id}`).then(() => true),
    );
    if (left) say("You have left the waiting list.", "good");
  }
}
