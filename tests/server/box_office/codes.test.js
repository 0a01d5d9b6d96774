import assert from "node:assert/strict";
import test from "node:test";
import { G, range, start, until } from "../harness.js";

async function presale(t, options) {
  const s = await start(t, options);
  await s.expect(201, "PUT", G, { tariffs: [[], [], []], back_end_tariffs: [1, 2] });
  assert.equal((await s.get(G)).has_access_codes, false);
  await s.expect(204, "POST", `${G}/access-codes`, { codes: ["FanClub"], tariff: 1 });
  return s;
}

const enter = (who, expected, code) => who.expect(expected, "POST", `${G}/access`, { code });
const take = (who, expected, seat, tariff) => who.expect(expected, "POST", `${G}/holds`, { seats: [seat], tariffs: [tariff] });

test("a code opens its tariff to the browser that enters it, until it is removed", async (t) => {
  const s = await presale(t);
  const [ann, bob] = [await s.browser(), await s.browser()];
  assert.equal((await s.get(G)).has_access_codes, true);
  await take(ann, "403 restricted_tariff", 0, 1);
  assert.deepEqual(await enter(ann, 200, " fan club"), { tariff: 1 });
  assert.deepEqual((await ann.get(`${G}/me`)).tariffs, [0, 1]);
  const { id } = await take(ann, 201, 0, 1);
  await take(ann, "403 restricted_tariff", 1, 2);
  await take(bob, "403 restricted_tariff", 1, 1);

  await s.expect(204, "DELETE", `${G}/access-codes`, { codes: ["fanclub"] });
  await enter(bob, "422 wrong_code", "FanClub");
  await s.expect(204, "POST", `${G}/access-codes`, { codes: ["FanClub"], tariff: 1 });
  await take(ann, "403 restricted_tariff", 1, 1);
  await ann.expect(200, "PUT", `${G}/holds/${id}`, { seats: [0, 1], tariffs: [1, 0] });
});

test("codes and those who entered them outlast a crash, and only the full token lists them", async (t) => {
  let s = await presale(t, { env: { HOLDFAST_READ_TOKEN: "reader" } });
  await s.expect(204, "POST", `${G}/access-codes`, { codes: ["one"], tariff: 2, max_buyers: 1 });
  const [ann, bob] = [await s.browser(), await s.browser()];
  await enter(ann, 200, "one");
  await enter(ann, 200, "one");
  await s.kill();
  s = await s.again();
  await take(s.as(ann.headers), 201, 0, 2);
  await enter(s.as(bob.headers), "409 code_used_up", "one");
  assert.deepEqual((await s.get(`${G}/access-codes`)).codes, [
    { code: "FANCLUB", tariff: 1, max_buyers: 1000000, buyers: 0 },
    { code: "ONE", tariff: 2, max_buyers: 1, buyers: 1 },
  ]);
  await s.as({ Authorization: "Bearer reader" }).expect("403 read_only", "GET", `${G}/access-codes`);
});

test("a code opens nothing while the event lacks its tariff", async (t) => {
  const s = await presale(t);
  const ann = await s.browser();
  await s.expect(204, "DELETE", G);
  await s.expect(201, "PUT", G);
  await enter(ann, "422 wrong_code", "FanClub");
  await s.expect(204, "DELETE", G);
  await s.expect(201, "PUT", G, { tariffs: [[], []], back_end_tariffs: [1] });
  await enter(ann, 200, "FanClub");
  await take(ann, 201, 0, 1);
});

test("a bad list of codes adds none", async (t) => {
  const s = await presale(t);
  for (const bad of [{ codes: ["a", " "] }, { codes: ["a", 5] }, { tariff: 0 }, { tariff: 3 }, { max_buyers: 0 }])
    await s.expect("400 invalid", "POST", `${G}/access-codes`, { codes: ["a"], tariff: 1, ...bad });
  assert.equal((await s.get(`${G}/access-codes`)).codes.length, 1);
});

test("wrong guesses are limited for one browser and for all together", async (t) => {
  const s = await presale(t, { args: ["--guesses", "7", "--guess-window-ms", "3600000"] });
  const [ann, bob, cy] = [await s.browser(), await s.browser(), await s.browser()];
  for (const guess of range(5)) await enter(ann, "422 wrong_code", `${guess}`);
  const { status, headers } = await ann.send("POST", `${G}/access`, { code: "FanClub" });
  assert.deepEqual([status, Number(headers["retry-after"]) > 3000], [429, true]);
  await enter(bob, 200, "FanClub");
  for (const guess of range(2)) await enter(bob, "422 wrong_code", `${guess}`);
  await enter(cy, "429 too_many_guesses", "FanClub");
  await s.expect(200, "POST", `${G}/access`, { code: "FanClub", buyer: cy.buyer });
  await take(cy, 201, 0, 1);
});

test("guessing is allowed again once the window has passed", async (t) => {
  const s = await presale(t, { args: ["--guesses", "1", "--guess-window-ms", "200"] });
  const ann = await s.browser();
  const answer = async (code) => (await ann.send("POST", `${G}/access`, { code })).status;
  await until(async () => (await answer("no")) === 429);
  await until(async () => (await answer("FanClub")) === 200);
});
