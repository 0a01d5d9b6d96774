// The waiting room. Only a visitor who has nothing here joins it without asking to.

import { eventPath, hasCode, request } from "../common/api.js";
import { byId, onPress, setText } from "../common/dom.js";
import { clearMessage } from "../common/message.js";
import { grouped, waitWords } from "../common/words.js";
import { recall, remember } from "./memory.js";

const ASK_EVERY_MS = 900;

export class Queue {
  /** @type {"in" | "out" | null} what the visitor last asked for, in any tab */
  #wish = recall("queue");
  #full = false;
  #status = "available";
  #askedAt = -Infinity;

  /** @param {import("./account.js").Account} account */
  constructor(account) {
    this.account = account;
    addEventListener("storage", () => (this.#wish = recall("queue")));
    onPress(byId("queue-button"), () => this.#choose(this.#wantsPlace() ? "out" : "in"));
    onPress(byId("leave"), () => this.#choose("out"));
  }

  render() {
    const { isAdmitted, me, link } = this.account;
    byId("queue").hidden = isAdmitted;
    byId("admission").hidden = !isAdmitted || !me.waiting_room;
    if (isAdmitted) {
      if (link === "up" && this.#wish === "in") remember("queue", (this.#wish = null));
      return;
    }
    const [position, wait] = this.#words();
    setText(byId("position"), position);
    setText(byId("wait"), wait);
    setText(byId("queue-button"), this.#wantsPlace() ? "Leave the queue" : "Join the queue");
    byId("keep-open").hidden = !this.#wantsPlace();
    if (link === "up" && performance.now() - this.#askedAt > ASK_EVERY_MS) this.#ask();
  }

  #wantsPlace() {
    const { me, hasAnything } = this.account;
    return me.visit !== null || (this.#wish ? this.#wish === "in" : !hasAnything);
  }

  /** @returns {[string, string]} */
  #words() {
    const {
      link,
      me: { visit },
      cart,
      hasAnything,
    } = this.account;
    if (link === "down")
      return ["We cannot reach the shop", "We keep trying, and will go on as soon as it is back."];
    if (this.#status === "sold_out")
      return [
        "Sold out",
        visit ? "You keep your place, in case tickets come back." : "Tickets may yet come back.",
      ];
    if (!this.#wantsPlace()) {
      if (cart)
        return [
          "There is a queue",
          "Your cart is safe, and you can pay for it now. To add to it, join the queue.",
        ];
      return hasAnything
        ? ["There is a queue", "To buy more, join it."]
        : ["You left the queue", "You can join again at the back."];
    }
    if (!visit)
      return this.#full ? ["The queue is full", "We will keep trying for you."] : ["Joining the queue", ""];
    if (visit.state === "early")
      return [
        `The sale opens in ${waitWords(visit.wait_ms ?? 0)}`,
        "Everyone who is here by then gets a place by lot.",
      ];
    const position = `You are number ${grouped(visit.position)}`;
    if (visit.wait_ms === null) return [position, "The queue is paused."];
    // At the front the wait hangs on one person in the shop, which no average foretells.
    const wait =
      visit.position === 1
        ? "You are next, as soon as there is room."
        : `Your wait is ${waitWords(visit.wait_ms)}.`;
    return [position, this.#status === "in_carts" ? `${wait} Every ticket is in a cart just now.` : wait];
  }

  /** Learns whether anything is left to wait for, and takes a place if one is wanted. */
  async #ask() {
    const { account } = this;
    this.#askedAt = Infinity;
    try {
      if (!account.me.visit && this.#wantsPlace() && !document.hidden) await this.#send("join");
      this.#status = (await request("GET", `${eventPath}/availability`)).status;
    } catch {
      // The account's next reading shows what is wrong, and leads here again.
    }
    this.#askedAt = performance.now();
    this.render();
  }

  /** @param {"join" | "leave"} verb */
  async #send(verb) {
    try {
      await request("POST", `${eventPath}/queue/${verb}`);
      this.#full = false;
    } catch (error) {
      this.#full = hasCode(error, "room_full");
      if (!this.#full) throw error;
    }
    await this.account.refresh();
  }

  /** @param {"in" | "out"} wish */
  async #choose(wish) {
    clearMessage();
    remember("queue", (this.#wish = wish));
    // After a failure, the reading shows whether the visitor has a place.
    await this.#send(wish === "in" ? "join" : "leave").catch(() => this.account.refresh());
  }
}
