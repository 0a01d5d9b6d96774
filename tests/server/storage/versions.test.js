// Each released schema has a fixture, which must open in every later release. Never write one again.
// schema-2.db was made by `fill`, with HOLDFAST_WRITE_FIXTURE set.
import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { E, G, HALL, PIT, changes, fixture, refusesToStart, rowsVenue, scratchFile, source, sql, start, using } from "../harness.js";

const idsOf = (name) => JSON.parse(fs.readFileSync(source(`tests/server/fixtures/${name}.json`)));
const annsLines = { buyer: "ann", seats: [0, 1], pools: [{ area: PIT, units: 2 }] };
const readable = (db, tables = ["orders", "sold_seats", "payments", "outbox"]) =>
  tables.map((table) => sql(db, `SELECT name FROM pragma_table_info('${table}'); SELECT * FROM ${table} ORDER BY 1, 2`));

async function expectWhole(s, ids) {
  const confirm = (expected, name) => s.expect(expected, "POST", `${E}/holds/${ids[name]}/confirm`, { payment: name });
  assert.equal((await s.states(6)).replace("h", "f"), "ssfffb");
  assert.equal((await confirm(200, "sold")).repeat, true);
  await confirm("410 refunded", "refunded");
  assert.deepEqual((await confirm(200, "lapsed")).seats, [3]);
  assert.deepEqual((await confirm(200, "cart")).seats, [4]);
  assert.deepEqual(await s.counts(), [27, 0, 6]);
  assert.equal((await s.expect(200, "POST", `${E}/holds`, annsLines, { "Idempotency-Key": "k" })).id, ids.sold);
  assert.equal((await s.get(`${E}/room`)).admit_per_second, 5);
}

test("version 1 is upgraded whole, and its tables answer as they did", async (t) => {
  const db = fixture("schema-1.db");
  const before = readable(db);
  fs.writeFileSync(`${db}.upgrade`, "left by a kill");
  let s = await start(t, { db });
  assert.deepEqual(readable(db, ["orders", "sold_seats", "payments"]), before.slice(0, 3));
  assert.deepEqual(readable(`${db}.v1`), before);
  assert.equal(fs.statSync(db).mode & 0o777, 0o600);
  await s.kill();
  s = await s.again();
  await expectWhole(s, idsOf("schema-1"));
});

test("version 1 keeps its pending notices, a live cart, and commits that are only in its log", async (t) => {
  const [old, db] = [fixture("schema-1.db"), scratchFile(".db")];
  const now = Date.now();
  // The copies are made while the log is still open, as a kill would leave them.
  fs.writeFileSync(`${old}.sql`, `
    UPDATE outbox SET created_at = ${now};
    UPDATE carts SET buyer = 'dee', saved_at = ${now}, granted_at = ${now}, ms_left = 600000;
.shell cp '${old}' '${db}' && cp '${old}-wal' '${db}-wal'
  `);
  sql(old, `.read '${old}.sql'`);
  const s = await start(t, { db });
  assert.deepEqual(readable(db), readable(old));
  const cart = await s.get(`${E}/holds/${idsOf("schema-1").cart}`);
  assert.deepEqual([cart.state, cart.buyer, cart.seats], ["held", "dee", [4]]);
});

test("an upgrade with an edited map loses nothing, and needs the earlier map once", async (t) => {
  const edited = scratchFile(".csv");
  fs.writeFileSync(edited, `${fs.readFileSync(HALL)}Box,Front,A,1,\n`);
  let s = await start(t, { db: fixture("schema-1.db"), venue: edited });
  await s.expect("503 closed", "POST", `${E}/holds/5/confirm`, { payment: "undecided" });
  await s.stop();
  assert.match(s.program.output, /"default" stays closed: .*earlier map/);
  await (await s.again({ venue: HALL })).stop();
  s = await s.again();
  assert.equal((await s.get(E)).seats, 31);
  assert.equal((await s.expect(200, "POST", `${E}/audit`)).sold, 4);
});

async function fill(s) {
  const id = (hold) => hold.split("/").at(-1);
  const sold = (await s.expect(201, "POST", `${E}/holds`, annsLines, { "Idempotency-Key": "k" })).id;
  await s.expect(200, "POST", `${E}/holds/${sold}/confirm`, { payment: "sold" });
  const refunded = await s.hold([2]);
  await s.expect(200, "POST", `${refunded}/confirm`, { payment: "refunded" });
  await s.expect(200, "POST", `${refunded}/refund`);
  const [lapsed, cart] = [await s.lapse([3], { buyer: "bob" }), await s.hold([4], { buyer: "cy" })];
  await s.expect(204, "POST", `${E}/block`, { seats: [5] });
  await s.expect(204, "PUT", `${E}/limits`, { scope: "area", id: PIT, limit: 4 });
  await s.expect(200, "PUT", `${E}/room`, { admit_per_second: 5, max_active: 0 });
  await s.expect(200, "POST", `${E}/queue/join`, { buyer: "dee" });
  await s.expect(201, "PUT", "/events/past");
  await s.buy([7], {}, "/events/past");
  await s.expect(204, "POST", "/events/past/block", { seats: [6] });
  await s.expect(204, "DELETE", "/events/past");
  await s.expect(201, "PUT", G, { tariffs: [[], { channels: [1] }], back_end_tariffs: [1] });
  await s.expect(204, "POST", `${G}/channels/assign`, { seats: [9], channel: 1 });
  await s.expect(204, "POST", `${G}/access-codes`, { codes: ["club"], tariff: 1, max_buyers: 1 });
  await s.expect(200, "POST", `${G}/access`, { code: "club", buyer: "ann" });
  const given = await s.buy([0, 1], {}, G);
  await s.expect(200, "POST", `${G}/moves`, { moves: [{ from: id(given), seats: [0], buyer: "bob" }] });
  const { code } = await s.expect(201, "POST", `${given}/passes`);
  await s.expect(201, "PUT", "/events/encore");
  const parts = ["gala", "encore"].map((event) => ({ event, seats: [2] }));
  const bundle = (await s.expect(201, "POST", "/bundles", { buyer: "ann", parts })).parts[0].id;
  await s.stop();
  return { sold, refunded: id(refunded), lapsed: id(lapsed), cart: id(cart), code, bundle };
}

async function expectVersion2(t, db, ids) {
  sql(db, `UPDATE outbox SET created_at = ${Date.now()}`); // or a week-old notice would be deleted
  const s = await start(t, { db });
  assert.equal((await s.expect(200, "POST", `${E}/queue/poll`, { buyer: "dee" })).position, 1);
  await expectWhole(s, ids);
  await s.expect(201, "PUT", "/events/past");
  assert.equal(await s.states(8, "/events/past"), "ffffffbs");
  await s.expect("409 restricted", "POST", `${G}/holds`, { buyer: "bob", seats: [9] });
  await s.expect("409 code_used_up", "POST", `${G}/access`, { code: "club", buyer: "bob" });
  await s.expect(200, "POST", `${G}/passes/claim`, { code: ids.code, buyer: "bob" });
  assert.deepEqual((await s.get(`${G}/orders?buyer=bob`)).orders.flatMap(changes), ["received +0", "received +1"]);
  await s.expect(200, "POST", `${G}/holds/${ids.bundle}/confirm`, { payment: "bundle" });
  assert.equal(await s.states(3, "/events/encore"), "ffs");
}

test("the calls that made the fixture of version 2 still make what it has", async (t) => {
  const s = await start(t);
  const ids = await fill(s);
  if (process.env.HOLDFAST_WRITE_FIXTURE) {
    fs.copyFileSync(s.db, source("tests/server/fixtures/schema-2.db"));
    fs.writeFileSync(source("tests/server/fixtures/schema-2.json"), `${JSON.stringify(ids, null, 2)}\n`);
  }
  await expectVersion2(t, s.db, ids);
});

test("version 2 opens whole", (t) => expectVersion2(t, fixture("schema-2.db"), idsOf("schema-2")));

test("a file that is newer, foreign or no database is refused and left alone", async () => {
  const edited = (name, change) => {
    const db = fixture(name);
    sql(db, change);
    return db;
  };
  for (const [db, reason] of [
    [edited("schema-1.db", "PRAGMA user_version = 2"), /schema version 2/],
    [edited("schema-1.db", "PRAGMA application_id = 0"), /another program's database/],
    [edited("schema-2.db", "UPDATE server_schema SET version = 3"), /schema version 3/],
    [edited("schema-2.db", "PRAGMA user_version = 99"), /newer version/],
    [edited("schema-2.db", "DROP TABLE server_schema"), /another program's database/],
    [rowsVenue(9, 9), /no store/],
  ]) {
    const before = fs.readFileSync(db);
    await refusesToStart(using(db), 1, reason);
    assert.ok(fs.readFileSync(db).equals(before), `${reason}`);
  }
});
