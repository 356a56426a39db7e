import type { JSX } from 'preact';
import type { AgentReply } from '../../api/replies.js';
import { SEND_OPTIONS } from '../../model/options.js';
import type { Row } from '../../server/shapes.js';
import { useAction } from '../api/use-action.js';
import { useResource } from '../api/use-resource.js';
import { OtherOptions, optionsOf, type Typed } from '../options/other-options.js';
import { startAndShow } from '../options/start.js';
import { Button } from '../parts/button.js';
import { TextField } from '../parts/fields.js';
import { Form, useDraft } from '../parts/form.js';
import { Trouble } from '../parts/notice.js';
import { isAtWork } from './commands.js';

/** A task tells its session only when an attempt has ended. Until then, its agent tells whether there will be one. */
export function useCanSend(row: Row): boolean {
  const isKnown = !!(row.session_id || row.member);
  const { data } = useResource<AgentReply[]>(!isKnown && isAtWork(row) ? `agents?agent=${row.agent}` : undefined);
  return isKnown || (isAtWork(row) && !!data?.[0]?.supports?.includes('resume'));
}

export function FollowUp({ id }: { id: string }): JSX.Element {
  const [{ prompt, others }, bind] = useDraft({ prompt: '', others: {} as Typed });
  const action = useAction();
  const send = (): Promise<void> => startAndShow(`tasks/${id}/send`, { prompt, ...optionsOf(SEND_OPTIONS, others) });
  return (
    <div class="panel padded follow-up">
      <Form onSubmit={() => action.perform(send)}>
        <TextField label="Follow-up" required rows={2} placeholder="Continue in the same session" {...bind('prompt')} />
        <Trouble of={action.refusal} />
        <OtherOptions table={SEND_OPTIONS} except={['prompt_file']} {...bind('others')} />
        <Button action={action}>Send</Button>
      </Form>
    </div>
  );
}
