// What the page says, and the two ways it makes elements. Names from a seat map are only ever text.

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} tag @param {object} properties @param {...(Node | string)} children */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @param {number} number */
const grouped = (number) => number.toLocaleString("en");

/** @param {import("./api.js").Offer} offer */
export function offerWords(offer) {
  if (offer.status === "available") return `${grouped(offer.free)} available`;
  return offer.status === "in_carts" ? "In other carts, may come back" : "Sold out";
}

/** @param {import("./api.js").Offer} offer @param {number} own units in this buyer's cart */
export function totalWords(offer, own) {
  const others = Math.max(0, offer.held - own);
  if (offer.status === "sold_out") return "Sold out";
  const carts = others > 0 ? `${grouped(others)} in other carts, may come back` : "";
  const free = offer.free > 0 ? offerWords(offer) : "None free right now";
  return carts ? `${free} · ${carts}` : free;
}

/** @type {Record<string, string>} */
export const stateWords = {
  f: "free",
  h: "in another cart, may come back",
  s: "sold",
  b: "not on sale",
  mine: "in your cart",
};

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
