import assert from "node:assert/strict";
import test from "node:test";
import { E, PIT, range, rowsVenue, start } from "../harness.js";

async function readOn(s, next = { from: 1, skip: 0 }) {
  const entries = [];
  for (;;) {
    const page = await s.get(`/feed?from=${next.from}&skip=${next.skip}`);
    entries.push(...page.entries);
    next = page.next;
    if (next.from > page.last_batch) return { entries, next };
  }
}

test("the feed tells each change once, and goes on from its number after a kill", async (t) => {
  let s = await start(t);
  const order = await s.buy([0, 1], { buyer: "ann" });
  const first = await readOn(s);
  assert.deepEqual(first.entries.map(({ kind, event, hold, buyer, sold, seats }) => [kind, `/events/${event}/holds/${hold}`, buyer, sold, seats]),
    [["hold", order, "ann", false, [0, 1]], ["confirm", order, "ann", true, [0, 1]]]);
  await s.expect(200, "POST", `${order}/refund`, { seats: [0] });
  await s.expect(200, "POST", `${order}/refund`);
  const late = await s.lapse([2]);
  await s.expect(200, "POST", `${late}/confirm`, { payment: "late" });
  await s.expect(204, "POST", `${E}/block`, { seats: [9] });
  await s.expect(204, "PUT", `${E}/limits`, { scope: "area", id: PIT, limit: 3 });
  await s.kill();

  s = await s.again();
  const { entries, next } = await readOn(s, first.next);
  assert.deepEqual(entries.map((e) => `${e.kind} ${e.seats ?? e.seat ?? e.limit}`),
    ["change 1", "refund 1", "hold 2", "expire 2", "hold 2", "block 9", "limit 3"]);
  assert.deepEqual([`${E}/holds/${entries[4].hold}`, entries[4].sold], [late, true]);
  assert.deepEqual((await readOn(s, next)).entries, []);
  await s.expect("409 ahead", "GET", `/feed?from=${next.from + 1}`);
  for (const query of ["from=0", "from=x", "skip=-1"]) await s.expect("400 invalid", "GET", `/feed?${query}`);
});

test("a long batch comes in pages", async (t) => {
  const s = await start(t, { venue: rowsVenue(30, 40) });
  await s.expect(204, "POST", `${E}/block`, { seats: range(1200) });
  assert.deepEqual((await s.get("/feed")).next, { from: 1, skip: 500 });
  assert.deepEqual((await readOn(s)).entries.map((entry) => entry.seat).sort((a, b) => a - b), range(1200));
});

test("batches past the size to keep are gone", async (t) => {
  const s = await start(t, { venue: rowsVenue(250, 40), args: ["--feed-mib", "0"] });
  for (let round = 0; (await s.send("GET", "/feed?from=1")).status === 200; round++) {
    assert.ok(round < 500, "no checkpoint came");
    await s.expect(204, "POST", `${E}/${round % 2 ? "unblock" : "block"}`, { seats: range(10000) });
  }
  await s.expect("410 gone", "GET", "/feed?from=1");
  assert.ok((await s.get("/feed")).next.from > 1);
});
