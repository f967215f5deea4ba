import { randomUUID } from "node:crypto";

import { InvalidError } from "./errors";

/** `T` as it is in JSON: its dates are strings. */
export type Plain<T> = 0 extends 1 & T
  ? T
  : T extends Date
    ? string
    : T extends object
      ? { [K in keyof T]: Plain<T[K]> }
      : T;

/** What can be written as a `T`: its dates may be either. */
export type Body<T> = T | Plain<T>;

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
 * A `Map` is an object and a `Set` an array. What JSON would turn into `null`, such as `NaN`, is an
 * error, because `null` in a patch removes a field.
 */
export function stringify(value: unknown, space?: string | number): string {
  let mark: string | undefined;
  const plain = function (this: Record<string, unknown>, key: string, given: unknown): unknown {
    // `toJSON` has run: it makes `null` of a bad date, and many programs give one to `BigInt`.
    const original = this[key];
    const member = typeof original === "bigint" ? original : given;
    if (member === null && original instanceof Date) throw unwritable("an invalid date", key);
    if (typeof member === "bigint") return `${(mark ??= randomUUID())}${member.toString()}`;
    if (member instanceof Map) return Object.fromEntries(member);
    if (member instanceof Set) return [...member];
    if (member instanceof Promise) throw unwritable("a promise", key);
    if (typeof member === "number" && !Number.isFinite(member)) throw unwritable(`${member}`, key);
    return member;
  };
  let text;
  try {
    text = JSON.stringify(value, plain, space) as string | undefined;
  } catch (error) {
    if (!(error instanceof TypeError || error instanceof RangeError)) throw error;
    throw unwritable("a value that holds itself, is too deep or has a failing toJSON");
  }
  if (text === undefined) throw unwritable(typeof value);
  return mark ? text.replace(new RegExp(`"${mark}(-?\\d+)"`, "g"), "$1") : text;
}

function unwritable(what: string, key = ""): InvalidError {
  return new InvalidError(`${what}${key && ` under "${key}"`} cannot be written as JSON`);
}
