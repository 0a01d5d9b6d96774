// The waiting room.

import { hasCode } from "../common/api.js";
import { byId, field, onPress, onSubmit, setText } from "../common/dom.js";
import { grouped, waitWords } from "../common/words.js";

/**
 * @typedef {{waiting: number, active: number, admit_per_second: number, max_active?: number, paused: boolean,
 *   opens_in_ms: number}} Settings
 */

export class Room {
  /** @type {Settings | undefined} */
  #room;

  /** @param {import("./desk.js").Desk} desk */
  constructor(desk) {
    this.desk = desk;
    onSubmit(byId("room"), () => desk.act(() => this.#save()));
    onPress(byId("room-pause"), () => desk.act(() => this.#pauseOrResume()));
    onPress(byId("room-close"), () =>
      desk.confirm(
        "Close the waiting room? Everyone in it can then buy at once.",
        "Yes, close it",
        async () => {
          await desk.send("DELETE", "/room");
          return "The waiting room is closed.";
        },
      ),
    );
  }

  async read() {
    /** @type {Settings | undefined} */
    const room = await this.desk
      .send("GET", "/room")
      .catch((error) => (hasCode(error, "no_room") ? undefined : Promise.reject(error)));
    this.#room = room;
    setText(byId("room-state"), room ? stateWords(room) : "Closed: anyone can buy at once.");
    setText(byId("room-save"), room ? "Save" : "Open the room");
    setText(byId("room-pause"), room?.paused ? "Resume" : "Pause");
    byId("room-pause").hidden = byId("room-close").hidden = !room;
    if (!room) return;
    field("room-rate").defaultValue = String(room.admit_per_second);
    field("room-cap").defaultValue = String(room.max_active ?? "");
  }

  async #save() {
    await this.desk.send("PUT", "/room", {
      admit_per_second: field("room-rate").valueAsNumber,
      max_active: field("room-cap").value === "" ? null : field("room-cap").valueAsNumber,
      paused: this.#room?.paused ?? false, // a new rate would otherwise resume it
    });
    /** @type {HTMLFormElement} */ (byId("room")).reset();
    return "The waiting room is saved.";
  }

  async #pauseOrResume() {
    const paused = !this.#room?.paused;
    await this.desk.send("PUT", "/room", { paused });
    return paused ? "Admission is paused." : "Admission has resumed.";
  }
}

/** @param {Settings} room */
function stateWords({ waiting, active, paused, opens_in_ms }) {
  const notes = [paused && "paused", opens_in_ms > 0 && `opens in ${waitWords(opens_in_ms)}`];
  return [`${grouped(waiting)} waiting`, `${grouped(active)} in the shop`, ...notes]
    .filter(Boolean)
    .join(" · ");
}
