/**
 * @typedef {object} Policy
 * @property {string} name
 * @property {number} ttl_ms
 * @property {number} heartbeat_ms
 * @property {number} sold
 * @property {number} unsold
 * @property {number} failed_at_payment
 * @property {number} never_admitted
 * @property {number} wasted_seat_minutes
 * @property {number} hoarded_seat_minutes
 * @property {number | null} sold_out_minute
 * @property {[number, number, number][]} timeline free, held and sold, from opening to close
 *
 * @typedef {object} FixedHold its means over the seeds
 * @property {number} ttl_ms
 * @property {number} failed_percent
 * @property {number} sold
 * @property {number} unsold
 * @property {number} wasted_seat_minutes
 *
 * @typedef {object} Run
 * @property {number} seed
 * @property {number} seats
 * @property {number} duration_ms
 * @property {number} abandon
 * @property {number} bots
 * @property {number} room_rate
 * @property {Policy[]} policies
 * @property {number} sweep_seeds
 * @property {FixedHold[]} sweep_means
 * @property {number | null} best_ttl_ms
 * @property {string} advice
 */

const PLOT = { left: 58, top: 8, width: 400, height: 170, right: 22, bottom: 24 };

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {{runs: Run[], chosen: number, description: string}} */
const data = JSON.parse(byId("data").textContent ?? "");
const slider = /** @type {HTMLInputElement} */ (byId("abandon"));

/** @param {number} value */
const whole = (value) => Math.round(value).toLocaleString("en");

/** @param {number} value */
const mean = (value) => value.toLocaleString("en", { minimumFractionDigits: 1, maximumFractionDigits: 1 });

/** @param {number} ms */
const time = (ms) =>
  ms && ms < 60000 ? `${+(ms / 1000).toFixed(1)} s` : `${+(ms / 60000).toFixed(2)} min`;

/** @param {Policy} policy */
function title(policy) {
  if (!policy.ttl_ms) return `${policy.name}: seat taken at payment`;
  const renewal = policy.heartbeat_ms ? `, every ${time(policy.heartbeat_ms)}` : "";
  return `${policy.name}: ${time(policy.ttl_ms)} hold${renewal}`;
}

/**
 * @param {string} tag
 * @param {...(string | Node)} children
 */
function html(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(string | Node)} children
 */
function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.append(...children);
  return element;
}

/**
 * Returns the table's rows. The first column names them.
 * @template Item
 * @param {string} id
 * @param {Item[]} items
 * @param {[string, (item: Item) => string][]} columns
 */
function fillTable(id, items, columns) {
  const rows = items.map((item) => {
    const cells = columns.map(([name, value], i) => {
      const cell = html(i ? "td" : "th", value(item));
      cell.dataset.label = name;
      return cell;
    });
    return html("tr", ...cells);
  });
  const headings = html("tr", ...columns.map(([name]) => html("th", name)));
  byId(id).replaceChildren(html("thead", headings), html("tbody", ...rows));
  return rows;
}

/** @param {Run} run */
function showPolicies(run) {
  /** @type {[string, (policy: Policy) => string][]} */
  const columns = [
    ["Policy", title],
    ["Sold", (p) => whole(p.sold)],
    ["Unsold", (p) => whole(p.unsold)],
    ["Failed at payment", (p) => whole(p.failed_at_payment)],
    ["Wasted seat-minutes", (p) => whole(p.wasted_seat_minutes)],
    ["Sold out after", (p) => (p.sold_out_minute === null ? "never" : `${p.sold_out_minute.toFixed(1)} min`)],
  ];
  if (run.bots) columns.push(["Hoarded seat-minutes", (p) => whole(p.hoarded_seat_minutes)]);
  if (run.room_rate) columns.push(["Never admitted", (p) => whole(p.never_admitted)]);
  fillTable("policies", run.policies, columns);
  byId("seed").textContent = `${run.seed}`;
  byId("charts").replaceChildren(...run.policies.map((policy) => chart(run, policy)));
}

/** @param {Run} run */
function showHoldTimes(run) {
  const advised = run.sweep_means.find((hold) => hold.ttl_ms === run.best_ttl_ms);
  const rows = fillTable("sweep", run.sweep_means, [
    ["Hold", (h) => time(h.ttl_ms).replace(" ", "\u00a0") + (h === advised ? " (advised)" : "")],
    ["Payments that fail", (h) => `${h.failed_percent.toFixed(2)}%`],
    ["Sold", (h) => mean(h.sold)],
    ["Unsold", (h) => mean(h.unsold)],
    ["Wasted seat-minutes", (h) => whole(h.wasted_seat_minutes)],
  ]);
  if (advised) rows[run.sweep_means.indexOf(advised)].className = "advised";
  byId("advice").textContent = run.advice;
  const lastSeed = BigInt(run.seed) + BigInt(run.sweep_seeds - 1);
  byId("seeds").textContent =
    run.sweep_seeds > 1 ? `Means over seeds ${run.seed} to ${lastSeed}.` : `From seed ${run.seed} alone.`;
}

/**
 * The area from the axis up to each of `seats`.
 * @param {string} kind
 * @param {Run} run
 * @param {number[]} seats
 */
function area(kind, run, seats) {
  const points = seats.map(
    (count, i) => `${(PLOT.width * i) / (seats.length - 1)},${PLOT.height * (1 - count / run.seats)}`,
  );
  const outline = `0,${PLOT.height} ${points.join(" ")} ${PLOT.width},${PLOT.height}`;
  return svg("polygon", { class: kind, points: outline });
}

/** @param {Run} run */
function axisLabels(run) {
  const seats = [...new Set([0, Math.round(run.seats / 2), run.seats])].map((count) => {
    const y = PLOT.height * (1 - count / run.seats) + 4;
    return svg("text", { x: -6, y, "text-anchor": "end" }, whole(count));
  });
  const times = [0, 1, 2, 3, 4, 5, 6].map((sixth) => {
    const place = { x: (PLOT.width * sixth) / 6, y: PLOT.height + 18, "text-anchor": "middle" };
    return svg("text", place, time((run.duration_ms * sixth) / 6));
  });
  return [...seats, ...times];
}

/**
 * @param {Run} run
 * @param {Policy} policy
 */
function chart(run, policy) {
  const { timeline } = policy;
  const width = PLOT.left + PLOT.width + PLOT.right;
  const viewBox = `${-PLOT.left} ${-PLOT.top} ${width} ${PLOT.top + PLOT.height + PLOT.bottom}`;
  const picture = svg(
    "svg",
    { viewBox, role: "img", "aria-label": `Seats free, held and sold over time for ${policy.name}` },
    svg("rect", { class: "free", width: PLOT.width, height: PLOT.height }),
    area("held", run, timeline.map(([, held, sold]) => held + sold)),
    area("sold", run, timeline.map(([, , sold]) => sold)),
    ...axisLabels(run),
  );
  const reading = html("div");
  reading.className = "reading";

  /** @param {number} share of the sale's duration */
  const read = (share) => {
    const steps = timeline.length - 1;
    const step = Math.round(Math.min(1, Math.max(0, share)) * steps);
    const [free, held, sold] = timeline[step].map(whole);
    const at = time((run.duration_ms * step) / steps);
    reading.textContent = `At ${at}: ${sold} sold, ${held} held, ${free} free`;
  };
  picture.addEventListener("pointermove", (event) => {
    const box = picture.getBoundingClientRect();
    read((((event.clientX - box.left) * width) / box.width - PLOT.left) / PLOT.width);
  });
  picture.addEventListener("pointerleave", () => read(1));
  read(1);
  return html("figure", html("figcaption", title(policy)), reading, picture);
}

function show() {
  const run = data.runs[slider.valueAsNumber];
  const rate = `${+(run.abandon * 100).toFixed(1)}%`;
  byId("rate").textContent = rate;
  slider.setAttribute("aria-valuetext", rate);
  showHoldTimes(run);
  showPolicies(run);
}

byId("description").textContent = data.description;
slider.max = `${data.runs.length - 1}`;
slider.value = `${data.chosen}`;
slider.addEventListener("input", show);
show();
