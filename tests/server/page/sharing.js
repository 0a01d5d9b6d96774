// Presales, the waiting list and passing tickets on.
import assert from "node:assert/strict";
import test from "node:test";
import { E, PIT, range, until } from "../harness.js";
import { PHONE, startShop, visit } from "./browser.js";

const G = "/events/gala";

test("an access code opens a presale, whose seats nobody else is promised", async (t) => {
  const s = await startShop(t);
  const tariffs = [[], { channels: [0, 1], buyer_limit: 1 }];
  await s.expect(201, "PUT", G, { tariffs, back_end_tariffs: [1], tariff_names: ["Public", "Fan club"] });
  await s.expect(204, "POST", `${G}/access-codes`, { codes: ["FANS"], tariff: 1 });
  await s.expect(204, "POST", `${G}/channels/assign`, { seats: range(20), channel: 1 });
  const page = await visit(t, s, { at: "/?event=gala" });
  await page.says("#availability", "15 available");
  await page.says("#categories", /Front\s*Not on sale/);
  assert.equal(await page.lookOf(0), "closed");
  await s.expect(204, "POST", `${G}/channels/assign`, { seats: [19], channel: 0 });
  await page.says("#availability", "16 available");

  const enter = async (code) => {
    await page.getByLabel("Access code").fill(code);
    await page.keyboard.press("Enter");
  };
  await enter("foes");
  await page.says("#message", "We do not know that code");
  await enter("fans");
  await page.says("#availability", "35 available · you can add 1 more");
  await page.reload();
  await page.take(0);
  await page.says("#items", "Fan club");
  await page.pick(1);
  await page.says("#message", "You have as many tickets of this type as one buyer may.");
});

test("a party on the waiting list learns its place, and is offered what comes back", async (t) => {
  const s = await startShop(t);
  const order = await s.buy(range(30), { pools: [{ area: PIT, units: 5 }] });
  await s.expect(201, "POST", `${E}/waiting`, { buyer: "1", pools: [{ area: PIT, units: 1 }] });
  const page = await visit(t, s);
  await page.says("#availability", "Sold out");
  for (const label of ["Pit", "Back"]) {
    await page.selectOption("#wait-for", { label });
    await page.button("Join the waiting list").click();
    await page.says("#entries", label);
  }
  await page.says("#entries", /2 places in Pit\s*You are number 2/);
  await page.passesAxe();
  await page.shoot("waiting-list");
  await page.button("Leave the list for 2 places in Pit").click();
  await page.says("#message", "You have left the waiting list");

  await s.expect(200, "POST", `${order}/refund`, { seats: [20, 21] });
  await page.says("#message", "It is your turn on the waiting list");
  await page.says("#summary", "2 tickets");
  await page.click("#pay");
  await page.says("#orders", "Circle, row A, seat 2");
  assert.equal((await s.get(`${E}/waiting`)).waiting, 1);
});

test("a ticket is passed on by a link, which works once, even from the queue, unless it is withdrawn", async (t) => {
  const s = await startShop(t);
  const owner = await visit(t, s);
  await s.buy([0, 1], { buyer: await owner.buyer() });
  const linkFor = async (seat) => {
    await owner.button(`Pass on Stalls, row A, seat ${seat}`).click();
    return owner.getByRole("textbox", { name: `Link for Stalls, row A, seat ${seat}` }).inputValue();
  };
  const [withdrawn, link] = [await linkFor(1), await linkFor(2)];
  await owner.shoot("pass");
  await owner.button("Withdraw the link for Stalls, row A, seat 1").click();
  await owner.says("#message", "no longer works");

  await s.expect(200, "PUT", `${E}/room`, { admit_per_second: 1, paused: true });
  const friend = await visit(t, s, { device: PHONE, at: withdrawn.slice(s.url.length) });
  await friend.says("#message", "This link no longer works");
  await friend.goto(link);
  await friend.says("#gift", "Stalls, row A, seat 2");
  await friend.shoot("gift");
  await friend.loseAnswer(/claim$/);
  await friend.button("Accept").click();
  await friend.says("#orders", "Stalls, row A, seat 2");
  await friend.locator("#gift").waitFor({ state: "hidden" });
  await friend.says("#message", "1 ticket is yours");
  await owner.says("#orders .gone", /seat 2\s*Passed on/);
  await until(async () => (await owner.lookOf(1)) === "sold");
  await owner.goto(link);
  await owner.says("#message", "accepted already");
});
