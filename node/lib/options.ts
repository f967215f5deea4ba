// The types of options. The core parses them, and holds their defaults.

import { InvalidError } from "./errors";
import { stringify } from "./json";
import type { Selector } from "./selector";

/** Selector text as kubectl takes it, a mapping of keys to their values, or a `Selector`. */
export type Selection = string | Record<string, string> | Selector;

export interface Abortable {
  /** Gives up the wait, which then rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
}

export interface WaitOptions extends Abortable {
  /** After this long the wait rejects with a `TimeoutError`. */
  timeoutMs?: number | undefined;
}

export interface ClientOptions {
  /** The program's name: the default field manager, and a part of the User-Agent. */
  name?: string | undefined;
  /** "exact" joins watches if that fetches nothing unwanted. */
  sharing?: "exact" | "off" | "superset";
  /** Whether to try streaming lists before paged ones. */
  streamingLists?: boolean;
  /** Objects per page of a list; 0 turns paging off. */
  pageSize?: number;
  /** Requests per second, beside those of watches and Leases; 0 for no limit. */
  qps?: number;
  /** How many requests may go ahead of that rate. */
  burst?: number;
  /** How long the server may stay silent when it owes an answer. */
  requestTimeoutMs?: number;
  /** How long each watch request lasts. */
  watchTimeoutMs?: number;
}

export interface ConnectOptions extends ClientOptions {
  /** A path. By default it is found as kubectl does, else the pod's service account is used. */
  kubeconfig?: string | undefined;
  /** The context to use, in place of the current one. */
  context?: string | undefined;
}

export interface CacheOptions {
  /** Names, each with a field path such as `spec.containers[*].image`. */
  indexes?: Record<string, string>;
  /** Store only these field paths, and what identifies an object. */
  keep?: readonly string[];
  /** Store all but these field paths. */
  drop?: readonly string[];
}

export interface WatchOptions extends CacheOptions {
  /** One name or a list. By default, all. */
  namespace?: string | readonly string[] | undefined;
  labels?: Selection | undefined;
  fields?: string | Record<string, string> | undefined;
  /** Ask the server for nothing but metadata. */
  metadataOnly?: boolean;
  /** "wait" counts a kind that is not installed as synced and empty. */
  ifMissing?: "error" | "wait";
  /** In a run with `shards`, hold only this replica's part. By default it holds everything. */
  shardBy?: "uid" | "owner" | undefined;
}

export interface FeedOptions {
  /** Whether to start with the current contents, as `added` events. The default is to. */
  initial?: boolean;
  /** The time between `resync` events for every object. */
  resyncMs?: number;
}

export interface SubscribeOptions extends FeedOptions {
  /** Deliver each listing whole, between `reset_start` and `reset_end`. */
  resets?: boolean;
  /** How much of unread events is kept exactly. */
  bufferBytes?: number;
  /** Past that, merge events per key, or throw a `LaggedError`. */
  onLag?: "coalesce" | "error";
  /** Closes the subscription. An iteration then throws the signal's reason. */
  signal?: AbortSignal | undefined;
}

export interface ListOptions extends Abortable {
  namespace?: string | undefined;
  labels?: Selection | undefined;
  fields?: string | Record<string, string> | undefined;
}

export interface GetOptions extends Abortable {
  /** The namespace, unless the body or the key names one. */
  namespace?: string | undefined;
  /** Such as "status" or "scale". */
  subresource?: string;
}

export interface WriteOptions extends GetOptions {
  /** Have the server check the write, and store nothing. */
  dryRun?: boolean;
  /** Who owns the written fields. By default, the controller's name, else that given to `connect`. */
  fieldManager?: string;
  /** What an unknown or repeated field causes: by default an `InvalidError`, else a log line or nothing. */
  fieldValidation?: "strict" | "warn" | "ignore";
}

export interface StatusOptions extends Abortable, Pick<WriteOptions, "dryRun" | "fieldValidation"> {
  /** Make each top-level field that is named exactly the value given, instead of merging into it. */
  replace?: boolean;
}

export interface PatchOptions extends WriteOptions {
  /** "merge" by default. */
  type?: "merge" | "json" | "strategic";
}

export interface ApplyOptions extends WriteOptions {
  /** Take fields from other managers. */
  force?: boolean;
}

export interface DeleteOptions extends Abortable {
  namespace?: string | undefined;
  dryRun?: boolean;
  /** Delete only the object with this uid. */
  uid?: string;
  /** Delete only this version. */
  resourceVersion?: string;
  propagation?: "background" | "foreground" | "orphan";
  /** The time that it has to shut down, in whole seconds. */
  gracePeriodMs?: number;
}

export interface BackoffOptions {
  /** The wait after a key's first failure, which then doubles. */
  backoffMs?: number;
  maxBackoffMs?: number;
}

export interface QueueOptions extends BackoffOptions {
  /** How much of events is kept exactly, before they merge per key. */
  bufferBytes?: number;
}

export interface ControllerOptions extends BackoffOptions {
  /** Its name in logs and metrics, and its field manager. By default, the kind. */
  name?: string;
  /** Former field managers, such as "kopf", whose fields an apply takes over. */
  replaces?: readonly string[];
  /** How many keys are reconciled at once. */
  workers?: number;
  /** "generation" ignores modifications that leave the generation as it was. */
  trigger?: "change" | "generation";
  /** After this long a handler's signal is aborted, which counts as a failure. */
  timeoutMs?: number;
  /** The time between reconciles of every object. */
  resyncMs?: number;
}

export interface ElectionOptions {
  /** This replica's name, which no other may have. */
  identity?: string;
  /** How long the others wait after our last renewal. */
  leaseDurationMs?: number;
  /** How long we go on leading after it. */
  renewDeadlineMs?: number;
  /** The time between renewals. */
  retryPeriodMs?: number;
}

export interface RunOptions {
  /** Work only while holding this Lease: a name, or "namespace/name". */
  lease?: string | undefined;
  /** Spread the objects over all replicas in this many shards, instead of electing one. */
  shards?: number | undefined;
  election?: ElectionOptions;
  /** The "host:port" for /healthz, /readyz and /metrics. */
  serve?: string | undefined;
  /** How long a shutdown waits for reconciles before it cancels them. */
  drainTimeoutMs?: number;
  /** Ends the run in good order. It then resolves. */
  signal?: AbortSignal | undefined;
  /** Whether SIGTERM and SIGINT do so too. Off by default. */
  signals?: boolean;
}

/**
 * Options that the core reads, as text. `Infinity` is a duration like any other.
 * @internal
 */
export function encode(options: object): string {
  const finite = ([name, value]: [string, unknown]) => {
    return [name, value === Infinity ? Number.MAX_SAFE_INTEGER : value];
  };
  return stringify(Object.fromEntries(Object.entries(checked(options)).map(finite)));
}

/**
 * Refuses what is no object, a `signal` that is none and, given `names`, any option but those.
 * @internal
 */
export function checked<O>(options: O, ...names: (keyof O)[]): O {
  if (typeof options !== "object" || options === null || Array.isArray(options)) {
    throw new InvalidError("options must be given as one object");
  }
  const { signal } = options as { signal?: Partial<AbortSignal> | null };
  if (signal !== undefined && typeof signal?.throwIfAborted !== "function") {
    throw new InvalidError("bad option `signal`: expected an AbortSignal");
  }
  const known = names.map(String);
  const unknown = Object.keys(options).find((name) => known.length > 0 && !known.includes(name));
  if (unknown === undefined) return options;
  throw new InvalidError(`unknown option \`${unknown}\`, expected ${known.join(" or ")}`);
}

/**
 * A `timeoutMs` as the core takes it.
 * @internal
 */
export function seconds(milliseconds: number | undefined): number | undefined {
  if (milliseconds === undefined) return undefined;
  if (typeof milliseconds === "number" && !Number.isNaN(milliseconds)) return milliseconds / 1000;
  throw new InvalidError("bad option `timeoutMs`: expected a number");
}
