import { useRef } from 'preact/hooks';
import type { Row } from '../../server/shapes.js';
import { withQuery } from '../state/route.js';
import { request } from './request.js';
import { useStream } from './stream.js';
import { type Resource, useLoaded } from './use-resource.js';

const RELOAD_GAP_MS = 500;
const NATURALLY = new Intl.Collator('en', { numeric: true });
const LISTED_FIRST = ['running', 'held', 'queued'];

export type Filter = Partial<Record<'status' | 'project' | 'agent' | 'group' | 'q', string>>;
/** Its clocks run on from when it arrived. */
export type LiveRow = Row & { arrived_at: number };

export interface Listing {
  rows: LiveRow[];
  total: number;
}

export const arrived = <Task extends Row>(row: Task): Task & LiveRow => ({ ...row, arrived_at: Date.now() });

export async function readListing(filter: Filter, limit: number, signal: AbortSignal): Promise<Listing> {
  const response = await request('GET', withQuery('tasks', { ...filter, limit }), undefined, signal);
  const rows: Row[] = await response.json();
  return { rows: rows.map(arrived).sort(asListed), total: Number(response.headers.get('x-total-count')) };
}

/** Events are applied at once. The reload after them only fills the page up and corrects the total. */
export function useRows(filter: Filter, limit: number): Resource<Listing> {
  const sinceAsked = useRef(new Map<string, LiveRow>());
  const withRow = (listing: Listing, row: LiveRow): Listing => merged(listing, row, filter, limit);
  const load = async (signal: AbortSignal): Promise<Listing> => {
    sinceAsked.current.clear();
    const listing = await readListing(filter, limit, signal);
    return [...sinceAsked.current.values()].reduce(withRow, listing);
  };
  const resource = useLoaded(JSON.stringify([filter, limit]), load, RELOAD_GAP_MS);
  useStream('task', (heard) => {
    if (filter.group && heard.group !== filter.group) return;
    const row = arrived(heard);
    sinceAsked.current.set(row.key, row);
    resource.update((listing) => withRow(listing, row));
    if (resource.data?.rows.find(({ key }) => key === row.key)?.status !== row.status) resource.reload();
  });
  useStream('removed', ({ key }) => {
    sinceAsked.current.delete(key);
    resource.update(({ rows, total }) =>
      listingOf(
        total,
        rows,
        rows.filter((row) => row.key !== key),
        limit,
      ),
    );
    resource.reload();
  });
  return resource;
}

function merged({ rows, total }: Listing, row: LiveRow, { q, status, ...exact }: Filter, limit: number): Listing {
  const others = rows.filter(({ key }) => key !== row.key);
  // Only the server searches, so a search takes in no row by itself.
  const belongs =
    (!q || others.length < rows.length) &&
    (!status || status.split(',').includes(row.status)) &&
    Object.entries(exact).every(([name, value]) => !value || row[name as keyof typeof exact] === value);
  return listingOf(total, rows, belongs ? [...others, row].sort(asListed) : others, limit);
}

/** Beyond the page, a new task cannot be told from an old one that has changed. */
function listingOf(total: number, before: LiveRow[], now: LiveRow[], limit: number): Listing {
  return { rows: now.slice(0, limit), total: total > before.length ? total : now.length };
}

function asListed(a: Row, b: Row): number {
  const rank = ({ status }: Row): number => (LISTED_FIRST.includes(status) ? LISTED_FIRST.indexOf(status) : 3);
  return rank(a) - rank(b) || byAge(b, a);
}

/** A group makes many tasks in one millisecond. */
export function byAge(a: Row, b: Row): number {
  return (
    Date.parse(a.created_at) - Date.parse(b.created_at) ||
    NATURALLY.compare(a.name ?? a.item ?? a.key, b.name ?? b.item ?? b.key)
  );
}
