// @kubernetes/client-node gives some fields other names than the API does, such as `_from` for
// `from`. A key is renamed only where its place or its class shows that it is one of those.

import { InvalidError } from "./errors";

const SCHEMA_NAMES = {
  ref: "$ref",
  schema: "$schema",
  _default: "default",
  _enum: "enum",
  x_kubernetes_embedded_resource: "x-kubernetes-embedded-resource",
  x_kubernetes_int_or_string: "x-kubernetes-int-or-string",
  x_kubernetes_list_map_keys: "x-kubernetes-list-map-keys",
  x_kubernetes_list_type: "x-kubernetes-list-type",
  x_kubernetes_map_type: "x-kubernetes-map-type",
  x_kubernetes_preserve_unknown_fields: "x-kubernetes-preserve-unknown-fields",
  x_kubernetes_validations: "x-kubernetes-validations",
} as const;

/** The API's names for the keys of a client-node type, which is known by its other keys. */
export type ApiNames<Keys> = string extends Keys
  ? unknown
  : "_from" | "ports" extends Keys
    ? [Keys] extends ["_from" | "ports"]
      ? { _from: "from" }
      : unknown
    : "_default" | "maxLimitRequestRatio" extends Keys
      ? { _default: "default" }
      : "_default" | "validRange" | "validValues" extends Keys
        ? { _default: "default" }
        : "_int" | "bool" | "string" | "version" extends Keys
          ? { _int: "int" }
          : "_continue" | "remainingItemCount" extends Keys
            ? { _continue: "continue" }
            : keyof typeof SCHEMA_NAMES extends Keys
              ? typeof SCHEMA_NAMES
              : unknown;

/**
 * What is renamed in a value. A list has the layout of its items.
 * @internal
 */
export interface Layout {
  /** The API's name for each renamed key. */
  names?: Record<string, string>;
  /** The type of each field that leads to a renamed key. `{T}` is a map of `T`. */
  fields?: Record<string, string>;
  /** In a map, the layout of every value. */
  values?: Layout | undefined;
}

/** By the name of the client-node class, without its version. */
const LAYOUTS: Record<string, Layout> = {
  NetworkPolicy: { fields: { spec: "NetworkPolicySpec" } },
  NetworkPolicySpec: { fields: { ingress: "NetworkPolicyIngressRule" } },
  NetworkPolicyIngressRule: { names: { _from: "from" } },

  LimitRange: { fields: { spec: "LimitRangeSpec" } },
  LimitRangeSpec: { fields: { limits: "LimitRangeItem" } },
  LimitRangeItem: { names: { _default: "default" } },

  ResourceSlice: { fields: { spec: "ResourceSliceSpec" } },
  ResourceSliceSpec: { fields: { devices: "Device" } },
  Device: {
    fields: { attributes: "{DeviceAttribute}", capacity: "{DeviceCapacity}", basic: "Device" },
  },
  DeviceAttribute: { names: { _int: "int" } },
  DeviceCapacity: { fields: { requestPolicy: "CapacityRequestPolicy" } },
  CapacityRequestPolicy: { names: { _default: "default" } },

  CustomResourceDefinition: { fields: { spec: "CustomResourceDefinitionSpec" } },
  CustomResourceDefinitionSpec: { fields: { versions: "CustomResourceDefinitionVersion" } },
  CustomResourceDefinitionVersion: { fields: { schema: "CustomResourceValidation" } },
  CustomResourceValidation: { fields: { openAPIV3Schema: "JSONSchemaProps" } },
  JSONSchemaProps: {
    names: SCHEMA_NAMES,
    fields: {
      additionalItems: "JSONSchemaProps",
      additionalProperties: "JSONSchemaProps",
      allOf: "JSONSchemaProps",
      anyOf: "JSONSchemaProps",
      definitions: "{JSONSchemaProps}",
      dependencies: "{JSONSchemaProps}",
      items: "JSONSchemaProps",
      not: "JSONSchemaProps",
      oneOf: "JSONSchemaProps",
      patternProperties: "{JSONSchemaProps}",
      properties: "{JSONSchemaProps}",
    },
  },

  ListMeta: { names: { _continue: "continue" } },
};

/** The kinds that hold a renamed field, each with its group and its other names. */
const KINDS = [
  { kind: "NetworkPolicy", group: "networking.k8s.io", aliases: ["networkpolicies", "netpol"] },
  { kind: "LimitRange", group: "", aliases: ["limitranges", "limits"] },
  { kind: "ResourceSlice", group: "resource.k8s.io", aliases: ["resourceslices"] },
  {
    kind: "CustomResourceDefinition",
    group: "apiextensions.k8s.io",
    aliases: ["customresourcedefinitions", "crd", "crds"],
  },
];

const VERSION = /^v\d+(?:(?:alpha|beta)\d+)?$/;

/**
 * The layout of a kind, named as `kubectl get` takes it or as "apiVersion/Kind".
 * @internal
 */
export function layoutOfKind(kindName: string): Layout | undefined {
  const parts = kindName.toLowerCase().split("/");
  const [name = "", ...qualifiers] = parts.length > 1 ? parts.reverse() : parts.join().split(".");
  const found = KINDS.find((it) => it.kind.toLowerCase() === name || it.aliases.includes(name));
  if (!found) return undefined;
  // A name with no group means the built-in kind, even if a custom one shares it.
  const group = qualifiers.slice(VERSION.test(qualifiers[0] ?? "") ? 1 : 0).join(".");
  const isAbbreviated = parts.length === 1 && found.group.startsWith(group);
  return group === "" || group === found.group || isAbbreviated ? LAYOUTS[found.kind] : undefined;
}

/**
 * The layout that a value shows by itself: by its `apiVersion` and `kind`, or by its class.
 * @internal
 */
export function layoutOf(value: object): Layout | undefined {
  const { apiVersion, kind } = value as Record<string, unknown>;
  const isBody = typeof apiVersion === "string" && typeof kind === "string";
  return (isBody ? layoutOfKind(`${apiVersion}/${kind}`) : undefined) ?? layoutOfClass(value);
}

interface GeneratedClass {
  attributeTypeMap?: { name: string; baseName: string; type: string }[];
}

function layoutOfClass(value: object): Layout | undefined {
  const prototype = Object.getPrototypeOf(value) as { constructor?: GeneratedClass } | null;
  const attributes = prototype?.constructor?.attributeTypeMap;
  if (!Array.isArray(attributes)) return undefined;
  const names: Record<string, string> = {};
  const fields: Record<string, string> = {};
  for (const { name, baseName, type } of attributes) {
    if (name !== baseName) names[name] = baseName;
    const held = /\bV\d+(?:(?:alpha|beta)\d+)?(\w+)/.exec(type)?.[1]?.replace(/^Basic/, "");
    if (held) fields[baseName] = type.startsWith("{") ? `{${held}}` : held;
  }
  // The class says `any` for a schema's `items` and the like.
  return "x_kubernetes_int_or_string" in names
    ? { names, fields: { ...fields, ...LAYOUTS.JSONSchemaProps?.fields } }
    : { names, fields };
}

/**
 * The layout of what an object holds under `key`.
 * @internal
 */
export function layoutUnder(layout: Layout | undefined, key: string): Layout | undefined {
  const type = own(layout?.fields, key);
  if (type === undefined) return layout?.values;
  return type.startsWith("{") ? { values: own(LAYOUTS, type.slice(1, -1)) } : own(LAYOUTS, type);
}

/**
 * A shallow copy with the API's names.
 * @internal
 */
export function renamed(value: object, { names }: Layout): object {
  const members = new Map<string, unknown>();
  for (const [key, member] of Object.entries(value)) {
    const name = own(names, key) ?? key;
    if (members.get(name) === undefined) {
      members.set(name, member);
    } else if (member !== undefined) {
      const alias = Object.keys(names ?? {}).find((it) => names?.[it] === name);
      throw new InvalidError(`\`${String(alias)}\` and \`${name}\` are one field: give only one`);
    }
  }
  return Object.fromEntries(members);
}

/**
 * A JSON pointer with the API's names, and the layout of what it points at.
 * @internal
 */
export function follow(root: Layout, pointer: string): [string, Layout | undefined] {
  let layout: Layout | undefined = root;
  const steps = pointer.split("/").map((step, at) => {
    const isIndex = layout?.values === undefined && /^(\d+|-)$/.test(step);
    if (at === 0 || isIndex) return step;
    const name = own(layout?.names, step) ?? step;
    layout = layoutUnder(layout, name);
    return name;
  });
  return [steps.join("/"), layout];
}

function own<V>(table: Record<string, V> | undefined, key: string): V | undefined {
  return table && Object.hasOwn(table, key) ? table[key] : undefined;
}
