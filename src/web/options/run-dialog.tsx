import type { JSX } from 'preact';
import { RUN_OPTIONS } from '../../model/options.js';
import { useHealth } from '../api/health.js';
import { Dialog } from '../parts/dialog.js';
import { TextField } from '../parts/fields.js';
import { filled, useDraft } from '../parts/form.js';
import { AgentFields, BLANK_OPTIONS } from './agent-fields.js';
import { confirmFull, startsWithFull } from './full-access.js';
import { OtherOptions, optionsOf, type Typed } from './other-options.js';
import { startAndShow } from './start.js';

export function RunDialog({ onClose }: { onClose(): void }): JSX.Element {
  const [{ others, ...fields }, bind] = useDraft({ ...BLANK_OPTIONS, prompt: '', others: {} as Typed });
  const project = useHealth()?.project;
  const run = async (): Promise<unknown> => {
    const options = { ...filled(fields), ...optionsOf(RUN_OPTIONS, others) };
    return (!(await startsWithFull(options)) || (await confirmFull())) && startAndShow('tasks', options);
  };
  return (
    <Dialog title="Run a task" verb="Run" onSubmit={run} onClose={onClose}>
      <TextField
        label="Prompt"
        rows={4}
        required={!('plan' in others || 'prompt_file' in others)}
        placeholder="What should the agent do?"
        hint={project && `It works in ${others.cwd || project}`}
        {...bind('prompt')}
      />
      <AgentFields bind={bind} />
      <OtherOptions table={RUN_OPTIONS} except={Object.keys(fields)} {...bind('others')} />
    </Dialog>
  );
}
