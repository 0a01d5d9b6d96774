// The cart's lines, its countdown and the Pay button.

import { button, byId, element, fill, onPress, setText, setUsable } from "../common/dom.js";
import { itemName, itemsOf, keyOf, unitsOf } from "../common/items.js";
import { clearMessage } from "../common/message.js";
import { clockWords, counted } from "../common/words.js";
import { explain } from "./refusals.js";

/** @typedef {import("../common/items.js").Item} Item */
/** @typedef {{row: HTMLElement, name: HTMLElement, detail: HTMLElement, remove: HTMLElement}} Line */

const SHORT_MS = 20000;

export class CartView {
  /** @type {Map<string, Line>} by keyOf */
  #lines = new Map();
  /**
   * Lines that the buyer removed here. They stay, struck out, until something is added or bought:
   * otherwise the next line's button would slide under the pointer, or take the focus.
   * @type {Set<string>}
   */
  #struck = new Set();
  #ordersTag = "";

  /** @param {import("./shop.js").Shop} shop @param {boolean} demo */
  constructor(shop, demo) {
    this.shop = shop;
    byId("pay").hidden = !demo;
    onPress(byId("pay"), () => this.#pay());
    setInterval(() => this.#showCountdown(), 250);
  }

  render() {
    const { account, cart } = this.shop;
    const units = unitsOf(cart.items);
    this.#showLines(cart.items);
    this.#showOtherCarts();
    this.#showCountdown();
    byId("empty").hidden = this.#lines.size > 0;
    byId("cart").ariaBusy = String(account.pending > 0);
    setText(byId("summary"), units ? counted(units, "ticket") : "Cart empty");
    setUsable(byId("pay"), units > 0 && account.pending === 0 && account.link === "up");
  }

  /** @param {Item[]} items */
  #showLines(items) {
    const keys = new Set(items.map(keyOf));
    const tag = this.shop.account.me.orders_tag;
    if (tag !== this.#ordersTag || [...keys].some((key) => !this.#lines.has(key))) this.#struck.clear();
    this.#ordersTag = tag;
    for (const [key, line] of this.#lines) {
      if (keys.has(key)) continue;
      if (this.#struck.has(key)) {
        line.row.className = "gone";
        setText(line.detail, "Removed");
        setUsable(line.remove, false);
        continue;
      }
      if (line.row.contains(document.activeElement)) byId("cart-title").focus({ preventScroll: true });
      line.row.remove();
      this.#lines.delete(key);
    }
    for (const item of items) {
      const line = this.#lines.get(keyOf(item)) ?? this.#addLine(keyOf(item));
      const name = itemName(this.shop.plan, item);
      if (line.row.className === "gone") this.#struck.delete(keyOf(item));
      line.row.className = "";
      line.remove.ariaLabel = `Remove ${name}`;
      setText(line.name, name);
      setText(line.detail, this.shop.detailOf(item));
      setUsable(line.remove, true);
    }
  }

  /** @param {string} key */
  #addLine(key) {
    const [name, detail] = [element("span", {}), element("small", { className: "one-line" })];
    const remove = button("×", () => {
      this.#struck.add(key);
      this.shop.change((items) => items.filter((item) => keyOf(item) !== key));
    });
    const line = { row: element("li", {}, element("div", {}, name, detail), remove), name, detail, remove };
    byId("items").append(line.row);
    this.#lines.set(key, line);
    return line;
  }

  #showOtherCarts() {
    const { account } = this.shop;
    const others = account.carts.filter((cart) => cart !== account.cart);
    fill(
      byId("other-carts"),
      others.map(({ id, revision }) => [id, revision]),
      () =>
        others.map((cart) =>
          element(
            "li",
            {},
            element("span", {}, `Also held for you: ${counted(unitsOf(itemsOf(cart)), "ticket")}`),
            button("Show", () => account.showCart(cart.id)),
          ),
        ),
    );
  }

  #showCountdown() {
    const { account } = this.shop;
    const msLeft = account.cart ? account.msLeft(account.cart) : 0;
    byId("countdown").hidden = !account.cart;
    byId("countdown").classList.toggle("short", msLeft < SHORT_MS);
    setText(byId("countdown"), `${clockWords(msLeft)} left`);
  }

  async #pay() {
    const { account, cart } = this.shop;
    if (!account.cart) return;
    clearMessage();
    await cart.pretendToPay(account.cart).catch((error) =>
      explain(error, account, {
        changed: "Your cart changed just before you paid, so nothing was bought. Please check it.",
        taken: "Your time ran out and a seat has gone, so nothing was bought.",
      }),
    );
  }
}
