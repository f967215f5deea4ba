import type { ErrorDocument } from "./error";
import { type DeckwatchError, errorOf } from "./errors";

export type HealthState = "syncing" | "live" | "retrying" | "waiting" | "stalled" | "closed";

/** Whether a watch is current, and if not, why. */
export interface Health {
  readonly state: HealthState;
  /** Why it is not live, if something went wrong. */
  readonly error: DeckwatchError | undefined;
  /** When the server last sent something other than an error. */
  readonly lastContact: Date | undefined;
  /** For a cluster in a run with `shards`: those that this replica works on. */
  readonly shards: readonly number[] | undefined;
}

interface HealthDocument {
  state: HealthState;
  error: ErrorDocument | null;
  lastContact: number | null;
  shards: number[] | null;
}

/** @internal */
export function healthOf(document: string): Health {
  const { state, error, lastContact, shards } = JSON.parse(document) as HealthDocument;
  return {
    state,
    error: error ? errorOf(error) : undefined,
    lastContact: lastContact === null ? undefined : new Date(lastContact),
    shards: shards ?? undefined,
  };
}
