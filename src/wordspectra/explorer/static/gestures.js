// Steering a map's viewport by keys, wheel, drag and pinch.

export const ZOOM_STEP = 1.5;
const KEY_PAN = 0.12;
const DRAG_PIXELS = 4;

export function steer(viewport, surface) {
  function inView({ x, y }) {
    const { left, top, width, height } = surface.getBoundingClientRect();
    return [(x - left) / width - 0.5, (y - top) / height - 0.5];
  }
  steerByKeys(viewport, surface);
  steerByPointers(viewport, surface, inView);
  surface.addEventListener("wheel", (event) => {
    // The page scrolls when the map can shrink no more, or is partly out of sight.
    const spent = event.deltaY > 0 ? viewport.zoom === 1 : surface.getBoundingClientRect().top < 0;
    if (spent && !event.ctrlKey) return;
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 20 : 1);
    viewport.zoomBy(Math.exp(-pixels / 400), inView(event));
  });
}

function steerByKeys(viewport, surface) {
  const keys = {
    "+": () => viewport.zoomBy(ZOOM_STEP),
    "=": () => viewport.zoomBy(ZOOM_STEP),
    "-": () => viewport.zoomBy(1 / ZOOM_STEP),
    0: () => viewport.fit(),
    ArrowLeft: () => viewport.panBy([-KEY_PAN, 0]),
    ArrowRight: () => viewport.panBy([KEY_PAN, 0]),
    ArrowUp: () => viewport.panBy([0, -KEY_PAN]),
    ArrowDown: () => viewport.panBy([0, KEY_PAN]),
  };
  surface.addEventListener("keydown", (event) => {
    if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  });
}

// The map follows the middle of the pointers that are down, and scales with their spread.
function steerByPointers(viewport, surface, inView) {
  const down = new Map();
  function grip() {
    const [a, b = a] = down.values();
    const middle = inView({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 });
    return { middle, spread: Math.hypot(a.x - b.x, a.y - b.y) };
  }
  surface.addEventListener("dragstart", (event) => event.preventDefault());
  surface.addEventListener("pointerdown", (event) => {
    if (event.isPrimary) down.clear();
    down.set(event.pointerId, event);
  });
  surface.addEventListener("pointermove", (event) => {
    const last = down.get(event.pointerId);
    if (!last || !event.buttons) return;
    const moved = Math.hypot(event.x - last.x, event.y - last.y);
    if (moved < DRAG_PIXELS && !surface.hasPointerCapture(event.pointerId)) return;
    surface.setPointerCapture(event.pointerId); // so that the drag ends in no click on a word
    const before = grip();
    down.set(event.pointerId, event);
    const after = grip();
    if (before.spread && after.spread) viewport.zoomBy(after.spread / before.spread, before.middle);
    viewport.panBy(before.middle.map((u, i) => u - after.middle[i]));
  });
  for (const name of ["pointerup", "pointercancel"]) {
    surface.addEventListener(name, (event) => down.delete(event.pointerId));
  }
}
