import type { JSX } from 'preact';
import type { EntryReply, Row } from '../../server/shapes.js';
import { change } from '../api/request.js';
import { useAction } from '../api/use-action.js';
import { dotted } from '../format.js';
import { ActionButton, Button } from '../parts/button.js';
import { confirmed } from '../parts/confirm.js';
import { Trouble } from '../parts/notice.js';
import { StatusBadge } from '../parts/status.js';
import { When } from '../parts/values.js';
import { BoardColumns } from './columns.js';
import { draftOf } from './entry-draft.js';

interface Props {
  reply: EntryReply;
  held: Row[];
  onEdit(): void;
  onChanged(): void;
}

function summaryOf({ entry, scope }: EntryReply): string {
  const { agent, folder, github, label, every, cron, next } = draftOf(entry);
  const source = folder ? `folder ${folder}` : github && `${github}, label ${label}`;
  const schedule = cron ? `cron ${cron}` : every || source ? `every ${every || '30s'}` : 'only by hand';
  return dotted(agent, source, schedule, next && `then ${next}`, scope === 'project' && "in the project's config");
}

export function EntryPanel({ reply, held, onEdit, onChanged }: Props): JSX.Element {
  const { name, entry, last_round_at, next_round_at, trouble, columns } = reply;
  const action = useAction();
  const post = (verb: string): Promise<void> => change('POST', `board/${name}/${verb}`).then(onChanged);
  const question = {
    title: `Delete ${name}?`,
    text: 'It leaves the config. Its items and tasks stay.',
    verb: 'Delete',
  };
  const remove = async (): Promise<unknown> =>
    (await confirmed(question)) && change('DELETE', `board/${name}`).then(onChanged);
  return (
    <section class="panel entry" aria-label={name}>
      <header class="panel-head">
        <div class="page-title">
          <div class="cluster">
            <h2>{name}</h2>
            {entry.paused === true && <StatusBadge status="held" label="Paused" />}
          </div>
          <small>{summaryOf(reply)}</small>
          <small>
            {last_round_at ? (
              <>
                Last round <When at={last_round_at} />
              </>
            ) : (
              'No round yet'
            )}
            {next_round_at && (
              <>
                {' '}
                · next <When at={next_round_at} />
              </>
            )}
          </small>
        </div>
        <div class="cluster">
          <ActionButton action={action} work={() => post('run')}>
            Run once
          </ActionButton>
          <ActionButton action={action} work={() => post(entry.paused ? 'unpause' : 'pause')}>
            {entry.paused ? 'Unpause' : 'Pause'}
          </ActionButton>
          <Button onClick={onEdit}>Edit</Button>
          <ActionButton kind="quiet" action={action} work={remove}>
            Delete
          </ActionButton>
        </div>
      </header>
      <Trouble of={action.refusal ?? trouble} />
      <BoardColumns columns={columns} held={held} />
    </section>
  );
}
