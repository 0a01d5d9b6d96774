// Three primaries with replicas, started as a user starts them, under a stock cluster client.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { checkPresale, presale } from "./presale.js";
import {
  HOST, HOUR, MAP, Server, busySale, connect, fields, infoField, ioredis, picture, plainMap, readNotices,
  scratchDir, seededRandom, tryPort, until,
} from "./support.js";

const random = seededRandom();
const nodes = new Map(); // port -> a direct connection
const clients = [];
let dir, firstPort, cluster;

const script = (...args) =>
  spawnSync(fileURLToPath(new URL("../../adapters/valkey/cluster.sh", import.meta.url)), args, {
    encoding: "utf8",
    env: { ...process.env, HOLDFAST_CLUSTER_DIR: dir, HOLDFAST_CLUSTER_PORT: firstPort },
  });
const portsFrom = (first) => [0, 1, 2, 3, 4, 5].map((i) => first + i);
const nodeDir = (port) => join(dir, `node${port - firstPort}`);

// ioredis knows the keys of built-in commands only.
function command(name, key, ...rest) {
  const made = new ioredis.Command(name, [key, ...rest], { replyEncoding: "utf8" });
  return Object.assign(made, { getKeys: () => [key] });
}

function clusterClient() {
  const client = new ioredis.Cluster(portsFrom(firstPort).map((port) => ({ host: HOST, port })),
    { redisOptions: { protocol: 2 }, slotsRefreshTimeout: 10000 });
  clients.push(client.on("error", () => {}));
  const call = (...args) => client.sendCommand(command(...args));
  return Object.assign(Object.create(Server.prototype), { client: { call }, stock: client });
}

before(async () => {
  process.prependListener("exit", () => script("stop"));
  dir = join(scratchDir(), "cluster");
  await until("six ports and their bus ports are free", async () => {
    firstPort = 12000 + random(9000);
    const ports = [...portsFrom(firstPort), ...portsFrom(firstPort + 10000)];
    return (await Promise.all(ports.map(tryPort))).every(Boolean);
  });
  const started = script("start");
  assert.equal(started.status, 0, started.stderr);
  for (const port of portsFrom(firstPort)) nodes.set(port, connect(port));
  cluster = clusterClient();
});
after(() => [...clients, ...nodes.values()].forEach((client) => client.disconnect()));

async function primaries() {
  const roles = await Promise.all([...nodes.values()].map((node) => node.call("ROLE")));
  return [...nodes.keys()].filter((_, i) => roles[i][0] === "master");
}

async function ownerOf(key) {
  for (const port of await primaries())
    if (await nodes.get(port).exists(key).catch(() => 0)) return port;
}

async function replicaOf(port) {
  for (const node of nodes.values()) {
    const [role, , followed, link] = await node.call("ROLE");
    if (role === "slave" && followed === port && link === "connected") return node;
  }
}

async function catchUp(port) {
  const replica = await until("the primary has a replica", () => replicaOf(port));
  const offset = Number(await infoField(nodes.get(port), "master_repl_offset"));
  await until("the replica has caught up",
    async () => Number(await infoField(replica, "slave_repl_offset")) >= offset);
  return replica;
}

async function route(key) {
  const from = await ownerOf(key);
  const to = (await primaries()).find((port) => port !== from);
  const [source, target] = [nodes.get(from), nodes.get(to)];
  const slot = await source.cluster("KEYSLOT", key);
  return { from, to, source, target, slot, targetId: await target.cluster("MYID") };
}

// Moves a slot key by key, as the command-line tool does. A second stream would fail a MIGRATE.
async function moveSlot(keys, between = async () => {}) {
  const { to, source, target, slot, targetId } = await route(keys[0]);
  await target.cluster("SETSLOT", slot, "IMPORTING", await source.cluster("MYID"));
  await source.cluster("SETSLOT", slot, "MIGRATING", targetId);
  for (const [i, key] of keys.entries()) {
    if (i) await between();
    assert.equal(await source.call("MIGRATE", HOST, to, key, 0, 60000), "OK");
  }
  assert.equal(await source.cluster("COUNTKEYSINSLOT", slot), 0);
  for (const port of [to, ...(await primaries())])
    await nodes.get(port).cluster("SETSLOT", slot, "NODE", targetId);
  return to;
}

async function moveSlotAtomically(key) {
  const { to, source, slot, targetId } = await route(key);
  await source.call("CLUSTER", "MIGRATESLOTS", "SLOTSRANGE", slot, slot, "NODE", targetId);
  await until("the slot has moved", async () => {
    const job = fields((await source.call("CLUSTER", "GETSLOTMIGRATIONS"))[0]);
    assert.notEqual(job.state, "failed", job.message);
    return job.state === "success";
  });
  return to;
}

for (const order of ["sale", "stream"])
  test(`a slot moves, ${order} first, with its holds and with notices that fall due midway`, async () => {
    const key = `${order}-first`;
    await busySale(cluster, key);
    const lapsed = [await cluster.id(`HF.HOLD ${key} 9 1 SEAT 7`)];
    await cluster.awaitNotices(key, 1);
    const before = await picture(cluster.client, key);
    const keys = [key, `{${key}}:expired`];
    const to = await moveSlot(order === "sale" ? keys : keys.reverse(), async () => {
      lapsed.push(await cluster.id(`HF.HOLD ${key} 9 1 SEAT 7`));
      await until("its notice waits",
        async () => (await cluster.map(`HF.INFO ${key}`)).waiting_notice_bytes);
      await sleep(250); // timers ring meanwhile, and must not make a stream
    });
    assert.deepEqual((await cluster.awaitNotices(key, 2)).map((notice) => notice.id), lapsed);
    assert.deepEqual(await picture(nodes.get(to), key), before);
  });

test("a slot moves with a presale, and a bundle waits until its keys are together again", async () => {
  const keys = ["{season}1", "{season}2"];
  const made = await presale(cluster, keys[0]);
  await cluster.call("HF.CREATE", keys[1], MAP);
  const bundle = (node, seat, other = keys[1]) => node.call("HF.BUNDLE", 2, keys[0], other, 20, "PART", "SEAT", seat);
  const source = nodes.get(await ownerOf(keys[0]));
  await assert.rejects(bundle(source, 8, "elsewhere"), { message: /^CROSSSLOT / });
  await bundle(source, 8);
  const to = await moveSlot(keys, () => assert.rejects(bundle(source, 9), { message: /^(TRYAGAIN|ASK) / }));
  await assert.rejects(bundle(source, 9), { message: /^MOVED / });
  await bundle(nodes.get(to), 9);
  await checkPresale(cluster, keys[0], made);
  const replica = await catchUp(to);
  await replica.call("READONLY");
  for (const key of keys) {
    assert.equal(await replica.call("HF.SEATS", key, 8, 2), "ss");
    assert.deepEqual(await picture(replica, key), await picture(nodes.get(to), key));
  }
});

test("an offer that is made midway through a slot's move is announced once", async () => {
  const key = "offering";
  await cluster.call("HF.CREATE", key, MAP, "WAITINGLISTS", 1, "OFFERTTL", HOUR);
  const entries = [];
  for (const buyer of [1, 2]) entries.push(await cluster.id(`HF.JOIN ${key} ${buyer} ${HOUR} POOL 2 20`));
  await cluster.awaitNotices(key, 1, "offers");
  await moveSlot([`{${key}}:offers`, key], async () => {
    await cluster.run(`HF.ADD ${key} AREA 2 20`);
    await until("its notice waits", async () => (await cluster.map(`HF.INFO ${key}`)).waiting_notice_bytes);
  });
  assert.deepEqual((await cluster.awaitNotices(key, 2, "offers")).map((offer) => offer.key), entries);
});

// Buyers who fight over a window of seats. They abandon some carts and pay for the others.
class Load {
  static SEATS = 20000;
  running = true;
  sales = new Map(); // key -> { safe: [[id, lines]], abandoned: [id], paid, taken }

  async start(keys) {
    for (const key of keys) {
      await cluster.call("HF.CREATE", key, plainMap(Load.SEATS));
      this.sales.set(key, { safe: [], abandoned: [], paid: 0, taken: 0 });
    }
    this.buyers = keys.flatMap((key) => [1, 2, 3].map((buyer) => this.shop(key, buyer)));
  }

  async shop(key, buyer) {
    const client = clusterClient();
    const sale = this.sales.get(key);
    while (this.running) {
      await this.checkOut(client, key, buyer, sale).catch((error) => {
        sale.lastError = error.message;
        sale.taken += error.message.startsWith("TAKEN");
        if (/^(INVALID|NOT_FOUND|ERR|WRONGTYPE)/.test(error.message)) this.fault ??= error;
      });
      await sleep(5);
    }
  }

  async checkOut(client, key, buyer, sale) {
    const seat = (sale.paid * 3 + random(12)) % (Load.SEATS - 1);
    const abandons = random(3) === 0;
    const [id, , , , , lines] =
      await client.run(`HF.HOLD ${key} ${buyer} ${abandons ? 20 : 2000} SEAT ${seat} SEAT ${seat + 1}`);
    if (abandons) return sale.abandoned.push(id);
    sale.paid++;
    const pipeline = client.stock.pipeline();
    pipeline.sendCommand(command("HF.CONFIRM", key, id));
    const [[error], [, replicas]] = await pipeline.wait(1, 200).exec();
    if (error) throw error;
    if (replicas >= 1) sale.safe.push([id, lines]);
  }

  // Waits until every sale has made more safe sales and abandoned more carts.
  async progress() {
    for (const [key, sale] of this.sales) {
      const [safe, abandoned] = [sale.safe.length + 25, sale.abandoned.length + 5];
      await until(`${key} sells`, () => sale.safe.length >= safe && sale.abandoned.length >= abandoned)
        .catch((error) => assert.fail(`${error.message}; last heard: ${sale.lastError}`));
    }
  }

  async stop() {
    this.running = false;
    await Promise.all(this.buyers);
  }

  async check(key, { everyNotice }) {
    assert.ifError(this.fault);
    const { safe, abandoned, taken } = this.sales.get(key);
    const seats = safe.flatMap(([, lines]) => lines.match(/\d+/g));
    assert.equal(new Set(seats).size, seats.length, "a seat was sold twice");
    assert.ok(taken > 0, "buyers never met");

    await until("every cart has ended", async () =>
      !(await cluster.map(`HF.COUNT ${key}`)).held &&
      !(await cluster.map(`HF.INFO ${key}`)).waiting_notice_bytes);
    const port = await ownerOf(key);
    const final = await picture(nodes.get(port), key);
    const holds = new Map(final.holds.map((hold) => [hold.id, `${hold.state} ${hold.lines}`]));
    for (const [id, lines] of safe) assert.equal(holds.get(id), `sold ${lines}`, `sale ${id} was lost`);

    const notices = await readNotices(nodes.get(port), key);
    const noticed = new Set(notices.map((notice) => notice.id));
    assert.equal(noticed.size, notices.length, "a notice was repeated");
    assert.deepEqual([...holds.keys()].filter((id) => noticed.has(id)), []);
    if (everyNotice) assert.deepEqual(abandoned.filter((id) => !noticed.has(id)), []);

    const replica = await catchUp(port);
    await replica.call("READONLY");
    assert.deepEqual(await picture(replica, key), final);
    assert.deepEqual(await readNotices(replica, key), notices);
    assert.equal(await replica.call("DEBUG", "DIGEST"), await nodes.get(port).call("DEBUG", "DIGEST"));
  }
}

test("under load, a slot moves atomically", async (t) => {
  const [known] = await nodes.get(firstPort).call("COMMAND", "INFO", "cluster|migrateslots");
  if (!known) return t.skip("this server has no CLUSTER MIGRATESLOTS");
  const load = new Load();
  t.after(() => load.stop());
  await load.start(["atomic"]);
  await load.progress();
  const to = await moveSlotAtomically("atomic");
  await load.progress();
  await load.stop();
  assert.equal(await ownerOf("atomic"), to);
  await load.check("atomic", { everyNotice: true });
});

test("under load, a slot moves and a primary dies, and no safe sale is lost or doubled", async (t) => {
  const keys = ["b", "c", "a"]; // one on each primary
  const load = new Load();
  t.after(() => load.stop());
  await load.start(keys);
  assert.equal(new Set(await Promise.all(keys.map(ownerOf))).size, 3);
  await load.progress();
  await cluster.awaitNotices("a", 1);
  const victim = await moveSlot(["a", "{a}:expired"], () => sleep(100));
  await load.progress();
  const heir = await catchUp(victim);
  const spared = await Promise.all(keys.map(async (key) => (await ownerOf(key)) !== victim));

  nodes.get(victim).disconnect();
  nodes.delete(victim);
  process.kill(Number(readFileSync(join(nodeDir(victim), "pid"), "utf8")), "SIGKILL");
  await until("its replica takes over", async () => (await heir.call("ROLE"))[0] === "master");
  const revived = await Server.during(t,
    ["--cluster-enabled", "yes", "--cluster-node-timeout", "2000", "--appendonly", "yes"],
    { dir: nodeDir(victim), port: victim });
  nodes.set(victim, revived.client);
  await load.progress();
  await load.stop();
  for (const [i, key] of keys.entries()) await load.check(key, { everyNotice: spared[i] });
});

test("the script refuses a second cluster and bad words, and stops what it started", async () => {
  assert.match(script("start").stderr, /a cluster is running/);
  assert.equal(script("restart").status, 2);
  assert.equal(script("stop").status, 0);
  assert.ok(!existsSync(dir));
  for (const port of portsFrom(firstPort)) await until(`${port} is free`, () => tryPort(port));
});
