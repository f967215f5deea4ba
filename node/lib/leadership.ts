import type * as addon from "./native";
import { type Abortable, checked, type ElectionOptions, encode } from "./options";
import { wait } from "./waiting";

/** One term as leader. It keeps the process alive until it is lost or released. */
export class Leadership implements AsyncDisposable {
  private readonly ended = new AbortController();
  private over: Promise<unknown> | undefined;

  private constructor(private readonly native: addon.Leadership) {}

  /** @internal */
  static async win(
    cluster: addon.Cluster,
    lease: string,
    options: ElectionOptions & Abortable,
  ): Promise<Leadership> {
    const { signal, ...rest } = checked(options);
    const native = cluster.leader(lease, encode(rest));
    const leadership = new Leadership(native);
    try {
      await wait(native.won(), signal);
    } catch (error) {
      await leadership.release();
      throw error;
    }
    leadership.over = wait(native.lost()).catch((loss: unknown) => {
      leadership.ended.abort(loss);
    });
    return leadership;
  }

  /** Aborted, with a `NotLeaderError`, when the term is over. The work must then stop. */
  get signal(): AbortSignal {
    return this.ended.signal;
  }

  /** Whether this replica leads at this instant. Check it after anything that blocks. */
  get isLeading(): boolean {
    return this.native.isLeading();
  }

  /** Ends the term, and lets the next leader start at once. */
  async release(): Promise<void> {
    await wait(this.native.release());
    await this.over;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.release();
  }
}
