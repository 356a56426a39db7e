import * as z from 'zod/mini';
import { duration, matching, text, texts } from '../model/option.js';
import { described, field, MAPPING, scalar } from './shape.js';

const HOOK_EVENTS = ['before', 'started', 'completed', 'failed', 'held'] as const;

export type HookEvent = (typeof HOOK_EVENTS)[number];

/** A list, or one text with commas. */
function words(given: unknown): string[] | undefined {
  return texts('', 1)
    .parse(given)
    ?.flatMap((list) => list.split(','))
    .map((word) => word.trim().toLowerCase());
}

const events = field({
  description: 'When it is called',
  expects: `one or more of ${HOOK_EVENTS.join(', ')}`,
  json: { anyOf: [{ enum: HOOK_EVENTS }, { type: 'array', items: { enum: HOOK_EVENTS } }] },
  parse: (given) =>
    words(given)?.every((word) => HOOK_EVENTS.includes(word as HookEvent)) ? (words(given) as HookEvent[]) : undefined,
});
const address = matching(
  'url',
  /^(https?:\/\/[^\s@/]+(\/\S*)?|\$\{\w+\}\S*)$/,
  'an http or https URL with no login in it',
);

export const hookSchema = z
  .strictObject(
    {
      on: z.optional(events),
      agent: z.optional(field({ ...texts('name'), description: 'Only for these agents', parse: words })),
      run: z.optional(
        field({ ...text('command'), description: 'A shell line, which gets the event as JSON on stdin' }),
      ),
      url: z.optional(field({ ...address, description: 'The event is posted here as JSON' })),
      headers: described(z.optional(z.record(z.string(), scalar, 'takes lines of `Name: value`')), 'For `url`'),
      telegram: described(
        z.optional(z.strictObject({ token: scalar, chat_id: scalar, api_url: z.optional(scalar) }, MAPPING)),
        'A bot writes to this chat',
      ),
      timeout: z.optional(field({ ...duration, description: 'It is given up after this (default: 30s)' })),
    },
    MAPPING,
  )
  .check(
    z.refine(({ on }) => on !== undefined, 'needs `on`'),
    z.refine(
      ({ run, url, telegram }) => [run, url, telegram].filter(Boolean).length === 1,
      'needs one of `run`, `url` and `telegram`',
    ),
    z.refine(({ on, telegram }) => !(telegram && on?.includes('before')), 'cannot ask Telegram `before`'),
  );

export type Hook = z.infer<typeof hookSchema>;
