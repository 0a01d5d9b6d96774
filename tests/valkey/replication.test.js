import assert from "node:assert/strict";
import { test } from "node:test";
import { checkPresale, presale } from "./presale.js";
import {
  HOUR, MAP, QUIET_PRIMARY, Server, busySale, catchUp, fields, follow, infoField, pastDeadline, picture,
  restart, seededRandom, until,
} from "./support.js";

test("a replica equals its primary, by effects or by a full sync, and so does its own log", async (t) => {
  const primary = await Server.during(t, QUIET_PRIMARY);
  await busySale(primary, "synced");
  const replica = await follow(t, primary, ["--appendonly", "yes", "--appendfsync", "always"]);
  await busySale(primary, "streamed");
  await primary.run("HF.HOLD streamed 9 1 SEAT 7");
  await primary.awaitNotices("streamed", 1);
  await catchUp(primary);
  for (const key of ["synced", "streamed"])
    assert.deepEqual(await picture(replica.client, key), await picture(primary.client, key));
  const digest = await primary.run("DEBUG DIGEST");
  assert.equal(await replica.run("DEBUG DIGEST"), digest);

  await until("the replica's log is whole", async () =>
    (await infoField(replica.client, "aof_rewrite_in_progress")) === "0" &&
    (await infoField(replica.client, "aof_rewrite_scheduled")) === "0");
  await replica.run("BGREWRITEAOF");
  await until("it is rewritten",
    async () => (await infoField(replica.client, "aof_rewrite_in_progress")) === "0");
  await primary.run("HF.BUY streamed 9 SEAT 7");
  await catchUp(primary);
  await replica.kill();
  const alone = await Server.during(t, ["--appendonly", "yes"], { dir: replica.dir });
  assert.equal(await alone.run("DEBUG DIGEST"), await primary.run("DEBUG DIGEST"));
});

test("only a primary expires holds, and not while it is paused", async (t) => {
  const primary = await Server.during(t, QUIET_PRIMARY);
  const replica = await follow(t, primary, ["--replica-read-only", "no"]);
  await primary.call("HF.CREATE", "e", MAP);
  await catchUp(primary);
  const [[, [id]]] = await primary.client.multi()
    .call("HF.HOLD", "e", 1, 1, "SEAT", 0).call("CLIENT", "PAUSE", 600000, "WRITE").exec();
  await until("the replica has the hold", async () => (await replica.run("HF.SEATS e 0 1")) === "h");
  const digest = await replica.run("DEBUG DIGEST");
  await pastDeadline(Date.now() + 250);

  for (const node of [primary, replica]) {
    const { state, ms_left } = await node.map(`HF.INSPECT e ${id}`);
    assert.deepEqual([state, ms_left], ["held", 0]);
    assert.equal((await picture(node.client, "e")).holds.length, 1);
    assert.equal(await node.run("DEBUG DIGEST"), digest);
  }
  await replica.refuses("HF.BUY e 2 SEAT 0", /^READONLY /);

  await replica.run("REPLICAOF NO ONE");
  assert.equal((await replica.awaitNotices("e", 1))[0].id, id);
  assert.notEqual(await replica.id("HF.BUY e 2 SEAT 0"), id);
});

test("a repeated confirm is replicated again, so that WAIT covers it", async (t) => {
  const primary = await Server.during(t, QUIET_PRIMARY);
  const replica = await follow(t, primary);
  const { sold } = await busySale(primary, "e");
  const offset = async () => Number(await infoField(primary.client, "master_repl_offset"));
  const before = await offset();
  assert.equal((await primary.run(`HF.CONFIRM e ${sold}`))[4], 1);
  assert.ok((await offset()) > before);
  await catchUp(primary);
  assert.equal(fields(await replica.run(`HF.INSPECT e ${sold}`)).state, "sold");
  assert.doesNotMatch(replica.log, /cannot apply/);
});

test("ids that a lost primary handed out mean nothing to its successor", async (t) => {
  const primary = await Server.during(t, QUIET_PRIMARY);
  const replica = await follow(t, primary);
  await primary.call("HF.CREATE", "e", MAP);
  await primary.run(`HF.CANCEL e ${await primary.id("HF.BUY e 1 SEAT 0")}`);
  await catchUp(primary);
  await replica.run("REPLICAOF NO ONE");
  const lost = await primary.id("HF.BUY e 1 SEAT 0");
  await replica.run("HF.BUY e 2 SEAT 0");
  await replica.refuses(`HF.CANCEL e ${lost}`, /^GONE /);
});

test("a promoted replica keeps channels, limits by tariff and the order of the waiting list", async (t) => {
  const primary = await Server.during(t, QUIET_PRIMARY);
  const synced = await presale(primary, "synced");
  const replica = await follow(t, primary);
  const streamed = await presale(primary, "streamed");
  await catchUp(primary);
  assert.equal(await replica.run("DEBUG DIGEST"), await primary.run("DEBUG DIGEST"));
  await replica.run("REPLICAOF NO ONE");
  await checkPresale(replica, "synced", synced);
  await checkPresale(replica, "streamed", streamed);
});

test("a replica sees a channel open with no traffic", async (t) => {
  const primary = await Server.during(t, QUIET_PRIMARY);
  const replica = await follow(t, primary);
  await primary.call("HF.CREATE", "e", MAP);
  await primary.run("HF.ASSIGN e 1 0");
  await catchUp(primary);
  await primary.run("HF.MERGE e 1 2 20");
  await until("the seat has passed", async () => (await replica.run("HF.CHANNELS e 0 1")) === "2");
});

test("a promoted replica makes the offer that was due, and repeats none", async (t) => {
  const primary = await Server.during(t, QUIET_PRIMARY);
  const replica = await follow(t, primary);
  await primary.call("HF.CREATE", "e", MAP, "WAITINGLISTS", 1, "OFFERTTL", HOUR);
  const entries = [];
  for (const buyer of [1, 2]) entries.push(await primary.id(`HF.JOIN e ${buyer} ${HOUR} POOL 2 20`));
  await replica.awaitNotices("e", 1, "offers");
  await primary.client.multi().call("HF.ADD", "e", "AREA", 2, 20).call("CLIENT", "PAUSE", 600000, "WRITE").exec();
  await until("the replica has the stock", async () => (await replica.map("HF.COUNT e AREA 2")).free === 20);
  await replica.run("REPLICAOF NO ONE");
  assert.deepEqual((await replica.awaitNotices("e", 2, "offers")).map(({ key }) => key), entries);
});

test("a replica learns which parties lost their entries on the way to an offer", async (t) => {
  const primary = await Server.during(t, QUIET_PRIMARY);
  const replica = await follow(t, primary);
  await primary.call("HF.CREATE", "e", MAP, "WAITINGLISTS", 1, "BUYERLIMIT", 2);
  await primary.run("HF.LIMIT e AREA 2 0");
  const join = (buyer) => primary.id(`HF.JOIN e ${buyer} ${HOUR} POOL 2 2`);
  await join(1);
  assert.equal(await primary.run(`HF.OFFER e ${HOUR}`), null);
  await primary.run(`HF.RELEASE e ${await join(2)}`);
  const [served] = [await join(3), await join(4)];
  for (const buyer of [1, 4]) await primary.run(`HF.BUY e ${buyer} SEAT ${buyer}`);
  await primary.run("HF.ADD e AREA 2 4");
  assert.equal((await primary.map(`HF.OFFER e ${HOUR}`)).key, served);
  assert.equal(await primary.run(`HF.OFFER e ${HOUR}`), null);
  await catchUp(primary);
  assert.equal((await replica.map("HF.INFO e")).waiting, 0);
  assert.deepEqual(await picture(replica.client, "e"), await picture(primary.client, "e"));
});

// The sales are short of records, lists and stock, so that a step which took a copy more room than
// its primary would stop that copy.
test("a replica and a replay follow random steps in crowded sales", async (t) => {
  const primary = await Server.during(t, [...QUIET_PRIMARY, "--appendonly", "yes", "--appendfsync", "no"]);
  const replica = await follow(t, primary);
  const options = `QUOTA 12 CAPACITY 34 TARIFF 0 TARIFF 1 0 PERBUYER 2 CHANNEL 0 CHANNEL 1 BUYERLIMIT 6
    MAXHOLDS 12 MAXLINES 6 WAITINGLISTS 2`.split(/\s+/);
  await primary.call("HF.CREATE", "a", MAP, ...options);
  await primary.call("HF.CREATE", "b", MAP, ...options, "STRICTWAITING", "OFFERTTL", HOUR);
  const random = seededRandom();
  const pick = (list) => list[random(list.length)];
  const granted = new Set();
  for (let step = 0; step < 2500; step++) {
    const key = pick(["a", "b"]);
    const [, ids] = await primary.run(`HF.HOLDS ${key} 0`);
    const id = () => pick(ids) ?? 1;
    const buyer = () => 1 + random(4);
    const line = () => `${pick(["BEST ANY", "BEST 1", "POOL 2"])} ${1 + random(3)} TARIFF ${random(2)}`;
    const move = () => `FROM ${id()} ${pick([`TO ${buyer()}`, `TO ${buyer()} KEY ${1 + random(3)}`, `INTO ${id()}`])}`;
    const text = pick([
      `HOLD # ${buyer()} ${pick([1, HOUR])} ${line()} PACK`, `BUY # ${buyer()} ${line()} ${line()}`,
      `JOIN # ${buyer()} ${pick([1, HOUR, HOUR])} ${line()}`, `OFFER # ${pick([1, HOUR])}`,
      `CONFIRM # ${id()}`, `RELEASE # ${id()}`, `CANCEL # ${id()}`, `RENEW # ${id()} ${HOUR + step}`,
      `MOVE # ${move()}`, `MOVE # ${move()} POOL 2 1`, `MOVE # ${move()} ${move()}`, `CONSUME # ${id()}`,
      `ADD # ${pick(["SALE", "AREA 2", "QUOTA 0"])} ${random(5) - 1}`, `UNBLOCK # ${random(16)} ${random(16)}`,
      `ASSIGN # ${pick([0, 0, 1, 2 + random(30)])} ${random(16)}`, `MERGE # ${2 + random(30)} ${random(2)} ${random(3)}`,
      `BUNDLE 2 a b ${buyer()} PART ${line()}${pick(["", " SAMESEATS"])}`,
    ]);
    const reply = await primary.run(`HF.${text.replace("#", key)}`).catch(() => null);
    if (reply !== null) granted.add(text.split(" ")[0]);
  }
  assert.ok(granted.size >= 13, `only ${[...granted]} were granted`);

  // With writes paused, nothing lapses between the readings.
  await pastDeadline(Date.now() + 20);
  for (const key of ["a", "b"])
    await until("no notice waits", async () => !(await primary.map(`HF.INFO ${key}`)).waiting_notice_bytes);
  await catchUp(primary);
  await primary.run("CLIENT PAUSE 600000 WRITE");
  const offset = await infoField(primary.client, "master_repl_offset");
  await until("the replica has all", async () => (await infoField(replica.client, "slave_repl_offset")) === offset);
  const look = (node) => Promise.all(["a", "b"].map((key) => picture(node.client, key)));
  assert.deepEqual(await look(replica), await look(primary));
  assert.equal(await replica.run("DEBUG DIGEST"), await primary.run("DEBUG DIGEST"));
  await replica.run("REPLICAOF NO ONE");
  await restart(primary);
  await primary.run("DEBUG RELOAD");
  // Each node now makes the offers of `b` by itself, under ids of its own.
  assert.deepEqual(await picture(primary.client, "a"), await picture(replica.client, "a"));
  assert.equal(await primary.run("HF.AUDIT b"), "OK");
});
