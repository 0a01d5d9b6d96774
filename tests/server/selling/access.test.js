import assert from "node:assert/strict";
import test from "node:test";
import { E, openapi, start, until } from "../harness.js";

test("every described route exists and turns away those who may not call it", async (t) => {
  const s = await start(t, { args: ["--demo"] });
  const browser = await s.browser();
  for (const [template, item] of Object.entries(openapi.paths)) {
    const route = template.replace("{event}", "default").replace("{id}", "1")
      .replace("{folder}/{file}", "map/map.js").replace("{file}", "app.js");
    for (const [name, { security }] of Object.entries(item)) {
      if (!security || template.endsWith("/stream")) continue;
      const method = name.toUpperCase();
      for (const headers of [{}, { Authorization: "Bearer test-tokem" }, { Authorization: "Bearer " }])
        await s.as(headers).expect(security.length ? 401 : 200, method, route);
      if (security.length === 1) await browser.expect("403 back_end_only", method, route);
      if (security.length === 2) assert.ok(![401, 403, 404].includes((await browser.send(method, route)).status));
    }
  }
});

test("a browser touches only its own holds", async (t) => {
  const s = await start(t, { args: ["--demo"] });
  const [ann, bob] = [await s.browser(), await s.browser()];
  const hold = await ann.hold([0]);
  await bob.expect("403 not_yours", "GET", hold);
  await bob.expect("403 not_yours", "PUT", hold, { seats: [] });
  await bob.expect("403 not_yours", "DELETE", hold);
  await bob.expect("403 not_yours", "POST", `${hold}/renew`);
  await bob.expect("403 not_yours", "POST", `${hold}/demo-pay`);
  await bob.expect("403 not_yours", "POST", `${E}/holds`, { buyer: ann.buyer, seats: [1] });
  await bob.expect("400 invalid", "POST", `${E}/holds`, { seats: [1], ttl_ms: 120001 });
  await bob.expect("400 invalid", "POST", `${E}/holds`, { seats: [1], ttl_ms: 1 });
  assert.equal((await ann.expect(200, "POST", `${hold}/demo-pay`)).buyer, ann.buyer);
  await bob.expect("403 not_yours", "GET", hold);
  await ann.get(await s.hold([2], { buyer: ann.buyer }));
});

test("a changed cookie, or another server's, is worth nothing", async (t) => {
  const [s, other] = [await start(t), await start(t)];
  const { Cookie } = (await s.browser()).headers;
  const changed = (at) => Cookie.slice(0, at) + (Cookie[at] === "0" ? "1" : "0") + Cookie.slice(at + 1);
  for (const bad of [changed(9), changed(Cookie.length - 1), Cookie.slice(0, -2), "holdfast="])
    await s.as({ Cookie: bad }).expect(401, "POST", `${E}/holds`, { seats: [0] });
  await other.as({ Cookie }).expect(401, "POST", `${E}/holds`, { seats: [0] });
  await s.as({ Cookie: `a=b; ${Cookie}; c=d` }).hold([0]);
});

test("pretend payment does not exist without --demo", async (t) => {
  const s = await start(t);
  const browser = await s.browser();
  assert.equal(browser.demo, false);
  await browser.expect("404 no_route", "POST", `${await browser.hold([0])}/demo-pay`);
});

test("a token is made up and printed only if none is given", async (t) => {
  const s = await start(t, { env: { HOLDFAST_TOKEN: undefined } });
  const [, token] = s.program.output.match(/HOLDFAST_TOKEN=(\w{48})/);
  await s.as({ Authorization: `Bearer ${token}` }).hold([0]);
  assert.doesNotMatch((await start(t)).program.output, /TOKEN|test-token/);
});

test("a browser cannot skip the waiting room, and paying makes way for the next", async (t) => {
  const s = await start(t);
  const [ann, bob, cy] = [await s.browser(), await s.browser(), await s.browser()];
  const early = await cy.hold([9]);
  const ask = (who, verb) => who.expect(200, "POST", `${E}/queue/${verb}`);
  await s.expect(200, "PUT", `${E}/room`, { admit_per_second: 100, max_active: 1, paused: true });
  await ann.expect("403 not_admitted", "POST", `${E}/holds`, { seats: [0] });
  await cy.expect("403 not_admitted", "PUT", early, { seats: [9, 8] });
  await ann.expect("410 not_in_queue", "POST", `${E}/queue/poll`);
  await ask(ann, "join");
  const { state, position, wait_ms } = await ask(bob, "join");
  assert.deepEqual([state, position, wait_ms], ["waiting", 2, null]);
  await s.hold([5]);

  await s.expect(200, "PUT", `${E}/room`, { admit_per_second: 100, max_active: 1 });
  await until(async () => (await ask(ann, "poll")).state === "admitted");
  await bob.expect("403 not_admitted", "POST", `${E}/holds`, { seats: [1] });
  await s.expect(200, "POST", `${await ann.hold([0])}/confirm`, { payment: "p" });
  await until(async () => (await ask(bob, "poll")).state === "admitted");
  await s.expect(204, "POST", `${E}/queue/leave`, { buyer: bob.buyer });
  assert.equal((await s.get(`${E}/room`)).active, 0);
  await s.expect(204, "DELETE", `${E}/room`);
  await cy.hold([1]);
});
