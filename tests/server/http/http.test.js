// The protocol itself, against RFC 9110 and RFC 9112.
import assert from "node:assert/strict";
import test from "node:test";
import { E, PIT, TOKEN, converse, exchange, fixture, openapi, range, sleep, start, statuses, until } from "../harness.js";

const HEALTH = "GET /healthz HTTP/1.1\r\nHost: a\r\n\r\n";
const POST = `POST ${E}/holds HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer ${TOKEN}\r\n`;
const CHUNKED = `${POST}Transfer-Encoding: chunked\r\n\r\n`;
const bodyFor = (seat) => `{"buyer":"a","seats":[${seat}]}`;
const sized = (body) => `Content-Length: ${body.length}\r\n\r\n${body}`;
const chunk = (text, extension = "") => `${text.length.toString(16)}${extension}\r\n${text}\r\n`;

test("HEAD gives the headers of GET and no body, on every route", async (t) => {
  const s = await start(t, { args: ["--demo"] });
  const hold = await s.buy([0]);
  const varying = /^(Date|Set-Cookie): .*\r\n/gm;
  for (const [template, item] of Object.entries(openapi.paths)) {
    const route = template.replace("/events/{event}/holds/{id}", hold).replace("{event}", "default").replace("{file}", "app.js");
    const ask = (method) => exchange(s, `${method} ${route} HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer ${TOKEN}\r\n\r\n`);
    const [head, rest] = (await ask("HEAD")).split("\r\n\r\n");
    assert.equal(rest, "", route);
    assert.match(head, /^Date: \w{3}, \d\d \w{3} \d{4} \d\d:\d\d:\d\d GMT\r$/m);
    if (!item.get) assert.deepEqual(statuses(head), [405]);
    else if (route !== "/metrics")
      assert.equal(head.replace(varying, ""), (await ask("GET")).split("\r\n\r\n")[0].replace(varying, ""));
  }
  assert.match(await exchange(s, "HEAD / HTTP/1.1\r\n\r\n"), /^HTTP\/1.1 400 [^]*\r\n\r\n$/);
});

test("a body is never taken for a further request, whatever the method", async (t) => {
  const s = await start(t);
  const inner = POST + sized(bodyFor(0));
  for (const method of ["HEAD", "GET", "TRACE", "OPTIONS", "DELETE"])
    for (const framing of [sized(inner), `Transfer-Encoding: chunked\r\n\r\n${chunk(inner)}0\r\n\r\n`]) {
      const heard = statuses(await exchange(s, `${method} /healthz HTTP/1.1\r\nHost: a\r\n${framing}${HEALTH}`));
      assert.deepEqual(heard, [["HEAD", "GET"].includes(method) ? 400 : 405, 200]);
    }
  assert.equal(await s.states(1), "f");
});

test("a malformed or ambiguous request gets one problem, and nothing after it is served", async (t) => {
  const s = await start(t);
  const body = bodyFor(0);
  const chunks = `${chunk(body)}0\r\n\r\n`;
  for (const [status, text] of [
    [400, "GET /healthz HTTP/1.1\r\n\r\n"],
    [400, "GET /healthz HTTP/1.1\r\nHost: a\r\nHost: b\r\n\r\n"],
    [400, "GET /healthz HTTP/1.1\r\nHost: user@a\r\n\r\n"],
    [400, "GET /healthz HTTP/1.1\r\nHost : a\r\n\r\n"],
    [400, "GET /healthz HTTP/1.1\r\nHost: a\r\nX: a\0b\r\n\r\n"],
    [400, "GET /healthz HTTP/1.1\r\nHost: a\r\nX: a\rb\r\n\r\n"],
    [400, "GET /healthz HTTP/1.1\r\nHost: a\r\nX:\rxY: b\r\n\r\n"],
    [400, "GET /healthz HTTP/1.1\r\nHost: a\r\n\rX"],
    [400, "\nGET /healthz HTTP/1.1\r\nHost: a\r\nX: a\nY: b\r\n\r\n"],
    [400, "GET /healthz HTTP/1.1\nHost: a\nX: a\n b\n\n"],
    [400, "GET /healthz \xc3HTTP/1.1\r\nHost: a\r\n\r\n"],
    [400, "GET /healthz HTTP/1.1\r\nHost: a\r\n: a\r\n\r\n"],
    [400, "GET /healthz HTTP/1.1\r\n Host: a\r\n\r\n"],
    [400, `${POST}Content-Length: 0\r\n${sized(HEALTH)}`],
    [400, `${POST}Content-Length: ${body.length}\r\nContent-Length: 0\r\n\r\n${body}`],
    [400, `${POST}X: a\r\n ${sized(HEALTH)}`],
    [400, `${POST}X:\r\n ${sized(HEALTH)}`],
    ...["", "+5", "-1", "5, 6", "0x5", "5 5", "9".repeat(30)].map((length) => [400, `${POST}Content-Length: ${length}\r\n\r\n`]),
    [400, `${POST}Transfer-Encoding: chunked\r\n${sized(chunks)}`],
    [400, `${POST}Content-Length: 3\r\nTransfer-Encoding: chunked\r\n\r\n${chunks}`],
    ...["", "gzip", "identity", "chunked, gzip", "xchunked"].map((coding) => [400, `${POST}Transfer-Encoding: ${coding}\r\n\r\n${chunks}`]),
    [400, CHUNKED.replace("HTTP/1.1", "HTTP/1.0") + chunks],
    ...["zz", ";a", " 2", "2 ", "0 2", "2;a\0", "2;a\rb", "2\r;a"].map((line) => [400, `${CHUNKED}${line}\r\n{}\r\n0\r\n\r\n`]),
    [400, `${CHUNKED}2\r\n{}xx0\r\n\r\n`],
    [400, `${CHUNKED}2\n{}\r\n0\r\n\r\n`],
    [400, `${CHUNKED}2;a\nb\r\n{}\r\n0\r\n\r\n`],
    [400, `${CHUNKED}2;a="\n"\r\n{}\r\n0\r\n\r\n`],
    [413, `${CHUNKED}${chunk(" ".repeat(65537))}`],
    [413, `${CHUNKED}1;${"a".repeat(600000)}`],
    [414, `GET /${"a".repeat(17000)} HTTP/1.1\r\nHost: a\r\n\r\n`],
    [417, `${POST}Expect: miracle\r\n${sized(body)}`],
    [431, `${POST}${"X: a\r\n".repeat(99)}\r\n`],
    [501, `${POST}Transfer-Encoding: gzip, chunked\r\n\r\n${chunks}`],
    [501, "BREW / HTTP/1.1\r\nHost: a\r\n\r\n"],
    [501, "CONNECT a:1 HTTP/1.1\r\nHost: a\r\n\r\n"],
    [505, "GET /healthz HTTP/2.0\r\nHost: a\r\n\r\n"],
  ]) {
    await t.test(JSON.stringify(text.replace(POST, "").slice(0, 90)), async () => {
      const heard = await exchange(s, text + HEALTH);
      assert.deepEqual(statuses(heard), [status]);
      assert.match(heard, /application\/problem\+json[^]*Connection: close/);
      assert.equal(JSON.parse(heard.split("\r\n\r\n")[1]).status, status);
    });
  }
  assert.deepEqual(await s.counts(), [35, 0, 0]);
});

test("every legal or customary way to write a request is understood", async (t) => {
  const s = await start(t);
  const forms = [
    (body) => `${CHUNKED}${chunk(body, ";name=value")}0;last\r\n\r\n`,
    ...[';a="b;\\"c";d', ";a=b;c", " ;\ta = b"].map((extension) => (body) => `${CHUNKED}${chunk(body, extension)}0\r\n\r\n`),
    (body) => `${CHUNKED}${chunk(" \n \t\r\n")}${chunk(body, ";a=b;c")}0 ;a\r\n\r\n`,
    (body) => `${CHUNKED}${[...body].map((c) => chunk(c)).join("")}000\r\nAuthorization: a trailer\r\n\r\n`,
    (body) => `${POST}transfer-encoding: CHUNKED \r\n\r\n${chunk(body)}0\r\n\r\n`,
    (body) => `\r\n${POST}Empty:\r\nContent-Length:\t0${body.length} \r\n\r\n${body}`,
    (body) => POST.replace(E, `http://a:80${E}`).replace("holds", "holds?utm=1") + sized(body),
    (body) => POST.replace(`Authorization: Bearer ${TOKEN}`, `AUTHORIZATION:bearer  ${TOKEN}\t `) + sized(body),
    (body) => `${POST}Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AA\r\n${sized(body)}`,
    (body) => `${POST.replace("HTTP/1.1\r\nHost: a", "HTTP/1.0")}Connection: keep-alive\r\n${sized(body)}`,
    (body) => POST + sized(body.padEnd(65536)),
    (body) => `${POST}Expect:\r\n${sized(body)}`,
    (body) => POST.replace("holds", "holds?buyer=a") + sized(body),
    (body) => POST.replace("holds", "holds?from=M\xc3\xbcnchen") + sized(body),
    (body) => `\n${POST}${sized(body)}`.replaceAll("\r", ""),
  ];
  for (const [seat, form] of forms.entries())
    assert.deepEqual(statuses(await exchange(s, form(bodyFor(seat)) + HEALTH)), [201, 200], `${form}`);

  const slow = converse(s, "");
  for (const byte of forms[0](bodyFor(20))) await sleep(0, slow.socket.write(byte));
  await until(() => statuses(slow.heard)[0] === 201);
  slow.socket.destroy();
});

test("a connection closes when HTTP says so, and 100 Continue is sent when it is expected", async (t) => {
  const s = await start(t);
  for (const text of ["GET /healthz HTTP/1.0\r\n\r\n", "GET /healthz HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n"]) {
    const talk = converse(s, text + HEALTH);
    await talk.ended;
    assert.deepEqual(statuses(talk.heard), [200]);
  }
  const talk = converse(s, `${POST}Expect: 100-continue\r\nContent-Length: ${bodyFor(0).length}\r\n\r\n`);
  await until(() => talk.heard === "HTTP/1.1 100 Continue\r\n\r\n");
  talk.socket.end(bodyFor(0));
  await talk.ended;
  assert.deepEqual(statuses(talk.heard), [100, 201]);
});

test("a stream sends each message as a chunk and ends with an empty one, except in HTTP/1.0", async (t) => {
  const s = await start(t);
  const talks = ["1.1", "1.0"].map((version) => converse(s, `GET ${E}/stream HTTP/${version}\r\nHost: a\r\n\r\n`));
  await until(() => talks.every((talk) => /event: snapshot/.test(talk.heard)));
  await s.expect(204, "DELETE", E);
  await Promise.all(talks.map((talk) => talk.ended));
  const [chunked, plain] = talks.map(({ heard }) => heard.slice(heard.indexOf("\r\n\r\n") + 4));
  assert.deepEqual(talks.map((talk) => /Transfer-Encoding: chunked/.test(talk.heard)), [true, false]);
  assert.match(plain, /^event: snapshot\n.*\n\nevent: retired\ndata: {}\n\n$/);
  assert.equal(chunked, [...plain.split(/(?<=\n\n)/), ""].map((message) => chunk(message)).join(""));
});

test("pipelined requests are answered in order, also across the writer thread", async (t) => {
  const s = await start(t);
  const order = `GET ${await s.buy([0])} HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer ${TOKEN}\r\n\r\n`;
  const kinds = [[order, 200], ["GET /none HTTP/1.1\r\nHost: a\r\n\r\n", 404], ["GET /openapi.json HTTP/1.1\r\nHost: a\r\n\r\n", 200], [`${POST}\r\n`, 400]];
  const asked = range(600).map((i) => kinds[i % kinds.length]);
  assert.deepEqual(statuses(await exchange(s, asked.map(([text]) => text).join(""))), asked.map(([, status]) => status));
});

test("an answer that sets the cookie is private, and a cookie may come in a header of its own", async (t) => {
  const s = await start(t);
  for (const [method, route] of [["GET", "/"], ["POST", "/session"]]) {
    const { headers } = await s.as({}).send(method, route);
    assert.equal(headers["cache-control"], "private, no-store");
    const cookies = `Cookie: a=b\r\nCookie: ${headers["set-cookie"][0].split(";")[0]}`;
    assert.deepEqual(statuses(await exchange(s, `POST ${E}/queue/join HTTP/1.1\r\nHost: a\r\n${cookies}\r\n\r\n`)), [200]);
  }
});

const keyed = (s, expected, route, body, key) => s.expect(expected, "POST", route, body, { "Idempotency-Key": key });
const onePit = { pools: [{ area: PIT, units: 1 }] };

test("a key is the same bare and quoted, also after a restart", async (t) => {
  let s = await start(t);
  await s.expect(204, "PUT", `${E}/limits`, { scope: "area", id: PIT, limit: 50 });
  const hold = (key) => keyed(s, 201, `${E}/holds`, { buyer: "ann", ...onePit }, key);
  const spellings = [['"abc"', "abc"], ["def", '"def"'], ['a"b\\', '"a\\"b\\\\"'], ["k".repeat(255), `"${"k".repeat(255)}"`], ['"open', '"\\"open"']];
  const ids = [];
  for (const [first, second] of spellings) {
    ids.push((await hold(first)).id);
    assert.equal((await hold(second)).id, ids.at(-1));
  }
  assert.equal(new Set(ids).size, spellings.length);
  await s.stop();
  s = await s.again();
  for (const [i, pair] of spellings.entries()) for (const key of pair) assert.equal((await hold(key)).id, ids[i]);
  for (const key of ["k".repeat(256), `"${"k".repeat(256)}"`, "é", ["a", "b"]])
    await keyed(s, "400 invalid", `${E}/holds`, { buyer: "ann", ...onePit }, key);

  const order = await s.buy([], { pools: [{ area: PIT, units: 3 }] });
  await keyed(s, 200, `${order}/refund`, onePit, '"r"');
  assert.equal((await keyed(s, 200, `${order}/refund`, onePit, "r")).repeat, true);
});

// Release 0.1.0 wrote this database. Each order has one seat, and is paid by a payment named for the
// key that made it: "quoted" (seat 0), bare (1), and both "twice" (2) and twice (3). Seat 4's order
// had three pool units, and one was refunded under the key "refund".
test("keys that were stored with their quotes are found in either spelling", async (t) => {
  const s = await start(t, { db: fixture("schema-1-quoted-keys.db") });
  const repeat = (seat, key) => keyed(s, 200, `${E}/holds`, { buyer: "ann", seats: [seat] }, key);
  for (const [seat, key, payment] of [
    [0, '"quoted"', '"quoted"'], [0, "quoted", '"quoted"'], [1, "bare", "bare"], [1, '"bare"', "bare"],
    [2, '"twice"', '"twice"'], [3, "twice", "twice"],
  ])
    assert.equal((await repeat(seat, key)).payment, payment);
  const { id } = await keyed(s, 200, `${E}/holds`, { buyer: "ann", seats: [4], pools: [{ area: PIT, units: 3 }] }, "pool");
  for (const key of ['"refund"', "refund"])
    assert.equal((await keyed(s, 200, `${E}/holds/${id}/refund`, onePit, key)).repeat, true);
  assert.deepEqual(await s.counts(), [28, 0, 7]);
});

test("openapi.json gives each limit on a string in bytes, as the server counts it", async (t) => {
  const s = await start(t);
  const limited = [];
  JSON.stringify(openapi, (_, node) => (node?.maxLength && limited.push(node["x-maxBytes"]), node));
  assert.deepEqual([...new Set(limited)], [255]);
  const [fits, tooLong] = [`${"é".repeat(127)}a`, "é".repeat(128)];
  await s.expect("400 invalid", "POST", `${E}/holds`, { buyer: tooLong, seats: [0] });
  const hold = await s.hold([0], { buyer: fits });
  await s.expect("400 invalid", "POST", `${hold}/confirm`, { payment: tooLong });
  await s.expect(200, "POST", `${hold}/confirm`, { payment: fits });
});
