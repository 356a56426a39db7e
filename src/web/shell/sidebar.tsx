import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { useHealth } from '../api/health.js';
import { connection } from '../api/stream.js';
import { dotted } from '../format.js';
import { RunDialog } from '../options/run-dialog.js';
import { Button } from '../parts/button.js';
import { type Choice, SelectField } from '../parts/fields.js';
import { Icon } from '../parts/icon.js';
import { useCell } from '../state/cell.js';
import { useRoute } from '../state/route.js';
import { theme } from '../state/theme.js';

const VIEWS = [
  ['tasks', 'Tasks'],
  ['board', 'Board'],
  ['usage', 'Usage'],
  ['events', 'Events'],
  ['agents', 'Agents'],
  ['personas', 'Personas'],
  ['hooks', 'Hooks'],
] as const;

const THEMES: Choice[] = [
  ['', 'Auto'],
  ['light', 'Light'],
  ['dark', 'Dark'],
];

export function Sidebar(): JSX.Element {
  const [{ view }, health, isLost] = [useRoute(), useHealth(), useCell(connection) === 'lost'];
  const [isAsking, setAsking] = useState(false);
  const current = view === 'task' || view === 'group' ? 'tasks' : view;
  return (
    <header class="sidebar">
      <a class="brand" href="#/tasks">
        <img src="icon.svg" alt="" width="26" height="26" />
        <span>subagent-cli</span>
      </a>
      <Button kind="primary" onClick={() => setAsking(true)}>
        <Icon name="plus" />
        Run a task
      </Button>
      <nav class="views" aria-label="Views">
        {VIEWS.map(([name, label]) => (
          <a key={name} href={`#/${name}`} aria-current={name === current ? 'page' : undefined}>
            <Icon name={name} />
            {label}
          </a>
        ))}
      </nav>
      <div class="sidebar-foot">
        <small class={`pulse tone-${isLost ? 'failed' : 'completed'}`}>
          {isLost ? 'Offline' : dotted('Live', health?.version)}
        </small>
        <SelectField
          isBare
          label="Theme"
          choices={THEMES}
          value={useCell(theme)}
          onChange={(name) => theme.set(name)}
        />
      </div>
      {isAsking && <RunDialog onClose={() => setAsking(false)} />}
    </header>
  );
}
