import { Closing } from "./closing";
import { immediate, nameOfThrown } from "./functions";
import { log } from "./logger";
import type { Model } from "./model";
import type * as addon from "./native";

/**
 * A live, read-only map from what a function returns to the objects that gave it.
 *
 * Each read first takes in the changes since the last, so it is as current as the watch.
 */
export class Groups<K, T> extends Closing implements Iterable<[K, T[]]> {
  private readonly changes;
  private readonly members = new Map<K, Set<string>>();
  private readonly groupsOf = new Map<string, K[]>();

  /** @internal */
  constructor(
    private readonly watch: addon.Watch,
    private readonly model: Model<T>,
    private readonly classify: (object: T) => K | K[] | null | undefined,
  ) {
    super();
    // Only each object's latest state matters, so events merge at once.
    this.changes = watch.subscribe('{"bufferBytes":0}');
  }

  /** How many groups there are. */
  get size(): number {
    return this.current().size;
  }

  has(group: K): boolean {
    return this.current().has(group);
  }

  /** The group's objects, sorted by key. */
  get(group: K): T[] | undefined {
    const keys = [...(this.current().get(group) ?? [])].sort();
    const rows = keys.flatMap((key) => [this.watch.get(key, null)].filter((row) => row !== null));
    // The cache moves on meanwhile, and an object may have left the group.
    const remaining = this.current().get(group);
    const objects = this.model.fitting(rows.filter(([key]) => remaining?.has(key)));
    return objects.length > 0 ? objects : undefined;
  }

  keys(): K[] {
    return [...this.current().keys()];
  }

  values(): T[][] {
    return this.entries().map(([, objects]) => objects);
  }

  entries(): [K, T[]][] {
    return this.keys().flatMap((group): [K, T[]][] => {
      const objects = this.get(group);
      return objects ? [[group, objects]] : [];
    });
  }

  [Symbol.iterator](): Iterator<[K, T[]]> {
    return this.entries().values();
  }

  /** Stops following the watch, and frees the groups. */
  close(): void {
    this.changes.close();
    this.members.clear();
    this.groupsOf.clear();
  }

  private current(): Map<K, Set<string>> {
    // It throws if the watch has not synced.
    this.watch.count(false);
    for (let fields; (fields = this.changes.take());) {
      const [type, key, text] = fields as [string, string, string, ...unknown[]];
      this.remove(key);
      if (type !== "deleted") this.add(key, text);
    }
    return this.members;
  }

  private remove(key: string): void {
    for (const group of this.groupsOf.get(key) ?? []) {
      this.members.get(group)?.delete(key);
      if (this.members.get(group)?.size === 0) this.members.delete(group);
    }
    this.groupsOf.delete(key);
  }

  private add(key: string, text: string): void {
    try {
      const found = this.model.fit(key, text).flatMap((object) => immediate(this.classify(object)));
      const groups = found.filter((group): group is K => group !== null && group !== undefined);
      this.groupsOf.set(key, groups);
      for (const group of groups) {
        this.members.set(group, (this.members.get(group) ?? new Set<string>()).add(key));
      }
    } catch (error) {
      log("error", `the groupBy function gave ${nameOfThrown(error)} on ${key}, which is left out`);
    }
  }
}
