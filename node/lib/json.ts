import { randomUUID } from "node:crypto";
import { types } from "node:util";

import { InvalidError } from "./errors";
import { type ApiNames, type Layout, layoutOf, layoutUnder, renamed } from "./renames";

/**
 * `T` as it is in JSON: its dates and bytes are strings, and the fields that
 * `@kubernetes/client-node` renames, such as `_from`, have the API's names.
 */
export type Plain<T> = 0 extends 1 & T
  ? T
  : T extends Date | Uint8Array | ArrayBuffer
    ? string
    : T extends object
      ? unknown extends ApiNames<keyof T>
        ? IsTemplate<T> extends true
          ? { [K in keyof T]: K extends "metadata" ? Undated<T[K]> : Plain<T[K]> }
          : { [K in keyof T]: Plain<T[K]> }
        : { [K in keyof T as NameIn<ApiNames<keyof T>, K>]: Plain<T[K]> }
      : T;

/** Whether it is client-node's template of a pod, a job or a volume claim. */
type IsTemplate<T> = keyof T extends "metadata" | "spec"
  ? T extends { spec?: infer Spec }
    ? ["containers" | "hostPID"] extends [keyof NonNullable<Spec>]
      ? true
      : ["backoffLimit" | "podFailurePolicy"] extends [keyof NonNullable<Spec>]
        ? true
        : ["accessModes" | "dataSourceRef"] extends [keyof NonNullable<Spec>]
          ? true
          : false
    : false
  : false;

/** Times mean nothing in a template. Without them, one that was read fits client-node's types. */
type Undated<Metadata> = Metadata extends object
  ? Plain<Omit<Metadata, "creationTimestamp" | "deletionTimestamp" | "managedFields">>
  : Metadata;

type NameIn<Names, K> = K extends keyof Names ? Names[K] & string : K;

/** What can be written as a `T`: itself, its JSON form, or a mix of the two. */
export type Body<T> = T | Plain<T> | Mixed<T>;

type Mixed<T> = T extends Date | Uint8Array | ArrayBuffer
  ? T | string
  : T extends object
    ? unknown extends ApiNames<keyof T>
      ? { [K in keyof T]: Mixed<T[K]> }
      : | { [K in keyof T]: Mixed<T[K]> }
        | { [K in keyof T as NameIn<ApiNames<keyof T>, K>]: Mixed<T[K]> }
    : T;

/** `T`, where an argument must not decide what that is. TypeScript has `NoInfer` only from 5.4. */
export type Given<T> = [T][T extends unknown ? 0 : never];

/** A body for a `Resource<T>`. With no type named, it is any object. */
export type BodyOf<T> = KubernetesObject extends T
  ? T extends KubernetesObject
    ? object
    : Body<T>
  : Body<T>;

/* eslint-disable @typescript-eslint/no-explicit-any -- the fields of an unknown kind are untyped */
/** An object of any kind. Name a type, as in `watch<V1Pod>`, to have its fields checked. */
export interface KubernetesObject {
  apiVersion: string;
  kind: string;
  metadata: {
    name: string;
    namespace?: string;
    uid: string;
    resourceVersion: string;
    labels?: Record<string, string>;
    annotations?: Record<string, string>;
    [field: string]: any;
  };
  [field: string]: any;
}

/** A row of a source other than Kubernetes. */
export type Row = Record<string, any>;
/* eslint-enable @typescript-eslint/no-explicit-any */

/**
 * As `JSON.stringify`, and a `bigint` is written exactly.
 *
 * A `Map` is an object, a `Set` an array, and bytes are base64 text. What JSON would turn into `null`,
 * such as `NaN`, is an error, because `null` in a patch removes a field.
 */
export function stringify(value: unknown, space?: string | number): string {
  return toText(value, { space });
}

/** @internal */
export interface TextOptions {
  space?: string | number | undefined;
  /** What is renamed in the value, if it may not show that itself. */
  layout?: Layout | undefined;
  /** Whether a time of whole seconds has no fraction, as in Kubernetes. */
  trimsTimes?: boolean;
  /** Where `undefined` is `null`. Never within a list, which a merge patch replaces whole. */
  clears?: "top-level" | "nested";
}

/** @internal */
export function toText(value: unknown, options: TextOptions): string {
  let mark: string | undefined;
  let atRoot = true;
  const layouts = new Map<object, Layout>();
  const clearing = new Set<object>();
  const replace = function (this: Record<string, unknown>, key: string, given: unknown): unknown {
    const isRoot = atRoot;
    atRoot = false;
    const member = plain(key, this[key], given, options);
    if (typeof member === "bigint") return `${(mark ??= randomUUID())}${member.toString()}`;
    if (member === undefined && clearing.has(this)) return null;
    if (typeof member !== "object" || member === null) return member;

    const outer = layouts.get(this);
    const placed = isRoot ? options.layout : Array.isArray(this) ? outer : layoutUnder(outer, key);
    if (Array.isArray(member)) {
      if (!placed) return member;
      // A copy, since the same list may stand in another place too.
      const items = [...(member as unknown[])];
      layouts.set(items, placed);
      return items;
    }
    const layout = placed ?? layoutOf(member);
    const clears = isRoot ? options.clears : options.clears === "nested" && clearing.has(this);
    if (!layout && !clears) return member;
    const copy = renamed(member, layout ?? {});
    if (layout) layouts.set(copy, layout);
    if (clears) clearing.add(copy);
    return copy;
  };
  let text;
  try {
    text = JSON.stringify(value, replace, options.space) as string | undefined;
  } catch (error) {
    if (!(error instanceof TypeError || error instanceof RangeError)) throw error;
    throw unwritable("a value that holds itself, is too deep or has a failing toJSON");
  }
  if (text === undefined) throw unwritable(typeof value);
  return mark ? text.replace(new RegExp(`"${mark}(-?\\d+)"`, "g"), "$1") : text;
}

/** `given` is what `toJSON` made of `original`: `null` of a bad date, and numbers of a `Buffer`. */
function plain(key: string, original: unknown, given: unknown, options: TextOptions): unknown {
  // Many programs give `BigInt` a `toJSON`.
  if (typeof original === "bigint") return original;
  if (typeof given === "number" && !Number.isFinite(given)) throw unwritable(`${given}`, key);
  if (typeof original !== "object") return given;
  if (types.isDate(original)) {
    if (given === null) throw unwritable("an invalid date", key);
    return options.trimsTimes && typeof given === "string" ? given.replace(".000Z", "Z") : given;
  }
  if (types.isAnyArrayBuffer(original)) return Buffer.from(original).toString("base64");
  if (types.isUint8Array(original) || types.isDataView(original)) {
    const { buffer, byteOffset, byteLength } = original;
    return Buffer.from(buffer, byteOffset, byteLength).toString("base64");
  }
  if (given instanceof Map) return Object.fromEntries(given);
  if (given instanceof Set || types.isTypedArray(given)) return [...given];
  if (given instanceof Promise) throw unwritable("a promise", key);
  return given;
}

function unwritable(what: string, key = ""): InvalidError {
  return new InvalidError(`${what}${key && ` under "${key}"`} cannot be written as JSON`);
}
