// Written by `make bindings` from the declarations in core/src. Do not edit.
/* eslint-disable */

import type { EventFields, Maybe, Row } from "./native";

// prettier-ignore
export interface Check {
  fake(): FakeCluster;
  operatorCluster(): Cluster;
  userCluster(): Cluster;
  /**
   * Whether what `operate`, the scenario or the invariant has just raised is worth a stack trace.
   */
  logsFailures(): boolean;
  /** The report, as JSON. */
  run(): Operation<string>;
}

// prettier-ignore
export interface Cluster {
  /** The namespace of the context or the service account. */
  home(): string;
  health(): string;
  /** Why `/healthz` would fail, for a host that serves its own probes. */
  notLiveReasons(): string[];
  /** Why `/readyz` would fail, but for the program's own checks. */
  notReadyReasons(): string[];
  explain(): string;
  metrics(): string;
  watch(kind: string, options: string): Watch;
  resource(kind: string, namespace: Maybe<string>): Resource;
  queue(name: string, options: string): Queue;
  controller(primary: Watch, filter: Maybe<Calls>, options: string): Controller;
  /** The Lease is renewed only while the host polls the operation. Its `stop` starts the drain. */
  run(services: Service[], options: string): Operation<void>;
  /**
   * As `run`, for a host that follows `lease_changed`. The run waits for `injected` to sync too.
   */
  runHosted(services: Service[], injected: Watch[], options: string): Operation<void>;
  /**
   * Waits until its runs have gained or lost their Lease more than `seen` times. The two alternate.
   * The call also says that the host has dealt with that many, which a release waits for.
   */
  leaseChanged(seen: number): Operation<void>;
  /** Starts to campaign. */
  leader(lease: string, options: string): Leadership;
  close(): void;
  /** Whether it wants `define` for each type that is given to `watch` or `resource`. */
  isDescribing(): boolean;
  /** Takes one element of what `crd` takes. */
  define(version: string): void;
}

// prettier-ignore
export interface Service {
}

// prettier-ignore
export interface Leadership {
  won(): Operation<void>;
  isLeading(): boolean;
  /** Ends with the error that says so, once the term is over. */
  lost(): Operation<void>;
  release(): Operation<void>;
}

// prettier-ignore
export interface Invocation {
  /** The process's exit code, if there is nothing left to do. */
  exitCode(): Maybe<number>;
  /** The file that holds the program. */
  programFile(): string;
  /** The function in it that takes the cluster. */
  programFunction(): string;
  /** If so, the program's own output must stay off stdout, and signals need no handler. */
  printsManifests(): boolean;
  /** Whether the arguments say how to log. */
  choosesLogs(): boolean;
  showsLevel(level: string): boolean;
  /** Writes a line to stderr. `fields` is a JSON object. */
  writeLog(level: string, message: string, fields: string, trace: Maybe<string>): void;
  /** The cluster to give the program. */
  openCluster(): Cluster;
  /** For a signal: every run drains and ends. */
  stop(): void;
  /** Ends when the program should be waited for no longer. */
  overdue(): Operation<void>;
  /** Prints the manifests, if that is the task, once the program has ended or is overdue. */
  finish(): void;
  close(): void;
}

// prettier-ignore
export interface Context {
  controller(): string;
  id(): string;
  causes(): CauseFields[];
  latest(): Row;
  key(): string;
  attempt(): number;
  isCancelled(): boolean;
  /**
   * What to log beside an exception that ended the handler, unless it only stopped as it should.
   * `error_kind` is that of one of our errors, or `cancelled` for the host's own cancellation.
   */
  failure(errorKind: Maybe<string>): Maybe<string>;
  /**
   * A forced server-side apply under the controller's name, with the primary as owner. It is a
   * conflict if the object exists and is not the primary's child, but see the option `adopt`.
   */
  apply(body: string, options: string): Operation<Row>;
  /**
   * Deletes the children in `owns` watches that earlier reconciles applied, and that this one has
   * neither applied nor passed to `keep`. It refuses after an apply that failed or still runs, in a
   * timer or a daemon, and if the controller's field manager may be another's too.
   */
  prune(): Operation<void>;
  keep(child: string): void;
  /** A body could not be made into JSON, so the core never heard of that child. */
  noteBadBody(): void;
  /** Makes an object, with the primary as owner. */
  create(body: string, options: string): Operation<Row>;
  /** Patches the object that the patch's own kind and metadata name, else the primary. */
  patch(patch: string, options: string): Operation<Row>;
  /** Patches the object of this kind and name or key. */
  patchNamed(kind: string, name: string, patch: string, options: string): Operation<Row>;
  /** Patches this very object, and never a later one of its name. */
  patchObject(target: string, patch: string, options: string): Operation<Row>;
  /** Deletes the object of this kind and name or key. One that is already gone is no error. */
  deleteNamed(kind: string, name: string, options: string): Operation<Maybe<Row>>;
  /**
   * Deletes this very object, and never a later one of its name. One that is already gone is no
   * error.
   */
  deleteObject(target: string, options: string): Operation<Maybe<Row>>;
  /**
   * Writes the primary's status. A model sets every field that it declares, and only `conditions`
   * merge, by type. Anything else is a merge patch, but see the option `replace`.
   */
  status(status: StatusBody, options: string): Operation<Row>;
  /**
   * Sets one of the primary's conditions, and leaves the others as they are. With no status, it
   * is `Unknown`. It sets `observedGeneration`, and moves `lastTransitionTime` only if the status
   * changes. A reason is one word in camel case.
   */
  condition(type: string, status: Maybe<boolean>, reason: Maybe<string>, message: Maybe<string>): Operation<Row>;
  /** The server's object of this kind and name or key, if there is one. */
  get(kind: string, name: string, options: string): Operation<Maybe<Row>>;
  /**
   * Waits on the clock that a fake cluster moves. It ends with an error, which is not logged, once
   * the handler should stop.
   */
  sleep(time: number): Operation<void>;
  /**
   * Records a Kubernetes Event on the primary. A repeat raises the count of the first. A failure is
   * only logged, unless this replica no longer leads.
   */
  event(reason: string, message: string, type: string): Operation<void>;
  /** The `name` and `attributes` that the handler's span starts with, as JSON, if it has one. */
  span(): Maybe<string>;
  /** For a span that is sampled. Until this call, no request is kept. */
  recordRequests(): void;
  /**
   * The span's further `attributes`, `error` and `children`, as JSON. `raised` is the name of
   * an exception's type, and `error_kind` as for `failure`. Only the message of a `Retry` or a
   * `Permanent` may be given.
   */
  endedSpan(raised: Maybe<string>, errorKind: Maybe<string>, publicMessage: Maybe<string>): string;
}

// prettier-ignore
export interface Controller {
  name(): string;
  service(): Service;
  reconcile(handler: Calls): void;
  addFinalizer(name: string, handler: Calls): void;
  every(period: number, handler: Calls): void;
  daemon(handler: Calls): void;
  owns(watch: Watch, filter: Maybe<Calls>): void;
  /** By an index or by a function, of which exactly one must be given. */
  watches(watch: Watch, index: Maybe<string>, map: Maybe<Calls>, filter: Maybe<Calls>): void;
  needs(resource: string, verbs: readonly string[], namespace: Maybe<string>): void;
  enqueue(key: string, after: number): void;
}

// prettier-ignore
export interface Webhooks {
  service(): Service;
  route(path: string, mutates: boolean, kind: Maybe<string>, handler: Calls): void;
  /** `handler` gets a row with the `apiVersion` that is wanted, and the object. */
  convert(path: string, kind: string, handler: Calls): void;
}

// prettier-ignore
export interface Calls {
  /** Waits until `take` has something to give. The wait does not keep the host's end open. */
  ready(): Operation<void>;
  /** The messages that are waiting. It fails with `closed` once no more can come. */
  take(): CallMessage[];
  /** A handler has returned. It may want another call, or have returned something `unused`. */
  answerHandled(id: number, requeueAfter: Maybe<number>, unused: Maybe<string>): void;
  answerRetry(id: number, message: string, after: Maybe<number>): void;
  answerPermanent(id: number, reason: string, message: string): void;
  /** A handler was not called, since the object does not fit its model. */
  answerMisfit(id: number): void;
  /** A filter's verdict on each event, or a readiness check's one. */
  answerVerdicts(id: number, verdicts: boolean[]): void;
  /** The keys that each object leads to. */
  answerKeys(id: number, keys: string[][]): void;
  /**
   * A poll's rows; a converted object; or a webhook's verdict, with any of `deny`, `status`,
   * `object`, `known` and `warnings`.
   */
  answerJson(id: number, text: string): void;
  answerUnwritable(id: number, cause: string): void;
  /** The text of a program's own metrics. */
  answerText(id: number, text: string): void;
  /** The function raised. A call that was already answered stays so. */
  fail(id: number, raised: string): void;
  /** Ends every call with no answer, until `resume`. */
  pause(): void;
  resume(): void;
}

// prettier-ignore
export interface Groups {
  /** Some of the objects to classify, until there are none. A read fails before the first sync. */
  changed(isRead: boolean): Row[];
  /** The groups of each object that `changed` gave. */
  assign(groups: number[][]): void;
  /** The groups that have no member, and that every subscriber knows to be so. */
  unused(): number[];
  /** The groups that have members. */
  all(): number[];
  count(): number;
  has(group: number): boolean;
  /** Sorted by key. */
  members(group: number): Batch;
  /** From now on an unknown kind is waited out, for a callback that could not hear of it. */
  waitForKind(): void;
  /** Each group that there is, and then each whose members change. */
  follow(): GroupChanges;
  close(): void;
}

// prettier-ignore
export interface GroupChanges {
  /** Waits until there are objects to classify, a group to take, or an error. */
  ready(timeout: Maybe<number>): Operation<void>;
  take(): Maybe<number>;
  close(): void;
}

// prettier-ignore
export interface Library {
  /**
   * `sources` are those of a fake's `load`. Each function answers with JSON: `describe_outside`
   * with the outside, and the others with null.
   */
  newCheck(sources: string, operate: Calls, scenario: Calls, invariant: Maybe<Calls>, resetOutside: Maybe<Calls>, describeOutside: Maybe<Calls>, options: string): Check;
  connect(options: string): Cluster;
  /** Reads the arguments, and does at once whatever needs no program. */
  invoke(language: string, words: readonly string[]): Invocation;
  newWebhooks(options: string): Webhooks;
  /** The CustomResourceDefinition of a JSON array of versions, as JSON. */
  crd(versions: string): string;
  /** What `watch` and `resource` take for a type's kind, in that version alone. */
  kindName(apiVersion: string, kind: string, plural: Maybe<string>): string;
  newCalls(): Calls;
  /** Waits until there is a log record to take. */
  logsReady(): Operation<void>;
  /** The log records that are waiting, as JSON. */
  takeLogs(): string;
  /** The canonical text of a label selector, from a JSON string or object. */
  parseSelector(selection: string): string;
  selectorMatches(text: string, labels: string): boolean;
  selectorContains(one: string, other: string): boolean;
  selectorUnion(one: string, other: string): string;
  /**
   * A query's canonical parts, from a JSON object with any of `namespace`, `labels` and `fields`.
   */
  parseQuery(parts: string): string;
  queryContains(one: string, other: string): boolean;
  queryUnion(one: string, other: string): string;
  /** The type of an event for a reader who sees an object only while it fits a model, if any. */
  restricted(kind: string, fitted: boolean, fits: boolean): Maybe<string>;
  /** Refuses a typed patch with fields at their defaults. `chosen` is `full` without those. */
  checkTypedPatch(full: string, chosen: string): void;
  formatDuration(nanoseconds: number): string;
  parseDuration(text: string): number;
  newMonitoring(options: string): Monitoring;
  startFake(options: string): FakeCluster;
  /** A notifier for a thread of the host's to wait at. */
  blockingNotifier(): Notifier;
  poll(fetch: Calls, key: string, every: number, options: string): Watch;
  newFeed(key: string): Feed;
}

// prettier-ignore
export interface Listing {
  /** The next objects, or none at the end. */
  take(): Row[];
}

// prettier-ignore
export interface Monitoring {
  service(): Service;
  /** `check` answers with one verdict. */
  addCheck(name: string, check: Calls): void;
  /** `render` answers with text. */
  addMetrics(render: Calls): void;
}

// prettier-ignore
export interface LogReader {
  /** Waits until there are lines or the end to take. It consumes nothing. */
  ready(): Operation<void>;
  /** The lines that are waiting, or nothing after the last. */
  take(): Maybe<string[]>;
  close(): void;
}

// prettier-ignore
export interface Forward {
  address(): string;
  port(): number;
  /** Waits until it is closed, by whatever means. */
  closed(): Operation<void>;
  close(): void;
}

// prettier-ignore
export interface Queue {
  add(key: string, after: number): void;
  /** Gives the feed's number. */
  feed(watch: Watch, filter: Maybe<Calls>, options: string): number;
  /** Waits until `take` has work or an error to give. It consumes nothing. */
  ready(timeout: Maybe<number>): Operation<void>;
  take(): Maybe<Turn>;
  depth(): number;
  close(): void;
}

// prettier-ignore
export interface Work {
  done(): void;
  requeue(after: number): void;
  retry(): void;
}

// prettier-ignore
export interface Resource {
  exec(name: string, command: readonly string[], stdin: Maybe<string | Uint8Array>, options: string): Operation<ExecFields>;
  logs(name: string, options: string): LogReader;
  forward(name: string, port: number, options: string): Operation<Forward>;
  /** The object. It is an error of the kind `not_found` if there is none. */
  get(name: string, options: string): Operation<Row>;
  /** The objects in the resource's namespace, or in all if it has none. */
  list(options: string): Operation<Row[]>;
  /** Makes an object. It is a conflict if that exists. */
  create(body: string, options: string): Operation<Row>;
  /**
   * Changes a part of an object. A model's nulls are left out, and a field of it that holds any
   * other default is refused, since it may never have been set.
   */
  patch(name: string, patch: string, options: string): Operation<Row>;
  /** Server-side apply. It needs a field manager, or a connection with a name. */
  apply(body: string, options: string): Operation<Row>;
  /** Deletes an object, and gives its last state if the server sends one. */
  delete(name: string, options: string): Operation<Maybe<Row>>;
  /** Writes a body that is whole, so that nothing need be read first. */
  replaceWhole(body: string, options: string): Operation<Row>;
  modify(name: string, options: string): Modification;
  /** As `modify`, for a replacement by a body that may lack fields. */
  modifyNamedIn(body: string, options: string): Modification;
  /** Whether another name is for the same kind, as far as is known with no request. */
  isKind(name: string): boolean;
}

// prettier-ignore
export interface Modification {
  read(): Operation<Row>;
  /** `known` is the model of the object last read, and `changed` what it should become. */
  writeModel(known: string, changed: string): Operation<Maybe<Row>>;
  /**
   * `edited` is the body after the change, and `returned` any object that the change gave back.
   * `knowns` are what this kind's `decode` functions make of the object last read.
   */
  writeBody(edited: string, returned: Maybe<string>, knowns: string[]): Operation<Maybe<Row>>;
}

// prettier-ignore
export interface FakeCluster {
  url(): string;
  kubeconfig(): string;
  connect(options: string): Cluster;
  /**
   * `sources` is a JSON array, in which a string is the path of a file or folder, and the rest
   * are bodies.
   */
  load(sources: string): void;
  /** As `load`, on a thread of its own. In a check, only this one is a step of the scenario. */
  loadApart(sources: string): Operation<void>;
  /** A JSON array. */
  objects(kind: string): string;
  /** `operate` is called once, and takes its cluster from the result. */
  running(operate: Calls, options: string): Running;
  failures(): string;
  disconnect(): void;
  reconnect(expireHistory: boolean): void;
  fail(verb: string, kind: string, fault: string): void;
  requests(forget: boolean): string;
  settle(timeout: Maybe<number>, allowFailures: boolean): Operation<void>;
  advance(time: number): Operation<void>;
  close(): void;
}

// prettier-ignore
export interface Running {
  operatorCluster(): Cluster;
  started(): Operation<void>;
  /** Drains it. It fails if the operator had died, unless that was reported. */
  stop(): Operation<void>;
}

// prettier-ignore
export interface Operation<T = unknown> {
  /**
   * The outcome alone in a list. With none yet, `notifier` gets `token` when it is worth asking
   * again.
   */
  poll(notifier: Notifier, token: number): T[];
  /** Asks a run to drain and end. Any other call goes on. */
  stop(): void;
  /** Gives it up at once. */
  cancel(): void;
}

// prettier-ignore
export interface Notifier {
  /**
   * The tokens of the operations woken since the last call. A blocking one waits for the first.
   */
  take(): number[];
}

// prettier-ignore
export interface Watch {
  group(): Groups;
  synced(timeout: Maybe<number>): Operation<void>;
  /** Waits until it is closed, by whatever means. The wait does not keep it open. */
  closed(): Operation<void>;
  health(): string;
  describe(): string;
  get(name: string, namespace: Maybe<string>): Maybe<Row>;
  /** `labels` is a JSON string or object. */
  list(namespace: Maybe<string>, labels: string): Batch;
  lookup(index: string, value: string): Batch;
  count(): number;
  /** How many objects are not known to be misfits. */
  countFitting(): number;
  /**
   * The keys of the objects that the host has yet to try. From now on each counts as fitting,
   * unless it is reported.
   */
  unjudged(): string[];
  /**
   * Notes that an object does not fit, and says whether the user has yet to hear of it. Text that a
   * later version has replaced is not worth a report.
   */
  reportMisfit(misfit: Row): boolean;
  subscribe(options: string): Subscription;
  /** Each object's latest state, for a host that reports misfits whether or not anybody reads. */
  subscribeForMisfits(): Subscription;
  close(): void;
}

// prettier-ignore
export interface Subscription {
  /** Waits until there are events or an error to take. It consumes nothing. */
  ready(timeout: Maybe<number>): Operation<void>;
  take(): Maybe<EventFields>;
  takeBatch(): EventFields[];
  /**
   * Says that a callback hears the events, so that a fake's `settle` waits for it. Unless it
   * `hears_errors`, they are logged and waited out, and it only ever learns of the end.
   */
  listen(hearsErrors: boolean): void;
  close(): void;
}

// prettier-ignore
export interface Feed {
  reset(rows: string): void;
  put(row: string): void;
  remove(key: string): void;
  fail(cause: string): void;
  watch(options: string): Watch;
  close(): void;
}

// prettier-ignore
export type StatusBody = [text: string, isModel: boolean];

// prettier-ignore
export type CauseFields = [ofType: string, kind: Maybe<string>, key: Maybe<string>];

// prettier-ignore
export type CallMessage = [id: number, start: boolean, objects: Row[], events: EventFields[], context: Maybe<Context>];

// prettier-ignore
export type Batch = [objects: Row[], rest: Maybe<Listing>];

// prettier-ignore
export type ExecFields = [code: number, stdout: Uint8Array, stderr: Uint8Array];

// prettier-ignore
export type Turn = [key: string, attempt: number, events: EventFields[], feeds: number[], work: Work];

/** Each method's name in the core. */
export const METHODS = {
  add: "add",
  addCheck: "add_check",
  addFinalizer: "add_finalizer",
  addMetrics: "add_metrics",
  address: "address",
  advance: "advance",
  all: "all",
  answerHandled: "answer_handled",
  answerJson: "answer_json",
  answerKeys: "answer_keys",
  answerMisfit: "answer_misfit",
  answerPermanent: "answer_permanent",
  answerRetry: "answer_retry",
  answerText: "answer_text",
  answerUnwritable: "answer_unwritable",
  answerVerdicts: "answer_verdicts",
  apply: "apply",
  assign: "assign",
  attempt: "attempt",
  blockingNotifier: "blocking_notifier",
  cancel: "cancel",
  causes: "causes",
  changed: "changed",
  checkTypedPatch: "check_typed_patch",
  choosesLogs: "chooses_logs",
  close: "close",
  closed: "closed",
  condition: "condition",
  connect: "connect",
  controller: "controller",
  convert: "convert",
  count: "count",
  countFitting: "count_fitting",
  crd: "crd",
  create: "create",
  daemon: "daemon",
  define: "define",
  delete: "delete",
  deleteNamed: "delete_named",
  deleteObject: "delete_object",
  depth: "depth",
  describe: "describe",
  disconnect: "disconnect",
  done: "done",
  endedSpan: "ended_span",
  enqueue: "enqueue",
  event: "event",
  every: "every",
  exec: "exec",
  exitCode: "exit_code",
  explain: "explain",
  fail: "fail",
  failure: "failure",
  failures: "failures",
  fake: "fake",
  feed: "feed",
  finish: "finish",
  follow: "follow",
  formatDuration: "format_duration",
  forward: "forward",
  get: "get",
  group: "group",
  has: "has",
  health: "health",
  home: "home",
  id: "id",
  invoke: "invoke",
  isCancelled: "is_cancelled",
  isDescribing: "is_describing",
  isKind: "is_kind",
  isLeading: "is_leading",
  keep: "keep",
  key: "key",
  kindName: "kind_name",
  kubeconfig: "kubeconfig",
  latest: "latest",
  leader: "leader",
  leaseChanged: "lease_changed",
  list: "list",
  listen: "listen",
  load: "load",
  loadApart: "load_apart",
  logs: "logs",
  logsFailures: "logs_failures",
  logsReady: "logs_ready",
  lookup: "lookup",
  lost: "lost",
  members: "members",
  metrics: "metrics",
  modify: "modify",
  modifyNamedIn: "modify_named_in",
  name: "name",
  needs: "needs",
  newCalls: "new_calls",
  newCheck: "new_check",
  newFeed: "new_feed",
  newMonitoring: "new_monitoring",
  newWebhooks: "new_webhooks",
  notLiveReasons: "not_live_reasons",
  notReadyReasons: "not_ready_reasons",
  noteBadBody: "note_bad_body",
  objects: "objects",
  openCluster: "open_cluster",
  operatorCluster: "operator_cluster",
  overdue: "overdue",
  owns: "owns",
  parseDuration: "parse_duration",
  parseQuery: "parse_query",
  parseSelector: "parse_selector",
  patch: "patch",
  patchNamed: "patch_named",
  patchObject: "patch_object",
  pause: "pause",
  poll: "poll",
  port: "port",
  printsManifests: "prints_manifests",
  programFile: "program_file",
  programFunction: "program_function",
  prune: "prune",
  put: "put",
  queryContains: "query_contains",
  queryUnion: "query_union",
  queue: "queue",
  read: "read",
  ready: "ready",
  reconcile: "reconcile",
  reconnect: "reconnect",
  recordRequests: "record_requests",
  release: "release",
  remove: "remove",
  replaceWhole: "replace_whole",
  reportMisfit: "report_misfit",
  requests: "requests",
  requeue: "requeue",
  reset: "reset",
  resource: "resource",
  restricted: "restricted",
  resume: "resume",
  retry: "retry",
  route: "route",
  run: "run",
  runHosted: "run_hosted",
  running: "running",
  selectorContains: "selector_contains",
  selectorMatches: "selector_matches",
  selectorUnion: "selector_union",
  service: "service",
  settle: "settle",
  showsLevel: "shows_level",
  sleep: "sleep",
  span: "span",
  startFake: "start_fake",
  started: "started",
  status: "status",
  stop: "stop",
  subscribe: "subscribe",
  subscribeForMisfits: "subscribe_for_misfits",
  synced: "synced",
  take: "take",
  takeBatch: "take_batch",
  takeLogs: "take_logs",
  unjudged: "unjudged",
  unused: "unused",
  url: "url",
  userCluster: "user_cluster",
  waitForKind: "wait_for_kind",
  watch: "watch",
  watches: "watches",
  won: "won",
  writeBody: "write_body",
  writeLog: "write_log",
  writeModel: "write_model",
};
