import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { RESUME_OPTIONS } from '../../model/options.js';
import { asksForFull, confirmFull } from '../options/full-access.js';
import { OtherOptions, optionsOf, type Typed } from '../options/other-options.js';
import { Dialog } from '../parts/dialog.js';
import { command } from './commands.js';

export function ResumeDialog({ id, onClose }: { id: string; onClose(): void }): JSX.Element {
  const [typed, setTyped] = useState<Typed>({});
  const resume = async (): Promise<unknown> => {
    const options = optionsOf(RESUME_OPTIONS, typed);
    return (!asksForFull(options) || (await confirmFull())) && command(id, 'resume', options);
  };
  return (
    <Dialog title="Resume with other options" verb="Resume" onSubmit={resume} onClose={onClose}>
      <p class="muted">Such as a longer timeout, another model or wider access. The rest stays as it was.</p>
      <OtherOptions table={RESUME_OPTIONS} value={typed} onChange={setTyped} />
    </Dialog>
  );
}
