import { Cell } from './cell.js';

/** A browser may forbid its storage. The value then lasts as long as the page. */
export function remembered(storage: 'localStorage' | 'sessionStorage', name: string): Cell<string> {
  const [cell, key] = [new Cell(''), `subagent-cli.${name}`];
  const whereAllowed = (use: (store: Storage) => void): void => {
    try {
      use(window[storage]);
    } catch {}
  };
  whereAllowed((store) => cell.set(store.getItem(key) ?? ''));
  cell.watch(() => whereAllowed((store) => (cell.value ? store.setItem(key, cell.value) : store.removeItem(key))));
  return cell;
}
