// What the JavaScript tests share: starting programs, scratch files, waiting and seeded randomness.
// When the test's process exits, its programs are killed and its scratch files are removed.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export { sleep };

const scratch = mkdtempSync(join(tmpdir(), "holdfast-test-"));
const running = new Set();
process.on("exit", () => {
  for (const child of running) child.kill("SIGKILL");
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
});
process.on("SIGTERM", () => process.exit(1));

let files = 0;
// A new path, at which nothing exists yet.
export const scratchFile = (suffix) => join(scratch, `${++files}${suffix}`);
// A new, empty folder.
export const scratchDir = () => mkdtempSync(join(scratch, "folder-"));

// Calls `probe` until it gives something truthy, and returns that. Fails after a minute.
export async function until(probe, what = `${probe}`) {
  for (const deadline = Date.now() + 60000; ; await sleep(10)) {
    const found = await probe();
    if (found) return found;
    assert.ok(Date.now() < deadline, `gave up waiting until ${what}`);
  }
}

// Starts a program, with `env` added to this process's environment. The result has:
//   child   the ChildProcess
//   output  all that it has printed so far, on either stream
//   ended   whether it has ended
//   exited  a promise of its exit status, or of the name of the signal that killed it
export function launch(path, args, env) {
  const child = spawn(path, args, { env: { ...process.env, ...env } });
  const program = { child, output: "", ended: false };
  running.add(child);
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding("utf8").on("data", (text) => (program.output += text));
  program.exited = new Promise((resolve) =>
    child.on("close", (status, signal) => {
      running.delete(child);
      program.ended = true;
      resolve(status ?? signal);
    }),
  );
  return program;
}

// Waits until the program prints `pattern`, and returns the match. Fails if it ends without that.
export async function untilPrinted(program, pattern) {
  await until(() => program.ended || pattern.test(program.output), `the program prints ${pattern}`);
  assert.match(program.output, pattern);
  return program.output.match(pattern);
}

// Returns a function from n to a whole number below n. HOLDFAST_SEED replays a run.
export function seededRandom() {
  const seed = process.env.HOLDFAST_SEED ?? Date.now() % 2 ** 32;
  console.log(`HOLDFAST_SEED=${seed}`);
  let state = Number(BigInt.asUintN(32, BigInt(seed)));
  return (n) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * n);
  };
}

// The CSV seat map of a rectangular hall. Rows and seats are numbered from 1.
export function hallCsv(seats, rowSeats = 50) {
  const line = (_, i) => `Hall,${Math.floor(i / rowSeats) + 1},${(i % rowSeats) + 1}\n`;
  return `section,row,seat\n${Array.from({ length: seats }, line).join("")}`;
}
