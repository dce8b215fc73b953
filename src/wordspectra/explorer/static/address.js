// The address is the page's whole state: word, or a, b and c; then top, why and zoom.

export const ANALOGY = ["a", "b", "c"];

export const current = () => Object.fromEntries(new URLSearchParams(location.search));

export function addressOf(state) {
  const query = new URLSearchParams(Object.entries(state).filter(([, value]) => value != null));
  return query.size ? `/?${query}` : "/";
}

// A new query keeps the length of the list, and nothing else.
export const addressOfQuery = (query) => addressOf({ ...query, top: current().top });

export const addressWith = (changes) => addressOf({ ...current(), ...changes });

// The words that the state asks about, or null while any is missing.
export function queryOf(state) {
  const names = "a" in state ? ANALOGY : ["word"];
  const entries = names.map((name) => [name, state[name]]);
  return entries.every(([, value]) => value) ? Object.fromEntries(entries) : null;
}
