import { once } from 'node:events';
import * as z from 'zod/mini';
import { isAmong, loadEntries } from '../../api/entry.js';
import { logs } from '../../api/logs.js';
import { result } from '../../api/result.js';
import { selectIds } from '../../api/select.js';
import { promptOf } from '../../engine/prompt.js';
import { matching, onOff, text, wholeNumber } from '../../model/option.js';
import { cut } from '../../model/text.js';
import { iso } from '../../model/time.js';
import { LOGS_OPTIONS, RESULT_OPTIONS } from '../../model/verb-options.js';
import { bestEffort } from '../../os/files.js';
import { newestOf } from '../newest.js';
import { type Route, route } from '../route.js';
import { objectWith, ROWS, TASK, TASK_OR_GROUP } from '../schemas.js';
import type { Detail, Happening, Row } from '../shapes.js';
import { maskedFor, placeOf, runOf } from '../summary.js';

const USUAL_LIMIT = 100;
const PROMPT_CHARS = 100_000;

const STATUSES = TASK.shape.status.options;
const STATUS_LIST = new RegExp(`^(${STATUSES.join('|')})(,(${STATUSES.join('|')}))*$`);
const statusList = matching('a,b', STATUS_LIST, `one or more of ${STATUSES.join(', ')}`);

const FILTERS = {
  project: { ...text('dir'), description: 'Only the project in this folder' },
  agent: { ...text('name'), description: 'Only these agents, with commas' },
  q: { ...text('words'), description: 'Only what has all these words' },
  limit: { ...wholeNumber(1), description: 'How many (default: 100)' },
  offset: { ...wholeNumber(0), description: 'How many to skip' },
};

function isIn(row: Row, { project, agent }: { project?: string; agent?: string }): boolean {
  return (!project || row.project === project) && (!agent || isAmong(agent, row.agent));
}

function matcher(q = ''): (...texts: (string | undefined)[]) => boolean {
  const words = q.toLowerCase().split(/\s+/).filter(Boolean);
  return (...texts) => {
    const all = words.length > 0 ? texts.join(' ').toLowerCase() : '';
    return words.every((word) => all.includes(word));
  };
}

export const TASK_ROUTES: Route[] = [
  route({
    method: 'get',
    path: '/api/tasks',
    summary: 'The tasks of all projects: unfinished ones, then the newest. X-Total-Count says how many match',
    query: {
      ...FILTERS,
      status: {
        ...statusList,
        parse: (given: unknown) => statusList.parse(String(given).toLowerCase()),
        description: 'Only these',
      },
      group: { ...text('id'), description: "Only this group's, by its generated id" },
      all: { ...onOff, description: 'With no limit' },
    },
    reply: ROWS,
    async answer({ catalog, query, response }): Promise<Row[]> {
      const { limit = query.all ? Number.POSITIVE_INFINITY : USUAL_LIMIT, offset = 0, group, status, q } = query;
      await catalog.refresh();
      if (query.all || q || group || catalog.all.length < Math.min(offset + limit, USUAL_LIMIT))
        await catalog.catchUp(query.all || q || group ? undefined : 50);
      const [statuses, matches] = [status?.split(','), matcher(q)];
      const found = catalog.all.filter(
        ({ row }) =>
          isIn(row, query) &&
          (!group || row.group === group) &&
          (!statuses || statuses.includes(row.status)) &&
          (!q || matches(row.key, row.name, row.group_name, row.title, row.agent, row.cause, row.detail)),
      );
      response.setHeader('x-total-count', found.length);
      return found.slice(offset, offset + limit).map(({ row }) => row);
    },
  }),
  route({
    method: 'get',
    path: '/api/tasks/:id',
    summary: 'As `result`, of a task or a group. The outcome stays unread for `wait`',
    query: { diff: RESULT_OPTIONS.diff, max_chars: RESULT_OPTIONS.max_chars },
    reply: TASK_OR_GROUP,
    async answer({ id, query, project, catalog }): Promise<Detail> {
      const { reply } = await result([id], query);
      if ('tasks' in reply) return reply;
      const [entry] = await loadEntries(project, selectIds([id]).keys);
      const task = entry?.seen?.task;
      const prompt = task ? maskedFor(task, cut(bestEffort(() => promptOf(task)) ?? '', PROMPT_CHARS)) : '';
      const place = placeOf(entry ?? { key: id, reply }, catalog.nameOfGroup);
      return { ...reply, ...place, prompt, runs: task?.attempts.map(runOf) ?? [] };
    },
  }),
  route({
    method: 'get',
    path: '/api/tasks/:id/logs',
    summary: 'As `logs`',
    query: { follow: LOGS_OPTIONS.follow, raw: LOGS_OPTIONS.raw, stderr: LOGS_OPTIONS.stderr },
    reply: 'application/x-ndjson',
    async answer({ id, query, signal, response }) {
      selectIds([id]);
      response
        .writeHead(200, { 'content-type': 'application/x-ndjson', 'x-content-type-options': 'nosniff' })
        .flushHeaders();
      const write = async (lines: string[]): Promise<void> => {
        signal.throwIfAborted();
        if (!response.write(`${lines.join('\n')}\n`)) await once(response, 'drain', { signal });
      };
      await logs([id], query, write, signal);
      response.end();
    },
  }),
  route({
    method: 'get',
    path: '/api/events',
    summary: 'What has happened to all tasks, newest first',
    query: FILTERS,
    reply: z.array(objectWith('at', 'type', 'key', 'task_id')),
    async answer({ catalog, query }): Promise<Happening[]> {
      const { limit = USUAL_LIMIT, offset = 0, q } = query;
      await catalog.refresh();
      await catalog.catchUp();
      const matches = matcher(q);
      const summaries = catalog.all.filter(({ row }) => isIn(row, query));
      return newestOf(summaries, offset + limit, ({ type, text }, row) =>
        matches(type, text, row.key, row.name, row.agent),
      )
        .slice(offset)
        .map(({ happening, row: { key, name, agent, project } }) => ({
          ...happening,
          at: iso(happening.at),
          key,
          task_id: name ?? key,
          agent,
          project,
        }));
    },
  }),
  route({
    method: 'get',
    path: '/api/stream',
    summary: 'Server-sent events: `task`, `removed`, `board`, and `reset` when all should be read again',
    reply: 'text/event-stream',
    answer: ({ stream, response }) => stream.add(response),
  }),
];
