// Servers on loopback, and small helpers. A server's clock cannot be set, so tests give a hold
// either an hour or an instant, and wait for outcomes and never for a length of time.
import assert from "node:assert/strict";
import { createServer } from "node:net";
import { launch, scratchDir, until as untilTrue, untilPrinted } from "../support/program.js";

export { hallCsv as plainMap, scratchDir, seededRandom } from "../support/program.js";

export const ioredis = await import("ioredis").catch(() => {
  console.log("Skipped: ioredis is missing; run npm ci");
  process.exit(77);
});

export const HOUR = 3600000;
export const HOST = "127.0.0.1";

// Seats 0-9 are Stalls (area 0), 10-15 are Circle (area 1), and area 2 is a pool of 20.
export const MAP = [
  "section,category,row,seat,capacity",
  ...Array.from({ length: 10 }, (_, i) => `Stalls,Gold,A,${i + 1},`),
  ...Array.from({ length: 6 }, (_, i) => `Circle,Silver,B,${i + 1},`),
  "Floor,Standing,,,20",
].join("\n");

export const until = (what, probe) => untilTrue(probe, what);
export const pastDeadline = (ms) => until("the deadline has passed", () => Date.now() > ms);

// The port, if it is free; 0 asks for any.
export function tryPort(port) {
  return new Promise((resolve) => {
    const probe = createServer().on("error", () => resolve(null));
    probe.listen(port, HOST, () => {
      const taken = probe.address().port;
      probe.close(() => resolve(taken));
    });
  });
}

export function connect(port, options = {}) {
  const client = new ioredis.Redis({
    host: HOST, port, protocol: 2, retryStrategy: null, ...options,
  });
  return client.on("error", () => {});
}

export class Server {
  constructor(settings = [], { dir = scratchDir(), port = 0, moduleSettings = [] } = {}) {
    Object.assign(this, { settings, dir, port, moduleSettings });
  }

  // Starts a server that ends with the test.
  static async during(test, ...rest) {
    const server = new Server(...rest);
    test.after(() => server.kill());
    return server.start();
  }

  async start() {
    this.port ||= await tryPort(0);
    const { HOLDFAST_SERVER, HOLDFAST_MODULE, HOLDFAST_PRELOAD } = process.env;
    const sanitizer = { LD_PRELOAD: HOLDFAST_PRELOAD, ASAN_OPTIONS: "allocator_may_return_null=1" };
    this.program = launch(HOLDFAST_SERVER, [
      "--bind", HOST, "--port", this.port, "--dir", this.dir, "--save", "",
      "--enable-debug-command", "yes", "--repl-diskless-sync-delay", "0",
      "--loadmodule", HOLDFAST_MODULE, ...this.moduleSettings, ...this.settings,
    ], HOLDFAST_PRELOAD && sanitizer);
    this.child = this.program.child;
    this.child.stderr.on("data", (text) => process.stderr.write(text));
    await untilPrinted(this.program, /Ready to accept connections/);
    this.client = connect(this.port);
    return this;
  }

  async kill() {
    this.client?.disconnect();
    this.child.kill("SIGKILL");
    await this.program.exited;
  }

  get log() {
    return this.program.output;
  }

  call(...args) {
    return this.client.call(...args);
  }

  // Splits a command at its spaces.
  run(text) {
    return this.call(...text.split(" "));
  }

  async map(text) {
    return fields(await this.run(text));
  }

  // The id of the hold that a command grants.
  async id(text) {
    return (await this.run(text))[0];
  }

  async refuses(text, pattern) {
    await assert.rejects(this.run(text), { message: pattern }, text);
  }

  notices(key, topic) {
    return readNotices(this.client, key, topic);
  }

  awaitNotices(key, count, topic) {
    return until(`${key} has ${count} notices`, async () => {
      const notices = await this.notices(key, topic);
      return notices.length >= count && notices;
    });
  }
}

export function fields(flat) {
  return Object.fromEntries(flat.flatMap((name, i) => (i % 2 ? [] : [[name, flat[i + 1]]])));
}

export async function readNotices(client, key, topic = "expired") {
  const entries = await client.call("XRANGE", `{${key}}:${topic}`, "-", "+");
  return entries.map(([, flat]) => fields(flat));
}

export async function infoField(client, name) {
  return (await client.call("INFO", "everything")).match(new RegExp(`^${name}:(.*)\r`, "m"))?.[1];
}

export const LOGGING = ["--appendonly", "yes", "--appendfsync", "always"];

export async function restart(server) {
  await server.kill();
  await server.start();
}

// Runs a command that works in the background, and waits until `flag` in INFO says that it has ended.
export async function background(server, command, flag) {
  await server.run(command);
  await until(`${command} ends`, async () => (await infoField(server.client, flag)) === "0");
}

export const rewrite = (server) => background(server, "BGREWRITEAOF", "aof_rewrite_in_progress");

// A primary that sends no pings, so that only writes move its replication offset.
export const QUIET_PRIMARY = ["--repl-ping-replica-period", "3600"];

export async function follow(t, primary, settings = []) {
  const replica = await Server.during(t, [...settings, "--replicaof", HOST, primary.port]);
  await until("the replica is linked",
    async () => (await infoField(replica.client, "master_link_status")) === "up");
  return replica;
}

// A write of its own makes WAIT cover all that came before, whoever wrote it.
export async function catchUp(primary) {
  await primary.run("INCR mark");
  assert.equal(await primary.run("WAIT 1 60000"), 1);
}

// All that a client can see of a sale, apart from what moves with the clock.
export async function picture(client, key) {
  assert.equal(await client.call("HF.AUDIT", key), "OK");
  const info = fields(await client.call("HF.INFO", key));
  const [, ids] = await client.call("HF.HOLDS", key, 0, "COUNT", 1000000);
  const inspect = async (id) => ({ ...fields(await client.call("HF.INSPECT", key, id)), ms_left: 0 });
  const counts = (scope, length) =>
    Array.from({ length }, (_, i) => client.call("HF.COUNT", key, scope, i));
  const describe = (what, length) =>
    Promise.all(Array.from({ length }, (_, i) => client.call("HF.DESCRIBE", key, what, i)));
  const holds = await Promise.all(ids.map(inspect));
  const entries = holds.filter(({ state }) => state === "waiting");
  return {
    settings: { ...info, grants: 0, expiries: 0, stream: "", offer_stream: "" },
    tariffs: await describe("TARIFF", info.tariffs),
    merges: await describe("CHANNEL", 4),
    channels: await client.call("HF.CHANNELS", key),
    places: await Promise.all(entries.map(({ id }) => client.call("HF.PLACE", key, id))),
    seats: await client.call("HF.SEATS", key),
    holds,
    counts: await Promise.all([
      client.call("HF.COUNT", key), ...counts("AREA", info.areas), ...counts("QUOTA", info.quotas),
    ]),
  };
}

// A sale on which every command that writes has left a mark.
export async function busySale(server, key) {
  await server.call("HF.CREATE", key, MAP, ..."QUOTA 9 TARIFF 0 TARIFF 1 0 BUYERLIMIT 8".split(" "));
  const keyed = await server.id(`HF.HOLD ${key} 1 ${HOUR} SEAT 0 SEAT 1 TARIFF 1 KEY cart-1`);
  await server.run(`HF.RENEW ${key} ${keyed} ${2 * HOUR}`);
  const sold = await server.id(`HF.HOLD ${key} 2 ${HOUR} BEST 1 2 POOL 2 3`);
  await server.run(`HF.CONFIRM ${key} ${sold}`);
  const exchanged = await server.id(`HF.BUY ${key} 3 SEAT 2`);
  await server.run(`HF.EXCHANGE ${key} ${exchanged} SEAT 3 TARIFF 1`);
  const part = await server.id(`HF.HOLD ${key} 4 ${HOUR} SEAT 4 SEAT 5`);
  await server.run(`HF.CONFIRM ${key} ${part} SEAT 4`);
  await server.run(`HF.AMEND ${key} ${await server.id(`HF.HOLD ${key} 5 ${HOUR} SEAT 6`)}`);
  await server.run(`HF.RELEASE ${key} ${await server.id(`HF.HOLD ${key} 6 ${HOUR} SEAT 7`)}`);
  await server.run(`HF.CANCEL ${key} ${await server.id(`HF.BUY ${key} 7 SEAT 7`)}`);
  for (const change of ["BLOCK # 8 9", "UNBLOCK # 8", "LIMIT # AREA 2 15", "LIMIT # QUOTA 0 1",
    "LIMIT # SALE 30"])
    await server.run(`HF.${change.replace("#", key)}`);
  return { keyed, sold };
}
