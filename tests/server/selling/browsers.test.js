// What one browser may take.
import assert from "node:assert/strict";
import test from "node:test";
import { E, range, rowsVenue, start } from "../harness.js";

const G = "/events/gala";
const venue = rowsVenue(40, 50);

test("a browser cannot use a tariff that is for the back end only, by any kind of line", async (t) => {
  let s = await start(t);
  await s.expect("400 invalid", "PUT", G, { back_end_tariffs: [1] });
  await s.expect(201, "PUT", G, { quotas: [10], tariffs: [[], [0]], back_end_tariffs: [1] });
  await s.kill();
  s = await s.again();
  assert.deepEqual((await s.get(G)).back_end_tariffs, [1]);
  const ann = await s.browser();
  const cart = await ann.hold([0], {}, G);
  for (const lines of [
    { seats: [0], tariffs: [1] },
    { pools: [{ area: 2, units: 1, tariff: 1 }] },
    { pools: [{ category: 2, units: 1, tariff: 1 }] },
    { best: [{ units: 1 }, { units: 1, tariff: 1, beside_previous: true }] },
  ]) {
    await ann.expect("403 restricted_tariff", "POST", `${G}/holds`, lines);
    await ann.expect("403 restricted_tariff", "PUT", cart, lines);
  }

  const presale = await s.hold([4, 5], { buyer: ann.buyer, tariffs: [1, 1] }, G);
  await ann.expect("403 restricted_tariff", "PUT", presale, { seats: [4, 6], tariffs: [1, 1] });
  await ann.expect(200, "PUT", presale, { seats: [4, 6], tariffs: [1, 0] });
  await ann.expect("403 restricted_tariff", "PUT", presale, { seats: [4, 5], tariffs: [1, 1] });

  await s.expect(201, "PUT", "/events/closed", { back_end_tariffs: [0] });
  await ann.expect("403 restricted_tariff", "POST", "/events/closed/holds", { seats: [0] });
});

test("a browser has at most 50 units in its carts, also after a restart", async (t) => {
  let s = await start(t, { venue });
  let ann = await s.browser();
  const create = (expected, seats, headers) => ann.expect(expected, "POST", `${E}/holds`, { seats }, headers);
  await ann.expect("409 over_limit", "POST", `${E}/holds`, { best: [{ units: 51, may_split: true }] });
  const first = await ann.hold(range(30));
  await create(201, range(20, 30), { "Idempotency-Key": "k" });
  assert.equal((await create(201, range(20, 30), { "Idempotency-Key": "k" })).repeat, true);
  await s.stop();
  s = await s.again();
  ann = Object.assign(s.as(ann.headers), { buyer: ann.buyer });
  assert.equal((await create("409 over_limit", [60])).free, 0);
  assert.equal((await ann.expect("409 over_limit", "PUT", first, { seats: [...range(30), 60] })).free, 0);
  await ann.expect(200, "PUT", first, { seats: [...range(29), 60] });
  await s.expect(200, "POST", `${first}/confirm`, { payment: "p" });
  await create(201, range(30, 100));

  const large = await s.hold(range(80, 200), { buyer: ann.buyer });
  await ann.expect(200, "PUT", large, { seats: range(70, 200) });
  await ann.expect("409 over_limit", "PUT", large, { seats: range(71, 200) });
});

test("a browser has at most five carts, empty ones included, however many it asks for at once", async (t) => {
  const s = await start(t, { venue });
  const ann = await s.browser();
  const answers = await Promise.all(range(40).map((seat) => ann.send("POST", `${E}/holds`, { seats: [seat] })));
  const carts = answers.filter(({ status }) => status === 201).map(({ body }) => `${E}/holds/${body.id}`);
  assert.equal(carts.length, 5);
  for (const cart of carts) await ann.expect(200, "PUT", cart, { seats: [] });

  // Enough other browsers to make the server sweep its table of carts.
  for (const batch of range(26))
    await Promise.all(range(50, 50 * batch).map(async (seat) => (await s.browser()).hold([seat])));
  await ann.expect("409 too_many_carts", "POST", `${E}/holds`, { seats: [1999] });
  await ann.expect(204, "DELETE", carts[0]);
  await ann.hold([1999]);
});

test("a browser that is past its bounds can still repeat a request", async (t) => {
  const s = await start(t, { venue });
  const ann = await s.browser();
  const keyed = (expected, seats) => ann.expect(expected, "POST", `${E}/holds`, { seats }, { "Idempotency-Key": "k" });
  const { id } = await keyed(201, [0]);
  for (const seat of range(5, 1)) await ann.expect(200, "PUT", await s.hold([seat], { buyer: ann.buyer }), { seats: [seat] });
  assert.equal((await keyed(201, [0])).id, id);
  await keyed("422 key_conflict", [9]);
  await ann.expect(204, "DELETE", `${E}/holds/${id}`);
  await keyed("409 too_many_carts", [0]);
});

test("an event can change the bounds, and a buyer limit replaces the 50", async (t) => {
  const s = await start(t, { venue });
  const ann = await s.browser();
  for (const [i, [settings, most]] of [
    [{ buyer_limit: 80 }, 80],
    [{ browser_limit: 3 }, 3],
    [{ browser_limit: 60, buyer_limit: 80 }, 60],
    [{ buyer_limit: 0 }, Infinity],
    [{ browser_limit: 0 }, Infinity],
  ].entries()) {
    await s.expect(201, "PUT", `/events/e${i}`, settings);
    await ann.hold(range(Math.min(most, 200)), {}, `/events/e${i}`);
    await ann.expect(most === Infinity ? 201 : "409 over_limit", "POST", `/events/e${i}/holds`, { seats: [900] });
  }
  await s.expect(201, "PUT", G, { browser_carts: 0, browser_limit: 8 });
  const emptied = await ann.hold([20], {}, G);
  await ann.expect(200, "PUT", emptied, { seats: [] });
  for (const seat of range(7)) await ann.hold([seat], {}, G);
  await ann.expect(200, "PUT", emptied, { seats: [20] });
  await ann.expect("409 over_limit", "POST", `${G}/holds`, { seats: [21] });

  const flagged = await start(t, { venue, args: ["--buyer-limit", "70"] });
  await (await flagged.browser()).hold(range(70));
});
