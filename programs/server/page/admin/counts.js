// Free, held and sold, overall and by category.

import { byId, element, fill, setText } from "../common/dom.js";
import { grouped, isUnlimited } from "../common/words.js";

/** @param {number} units */
const words = (units) => (isUnlimited(units) ? "no limit" : grouped(units));

/** @param {import("../common/api.js").Availability} left @param {string[]} categories */
export function showCounts(left, categories) {
  const free = isUnlimited(left.free) ? "No limit" : `${grouped(left.free)} free`;
  setText(byId("availability"), `${free} · ${grouped(left.held)} in carts · ${grouped(left.sold)} sold`);
  fill(byId("counts"), left.categories, () =>
    left.categories.map((offer, id) =>
      element(
        "tr",
        {},
        element("th", { scope: "row" }, categories[id] || "Tickets"),
        ...[offer.free, offer.held, offer.sold].map((units) => element("td", {}, words(units))),
      ),
    ),
  );
}
