import assert from "node:assert/strict";
import test from "node:test";
import { E, PIT, range, refusesToStart, run, scratchFile, sleep, sql, start, until, using } from "../harness.js";

test("events, limits, blocks, the room, cookies and the ledger survive SIGKILL", async (t) => {
  let s = await start(t);
  const browser = await s.browser();
  const order = await browser.hold([3]);
  await s.expect(200, "POST", `${order}/confirm`, { payment: "p" });
  const lapsed = await s.lapse([4], { buyer: "ann" });
  await s.expect("410 already_paid", "POST", `${order}/confirm`, { payment: "twice" });
  await s.expect(201, "PUT", "/events/gala", { capacity: 7, buyer_limit: 2 });
  await s.buy([0, 1], { buyer: "bob" }, "/events/gala");
  await s.expect(201, "PUT", "/events/past");
  await s.expect(204, "DELETE", "/events/past");
  await s.expect(204, "PUT", `${E}/limits`, { scope: "area", id: PIT, limit: 2 });
  await s.expect(204, "POST", `${E}/block`, { seats: [0, 1] });
  await s.expect(204, "POST", `${E}/unblock`, { seats: [1] });
  await s.expect(200, "PUT", `${E}/room`, { admit_per_second: 9, max_active: 0, opens_in_ms: 600000 });
  await s.kill();

  s = await s.again();
  assert.equal(await s.states(5), "bffsf");
  assert.deepEqual(await s.counts(), [30, 0, 1]);
  assert.deepEqual(await s.counts("/events/gala"), [5, 0, 2]);
  await s.expect("409 over_limit", "POST", "/events/gala/holds", { buyer: "bob", seats: [2] });
  await s.expect(404, "GET", "/events/past");
  const room = await s.get(`${E}/room`);
  assert.deepEqual([room.admit_per_second, room.max_active], [9, 0]);
  assert.ok(room.opens_in_ms > 0 && room.opens_in_ms < 600100);
  assert.equal((await s.as(browser.headers).get(order)).payment, "p");
  assert.equal((await s.expect(410, "POST", `${order}/confirm`, { payment: "twice" })).repeat, true);
  assert.equal((await s.expect(200, "POST", `${lapsed}/confirm`, { payment: "late" })).buyer, "ann");
});

test("live carts reach the disk unasked, and survive SIGKILL with their keys and buyers", async (t) => {
  let s = await start(t);
  const create = () => s.expect(201, "POST", `${E}/holds`, { buyer: "ann", seats: [0] }, { "Idempotency-Key": "k" });
  const browser = await s.browser();
  const [kept, own] = [await create(), await browser.hold([1])];
  await s.expect(204, "DELETE", await s.hold([2]));
  await s.hold([3], { buyer: "last" });
  await until(() => sql(s.db, "SELECT count(*) FROM cart_buyers") === "2");
  await s.kill();

  s = await s.again();
  assert.equal(await s.states(4), "hhfh");
  const found = await create();
  assert.deepEqual([found.id, found.repeat, found.buyer], [kept.id, true, "ann"]);
  assert.equal((await s.as(browser.headers).get(own)).state, "held");
  const order = await s.expect(200, "POST", `${E}/holds/${kept.id}/confirm`, { payment: "a" });
  assert.deepEqual([order.late, order.buyer], [false, "ann"]);
});

test("places and admissions in the waiting room survive a stop and a kill", async (t) => {
  let s = await start(t);
  const visit = (verb, buyer) => s.expect(200, "POST", `${E}/queue/${verb}`, { buyer });
  const places = (buyers) => Promise.all(buyers.map(async (buyer) => {
    const { state, position } = await visit("poll", buyer);
    return `${state} ${position}`;
  }));
  await s.expect(200, "PUT", `${E}/room`, { admit_per_second: 1000, max_active: 3, opens_in_ms: 300 });
  const buyers = range(20).map((i) => `visitor-${i}`);
  for (const buyer of buyers) await visit("join", buyer);
  await until(async () => (await s.get(`${E}/room`)).active === 3);
  const before = await places(buyers);
  await s.stop();
  s = await s.again();
  assert.deepEqual(await places(buyers), before);

  await visit("join", "newcomer");
  await until(() => sql(s.db, "SELECT length(visitors) / 8 FROM queues") === "21");
  await s.kill();
  s = await s.again();
  assert.deepEqual(await places([...buyers, "newcomer"]), [...before, "waiting 18"]);
  await s.expect(204, "DELETE", `${E}/room`);
  await s.expect(200, "PUT", `${E}/room`, { admit_per_second: 1 });
  await s.kill();
  await (await s.again()).expect("410 not_in_queue", "POST", `${E}/queue/poll`, { buyer: "newcomer" });
});

test("a clean stop keeps live holds, less the downtime", async (t) => {
  let s = await start(t);
  const create = () => s.expect(201, "POST", `${E}/holds`, { buyer: "ann", seats: [0] }, { "Idempotency-Key": "k" });
  const kept = await create();
  const released = await s.hold([1]);
  const brief = await s.hold([2], { ttl_ms: 500 });
  await s.stop();
  await sleep(550);

  s = await s.again();
  const found = await create();
  assert.deepEqual([found.id, found.repeat], [kept.id, true]);
  assert.ok(found.ms_left <= kept.ms_left - 500);
  assert.equal(await s.states(3), "hhf");
  await s.expect(204, "DELETE", released);
  assert.equal((await s.expect(200, "POST", `${E}/holds/${kept.id}/confirm`, { payment: "a" })).buyer, "ann");
  assert.equal((await s.expect(200, "POST", `${brief}/confirm`, { payment: "b" })).late, true);
  await s.kill();
  assert.equal(await (await s.again()).states(3), "sfs");
});

test("a second server, a taken port and missing files are refused, and nothing is lost", async (t) => {
  const s = await start(t);
  await s.buy([0]);
  await s.hold([1]);
  await refusesToStart(using(s.db), 1, /in use by another holdfast-server/);
  await refusesToStart([...using(scratchFile(".db")), "--port", new URL(s.url).port], 1, /already in use/);
  await s.stop();
  await refusesToStart(using(`${scratchFile("")}/sales.db`), 1, /cannot open .*No such file/);
  await refusesToStart(using(s.db, "missing.csv"), 1, /missing\.csv/);
  assert.equal(await (await s.again()).states(3), "shf");
});

test("bad options get a message and status 2", async () => {
  const good = using(scratchFile(".db"));
  await refusesToStart([], 2, /--venue and --db are required/);
  await refusesToStart([...good, "--port", "65536"], 2, /--port takes a number/);
  await refusesToStart([...good, "--webhook", "mail"], 2, /http:/);
  await refusesToStart([...good, "--colour"], 2, /--colour/);
  const help = run(["--help"]);
  assert.equal(await help.exited, 0);
  assert.match(help.output, /^Usage/);
});
