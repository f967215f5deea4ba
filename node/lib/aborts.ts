const listeners = new WeakMap<AbortSignal, Set<() => void>>();

function tell(this: AbortSignal): void {
  for (const listener of listeners.get(this) ?? []) listener();
}

/**
 * Calls `listener` on an abort, unless the result is called first.
 *
 * All share one real listener, because Node warns of a leak once a signal has more than ten.
 */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): () => void {
  if (signal === undefined) return ignore;
  const all = listeners.get(signal) ?? new Set();
  listeners.set(signal, all);
  if (all.size === 0) signal.addEventListener("abort", tell);
  all.add(listener);
  return () => {
    if (all.delete(listener) && all.size === 0) signal.removeEventListener("abort", tell);
  };
}

function ignore(): void {}
