import assert from "node:assert/strict";
import test from "node:test";
import { E, PIT, range, rowsVenue, start } from "../harness.js";

const pay = (s, expected, hold, payment, more) => s.expect(expected, "POST", `${hold}/confirm`, { payment, ...more });

test("of notices that arrive together, exactly one is not a repeat", async (t) => {
  const s = await start(t);
  for (const hold of [await s.hold([0, 1]), await s.lapse([2, 3])]) {
    const answers = await Promise.all(range(16).map(() => pay(s, 200, hold, hold)));
    assert.equal(answers.filter((answer) => !answer.repeat).length, 1);
  }
  assert.deepEqual(await s.counts(), [31, 0, 4]);
});

test("a second payment is refunded, and one payment buys one hold", async (t) => {
  const s = await start(t);
  const hold = await s.buy([0]);
  await pay(s, "410 already_paid", hold, "second");
  await pay(s, "409 payment_conflict", await s.hold([1]), hold);
  assert.equal(await s.states(2), "sh");
  await s.expect("409 already_sold", "DELETE", hold);
});

test("nobody is sold a cart that changed, is empty or was released", async (t) => {
  const s = await start(t);
  const hold = await s.hold([0]);
  await s.expect(200, "PUT", hold, { seats: [0, 1] });
  await pay(s, "410 changed", hold, "a", { revision: 1 });
  await pay(s, "410 changed", hold, "a");
  await s.expect(200, "PUT", hold, { seats: [] });
  await pay(s, "410 empty", hold, "b");
  await s.expect(204, "DELETE", hold);
  await pay(s, "410 gone", hold, "c");
  await pay(s, "410 changed", await s.lapse([2]), "d", { revision: 2 });
  assert.deepEqual(await s.counts(), [35, 0, 0]);
});

test("a late payment gets its seats, under the same id, if they are free", async (t) => {
  const s = await start(t);
  const hold = await s.lapse([0, 1], { buyer: "ann@example.org", pools: [{ area: PIT, units: 2 }] });
  const order = await pay(s, 200, hold, "p");
  assert.deepEqual([`${E}/holds/${order.id}`, order.buyer, order.late], [hold, "ann@example.org", true]);
  assert.deepEqual(await s.counts(), [31, 0, 4]);
  await s.expect(200, "POST", `${hold}/exchange`, { seats: [5] });
  await s.expect(200, "POST", `${hold}/refund`);
  assert.deepEqual(await s.counts(), [35, 0, 0]);
});

test("a late payment that was refused stays refused once the seat is free", async (t) => {
  const s = await start(t);
  const late = await s.lapse([0, 1]);
  const rival = await s.hold([1]);
  assert.equal((await pay(s, "410 taken", late, "p")).seat, 1);
  assert.equal(await s.states(2), "fh");
  await s.expect(204, "DELETE", rival);
  assert.equal((await pay(s, "410 taken", late, "p")).repeat, true);
  assert.equal(await s.states(2), "ff");
});

test("a notice after a refund reissues nothing, and after a partial one is a repeat", async (t) => {
  const s = await start(t);
  const hold = await s.buy([0, 1, 2], { pools: [{ area: PIT, units: 3 }] });
  await s.expect("409 not_in_order", "POST", `${hold}/refund`, { seats: [1, 7] });
  await s.expect("400 invalid", "POST", `${hold}/refund`, { seats: [] });
  await s.expect(200, "POST", `${hold}/refund`, { seats: [1], pools: [{ area: PIT, units: 2 }] });
  const again = await pay(s, 200, hold, hold);
  assert.deepEqual([again.repeat, again.seats, again.pools[0].units], [true, [0, 2], 1]);
  assert.deepEqual(await s.counts(), [32, 0, 3]);
  await s.expect("409 changed", "POST", `${hold}/refund`, { revision: 1 });
  assert.equal((await s.expect(200, "POST", `${hold}/refund`)).state, "refunded");
  assert.equal((await s.expect(200, "POST", `${hold}/refund`)).repeat, true);
  await pay(s, "410 refunded", hold, hold, { buyer: "42", seats: [0] });
  assert.deepEqual(await s.counts(), [35, 0, 0]);
  await s.expect("409 not_sold", "POST", `${await s.hold([0])}/refund`);
});

test("a refund with an Idempotency-Key happens once", async (t) => {
  const s = await start(t);
  const hold = await s.buy([], { pools: [{ area: PIT, units: 5 }] });
  const refund = (expected, units) =>
    s.expect(expected, "POST", `${hold}/refund`, { pools: [{ area: PIT, units }] }, { "Idempotency-Key": "k" });
  const answers = await Promise.all(range(8).map(() => refund(200, 1)));
  assert.equal(answers.filter((answer) => !answer.repeat).length, 1);
  await refund("422 key_conflict", 2);
  assert.deepEqual(await s.counts(), [31, 0, 4]);
});

test("an exchange is all or nothing, and works at full capacity", async (t) => {
  const s = await start(t);
  const hold = await s.buy([0, 1]);
  await s.hold([5]);
  await s.expect(204, "PUT", `${E}/limits`, { scope: "sale", limit: 3 });
  await s.expect("409 taken", "POST", `${hold}/exchange`, { seats: [4, 5] });
  assert.equal((await s.expect(200, "POST", `${hold}/exchange`, { seats: [1, 2] })).revision, 2);
  assert.equal(await s.states(6), "fssffh");
  await s.expect(200, "POST", `${hold}/exchange`, { seats: [2] });
  await s.buy([0]);
  assert.equal(await s.states(6), "sfsffh");
});

test("an exchange that the engine would refuse is not recorded", async (t) => {
  const s = await start(t);
  const hold = await s.buy([0], { pools: [{ area: PIT, units: 2 }] });
  await s.expect("400 invalid", "POST", `${hold}/exchange`, { pools: [{ area: PIT, units: 1, beside_previous: true }] });
  assert.equal((await s.expect(200, "POST", `${E}/audit`)).sold, 3);
});

test("a released hold is sold if the shop says what it had", async (t) => {
  const s = await start(t);
  const hold = await s.hold([0]);
  await s.expect(204, "DELETE", hold);
  assert.equal((await pay(s, 200, hold, "p", { buyer: "42", seats: [0] })).late, true);
});

test("a refund and an exchange of one order that share a commit leave engine and database alike", async (t) => {
  const s = await start(t, { venue: rowsVenue(60, 4) });
  const orders = await Promise.all(range(60).map((row) => s.buy([4 * row, 4 * row + 1])));
  await Promise.all(orders.flatMap((hold, row) => [
    s.send("POST", `${hold}/refund`, { seats: [4 * row] }),
    s.expect(200, "POST", `${hold}/exchange`, { seats: [4 * row + 2, 4 * row + 3] }),
  ]));
  assert.equal(await s.states(), "ffss".repeat(60));
  await s.expect(200, "POST", `${E}/audit`);
});
