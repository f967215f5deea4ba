// Written by `make bindings` from the declarations in core/src. Do not edit.

import { bodyText, kindIn } from "./bodies";
import type { KubernetesObject } from "./json";
import type * as types from "./options";

// prettier-ignore
export abstract class ContextCalls {
  /** @internal */
  protected abstract call<R>(method: string, args: () => string[], options: types.Abortable): Promise<R>;

  /**
   * A forced server-side apply under the controller's name, with the primary as owner. It is a
   * conflict if the object exists and is not the primary's child, but see the option `adopt`.
   */
  apply<R = KubernetesObject>(body: object, options: types.ContextApplyOptions = {}): Promise<R> {
    return this.call("apply", () => [bodyText(body, kindIn(body))], options);
  }

  /** Makes an object, with the primary as owner. */
  create<R = KubernetesObject>(body: object, options: types.ContextCreateOptions = {}): Promise<R> {
    return this.call("create", () => [bodyText(body, kindIn(body))], options);
  }
}
