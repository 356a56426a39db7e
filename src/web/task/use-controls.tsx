import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { ApplyReply } from '../../api/response.js';
import { useAction } from '../api/use-action.js';
import { ActionButton, Button } from '../parts/button.js';
import { confirmed } from '../parts/confirm.js';
import { Trouble } from '../parts/notice.js';
import { command } from './commands.js';
import { Landing } from './landing.js';
import { ResumeDialog } from './resume-dialog.js';

export type Offers = Record<'approve' | 'resume' | 'apply' | 'cancel', boolean>;

/** The buttons for a task or a group, and what came of the last one. They stand apart on the page. */
export function useControls(id: string, offers: Offers, isGroup = false): Record<'buttons' | 'outcome', JSX.Element> {
  const action = useAction();
  const [landing, setLanding] = useState<ApplyReply>();
  const [isResuming, setResuming] = useState(false);
  // More work may follow an apply, and must be offered in its turn.
  useEffect(() => {
    if (offers.cancel) setLanding(undefined);
  }, [offers.cancel]);
  const apply = async (): Promise<void> => {
    setLanding(undefined);
    setLanding(await command<ApplyReply>(id, 'apply'));
  };
  const question = {
    title: 'Cancel the group?',
    text: 'All its unfinished tasks stop. Their edits stay.',
    verb: 'Cancel all',
  };
  const cancel = async (): Promise<unknown> => (!isGroup || (await confirmed(question))) && command(id, 'cancel');
  const button = (text: string, work: () => Promise<unknown>, kind?: 'primary'): JSX.Element => (
    <ActionButton key={text} {...{ action, work, kind }}>
      {text}
    </ActionButton>
  );
  return {
    buttons: (
      <>
        {offers.approve && button('Approve', () => command(id, 'approve'), 'primary')}
        {offers.approve && button('Reject', () => command(id, 'approve', { reject: true }))}
        {offers.resume && button('Resume', () => command(id, 'resume'), offers.approve ? undefined : 'primary')}
        {offers.resume && <Button onClick={() => setResuming(true)}>Resume with…</Button>}
        {offers.apply && !landing?.applied && button('Apply', apply, 'primary')}
        {offers.cancel && button(isGroup ? 'Cancel all' : 'Cancel', cancel)}
      </>
    ),
    outcome: (
      <>
        <Trouble of={action.refusal} />
        {landing && <Landing reply={landing} />}
        {isResuming && <ResumeDialog id={id} onClose={() => setResuming(false)} />}
      </>
    ),
  };
}
