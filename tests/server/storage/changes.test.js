// Edited seat maps, and settings that change while an event is on sale.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { E, range, rowsVenue, scratchFile, sql, start, until, watch } from "../harness.js";

const G = "/events/gala";

function writeMap(file, rows, pit = 5) {
  const seats = Object.entries(rows).flatMap(([row, labels]) => labels.map((label) => `Floor,${row},${label},\n`));
  fs.writeFileSync(file, `section,row,seat,capacity\n${seats.join("")}Pit,,,${pit}\n`);
  return file;
}

async function startWithGala(t) {
  const map = writeMap(scratchFile(".csv"), { B: [1, 2, 3, 4, 5, 6] });
  const s = await start(t, { args: ["--venues", path.dirname(map)] });
  const settings = { venue: path.basename(map) };
  await s.expect(201, "PUT", G, settings);
  return { first: s, map, settings };
}

test("orders, carts, blocks and notices follow their seats onto an edited map", async (t) => {
  const { first, map } = await startWithGala(t);
  let s = first;
  const [order, cart] = [await s.buy([0, 1], {}, G), await s.hold([2], { buyer: "ann" }, G)];
  await s.expect(204, "POST", `${G}/block`, { seats: [3] });
  const [lapsed, lost] = [await s.hold([4], { ttl_ms: 1 }, G), await s.hold([5], { ttl_ms: 1 }, G)];
  await until(async () => (await s.states(6, G)) === "sshbff");
  await s.stop();
  writeMap(map, { A: [1, 2], B: [1, 2, 3, 4, 5] }, 9);

  await (await s.again()).kill();
  s = await s.again();
  assert.equal(await s.states(9, G), "ffsshbf");
  assert.deepEqual(await s.counts(G), [12, 1, 2]);
  assert.deepEqual([(await s.get(order)).seats, (await s.get(cart)).seats], [[2, 3], [4]]);
  assert.equal(sql(s.db, "SELECT group_concat(seat) FROM sold_seats"), "2,3");
  assert.deepEqual((await s.expect(200, "POST", `${lapsed}/confirm`, { payment: "late" })).seats, [6]);
  await s.expect("410 gone", "POST", `${lost}/confirm`, { payment: "lost" });
  await s.expect(200, "POST", `${order}/refund`, { seats: [2] });
  assert.equal(await s.states(9, G), "fffshbs");
  assert.equal(sql(s.db, "SELECT count(*) FROM holdfast_sales"), "2");
});

test("a map that lacks a sold seat closes its event alone, until it is put right", async (t) => {
  const { first, map, settings } = await startWithGala(t);
  let s = first;
  const [order, cart] = [await s.buy([0], {}, G), await s.hold([1], {}, G)];
  await s.stop();
  writeMap(map, { B: [2, 3] });
  s = await s.again();
  assert.match(s.program.output, /"gala" stays closed: .*seat "1" in row "B"/);
  await s.buy([0]);
  await s.expect("404 no_event", "GET", G);
  assert.equal((await s.expect(200, "POST", `${order}/confirm`, { payment: order })).repeat, true);
  await s.expect("503 closed", "POST", `${cart}/confirm`, { payment: "p" });
  await s.expect("503 closed", "POST", `${order}/refund`);
  await s.expect("404 no_event", "DELETE", G);
  await s.expect("400 invalid", "PUT", G, settings);

  writeMap(map, { B: [0, 1, 2, 3] });
  await s.expect(201, "PUT", G, settings);
  assert.deepEqual((await s.expect(200, "POST", `${cart}/confirm`, { payment: "p" })).seats, [2]);
  assert.equal(await s.states(4, G), "fssf");
});

test("a retired event leaves the store, and comes back onto an edited map less its refunds", async (t) => {
  const { first, map, settings } = await startWithGala(t);
  let s = first;
  const order = await s.buy([0, 1], {}, G);
  await s.expect(204, "POST", `${G}/block`, { seats: [2] });
  await s.expect(204, "DELETE", G);
  assert.equal(sql(s.db, "SELECT count(*) FROM holdfast_sales"), "1");
  await s.expect(200, "POST", `${order}/refund`, { seats: [0] });
  await s.kill();
  writeMap(map, { A: [1, 2], B: [2, 3] });
  s = await s.again();
  await s.expect(201, "PUT", G, settings);
  assert.equal(await s.states(9, G), "ffsb");
  assert.deepEqual((await s.get(order)).seats, [2]);
});

test("a pool's new size and the command line's new buyer limit apply at a restart", async (t) => {
  const { first, map } = await startWithGala(t);
  let s = first;
  await s.hold([0], {}, G);
  await s.stop();
  writeMap(map, { B: [1, 2, 3, 4, 5, 6] }, 50);
  s = await s.again();
  assert.deepEqual(await s.counts(G), [55, 1, 0]);
  await s.stop();
  s = await s.again({ args: ["--venues", path.dirname(map), "--buyer-limit", "1"] });
  await s.expect("409 over_limit", "POST", `${G}/holds`, { buyer: "42", seats: [1] });
});

test("the buyer limit changes under load, and no cart, order, place or viewer is lost", async (t) => {
  let s = await start(t, { venue: rowsVenue(100, 40) });
  const hold = (expected, seats) => s.expect(expected, "POST", `${E}/holds`, { buyer: "ann", seats });
  const browser = await s.browser();
  const carts = [await browser.hold([3999]), await s.hold([3990, 3991, 3992], { buyer: "ann" })];
  await s.expect(200, "PUT", `${E}/room`, { admit_per_second: 1, max_active: 0 });
  await s.expect(200, "POST", `${E}/queue/join`, { buyer: "dee" });
  const viewer = await watch(s);
  const orders = [];
  let [next, done] = [0, false];
  const buyers = range(4).map(async () => {
    while (!done) orders.push(await s.buy([next], { buyer: `b${next++}` }));
  });
  await until(() => orders.length > 10);
  assert.equal((await s.expect(200, "PUT", E, { buyer_limit: 2 })).buyer_limit, 2);
  await hold("409 over_limit", [3993]);
  await s.expect(200, "PUT", E, { buyer_limit: 4, hold_ttl_ms: 90000 });
  assert.ok((await hold(201, [3993])).ms_left <= 90000);
  await s.expect("400 invalid", "PUT", E, { buyer_limit: -1 });
  await s.expect("409 exists", "PUT", E, { buyer_limit: 4, capacity: 9 });
  done = true;
  await Promise.all(buyers);
  assert.equal(viewer.ended, false);

  await until(() => sql(s.db, "SELECT count(*) FROM queues") === "1");
  await s.kill();
  s = await s.again();
  await hold("409 over_limit", [3994]);
  for (const cart of carts) assert.equal((await s.get(cart)).state, "held");
  assert.equal((await s.expect(200, "POST", `${E}/queue/poll`, { buyer: "dee" })).position, 1);
  assert.equal((await s.expect(200, "POST", `${E}/audit`)).sold, orders.length);
});

test("channels, the waiting list, moves and history outlast a kill, a new limit and an edited map", async (t) => {
  const gala = await startWithGala(t);
  const [map, settings] = [gala.map, { ...gala.settings, max_waiting_lists: 4 }];
  let s = gala.first;
  await s.expect(204, "DELETE", G);
  await s.expect(201, "PUT", G, settings);
  const order = await s.buy([0, 1], {}, G);
  const pit = await s.buy([], { pools: [{ area: 1, units: 5 }] }, G);
  const moves = [{ from: order.split("/").at(-1), seats: [1], buyer: "bob" }];
  await s.expect(200, "POST", `${G}/moves`, { moves });
  await s.expect(200, "POST", `${await s.buy([2], {}, G)}/consume`);
  await s.expect(201, "POST", `${G}/waiting`, { buyer: "dee", pools: [{ area: 1, units: 2 }] });
  await s.expect(204, "POST", `${G}/channels/assign`, { seats: [4], channel: 1 });
  await s.expect(204, "POST", `${G}/channels/merge`, { from: 1, into: 0, in_ms: 600000 });
  const kinds = new Set((await s.get("/feed")).entries.map((entry) => entry.kind));
  assert.ok(["change", "consume", "assign", "merge"].every((kind) => kinds.has(kind)) && !kinds.has("other"));
  await s.expect(200, "PUT", G, { ...settings, buyer_limit: 20 });
  await s.kill();
  writeMap(map, { A: [1, 2], B: [1, 2, 3, 4, 5, 6] });

  s = await s.again();
  assert.equal(await s.states(5, G), "ffssb");
  assert.equal((await s.send("POST", `${G}/holds`, { buyer: "x", seats: [6] })).body.code, "restricted");
  const [received] = (await s.get(`${G}/orders?buyer=bob`)).orders;
  assert.deepEqual([received.seats, received.history[0].added.seats], [[3], [3]]);
  await s.expect(200, "POST", `${pit}/refund`);
  await until(async () => (await s.get(`${G}/waiting`)).offers[0]?.buyer === "dee");
});
