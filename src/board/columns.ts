import { iso } from '../model/time.js';
import { fileStamp } from '../os/files.js';
import { type ItemRef, type Ledger, ledgerFile, readLedger } from '../store/ledgers.js';
import type { Entry } from './entries.js';
import { COLUMNS, type Column, FolderSource } from './folder.js';

const MAX_CARDS = 50;

export interface Card {
  title: string;
  url?: string;
  /** Of its task or group. */
  key?: string;
  detail?: string;
  at?: string;
  retry_at?: string;
}

export type Columns = Record<Column, { count: number; cards: Card[] }>;

/** A folder shows what it holds now, and another source what the ledger knows of it. */
export function columnsOf({ source }: Entry, ledger: Ledger = readLedger(source.id)): Columns {
  const cardOf = ({ title, url }: ItemRef, more: Partial<Card> = {}): Card => ({ title, url, ...more });
  const open = ledger.open.map((run) => ({
    run,
    card: cardOf(run, { key: run.key, detail: run.blocked?.detail, retry_at: iso(run.blocked?.retry_at) }),
  }));
  const past = ledger.past.map((run) => ({
    run,
    card: cardOf(run, { key: run.key, detail: run.summary.slice(0, 300), at: iso(run.at) }),
  }));
  const known: Record<Column, { run: ItemRef & { file?: string }; card: Card }[]> = {
    todo: ledger.waiting.filter(({ ref }) => ref).map((run) => ({ run, card: cardOf(run) })),
    'in-progress': open.filter(({ run }) => !run.blocked),
    done: past.filter(({ run }) => run.status === 'completed'),
    blocked: [...open.filter(({ run }) => run.blocked), ...past.filter(({ run }) => run.status !== 'completed')],
  };
  const cardsIn = (column: Column): Card[] => {
    if (!(source instanceof FolderSource)) return known[column].map(({ card }) => card);
    const files = source.list(column).sort((a, b) => (column === 'todo' ? 0 : b.at - a.at));
    const stray = column === 'in-progress' ? 'No task is at work on it. Move it back to todo' : undefined;
    const cards = files.map((file) => ({
      ...(known[column].find(({ run }) => (run.file ?? run.ref) === file.ref)?.card ?? { detail: stray }),
      title: file.title,
    }));
    // With a `next`, what is done has left the folder.
    const gone = column === 'done' && source.next ? known.done.map(({ card }) => card) : [];
    return [...gone, ...cards];
  };
  const columns = COLUMNS.map((column) => [column, cardsIn(column)] as const);
  return Object.fromEntries(
    columns.map(([column, cards]) => [column, { count: cards.length, cards: cards.slice(0, MAX_CARDS) }]),
  ) as Columns;
}

/** Changes whenever the entry's columns may have. */
export function stampOf({ source, config }: Entry): string {
  const folders = source instanceof FolderSource ? COLUMNS.map((column) => source.pathOf(column)) : [];
  return JSON.stringify([config, ...[ledgerFile(source.id), ...folders].map(fileStamp)]);
}
