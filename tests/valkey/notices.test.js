import assert from "node:assert/strict";
import { after, before, beforeEach, test } from "node:test";
import {
  HOUR, MAP, Server, connect, fields, pastDeadline, plainMap, tryPort, until,
} from "./support.js";

const s = new Server();
before(() => s.start());
after(() => s.kill());
beforeEach(async () => {
  await s.run("FLUSHALL");
  await s.call("HF.CREATE", "e", MAP);
});

// No timer fires inside a transaction, so the commands that follow meet the lapsed hold first.
async function afterLapse(...commands) {
  const all = ["HF.HOLD e 1 1 SEAT 0", "SLEEP", ...commands].map((text) =>
    text === "SLEEP" ? ["call", "DEBUG", "SLEEP", "0.003"] : ["call", ...text.split(" ")]);
  const replies = (await s.client.multi(all).exec()).map(([error, reply]) => error ?? reply);
  return [replies[0][0], ...replies.slice(2)];
}

test("a lapsed hold is free to reads and writes before any timer fires", async () => {
  const [first, count] = await afterLapse("HF.COUNT e");
  assert.equal(fields(count).held, 0);
  const [second, rival] = await afterLapse("HF.BUY e 2 SEAT 0");
  assert.equal(rival[1], "sold");
  await s.refuses(`HF.CONFIRM e ${second}`, /^GONE /);
  assert.deepEqual((await s.awaitNotices("e", 2)).map((notice) => notice.id), [first, second]);
});

test("a blocked consumer gets the notice with no traffic, and again until it acknowledges", async (t) => {
  const consumer = connect(s.port);
  t.after(() => consumer.disconnect());
  const { stream } = await s.map("HF.INFO e");
  await s.run(`XGROUP CREATE ${stream} g 0 MKSTREAM`);
  const read = consumer.call(...`XREADGROUP GROUP g a BLOCK 60000 STREAMS ${stream} >`.split(" "));
  await s.run(`HF.HOLD e 1 ${HOUR} SEAT 0`);
  const id = await s.id("HF.HOLD e 7 30 SEAT 3 POOL 2 2 KEY 9");
  const [[, [[entry, notice]]]] = await read;
  assert.deepEqual(fields(notice),
    { sale: "e", id, buyer: "7", key: "9", revision: "1", lines: "SEAT 3 POOL 2 2" });
  assert.equal((await s.run(`XAUTOCLAIM ${stream} g b 0 0`))[1][0][0], entry);
  assert.equal(await s.run(`XACK ${stream} g ${entry}`), 1);
});

test("thousands of holds that lapse together each leave one notice", async () => {
  await s.call("HF.CREATE", "many", plainMap(5000));
  const script = `local ids = {}
    for n = 0, 4999 do ids[n + 1] = redis.call('HF.HOLD', KEYS[1], 1, 100, 'SEAT', n)[1] end
    return ids`;
  const ids = await s.call("EVAL", script, 1, "many");
  const notices = await s.awaitNotices("many", ids.length);
  assert.deepEqual(notices.map((notice) => notice.id).sort(), ids.sort());
  assert.equal(await s.run("HF.AUDIT many"), "OK");
});

test("notices wait, through a reload, while the stream's key is of another type", async () => {
  await s.run("SET {e}:expired mine");
  const id = await s.id("HF.HOLD e 1 1 SEAT 0");
  await until("the notice waits", async () => (await s.map("HF.INFO e")).waiting_notice_bytes);
  await s.run("DEBUG RELOAD");
  assert.equal(await s.run("GETDEL {e}:expired"), "mine");
  assert.equal((await s.awaitNotices("e", 1))[0].id, id);
});

for (const [move, db, key] of [["RENAME e f", 0, "f"], ["COPY e f", 0, "f"], ["MOVE e 1", 1, "e"],
  ["SWAPDB 0 2", 2, "e"]])
  test(`timers follow ${move}`, async (t) => {
    t.after(() => s.run("SELECT 0"));
    const [id] = await afterLapse(move);
    await s.run(`SELECT ${db}`);
    assert.deepEqual((await s.awaitNotices(key, 1)).map((n) => [n.sale, n.id]), [[key, id]]);
  });

test("a timer outlives its sale harmlessly", async () => {
  await afterLapse("FLUSHALL ASYNC", "SET e text");
  await pastDeadline(Date.now() + 20);
  assert.deepEqual(await s.run("KEYS *"), ["e"]);
});

test("a sale whose key's own TTL ends during its timer is left alone", async (t) => {
  const node = await Server.during(t,
    ["--cluster-enabled", "yes", "--cluster-port", await tryPort(0), "--appendonly", "yes"]);
  await node.run("CLUSTER ADDSLOTSRANGE 0 16383");
  // Hashing a long name slows the timer, so that some of these TTLs end inside it.
  const key = "k".repeat(300000);
  await until("the node serves", async () => /state:ok/.test(await node.run("CLUSTER INFO")));
  for (let ttl = 1; ttl <= 10; ttl++) {
    await node.call("HF.CREATE", key, MAP, "MAXNOTICES", 0);
    await node.client.multi().call("HF.HOLD", key, 1, 1, "SEAT", 0).pexpire(key, ttl).exec();
    await until("the key is gone", async () => (await node.run("DBSIZE")) === 0);
  }
  await node.kill();
  await node.start();
  assert.doesNotMatch(node.log, /cannot apply/);
});

test("the stream shares a key's hash tag, is trimmed, and can be turned off", async () => {
  await s.run("CONFIG SET stream-node-max-entries 1");
  await s.call("HF.CREATE", "quiet", MAP, "MAXNOTICES", 0);
  await s.run("HF.HOLD quiet 1 1 SEAT 0");
  await s.call("HF.CREATE", "show:{9}", MAP, "MAXNOTICES", 2);
  for (const seat of [0, 1, 2, 3]) await s.run(`HF.HOLD show:{9} 1 1 SEAT ${seat}`);
  await until("all are delivered", async () => {
    const info = await s.map("HF.INFO show:{9}");
    return info.expiries === 4 && info.waiting_notice_bytes === 0;
  });
  assert.equal(await s.run("XLEN show:{9}:expired"), 2);
  assert.equal(await s.run("HF.SEATS quiet 0 1"), ".");
  assert.deepEqual(await s.run("KEYS *quiet*"), ["quiet"]);
});
