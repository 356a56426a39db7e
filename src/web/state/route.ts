import { Cell, useCell } from './cell.js';
import { offerToken } from './token.js';

export type Query = Record<string, string | number | undefined>;

export interface Route {
  view: string;
  id: string;
  query: Record<string, string | undefined>;
}

const address = new Cell('#/tasks');

export const taskLink = (key: string): string => `#/task/${key}`;
export const groupLink = (key: string): string => `#/group/${key}`;

export function withQuery(path: string, query: Query): string {
  const pairs = Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return pairs.length > 0 ? `${path}?${new URLSearchParams(pairs)}` : path;
}

export function followAddress(): void {
  const read = (): void => {
    if (location.hash.startsWith('#token=')) {
      offerToken(location.hash);
      redirect(address.value);
    } else address.set(location.hash);
  };
  addEventListener('hashchange', read);
  read();
}

export function useRoute(): Route {
  const [path = '', search] = useCell(address).split('?');
  const [, view, id = ''] = path.split('/');
  return { view: view || 'tasks', id, query: Object.fromEntries(new URLSearchParams(search)) };
}

export function navigate(link: string): void {
  location.hash = link;
}

/** Leaves no step in the history. */
export function redirect(link: string): void {
  history.replaceState(null, '', link || '#/tasks');
  address.set(location.hash);
}

export function changeQuery(changes: Query): void {
  const [path, search] = address.value.split('?');
  redirect(withQuery(path || '#/tasks', { ...Object.fromEntries(new URLSearchParams(search)), ...changes }));
}
