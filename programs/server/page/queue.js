// The waiting room.

import { eventPath, hasCode, request, sleep } from "./api.js";
import { byId, waitWords } from "./words.js";

/** @param {string} position @param {string} wait */
function show(position, wait) {
  byId("shop").hidden = true;
  byId("queue").hidden = false;
  byId("position").textContent = position;
  byId("wait").textContent = wait;
}

/** Resolves once this visitor may buy, which is at once if no room is open. */
export async function waitForTurn() {
  for (;;) {
    let pause = 3000;
    try {
      // Joining again keeps the place, and also finds a new one after a restart.
      const visit = await request("POST", `${eventPath}/queue/join`);
      if (visit.state === "admitted") break;
      if (visit.state === "early")
        show(
          `The sale opens in ${waitWords(visit.wait_ms)}`,
          "Everyone who is here by then gets a place by lot.",
        );
      else
        show(
          `You are number ${visit.position.toLocaleString("en")}`,
          visit.wait_ms === null ? "The queue is paused." : `Your wait is ${waitWords(visit.wait_ms)}.`,
        );
      pause = Math.min(5000, Math.max(1000, (visit.wait_ms ?? 0) / 4));
    } catch (error) {
      if (hasCode(error, "room_full")) show("The queue is full", "We will keep trying for you.");
      else if (!hasCode(error, "offline", "stopping", "too_many_connections")) throw error;
    }
    await sleep(pause * (1 + Math.random() / 4));
  }
  byId("queue").hidden = true;
  byId("shop").hidden = false;
}
