import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { E, PIT, openapi, range, rowsVenue, source, start, until, watch } from "../harness.js";

test("openapi.json has exactly the routes, callers and fields of the route table", () => {
  const text = ["api/routes.c", "model/events/lines.h", "model/events/events.h", "storage/tables/rooms.h"]
    .map((name) => fs.readFileSync(source(`programs/server/${name}`), "utf8").replaceAll("\\\n", ""))
    .join("");
  const expand = (fields) =>
    fields.replace(/[A-Z]+_FIELDS/, (name) => text.match(new RegExp(`#define ${name}\\s+(".*")`))[1]);
  const table = [...text.matchAll(/{(GET|POST|PUT|DELETE),\s+"(.*?)",\s+(\w+),\s+([^,]*),/g)].map(
    ([, method, route, access, fields]) => `${method} ${route} ${access} ${(expand(fields).match(/\w+/g) ?? []).sort()}`,
  );
  const described = Object.entries(openapi.paths).flatMap(([route, item]) =>
    Object.entries(item).filter(([method]) => method !== "parameters").map(([method, operation]) => {
      const fields = Object.keys(operation.requestBody?.content["application/json"].schema.properties ?? {});
      const access = ["ANYONE", "BACK_END", "BUYER"][operation.security.length];
      return `${method.toUpperCase()} ${route} ${access} ${fields.sort()}`;
    }),
  );
  assert.ok(table.length > 20);
  assert.deepEqual(table.sort(), described.sort());
});

test("a hold is all or nothing, and a refusal names the seat or scope", async (t) => {
  const s = await start(t);
  await s.hold([0, 1], { pools: [{ area: PIT, units: 3 }] });
  const ask = (code, lines) => s.expect(`409 ${code}`, "POST", `${E}/holds`, { buyer: "b", ...lines });
  const taken = await ask("taken", { seats: [2, 1] });
  assert.deepEqual([taken.seat, taken.detail], [1, "Stalls, row A, seat 2 is taken."]);
  const short = await ask("sold_out", { seats: [2], pools: [{ area: PIT, units: 3 }] });
  assert.deepEqual([short.scope, short.scope_id, short.free], ["area", PIT, 2]);
  await ask("no_run", { best: [{ units: 11 }] });
  assert.deepEqual(await s.counts(), [30, 5, 0]);
  assert.equal(await s.states(3), "hhf");
});

test("best available seats a family together, and a pool can be chosen by category", async (t) => {
  const s = await start(t);
  const best = [{ units: 2, category: 1 }, { units: 2, category: 1, beside_previous: true }];
  const { seats, pools } = await s.get(await s.hold([], { best, pools: [{ category: 2, units: 2 }] }));
  assert.ok(seats[0] >= 20);
  assert.deepEqual(seats, range(4, seats[0]));
  assert.deepEqual(pools, [{ area: PIT, units: 2, tariff: 0 }]);
  assert.equal((await s.get(await s.hold([], { best: [{ units: 12, area: 0, may_split: true }] }))).seats.length, 12);
});

test("amend, renew and release", async (t) => {
  const s = await start(t);
  const hold = await s.hold([0, 1, 2], { ttl_ms: 60000 });
  await s.hold([5]);
  assert.equal((await s.expect(200, "PUT", hold, { seats: [0, 1], revision: 1 })).revision, 2);
  await s.expect("409 taken", "PUT", hold, { seats: [0, 5] });
  await s.expect("409 changed", "PUT", hold, { seats: [0], revision: 1 });
  await s.expect("400 invalid", "PUT", hold, {});
  assert.equal(await s.states(3), "hhf");
  const { ms_left } = await s.expect(200, "PUT", hold, { seats: [] });
  assert.ok(ms_left > 0 && ms_left <= 60000, "an emptied cart keeps its timer");
  assert.ok((await s.expect(200, "POST", `${hold}/renew`)).ms_left > 60000);
  await s.expect(204, "DELETE", hold);
  for (const [method, route] of [["DELETE", hold], ["GET", hold], ["POST", `${hold}/renew`]])
    await s.expect("410 gone", method, route);
});

test("a repeated Idempotency-Key gets the same hold", async (t) => {
  const s = await start(t);
  const ask = (expected, buyer, units) =>
    s.expect(expected, "POST", `${E}/holds`, { buyer, pools: [{ area: PIT, units }] }, { "Idempotency-Key": "k" });
  const first = await ask(201, "ann", 5);
  const again = await ask(201, "ann", 5);
  assert.deepEqual([again.id, again.repeat], [first.id, true]);
  await ask("422 key_conflict", "ann", 4);
  await ask("409 sold_out", "bob", 5);
  await s.expect(200, "POST", `${E}/holds/${first.id}/confirm`, { payment: "p" });
  assert.equal((await ask(200, "ann", 5)).state, "sold");
});

test("buyers are any strings, and stay distinct and intact", async (t) => {
  const s = await start(t, { args: ["--buyer-limit", "1"] });
  const names = ["0", "7", "07", "4611686018427387903", "18446744073709551616", "guest-7", `O'Neil"); --\n<b>é😀`];
  for (const [seat, buyer] of names.entries()) {
    assert.equal((await s.get(await s.buy([seat], { buyer }))).buyer, buyer);
    await s.expect("409 over_limit", "POST", `${E}/holds`, { buyer, seats: [20] });
  }
});

test("the largest hold, with the longest names, can be sold", async (t) => {
  const s = await start(t);
  await s.expect(204, "PUT", `${E}/limits`, { scope: "area", id: PIT, limit: null });
  const name = "\u0001".repeat(255);
  const hold = await s.hold([], { buyer: name, pools: range(256).map(() => ({ area: PIT, units: 1000000 })) });
  const order = await s.expect(200, "POST", `${hold}/confirm`, { payment: name });
  assert.deepEqual([order.buyer, order.payment, (await s.counts())[2]], [name, name, 256000000]);
});

test("bad requests are told why and change nothing", async (t) => {
  const s = await start(t);
  for (const [body, reason] of [
    ['{"buyer":', /not JSON/],
    ["[]", /JSON object/],
    ['{"buyer":"a","buyer":"b"}', /duplicate/],
    [{ seats: [0] }, /"buyer" is missing/],
    [{ buyer: 42, seats: [0] }, /"buyer" must be a string/],
    [{ buyer: "a".repeat(256), seats: [0] }, /255 bytes/],
    [{ buyer: "a" }, /Ask for 1 to 256/],
    [{ buyer: "a", [`x${"é".repeat(40)}`]: 1 }, /Unknown field/],
    ...[[-1], [1.5], ["1"], [2 ** 32]].map((seats) => [{ buyer: "a", seats }, /whole numbers/]),
    [{ buyer: "a", seats: 1 }, /must be an array/],
    [{ buyer: "a", seats: [30] }, /no seat 30/],
    [{ buyer: "a", seats: [3, 3] }, /Seat 3 is named twice/],
    [{ buyer: "a", seats: [3], tariffs: [1] }, /no tariff 1/],
    [{ buyer: "a", seats: [3], ttl_ms: 0 }, /"ttl_ms"/],
    [{ buyer: "a", pools: [{ area: 0, units: 1 }] }, /no pooled area 0/],
    [{ buyer: "a", pools: range(257).map(() => ({ area: PIT, units: 1 })) }, /at most 256/],
    [{ buyer: "a", best: [{ category: 9, units: 1 }] }, /no category 9/],
  ])
    assert.match((await s.expect("400 invalid", "POST", `${E}/holds`, body)).detail, reason);
  await s.expect("404 no_event", "GET", "/events/other/availability");
  await s.expect("404 no_route", "GET", `${E}/holds/x`);
  await s.expect("404 no_route", "GET", "/assets/schema.sql");
  assert.equal((await s.send("PATCH", E)).headers.allow, "GET, HEAD, PUT, DELETE");
  assert.deepEqual(await s.counts(), [35, 0, 0]);
});

test("availability tells carts from sold out, and obeys the capacity", async (t) => {
  const s = await start(t);
  const pit = async () => (await s.get(`${E}/availability`)).areas[PIT].status;
  const hold = await s.hold([], { pools: [{ area: PIT, units: 5 }] });
  assert.equal(await pit(), "in_carts");
  await s.expect(200, "POST", `${hold}/confirm`, { payment: "p" });
  assert.equal(await pit(), "sold_out");
  await s.expect(204, "PUT", `${E}/limits`, { scope: "sale", limit: 0 });
  const left = await s.get(`${E}/availability`);
  for (const offer of [left, ...left.areas, ...left.categories])
    assert.deepEqual([offer.free, offer.status], [0, "sold_out"]);
  await s.expect(204, "PUT", `${E}/limits`, { scope: "sale", limit: null });
  assert.deepEqual(await s.counts(), [30, 0, 5]);
  await s.expect("400 invalid", "PUT", `${E}/limits`, { scope: "area", id: 0, limit: 1 });
});

test("blocking is all or nothing", async (t) => {
  const s = await start(t);
  await s.hold([3]);
  await s.expect(204, "POST", `${E}/block`, { seats: [0] });
  assert.equal((await s.expect("409 taken", "POST", `${E}/block`, { seats: [0, 1, 1, 3] })).seat, 3);
  assert.equal(await s.states(4), "bffh");
  await s.expect(204, "POST", `${E}/unblock`, { seats: [0, 3] });
  assert.equal(await s.states(4), "fffh");
});

test("events open with their own maps and quotas, retire, and reopen with their sales", async (t) => {
  const venue = rowsVenue(2, 4);
  const s = await start(t, { args: ["--venues", path.dirname(venue)] });
  const G = "/events/gala";
  const settings = { venue: path.basename(venue), quotas: [2, 1], tariffs: [[0], [0, 1]] };
  await s.expect("400 invalid", "PUT", G, { venue: "../hall.csv" });
  await s.expect("400 invalid", "PUT", G, { tariffs: [[7]] });
  assert.equal((await s.expect(201, "PUT", G, settings)).seats, 8);
  await s.expect(200, "PUT", G, settings);
  await s.expect("409 exists", "PUT", G, {});
  assert.deepEqual((await s.get("/events")).events.map((event) => event.name).sort(), ["default", "gala"]);
  assert.deepEqual((await s.get(`${G}/layout`)).rows[1].labels, ["1", "2", "3", "4"]);
  const refused = await s.expect("409 sold_out", "POST", `${G}/holds`, { buyer: "a", seats: [0, 1], tariffs: [1, 1] });
  assert.deepEqual([refused.scope, refused.scope_id], ["quota", 1]);
  const kept = await s.buy([0], { tariffs: [1] }, G);
  const refunded = await s.buy([1], {}, G);
  assert.deepEqual(await s.counts(G), [0, 0, 2]);

  const viewer = await watch(s, G);
  await s.expect(204, "DELETE", G);
  await until(() => viewer.ended);
  assert.equal(viewer.messages.at(-1).kind, "retired");
  await s.expect("404 no_event", "GET", `${G}/availability`);
  await s.expect(200, "POST", `${kept}/confirm`, { payment: kept });
  await s.expect("410 retired", "POST", `${G}/holds/1/confirm`, { payment: "p" });
  await s.expect(200, "POST", `${refunded}/refund`);
  assert.match((await s.expect(400, "PUT", G, { ...settings, venue: undefined })).detail, /cannot be matched/);
  await s.expect(201, "PUT", G, settings);
  assert.equal(await s.states(2, G), "sf");
});

test("viewers share one snapshot and are sent only what changes", async (t) => {
  const s = await start(t, { venue: rowsVenue(20, 20) });
  const began = Date.now();
  const viewers = await Promise.all(range(40).map(() => watch(s)));
  await until(() => viewers.every((viewer) => viewer.messages.length === 1));
  assert.equal(viewers[0].messages[0].states, "f".repeat(400));
  await s.hold([4, 5]);
  await until(() => viewers.every((viewer) => viewer.messages.at(-1).availability.held === 2));
  assert.deepEqual(viewers[0].messages[1].runs, [[4, "hh"]]);
  assert.ok((await s.metric("snapshots_total")) <= 3 + (Date.now() - began) / 250);
  viewers.slice(1).forEach((viewer) => viewer.close());
  await until(async () => (await s.metric("viewers")) === 1);
});

test("metrics are well formed with several events", async (t) => {
  const s = await start(t);
  await s.expect(201, "PUT", "/events/second");
  await s.buy([0, 1]);
  assert.equal(await s.metric('units{event="default",state="sold"}'), 2);
  const families = [];
  for (const line of (await s.get("/metrics")).trimEnd().split("\n")) {
    if (line.startsWith("# TYPE")) families.push(line.split(" ")[2]);
    else if (!line.startsWith("# HELP")) assert.match(line, new RegExp(`^${families.at(-1)}({.+})? \\d+$`));
  }
  assert.equal(new Set(families).size, families.length);
});
