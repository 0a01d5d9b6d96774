import assert from "node:assert/strict";
import test from "node:test";
import { PIT, idOf, rowsVenue, start, until } from "../harness.js";

const GAMES = ["one", "two", "three"];
const at = (game) => `/events/${game}`;

async function season(t, options) {
  const s = await start(t, options);
  for (const game of GAMES) await s.expect(201, "PUT", at(game));
  return s;
}

const ask = (s, expected, lines, more, headers) =>
  s.expect(expected, "POST", "/bundles", { buyer: "ann", parts: GAMES.map((event) => ({ event, ...lines })), ...more }, headers);
const holdsOf = ({ parts }) => parts.map(({ event, id }) => `${at(event)}/holds/${id}`);
const seat0 = async (s) => (await Promise.all(GAMES.map((game) => s.states(1, at(game))))).join("");
const pay = (s, expected, hold, payment = "p") => s.expect(expected, "POST", `${hold}/confirm`, { payment });

async function lapsed(s) {
  const holds = holdsOf(await ask(s, 201, { seats: [0] }, { ttl_ms: 1 }));
  await until(async () => (await seat0(s)) === "fff");
  return holds;
}

test("a season is held and paid for as one, outlasts crashes, and is then refunded by the game", async (t) => {
  let s = await season(t);
  const key = { "Idempotency-Key": "season" };
  const holds = holdsOf(await ask(s, 201, { seats: [0] }, {}, key));
  await s.expect("409 in_bundle", "PUT", holds[0], { seats: [1] });
  await s.kill();
  s = await s.again();
  assert.deepEqual(holdsOf(await ask(s, 201, { seats: [0] }, {}, key)), holds);
  const answers = await Promise.all(holds.map((hold) => pay(s, 200, hold)));
  assert.deepEqual(answers.map(({ repeat }) => repeat).sort(), [false, true, true]);
  await s.kill();
  s = await s.again();
  assert.equal(await seat0(s), "sss");
  assert.deepEqual((await ask(s, 201, { seats: [0] }, {}, key)).parts.map(({ payment }) => payment), ["p", "p", "p"]);
  await pay(s, "410 already_paid", holds[2], "another");
  await s.expect(200, "POST", `${holds[1]}/refund`);
  assert.equal(await seat0(s), "sfs");
  for (const game of GAMES) await s.expect(200, "POST", `${at(game)}/audit`);
});

test("a bundle takes every part or none, and a release or a retirement ends them all", async (t) => {
  const s = await season(t);
  await s.hold([1], {}, at("three"));
  const { event, seat } = await ask(s, "409 taken", { seats: [0, 1] });
  assert.deepEqual([event, seat, await seat0(s)], ["three", 1, "fff"]);
  await s.expect(204, "DELETE", holdsOf(await ask(s, 201, { seats: [0] }))[1]);
  assert.equal(await seat0(s), "fff");

  const [first] = holdsOf(await ask(s, 201, { seats: [0] }));
  await s.expect(204, "DELETE", at("two"));
  await pay(s, "410 retired", first);
  assert.equal(await s.states(1, at("one")), "f");
  await ask(s, "404 no_event", { seats: [0] });
  const part = { event: "one", seats: [0] };
  for (const parts of [[], [part, part], [{ event: "one" }], [{ seats: [0] }], [{ ...part, seats: [30] }]])
    await ask(s, "400 invalid", {}, { parts });
});

test("same_seats finds seats that are free in every part", async (t) => {
  const s = await season(t, { venue: rowsVenue(1, 6) });
  await s.hold([2, 3], {}, at("one"));
  await s.hold([0], {}, at("three"));
  const { parts } = await ask(s, 201, { best: [{ units: 2 }] }, { same_seats: true });
  assert.deepEqual(parts.map(({ seats }) => seats), Array(3).fill([4, 5]));
});

test("a late payment buys the whole bundle or none of it", async (t) => {
  const s = await season(t);
  const refused = await lapsed(s);
  const rival = await s.hold([0], {}, at("three"));
  assert.equal((await pay(s, "410 taken", refused[0])).event, "three");
  await s.expect(204, "DELETE", rival);
  assert.deepEqual([(await pay(s, "410 taken", refused[1])).repeat, await seat0(s)], [true, "fff"]);

  const released = holdsOf(await ask(s, 201, { seats: [0] }));
  await s.expect(204, "DELETE", released[0]);
  await s.expect("410 gone", "POST", `${released[0]}/confirm`, { payment: "q", buyer: "ann", seats: [0] });

  const holds = await lapsed(s);
  await pay(s, 200, holds[1], "r");
  for (const hold of holds) assert.deepEqual([(await s.get(hold)).late, (await pay(s, 200, hold, "r")).repeat], [true, true]);
  assert.equal(await seat0(s), "sss");
  for (const game of GAMES) await s.expect(200, "POST", `${at(game)}/audit`);
});

test("a payment that one of the events has seen for another hold buys nothing", async (t) => {
  const s = await season(t);
  await pay(s, 200, await s.hold([], { pools: [{ area: PIT, units: 1 }] }, at("three")));
  await pay(s, "409 payment_conflict", holdsOf(await ask(s, 201, { seats: [0] }))[0]);
  assert.equal(await seat0(s), "hhh");
});

test("a bundle lapses whole when an event's sale is replaced, and can still be paid for", async (t) => {
  let s = await season(t);
  const holds = holdsOf(await ask(s, 201, { seats: [0] }));
  const { entries } = await s.get("/feed");
  assert.deepEqual(entries.filter(({ kind }) => kind === "bundle").map(({ bundle }) => bundle), Array(3).fill(`one/${idOf(holds[0])}`));
  await s.expect(200, "PUT", at("two"), { hold_ttl_ms: 5000 });
  assert.equal(await seat0(s), "hhh");
  await s.expect(200, "PUT", at("two"), { buyer_limit: 4 });
  await s.kill();
  s = await s.again();
  assert.equal(await seat0(s), "fff");
  assert.equal((await pay(s, 200, holds[1])).late, true);
  assert.equal(await seat0(s), "sss");
});
