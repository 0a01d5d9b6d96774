import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { E, G, HALL, PIT, preload, range, scratchFile, sql, start, until, watch } from "../harness.js";
import { mock } from "../mocks/webhook.js";

const pit = (units) => ({ pools: [{ area: PIT, units }] });
const join = (who, expected, body, headers) => who.expect(expected, "POST", `${G}/waiting`, body, headers);
const offerTo = (who, query = "") => until(async () => (await who.get(`${G}/waiting${query}`)).offers[0]);

async function soldOut(t, settings, options) {
  const s = await start(t, options);
  await s.expect(201, "PUT", G, { max_waiting_lists: 8, ...settings });
  return { s, order: await s.buy([], pit(5), G) };
}

test("stock that comes back is offered in turn, and each offer is announced once", async (t) => {
  const service = await mock(t);
  const { s, order } = await soldOut(t, {}, service);
  const [ann, passerBy] = [await s.browser(), await s.browser()];
  const [viewer, other] = [await watch(s, G, ann.headers), await watch(s, G, passerBy.headers)];
  const entry = await join(ann, 201, pit(2));
  assert.deepEqual([entry.place, (await join(s, 201, { buyer: "bob", ...pit(2) })).place], [1, 2]);
  assert.deepEqual([(await ann.get(`${G}/me`)).carts, (await ann.get(`${G}/holds/${entry.id}`)).state], [[], "waiting"]);

  await s.expect(200, "POST", `${order}/refund`, pit(2));
  await passerBy.expect(409, "POST", `${G}/holds`, pit(1));
  const offer = await offerTo(ann);
  assert.deepEqual([offer.entry, (await ann.get(`${G}/me`)).carts[0].id], [entry.id, offer.id]);
  const offersSeen = ({ messages }) => messages.filter(({ kind }) => kind === "offer").map(({ id }) => id);
  await until(() => offersSeen(viewer).length > 0);

  await ann.expect(204, "DELETE", `${G}/holds/${offer.id}`);
  const next = await offerTo(s, "?buyer=bob");
  assert.equal((await s.expect(200, "POST", `${G}/holds/${next.id}/confirm`, { payment: "p" })).buyer, "bob");
  await s.expect(204, "DELETE", G);
  await until(() => service.requests.length >= 2 && viewer.ended && other.ended);
  assert.deepEqual(service.requests.map(({ kind, hold, buyer }) => [kind, hold, buyer]), [
    ["offered", offer.id, ann.buyer],
    ["offered", next.id, "bob"],
  ]);
  assert.deepEqual([service.requests[0].entry, service.requests[0].pools[0].units], [entry.id, 2]);
  assert.deepEqual([offersSeen(viewer), offersSeen(other)], [[offer.id], []]);
});

test("an offer that lapses goes to the next party, with no request to prompt it", async (t) => {
  const service = await mock(t);
  const { s } = await soldOut(t, { offer_ttl_ms: 30 }, service);
  for (const buyer of ["ann", "bob"]) await join(s, 201, { buyer, ...pit(1) });
  await s.expect(200, "POST", `${G}/limits/add`, { scope: "area", id: PIT, units: 1 });
  await until(() => service.requests.length === 4);
  const told = (kind) => service.requests.filter((notice) => notice.kind === kind).map(({ buyer }) => buyer);
  assert.deepEqual([told("offered"), told("expired")], [["ann", "bob"], ["ann", "bob"]]);
  await s.hold([], pit(1), G);
});

test("entries and offers outlast a crash, and no offer is made again", async (t) => {
  const { s: first, order } = await soldOut(t, { offer_ttl_ms: 600000 });
  for (const buyer of ["ann", "bob"]) await join(first, 201, { buyer, ...pit(1) });
  await first.expect(200, "POST", `${order}/refund`, pit(1));
  const { id } = await offerTo(first);
  await first.get(order); // which waits for the offer's commit
  await first.kill();
  const s = await first.again();
  const { entries, offers } = await s.get(`${G}/waiting`);
  assert.deepEqual([entries.map(({ buyer }) => buyer), offers.map((offer) => [offer.id, offer.buyer])], [["bob"], [[id, "ann"]]]);
  await s.expect(200, "POST", `${order}/refund`, pit(1));
  assert.ok((await offerTo(s, "?buyer=bob")).ms_left <= 600000);
  await s.stop();
  assert.equal(sql(s.db, "SELECT group_concat(buyer) FROM outbox WHERE kind = 'offered'"), "ann,bob");
});

test("a strict list saves stock up for its first party", async (t) => {
  const { s, order } = await soldOut(t, { strict_waiting: true });
  await join(s, 201, { buyer: "ann", ...pit(3) });
  await join(s, 201, { buyer: "bob", ...pit(1) });
  await s.expect(200, "POST", `${order}/refund`, pit(1));
  const { scope, scope_id } = await s.expect("409 kept_for_waiting", "POST", `${G}/holds`, { buyer: "cy", ...pit(1) });
  assert.deepEqual([scope, scope_id], ["area", PIT]);
  await s.expect(200, "POST", `${order}/refund`, pit(2));
  assert.equal((await offerTo(s)).buyer, "ann");
});

test("the back end reads the list in pages, and a browser only its own entries", async (t) => {
  const { s } = await soldOut(t);
  const [ann, bob] = [await s.browser(), await s.browser()];
  for (const buyer of range(4)) await join(s, 201, { buyer: `${buyer}`, ...pit(1) });
  const { id } = await join(ann, 201, pit(2));
  const first = await s.get(`${G}/waiting?limit=3`);
  const last = await s.get(`${G}/waiting?limit=3&after=${first.next}`);
  assert.deepEqual([...first.entries, ...last.entries].map(({ buyer, place }) => `${place} ${buyer}`),
    ["1 0", "2 1", "3 2", "4 3", `5 ${ann.buyer}`]);
  assert.deepEqual([first.waiting, last.next], [5, undefined]);

  assert.deepEqual(await bob.get(`${G}/waiting`), { entries: [], offers: [] });
  await bob.expect("403 not_yours", "GET", `${G}/waiting?buyer=0`);
  await bob.expect("403 not_yours", "DELETE", `${G}/holds/${id}`);
  await s.expect(204, "DELETE", `${G}/holds/${first.entries[0].id}`);
  assert.deepEqual((await ann.get(`${G}/waiting`)).entries.map(({ place, pools }) => [place, pools[0].units]), [[4, 2]]);
  const month = 30 * 86400000;
  assert.ok((await s.expect(200, "POST", `${G}/holds/${id}/renew`, { ttl_ms: month })).ms_left > month / 2);
});

test("a browser's entries are bound as its carts are", async (t) => {
  const { s } = await soldOut(t, { tariffs: [[], []], back_end_tariffs: [1], browser_carts: 2, browser_limit: 4 });
  const [ann, key] = [await s.browser(), { "Idempotency-Key": "k" }];
  const { id } = await join(ann, 201, pit(1), key);
  await join(ann, "409 already_waiting", pit(1));
  await join(ann, "409 over_limit", pit(4));
  await join(ann, "403 restricted_tariff", { pools: [{ area: PIT, units: 1, tariff: 1 }] });
  await join(ann, 201, pit(2));
  await join(ann, "409 too_many_carts", { best: [{ units: 1 }] });
  assert.equal((await join(ann, 201, pit(1), key)).id, id);
  for (const bad of [{}, { ...pit(1), best: [{ units: 1 }] }, { ...pit(1), ttl_ms: 5 }, pit(65536)]) await join(ann, "400 invalid", bad);
  await ann.expect("409 no_waiting_list", "POST", `${E}/waiting`, pit(1));
  await s.expect(200, "PUT", `${G}/room`, { admit_per_second: 1, paused: true });
  await join(await s.browser(), "403 not_admitted", pit(1));
});

test("a party that is refused a place costs no memory", async (t) => {
  const { s } = await soldOut(t, { max_waiting_lists: 1 });
  await join(s, 201, { buyer: "ann", ...pit(2) });
  await join(s, "503 full", { buyer: "bob", ...pit(3) });
  assert.equal(await s.metric("buyer_names"), 1);
});

// A clock for the server that the test moves on by hours, over which buyers' names are forgotten.
function leapingClock() {
  const file = scratchFile(".shift");
  fs.writeFileSync(file, "");
  return {
    env: { ...preload(process.env.SHIFTED_CLOCK), CLOCK_SHIFT: file },
    // A leap ends the open connections as idle. The audit makes the writer thread catch up.
    goToHour(s, hour) {
      s.agent.destroy();
      fs.truncateSync(file, hour * 3600);
      return until(() => s.expect(200, "POST", `${E}/audit`).catch(() => false));
    },
  };
}

// Old names are forgotten as new ones come, in each part of their table by itself.
async function crowd(s, name) {
  await s.expect(204, "PUT", `${E}/limits`, { scope: "area", id: PIT, limit: null });
  for (const i of range(500)) await s.hold([], { buyer: `${name}${i}`, ...pit(1) });
}

test("an offer that follows a long wait is sold under its buyer's name a day later", async (t) => {
  const { env, goToHour } = leapingClock();
  const { s, order } = await soldOut(t, { max_lifetime_ms: 24 * 3600000 }, { env });
  await join(s, 201, { buyer: "ann", ...pit(2) });
  await goToHour(s, 24);
  await goToHour(s, 26);
  await crowd(s, "early");
  await goToHour(s, 36);
  await s.expect(200, "POST", `${order}/refund`);
  const { id } = await offerTo(s, "?buyer=ann");
  await goToHour(s, 52);
  await crowd(s, "late");
  const sold = await s.expect(200, "POST", `${G}/holds/${id}/confirm`, { payment: "p" });
  assert.deepEqual([sold.buyer, sold.late], ["ann", false]);
});

test("an event that stays closed for days keeps the names of its parties and its carts", async (t) => {
  const { env, goToHour } = leapingClock();
  const map = scratchFile(".csv");
  fs.copyFileSync(HALL, map);
  const settings = { max_waiting_lists: 8, venue: path.basename(map) };
  let { s } = await soldOut(t, settings, { env, args: ["--venues", path.dirname(map)] });
  await join(s, 201, { buyer: "ann", ...pit(2) });
  const cart = await s.hold([0], { buyer: "bob" }, G);
  await s.stop();
  fs.rmSync(map);
  s = await s.again();
  for (const hour of [13, 26, 39, 52]) {
    await goToHour(s, hour);
    if (hour % 26 === 0) await crowd(s, `hour${hour}-`);
  }
  fs.copyFileSync(HALL, map);
  await s.expect(201, "PUT", G, settings);
  const sold = await s.expect(200, "POST", `${cart}/confirm`, { payment: "p" });
  assert.deepEqual([(await s.get(`${G}/waiting`)).entries[0].buyer, sold.buyer, sold.late], ["ann", "bob", true]);
});
