// Reads something from the server again: when asked to, and after a pause that each reading chooses.

import { jittered } from "./api.js";

export class Refresher {
  /** @type {Promise<void>} */
  #latest = Promise.resolve();
  #queued = false;
  #timer = 0;

  /**
   * @param {() => Promise<number>} read gives the pause until the next reading in ms, or Infinity for none
   */
  constructor(read) {
    this.read = read;
  }

  /** Resolves after a reading that began after this call. Readings never overlap. */
  refresh() {
    if (this.#queued) return this.#latest;
    this.#queued = true;
    const next = async () => {
      this.#queued = false;
      clearTimeout(this.#timer);
      const pauseMs = await this.read();
      if (pauseMs < Infinity) this.#timer = setTimeout(() => this.refresh(), jittered(pauseMs));
    };
    return (this.#latest = this.#latest.then(next, next));
  }
}
