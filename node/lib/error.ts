import type { ErrorKind } from "./errors";

/** Any failure of deckwatch. Its message never holds a credential or an object's body. */
export class DeckwatchError extends Error {
  readonly kind: ErrorKind = "internal";
  /** Whether the same call may succeed later with nothing changed. */
  readonly retryable: boolean = false;
  /** The HTTP status, if the server answered. */
  readonly status: number | undefined;
  /** The `reason` of the server's `Status`, such as `AlreadyExists`. */
  readonly reason: string | undefined;

  override get name(): string {
    return this.constructor.name;
  }
}

/** @internal */
export interface ErrorDocument {
  kind: ErrorKind;
  message: string;
  retryable: boolean;
  status: number | null;
  reason: string | null;
}

/** @internal */
export function withDetails(error: DeckwatchError, given: ErrorDocument): DeckwatchError {
  const [status, reason] = [given.status ?? undefined, given.reason ?? undefined];
  return Object.assign(error, { retryable: given.retryable, status, reason });
}
