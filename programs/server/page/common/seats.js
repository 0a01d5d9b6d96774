// Follows the state of every seat, its channel, and the counts. Nothing but the server's word changes them.

import { RETRY_MS, eventPath, jittered, request } from "./api.js";
import { Refresher } from "./refresher.js";

const FIRST_RETRY_MS = 500;
const LAST_RETRY_MS = 8000;

export class SeatFeed {
  /** @type {string[]} for each seat f, h, s or b: free, held, sold or blocked */
  states = [];
  /** @type {import("./api.js").Availability | undefined} */
  #left;
  /** A digit in base 32 for each seat, or empty if all are in channel 0. @type {string | undefined} */
  #channels;
  #streaming = false;
  /** @type {EventSource | undefined} */
  #source;
  #channelReader = new Refresher(() => this.#readChannels());
  #wanted = false;
  #retry = 0;
  #retryMs = FIRST_RETRY_MS;

  /**
   * @param {{change(): void, doubt(): void}} listener `doubt` means that it is time to ask the server for the
   *   rest
   */
  constructor(listener) {
    this.listener = listener;
    // A browser has about six connections to a server, which the streams of a few tabs would use up.
    document.addEventListener("visibilitychange", () => this.reconnect());
  }

  get live() {
    return this.#streaming && this.left !== undefined;
  }

  /** Unknown until the channels are, since without them the counts would promise too much. */
  get left() {
    return this.#channels === undefined ? undefined : this.#left;
  }

  /** @param {number} seat */
  channelOf(seat) {
    return this.#channels ? parseInt(this.#channels[seat], 32) : 0;
  }

  /** @param {boolean} wanted */
  follow(wanted) {
    if (wanted === this.#wanted) return;
    this.#wanted = wanted;
    this.reconnect();
  }

  reconnect() {
    this.#close();
    if (!this.#wanted || document.hidden) return;
    const source = (this.#source = new EventSource(`${eventPath}/stream`));
    for (const kind of ["snapshot", "changes"])
      source.addEventListener(kind, (message) => {
        if (!this.#streaming) this.#channelReader.refresh();
        this.#streaming = true;
        this.#retryMs = FIRST_RETRY_MS;
        this.#apply(JSON.parse(message.data));
      });
    source.addEventListener("channels", () => this.#channelReader.refresh());
    source.addEventListener("me", () => this.listener.doubt());
    for (const kind of ["retired", "error"]) source.addEventListener(kind, () => this.#lose());
  }

  #close() {
    this.#source?.close();
    clearTimeout(this.#retry);
    this.#streaming = false;
  }

  /**
   * @param {{states?: string, runs?: [number, string][], availability: import("./api.js").Availability}} data
   */
  #apply({ states = "", runs = [[0, states]], availability }) {
    for (const [first, letters] of runs)
      for (let i = 0; i < letters.length; i++) this.states[first + i] = letters[i];
    this.#left = availability;
    this.listener.change();
  }

  #lose() {
    this.#close();
    this.#retry = setTimeout(() => this.reconnect(), jittered(this.#retryMs));
    this.#retryMs = Math.min(LAST_RETRY_MS, this.#retryMs * 2);
    this.listener.change();
    this.listener.doubt();
    this.#readOnce();
  }

  /** A server that has all the viewers it allows still answers requests. */
  async #readOnce() {
    const reads = ["seats", "availability"].map((name) => request("GET", `${eventPath}/${name}`));
    const [seats, availability] = await Promise.all(reads).catch(() => []);
    if (!seats || this.#streaming) return;
    this.#apply({ states: seats.states, availability });
    this.#channelReader.refresh();
  }

  async #readChannels() {
    const answer = await request("GET", `${eventPath}/channels`).catch(() => undefined);
    if (!answer) return this.#wanted ? RETRY_MS : Infinity;
    this.#channels = answer.seats;
    this.listener.change();
    return Infinity;
  }
}
