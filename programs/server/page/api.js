// The server's routes, as the page uses them.

/**
 * @typedef {{free: number, held: number, sold: number, status: string}} Offer
 * @typedef {Offer & {categories: Offer[], areas: Offer[]}} Availability
 * @typedef {{area: number, units: number}} Pool
 * @typedef {{id: string, state: string, revision: number, ms_left: number, seats: number[],
 *            pools: Pool[]}} Hold
 */

export const eventName = new URLSearchParams(location.search).get("event") ?? "default";
export const eventPath = `/events/${encodeURIComponent(eventName)}`;

/** A refusal, or with the code "offline" no answer at all. */
export class Problem extends Error {
  /** @param {{code: string, detail: string}} body */
  constructor(body) {
    super(body.detail);
    this.code = body.code;
  }
}

/** @param {unknown} error @param {...string} codes */
export const hasCode = (error, ...codes) => error instanceof Problem && codes.includes(error.code);

/** @param {number} ms */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * @param {string} method @param {string} path @param {object} [body] @param {string} [key]
 * @returns {Promise<any>}
 */
export async function request(method, path, body, key) {
  let response, answer;
  try {
    response = await fetch(path, {
      method,
      headers: { "Content-Type": "application/json", ...(key && { "Idempotency-Key": key }) },
      body: body && JSON.stringify(body),
    });
    answer = response.status === 204 ? null : await response.json();
  } catch {
    throw new Problem({ code: "offline", detail: "The server cannot be reached. Try again." });
  }
  if (!response.ok) throw new Problem(answer);
  return answer;
}

/**
 * Keeps `states` current: one of the letters f, h, s and b for each seat.
 * @param {string[]} states
 * @param {{change(left: Availability): void, live(on: boolean): void, retired(): void}} listener
 */
export function watchSeats(states, listener) {
  const source = new EventSource(`${eventPath}/stream`);
  /** @param {MessageEvent} message */
  const apply = (message) => {
    const data = JSON.parse(message.data);
    for (const [first, letters] of data.runs ?? [[0, data.states]])
      for (let i = 0; i < letters.length; i++) states[first + i] = letters[i];
    listener.live(true);
    listener.change(data.availability);
  };
  source.addEventListener("snapshot", apply);
  source.addEventListener("changes", apply);
  source.addEventListener("retired", () => {
    source.close();
    listener.retired();
  });
  source.addEventListener("error", () => {
    listener.live(false);
    // A browser reconnects by itself after a broken stream, but not after a refusal.
    if (source.readyState === EventSource.CLOSED)
      setTimeout(() => watchSeats(states, listener), 3000 + Math.random() * 3000);
  });
}
