import * as z from 'zod/mini';
import { duration, matching, onOff, text, texts, wholeNumber } from '../model/option.js';
import { DEFAULTABLE_OPTIONS, GROUP_OPTIONS, RUN_OPTIONS, SPREAD_OPTIONS } from '../model/options.js';
import { field, fields, MAPPING, variables } from './shape.js';

/** It starts the ids of the entry's tasks. */
export const ENTRY_NAME = /^[A-Za-z0-9][\w.-]{0,47}$/;

/** GitHub's list of issues splits its `labels` at commas. */
const label = matching('label', /^[^,]{1,50}$/, 'a label of up to 50 characters, with no comma');

const sourceSchema = z
  .strictObject(
    fields({
      folder: { ...text('dir'), description: 'Holds todo, in-progress, done and blocked' },
      github: { ...text('owner/name'), description: 'The repository whose issues are the items' },
      label: { ...label, description: 'Open issues with this label' },
    }),
    'takes `folder`, or `github` and `label`',
  )
  .check(
    z.refine(
      ({ folder, github, label }) => (folder ? !github && !label : github && label),
      'takes `folder`, or `github` and `label`',
    ),
  );

/** The keys of an entry that are no options of `run`. */
export const ENTRY_OPTIONS = {
  every: { ...duration, description: 'The time between rounds' },
  cron: { ...text('pattern'), description: 'When the rounds are, in local time' },
  max_per_round: { ...wholeNumber(1), description: 'How many items a round takes (default: 20)' },
  prompt: { ...text('text'), description: 'The task. {item} stands for the item, which otherwise goes last' },
  next: { ...text('label|folder'), description: 'Where an item goes that has completed' },
  memory: { ...wholeNumber(0), description: 'How many of its last runs are summed up in the prompt (default: 5)' },
  paused: { ...onOff, description: 'It takes no new items' },
};

const { plan, prompt_file } = RUN_OPTIONS;

export const entrySchema = z
  .strictObject(
    {
      source: z.optional(sourceSchema),
      ...fields({ ...ENTRY_OPTIONS, ...DEFAULTABLE_OPTIONS, ...SPREAD_OPTIONS, ...GROUP_OPTIONS, plan, prompt_file }),
      agent: z.optional(
        field({ ...SPREAD_OPTIONS.agent, json: texts('').json, parse: (given) => texts('').parse(given)?.join() }),
      ),
      env: variables,
    },
    MAPPING,
  )
  .check(
    z.refine(({ every, cron }) => every === undefined || !cron, 'has both `every` and `cron`'),
    z.refine(
      ({ source, prompt, prompt_file, plan }) => source || prompt || prompt_file || plan,
      'needs a `source` or a `prompt`',
    ),
    z.refine(
      ({ prompt, prompt_file, plan }) => [prompt, prompt_file, plan].filter(Boolean).length < 2,
      'takes only one of `prompt`, `prompt_file` and `plan`',
    ),
    z.refine(
      ({ source, plan, each, each_line }) => !(source && (plan || each || each_line)),
      'has a `source`, and so can have no `plan`, `each` or `each_line`',
    ),
    z.refine(({ source, next }) => source || !next, 'has a `next` and no `source`'),
  );

export type BoardEntry = z.infer<typeof entrySchema>;
