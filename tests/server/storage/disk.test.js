// A database that is full or cannot be written, and then recovers or does not.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import test from "node:test";
import { E, PIT, preload, range, rowsVenue, scratchFile, sql, start, until } from "../harness.js";

const STALLED = "503 record_stalled";
const limitFiles = (s, bytes) => execFileSync("prlimit", [`--pid=${s.program.child.pid}`, `--fsize=${bytes}:`]);
const healthy = (s) => until(async () => (await s.send("GET", "/healthz")).status === 200);

// Carts are written in the background. If that write were the first to fail, the server would refuse
// the next request without running it. So a look-up commits them before the disk breaks.
const breakable = (s, { fail, mend }) =>
  Object.assign(s, { break: () => s.get(`${E}/orders?seat=0`).then(fail), mend });

const faults = {
  async "writes fail"(t) {
    const s = await start(t);
    return breakable(s, { fail: () => limitFiles(s, 0), mend: () => limitFiles(s, "unlimited") });
  },
  async "syncs fail"(t) {
    const flag = scratchFile(".flag");
    const s = await start(t, { env: { ...preload(process.env.FAULTY_DISK), FAIL_SYNC_WHILE: flag } });
    return breakable(s, { fail: () => fs.writeFileSync(flag, ""), mend: () => fs.rmSync(flag) });
  },
};

for (const [fault, begin] of Object.entries(faults)) {
  test(`${fault}: a payment is not acknowledged, keeps its seats, and is sold once on recovery`, async (t) => {
    const s = await begin(t);
    const [first, second] = [await s.hold([0]), await s.hold([1])];
    await s.break();
    await s.expect(STALLED, "POST", `${first}/confirm`, { payment: "a" });
    await s.expect(STALLED, "POST", `${first}/confirm`, { payment: "a" });
    await s.expect(STALLED, "POST", `${second}/confirm`, { payment: "b" });
    await s.expect(STALLED, "GET", first);
    await s.expect(STALLED, "GET", "/healthz");
    await s.hold([2]);
    assert.equal(await s.states(3), "shh");
    s.mend();
    assert.equal((await s.expect(200, "POST", `${first}/confirm`, { payment: "a" })).repeat, true);
    assert.equal((await s.expect(200, "POST", `${second}/confirm`, { payment: "b" })).repeat, false);
    await s.kill();
    assert.equal(await (await s.again()).states(3), "ssh");
  });

  test(`${fault}: a claim of a pass is not acknowledged, and happens once on recovery`, async (t) => {
    let s = await begin(t);
    const { code } = await s.expect(201, "POST", `${await s.buy([0, 1])}/passes`, { seats: [1] });
    const claim = (expected, buyer) => s.expect(expected, "POST", `${E}/passes/claim`, { code, buyer });
    await s.break();
    await claim(STALLED, "bob");
    await claim(STALLED, "cy");
    s.mend();
    await healthy(s);
    assert.equal((await claim(200, "bob")).repeat, true);
    await s.kill();
    s = await s.again();
    await claim("410 claimed", "cy");
    assert.deepEqual((await s.get(`${E}/orders?seat=1`)).orders.map(({ buyer, history }) => [buyer, history.length]), [["bob", 1]]);
  });

  test(`${fault}: a refund is not acknowledged, and happens once on recovery`, async (t) => {
    let s = await begin(t);
    const order = await s.buy([0, 1, 2], { pools: [{ area: PIT, units: 3 }] });
    const refund = (expected) =>
      s.expect(expected, "POST", `${order}/refund`, { seats: [0], pools: [{ area: PIT, units: 1 }] }, { "Idempotency-Key": "k" });
    await s.break();
    await refund(STALLED);
    await s.expect(STALLED, "POST", `${await s.hold([0])}/confirm`, { payment: "rival" });
    s.mend();
    await healthy(s);
    await s.kill();
    s = await s.again();
    assert.equal((await refund(200)).repeat, true);
    assert.deepEqual((await s.get(order)).seats, [1, 2]);
    assert.equal((await s.expect(200, "POST", `${E}/audit`)).sold, 4);
  });

  test(`${fault}: every hold that lapses meanwhile keeps its notice, and can be paid late`, async (t) => {
    const s = await begin(t);
    await s.expect(201, "PUT", "/events/small", { max_holds: 40 });
    await s.break();
    const holds = [];
    for (const i of range(120)) {
      const { status, body } = await s.send("POST", "/events/small/holds", { buyer: `b${i}`, seats: [i % 30], ttl_ms: 1 });
      if (status === 201) holds.push([`/events/small/holds/${body.id}`, `b${i}`]);
      else assert.ok([409, 503].includes(status));
    }
    await until(async () => (await s.counts("/events/small"))[1] === 0);
    s.mend();
    await healthy(s);
    assert.ok(holds.length > 40, `only ${holds.length} holds`);
    const [last, buyer] = holds.at(-1);
    const order = await s.expect(200, "POST", `${last}/confirm`, { payment: "late" });
    assert.deepEqual([order.late, order.buyer], [true, buyer]);
    assert.equal(sql(s.db, "SELECT count(*) FROM outbox WHERE buyer LIKE 'b%'"), `${holds.length}`);
  });

  test(`${fault}: an event is neither opened nor changed, and is whole afterwards`, async (t) => {
    let s = await begin(t);
    await s.buy([0]);
    await s.break();
    await s.expect(STALLED, "PUT", E, { buyer_limit: 1 });
    await s.expect(STALLED, "PUT", "/events/gala");
    await s.hold([1, 2]);
    s.mend();
    await s.expect(201, "PUT", "/events/gala");
    await s.kill();
    s = await s.again();
    assert.equal(await s.states(3), "shh");
  });

  test(`${fault}: a seat that an exchange dropped is not sold before the exchange is durable`, async (t) => {
    const s = await begin(t);
    const order = await s.buy([0]);
    await s.break();
    await s.expect(STALLED, "POST", `${order}/exchange`, { seats: [1] });
    await s.expect(STALLED, "POST", `${await s.hold([0])}/confirm`, { payment: "rival" });
    await s.stop(1);
    assert.match(s.program.output, /cannot write/);
    const restarted = await s.again({ env: {} });
    const { seats } = await restarted.get(order);
    assert.match(await restarted.states(2), seats[0] === 0 ? /sf/ : /[fh]s/, "a failed sync may have written");
  });
}

test("a database that fills up keeps every sale that it acknowledged", async (t) => {
  let s = await start(t, { venue: rowsVenue(100, 40) });
  limitFiles(s, fs.statSync(`${s.db}-wal`).size + 200000);
  const acknowledged = [];
  let refused = false;
  for (let first = 0; !refused; first += 20) {
    assert.ok(first < 4000, "the database never filled");
    await Promise.all(range(20, first).map(async (seat) => {
      const hold = await s.hold([seat]);
      const { status } = await s.send("POST", `${hold}/confirm`, { payment: `${seat}`.padEnd(200, ".") });
      if (status === 200) acknowledged.push([hold, seat]);
      else assert.equal(status, 503);
      refused ||= status === 503 && acknowledged.length > 0;
    }));
  }
  await s.kill();
  s = await s.again();
  for (const [hold, seat] of acknowledged) assert.deepEqual((await s.get(hold)).seats, [seat]);
  await s.expect(200, "POST", `${E}/audit`);
});
