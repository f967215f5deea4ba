import type { Model } from "./model";
import { type EventFields, native } from "./native";
import { parse } from "./parsing";

interface EventOrigin {
  /** Whether it belongs to the snapshot that starts a subscription. */
  readonly initial: boolean;
  /** Whether a relist found it, so that steps in between may be missing. */
  readonly missed: boolean;
}

/** One step in a watch's history. Folding a subscription's events gives the watch's contents. */
export interface Event<T> extends EventOrigin {
  readonly type: "added" | "modified" | "deleted" | "resync" | "reset";
  /** The object's "namespace/name" or "name". */
  readonly key: string;
  /** The object; for a deletion, its last known state. */
  readonly object: T;
  /** The object before a modification. */
  readonly old: T | undefined;
}

/** With `resets`, the start or the end of a whole listing. */
export interface ResetMark extends EventOrigin {
  readonly type: "reset_start" | "reset_end";
  readonly key: undefined;
  readonly object: undefined;
  readonly old: undefined;
}

/** Few handlers read `old`, so it is parsed only then. */
class Modification {
  readonly type = "modified";
  readonly initial = false;
  #old: unknown;

  static readonly #oldProperty: PropertyDescriptor = {
    enumerable: true,
    get(this: Modification) {
      return typeof this.#old === "string" ? (this.#old = parse(this.#old)) : this.#old;
    },
  };

  constructor(
    readonly key: string,
    readonly object: unknown,
    old: string,
    readonly missed: boolean,
  ) {
    this.#old = old;
    Object.defineProperty(this, "old", Modification.#oldProperty);
  }
}

/**
 * The event as `model` sees it, unless that hides it.
 * @internal
 */
export function eventOf<T>(fields: EventFields, model: Model<T>): Event<T> | undefined {
  const [given, key, text, previous, initial, missed] = fields;
  let event: object | undefined;
  if (key === null || text === null) {
    event = { type: given, key: undefined, object: undefined, old: undefined, initial, missed };
  } else if (model.options.decode) {
    const [before, now] = [previous === null ? [] : model.fit(key, previous), model.fit(key, text)];
    const type = native.restricted(given, before.length > 0, now.length > 0);
    const [object, old] = [[...now, ...before][0], type === "modified" ? before[0] : undefined];
    if (type) event = { type, key, object, old, initial, missed };
  } else if (given === "modified" && previous !== null) {
    event = new Modification(key, parse(text), previous, missed);
  } else {
    event = { type: given, key, object: parse(text), old: undefined, initial, missed };
  }
  return event as Event<T> | undefined;
}
