// The address says what the page shows: a view, its query, and then top, why, list and zoom.

const GROUPING = ["by", "bins", "unit"];

// The parameters that each view needs, and those that it may have.
const QUERIES = {
  neighbors: { needed: ["word"], optional: [] },
  analogy: { needed: ["a", "b", "c"], optional: [] },
  concordance: { needed: ["word"], optional: [] },
  course: { needed: ["by"], optional: ["bins", "unit", "word"] },
  axis: { needed: ["words", "from", "to"], optional: GROUPING },
};

export const stateOf = (search) => Object.fromEntries(new URLSearchParams(search));
export const current = () => stateOf(location.search);

export function viewOf(state) {
  if (Object.hasOwn(QUERIES, state.view ?? "")) return state.view;
  return "a" in state ? "analogy" : "neighbors";
}

export const isAnswerable = (state) => QUERIES[viewOf(state)].needed.every((name) => state[name]);

// Those of `values` that are part of the query of `view`.
export function queryOf(values, view = viewOf(values)) {
  const names = [...QUERIES[view].needed, ...QUERIES[view].optional];
  return Object.fromEntries(names.filter((name) => values[name]).map((n) => [n, values[n]]));
}

function addressOf(state) {
  const query = new URLSearchParams(Object.entries(state).filter(([, value]) => value != null));
  return query.size ? `/?${query}` : "/";
}

// A new query in the same view keeps the length of the list, and nothing else.
export function addressOfQuery(view, values) {
  const marker = { neighbors: {}, analogy: { a: "" } }[view] ?? { view };
  const top = view === viewOf(current()) ? current().top : null;
  return addressOf({ ...marker, ...queryOf(values, view), top });
}

export const addressWith = (changes) => addressOf({ ...current(), ...changes });
