import assert from "node:assert/strict";
import http from "node:http";
import test from "node:test";
import { range, start, until } from "./harness.js";

// A mail service on loopback. `answer` may leave a response hanging.
async function mock(t, answer) {
  const service = { requests: [], answer };
  const listener = http.createServer((request, response) => {
    let text = "";
    request.on("data", (piece) => (text += piece)).on("end", () => {
      service.requests.push({ ...JSON.parse(text), key: request.headers["idempotency-key"], at: performance.now(), response });
      service.answer(response, service.requests.length);
    });
  });
  await new Promise((resolve) => listener.listen(0, "127.0.0.1", resolve));
  t.after(() => {
    listener.close();
    listener.closeAllConnections();
  });
  service.args = ["--webhook", `http://127.0.0.1:${listener.address().port}/notices`];
  service.env = { no_proxy: "127.0.0.1" };
  return service;
}

const idOf = (hold) => hold.split("/").at(-1);
const accept = (response) => response.end();

test("while the webhook hangs, seats return and payments go through", async (t) => {
  const service = await mock(t, () => {});
  const s = await start(t, { env: service.env, args: [...service.args, "--webhook-timeout-ms", "600000"] });
  const first = await s.lapse([0], { buyer: "ann@example.org" });
  await until(() => service.requests.length === 1);
  const { kind, event, hold, buyer, seats, key } = service.requests[0];
  assert.deepEqual([kind, event, hold, buyer, seats], ["expired", "default", idOf(first), "ann@example.org", [0]]);
  assert.equal(key, `default:${hold}:expired`);

  const paidLate = await s.lapse([1]);
  const others = await Promise.all(range(20, 2).map((seat) => s.lapse([seat])));
  await s.buy([0, 2, 3]);
  await s.expect(200, "POST", `${paidLate}/confirm`, { payment: "late" });
  assert.deepEqual(await s.counts(), [31, 0, 4]);
  assert.equal(service.requests.length, 1);

  service.answer = accept;
  accept(service.requests[0].response);
  await until(async () => (await s.metric("webhook_deliveries_total")) === 21);
  assert.deepEqual(service.requests.map((request) => request.hold).sort(), [first, ...others].map(idOf).sort());
});

test("a 429 is obeyed and a timeout is retried, with the same key", async (t) => {
  const service = await mock(t, (response, count) => {
    if (count === 1) response.writeHead(429, { "Retry-After": "2" }).end();
    else if (count > 2) accept(response);
  });
  const s = await start(t, { env: service.env, args: [...service.args, "--webhook-timeout-ms", "1500"] });
  await s.lapse([0]);
  await until(() => service.requests.length === 1);
  await s.buy([0]);
  await until(async () => (await s.metric("webhook_deliveries_total")) === 1);
  const [limited, hung, delivered] = service.requests;
  assert.ok(hung.at - limited.at >= 1950, `retried after ${hung.at - limited.at} ms`);
  assert.deepEqual([hung.key, delivered.key], [limited.key, limited.key]);
});

test("a notice outlasts a crash, and a rejected one does not block the rest", async (t) => {
  const service = await mock(t, () => {});
  let s = await start(t, service);
  const [rejected, accepted] = [await s.lapse([0]), await s.lapse([1])];
  await s.expect(410, "POST", "/events/default/holds/1/confirm", { payment: "collects the notices" });
  await until(() => service.requests.length > 0);
  await s.kill();
  service.requests.length = 0;
  service.answer = (response, count) => response.writeHead(count === 1 ? 400 : 200).end();
  s = await s.again();
  await until(async () => (await s.metric("webhook_deliveries_total")) === 1);
  await s.stop();
  s = await s.again();
  const last = await s.lapse([2]);
  await until(async () => (await s.metric("webhook_deliveries_total")) === 1);
  assert.deepEqual(service.requests.map((request) => request.hold), [rejected, accepted, last].map(idOf));
});
