// Written by `make bindings` from the declarations in core/src. Do not edit.

import { DeckwatchError, type ErrorDocument, withDetails } from "./error";

export { DeckwatchError };

/** What kind of thing went wrong. The same kinds exist in every language. */
export type ErrorKind =
  | "config"
  | "invalid"
  | "unauthorized"
  | "forbidden"
  | "not_found"
  | "conflict"
  | "unavailable"
  | "timeout"
  | "lagged"
  | "not_leader"
  | "closed"
  | "internal"
  | "failing";

/** The kubeconfig, or something that it names, cannot be used. */
export class ConfigError extends DeckwatchError {
  override readonly kind = "config";
}

/** An argument or a request is wrong, and will stay wrong. */
export class InvalidError extends DeckwatchError {
  /** What `decode` threw, for `onInvalid`. It may quote the object. */
  declare readonly original?: unknown;
  override readonly kind = "invalid";
}

/** The server did not accept the credentials. */
export class UnauthorizedError extends DeckwatchError {
  override readonly kind = "unauthorized";
}

/** The user lacks the right to do this. */
export class ForbiddenError extends DeckwatchError {
  override readonly kind = "forbidden";
}

/** There is no such object or kind. */
export class NotFoundError extends DeckwatchError {
  override readonly kind = "not_found";
}

/** The object changed since it was read, or already exists. */
export class ConflictError extends DeckwatchError {
  override readonly kind = "conflict";
}

/** The server cannot be reached, is overloaded, or answered nonsense. */
export class UnavailableError extends DeckwatchError {
  override readonly kind = "unavailable";
}

/** A deadline passed. */
export class TimeoutError extends DeckwatchError {
  override readonly kind = "timeout";
}

/** A subscriber fell further behind than its budget allows. */
export class LaggedError extends DeckwatchError {
  override readonly kind = "lagged";
}

/** This replica does not hold the Lease. */
export class NotLeaderError extends DeckwatchError {
  override readonly kind = "not_leader";
}

/** The handle was closed. */
export class ClosedError extends DeckwatchError {
  override readonly kind = "closed";
}

/** A bug in deckwatch. */
export class InternalError extends DeckwatchError {
  override readonly kind = "internal";
}

/** In a test, an operator has died or its handler keeps failing. */
export class FailingError extends DeckwatchError {
  override readonly kind = "failing";
}

const CLASSES = {
  config: ConfigError,
  invalid: InvalidError,
  unauthorized: UnauthorizedError,
  forbidden: ForbiddenError,
  not_found: NotFoundError,
  conflict: ConflictError,
  unavailable: UnavailableError,
  timeout: TimeoutError,
  lagged: LaggedError,
  not_leader: NotLeaderError,
  closed: ClosedError,
  internal: InternalError,
  failing: FailingError,
};

/** @internal */
export function errorOf(document: ErrorDocument): DeckwatchError {
  return withDetails(new CLASSES[document.kind](document.message), document);
}
