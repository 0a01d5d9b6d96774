// Moves and bundles: one step over several holds.
import assert from "node:assert/strict";
import { statSync, truncateSync } from "node:fs";
import { after, before, beforeEach, test } from "node:test";
import { newestLog } from "./frames.js";
import { HOUR, LOGGING, MAP, Server, connect, picture } from "./support.js";

const s = new Server();
before(() => s.start());
after(() => s.kill());
beforeEach(async () => {
  await s.run("FLUSHALL");
  for (const key of ["a", "b", "c"])
    await s.call("HF.CREATE", key, MAP, ..."BUYERLIMIT 6 TARIFF 0 TARIFF 0 CHANNEL 0 CHANNEL 1".split(" "));
});

const linesOf = async (text) => (await s.run(text)).map((grant) => grant[5]);

async function refusesWhole(text, pattern) {
  const digest = await s.run("DEBUG DIGEST");
  await s.refuses(text, pattern);
  assert.equal(await s.run("DEBUG DIGEST"), digest, text);
}

test("a move transfers, splits and merges, and its repeat finds the same hold", async () => {
  const order = await s.id("HF.BUY a 1 SEAT 0 SEAT 1 POOL 2 4");
  const [[gift, state, , , , lines]] = await s.run(`HF.MOVE a FROM ${order} TO 2 SEAT 1 POOL 2 1 BUYER 1`);
  assert.deepEqual([state, lines], ["sold", "SEAT 1 POOL 2 1"]);
  assert.equal((await s.map("HF.HOLDER a 1")).buyer, "2");
  assert.equal((await s.map(`HF.INSPECT a ${order}`)).lines, "SEAT 0 POOL 2 3");
  assert.deepEqual(await linesOf(`HF.MOVE a FROM ${order} INTO ${gift} POOL 2 3`), ["SEAT 1 POOL 2 4"]);

  const text = `HF.MOVE a FROM ${order} TO 3 KEY k BUYER 1`;
  const [[last]] = await s.run(text);
  await s.refuses(`HF.INSPECT a ${order}`, /^GONE /);
  assert.deepEqual(await s.run(text), [[last, "sold", 1, 0, 1, "SEAT 0"]]);
});

test("a trade happens whole or not at all", async () => {
  const [mine, yours] = [await s.id("HF.BUY a 1 POOL 2 6"), await s.id("HF.BUY a 2 BEST 1 6")];
  const trade = (guard) => `HF.MOVE a FROM ${mine} TO 2 POOL 2 1 FROM ${yours} TO 1 SEAT 10 ${guard}`;
  await refusesWhole(trade("REVISION 2"), /^CHANGED move 1 /);
  await refusesWhole(trade("BUYER 1"), /^GONE move 1 /);
  await refusesWhole(trade("SEAT 11"), /^OVER_LIMIT move 1 free/);
  await refusesWhole(trade("SEAT 0"), /^INVALID a move takes/);
  await refusesWhole(`HF.MOVE a${` FROM ${mine} TO 3`.repeat(9)}`, /^INVALID expected 1 to 8 moves/);
  await refusesWhole(`HF.MOVE a FROM ${mine} SEAT 1`, /^INVALID expected TO or INTO/);
  assert.deepEqual(await linesOf(trade("BUYER 2")), ["POOL 2 1", "SEAT 10"]);
});

test("a bundle sells every part or none", async () => {
  await s.run("HF.BUY c 9 SEAT 1");
  await refusesWhole("HF.BUNDLE 3 a b c 1 PART SEAT 0 SEAT 1", /^TAKEN part 2 line 1$/);
  await refusesWhole("HF.BUNDLE 2 a none 1 PART SEAT 0", /^NOT_FOUND part 1 /);
  await refusesWhole("HF.BUNDLE 2 a a 1 PART POOL 2 1", /^INVALID part 1 has the key of an earlier part/);
  await refusesWhole("HF.BUNDLE 3 a b c 1 PART SEAT 0 PART SEAT 0", /^INVALID expected a PART for each key/);
  await refusesWhole("HF.BUNDLE 9 a b c 1 PART SEAT 0", /^INVALID /);
  await refusesWhole("HF.BUNDLE 2 a b 1 PART POOL 2 1 PART POOL 2 7", /^OVER_LIMIT part 1 /);

  const text = "HF.BUNDLE 2 a b 1 PART SEAT 0 PART POOL 2 7 KEY k IGNORELIMIT";
  const sold = await s.run(text);
  assert.deepEqual(sold.map((grant) => grant.slice(1)), [["sold", 1, 0, 0, "SEAT 0"], ["sold", 1, 0, 0, "POOL 2 7"]]);
  assert.deepEqual((await s.run(text)).map(([id, , , , repeat]) => [id, repeat]), sold.map(([id]) => [id, 1]));
  await s.run(`HF.CANCEL a ${sold[0][0]}`);
  await refusesWhole(text, /^KEY_CONFLICT part 1 /);
});

test("SAMESEATS finds the seats that every part may take", async () => {
  await s.run("HF.BUY a 9 SEAT 1");
  await s.run("HF.BUY b 9 SEAT 4");
  await s.run("HF.BLOCK c 5");
  await s.run("HF.ASSIGN c 1 7 9");
  await refusesWhole("HF.BUNDLE 3 a b c 1 PART BEST 0 3 SAMESEATS", /^NO_RUN part 0 line 0/);
  await refusesWhole("HF.BUNDLE 2 a b 1 PART BEST 0 2 PART BEST 0 3 SAMESEATS", /^INVALID part 1 needs/);
  await refusesWhole("HF.BUNDLE 2 a b 1 PART BEST 1 3 SEAT 4 SAMESEATS", /^TAKEN part 1 line 1$/);

  const text = "HF.BUNDLE 3 a b c 1 PART POOL 2 1 BEST 0 2 KEY k SAMESEATS";
  for (let call = 0; call < 2; call++)
    assert.deepEqual(await linesOf(text), Array(3).fill("POOL 2 1 SEAT 2 SEAT 3"));
  const members = await linesOf("HF.BUNDLE 2 a c 2 PART BEST 0 4 PART BEST 0 4 TARIFF 1 SAMESEATS");
  assert.deepEqual(members.map((lines) => lines.match(/(?<=SEAT )\d+/g).join()), ["6,7,8,9", "6,7,8,9"]);
  assert.equal(await s.run("HF.SEATS a 0 10"), ".sss..ssss");
  for (const key of ["a", "b", "c"]) assert.equal(await s.run(`HF.AUDIT ${key}`), "OK");
});

test("a bundle declares each of its keys, so access lists apply", async (t) => {
  assert.deepEqual(await s.run("COMMAND GETKEYS HF.BUNDLE 2 a b 1 PART SEAT 0"), ["a", "b"]);
  await s.run("ACL SETUSER clerk on >secret +@all ~a %R~b ~c");
  const clerk = connect(s.port, { username: "clerk", password: "secret" });
  t.after(() => clerk.disconnect());
  const buy = (other) => clerk.call("HF.BUNDLE", 2, "a", other, 1, "PART", "SEAT", 0);
  await assert.rejects(buy("b"), { message: /^NOPERM / });
  assert.equal((await buy("c")).length, 2);
});

test("a log that is cut inside a step has none of it", async (t) => {
  const node = await Server.during(t, LOGGING);
  for (const key of ["a", "b"]) await node.call("HF.CREATE", key, MAP, "WAITINGLISTS", 1, "CAPACITY", 30);
  const [mine, yours] = [await node.id("HF.BUY a 1 SEAT 0 POOL 2 2"), await node.id("HF.BUY a 2 SEAT 1")];
  await node.run(`HF.JOIN a 3 ${HOUR} BEST 1 2`);
  const look = () => Promise.all(["a", "b"].map((key) => picture(node.client, key)));
  const before = await look();
  const steps = ["HF.BUNDLE 2 a b 1 PART SEAT 5", `HF.MOVE a FROM ${mine} TO 2 FROM ${yours} TO 1`,
    `HF.OFFER a ${HOUR}`, `HF.CONSUME a ${mine}`];
  for (const step of steps) {
    await node.run(step);
    assert.notDeepEqual(await look(), before, step);
    await node.kill();
    truncateSync(newestLog(node), statSync(newestLog(node)).size - 1);
    await node.start();
    assert.deepEqual(await look(), before, step);
  }
});
