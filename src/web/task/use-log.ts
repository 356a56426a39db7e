import { useEffect, useState } from 'preact/hooks';
import type { LogEvent } from '../../api/replies.js';
import type { Refusal } from '../../server/shapes.js';
import { throttled } from '../api/pace.js';
import { piecesOf } from '../api/pieces.js';
import { Refused, request } from '../api/request.js';
import { connection } from '../api/stream.js';
import { useCell } from '../state/cell.js';

const KEPT_EVENTS = 2000;

export interface Tail {
  events: LogEvent[];
  /** How many came before these. */
  dropped: number;
}

/** Following ends when the task does, so it starts anew whenever `stage` changes. */
export function useLog(key: string, stage: string): { data?: Tail; trouble?: Refusal } {
  const [state, setState] = useState<{ data?: Tail; trouble?: Refusal }>({});
  const isConnected = useCell(connection) === 'live';
  useEffect(() => {
    const stop = new AbortController();
    let tail: Tail = { events: [], dropped: 0 };
    const show = throttled(() => void (stop.signal.aborted || setState({ data: tail })), 80);
    const follow = async (): Promise<void> => {
      const response = await request('GET', `tasks/${key}/logs?follow`, undefined, stop.signal);
      setState((old) => ({ data: old.data ?? tail }));
      for await (const lines of piecesOf(response, '\n')) {
        const events = [...tail.events, ...lines.slice(-KEPT_EVENTS).map((line) => JSON.parse(line))].slice(
          -KEPT_EVENTS,
        );
        tail = { events, dropped: tail.dropped + tail.events.length + lines.length - events.length };
        show();
      }
    };
    if (isConnected) follow().catch((thrown) => thrown instanceof Refused && setState({ trouble: thrown.refusal }));
    return () => stop.abort();
  }, [key, stage, isConnected]);
  return state;
}
