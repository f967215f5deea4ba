import { Closing } from "./closing";
import { Controller } from "./controller";
import { Decoders } from "./decoders";
import { InvalidError } from "./errors";
import type { FilterOptions } from "./filters";
import { type Health, healthOf, type HealthState } from "./health";
import type { KubernetesObject, Plain } from "./json";
import { Kind, type PatchOf } from "./kind";
import { Leadership } from "./leadership";
import { startRelay } from "./logger";
import { type AnyDecodeOptions, type DecodeOptions, Model } from "./model";
import { type Cluster as NativeCluster, native } from "./native";
import {
  type Abortable,
  checked,
  type ConnectOptions,
  type ControllerOptions,
  type ElectionOptions,
  encode,
  type QueueOptions,
  type RunOptions,
  type WatchOptions,
} from "./options";
import { Queue } from "./queue";
import { Resource } from "./resource";
import type { Monitoring } from "./monitoring";
import { run } from "./running";
import { Query, type QueryDocument } from "./selector";
import { Watch } from "./watch";
import type { Webhooks } from "./webhooks";

/** One watch on the API server. */
export interface UpstreamWatch {
  /** As RBAC names it: "deployments.apps". */
  readonly kind: string;
  /** What the server is asked for. */
  readonly query: Query;
  readonly state: HealthState;
  /** How many objects it holds. */
  readonly objects: number;
  /** What each handle watches, and why this serves it. With none, it lingers. */
  readonly handles: readonly { readonly description: string; readonly reason: string }[];
}

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- controllers of any models run together
type Service = Controller<any> | Webhooks | Monitoring;
export type Runnable = Service | readonly Service[];

/** A connection to a cluster, with the caches that its watches share. See `connect`. */
export class Cluster extends Closing {
  private readonly decoders = new Decoders();

  /** @internal */
  constructor(private readonly native: NativeCluster) {
    super();
    startRelay();
  }

  /** The namespace of the context or the service account, else "default". */
  get namespace(): string {
    return this.native.home();
  }

  /** The health of whichever open watch is worst off. With no watch it is "live". */
  get health(): Health {
    return healthOf(this.native.health());
  }

  /** Starts to watch a kind, whose objects are read as its model. */
  watch<M>(kind: Kind<M>, options?: WatchOptions & Pick<DecodeOptions<M>, "onInvalid">): Watch<M>;
  /** Starts to watch a kind, named as `kubectl get` takes it or as "apiVersion/Kind". */
  watch<T>(kind: string, options: WatchOptions & DecodeOptions<T>): Watch<T>;
  watch(kind: string, options?: WatchOptions): Watch;
  watch<T>(kind: string, options?: WatchOptions): Watch<Plain<T>>;
  watch<T>(kind: string | Kind<T>, options: WatchOptions & AnyDecodeOptions<T> = {}): Watch<T> {
    const [decoding, rest] = Model.split(checked(options));
    if (kind instanceof Kind) {
      if (decoding.decode)
        throw new InvalidError(`${kind.kind} has its own model: leave out \`decode\``);
      if (kind.validates) decoding.decode = kind.decode;
    }
    const name = this.nameOf(kind);
    const watch = new Watch(this.native.watch(name, encode(rest)), decoding);
    if (decoding.decode) this.decoders.add(name, decoding.decode);
    return watch;
  }

  /** Reads and writes a kind on the server. No request is made yet. */
  resource<M, W>(
    kind: Kind<M, W>,
    options?: { namespace?: string | undefined },
  ): Resource<M, M, W, PatchOf<W>>;
  resource<T = KubernetesObject>(
    kind: string,
    options?: { namespace?: string | undefined },
  ): Resource<T>;
  resource(kind: string | Kind, options: { namespace?: string | undefined } = {}): unknown {
    const { namespace } = checked(options, "namespace");
    const name = this.nameOf(kind);
    const model = kind instanceof Kind && kind.validates ? kind : undefined;
    if (model) this.decoders.add(name, model.decode);
    return new Resource(this.native.resource(name, namespace), name, this.decoders, model);
  }

  /** A new work queue. Its name labels its metrics, and `T` is the type of its events' objects. */
  queue<T = KubernetesObject>(name: string, options: QueueOptions = {}): Queue<T> {
    return new Queue(this.native.queue(name, encode(options)));
  }

  /** A new controller for the objects of `primary`. */
  controller<T>(
    primary: Watch<T>,
    options: ControllerOptions & FilterOptions<T> = {},
  ): Controller<T> {
    return new Controller(this.native, this.decoders, primary, options);
  }

  /**
   * Runs controllers and webhooks until it is stopped or the cluster is closed. Then it lets the running
   * reconciles end, releases the Lease, and resolves. While another replica leads, it stands by.
   */
  run(...args: [...Runnable[], RunOptions] | Runnable[]): Promise<void> {
    return run(this.native, args);
  }

  /** Waits until this replica holds a Lease: a name, or "namespace/name". */
  leader(lease: string, options: ElectionOptions & Abortable = {}): Promise<Leadership> {
    return Leadership.win(this.native, lease, options);
  }

  /** This cluster's series of /metrics, in Prometheus' text format. */
  metrics(): string {
    return this.native.metrics();
  }

  /** Each watch that is open on the server, the handles that it serves, and why. */
  explain(): UpstreamWatch[] {
    type Explained = Omit<UpstreamWatch, "query"> & { query: QueryDocument };
    const watches = JSON.parse(this.native.explain()) as Explained[];
    return watches.map((it) => ({ ...it, query: Query.of(it.query) }));
  }

  /** Closes every watch and queue at once, and ends every run. */
  close(): Promise<void> {
    this.native.close();
    return Promise.resolve();
  }

  private nameOf(kind: string | Kind): string {
    if (!(kind instanceof Kind)) return kind;
    kind.defineIn(this.native);
    return kind.pinnedName;
  }
}

/** Reads a kubeconfig, or the pod's service account. No request is made yet. */
export function connect(options: ConnectOptions = {}): Promise<Cluster> {
  return new Promise((resolve) => {
    resolve(new Cluster(native.connect(encode(options))));
  });
}
