import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { E, HALL, PIT, fixture, refusesToStart, rowsVenue, run, scratchFile, sleep, source, start } from "./harness.js";

const using = (db, venue = HALL) => ["--venue", venue, "--db", db, "--port", "0"];

test("events, limits, blocks, the room, cookies and the ledger survive SIGKILL", async (t) => {
  let s = await start(t);
  const browser = await s.browser();
  const order = await browser.hold([3]);
  await s.expect(200, "POST", `${order}/confirm`, { payment: "p" });
  const lapsed = await s.lapse([4], { buyer: "ann" });
  // A payment for an unknown hold makes the server collect expiry notices now, not within 100 ms.
  await s.expect("410 gone", "POST", `${E}/holds/1/confirm`, { payment: "stray" });
  await s.expect("410 already_paid", "POST", `${order}/confirm`, { payment: "twice" });
  await s.expect(201, "PUT", "/events/gala", { capacity: 7, buyer_limit: 2 });
  await s.buy([0, 1], { buyer: "bob" }, "/events/gala");
  await s.expect(201, "PUT", "/events/past");
  await s.expect(204, "DELETE", "/events/past");
  await s.expect(204, "PUT", `${E}/limits`, { scope: "area", id: PIT, limit: 2 });
  await s.expect(204, "POST", `${E}/block`, { seats: [0, 1] });
  await s.expect(204, "POST", `${E}/unblock`, { seats: [1] });
  await s.expect(200, "PUT", `${E}/room`, { admit_per_second: 9, max_active: 0, opens_in_ms: 600000 });
  await s.kill();

  s = await s.again();
  assert.equal(await s.states(5), "bffsf");
  assert.deepEqual(await s.counts(), [30, 0, 1]);
  assert.deepEqual(await s.counts("/events/gala"), [5, 0, 2]);
  await s.expect("409 over_limit", "POST", "/events/gala/holds", { buyer: "bob", seats: [2] });
  await s.expect(404, "GET", "/events/past");
  const room = await s.get(`${E}/room`);
  assert.deepEqual([room.admit_per_second, room.max_active], [9, 0]);
  assert.ok(room.opens_in_ms > 0 && room.opens_in_ms < 600100);
  assert.equal((await s.as(browser.headers).get(order)).payment, "p");
  assert.equal((await s.expect(410, "POST", `${order}/confirm`, { payment: "twice" })).repeat, true);
  assert.equal((await s.expect(200, "POST", `${lapsed}/confirm`, { payment: "late" })).buyer, "ann");
});

test("a hold lost in a crash is sold only if the shop says what it had", async (t) => {
  let s = await start(t);
  const [first, second] = [await s.hold([0]), await s.hold([1])];
  await s.kill();
  s = await s.again();
  await s.expect("410 gone", "POST", `${first}/confirm`, { payment: "a" });
  await s.expect(200, "POST", `${second}/confirm`, { payment: "b", buyer: "42", seats: [1] });
  assert.equal(await s.states(2), "fs");
});

test("a clean stop keeps live holds, less the downtime, for one start only", async (t) => {
  let s = await start(t);
  const create = () => s.expect(201, "POST", `${E}/holds`, { buyer: "ann", seats: [0] }, { "Idempotency-Key": "k" });
  const kept = await create();
  const released = await s.hold([1]);
  const brief = await s.hold([2], { ttl_ms: 500 });
  await s.stop();
  await sleep(550);

  s = await s.again();
  const found = await create();
  assert.deepEqual([found.id, found.repeat], [kept.id, true]);
  assert.ok(found.ms_left <= kept.ms_left - 500);
  assert.equal(await s.states(3), "hhf");
  await s.expect(204, "DELETE", released);
  assert.equal((await s.expect(200, "POST", `${E}/holds/${kept.id}/confirm`, { payment: "a" })).buyer, "ann");
  assert.equal((await s.expect(200, "POST", `${brief}/confirm`, { payment: "b" })).late, true);
  await s.kill();
  assert.equal(await (await s.again()).states(3), "sfs");
});

test("a second server, a taken port and a changed seat map are refused, and nothing is lost", async (t) => {
  const s = await start(t);
  await s.buy([0]);
  await s.hold([1]);
  await refusesToStart(using(s.db), 1, /in use by another holdfast-server/);
  await refusesToStart([...using(scratchFile(".db")), "--port", new URL(s.url).port], 1, /already in use/);
  await s.stop();
  const larger = scratchFile(".csv");
  fs.writeFileSync(larger, `${fs.readFileSync(HALL)}Box,Front,A,1,\n`);
  await refusesToStart(using(s.db, larger), 1, /event "default": the seat map has changed/);
  assert.equal(await (await s.again()).states(3), "shf");
});

test("a database of schema version 1 opens", async (t) => {
  const s = await start(t, { db: fixture("schema-1.db") });
  const ids = JSON.parse(fs.readFileSync(source("tests/server/fixtures/schema-1.json")));
  const confirm = (expected, name) => s.expect(expected, "POST", `${E}/holds/${ids[name]}/confirm`, { payment: name });
  assert.equal(await s.states(6), "ssfffb");
  assert.deepEqual(await s.counts(), [29, 0, 4]);
  assert.equal((await confirm(200, "sold")).repeat, true);
  await confirm("410 refunded", "refunded");
  assert.deepEqual((await confirm(200, "lapsed")).seats, [3]);
  assert.deepEqual((await confirm(200, "cart")).seats, [4]);
  const lines = { buyer: "ann", seats: [0, 1], pools: [{ area: PIT, units: 2 }] };
  assert.equal((await s.expect(200, "POST", `${E}/holds`, lines, { "Idempotency-Key": "k" })).id, ids.sold);
  assert.equal((await s.get(`${E}/room`)).admit_per_second, 5);
});

test("a file that is newer, foreign or no database is refused and left alone", async () => {
  const [USER_VERSION, APPLICATION_ID] = [60, 68];
  for (const [db, reason] of [
    [fixture("schema-1.db", (bytes) => bytes.writeUInt32BE(2, USER_VERSION)), /schema version 2/],
    [fixture("schema-1.db", (bytes) => bytes.writeUInt32BE(0, APPLICATION_ID)), /another program's database/],
    [rowsVenue(9, 9), /not a database/],
  ]) {
    const before = fs.readFileSync(db);
    await refusesToStart(using(db), 1, reason);
    assert.deepEqual(fs.readFileSync(db), before);
  }
  await refusesToStart(using(`${scratchFile("")}/sales.db`), 1, /cannot open .* for writing/);
  await refusesToStart(using(scratchFile(".db"), "missing.csv"), 1, /missing\.csv/);
});

test("bad options get a message and status 2", async () => {
  const good = using(scratchFile(".db"));
  await refusesToStart([], 2, /--venue and --db are required/);
  await refusesToStart([...good, "--port", "65536"], 2, /--port takes a number/);
  await refusesToStart([...good, "--webhook", "mail"], 2, /http:/);
  await refusesToStart([...good, "--colour"], 2, /--colour/);
  const help = run(["--help"]);
  assert.equal(await help.exited, 0);
  assert.match(help.output, /^Usage/);
});
