import assert from "node:assert/strict";
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { appendEffect, blockEntry, frame, holdEntries } from "./frames.js";
import { checkPresale, presale } from "./presale.js";
import {
  HOUR, LOGGING, MAP, Server, background, busySale, picture, plainMap, restart, rewrite, scratchDir,
  seededRandom, until,
} from "./support.js";

const fixture = (name) => new URL(`fixtures/${name}`, import.meta.url);

// The settings and the step that put every key on disk.
const ways = {
  "a background save": [[], async (s) => {
    await background(s, "BGSAVE", "rdb_bgsave_in_progress");
  }],
  "the log": [LOGGING, async () => {}],
  "a log rewritten as a snapshot": [LOGGING, rewrite],
  "a log rewritten as commands": [[...LOGGING, "--aof-use-rdb-preamble", "no"], rewrite],
};

for (const [way, [settings, store]] of Object.entries(ways))
  test(`${way} keeps ids, keys, deadlines, limits, blocks, channels and places`, async (t) => {
    const s = await Server.during(t, settings);
    const { keyed } = await busySale(s, "e");
    const made = await presale(s, "p");
    await s.call("HF.CREATE", "big", plainMap(3000));
    await s.call("EVAL", "for n = 0, 2999 do redis.call('HF.BUY', KEYS[1], n, 'SEAT', n) end", 1, "big");
    const look = () => Promise.all([
      picture(s.client, "e"), picture(s.client, "p"), s.run("DEBUG DIGEST"), s.run("HF.SEATS big"),
    ]);
    const before = await look();
    await store(s);
    const stoppedAt = Date.now();
    await restart(s);
    assert.deepEqual(await look(), before);

    const downtime = Date.now() - stoppedAt;
    const [id, , , msLeft, repeat] = await s.run("HF.HOLD e 1 5 SEAT 0 SEAT 1 TARIFF 1 KEY cart-1");
    assert.deepEqual([id, repeat], [keyed, 1]);
    assert.ok(msLeft <= 2 * HOUR - downtime && msLeft > HOUR, `${msLeft} ms left`);
    await s.refuses("HF.BUY e 9 SEAT 7 TARIFF 1", /^SOLD_OUT .* quota 0/);
    await s.refuses("HF.BUY e 2 POOL 2 4", /^OVER_LIMIT /);
    await checkPresale(s, "p", made);
  });

test("DUMP and RESTORE, and COPY, give an equal sale", async (t) => {
  const s = await Server.during(t);
  for (const make of [busySale, presale]) {
    await s.run("FLUSHALL");
    await make(s, "e");
    await s.call("RESTORE", "restored", 0, await s.client.dumpBuffer("e"));
    await s.run("COPY e copied");
    const original = await picture(s.client, "e");
    assert.deepEqual(await picture(s.client, "restored"), original);
    assert.deepEqual(await picture(s.client, "copied"), original);
  }
});

test("the sample arena chooses the same best seats after a reload", async (t) => {
  const s = await Server.during(t);
  const arena = readFileSync(new URL("../../examples/venues/arena.csv", import.meta.url));
  await s.call("HF.CREATE", "reloaded", arena);
  await s.run("DEBUG RELOAD");
  await s.call("HF.CREATE", "e", arena);
  for (let i = 0; i < 200; i++) {
    const best = async (key) => (await s.run(`HF.BUY ${key} 1 BEST ANY ${1 + (i % 6)}`))[5];
    assert.equal(await best("reloaded"), await best("e"));
  }
});

test("a hold that lapses while it is stored leaves one notice", async (t) => {
  const s = await Server.during(t);
  await s.call("HF.CREATE", "e", MAP);
  const [[, [id]], [, payload]] = await s.client.multi()
    .call("HF.HOLD", "e", 1, 1, "SEAT", 0).dumpBuffer("e").exec();
  await s.awaitNotices("e", 1);
  await s.call("RESTORE", "later", 0, payload);
  assert.deepEqual((await s.awaitNotices("later", 1)).map((notice) => notice.id), [String(id)]);
  assert.equal(await s.run("HF.SEATS later 0 1"), ".");
});

test("replaying an old log expires nothing, whatever became of each hold", async (t) => {
  // Replay pauses after each entry, so one that ran at the present time would see holds lapse.
  const s = await Server.during(t, [...LOGGING, "--key-load-delay", "3000"]);
  const TTL = 300;
  const fates = ["CONFIRM e #", "CONFIRM e # SEAT 3", "RELEASE e #", `RENEW e # ${HOUR}`];
  const lapsed = await until("every hold meets its fate in time", async () => {
    await s.run("FLUSHALL");
    await s.call("HF.CREATE", "e", MAP);
    const ids = [];
    for (const n of [0, 2, 4, 6, 8]) ids.push(await s.id(`HF.HOLD e 1 ${TTL} SEAT ${n} SEAT ${n + 1}`));
    const met = await Promise.allSettled(fates.map((fate, i) => s.run(`HF.${fate.replace("#", ids[i])}`)));
    return met.every(({ reason }) => !reason || !/^GONE /.test(reason.message)) && ids.at(-1);
  });
  await s.awaitNotices("e", 1);
  const before = await picture(s.client, "e");
  assert.equal(before.seats, "ss.s..hh........");

  await restart(s);
  assert.deepEqual(await picture(s.client, "e"), before);
  assert.equal((await s.map("HF.INFO e")).expiries, 0);
  // Any notice that replay left in the sale would come out ahead of this one.
  const last = await s.id("HF.HOLD e 1 1 SEAT 2");
  assert.deepEqual((await s.awaitNotices("e", 2)).map((notice) => notice.id), [lapsed, last]);
  assert.doesNotMatch(s.log, /cannot apply/);
});

// The fixtures hold busySale, a keyed sale and one notice. They must open in every later release.
// Each was written by a module of its version. To make the next version's, as version 2's were made:
// 1. Log with "--aof-use-rdb-preamble no", SET {e}:expired so that the notice waits, and RESTORE v1.dump.
// 2. DUMP gives the payload.
// 3. Rewrite the log, DEL {e}:expired, await the notice, and repeat the keyed HF.BUY below.
// 4. The log is the files of appendonlydir, joined in the order of its manifest.
async function checkFixture(s) {
  const expected = JSON.parse(readFileSync(fixture("v1.json"), "utf8"));
  for (const hold of expected.sold)
    assert.deepEqual(await s.map(`HF.INSPECT e ${hold.id}`), hold);
  assert.equal((await s.awaitNotices("e", 1))[0].id, expected.lapsed);
  assert.equal(await s.run("HF.SEATS e 2 14"), expected.seats);
  assert.deepEqual(await s.run("HF.BUY e 8 SEAT 5 KEY a-uuid"), expected.repeat);
  assert.equal((await s.map("HF.COUNT e AREA 2")).limit, 15);
  assert.equal(await s.run("HF.FIND e SEAT Circle B 2"), 11);
  assert.equal(await s.run("HF.AUDIT e"), "OK");
}

for (const version of [1, 2]) {
  test(`a version ${version} payload opens`, async (t) => {
    const s = await Server.during(t);
    await s.call("RESTORE", "e", 0, readFileSync(fixture(`v${version}.dump`)));
    await checkFixture(s);
  });

  test(`a version ${version} log replays, takes more effects, and is rewritten`, async (t) => {
    const dir = scratchDir();
    copyFileSync(fixture(`v${version}.aof`), join(dir, "appendonly.aof"));
    const s = await Server.during(t, [...LOGGING, "--aof-use-rdb-preamble", "no"], { dir });
    await checkFixture(s);
    await restart(s);
    await checkFixture(s);
    await rewrite(s);
    await restart(s);
    await checkFixture(s);
  });
}

// This is the log of a server that assigned and merged channels, moved and consumed a seat, and made
// an offer which passed over a party at its buyer limit. It was killed, with writes paused, just after
// an HF.JOIN for 1 ms. So it has each kind of effect that version 2 added, and ends with an entry that
// has since lapsed. seeds/presale is its frames, for the fuzzer.
test("a version 2 log of a presale replays", async (t) => {
  const dir = scratchDir();
  copyFileSync(fixture("v2-presale.aof"), join(dir, "appendonly.aof"));
  const s = await Server.during(t, LOGGING, { dir });
  assert.deepEqual((await s.awaitNotices("p", 1)).map(({ buyer }) => buyer), ["4"]);
  const { seats, channels, holds, tariffs, merges, settings } = await picture(s.client, "p");
  assert.deepEqual([seats, channels], [".....ssb........", "1110000000000000"]);
  assert.deepEqual(holds.map(({ buyer, state, lines }) => `${buyer} ${state} ${lines}`).sort(),
    ["1 sold SEAT 5 SEAT 6", "2 sold POOL 2 3"]);
  assert.deepEqual(tariffs[1], ["quotas", [], "buyer_limit", 2, "channels", [1]]);
  assert.deepEqual(merges[2], ["closed", 1, "into", 1, "merge_ms", 0]);
  assert.deepEqual([settings.offer_ttl_ms, settings.waiting_lists], [HOUR, 2]);
  assert.equal((await s.notices("p", "offers")).length, 1);
});

test("a save keeps a hold that has the id of a waiting notice, as a damaged log can give it", async (t) => {
  const s = await Server.during(t, LOGGING);
  await s.run("SET {e}:expired x");
  await s.call("HF.CREATE", "e", MAP);
  await s.kill();
  const hold = { count: 1, lines: 1, area: 2, atMs: Date.now() + HOUR };
  appendEffect(s, "e", frame(Date.now(), Buffer.concat([holdEntries("EXPIRE", hold), holdEntries("HOLD", hold)])));
  await s.start();
  const before = await picture(s.client, "e");
  assert.equal(before.holds.length, 1);
  await s.run("DEBUG RELOAD");
  assert.deepEqual(await picture(s.client, "e"), before);
});

test("a payload has the library's image, whose checksum finds a changed byte", async (t) => {
  const s = await Server.during(t, ["--rdbcompression", "no"]);
  await s.run("DEBUG SET-SKIP-CHECKSUM-VALIDATION 1");
  await busySale(s, "e");
  const payload = await s.client.dumpBuffer("e");
  assert.ok(payload.includes("HFIMAGE"));
  payload[payload.indexOf("HOLD") + 20] ^= 1; // a buyer's number
  await assert.rejects(s.call("RESTORE", "damaged", 0, payload), { message: /Bad data format/ });
  await until("the log says why", () => /cannot load a sale: .*checksum/.test(s.log));
});

test("a sale that was saved by a clock that is ahead keeps this node's time", async (t) => {
  const s = await Server.during(t, LOGGING);
  await s.call("HF.CREATE", "e", MAP);
  await s.kill();
  appendEffect(s, "e", frame(Date.now() + HOUR, blockEntry(9)));
  await s.start();
  await s.run("DEBUG RELOAD");
  const id = await s.id("HF.HOLD e 1 1 SEAT 0");
  assert.equal((await s.awaitNotices("e", 1))[0].id, id);
});

test("a damaged payload is refused or gives a sound sale", async (t) => {
  const s = await Server.during(t, [], { moduleSettings: ["max-sale-bytes", "50000000"] });
  await s.run("DEBUG SET-SKIP-CHECKSUM-VALIDATION 1");
  const whole = readFileSync(fixture("v1.dump"));
  // The type's id comes first, and the server's version and checksum last.
  const [first, end] = [10, whole.length - 10];
  const restore = (payload) => s.call("RESTORE", "e", 0, payload, "REPLACE").catch((error) => {
    assert.match(error.message, /Bad data format/, s.log);
  });
  const changed = (at, byte) => Buffer.from(whole).fill(byte, at, at + 1);

  assert.equal(await restore(changed(first - 1, 3)), undefined);
  assert.match(await until("it is logged", () => s.log.includes("later release") && s.log), /Holdfast/);
  const random = seededRandom();
  let accepted = 0;
  for (let at = first; at < end; at++) {
    assert.equal(await restore(Buffer.concat([whole.subarray(0, at), whole.subarray(end)])), undefined);
    for (const byte of [whole[at] ^ 1, random(2) ? random(256) : 0xff]) {
      if (!(await restore(changed(at, byte)))) continue;
      accepted++;
      const [audit, copy] = await Promise.all([s.run("HF.AUDIT e"), s.run("COPY e copied REPLACE")]);
      assert.deepEqual([audit, copy], ["OK", 1], `byte ${at} as ${byte}`);
    }
  }
  assert.ok(accepted > 0 && accepted < 2 * (end - first), `${accepted} accepted`);
});
