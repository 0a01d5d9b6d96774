import assert from "node:assert/strict";
import { test } from "node:test";
import {
  MAP, QUIET_PRIMARY, Server, busySale, catchUp, fields, follow, infoField, pastDeadline, picture, until,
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
