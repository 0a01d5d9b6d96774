// The list of events.

import { eventName } from "../common/api.js";
import { byId, element, fill } from "../common/dom.js";
import { eventTitle } from "../common/words.js";

/** @param {import("../common/api.js").SaleEvent[]} events @param {boolean} othersOnly */
export function showEvents(events, othersOnly) {
  const listed = events
    .filter((event) => !othersOnly || event.name !== eventName)
    .sort((a, b) => eventTitle(a).localeCompare(eventTitle(b), "en", { numeric: true }));
  byId("events").hidden = listed.length === 0;
  fill(byId("event-list"), listed, () =>
    listed.map((event) =>
      element(
        "li",
        {},
        element("a", { href: `/?event=${encodeURIComponent(event.name)}` }, eventTitle(event)),
        element("span", { className: "quiet" }, event.waiting_room ? "Has a queue" : ""),
      ),
    ),
  );
}
