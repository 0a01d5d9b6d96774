// Requests to the server, and the shapes of its answers.

/**
 * @typedef {{free: number, held: number, sold: number, status: string}} Offer
 * @typedef {{free: number, unsold: number, status: string}} TariffOffer
 * @typedef {Offer & {categories: Offer[], areas: Offer[], tariffs: TariffOffer[]}} Availability
 * @typedef {{seats: number[], tariffs: number[],
 *            pools: {area: number, units: number, tariff: number}[]}} Lines
 * @typedef {{name: string, tag: string, title?: string, tariff_names?: string[], stage?: string,
 *            hold_ttl_ms: number, waiting_room: boolean, has_access_codes: boolean, waiting_list: boolean,
 *            browser_transfers: boolean, tariffs: {buyer_limit: number, channels: number[]}[]}} SaleEvent
 */

const PATIENCE_MS = 8000;
export const RETRY_MS = 2000;

export const eventName = new URLSearchParams(location.search).get("event") ?? "default";
export const eventPath = `/events/${encodeURIComponent(eventName)}`;

/** A refusal. With the code "no_answer", the request may or may not have taken effect. */
export class Problem extends Error {
  /**
   * @param {{code: string, detail: string, seat?: number, scope?: string, free?: number, tariff?: number}}
   *   body
   */
  constructor(body) {
    super(body.detail);
    this.body = body;
  }
}

/** @param {unknown} error @param {...string} codes */
export const hasCode = (error, ...codes) => error instanceof Problem && codes.includes(error.body.code);

/** Whether the outcome of the request is unknown. @param {unknown} error */
export const isDoubt = (error) => hasCode(error, "no_answer", "record_stalled");

/** A pause of about this length, so that a crowd does not ask in step. @param {number} ms */
export const jittered = (ms) => ms * (1 + Math.random() / 4);

/**
 * @param {string} method @param {string} path @param {object} [body]
 * @param {Record<string, string>} [headers]
 * @returns {Promise<any>}
 */
export async function request(method, path, body, headers) {
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), PATIENCE_MS);
  try {
    const response = await fetch(path, {
      method,
      headers: { "Content-Type": "application/json", ...headers },
      body: body && JSON.stringify(body),
      signal: patience.signal,
    });
    const answer = response.status === 204 ? null : await response.json();
    if (response.ok) return answer;
    if (answer.code) throw new Problem(answer); // anything else is a proxy's
  } catch (error) {
    if (error instanceof Problem) throw error;
  } finally {
    clearTimeout(timer);
  }
  throw new Problem({ code: "no_answer", detail: "The server did not answer." });
}

/**
 * Asks until there is an answer.
 * @template T
 * @param {() => Promise<T>} ask
 * @param {() => void} [onFailure]
 */
export async function persist(ask, onFailure) {
  for (;;) {
    try {
      return await ask();
    } catch {
      onFailure?.();
      await new Promise((resolve) => setTimeout(resolve, jittered(RETRY_MS)));
    }
  }
}
