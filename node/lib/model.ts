import { InvalidError } from "./errors";
import { immediate, nameOfThrown, requireFunction, requirePlainFunction } from "./functions";
import type { KubernetesObject } from "./json";
import { log } from "./logger";
import type * as addon from "./native";
import { parse } from "./parsing";

/** Reads the objects of a watch as a model of yours. */
export interface DecodeOptions<T, Raw = KubernetesObject> {
  /** Returns the model or throws, as a zod schema's `parse` does. It runs on every read. */
  decode: (object: Raw) => T;
  /** Hears once of each object that does not fit, and is therefore left out of the watch. */
  onInvalid?: (object: Raw, error: InvalidError) => unknown;
}

/** @internal */
export type AnyDecodeOptions<T> = Partial<DecodeOptions<T, never>>;

/**
 * Turns the text of a watch's objects into values. No two readers share one.
 * @internal
 */
export class Model<T> {
  constructor(
    private readonly watch: addon.Watch,
    readonly options: AnyDecodeOptions<T>,
  ) {}

  /** Separates the options of a model from those of the core. */
  static split<T, O extends object>(
    options: O & AnyDecodeOptions<T>,
  ): [AnyDecodeOptions<T>, object] {
    const { decode, onInvalid, ...rest } = options;
    if (decode !== undefined) requirePlainFunction("decode", decode);
    if (onInvalid !== undefined) requireFunction("onInvalid", onInvalid);
    return [{ decode, onInvalid }, rest];
  }

  /** The value in an array, which is empty if the object does not fit. */
  fit(key: string, text: string): [T] | [] {
    const { decode } = this.options;
    if (!decode) return [parse(text) as T];
    try {
      return [immediate(decode(parse(text) as never))];
    } catch (thrown) {
      if (this.watch.reportMisfit([key, text])) void this.report(key, text, thrown);
      return [];
    }
  }

  /** Those that fit, of the whole read that this batch begins. */
  fitting([first, rest]: addon.Batch): T[] {
    const values: T[] = [];
    for (let rows = first; rows.length > 0; rows = rest?.take() ?? []) {
      for (const [key, text] of rows) values.push(...this.fit(key, text));
    }
    return values;
  }

  private async report(key: string, text: string, thrown: unknown): Promise<void> {
    const error = new InvalidError(`${key} does not fit the model: ${causeOf(thrown)}`);
    if (!this.options.onInvalid) {
      log("warn", `${error.message}; it is left out of the watch`);
      return;
    }
    // Not enumerable, so that logging the error does not show what the original may quote.
    Object.defineProperty(error, "original", { value: thrown });
    try {
      await this.options.onInvalid(parse(text) as never, error);
    } catch (failure) {
      log("error", `onInvalid for ${key} failed`, failure);
    }
  }
}

/**
 * What went wrong, without the exception's own text, which may quote a Secret.
 * @internal
 */
export function causeOf(thrown: unknown): string {
  try {
    const { issues } = thrown as { issues: Issue[] };
    return issues.slice(0, 3).map(issueText).join("; ");
  } catch {
    return `decode gave ${nameOfThrown(thrown)}`;
  }
}

/** As Standard Schema has it, with zod's `code`. Its `message` may quote the value. */
interface Issue {
  path?: (PropertyKey | { key: PropertyKey })[];
  code?: string;
}

function issueText({ path = [], code = "invalid" }: Issue): string {
  const field = path.map((step) => String(typeof step === "object" ? step.key : step)).join(".");
  return `${field || "the object"}: ${code}`;
}
