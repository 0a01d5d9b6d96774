// The buyer's page. It chooses what to show from what the server says: the shop, the queue alone,
// or why there is neither.

import { eventName, eventPath, persist, request } from "./common/api.js";
import { byId, setText } from "./common/dom.js";
import { showStatus } from "./common/status.js";
import { eventTitle } from "./common/words.js";
import { Account } from "./shop/account.js";
import { showEvents } from "./shop/events.js";
import { receivePasses } from "./shop/passes.js";
import { Queue } from "./shop/queue.js";
import { Shop } from "./shop/shop.js";
import { showTickets } from "./shop/tickets.js";

const NOTICES = {
  down: "We cannot reach the shop. We keep trying, and will go on as soon as it is back.",
  closed: "This event is not on sale. If it opens, this page goes on by itself.",
  withdrawn:
    "This event was taken off sale, and any cart ended with it. If it opens again, this page goes on by itself.",
  no_cookies: "This shop needs a cookie to keep your cart. Please allow cookies for it.",
};

class App {
  account = new Account(() => this.#render());
  queue = new Queue(this.account);
  /** @type {Shop | undefined} made only when needed, so that a waiting crowd loads no maps */
  shop;
  #opening = false;
  #wasOpen = false;
  #wasClosed = false;
  #reloading = false;

  /** @param {import("./common/api.js").SaleEvent[]} events @param {boolean} demo */
  constructor(events, demo) {
    this.events = events;
    this.demo = demo;
    this.account.refresh().then(() => receivePasses(this.account));
  }

  #render() {
    const { link, me, isAdmitted, hasAnything } = this.account;
    // On another map, the seat numbers that the server gives mean other seats.
    const outdated = this.#wasClosed || (this.shop && this.shop.event.tag !== me.event_tag);
    if (link === "up" && outdated && !this.#reloading) {
      this.#reloading = true;
      location.reload();
    }
    if (this.#reloading) return;
    this.#wasClosed ||= link === "closed";
    this.#wasOpen ||= link === "up";
    const blocked = this.#wasClosed || link === "no_cookies" || !this.#wasOpen;
    const inside = !blocked && (isAdmitted || hasAnything);
    document.body.dataset.view = blocked ? "notice" : inside ? "shop" : "queue";
    if (inside && !this.shop) this.#openShop();
    this.queue.render();
    this.shop?.feed.follow(inside);
    this.shop?.render();
    if (this.shop || blocked) showTickets(this.account.orders, this.shop);
    byId("shop").inert = inside && !this.shop;
    showStatus(inside ? this.#status() : "");
    if (blocked) this.#showNotice();
  }

  #status() {
    if (this.account.pending > 0) return "Working…";
    return this.account.link === "up" && this.shop?.feed.live ? "Live" : "Connecting…";
  }

  #showNotice() {
    const closed = this.#wasOpen ? NOTICES.withdrawn : NOTICES.closed;
    setText(
      byId("notice"),
      this.#wasClosed ? closed : NOTICES[this.account.link === "no_cookies" ? "no_cookies" : "down"],
    );
    if (this.#wasClosed) showEvents(this.events, true);
  }

  async #openShop() {
    if (this.#opening) return;
    this.#opening = true;
    // In this order, so that the event's tag is never newer than the map.
    const event = await persist(() => request("GET", eventPath));
    const venue = await persist(() => request("GET", `${eventPath}/layout`));
    this.shop = new Shop(this.account, event, venue, this.demo);
    this.#render();
  }
}

/** @param {string} title */
function setTitle(title) {
  document.title = byId("title").textContent = title;
}

async function start() {
  /** @type {[{events: import("./common/api.js").SaleEvent[]}, {demo: boolean}]} */
  const [{ events }, { demo }] = await persist(
    () => Promise.all([request("GET", "/events"), request("POST", "/session")]),
    () => setText(byId("notice"), NOTICES.down),
  );
  if (new URLSearchParams(location.search).has("events")) {
    setTitle("Events");
    setText(byId("notice"), events.length ? "" : "Nothing is on sale just now.");
    showEvents(events, false);
    return undefined;
  }
  const event = events.find(({ name }) => name === eventName);
  if (event && (event.title || events.length > 1)) setTitle(eventTitle(event));
  byId("all-events").hidden = events.length < 2;
  return new App(events, demo);
}

export const app = await start();
