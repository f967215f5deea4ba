// Makes values of the addon's text. Most of a pod is never read, so its long fields wait until then.

import { randomUUID } from "node:crypto";
import { inspect } from "node:util";

type Holder = Record<string, unknown> & { [DEFERRED]?: Record<string, unknown> };

/** A hidden property with each deferred field: its text, or its value in an array once parsed. */
const DEFERRED = Symbol("deferred");

const ACCESSORS = {
  managedFields: accessor("managedFields"),
  spec: accessor("spec"),
  status: accessor("status"),
};

/** Without it, `console.log` would show a getter in place of a field. */
const INSPECTION = {
  value(this: Holder): Holder {
    return { ...this };
  },
};

/** See `text.rs` and `integers.rs` for the forms that `text` may have. */
export function parse(text: string): unknown {
  const [rest, managedFields, spec, status] = text.split("\0") as [string, ...string[]];
  const body = JSON.parse(rest) as Holder | [mark: string, body: Holder];
  if (Array.isArray(body)) return withBigInts(...body);
  if (managedFields) defer(body.metadata as Holder, { managedFields });
  if (spec || status) defer(body, { spec, status });
  return body;
}

/** A JSON array that the addon has not prepared, with each integer exact. */
export function parseList(text: string): unknown[] {
  const mark = randomUUID();
  const marked = text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g, (token) =>
    /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${mark}${token}"` : token,
  );
  return withBigInts(mark, { items: JSON.parse(marked) }).items as unknown[];
}

function defer(holder: Holder, texts: { [Name in keyof typeof ACCESSORS]?: string }): void {
  let name: keyof typeof ACCESSORS;
  for (name in texts) if (texts[name]) Object.defineProperty(holder, name, ACCESSORS[name]);
  Object.defineProperty(holder, DEFERRED, { value: texts });
  Object.defineProperty(holder, inspect.custom, INSPECTION);
}

/** One pair of functions serves all objects: a closure for each would burden the old generation. */
function accessor(name: string): PropertyDescriptor {
  // A frozen or sealed object keeps its accessor, so the value stays in the hidden property too.
  function settle(holder: Holder, value: unknown): unknown {
    (holder[DEFERRED] as Holder)[name] = [value];
    Reflect.defineProperty(holder, name, { value, writable: true });
    return value;
  }
  return {
    get(this: Holder): unknown {
      const kept = this[DEFERRED]?.[name] as string | [unknown];
      return typeof kept === "string" ? settle(this, JSON.parse(kept)) : kept[0];
    },
    set(this: Holder, value: unknown): void {
      if (Object.isFrozen(this)) throw new TypeError(`cannot assign to ${name} of a frozen object`);
      settle(this, value);
    },
  };
}

function withBigInts(mark: string, body: Holder): Holder {
  const holders = [body];
  for (const holder of holders) {
    for (const [key, member] of Object.entries(holder)) {
      if (typeof member === "string" && member.startsWith(mark)) {
        holder[key] = BigInt(member.slice(mark.length));
      } else if (typeof member === "object" && member !== null) {
        holders.push(member as Holder);
      }
    }
  }
  return body;
}
