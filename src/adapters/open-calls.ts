import type { ToolEvent } from '../model/event.js';

/** A log of calls that never end must not fill the memory. */
const MAX_OPEN_CALLS = 10_000;

/** The calls that have no result yet. A result names its call by id alone, and a denial needs the call's input. */
export class OpenCalls {
  private readonly calls = new Map<string, ToolEvent>();

  add(call: ToolEvent): void {
    if (this.calls.size < MAX_OPEN_CALLS) this.calls.set(call.id, call);
  }

  get(id: string): ToolEvent | undefined {
    return this.calls.get(id);
  }

  /** Gives the call, and forgets it. */
  close(id: string): ToolEvent | undefined {
    const call = this.calls.get(id);
    this.calls.delete(id);
    return call;
  }
}
