// A database that is full or cannot be written, and then recovers or does not.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import test from "node:test";
import { E, preload, range, rowsVenue, scratchFile, start, until } from "./harness.js";

const STALLED = "503 record_stalled";
const limitFiles = (s, bytes) => execFileSync("prlimit", [`--pid=${s.program.child.pid}`, `--fsize=${bytes}:`]);
const healthy = (s) => until(async () => (await s.send("GET", "/healthz")).status === 200);

const faults = {
  async "writes fail"(t) {
    const s = await start(t);
    return Object.assign(s, { break: () => limitFiles(s, 0), mend: () => limitFiles(s, "unlimited") });
  },
  async "syncs fail"(t) {
    const flag = scratchFile(".flag");
    const s = await start(t, { env: { ...preload(process.env.FAULTY_DISK), FAIL_SYNC_WHILE: flag } });
    return Object.assign(s, { break: () => fs.writeFileSync(flag, ""), mend: () => fs.rmSync(flag) });
  },
};

for (const [fault, begin] of Object.entries(faults)) {
  test(`${fault}: a payment is not acknowledged, keeps its seats, and is sold once on recovery`, async (t) => {
    const s = await begin(t);
    const [first, second] = [await s.hold([0]), await s.hold([1])];
    s.break();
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
    assert.equal(await (await s.again()).states(3), "ssf");
  });

  test(`${fault}: refunded seats stay off sale until the refund is durable`, async (t) => {
    const s = await begin(t);
    const order = await s.buy([0, 1, 2]);
    for (const [verb, body, before, after] of [
      ["refund", { seats: [0] }, "sss", "fss"],
      ["exchange", { seats: [2] }, "fss", "ffs"],
      ["refund", {}, "ffs", "fff"],
    ]) {
      s.break();
      await s.expect(STALLED, "POST", `${order}/${verb}`, body);
      assert.equal(await s.states(3), before);
      s.mend();
      await until(async () => (await s.states(3)) === after);
      await healthy(s);
    }
  });

  test(`${fault}: a seat that an exchange dropped is not sold before the exchange is durable`, async (t) => {
    const s = await begin(t);
    const order = await s.buy([0]);
    s.break();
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
  limitFiles(s, 200000);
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
