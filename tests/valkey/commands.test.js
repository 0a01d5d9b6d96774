import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, beforeEach, test } from "node:test";
import {
  HOUR, LOGGING, MAP, Server, busySale, connect, fields, infoField, picture, plainMap, seededRandom,
} from "./support.js";

const s = new Server();
before(() => s.start());
after(() => s.kill());
const create = (key, options) => s.call("HF.CREATE", key, MAP, ...options.split(" "));
beforeEach(async () => {
  await s.run("FLUSHALL");
  assert.equal(await s.call("HF.CREATE", "e", MAP), "OK");
});

test("a hold is all or nothing, and confirming sells it", async () => {
  const [id, ...rest] = await s.run(`HF.HOLD e 7 ${HOUR} SEAT 1 seat 2`);
  assert.deepEqual(rest, ["held", 1, HOUR, 0, "SEAT 1 SEAT 2"]);
  await s.refuses(`HF.HOLD e 8 ${HOUR} SEAT 0 SEAT 2`, /^TAKEN line 1$/);
  assert.equal(await s.run("HF.SEATS e 0 4"), ".hh.");
  assert.deepEqual(await s.run(`HF.CONFIRM e ${id}`), [id, "sold", 1, 0, 0, "SEAT 1 SEAT 2"]);
  assert.deepEqual(await s.run(`HF.CONFIRM e ${id}`), [id, "sold", 1, 0, 1, "SEAT 1 SEAT 2"]);
  assert.equal(await s.run("HF.SEATS e"), ".ss.............");
  assert.deepEqual(await s.map("HF.COUNT e"), { limit: 36, free: 34, held: 0, sold: 2 });
});

test("each verb answers by the hold's state, revision and buyer", async () => {
  const id = await s.id(`HF.HOLD e 7 ${HOUR} SEAT 0`);
  await s.refuses(`HF.CANCEL e ${id}`, /^NOT_SOLD /);
  await s.refuses(`HF.EXCHANGE e ${id} SEAT 1`, /^NOT_SOLD /);
  assert.equal(await s.run(`HF.RENEW e ${id} ${2 * HOUR} BUYER 7`), 2 * HOUR);
  assert.equal((await s.run(`HF.AMEND e ${id} REVISION 1 SEAT 0 SEAT 1 SEAT 2`))[2], 2);
  await s.refuses(`HF.CONFIRM e ${id} REVISION 1`, /^CHANGED /);
  await s.refuses(`HF.RELEASE e ${id} REVISION 1`, /^CHANGED /);
  for (const verb of ["CONFIRM e #", "RELEASE e #", "AMEND e #", "RENEW e # 5"])
    await s.refuses(`HF.${verb.replace("#", id)} BUYER 8`, /^GONE /);
  assert.equal((await s.run(`HF.CONFIRM e ${id} SEAT 1`))[5], "SEAT 1");
  for (const verb of ["RELEASE e #", "AMEND e # SEAT 3", "RENEW e # 5"])
    await s.refuses(`HF.${verb.replace("#", id)}`, /^ALREADY_SOLD /);
  await s.run(`HF.EXCHANGE e ${id} SEAT 3`);
  assert.equal(await s.run("HF.SEATS e 0 4"), "...s");
  assert.equal(await s.run(`HF.CANCEL e ${id}`), "OK");
  await s.refuses(`HF.INSPECT e ${id}`, /^GONE /);
  const emptied = await s.id(`HF.HOLD e 7 ${HOUR} SEAT 0`);
  assert.equal((await s.run(`HF.AMEND e ${emptied}`))[5], "");
  await s.refuses(`HF.CONFIRM e ${emptied}`, /^INVALID an empty hold/);
  assert.equal(await s.run(`HF.RELEASE e ${emptied}`), "OK");
});

test("the sale chooses seats and pools, and its answer can be sent back", async () => {
  await create("t", "TARIFF 0 TARIFF 0");
  const lines = async (text) => (await s.run(`HF.BUY t 1 ${text}`))[5];
  const family = await lines("BEST CATEGORY 1 1 BEST CATEGORY 1 1 TARIFF 1 BESIDE");
  const [, first, second] = family.match(/^SEAT (1\d) SEAT (1\d) TARIFF 1$/);
  assert.equal(Math.abs(first - second), 1);
  await s.refuses(`HF.BUY t 1 ${family}`, /^TAKEN /);
  assert.equal(await lines("POOL CATEGORY 2 4"), "POOL 2 4");
  await s.run("HF.BLOCK t 5");
  await s.refuses("HF.BUY t 1 BEST ANY 7", /^NO_RUN line 0 /);
  assert.match(await lines("BEST 0 7 SPLIT"), /^(SEAT \d ?){7}$/);
});

test("quotas, pools, the capacity and the buyer's limit refuse by name", async () => {
  await create("q", "QUOTA NONE QUOTA 2 TARIFF 0 TARIFF 2 0 1 CAPACITY 9 BUYERLIMIT 4 MAXHOLDS 4");
  await s.run("HF.BUY q 1 SEAT 0 TARIFF 1");
  await s.refuses("HF.BUY q 2 POOL 2 2 TARIFF 1", /^SOLD_OUT line 0 free 1 quota 1$/);
  await s.run("HF.LIMIT q QUOTA 1 3");
  await s.run("HF.BUY q 2 POOL 2 2 TARIFF 1");
  assert.deepEqual(await s.map("HF.COUNT q QUOTA 1"), { limit: 3, free: 0, held: 0, sold: 3 });
  await s.refuses("HF.BUY q 2 POOL 2 3", /^OVER_LIMIT line 0 free 2/);
  await s.run("HF.BUY q 2 POOL 2 3 IGNORELIMIT");
  await s.refuses("HF.BUY q 3 POOL 2 4", /^SOLD_OUT line 0 free 3 sale 0$/);
  await s.run("HF.LIMIT q SALE NONE");
  await s.run("HF.LIMIT q AREA 2 6");
  await s.refuses("HF.BUY q 3 POOL 2 4", /^SOLD_OUT line 0 free 1 area 2$/);
  await s.run("HF.BUY q 3 SEAT 1");
  await s.refuses("HF.BUY q 3 SEAT 2", /^FULL the sale has MAXHOLDS holds$/);
  assert.equal((await s.map("HF.COUNT q CATEGORY 0")).sold, 2);
  await create("short", `MAXLIFETIME ${HOUR} MAXLINES 1`);
  assert.equal((await s.run(`HF.HOLD short 1 ${2 * HOUR} SEAT 0`))[3], HOUR);
  await s.refuses("HF.BUY short 1 SEAT 1 SEAT 2", /^INVALID the lines must be 1 to 1 /);
});

test("a request's key makes it safe to repeat, and big numbers stay exact", async () => {
  const buyer = "18446744073709551615";
  const id = await s.id(`HF.HOLD e ${buyer} ${HOUR} BEST ANY 2 KEY a-uuid`);
  const again = await s.run(`HF.HOLD e ${buyer} 5 KEY a-uuid BEST ANY 2`);
  assert.deepEqual([again[0], again[4]], [id, 1]);
  await s.refuses(`HF.HOLD e ${buyer} 5 BEST ANY 3 KEY a-uuid`, /^KEY_CONFLICT /);
  const hold = await s.map(`HF.INSPECT e ${await s.id(`HF.HOLD e ${buyer} ${HOUR} SEAT 15 KEY 42`)}`);
  assert.deepEqual([hold.buyer, hold.key, hold.deadline_ms - hold.start_ms], [buyer, "42", HOUR]);
});

test("blocking is all or nothing", async () => {
  await s.run("HF.BUY e 1 SEAT 2");
  await s.refuses("HF.BLOCK e 0 1 2", /^TAKEN seat 2$/);
  await s.refuses("HF.BLOCK e 0 16", /^INVALID there is no seat 16$/);
  await s.run("HF.BLOCK e 3 4");
  await s.run("HF.UNBLOCK e 2 3");
  assert.equal(await s.run("HF.SEATS e 0 5"), "..s.b");
});

test("names lead to numbers and back, and a walk meets every hold", async () => {
  assert.equal(await s.run("HF.FIND e SEAT Circle B 2"), 11);
  assert.equal(await s.run("HF.FIND e AREA Circle Silver"), 1);
  assert.equal(await s.run("HF.FIND e POOL Floor"), 2);
  assert.equal(await s.run("HF.FIND e CATEGORY Silver"), 1);
  await s.refuses("HF.FIND e SEAT Circle B 9", /^NOT_FOUND /);
  const { section, row, label } = await s.map("HF.DESCRIBE e SEAT 11");
  assert.deepEqual([section, row, label], ["Circle", "B", "2"]);
  assert.equal((await s.map("HF.DESCRIBE e AREA 2")).units, 20);
  await s.call("HF.CREATE", "named", "p,q,r\nX,1,9", ..."COLUMN section p COLUMN row q COLUMN seat r".split(" "));
  assert.equal(await s.run("HF.FIND named SEAT X 1 9"), 0);

  const made = await Promise.all([0, 1, 2, 3, 4].map((n) => s.id(`HF.BUY e 1 SEAT ${n}`)));
  const met = [];
  let cursor = "0";
  do {
    const page = await s.run(`HF.HOLDS e ${cursor} COUNT 2`);
    cursor = page[0];
    met.push(...page[1]);
  } while (cursor !== "0");
  assert.deepEqual(met.sort(), made.sort());
});

test("bad arguments and wrong keys get an error and change nothing", async () => {
  const before = await picture(s.client, "e");
  for (const text of [
    "HOLD e x 5 SEAT 0", "HOLD e 1 0 SEAT 0", "HOLD e 1 -5 SEAT 0", "HOLD e 1 2147483648 SEAT 0",
    "HOLD e 18446744073709551616 5 SEAT 0", "HOLD e 1 5 SEAT 16", "HOLD e 1 5 SEAT 4294967296",
    "HOLD e 1 5 SEAT 0 SEAT 0", "HOLD e 1 5 SEAT 0 SEAT", "HOLD e 1 5 SEAT 0 TARIFF 1",
    "HOLD e 1 5 POOL 0 1", "HOLD e 1 5 POOL 2 0", "HOLD e 0 5 SEAT 0 KEY 1", "HOLD e 1 5 KEY 1",
    "HOLD e 1 5 SEAT 0 a\r\n+OK", `BUY e 1${" SEAT 0".repeat(5000)}`, "CONFIRM e 0", "CONFIRM e 1 REVISION 0",
    "LIMIT e AREA 0 5", "LIMIT e QUOTA 0 5", "COUNT e AREA 3", "COUNT e x", "SEATS e 10 7", "SEATS e 1",
    "SEATS e 4294967295 2", "FIND e ROW a", "DESCRIBE e SEAT 16", "DESCRIBE e AREA 3", "APPLY e x",
    "CREATE new nonsense", "CREATE new ",
  ])
    await s.refuses(`HF.${text}`, /^INVALID /);
  for (const options of ["TARIFF 1 0", "TARIFF 2 0", "MAXLINES 4097", "QUOTA", "COLUMN a b", "WHAT"])
    await assert.rejects(create("new", options), { message: /^INVALID / }, options);
  await assert.rejects(s.call("HF.CREATE", "a}b", MAP), { message: /^INVALID .*hash tag/ });
  await assert.rejects(s.call("HF.CREATE", "e", MAP), { message: /^BUSYKEY / });
  await s.refuses("HF.HOLD", /wrong number of arguments/);
  await s.refuses("HF.HOLD new 1 5 SEAT 0", /^NOT_FOUND /);
  await s.run("SET text 1");
  for (const text of ["HF.HOLD text 1 5 SEAT 0", "HF.COUNT text", "HF.CREATE text x", "GET e"])
    await s.refuses(text, /^WRONGTYPE /);
  assert.deepEqual(await picture(s.client, "e"), before);
  assert.equal(await s.run("DBSIZE"), 2);
});

test("random words get exactly one reply each and leave the sale sound", async () => {
  const random = seededRandom();
  const pick = (words) => words[random(words.length)];
  const { keyed, sold } = await busySale(s, "f");
  const verbs = (await s.run("COMMAND LIST FILTERBY MODULE holdfast")).sort();
  const words = `SEAT POOL BEST ANY CATEGORY AREA QUOTA SALE TARIFF BESIDE SPLIT KEY BUYER REVISION NONE
    CHANNEL PACK FROM TO INTO PART SAMESEATS -1
    COUNT 0 0 1 1 1 2 2 3 15 -1 4294967295 4294967294 ${keyed} ${sold} %s \0`.split(/\s+/);
  const calls = Array.from({ length: 5000 }, () =>
    s.call(pick(verbs), "f", ...Array.from({ length: random(8) }, () => pick(words))));
  await Promise.allSettled(calls);
  assert.equal(await s.run("ECHO last"), "last");
  assert.equal(await s.run("HF.AUDIT f"), "OK");
});

test("keys and flags are declared, so access lists apply", async (t) => {
  for (const verb of await s.run("COMMAND LIST FILTERBY MODULE holdfast")) {
    const [[, , flags, ...keys]] = await s.run(`COMMAND INFO ${verb}`);
    assert.deepEqual(keys.slice(0, 3), verb === "hf.bundle" ? [0, 0, 0] : [1, 1, 1], verb);
    assert.notEqual(flags.includes("write"), flags.includes("readonly"), verb);
  }
  await s.run("ACL SETUSER viewer on >secret +@all %R~e");
  const viewer = connect(s.port, { username: "viewer", password: "secret" });
  t.after(() => viewer.disconnect());
  assert.equal(fields(await viewer.call("HF.COUNT", "e")).free, 36);
  await assert.rejects(viewer.call("HF.BUY", "e", 1, "SEAT", 0), { message: /^NOPERM / });
  await assert.rejects(viewer.call("HF.COUNT", "other"), { message: /^NOPERM / });
});

// The arguments of a command or of one of its blocks, as COMMAND DOCS declares them.
const declared = (flat) => fields(flat).arguments?.map((argument) =>
  ({ flags: [], ...fields(argument), parts: declared(argument) }));

test("each command takes whatever its declared arguments allow", async () => {
  const random = seededRandom();
  const words = ({ type, token, flags, parts }) => {
    const once = () => [token ?? [], {
      key: () => "absent",
      "pure-token": () => [],
      oneof: () => words(parts[random(parts.length)]),
      block: () => parts.map(words),
    }[type]?.() ?? "1"];
    const least = flags.includes("optional") ? 0 : 1;
    return Array.from({ length: least + random((flags.includes("multiple") ? 3 : 2) - least) }, once);
  };
  const keywords = (list) => list.flatMap(({ token, parts }) => [token ?? [], keywords(parts ?? [])].flat());
  const seen = new Set();
  for (const verb of await s.run("COMMAND LIST FILTERBY MODULE holdfast")) {
    const list = declared((await s.run(`COMMAND DOCS ${verb}`))[1]);
    assert.equal(list[verb === "hf.bundle" ? 1 : 0].type, "key", verb);
    keywords(list).forEach((keyword) => seen.add(keyword));
    // HF.APPLY looks for no sale, and the arguments of the other two depend on each other.
    if (["hf.apply", "hf.create", "hf.bundle"].includes(verb)) continue;
    // A command looks for its sale only after it has accepted every argument.
    for (let i = 0; i < 40; i++) await s.refuses([verb, list.map(words)].flat(Infinity).join(" "), /^NOT_FOUND /);
  }
  assert.deepEqual([...seen].sort(), `ANY AREA BESIDE BEST BUYER BUYERLIMIT CAPACITY CATEGORY COLUMN COUNT
    IGNORELIMIT KEY MAXHOLDS MAXLIFETIME MAXLINES MAXNOTICES NONE POOL QUOTA REVISION SALE SEAT SPLIT STALE
    TARIFF CHANNEL FROM INDEXBUYERS INTO OFFERTTL PACK PART PERBUYER SAMESEATS STRICTWAITING TO
    WAITINGLISTS`.split(/\s+/).sort());
});

const isRedis70 = async () => /^7\.0\./.test(await infoField(s.client, "redis_version"));

test("-@write stops a sale from being changed, except on Redis 7.0", async (t) => {
  await s.run("ACL SETUSER reader on >secret +@all -@write ~*");
  const reader = connect(s.port, { username: "reader", password: "secret" });
  t.after(() => reader.disconnect());
  const outcome = await reader.call("HF.BUY", "e", 1, "SEAT", 0).then(([, state]) => state, (e) => e.message);
  assert.match(outcome, (await isRedis70()) ? /^sold$/ : /^NOPERM /);
});

test("WAITAOF covers a sale, except on Redis 7.0, which lacks it", async (t) => {
  if (await isRedis70()) return s.refuses("WAITAOF 1 0 1", /unknown command/);
  const logged = await Server.during(t, LOGGING);
  await logged.call("HF.CREATE", "e", MAP);
  assert.deepEqual(await logged.run("WAITAOF 1 0 60000"), [1, 0]);
  await logged.run("CONFIG SET appendfsync no");
  await logged.run("HF.BUY e 1 SEAT 0");
  assert.deepEqual(await logged.run("WAITAOF 1 0 20"), [0, 0]);
  await logged.run("CONFIG SET appendfsync everysec");
  assert.deepEqual(await logged.run("WAITAOF 1 0 60000"), [1, 0]);
});

test("the module does not load liburcu", () => {
  const mapped = readFileSync(`/proc/${s.child.pid}/maps`, "utf8");
  assert.match(mapped, /holdfast-valkey/);
  assert.doesNotMatch(mapped, /liburcu/);
});

test("a grant breaks a WATCH and a refusal does not", async () => {
  const survives = async (text) => {
    await s.run("WATCH e");
    await s.run(text).catch(() => {});
    return (await s.client.multi().ping().exec()) !== null;
  };
  assert.equal(await survives("HF.BUY e 1 SEAT 0"), false);
  assert.equal(await survives("HF.BUY e 1 SEAT 0"), true);
});

test("a sale's memory is the server's, shows in MEMORY USAGE and comes back", async (t) => {
  if (process.env.HOLDFAST_PRELOAD) return t.skip("the sanitizer replaces the server's allocator");
  const used = async () => Number((await s.run("INFO memory")).match(/used_memory:(\d+)/)[1]);
  const start = await used();
  await s.call("HF.CREATE", "big", plainMap(1000), "MAXHOLDS", 200000);
  const usage = await s.run("MEMORY USAGE big");
  const grown = (await used()) - start;
  assert.ok(usage > 200000 * 32 && Math.abs(grown - usage) < usage / 3, `${grown} against ${usage}`);
  await s.run("FLUSHALL SYNC");
  assert.ok((await used()) - start < usage / 20);
});

test("a full server refuses new sales but goes on selling", async (t) => {
  t.after(() => s.run("CONFIG SET maxmemory 0"));
  await s.run("CONFIG SET maxmemory 1");
  await assert.rejects(s.call("HF.CREATE", "new", MAP), { message: /^OOM / });
  await s.run(`HF.CONFIRM e ${await s.id(`HF.HOLD e 1 ${HOUR} SEAT 0`)}`);
});

test("max-sale-bytes bounds what a client can ask for", async (t) => {
  const small = await Server.during(t, [], { moduleSettings: ["max-sale-bytes", "20000000"] });
  const message = /^NO_MEMORY .*max-sale-bytes/;
  await assert.rejects(small.call("HF.CREATE", "e", MAP, "MAXHOLDS", 500000), { message });
  await create("big", "MAXHOLDS 500000");
  const payload = await s.client.dumpBuffer("big");
  await assert.rejects(small.call("RESTORE", "e", 0, payload), { message: /Bad data format/ });
  assert.equal(await small.call("HF.CREATE", "e", MAP), "OK");
  await assert.rejects(Server.during(t, [], { moduleSettings: ["max-sale-bytes", "1g"] }), /only setting/);
});
