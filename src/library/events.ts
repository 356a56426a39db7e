import type { LogEvent } from '../api/replies.js';
import { idsOf, LOGS_OPTIONS } from '../model/verb-options.js';
import { readCall, refuse } from './call.js';
import type { Ids, Options } from './options.js';

export type EventsOptions = Options<typeof LOGS_OPTIONS>;

/** A task's events from its start to its end, or to now with `follow: false`. `raw` gives the CLI's own lines. */
export function events(ids: Ids, options: EventsOptions & ({ raw: true } | { stderr: true })): AsyncGenerator<string>;
export function events(ids: Ids, options?: EventsOptions & { raw?: false; stderr?: false }): AsyncGenerator<LogEvent>;
export function events(ids: Ids, options?: EventsOptions): AsyncGenerator<LogEvent | string>;
export async function* events(ids: Ids, given?: EventsOptions): AsyncGenerator<LogEvent | string> {
  const { options, signal, ...call } = readCall(LOGS_OPTIONS, ids, given);
  signal?.throwIfAborted();
  const { logs } = await import('../api/logs.js');
  const left = new AbortController();
  const stop = AbortSignal.any([left.signal, ...(signal ? [signal] : [])]);
  // The stream holds the reading back until the last batch has been taken.
  const { readable, writable } = new TransformStream<string[], string[]>();
  const writer = writable.getWriter();
  logs(idsOf(call.ids, options), { follow: true, ...options }, (lines) => writer.write(lines), stop)
    .then(() => writer.close())
    .catch((error) => writer.abort(error))
    .catch(() => {});
  try {
    for await (const lines of readable) {
      for (const line of lines) {
        if (signal?.aborted) return;
        yield options.raw || options.stderr ? line : JSON.parse(line);
      }
    }
  } catch (error) {
    await refuse(error);
  } finally {
    left.abort();
  }
}
