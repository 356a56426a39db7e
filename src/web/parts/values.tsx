import type { ComponentChildren, JSX } from 'preact';
import type { Usage } from '../../model/usage.js';
import { dollars, moment, relative } from '../format.js';
import { useNow } from '../state/clock.js';

export function When({ at }: { at: string }): JSX.Element {
  return (
    <time dateTime={at} title={moment(at)}>
      {relative(at, useNow())}
    </time>
  );
}

export function costOf(usage: Usage | undefined): string | undefined {
  return usage?.cost_usd === undefined ? undefined : `${usage.cost_estimated ? '~' : ''}${dollars(usage.cost_usd)}`;
}

/** The address comes from elsewhere, and one of another scheme could run a script. */
export function WebLink({ url, children }: { url?: string; children: ComponentChildren }): JSX.Element | null {
  if (!url || !/^https?:\/\//i.test(url)) return null;
  return (
    <a href={url} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

/** Those with no value are left out. */
export function Facts({ of }: { of: Record<string, ComponentChildren> }): JSX.Element {
  return (
    <dl class="facts">
      {Object.entries(of)
        .filter(([, value]) => value)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
