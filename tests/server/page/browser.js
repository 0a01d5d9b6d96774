// Opens pages in a browser that all the tests share, and spoils their network on request.
import assert from "node:assert/strict";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { after } from "node:test";
import { start } from "../harness.js";

// The headless shell comes first: it builds no browser window for each visitor, so it is quicker.
const executablePath = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
  .flatMap((name) => process.env.PATH.split(":").map((folder) => path.join(folder, name)))
  .find((file) => fs.existsSync(file));
const playwright = await import("playwright-core").catch(() => null);
if (!executablePath || !playwright) {
  console.log("Skipped: the pages' tests need Chromium on PATH, and `npm ci`.");
  process.exit(77);
}
const browser = await playwright.chromium.launch({
  executablePath,
  args: ["--disable-gpu", "--disable-quic"],
});
after(() => browser.close());

export const DESKTOP = { viewport: { width: 1280, height: 800 } };
export const PHONE = {
  viewport: { width: 390, height: 780 },
  hasTouch: true,
  isMobile: true,
  deviceScaleFactor: 2,
};
const DEVELOPERS_WORDS =
  /bearer|token|\broute|revision|idempoten|tariff|\bhold\b|undefined|NaN|\b1 (seat|ticket)s/i;

// A server whose buyers can pay.
export const startShop = (t, { args = [], ...more } = {}) => start(t, { args: ["--demo", ...args], ...more });

// Starts a stopped server again, where its pages will find it.
export const reopen = (s, args = []) => s.again({ args: ["--demo", "--port", new URL(s.url).port, ...args] });

// A new visitor's first tab. `before` may prepare it before it loads.
export async function visit(t, s, { device = DESKTOP, at = "/", before } = {}) {
  const context = await browser.newContext(device);
  const faults = [];
  context.setDefaultTimeout(Number(process.env.PATIENCE_MS ?? 60000));
  context.on("weberror", (error) => faults.push(error.error().stack));
  context.on("request", (request) => request.url().startsWith(s.url) || faults.push(request.url()));
  t.after(async () => {
    const pages = at.startsWith("/admin") ? [] : context.pages();
    const texts = await Promise.all(pages.map((page) => page.innerText("body")));
    await context.close();
    assert.deepEqual(faults, []);
    for (const text of texts) assert.doesNotMatch(text, DEVELOPERS_WORDS);
  });
  return openTab(context, s.url + at, before);
}

async function openTab(context, url, before) {
  const page = await context.newPage();
  Object.assign(page, helpersOf(page));
  await before?.(page);
  await page.goto(url);
  return page;
}

const helpersOf = (page) => ({
  newTab: (before) => openTab(page.context(), page.url(), before),
  button: (name) => page.getByRole("button", { name, exact: true }),
  lines: () => page.locator("#items li:not(.gone) span").allTextContents(),
  settled: () => page.says("#live", "Live"),
  shoot: (name) =>
    process.env.SCREENSHOTS && page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` }),

  async says(selector, text) {
    await page
      .locator(selector, { hasText: text })
      .first()
      .waitFor()
      .catch(async () => {
        throw new Error(`${selector} does not say ${text}. The page says:\n${await page.innerText("body")}`);
      });
  },

  // The browser's buyer id. Until the page has started, asking would race it for the cookie.
  buyer: () =>
    page.evaluate(async () => {
      await import(document.querySelector("script").src);
      return (await (await fetch("/session", { method: "POST" })).json()).buyer;
    }),

  // Calls `read` in the page with its Hall, the module map/view.js and `argument`.
  async withHall(read, argument) {
    await page.settled();
    return page.evaluate(`(async () => {
      const { app } = await import(document.querySelector("script").src);
      return (${read})((app.shop ?? app).hall, await import("/assets/map/view.js"), ${JSON.stringify(argument)});
    })()`);
  },

  spot: (seat) =>
    page.withHall(({ map, plan }, { onScreen }, id) => {
      const [x, y] = onScreen(map.view, plan.seats[id]);
      const { left, top } = map.canvas.getBoundingClientRect();
      return [left + x, top + y];
    }, seat),
  lookOf: (seat) => page.withHall((hall, _, id) => hall.listener.lookOf(hall.plan.seats[id]), seat),
  point: async (seat) => page.mouse.move(...(await page.spot(seat))),
  pick: async (seat) => page.mouse.click(...(await page.spot(seat))),

  // Picks seats, and waits until they are in the cart.
  async take(...seats) {
    for (const seat of seats) await page.pick(seat);
    await page.settled();
    for (const seat of seats) assert.equal(await page.lookOf(seat), "chosen");
  },

  // Clicks as a hand would: at once, whether or not the control is usable.
  async tap(selector, options) {
    const { x, y, width, height } = await page.locator(selector).boundingBox();
    await page.mouse.click(x + width / 2, y + height / 2, options);
  },

  // The server gets the next such request, but its answer is lost.
  loseAnswer: (pattern) =>
    page.route(pattern, (route) => route.fetch().then(() => route.abort()), { times: 1 }),

  // Such requests wait until the returned function is called.
  async holdBack(pattern) {
    const waiting = [];
    await page.route(pattern, (route) => (waiting.open ? route.continue() : waiting.push(route)));
    return () => Promise.allSettled(Object.assign(waiting, { open: true }).map((route) => route.continue()));
  },

  async passesAxe() {
    await page.evaluate(
      fs.readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8"),
    );
    const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
    assert.deepEqual(
      violations.map(({ id, nodes }) => `${id}: ${nodes.map((node) => node.target)}`),
      [],
    );
  },
});

// For `before`: the tab hears the first snapshot and nothing after it, as if its stream had stalled.
export const deafen = (page) =>
  page.addInitScript(() => {
    const { addEventListener } = EventSource.prototype;
    EventSource.prototype.addEventListener = function (kind, listener) {
      if (kind === "snapshot") addEventListener.call(this, kind, listener, { once: true });
    };
  });

// The path of the one cart that the page's browser has.
export async function cartOf(page, event = "/events/default") {
  const { carts } = await page.evaluate(async (path) => (await fetch(path)).json(), `${event}/me`);
  assert.equal(carts.length, 1);
  return `${event}/holds/${carts[0].id}`;
}
