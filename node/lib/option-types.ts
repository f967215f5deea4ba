// Written by `make bindings` from the declarations in core/src. Do not edit.

import type { Abortable, Closable, Selection, Stoppable } from "./options";

export interface ClientOptions {
  /** How watches share requests and memory. */
  sharing?: "exact" | "off" | "superset" | undefined;
  /** Whether to try streaming lists before paged ones: by default, only on a fake. */
  streamingLists?: boolean | undefined;
  /** Objects per page of a list: 500 by default, and 0 for no paging. */
  pageSize?: number | undefined;
  /** Requests per second, beside those of watches and Leases: 100 by default, 0 for no limit. */
  qps?: number | undefined;
  /** How many requests may go ahead of that rate: 200 by default. */
  burst?: number | undefined;
  /** How long the server may stay silent when it owes an answer: 30 s by default. */
  requestTimeoutMs?: number | undefined;
  /** How long each watch request lasts: by default 5 to 10 minutes over HTTP/2. */
  watchTimeoutMs?: number | undefined;
  /** The program's name: the default field manager, and a part of the User-Agent. */
  name?: string | undefined;
}

export interface CacheOptions {
  /** Indexes by name, each on a field path such as `spec.containers[*].image`. */
  indexes?: Record<string, string> | undefined;
  /** Store only these field paths, and what identifies an object. */
  keep?: readonly string[] | undefined;
  /** Store all but these field paths. */
  drop?: readonly string[] | undefined;
}

export interface BackoffOptions {
  /** The wait after a key's first failure, which then doubles: 5 ms by default. */
  backoffMs?: number | undefined;
  /** The longest that it grows to: 1,000 s by default. */
  maxBackoffMs?: number | undefined;
}

export interface StatusOptions extends Abortable {
  /** Have the server check the write, and store nothing. */
  dryRun?: boolean | undefined;
  /** What the server does about an unknown or repeated field. By default it refuses the write. */
  fieldValidation?: "strict" | "warn" | "ignore" | undefined;
  /**
   * Make each top-level field that is named exactly the value given, instead of merging into it.
   */
  replace?: boolean | undefined;
}

export interface OwnedOptions {
  /** Whether the primary becomes the owner. The default is that it does. */
  owned?: boolean | undefined;
}

export interface AdoptOptions {
  /** Whether the primary becomes the owner. The default is that it does. */
  owned?: boolean | undefined;
  /** Take over an existing object that has no controller. Another controller's is never taken. */
  adopt?: boolean | undefined;
}

export interface ConnectOptions {
  /**
   * The kubeconfig's path. By default it is found as kubectl does, else the pod's account is used.
   */
  kubeconfig?: string | undefined;
  /** The context to use, in place of the current one. */
  context?: string | undefined;
  /** How watches share requests and memory. */
  sharing?: "exact" | "off" | "superset" | undefined;
  /** Whether to try streaming lists before paged ones: by default, only on a fake. */
  streamingLists?: boolean | undefined;
  /** Objects per page of a list: 500 by default, and 0 for no paging. */
  pageSize?: number | undefined;
  /** Requests per second, beside those of watches and Leases: 100 by default, 0 for no limit. */
  qps?: number | undefined;
  /** How many requests may go ahead of that rate: 200 by default. */
  burst?: number | undefined;
  /** How long the server may stay silent when it owes an answer: 30 s by default. */
  requestTimeoutMs?: number | undefined;
  /** How long each watch request lasts: by default 5 to 10 minutes over HTTP/2. */
  watchTimeoutMs?: number | undefined;
  /** The program's name: the default field manager, and a part of the User-Agent. */
  name?: string | undefined;
}

export interface MonitoringOptions {
  /** How long a readiness check may take: 0.9 s by default, as a kubelet waits for 1 s. */
  readinessTimeoutMs?: number | undefined;
  /** How long a metrics function may take: 3 s by default. */
  metricsTimeoutMs?: number | undefined;
}

export interface ExecOptions extends Abortable {
  /** The container: by default the one that kubectl would choose. */
  container?: string | undefined;
  /** The namespace, in place of the resource's. */
  namespace?: string | undefined;
  /** How long to wait for the command's end: by default for ever. */
  timeoutMs?: number | undefined;
  /**
   * How many bytes of stdout and stderr together are kept: 16 MiB by default. More is an error.
   */
  outputBytes?: number | undefined;
}

export interface LogOptions extends Abortable {
  /** The container: by default the one that kubectl would choose. */
  container?: string | undefined;
  /** The namespace, in place of the resource's. */
  namespace?: string | undefined;
  /** Wait for new lines until the container ends. */
  follow?: boolean | undefined;
  /** Read the log of the container's run before its last restart. */
  previous?: boolean | undefined;
  /** Start this many lines before the end. */
  tailLines?: number | undefined;
  /** Start this long ago, rounded up to a second. */
  sinceMs?: number | undefined;
  /** Start each line with its time and a space. */
  timestamps?: boolean | undefined;
}

export interface ForwardOptions extends Abortable {
  /** The namespace, in place of the resource's. */
  namespace?: string | undefined;
}

export interface ListOptions extends Abortable {
  /** The namespace, in place of the resource's. */
  namespace?: string | undefined;
  /** A label selector, as kubectl takes it. */
  labels?: Selection | undefined;
  /** A field selector, as kubectl takes it. */
  fields?: Selection | undefined;
}

export interface ElectionOptions {
  /** This replica's name, which no other may have: by default the host's, and a random part. */
  identity?: string | undefined;
  /** How long the others wait after our last renewal: 15 s by default. */
  leaseDurationMs?: number | undefined;
  /** How long we go on leading after our last renewal: 10 s by default. */
  renewDeadlineMs?: number | undefined;
  /** The time between renewals, and between a standby's looks: 2 s by default. */
  retryPeriodMs?: number | undefined;
}

export interface RunOptions extends Stoppable {
  /**
   * Work only while holding this Lease: a name in the context's namespace, or `namespace/name`.
   */
  lease?: string | undefined;
  /** How the Lease is contested. */
  election?: ElectionOptions | undefined;
  /** The `host:port` for `/healthz`, `/readyz` and `/metrics`. */
  serve?: string | undefined;
  /** How long a shutdown waits for running reconciles before it cancels them: 20 s by default. */
  drainTimeoutMs?: number | undefined;
  /** Spread the objects over all replicas in this many shards, instead of electing one. */
  shards?: number | undefined;
}

export interface SourceOptions {
  /** Indexes by name, each on a field path such as `spec.containers[*].image`. */
  indexes?: Record<string, string> | undefined;
  /** Store only these field paths, and what identifies an object. */
  keep?: readonly string[] | undefined;
  /** Store all but these field paths. */
  drop?: readonly string[] | undefined;
  /**
   * How long a poll's fetch, or any source that owes an answer, may stay silent: 30 s by default.
   */
  timeoutMs?: number | undefined;
}

export interface SubscribeOptions extends Closable {
  /** Whether to start with the current contents, as added events. The default is to. */
  initial?: boolean | undefined;
  /** The time between resync events for every object. */
  resyncMs?: number | undefined;
  /** Deliver each listing whole, instead of its differences. */
  resets?: boolean | undefined;
  /** How many bytes of unread events are kept exactly: 64 MiB by default. */
  bufferBytes?: number | undefined;
  /** What happens past that budget. */
  onLag?: "coalesce" | "error" | undefined;
}

export interface FakeOptions {
  /** Have stand-ins make Pods for workloads, and mark them ready. */
  workloads?: boolean | undefined;
}

export interface RunningOptions {
  /**
   * A user to whom RBAC applies, such as `system:serviceaccount:ops:db`. By default it has every
   * right.
   */
  user?: string | undefined;
}

export interface CheckOptions {
  /** Decides the order of the faults: 0 by default. */
  seed?: number | undefined;
  /** A finding's `replay`. Only that fault is tried, and the operator's logs show. */
  replay?: string | undefined;
  /** Kinds of finding, or field paths, that are harmless. */
  ignore?: readonly string[] | undefined;
  /** Also set, change, remove and put back each field of the primaries' `spec`. */
  specChanges?: boolean | undefined;
  /** After this long no more faults are tried, which the report says: 60 s by default. */
  timeBudgetMs?: number | undefined;
  /** Have stand-ins make Pods for workloads, and mark them ready. */
  workloads?: boolean | undefined;
  /** The operator's user, to whom RBAC applies. By default it has every right. */
  user?: string | undefined;
}

export interface WatchOptions {
  /** The namespaces to watch. By default, all. */
  namespace?: string | readonly string[] | undefined;
  /** A label selector, as kubectl takes it. */
  labels?: Selection | undefined;
  /** A field selector, as kubectl takes it. */
  fields?: Selection | undefined;
  /** Indexes by name, each on a field path such as `spec.containers[*].image`. */
  indexes?: Record<string, string> | undefined;
  /** Store only these field paths, and what identifies an object. */
  keep?: readonly string[] | undefined;
  /** Store all but these field paths. */
  drop?: readonly string[] | undefined;
  /** Ask the server for nothing but each object's metadata. */
  metadataOnly?: boolean | undefined;
  /** What to do when the server has no such kind. */
  ifMissing?: "error" | "wait" | undefined;
  /** In a run with shards, hold only this replica's part. By default it holds everything. */
  shardBy?: "uid" | "owner" | undefined;
  /** A label selector on namespaces. The watch follows those that match, as they come and go. */
  namespaceLabels?: Selection | undefined;
}

export interface WebhookOptions {
  /** The PEM file of the certificate chain. It is read again when it changes. */
  cert?: string | undefined;
  /** The PEM file of its key. */
  key?: string | undefined;
  /** The `host:port` to listen on: `:9443`, on every interface, by default. */
  address?: string | undefined;
  /** How long a handler may take: 9 s by default, and always less than the API server waits. */
  timeoutMs?: number | undefined;
  /**
   * The Service that the API server calls: `namespace/name`, or a name in the context's namespace.
   * With no `cert` and `key`, the replicas make and renew a certificate for it.
   */
  service?: string | undefined;
  /**
   * The PEM file of the CAs that a caller's certificate must come from. By default, anyone may
   * call.
   */
  clientCa?: string | undefined;
  /**
   * How long a certificate made for `service` is valid: 365 days by default. It is renewed half
   * way.
   */
  certLifetimeMs?: number | undefined;
}

export interface QueueOptions {
  /** The wait after a key's first failure, which then doubles: 5 ms by default. */
  backoffMs?: number | undefined;
  /** The longest that it grows to: 1,000 s by default. */
  maxBackoffMs?: number | undefined;
  /** How many bytes of events are kept exactly, before they merge per key: 64 MiB by default. */
  bufferBytes?: number | undefined;
}

export interface FeedOptions {
  /** Whether to start with the current contents. The default is to. */
  initial?: boolean | undefined;
  /** Add every key this often. */
  resyncMs?: number | undefined;
}

export interface ControllerOptions {
  /** Its name in logs and metrics, and its field manager: by default the kind, as it was given. */
  name?: string | undefined;
  /** How many keys are reconciled at once: 4 by default. */
  workers?: number | undefined;
  /** Which modifications of a primary object cause a reconcile. */
  trigger?: "change" | "generation" | undefined;
  /** After this long a reconcile or a timer is cancelled, which counts as a failure. */
  timeoutMs?: number | undefined;
  /** The time between reconciles of every object. */
  resyncMs?: number | undefined;
  /** The wait after a key's first failure, which then doubles: 5 ms by default. */
  backoffMs?: number | undefined;
  /** The longest that it grows to: 1,000 s by default. */
  maxBackoffMs?: number | undefined;
  /** Former field managers, such as `kopf`, whose fields an apply takes over. */
  replaces?: readonly string[] | undefined;
  /**
   * The type of a condition to keep: false after a failure or while an applied child is not ready,
   * and else true.
   */
  ready?: string | undefined;
}

export interface ContextApplyOptions extends Abortable {
  /** The namespace, unless the body or the key names one. */
  namespace?: string | undefined;
  /** A subresource, such as `status` or `scale`. */
  subresource?: string | undefined;
  /** Have the server check the write, and store nothing. */
  dryRun?: boolean | undefined;
  /** Who owns the written fields: by default the controller's name, else the connection's. */
  fieldManager?: string | undefined;
  /** Take fields from other managers. */
  force?: boolean | undefined;
  /** Whether the primary becomes the owner. The default is that it does. */
  owned?: boolean | undefined;
  /** What the server does about an unknown or repeated field. By default it refuses the write. */
  fieldValidation?: "strict" | "warn" | "ignore" | undefined;
  /** Take over an existing object that has no controller. Another controller's is never taken. */
  adopt?: boolean | undefined;
}

export interface ContextCreateOptions extends Abortable {
  /** The namespace, unless the body or the key names one. */
  namespace?: string | undefined;
  /** A subresource, such as `status` or `scale`. */
  subresource?: string | undefined;
  /** Have the server check the write, and store nothing. */
  dryRun?: boolean | undefined;
  /** Who owns the written fields: by default the controller's name, else the connection's. */
  fieldManager?: string | undefined;
  /** Whether the primary becomes the owner. The default is that it does. */
  owned?: boolean | undefined;
  /** What the server does about an unknown or repeated field. By default it refuses the write. */
  fieldValidation?: "strict" | "warn" | "ignore" | undefined;
}

export interface ContextStatusOptions extends Abortable {
  /** Have the server check the write, and store nothing. */
  dryRun?: boolean | undefined;
  /** What the server does about an unknown or repeated field. By default it refuses the write. */
  fieldValidation?: "strict" | "warn" | "ignore" | undefined;
  /**
   * Make each top-level field that is named exactly the value given, instead of merging into it.
   */
  replace?: boolean | undefined;
}

export interface ContextGetOptions extends Abortable {
  /** The namespace, unless the body or the key names one. */
  namespace?: string | undefined;
  /** A subresource, such as `status` or `scale`. */
  subresource?: string | undefined;
}

export interface GetOptions extends Abortable {
  /** The namespace, unless the body or the key names one. */
  namespace?: string | undefined;
  /** A subresource, such as `status` or `scale`. */
  subresource?: string | undefined;
}

export interface WriteOptions extends Abortable {
  /** The namespace, unless the body or the key names one. */
  namespace?: string | undefined;
  /** A subresource, such as `status` or `scale`. */
  subresource?: string | undefined;
  /** Have the server check the write, and store nothing. */
  dryRun?: boolean | undefined;
  /** Who owns the written fields: by default the controller's name, else the connection's. */
  fieldManager?: string | undefined;
  /** What the server does about an unknown or repeated field. By default it refuses the write. */
  fieldValidation?: "strict" | "warn" | "ignore" | undefined;
}

export interface PatchOptions extends Abortable {
  /** The namespace, unless the body or the key names one. */
  namespace?: string | undefined;
  /** A subresource, such as `status` or `scale`. */
  subresource?: string | undefined;
  /** Have the server check the write, and store nothing. */
  dryRun?: boolean | undefined;
  /** Who owns the written fields: by default the controller's name, else the connection's. */
  fieldManager?: string | undefined;
  /** How a patch is read: as a merge patch by default. */
  type?: "merge" | "json" | "strategic" | undefined;
  /** What the server does about an unknown or repeated field. By default it refuses the write. */
  fieldValidation?: "strict" | "warn" | "ignore" | undefined;
}

export interface ApplyOptions extends Abortable {
  /** The namespace, unless the body or the key names one. */
  namespace?: string | undefined;
  /** A subresource, such as `status` or `scale`. */
  subresource?: string | undefined;
  /** Have the server check the write, and store nothing. */
  dryRun?: boolean | undefined;
  /** Who owns the written fields: by default the controller's name, else the connection's. */
  fieldManager?: string | undefined;
  /** Take fields from other managers. */
  force?: boolean | undefined;
  /** What the server does about an unknown or repeated field. By default it refuses the write. */
  fieldValidation?: "strict" | "warn" | "ignore" | undefined;
}

export interface DeleteOptions extends Abortable {
  /** The namespace, unless the body or the key names one. */
  namespace?: string | undefined;
  /** Have the server check the write, and store nothing. */
  dryRun?: boolean | undefined;
  /** Delete only the object with this uid. */
  uid?: string | undefined;
  /** Delete only this version. */
  resourceVersion?: string | undefined;
  /** What happens to the objects that it owns. By default they are deleted afterwards. */
  propagation?: "background" | "foreground" | "orphan" | undefined;
  /** The time that it has to shut down, in whole seconds. */
  gracePeriodMs?: number | undefined;
}
