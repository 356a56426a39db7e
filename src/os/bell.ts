import { type FSWatcher, watch } from 'node:fs';

/** Linux lets a user have 128 watching processes by default; the others poll. */
const POLL_WITHOUT_EVENTS_MS = 100;

/** Lets a loop sleep until a folder changes, someone rings, or a slow poll is due. */
export class Bell {
  private readonly watchers = new Map<string, FSWatcher | undefined>();
  private hasRung = false;
  private wake?: () => void;

  readonly ring = (): void => {
    this.hasRung = true;
    this.wake?.();
  };

  /** Watches exactly these folders from now on. A new one rings, as it may have changed since the last look. */
  watch(folders: string[]): void {
    const wanted = new Set(folders);
    for (const [folder, watcher] of this.watchers) {
      if (wanted.delete(folder)) continue;
      watcher?.close();
      this.watchers.delete(folder);
    }
    for (const folder of wanted) {
      this.watchers.set(folder, this.tryToWatch(folder));
      this.ring();
    }
  }

  async sleep(pollMs: number): Promise<void> {
    const isDeaf = [...this.watchers.values()].includes(undefined);
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      // Always through the event loop, so that a busy caller cannot starve signals and timers.
      this.wake = () => setImmediate(resolve);
      if (this.hasRung) this.wake();
      else timer = setTimeout(resolve, isDeaf ? Math.min(pollMs, POLL_WITHOUT_EVENTS_MS) : pollMs);
    });
    clearTimeout(timer);
    this.wake = undefined;
    this.hasRung = false;
  }

  close(): void {
    this.watch([]);
  }

  private tryToWatch(folder: string): FSWatcher | undefined {
    try {
      return watch(folder, { persistent: false }, this.ring).on('error', this.ring);
    } catch {
      return undefined;
    }
  }
}
