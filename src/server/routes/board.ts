import * as z from 'zod/mini';
import { choose } from '../../api/choose.js';
import { columnsOf } from '../../board/columns.js';
import type { Entry } from '../../board/entries.js';
import { ENTRY_NAME, entrySchema } from '../../config/board-shape.js';
import { loadSetup, type Setup, type Source } from '../../config/load.js';
import { entryWithSecrets } from '../../config/masks.js';
import { withoutSecrets } from '../../config/secrets.js';
import { misuse, SubagentError } from '../../model/error.js';
import { iso } from '../../model/time.js';
import { readLedger } from '../../store/ledgers.js';
import { changeConfig, SCOPE, scopeOf, setInConfig, typedIn } from '../config-files.js';
import { type Call, type Route, route, type Services } from '../route.js';
import { asTyped, objectWith } from '../schemas.js';
import type { EntryReply, Scope } from '../shapes.js';
import { checkVersion, VERSION, versionOf } from '../versions.js';

const ENTRY = objectWith('name', 'scope', 'entry', 'version', 'columns');

function sourceOf({ sources }: Setup, name: string): Source | undefined {
  return sources.findLast(({ config }) => Object.hasOwn(config.board ?? {}, name));
}

async function list({ root, board }: Services): Promise<EntryReply[]> {
  const setup = await loadSetup(root);
  const typed = new Map(setup.sources.map((source) => [source, typedIn(source).board]));
  return (await board.entries()).map((entry) => {
    const [source, ledger] = [sourceOf(setup, entry.name) as Source, readLedger(entry.source.id)];
    const next = board.nextRound(entry, ledger);
    const shown = withoutSecrets(typed.get(source)?.[entry.name] ?? {});
    return {
      name: entry.name,
      scope: scopeOf(setup, source),
      entry: shown,
      version: versionOf(shown),
      last_round_at: iso(ledger.round_at),
      next_round_at: iso(next && Math.max(next, Date.now())),
      trouble: ledger.error,
      columns: columnsOf(entry, ledger),
    };
  });
}

function named<Found extends { name: string }>(all: Found[], id: string): Found {
  const found = all.find(({ name }) => name === id);
  if (found) return found;
  throw new SubagentError(
    'task_not_found',
    `There is no board entry ${JSON.stringify(id.slice(0, 100))}`,
    'See GET /api/board',
  );
}

function set(
  { root, id }: Call<unknown, unknown>,
  keys: string[],
  valueIn: (source: Source, setup: Setup) => unknown,
  scope?: Scope,
): Promise<void> {
  return changeConfig(
    root,
    (setup) => scope ?? scopeOf(setup, sourceOf(setup, id)),
    (source, setup) => setInConfig(source, setup, root, ['board', id, ...keys], valueIn(source, setup)),
  );
}

/** Its items would vanish from the dashboard, and none would be tried again after a setback. */
function checkIdle({ name, source }: Entry): void {
  if (readLedger(source.id).open.some(({ blocked }) => !blocked))
    throw misuse(`${name} has items in progress`, 'Pause it, and wait for its tasks or cancel them');
}

/** Else each round would fail on it. What is wrong with the entry's shape is said when it is saved. */
async function checkAgents(root: string, given: unknown): Promise<void> {
  const { agent, review, fallback = [], team = [], persona, queue } = entrySchema.safeParse(given).data ?? {};
  const setup = await loadSetup(root);
  for (const name of agent?.split(',') ?? []) await choose(setup, name, { persona, queue });
  for (const name of [review ?? [], fallback, team].flat().flatMap((list) => list.split(',')))
    await choose(setup, name, { queue });
}

const pausing = (verb: string, paused: true | undefined): Route =>
  route({
    method: 'post',
    path: `/api/board/:id/${verb}`,
    summary: paused ? 'Have the entry take no new items' : 'Have it take items again',
    reply: ENTRY,
    async answer(call) {
      named(await call.board.entries(), call.id);
      await set(call, ['paused'], () => paused);
      return named(await list(call), call.id);
    },
  });

export const BOARD_ROUTES: Route[] = [
  route({
    method: 'get',
    path: '/api/board',
    summary: 'The entries, each with its columns',
    reply: z.array(ENTRY),
    answer: list,
  }),
  route({
    method: 'put',
    path: '/api/board/:id',
    summary: 'Make or replace an entry. The config keeps its comments',
    query: { ...SCOPE, ...VERSION },
    body: asTyped(entrySchema),
    reply: ENTRY,
    async answer(call) {
      if (!ENTRY_NAME.test(call.id)) throw misuse('That is not a valid name', 'Use 1 to 48 of A-Z a-z 0-9 . _ -');
      const before = (await call.board.entries()).find(({ name }) => name === call.id);
      const where = (source: unknown, cwd: unknown): string =>
        JSON.stringify([Object.entries(source ?? {}).sort(), cwd]);
      const typed = before && named(await list(call), call.id).entry;
      if (before && where(typed?.source, typed?.cwd) !== where(call.body.source, call.body.cwd)) checkIdle(before);
      await checkAgents(call.root, call.body);
      const entryIn = (source: Source, setup: Setup): unknown => {
        const { board } = typedIn(source);
        const saved = board && Object.hasOwn(board, call.id) ? board[call.id] : undefined;
        checkVersion(`The entry ${call.id}`, saved && withoutSecrets(saved), call.query.version);
        const entry = entryWithSecrets(call.body, saved);
        // The user's config serves in every project, and this entry was made for one.
        const isPlaceless =
          !saved && scopeOf(setup, source) === 'user' && !['cwd', 'repo', 'pr'].some((key) => entry[key]);
        return isPlaceless ? { ...entry, cwd: call.root } : entry;
      };
      await set(call, [], entryIn, call.query.scope);
      return named(await list(call), call.id);
    },
  }),
  route({
    method: 'delete',
    path: '/api/board/:id',
    summary: 'Remove an entry from its config',
    reply: objectWith('removed'),
    async answer(call) {
      checkIdle(named(await call.board.entries(), call.id));
      await set(call, [], () => undefined);
      return { removed: true };
    },
  }),
  pausing('pause', true),
  pausing('unpause', undefined),
  route({
    method: 'post',
    path: '/api/board/:id/run',
    summary: 'Start a round now, also if the entry is paused. It tries blocked items again',
    reply: ENTRY,
    async answer(call) {
      const entries = await call.board.entries();
      await call.board.turn(named(entries, call.id), entries, 'by hand');
      return named(await list(call), call.id);
    },
  }),
];
