import assert from "node:assert/strict";
import test from "node:test";
import { E, G, range, rowsVenue, start, until, watch } from "../harness.js";

const ask = (s, expected, lines) => s.expect(expected, "POST", `${G}/holds`, { buyer: "ann", ...lines });

test("a presale keeps its seats from the public until its channel is merged", async (t) => {
  const s = await start(t);
  const { tariffs } = await s.expect(201, "PUT", G, { tariffs: [[], { channels: [0, 11] }] });
  assert.deepEqual(tariffs.map(({ channels }) => channels), [[0], [0, 11]]);
  assert.equal((await s.get(`${G}/channels`)).seats, "");
  const viewer = await watch(s, G);
  const told = (times) => until(() => viewer.messages.filter(({ kind }) => kind === "channels").length >= times);
  await s.expect(204, "POST", `${G}/channels/assign`, { seats: range(20), channel: 11 });
  await told(1);

  const { seat, scope, scope_id } = await ask(s, "409 restricted", { seats: [20, 3] });
  assert.deepEqual([seat, scope, scope_id], [3, "channel", 11]);
  assert.ok((await ask(s, 201, { best: [{ units: 2 }] })).seats.every((best) => best >= 20));
  const order = await s.buy([3, 4], { tariffs: [1, 1] }, G);
  await s.expect(200, "POST", `${order}/refund`, { seats: [3] });
  await ask(s, "409 restricted", { seats: [3] });
  await s.expect(204, "POST", `${G}/channels/merge`, { from: 11, into: 0, in_ms: 3600000 });
  const { seats, channels } = await s.as({}).get(`${G}/channels`);
  assert.equal(seats, "b".repeat(20) + "0".repeat(10));
  assert.deepEqual(channels.map((c) => [c.id, c.free, c.held, c.sold, c.merges_into]), [[0, 8, 2, 0, undefined], [11, 19, 0, 1, 0]]);
  await ask(s, "409 restricted", { seats: [3] });
  await told(2);

  await s.expect(204, "POST", `${G}/channels/merge`, { from: 11, into: 0, in_ms: 20 });
  await until(async () => (await s.get(`${G}/channels`)).seats === "");
  await told(3);
  await ask(s, 201, { seats: [3] });
  await s.expect("409 channel_closed", "POST", `${G}/channels/assign`, { seats: [0], channel: 11 });
  await s.expect("409 channel_closed", "POST", `${G}/channels/merge`, { from: 1, into: 11 });
  viewer.close();
});

test("bad channels and tariffs are refused, and change nothing", async (t) => {
  const s = await start(t);
  for (const body of [{ seats: [0, 30], channel: 1 }, { seats: [0], channel: 32 }, { seats: [0] }])
    await s.expect("400 invalid", "POST", `${E}/channels/assign`, body);
  await s.expect("400 invalid", "POST", `${E}/channels/merge`, { from: 1, into: 1 });
  assert.equal((await s.get(`${E}/channels`)).seats, "");
  for (const tariff of [{ channels: [] }, { channels: [32] }, { quotas: [0] }, { limit: 1 }, 1])
    await s.expect("400 invalid", "PUT", G, { tariffs: [tariff] });
});

test("a tariff's limit binds each buyer, and leaves other tariffs alone", async (t) => {
  const s = await start(t);
  await s.expect(201, "PUT", G, { tariffs: [[], { buyer_limit: 2 }] });
  await s.buy([0], { buyer: "ann", tariffs: [1] }, G);
  const { tariff, free, detail } = await ask(s, "409 over_limit", { seats: [1, 2, 3], tariffs: [0, 1, 1] });
  assert.deepEqual([tariff, free, detail], [1, 1, "One buyer may have at most 2 of this kind."]);
  await ask(s, 201, { seats: [1, 2, 3], tariffs: [0, 0, 1] });
  await ask(s, 201, { buyer: "bob", seats: [4, 5], tariffs: [1, 1] });
});

test("packing seats two parties of four in a row of eight", async (t) => {
  const s = await start(t, { venue: rowsVenue(1, 8) });
  await s.expect(201, "PUT", G);
  for (const party of range(2)) await ask(s, 201, { buyer: `${party}`, best: [{ units: 4, pack: true }] });
  await s.hold([], { best: [{ units: 4 }] });
  await s.expect("409 no_run", "POST", `${E}/holds`, { buyer: "ann", best: [{ units: 4 }] });
});
