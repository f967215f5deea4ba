// The addon, which is private. Objects and options cross as JSON text, and durations as seconds.

import { existsSync } from "node:fs";
import { join } from "node:path";

import type { ErrorDocument } from "./error";
import { errorOf, InternalError, InvalidError } from "./errors";

export type Row = [key: string, text: string];
export type EventFields = [
  type: string,
  key: string | null,
  object: string | null,
  previous: string | null,
  initial: boolean,
  missed: boolean,
];
export type CallMessage = [id: number, start: boolean, Row[], EventFields[], Context | null];
export type Taken = [key: string, attempt: number, [feed: number, EventFields][], Work];
type Maybe<T> = T | null | undefined;

export interface Notifier {
  take(): number[];
}
export interface Operation {
  poll(notifier: Notifier, token: number): Row[] | null;
  stop(): void;
  cancel(): void;
}
export interface Calls {
  ready(): Operation;
  take(): CallMessage[];
  answer(id: number, answer: string): void;
  fail(id: number, raised: string): void;
  resume(): void;
  suspend(): void;
}
export interface Cluster {
  namespace(): string;
  health(): string;
  explain(): string;
  metrics(): string;
  watch(kind: string, options: string): Watch;
  resource(kind: string, namespace: Maybe<string>): Resource;
  queue(name: string, options: string): Queue;
  controller(primary: Watch, when: Maybe<Calls>, options: string): Controller;
  run(controllers: Controller[], webhooks: Webhooks[], alive: Calls, options: string): Operation;
  leader(lease: string, alive: Calls, options: string): Leadership;
  close(): void;
}
export interface Watch {
  synced(timeout: Maybe<number>): Operation;
  closed(): Operation;
  health(): string;
  describe(): string;
  get(name: string, namespace: Maybe<string>): Row | null;
  list(namespace: Maybe<string>, labels: string): Row[];
  lookup(index: string, value: string): Row[];
  count(onlyFitting: boolean): number;
  unjudged(): string[];
  reportMisfit(key: string, text: string): boolean;
  subscribe(options: string): Subscription;
  close(): void;
}
export interface Mailbox<T> {
  ready(timeout: Maybe<number>): Operation;
  take(): T | null;
  close(): void;
}
export interface Subscription extends Mailbox<EventFields> {
  feedCallback(): void;
  waitForKind(): void;
}
export interface Queue extends Mailbox<Taken> {
  add(key: string, after: number): void;
  feed(watch: Watch, when: Maybe<Calls>, options: string): number;
  depth(): number;
}
export interface Work {
  done(): void;
  requeue(after: number): void;
  retry(): void;
}
export interface Resource {
  send(verb: string, name: Maybe<string>, body: string, options: string): Operation;
  list(options: string): Operation;
  modify(name: string, options: string): Modification;
  modifyNamedIn(body: string, options: string): Modification;
  isKind(name: string): boolean;
}
export interface Modification {
  read(): Operation;
  writeBody(edited: string, returned: Maybe<string>, knowns: string[]): Operation;
}
export interface Controller {
  name(): string;
  reconcile(calls: Calls): void;
  finalize(name: string, calls: Calls): void;
  owns(watch: Watch, when: Maybe<Calls>): void;
  watches(watch: Watch, index: Maybe<string>, map: Maybe<Calls>, when: Maybe<Calls>): void;
  enqueue(key: string, after: number): void;
}
export interface Context {
  attempt(): number;
  isCancelled(): boolean;
  describe(): string;
  excuses(errorKind: string): boolean;
  call(method: string, args: string[], options: string): Operation;
}
export interface Leadership {
  won(): Operation;
  isLeading(): boolean;
  lost(): Operation;
  release(): Operation;
}
export interface Webhooks {
  route(path: string, mutates: boolean, calls: Calls): void;
}
export interface Feed {
  reset(rows: string): void;
  put(row: string): void;
  remove(key: string): void;
  fail(cause: string): void;
  watch(options: string): Watch;
  close(): void;
}
export interface FakeCluster {
  url(): string;
  kubeconfig(): string;
  connect(options: string): Cluster;
  load(sources: string): void;
  disconnect(): void;
  reconnect(expireHistory: boolean): void;
  fail(verb: string, kind: string, options: string): void;
  requests(forget: boolean): string;
  settle(timeout: Maybe<number>): Operation;
  advance(seconds: number): Operation;
  close(): void;
}

interface Addon {
  Notifier: new (notify: () => void) => Notifier;
  Calls: new () => Calls;
  connect(options: string): Cluster;
  startFake(): FakeCluster;
  poll(fetch: Calls, key: string, every: number, options: string): Watch;
  newWebhooks(options: string): Webhooks;
  source(key: string): Feed;
  restricted(type: string, fitted: boolean, fits: boolean): string | null;
  parseSelector(selection: string): string;
  selectorMatches(selection: string, labels: string): boolean;
  selectorContains(one: string, other: string): boolean;
  selectorUnion(one: string, other: string): string;
  parseQuery(options: string): string;
  queryContains(one: string, other: string): boolean;
  queryUnion(one: string, other: string): string;
  logsReady(): Operation;
  takeLogs(): string;
}

function typed({ code, message }: Error & { code?: string }): Error {
  if (message.startsWith("{")) return errorOf(JSON.parse(message) as ErrorDocument);
  // The addon's other failures are arguments that it could not read, and panics.
  if (code === "GenericFailure") return new InternalError(message);
  const wanted = /^(\w+)Expected$/.exec(code ?? "")?.[1]?.toLowerCase() ?? "value of another type";
  return new InvalidError(`an argument has the wrong type: a ${wanted} is needed`);
}

/** Makes the functions of `holder`, and the methods of its classes, throw typed errors. */
function translateErrors(holder: Record<string, unknown>): void {
  for (const name of Object.getOwnPropertyNames(holder)) {
    const member = holder[name];
    if (typeof member !== "function" || name === "constructor") continue;
    if (/^[A-Z]/.test(name)) {
      translateErrors(member.prototype as Record<string, unknown>);
      continue;
    }
    holder[name] = function (this: unknown, ...args: unknown[]): unknown {
      try {
        return member.apply(this, args) as unknown;
      } catch (error) {
        throw typed(error as Error);
      }
    };
  }
}

function load(): Addon {
  const platform = `${process.platform}-${process.arch}`;
  const path = join(__dirname, `deckwatch-${platform}.node`);
  if (!existsSync(path)) {
    throw new InternalError(`this copy of deckwatch was not built for ${platform}: no ${path}`);
  }
  // Not `require`, whose cache would share one copy among a test runner's sandboxes.
  const addon = { exports: {} };
  process.dlopen(addon, path);
  translateErrors(addon.exports);
  return addon.exports as Addon;
}

export const native = load();
