// Numbers, times and places in words.

/** The engine counts a lifted limit down from 2^32, and no limit that can be set comes near that. */
const UNLIMITED_FROM = 2 ** 31;

/** @param {number} units */
export const isUnlimited = (units) => units >= UNLIMITED_FROM;

/** @param {number} number */
export const grouped = (number) => number.toLocaleString("en");

/**
 * "1 seat", "2 seats".
 * @param {number} number
 * @param {string} noun
 */
export const counted = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @param {number} number */
export const isOrAre = (number) => (number === 1 ? "is" : "are");

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} section */
export const sectionName = (section) => (/^[\dA-Z]{1,3}$/.test(section) ? `Section ${section}` : section);

/** @param {{section: string, row: string, label: string}} seat */
export const seatName = ({ section, row, label }) =>
  section ? `${sectionName(section)}, row ${row}, seat ${label}` : `Row ${row}, seat ${label}`;

/** @param {import("./api.js").SaleEvent} event */
export const eventTitle = ({ name, title }) => title ?? (name === "default" ? "Main event" : name);

/** @param {import("./api.js").SaleEvent} event @param {number} tariff */
export const tariffName = (event, tariff) =>
  event.tariff_names?.[tariff] ?? (tariff === 0 ? "Standard" : `Ticket type ${tariff + 1}`);

/** @param {number} ms */
export function clockWords(ms) {
  const seconds = Math.ceil(ms / 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/** @param {number} ms */
export function waitWords(ms) {
  const minutes = Math.round(ms / 60000);
  if (ms < 60000) return "less than a minute";
  if (minutes >= 120) return `about ${Math.round(minutes / 60)} hours`;
  return minutes === 1 ? "about a minute" : `about ${minutes} minutes`;
}
