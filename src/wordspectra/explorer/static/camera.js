// Zooming and panning. The whole map spans -0.5 to 0.5 on both axes, and so does the view of it.

const MOST_ZOOM = 12;
const CLEAR_OF_EDGE = 0.47;

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const both = (axis) => [axis(0), axis(1)];

// The scale, and the point in the middle of the view. Two maps share one camera.
export class Camera extends EventTarget {
  zoom = 1;
  centre = [0, 0];

  // For the address; null while the whole map shows.
  get text() {
    const numbers = [this.zoom, ...this.centre].map((n) => +n.toFixed(3));
    return this.zoom > 1 ? numbers.join("_") : null;
  }

  restore(text = "") {
    const numbers = text.split("_").map(Number);
    this.moveTo(
      numbers[0] || 1,
      both((i) => clamp(numbers[i + 1] || 0, -2, 2)),
    );
  }

  moveTo(zoom, centre) {
    Object.assign(this, { zoom: clamp(zoom, 1, MOST_ZOOM), centre });
    this.dispatchEvent(new Event("move"));
  }
}

// One map's view through the camera. `subject` is the place of the word that the map is about, and
// `lead` its place on the first map: a zoom that keeps the one in view keeps the other.
export class Viewport {
  constructor(camera, subject, lead) {
    Object.assign(this, { camera, subject, lead });
  }

  get zoom() {
    return this.camera.zoom;
  }

  get centre() {
    const shift = this.#shift(this.zoom);
    return within(
      both((i) => this.camera.centre[i] + shift[i]),
      this.zoom,
    );
  }

  // The present centre if `place` is well within the view, and otherwise the one that centres it.
  centreShowing(place) {
    const isClear = this.#inView(place).every((u) => Math.abs(u) <= CLEAR_OF_EDGE);
    return isClear ? this.centre : within(place, this.zoom);
  }

  // Keeps the point `fixed` of the view where it is: unless given, the subject, if that shows.
  zoomBy(factor, fixed = this.#pivot()) {
    const zoom = clamp(this.zoom * factor, 1, MOST_ZOOM);
    this.#moveTo(
      zoom,
      both((i) => this.centre[i] + fixed[i] * (1 / this.zoom - 1 / zoom)),
    );
  }

  panBy(step) {
    this.#moveTo(
      this.zoom,
      both((i) => this.centre[i] + step[i] / this.zoom),
    );
  }

  fit() {
    this.#moveTo(1, [0, 0]);
  }

  #pivot() {
    const seen = this.#inView(this.subject);
    return seen.every((u) => Math.abs(u) <= 0.5) ? seen : [0, 0];
  }

  #inView(place) {
    return both((i) => (place[i] - this.centre[i]) * this.zoom);
  }

  #shift(zoom) {
    return both((i) => (this.subject[i] - this.lead[i]) * (1 - 1 / zoom));
  }

  #moveTo(zoom, centre) {
    const [allowed, shift] = [within(centre, zoom), this.#shift(zoom)];
    this.camera.moveTo(
      zoom,
      both((i) => allowed[i] - shift[i]),
    );
  }
}

function within(centre, zoom) {
  const reach = (1 - 1 / zoom) / 2;
  return centre.map((value) => clamp(value, -reach, reach));
}
