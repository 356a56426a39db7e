import { useLayoutEffect, useState } from 'preact/hooks';

/** A value that lives outside the components, and tells them when it changes. */
export class Cell<Value> {
  private readonly watchers = new Set<() => void>();

  constructor(public value: Value) {}

  set(value: Value): void {
    if (value === this.value) return;
    this.value = value;
    for (const watcher of this.watchers) watcher();
  }

  watch(watcher: () => void): () => void {
    this.watchers.add(watcher);
    return () => this.watchers.delete(watcher);
  }
}

export function useCell<Value>(cell: Cell<Value>): Value {
  const [, show] = useState(cell.value);
  useLayoutEffect(() => {
    show(cell.value);
    return cell.watch(() => show(cell.value));
  }, [cell]);
  return cell.value;
}
