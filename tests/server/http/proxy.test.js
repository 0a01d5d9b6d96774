// The event stream behind a mock of a reverse proxy. Like nginx as it is installed, the mock speaks
// HTTP/1.0 to the server and passes a body on only in whole buffers, unless the answer asks otherwise.
import assert from "node:assert/strict";
import http from "node:http";
import test from "node:test";
import { E, start, until, watch } from "../harness.js";

const BUFFER_BYTES = 4096;

function relay(server, request, response, proxy) {
  const upstream = server.connect().setEncoding("latin1");
  upstream.write(`GET ${request.url} HTTP/1.0\r\nHost: shop\r\n\r\n`);
  response.on("close", () => upstream.destroy());
  let buffer = "";
  let least;
  upstream.on("end", () => response.end(buffer, "latin1")).on("data", (piece) => {
    buffer += piece;
    proxy.heard += piece;
    if (!response.headersSent) {
      const [, status, head, body] = buffer.match(/^HTTP\/1.1 (\d+) .*\r\n([^]*?)\r\n\r\n([^]*)$/) ?? [];
      if (!status) return;
      const headers = Object.fromEntries(head.split("\r\n").map((line) => line.toLowerCase().split(": ")));
      least = proxy.passesAtOnce(headers) ? 1 : BUFFER_BYTES;
      response.writeHead(Number(status), { "Content-Type": headers["content-type"] }).flushHeaders();
      buffer = body;
    }
    if (buffer.length < least) return;
    response.write(buffer, "latin1");
    buffer = "";
  });
}

async function startProxy(t, server, passesAtOnce) {
  const proxy = { passesAtOnce, heard: "" };
  const listener = http.createServer((request, response) => relay(server, request, response, proxy));
  await new Promise((resolve) => listener.listen(0, "127.0.0.1", resolve));
  t.after(() => {
    listener.close();
    listener.closeAllConnections();
  });
  return Object.assign(proxy, { url: `http://127.0.0.1:${listener.address().port}` });
}

const KINDS = {
  "buffers": (headers) => headers["x-accel-buffering"] === "no",
  "compresses": (headers) => headers["cache-control"].includes("no-transform"),
};

for (const [kind, passesAtOnce] of Object.entries(KINDS))
  test(`each message comes at once through a proxy that ${kind}`, async (t) => {
    const s = await start(t);
    const proxy = await startProxy(t, s, passesAtOnce);
    const viewer = await watch(proxy);
    await until(() => viewer.messages.length === 1);
    await s.hold([3]);
    await until(() => viewer.messages.length === 2);
    assert.deepEqual(viewer.messages[1].runs, [[3, "h"]]);
    await s.expect(204, "DELETE", E);
    await until(() => viewer.ended);
    assert.deepEqual(viewer.messages.map((message) => message.kind), ["snapshot", "changes", "retired"]);
    assert.ok(proxy.heard.length < BUFFER_BYTES, "no buffer was ever full");
  });

test("a proxy that buffers regardless delays messages but loses none, and a viewer who leaves is let go", async (t) => {
  const s = await start(t);
  const proxy = await startProxy(t, s, () => false);
  const [stays, leaves] = [await watch(proxy), await watch(proxy)];
  leaves.close();
  await until(async () => (await s.metric("viewers")) === 1);
  await s.hold([3]);
  await until(() => proxy.heard.includes("event: changes"));
  assert.deepEqual(stays.messages, []);
  await s.expect(204, "DELETE", E);
  await until(() => stays.ended);
  assert.deepEqual(stays.messages.map((message) => message.kind), ["snapshot", "changes", "retired"]);
});
