import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import test from "node:test";
import { E, HALL, TOKEN, exchange, openapi, range, refusesToStart, scratchFile, start, statuses, until } from "../harness.js";

const env = { HOLDFAST_READ_TOKEN: "read-token" };
const READER = { Authorization: "Bearer read-token" };

test("the read-only token reads what the back end does, and changes nothing", async (t) => {
  const s = await start(t, { env, args: ["--demo"] });
  const [reader, order] = [s.as(READER), await s.buy([0])];
  assert.equal((await reader.get(order)).state, "sold");
  await reader.expect("404 no_room", "GET", `${E}/room`);
  let refused = 0;
  for (const [template, item] of Object.entries(openapi.paths))
    for (const method of ["post", "put", "delete"].filter((name) => item[name]?.security.length)) {
      const route = template.replace("/events/{event}/holds/{id}", order).replace("{event}", "default");
      await reader.expect("403 read_only", method.toUpperCase(), route);
      refused++;
    }
  assert.ok(refused > 15);
  assert.deepEqual(await s.counts(), [34, 0, 1]);
  await (await start(t)).as(READER).expect(401, "GET", order);
});

test("a read-only token that is empty, or is the other token, is refused", async () => {
  const args = ["--venue", HALL, "--db", scratchFile(".db"), "--port", "0"];
  await refusesToStart(args, 2, /READ_TOKEN is empty/, { HOLDFAST_READ_TOKEN: "" });
  await refusesToStart(args, 2, /must differ/, { HOLDFAST_READ_TOKEN: TOKEN });
});

test("--private-metrics asks for either token", async (t) => {
  const s = await start(t, { env, args: ["--private-metrics"] });
  await s.as({}).expect("401 unauthorized", "GET", "/metrics");
  await (await s.browser()).expect("403 back_end_only", "GET", "/metrics");
  for (const client of [s, s.as(READER)]) assert.match(await client.get("/metrics"), /holdfast_units/);
  await s.as({}).get("/healthz");
});

test("the request log has a line for each answer, and no secrets", async (t) => {
  const log = scratchFile(".log");
  const s = await start(t, { env, args: ["--request-log", log] });
  const ann = await s.browser();
  const cart = await ann.hold([0]);
  await s.expect(200, "POST", `${cart}/confirm`, { payment: "hush" });
  await s.as(READER).get(`${cart}?hush`);
  await exchange(s, 'GET /"\\ HTTP/1.1\r\nHost: a\r\n\r\nnonsense\r\n\r\n');
  await s.stop();
  const text = fs.readFileSync(log, "utf8");
  const lines = text.trimEnd().split("\n").map((line) => JSON.parse(line));
  assert.deepEqual(lines.map(({ caller, method, path, status }) => [caller, method, path, status]), [
    [undefined, "POST", "/session", 200],
    [ann.buyer, "POST", `${E}/holds`, 201],
    ["back_end", "POST", `${cart}/confirm`, 200],
    ["read_only", "GET", cart, 200],
    [undefined, "GET", '/"\\', 404],
    [undefined, undefined, undefined, 501],
  ]);
  assert.ok(lines.every(({ peer, at_ms }) => peer === "127.0.0.1" && at_ms > 0));
  assert.doesNotMatch(text, /hush|token|holdfast=/);
  assert.equal(fs.statSync(log).mode & 0o777, 0o600);
  await refusesToStart(["--venue", HALL, "--db", s.db, "--port", "0", "--request-log", `${log}/x`], 1, /cannot open/);
});

test("a request log that nobody reads delays no answer", async (t) => {
  const pipe = scratchFile(".pipe");
  execFileSync("mkfifo", [pipe]);
  const unread = fs.openSync(pipe, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
  const s = await start(t, { args: ["--request-log", pipe] });
  // Their lines are several times what a pipe holds.
  const requests = range(1000).map(() => `GET /${"a".repeat(190)} HTTP/1.1\r\nHost: a\r\n\r\n`);
  assert.equal(statuses(await exchange(s, requests.join(""))).length, 1000);
  await s.buy([0]);
  fs.closeSync(unread);
  await until(() => /request log cannot be written/.test(s.program.output));
  await s.buy([1]);
});
