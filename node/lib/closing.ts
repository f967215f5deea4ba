/** A handle that `using` and `await using` close. Closing twice is harmless. */
export abstract class Closing implements Disposable, AsyncDisposable {
  abstract close(): void | Promise<void>;

  [Symbol.dispose](): void {
    void this.close();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.close();
  }
}
