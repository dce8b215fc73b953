// The map of a neighbourhood. Places come from the server; labels are fitted here.

import { addressOfQuery } from "./address.js";
import { ZOOM_STEP, steer } from "./camera.js";
import { html, svg } from "./dom.js";

const MARGIN = { x: 48, y: 28 };
const LABEL_HEIGHT = 16;
const LONGEST_LABEL = 28;

// Each of `points` has a word, count, place, the index of its closest point, and a CSS `kind`.
// `arrows` are pairs of indexes.
export function createMap(points, arrows, camera) {
  const radii = radiiOf(points);
  const pairs = [...points.map((point, index) => [index, point.closest]), ...arrows];
  const lines = pairs.map((_, i) => svg("path", { class: i < points.length ? "tie" : "arrow" }));
  const labels = points.map((point) => svg("text", {}, shortened(point.word)));
  const marks = points.map((point, index) =>
    svg(
      "a",
      { href: addressOfQuery({ word: point.word }), class: point.kind, tabindex: -1 },
      svg("circle", { r: radii[index] }),
      labels[index],
    ),
  );
  const surface = svg(
    "svg",
    { tabindex: 0, role: "application", "aria-label": "Map. Plus and minus zoom; arrows pan." },
    svg("g", { "aria-hidden": true }, lines, marks),
  );
  const [across, down] = [0, 1].map((axis) => spread(points.map((point) => point.place[axis])));
  let widths = null;

  function draw() {
    const { width, height } = surface.getBoundingClientRect();
    if (!width) return;
    widths ??= labels.map((label) => label.getComputedTextLength());
    const centres = points.map((_, i) => [
      width / 2 + (across[i] * (width - 2 * MARGIN.x) - camera.x * width) * camera.zoom,
      height / 2 + (down[i] * (height - 2 * MARGIN.y) - camera.y * height) * camera.zoom,
    ]);
    pairs.forEach(([from, to], i) => {
      const ends = [centres[from], centres[to]];
      lines[i].setAttribute("d", i < points.length ? `M${ends.join("L")}` : arrow(...ends));
    });
    fitLabels(centres, radii, widths, width).forEach((offset, i) => {
      marks[i].setAttribute("transform", `translate(${centres[i]})`);
      labels[i].classList.toggle("crowded", !offset);
      const [x, y] = offset ?? [radii[i] + 3, -LABEL_HEIGHT / 2];
      labels[i].setAttribute("x", x);
      labels[i].setAttribute("y", y + LABEL_HEIGHT / 2);
    });
    surface.classList.toggle("zoomed", camera.zoom > 1);
  }
  camera.addEventListener("move", draw);
  new ResizeObserver(draw).observe(surface);
  steer(camera, surface);

  const button = (text, name, onclick) =>
    html("button", { "aria-label": name, title: name, onclick }, text);
  const controls = html(
    "div",
    { class: "controls" },
    button("+", "Zoom in", () => camera.zoomBy(ZOOM_STEP)),
    button("−", "Zoom out", () => camera.zoomBy(1 / ZOOM_STEP)),
    button("Fit", "Fit the whole map", () => camera.reset()),
  );
  return { node: html("div", { class: "map" }, surface), controls, marks };
}

function shortened(text) {
  const letters = [...text];
  return letters.length > LONGEST_LABEL ? `${letters.slice(0, LONGEST_LABEL).join("")}…` : text;
}

// From -0.5 to 0.5.
function spread(values) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return values.map((value) => (value - (low + high) / 2) / (high - low || 1));
}

function radiiOf(points) {
  const sizes = spread(points.map((point) => Math.log(point.count || 1)));
  return sizes.map((size, i) => (points[i].kind === "asked" ? 8 : 5 + 4 * size));
}

function arrow([x0, y0], [x1, y1]) {
  const angle = Math.atan2(y1 - y0, x1 - x0);
  const back = (length, turn) => [
    x1 - 11 * Math.cos(angle) - length * Math.cos(angle + turn),
    y1 - 11 * Math.sin(angle) - length * Math.sin(angle + turn),
  ];
  return `M${x0},${y0}L${back(0, 0)}M${back(9, 0.45)}L${back(0, 0)}L${back(9, -0.45)}`;
}

// For each point, best first, the corner of its label relative to it; null if nowhere is free.
function fitLabels(centres, radii, widths, mapWidth) {
  const taken = centres.map(([x, y], i) => [x - radii[i], y - radii[i], 2 * radii[i], 2 * radii[i]]);
  const isFree = ([x, y, w, h]) =>
    !taken.some(([X, Y, W, H]) => x < X + W && X < x + w && y < Y + H && Y < y + h);
  return centres.map(([x, y], i) => {
    const [w, h, gap] = [widths[i], LABEL_HEIGHT, radii[i] + 3];
    const beside = [-h / 2, -h + 2, -2].flatMap((dy) => [[gap, dy], [-gap - w, dy]]);
    const stacked = [-w / 2, -4, 4 - w].flatMap((dx) => [[dx, 2 - gap - h], [dx, gap - 2]]);
    const box = ([dx, dy]) => [x + dx - 2, y + dy, w + 4, h];
    const inside = ([dx]) => x + dx >= 8 && x + dx + w <= mapWidth - 8;
    const offset = [...beside, ...stacked].find((each) => inside(each) && isFree(box(each)));
    const chosen = offset ?? (i ? null : beside[0]); // the first word always has its label
    if (chosen) taken.push(box(chosen));
    return chosen;
  });
}
