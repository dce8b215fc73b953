// Finding room for the labels of a map. A box is [left, top, width, height].

export const LABEL_HEIGHT = 16;
const EDGE = 4;
const ARROW_STEP = 6;

const overlap = ([x, y, w, h], [X, Y, W, H]) =>
  Math.max(Math.min(x + w, X + W) - Math.max(x, X), 0) *
  Math.max(Math.min(y + h, Y + H) - Math.max(y, Y), 0);

const covered = (box, others) => others.reduce((sum, other) => sum + overlap(box, other), 0);

const square = ([x, y], radius) => [x - radius, y - radius, 2 * radius, 2 * radius];

// For each dot, best first, its label's `corner` relative to it, and whether it has `room` there.
// The first `essential` dots always have room, over lesser dots if need be.
export function fitLabels(dots, essential, arrows, [width, height]) {
  const frame = [EDGE, EDGE, width - 2 * EDGE, height - 2 * EDGE];
  const circles = dots.map((dot) => square(dot.centre, dot.radius));
  const avoided = [...circles.slice(essential), ...arrows.flatMap(along)];
  const taken = circles.slice(0, essential);
  return dots.map(({ centre: [x, y], radius, labelWidth }, index) => {
    const choices = corners(radius, labelWidth).map((corner) => {
      const box = [x + corner[0] - 2, y + corner[1], labelWidth + 4, LABEL_HEIGHT];
      const outside = box[2] * box[3] - overlap(box, frame);
      return { corner, box, cost: 100 * (outside + covered(box, taken)) + covered(box, avoided) };
    });
    const best = choices.reduce((a, b) => (b.cost < a.cost - 1 ? b : a));
    const room = best.cost < 1 || index < essential;
    if (room) taken.push(best.box);
    return { corner: best.corner, room };
  });
}

function corners(radius, w) {
  const [h, gap] = [LABEL_HEIGHT, radius + 3];
  const beside = [-h / 2, -h + 2, -2].flatMap((dy) => [
    [gap, dy],
    [-gap - w, dy],
  ]);
  const stacked = [-w / 2, -4, 4 - w].flatMap((dx) => [
    [dx, 2 - gap - h],
    [dx, gap - 2],
  ]);
  return [...beside, ...stacked];
}

// Small squares that cover a line.
function along([[x0, y0], [x1, y1]]) {
  const length = Math.ceil(Math.hypot(x1 - x0, y1 - y0) / ARROW_STEP);
  const at = (share) => [x0 + share * (x1 - x0), y0 + share * (y1 - y0)];
  return Array.from({ length }, (_, i) => square(at(i / length), 2));
}
