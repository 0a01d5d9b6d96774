// Follows the state of every seat, and the counts. Nothing but the server's word changes them.

import { eventPath, jittered, request } from "./api.js";

const FIRST_RETRY_MS = 500;
const LAST_RETRY_MS = 8000;

export class SeatFeed {
  /** @type {string[]} for each seat f, h, s or b: free, held, sold or blocked */
  states = [];
  /** @type {import("./api.js").Availability | undefined} */
  left;
  live = false;
  /** @type {EventSource | undefined} */
  #source;
  #wanted = false;
  #retry = 0;
  #retryMs = FIRST_RETRY_MS;

  /** @param {{change(): void, doubt(): void}} listener `doubt` means that it is time to ask the server for the rest */
  constructor(listener) {
    this.listener = listener;
    // A browser has about six connections to a server, which the streams of a few tabs would use up.
    document.addEventListener("visibilitychange", () => this.reconnect());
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
        this.live = true;
        this.#retryMs = FIRST_RETRY_MS;
        this.#apply(JSON.parse(message.data));
      });
    source.addEventListener("me", () => this.listener.doubt());
    for (const kind of ["retired", "error"]) source.addEventListener(kind, () => this.#lose());
  }

  #close() {
    this.#source?.close();
    clearTimeout(this.#retry);
    this.live = false;
  }

  /** @param {{states?: string, runs?: [number, string][], availability: import("./api.js").Availability}} data */
  #apply({ states = "", runs = [[0, states]], availability }) {
    for (const [first, letters] of runs)
      for (let i = 0; i < letters.length; i++) this.states[first + i] = letters[i];
    this.left = availability;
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
    if (seats && !this.live) this.#apply({ states: seats.states, availability });
  }
}
