// A request that is answered with 2xx has done what it says, or the answer says what was done.
import assert from "node:assert/strict";
import test from "node:test";
import { E, PIT, start } from "../harness.js";

const G = "/events/gala";
const pit = (units, more) => ({ pools: [{ area: PIT, units, ...more }] });

test("the capacity and quotas given on reopening win over earlier limits, for good", async (t) => {
  let s = await start(t);
  const limit = (scope, id, limit) => s.expect(204, "PUT", `${G}/limits`, { scope, id, limit });
  const reopen = async (settings) => {
    await s.expect(204, "DELETE", G);
    await s.expect(201, "PUT", G, settings);
  };
  const free = async () => {
    const left = await s.get(`${G}/availability`);
    return [left.free, ...left.quotas.map((quota) => quota.free)];
  };
  await s.expect(201, "PUT", G, { capacity: 100, quotas: [10, 10], tariffs: [[], [0], [1]] });
  await Promise.all([limit("sale", 0, 500), limit("quota", 0, 400), limit("quota", 1, 400), limit("area", PIT, 900)]);
  const settings = { capacity: 50, quotas: [5], tariffs: [[], [0]] };
  await reopen(settings);
  await s.expect("409 sold_out", "POST", `${G}/holds`, { buyer: "a", ...pit(200) });
  await s.kill();
  s = await s.again();
  assert.deepEqual(await free(), [50, 5]);

  await Promise.all([limit("sale", 0, 500), limit("quota", 0, 400)]);
  await s.expect(200, "PUT", G, settings);
  assert.deepEqual(await free(), [50, 5], "the same settings, sent to the open event");
  await s.kill();
  s = await s.again();
  assert.deepEqual(await free(), [50, 5]);

  await limit("sale", 0, 70);
  await s.expect(204, "DELETE", G);
  await s.expect("400 invalid", "PUT", G, { capacity: 1, tariffs: [[7]] });
  await s.expect(201, "PUT", G, {});
  assert.deepEqual(await free(), [70], "a limit that the settings do not give is kept");
});

test("a lower max_holds is applied, or refused if orders need the old one", async (t) => {
  const s = await start(t);
  await s.expect(201, "PUT", G, { max_holds: 1000 });
  await s.expect(204, "DELETE", G);
  await s.expect(201, "PUT", G, { max_holds: 500 });
  assert.equal(await s.metric('max_holds{event="gala"}'), 500);
  await s.buy([0], {}, G);
  await s.expect(204, "DELETE", G);
  assert.match((await s.expect("400 invalid", "PUT", G, { max_holds: 100 })).detail, /below 500 while the event has orders/);
  await s.expect(201, "PUT", G, { max_holds: 500 });
});

test("a waiting room keeps the settings that a request leaves out", async (t) => {
  let s = await start(t);
  const put = (settings) => s.expect(200, "PUT", `${E}/room`, settings);
  await s.expect("400 invalid", "PUT", `${E}/room`, { paused: true });
  const first = await put({ admit_per_second: 5, batch: 3, max_active: 7, max_visitors: 90 });
  assert.deepEqual(await put({ admit_per_second: 5, paused: true }), { ...first, paused: true });
  assert.deepEqual(await put({ max_active: 8 }), { ...first, paused: true, max_active: 8 });
  await s.kill();
  s = await s.again();
  assert.deepEqual(await put({ paused: false }), { ...first, max_active: 8 });
  assert.equal((await put({ max_active: null })).max_active, undefined);
});

test("a waiting room's opening time and size change, or are refused while it has visitors", async (t) => {
  const s = await start(t);
  const put = (expected, settings) => s.expect(expected, "PUT", `${E}/room`, settings);
  const join = (expected, buyer) => s.expect(expected, "POST", `${E}/queue/join`, { buyer });
  await put(200, { admit_per_second: 5, max_active: 7 });
  const changed = await put(200, { opens_in_ms: 600000, max_visitors: 1 });
  assert.deepEqual([changed.opens_in_ms > 0, changed.max_visitors, changed.max_active], [true, 1, 7]);
  assert.equal((await join(200, "ann")).state, "early");
  await join("503 room_full", "bob");
  await put("409 room_in_use", { opens_in_ms: 0, admit_per_second: 9 });
  await put("409 room_in_use", { max_visitors: 2 });
  const kept = await put(200, { max_visitors: 1, paused: true });
  assert.deepEqual([kept.waiting, kept.admit_per_second, kept.opens_in_ms > 0], [1, 5, true]);
});

test("a time that the lifetime cuts short is reported", async (t) => {
  const s = await start(t);
  const create = (seat, ttl_ms) => s.expect(201, "POST", `${E}/holds`, { buyer: "a", seats: [seat], ttl_ms });
  const cut = await create(0, 12 * 3600000);
  assert.deepEqual([cut.ttl_cut, cut.ms_left], [true, 1800000]);
  const whole = await create(1, 60000);
  const renew = (ttl_ms) => s.expect(200, "POST", `${E}/holds/${whole.id}/renew`, { ttl_ms });
  assert.deepEqual([whole.ttl_cut, (await renew(90000)).ttl_cut, (await renew(1800001)).ttl_cut], [undefined, undefined, true]);
  const event = await s.expect(201, "PUT", G, { hold_ttl_ms: 9000, max_lifetime_ms: 5000 });
  assert.deepEqual([event.ttl_cut, event.hold_ttl_ms], [true, 5000]);
});

test("a confirm sells only the buyer and lines that it names", async (t) => {
  const s = await start(t);
  await s.expect(204, "DELETE", E);
  await s.expect(201, "PUT", E, { tariffs: [[], []] });
  for (const [seat, make] of [[0, "hold"], [4, "lapse"]]) {
    const hold = await s[make]([seat, seat + 1], { tariffs: [0, 1], ...pit(2) });
    const pay = (expected, payment, paid) =>
      s.expect(expected, "POST", `${hold}/confirm`, { payment: make + payment, buyer: "42", ...paid });
    await pay("410 changed", "fewer", { seats: [seat], ...pit(2) });
    await pay("410 changed", "more", { seats: [seat, seat + 1], ...pit(3) });
    await pay("410 changed", "cheaper", { seats: [seat, seat + 1], tariffs: [1, 1], ...pit(2) });
    const right = { seats: [seat + 1, seat], pools: [{ category: 2, units: 1 }, { area: PIT, units: 1 }] };
    await pay("409 wrong_buyer", "right", { ...right, buyer: "43" });
    assert.equal((await pay(200, "right", right)).repeat, false);
  }
});

test("a refund gives back only what it names", async (t) => {
  const s = await start(t);
  await s.expect(201, "PUT", G, { tariffs: [[], []] });
  const order = await s.buy([0, 1], { tariffs: [0, 1] }, G);
  const refund = (expected, body, query = "") => s.expect(expected, "POST", `${order}/refund${query}`, body);
  await refund("400 invalid", { tariffs: [] });
  await refund("400 invalid", undefined, "?seats=0");
  await refund("400 invalid", undefined, "?a=b&seats%5B%5D=0");
  await refund("409 not_in_order", { seats: [1], tariffs: [0] });
  assert.deepEqual((await refund(200, { seats: [1] })).seats, [0]);
  await refund(200);
  await refund("409 not_in_order", { seats: [9] });
  assert.equal((await refund(200, { seats: [0] })).repeat, true);
});

test("a condition that the server would not test is refused, and a read is never a repeat", async (t) => {
  const s = await start(t);
  const hold = await s.hold([0]);
  await s.expect("400 invalid", "DELETE", `${hold}?revision=7`);
  for (const header of ["If-Match", "If-None-Match", "Content-Range"])
    await s.expect("400 invalid", "PUT", hold, { seats: [] }, { [header]: '"7"' });
  await s.expect("400 invalid", "PUT", `${E}/limits`, { scope: "sale", id: 3, limit: 1 });
  assert.equal(await s.states(1), "h");
  assert.equal((await s.expect(200, "GET", await s.buy([1]), undefined, { "Idempotency-Key": "k" })).repeat, false);
});
