// The text of what is written to a cluster.

import { type KubernetesObject, toText } from "./json";
import { follow, type Layout, layoutOfKind } from "./renames";

/** An object or a patch. `kind` names what it is written to, which it may not say itself. */
export function bodyText(body: unknown, kind?: string): string {
  const layout = typeof kind === "string" ? layoutOfKind(kind) : undefined;
  if (!layout || !Array.isArray(body)) return toText(body, { layout, trimsTimes: true });
  return `[${body.map((step) => stepText(step, layout)).join()}]`;
}

/** A status, in which `undefined` clears a field. Within a value that is replaced, omitting it does. */
export function statusText(status: unknown, replaces = false): string {
  return toText(status, { trimsTimes: true, clears: replaces ? "top-level" : "nested" });
}

/** The kind that a body says it has, as a name that `resource` would take. */
export function kindIn(body: unknown): string | undefined {
  const { apiVersion, kind } = (body ?? {}) as Partial<KubernetesObject>;
  if (typeof kind !== "string") return undefined;
  return typeof apiVersion === "string" ? `${apiVersion}/${kind}` : kind;
}

/** One operation of a JSON patch, whose `path` says what its `value` is. */
function stepText(step: unknown, root: Layout): string {
  const given = (step ?? {}) as { path?: unknown; from?: unknown };
  if (typeof given.path !== "string") return bodyText(step);
  const [path, layout] = follow(root, given.path);
  const from = typeof given.from === "string" ? follow(root, given.from)[0] : given.from;
  return toText({ ...given, path, from }, { layout: { values: layout }, trimsTimes: true });
}
