// A model is a plain object, so only the function that made it can show which fields it lacks.

import { bodyText } from "./bodies";
import { immediate } from "./functions";
import type * as addon from "./native";
import { parse } from "./parsing";

type Decode = (object: never) => unknown;

/** A model may outlive its watch, so this many functions are held after nothing else does. */
const HELD = 256;

/**
 * The `decode` functions of one cluster's watches and resources, by kind name.
 * @internal
 */
export class Decoders {
  private readonly byKind = new Map<string, Set<WeakRef<Decode>>>();
  private readonly references = new WeakMap<Decode, WeakRef<Decode>>();
  /** Oldest first. */
  private readonly held = new Set<Decode>();
  private readonly collected = new FinalizationRegistry<WeakRef<Decode>>((reference) => {
    for (const [kind, references] of this.byKind) {
      if (references.delete(reference) && references.size === 0) this.byKind.delete(kind);
    }
  });

  add(kind: string, decode: Decode): void {
    let reference = this.references.get(decode);
    if (!reference) {
      reference = new WeakRef(decode);
      this.references.set(decode, reference);
      this.collected.register(decode, reference);
    }
    this.byKind.set(kind, (this.byKind.get(kind) ?? new Set<WeakRef<Decode>>()).add(reference));

    this.held.delete(decode);
    this.held.add(decode);
    const [oldest] = this.held;
    if (oldest && this.held.size > HELD) this.held.delete(oldest);
  }

  /** Those for the kind of `resource`, under any of its names. */
  of(resource: addon.Resource): Decode[] {
    const named = [...this.byKind].filter(([kind]) => resource.isKind(kind));
    return named.flatMap(([, references]) => [...references].flatMap((it) => it.deref() ?? []));
  }
}

/**
 * What each function makes of a stored object, as JSON. One that makes no object of it gives "{}".
 * @internal
 */
export function knownsOf(decoders: Decode[], stored: string, kind: string): string[] {
  const knowns = decoders.map((decode) => {
    try {
      const text = bodyText(immediate(decode(parse(stored) as never)), kind);
      return text.startsWith("{") ? text : "{}";
    } catch {
      return "{}";
    }
  });
  return [...new Set(knowns)];
}
