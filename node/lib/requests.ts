import type { Maybe, Operation, Row } from "./native";
import { type Abortable, checked, encode } from "./options";
import { parse } from "./parsing";
import { wait } from "./waiting";

/** What a request returns. `start` gets the options that are the core's. */
export function request<T>(options: Abortable, start: (rest: string) => Operation<T>): Promise<T> {
  const { signal, ...rest } = checked(options);
  return wait(start(encode(rest)), signal);
}

export function objectIn(row: Maybe<Row>): unknown {
  return row ? parse(row[1]) : undefined;
}
