// The map of a neighbourhood. Places come from the server; labels are fitted here.

import { addressOfQuery } from "./address.js";
import { Viewport } from "./camera.js";
import { html, shortened, svg } from "./dom.js";
import { ZOOM_STEP, steer } from "./gestures.js";
import { LABEL_HEIGHT, fitLabels } from "./labels.js";
import { button } from "./takeaway.js";

const FILL = 0.88; // of the frame, so that the outermost words have room for labels
const LONGEST_LABEL = 28;

// Each of `points` has a word, count, place, the index of its closest point, and a CSS `kind`.
// The first `asked` were typed: one word, or the three of an analogy, whose answer comes next.
export function createMap(points, asked, camera, leadingMap) {
  const answer = asked > 1 && points.length > asked ? asked : null;
  const essential = answer ? answer + 1 : asked;
  const arrows = answer
    ? [
        [0, 1],
        [2, answer],
      ]
    : [];
  const [across, down] = [0, 1].map((axis) => spread(points.map((point) => point.place[axis])));
  const places = points.map((_, i) => [FILL * across[i], FILL * down[i]]);
  const subject = places[answer ?? 0];
  const viewport = new Viewport(camera, subject, leadingMap?.subject ?? subject);

  const sizes = spread(points.map((point) => Math.log(point.count || 1)));
  const radii = sizes.map((size, i) => (i < essential ? 8 : 5 + 4 * size));
  const ties = points.map(() => svg("path", { class: "tie" }));
  const shafts = arrows.map(() => svg("path", { class: "arrow" }));
  const labels = points.map((point) =>
    svg("text", { dy: "0.35em" }, shortened(point.word, LONGEST_LABEL)),
  );
  const marks = points.map((point, i) => {
    const href = addressOfQuery("neighbors", { word: point.word });
    const attributes = { href, class: i === answer ? "answer" : point.kind, tabindex: -1 };
    return svg("a", attributes, svg("circle", { r: radii[i] }), labels[i]);
  });
  const surface = svg(
    "svg",
    { tabindex: 0, role: "application", "aria-label": "Map. Plus and minus zoom; arrows pan." },
    svg(
      "g",
      { "aria-hidden": true },
      ties,
      marks.slice(essential),
      shafts,
      marks.slice(0, essential),
    ),
  );
  let widths = null;
  let sought = null; // the place of the row that is pointed at

  function draw() {
    const size = [surface.clientWidth, surface.clientHeight];
    widths ??= labels.map((label) => label.getComputedTextLength());
    const middle = sought ? viewport.centreShowing(sought) : viewport.centre;
    const centres = places.map((place) =>
      place.map((value, axis) => size[axis] * (0.5 + (value - middle[axis]) * camera.zoom)),
    );
    const ends = arrows.map((pair) => pair.map((i) => centres[i]));
    ties.forEach((tie, i) => tie.setAttribute("d", `M${centres[i]}L${centres[points[i].closest]}`));
    shafts.forEach((shaft, i) => shaft.setAttribute("d", arrow(...ends[i])));
    const dots = centres.map((centre, i) => ({ centre, radius: radii[i], labelWidth: widths[i] }));
    fitLabels(dots, essential, ends, size).forEach(({ corner: [x, y], room }, i) => {
      marks[i].setAttribute("transform", `translate(${centres[i]})`);
      labels[i].classList.toggle("crowded", !room);
      labels[i].setAttribute("x", x);
      labels[i].setAttribute("y", y + LABEL_HEIGHT / 2);
    });
    surface.setAttribute("viewBox", `0 0 ${size.join(" ")}`);
    surface.classList.toggle("zoomed", camera.zoom > 1);
  }
  camera.addEventListener("move", function follow() {
    if (!surface.isConnected) return camera.removeEventListener("move", follow);
    sought = null;
    draw();
  });
  const node = html("div", { class: "map" }, surface);
  new ResizeObserver(() => {
    widths = null; // a narrow map has smaller type
    if (surface.isConnected) draw();
  }).observe(node);
  steer(viewport, surface);

  let lit = [];
  function light(nodes, place = null) {
    for (const each of lit) each.classList.remove("lit");
    for (const each of (lit = nodes)) each.classList.add("lit");
    const mustMove = camera.zoom > 1 && place !== sought;
    sought = place;
    if (mustMove) draw();
  }

  // Pointing at either of a row and its mark lights both, and a row brings its mark into view.
  function lightWith(row, index) {
    const pair = [row, marks[index]];
    for (const name of ["pointerenter", "focusin"]) {
      row.addEventListener(name, () => light(pair, places[index]));
      marks[index].addEventListener(name, () => light(pair));
    }
    for (const each of pair) {
      // A finger leaves as soon as it has tapped.
      each.addEventListener("pointerleave", (event) => event.pointerType !== "touch" && light([]));
      each.addEventListener("focusout", () => light([]));
    }
  }

  const controls = [
    button("+", "Zoom in", () => viewport.zoomBy(ZOOM_STEP)),
    button("−", "Zoom out", () => viewport.zoomBy(1 / ZOOM_STEP)),
    button("Fit", "Fit the whole map", () => viewport.fit()),
  ];
  return { node, surface, subject, controls, lightWith };
}

// From -0.5 to 0.5.
function spread(values) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return values.map((value) => (value - (low + high) / 2) / (high - low || 1));
}

function arrow([x0, y0], [x1, y1]) {
  const angle = Math.atan2(y1 - y0, x1 - x0);
  const back = (length, turn) => [
    x1 - 11 * Math.cos(angle) - length * Math.cos(angle + turn),
    y1 - 11 * Math.sin(angle) - length * Math.sin(angle + turn),
  ];
  return `M${x0},${y0}L${back(0, 0)}M${back(9, 0.45)}L${back(0, 0)}L${back(9, -0.45)}`;
}
