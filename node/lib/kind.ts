// A kind and its model in one, and the CustomResourceDefinition that follows from it.

import { InvalidError } from "./errors";
import { type Body, type KubernetesObject, type Plain, toText } from "./json";
import { causeOf } from "./model";
import { type Cluster as NativeCluster, native } from "./native";
import { checked } from "./options";
import { parse } from "./parsing";
import {
  isStandard,
  type JsonSchema,
  jsonSchemaOf,
  type StandardSchema,
  validated,
} from "./schemas";

/** A column of `kubectl get`. */
export interface Column {
  name: string;
  /** Such as ".status.phase". */
  jsonPath: string;
  /** By default, that of the field. */
  type?: "string" | "integer" | "number" | "boolean" | "date";
  description?: string;
  /** Above 0, only `-o wide` shows it. */
  priority?: number;
}

/** The fields behind the scale subresource, as paths such as ".spec.replicas". */
export interface Scale {
  specReplicasPath: string;
  statusReplicasPath: string;
  labelSelectorPath?: string;
}

export interface KindOptions {
  /** By default, the English plural of the kind in lower case. */
  plural?: string | undefined;
  /** "Namespaced" by default. */
  scope?: "Namespaced" | "Cluster" | undefined;
  shortNames?: readonly string[] | undefined;
  columns?: readonly Column[] | undefined;
  scale?: Scale | undefined;
  /** Whether this is the version that is stored, among several. */
  storage?: boolean | undefined;
  /** What the CRD is made from, if `schema` cannot give a JSON Schema itself. */
  jsonSchema?: JsonSchema | undefined;
  /** Whether somebody else defines the kind, so that this program has no CRD for it. */
  external?: boolean | undefined;
}

type HeaderField = "apiVersion" | "kind" | "metadata";
type Own<T> = { [K in keyof T as K extends HeaderField ? never : K]: T[K] };

/** What is read: a schema's fields, and what every object has. */
type Stored<T> = Own<T> & Pick<KubernetesObject, HeaderField>;

/** What is written. The kind supplies `apiVersion` and `kind`. */
type Draft<T> = Own<T> & {
  apiVersion?: string;
  kind?: string;
  metadata?: Partial<KubernetesObject["metadata"]>;
};

/** Any part of a `T`, in which `null` clears a field. A list is replaced whole. */
export type Part<T> = T extends Date | readonly unknown[]
  ? T
  : T extends object
    ? { [K in keyof T]?: Part<T[K]> | null | undefined }
    : T;

/** A merge patch of a `T`, or the operations of a JSON patch. */
export type PatchOf<T> =
  Part<T> | readonly { op: string; path: string; from?: string; value?: unknown }[];

/** What `ctx.status` takes for a body of type `T`. */
export type StatusOf<T> = T extends { status?: infer S } ? Part<NonNullable<S>> & object : never;

/** The type of a kind's objects: `type Database = ModelOf<typeof Database>`. */
export type ModelOf<K> = K extends { decode: (object: KubernetesObject) => infer M } ? M : never;

/** One version of a kind, whose objects are read as `M` and written as `W`. See `kind`. */
export class Kind<M = unknown, W = unknown> {
  /** Returns an object's model, or throws. */
  readonly decode: (object: KubernetesObject) => M;
  /** Only a type: what a write takes. */
  declare readonly body?: W;
  /**
   * As `watch` and `resource` take it.
   * @internal
   */
  readonly pinnedName: string;
  /**
   * Whether `decode` may refuse or change an object.
   * @internal
   */
  readonly validates: boolean;

  /** @internal */
  constructor(
    readonly apiVersion: string,
    readonly kind: string,
    private readonly schema: StandardSchema | JsonSchema | undefined,
    private readonly options: KindOptions,
  ) {
    this.pinnedName = native.kindName(apiVersion, kind, options.plural);
    this.validates = isStandard(schema);
    this.decode = (object) => (isStandard(schema) ? validated(schema, object) : object) as M;
  }

  /** Its "apiVersion/Kind". */
  toString(): string {
    return `${this.apiVersion}/${this.kind}`;
  }

  /**
   * The model of the server's answer.
   * @internal
   */
  fit(answer: unknown, isWritten: boolean): M {
    const object = answer as KubernetesObject;
    try {
      return this.decode(object);
    } catch (thrown) {
      const { namespace, name } = object.metadata;
      const subject = `${this.kind} ${namespace ? `${namespace}/` : ""}${name}`;
      const outcome = isWritten ? "; the server accepted the write" : "";
      throw new InvalidError(`${subject} does not fit the model: ${causeOf(thrown)}${outcome}`);
    }
  }

  /**
   * A body that names this kind.
   * @internal
   */
  stamped(body: unknown): object {
    if (typeof body !== "object" || body === null || Array.isArray(body)) {
      throw new InvalidError(`the body of a ${this.kind} must be an object`);
    }
    this.require(body);
    return { ...body, apiVersion: this.apiVersion, kind: this.kind };
  }

  /**
   * Refuses an object that says it is of another kind or version.
   * @internal
   */
  require(object: object): void {
    const { apiVersion = this.apiVersion, kind = this.kind } = object as Partial<KubernetesObject>;
    if (apiVersion !== this.apiVersion || kind !== this.kind) {
      throw new InvalidError(
        `expected ${this.toString()}, but the object is ${apiVersion}/${kind}`,
      );
    }
  }

  /**
   * Tells a cluster that is being described of this kind's CRD. A running one pays nothing.
   * @internal
   */
  defineIn(cluster: NativeCluster): void {
    if (this.hasCrd() && cluster.isDescribing()) cluster.define(this.definition());
  }

  /** @internal */
  definition(): string {
    const { apiVersion, kind } = this;
    const { plural, scope, shortNames, columns, scale, storage, jsonSchema } = this.options;
    if (!this.hasCrd()) {
      throw new InvalidError(
        `${this.toString()} has no CRD: it is built in, external or has no schema`,
      );
    }
    const schema = jsonSchemaOf(jsonSchema ?? this.schema ?? {}, kind);
    // The server drops the status of a new object, which a watch would then leave out for good.
    if (this.validates && (schema as { required?: string[] }).required?.includes("status")) {
      throw new InvalidError(`the status of ${kind} must be optional, since a new object has none`);
    }
    const version = {
      apiVersion,
      kind,
      plural,
      scope,
      shortNames,
      columns,
      scale,
      storage,
      schema,
    };
    return toText(version, { trimsTimes: true });
  }

  private hasCrd(): boolean {
    // Kubernetes' own groups have no dot, as "apps", or are under one of its domains.
    const isCustom =
      this.apiVersion.includes(".") && !/(^|\.)(k8s|kubernetes)\.io\//.test(this.apiVersion);
    return (
      isCustom && !this.options.external && (this.options.jsonSchema ?? this.schema) !== undefined
    );
  }
}

/**
 * Whether a request is answered with the object itself, and not with a Scale or the like.
 * @internal
 */
export function isWhole(options: unknown): boolean {
  const { subresource } = (options ?? {}) as { subresource?: string };
  return !subresource || subresource === "status";
}

const OPTIONS = [
  "schema",
  "jsonSchema",
  "plural",
  "scope",
  "shortNames",
  "columns",
  "scale",
  "storage",
  "external",
] as const;

/**
 * A kind whose objects are checked by a Standard Schema, such as zod's. `watch`, `resource`, `ctx`
 * and `crd` take it. The schema need not name `apiVersion`, `kind` and `metadata`.
 */
export function kind<Input, Output>(
  apiVersion: string,
  name: string,
  options: KindOptions & { schema: StandardSchema<Input, Output> },
): Kind<Stored<Output>, Draft<Input> | Draft<Output>>;
/** A kind whose objects are typed as `T`, and not checked. A JSON Schema gives it a CRD. */
export function kind<T = KubernetesObject>(
  apiVersion: string,
  name: string,
  options?: KindOptions & { schema?: JsonSchema | undefined },
): Kind<Stored<Plain<T>>, Body<Draft<T>>>;
export function kind(
  apiVersion: string,
  name: string,
  options: KindOptions & { schema?: StandardSchema | JsonSchema | undefined } = {},
): Kind {
  if (typeof apiVersion !== "string" || typeof name !== "string") {
    throw new InvalidError(
      'a kind needs an apiVersion and a name, as in kind("example.com/v1", "Database")',
    );
  }
  if (isStandard(options))
    throw new InvalidError("a kind takes its schema as an option: { schema }");
  const { schema, ...rest } = checked(options, ...OPTIONS);
  const isJson = typeof schema === "object" && schema !== null && !Array.isArray(schema);
  if (schema !== undefined && !isJson && !isStandard(schema)) {
    throw new InvalidError(
      "bad option `schema`: expected a Standard Schema, such as zod's, or a JSON Schema",
    );
  }
  return new Kind(apiVersion, name, schema, rest);
}

/** A CustomResourceDefinition, as `resource` and `fake.load` take it. */
export interface CustomResourceDefinition {
  apiVersion: string;
  kind: string;
  metadata: { name: string };
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- typed by Kubernetes' own packages
  spec: any;
}

/** The CustomResourceDefinition of a kind, from one or several of its versions. */
export function crd(...versions: [Kind, ...Kind[]]): CustomResourceDefinition {
  if (versions.length === 0 || !versions.every((it) => it instanceof Kind)) {
    throw new InvalidError("`crd` takes one or more kinds, as `kind` returns them");
  }
  const definitions = versions.map((it) => it.definition());
  return parse(native.crd(`[${definitions.join()}]`)) as CustomResourceDefinition;
}
