// A node that cannot apply an effect stops serving that sale.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { appendEffect, endEntry, frame } from "./frames.js";
import {
  HOST, HOUR, LOGGING, MAP, QUIET_PRIMARY, Server, catchUp, follow, infoField, pastDeadline, picture,
  restart, rewrite, until,
} from "./support.js";

const WRITABLE = ["--replica-read-only", "no"];
const PANIC = ["--propagation-error-behavior", "panic", "--crash-log-enabled", "no"];
const countStopped = async (node) => Number(await infoField(node.client, "holdfast_stopped_sales"));

async function assertStopped(node, key, cause) {
  for (const text of ["AUDIT #", "COUNT #", "SEATS #", "INFO #", "HOLDS # 0", "INSPECT # 1", "BUY # 1 SEAT 9",
    `HOLD # 1 ${HOUR} SEAT 9`, "CONFIRM # 1", "LIMIT # SALE 5", "BLOCK # 9"])
    await node.refuses(`HF.${text.replace("#", key)}`, new RegExp(`^STOPPED .*${cause}`));
  await until("the log says so", () => new RegExp(`stopped serving the sale '${key}'.*${cause}`).test(node.log));
}

// Puts an older state of `e` on a writable replica, which then cannot apply the cancelling of a sale.
async function diverge(t, settings = [], readOnly = "no") {
  const primary = await Server.during(t, QUIET_PRIMARY);
  const replica = await follow(t, primary, [...WRITABLE, ...settings]);
  for (const key of ["e", "other"]) await primary.call("HF.CREATE", key, MAP);
  const kept = await primary.id("HF.BUY e 1 SEAT 0");
  const older = await primary.client.dumpBuffer("e");
  const missed = await primary.id("HF.BUY e 2 SEAT 1");
  await catchUp(primary);
  await replica.call("RESTORE", "e", 0, older, "REPLACE");
  await replica.call("CONFIG", "SET", "replica-read-only", readOnly);
  await primary.run(`HF.CANCEL e ${missed}`);
  return { primary, replica, kept };
}

test("a replica stops that sale alone, until a full sync replaces it", async (t) => {
  const { primary, replica, kept } = await diverge(t);
  await primary.run("HF.BUY e 3 SEAT 2");
  await primary.run("HF.BUY other 3 SEAT 2");
  await catchUp(primary);
  await assertStopped(replica, "e", "HF_GONE");
  assert.equal(await countStopped(replica), 1);
  assert.equal(replica.log.match(/stopped serving/g).length, 1);
  assert.deepEqual(await picture(replica.client, "other"), await picture(primary.client, "other"));
  assert.deepEqual(await replica.run("HF.HOLDS e 0 STALE"), ["0", [kept]]);
  assert.equal((await replica.map(`HF.INSPECT e ${kept} STALE`)).lines, "SEAT 0");

  await replica.run("REPLICAOF NO ONE");
  await replica.run("FLUSHALL SYNC");
  await replica.call("REPLICAOF", HOST, primary.port);
  await until("it has synced", async () => (await infoField(replica.client, "master_link_status")) === "up");
  assert.deepEqual(await picture(replica.client, "e"), await picture(primary.client, "e"));
  assert.equal(await countStopped(replica), 0);
});

test("the sale stays stopped after a promotion, and wherever it is stored or sent", async (t) => {
  const { primary, replica: s } = await diverge(t);
  await catchUp(primary);
  await s.run("REPLICAOF NO ONE");
  await assertStopped(s, "e", "HF_GONE");
  await assert.rejects(s.call("HF.CREATE", "e", MAP), { message: /^BUSYKEY / });

  await s.run("COPY e copied");
  await s.call("RESTORE", "restored", 0, await s.client.dumpBuffer("e"));
  await s.run("SAVE");
  const reloaded = await Server.during(t, [], { dir: s.dir });
  for (const node of [s, reloaded, await follow(t, s, WRITABLE)])
    for (const key of ["e", "copied", "restored"]) await assertStopped(node, key, "HF_GONE");

  await s.call("RESTORE", "e", 0, await primary.client.dumpBuffer("e"), "REPLACE");
  assert.deepEqual(await picture(s.client, "e"), await picture(primary.client, "e"));
});

test("with propagation-error-behavior panic, the replica exits and WAIT does not count it", async (t) => {
  const { primary, replica } = await diverge(t, PANIC, "yes");
  await until("the replica exits", () => replica.program.ended);
  assert.equal(await primary.run("WAIT 1 20"), 0);
});

test("a replay stops the sale, which then expires nothing and survives a rewrite", async (t) => {
  const s = await Server.during(t, [...LOGGING, "--aof-use-rdb-preamble", "no"]);
  await s.call("HF.CREATE", "e", MAP);
  // Paused, so that the log has the hold but not its expiry.
  const [[, [id]]] = await s.client.multi()
    .call("HF.HOLD", "e", 1, 1, "SEAT", 0).call("CLIENT", "PAUSE", 600000, "WRITE").exec();
  await s.kill();
  appendEffect(s, "e", frame(0, endEntry(1)));
  appendEffect(s, "missing", frame(0, endEntry(1)));
  await assert.rejects(new Server([...LOGGING, ...PANIC], { dir: s.dir }).start(), /stopped serving/);
  await s.start();
  for (const rewritten of [false, true]) {
    if (rewritten) await rewrite(s).then(() => restart(s));
    await assertStopped(s, "e", "HF_GONE");
    await assertStopped(s, "missing", "defined first");
    await s.refuses("HF.HOLDS missing 0 STALE", /^STOPPED /);
    await pastDeadline(Date.now() + 20);
    assert.equal((await s.map(`HF.INSPECT e ${id} STALE`)).state, "held");
    assert.deepEqual(await s.notices("e"), []);
  }
});

const LIMITED = { skip: process.env.HOLDFAST_PRELOAD && "the sanitizer needs unlimited address space" };

function allowToGrow({ child: { pid } }, bytes) {
  const mapped = 1024 * readFileSync(`/proc/${pid}/status`, "utf8").match(/VmSize:\s*(\d+)/)[1];
  execFileSync("prlimit", [`--pid=${pid}`, `--as=${mapped + bytes}`]);
}

test("a replay with no memory for a RESTORE does not serve the sale that it replaced", LIMITED, async (t) => {
  const [source, s] = [await Server.during(t), await Server.during(t, LOGGING)];
  await source.call("HF.CREATE", "large", MAP, "MAXHOLDS", 2000000);
  await s.call("HF.CREATE", "e", MAP);
  await s.call("RESTORE", "e", 0, await source.client.dumpBuffer("large"), "REPLACE");
  await s.kill();
  // A new process, which has not yet mapped the memory, replays that log once it is limited.
  const limited = await Server.during(t, LOGGING);
  cpSync(s.dir, limited.dir, { recursive: true });
  allowToGrow(limited, 200 << 20);
  await limited.run("DEBUG LOADAOF");
  await assertStopped(limited, "e", "can allocate");
});

test("a saved file for which there is no memory is refused, not loaded in part", LIMITED, async (t) => {
  const [source, limited] = [await Server.during(t), await Server.during(t)];
  await source.call("HF.CREATE", "large", MAP, "MAXHOLDS", 2000000);
  await source.run("SAVE");
  cpSync(source.dir, limited.dir, { recursive: true });
  allowToGrow(limited, 200 << 20);
  await assert.rejects(limited.run("DEBUG RELOAD NOSAVE"));
  await until("the log says why", () => /cannot load a sale: .*can allocate/.test(limited.log));
});

test("a replica with no memory for a sale stops it, and its own log can recover it", LIMITED, async (t) => {
  const primary = await Server.during(t, QUIET_PRIMARY);
  const replica = await follow(t, primary, [...LOGGING, ...WRITABLE]);
  await until("the replica's log is whole", async () =>
    /aof_rewrite_in_progress:0\r\naof_rewrite_scheduled:0/.test(await replica.run("INFO persistence")));
  await primary.call("HF.CREATE", "large", MAP, "MAXHOLDS", 2000000);
  for (const key of ["copied", "restored"]) await primary.call("HF.CREATE", key, MAP);
  await catchUp(primary);
  allowToGrow(replica, 200 << 20);

  const keys = ["created", "copied", "restored"];
  await primary.call("HF.CREATE", "created", MAP, "MAXHOLDS", 2000000);
  await primary.run("COPY large copied REPLACE");
  await primary.call("RESTORE", "restored", 0, await primary.client.dumpBuffer("large"), "REPLACE");
  for (const key of keys) await primary.run(`HF.BUY ${key} 1 SEAT 0`);
  await catchUp(primary);
  for (const key of keys) await assertStopped(replica, key, "can allocate");

  await replica.kill();
  const alone = await Server.during(t, LOGGING, { dir: replica.dir });
  assert.equal(await alone.run("DEBUG DIGEST"), await primary.run("DEBUG DIGEST"));
});

test("a stored stopped sale opens", async (t) => {
  const s = await Server.during(t);
  await s.call("RESTORE", "e", 0, readFileSync(new URL("fixtures/v1-stopped.dump", import.meta.url)));
  await assertStopped(s, "e", "HF_GONE");
  assert.equal((await s.run("HF.HOLDS e 0 STALE"))[1].length, 1);
});
