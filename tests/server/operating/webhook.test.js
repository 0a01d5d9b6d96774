import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import fs from "node:fs";
import test from "node:test";
import { HALL, idOf, preload, range, refusesToStart, scratchFile, sleep, start, until } from "../harness.js";
import { mock } from "../mocks/webhook.js";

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
  const [limited, hung, taken] = service.requests;
  assert.ok(hung.at - limited.at >= 1950, `retried after ${hung.at - limited.at} ms`);
  assert.deepEqual([hung.key, taken.key], [limited.key, limited.key]);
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

const delivered = (s, count) => until(async () => (await s.metric("webhook_deliveries_total")) === count);

test("payments go through while the webhook's DNS look-up hangs past its timeout", async (t) => {
  const service = await mock(t, accept);
  const flag = scratchFile(".flag");
  const s = await start(t, {
    env: { ...service.env, ...preload(process.env.SLOW_DNS), DNS_WAITS_WHILE: flag },
    args: ["--webhook", `http://notices.invalid:${service.port}/`, "--webhook-timeout-ms", "20"],
  });
  await s.lapse([0]);
  await until(() => fs.existsSync(flag));
  // The look-up lasts until the file is deleted, so a confirm that waited for it would never end.
  for (const seat of range(10)) {
    await sleep(20);
    await s.buy([seat]);
  }
  assert.equal(service.requests.length, 0);
  const resolver = setInterval(() => fs.rmSync(flag, { force: true }), 5);
  await until(async () => (await s.metric("webhook_failures_total")) > 0);
  await s.stop().finally(() => clearInterval(resolver));
});

test("Retry-After is obeyed on any failure, in seconds or as a date", async (t) => {
  await Promise.all([[500, () => "2"], [404, () => new Date(Date.now() + 3000).toUTCString()]].map(async ([status, when]) => {
    const service = await mock(t, (response, count) =>
      count === 1 ? response.writeHead(status, { "Retry-After": when() }).end() : accept(response));
    const s = await start(t, service);
    await s.lapse([0]);
    await delivered(s, 1);
    const [first, second] = service.requests;
    assert.ok(second.at - first.at >= 1500, `${status} was retried after ${second.at - first.at} ms`);
  }));
});

test("--webhook-per-minute spaces the notices", async (t) => {
  const service = await mock(t, accept);
  const s = await start(t, { env: service.env, args: [...service.args, "--webhook-per-minute", "300"] });
  const began = performance.now();
  await Promise.all(range(4).map((seat) => s.lapse([seat])));
  await delivered(s, 4);
  assert.ok(service.requests[3].at - began >= 590);
});

test("a redirect is followed with the same POST, and a permanent one is remembered", async (t) => {
  for (const [status, visits] of [[308, 1], [301, 1], [307, 2]]) {
    const moved = await mock(t, accept);
    const old = await mock(t, (response) => response.writeHead(status, { Location: moved.args[1] }).end());
    const s = await start(t, old);
    await Promise.all([s.lapse([0]), s.lapse([1])]);
    await delivered(s, 2);
    assert.deepEqual([old.requests.length, moved.requests.length], [visits, 2]);
    assert.deepEqual([moved.requests[0].method, moved.requests[0].text], ["POST", old.requests[0].text]);
  }
});

test("a 302, a loop of redirects and one that leaves HTTP are failures, and the notice is kept", async (t) => {
  for (const [status, location, tries] of [[302, "/login", 1], [307, "/notices", 6], [308, "ftp://127.0.0.1:PORT/", 1]]) {
    const service = await mock(t, (response, count) => {
      const Location = location.replace("PORT", service.port);
      response.writeHead(count > tries ? 200 : status, { Location, "Retry-After": "600" }).end();
    });
    const s = await start(t, service);
    await s.lapse([0]);
    await until(async () => (await s.metric("webhook_failures_total")) === 1);
    assert.deepEqual(service.requests.map(({ url }) => url), Array(tries).fill("/notices"));
    await s.stop();
    await delivered(await s.again(), 1);
  }
});

test("notices are signed as Standard Webhooks describes", async (t) => {
  const binary = Buffer.from(range(32));
  for (const [secret, key] of [["plain text", "plain text"], [`whsec_${binary.toString("base64")}`, binary]]) {
    const service = await mock(t, accept);
    const s = await start(t, { args: service.args, env: { ...service.env, HOLDFAST_WEBHOOK_SECRET: secret } });
    const began = Math.floor(Date.now() / 1000);
    await s.lapse([0], { buyer: "Zoë" });
    await delivered(s, 1);
    const { headers, text, key: id } = service.requests[0];
    const timestamp = headers["webhook-timestamp"];
    const digest = createHmac("sha256", key).update(`${id}.${timestamp}.${text}`).digest("base64");
    assert.deepEqual([headers["webhook-id"], headers["webhook-signature"]], [id, `v1,${digest}`]);
    assert.ok(timestamp >= began && timestamp <= Date.now() / 1000);
    assert.doesNotMatch(s.program.output, /not signed/);
  }
  const service = await mock(t, accept);
  const unsigned = await start(t, service);
  await until(() => /notices are not signed/.test(unsigned.program.output));
  for (const HOLDFAST_WEBHOOK_SECRET of ["", "whsec_", "whsec_*"]) {
    const args = ["--venue", HALL, "--db", scratchFile(".db"), "--port", "0", ...service.args];
    await refusesToStart(args, 1, /HOLDFAST_WEBHOOK_SECRET must be/, { HOLDFAST_WEBHOOK_SECRET });
  }
});
