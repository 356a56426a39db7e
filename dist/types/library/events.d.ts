import type { LogEvent } from '../api/replies.js';
import { LOGS_OPTIONS } from '../model/verb-options.js';
import type { Ids, Options } from './options.js';
export type EventsOptions = Options<typeof LOGS_OPTIONS>;
/** A task's events from its start to its end, or to now with `follow: false`. `raw` gives the CLI's own lines. */
export declare function events(ids: Ids, options: EventsOptions & ({
    raw: true;
} | {
    stderr: true;
})): AsyncGenerator<string>;
export declare function events(ids: Ids, options?: EventsOptions & {
    raw?: false;
    stderr?: false;
}): AsyncGenerator<LogEvent>;
export declare function events(ids: Ids, options?: EventsOptions): AsyncGenerator<LogEvent | string>;
