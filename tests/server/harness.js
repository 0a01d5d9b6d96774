// Starts servers on loopback, and checks every answer that they give against openapi.json.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import net from "node:net";
import { fileURLToPath } from "node:url";
import { hallCsv, launch, scratchFile, until, untilPrinted } from "../support/program.js";

export { scratchFile, seededRandom, sleep, until } from "../support/program.js";

export const source = (name) => fileURLToPath(new URL(`../../${name}`, import.meta.url));
export const openapi = JSON.parse(fs.readFileSync(source("programs/server/openapi.json"), "utf8"));
export const TOKEN = "test-token";
export const E = "/events/default";
export const G = "/events/gala"; // for tests to open with settings of their own
// Seats 0-19 are the Stalls (area 0) and 20-29 the Circle (area 1). The Pit (area 2) takes 5.
export const HALL = source("tests/server/fixtures/hall.csv");
export const PIT = 2;

export const range = (count, first = 0) => Array.from({ length: count }, (_, i) => first + i);

export function rowsVenue(rows, width) {
  const file = scratchFile(".csv");
  fs.writeFileSync(file, hallCsv(rows * width, width));
  return file;
}

const resolved = (node) =>
  node.$ref ? node.$ref.split("/").slice(1).reduce((at, key) => at[key], openapi) : node;

function conform(value, described, where) {
  const schema = resolved(described);
  const type = value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
  const types = [schema.type].flat();
  assert.ok(types.includes(type) || (types.includes("integer") && Number.isInteger(value)), where);
  if (schema.enum) assert.ok(schema.enum.includes(value), where);
  if (schema.pattern) assert.match(value, new RegExp(schema.pattern), where);
  if (type === "array") for (const item of value) conform(item, schema.items, `${where}[]`);
  for (const name of schema.required ?? []) assert.ok(name in value, `${where}.${name} is missing`);
  for (const name of schema.properties ? Object.keys(value) : []) {
    assert.ok(schema.properties[name], `${where}.${name} is not described`);
    conform(value[name], schema.properties[name], `${where}.${name}`);
  }
}

const patterns = Object.entries(openapi.paths).map(([template, item]) => ({
  item,
  pattern: new RegExp(`^${template.replace(/{\w+}/g, "[^/]+")}$`),
}));

function checkAnswer(method, route, { status, headers, body }) {
  const where = `${method} ${route} ${status}`;
  const operation = patterns.find(({ pattern }) => pattern.test(route.split("?")[0]))?.item[method.toLowerCase()];
  const response = status >= 400 ? openapi.components.responses.Problem : operation?.responses[status];
  assert.ok(response, `${where} is not described`);
  if (status === 204 || /json/.test(headers["content-type"])) assert.match(headers["cache-control"], /no-store/, where);
  if (headers["set-cookie"]) assert.match(headers["cache-control"], /private/, where);
  if (!response.content) return assert.equal(body, "", where);
  const content = response.content[headers["content-type"].split(";")[0]] ?? response.content["*/*"];
  assert.ok(content, `${where} has the wrong type`);
  conform(body, content.schema, where);
  if (status >= 400) assert.equal(body.status, status, where);
}

class Client {
  constructor(server, headers) {
    Object.assign(this, { server, headers });
  }

  async send(method, route, body, extra) {
    const text = typeof body === "object" ? JSON.stringify(body) : (body ?? "");
    const headers = { ...this.headers, ...extra, "Content-Length": Buffer.byteLength(text) };
    const answer = await new Promise((resolve, reject) => {
      const request = http.request(this.server.url + route, { method, headers, agent: this.server.agent });
      request.on("error", reject).on("response", (response) => {
        let data = "";
        response.setEncoding("utf8").on("error", reject).on("data", (piece) => (data += piece));
        response.on("end", () => resolve({ status: response.statusCode, headers: response.headers, body: data }));
      });
      request.end(text);
    });
    if (/json/.test(answer.headers["content-type"])) answer.body = JSON.parse(answer.body);
    checkAnswer(method, route, answer);
    return answer;
  }

  // `expected` is a status, or a status and a code such as "409 taken". Returns the body.
  async expect(expected, ...request) {
    const { status, body } = await this.send(...request);
    const got = typeof expected === "number" ? status : `${status} ${body.code}`;
    assert.equal(got, expected, `${request[0]} ${request[1]} gave ${status} ${JSON.stringify(body)}`);
    return body;
  }

  get(route) {
    return this.expect(200, "GET", route);
  }

  async hold(seats, more, event = E) {
    const buyer = this.headers.Authorization && "42";
    const { id } = await this.expect(201, "POST", `${event}/holds`, { buyer, seats, ...more });
    return `${event}/holds/${id}`;
  }

  async buy(seats, more, event = E) {
    const hold = await this.hold(seats, more, event);
    await this.expect(200, "POST", `${hold}/confirm`, { payment: hold });
    return hold;
  }

  async lapse(seats, more) {
    const hold = await this.hold(seats, { ttl_ms: 1, ...more });
    await until(async () => (await this.send("GET", hold)).status === 410);
    return hold;
  }

  async states(count, event = E) {
    return (await this.get(`${event}/seats`)).states.slice(0, count);
  }

  async counts(event = E) {
    const { free, held, sold } = await this.get(`${event}/availability`);
    return [free, held, sold];
  }

  async metric(name) {
    const line = (await this.get("/metrics")).split("\n").find((l) => l.startsWith(`holdfast_${name} `));
    return Number(line.split(" ")[1]);
  }
}

export const run = (args, env) => launch(process.env.SERVER, args, { HOLDFAST_TOKEN: TOKEN, ...env });

// A running server, which is also its back end's client. It must stop cleanly by the test's end.
export async function start(t, { venue = HALL, db = scratchFile(".db"), args = [], env } = {}) {
  const program = run(["--venue", venue, "--db", db, "--port", "0", "--threads", "2", ...args], env);
  const [, url] = await untilPrinted(program, /Listening on (\S+)\n/);

  const server = new Client(null, { Authorization: `Bearer ${TOKEN}` });
  const end = async (signal, expected) => {
    program.child.kill(signal);
    const status = await program.exited;
    server.agent.destroy();
    assert.equal(status, expected, program.output);
    assert.doesNotMatch(program.output, /Sanitizer|runtime error/);
  };
  Object.assign(server, {
    server,
    program,
    db,
    url,
    agent: new http.Agent({ keepAlive: true }),
    as: (headers) => new Client(server, headers),
    connect: () => net.connect(new URL(server.url).port, "127.0.0.1").on("error", () => {}),
    stop: (expected = 0) => end("SIGTERM", expected),
    kill: () => end("SIGKILL", "SIGKILL"),
    again: (changes) => start(t, { venue, db, args, env, ...changes }),
    async browser() {
      const { headers, body } = await server.as({}).send("POST", "/session");
      return Object.assign(server.as({ Cookie: headers["set-cookie"][0].split(";")[0] }), body);
    },
  });
  t.after(() => program.child.killed || server.stop());
  return server;
}

// The environment that loads one of the tests' mock libraries into the server.
export const preload = (library) => ({
  LD_PRELOAD: library,
  ASAN_OPTIONS: `${process.env.ASAN_OPTIONS ?? ""}:verify_asan_link_order=0`,
});

// Sends raw bytes on a new connection. `heard` grows with what comes back.
export function converse(server, text) {
  const socket = server.connect().setNoDelay().setEncoding("latin1");
  const talk = { socket, heard: "", closed: false };
  socket.on("data", (piece) => (talk.heard += piece));
  talk.ended = new Promise((resolve) => socket.on("close", () => resolve((talk.closed = true))));
  socket.write(text, "latin1");
  return talk;
}

// Sends raw bytes, then the end of the stream, and returns all that the server says.
export async function exchange(server, text) {
  const talk = converse(server, text);
  talk.socket.end();
  await talk.ended;
  return talk.heard;
}

export const statuses = (heard) => [...heard.matchAll(/HTTP\/1\.1 (\d{3}) /g)].map((match) => Number(match[1]));

// A copy of a database in fixtures/, which `edit` may change first.
export function fixture(name, edit = () => {}) {
  const bytes = fs.readFileSync(source(`tests/server/fixtures/${name}`));
  const db = scratchFile(".db");
  edit(bytes);
  fs.writeFileSync(db, bytes);
  return db;
}

// Runs SQL as another program would, and returns what it prints.
export const sql = (db, text) =>
  execFileSync("sqlite3", ["-cmd", ".timeout 60000", db, text], { encoding: "utf8" }).trim();

export const using = (db, venue = HALL) => ["--venue", venue, "--db", db, "--port", "0"];

export async function refusesToStart(args, status, reason, env) {
  const program = run(args, env);
  await until(() => program.ended || /Listening/.test(program.output));
  program.child.kill();
  assert.match(program.output, reason);
  assert.equal(await program.exited, status);
}

// Collects the messages of a stream as {kind, ...data}.
export async function watch(server, event = E, headers = {}) {
  const viewer = { messages: [], ended: false };
  const response = await new Promise((resolve, reject) =>
    http.get(`${server.url}${event}/stream`, { agent: false, headers }, resolve).on("error", reject),
  );
  let pending = "";
  response.on("error", () => {}).on("close", () => (viewer.ended = true));
  response.on("data", (text) => {
    const frames = (pending + text).split("\n\n");
    pending = frames.pop();
    for (const [, kind, data] of frames.map((frame) => frame.match(/^event: (.*)\ndata: (.*)$/)).filter(Boolean))
      viewer.messages.push({ kind, ...JSON.parse(data) });
  });
  return Object.assign(viewer, { status: response.statusCode, close: () => response.destroy() });
}

export const idOf = (hold) => hold.split("/").at(-1);

// An order's history in short, such as "exchanged +21 -20 -2x2": seats, and units x their area.
export function changes(order) {
  const marked = (sign, { seats, pools }) =>
    [...seats, ...pools.map(({ units, area }) => `${units}x${area}`)].map((item) => sign + item);
  return order.history.map(({ kind, added, removed }) => [kind, ...marked("+", added), ...marked("-", removed)].join(" "));
}
