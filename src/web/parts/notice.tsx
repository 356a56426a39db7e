import type { ComponentChildren, JSX } from 'preact';
import type { Refusal } from '../../server/shapes.js';
import type { Resource } from '../api/use-resource.js';
import { dotted, spaced } from '../format.js';
import { Icon } from './icon.js';

type Tone = 'failed' | 'held' | 'completed' | 'queued' | 'warning';

interface NoticeProps {
  tone: Tone;
  title?: string;
  children?: ComponentChildren;
}

export function Notice({ tone, title, children }: NoticeProps): JSX.Element {
  return (
    <div class={`notice tone-${tone}`} role={tone === 'failed' ? 'alert' : 'status'}>
      <Icon name={tone} />
      <div>
        {title && <strong>{title}</strong>}
        {children}
      </div>
    </div>
  );
}

interface TroubleProps extends Partial<NoticeProps> {
  of?: Partial<Refusal> & { cause?: string };
}

/** A refusal or a failure: what happened, and what to do about it. */
export function Trouble({ of, tone = 'failed', title, children }: TroubleProps): JSX.Element | null {
  if (!of) return null;
  return (
    <Notice tone={tone} title={title ?? spaced(dotted(of.error, of.cause))}>
      {of.detail && <p class="text">{of.detail}</p>}
      {children}
      {of.action && <p class="next-step">{of.action}</p>}
    </Notice>
  );
}

export function Warnings({ of = [] }: { of?: string[] }): JSX.Element {
  return (
    <>
      {of.map((warning) => (
        <Notice key={warning} tone="warning">
          <p class="text">{warning}</p>
        </Notice>
      ))}
    </>
  );
}

interface LoadedProps<Data> {
  from: Pick<Resource<Data>, 'data' | 'trouble'>;
  children: (data: Data) => ComponentChildren;
}

export function Loaded<Data>({ from: { data, trouble }, children }: LoadedProps<Data>): JSX.Element {
  if (data !== undefined) return <>{children(data)}</>;
  return trouble ? <Trouble of={trouble} /> : <p class="loading">Loading…</p>;
}
