import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';

export interface Bound<Value> {
  value: Value;
  onChange(value: Value): void;
}

export type Bind<Draft> = <Key extends keyof Draft>(key: Key) => Bound<Draft[Key]>;

/** What has been typed into a form, and the props that tie a field to one of its keys. */
export function useDraft<Draft extends object>(initial: Draft): [Draft, Bind<Draft>] {
  const [draft, setDraft] = useState(initial);
  return [draft, (key) => ({ value: draft[key], onChange: (value) => setDraft((old) => ({ ...old, [key]: value })) })];
}

/** An empty field or a switch that is off leaves the default in force, so it is not sent. */
export function filled(values: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(values).filter(([, value]) => value !== '' && value !== false && value !== undefined),
  );
}

export const linesOf = (text: string): string[] => text.split('\n').filter((line) => line.trim());

export function Form({ onSubmit, children }: { onSubmit(): void; children: ComponentChildren }): JSX.Element {
  return (
    <form
      class="form"
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
      onKeyDown={(event) => {
        if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        event.currentTarget.requestSubmit();
      }}
    >
      {children}
    </form>
  );
}
