// A chart of estimates with their intervals, a row for each. It is redrawn to fit its width.

import { html, number, shortened, svg } from "./dom.js";

const COLOURS = 6;
const LINE = 22;
const SERIES_STEP = 11;
const HEAD = 58;
const RIGHT = 24;
const TICK_SPACING = 90;

// Each of `rows` has a `label` and `marks`: an `estimate`, `low`, `high` and index into `series`.
// `ends` name the two directions, and `caption` the scale.
export function createChart({ rows, series = [], ends = ["", ""], caption }) {
  const step = 36 + SERIES_STEP * Math.max(series.length - 1, 0);
  const heightUnder = (legend) => legend + HEAD + step * rows.length + 2 * LINE;
  // It has about its height before it is drawn, so that Back can return to a place below it.
  const height = heightUnder(series.length ? LINE : 0);
  const surface = svg("svg", { role: "img", "aria-label": caption, height });
  const node = html("div", { class: "chart" }, surface);
  const values = rows.flatMap((row) =>
    row.marks.flatMap((m) => [m.estimate, m.low ?? 0, m.high ?? 0]),
  );
  const [least, most] = [Math.min(0, ...values), Math.max(0, ...values)];
  const margin = 0.05 * (most - least || 1);
  const [low, high] = [least - margin, most + margin];

  // Adds a label, cut to `room` pixels.
  function write(text, attributes, room = Infinity) {
    const label = surface.appendChild(svg("text", { dy: "0.35em", ...attributes }, text));
    const share = room / label.getComputedTextLength();
    if (share < 1) label.textContent = shortened(text, Math.floor([...text].length * share) - 1);
    return label;
  }

  // Returns its height.
  function drawLegend(width) {
    let [x, y] = [16, LINE];
    series.forEach((name, i) => {
      const label = write(name, {}, width - 48);
      const length = label.getComputedTextLength() + 30;
      if (x + length > width && x > 16) [x, y] = [16, y + LINE];
      surface.append(dot(x + 5, y, i, "legend"));
      label.setAttribute("transform", `translate(${x + 15},${y})`);
      x += length;
    });
    return series.length ? y : 0;
  }

  function draw() {
    const width = node.clientWidth;
    if (!width) return;
    surface.replaceChildren();
    const labels = rows.map((row) => write(row.label, { class: "end" }, width / 3));
    const left = 28 + Math.max(0, ...labels.map((label) => label.getComputedTextLength()));
    const right = width - RIGHT;
    const across = (value) => left + ((value - low) / (high - low)) * (right - left);
    const legend = drawLegend(width);
    const top = legend + HEAD;
    write(ends[0], { class: "pole", x: left, y: legend + LINE + 2 }, (right - left) / 2);
    write(ends[1], { class: "pole end", x: right, y: legend + LINE + 2 }, (right - left) / 2);

    const bottom = top + step * rows.length;
    for (const [value, text] of ticks(low, high, (right - left) / TICK_SPACING)) {
      const d = `M${across(value)},${top}V${bottom}`;
      surface.prepend(svg("path", { class: value ? "grid" : "zero", d }));
      write(text, { class: "scale", x: across(value), y: top - 10 });
    }
    rows.forEach((row, i) => {
      const middle = top + step * (i + 0.5);
      labels[i].setAttribute("transform", `translate(${left - 12},${middle})`);
      surface.prepend(svg("path", { class: "grid", d: `M16,${middle + step / 2}H${right}` }));
      for (const mark of row.marks) {
        const y = middle + SERIES_STEP * (mark.series - Math.max(series.length - 1, 0) / 2);
        const d = `M${across(mark.low)},${y}H${across(mark.high)}`;
        if (mark.low !== null)
          surface.append(svg("path", { class: `interval ${colour(mark.series)}`, d }));
        surface.append(dot(across(mark.estimate), y, mark.series, "mark"));
      }
    });
    write(caption, { class: "scale", x: width / 2, y: bottom + LINE }, width - 16);
    surface.setAttribute("viewBox", `0 0 ${width} ${heightUnder(legend)}`);
    surface.setAttribute("height", heightUnder(legend));
  }
  new ResizeObserver(draw).observe(node);
  return { node, surface };
}

const colour = (series) => `series-${series % COLOURS}`;

const dot = (cx, cy, series, kind) =>
  svg("circle", { class: `${kind} ${colour(series)}`, cx, cy, r: 4.5 });

// About `count` round values between the two, each with its text.
function ticks(low, high, count) {
  const rough = (high - low) / Math.max(count, 3);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.75);
  const digits = Math.max(-Math.floor(Math.log10(step)), 0);
  const first = Math.ceil(low / step);
  const values = Array.from(
    { length: Math.floor(high / step) - first + 1 },
    (_, i) => (first + i) * step + 0,
  );
  return values.map((value) => [value, number(value, digits)]);
}

export const chance = (value) => (value < 0.001 ? "<0.001" : number(value, 3));

// The columns of a table that go with such a chart.
export const estimateColumns = (name, key) => [
  ["figure", name, (row) => (row[key] === null ? "–" : number(row[key], 3))],
  [
    "range",
    "95% interval",
    ({ low, high }) => (low === high ? "–" : `${number(low, 3)} to ${number(high, 3)}`),
  ],
];
