import assert from "node:assert/strict";
import test from "node:test";
import { E, TOKEN, range, rowsVenue, start, until, watch } from "./harness.js";

function converse(s, text) {
  const socket = s.connect();
  const talk = { socket, heard: "", closed: false };
  socket.on("data", (piece) => (talk.heard += piece)).on("close", () => (talk.closed = true));
  socket.write(text);
  return talk;
}

const post = (route, body) =>
  `POST ${route} HTTP/1.1\r\nAuthorization: Bearer ${TOKEN}\r\nContent-Length: ${body.length}\r\n\r\n${body}`;

test("large bodies and headers are refused", async (t) => {
  const s = await start(t);
  await s.expect("413 too_large", "POST", `${E}/holds`, " ".repeat(65537));
  const body = converse(s, `POST ${E}/holds HTTP/1.1\r\nContent-Length: 999999999\r\n\r\n`);
  const header = converse(s, `GET /healthz HTTP/1.1\r\nX: ${"x".repeat(17000)}\r\n\r\n`);
  await until(() => body.closed && header.closed);
  assert.match(body.heard, /^HTTP\/1.1 413/);
  assert.doesNotMatch(header.heard, /200 OK/);
});

test("silent and trickling clients are closed, and a quiet stream is not", async (t) => {
  const s = await start(t, { args: ["--idle-ms", "1000"] });
  const viewer = await watch(s);
  const [silent, trickling] = [converse(s, ""), converse(s, "GET /healthz HTTP/1.1\r\nX: ")];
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
  stuck.write(`GET ${E}/stream HTTP/1.1\r\n\r\n`);
  await until(async () => (await s.metric("snapshots_total")) > 0);
  await until(async () => (await s.metric("viewers")) === 0);
  stuck.destroy();
});

test("clients that leave or pipeline while the clerk works do no harm", async (t) => {
  const s = await start(t);
  const holds = await Promise.all(range(20).map((seat) => s.hold([seat])));
  const confirm = (hold) => post(`${hold}/confirm`, JSON.stringify({ payment: hold }));
  for (const hold of holds) {
    const socket = s.connect();
    socket.write(confirm(hold), () => socket.destroy());
  }
  const read = `GET ${holds[0]} HTTP/1.1\r\nAuthorization: Bearer ${TOKEN}\r\n\r\n`;
  const talk = converse(s, `${confirm(holds[0])}${read}${read}HEAD / HTTP/1.1\r\n\r\n`);
  await until(() => /405/.test(talk.heard.slice(-200)));
  assert.equal(talk.heard.match(/"state":"sold"/g).length, 3);
  talk.socket.destroy();
  await until(async () => (await s.counts())[2] === 20);
});
