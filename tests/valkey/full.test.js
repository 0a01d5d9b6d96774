// A sale that has run out of room for lines. Whatever its primary grants, every copy must accept.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  HOUR, QUIET_PRIMARY, Server, catchUp, follow, pastDeadline, restart, seededRandom, until,
} from "./support.js";

const LOGGING = ["--appendonly", "yes", "--appendfsync", "no", "--auto-aof-rewrite-percentage", "0"];
const NO_ROOM = /^FULL the sale has no room for more lines/;
const MAP = ["section,row,seat,capacity", ...[1, 2, 3, 4, 5, 6, 7, 8].map((seat) => `Hall,A,${seat},`),
  "Floor,,,100"].join("\n");
const pool = (lines) => " POOL 1 1".repeat(lines);

// Makes holds of this many lines until one is refused. Gives the refusal and some of the ids.
const FILL = `local call, ids = {'HF.HOLD', KEYS[1], 2, ${HOUR}}, {}
  for i = 1, ARGV[1] do
    for _, word in ipairs({'POOL', '1', '1'}) do call[#call + 1] = word end
  end
  while true do
    local reply = redis.pcall(unpack(call))
    if reply.err then return {reply.err, ids} end
    if #ids < 100 then ids[#ids + 1] = reply[1] end
  end`;
const fill = (s, lines) => s.call("EVAL", FILL, 1, "e", lines);

async function fullSale(s) {
  await s.call("HF.CREATE", "e", MAP, "MAXHOLDS", 10000);
  const first = await s.id(`HF.HOLD e 1 ${HOUR} BEST ANY 8`);
  await s.run("HF.LIMIT e AREA 1 100000000");
  const [, ids] = await fill(s, 64);
  const [refusal] = await fill(s, 5);
  return { first, ids, refusal };
}

test("FULL says whether holds or lines ran out", async (t) => {
  const s = await Server.during(t);
  const { first, refusal } = await fullSale(s);
  assert.match(refusal, NO_ROOM);
  assert.match((await fill(s, 1))[0], /^FULL the sale has MAXHOLDS holds/);
  // A change needs no new hold, so MAXHOLDS is never its cause.
  await s.refuses(`HF.AMEND e ${first}${pool(64)}`, NO_ROOM);
});

test("a replica, a replay and a snapshot each take all that a full primary granted", async (t) => {
  const primary = await Server.during(t, [...QUIET_PRIMARY, ...LOGGING]);
  const replica = await follow(t, primary);
  const { first, ids } = await fullSale(primary);
  assert.equal((await primary.run(`HF.CONFIRM e ${first}`))[1], "sold");
  await catchUp(primary);
  assert.equal(await replica.run("HF.SEATS e"), "ssssssss");

  // Every kind of change, with the sale kept on the edge of FULL.
  const random = seededRandom();
  const granted = new Set();
  for (let step = 0; step < 600; step++) {
    const [id, lines] = [ids[random(ids.length)], pool(1 + random(random(2) ? 8 : 64))];
    const texts = [`CONFIRM e ${id}`, `CONFIRM e ${id}${lines}`, `RENEW e ${id} ${HOUR + step}`,
      `AMEND e ${id}${lines}`, `EXCHANGE e ${id}${lines}`, `RELEASE e ${id}`, `CANCEL e ${id}`,
      `HOLD e 3 1${lines}`, `HOLD e 3 ${HOUR}${lines} KEY ${1 + random(4)}`, `BUY e 4${lines}`,
      `MOVE e FROM ${id} TO 5`, `MOVE e FROM ${id} TO 5 POOL 1 1`, `CONSUME e ${id}`];
    const kind = random(texts.length);
    await primary.run(`HF.${texts[kind]}`).then(() => granted.add(kind),
      ({ message }) => assert.match(message, /^(FULL|GONE|ALREADY_SOLD|NOT_SOLD|KEY_CONFLICT) /));
    if (step % 10 === 9) await fill(primary, 5);
  }
  assert.ok(granted.size >= 5, `only ${granted.size} kinds were granted`);

  await pastDeadline(Date.now() + 1);
  await until("no notice waits", async () => (await primary.map("HF.INFO e")).waiting_notice_bytes === 0);
  await catchUp(primary);
  const digest = await primary.run("DEBUG DIGEST-VALUE e");
  await replica.run("REPLICAOF NO ONE");
  await restart(primary);
  await primary.run("COPY e copied");
  for (const [node, key] of [[replica, "e"], [primary, "e"], [primary, "copied"]]) {
    assert.equal(await node.run(`HF.AUDIT ${key}`), "OK");
    assert.deepEqual(await node.run(`DEBUG DIGEST-VALUE ${key}`), digest);
  }
});
