// What every part of the operator's page shares: requests with the token, and their outcomes.

import { Problem, eventPath, hasCode, isDoubt, request } from "../common/api.js";
import { clearMessage, say } from "../common/message.js";
import { findOrders } from "../common/orders.js";

const MOST_ORDERS = 200;

export class Desk {
  /** How many changes have not ended. */
  pending = 0;
  /** @type {Promise<unknown>} */
  #turn = Promise.resolve();

  /** @param {string} token @param {{refresh(): Promise<void>, render(): void}} page */
  constructor(token, page) {
    this.headers = { Authorization: `Bearer ${token}` };
    this.page = page;
  }

  /** @param {string} method @param {string} path below the event's @param {object} [body] */
  send(method, path, body) {
    return request(method, eventPath + path, body, this.headers);
  }

  /** @param {Record<string, string>} query */
  find(query) {
    return findOrders(query, this.headers, MOST_ORDERS);
  }

  /**
   * Does some work, one piece at a time, and then shows what is true.
   * @param {() => Promise<string | void>} work gives the words for its success
   */
  async act(work) {
    clearMessage();
    this.pending++;
    this.page.render();
    this.#turn = this.#turn.then(work).catch((error) => error);
    const outcome = await this.#turn;
    await this.page.refresh();
    this.pending--;
    this.page.render();
    if (typeof outcome === "string") say(outcome, "good");
    else if (outcome) explain(outcome);
  }

  /**
   * Asks before the work.
   * @param {string} question
   * @param {string} yes
   * @param {() => Promise<string>} work
   */
  confirm(question, yes, work) {
    say(question, "news", { [yes]: () => this.act(work), Cancel: () => {} });
  }
}

/** @param {unknown} error */
function explain(error) {
  if (!(error instanceof Problem)) throw error;
  if (isDoubt(error)) say("The server did not answer. Check what has changed before you try again.", "news");
  else if (hasCode(error, "changed"))
    say("The order changed meanwhile, and was left alone. Check it and try again.", "news");
  else say(error.message, "news");
}
