import { useLayoutEffect, useRef } from 'preact/hooks';
import type { StreamEvents } from '../../server/shapes.js';
import { Cell } from '../state/cell.js';
import { pause } from './pace.js';
import { piecesOf } from './pieces.js';
import { request } from './request.js';

const [FIRST_RETRY_MS, LAST_RETRY_MS] = [250, 3000];
/** The server pings every 15 s. A dead tunnel gives no other sign. */
const SILENCE_MS = 40_000;

export const connection = new Cell<'opening' | 'live' | 'lost' | 'paused'>('opening');
const events = new EventTarget();

export function useStream<Name extends keyof StreamEvents>(name: Name, hear: (data: StreamEvents[Name]) => void): void {
  const latest = useRef(hear);
  latest.current = hear;
  useLayoutEffect(() => {
    const listener = (event: Event): void => latest.current((event as CustomEvent).detail);
    events.addEventListener(name, listener);
    return () => events.removeEventListener(name, listener);
  }, [name]);
}

/** A browser has six connections to a server for all its tabs, so a hidden tab gives its own up. */
export function connect(): () => void {
  let stop = new AbortController();
  const followVisibility = (): void => {
    stop.abort();
    stop = new AbortController();
    if (!document.hidden) void stayConnected(stop.signal);
    else if (connection.value === 'live') connection.set('paused');
  };
  document.addEventListener('visibilitychange', followVisibility);
  followVisibility();
  return () => {
    document.removeEventListener('visibilitychange', followVisibility);
    stop.abort();
    connection.set('opening');
  };
}

async function stayConnected(signal: AbortSignal): Promise<void> {
  for (let waitMs = FIRST_RETRY_MS; !signal.aborted; await pause(waitMs)) {
    await relay(signal).catch(() => {});
    if (signal.aborted) return;
    waitMs = connection.value === 'lost' ? Math.min(2 * waitMs, LAST_RETRY_MS) : FIRST_RETRY_MS;
    connection.set('lost');
  }
}

async function relay(signal: AbortSignal): Promise<void> {
  const attempt = new AbortController();
  const giveUp = (): void => attempt.abort();
  let silence = setTimeout(giveUp, SILENCE_MS);
  signal.addEventListener('abort', giveUp, { signal: attempt.signal });
  try {
    const response = await request('GET', 'stream', undefined, attempt.signal);
    connection.set('live');
    events.dispatchEvent(new CustomEvent('reset'));
    for await (const frames of piecesOf(response, '\n\n')) {
      clearTimeout(silence);
      silence = setTimeout(giveUp, SILENCE_MS);
      for (const frame of frames) {
        const [, name, data] = /^event: (\w+)\ndata: (.*)/s.exec(frame) ?? [];
        if (name && data) events.dispatchEvent(new CustomEvent(name, { detail: JSON.parse(data) }));
      }
    }
  } finally {
    clearTimeout(silence);
    giveUp();
  }
}
