// More expiry notices at once than fit in 64 MiB.
import assert from "node:assert/strict";
import { test } from "node:test";
import { appendEffect, frame, holdEntries, holdId } from "./frames.js";
import { MAP, Server, until } from "./support.js";

const BOUND_BYTES = 64 << 20;
const SETTINGS = ["--appendonly", "yes", "--appendfsync", "no", "--auto-aof-rewrite-percentage", "0"];

// Restarts a server on a log that has a new sale `e`, the command `before`, and then these entries.
async function restartWith(t, options, before, kind, holds) {
  const s = await Server.during(t, SETTINGS);
  await s.call("HF.CREATE", "e", MAP, ...options.split(" "));
  await s.run(before);
  await s.kill();
  const atMs = Date.now();
  appendEffect(s, "e", frame(atMs, holdEntries(kind, { ...holds, area: 2, atMs })));
  await s.start();
  await s.run("CONFIG SET appendonly no");
  return s;
}

async function drain(s) {
  // In steps, so that a slow machine passes for as long as it makes progress.
  const waiting = async () => (await s.map("HF.INFO e")).waiting_notice_bytes;
  for (let bytes; (bytes = await waiting());)
    await until("fewer notices wait", async () => (await waiting()) <= Math.max(0, bytes - (1 << 20)));
  return {
    dropped: (await s.map("HF.INFO e")).dropped_notices,
    written: (await s.map("XINFO STREAM {e}:expired"))["entries-added"],
  };
}

test("1,600,000 holds that are due after a restart each leave a notice", async (t) => {
  const count = 1600000;
  const s = await restartWith(t, `MAXHOLDS ${count} MAXLINES 2`, "HF.LIMIT e AREA 2 NONE", "HOLD",
    { count, lines: 2 });
  assert.equal((await s.map("HF.COUNT e")).held, 0);
  assert.deepEqual(await drain(s), { dropped: 0, written: count });
});

// 16 KiB each, and far more than MAXNOTICES plus MAXHOLDS.
const LARGE = { count: 4200, lines: 4096 };

test("notices beyond the bound on waiting ones are written, if the stream takes them", async (t) => {
  const s = await restartWith(t, "MAXHOLDS 8 MAXNOTICES 8", "PING", "EXPIRE", LARGE);
  assert.deepEqual(await drain(s), { dropped: 0, written: LARGE.count });
});

test("while the stream refuses, the oldest beyond the bound are dropped and counted", async (t) => {
  const s = await restartWith(t, "MAXHOLDS 8 MAXNOTICES 8", "SET {e}:expired mine", "EXPIRE", LARGE);
  await until("some are dropped", async () => (await s.map("HF.INFO e")).dropped_notices);
  const { dropped_notices: dropped, waiting_notice_bytes: waiting } = await s.map("HF.INFO e");
  assert.ok(waiting <= BOUND_BYTES && waiting > BOUND_BYTES - 20000, `${waiting} bytes wait`);
  await s.run("DEL {e}:expired");
  assert.deepEqual(await drain(s), { dropped, written: LARGE.count - dropped });
  assert.equal((await s.notices("e")).at(-1).id, String(holdId(LARGE.count - 1)));
});
