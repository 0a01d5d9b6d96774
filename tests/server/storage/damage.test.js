// Damaged files, statements that can never succeed, and backups.
import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { E, fixture, range, refusesToStart, rowsVenue, scratchFile, sql, start, until, using } from "../harness.js";
import { mock } from "../mocks/webhook.js";

const PAGE = 4096;

function replace(bytes, text, by) {
  assert.ok(bytes.includes(text), `the fixture lacks ${text}`);
  for (let at; (at = bytes.indexOf(text)) >= 0; ) bytes.write(by, at, "latin1");
}

for (const name of ["schema-1.db", "schema-2.db"]) {
  test(`${name} is refused with the cause when it is cut, or a page or a byte is changed`, async () => {
    const whole = fs.readFileSync(fixture(name));
    for (const size of [0, 1, PAGE, whole.length - PAGE]) {
      const db = scratchFile(".db");
      fs.writeFileSync(db, whole.subarray(0, size));
      await refusesToStart(using(db), 1, /empty|truncated|damaged/);
    }
    for (const table of ["orders", "sold_seats", "payments", "outbox"]) {
      const page = Number(sql(fixture(name), `SELECT rootpage FROM sqlite_schema WHERE name = '${table}'`));
      await refusesToStart(using(fixture(name, (bytes) => bytes.fill(0, (page - 1) * PAGE, page * PAGE))), 1, /damaged/);
    }
    for (const [text, by, reason] of [
      ['"seats":[0,1]', '"seats":[0,7]', /damaged in seat 7 of order/],
      ['"units":2', '"units":1', /damaged in the lines of order/],
      ["default{}", "default{\xff", /damaged in the settings of event "default"/],
    ])
      await refusesToStart(using(fixture(name, (bytes) => replace(bytes, text, by))), 1, reason);
  });
}

test("rows that were changed or removed are refused by name", async () => {
  for (const [change, reason] of [
    ["UPDATE events SET settings = '{\"buyer_limit\":1}'", /the settings of event/],
    ["UPDATE secrets SET hex = replace(hex, substr(hex, 1, 1), iif(hex LIKE '0%', '1', '0'))", /damaged in the \w+ key/],
    ["UPDATE queues SET admitted = 1", /the waiting room of event "default"/],
    ["DELETE FROM payments WHERE payment = 'sold'", /the payment of order/],
    ["UPDATE orders SET lines = replace(lines, '\"tariffs\":[0,0]', '\"tariffs\":[0,1]')", /order \d+ is not as it was sold/],
    ["DELETE FROM orders; DELETE FROM sold_seats; DELETE FROM payments", /4 units are sold, but 0 are recorded/],
  ]) {
    const db = fixture("schema-2.db");
    sql(db, change);
    await refusesToStart(using(db), 1, reason);
  }
});

test("a write that can never succeed is logged and set aside, and other sales go on", async (t) => {
  const s = await start(t);
  sql(s.db, "CREATE TRIGGER stuck BEFORE INSERT ON payments WHEN new.payment = 'bad' BEGIN SELECT raise(ABORT, 'no'); END");
  const hold = await s.hold([0]);
  await s.expect(200, "POST", `${hold}/confirm`, { payment: "bad" });
  assert.equal((await s.expect(200, "POST", `${hold}/confirm`, { payment: "bad" })).repeat, true);
  await s.buy([1]);
  assert.equal(await s.metric("set_aside_total"), 1);
  await s.stop();
  assert.match(s.program.output, /set aside for good \(no\): INSERT INTO payments VALUES \('default', 'bad'/);
});

async function zeroPageOf(s, name) {
  const page = Number(sql(s.db, `SELECT rootpage FROM sqlite_schema WHERE name = '${name}'`));
  // Another program's write makes the server read its pages again.
  await until(() => sql(s.db, "CREATE TABLE IF NOT EXISTS other (x); PRAGMA wal_checkpoint(TRUNCATE)") === "0|0|0");
  const file = fs.openSync(s.db, "r+");
  fs.writeSync(file, Buffer.alloc(PAGE), 0, PAGE, (page - 1) * PAGE);
  fs.closeSync(file);
  sql(s.db, "INSERT INTO other VALUES (1)");
}

test("an outbox that the webhook can no longer read does not stop sales", async (t) => {
  const s = await start(t, await mock(t));
  await zeroPageOf(s, "outbox_pending");
  await until(async () => (await s.metric("set_aside_total")) > 0);
  await s.buy([0]);
});

test("a page that is damaged under a running server stops only what needs it", async (t) => {
  const s = await start(t);
  const order = await s.buy([0, 1, 2]);
  await zeroPageOf(s, "sold_seats");

  const hold = await s.hold([3]);
  await s.expect("503 record_stalled", "POST", `${hold}/confirm`, { payment: "p" });
  assert.equal((await s.expect(200, "POST", `${hold}/confirm`, { payment: "p" })).repeat, true);
  await s.buy([], { pools: [{ area: 2, units: 1 }] });
  assert.deepEqual((await s.get(order)).seats, [0, 1, 2]);
  await s.stop();
  assert.match(s.program.output, /set aside for good .*malformed.*sold_seats/);
  await refusesToStart(using(s.db), 1, /damaged/);
});

test("a backup ends while sales go on, is private, and serves all that was sold before it", async (t) => {
  const s = await start(t, { venue: rowsVenue(200, 40) });
  const browser = await s.browser();
  const cart = await browser.hold([7999]);
  const sold = [];
  let [next, done] = [0, false];
  const buyers = range(4).map(async () => {
    while (!done) sold.push(await s.buy([next++]));
  });
  await until(() => sold.length > 50);
  const before = [...sold];
  await s.expect(204, "POST", "/backup");
  await s.expect(204, "POST", "/backup");
  done = true;
  await Promise.all(buyers);
  assert.equal(fs.statSync(`${s.db}.backup`).mode & 0o777, 0o600);

  const copy = await s.again({ db: `${s.db}.backup`, args: ["--backup", `${scratchFile("")}/copy.db`] });
  for (const order of before) assert.equal((await copy.get(order)).state, "sold");
  assert.equal((await copy.as(browser.headers).get(cart)).state, "held");
  await copy.expect(200, "POST", `${E}/audit`);
  await copy.expect("500 backup_failed", "POST", "/backup");
  await s.expect("500 backup_failed", "POST", "/backup"); // the copy is in use
});
