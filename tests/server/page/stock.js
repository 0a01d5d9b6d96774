// Counts and reasons that are true for this buyer.
import assert from "node:assert/strict";
import test from "node:test";
import { E, PIT, until } from "../harness.js";
import { startShop, visit } from "./browser.js";

const G = "/events/gala";

test("a full capacity is put down to the buyer's own cart, to others, or to sales", async (t) => {
  const s = await startShop(t);
  await s.expect(204, "PUT", `${E}/limits`, { scope: "sale", limit: 2 });
  const page = await visit(t, s);
  await page.take(0, 1);
  await page.says("#availability", "Your cart has the last tickets");
  await page.pick(2);
  await page.says("#message", "seat 3 is not available: your cart has the last tickets");
  assert.doesNotMatch(await page.innerText("#sections"), /other carts|available/);

  await s.expect(204, "PUT", `${E}/limits`, { scope: "sale", limit: 3 });
  const other = await s.hold([9]);
  await page.says("#availability", "In other carts, may come back");
  await s.expect(200, "POST", `${other}/confirm`, { payment: "p" });
  await page.click("#pay");
  await page.says("#availability", "Sold out");
});

test("a lifted limit is not a number, and blocked seats do not look sold", async (t) => {
  const s = await startShop(t);
  await s.expect(204, "PUT", `${E}/limits`, { scope: "area", id: PIT, limit: null });
  await s.expect(204, "POST", `${E}/block`, { seats: [0] });
  await s.buy([1]);
  const page = await visit(t, s);
  await page.says("#availability", "Tickets available");
  await page.says("#pools", "Available");
  assert.doesNotMatch(await page.innerText("body"), /\d,\d{3}/);
  assert.deepEqual([await page.lookOf(0), await page.lookOf(1)], ["closed", "sold"]);
  await page.pick(0);
  await page.says("#message", "seat 1 is not on sale");
});

test("counts follow the chosen ticket type and the buyer's limit", async (t) => {
  const s = await startShop(t);
  await s.expect(201, "PUT", G, {
    title: "Winter Gala",
    buyer_limit: 3,
    quotas: [1, 17],
    tariffs: [[0], [1], []],
    back_end_tariffs: [2],
    tariff_names: ["Early bird", "Child", "Press"],
  });
  await s.buy([9], {}, G);
  const page = await visit(t, s);
  await page.getByRole("link", { name: "All events" }).click();
  await page.says("#events", "Main event");
  await page.passesAxe();
  await page.shoot("events");
  await page.getByRole("link", { name: "Winter Gala" }).click();
  await page.says("#availability", "This ticket type is sold out");
  assert.deepEqual(await page.locator("#tariff option").allTextContents(), ["Early bird", "Child"]);
  assert.doesNotMatch(await page.innerText("body"), /available/);

  await page.selectOption("#tariff", { label: "Child" });
  await page.says("#availability", "17 available · you can add 3 more");
  await page.take(0, 1);
  await page.says("#items", "Front · Child");
  await page.click("#find");
  await page.button("Keep and add").click();
  await page.says("#message", "You can add only 1 more ticket.");
  await page.button("One more in Pit").click();
  await page.says("#availability", "You have as many tickets as one buyer may");
  await until(async () => (await s.get(`${G}/availability`)).quotas[1].held === 3);
});

test("an event with no public ticket type says so", async (t) => {
  const s = await startShop(t);
  await s.expect(201, "PUT", G, { back_end_tariffs: [0] });
  const page = await visit(t, s, { at: "/?event=gala" });
  await page.says("#availability", "Not on public sale");
  assert.equal(await page.lookOf(0), "closed");
});
