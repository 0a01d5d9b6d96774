// The shop: joins the map, the cart and the live stream to the page's elements.

import { eventName, eventPath, hasCode, request, watchSeats } from "./api.js";
import { Cart } from "./cart.js";
import { colourOf } from "./map/draw.js";
import { boxOf, planOf } from "./map/layout.js";
import { SeatMap } from "./map/map.js";
import { waitForTurn } from "./queue.js";
import { byId, clockWords, element, offerWords, stateWords, totalWords } from "./words.js";

/** @typedef {import("./map/layout.js").Seat} Seat */

const LAPSED = "Your time ran out, and the seats went back on sale.";

/** @param {string} id */
const input = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @param {Seat} seat */
function seatName({ section, row, label }) {
  const where = /^\S{1,3}$/.test(section) ? `Section ${section}` : section;
  return `${where && `${where}, `}row ${row}, seat ${label}`;
}

/** @param {string} text */
function say(text, good = false) {
  byId("message").textContent = text;
  byId("message").classList.toggle("good", good);
}

/** @param {string} text */
function closeShop(text) {
  byId("shop").hidden = byId("queue").hidden = byId("live").hidden = true;
  byId("availability").textContent = "";
  Object.assign(byId("notice"), { hidden: false, textContent: text });
}

class Shop {
  /** @type {import("./api.js").Availability | undefined} */
  left;
  /** @type {Set<number>} */
  mine = new Set();

  /** @param {import("./map/layout.js").Venue} venue @param {number} ttlMs @param {boolean} demo */
  constructor(venue, ttlMs, demo) {
    const canvas = /** @type {HTMLCanvasElement} */ (byId("map"));
    this.venue = venue;
    this.demo = demo;
    this.plan = planOf(venue, canvas.clientWidth / canvas.clientHeight || 1);
    this.states = this.plan.seats.map(() => "b");
    this.cart = new Cart(ttlMs, { change: () => this.showCart(), lapsed: () => say(LAPSED) });
    this.map = new SeatMap(canvas, this.plan, {
      stateOf: (seat) => this.stateOf(seat),
      pick: (seat) => this.pick(seat),
      point: () => this.showSeat(),
    });
    this.buildLists();
    this.bindControls();
    setInterval(() => this.showCountdown(), 250);
  }

  /** A seat that nobody has is still not to be had once the capacity is reached. @param {Seat} seat */
  stateOf(seat) {
    if (this.mine.has(seat.id)) return "mine";
    const status = this.left?.status;
    if (this.states[seat.id] !== "f" || status === "available") return this.states[seat.id];
    return status === "in_carts" ? "h" : "b";
  }

  /** @param {Parameters<Cart["change"]>[0]} edit @returns {Promise<boolean>} */
  async change(edit) {
    try {
      await this.cart.change(edit);
      say("");
      return true;
    } catch (error) {
      this.explain(error);
      return false;
    }
  }

  /** @param {unknown} error */
  explain(error) {
    const { message } = /** @type {Error} */ (error);
    if (hasCode(error, "gone")) say(LAPSED);
    else if (hasCode(error, "taken")) say(`Someone else was quicker: ${message}`);
    else say(message);
  }

  /** @param {Seat} seat */
  pick(seat) {
    const state = this.stateOf(seat);
    if (state === "s" || state === "b") return say(`${seatName(seat)} is ${stateWords[state]}.`);
    // A seat shown as held may have come back since the last snapshot, so the server decides.
    this.change(({ seats, pools }) => ({
      pools,
      seats: seats.includes(seat.id) ? seats.filter((id) => id !== seat.id) : [...seats, seat.id],
    })).then((done) => {
      if (!done && state === "h") say(`${seatName(seat)} is ${stateWords.h}.`);
    });
  }

  /** @param {number} area @param {number} step */
  addStanding(area, step) {
    this.change(({ seats, pools }) => {
      const units = (pools.find((pool) => pool.area === area)?.units ?? 0) + step;
      const others = pools.filter((pool) => pool.area !== area);
      return { seats, pools: units > 0 ? [...others, { area, units }] : others };
    });
  }

  /** The best seats replace those in the cart, so asking twice does not double the party. */
  async findBest() {
    const category = input("category").value;
    const best = { units: input("party").valueAsNumber, ...(category && { category: Number(category) }) };
    if (await this.change(({ pools }) => ({ seats: [], pools, best: [best] })))
      this.map.fit(boxOf([...this.mine].map((id) => this.plan.seats[id])));
  }

  async pay() {
    const units = this.cart.units;
    try {
      const order = await this.cart.pretendToPay();
      for (const seat of order.seats) this.states[seat] = "s";
      say(`Paid. ${units === 1 ? "1 ticket is" : `${units} tickets are`} yours: order ${order.id}.`, true);
    } catch (error) {
      this.explain(error);
    }
  }

  buildLists() {
    const { categories, areas } = this.venue;
    const { sections } = this.plan;
    categories.forEach((name, id) => {
      const dot = element("i", {});
      dot.style.background = colourOf(id);
      const left = element("span", { id: `category-${id}`, className: "quiet" });
      byId("categories").append(element("li", {}, element("span", {}, dot, name || "Tickets"), left));
      if (name && areas.some((area) => area.category === id && !area.pooled))
        byId("category").append(new Option(name, String(id)));
    });
    sections.forEach(({ name, seats }, index) => {
      const shared = sections.some((other, i) => i !== index && other.name === name);
      const text = shared ? `${name} (${categories[seats[0].category]})` : name;
      byId("section").append(new Option(text || "Seats", String(index)));
    });
    areas.forEach(({ section, pooled }, id) => {
      if (!pooled) return;
      const label = element("span", {}, section, element("small", { id: `area-${id}` }));
      const add = { ariaLabel: `Add one in ${section}`, onclick: () => this.addStanding(id, 1) };
      byId("pools").append(element("li", {}, label, element("button", add, "+")));
      byId("standing").hidden = false;
    });
    byId("best").hidden = sections.length === 0;
  }

  bindControls() {
    byId("zoom-in").onclick = () => this.map.zoom(1.6);
    byId("zoom-out").onclick = () => this.map.zoom(1 / 1.6);
    byId("whole").onclick = () => {
      input("section").value = "";
      this.map.fit(this.plan.box);
    };
    byId("pay").onclick = () => this.pay();
    byId("section").onchange = () => {
      const { value } = input("section");
      this.map.cursor = undefined;
      this.map.fit((value ? this.plan.sections[Number(value)] : this.plan).box);
    };
    byId("best").onsubmit = (event) => {
      event.preventDefault();
      this.findBest();
    };
  }

  showCart() {
    const { hold, units } = this.cart;
    const { areas, categories } = this.venue;
    /** @param {string} name @param {number} category @param {() => void} remove */
    const item = (name, category, remove) =>
      element("li", {}, element("span", {}, name, element("small", {}, categories[category])),
        element("button", { ariaLabel: `Remove ${name}`, onclick: remove }, "−"));
    const hadFocus = byId("items").contains(document.activeElement);
    const before = this.mine;
    this.mine = new Set(hold?.seats);
    for (const id of before) if (hold && !this.mine.has(id)) this.states[id] = "f";
    byId("items").replaceChildren(
      ...[...this.mine].map((id) => this.plan.seats[id])
        .map((seat) => item(seatName(seat), seat.category, () => this.pick(seat))),
      ...(hold?.pools ?? []).map(({ area, units: count }) =>
        item(`${count} × ${areas[area].section}`, areas[area].category, () => this.addStanding(area, -1))),
    );
    if (hadFocus) (byId("items").querySelector("button") ?? byId("map")).focus();
    byId("empty").hidden = units > 0;
    byId("pay").hidden = !this.demo || units === 0;
    this.showCountdown();
    this.showSeats();
  }

  showCountdown() {
    const { hold, msLeft } = this.cart;
    Object.assign(byId("countdown"), { hidden: !hold, textContent: `${clockWords(msLeft)} left` });
    byId("countdown").classList.toggle("short", msLeft < 20000);
  }

  showSeat() {
    const seat = this.map.cursor;
    const text = seat ? `${seatName(seat)}: ${stateWords[this.stateOf(seat)]}` : "";
    if (byId("seat").textContent !== text) byId("seat").textContent = text;
  }

  showSeats() {
    const { left } = this;
    if (!left) return;
    byId("availability").textContent = totalWords(left, this.cart.units);
    left.categories.forEach((offer, id) => (byId(`category-${id}`).textContent = offerWords(offer)));
    left.areas.forEach((offer, id) => {
      if (this.venue.areas[id].pooled) byId(`area-${id}`).textContent = offerWords(offer);
    });
    this.showSeat();
    this.map.redraw();
  }
}

async function open() {
  if (eventName !== "default") document.title = byId("title").textContent = eventName;
  const { demo } = await request("POST", "/session");
  await waitForTurn();
  const [event, venue] = await Promise.all([request("GET", eventPath), request("GET", `${eventPath}/layout`)]);
  const shop = new Shop(venue, event.hold_ttl_ms, demo);
  watchSeats(shop.states, {
    change(left) {
      shop.left = left;
      shop.showSeats();
    },
    live(on) {
      const textContent = on ? "Live" : "Reconnecting";
      Object.assign(byId("live"), { hidden: false, className: on ? "on" : "", textContent });
    },
    retired: () => closeShop("This event is no longer on sale."),
  });
  await shop.cart.resume();
  return shop;
}

/** Resolves to the shop once it is open. */
export const opening = open().catch((error) => closeShop(error.message));
