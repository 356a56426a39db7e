const HEAD_START_MS = 3000;

/**
 * An agent's first task in a group starts alone, until the model answers it or it ends. So one task finds an expired
 * login, or refreshes it, in place of all at once.
 */
export class HeadStarts {
  private readonly waits = new Map<string, Promise<void>>();
  private readonly leaders = new Map<object, () => void>();

  /** Returns at once for the first `runner`, who must call `end`. */
  async pass(agent: string, runner: object): Promise<void> {
    const wait = this.waits.get(agent);
    if (wait) return wait;
    const { promise, resolve } = Promise.withResolvers<void>();
    this.waits.set(agent, promise);
    this.leaders.set(runner, resolve);
    setTimeout(resolve, HEAD_START_MS).unref();
  }

  /** The agent's next task gets a head start too. */
  renew(agent: string): void {
    this.waits.delete(agent);
  }

  end(runner: object): void {
    this.leaders.get(runner)?.();
    this.leaders.delete(runner);
  }
}
