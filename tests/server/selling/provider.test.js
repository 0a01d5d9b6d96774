// A payment provider that sends each notice several times, out of order and often too late, to a
// shop that passes it on. The server is killed meanwhile. HOLDFAST_SEED replays the choices.
import assert from "node:assert/strict";
import http from "node:http";
import test from "node:test";
import { E, range, rowsVenue, seededRandom, sleep, sql, start, until } from "../harness.js";

const SEATS = 60;
const below = seededRandom();

// It answers the provider with 500 unless the server has decided, so that the notice comes again.
async function startShop(t, ticketServer) {
  const shop = { verdicts: new Map() };
  const listener = http.createServer(async (request, response) => {
    const { payment, hold, seats, buyer } = Object.fromEntries(new URL(request.url, "http://shop").searchParams);
    const { status, body } = await ticketServer()
      .send("POST", `${hold}/confirm`, { payment, buyer, seats: JSON.parse(seats) })
      .catch((error) => (/^(ECONN|EPIPE)/.test(error.code) ? { status: 503 } : Promise.reject(error)));
    if (status !== 503) shop.verdicts.set(payment, [...(shop.verdicts.get(payment) ?? []), { ...body, status }]);
    response.writeHead(status === 503 ? 500 : 204).end();
  });
  await new Promise((resolve) => listener.listen(0, "127.0.0.1", resolve));
  t.after(() => listener.close().closeAllConnections());
  return Object.assign(shop, { url: `http://127.0.0.1:${listener.address().port}` });
}

async function deliver(shop, notice) {
  await sleep(below(400));
  while (!(await fetch(`${shop.url}/?${new URLSearchParams(notice)}`, { method: "POST" })).ok) await sleep(20);
}

test("late and repeated notices, across a kill, give each payment one verdict and each seat one buyer", async (t) => {
  let s = await start(t, { venue: rowsVenue(SEATS / 20, 20) });
  const shop = await startShop(t, () => s);
  const notices = [];
  for (const i of range(90)) {
    const [buyer, seats] = [`buyer-${i}`, [i % SEATS]];
    const hold = await s[i < 45 ? "lapse" : "hold"](seats, { buyer });
    const notice = { hold, buyer, seats: JSON.stringify(seats) };
    notices.push({ ...notice, payment: `pay-${i}` });
    if (i % 9 === 0) notices.push({ ...notice, payment: `again-${i}` });
  }
  const deliveries = notices.flatMap((notice) => range(3).map(() => deliver(shop, notice)));
  await until(() => shop.verdicts.size >= 20);
  await s.kill();
  s = await s.again();
  await Promise.all(deliveries);

  const owners = new Map();
  for (const { payment, seats } of notices) {
    const verdicts = shop.verdicts.get(payment);
    assert.equal(verdicts.length, 3);
    assert.equal(new Set(verdicts.map((v) => `${v.status} ${v.code ?? v.id}`)).size, 1, `${payment} has two verdicts`);
    assert.ok(verdicts.filter((verdict) => !verdict.repeat).length <= 1, `${payment} was new twice`);
    assert.ok([200, 410].includes(verdicts[0].status));
    if (verdicts[0].status === 410) continue;
    assert.ok(!owners.has(seats), `${seats} was sold twice`);
    owners.set(seats, verdicts[0]);
  }
  assert.equal(owners.size, SEATS, "a paying buyer was refused a free seat");
  assert.deepEqual(new Set([...owners.values()].map((order) => order.late)), new Set([true, false]));
  assert.equal((await s.expect(200, "POST", `${E}/audit`)).sold, SEATS);
  assert.equal(sql(s.db, "SELECT count(*), sum(refusal IS NULL) FROM payments"), `${notices.length}|${SEATS}`);
});

test("every hold that lapses in downtime gets its notice", async (t) => {
  let s = await start(t, { venue: rowsVenue(10, 20) });
  const holds = await Promise.all(range(200).map((seat) => s.hold([seat], { buyer: `b${seat}`, ttl_ms: 1000 })));
  await s.stop();
  await sleep(1000);
  s = await s.again();
  assert.equal(sql(s.db, "SELECT count(DISTINCT buyer) FROM outbox"), "200");
  assert.equal((await s.expect(200, "POST", `${holds[199]}/confirm`, { payment: "p" })).buyer, "b199");
});

test("week-old notices are deleted, but not those that the webhook is still owed", async (t) => {
  const first = await start(t);
  await first.stop();
  sql(first.db, `WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 600) INSERT INTO outbox
    SELECT NULL, 'default', i, 'expired', 'ann', 1, '{}', 0, iif(i > 300, 'delivered', 'pending') FROM n`);
  const silent = http.createServer(() => {});
  await new Promise((resolve) => silent.listen(0, "127.0.0.1", resolve));
  t.after(() => silent.close().closeAllConnections());
  const left = () => sql(first.db, "SELECT count(*), total(state = 'pending') FROM outbox");
  const s = await first.again({ args: ["--webhook", `http://127.0.0.1:${silent.address().port}/`], env: { no_proxy: "*" } });
  await until(() => left() === "300|300.0");
  await s.stop();
  await first.again();
  await until(() => left() === "0|0.0");
});
