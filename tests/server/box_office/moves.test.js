import assert from "node:assert/strict";
import test from "node:test";
import { E, G, PIT, changes, idOf, range, seededRandom, start, until } from "../harness.js";
import { mock } from "../mocks/webhook.js";

const move = (s, expected, moves, more, headers) => s.expect(expected, "POST", `${E}/moves`, { moves, ...more }, headers);
const ordersOf = async (s, buyer) => (await s.get(`${E}/orders?buyer=${buyer}`)).orders;

test("a transfer makes an order for the friend, once", async (t) => {
  const s = await start(t);
  const order = await s.buy([0, 1], { buyer: "ann", pools: [{ area: PIT, units: 5 }] });
  const moves = [{ from: idOf(order), revision: 1, seats: [1], pools: [{ area: PIT, units: 2 }], buyer: "bob" }];
  const key = { "Idempotency-Key": "gift" };
  const { holds } = await move(s, 200, moves, {}, key);
  assert.deepEqual(await move(s, 200, moves, {}, key), { holds, repeat: true });
  await move(s, "409 changed", moves);

  const [[ann], [bob]] = [await ordersOf(s, "ann"), await ordersOf(s, "bob")];
  assert.deepEqual([changes(ann), ann.history[1].other], [["sold +0 +1 +5x2", "passed_on -1 -2x2"], bob.id]);
  assert.deepEqual([changes(bob), bob.history[0].other, bob.id], [["received +1 +2x2"], ann.id, holds[0].id]);
  assert.equal((await s.get(`${E}/orders?seat=1`)).orders[0].buyer, "bob");

  await move(s, 200, [{ from: ann.id, into: bob.id }]);
  assert.deepEqual((await s.get(`${E}/holds/${bob.id}`)).pools, [{ area: PIT, units: 5, tariff: 0 }]);
  assert.equal((await s.expect(200, "POST", `${order}/confirm`, { payment: order })).state, "passed_on");
  await s.expect("410 passed_on", "POST", `${order}/refund`);
  await move(s, "410 passed_on", [{ from: bob.id, into: ann.id }]);
  await s.expect(200, "POST", `${E}/audit`);
  await s.expect(200, "POST", `${E}/holds/${bob.id}/refund`);
  assert.deepEqual(await s.counts(), [35, 0, 0]);
});

test("a trade happens whole or not at all, and limits bind its net result", async (t) => {
  const s = await start(t, { args: ["--buyer-limit", "1"] });
  const late = await s.lapse([0], { buyer: "ann" });
  await s.expect(200, "POST", `${late}/confirm`, { payment: "late" });
  const [ann, bob] = [idOf(late), idOf(await s.buy([1], { buyer: "bob" }))];
  await move(s, "409 over_limit", [{ from: ann, into: bob }]);
  await move(s, "409 not_in_order", [{ from: ann, into: bob }, { from: bob, seats: [0], into: ann }]);
  const { holds } = await move(s, 200, [{ from: ann, into: bob }, { from: bob, into: ann }]);
  assert.deepEqual(holds.map(({ id, seats, revision }) => [id, seats, revision]), [[bob, [0], 2], [ann, [1], 2]]);
  assert.deepEqual(changes((await ordersOf(s, "ann"))[0]), ["sold +0", "passed_on -0", "received +1"]);
  await move(s, 200, [{ from: ann, into: bob }], { ignore_buyer_limit: true });
  await s.expect(200, "POST", `${E}/audit`);
});

test("carts split and merge too, but not with orders, and bad moves are refused", async (t) => {
  const s = await start(t);
  const [from, order] = [idOf(await s.hold([0, 1])), idOf(await s.buy([2]))];
  const [cart] = (await move(s, 200, [{ from, seats: [1], buyer: "bob" }])).holds;
  assert.deepEqual([cart.state, cart.buyer, cart.seats], ["held", "bob", [1]]);
  await move(s, "409 cannot_move", [{ from, into: order }]);
  await move(s, "409 cannot_move", [{ from, into: from }]);
  await move(s, "410 gone", [{ from: "7", buyer: "bob" }]);
  const good = { from, buyer: "bob" };
  for (const bad of [[], Array(9).fill(good), [{ from }], [{ ...good, into: order }], [{ ...good, from: 1 }], [{ ...good, seats: [] }]])
    await move(s, "400 invalid", bad);
  assert.deepEqual((await move(s, 200, [{ from, into: cart.id }])).holds[0].seats.sort(), [0, 1]);
  assert.equal((await s.expect(200, "POST", `${E}/holds/${cart.id}/confirm`, { payment: "p" })).buyer, "bob");
});

// An order's history, played from the start, gives what it has.
function replay({ history }) {
  const seats = new Set();
  for (const { added, removed } of history) {
    for (const seat of removed.seats) assert.ok(seats.delete(seat));
    for (const seat of added.seats) seats.add(seat);
  }
  return [...seats].sort();
}

test("moves that race refunds and a kill leave every order as its history says", async (t) => {
  const below = seededRandom();
  let s = await start(t);
  for (const first of range(5)) await s.buy(range(6, 6 * first));
  const acknowledged = [];
  const holderOf = async (seat) => (await s.get(`${E}/orders?seat=${seat}`)).orders[0]?.id;
  async function act() {
    const seat = below(30);
    const [from, into] = [await holderOf(seat), await holderOf(below(30))];
    if (!from || !into) return;
    const give = { from, seats: [seat] };
    const moves = [[{ ...give, into }], [{ ...give, buyer: "42" }], [{ ...give, into }, { from: into, into: from }]][below(3)];
    const [{ status, body }] = await Promise.all([
      s.send("POST", `${E}/moves`, { moves }),
      seat % 2 && s.send("POST", `${E}/holds/${from}/refund`, { seats: [seat] }),
    ]);
    assert.ok([200, 409, 410].includes(status), JSON.stringify(body));
    if (status === 200) acknowledged.push(...body.holds);
  }
  const ends = range(6).map(async () => {
    for (;;) await act();
  }).map((client) => client.catch((error) => error));
  await Promise.race([...ends, until(() => acknowledged.length >= 60)]);
  await s.kill();
  for (const error of await Promise.all(ends)) assert.match(error.code, /ECONN|EPIPE/, error);

  s = await s.again();
  const { orders, next } = await s.get(`${E}/orders?buyer=42&limit=200`);
  assert.equal(next, undefined);
  for (const order of orders) assert.deepEqual(replay(order), order.state === "sold" ? order.seats.sort() : []);
  for (const { id, revision } of acknowledged) assert.ok(orders.find((order) => order.id === id).revision >= revision);
  await s.expect(200, "POST", `${E}/audit`);
});

const use = (who, expected, verb, { code }) => who.expect(expected, "POST", `${G}/passes/${verb}`, { code });

async function withTickets(t, options) {
  const s = await start(t, options);
  await s.expect(201, "PUT", G, { browser_transfers: true, buyer_limit: 3 });
  const [ann, bob, cy] = await Promise.all(range(3).map(() => s.browser()));
  const order = await s.buy([0, 1, 2], { buyer: ann.buyer }, G);
  const offer = (expected, seats) => ann.expect(expected, "POST", `${order}/passes`, { seats });
  return { s, ann, bob, cy, order, offer };
}

test("a browser passes tickets on with codes that work once, and the back end is told", async (t) => {
  const service = await mock(t);
  const { s, ann, bob, cy, order, offer } = await withTickets(t, service);
  const [first, second] = [await offer(201, [1]), await offer(201, [2])];
  await offer("409 already_offered", [0, 1]);
  await offer("409 not_in_order", [5]);
  assert.deepEqual(await use(bob, 200, "preview", first), { ...first, own: false });
  await use(ann, "409 own_pass", "claim", first);

  const answers = await Promise.all([bob, cy].map((who) => who.send("POST", `${G}/passes/claim`, { code: first.code })));
  assert.deepEqual(answers.map(({ status }) => status).sort(), [200, 410]);
  const [winner, loser] = answers[0].status === 200 ? [bob, cy] : [cy, bob];
  const claimed = await use(winner, 200, "claim", first);
  assert.deepEqual([claimed.seats, claimed.buyer, claimed.repeat], [[1], winner.buyer, true]);
  await use(ann, "410 claimed", "withdraw", first);
  const [left] = (await ann.get(`${G}/orders`)).orders;
  assert.deepEqual([left.seats, left.passes], [[0, 2], [second]]);
  await use(loser, 200, "claim", second);

  await until(() => service.requests.length === 2);
  const { kind, hold, from, buyer, seats } = service.requests[0];
  assert.deepEqual([kind, hold, from, buyer, seats], ["claimed", claimed.id, idOf(order), winner.buyer, [1]]);
  await s.expect(200, "POST", `${G}/audit`);
});

test("a pass is the owner's to make and withdraw, and any other change to the order voids it", async (t) => {
  const { s, ann, bob, order, offer } = await withTickets(t, { env: { HOLDFAST_READ_TOKEN: "reader" } });
  await bob.expect("403 not_yours", "POST", `${order}/passes`);
  await ann.expect("403 no_transfers", "POST", `${await s.buy([0], { buyer: ann.buyer })}/passes`);
  const whole = await offer(201);
  const seen = await s.as({ Authorization: "Bearer reader" }).get(`${G}/orders?seat=0`);
  assert.deepEqual([whole.seats, seen.orders[0].passes], [[0, 1, 2], undefined]);
  await s.hold([9], { buyer: bob.buyer }, G);
  await use(bob, "409 over_limit", "claim", whole);
  await use(bob, "403 not_yours", "withdraw", whole);
  await use(ann, 204, "withdraw", whole);
  await use(bob, "410 no_pass", "claim", whole);

  const part = await offer(201, [0]);
  await s.expect(200, "POST", `${order}/refund`, { seats: [2] });
  await use(bob, "410 no_pass", "claim", part);
  await use(bob, 200, "claim", await offer(201, [0]));
});
