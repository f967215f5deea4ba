// Tells apart the forms of `ctx.patch` and `ctx.delete`.

import type { KubernetesObject } from "./json";
import type { PatchOptions } from "./options";

/** What a write goes to: a kind and a name, an object, or neither. */
export interface Address {
  kind?: string;
  name?: string;
  target?: unknown;
}

/** Each option of a patch, and whether an object might have a top-level field of that name. */
const MAY_BE_FIELD: Record<keyof PatchOptions, boolean> = {
  namespace: true,
  subresource: true,
  type: true,
  dryRun: false,
  fieldManager: false,
  fieldValidation: false,
  signal: false,
};

const PATCH_TYPES: unknown[] = [undefined, "merge", "json", "strategic"];

/** What the first one or two arguments name, and the other arguments. */
export function addressed(args: unknown[]): [Address, unknown[]] {
  const [first, second] = args;
  if (typeof first === "string" && typeof second === "string") {
    return [{ kind: first, name: second }, args.slice(2)];
  }
  return [{ target: first ?? null }, args.slice(1)];
}

/** As `addressed`, but the patch may come first. */
export function patchArguments(args: unknown[]): [Address, unknown[]] {
  const [first, second] = args;
  const patchIsFirst = args.length < 2 || (args.length === 2 && areOptions(first, second));
  return patchIsFirst ? [{}, args] : addressed(args);
}

/** Whether two arguments are a patch and its options, and not an object and its patch. */
function areOptions(first: unknown, second: unknown): boolean {
  if (typeof first !== "object" || first === null) return false;
  const { kind, metadata } = first as Partial<KubernetesObject>;
  // What names no object can only be a patch.
  if (metadata?.name === undefined) return true;
  const wasRead = metadata.uid !== undefined && metadata.resourceVersion !== undefined;
  if (second === undefined) return !wasRead;
  if (typeof second !== "object" || second === null || Array.isArray(second)) return false;

  const names = Object.keys(second) as (keyof PatchOptions)[];
  if (!names.every((name) => Object.hasOwn(MAY_BE_FIELD, name))) return false;
  if (!PATCH_TYPES.includes((second as PatchOptions).type)) return false;
  if (wasRead) return names.some((name) => !MAY_BE_FIELD[name]);
  return names.length > 0 || kind === undefined;
}
