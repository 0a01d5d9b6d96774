// Sends damaged requests to a running server, so that the connection, the router and every handler's
// reading of its body are all reached. FUZZ_SEED and FUZZ_CASES choose another or a longer run.
import assert from "node:assert/strict";
import test from "node:test";
import { E, TOKEN, exchange, idOf, range, start, statuses } from "../harness.js";

const seed = Number(process.env.FUZZ_SEED ?? 1);
const cases = Number(process.env.FUZZ_CASES ?? 1500);
let state = seed;
const below = (bound) => Math.floor(((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32) * bound);
const pick = (items) => items[below(items.length)];

const PIECES = ["\r\n", "\n", "\r", "\0", " ", "\xff", '"', "\\", "?", "&", ";", ":", "%", "/", ",", "[", "{}", "null", "-",
  "Content-Length: 3\r\n", "Transfer-Encoding: chunked\r\n", "Expect: 100-continue\r\n", "a".repeat(300)];
const VALUES = ["0", "1", "2", "29", "30", "256", "257", "-1", "1.5", "2147483647", "4294967295", "null", "true", '""', "[]", "[[]]"];

function damage(text) {
  const at = below(text.length + 1);
  return pick([
    () => text.slice(0, at) + pick(PIECES) + text.slice(at),
    () => text.slice(0, at) + text.slice(at + 1 + below(8)),
    () => text.slice(0, at) + String.fromCharCode(below(256)) + text.slice(at + 1),
    () => text.slice(0, at) + text.slice(below(at), at) + text.slice(at),
  ])();
}

function requestsFor(cart, order) {
  const lines = { seats: [3, 4], tariffs: [0, 0], pools: [{ area: 2, units: 1, tariff: 0 }] };
  const best = [{ units: 2, category: 1, may_split: true }, { units: 1, category: 1, beside_previous: true }];
  return [
    ["POST", `${E}/holds`, { buyer: "ann", ttl_ms: 5, ...lines, best }],
    ["POST", `${E}/holds?a=b`, { best }],
    ["PUT", cart, lines],
    ["POST", `${cart}/renew`, { ttl_ms: 9 }],
    ["POST", `${E}/holds/7/confirm`, { payment: `${below(1e9)}`, revision: 1, buyer: "ann", ...lines }],
    ["POST", `${order}/exchange`, { seats: [1, 2], best }],
    ["POST", `${order}/refund`, { seats: [1], tariffs: [0] }],
    ["PUT", `${E}/limits`, { scope: "area", id: 2, limit: 9 }],
    ["POST", `${E}/unblock`, { seats: [8, 9] }],
    ["POST", `${E}/queue/join`, { buyer: "ann" }],
    ["PUT", "/events/gala", { capacity: 9, quotas: [3], tariffs: [[], { quotas: [0], channels: [1] }], max_waiting_lists: 2,
      back_end_tariffs: [1], browser_carts: 2 }],
    ["PUT", "/events/gala/room", { admit_per_second: 3, batch: 2, max_active: 1, opens_in_ms: 5, max_visitors: 9 }],
    ["DELETE", "/events/gala", {}],
    ["POST", `${E}/moves`, { moves: [{ from: idOf(order), seats: [2], buyer: "bob" }, { from: idOf(cart), into: idOf(order) }] }],
    ["POST", `${order}/passes`, { seats: [1] }],
    ["POST", `${E}/passes/claim`, { code: "a", buyer: "bob" }],
    ["POST", `${E}/channels/assign`, { seats: [8, 9], channel: 1 }],
    ["POST", `${E}/channels/merge`, { from: 1, into: 2, in_ms: 9 }],
    ["POST", `${E}/limits/add`, { scope: "area", id: 2, units: 1 }],
    ["POST", "/events/gala/waiting", { buyer: "ann", ttl_ms: 500, best: [{ units: 2, category: 1, pack: true }] }],
    ["POST", "/events/gala/access-codes", { codes: ["a"], tariff: 1, max_buyers: 2 }],
    ["GET", `${E}/orders?buyer=42&limit=2&after=c1`, {}],
    ["GET", "/events/gala/waiting?limit=2&after=1", {}],
    ["HEAD", `${E}/stream`, {}],
    ["GET", "http://a/assets/app.js", {}],
  ];
}

function damagedRequest([method, route, fields], credentials) {
  let body = JSON.stringify(fields).replace(/(?<=[:,[])\d+/g, (number) => (below(8) ? number : pick(VALUES)));
  if (below(4) === 0) body = damage(body);
  const framed = below(3)
    ? `Content-Length: ${body.length}\r\n\r\n${body}`
    : `Transfer-Encoding: chunked\r\n\r\n${body.length.toString(16)};a=b\r\n${body}\r\n0\r\nT: t\r\n\r\n`;
  const key = `Idempotency-Key: ${damage(`"k\\"${below(99)}"`)}`;
  const text = `${method} ${route} HTTP/1.1\r\nHost: a\r\n${pick(credentials)}\r\n${key}\r\n${framed}`;
  return range(below(3)).reduce(damage, text);
}

test(`damaged requests leave the server sound (seed ${seed})`, async (t) => {
  const s = await start(t);
  const browser = await s.browser();
  const credentials = [...Array(3).fill(`Authorization: Bearer ${TOKEN}`), `Cookie: a=b; ${browser.headers.Cookie}`];
  const [cart, order] = [await browser.hold([0]), await s.buy([1, 2])];
  const seen = new Set();
  for (let done = 0; done < cases; done += 20) {
    const texts = range(10).map(() => range(2).map(() => damagedRequest(pick(requestsFor(cart, order)), credentials)).join(""));
    for (const [i, heard] of (await Promise.all(texts.map((text) => exchange(s, text)))).entries()) {
      assert.ok(!s.program.ended && !statuses(heard).includes(500), `${JSON.stringify(texts[i])}\n${heard}\n${s.program.output}`);
      for (const status of statuses(heard)) seen.add(status);
    }
  }
  for (const status of [200, 201, 204, 400, 401, 404, 409]) assert.ok(seen.has(status), `no request got ${status}`);
  await s.expect(200, "POST", `${E}/audit`);
});
