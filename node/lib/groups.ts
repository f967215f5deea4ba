import { Closing } from "./closing";
import { ClosedError } from "./errors";
import { immediate, nameOfThrown } from "./functions";
import { log } from "./logger";
import type { Model } from "./model";
import type * as addon from "./native";
import type { Abortable } from "./options";
import { receive } from "./waiting";

/**
 * A live, read-only map from what a function returns to the objects that gave it.
 *
 * Each read first takes in the changes since the last, so it is as current as the watch.
 */
export class Groups<K, T> extends Closing implements Iterable<[K, T[]]> {
  private readonly numbers = new Map<K, number>();
  private readonly groups = new Map<number, K>();
  private lastNumber = 0;

  /** @internal */
  constructor(
    private readonly native: addon.Groups,
    private readonly model: Model<T>,
    private readonly classify: (object: T) => K | K[] | null | undefined,
  ) {
    super();
  }

  /** How many groups there are. */
  get size(): number {
    return this.current().count();
  }

  has(group: K): boolean {
    return this.current().has(this.numbers.get(group) ?? 0);
  }

  /** The group's objects, sorted by key. */
  get(group: K): T[] | undefined {
    const objects = this.model.fitting(this.current().members(this.numbers.get(group) ?? 0));
    return objects.length > 0 ? objects : undefined;
  }

  keys(): K[] {
    const numbers = this.current().all();
    return numbers.map((number) => this.groups.get(number) as K);
  }

  values(): T[][] {
    return this.entries().map(([, objects]) => objects);
  }

  entries(): [K, T[]][] {
    return this.current().all().map(this.entry);
  }

  [Symbol.iterator](): Iterator<[K, T[]]> {
    return this.entries().values();
  }

  /**
   * Each group with its objects, and again whenever those change; with none, it is gone.
   *
   * Changes that you have yet to read merge. It ends when the groups or their watch are closed.
   */
  async *changes(options: Abortable = {}): AsyncGenerator<[K, T[]], void, undefined> {
    const changes = this.native.follow();
    const take = () => (this.current(false), changes.take());
    const mailbox = { ready: changes.ready.bind(changes), take };
    try {
      for (;;) yield await receive(mailbox, this.entry, options);
    } catch (error) {
      if (!(error instanceof ClosedError)) throw error;
    } finally {
      changes.close();
    }
  }

  /** Stops following the watch, and frees the groups. */
  close(): void {
    this.native.close();
    this.numbers.clear();
    this.groups.clear();
  }

  private readonly entry = (number: number): [K, T[]] => [
    this.groups.get(number) as K,
    this.model.fitting(this.native.members(number)),
  ];

  private current(isRead = true): addon.Groups {
    for (let rows; (rows = this.native.changed(isRead)).length > 0;) {
      this.native.assign(rows.map((row) => this.numbersOf(...row)));
    }
    for (const number of this.native.unused()) {
      this.numbers.delete(this.groups.get(number) as K);
      this.groups.delete(number);
    }
    return this.native;
  }

  private numbersOf(key: string, text: string): number[] {
    try {
      const found = this.model.fit(key, text).flatMap((object) => immediate(this.classify(object)));
      const groups = found.filter((group): group is K => group !== null && group !== undefined);
      return groups.map((group) => {
        const number = this.numbers.get(group) ?? ++this.lastNumber;
        this.numbers.set(group, number);
        this.groups.set(number, group);
        return number;
      });
    } catch (error) {
      log("error", `the groupBy function gave ${nameOfThrown(error)} on ${key}, which is left out`);
      return [];
    }
  }
}
