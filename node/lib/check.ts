// Finds an operator's bugs, by running a scenario once for each fault that it could meet.

import { AssertionError } from "node:assert";

import { Callback, serveAll } from "./calls";
import { Cluster } from "./cluster";
import { callbackOf, FakeCluster, sourcesText } from "./fake";
import { requireFunction } from "./functions";
import { stringify } from "./json";
import { startRelay } from "./logger";
import { type Check, native } from "./native";
import { type Abortable, checked, type CheckOptions, encode } from "./options";
import { wait } from "./waiting";

/** One bug, with the shortest run that shows it. `String` tells all of it. */
export interface Finding {
  readonly kind: string;
  readonly message: string;
  /** The steps, the fault and the writes after it, a line each. */
  readonly trace: string;
  /** The value of the option `replay` that repeats it. */
  readonly replay: string;
  /** How many faults led to it. */
  readonly count: number;
  toString(): string;
}

/** The outcome of `check`. `String` tells every finding. */
export interface Report {
  readonly runs: number;
  readonly findings: readonly Finding[];
  /** How many faults were left when the time budget ran out. */
  readonly untried: number;
  /** Throws an `AssertionError` with the findings, if there are any. */
  raiseIfAny(): void;
  toString(): string;
}

export interface CheckSetup<Outside = undefined> extends CheckOptions, Abortable {
  /** What each run's fake holds at its start, as `FakeCluster.load` takes it. */
  load?: readonly (string | object)[] | undefined;
  /** Called after each write. What it throws is a finding. */
  invariant?: ((fake: FakeCluster, outside: Outside) => unknown) | undefined;
  /**
   * Makes a JSON-like stand-in for a system outside Kubernetes, for each run. It survives the
   * operator's restarts, and is compared too.
   */
  outside?: (() => Outside) | undefined;
}

/** Runs `scenario` against `operate`, once for each fault. No fault touches the cluster `user`. */
export async function check<Outside = undefined>(
  operate: (cluster: Cluster, outside: Outside) => unknown,
  scenario: (fake: FakeCluster, user: Cluster, outside: Outside) => unknown,
  setup: CheckSetup<Outside> = {},
): Promise<Report> {
  const { load = [], invariant, outside, signal, ...options } = checked(setup);
  requireFunction("operate", operate);
  requireFunction("scenario", scenario);
  if (invariant !== undefined) requireFunction("invariant", invariant);
  if (outside !== undefined) requireFunction("outside", outside);

  let made: Outside;
  const fake = () => new FakeCluster(undefined, handle.fake());
  const own = (name: string, run: () => unknown) =>
    callbackOf(name, run, () => handle.logsFailures());
  const operating = own("operate", () => operate(new Cluster(handle.operatorCluster()), made));
  const acting = own("scenario", () => scenario(fake(), new Cluster(handle.userCluster()), made));
  const holding = invariant && own("invariant", () => invariant(fake(), made));
  const reset = outside && callbackOf("outside", () => (made = outside()));
  const describe =
    outside &&
    new Callback(async ({ calls, id }) => {
      calls.answerJson(id, stringify(made));
      return Promise.resolve();
    });
  const handle: Check = native.newCheck(
    sourcesText([load].flat()),
    operating.calls,
    acting.calls,
    holding?.calls,
    reset?.calls,
    describe?.calls,
    encode(options),
  );

  startRelay();
  const stopServing = serveAll(
    [operating, acting, holding, reset, describe].flatMap((it) => it ?? []),
  );
  return reportOf(await wait(handle.run(), signal).finally(stopServing));
}

function reportOf(document: string): Report {
  type Told<T> = T & { text: string };
  const { runs, findings, untried, text } = JSON.parse(document) as Told<
    Pick<Report, "runs" | "untried"> & { findings: Told<Finding>[] }
  >;
  function raiseIfAny(): void {
    if (findings.length === 0) return;
    throw new AssertionError({ message: text, operator: "fail", stackStartFn: raiseIfAny });
  }
  return {
    runs,
    findings: findings.map(({ text, ...finding }) => ({ ...finding, toString: () => text })),
    untried,
    raiseIfAny,
    toString: () => text,
  };
}
