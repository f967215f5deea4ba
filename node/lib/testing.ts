/// <reference lib="es2022" preserve="true" />
/// <reference lib="esnext.disposable" preserve="true" />

import { fileURLToPath } from "node:url";

import { bodyText } from "./bodies";
import { Closing } from "./closing";
import { Cluster } from "./cluster";
import { native } from "./native";
import {
  type Abortable,
  checked,
  type ClientOptions,
  encode,
  seconds,
  type WaitOptions,
} from "./options";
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

export type { Outage };

/** An API server on loopback that any client can talk to. It is ready once it is made. */
export class FakeCluster extends Closing {
  private readonly native = native.startFake();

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

  /** A cluster that `advance` and `settle` have a hold on. */
  async connect(options: ClientOptions = {}): Promise<Cluster> {
    return Promise.resolve(new Cluster(this.native.connect(encode(options))));
  }

  /**
   * Stores the objects in YAML or JSON files, in folders of them, or given as bodies.
   *
   * Each keeps its status, and replaces any of that name. If one is bad, none is stored.
   */
  async load(...sources: (string | object)[]): Promise<void> {
    this.native.load(bodyText(sources.map((it) => (it instanceof URL ? fileURLToPath(it) : it))));
    return Promise.resolve();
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
   * After its time-out, 10 s by default, it rejects with the busy keys.
   */
  async settle(options: WaitOptions = {}): Promise<void> {
    const { timeoutMs, signal } = checked(options, "signal", "timeoutMs");
    // The core cannot know of a worker whose loop has yet to ask for work.
    await giveWay();
    await wait(this.native.settle(seconds(timeoutMs)), signal);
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
