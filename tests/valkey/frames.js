// Writes the module's encoding (adapters/valkey/value/encoding.h), for logs that commands cannot
// produce, or cannot produce quickly.
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";

const ENTRY = { HOLD: 2, END: 3, EXPIRE: 4, BLOCK: 7 };
const LINE_POOL = 2;

function varint(value) {
  const bytes = [];
  for (; value >= 128; value = Math.floor(value / 128)) bytes.push(128 + (value % 128));
  return [...bytes, value];
}

// The id of a hold in the engine's record `index`.
export const holdId = (index) => 2n ** 62n + BigInt(index);

function fixed64(value) {
  const bytes = Buffer.alloc(8);
  bytes.writeBigUInt64LE(value);
  return bytes;
}

// `count` entries of one kind, each of a held hold of `lines` units of pool `area`. The holds are
// in records 0 and up, and are due 1 ms after `atMs`.
export function holdEntries(kind, { count, lines, area, atMs }) {
  const buyer = varint(2 ** 52);
  const entry = Buffer.from([
    ENTRY[kind], ...fixed64(holdId(0)), 0, 1, ...buyer, 0, ...fixed64(0n), ...varint(atMs), ...varint(atMs + 1),
    ...varint(lines), ...Array(lines).fill([LINE_POOL, area, 1, 0]).flat(),
  ]);
  const all = Buffer.alloc(count * entry.length, entry);
  for (let i = 0; i < count; i++) all.writeUInt32LE(i, i * entry.length + 1);
  return all;
}

export const endEntry = (index) => Buffer.from([ENTRY.END, ...fixed64(holdId(index))]);

export const blockEntry = (seat) => Buffer.from([ENTRY.BLOCK, ...varint(seat)]);

export const frame = (atMs, entries) => Buffer.concat([Buffer.from([2, ...varint(atMs)]), entries]);

export function newestLog(server) {
  const folder = join(server.dir, "appendonlydir");
  return join(folder, readFileSync(join(folder, "appendonly.aof.manifest"), "utf8").match(/\S+incr\.aof/g).at(-1));
}

// Adds HF.APPLY to the log of a server that has been killed.
export function appendEffect(server, key, effect) {
  const head = `*3\r\n$8\r\nHF.APPLY\r\n$${key.length}\r\n${key}\r\n$${effect.length}\r\n`;
  for (const part of [head, effect, "\r\n"]) appendFileSync(newestLog(server), part);
}
