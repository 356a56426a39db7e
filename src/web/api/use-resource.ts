import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Refusal } from '../../server/shapes.js';
import { throttled } from './pace.js';
import { Refused, read, refusalOf } from './request.js';
import { useStream } from './stream.js';

const USUAL_GAP_MS = 150;

export interface Resource<Data> {
  data?: Data;
  trouble?: Refusal;
  /** Throttled, so it may be called for every event. */
  reload(): void;
  /** Shows a change without asking the server. */
  update(changed: (data: Data) => Data): void;
}

/** Loads when `id` changes and after each `reset`, and shows the old data meanwhile. With no `id` it waits. */
export function useLoaded<Data>(
  id: string | undefined,
  load: (signal: AbortSignal) => Promise<Data>,
  gapMs: number = USUAL_GAP_MS,
): Resource<Data> {
  const [state, setState] = useState<Pick<Resource<Data>, 'data' | 'trouble'>>({});
  const loader = useRef<(() => void) | undefined>(undefined);
  const reload = (): void => loader.current?.();
  useLayoutEffect(() => {
    const stop = new AbortController();
    const loadOnce = async (): Promise<void> => {
      if (id === undefined || stop.signal.aborted) return;
      try {
        const data = await load(stop.signal);
        if (!stop.signal.aborted) setState({ data });
      } catch (thrown) {
        if (stop.signal.aborted) return;
        // A lost connection has its own banner, and what is on the screen stays.
        setState((old) => (old.data && !(thrown instanceof Refused) ? old : { trouble: refusalOf(thrown) }));
      }
    };
    loader.current = throttled(loadOnce, gapMs);
    reload();
    return () => stop.abort();
  }, [id]);
  useStream('reset', reload);
  return {
    ...state,
    reload,
    update: (changed) => setState((old) => (old.data ? { data: changed(old.data) } : old)),
  };
}

export function useResource<Data>(path: string | undefined, gapMs?: number): Resource<Data> {
  return useLoaded(path, (signal) => read<Data>(path as string, signal), gapMs);
}

/** For what is worked out from many tasks. */
export function useTaskChanges(react: () => void): void {
  useStream('task', react);
  useStream('removed', react);
}
