// Finding, making and changing elements. Names from outside are only ever text.

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** An input or a select. @param {string} id */
export const field = (id) => /** @type {HTMLInputElement} */ (byId(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {object} properties @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * Leaves equal text alone, or a screen reader would repeat it.
 * @param {Element} target
 * @param {string} text
 */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/**
 * Unlike `disabled`, this lets the button keep the focus.
 * @param {Element} target
 * @param {boolean} usable
 */
export function setUsable(target, usable) {
  target.setAttribute("aria-disabled", String(!usable));
}

/**
 * Runs `action` when the button is usable, and once for a double click.
 * @param {HTMLElement} target
 * @param {() => unknown} action
 */
export function onPress(target, action) {
  target.addEventListener("click", (event) => {
    if (event.detail < 2 && target.getAttribute("aria-disabled") !== "true") action();
  });
}

/** @param {string} text @param {() => unknown} action @param {string} [label] for a screen reader */
export function button(text, action, label) {
  const made = element("button", { type: "button" }, text);
  if (label) made.setAttribute("aria-label", label);
  onPress(made, action);
  return made;
}

/**
 * Runs `action` in place of sending the form, and once for a double click.
 * @param {HTMLElement} form
 * @param {() => unknown} action
 */
export function onSubmit(form, action) {
  form.querySelector("button:not([type])")?.addEventListener("click", (event) => {
    if (/** @type {MouseEvent} */ (event).detail > 1) event.preventDefault();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}

/** @type {WeakMap<Element, string>} */
const drawnFrom = new WeakMap();

/**
 * Refills an element only when its data has changed, so that it keeps its focus and what was typed.
 * @param {Element} target @param {unknown} data @param {() => (Node | string)[]} build
 */
export function fill(target, data, build) {
  const text = JSON.stringify(data);
  if (drawnFrom.get(target) !== text) target.replaceChildren(...build());
  drawnFrom.set(target, text);
}
