// The operator's page. It shows what the server says, and reads it again after every change.

import { Actions } from "./admin/actions.js";
import { Channels } from "./admin/channels.js";
import { showCounts } from "./admin/counts.js";
import { Desk } from "./admin/desk.js";
import { Limits } from "./admin/limits.js";
import { Orders } from "./admin/orders.js";
import { Room } from "./admin/room.js";
import { STATE_WORDS, Selection } from "./admin/selection.js";
import { signIn, signOut } from "./admin/sign_in.js";
import { WaitingList } from "./admin/waiting_list.js";
import { eventName, eventPath, hasCode, persist, request } from "./common/api.js";
import { byId, field, onPress, setText } from "./common/dom.js";
import { say } from "./common/message.js";
import { Refresher } from "./common/refresher.js";
import { SeatFeed } from "./common/seats.js";
import { showStatus } from "./common/status.js";
import { eventTitle } from "./common/words.js";
import { lookOfState } from "./map/draw.js";
import { Hall } from "./map/hall.js";

/** @typedef {import("./common/api.js").SaleEvent} SaleEvent */

const REFRESH_MS = 2000;

export class Admin {
  #refresher = new Refresher(() => this.#read());
  #current = false;
  #wasClosed = false;

  /** @param {string} token @param {SaleEvent} event @param {import("./map/layout.js").Venue} venue */
  constructor(token, event, venue) {
    this.event = event;
    /** @type {Desk} */
    this.desk = new Desk(token, this);
    this.feed = new SeatFeed({ change: () => this.render(), doubt: () => this.refresh() });
    /** @type {Hall} */
    this.hall = new Hall(venue, event.stage, {
      lookOf: (seat) => (this.selection.seats.has(seat) ? "chosen" : lookOfState(this.feed.states[seat.id])),
      wordsFor: (seat) => this.#seatWords(seat),
      pick: (seat) => {
        this.selection.toggle(seat);
        this.orders.showSeat(seat);
      },
    });
    this.plan = this.hall.plan;
    this.selection = new Selection(this);
    this.actions = new Actions(this);
    this.orders = new Orders(this);
    this.readers = [
      new Limits(this),
      new Channels(this),
      new Room(this.desk),
      new WaitingList(this),
      this.orders,
    ];
    this.feed.follow(true);
    this.refresh();
  }

  refresh() {
    return this.#refresher.refresh();
  }

  render() {
    showStatus(this.desk.pending ? "Working…" : this.#current && this.feed.live ? "Live" : "Connecting…");
    if (this.feed.left) showCounts(this.feed.left, this.plan.venue.categories);
    this.selection.render();
    this.actions.render();
    this.hall.map.redraw();
  }

  /** @param {import("./map/layout.js").Seat} seat */
  #seatWords(seat) {
    const channel = this.feed.channelOf(seat.id);
    const words = [
      STATE_WORDS[this.feed.states[seat.id]],
      channel > 0 && `channel ${channel}`,
      this.selection.seats.has(seat) && "selected",
    ];
    return words.filter(Boolean).join(", ");
  }

  async #readAll() {
    const { tag } = await request("GET", eventPath);
    // On another map, the selected seats' numbers mean other seats.
    if (this.#wasClosed || tag !== this.event.tag) location.reload();
    else await Promise.all(this.readers.map((reader) => reader.read()));
  }

  async #read() {
    const error = await this.#readAll().then(
      () => undefined,
      (fault) => fault,
    );
    if (hasCode(error, "unauthorized", "back_end_only")) signOut();
    if (hasCode(error, "no_event") && !this.#wasClosed) {
      this.#wasClosed = true;
      say("This event has been retired.", "news");
    }
    this.#current = !error;
    this.render();
    return REFRESH_MS;
  }
}

/** @param {SaleEvent[]} events */
function offerEvents(events) {
  const select = field("event");
  select.append(...events.map((event) => new Option(eventTitle(event), event.name)));
  select.value = eventName;
  select.onchange = () => (location.search = `?event=${encodeURIComponent(select.value)}`);
}

async function start() {
  const token = await signIn();
  /** @type {{events: SaleEvent[]}} */
  const { events } = await persist(() => request("GET", "/events"));
  const event = events.find(({ name }) => name === eventName);
  offerEvents(events);
  onPress(byId("sign-out"), signOut);
  byId("account").hidden = false;
  if (!event) return void setText(byId("notice"), `No event named "${eventName}" is open. Choose another.`);
  const venue = await persist(() => request("GET", `${eventPath}/layout`));
  document.body.dataset.view = "shop";
  return new Admin(token, event, venue);
}

export const app = await start();
