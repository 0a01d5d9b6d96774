import assert from "node:assert/strict";
import test from "node:test";
import { E, PIT, changes, range, start } from "../harness.js";

const add = (s, expected, units, headers) =>
  s.expect(expected, "POST", `${E}/limits/add`, { scope: "area", id: PIT, units }, headers);

test("added units all count, and a repeat with a key adds none", async (t) => {
  const s = await start(t);
  await Promise.all(range(10).map(() => add(s, 200, 2)));
  const key = { "Idempotency-Key": "delivery" };
  assert.deepEqual(await add(s, 200, -5, key), { limit: 20 });
  assert.deepEqual(await add(s, 200, -5, key), { limit: 20, repeat: true });
  await add(s, "422 key_conflict", 1, key);
  await add(s, "409 out_of_range", -21);
  await add(s, "400 invalid", 1.5);
  await s.expect("400 invalid", "POST", `${E}/limits/add`, { scope: "area", id: 0, units: 1 });
  assert.deepEqual(await s.expect(200, "POST", `${E}/limits/add`, { scope: "sale", units: 1 }), { limit: null });
  assert.deepEqual(await s.counts(), [50, 0, 0]);
});

test("a consumed order frees its buyer's limit, and puts nothing back on sale", async (t) => {
  const s = await start(t, { args: ["--buyer-limit", "3"] });
  const order = await s.buy([0], { pools: [{ area: PIT, units: 2 }] });
  await s.expect("409 changed", "POST", `${order}/consume`, { revision: 2 });
  for (const again of [false, true]) {
    const { state, repeat } = await s.expect(200, "POST", `${order}/consume`, { revision: 1 });
    assert.deepEqual([state, repeat], ["consumed", again]);
  }
  assert.deepEqual([await s.counts(), await s.states(2)], [[32, 0, 0], "bf"]);
  await s.expect("410 consumed", "POST", `${order}/refund`);
  assert.deepEqual(changes((await s.get(`${E}/orders?buyer=42`)).orders[0]), ["sold +0 +2x2", "consumed -0 -2x2"]);
  await s.expect("409 not_sold", "POST", `${await s.hold([1, 2])}/consume`);
  await s.expect(204, "POST", `${E}/unblock`, { seats: [0] });
  await s.buy([0]);
  await s.expect(200, "POST", `${E}/audit`);
});
