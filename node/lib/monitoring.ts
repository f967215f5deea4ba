import { Callback } from "./calls";
import { InvalidError } from "./errors";
import { requireFunction } from "./functions";
import { type Monitoring as NativeMonitoring, native } from "./native";
import { encode, type MonitoringOptions } from "./options";

/**
 * Your own readiness checks and metrics, which `cluster.run` adds to the endpoints of `serve`.
 *
 * A function's `signal` is aborted when its time is up. It is not called again while it runs.
 */
export class Monitoring {
  /** @internal */
  readonly native: NativeMonitoring;
  /** @internal */
  readonly callbacks: Callback[] = [];

  constructor(options: MonitoringOptions = {}) {
    this.native = native.newMonitoring(encode(options));
  }

  /**
   * Adds a check, which passes by returning something truthy, or `undefined`.
   *
   * Anything else, an exception or a time-out fails /readyz with `name`.
   */
  readiness(name: string, check: (call: { signal: AbortSignal }) => unknown): this {
    requireFunction("check", check);
    const callback = new Callback(async ({ calls, id, cancellation: { signal } }) => {
      const result = await check({ signal });
      calls.answerVerdicts(id, [result === undefined || Boolean(result)]);
    });
    this.native.addCheck(name, callback.calls);
    this.callbacks.push(callback);
    return this;
  }

  /**
   * Adds to /metrics what `render` gives, as prom-client's `register.metrics()` does.
   *
   * If it fails or runs out of time, the rest is served without it.
   */
  metrics(render: (call: { signal: AbortSignal }) => string | Promise<string>): this {
    requireFunction("render", render);
    const callback = new Callback(async ({ calls, id, cancellation: { signal } }) => {
      const text: unknown = await render({ signal });
      if (typeof text !== "string") throw new InvalidError(`it returned ${typeof text}, not text`);
      calls.answerText(id, text);
    });
    this.native.addMetrics(callback.calls);
    this.callbacks.push(callback);
    return this;
  }
}
