// The fake cluster.

import { fileURLToPath } from "node:url";

import { bodyText } from "./bodies";
import { Callback, serveAll } from "./calls";
import { Closing } from "./closing";
import { Cluster } from "./cluster";
import { requireFunction } from "./functions";
import type { KubernetesObject } from "./json";
import { crd, Kind } from "./kind";
import { log } from "./logger";
import { type FakeCluster as NativeFake, native, type Running as NativeRunning } from "./native";
import {
  type Abortable,
  checked,
  type ClientOptions,
  encode,
  type FakeOptions,
  type RunningOptions,
  seconds,
  type WaitOptions,
} from "./options";
import { parseList } from "./parsing";
import { giveWay, wait } from "./waiting";

/** A request for a resource, as the fake answered it. */
export interface Request {
  /** As RBAC names it: "get", "list", "watch", "create", "update", "patch" or "delete". */
  readonly verb: string;
  /** As RBAC names it: "deployments.apps". */
  readonly kind: string;
  readonly namespace: string | null;
  readonly name: string | null;
  readonly subresource: string | null;
  readonly status: number;
}

/** A handler that failed when it last ran, or a run that has died. */
export interface Failure {
  readonly controller: string | null;
  readonly key: string | null;
  readonly message: string;
  /** Whether the handler gave up with `Permanent`, and so is at rest. */
  readonly permanent: boolean;
}

export interface SettleOptions extends WaitOptions {
  /** Resolves whatever is in `failures`. */
  allowFailures?: boolean | undefined;
}

export interface FaultOptions {
  /** The HTTP status that they get: 500 by default. */
  status?: number;
  /** How many fail: 1 by default. */
  times?: number;
  /** Only those for this object. */
  name?: string;
  /** Only those for this subresource. */
  subresource?: string;
}

/** A time in which all watches are cut. It ends when it is closed. */
class Outage extends Closing {
  /** @internal */
  constructor(private end: (() => void) | undefined) {
    super();
  }

  close(): void {
    this.end?.();
    this.end = undefined;
  }
}

/** An operator at work on a fake, until this or the fake is closed. */
class Running implements AsyncDisposable {
  /** The cluster that `operate` was given. */
  readonly cluster: Cluster;
  private readonly native: NativeRunning;
  private readonly stopServing: () => void;

  /** @internal */
  constructor(fake: NativeFake, operate: (cluster: Cluster) => unknown, options: RunningOptions) {
    // Through `this`, so that the garbage collector cannot stop an operator that nobody holds.
    const callback = callbackOf("operate", () => operate(this.cluster));
    this.native = fake.running(callback.calls, encode(options));
    this.cluster = new Cluster(this.native.operatorCluster());
    this.stopServing = serveAll([callback]);
  }

  /** @internal */
  async started(signal: AbortSignal | undefined): Promise<this> {
    try {
      await wait(this.native.started(), signal);
      return this;
    } catch (error) {
      await this.close().catch(() => undefined);
      throw error;
    }
  }

  /** Drains it, as SIGTERM does. It rejects if the operator had died, unless that was reported. */
  async close(): Promise<void> {
    await wait(this.native.stop()).finally(this.stopServing);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}

export type { Outage, Running };

/** An API server on loopback that any client can talk to. It is ready once it is made. */
export class FakeCluster extends Closing {
  private readonly native: NativeFake;

  constructor(options?: FakeOptions);
  /** @internal */
  constructor(options: undefined, started: NativeFake);
  constructor(options: FakeOptions = {}, started?: NativeFake) {
    super();
    this.native = started ?? native.startFake(encode(options));
  }

  /** The path of a kubeconfig for it, which kubectl can use. */
  get kubeconfig(): string {
    return this.native.kubeconfig();
  }

  /** Where it listens. */
  get url(): string {
    return this.native.url();
  }

  /** The requests for resources so far, oldest first. */
  get requests(): Request[] {
    return JSON.parse(this.native.requests(false)) as Request[];
  }

  /** As `requests`, and forgets them. */
  takeRequests(): Request[] {
    return JSON.parse(this.native.requests(true)) as Request[];
  }

  /** The runs that have died, and the handlers whose last call failed. */
  get failures(): Failure[] {
    return JSON.parse(this.native.failures()) as Failure[];
  }

  /** The stored objects of a kind, by key. No request is made. */
  objects<M>(kind: Kind<M>): M[];
  objects(kind: string): KubernetesObject[];
  objects(kind: string | Kind): unknown[] {
    const name = kind instanceof Kind ? kind.pinnedName : kind;
    const found = parseList(this.native.objects(name)) as KubernetesObject[];
    return kind instanceof Kind ? found.map((it) => kind.fit(it, false)) : found;
  }

  /** Calls `operate` with a cluster of its own, and resolves once the operator has started. */
  async running(
    operate: (cluster: Cluster) => unknown,
    options: RunningOptions & Abortable = {},
  ): Promise<Running> {
    requireFunction("operate", operate);
    const { signal, ...rest } = checked(options);
    return new Running(this.native, operate, rest).started(signal);
  }

  /** A cluster that `advance` and `settle` have a hold on. */
  async connect(options: ClientOptions = {}): Promise<Cluster> {
    return Promise.resolve(new Cluster(this.native.connect(encode(options))));
  }

  /**
   * Stores the objects in YAML or JSON files, in folders of them, or given as bodies. A `kind`
   * stands for its CRD.
   *
   * Each keeps its status, and replaces any of that name. If one is bad, none is stored.
   */
  async load(...sources: (string | object)[]): Promise<void> {
    await wait(this.native.loadApart(sourcesText(sources)));
  }

  /**
   * Cuts all watches until the result is closed. Other requests still work.
   *
   * With `expireHistory` they cannot resume afterwards, and must list again.
   */
  disconnected(options: { expireHistory?: boolean } = {}): Outage {
    const { expireHistory = false } = checked(options, "expireHistory");
    this.native.disconnect();
    return new Outage(() => {
      this.native.reconnect(expireHistory);
    });
  }

  /** Makes requests with this verb, on this kind, fail before they have any effect. */
  fail(verb: string, kind: string, options: FaultOptions = {}): void {
    this.native.fail(verb, kind, encode(options));
  }

  /**
   * Waits until watches are current, events delivered and queues idle.
   *
   * After its time-out, 10 s by default, it rejects with the busy keys. It rejects with a
   * `FailingError` if a run has died or a key is still failing, unless `allowFailures`.
   */
  async settle(options: SettleOptions = {}): Promise<void> {
    const { timeoutMs, signal, allowFailures } = checked(
      options,
      "signal",
      "timeoutMs",
      "allowFailures",
    );
    // The core cannot know of a worker whose loop has yet to ask for work.
    await giveWay();
    await wait(this.native.settle(seconds(timeoutMs), allowFailures ?? false), signal);
  }

  /** Skips time for requeues, backoff and resyncs. It settles at each one that falls due. */
  async advance(milliseconds: number, options: Abortable = {}): Promise<void> {
    await giveWay();
    await wait(this.native.advance(milliseconds / 1000), checked(options, "signal").signal);
  }

  /** Closes its clusters, and stops. */
  close(): void {
    this.native.close();
  }
}

/** @internal */
export function sourcesText(sources: readonly unknown[]): string {
  const plain = (it: unknown) => (it instanceof Kind ? crd(it) : it);
  return bodyText(sources.map((it) => (it instanceof URL ? fileURLToPath(it) : plain(it))));
}

/**
 * A function of the test's. `logs` says whether what it threw is worth a stack trace.
 * @internal
 */
export function callbackOf(name: string, run: () => unknown, logs = () => true): Callback {
  return new Callback(async ({ calls, id, cancellation }) => {
    try {
      await run();
    } catch (error) {
      if (!cancellation.signal.aborted && logs()) log("error", `\`${name}\` threw`, error);
      throw error;
    }
    calls.answerJson(id, "null");
  });
}
