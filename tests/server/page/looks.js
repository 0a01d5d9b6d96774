// Real venues, phones and accessibility.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { E, range, scratchFile, source, start } from "../harness.js";
import { PHONE, startShop, visit } from "./browser.js";

const ARENA = source("examples/venues/arena.csv");
const real = (name) => path.join(process.env.REAL_VENUES_DIR ?? "", name);

// Sells and holds some of the venue, so that there is something to see.
async function crowd(s) {
  for (const i of range(process.env.SCREENSHOTS ? 130 : 8)) {
    const best = [{ units: [2, 4, 3, 6, 2][i % 5] }];
    await (i % 4 === 3 ? s.hold([], { best }) : s.buy([], { best }));
  }
}

const stageSide = (page) =>
  page.withHall(({ plan: { stage, seats } }) => {
    if (seats.every((seat) => seat.y > stage.bottom)) return "top";
    return seats.every((seat) => seat.x > stage.right) ? "left" : "elsewhere";
  });

test("names from the seat map and the event stay text", async (t) => {
  const venue = scratchFile(".csv");
  fs.writeFileSync(venue, "section,category,row,seat\n<u>S</u>,<u>C</u>,<u>R</u>,<u>1</u>\n");
  const s = await start(t, { venue });
  await s.expect(201, "PUT", "/events/x", {
    title: "<u>T</u>",
    tariffs: [[], []],
    tariff_names: ["<u>A</u>", "B"],
    stage: "left",
  });
  const page = await visit(t, s, { at: "/?event=x" });
  await page.take(0);
  await page.says("#items", "<u>S</u>, row <u>R</u>, seat <u>1</u><u>C</u> · <u>A</u>");
  await page.says("h1", "<u>T</u>");
  assert.equal(await page.locator("u").count(), 0);
  assert.equal(await page.isVisible("#pay"), false);
  assert.equal(await stageSide(page), "left");
});

test("long names neither widen a phone's page nor cover a seat", async (t) => {
  const venue = scratchFile(".csv");
  const long = "W".repeat(60);
  fs.writeFileSync(venue, `section,row,seat\n${long},Table 12,1\n${long},Table 12,2\n`);
  const s = await startShop(t, { venue });
  const noteRowName = () => {
    const { fillText } = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.fillText = function (text, x, y, width) {
      if (text === "Table 12") window.nameEndsAt = x + this.measureText(text).width / 2;
      fillText.call(this, text, x, y, width);
    };
  };
  const page = await visit(t, s, { device: PHONE, before: (tab) => tab.addInitScript(noteRowName) });
  await page.point(0);
  await page.says("#seat", long);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.viewport.width);
  const [[x], scale] = [await page.spot(0), await page.withHall(({ map }) => map.view.scale)];
  assert.ok((await page.evaluate(() => window.nameEndsAt)) <= x - scale / 2);
});

for (const [name, venue] of [
  ["arena", ARENA],
  ["stadium", real("ots-seats.csv")],
  ["theatre", real("pretix-demo-plan.en.json")],
])
  test(`the ${name} has its stage, and sells its best seats`, async (t) => {
    if (!fs.existsSync(venue)) return t.skip(`${venue} is absent`);
    const s = await startShop(t, { venue });
    await crowd(s);
    const page = await visit(t, s);
    assert.equal(await stageSide(page), "top");
    await page.click("#find");
    await page.click("#pay");
    await page.says("#orders", "seat");
    await page.settled();
    await page.fill("#party", "4");
    await page.click("#find");
    await page.says("#summary", "4 tickets");
    await page.shoot(`${name}-near`);
    await page.click("#whole");
    await page.shoot(name);
    if (venue === ARENA) await page.passesAxe();
  });

test("on a phone, names and refusals are in view, targets are large, and a double tap only zooms", async (t) => {
  const s = await startShop(t, { venue: ARENA });
  await crowd(s);
  const noteWriting = () => {
    const { fillText } = CanvasRenderingContext2D.prototype;
    window.written = new Set();
    CanvasRenderingContext2D.prototype.fillText = function (text, x, y, width) {
      if (x > 0 && x < this.canvas.clientWidth && y > 0 && y < this.canvas.clientHeight)
        window.written.add(text);
      fillText.call(this, text, x, y, width);
    };
  };
  const page = await visit(t, s, { device: PHONE, before: (tab) => tab.addInitScript(noteWriting) });
  const seat = await page.withHall(
    ({ plan }) => plan.sections.find(({ name }) => name === "107").rows[4].seats[8],
  );
  const scale = () => page.withHall(({ map }) => Math.round(map.view.scale));
  await s.expect(204, "POST", `${E}/block`, { seats: [seat.id + 1] });
  const touches = await page.context().newCDPSession(page);
  let now = Date.now() / 1000;
  // The touches carry their own times, so a slow machine does not part a double tap.
  const tap = async (id, times) => {
    const [x, y] = await page.spot(id);
    now += 1;
    const halves = range(times).flatMap(() => [
      ["touchStart", [{ x, y }]],
      ["touchEnd", []],
    ]);
    await Promise.all(
      halves.map(([type, touchPoints]) =>
        touches.send("Input.dispatchTouchEvent", { type, touchPoints, timestamp: (now += 0.03) }),
      ),
    );
  };
  await scale();
  await page.shoot("phone");
  await tap(seat.id, 2);
  assert.equal(await scale(), 44);
  await page.says("#where", /Section 107 · Stage [↖↑]/);
  assert.ok(await page.evaluate((row) => window.written.has(row), seat.row), `row ${seat.row} is named`);
  await tap(seat.id, 2);
  assert.equal(await scale(), 66);
  await tap(seat.id - 1, 1);
  await page.says("#summary", "1 ticket");
  assert.match((await s.states()).slice(seat.id - 1), /^hfb/);

  await tap(seat.id + 1, 1);
  await page.says("#message", "is not on sale");
  await page.shoot("phone-near");
  const { y, height } = await page.locator("#message").boundingBox();
  assert.ok(y > 0 && y + height <= PHONE.viewport.height);
  const small = await page
    .locator("button:visible, select:visible, input:visible, a:visible")
    .evaluateAll((controls) =>
      controls
        .filter((each) => Math.min(each.offsetWidth, each.offsetHeight) < 44)
        .map((each) => each.outerHTML),
    );
  assert.deepEqual(small, []);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.viewport.width);
  await page.passesAxe();
});
