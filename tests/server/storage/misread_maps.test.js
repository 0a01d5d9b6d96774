// fixtures/misread-maps.db was written by release 0.1, which misread all three maps below. Seat 1 of
// each event is sold. "default" uses total.csv, and "padded" is retired.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { refusesToStart, scratchFile, source, start } from "../harness.js";

const MAPS = {
  "total.csv": "section,row,seat\nFloor,A,1\nFloor,A,2\nTotal,,2\n",
  "accents.csv": "section,row,seat\nS\u00fcd,A,1\nSu\u0308d,A,1\n",
  "padded.csv": "section,row,seat\nFloor,A,1\nFloor\u2003,A,2\n",
};

function storedSales() {
  const [folder, db] = [scratchFile(""), scratchFile(".db")];
  fs.mkdirSync(folder);
  for (const [name, text] of Object.entries(MAPS)) fs.writeFileSync(path.join(folder, name), text);
  fs.writeFileSync(db, fs.readFileSync(source("tests/server/fixtures/misread-maps.db")));
  return { venue: path.join(folder, "total.csv"), db, args: ["--venues", folder] };
}

test("sales stored against a misread map open with that reading, and a warning", async (t) => {
  let s = await start(t, storedSales());
  assert.equal(await s.states(9), "fsf");
  assert.equal(await s.states(9, "/events/accents"), "fs");
  await s.expect(201, "PUT", "/events/padded", { venue: "padded.csv" });
  assert.equal(await s.states(9, "/events/padded"), "fs");
  await s.buy([0]);
  await s.stop();
  assert.match(s.program.output, /total\.csv: warning: .*line 4 looks like a total/);
  assert.match(s.program.output, /accents\.csv: warning: .*line 2 and line 3/);
  assert.match(s.program.output, /padded\.csv: warning: /);

  s = await s.again();
  assert.equal(await s.states(9), "ssf");
});

test("a new event or database never gets a misreading", async (t) => {
  const stored = storedSales();
  const s = await start(t, stored);
  assert.match((await s.expect(400, "PUT", "/events/new", {})).detail, /looks like a total/);
  assert.match((await s.expect(400, "PUT", "/events/new", { venue: "accents.csv" })).detail, /listed twice/);
  const db = scratchFile(".db");
  await refusesToStart(["--venue", stored.venue, "--db", db, "--port", "0"], 1, /looks like a total/);
  assert.ok(!fs.existsSync(db));
});

test("a misread map that was edited before the upgrade closes its event alone", async (t) => {
  const stored = storedSales();
  for (const [text, reason] of [
    [MAPS["total.csv"].replace("Total,,2\n", ""), /event "default" stays closed: the seat map has changed/],
    [MAPS["total.csv"].replace("Floor,A,1", "Floor,A,3"), /event "default" stays closed: line 4 looks like a total/],
  ]) {
    fs.writeFileSync(stored.venue, text);
    const s = await start(t, stored);
    await s.expect("404 no_event", "GET", "/events/default");
    assert.equal(await s.states(9, "/events/accents"), "fs");
    await s.stop();
    assert.match(s.program.output, reason);
  }
  fs.writeFileSync(stored.venue, MAPS["total.csv"]);
  assert.equal(await (await start(t, stored)).states(9), "fsf");
});
