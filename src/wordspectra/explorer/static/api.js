// Asking the server.

export async function ask(path, query = {}, signal = null) {
  const response = await fetch(`/api/${path}?${new URLSearchParams(query)}`, { signal }).catch(
    (error) => {
      if (signal?.aborted) throw error;
      throw new Error("The explorer has stopped. Run wordspectra explore again, and reload.");
    },
  );
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

// Runs `task(signal)` for each call. A new call cancels the one before, so no late answer shows.
export function latestOnly(task, onError) {
  let running = null;
  return async (...values) => {
    running?.abort();
    const { signal } = (running = new AbortController());
    try {
      await task(signal, ...values);
    } catch (error) {
      if (!signal.aborted) onError(error);
    }
  };
}
