// The operator's page.
import assert from "node:assert/strict";
import test from "node:test";
import { E, PIT, TOKEN, range, source, start } from "../harness.js";
import { PHONE, startShop, visit } from "./browser.js";

async function signIn(page, token) {
  await page.getByLabel("Token").fill(token);
  await page.button("Sign in").click();
}

async function operate(t, s, { at = "/admin", ...more } = {}) {
  const page = await visit(t, s, { at, ...more });
  await signIn(page, TOKEN);
  await page.settled();
  return page;
}

test("the operator's page shows nothing without the token, and changes nothing with the reader's", async (t) => {
  const s = await start(t, { env: { HOLDFAST_READ_TOKEN: "look" } });
  await s.buy([0]);
  const page = await visit(t, s, { at: "/admin", device: PHONE });
  await signIn(page, "wröng");
  await signIn(page, "wrong");
  await page.says("#sign-in-fault", "not the token");
  assert.doesNotMatch(await page.innerText("body"), /sold/i);
  await page.passesAxe();
  await signIn(page, "look");
  await page.says("#availability", "34 free · 0 in carts · 1 sold");
  await page.reload();
  await page.button("Open the room").click();
  await page.says("#message", /read/);
  await s.expect("404 no_room", "GET", `${E}/room`);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.viewport.width);
  await page.shoot("admin-phone");
  await page.button("Sign out").click();
  await page.getByLabel("Token").waitFor();
  assert.equal(await page.evaluate(() => sessionStorage.length), 0);
});

test("the operator finds orders by seat and by buyer, and refunds, releases and blocks", async (t) => {
  const s = await start(t);
  const ann = "<u>ann</u> & co+1";
  await s.buy([0, 1], { buyer: ann, pools: [{ area: PIT, units: 2 }] });
  await s.buy([2], { buyer: "bob" });
  await s.hold([12], { buyer: ann });
  const page = await operate(t, s);
  await page.pick(1);
  await page.says("#found", `Sold · buyer ${ann}`);
  await page.pick(2);
  await page.pick(3);
  await page.says("#selected", "3 seats: 1 free, 2 sold");
  await page.click("#refund");
  await page.says("#message", "Refund 2 seats of 2 orders?");
  assert.equal(await s.states(3), "sss");
  await page.button("Yes, refund").click();
  await page.says("#message", "Refunded 2 seats");
  assert.equal(await s.states(3), "sff");

  await page.getByLabel("Buyer or order number").fill(ann);
  await page.button("Search").click();
  await page.says("#found", /2 found.*refunded Stalls, row A, seat 2/);
  await page.passesAxe();
  await page.shoot("admin");
  await page.button("Release cart").click();
  await page.button("Yes, release").click();
  await page.says("#message", "Released");
  await page.button("Refund one").click();
  await page.button("Yes, refund").click();
  await page.says("#availability", "33 free · 0 in carts · 2 sold");
  assert.equal(await page.locator("u").count(), 0);

  await page.pick(5);
  await page.button("Whole rows").click();
  await page.click("#block");
  await page.says("#message", "Blocked 9 seats");
  await page.pick(9);
  await page.click("#unblock");
  await page.says("#message", "Unblocked 1 seat.");
  assert.equal(await s.states(11), "sbbbbbbbbff");
});

test("the operator is warned of a limit below what is taken, and runs the waiting room", async (t) => {
  const s = await start(t);
  await s.buy([], { pools: [{ area: PIT, units: 3 }] });
  const page = await operate(t, s);
  const pitLimit = async () => (await s.get(`${E}/limits`)).limits[1].limit;
  await page.getByLabel("Limit of Pit").fill("2");
  await page.button("Set Pit").click();
  await page.says("#message", "2 is below what is taken (3 sold, 0 in carts)");
  assert.equal(await pitLimit(), 5);
  await page.button("Set it anyway").click();
  await page.says("#limits .alarm", "1 over the limit");
  await page.settled();
  await page.getByLabel("Limit of Pit").fill("");
  await page.button("Set Pit").click();
  await page.says("#counts", "no limit");
  assert.equal(await pitLimit(), null);

  await page.settled();
  await page.getByLabel("Most in the shop").fill("7");
  await page.button("Open the room").click();
  await page.says("#message", "saved");
  await page.button("Pause").click();
  await page.says("#message", "paused");
  await s.expect(200, "POST", `${E}/queue/join`, { buyer: "1" });
  await page.getByLabel("Admitted each second").fill("3");
  await page.button("Save").click();
  await page.says("#message", "saved");
  await page.says("#room-state", "1 waiting · 0 in the shop · paused");
  const { admit_per_second, max_active } = await s.get(`${E}/room`);
  assert.deepEqual([admit_per_second, max_active], [3, 7]);
  await page.button("Close the room").click();
  await page.button("Yes, close it").click();
  await page.says("#room-state", "Closed");
});

test("the operator transfers seats, assigns channels and keeps the waiting list", async (t) => {
  const s = await startShop(t);
  const order = await s.buy([0, 1], { buyer: "ann", pools: [{ area: PIT, units: 5 }] });
  await s.buy([2], { buyer: "bob" });
  for (const buyer of ["dee", "eve"])
    await s.expect(201, "POST", `${E}/waiting`, { buyer, pools: [{ area: PIT, units: 1 }] });
  const page = await operate(t, s);
  await page.pick(1);
  await page.pick(2);
  await page.getByLabel("Buyer to transfer to").fill("cy");
  await page.click("#transfer");
  await page.button("Yes, transfer").click();
  await page.says("#message", "Transferred 2 seats of 2 orders to cy.");
  assert.deepEqual((await s.get(`${E}/orders?buyer=cy`)).orders.flatMap(({ seats }) => seats).sort(), [1, 2]);
  await page.getByLabel("Buyer or order number").fill(order.split("/").pop());
  await page.keyboard.press("Enter");
  await page.says("#found", /ann: 1 found.*passed on Stalls, row A, seat 2/);

  await page.pick(25);
  await page.button("Whole sections").click();
  await page.getByLabel("To channel").fill("12");
  await page.click("#assign");
  await page.says("#channels", /Channel 12\s*10 free/);
  assert.equal((await s.get(`${E}/channels`)).seats, "0".repeat(20) + "c".repeat(10));
  await page.point(25);
  await page.says("#seat", "channel 12");
  await page.button("Select channel 12").click();
  await page.says("#selected", "10 seats");

  await page.says("#entries", /eve\s*Number 2 for 1 place in Pit/);
  await page.button("Remove dee").click();
  await page.button("Yes, remove").click();
  await page.says("#waiting-state", "1 waiting");
  await s.expect(200, "POST", `${order}/refund`);
  await page.button("Show the offer to eve").click();
  await page.says("#found", /In a cart · buyer eve.*1 × Pit/);
});

test("the operator's page shows the arena", { skip: !process.env.SCREENSHOTS }, async (t) => {
  const s = await startShop(t, { venue: source("examples/venues/arena.csv") });
  for (const i of range(150)) {
    const hold = await s.hold([], { buyer: `customer-${i}`, best: [{ units: 2 + (i % 3) }] });
    if (i % 5) await s.expect(200, "POST", `${hold}/confirm`, { payment: `pay-${i}` });
  }
  const page = await operate(t, s);
  await page.selectOption("#section", { label: "Floor" });
  await page.pick((await s.get(`${E}/orders?buyer=customer-31`)).orders[0].seats[0]);
  await page.says("#found", "customer-31");
  await page.shoot("operator");
});

test("the operator refunds an order that has two lines for one pool", async (t) => {
  const s = await start(t);
  await s.buy([], { buyer: "ann", pools: [1, 2].map((units) => ({ area: PIT, units })) });
  const page = await operate(t, s);
  await page.getByLabel("Buyer or order number").fill("ann");
  await page.button("Search").click();
  await page.says("#found", "3 × Pit");
  await page.button("Refund all").click();
  await page.button("Yes, refund").click();
  await page.says("#message", "Refunded 3 tickets.");
  assert.deepEqual(await s.counts(), [35, 0, 0]);
});
