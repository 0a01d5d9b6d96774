// SIGKILL under load, again and again on one database. HOLDFAST_SEED replays the buyers' choices.
import assert from "node:assert/strict";
import test from "node:test";
import { E, range, rowsVenue, seededRandom, start, until, watch } from "../harness.js";

const SEATS = 600;
const ROUNDS = 10;
const below = seededRandom();
const someSeats = () => [...new Set(range(1 + below(3)).map(() => below(SEATS)))];

// Each order maps to what it may be found as: its last acknowledged seats, or those of a change
// that was cut off. No seats stands for never sold, or refunded.
async function buyer(s, orders, progress) {
  async function attempt(hold, verb, body, after) {
    const before = orders.get(hold)?.[0] ?? [];
    orders.set(hold, [before, after]);
    const { status } = await s.send("POST", `${hold}/${verb}`, body);
    assert.ok([200, 409, 410].includes(status), `${verb} gave ${status}`);
    orders.set(hold, [status === 200 ? after : before]);
    progress[verb] += status === 200;
    return status === 200;
  }
  for (;;) {
    const seats = someSeats();
    const ttl_ms = below(4) ? 60000 : 1;
    const { status, body } = await s.send("POST", `${E}/holds`, { buyer: `b${below(50)}`, seats, ttl_ms });
    const hold = `${E}/holds/${body.id}`;
    if (status !== 201 || !(await attempt(hold, "confirm", { payment: body.id }, seats))) continue;
    const others = someSeats();
    if (below(2)) await attempt(hold, "exchange", { seats: others }, others);
    if (below(30)) await attempt(hold, "refund", {}, []);
  }
}

async function verify(s, orders) {
  const expected = Array(SEATS).fill("f");
  await Promise.all([...orders].map(async ([hold, outcomes]) => {
    const { body } = await s.send("GET", hold);
    if (body.state === "held") await s.send("DELETE", hold);
    const seats = body.state === "sold" ? body.seats : [];
    assert.ok(outcomes.some((outcome) => `${outcome}` === `${seats}`), `${hold} is [${seats}], not ${JSON.stringify(outcomes)}`);
    for (const seat of seats) {
      assert.equal(expected[seat], "f", `seat ${seat} is sold twice`);
      expected[seat] = "s";
    }
    if (seats.length) orders.set(hold, [seats]);
    else orders.delete(hold);
  }));
  assert.equal((await s.states()).replaceAll("h", "f"), expected.join(""));
  await s.expect(200, "POST", `${E}/audit`);
}

test("every acknowledged change survives, and no seat is sold twice", async (t) => {
  let s = await start(t, { venue: rowsVenue(SEATS / 20, 20) });
  const orders = new Map();
  const progress = { confirm: 0, exchange: 0, refund: 0 };
  for (let round = 0; round < ROUNDS; round++) {
    const goal = progress.confirm + 20 + below(80);
    await watch(s);
    const buyers = range(16).map(() => buyer(s, orders, progress).catch((error) => error));
    await until(() => progress.confirm >= goal);
    await s.kill();
    for (const error of await Promise.all(buyers)) assert.match(`${error.code}`, /^(ECONN|EPIPE)/, error);
    s = await s.again();
    await verify(s, orders);
  }
  assert.ok(progress.exchange > 0 && progress.refund > 0 && orders.size > 0);
});
