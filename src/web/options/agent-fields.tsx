import type { JSX } from 'preact';
import type { AgentReply } from '../../api/replies.js';
import type { Access } from '../../model/access.js';
import type { PersonaFile } from '../../server/shapes.js';
import { useResource } from '../api/use-resource.js';
import { CheckField, type Choice, SelectField, TextField } from '../parts/fields.js';
import type { Bind } from '../parts/form.js';

/** The options that a task and a board entry have in common. */
export const BLANK_OPTIONS = {
  agent: '',
  persona: '',
  model: '',
  access: '',
  verify: '',
  team: '',
  worktree: false,
  approval: false,
};

const ACCESS: Record<Access, string> = {
  read: 'read: changes nothing',
  edit: 'edit: changes the workspace',
  full: 'full: runs anything',
};
const DEFAULT: Choice = ['', 'Default'];

export function AgentFields({ bind }: { bind: Bind<typeof BLANK_OPTIONS> }): JSX.Element {
  const agents = useResource<AgentReply[]>('agents').data ?? [];
  const personas = useResource<PersonaFile[]>('personas').data ?? [];
  const installed = agents.filter((agent) => agent.installed).map(({ name }) => name);
  return (
    <div class="pairs">
      <SelectField label="Agent" choices={[DEFAULT, ...installed]} {...bind('agent')} />
      <SelectField label="Persona" choices={[['', 'None'], ...personas.map(({ name }) => name)]} {...bind('persona')} />
      <TextField label="Model" placeholder="Default" {...bind('model')} />
      <SelectField label="Access" choices={[DEFAULT, ...Object.entries(ACCESS)]} {...bind('access')} />
      <TextField label="Verify" hint="A command that the work must pass" {...bind('verify')} />
      <TextField label="Team" hint="Agents that it leads, with commas" {...bind('team')} />
      <CheckField label="Worktree" hint="Your files stay until you apply" {...bind('worktree')} />
      <CheckField label="Approval" hint="It starts once you approve" {...bind('approval')} />
    </div>
  );
}
