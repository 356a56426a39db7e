import type { JSX } from 'preact';
import type { EntryReply } from '../../server/shapes.js';
import { change } from '../api/request.js';
import { saveQuery } from '../api/save-query.js';
import { refuseTaken } from '../api/taken.js';
import { AgentFields } from '../options/agent-fields.js';
import { confirmFull, startsWithFull } from '../options/full-access.js';
import { Dialog } from '../parts/dialog.js';
import { type Choice, ScopeField, SelectField, TextField } from '../parts/fields.js';
import { useDraft } from '../parts/form.js';
import { draftOf, entryOf, keysNotShown } from './entry-draft.js';

const SOURCES: Choice[] = [
  ['folder', 'Files in a folder'],
  ['github', 'GitHub issues'],
  ['none', 'None: just the prompt'],
];

interface Props {
  /** Left out for a new entry. */
  reply?: EntryReply;
  taken: string[];
  onSaved(): void;
  onClose(): void;
}

export function EntryDialog({ reply, taken, onSaved, onClose }: Props): JSX.Element {
  const place = { name: reply?.name ?? '', scope: (reply?.scope ?? 'user') as string };
  const [{ name, scope, ...draft }, bind] = useDraft({ ...draftOf(reply?.entry), ...place });
  const [kept, hasSource] = [keysNotShown(reply?.entry), draft.kind !== 'none'];
  const save = async (): Promise<unknown> => {
    if (!reply) refuseTaken(name, taken);
    const entry = entryOf(draft, reply?.entry);
    const isWidened = (await startsWithFull(entry)) && !(reply && (await startsWithFull(reply.entry)));
    if (isWidened && !(await confirmFull())) return false;
    return change('PUT', `board/${encodeURIComponent(name)}?${saveQuery(scope, reply?.version)}`, entry).then(onSaved);
  };
  return (
    <Dialog title={reply ? `Edit ${name}` : 'New board entry'} verb="Save" onSubmit={save} onClose={onClose}>
      <div class="pairs">
        {!reply && <TextField label="Name" required {...bind('name')} />}
        {!reply && <ScopeField {...bind('scope')} />}
        <SelectField label="Source" choices={SOURCES} {...bind('kind')} />
        {draft.kind === 'folder' && <TextField label="Folder" required placeholder="tasks" {...bind('folder')} />}
        {draft.kind === 'github' && (
          <TextField label="Repository" required placeholder="owner/name" {...bind('github')} />
        )}
        {draft.kind === 'github' && <TextField label="Label" required {...bind('label')} />}
      </div>
      <div class="pairs thirds">
        <TextField label="Every" hint="Such as 30s or 1h" {...bind('every')} />
        <TextField label="Or cron" hint="Such as 0 9 * * 1-5" {...bind('cron')} />
        {hasSource && <TextField label="Next" hint="Where a finished item goes" {...bind('next')} />}
      </div>
      <TextField
        label="Prompt"
        rows={3}
        hint={hasSource ? '{item} stands for the item, which otherwise goes last' : undefined}
        {...bind('prompt')}
      />
      <AgentFields bind={bind} />
      {kept.length > 0 && <small>Kept as in the config: {kept.join(', ')}</small>}
    </Dialog>
  );
}
