// The page in headless Chromium. With SCREENSHOTS set to a folder, it leaves pictures there.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { E, PIT, range, scratchFile, sleep, source, start, until } from "./harness.js";

const executablePath = process.env.PATH.split(":")
  .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => path.join(folder, name)))
  .find((file) => fs.existsSync(file));
const playwright = await import("playwright-core").catch(() => null);
if (!executablePath || !playwright) {
  console.log("Skipped: the page's tests need Chromium on PATH, and `npm ci`.");
  process.exit(77);
}

const DESKTOP = { viewport: { width: 1280, height: 800 } };
const PHONE = { viewport: { width: 390, height: 780 }, hasTouch: true, isMobile: true, deviceScaleFactor: 2 };
const DEMO = { args: ["--demo"] };

async function visit(t, browser, s, device = DESKTOP) {
  const context = await browser.newContext(device);
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => request.url().startsWith(s.url) || faults.push(request.url()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(s.url);
  return Object.assign(page, {
    says: (selector, text) => page.locator(selector, { hasText: text }).waitFor(),
    async spot(seat) {
      await page.says("#live", "Live");
      return page.evaluate(async (id) => {
        const { map, plan } = await (await import("/assets/app.js")).opening;
        const [x, y] = (await import("/assets/map/draw.js")).onScreen(map.view, plan.seats[id]);
        const { left, top } = map.canvas.getBoundingClientRect();
        return [left + x, top + y];
      }, seat);
    },
    pick: async (seat) => page.mouse.click(...(await page.spot(seat))),
    shoot: (name) => process.env.SCREENSHOTS && page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` }),
  });
}

// Sells and holds some of the venue, so that there is something to see.
async function crowd(s, parties) {
  for (const i of range(parties)) {
    const best = [{ units: [2, 4, 3, 6, 2][i % 5] }];
    await (i % 4 === 3 ? s.hold([], { best }) : s.buy([], { best }));
  }
}

const tests = {
  async "of two buyers racing for a seat one gets it, and the other sees it come back and go"(t, browser) {
    const s = await start(t, DEMO);
    const pages = [await visit(t, browser, s), await visit(t, browser, s)];
    const spot = (await Promise.all(pages.map((page) => page.spot(4))))[0];
    await Promise.all(pages.map((page) => page.mouse.click(...spot)));
    const has = (page) => page.locator("#items li").count();
    await until(async () => (await has(pages[0])) + (await has(pages[1])) > 0);
    const [winner, loser] = (await has(pages[0])) ? pages : pages.reverse();
    await loser.says("#message", /quicker: Stalls, row A, seat 5 is taken|seat 5 is in another cart/);
    await loser.says("#availability", "1 in other carts, may come back");
    assert.equal(await has(loser), 0);

    await winner.pick(4);
    await loser.says("#seat", "seat 5: free");
    await winner.says("#countdown", "left");
    await loser.pick(4);
    await loser.click("#pay");
    await loser.says("#message", "1 ticket is yours");
    await winner.says("#seat", "seat 5: sold");
    assert.deepEqual(await s.counts(), [34, 0, 1]);
  },

  async "keyboard, standing places, best seats and a reload all keep one cart"(t, browser) {
    const s = await start(t);
    const page = await visit(t, browser, s);
    await page.says("#live", "Live");
    await page.focus("#map");
    for (const key of ["PageDown", "Enter", "ArrowRight", "ArrowDown", "Space"]) await page.keyboard.press(key);
    await page.says("#seat", "Stalls, row B, seat 2: in your cart");
    await page.getByLabel("Add one in Pit").click();
    await page.says("#items", "1 × Pit");
    await page.reload();
    await page.says("#items", "Stalls, row A, seat 1");
    await page.fill("#party", "3");
    await page.selectOption("#category", { label: "Back" });
    await page.click("#find");
    await page.says("#items", "Circle");
    assert.deepEqual(await s.counts(), [31, 4, 0]);
    assert.equal(await s.metric('holds{event="default"}'), 1);
    assert.equal(await page.isVisible("#pay"), false);
  },

  async "a cart is renewed while its buyer is active, and lapses when they are not"(t, browser) {
    const s = await start(t, { args: ["--hold-ttl-ms", "4000"] });
    const page = await visit(t, browser, s);
    await page.pick(0);
    await page.says("#items", "seat 1");
    for (const end = Date.now() + 4500; Date.now() < end; await sleep(150)) await page.keyboard.press("Shift");
    assert.equal(await s.states(1), "h");
    await page.says("#message", "Your time ran out");
    assert.equal(await s.states(1), "f");
  },

  async "the waiting room shows position and wait, and closed stock is never called available"(t, browser) {
    const s = await start(t);
    await s.expect(200, "PUT", `${E}/room`, { admit_per_second: 1, paused: true });
    for (const buyer of range(2)) await s.expect(200, "POST", `${E}/queue/join`, { buyer: `${buyer}` });
    const page = await visit(t, browser, s, PHONE);
    await page.says("#position", "You are number 3");
    await page.says("#wait", "paused");
    await s.expect(200, "PUT", `${E}/room`, { admit_per_second: 1, max_active: 2 });
    await page.says("#wait", "Your wait is");
    await page.shoot("waiting-room");
    await s.expect(204, "DELETE", `${E}/room`);
    await s.hold([], { pools: [{ area: PIT, units: 5 }] });
    await page.says("#pools", "In other carts, may come back");
    await s.expect(204, "PUT", `${E}/limits`, { scope: "sale", limit: 0 });
    await page.says("#availability", "Sold out");
    assert.doesNotMatch(await page.innerText("body"), /available/);
  },

  async "names from the seat map stay text"(t, browser) {
    const venue = scratchFile(".csv");
    fs.writeFileSync(venue, "section,category,row,seat\n<b>S</b>,<b>C</b>,<b>R</b>,<b>1</b>\n");
    const page = await visit(t, browser, await start(t, { venue }));
    await page.pick(0);
    await page.says("#items", "<b>S</b>, row <b>R</b>, seat <b>1</b>");
    assert.equal(await page.locator("b").count(), 0);
  },
};

const stadium = path.join(process.env.REAL_VENUES_DIR ?? "", "ots-seats.csv");
for (const [name, venue] of [["arena", source("examples/venues/arena.csv")], ["stadium", stadium]])
  tests[`the ${name} works on a desktop and on a phone`] = async (t, browser) => {
    if (!fs.existsSync(venue)) return t.skip(`${venue} is absent`);
    const s = await start(t, { ...DEMO, venue });
    await crowd(s, process.env.SCREENSHOTS ? 130 : 8);
    const desktop = await visit(t, browser, s);
    await desktop.says("#live", "Live");
    await desktop.fill("#party", "4");
    await desktop.click("#find");
    await desktop.says("#items", "seat");
    await desktop.shoot(`${name}-near`);
    await desktop.click("#whole");
    await desktop.shoot(name);

    const phone = await visit(t, browser, s, PHONE);
    const seat = (await s.states()).lastIndexOf("f");
    const far = await phone.spot(seat);
    await phone.shoot(`${name}-phone`);
    await phone.touchscreen.tap(...far);
    await phone.touchscreen.tap(...(await phone.spot(seat)));
    await phone.says("#items", "seat");
    assert.equal((await s.states())[seat], "h", "the first tap zooms and the second takes the seat");
    assert.equal(await phone.evaluate(() => document.documentElement.scrollWidth), 390);
    await phone.shoot(`${name}-phone-near`);
  };

test("the page", async (t) => {
  const browser = await playwright.chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  t.after(() => browser.close());
  for (const [name, body] of Object.entries(tests)) await t.test(name, (each) => body(each, browser));
});
