import type { JSX } from 'preact';
import type { HookEvent } from '../../config/hook-shape.js';
import { Dialog } from '../parts/dialog.js';
import { CheckField, SelectField, TextField } from '../parts/fields.js';
import { useDraft } from '../parts/form.js';
import { draftOf, hookOf, KINDS, type TypedHook } from './hook-draft.js';

const EVENTS: Record<HookEvent, string> = {
  before: 'Before (may veto)',
  started: 'Started',
  completed: 'Completed',
  failed: 'Failed',
  held: 'Held',
};
const SECRET_HINT = `Best as \${VARIABLE}. [masked] keeps what is saved`;

interface Props {
  /** Left out for a new one. */
  hook?: TypedHook;
  onSave(hook: TypedHook): Promise<void>;
  onClose(): void;
}

export function HookDialog({ hook, onSave, onClose }: Props): JSX.Element {
  const [draft, bind] = useDraft(draftOf(hook ?? {}));
  const { kind, on } = draft;
  const toggle = (event: string, isOn: boolean): void =>
    bind('on').onChange(isOn ? [...on, event] : on.filter((other) => other !== event));
  return (
    <Dialog
      title={hook ? 'Edit the hook' : 'Add a hook'}
      verb="Save"
      onSubmit={async () => onSave(hookOf(draft, hook ?? {}))}
      onClose={onClose}
    >
      <SelectField label="Kind" choices={Object.entries(KINDS)} {...bind('kind')} />
      {kind === 'run' && (
        <TextField label="Command" required isCode hint="It gets the event as JSON on stdin" {...bind('run')} />
      )}
      {kind === 'url' && (
        <>
          <TextField label="URL" required isCode hint="The event is posted here as JSON" {...bind('url')} />
          <TextField
            label="Headers"
            isCode
            rows={2}
            placeholder="Name: value"
            hint={SECRET_HINT}
            {...bind('headers')}
          />
        </>
      )}
      {kind === 'telegram' && (
        <div class="pairs">
          <TextField label="Bot token" required isCode hint={SECRET_HINT} {...bind('token')} />
          <TextField label="Chat id" required isCode {...bind('chat_id')} />
        </div>
      )}
      <fieldset>
        <legend>Events</legend>
        <div class="checks">
          {Object.entries(EVENTS).map(([event, label]) => (
            <CheckField key={event} label={label} value={on.includes(event)} onChange={(isOn) => toggle(event, isOn)} />
          ))}
        </div>
      </fieldset>
      <div class="pairs">
        <TextField label="Only for agents" placeholder="All" hint="Names, with commas" {...bind('agent')} />
        <TextField label="Timeout" placeholder="30s" {...bind('timeout')} />
      </div>
    </Dialog>
  );
}
