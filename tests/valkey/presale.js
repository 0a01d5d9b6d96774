// A sale with channels, limits by tariff, a waiting list, moves and stock that came and went.
import assert from "node:assert/strict";
import { HOUR, MAP } from "./support.js";

export async function presale(server, key, options = "") {
  const run = (text) => server.run(`HF.${text.replace("#", key)}`);
  const id = async (text) => (await run(text))[0];
  await server.call("HF.CREATE", key, MAP, ...`QUOTA 9 TARIFF 0 TARIFF 1 0 PERBUYER 3 CHANNEL 1 CHANNEL 2
    WAITINGLISTS 2 STRICTWAITING INDEXBUYERS ${options}`.trim().split(/\s+/));
  for (const text of ["ASSIGN # 1 0 1 2", "ASSIGN # 2 3 4", "ASSIGN # 3 5", "MERGE # 3 2",
    `MERGE # 1 0 ${100 * HOUR}`, "ADD # AREA 2 5"]) await run(text);
  await run(`CONSUME # ${await id("BUY # 1 SEAT 3 TARIFF 1 POOL 2 2 TARIFF 1")}`);
  const circle = await id("BUY # 2 BEST 1 6 PACK");
  const [[gift]] = await run(`MOVE # FROM ${circle} TO 3 SEAT 10 SEAT 11 KEY gift`);
  const [[member]] = await run(`MOVE # FROM ${await id("BUY # 40 SEAT 0 TARIFF 1 POOL 2 2 TARIFF 1")} TO 4`);
  // The second entry can take the record of the one that left, which is ahead of the first's.
  const left = await id(`JOIN # 5 ${100 * HOUR} BEST 1 2`);
  const first = await id(`JOIN # 6 ${100 * HOUR} BEST 1 2 KEY wait`);
  await run(`RELEASE # ${left}`);
  const second = await id(`JOIN # 7 ${100 * HOUR} BEST 1 2`);
  return { circle, gift, member, first, second };
}

// Goes on selling a copy of that sale, on which the rules must all still hold.
export async function checkPresale(server, key, { circle, gift, member, first, second }) {
  const at = (text) => `HF.${text.replace("#", key)}`;
  assert.equal(await server.run(at("CHANNELS # 0 7")), "1112220");
  assert.equal(await server.run(at("SEATS # 0 5")), "s..b.");
  assert.equal((await server.map(at("COUNT # AREA 2"))).limit, 23);
  assert.equal((await server.map(at("COUNT # QUOTA 0"))).limit, 6);
  await server.refuses(at("BUY # 8 SEAT 1"), /^RESTRICTED line 0 channel 1/);
  await server.refuses(at("BUY # 4 SEAT 1 TARIFF 1"), /^OVER_LIMIT /);
  await server.refuses(at("ASSIGN # 3 6"), /^INVALID channel 3 is closed/);
  assert.deepEqual(await server.run(at("HOLDS # 0 BUYER 4")), ["0", [member]]);
  const [[again, , , , repeat]] = await server.run(at(`MOVE # FROM ${circle} TO 3 SEAT 10 SEAT 11 KEY gift`));
  assert.deepEqual([again, repeat], [gift, 1]);

  const third = await server.id(at(`JOIN # 9 ${HOUR} BEST 1 2`));
  for (const [i, entry] of [first, second, third].entries())
    assert.equal((await server.map(at(`PLACE # ${entry}`))).place, i + 1);
  await server.run(at(`CANCEL # ${gift}`));
  await server.refuses(at("BUY # 8 SEAT 10"), /^RESTRICTED line 0 area 1/);
  const offer = await server.map(at(`OFFER # ${HOUR}`));
  assert.deepEqual([offer.key, offer.buyer, offer.lines], [first, "6", "SEAT 10 SEAT 11"]);
  assert.equal(await server.run(at(`OFFER # ${HOUR}`)), null);
  assert.equal(await server.run(at("AUDIT #")), "OK");
}
