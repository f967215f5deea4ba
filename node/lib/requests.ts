import type { Operation } from "./native";
import { type Abortable, checked, encode } from "./options";
import { parse } from "./parsing";
import { wait } from "./waiting";

/** The objects that a request returns. `start` gets the options that are the core's. */
export async function request<T>(
  options: Abortable,
  start: (options: string) => Operation,
): Promise<T[]> {
  const { signal, ...rest } = checked(options);
  return (await wait(start(encode(rest)), signal)).map(([, text]) => parse(text) as T);
}

/** As `request`, for one object. `T` includes `undefined` if there may be none. */
export async function requestOne<T>(
  options: Abortable,
  start: (options: string) => Operation,
): Promise<T> {
  return (await request<T>(options, start))[0] as T;
}
