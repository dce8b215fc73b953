// Zooming and panning. Two maps share one camera, so that they move together.

const MOST_ZOOM = 12;
const KEY_PAN = 0.12;
const DRAG_PIXELS = 4;
export const ZOOM_STEP = 1.5;

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

// The whole map spans -0.5 to 0.5 on both axes. (x, y) is the point in the middle of the view.
export class Camera extends EventTarget {
  constructor(text = "") {
    super();
    const [zoom, x, y] = text.split("_").map(Number);
    this.moveTo(zoom || 1, x || 0, y || 0);
  }

  // For the address; null while the whole map shows.
  get text() {
    return this.zoom > 1 ? [this.zoom, this.x, this.y].map((n) => +n.toFixed(3)).join("_") : null;
  }

  moveTo(zoom, x, y) {
    this.zoom = clamp(zoom, 1, MOST_ZOOM);
    const reach = (1 - 1 / this.zoom) / 2;
    [this.x, this.y] = [clamp(x, -reach, reach), clamp(y, -reach, reach)];
    this.dispatchEvent(new Event("move"));
  }

  // Keeps the point at (u, v) of the view where it is.
  zoomBy(factor, u = 0, v = 0) {
    const zoom = clamp(this.zoom * factor, 1, MOST_ZOOM);
    const shift = 1 / this.zoom - 1 / zoom;
    this.moveTo(zoom, this.x + u * shift, this.y + v * shift);
  }

  panBy(u, v) {
    this.moveTo(this.zoom, this.x + u / this.zoom, this.y + v / this.zoom);
  }

  reset() {
    this.moveTo(1, 0, 0);
  }
}

export function steer(camera, surface) {
  const keys = {
    "+": () => camera.zoomBy(ZOOM_STEP),
    "=": () => camera.zoomBy(ZOOM_STEP),
    "-": () => camera.zoomBy(1 / ZOOM_STEP),
    0: () => camera.reset(),
    ArrowLeft: () => camera.panBy(-KEY_PAN, 0),
    ArrowRight: () => camera.panBy(KEY_PAN, 0),
    ArrowUp: () => camera.panBy(0, -KEY_PAN),
    ArrowDown: () => camera.panBy(0, KEY_PAN),
  };
  surface.addEventListener("keydown", (event) => {
    if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  });

  function inView(event) {
    const { left, top, width, height } = surface.getBoundingClientRect();
    return [(event.clientX - left) / width - 0.5, (event.clientY - top) / height - 0.5];
  }
  surface.addEventListener("wheel", (event) => {
    // The page scrolls when the map can shrink no more, or is partly out of sight.
    const spent = event.deltaY > 0 ? camera.zoom === 1 : surface.getBoundingClientRect().top < 0;
    if (spent && !event.ctrlKey) return;
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 20 : 1);
    camera.zoomBy(Math.exp(-pixels / 400), ...inView(event));
  });

  let last = null;
  surface.addEventListener("dragstart", (event) => event.preventDefault());
  surface.addEventListener("pointerdown", (event) => (last = event));
  surface.addEventListener("pointermove", (event) => {
    if (!event.buttons || !event.isPrimary || !last) return;
    const moved = Math.hypot(event.clientX - last.clientX, event.clientY - last.clientY);
    if (moved < DRAG_PIXELS && !surface.hasPointerCapture(event.pointerId)) return;
    surface.setPointerCapture(event.pointerId); // so that the drag ends in no click on a word
    const [[u0, v0], [u1, v1]] = [inView(last), inView(event)];
    camera.panBy(u0 - u1, v0 - v1);
    last = event;
  });
  surface.addEventListener("pointerup", () => (last = null));
}
