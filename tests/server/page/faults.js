// Slow networks, lost answers, other tabs and other hands.
import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { E, TOKEN, scratchFile, until } from "../harness.js";
import { cartOf, deafen, reopen, startShop, visit } from "./browser.js";

const A_HOLD = /\/holds(\/\d+)?$/;

test("Pay waits for a change that is on its way, and never buys what is not shown", async (t) => {
  const s = await startShop(t);
  const page = await visit(t, s, { before: deafen });
  await page.settled();
  await page.click("#find");
  await page.says("#summary", "2 tickets");
  await page.settled();
  const letThrough = await page.holdBack(A_HOLD);
  await page.fill("#party", "4");
  await page.click("#find");
  await page.tap("#pay");
  await letThrough();
  await page.says("#summary", "4 tickets");
  await page.settled();
  assert.deepEqual(await s.counts(), [31, 4, 0]);

  await s.expect(200, "PUT", await cartOf(page), { seats: [20] });
  await page.click("#pay");
  await page.says("#message", "nothing was bought");
  assert.deepEqual([await page.lines(), await s.counts()], [["Circle, row A, seat 1"], [34, 1, 0]]);
});

test("lost answers to a new cart, to a change and to Pay all end in what the server did", async (t) => {
  const s = await startShop(t);
  const page = await visit(t, s, { before: deafen });
  for (const seat of [0, 1]) {
    await page.loseAnswer(A_HOLD);
    await page.take(seat);
    assert.equal(await page.innerText("#message"), "");
  }
  await page.take(2);
  await page.loseAnswer(/demo-pay$/);
  await page.click("#pay");
  await page.says("#message", "Paid. 3 tickets are yours.");
  assert.deepEqual(await s.counts(), [32, 0, 3]);
});

test("a confirm from the back end shows the order", async (t) => {
  const s = await startShop(t);
  const page = await visit(t, s);
  await page.take(0);
  await s.expect(200, "POST", `${await cartOf(page)}/confirm`, { payment: "p" });
  await page.says("#message", "Paid. 1 ticket is yours.");
  await page.says("#orders", "Stalls, row A, seat 1");
  assert.deepEqual(await page.lines(), []);
});

test("every tab has the one cart, even a tab that has missed the news", async (t) => {
  const s = await startShop(t);
  const first = await visit(t, s);
  const behind = await first.newTab(deafen);
  await behind.settled();
  await first.take(0);
  await behind.take(1);
  await first.says("#summary", "2 tickets");
  await first.take(2);
  await behind.take(3);
  assert.equal((await behind.lines()).length, 4);
  assert.equal(await s.metric('holds{event="default"}'), 1);
  const fresh = await first.newTab();
  await fresh.point(0);
  await fresh.says("#seat", "in your cart");
  assert.doesNotMatch(await fresh.innerText("#availability"), /other carts/);
});

test("a cart that the operator releases, or retires unseen, ends with the true reason", async (t) => {
  let s = await startShop(t);
  const page = await visit(t, s);
  await page.take(0);
  await s.expect(204, "DELETE", await cartOf(page));
  await page.says("#message", "The box office cancelled your cart");
  assert.equal(await page.isVisible("#countdown"), false);

  await page.take(1);
  const letThrough = await page.holdBack(/\/events\//);
  await s.stop();
  s = await reopen(s);
  await s.expect(204, "DELETE", E);
  await letThrough();
  await page.says("#notice", "taken off sale");
  assert.equal(await page.isVisible("#cart"), false);
  await s.expect(201, "PUT", E);
  await page.says("#availability", "35 available");
  assert.equal(await page.innerText("#message"), "");
});

test("after a restart onto an edited map, both pages show that map", async (t) => {
  const venue = scratchFile(".csv");
  fs.writeFileSync(venue, "section,row,seat\nHall,B,1\nHall,B,2\n");
  const s = await startShop(t, { venue });
  const page = await visit(t, s);
  const before = (tab) => tab.addInitScript((token) => sessionStorage.setItem("holdfast:token", token), TOKEN);
  const admin = await visit(t, s, { at: "/admin", before });
  await page.take(0);
  await admin.says("#availability", "1 in carts");
  const reloads = [page, admin].map((tab) => tab.waitForEvent("load"));
  await s.stop();
  fs.writeFileSync(venue, "section,row,seat\nHall,A,1\nHall,B,1\nHall,B,2\n");
  await reopen(s);
  await Promise.all(reloads);
  await page.settled();
  assert.deepEqual(await page.lines(), ["Hall, row B, seat 1"]);
  await admin.pick(1);
  await admin.says("#found", "Hall, row B, seat 1: 1 found");
});

test("a dropped seat that another takes at once is shown as taken", async (t) => {
  const s = await startShop(t);
  const page = await visit(t, s);
  await page.take(0, 1);
  await page.route(A_HOLD, async (route) => {
    const response = await route.fetch();
    await s.hold([0]);
    await route.fulfill({ response });
  });
  await page.button("Remove Stalls, row A, seat 1").click();
  await page.says("#summary", "1 ticket");
  await until(async () => (await page.lookOf(0)) === "held");
});

test("a request that hangs shows as busy, then as an error, which clears when it lands", async (t) => {
  const s = await startShop(t);
  const page = await visit(t, s, { before: (tab) => tab.clock.install() });
  await page.holdBack(A_HOLD);
  await page.pick(0);
  await page.says("#live", "Working");
  await page.clock.fastForward(8000);
  await page.says("#message", "The shop did not answer");
  await s.hold([0], { buyer: await page.buyer() });
  await page.says("#summary", "1 ticket");
  assert.equal(await page.innerText("#message"), "");
});

test("a browser that has lost its cookie gets another, and one with no stream still sees the seats", async (t) => {
  const s = await startShop(t);
  const page = await visit(t, s);
  await page.settled();
  await page.context().clearCookies();
  await page.take(0);
  const streamless = await page.newTab((tab) => tab.route(/stream$/, (route) => route.abort()));
  await streamless.says("#availability", "34 available");
  await streamless.says("#live", "Connecting");
});
