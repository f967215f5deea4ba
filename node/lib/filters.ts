// Applies the user's `when` and `map` functions to what the core sends.

import { Callback } from "./calls";
import { InvalidError } from "./errors";
import { type Event, eventOf } from "./events";
import { requireFunction } from "./functions";
import { log } from "./logger";
import type { Model } from "./model";
import { giveWay, turnIsOver } from "./waiting";

export interface FilterOptions<T> {
  /** Says which events count. One that it throws on does. */
  when?: ((event: Event<T>) => unknown) | undefined;
}

/** A key, a name in the mapped object's namespace, or an object that has them. */
export type Key = string | { metadata?: { name?: string; namespace?: string } };
export type Keys = Key | Iterable<Key | null | undefined> | null | undefined;

/** @internal */
export function keyOf(found: Key): string {
  if (typeof found === "string") return found;
  const { name, namespace } = (found as Exclude<Key, string> | undefined)?.metadata ?? {};
  if (name === undefined) throw new InvalidError("a key must be text, or an object with a name");
  return namespace ? `${namespace}/${name}` : name;
}

/** @internal */
export function filter<T>(when: FilterOptions<T>["when"], model: Model<T>): Callback | undefined {
  if (when === undefined) return undefined;
  requireFunction("when", when);
  return new Callback(async ({ calls, id, events }) => {
    const verdicts = await each(events, async (fields) => {
      const event = eventOf(fields, model);
      try {
        return event !== undefined && Boolean(await when(event));
      } catch (error) {
        log("error", `\`when\` failed on ${String(event?.key)}, which passes`, error);
        return true;
      }
    });
    calls.answerVerdicts(id, verdicts);
  });
}

/** @internal */
export function mapper<T>(
  map: ((object: T) => Keys | Promise<Keys>) | undefined,
  model: Model<T>,
): Callback | undefined {
  if (map === undefined) return undefined;
  requireFunction("map", map);
  return new Callback(async ({ calls, id, objects }) => {
    const keys = await each(objects, async ([key, text]) => {
      try {
        const [found] = await Promise.all(
          model.fit(key, text).map((it) => Promise.resolve(map(it))),
        );
        const many = typeof found === "object" && found !== null && Symbol.iterator in found;
        return (many ? [...found] : [found]).flatMap((it) => (it ? [keyOf(it)] : []));
      } catch (error) {
        log("error", `\`map\` failed on ${key}, which reconciles nothing`, error);
        return [];
      }
    });
    calls.answerKeys(id, keys);
  });
}

async function each<In, Out>(items: In[], answer: (item: In) => Promise<Out>): Promise<Out[]> {
  const answers = [];
  for (const item of items) {
    if (turnIsOver()) await giveWay();
    answers.push(await answer(item));
  }
  return answers;
}
