import assert from "node:assert/strict";
import test from "node:test";
import { E, PIT, changes, fixture, idOf, range, start } from "../harness.js";

const find = async (who, query) => (await who.get(`${E}/orders?${new URLSearchParams(query)}`)).orders;

test("an order is found by buyer and by seat, with its names and its history, also after a crash", async (t) => {
  let s = await start(t);
  const buyer = "o'Brien & sön+1";
  const order = await s.buy([0, 1, 20], { buyer, pools: [{ area: PIT, units: 3 }] });
  await s.buy([5]);
  await s.expect(200, "POST", `${order}/refund`, { seats: [1], pools: [{ area: PIT, units: 1 }] });
  await s.expect(200, "POST", `${order}/exchange`, { seats: [0, 21] });
  await s.kill();
  s = await s.again();

  const [found, ...others] = await find(s, { buyer });
  assert.deepEqual([found.id, found.state, found.buyer, found.revision, others], [idOf(order), "sold", buyer, 3, []]);
  assert.deepEqual(found.seat_names, [{ section: "Stalls", row: "A", seat: "1" }, { section: "Circle", row: "A", seat: "2" }]);
  assert.deepEqual(changes(found), ["sold +0 +1 +20 +3x2", "refunded -1 -1x2", "exchanged +21 -20 -2x2"]);
  assert.ok(found.history.every(({ at_ms }) => Math.abs(at_ms - Date.now()) < 600000));
  assert.deepEqual(await find(s, { seat: 21 }), [found]);
  assert.deepEqual(await find(s, { seat: 20 }), []);
  assert.deepEqual(await find(s, { seat: 5, buyer }), []);

  await s.expect(204, "DELETE", E);
  await s.expect(200, "POST", `${order}/refund`);
  const [refunded] = await find(s, { buyer });
  assert.deepEqual([refunded.state, changes(refunded).at(-1)], ["refunded", "refunded -0 -21"]);
  await s.expect("404 no_event", "GET", "/events/none/orders?buyer=a");
});

test("pages give every cart and order once, carts first", async (t) => {
  const s = await start(t);
  const made = [];
  for (const seat of range(9)) made.push(idOf(await (seat < 4 ? s.hold([seat]) : s.buy([seat]))));
  for (const limit of [1, 3, 4, 9]) {
    const ids = [];
    for (let after = ""; after !== undefined; ) {
      const page = await s.get(`${E}/orders?buyer=42&limit=${limit}${after && `&after=${after}`}`);
      assert.ok(page.orders.length <= limit);
      ids.push(...page.orders.map((order) => order.id));
      after = page.next;
    }
    assert.deepEqual([ids.slice(0, 4).sort(), ids.slice(4)], [made.slice(0, 4).sort(), made.slice(4)]);
  }
  for (const query of ["", "buyer=", "buyer=%ff", "seat=30", "seat=x", "buyer=a&limit=201", "buyer=a&after=7"])
    await s.expect("400 invalid", "GET", `${E}/orders?${query}`);
});

test("a browser finds its own and nobody else's", async (t) => {
  const s = await start(t, { args: ["--demo"] });
  const [ann, bob] = [await s.browser(), await s.browser()];
  await ann.expect(200, "POST", `${await ann.hold([0])}/demo-pay`);
  await ann.hold([1]);
  assert.deepEqual((await find(ann, {})).map((order) => order.state), ["held", "sold"]);
  for (const seat of [0, 1]) assert.deepEqual((await find(ann, { seat })).map((order) => order.seats), [[seat]]);
  for (const query of [{}, { seat: 0 }, { seat: 1 }, { after: "o0" }, { after: "c1" }, { after: `c${2n ** 64n - 1n}` }])
    assert.deepEqual(await find(bob, query), []);
  await bob.expect("403 not_yours", "GET", `${E}/orders?buyer=${ann.buyer}`);
});

test("the orders of schema version 1 are found, each with its sale", async (t) => {
  const s = await start(t, { db: fixture("schema-1.db") });
  const [order] = await find(s, { seat: (await s.states(30)).indexOf("s") });
  assert.deepEqual(order.history.map((change) => change.kind), ["sold"]);
  assert.ok((await find(s, { buyer: order.buyer })).some(({ id }) => id === order.id));
});
