import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { E, TOKEN, converse, range, rowsVenue, scratchFile, start, until, watch } from "../harness.js";

const post = (route, body) =>
  `POST ${route} HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer ${TOKEN}\r\nContent-Length: ${body.length}\r\n\r\n${body}`;

test("large bodies and headers are refused", async (t) => {
  const s = await start(t);
  await s.expect("413 too_large", "POST", `${E}/holds`, " ".repeat(65537));
  const body = converse(s, `POST ${E}/holds HTTP/1.1\r\nHost: a\r\nContent-Length: 999999999\r\n\r\n`);
  const header = converse(s, `GET /healthz HTTP/1.1\r\nHost: a\r\nX: ${"x".repeat(17000)}\r\n\r\n`);
  await until(() => body.closed && header.closed);
  assert.match(body.heard, /^HTTP\/1.1 413/);
  assert.match(header.heard, /^HTTP\/1.1 431/);
});

test("silent and trickling clients are closed, and a quiet stream is not", async (t) => {
  const s = await start(t, { args: ["--idle-ms", "1000"] });
  const viewer = await watch(s);
  const [silent, trickling] = [converse(s, ""), converse(s, "GET /healthz HTTP/1.1\r\nHost: a\r\nX: ")];
  await until(() => (trickling.socket.write("x"), silent.closed && trickling.closed));
  await s.hold([0]);
  await until(() => viewer.messages.length === 2);
});

test("connections are capped, and viewers leave room for buyers", async (t) => {
  const s = await start(t, { args: ["--max-connections", "8"] });
  await s.hold([0]);
  const viewers = [];
  while (viewers.length < 7) viewers.push(await watch(s));
  assert.deepEqual(viewers.map((viewer) => viewer.status), [200, 200, 200, 200, 200, 200, 503]);
  await until(async () => (await s.metric("connections")) === 7);
  const last = converse(s, "");
  await until(async () => (await s.metric("connections")) === 8);
  const extra = converse(s, "");
  await until(() => extra.closed);
  assert.match(extra.heard, /503[^]*too_many_connections/);
  last.socket.destroy();
  viewers.forEach((viewer) => viewer.close());
  await until(async () => (await s.metric("connections")) === 1);
});

test("a viewer that does not read is dropped", async (t) => {
  const s = await start(t, { venue: rowsVenue(600, 500), args: ["--idle-ms", "1000"] });
  const stuck = s.connect().pause();
  stuck.write(`GET ${E}/stream HTTP/1.1\r\nHost: a\r\n\r\n`);
  await until(async () => (await s.metric("snapshots_total")) > 0);
  await until(async () => (await s.metric("viewers")) === 0);
  stuck.destroy();
});

test("clients that leave or pipeline while the writer thread works do no harm", async (t) => {
  const s = await start(t);
  const holds = await Promise.all(range(20).map((seat) => s.hold([seat])));
  const confirm = (hold) => post(`${hold}/confirm`, JSON.stringify({ payment: hold }));
  for (const hold of holds) {
    const socket = s.connect();
    socket.write(confirm(hold), () => socket.destroy());
  }
  const read = `GET ${holds[0]} HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer ${TOKEN}\r\n\r\n`;
  const talk = converse(s, `${confirm(holds[0])}${read}${read}HEAD / HTTP/1.1\r\nHost: a\r\n\r\n`);
  await until(() => /text\/html/.test(talk.heard));
  assert.equal(talk.heard.match(/"state":"sold"/g).length, 3);
  talk.socket.destroy();
  await until(async () => (await s.counts())[2] === 20);
});

test("in a large venue, a crowd that asks for the seats shares a few readings, each fresh", async (t) => {
  const s = await start(t, { venue: rowsVenue(140, 500) });
  for (const seat of range(3)) {
    await s.hold([seat]);
    assert.equal(await s.states(4), "h".repeat(seat + 1).padEnd(4, "f"));
  }
  const [began, before] = [Date.now(), await s.metric("snapshots_total")];
  const answers = await Promise.all(range(200).map(() => s.states()));
  assert.deepEqual(new Set(answers), new Set(["hhh".padEnd(70000, "f")]));
  const readings = (await s.metric("snapshots_total")) - before;
  assert.ok(readings >= 1 && readings <= 2 + (Date.now() - began) / 17, `${readings} readings`);
});

test("so does a crowd that asks for the availability of many areas", async (t) => {
  const venue = scratchFile(".csv");
  fs.writeFileSync(venue, `section,row,seat\n${range(400).map((i) => `S${i},A,1\n`).join("")}`);
  const s = await start(t, { venue });
  await s.counts();
  await s.hold([0]);
  const began = Date.now();
  for (const counts of await Promise.all(range(50).map(() => s.counts()))) assert.deepEqual(counts, [399, 1, 0]);
  const readings = await s.metric("snapshots_total");
  assert.ok(readings >= 2 && readings <= 3 + (Date.now() - began) / 50, `${readings} readings`);
});

test("half-sent bodies share 32 MiB: the oldest are refused, and others are still served", async (t) => {
  const s = await start(t);
  const half = `POST /session HTTP/1.1\r\nHost: a\r\nContent-Length: 65536\r\n\r\n${" ".repeat(65000)}`;
  const talks = range(700).map(() => converse(s, half));
  const refused = () => talks.filter((talk) => /^HTTP\/1.1 503 [^]*"busy"/.test(talk.heard));
  await until(() => refused().length >= talks.length - (32 << 20) / 65000);
  await s.expect(201, "POST", `${E}/holds`, '{"buyer":"a","seats":[0]}'.padEnd(65536));
  assert.ok(refused().length < 400);
  for (const talk of talks) talk.socket.destroy();
});

test("a client that sends requests and reads no answers is no longer read, and is dropped", async (t) => {
  const s = await start(t, { args: ["--idle-ms", "500"] });
  const socket = s.connect().pause();
  socket.write("GET /openapi.json HTTP/1.1\r\nHost: a\r\n\r\n".repeat(5000));
  await until(async () => (await s.metric("dropped_connections_total")) > 0);
  assert.ok((await s.metric('responses_total{class="2xx"}')) < 2000);
  socket.destroy();
});

test("a buyer who is refused costs no memory, and one whose hold lapses at once keeps the name", async (t) => {
  const s = await start(t);
  const hold = await s.lapse([1], { buyer: "ann" });
  await s.hold([0]);
  await Promise.all(range(50).map((i) => s.expect("409 taken", "POST", `${E}/holds`, { buyer: `b${i}`, seats: [0] })));
  assert.equal(await s.metric("buyer_names"), 1);
  assert.equal((await s.expect(200, "POST", `${hold}/confirm`, { payment: "p" })).buyer, "ann");
});
