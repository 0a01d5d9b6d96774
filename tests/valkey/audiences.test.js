// Who may buy which seat, who has it, and who is next.
import assert from "node:assert/strict";
import { after, before, beforeEach, test } from "node:test";
import { HOUR, MAP, Server, fields, until } from "./support.js";

const s = new Server();
before(() => s.start());
after(() => s.kill());
beforeEach(() => s.run("FLUSHALL"));

const create = (options) => s.call("HF.CREATE", "e", MAP, ...options.split(" "));
const lines = async (text) => (await s.run(text))[5];

test("a tariff takes seats of its channels only", async () => {
  await create("TARIFF 0 TARIFF 0 CHANNEL 31 CHANNEL 2");
  await s.refuses("HF.ASSIGN e 31 0 16", /^INVALID there is no seat 16/);
  await s.refuses("HF.ASSIGN e 32 0", /^INVALID the channel must be a number from 0 to 31/);
  assert.equal(await s.run("HF.CHANNELS e"), "0".repeat(16));
  await s.run("HF.ASSIGN e 31 0 1 2 3 4 5 6 7");
  assert.equal(await s.run("HF.CHANNELS e 6 4"), "vv00");
  assert.deepEqual(await s.map("HF.DESCRIBE e TARIFF 1"), { quotas: [], buyer_limit: 0, channels: [2, 31] });
  await s.refuses("HF.BUY e 1 SEAT 9 SEAT 0", /^RESTRICTED line 1 channel 31$/);
  await s.refuses("HF.BUY e 1 SEAT 9 TARIFF 1", /^RESTRICTED line 0 channel 0$/);
  assert.equal(await lines("HF.BUY e 1 BEST 0 2"), "SEAT 8 SEAT 9");
  await s.run(`HF.HOLD e 2 ${HOUR} BEST ANY 3 TARIFF 1`);
  assert.deepEqual(await s.map("HF.COUNT e CHANNEL 31"), { limit: 8, free: 5, held: 3, sold: 0 });
});

test("a channel opens at its time, and a later merge replaces a pending one", async () => {
  await create("TARIFF 0");
  await s.run("HF.ASSIGN e 1 0");
  assert.deepEqual(await s.map("HF.DESCRIBE e CHANNEL 1"), { closed: 0, into: 1, merge_ms: 0 });
  const asked = Date.now();
  await s.run(`HF.MERGE e 1 0 ${HOUR}`);
  const pending = await s.map("HF.DESCRIBE e CHANNEL 1");
  assert.ok(!pending.closed && pending.merge_ms >= asked + HOUR && pending.merge_ms <= Date.now() + HOUR);
  await s.refuses("HF.BUY e 1 SEAT 0", /^RESTRICTED /);
  await s.refuses("HF.MERGE e 0 1", /^INVALID /);
  await s.run("HF.MERGE e 1 0 5");
  await until("a read shows it", async () => (await s.run("HF.CHANNELS e 0 1")) === "0");
  assert.deepEqual(await s.map("HF.DESCRIBE e CHANNEL 1"), { closed: 1, into: 0, merge_ms: 0 });
  await s.run("HF.BUY e 1 SEAT 0");
  await s.refuses("HF.MERGE e 1 2", /^INVALID both channels must be open/);
  await s.refuses("HF.DESCRIBE e CHANNEL 32", /^INVALID there is no channel 32/);
});

test("a tariff's buyer limit leaves the other tariffs alone", async () => {
  await create("TARIFF 0 TARIFF 0 PERBUYER 2 BUYERLIMIT 6");
  await s.run("HF.BUY e 1 POOL 2 2 TARIFF 1");
  await s.refuses("HF.BUY e 1 SEAT 0 POOL 2 1 TARIFF 1", /^OVER_LIMIT line 1 free 0/);
  await s.run("HF.BUY e 1 POOL 2 4");
  await s.refuses("HF.BUY e 1 POOL 2 1", /^OVER_LIMIT /);
});

test("PACK seats two parties of three in a row of six", async () => {
  await create("TARIFF 0");
  for (const buyer of [1, 2]) await s.run(`HF.BUY e ${buyer} BEST 1 3 PACK`);
  assert.equal(await s.run("HF.SEATS e 10 6"), "ssssss");
  await s.refuses("HF.BUY e 1 SEAT 0 PACK", /^INVALID /);
});

test("a shop with two records restocks and sells on", async () => {
  await create("MAXHOLDS 2 BUYERLIMIT 20");
  for (let round = 0; round < 5; round++) {
    await s.run(`HF.CONSUME e ${await s.id("HF.BUY e 1 POOL 2 20")} BUYER 1`);
    await s.refuses("HF.BUY e 1 POOL 2 1", /^SOLD_OUT /);
    assert.equal(await s.run("HF.ADD e AREA 2 20"), 20);
  }
  assert.equal(await s.run("HF.ADD e AREA 2 -15"), 5);
  for (const bad of ["AREA 2 -6", "AREA 0 1", "AREA 2 2147483648", "AREA 2 -", "AREA 2 1.5"])
    await s.refuses(`HF.ADD e ${bad}`, /^INVALID /);
  const cart = await s.id(`HF.HOLD e 1 ${HOUR} SEAT 0`);
  await s.refuses(`HF.CONSUME e ${cart}`, /^NOT_SOLD /);
  await s.refuses(`HF.CONSUME e ${cart} BUYER 2`, /^GONE /);
});

for (const options of ["INDEXBUYERS", "TARIFF 0"])
  test(`a seat's holder and a buyer's holds are found, with ${options}`, async () => {
    await create(options);
    const mine = [];
    for (let seat = 0; seat < 10; seat++) {
      const id = await s.id(`HF.BUY e ${1 + (seat % 2)} SEAT ${seat}`);
      if (seat % 2) mine.push(id);
    }
    assert.deepEqual(await s.run("HF.HOLDER e 3"), await s.run(`HF.INSPECT e ${mine[1]}`));
    assert.equal(await s.run("HF.HOLDER e 10"), null);
    await s.refuses("HF.HOLDER e 16", /^INVALID there is no seat 16/);
    const found = [];
    let cursor = "0";
    do {
      const [next, ids] = await s.run(`HF.HOLDS e ${cursor} COUNT 2 BUYER 2`);
      found.push(...ids);
      cursor = next;
    } while (cursor !== "0");
    assert.deepEqual(found.sort(), mine.sort());
  });

test("stock that comes back goes to the parties in turn, each offer to one caller", async () => {
  await create("WAITINGLISTS 1");
  const all = await s.id("HF.BUY e 1 POOL 2 20");
  const [first, state, , , repeat] = await s.run(`HF.JOIN e 2 ${HOUR} POOL 2 15 KEY k`);
  assert.deepEqual([state, repeat], ["waiting", 0]);
  assert.equal(await s.id(`HF.JOIN e 2 ${HOUR} POOL 2 15 KEY k`), first);
  const second = await s.id(`HF.JOIN e 3 ${HOUR} POOL 2 15`);
  assert.deepEqual(await s.map(`HF.PLACE e ${second}`), { place: 2, line: "POOL 2 15" });
  await s.refuses(`HF.JOIN e 4 ${HOUR} BEST ANY 2`, /^FULL parties wait for WAITINGLISTS/);
  await s.refuses(`HF.JOIN e 4 ${HOUR} SEAT 0 TARIFF 0`, /^INVALID a buyer other than 0 waits for one/);
  await s.refuses(`HF.CONFIRM e ${first}`, /^INVALID /);
  await s.refuses(`HF.PLACE e ${all}`, /^INVALID the hold is not an entry/);
  assert.equal(await s.run(`HF.OFFER e ${HOUR}`), null);

  await s.run(`HF.CANCEL e ${all}`);
  await s.refuses("HF.BUY e 4 POOL 2 1", /^RESTRICTED line 0 area 2$/);
  const offer = await s.map(`HF.OFFER e ${HOUR}`);
  assert.deepEqual([offer.state, offer.buyer, offer.key, offer.lines], ["held", "2", first, "POOL 2 15"]);
  assert.equal(await s.run(`HF.OFFER e ${HOUR}`), null);
  await s.refuses(`HF.PLACE e ${first}`, /^GONE /);
  await s.run("HF.BUY e 4 POOL 2 1");
  await s.run(`HF.RELEASE e ${offer.id}`);
  assert.equal((await s.map(`HF.OFFER e ${HOUR}`)).key, second);
  assert.deepEqual(await s.run("KEYS *"), ["e"]);
});

test("an entry gives back its line, and lapses with a notice", async () => {
  await create("WAITINGLISTS 4 TARIFF 0 TARIFF 0");
  for (const line of ["BEST ANY 11 TARIFF 1 SPLIT PACK", "BEST CATEGORY 1 7", "POOL CATEGORY 2 21"])
    assert.equal((await s.map(`HF.PLACE e ${await s.id(`HF.JOIN e 1 ${HOUR} ${line}`)}`)).line, line);
  const id = await s.id("HF.JOIN e 2 1 POOL 2 30");
  assert.deepEqual((await s.awaitNotices("e", 1)).map((n) => [n.id, n.lines]), [[id, ""]]);
  assert.equal((await s.map("HF.INFO e")).waiting, 3);
});

test("a sale needs WAITINGLISTS for parties to wait, and a stream to announce offers", async () => {
  for (const options of ["OFFERTTL 5", "OFFERTTL 5 WAITINGLISTS 1 MAXNOTICES 0"])
    await assert.rejects(create(options), { message: /^INVALID OFFERTTL needs/ });
  await create("TARIFF 0");
  await s.refuses(`HF.JOIN e 1 ${HOUR} POOL 2 30`, /^INVALID the sale was created without WAITINGLISTS/);
});

test("with OFFERTTL, an offer that lapses goes to the next party with no traffic", async () => {
  await create("WAITINGLISTS 1 OFFERTTL 5");
  await s.run("HF.LIMIT e AREA 2 0");
  const entries = [];
  for (const buyer of [1, 2, 3]) entries.push(await s.id(`HF.JOIN e ${buyer} ${HOUR} POOL 2 2`));
  await s.run("HF.ADD e AREA 2 2");
  const lapsed = await s.awaitNotices("e", 3);
  const offers = await s.notices("e", "offers");
  assert.deepEqual(offers.map((offer) => [offer.key, offer.lines]), entries.map((id) => [id, "POOL 2 2"]));
  assert.deepEqual(offers.map(({ id }) => id), lapsed.map(({ id }) => id));
  assert.equal((await s.map("HF.INFO e")).offer_stream, "{e}:offers");
});

test("an offer that is due or unannounced at a reload is announced once after it", async () => {
  await create(`WAITINGLISTS 1 OFFERTTL ${HOUR}`);
  await s.run("HF.LIMIT e AREA 2 0");
  const entries = [];
  for (const buyer of [1, 2]) entries.push(await s.id(`HF.JOIN e ${buyer} ${HOUR} POOL 2 2`));
  await s.run("SET {e}:offers mine");
  await s.run("HF.ADD e AREA 2 2");
  await until("its notice waits", async () => (await s.map("HF.INFO e")).waiting_notice_bytes);
  const [, [, payload]] = await s.client.multi().call("HF.ADD", "e", "AREA", 2, 2).dumpBuffer("e").exec();
  await s.call("RESTORE", "f", 0, payload);
  const offers = await s.awaitNotices("f", 2, "offers");
  assert.deepEqual(offers.map(({ key }) => key), entries);
  const { deadline_ms } = fields(await s.run(`HF.INSPECT f ${offers[0].id}`));
  assert.equal(offers[0].deadline_ms, String(deadline_ms));
});
