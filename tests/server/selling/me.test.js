// The routes that exist for the pages.
import assert from "node:assert/strict";
import test from "node:test";
import { E, PIT, start, until } from "../harness.js";

const idOf = (hold) => hold.split("/").pop();

test("a browser is told of its own carts and orders, and of nobody else's", async (t) => {
  const s = await start(t, { args: ["--buyer-limit", "6"] });
  const [ann, bob] = [await s.browser(), await s.browser()];
  await bob.hold([9]);
  const before = await ann.get(`${E}/me`);
  const order = await s.buy([0], { buyer: ann.buyer });
  const cart = await ann.hold([1], { pools: [{ area: PIT, units: 2 }] });
  const me = await ann.get(`${E}/me`);
  assert.deepEqual(
    me.carts.map(({ id, seats }) => [id, seats]),
    [[idOf(cart), [1]]],
  );
  assert.deepEqual([me.sold, me.allowance, me.visit], [[idOf(order)], 2, null]);
  assert.notEqual(me.orders_tag, before.orders_tag);
  await s.expect("400 invalid", "GET", `${E}/me`);
  for (const bad of ["0", "x", "%00", "1".repeat(300)])
    await ann.expect("400 invalid", "GET", `${E}/me?cart=${bad}`);
});

test("a browser learns who released its cart", async (t) => {
  const s = await start(t);
  const ann = await s.browser();
  for (const [who, name] of [
    [s, "back_end"],
    [ann, "buyer"],
  ]) {
    const cart = await ann.hold([0]);
    const releasedBy = async () => (await ann.get(`${E}/me?x=1&cart=${idOf(cart)}`)).released_by;
    await who.expect("409 changed", "DELETE", cart, { revision: 7 });
    assert.equal(await releasedBy(), undefined);
    await who.expect(204, "DELETE", cart);
    await s.expect("410 gone", "DELETE", cart);
    assert.equal(await releasedBy(), name);
  }
});

test("without admission a cart can shrink, but can take nothing new", async (t) => {
  const s = await start(t);
  const ann = await s.browser();
  const cart = await ann.hold([0, 1]);
  await s.expect(200, "PUT", `${E}/room`, { admit_per_second: 1, paused: true });
  await ann.expect("403 not_admitted", "PUT", cart, { seats: [2] });
  await ann.expect("403 not_admitted", "PUT", cart, { seats: [], best: [{ units: 1 }] });
  await ann.expect(200, "PUT", cart, { seats: [1] });
});

test("silence ends the admission of a page, but not that of another client", async (t) => {
  const s = await start(t, { args: ["--absence-ms", "1000"] });
  const [client, page, next] = [await s.browser(), await s.browser(), await s.browser()];
  const isIn = async (who) => (await who.expect(200, "POST", `${E}/queue/join`)).state === "admitted";
  await s.expect(200, "PUT", `${E}/room`, { admit_per_second: 1000, max_active: 2 });
  for (const who of [client, page]) await until(() => isIn(who));
  assert.equal(await isIn(next), false);
  assert.equal((await page.get(`${E}/me`)).visit.ms_left, 1000);
  await until(() => isIn(next));
  assert.equal((await page.get(`${E}/me`)).visit, null);
  assert.equal((await client.expect(200, "POST", `${E}/queue/poll`)).state, "admitted");
});

test("an event has labels for its page, an offer for each tariff, and readable limits", async (t) => {
  const s = await start(t);
  const G = "/events/gala";
  const settings = {
    quotas: [2],
    tariffs: [[], [0]],
    title: "Gala",
    tariff_names: ["Adult", "Child"],
    stage: "left",
  };
  for (const bad of [
    { tariff_names: ["Adult"] },
    { tariff_names: ["Adult", 2] },
    { stage: "up" },
    { title: "" },
  ])
    await s.expect("400 invalid", "PUT", G, { ...settings, ...bad });
  const { title, tariff_names, stage } = await s.expect(201, "PUT", G, settings);
  assert.deepEqual([title, tariff_names, stage], ["Gala", ["Adult", "Child"], "left"]);
  await s.hold([0, 1], { tariffs: [1, 1] }, G);
  assert.deepEqual((await s.get(`${G}/availability`)).tariffs, [
    { free: 33, unsold: 35, status: "available" },
    { free: 0, unsold: 2, status: "in_carts" },
  ]);
  assert.deepEqual((await s.get(`${G}/limits`)).limits, [
    { scope: "sale", id: 0, limit: null, held: 2, sold: 0 },
    { scope: "area", id: PIT, limit: 5, held: 0, sold: 0 },
    { scope: "quota", id: 0, limit: 2, held: 2, sold: 0 },
  ]);
});
