import { createContext } from 'preact';
import { useContext, useEffect } from 'preact/hooks';
import type { Health } from '../../server/shapes.js';
import { useResource, useTaskChanges } from './use-resource.js';

/** The machine's load changes without an event. */
const POLL_MS = 5000;

export const HealthContext = createContext<Health | undefined>(undefined);
export const useHealth = (): Health | undefined => useContext(HealthContext);

export function useLiveHealth(): Health | undefined {
  const { data, reload } = useResource<Health>('health', 300);
  useTaskChanges(reload);
  useEffect(() => {
    const timer = setInterval(() => document.hidden || reload(), data?.loading ? POLL_MS / 10 : POLL_MS);
    return () => clearInterval(timer);
  }, [data?.loading]);
  return data;
}
