// Asking the server.

const STOPPED =
  "The explorer has stopped. Run wordspectra explore again, and open the address that it prints.";

export async function ask(path, query = {}, signal = null) {
  const stopped = () => Promise.reject(new Error(STOPPED));
  const address = `/api/${path}?${new URLSearchParams(query)}`;
  const response = await fetch(address, { signal }).catch(stopped);
  const answer = await response.json().catch(stopped);
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

// Each call of the result gives a signal, and aborts the one before, so that no late answer shows.
export function turns() {
  let latest = null;
  return () => {
    latest?.abort();
    latest = new AbortController();
    return latest.signal;
  };
}
