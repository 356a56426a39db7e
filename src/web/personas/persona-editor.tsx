import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { PersonaFile } from '../../server/shapes.js';
import { change } from '../api/request.js';
import { saveQuery } from '../api/save-query.js';
import { refuseTaken } from '../api/taken.js';
import { useAction } from '../api/use-action.js';
import { ActionButton, Button } from '../parts/button.js';
import { confirmed } from '../parts/confirm.js';
import { ScopeField, TextField } from '../parts/fields.js';
import { Form, useDraft } from '../parts/form.js';
import { Trouble } from '../parts/notice.js';
import { navigate } from '../state/route.js';
import { Preview } from './preview.js';

const STARTER = '---\ndescription: What it is for\naccess: read\n---\nSay here how the agent should work.\n';

/** With the version that the typing began from. */
type Edit = Pick<PersonaFile, 'text' | 'version'>;

/** By name, so that a look at another page loses nothing that was typed. */
const unsaved = new Map<string | undefined, Edit>();

interface Props {
  /** Left out for a new one. */
  persona?: PersonaFile;
  taken: string[];
  onChanged(): void;
}

export function PersonaEditor({ persona, taken, onChanged }: Props): JSX.Element {
  const hasFile = !!persona && persona.scope !== 'built-in';
  const [{ name, scope }, bind] = useDraft({
    name: persona?.name ?? '',
    scope: (hasFile ? persona.scope : 'user') as string,
  });
  const [typed, setTyped] = useState(unsaved.get(persona?.name));
  const action = useAction();
  const { text, version }: Edit = typed ?? persona ?? { text: STARTER };
  const [wasSaved, setSaved] = useState(false);
  const path = `personas/${encodeURIComponent(name)}`;
  const type = (now: string): void => {
    unsaved.set(persona?.name, { text: now, version });
    setTyped({ text: now, version });
  };
  const save = async (): Promise<void> => {
    if (!persona) refuseTaken(name.toLowerCase(), taken);
    const saved = await change<PersonaFile>('PUT', `${path}?${saveQuery(scope, version)}`, { text });
    unsaved.delete(persona?.name);
    setTyped((now) => (now && now.text !== text ? { ...now, version: saved.version } : saved));
    setSaved(true);
    onChanged();
    if (!persona) navigate(`#/personas/${saved.name}`);
  };
  const remove = async (): Promise<void> => {
    if (!(await confirmed({ title: `Delete ${name}?`, text: 'Its file is removed for good.', verb: 'Delete' }))) return;
    await change('DELETE', path);
    unsaved.delete(name);
    setTyped(undefined);
    setSaved(false);
    onChanged();
    navigate('#/personas');
  };
  return (
    <div class="panel padded">
      <Form onSubmit={() => action.perform(save)}>
        <h2>{persona?.name ?? 'New persona'}</h2>
        {!persona && (
          <div class="pairs">
            <TextField label="Name" required {...bind('name')} />
            <ScopeField {...bind('scope')} />
          </div>
        )}
        <div class="pairs editor">
          <TextField label="Front matter and instructions" isCode rows={18} value={text} onChange={type} />
          <Preview text={text} />
        </div>
        <Trouble of={action.refusal} />
        <div class="cluster">
          <Button kind="primary" action={action}>
            Save
          </Button>
          {hasFile && (
            <ActionButton kind="quiet" action={action} work={remove}>
              Delete
            </ActionButton>
          )}
          <small role="status">
            {unsaved.has(persona?.name)
              ? 'Not saved yet'
              : wasSaved
                ? 'Saved'
                : persona?.scope === 'built-in' && 'Built in. Saving makes your own copy, which replaces it.'}
          </small>
        </div>
      </Form>
    </div>
  );
}
