// Choosing and paying, with quick hands.
import assert from "node:assert/strict";
import test from "node:test";
import { E, G, PIT, until } from "../harness.js";
import { cartOf, reopen, startShop, visit } from "./browser.js";

test("of two buyers racing for a seat one gets it, and the other sees it come back and go", async (t) => {
  const s = await startShop(t);
  const pages = [await visit(t, s), await visit(t, s)];
  const spot = (await Promise.all(pages.map((page) => page.spot(4))))[0];
  await Promise.all(pages.map((page) => page.mouse.click(...spot)));
  await Promise.all(pages.map((page) => page.settled()));
  const [winner, loser] = (await pages[0].lines()).length ? pages : pages.reverse();
  await loser.says("#message", /quicker: Stalls, row A, seat 5 has just gone|seat 5 is in another cart/);
  await loser.says("#availability", "1 in other carts, may come back");
  assert.deepEqual(await loser.lines(), []);

  await winner.click("#items button");
  await loser.says("#seat", "seat 5: free");
  await loser.take(6, 4);
  assert.equal(await loser.innerText("#message"), "", "the old refusal is gone");
  await loser.click("#pay");
  await loser.says("#message", "Paid. 2 tickets are yours.");
  await winner.point(4);
  await winner.says("#seat", "seat 5: sold");
});

test("tickets stay, by name and on the map, through a pick, a reload, a restart and a refund", async (t) => {
  let s = await startShop(t);
  const page = await visit(t, s);
  await page.take(0, 1);
  const order = await cartOf(page);
  await page.click("#pay");
  await page.says("#message", "Paid");
  await page.take(5);
  await page.says("#orders", "Stalls, row A, seat 2");
  await s.stop();
  await page.says("#live", "Connecting");
  s = await reopen(s);
  await page.evaluate(() => localStorage.clear());
  await page.reload();
  await page.says("#orders", /seat 1.*seat 2/);
  assert.deepEqual([await page.lookOf(1), await page.lookOf(5)], ["owned", "chosen"]);

  await s.expect(200, "POST", `${order}/refund`, { seats: [0] });
  await page.says("#orders .gone", /seat 1\s*Refunded/);
  await until(async () => (await page.lookOf(0)) === "free");
  await s.expect(204, "DELETE", E);
  await s.expect(200, "POST", `${order}/refund`);
  await page.reload();
  await page.says("#orders", /(1 ticket\s*Refunded\s*){2}/);
});

test("no control moves under the pointer, and a double click acts once", async (t) => {
  const s = await startShop(t);
  const page = await visit(t, s);
  await page.settled();
  const controls = ["#find", "#pay", "#pools button >> nth=0", "#pools button >> nth=1", "#map"];
  const places = () => Promise.all(controls.map((control) => page.locator(control).boundingBox()));
  const before = await places();
  const slowDoubleClick = async (selector) => {
    const { x, y } = await page.locator(selector).boundingBox();
    await page.mouse.move(x + 20, y + 20);
    for (const clickCount of [1, 2]) {
      await page.mouse.down({ clickCount });
      await page.mouse.up({ clickCount });
      await page.settled();
      assert.deepEqual(await places(), before);
    }
  };
  await slowDoubleClick("#find");
  await slowDoubleClick(controls[3]);
  assert.deepEqual(await s.counts(), [31, 4, 0]);
  await slowDoubleClick(controls[2]);
  await slowDoubleClick("#items button >> nth=0");
  assert.deepEqual(await s.counts(), [34, 1, 0]);
  await page.mouse.dblclick(...(await page.spot(9)));
  await page.says("#summary", "2 tickets");

  const payments = [];
  page.on("request", (request) => request.url().endsWith("demo-pay") && payments.push(request));
  await page.settled();
  await page.tap("#pay", { clickCount: 2 });
  await page.settled();
  await page.tap("#pay");
  assert.match(await page.innerText("#message"), /^Paid. 2 tickets are yours./);
  assert.deepEqual([payments.length, await s.counts(), await places()], [1, [33, 0, 2], before]);
});

test("Find asks before it replaces seats that were picked by hand, and replaces its own", async (t) => {
  const s = await startShop(t);
  const page = await visit(t, s);
  await page.take(29);
  await page.click("#find");
  await page.says("#message", "already has 1 seat that you chose");
  assert.deepEqual(await s.counts(), [34, 1, 0]);
  await page.button("Keep and add").click();
  await page.says("#summary", "3 tickets");
  await page.settled();
  await page.click("#find");
  await page.button("Replace").click();
  await page.says("#summary", "2 tickets");
  await page.settled();
  await page.fill("#party", "4");
  await page.selectOption("#category", { label: "Back" });
  await page.click("#find");
  await page.says("#summary", "4 tickets");
  assert.match(await s.states(), /^f{20}f*h{4}f+$/);
});

test("the keyboard fills a cart, and Enter twice on Remove removes one ticket", async (t) => {
  const s = await startShop(t);
  const page = await visit(t, s);
  await page.settled();
  await page.focus("#map");
  for (const key of ["PageDown", "Enter", "ArrowRight", "ArrowDown", "Space"]) await page.keyboard.press(key);
  await page.says("#seat", "Stalls, row B, seat 2: in your cart");
  await page.button("Remove Stalls, row A, seat 1").focus();
  for (let presses = 0; presses < 2; presses++) {
    await page.keyboard.press("Enter");
    await page.settled();
  }
  assert.equal(await page.evaluate(() => document.activeElement.ariaLabel), "Remove Stalls, row A, seat 1");
  assert.deepEqual(await page.lines(), ["Stalls, row B, seat 2"]);
  assert.deepEqual(await s.counts(), [34, 1, 0]);

  await page.button("Remove Stalls, row B, seat 2").click();
  await page.says("#summary", "Cart empty");
  assert.equal(await page.isVisible("#countdown"), false);
  assert.equal(await page.innerText("#message"), "");
  assert.equal(await s.metric('holds{event="default"}'), 0, "nothing is left to lapse");
});

test("Find asks before it replaces seats of another type, or one that was picked again", async (t) => {
  const s = await startShop(t);
  await s.expect(201, "PUT", G, { tariffs: [[], []], tariff_names: ["Adult", "Child"] });
  const page = await visit(t, s, { at: "/?event=gala" });
  await page.settled();
  await page.click("#find");
  await page.says("#summary", "2 tickets");
  await page.settled();
  await page.selectOption("#tariff", { label: "Child" });
  await page.click("#find");
  await page.button("Keep and add").click();
  await page.says("#summary", "4 tickets");
  await page.settled();
  const { seats, tariffs } = await s.get(await cartOf(page, G));
  const child = seats[tariffs.indexOf(1)];
  await page.pick(child);
  await page.take(child);
  await page.click("#find");
  await page.says("#message", "already has 3 seats that you chose");
});

test("a cart is renewed while its buyer is active", async (t) => {
  const s = await startShop(t, { args: ["--hold-ttl-ms", "100000"] });
  const page = await visit(t, s, { before: (tab) => tab.clock.install() });
  await page.take(0);
  let renewed = false;
  page.on("response", (response) => (renewed ||= response.url().endsWith("/renew") && response.ok()));
  await until(async () => {
    await page.keyboard.press("Shift");
    await page.clock.fastForward(2000);
    return renewed;
  });
});

test("the cart of a buyer who is idle or elsewhere lapses, and the page says so", async (t) => {
  const s = await startShop(t);
  const page = await visit(t, s);
  const buyer = await page.buyer();
  // The server's clock cannot be set, so the time doubles until the page is quick enough to see the cart.
  const showBriefCart = async (seat) => {
    for (let ttl_ms = 1000; ; ttl_ms *= 2) {
      await s.hold([seat], { buyer, ttl_ms });
      const isShown = async () => (await page.lines()).join().endsWith(`seat ${seat + 1}`);
      let seen = false;
      await until(async () => (seen = await isShown()) || (await s.counts())[1] === 0);
      if (seen) return;
    }
  };
  await page.settled();
  await showBriefCart(0);
  await page.says("#message", "Your time ran out");
  assert.deepEqual(await page.lines(), []);

  // Nothing tells this tab that the next cart has lapsed, as it leaves without another reading.
  await page.route(/\/me\?cart=/, () => {});
  await showBriefCart(1);
  await page.goto(`${s.url}/?events`);
  await page.unrouteAll({ behavior: "ignoreErrors" });
  await until(async () => (await s.counts())[1] === 0);
  await page.goto(s.url);
  await page.says("#message", "Your time ran out");
});

test("a cart that the back end made for the browser is shown, beside its own", async (t) => {
  const s = await startShop(t);
  const page = await visit(t, s);
  await page.take(0);
  await s.hold([20, 21], { buyer: await page.buyer() });
  await page.says("#other-carts", "Also held for you: 2 tickets");
  await page.button("Show").click();
  await page.click("#pay");
  await page.says("#orders", "Circle, row A, seat 2");
  assert.deepEqual(await page.lines(), ["Stalls, row A, seat 1"]);
  assert.equal((await s.get(`${E}/availability`)).sold, 2);
});

test("a cart with two lines for one pool shows all that Pay buys", async (t) => {
  const s = await startShop(t);
  const page = await visit(t, s);
  const pools = [1, 2].map((units) => ({ area: PIT, units }));
  await page.settled();
  await s.hold([], { buyer: await page.buyer(), pools });
  await page.says("#summary", "3 tickets");
  assert.deepEqual(await page.lines(), ["3 × Pit"]);
  await page.click("#pay");
  await page.says("#orders", "3 × Pit");
});

test("a press that changes nothing leaves the revision that a payment was priced at", async (t) => {
  const s = await startShop(t);
  const page = await visit(t, s);
  await page.take(0);
  const cart = await cartOf(page);
  const { revision } = await s.get(cart);
  await page.tap("#pools button >> nth=0");
  await page.settled();
  await s.expect(200, "POST", `${cart}/confirm`, { payment: "p-1", revision });
});

test("a cart that is part of a bundle says why it cannot change", async (t) => {
  const s = await startShop(t);
  await s.expect(201, "PUT", G, {});
  const page = await visit(t, s);
  const parts = ["default", "gala"].map((event) => ({ event, seats: [1] }));
  await page.settled();
  await s.expect(201, "POST", "/bundles", { buyer: await page.buyer(), parts });
  await page.says("#summary", "1 ticket");
  await page.pick(5);
  await page.says("#message", "part of a package for several events");
});
