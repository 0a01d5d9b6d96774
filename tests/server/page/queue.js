// The waiting room.
import assert from "node:assert/strict";
import test from "node:test";
import { E, until } from "../harness.js";
import { PHONE, reopen, startShop, visit } from "./browser.js";

const setRoom = (s, settings) => s.expect(200, "PUT", `${E}/room`, { admit_per_second: 1000, ...settings });
const waiting = async (s) => (await s.get(`${E}/room`)).waiting;

test("behind a full room, a cart can be seen, shrunk and paid, and the receipt stays", async (t) => {
  const s = await startShop(t);
  const page = await visit(t, s);
  await page.take(0, 1, 2);
  await setRoom(s, { max_active: 1 });
  await until(
    async () => (await s.expect(200, "POST", `${E}/queue/join`, { buyer: "1" })).state === "admitted",
  );
  await page.reload();
  await page.says("#wait", "Your cart is safe");
  await page.pick(2);
  await page.says("#summary", "2 tickets");
  await page.click("#pay");
  await page.says("#orders", "seat 2");
  await page.reload();
  await page.pick(5);
  await page.says("#message", "There is a queue");
  await page.says("#orders", "seat 2");
  assert.equal(await waiting(s), 0);

  await page.button("Join the queue").click();
  await page.says("#wait", "You are next");
  await page.says("#orders", "seat 2");
  await page.shoot("queue-beside-tickets");
  await s.expect(204, "POST", `${E}/queue/leave`, { buyer: "1" });
  await page.locator("#find").waitFor();
  await page.take(6);
  assert.equal(await s.states(7), "ssffffh", "the refused tap is not replayed");
  await page.click("#pay");
  await page.says("#wait", "To buy more, join it");
  assert.deepEqual([await waiting(s), (await s.get(`${E}/room`)).active], [0, 0]);
});

test("a restart with a full room keeps the shopper's turn and cart, and the next visitor's place", async (t) => {
  const s = await startShop(t);
  await setRoom(s, { max_active: 1 });
  const shopper = await visit(t, s);
  await shopper.take(0);
  const next = await visit(t, s);
  await next.says("#position", "You are number 1");
  await s.stop();
  await shopper.says("#live", "Connecting");
  await reopen(s);
  await shopper.take(1);
  await next.says("#position", "You are number 1");
  await shopper.click("#pay");
  await next.locator("#find").waitFor();
});

for (const end of ["stop", "kill"])
  test(`after a ${end} with a full room, a cart whose buyer has no turn is still shrunk and paid`, async (t) => {
    let s = await startShop(t);
    const page = await visit(t, s);
    await page.take(0, 1, 2);
    await setRoom(s, { max_active: 1 });
    const shopper = await visit(t, s);
    await shopper.take(5);
    await s.buy([9]); // which waits for the disk, so that a crash cannot cost the carts before it
    await s[end]();
    await page.says("#live", "Connecting");
    s = await reopen(s);
    await page.pick(2);
    await page.says("#summary", "2 tickets");
    await page.reload();
    await page.says("#wait", "Your cart is safe");
    await page.pick(1);
    await page.says("#summary", "1 ticket");
    await page.click("#pay");
    await page.says("#orders", "seat 1");
    assert.equal(await s.states(6), "sffffh");
    assert.equal(await waiting(s), 0);
    await shopper.take(6);
  });

test("a place passes on when its visitor closes the tab, or leaves", async (t) => {
  const s = await startShop(t, { args: ["--absence-ms", "2000"] });
  await setRoom(s, { max_active: 1 });
  const first = await visit(t, s);
  await first.settled();
  await first.close();
  const next = await visit(t, s);
  await next.button("Leave the shop").click();
  await next.says("#position", "You left the queue");
  await next.reload();
  await next.says("#position", "You left the queue");
  assert.equal((await s.get(`${E}/room`)).active, 0);
});

test("the queue says when it is paused, sold out, out of reach or closed, and recovers", async (t) => {
  let s = await startShop(t);
  await setRoom(s, { paused: true });
  await s.expect(200, "POST", `${E}/queue/join`, { buyer: "1" });
  const page = await visit(t, s, { device: PHONE, before: (tab) => tab.clock.install() });
  const soonSays = (selector, text) =>
    until(
      async () =>
        (await page.locator(selector, { hasText: text }).isVisible()) ||
        void (await page.clock.fastForward(1000)),
      text,
    );
  await page.says("#position", "You are number 2");
  await page.says("#wait", "paused");
  await page.passesAxe();
  await page.shoot("waiting-room");
  await page.button("Leave the queue").click();
  await page.says("#position", "You left the queue");
  assert.equal(await waiting(s), 1);
  await page.button("Join the queue").click();

  await s.expect(204, "PUT", `${E}/limits`, { scope: "sale", limit: 0 });
  await soonSays("#position", "Sold out");
  await s.expect(204, "PUT", `${E}/limits`, { scope: "sale", limit: null });
  await s.stop();
  await soonSays("#position", "We cannot reach the shop");
  s = await reopen(s);
  await soonSays("#position", "You are number");
  await s.expect(204, "DELETE", E);
  await soonSays("#notice", "taken off sale");
  await s.expect(201, "PUT", E);
  await s.expect(204, "DELETE", `${E}/room`);
  await page.says("#availability", "35 available");
});
