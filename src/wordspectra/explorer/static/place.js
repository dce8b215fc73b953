// Where the reader is within a view. Each entry of the browser's history keeps its own.

const lists = () => [...document.querySelectorAll("#panels .list")];

export const currentPlace = () => ({
  page: scrollY,
  lists: lists().map((list) => list.scrollTop),
  focus: document.activeElement.closest("#panels a")?.id,
});

// Without a place, the top.
export function returnTo(place) {
  scrollTo(0, place?.page ?? 0);
  lists().forEach((list, i) => (list.scrollTop = place?.lists[i] ?? 0));
  document.getElementById(place?.focus)?.focus({ preventScroll: true });
}

// Scrolls no further than it takes to give `node` the lower two thirds of the window.
export function reveal(node) {
  scrollBy(0, Math.max(node.getBoundingClientRect().top - innerHeight / 3, 0));
}
